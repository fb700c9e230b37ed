"""Weyl operators on any number of modes at once.

Vectors and symmetric matrices are noncommuting letters, and each product uᵀAw is a real symbol of its own. No size is
ever chosen, so an identity found here holds for every n.
"""

from dataclasses import dataclass, replace

import sympy

from contextuality.algebra.truth import is_integer

ZERO = sympy.Integer(0)


def letters(names: str) -> list[sympy.Symbol]:
    """Vectors or symmetric matrices. In a product the last letter is the vector."""
    return [sympy.Symbol(name, commutative=False) for name in names.split()]


def _words(vector: sympy.Expr) -> list[tuple[sympy.Expr, tuple[str, ...]]]:
    split = (term.args_cnc() for term in sympy.Add.make_args(sympy.expand(vector)) if term != 0)
    return [(sympy.Mul(*scalars), tuple(letter.name for letter in word)) for scalars, word in split]


class Space:
    """Rⁿ, and what is known about the products of its letters.

    >>> space, (A, u, w) = Space(), letters("A u w")
    >>> space.nullifier(A, u).omega(space.nullifier(A, w))
    0
    >>> space.let(u, A * w, 3)
    >>> space.dot(w + u, 2 * A * u)
    2*u·A·u + 6
    """

    def __init__(self) -> None:
        self._known: dict[sympy.Symbol, sympy.Expr] = {}

    def let(self, left: sympy.Expr, right: sympy.Expr, value: object) -> None:
        """Supposes that one product, which is still free, has this value."""
        product = self.dot(left, right)
        if not product.is_Symbol or "·" not in product.name:
            raise ValueError(f"{product} is not a free product")
        self._known[product] = sympy.sympify(value, strict=True)

    def dot(self, left: sympy.Expr, right: sympy.Expr) -> sympy.Expr:
        total = ZERO
        for a, first in _words(left):
            for b, second in _words(right):
                word = first[::-1] + second
                product = sympy.Symbol("·".join(min(word, word[::-1])), real=True)  # a number is its own transpose
                total += a * b * self._known.get(product, product)
        return sympy.expand(total)

    def W(self, q: sympy.Expr = ZERO, p: sympy.Expr = ZERO) -> "Operator":
        """exp(2πi(q·q̂ + p·p̂)), in lattice units."""
        return Operator(self, sympy.expand(q), sympy.expand(p))

    def nullifier(self, graph: sympy.Expr, u: sympy.Expr) -> "Operator":
        """The operator of (−Au | u), which is Σ u_i times the graph state's i-th homodyne token."""
        return self.W(-graph * u, u)


@dataclass(frozen=True)
class Operator:
    """exp(2πi·phase) W(q | p), with the methods of `Weyl`."""

    space: Space
    q: sympy.Expr
    p: sympy.Expr
    phase: sympy.Expr = ZERO

    @property
    def terms(self) -> tuple[sympy.Expr, ...]:
        """Empty if the operator is only a phase."""
        return tuple(side for side in (self.q, self.p) if side != 0)

    def omega(self, other: "Operator") -> sympy.Expr:
        return self.space.dot(self.q, other.p) - self.space.dot(self.p, other.q)

    def commutes(self, other: "Operator") -> bool | None:
        return is_integer(self.omega(other))

    def equals(self, other: "Operator") -> bool | None:
        """Letters that differ may stand for equal vectors, so a difference in them decides nothing."""
        ratio = self * other.adjoint()
        return None if ratio.terms else is_integer(ratio.phase)

    def adjoint(self) -> "Operator":
        return self**-1

    def phased(self, turns: object) -> "Operator":
        return replace(self, phase=sympy.expand(self.phase + turns))

    def __mul__(self, other: "Operator") -> "Operator":
        bare = self.space.W(self.q + other.q, self.p + other.p)
        return bare.phased(self.phase + other.phase - self.omega(other) / 2)

    def __pow__(self, power: object) -> "Operator":
        return self.space.W(self.q * power, self.p * power).phased(self.phase * power)
