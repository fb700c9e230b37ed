"""The squeezing, bits and shots that it takes to tell a witness's three states apart.

The protocol is Lemma 1's. One state, the anchor, fixes the first Weyl outcome; a shot is kept if that outcome falls
in a window around the anchor's value. The other two states then fix the second outcome to different values, and the
nearer value names the state. Homodyne outcomes cost no shots, since a displacement moves them to the recorded ones.
"""

import bisect
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from contextuality.crosscheck.certificates import Run, read_runs
from contextuality.errors import InputError
from contextuality.finite import Apparatus, Experiment, Squeezing, born_table
from contextuality.finite.results import Array, Impossible, Table

MAX_BITS = 10
_TIE = 1e-9


@dataclass(frozen=True)
class Performance:
    """The protocol on one apparatus.

    `window` is the largest residual of the anchor that is kept, in turns. `rejection` is the chance that the anchor
    misses it. Of the other two states, `acceptance` is the lesser chance to pass and `confusion` the greater chance,
    having passed, to be taken for the other. `error` is the numerical error of those chances.
    """

    db: float
    bits: int
    window: float
    rejection: float
    confusion: float
    acceptance: float
    error: float

    def meets(self, target: float) -> bool:
        return max(self.rejection, self.confusion) + self.error <= target

    def shots(self, target: float) -> int:
        """After so many shots, the chance that none has passed is at most `target`."""
        return 1 if self.acceptance >= 1 - target else math.ceil(math.log(target) / math.log1p(-self.acceptance))


class Protocol:
    """Three runs that end in two Weyl tokens, the anchor first."""

    def __init__(self, runs: list[Run]) -> None:
        kinds = [[token.kind for token in run.sequence.tokens] for run in runs]
        if len(runs) != 3 or any(row[-2:] != ["weyl", "weyl"] or "weyl" in row[:-2] for row in kinds):
            raise InputError("this needs a certificate of three runs, each of homodyne tokens and then two Weyl tokens")
        self.runs = sorted(runs, key=lambda run: self.line(run)[1] != 0)
        if [bool(self.line(run)[1]) for run in self.runs] != [False, True, True] or not self.line(self.runs[0])[0]:
            raise InputError("this needs one run that fixes the first Weyl outcome, and two that involve the second")
        self._families = [Experiment.family(run.sequence) for run in self.runs]

    @property
    def gap(self) -> float:
        """How far the three lines are from having a common point, in turns; 0 if their sum does not show that."""
        first, second, known = map(sum, zip(*map(self.line, self.runs), strict=True))
        return 0.0 if first or second else float(abs(known - round(known)))

    @staticmethod
    def line(run: Run) -> tuple[int, int, float]:
        """(c₁, c₂, d) such that the Weyl outcomes obey c₁y₁ + c₂y₂ + d ≡ 0, given the recorded homodyne outcomes."""
        first, c = len(run.sequence.tokens) - 2, run.relation.coefficients
        known = run.relation.offset + sum(c.get(token, 0) * y for token, y in enumerate(run.outputs[:first]))
        return int(c.get(first, 0)), int(c.get(first + 1, 0)), float(known % 1)

    def tables(self, apparatus: Apparatus) -> list[Table]:
        """Each state's joint law of the two Weyl outcomes."""
        found = []
        for run, family in zip(self.runs, self._families, strict=True):
            count = len(run.sequence.tokens) - 2
            recorded = dict.fromkeys(range(count), 0.0) | dict(enumerate(map(float, run.outputs[:count])))
            found.append(born_table(family(apparatus), postselect=recorded))
        return found

    def performance(self, apparatus: Apparatus, *, rejection: float = 1.0) -> Performance:
        """With the narrowest window that the anchor misses at most so often. By default, only its best outcome."""
        tables = self.tables(apparatus)
        anchor, *others = (table.probabilities for table in tables)
        first, *residuals = (self._residuals(run, len(anchor)) for run in self.runs)
        distances, marginal = first[:, 0], anchor.sum(axis=1)
        windows = np.unique(distances)
        window = next((w for w in windows if marginal[distances > w + _TIE].sum() <= rejection), windows[-1])
        kept = distances <= window + _TIE
        lead = (residuals[0] - residuals[1])[kept]
        second = np.where(np.abs(lead) < _TIE, 0.5, lead > 0)  # the chance of naming the second state; a tie is a coin
        passed = [max(float(law[kept].sum()), table.error) for law, table in zip(others, tables[1:], strict=True)]
        wrong = [float((law[kept] * named).sum()) for law, named in zip(others, (second, 1 - second), strict=True)]
        confusion = max(mistaken / total for mistaken, total in zip(wrong, passed, strict=True))
        error = 2 * max(table.error for table in tables) / min(passed)
        db, missed = round(apparatus.squeezing.db, 9), float(marginal[~kept].sum())
        return Performance(db, apparatus.bits, float(window), missed, confusion, min(passed), error)

    def _residuals(self, run: Run, levels: int) -> Array:
        first, second, known = self.line(run)
        outcomes = np.arange(levels) / levels
        turns = np.add.outer(first % levels * outcomes, second % levels * outcomes) + known
        return np.asarray(np.abs(turns - np.rint(turns)))


def budget(certificate: Mapping[str, Any], *, target: float = 0.01, window: str = "sine") -> list[Performance]:
    """Ways to bring each of the protocol's errors down to `target`: the fewest bits, then more bits for fewer dB.

    The list is empty if no apparatus within the limits does it.

    >>> from contextuality.witnesses.square import square
    >>> least = budget(square([[0, 1], [1, 0]], [[0, 0], [0, 0]]).certificate, target=0.05)[0]
    >>> least.bits, least.db, least.shots(0.05)
    (3, 11.5, 7)
    """
    if not 1e-8 <= target < 0.5:
        raise InputError(f"the target error must be at least 1e-8 and below 0.5, not {target}")
    protocol = Protocol(read_runs(certificate))
    found: list[Performance] = []
    for bits in range(1, MAX_BITS + 1):
        cheapest = _least_squeezing(protocol, bits, window, target, found[-1].db - 0.5 if found else max_db(window))
        if cheapest:
            found.append(cheapest)
        if found and bits >= min(found[0].bits + 3, 8):
            break
    return found


def max_db(window: str) -> float:
    """A GKP ancilla's table grows with its squeezing, and a qubit register's does not."""
    return 30 if window == "gkp" else 60


def _least_squeezing(protocol: Protocol, bits: int, window: str, target: float, ceiling: float) -> Performance | None:
    """Bisects in steps of half a decibel. Whatever it returns was itself simulated and found to meet the target."""
    met: dict[int, Performance] = {}

    def meets(half_db: int) -> bool:
        apparatus = Apparatus(squeezing=Squeezing(db=half_db / 2), bits=bits, window=window)
        try:
            performance = protocol.performance(apparatus, rejection=0.99 * target)
        except Impossible:  # so little squeezing cannot reach the recorded outcomes
            return False
        if performance.meets(target):
            met[half_db] = performance
        return half_db in met

    # The numerical error grows with the squeezing, so a small target may be met at 30 dB and not at the ceiling.
    if ceiling < 0 or not any(map(meets, sorted({int(2 * min(ceiling, 30)), int(2 * ceiling)}))):
        return None
    bisect.bisect_left(range(min(met)), True, key=meets)
    return met[min(met)]
