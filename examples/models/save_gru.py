"""Writes gru.safetensors: an untrained GRU with 19 units, for 8 modes. The paper's bound there is 20."""

import torch
from safetensors.torch import save_file
from torch import nn

torch.manual_seed(0)
model = nn.ModuleDict({"rnn": nn.GRU(16, 19), "head": nn.Linear(19, 1)})
save_file(model.state_dict(), "gru.safetensors")
