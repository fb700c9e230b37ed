"""A torch model that a state dict could not describe: it has a layer norm and a learnt initial state."""

import torch
from torch import nn


class Normed(nn.Module):
    def __init__(self, modes, width=8):
        super().__init__()
        self.cell, self.norm, self.head = nn.GRUCell(2 * modes, width), nn.LayerNorm(width), nn.Linear(width, 1)
        self.start = nn.Parameter(torch.zeros(width))
        # Load your weights here.

    def initial_state(self):
        return self.start

    def step(self, token, state, position):
        state = self.cell(token, state)
        return self.head(self.norm(state)), state
