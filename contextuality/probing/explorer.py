"""The fibre through one state, as a thing to look at."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from contextuality.errors import InputError, excerpt
from contextuality.probing.families import FamilyK, Graphs, LatentMap, differences
from contextuality.probing.fibres import Tangent, Walker, closeness
from contextuality.probing.model import Floats
from contextuality.probing.search import acquainted

_STRIDES = 8


@dataclass(frozen=True)
class Fibre:
    """`path` holds matrices that share one latent, in order; `drift` is how far each is off, as a share of it."""

    family: str
    latent_dimension: int
    coordinates: int
    singular_values: Floats = field(repr=False)
    threshold: float
    rank: int
    dimension: int
    """Of the fibre, to first order."""
    path: Floats = field(repr=False)
    drift: Floats = field(repr=False)

    @property
    def length(self) -> float:
        """Along the path, in the Frobenius norm."""
        return float(np.linalg.norm(np.diff(self.path, axis=0), axis=(1, 2)).sum())

    def to_json(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name).tolist() for name in ("singular_values", "path", "drift")}
        return vars(self) | arrays | {"length": self.length}

    def __str__(self) -> str:
        where = "B = 0 in the paper's family K" if self.family == "k" else "a random graph state"
        walk = f"{len(self.path)} points, length {self.length:.3g}, latents equal to {self.drift.max():.0e}"
        rows = {
            "latent dimension": self.latent_dimension,
            "singular values": " to ".join(f"{x:.3g}" for x in self.singular_values[[0, -1]]),
            "rank": f"{self.rank} of {self.coordinates}, counting those above {self.threshold:.1e}",
            "fibre dimension": f"{self.dimension}, to first order",
            "walk": walk if len(self.path) > 1 else "no other point was found",
        }
        trivial = ["", "The fibre is trivial here: every direction moves the latent."] * (self.dimension == 0)
        return "\n".join([f"The fibre through {where}.", "", *(f"  {k:<18}{v}" for k, v in rows.items()), *trivial])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def fibre(
    model: object, *, modes: int | None = None, family: str = "graph", reach: float = 1.0, seed: int = 0
) -> Fibre:
    """Measures the fibre through a random graph state, or through B = 0 in the family `k`, and walks along it.

    `model` is anything that `load_model` takes or returns. `reach` is how far to walk, each way.

    >>> found = fibre("gru.safetensors")
    >>> found.rank, found.dimension, bool(found.drift.max() < 1e-12)
    (19, 17, True)
    """
    if family not in ("graph", "k") or not 0 < reach < np.inf:
        raise InputError(f"the family must be graph or k, not {excerpt(family)}, and the reach a positive number")
    loaded, n = acquainted(model, modes)
    if family == "k" and n < 2:
        raise InputError("the family k needs at least 2 modes")
    rng, states = np.random.default_rng(seed), FamilyK(n) if family == "k" else Graphs(n)
    latent = LatentMap(loaded, states, None if loaded.network.online else rng.uniform(0.25, 0.5, (2, 2 * n)))
    base = rng.uniform(-0.5, 0.5, states.coordinates) * (family == "graph")
    tangent, aim = Tangent.at(latent, base), rng.normal(size=states.coordinates)
    walker = Walker(latent, base, tolerance=closeness(loaded.network.working_precision))
    dimension, direction = states.coordinates - tangent.rank, tangent.along(aim, 0)
    path = [base]
    if family == "k":
        dimension, direction = _cone(latent, tangent, direction)
        if direction is not None:
            path += walker.walk(Tangent.at(latent, 1e-6 * direction), direction, reach, reach / _STRIDES)
    elif direction is not None:
        back, forth = (walker.walk(tangent, sign * direction, reach, reach / _STRIDES) for sign in (-1, 1))
        path = [*reversed(back), base, *forth]
    size = np.abs(walker.target).max(initial=0) or 1
    return Fibre(
        family=family,
        latent_dimension=len(walker.target),
        coordinates=states.coordinates,
        singular_values=tangent.values if len(tangent.values) else np.zeros(1),
        threshold=tangent.threshold,
        rank=tangent.rank,
        dimension=dimension,
        path=np.array([states.matrix(point) for point in path]),
        drift=np.array([np.abs(latent(point) - walker.target).max(initial=0) / size for point in path]),
    )


def _cone(latent: LatentMap, tangent: Tangent, kernel: Floats | None) -> tuple[int, Floats | None]:
    """At B = 0 the latent moves by J·b + j‖b‖, which is not linear. Its zeros are a cone, which may be just b = 0.

    A unit b on it is the shortest solution of J·b = −j, which must not be longer than 1, plus a vector of J's kernel.
    """
    n, tokens = latent.family.modes, latent.tokens(np.zeros(latent.family.coordinates))
    by_norm = np.sqrt(2) * np.eye(len(tokens), 2 * n, n) * ~latent.weyl[:, None]
    j = differences(lambda s: latent.model.latent(tokens + s * by_norm, latent.weyl), np.zeros(1), latent.epsilon)[:, 0]
    shortest = tangent.undo(j, 0)
    missed = np.linalg.norm(j + tangent.left @ (tangent.values * (tangent.right @ shortest)))
    noise, room = 10 * latent.epsilon**0.5, 1 - shortest @ shortest
    if missed > noise * max(np.linalg.norm(j), tangent.values.max(initial=0)) or room < -noise:
        return 0, None
    if room <= noise:
        return 1, shortest
    if kernel is None:
        return 0, None
    return latent.family.coordinates - tangent.rank, shortest + np.sqrt(room) * kernel
