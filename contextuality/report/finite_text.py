"""Finite-energy results as plain text."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import zip_longest

import numpy as np

from contextuality.crosscheck.certificates import SAMPLED_ON, SHOTS, Shots
from contextuality.crosscheck.protocol import MAX_BITS, Performance, max_db
from contextuality.crosscheck.relations import Comparison, CrossCheck
from contextuality.finite import Apparatus
from contextuality.finite.results import Array, Samples, Table

MAX_DETAILED = 12  # with more relations, only those that do not agree are shown
_MAX_ROWS = 64
_MAX_TERMS = 6
_BARS = " ▁▂▃▄▅▆▇█"


def _columns(rows: Iterable[Iterable[object]]) -> list[str]:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)).rstrip() for row in cells]


def _heading(result: Table | Samples, apparatus: Apparatus) -> str:
    return (
        f"# {apparatus.squeezing.db:.4g} dB, {apparatus.bits} bits, {apparatus.window} window; {result.engine} engine; "
        f"probabilities within {result.error:.0e}"
    )


def shots(outcomes: Array, drawn: Samples, apparatus: Apparatus) -> str:
    return "\n".join([_heading(drawn, apparatus), *(" ".join(f"{y:.12g}" for y in row) for row in outcomes.tolist())])


def table(found: Table, tokens: list[int], acceptance: float, fixed: Mapping[int, float], apparatus: Apparatus) -> str:
    """A row per outcome of the Weyl `tokens`, in turns; or, if there are many, per likely outcome."""
    law, levels, lines = found.probabilities, 2**apparatus.bits, [_heading(found, apparatus)]
    if fixed:
        measure = "probability" if set(fixed) <= set(tokens) else "probability density"
        lines.append(f"# given post-selected outcomes of {measure} {acceptance:.6g}")
    cells = np.arange(law.size)
    if law.size > _MAX_ROWS:
        cells = np.sort(np.argpartition(-law.ravel(), _MAX_ROWS)[:_MAX_ROWS])
        lines.append(f"# the likeliest {_MAX_ROWS} of {law.size:,} rows; --json gives them all")
    digits = min(int(-np.log10(found.error)), 9)
    rows: list[list[object]] = [[*(f"y{token + 1} (turns)" for token in tokens), "probability"]]
    for cell in cells:
        index = zip(tokens, np.unravel_index(cell, law.shape), strict=True)
        turns = [Fraction(round(fixed[t] * levels) % levels if t in fixed else int(m), levels) for t, m in index]
        rows.append([*turns, f"{law.flat[cell]:.{digits}f}"])
    return "\n".join(lines + _columns(rows))


def comparisons(found: CrossCheck, sampled: Iterable[Shots | None] = ()) -> str:
    if not found.comparisons:
        return "nothing to compare: the exact engine forces no relation on these outcomes"
    total, pairs = len(found.comparisons), zip_longest(found.comparisons, sampled)
    blocks = [
        _comparison(c, s) for c, s in pairs if total <= MAX_DETAILED or c.status != "agrees" or (s and not s.agrees)
    ]
    counts = Counter(comparison.status for comparison in found.comparisons)
    undecided = counts["unsettled"] and not counts["disagrees"]
    verdict = "agrees" if found.agrees else "is UNDECIDED" if undecided else "DISAGREES"
    summary = f"the finite-energy simulation {verdict}: {counts['agrees']} of {total} residuals settle at 0"
    if counts["unsettled"]:
        summary += "\nan unsettled relation is false, or has coefficients too large for double precision to resolve"
    return "\n\n".join([*blocks, summary])


def _comparison(found: Comparison, sampled: Shots | None) -> str:
    relation = repr(found.relation)
    if len(relation) > 100:
        tokens = [f"y{token + 1}" for token in sorted(found.relation.coefficients)]
        shown = tokens if len(tokens) <= _MAX_TERMS else [tokens[0], "…", *tokens[2 - _MAX_TERMS :]]
        relation = f"a relation among {', '.join(shown)}"
    rows: list[Iterable[object]] = [("dB", "bits", "1 − cos 2πr", "error", "mean r", "r from −½ to ½")]
    for rung in found.rungs:
        bars = "".join(_BARS[round(8 * chance / max(rung.distribution))] for chance in rung.distribution)
        numbers = f"{rung.loss:.2e}", f"{rung.error:.0e}", f"{round(rung.bias, 6) + 0.0:+.6f}"
        rows.append((f"{rung.db:g}", rung.bits, *numbers, bars and f"|{bars}|"))
    lines = [f"{relation}: {found.status}", *(f"  {line}" for line in _columns(rows))]
    if sampled:
        lines.append(
            f"  {SHOTS:,} shots at {SAMPLED_ON.squeezing.db:g} dB and {SAMPLED_ON.bits} bits give {sampled.loss:.4f}, "
            f"{'within' if sampled.agrees else 'NOT WITHIN'} {sampled.allowance:.3f} of {sampled.expected:.4f}"
        )
    return "\n".join(lines)


def budget(options: list[Performance], target: float, window: str) -> str:
    if not options:
        hint = "" if window == "sine" else "; --window sine needs the fewest bits"
        return f"up to {MAX_BITS} bits and {max_db(window)} dB, nothing brings the errors down to {target:g}{hint}"
    rows: list[Iterable[object]] = [("bits", "dB", "shots", "window", "acceptance", "rejection", "confusion", "error")]
    for way in options:
        chances = f"{way.acceptance:.3g}", f"{way.rejection:.1e}", f"{way.confusion:.1e}", f"{way.error:.0e}"
        rows.append((way.bits, f"{way.db:.1f}", way.shots(target), f"±{way.window:.3f}", *chances))
    first = options[0]
    summary = f"{first.bits} bits, {first.db:g} dB and {first.shots(target)} shots"
    return "\n".join([f"errors of at most {target:g} need {summary}, with the {window} window", *_columns(rows)])
