"""The group on machine integers, for Weyl tokens with a small common denominator on a GKP state.

With q entries in Z/D_q and p entries in Z/D_p these are qudits of dimension d = D_q·D_p, prime or not. The group is
kept as a triangular basis, so that a measurement costs O(n²), whether it is forced or not.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from contextuality.algebra.matrices import Array, zeros
from contextuality.ideal import kernels
from contextuality.ideal.group import Group


def _scale(entries: tuple[Any, ...], scale: int) -> tuple[list[int], int] | None:
    """The numerators over the least multiple of `scale` that serves; None if an entry is irrational."""
    try:
        ratios = [x.as_integer_ratio() for x in entries]
    except AttributeError:
        return None
    scale = math.lcm(scale, *{bottom for _, bottom in ratios})
    return [top * (scale // bottom) for top, bottom in ratios], scale


class Tableau:
    def __init__(self, modes: int, spacing: Fraction, width: int) -> None:
        self.modes = modes
        self.scales = spacing.numerator, spacing.denominator
        self.rows = np.zeros((2 * modes, 2 * modes + width), np.int32)
        np.fill_diagonal(self.rows, [spacing.denominator] * modes + [spacing.numerator] * modes)

    @property
    def dimension(self) -> int:
        return self.scales[0] * self.scales[1]

    def absorb(self, q: tuple[Any, ...], p: tuple[Any, ...], shift: Any, *, unknown: int) -> Array | None:
        """As `Group.absorb`, with the constant in units of 1/(2d). None, and no change, if the token does not fit."""
        left, right = _scale(q, self.scales[0]), _scale(p, self.scales[1])
        if left is None or right is None or (d := left[1] * right[1]) > kernels.MAX_DIMENSION:
            return None
        constant = 0
        if shift:
            if not isinstance(shift, Fraction) or (shift * 2 * d).denominator != 1:
                return None
            constant = int(-shift * 2 * d % (2 * d))
        if d != self.dimension:
            self.refine(left[1], right[1])
        token = np.array([x % (2 * d) for x in left[0] + right[0]], np.int32)
        return kernels.absorb(self.rows, token, constant, unknown, d)

    def refine(self, q_scale: int, p_scale: int) -> None:
        n, (q_factor, p_factor) = self.modes, (q_scale // self.scales[0], p_scale // self.scales[1])
        self.rows[:, :n] *= q_factor
        self.rows[:, n : 2 * n] *= p_factor
        self.rows[:, 2 * n] *= q_factor * p_factor
        self.scales = q_scale, p_scale

    def settle(self, unknown: int, value: Any) -> None:
        kernels.settle(self.rows, unknown, int(value * (2 * self.dimension)), self.dimension)

    def restart_forms(self) -> Array:
        forms = self.rows[:, 2 * self.modes :]
        before = forms.copy()
        forms[:] = np.eye(len(forms), forms.shape[1], k=1, dtype=np.int32)
        return before

    def to_group(self) -> Group:
        n = self.modes
        units = [fmpq(1, self.scales[0])] * n + [fmpq(1, self.scales[1])] * n + [fmpq(1, 2 * self.dimension)]
        units += [fmpq(1)] * (self.rows.shape[1] - len(units))
        return Group(n, zeros(0, len(units)), self.rows.astype(object) * np.array(units, dtype=object))
