"""Models that are torch modules: the search runs on a float64 copy, with autograd, wherever that gives the same."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from contextuality.errors import InputError
from contextuality.probing.model import EPSILON, Flags, Floats
from contextuality.probing.programs import Program, flat, leaves, precision_of


class Module(Program):
    def __init__(self, module: nn.Module, seed: int) -> None:
        super().__init__(copy.deepcopy(module).cpu().eval().requires_grad_(False), seed)
        tensors = (*module.parameters(), *module.buffers())
        self.dtype = next((tensor.dtype for tensor in tensors if tensor.is_floating_point()), torch.float64)
        self.precise: nn.Module | None = None
        self.differentiable = False

    def given(self, tokens: Floats) -> Tensor:
        return torch.tensor(tokens, dtype=self.dtype)

    def meet(self, tokens: Floats, weyl: Flags) -> None:
        self.precise, self.differentiable = None, False
        super().meet(tokens, weyl)
        own, self.precise = self.latent(tokens, weyl), copy.deepcopy(self.program).double()
        try:
            precise = self._precise_state(torch.tensor(tokens))
        except InputError:  # it names float32 somewhere
            precise = None
        if precise is None or not _close(flat(precise, "state"), own, EPSILON[self.precision] ** 0.5):
            self.precise = None
            return
        self.working_precision = precision_of(precise)
        # A detach() or a detour through NumPy gives a wrong derivative in silence, so try one direction both ways.
        move = np.random.default_rng(0).normal(size=tokens.shape) * EPSILON[self.working_precision] ** (1 / 3)
        change = (self.latent(tokens + move, weyl) - self.latent(tokens - move, weyl)) / 2
        try:
            self.differentiable = _close(np.tensordot(self._autograd(tokens), move), change, 1e-3)
        except (InputError, RuntimeError):
            self.differentiable = False

    def latent(self, tokens: Floats, weyl: Flags) -> Floats:
        if self.precise is None:
            return super().latent(tokens, weyl)
        return flat(self._precise_state(torch.tensor(tokens)), "state")

    def jacobian(self, tokens: Floats, weyl: Flags) -> Floats | None:
        return self._autograd(tokens) if self.differentiable else None

    def _precise_state(self, tokens: Tensor) -> Any:
        with _default_dtype(torch.float64):
            return self.run(self.precise, tokens, answer=False)[1]

    def _autograd(self, tokens: Floats) -> Floats:
        inputs = torch.tensor(tokens, requires_grad=True)
        with torch.enable_grad(), warnings.catch_warnings(action="ignore"):
            parts = [torch.as_tensor(leaf).flatten() for leaf in leaves(self._precise_state(inputs))]
            latent = torch.cat([torch.cat([x.real, x.imag]) if x.is_complex() else x.double() for x in parts])
            rows = torch.eye(len(latent), dtype=latent.dtype)
            jacobian: Floats = torch.autograd.grad(latent, inputs, rows, is_grads_batched=True)[0].numpy()
        return jacobian


def _close(first: Floats, second: Floats, share: float) -> bool:
    return bool(np.linalg.norm(first - second) <= share * np.linalg.norm(second))


@contextmanager
def _default_dtype(dtype: torch.dtype) -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(before)
