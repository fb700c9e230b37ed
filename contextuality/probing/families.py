"""Families of states, as smooth maps from coordinates to the homodyne tokens that prepare them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from contextuality.probing.model import EPSILON, Floats, Model


class Graphs:
    """Graph states with loops, on the first `used` modes. The coordinates are the upper triangle of A."""

    def __init__(self, modes: int, used: int | None = None) -> None:
        self.modes, self.used = modes, used or modes
        self.weyl = np.zeros(self.used, bool)

    @cached_property
    def upper(self) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = np.triu_indices(self.used)
        return rows, columns

    @property
    def coordinates(self) -> int:
        return len(self.upper[0])

    def matrix(self, point: Floats) -> Floats:
        matrix = np.zeros((self.used, self.used))
        matrix[self.upper] = matrix[self.upper[::-1]] = point
        return matrix

    def tokens(self, point: Floats) -> Floats:
        tokens = np.eye(self.used, 2 * self.modes, self.modes)
        tokens[:, : self.used] = -self.matrix(point)
        return tokens

    def fold(self, by_entry: Floats) -> Floats:
        """From derivatives by a matrix's entries to derivatives by its coordinates."""
        rows, columns = self.upper
        return np.asarray(by_entry[:, rows, columns] + by_entry[:, columns, rows] * (rows != columns))

    def pull_back(self, point: Floats, by_token: Floats) -> Floats:
        return -self.fold(by_token)


class FamilyK(Graphs):
    """Eq. B23: the rows of (B + H/2 | ‖B‖ I), where H is 1 off the diagonal. B has no diagonal."""

    @cached_property
    def upper(self) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = np.triu_indices(self.used, 1)
        return rows, columns

    def tokens(self, point: Floats) -> Floats:
        return np.hstack([self.matrix(point + 0.5), np.linalg.norm(self.matrix(point)) * np.eye(self.modes)])

    def pull_back(self, point: Floats, by_token: Floats) -> Floats:
        """At B = 0, where ‖B‖ has no derivative, this is the mean of the two one-sided ones."""
        by_norm = np.trace(by_token[:, :, self.modes :], axis1=1, axis2=2)
        slope = np.sqrt(2) * point / (np.linalg.norm(point) or 1)
        return np.asarray(self.fold(by_token) + np.outer(by_norm, slope))


class LatentMap:
    """From a family's coordinates to the model's latent after the state's tokens, and then any `ending`."""

    def __init__(self, model: Model, family: Graphs, ending: Floats | None = None) -> None:
        self.model, self.family = model, family
        self.ending = np.zeros((0, 2 * family.modes)) if ending is None else ending
        self.weyl = np.concatenate([family.weyl, np.ones(len(self.ending), bool)])
        self.epsilon = EPSILON[model.network.working_precision]

    def tokens(self, point: Floats) -> Floats:
        return np.vstack([self.family.tokens(point), self.ending])

    def __call__(self, point: Floats) -> Floats:
        return self.model.latent(self.tokens(point), self.weyl)

    def jacobian(self, point: Floats) -> tuple[Floats, float]:
        """The matrix, and the share of its largest singular value below which the others are rounding error."""
        if (by_token := self.model.jacobian(self.tokens(point), self.weyl)) is not None:
            return self.family.pull_back(point, by_token), self.epsilon**0.75
        return differences(self, point, self.epsilon), self.epsilon**0.5


def differences(function: Callable[[Floats], Floats], point: Floats, epsilon: float) -> Floats:
    """Central differences, with the step that balances truncation against rounding."""
    step = epsilon ** (1 / 3)
    columns = [function(point + move) - function(point - move) for move in step * np.eye(len(point))]
    return np.asarray(np.transpose(columns) / (2 * step))
