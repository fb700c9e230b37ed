"""A probe's result, in words and as JSON."""

from typing import TYPE_CHECKING, Any

from contextuality.probing.findings import Counterexample
from contextuality.probing.wrong_answers import CLIMBS, SAMPLES

if TYPE_CHECKING:
    from contextuality.probing.search import Probe

_MEANINGS = {
    "collision": "Three different states leave it with one latent, so no read-out could be right on all three.",
    "near-collision": "Three different states leave it with latents that its own precision cannot tell apart.",
    "wrong-answer": "No collision was found, but it breaks a relation on this input. More training may mend that.",
}
_FIGURES = ("cause", "gap", "margin", "error", "token_size", "drift", "in_task")


def to_json(result: "Probe") -> dict[str, Any]:
    network = result.model.network
    each = [{name: getattr(found, name) for name in _FIGURES} for found in result.counterexamples]
    return {
        "found": result.found,
        **(each[0] if each else dict.fromkeys(_FIGURES)),
        **{name: getattr(result, name) for name in ("modes", "latent_dimension", "rank", "bounds", "tried")},
        "model": {"name": network.name, "precision": network.precision, "random": network.random},
        "counterexamples": each,
    }


def describe(result: "Probe") -> str:
    network, bounds = result.model.network, result.bounds
    rows = {
        "model": f"{network.name}, {network.precision}, {result.modes} modes, {result.model.units.name} units",
        "latent dimension": result.latent_dimension,
        "bounds": f"{bounds['paper']} (paper), {bounds['repaired']} (repaired), {bounds['tight']} (tight)",
        "rank": f"{result.rank} of {bounds['tight']}",
    }
    notes = []
    if result.found:
        first = result.counterexamples[0]
        headline = f"Refuted: {first.cause}. {_MEANINGS[first.cause]}"
        rows |= _figures(first)
        if len(result.counterexamples) > 1:
            rows["counterexamples"] = len(result.counterexamples)
        if not first.in_task:
            notes.append("The triple has zero form, so the input has one homodyne token more than the (2,n) task.")
    else:
        headline = "None found. That does not mean that the model is correct."
        rows["tried"] = (
            f"{result.tried['collision']} starts for a collision, {result.tried['near-collision']} for a "
            f"near-collision, and {result.tried['wrong-answer'] * (SAMPLES + CLIMBS):,} inputs for a wrong answer"
        )
    if network.random:
        notes.append(
            f"The model is random, and was run at seed {result.model.describe()['seed']} every time. "
            "The result is about that seed: another may need other inputs."
        )
    if not network.online:
        notes.append("The bounds are for online models. A certificate refutes this one encoder-decoder, and no other.")
    table = [f"  {name:<18}{value}" for name, value in rows.items()]
    return "\n".join([headline, "", *table, *([""] if notes else []), *notes])


def _figures(found: Counterexample) -> dict[str, str]:
    rows = {}
    if found.gap is not None:
        rows = {"latents differ by": f"{found.drift:.0e} of their largest entry", "gap": f"{found.gap:.4f} turn"}
    return rows | {"margin": f"{found.margin:.4f} ± {found.error:.0e} turn", "token size": f"{found.token_size:.3g}"}
