"""A fibre's spectrum, and the path along it."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from contextuality.probing.explorer import Fibre

_LINES = 12


def fibre_figure(fibre: Fibre) -> Figure:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    spectrum, walk = figure.subplots(1, 2)
    floor = (fibre.threshold or 1e-12) / 1e3
    spectrum.semilogy(1 + np.arange(len(fibre.singular_values)), np.maximum(fibre.singular_values, floor), ".")
    spectrum.axhline(max(fibre.threshold, floor), color="grey", linestyle="--", label="threshold")
    if fibre.rank < fibre.coordinates:
        spectrum.axvspan(fibre.rank + 0.5, fibre.coordinates + 0.5, color="C1", alpha=0.15, label="forgotten")
    spectrum.set(xlabel="direction", ylabel="singular value", title=f"Rank {fibre.rank} of {fibre.coordinates}")
    spectrum.xaxis.set_major_locator(MaxNLocator(integer=True))
    spectrum.legend(loc="center left")
    if len(fibre.path) == 1:
        walk.set_axis_off()
        walk.text(0.5, 0.5, "No other point of the fibre was found.", ha="center", transform=walk.transAxes)
        return figure
    entries = fibre.path[:, *np.triu_indices(fibre.path.shape[1])]
    steps = np.linalg.norm(np.diff(fibre.path, axis=0), axis=(1, 2))
    walk.plot(np.cumsum([0, *steps]), entries[:, np.argsort(-np.ptp(entries, axis=0))[:_LINES]], ".-", linewidth=1)
    walk.set(
        xlabel="distance along the fibre",
        ylabel="the entries that move most",
        title=f"One latent throughout, to {fibre.drift.max():.0e}",
    )
    return figure
