"""Symbolic Weyl operators in a normal form: a phase times W(v) = exp(2πi(a·q + b·p)), in lattice units."""

import functools
import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy

from contextuality.algebra.truth import every, is_integer, is_zero, normal
from contextuality.algebra.units import length, read_token
from contextuality.errors import InputError, excerpt
from contextuality.scalars import symbolic
from contextuality.sequence import MAX_MODES, PAPER, Token, Units

ZERO, HALF = sympy.Integer(0), sympy.Rational(1, 2)
_SIGNS = {ZERO: "", HALF: "-", HALF / 2: "i ", 3 * HALF / 2: "-i "}


@dataclass(frozen=True, eq=False, repr=False)
class Weyl:
    """A product of X and Z operators with a phase. Build one with `X`, `Z` or `W`.

    `==` raises if it cannot decide; `equals` returns None instead.

    >>> from contextuality import X, Z
    >>> Z(1, "b") * X(1, "a")
    exp(i*(2*a*b)) X1(a) Z1(b)
    >>> X(1, "a").commutes(Z(1, "pi/a")), X(1, "a").commutes(Z(1, "pi/(2a)")), X(1, "a").commutes(Z(1, "b"))
    (True, False, None)
    """

    terms: tuple[tuple[int, sympy.Expr, sympy.Expr], ...] = ()  # (mode, a, b), by mode
    phase: sympy.Expr = ZERO  # in turns; not reduced, so that real powers follow the generator
    units: Units = PAPER  # for printing

    @classmethod
    def of(cls, terms: Mapping[int, tuple[object, object]], phase: object, units: Units) -> "Weyl":
        entries = ((mode, normal(a), normal(b)) for mode, (a, b) in sorted(terms.items()))
        return cls(tuple(entry for entry in entries if entry[1:] != (0, 0)), normal(phase), units)

    @classmethod
    def from_token(cls, token: Token, units: Units) -> "Weyl":
        return cls.of(dict(enumerate(zip(token.q, token.p, strict=True), 1)), 0, units)

    @property
    def modes(self) -> int:
        """The last mode that it acts on."""
        return self.terms[-1][0] if self.terms else 0

    def token(self, modes: int) -> Token:
        """The token that measures this operator without its phase."""
        if self.modes > modes:
            raise InputError(f"{self} acts on mode {self.modes}, but there are only {modes}")
        q, p = [ZERO] * modes, [ZERO] * modes
        for mode, a, b in self.terms:
            q[mode - 1], p[mode - 1] = a, b
        return Token("weyl", q, p)

    def omega(self, other: "Weyl") -> sympy.Expr:
        """The symplectic product ω = a·b' − b·a'."""
        theirs = {mode: (a, b) for mode, a, b in other.terms}
        return normal(sum(a * theirs[mode][1] - b * theirs[mode][0] for mode, a, b in self.terms if mode in theirs))

    def commutation_phase(self, other: "Weyl") -> sympy.Expr:
        """The φ, in turns, with `self * other = exp(2πiφ) other * self`."""
        return -self.omega(other)

    def commutes(self, other: "Weyl") -> bool | None:
        return is_integer(self.omega(other))

    def equals(self, other: "Weyl | int") -> bool | None:
        """True or False if that holds for every value of the symbols; otherwise None."""
        other = _operator(other)
        difference = replace(self, phase=ZERO) * replace(other, phase=ZERO).adjoint()
        entries = (is_zero(x) for _, a, b in difference.terms for x in (a, b))
        return every([*entries, is_integer(self.phase - other.phase)])

    def adjoint(self) -> "Weyl":
        return self**-1

    def phased(self, turns: object) -> "Weyl":
        """This operator times exp(2πi·turns)."""
        return replace(self, phase=normal(self.phase + symbolic(turns)))

    def subs(self, values: Mapping[sympy.Expr, sympy.Expr]) -> "Weyl":
        terms = {mode: (a.subs(values), b.subs(values)) for mode, a, b in self.terms}
        return Weyl.of(terms, self.phase.subs(values), self.units)

    def __mul__(self, other: "Weyl | int") -> "Weyl":
        other = _operator(other)
        if self.terms and other.terms and self.units != other.units:
            raise InputError(f"{self} and {other} were built with different units or ħ; give both the same")
        terms = {mode: (a, b) for mode, a, b in self.terms}
        for mode, a, b in other.terms:
            before = terms.get(mode, (ZERO, ZERO))
            terms[mode] = before[0] + a, before[1] + b
        phase = self.phase + other.phase - self.omega(other) / 2  # W(v)W(w) = exp(−iπω) W(v + w)
        return Weyl.of(terms, phase, self.units if self.terms else other.units)

    def __rmul__(self, other: int) -> "Weyl":
        return _operator(other) * self

    def __neg__(self) -> "Weyl":
        return self.phased(HALF)

    def __pow__(self, power: object) -> "Weyl":
        """Scales the whole exponent. Unless the power is whole, that picks a branch: the one of the stored phase."""
        t = symbolic(power)
        return Weyl.of({mode: (t * a, t * b) for mode, a, b in self.terms}, t * self.phase, self.units)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Weyl) and other not in (1, -1):
            return NotImplemented
        answer = self.equals(other)
        if answer is None:
            raise InputError(f"cannot decide whether {self} equals {other}; `equals` returns None for this")
        return answer

    def _factors(self) -> tuple[sympy.Expr, list[tuple[str, int, sympy.Expr]]]:
        """The phase in turns and the factors, when written as X1 Z1 X2 Z2 …"""
        unit = symbolic(length(self.units))
        factors = [
            (letter, mode, normal(unit * x))
            for mode, a, b in self.terms
            for letter, x in (("X", -b), ("Z", a))
            if x != 0
        ]
        constant, rest = normal(self.phase - sum(a * b for _, a, b in self.terms) / sympy.Integer(2)).as_coeff_Add()
        return constant % 1 + rest, factors

    def __repr__(self) -> str:
        phase, factors = self._factors()
        sign = _SIGNS.get(phase, f"exp(i*({normal(2 * sympy.pi * phase)})) ")
        return _signed(sign, " ".join(f"{letter}{mode}({x})" for letter, mode, x in factors))

    def latex(self) -> str:
        phase, factors = self._factors()
        sign = _SIGNS.get(phase, rf"e^{{i\left({scalar_latex(normal(2 * sympy.pi * phase))}\right)}} ")
        body = " ".join(rf"{letter}_{{{mode}}}\left({scalar_latex(x)}\right)" for letter, mode, x in factors)
        return _signed(sign, body)

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


def _signed(sign: str, body: str) -> str:
    return sign + body if body else sign.strip() if sign.endswith(" ") else f"{sign}1"


def pretty(value: object) -> str:
    """The text of an operator or a scalar, with √ and π. It reads back as the same.

    >>> pretty(X(1, "3*sqrt(pi)/2"))
    'X1(3√π/2)'
    """
    text = re.sub(r"\bsqrt\((pi|[0-9]+)\)", r"√\1", str(value))
    text = re.sub(r"(?<![A-Za-z0-9_])pi\b", "π", text)
    return re.sub(r"(?<![\w*/])(√?[0-9]+)\*(?=[√π])", r"\1", text)


def scalar_latex(value: sympy.Expr) -> str:
    """LaTeX in which a symbol's name can only be text."""
    unsafe = {s: sympy.Symbol("".join(filter(str.isalnum, s.name)) or "x") for s in value.free_symbols}
    return str(sympy.latex(value.xreplace({s: safe for s, safe in unsafe.items() if not s.name.isidentifier()})))


def _operator(value: Weyl | int) -> Weyl:
    if isinstance(value, Weyl):
        return value
    if value not in (1, -1):
        raise InputError(f"{excerpt(value)} is not a Weyl operator; use `phased` for a phase other than ±1")
    return Weyl(phase=ZERO if value == 1 else HALF)


def _on_mode(mode: int, a: sympy.Expr, b: sympy.Expr, units: Units) -> Weyl:
    if type(mode) is not int or not 1 <= mode <= MAX_MODES:
        raise InputError(f"there is no mode {excerpt(mode)}; modes are counted from 1, to {MAX_MODES:,} at most")
    unit = symbolic(length(units))
    return Weyl.of({mode: (a / unit, b / unit)}, 0, units)


def X(mode: int, a: object, *, units: Units = PAPER) -> Weyl:
    """exp(−i a p/ħ), which shifts q by `a`. Modes count from 1.

    >>> X(1, "a") * X(1, "b") == X(1, "a + b")
    True
    """
    return _on_mode(mode, ZERO, -symbolic(a), units)


def Z(mode: int, b: object, *, units: Units = PAPER) -> Weyl:
    """exp(i b q/ħ), which shifts p by `b`.

    >>> Z(1, "pi/2") * X(1, 1) == -X(1, 1) * Z(1, "pi/2")
    True
    """
    return _on_mode(mode, symbolic(b), ZERO, units)


def W(q: Iterable[object], p: Iterable[object], *, units: Units = PAPER) -> Weyl:
    """The operator of a Weyl token: exp(i(q·q̂ + p·p̂)) in paper units (Eq. B3), with a further 2π in lattice units.

    >>> W([2], [0]) == Z(1, 1)
    True
    """
    return Weyl.from_token(read_token("weyl", q, p, units), units)


def product(operators: Iterable[Weyl]) -> Weyl:
    return functools.reduce(operator.mul, operators, Weyl())


def clock(mode: int, dimension: int, units: Units) -> Weyl:
    """The qudit Z, embedded as the token (1/d | 0)."""
    return _on_mode(mode, symbolic(length(units)) * symbolic(Fraction(1, dimension)), ZERO, units)


def shift(mode: int, units: Units) -> Weyl:
    """The qudit X, embedded as the token (0 | 1)."""
    return _on_mode(mode, ZERO, symbolic(length(units)), units)
