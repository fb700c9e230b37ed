"""A fibre is the set of states that leave a model with one and the same latent. This walks along one."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from contextuality.probing.families import LatentMap
from contextuality.probing.model import EPSILON, Floats, NotFinite

_MAX_STEPS = 40
_MAX_CORRECTIONS = 40
_MAX_FAILURES = 12


def closeness(precision: str) -> float:
    """How near two latents of this float type must be to count as one, as a share of the largest entry."""
    return max(2e-13, 2 * EPSILON[precision])


@dataclass(frozen=True)
class Tangent:
    """The singular value decomposition of the latent's Jacobian at one point."""

    left: Floats
    values: Floats
    right: Floats
    noise: float

    @classmethod
    def at(cls, latent: LatentMap, point: Floats) -> "Tangent":
        jacobian, noise = latent.jacobian(point)
        if not np.isfinite(jacobian).all():
            raise NotFinite("the latent's derivative holds NaN or infinity; check the model's weights")
        left, values, right = scipy.linalg.svd(jacobian, full_matrices=False)
        return cls(left, values, right, noise)

    @property
    def threshold(self) -> float:
        return self.noise * float(self.values.max(initial=0))

    @property
    def rank(self) -> int:
        return int((self.values > self.threshold).sum())

    @property
    def has_kernel(self) -> bool:
        """Whether directions are lost outright: by counting, or at a cliff in the spectrum and not on a long slope."""
        if self.rank == 0 or len(self.values) < self.right.shape[1]:
            return True
        return self.rank < len(self.values) and bool(
            self.values[self.rank] < self.noise ** (1 / 3) * self.values[self.rank - 1]
        )

    def _seen(self, floor: float) -> int:
        return int((self.values > max(floor, self.threshold)).sum())

    def along(self, direction: Floats, floor: float) -> Floats | None:
        """The unit vector nearest to `direction` among those that move the latent by less than `floor`."""
        seen = self.right[: self._seen(floor)]
        rest = direction - (seen @ direction) @ seen
        length = np.linalg.norm(rest)
        return rest / length if length > 1e-6 * np.linalg.norm(direction) else None

    def undo(self, drift: Floats, floor: float) -> Floats:
        """The shortest move that cancels `drift`, to first order."""
        seen = self._seen(floor)
        return np.asarray(-((drift @ self.left[:, :seen]) / self.values[:seen]) @ self.right[:seen])


class Walker:
    """Predicts along the kernel and corrects across it. One Jacobian serves until the corrections stop converging."""

    def __init__(self, latent: LatentMap, base: Floats, *, tolerance: float, bound: float = np.inf) -> None:
        """`tolerance` is a share of the latent's largest entry, and `bound` limits every coordinate."""
        self.latent, self.base, self.bound = latent, base, bound
        self.target = latent(base)
        self.tolerance = tolerance * float(np.abs(self.target).max(initial=0))

    def correct(self, point: Floats, tangent: Tangent, radius: float) -> Floats | None:
        """A point of the fibre within `radius`: chord steps, with Anderson's mixing of all the earlier ones."""
        start, points, moves, least = point, [], [], np.inf
        for count in range(_MAX_CORRECTIONS):
            drift = self.latent(point) - self.target
            if np.abs(drift).max(initial=0) <= self.tolerance:
                return point
            if not np.isfinite(drift).all():
                return None
            moves.append(tangent.undo(drift, self.tolerance))
            points.append(point + moves[-1])
            if count % 5 == 0:
                if (size := float(np.linalg.norm(moves[-1]))) > least / 2:
                    return None
                least = size
            weights = np.linalg.lstsq(np.diff(moves, axis=0).T, moves[-1], rcond=1e-12)[0]
            point = points[-1] - weights @ np.diff(points, axis=0)
            if not np.linalg.norm(point - start) <= radius:
                return None
        return None

    def walk(self, tangent: Tangent, direction: Floats, reach: float, stride: float = np.inf) -> list[Floats]:
        """Points of the fibre, outward from the base, until one is `reach` away or the fibre ends."""
        path, step, failures = [self.base], reach, 0
        while len(path) <= _MAX_STEPS and failures < _MAX_FAILURES:
            if (left := reach - float(np.linalg.norm(path[-1] - self.base))) < reach / 10:
                break
            step = min(step, left, stride)
            guess = path[-1] + step * direction
            point = None
            if np.abs(guess).max() <= self.bound:
                point = self.correct(guess, tangent, step / 2)
                if point is None and failures % 2:  # past a kink, the Jacobian that matters is the one ahead
                    ahead = Tangent.at(self.latent, guess)
                    if (point := self.correct(guess, ahead, step)) is not None:
                        tangent = ahead
            if point is None or np.abs(point).max() > self.bound or (point - path[-1]) @ direction < step / 4:
                step, failures = step / 2, failures + 1
                continue
            turned = tangent.along(point - path[-1], self.tolerance / step)
            direction = direction if turned is None else turned
            path.append(point)
            step *= 1.5
        return path[1:]
