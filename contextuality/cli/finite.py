"""The finite-energy commands, and the finite-energy halves of `simulate` and `check`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from contextuality.cli.common import Json, Seed, emit
from contextuality.errors import InputError, excerpt, located
from contextuality.files import read_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from contextuality.finite import Apparatus
    from contextuality.sequence import Sequence

app = typer.Typer()

MAX_TABLE_TOKENS = 64

Window = Annotated[str, typer.Option(metavar="flat|sine|gkp", help="The ancilla of phase estimation.")]
Report = tuple[dict[str, Any], str]


def simulate_finite(
    sequence: Sequence,
    *,
    epsilon: float | None = None,
    db: float | None = None,
    bits: int | None = None,
    window: str | None = None,
    table: bool = False,
    shots: int | None = None,
    seed: int = 0,
    engine: str | None = None,
    postselect: list[str] | None = None,
    resolution: float | None = None,
    max_memory: float | None = None,
) -> Report:
    """A Born table or shots. Outcomes, post-selected or drawn, and the resolution are in the sequence's units."""
    import numpy as np

    from contextuality.finite import Experiment, born_table, sample
    from contextuality.finite.results import MAX_MEMORY
    from contextuality.report import finite_text

    if table and shots is not None:
        raise InputError("give either --table or --shots, not both")
    units = _outcome_units(sequence)
    apparatus = _apparatus(epsilon, db, bits, window, None if resolution is None else resolution / units["homodyne"])
    experiment, scales = Experiment.of(sequence, apparatus), np.array([units[t.kind] for t in sequence.tokens])
    options: dict[str, Any] = {
        "postselect": _required(postselect or [], sequence),
        "engine": engine or "auto",
        "max_memory": MAX_MEMORY if max_memory is None else max_memory,
    }
    payload: dict[str, Any] = {"units": sequence.units.name, "db": apparatus.squeezing.db, "bits": apparatus.bits}
    if not table:
        drawn = sample(experiment, 1 if shots is None else shots, rng=np.random.default_rng(seed), **options)
        outcomes = drawn.outcomes * scales
        payload |= {"engine": drawn.engine, "error": drawn.error, "outcomes": outcomes.tolist()}
        return payload, finite_text.shots(outcomes, drawn, apparatus)
    found = born_table(experiment, **options)
    if len(scales) > MAX_TABLE_TOKENS:
        raise InputError(f"a printed table has at most {MAX_TABLE_TOKENS} tokens, one for each axis; draw --shots")
    homodyne = [token for token in range(len(scales)) if token not in experiment.dials]
    probabilities = np.expand_dims(found.probabilities, homodyne).tolist()
    payload |= {"engine": found.engine, "error": found.error, "acceptance": found.acceptance}
    if homodyne:  # a density per unit of each outcome
        payload["acceptance"] *= units["homodyne"] ** -len(homodyne)
    text = finite_text.table(found, list(experiment.dials), payload["acceptance"], options["postselect"], apparatus)
    return payload | {"probabilities": probabilities}, text


def check_numeric(certificate: dict[str, Any], *, seed: int = 0) -> Report:
    import numpy as np

    from contextuality.crosscheck import cross_check_certificate
    from contextuality.report import finite_text

    found = cross_check_certificate(certificate, rng=np.random.default_rng(seed), histograms=True)
    runs = [
        comparison.to_json() | {"shots": shots and vars(shots) | {"agrees": shots.agrees}}
        for comparison, shots in zip(found.comparisons, found.shots, strict=True)
    ]
    return {"agrees": found.agrees, "runs": runs}, finite_text.comparisons(found, found.shots)


@app.command(epilog="Example: contextuality crosscheck magic.seq")
def crosscheck(
    sequence: Annotated[Path, typer.Argument(help="A sequence file.")], window: Window = "sine", as_json: Json = False
) -> None:
    """Test each relation that the exact engine finds against the finite-energy simulator.

    Exits 1 unless there is a relation, and every residual settles at 0 as squeezing and bits grow.
    """
    from contextuality.crosscheck import cross_check
    from contextuality.formats.sequences import read_sequence
    from contextuality.report import finite_text

    read = read_sequence(sequence)
    found = cross_check(read, window=window, histograms=len(read.tokens) <= finite_text.MAX_DETAILED)
    payload = {"agrees": found.agrees, "relations": [comparison.to_json() for comparison in found.comparisons]}
    emit(payload, finite_text.comparisons(found), as_json=as_json, ok=found.agrees)


@app.command(epilog="Example: contextuality budget witness.json --error 0.001")
def budget(
    certificate: Annotated[Path, typer.Argument(help="A witness from `square`, or a counterexample from `probe`.")],
    error: Annotated[float, typer.Option("--error", "--target", help="The most that each error may be.")] = 0.01,
    window: Window = "sine",
    as_json: Json = False,
) -> None:
    """Find the squeezing, bits and shots that tell a witness's three states apart.

    Exits 1 if no apparatus within the limits reaches the target.
    """
    from contextuality.crosscheck import budget as search
    from contextuality.report import finite_text

    found = search(read_json(certificate, parse_float=str), target=error, window=window)
    options = [vars(option) | {"shots": option.shots(error)} for option in found]
    least = {name: options[0][name] if options else None for name in ("db", "bits", "shots")}
    payload = {"found": bool(found), "target": error, **least, "options": options}
    emit(payload, finite_text.budget(found, error, window), as_json=as_json, ok=bool(found))


class Picture(StrEnum):
    wigner = "wigner"
    torus = "torus"
    errors = "errors"


@app.command(epilog="Example: contextuality plot torus witness.json --db 15 -o torus.png")
def plot(
    kind: Annotated[Picture, typer.Argument(help="What to draw.")],
    file: Annotated[Path, typer.Argument(help="A sequence for wigner; otherwise a witness or counterexample.")],
    out: Annotated[Path, typer.Option("-o", "--output", "--out", help="A .png, .svg or .pdf file.")],
    epsilon: Annotated[float | None, typer.Option(help="The damping ε.")] = None,
    db: Annotated[float | None, typer.Option(help="The squeezing, or for errors the most of it.")] = None,
    bits: Annotated[int | None, typer.Option(help="Bits of phase estimation, or for errors the most.")] = None,
    window: Window = "sine",
    token: Annotated[int, typer.Option(min=1, help="For wigner: the measurement, from 1.")] = 1,
    mode: Annotated[int, typer.Option(min=1, help="For wigner: the mode, from 1.")] = 1,
    postselect: Annotated[
        list[str] | None, typer.Option(metavar="TOKEN=OUTCOME", help="For wigner: fix an outcome. Others are drawn.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Draw a Wigner function before and after a measurement, a witness's outcomes on the torus, or its errors."""
    from contextuality.crosscheck.certificates import read_runs
    from contextuality.crosscheck.protocol import Protocol
    from contextuality.formats.sequences import read_sequence
    from contextuality.report.figures import save_figure
    from contextuality.report.finite import error_figure, torus_figure

    usual_db, usual_bits = {"wigner": (10, 2), "torus": (15, 6), "errors": (30, 8)}[kind]
    db = usual_db if epsilon is None and db is None else db
    apparatus = _apparatus(epsilon, db, usual_bits if bits is None else bits, window)
    if kind is Picture.wigner:
        figure = _wigner(read_sequence(file), apparatus, token, mode, postselect or [], seed)
    else:
        protocol = Protocol(read_runs(read_json(file, parse_float=str)))
        figure = (torus_figure if kind is Picture.torus else error_figure)(protocol, apparatus)
    save_figure(figure, out)
    emit({"out": str(out)}, f"wrote {out}", as_json=as_json)


def _wigner(sequence: Sequence, apparatus: Apparatus, token: int, mode: int, texts: list[str], seed: int) -> Figure:
    import numpy as np

    from contextuality.finite import Experiment, sample
    from contextuality.finite.wigner import around
    from contextuality.report.finite import wigner_figure

    if token > len(sequence.tokens):
        raise InputError(f"there is no token {token}; the sequence has {len(sequence.tokens)}")
    experiment, rng = Experiment.of(sequence, apparatus).first(token), np.random.default_rng(seed)
    [readings] = sample(experiment, 1, rng=rng, postselect=_required(texts, sequence)).outcomes.tolist()
    outcome = readings[-1] * _outcome_units(sequence)[sequence.tokens[token - 1].kind]
    titles = f"mode {mode} before token {token}", f"after the outcome {outcome:.4g}"
    return wigner_figure(around(sequence, apparatus, readings, mode=mode), titles)


def _apparatus(
    epsilon: float | None, db: float | None, bits: int | None, window: str | None, resolution: float | None = None
) -> Apparatus:
    from contextuality.finite import Apparatus, Squeezing

    options: dict[str, Any] = {"bits": bits, "window": window, "resolution": resolution}
    given = {name: value for name, value in options.items() if value is not None}
    return Apparatus(squeezing=Squeezing(epsilon=epsilon, db=db), **given)


def _outcome_units(sequence: Sequence) -> dict[str, float]:
    from contextuality.algebra.units import outcome_unit
    from contextuality.finite.experiment import floats

    return {kind: float(floats([outcome_unit(kind, sequence.units)])[0]) for kind in ("homodyne", "weyl")}


def _required(texts: list[str], sequence: Sequence) -> dict[int, float]:
    """Reads TOKEN=OUTCOME into lattice units, with the tokens counted from 0."""
    from contextuality.finite.experiment import floats
    from contextuality.scalars import exact

    numbers = {str(index + 1): index for index in range(len(sequence.tokens))} if texts else {}
    units, required = _outcome_units(sequence), {}
    for text in texts:
        with located(f"--postselect {excerpt(text)}"):
            number, equals, outcome = text.partition("=")
            if not equals or (token := numbers.get(number.strip())) is None:
                raise InputError(f"write TOKEN=OUTCOME, as in 1=0, with a token from 1 to {len(numbers)}")
            if token in required:
                raise InputError(f"token {token + 1} is post-selected twice; keep one")
            required[token] = float(floats([exact(outcome)])[0]) / units[sequence.tokens[token].kind]
    return required
