"""Models as people write and save them."""

from pathlib import Path

import torch
from torch import nn

MODELS = Path(__file__).parents[1] / "examples" / "models"


class Net(nn.Module):
    def __init__(self, kind, inputs, width, outputs=1, seed=0, **options):
        super().__init__()
        torch.manual_seed(seed)
        layer = {"gru": nn.GRU, "lstm": nn.LSTM}.get(kind)
        self.rnn = layer(inputs, width, **options) if layer else nn.RNN(inputs, width, nonlinearity=kind, **options)
        self.fc = nn.Linear(options.get("proj_size", width) * (1 + options.get("bidirectional", 0)), outputs)

    def forward(self, tokens):
        return self.fc(self.rnn(tokens)[0])


def plain(kind):
    return kind if kind in ("tanh", "relu") else None
