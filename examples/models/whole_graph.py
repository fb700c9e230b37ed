"""A model that is right on a graph state and two Weyl tokens. To be so, it stores the whole graph."""

from fractions import Fraction

import numpy as np


class WholeGraph:
    """It answers 0 until the last token, the only one for which 0 can be impossible."""

    units = "lattice"

    def __init__(self, modes):
        self.modes, self.places = modes, np.triu_indices(modes)

    def initial_state(self):
        return np.zeros(self.modes * (self.modes + 1) // 2), np.zeros(2 * self.modes)

    def step(self, token, state, position):
        n, (upper, first) = self.modes, state
        graph = np.zeros((n, n))
        graph[self.places] = graph.T[self.places] = upper
        if position < n:
            graph[position] = -token[:n]
            return 0.0, (graph[self.places], first)
        if position == n:
            return 0.0, (upper, token)
        # A token is a stabiliser plus a shift (z | 0). A relation needs whole c0 and c1 with c0·z0 + c1·z1 = 0.
        z0, z1 = (v[:n] + graph @ v[n:] for v in (first, token))
        ratio = fraction(-(z0 @ z1) / (z0 @ z0)) if z0 @ z0 > 1e-18 else Fraction(0)
        if not np.allclose(float(ratio) * z0 + z1, 0, atol=1e-9):
            return 0.0, state
        omega = fraction(first[:n] @ token[n:] - first[n:] @ token[:n])
        c0 = ratio.numerator * (ratio.denominator * omega).denominator  # the least with c1·ω whole
        return float(-c0 * omega / 2 % 1), state


def fraction(x):
    return Fraction(x).limit_denominator(1_000)
