"""A model that keeps only its first token, and yet passes almost every random contextual test."""

import numpy as np


class FirstToken:
    """It answers 0 to every homodyne token, so a stabiliser's outcome must be 0 too.

    A Weyl token (a | u) is a stabiliser if a = −A u. The first token holds row 0 of A, so it can test one entry of
    that. If the second Weyl token passes, it answers 0. If not, it takes the sum of the two for the stabiliser.
    """

    units = "lattice"

    def __init__(self, modes):
        self.modes = modes

    def initial_state(self):
        return {"row": np.zeros(self.modes), "weyl": np.zeros(2 * self.modes)}

    def step(self, token, state, position):
        n = self.modes
        if position == 0:
            return 0.0, state | {"row": token[:n]}
        if position < n:
            return 0.0, state
        if position == n:
            return 0.0, state | {"weyl": token}
        if abs(token[0] - state["row"] @ token[n:]) < 1e-9:
            return 0.0, state
        omega = state["weyl"][:n] @ token[n:] - state["weyl"][n:] @ token[:n]
        return round(omega) / 2 % 1, state
