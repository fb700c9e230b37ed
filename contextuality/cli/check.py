"""`check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from contextuality import checker
from contextuality.cli.common import Json, Seed, emit
from contextuality.cli.probe import ModelHbar, ModelSeed, ModelUnits, Nonlinearity, Task, model_output_aside
from contextuality.errors import InputError, excerpt
from contextuality.files import read_json, write_text

app = typer.Typer()


@app.command(epilog="Example: contextuality check counterexample.json --model gru.safetensors")
def check(
    file: Annotated[Path, typer.Argument(metavar="CERT")],
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Recompute the outputs on this model first.")
    ] = None,
    numeric: Annotated[bool, typer.Option("--numeric", help="Also run it on finite-energy states.")] = False,
    lean: Annotated[bool, typer.Option("--lean", help="Also have Lean's kernel check it.")] = False,
    latex: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as LaTeX, if it is valid.")] = None,
    units: ModelUnits = None,
    hbar: ModelHbar = None,
    task: Task = None,
    nonlinearity: Nonlinearity = None,
    model_seed: ModelSeed = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Check a certificate. The model's options default to those that `probe` recorded in it."""
    certificate = read_json(file, parse_float=str)
    if isinstance(certificate, dict) and (name := certificate.get("format", checker.FORMAT)) != checker.FORMAT:
        raise InputError(f"{file}: the format is {excerpt(name)}, but this version checks {checker.FORMAT}")
    if model is None:
        found = checker.check(certificate)
    else:
        from contextuality.probing.replay import replay

        with model_output_aside():
            found = replay(
                certificate, model, units=units, hbar=hbar, task=task, nonlinearity=nonlinearity, seed=model_seed
            )
    figures = {name: x if (x := getattr(found, name)) is None else float(x) for name in ("gap", "margin")}
    payload: dict[str, Any] = {"valid": found.valid, "reason": found.reason} | figures
    lines = [f"{'Valid' if found else 'Not valid'}: {found.reason}."]
    if found and certificate["kind"] == "counterexample":
        lines.append(f"{model} gives these outputs." if model else "Add --model to confirm that a model gives them.")
    if found and lean:
        from contextuality.lean import check_certificate

        payload["valid"] = payload["lean"] = check_certificate(certificate)
        lines.append("Lean's kernel confirms it." if payload["lean"] else "But Lean's kernel rejects it.")
    if found and numeric:
        from contextuality.cli.finite import check_numeric

        payload["numeric"], text = check_numeric(certificate, seed=seed)
        payload["valid"] &= payload["numeric"]["agrees"]
        lines += ["", text]
    if found and latex:
        from contextuality.report.latex import latex_certificate

        write_text(latex, latex_certificate(certificate))
    emit(payload, "\n".join(lines), as_json=as_json, ok=payload["valid"])
