"""Squares and decisions, for the terminal and for JSON."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy

from contextuality.algebra.weyl import Weyl, pretty
from contextuality.scalars import show
from contextuality.witnesses.decide import Decision
from contextuality.witnesses.square import Square

_MAX_LINES = 40
_NO_SQUARE = (
    "No square exists: the graphs differ by a matrix of rank 1, where Eq. B15 cannot hold together with Eq. B12.\n"
    "The sequence below still tells the states apart."
)
_IRRATIONAL = "No certificate: those hold fractions, and no choice was found that makes these tokens rational."
_IRRATIONAL_PHASES = (
    "No certificate: those hold fractions in lattice units, and these phases are not. Give them as multiples of "
    "√(2πħ), or use --units lattice."
)


def _turns(gap: sympy.Expr) -> str:
    return f"about {float(gap):.6f} turn" if gap.is_number and not gap.is_Rational else f"{pretty(gap)} turn"


def describe_square(found: Square, nodes: list[str] | None) -> tuple[dict[str, Any], str]:
    best = found.tests[0]
    payload = {
        "square": found.operators and [list(map(str, row)) for row in found.operators],
        "verified": found.verified,
        "commutators": found.commutators,
        "products": list(map(str, found.products)),
        "gap": float(best.gap) if best.gap.is_number else None,
        "exact_gap": str(best.gap),
        "sequence": list(map(str, best.operators)),
        "assumptions": found.assumptions,
        "nodes": nodes,
        "rational": found.certificate is not None,
    }
    lines = [f"Modes, from 1: {', '.join(nodes)}", ""] if nodes else []
    if found.operators is None:
        lines.append(_NO_SQUARE)
    else:
        verdict = {True: "no values fit the 6 products", False: "this is NOT a square", None: "the rest is undecided"}
        lines += [str(found), "", "The rows stabilise the first graph state, the second, and |0⟩_q."]
        lines.append(f"{sum(map(bool, found.commutators))} of 18 pairs commute, and {verdict[found.verified]}.")
    if not best.gap.is_number:
        lines += ["", "The gap depends on the symbols. For any values, one of these sequences has a gap:"]
    for test in found.tests[: 1 if best.gap.is_number else None]:
        lines += ["", f"Measure  {pretty(test.operators[0])}", f"and then {pretty(test.operators[1])}"]
        lines.append(f"No pair of outcomes is possible on all three states. The gap is {_turns(test.gap)}.")
    if found.assumptions:
        lines.append(f"This assumes {' and '.join(found.assumptions)}.")
    if found.certificate is None:
        phases_fit = all(isinstance(y, Fraction) for run in best.runs for y in run.outputs)
        payload["reason"] = reason = _IRRATIONAL if phases_fit else _IRRATIONAL_PHASES
        lines.append(reason)
    return payload, "\n".join(lines)


def describe_decision(found: Decision, written: Mapping[object, str]) -> tuple[dict[str, Any], str]:
    names = dict(written)

    def name(operator: Weyl) -> str:
        if (key := (operator.terms, operator.phase)) not in names:
            names[key] = str(operator)
        return names[key]

    contexts = [list(map(name, context)) for context in found.contexts]
    values = {name(operator): show(value) for operator, value in found.values}
    if found.contextual:
        heading = f"Contextual: no values satisfy these {len(contexts)} contexts, and none can be dropped."
        rows = [pretty(", ".join(context)) for context in contexts]
    else:
        heading = f"Noncontextual: these values, in turns, obey every relation in all {len(contexts)} contexts."
        width = max(len(pretty(operator)) for operator in values)
        rows = [f"{pretty(operator):{width}}  {pretty(value)}" for operator, value in values.items()]
    more = [f"… and {len(rows) - _MAX_LINES} more, which --json lists"] * (len(rows) > _MAX_LINES)
    payload = {"contextual": found.contextual, "contexts": contexts, "values": None if found.contextual else values}
    return payload, "\n  ".join([heading, *rows[:_MAX_LINES], *more])
