"""A resumable grid of runs: each is trained, and on the measurement task also probed."""

import csv
import itertools
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from contextuality.errors import InputError, InputWarning, require_extra
from contextuality.files import StrPath, atomic, read_json, write_json
from contextuality.models.datasets import Data, read_data
from contextuality.models.settings import Settings, applies
from contextuality.models.training import fit
from contextuality.probing import load_model, probe
from contextuality.sweeps.workers import Failure, on_dask, on_processes

FORMAT = "contextuality-sweep-run/1"
MAX_RUNS = 100_000
_SETTINGS = ("model", "task", "modes", "latent", "seed", "epochs")
_TRAINED = ("parameters", "test_loss", "test_loss_padded", "test_accuracy", "dev_accuracy", "standard_error")
_PROBED = ("found", "cause", "latent_dimension", "rank", "gap", "margin")
COLUMNS = ("run", *_SETTINGS, *_TRAINED, *_PROBED, "error")

Row = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """All that a worker needs. It reads the data itself, from the same path."""

    settings: Settings
    folder: Path
    data: Path | None
    columns: Sequence[str] | None
    device: str
    threads: int | None


def sweep(
    models: Sequence[str],
    *,
    out: StrPath,
    modes: Sequence[int] = (),
    latents: Sequence[int] = (),
    seeds: Sequence[int] = (0,),
    data: StrPath | None = None,
    task: str | None = None,
    columns: Sequence[str] | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    device: str = "cpu",
    progress: Callable[..., None] = lambda **_: None,
    **choices: Any,
) -> list[Row]:
    """Runs every combination that `out` does not hold yet, writes `out`/sweep.csv, and gives its rows.

    A run that fails has its cause in "error", and is tried again next time. `choices` are fields of `Settings`.
    Workers are new processes, so a script that calls this needs `if __name__ == "__main__":`.

    >>> [row] = sweep(["gru"], modes=[4], latents=[5], epochs=1, count=128, out="grid")
    >>> row["run"], row["cause"]
    ('gru-n4-d5-seed0', 'collision')
    """
    require_extra("torch")
    if workers < 1 or not models or not seeds:
        raise InputError("a sweep needs at least one model, one seed and one worker")
    found = read_data(data, models, task=task, columns=columns)
    out, path = Path(out).absolute(), None if data is None else Path(data).absolute()
    threads = None if scheduler or workers == 1 else max(1, (os.cpu_count() or 1) // workers)
    grid = _grid(found, models, modes, latents, seeds, choices)
    runs = {chosen.name: Run(chosen, out / chosen.name, path, columns, device, threads) for chosen in grid}
    fingerprint = found.fingerprint
    rows = {name: row for name, run in runs.items() if (row := _finished(run, fingerprint))}
    todo = [run for name, run in runs.items() if name not in rows]
    results = on_dask(execute, todo, scheduler=scheduler) if scheduler else on_processes(execute, todo, workers=workers)
    progress(completed=len(rows), total=len(runs))
    with closing(results):
        for run, result in results:
            rows[run.settings.name] = _record(run, fingerprint, result)
            _write_table(out / "sweep.csv", (rows[name] for name in runs if name in rows))
            progress(completed=len(rows), total=len(runs))
    table = [rows[name] for name in runs]
    _write_table(out / "sweep.csv", table)
    return table


def _grid(
    data: Data,
    models: Sequence[str],
    modes: Sequence[int],
    latents: Sequence[int],
    seeds: Sequence[int],
    choices: dict[str, Any],
) -> list[Settings]:
    if len(models) * max(len(modes), 1) * max(len(latents), 1) * len(seeds) > MAX_RUNS:
        raise InputError(f"the grid has more than the limit of {MAX_RUNS:,} runs")
    grid = []
    default: Sequence[int | None] = [None]
    for model, n, latent, seed in itertools.product(models, modes or default, latents or default, seeds):
        # An option is passed over for the models that it does not suit, unless it suits none: that is a mistake.
        suited = {
            name: value
            for name, value in (choices | {"modes": n, "latent": latent, "seed": seed}).items()
            if applies(name, model, data.task) or not any(applies(name, other, data.task) for other in models)
        }
        grid.append(data.settings(model, **suited))
    return grid


def execute(run: Run) -> Row:
    import torch

    if run.threads:
        torch.set_num_threads(run.threads)
    settings = run.settings
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # `sweep` has shown them
        data = read_data(run.data, [settings.model], task=settings.task, columns=run.columns)
    results = fit(settings, data, run.folder, device=run.device)
    row: Row = {name: results.get(name) for name in _TRAINED}
    if data.corpus is None:
        report = probe(load_model(run.folder), modes=settings.modes, seed=settings.seed)
        row |= {name: getattr(report, name) for name in _PROBED}
        row |= {name: float(row[name]) for name in ("gap", "margin") if row[name] is not None}
    return row


def _identity(run: Run, fingerprint: str) -> dict[str, Any]:
    return {"format": FORMAT, "settings": asdict(run.settings), "data": fingerprint}


def _finished(run: Run, fingerprint: str) -> Row | None:
    path = run.folder / "row.json"
    stored = read_json(path) if path.exists() else None
    if isinstance(stored, dict) and _identity(run, fingerprint).items() <= stored.items():
        return stored.get("row")
    return None


def _record(run: Run, fingerprint: str, result: Row | Failure) -> Row:
    row = dict.fromkeys(COLUMNS) | {"run": run.settings.name}
    row |= {name: getattr(run.settings, name) for name in _SETTINGS}
    if not applies("latent", run.settings.model, run.settings.task):
        row["latent"] = None
    if isinstance(result, Failure):
        # The fixed opening keeps a spreadsheet from reading any of the reason as a formula.
        return row | {"error": f"failed: {result.reason}"}
    write_json(run.folder / "row.json", _identity(run, fingerprint) | {"row": row | result})
    return row | result


def _write_table(path: Path, rows: Iterable[Row]) -> None:
    with atomic(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(rows)
