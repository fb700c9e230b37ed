"""Plots of finite-energy results."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from contextuality.crosscheck.protocol import Protocol
from contextuality.finite import Apparatus, Squeezing
from contextuality.finite.results import Impossible
from contextuality.finite.wigner import Wigner

_COLOURS = ("#0072B2", "#D55E00", "#009E73")
_TURNS = ([-0.5, -0.25, 0, 0.25, 0.5], ["−½", "−¼", "0", "¼", "½"])


def wigner_figure(pictures: Iterable[Wigner], titles: Iterable[str]) -> Figure:
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    panels, pictures = figure.subplots(1, 2, sharex=True, sharey=True), list(pictures)
    height = max(np.abs(picture.values).max() for picture in pictures)
    for axes, picture, title in zip(panels, pictures, titles, strict=True):
        style = {"cmap": "RdBu_r", "vmin": -height, "vmax": height, "shading": "gouraud", "rasterized": True}
        mesh = axes.pcolormesh(picture.q, picture.p, picture.values, **style)
        axes.set(title=title, xlabel="q (lattice units)", aspect="equal", facecolor=mesh.cmap(0.5))
    panels[0].set_ylabel("p (lattice units)")
    figure.colorbar(mesh, ax=panels, label=f"Wigner function (± {max(picture.error for picture in pictures):.0e})")
    return figure


def torus_figure(protocol: Protocol, apparatus: Apparatus) -> Figure:
    """Each state's joint outcomes with the line that the exact engine predicts, and then the three lines together."""
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    *panels, summary = figure.subplots(1, 4, sharex=True, sharey=True)
    tables = protocol.tables(apparatus)
    for number, (axes, run, table, colour) in enumerate(zip(panels, protocol.runs, tables, _COLOURS, strict=True), 1):
        levels = len(table.probabilities)
        around = np.arange(-levels // 2, levels // 2 + 1)
        law = table.probabilities[np.ix_(around, around)]
        axes.pcolormesh(around / levels, around / levels, law.T, cmap="Greys", norm=PowerNorm(0.6, 0), rasterized=True)
        axes.set_title(f"state {number}", color=colour)
        for target in (axes, summary):
            _draw_line(target, protocol.line(run), colour)
    summary.set_title("no point is on all three" if protocol.gap > 1e-9 else "all three")
    for axes in (*panels, summary):
        axes.set(xlim=(-0.5, 0.5), ylim=(-0.5, 0.5), aspect="equal", xlabel="first outcome (turns)")
        axes.set_xticks(*_TURNS)
        axes.set_yticks(*_TURNS)
    panels[0].set_ylabel("second outcome (turns)")
    figure.suptitle(
        f"Grey: simulated at {apparatus.squeezing.db:.3g} dB with {apparatus.bits} bits ({apparatus.window} window). "
        "Colour: the exact prediction.",
        fontsize="medium",
    )
    return figure


def _draw_line(axes: Axes, line: tuple[int, int, float], colour: str) -> None:
    """c₁y₁ + c₂y₂ + d ≡ 0, which wraps around the torus."""
    first, second, known = line
    normal, turns = np.array([first, second]) / (first**2 + second**2), min((abs(first) + abs(second)) // 2 + 1, 64)
    for whole in range(-turns, turns + 1):
        x, y = (whole - known) * normal
        axes.axline((x, y), (x - second, y + first), color=colour, linewidth=2)


def error_figure(protocol: Protocol, best: Apparatus) -> Figure:
    """The chance of confusing the two other states, given the anchor's first outcome, on lesser apparatus."""
    figure = Figure(figsize=(6.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for count in range(best.bits, 0, -2)[::-1]:
        points = []
        for db in np.linspace(0, best.squeezing.db, 16):
            try:
                found = protocol.performance(replace(best, squeezing=Squeezing(db=db), bits=count))
            except Impossible:
                continue
            if found.confusion > 10 * found.error:
                points.append((db, found.confusion))
        axes.plot(*np.reshape(points, (-1, 2)).T, marker="o", markersize=3, label=f"{count} bits")
    axes.set(
        yscale="log", xlabel="squeezing (dB)", ylabel="chance of confusing two states", title=f"{best.window} window"
    )
    axes.grid(alpha=0.3)
    axes.legend()
    return figure
