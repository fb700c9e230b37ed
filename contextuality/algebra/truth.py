"""Three-valued questions about scalars: True or False for every value of the symbols, else None. Never a guess."""

from collections.abc import Iterable

import sympy

from contextuality.algebra import numbers
from contextuality.errors import InputError
from contextuality.scalars import symbolic


def normal(value: object) -> sympy.Expr:
    """The value in a form that makes equal values look equal, as far as rational arithmetic can."""
    expression = symbolic(value)
    if expression.is_Rational:
        return expression
    expression = sympy.expand(expression)
    divides_by_sum = any(power.exp.is_negative and power.base.is_Add for power in expression.atoms(sympy.Pow))
    return sympy.cancel(expression) if divides_by_sum else expression


def _constant(value: sympy.Expr) -> numbers.Element | None:
    try:
        return numbers.lift(value) if value.is_number else None
    except InputError:
        return None


def is_zero(value: object) -> bool | None:
    expression = normal(value)
    if expression.is_Rational:
        return not expression.p
    if (constant := _constant(expression)) is not None:
        return not constant
    answer: bool | None = expression.is_zero
    return answer


def is_integer(value: object) -> bool | None:
    expression = normal(value)
    if (constant := _constant(expression)) is not None:
        return numbers.is_integer(constant)
    offset, rest = expression.as_coeff_Add(rational=True)
    if rest.is_integer or sympy.factor(rest).is_integer:
        return bool(offset.is_integer)
    return True if sympy.factor(expression).is_integer else None


def every(answers: Iterable[bool | None]) -> bool | None:
    """False if any is false; else None if any is undecided."""
    seen = set(answers)
    return False if False in seen else None if None in seen else True


def negation(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def turns_from_integer(value: sympy.Expr) -> sympy.Expr:
    """The distance to the nearest integer."""
    return abs(value - sympy.floor(value + sympy.Rational(1, 2)))
