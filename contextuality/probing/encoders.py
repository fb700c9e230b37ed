"""Encoder-decoders read the ending before they answer, so the three states and the ending are solved for together."""

import numpy as np

from contextuality.probing.collisions import STARTS
from contextuality.probing.endings import Ending, weyl_endings
from contextuality.probing.families import Graphs, LatentMap, differences
from contextuality.probing.fibres import Tangent
from contextuality.probing.findings import Cause, Counterexample, Hunt
from contextuality.probing.model import EPSILON, Floats

_MAX_STEPS = 40
_SUMS = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, -1.0]])  # l_0, l_1 and l_2, from l_0 and l_1


class _Equations:
    """The unknowns are three graphs, then l_0 and l_1. The latents must agree, A_k must hold l_k, and ω must be j."""

    def __init__(self, hunt: Hunt, j: int) -> None:
        self.model, self.family, self.j = hunt.model, Graphs(hunt.modes), j
        self.weyl = np.arange(hunt.modes + 2) >= hunt.modes
        self.cut = 3 * self.family.coordinates

    def split(self, x: Floats) -> tuple[Floats, Floats]:
        return x[: self.cut].reshape(3, -1), x[self.cut :].reshape(2, -1)

    def scale(self, x: Floats) -> Floats:
        """How far each unknown may sensibly move. An entry whose reciprocal is read must keep away from 0."""
        return np.where((np.arange(len(x)) >= self.cut) & self.model.reciprocal, np.abs(x) / 4, 1)

    def _latent(self, y: Floats) -> Floats:
        return self.model.latent(self._tokens(y), self.weyl)

    def _tokens(self, y: Floats) -> Floats:
        point, ending = np.split(y, [self.family.coordinates])
        return np.vstack([self.family.tokens(point), ending.reshape(2, -1)])

    def _each(self, x: Floats) -> list[Floats]:
        return [np.concatenate([point, x[self.cut :]]) for point in self.split(x)[0]]

    def _constraints(self, x: Floats) -> Floats:
        points, ending = self.split(x)
        a, u = np.hsplit(_SUMS @ ending, 2)
        held = [self.family.matrix(point) @ u[k] + a[k] for k, point in enumerate(points)]
        return np.append(held, a[0] @ u[1] - u[0] @ a[1] - self.j)

    def __call__(self, x: Floats) -> Floats:
        first, *others = map(self._latent, self._each(x))
        return np.concatenate([*(latent - first for latent in others), self._constraints(x)])

    def _slopes(self, y: Floats) -> Floats:
        if (by_token := self.model.jacobian(self._tokens(y), self.weyl)) is None:
            return differences(self._latent, y, EPSILON[self.model.network.working_precision])
        return np.hstack([self.family.pull_back(y, by_token[:, :-2]), by_token[:, -2:].reshape(len(by_token), -1)])

    def jacobian(self, x: Floats) -> Floats:
        size, slopes = self.family.coordinates, list(map(self._slopes, self._each(x)))
        full = np.zeros((3, len(slopes[0]), len(x)))
        for k, slope in enumerate(slopes):
            full[k, :, k * size : (k + 1) * size], full[k, :, self.cut :] = np.hsplit(slope, [size])
        return np.vstack([*(full[1:] - full[0]), differences(self._constraints, x, 1.0)])  # exact on a quadratic


def collide(hunt: Hunt, cause: Cause, attempt: int) -> Counterexample | None:
    """The answers to the nullifiers are shared too, and Σ u_k = 0, so an odd j gives the gap 1/2."""
    family, (scale, _) = Graphs(hunt.modes), STARTS[attempt % len(STARTS)]
    base, step = hunt.rng.uniform(-1, 1, (2, family.coordinates)) * min(scale, hunt.max_token / 2)
    points = base + np.outer([-1, 1, 0], step)
    starts = [end for end in weyl_endings(np.array([*map(family.matrix, points)]), hunt.rng) if abs(end.j) == 1]
    if not starts:
        return None
    start = min(starts, key=lambda end: hunt.model.size(end.tokens(hunt.modes), np.ones(2, bool)))
    equations = _Equations(hunt, start.j)
    guess = np.append(points, start.tokens(hunt.modes))
    tangent = Tangent.at(LatentMap(hunt.model, family, start.tokens(hunt.modes)), base)
    if cause == "collision" and not (tangent.has_kernel or len(equations(guess)) < len(guess)):
        return None
    if (solution := _solve(equations, guess, hunt.closeness(cause))) is None:
        return None
    points, tokens = equations.split(solution)
    ending = Ending(np.array([*map(family.matrix, points)]), _SUMS @ tokens[:, hunt.modes :], start.j)
    return hunt.confirm(ending.runs(hunt.modes), cause, shared=2, rank=tangent.rank)


def _solve(equations: _Equations, x: Floats, tolerance: float) -> Floats | None:
    """Shortest Newton steps, damped by Deuflhard's test: the next correction must be shorter than this one.

    SciPy's solvers watch the residual instead, and crawl when the latent's directions differ greatly in scale.
    """
    residual = equations(x)
    for _ in range(_MAX_STEPS):
        if np.abs(residual).max() <= tolerance:
            return x
        scale = equations.scale(x)
        inverse = np.linalg.pinv(equations.jacobian(x) * scale, rcond=tolerance)
        step = -inverse @ residual
        for damping in min(1, 1 / np.abs(step).max()) * 0.5 ** np.arange(8):
            residual = equations(moved := x + damping * scale * step)
            if np.linalg.norm(inverse @ residual) < np.linalg.norm(step) or np.abs(residual).max() <= tolerance:
                break
        else:
            return None
        x = moved
    return None
