"""Writes what the checker reads."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from contextuality.checker import FORMAT
from contextuality.scalars import Scalar, exact, show
from contextuality.sequence import FORMAT as SEQUENCE_FORMAT
from contextuality.sequence import Token

Certificate: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """Tokens measured from the squeezed start, outputs for the first of them or for all, and a relation.

    Every relation here is among the tokens alone, so it holds from any start.
    """

    tokens: tuple[Token, ...]
    outputs: tuple[Scalar, ...]
    coefficients: tuple[Scalar, ...]

    @classmethod
    def of(cls, tokens: Iterable[Token], outputs: Iterable[object], coefficients: Iterable[object]) -> "Run":
        return cls(tuple(tokens), tuple(map(exact, outputs)), tuple(map(exact, coefficients)))

    @property
    def is_rational(self) -> bool:
        entries = (*(x for token in self.tokens for x in token.vector), *self.outputs, *self.coefficients)
        return all(isinstance(x, Fraction) for x in entries)

    def to_json(self) -> dict[str, Any]:
        modes = len(self.tokens[0].q)
        tokens = [{"kind": t.kind, "q": list(map(show, t.q)), "p": list(map(show, t.p))} for t in self.tokens]
        header = {"format": SEQUENCE_FORMAT, "modes": modes, "units": "lattice", "initial": "squeezed"}
        return {
            "sequence": header | {"tokens": tokens},
            "outputs": list(map(show, self.outputs)),
            "relation": {"initial": ["0"] * modes, "tokens": list(map(show, self.coefficients))},
        }


def certificate(kind: str, **fields: object) -> Certificate:
    return {"format": FORMAT, "kind": kind} | fields


def witness_certificate(runs: Iterable[Run]) -> Certificate | None:
    """None unless every number is rational."""
    runs = tuple(runs)
    if not all(run.is_rational for run in runs):
        return None
    shared = len(runs[0].tokens) - len(runs[0].outputs)
    return certificate("witness", shared=shared, runs=[run.to_json() for run in runs])
