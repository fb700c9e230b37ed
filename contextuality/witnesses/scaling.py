"""The last step of every witness: scale its tokens by t, so that t²·quadratic is an integer and the gap is wide.

The gap is the distance from an integer of t·linear + t²·quadratic/2.
"""

import itertools
from collections.abc import Iterable, Iterator

import sympy

from contextuality.algebra.graphs import GraphState
from contextuality.algebra.truth import normal, turns_from_integer
from contextuality.errors import InputError

WIDE = sympy.Rational(1, 3)
MAX_WEIGHT_DIGITS = 100


def check_weights(states: Iterable[GraphState]) -> None:
    """Scaling takes square roots, for which SymPy factorises."""
    numbers = {x for state in states for weight in state.adjacency.values() for x in weight.atoms(sympy.Rational)}
    if any(max(abs(x.p), x.q) >= 10**MAX_WEIGHT_DIGITS for x in numbers):
        raise InputError(f"a weight has more than the limit of {MAX_WEIGHT_DIGITS} digits; round it")


def gap(t: sympy.Expr, linear: sympy.Expr, quadratic: sympy.Expr) -> sympy.Expr:
    return turns_from_integer(normal(t * linear + t**2 * quadratic / 2))


def widest(t: sympy.Expr, linear: sympy.Expr, quadratic: sympy.Expr) -> sympy.Expr:
    """A multiple of t with a gap of at least 1/3, unless t's is 0. As m² ≡ m mod 2, m·t has m times the gap of t."""
    least = gap(t, linear, quadratic)
    return t * sympy.ceiling(WIDE / least) if least.is_number and least > 0 else t


def rational_scale(quadratic: sympy.Rational) -> sympy.Rational:
    """A small rational t > 0 that makes t²·quadratic an integer, and an odd one if any t does."""
    if quadratic == 0:
        return sympy.Integer(1)
    powers = sympy.factorrat(abs(quadratic), limit=2**12)
    return sympy.prod(sympy.Integer(base) ** -(power // 2) for base, power in powers.items())


def small_vectors(basis: list[sympy.Matrix]) -> Iterator[sympy.Matrix]:
    """A quadratic form that vanishes on all of these vanishes on their span."""
    yield from basis
    for first, second in itertools.combinations(basis, 2):
        yield from (first + second, first - second)
