"""Relations between outcomes, as users read them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq

from contextuality.algebra.numbers import floor, lower
from contextuality.ideal.plan import CONSTANT, Instruction, Terms, shorten, terms_of
from contextuality.scalars import Scalar, show


@dataclass(frozen=True)
class Relation:
    """Σ coefficients[t]·y_t + offset is an integer, or zero if `exact`. Outcomes are in lattice units.

    Tokens are indexed from 0 here, and printed from 1.

    >>> Relation({0: Fraction(1), 2: Fraction(-2)}, Fraction(1, 2))
    y1 - 2*y3 + 1/2 ≡ 0 (mod 1)
    """

    coefficients: Mapping[int, Scalar]
    offset: Scalar
    exact: bool = False

    @property
    def token(self) -> int:
        """The last token in it, whose outcome it constrains."""
        return max(self.coefficients)

    def __repr__(self) -> str:
        terms = [f"{_factor(c)}y{index + 1}" for index, c in sorted(self.coefficients.items())]
        left = " + ".join(terms + [show(self.offset)] * bool(self.offset)).replace("+ -", "- ")
        return f"{left} = 0" if self.exact else f"{left} ≡ 0 (mod 1)"

    def to_json(self) -> dict[str, Any]:
        coefficients = [show(self.coefficients.get(index, Fraction(0))) for index in range(self.token + 1)]
        return {"coefficients": coefficients, "offset": show(self.offset), "exact": self.exact, "text": repr(self)}


def _factor(c: Scalar) -> str:
    return "" if c == 1 else "-" if c == -1 else f"({c})*" if getattr(c, "is_Add", False) else f"{show(c)}*"


def relations_of(program: list[Instruction], tokens: int) -> Iterator[Relation]:
    """Every rule in terms of outcomes alone, with the smallest coefficients that earlier relations allow."""
    known: dict[int, tuple[Terms, bool]] = {}
    remembered: dict[int, Terms] = {}
    for instruction in program:
        for rule in instruction.rules:
            terms = terms_of(rule, instruction.slot)
            for slot in [slot for slot in terms if slot >= tokens and slot != instruction.slot]:
                times = terms[slot]
                terms |= {key: terms.get(key, 0) - times * value for key, value in remembered[slot].items()}
                del terms[slot]
            if grid := instruction.grid:  # grid·y is an integer for every outcome y so far
                terms = {key: x if key == CONSTANT else x - grid * floor(x / grid) for key, x in terms.items()}
            if instruction.slot >= tokens:
                remembered[instruction.slot] = terms
                continue
            terms = dict(shorten(terms, instruction.slot, rule.exact, known))
            offset = fmpq(0) + terms.pop(CONSTANT)
            yield Relation({key: lower(x) for key, x in terms.items()}, lower(offset), rule.exact)
