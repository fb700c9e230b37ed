"""A vocabulary-sized dense layer fused with its cross entropy.

This is most of the cost of a small translation model. Taking the words a few at a time keeps the
logits in cache, which on a CPU is several times faster than forming them all.
"""

from typing import Any

import torch
from torch import Tensor

_CPU_ROWS = 32


def summed_cross_entropy(features: Tensor, matrix: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    """`cross_entropy(features @ matrix + bias, targets, reduction="sum")`, in nats."""
    features = torch.nn.functional.pad(features, (0, 1), value=1.0)
    loss: Tensor = _Fused.apply(features, torch.cat([matrix, bias[None]]), targets)
    return loss


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, matrix: Tensor, targets: Tensor) -> Tensor:
        rows = _CPU_ROWS if features.is_cpu else len(features)
        picked, by_features, by_matrix = [], [], torch.zeros_like(matrix)
        for chunk, words in zip(features.split(rows), targets[:, None].split(rows), strict=True):
            logits = chunk @ matrix
            probabilities = logits.softmax(1)
            # log p(word) from the likeliest word's probability, which cannot underflow.
            top = probabilities.amax(1).log() - logits.amax(1)
            picked.append(logits.gather(1, words)[:, 0] + top)
            if any(ctx.needs_input_grad):
                probabilities.scatter_(1, words, -1.0, reduce="add")
                by_features.append(probabilities @ matrix.T)
                by_matrix.addmm_(chunk.T, probabilities)
        if by_features:
            ctx.save_for_backward(torch.cat(by_features), by_matrix)
        return -torch.cat(picked).sum()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        by_features, by_matrix = ctx.saved_tensors
        return gradients[0] * by_features, gradients[0] * by_matrix, None
