"""The stabilizer measurement task, with the relation loss.

Most outcomes are free, so there is no single right answer to imitate. The loss is 1 - cos(2π·residual), summed
over the relations of a sequence: every possible answer has loss 0, and nothing else has.
"""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from contextuality import task
from contextuality.algebra.units import outcome_unit, token_unit
from contextuality.errors import InputError
from contextuality.models.problem import Batch, Problem, on_device
from contextuality.models.settings import Settings
from contextuality.models.task_networks import TaskNetwork
from contextuality.sequence import Units

TOLERANCE = 0.05  # turns
_TEST_SEQUENCES = 1024


class Measurement(Problem):
    def __init__(self, settings: Settings) -> None:
        self.settings, self.words = settings, {}
        units = Units(settings.units, settings.hbar)
        self.weyl_token_unit = float(token_unit("weyl", units))
        self.outcome_units = [float(outcome_unit(kind, units)) for kind in ("weyl", "homodyne")]

    @abstractmethod
    def test_batches(self) -> Iterable[Batch]: ...

    def tensors(self, data: task.Batch) -> Batch:
        """Tokens as the network reads them, Weyl flags, relations and offsets."""
        tokens = np.array(data.tokens, dtype=float)
        weyl = tokens[:, data.weyl] * self.weyl_token_unit
        if self.settings.task == "modified":  # Eq. B30
            weyl = np.divide(1, weyl, out=np.zeros_like(weyl), where=weyl != 0)
        tokens[:, data.weyl] = weyl
        inputs, relations, offsets = (torch.tensor(x).float() for x in (tokens, data.relations, data.offsets))
        return inputs, torch.tensor(data.weyl), relations, offsets

    def residuals(self, model: TaskNetwork, batch: Batch) -> Tensor:
        """[sequence, relation], in turns and not yet reduced modulo 1."""
        tokens, weyl, relations, offsets = batch
        outcomes = model(tokens, weyl)
        outcomes = torch.where(weyl, outcomes / self.outcome_units[0], outcomes / self.outcome_units[1])
        return (relations @ outcomes[..., None])[..., 0] + offsets

    def loss(self, model: TaskNetwork, batch: Batch) -> Tensor:
        return _losses(self.residuals(model, batch)).mean()

    def test(self, model: TaskNetwork) -> dict[str, Any]:
        batches = list(self.test_batches())
        residuals = [self.residuals(model, on_device(batch, model)) for batch in batches]
        losses = torch.cat([_losses(part) for part in residuals])
        close = torch.cat([((part - part.round()).abs() <= TOLERANCE).all(1) for part in residuals])
        return {
            "test_loss": float(losses.mean()),
            "standard_error": float(losses.std(correction=0) / len(losses) ** 0.5),
            "within_tolerance": float(close.float().mean()),
            "zero_answer_loss": float(torch.cat([_losses(offsets) for *_, offsets in batches]).mean()),
            "test_items": len(losses),
        }


class GeneratedMeasurement(Measurement):
    """Fresh sequences in every epoch."""

    def _generate(self, count: int, seed: int) -> Iterable[Batch]:
        chosen = self.settings
        data = task.generate(
            chosen.family,
            modes=chosen.modes,
            suffix=chosen.suffix,
            count=count,
            seed=seed,
            batch_size=chosen.batch_size,
        )
        return map(self.tensors, data)

    def batches(self, rng: np.random.Generator) -> tuple[int, Iterable[Batch]]:
        count = self.settings.count
        return math.ceil(count / self.settings.batch_size), self._generate(count, int(rng.integers(1, 2**63)))

    def test_batches(self) -> Iterable[Batch]:
        return self._generate(_TEST_SEQUENCES, seed=0)  # the one seed that training never draws


class StoredMeasurement(Measurement):
    """The sequences of a file, split 80/20 at random by the seed."""

    def __init__(self, data: Sequence[task.Batch], settings: Settings) -> None:
        super().__init__(settings)
        # Only sequences with the same kinds of token, in the same order, can share a batch.
        shapes: dict[bytes, list[Batch]] = {}
        for part in data:
            shapes.setdefault(part.weyl.tobytes(), []).append(self.tensors(part))
        self.groups = [_joined(parts) for parts in shapes.values()]
        rows = np.array([(g, row) for g, group in enumerate(self.groups) for row in range(len(group[0]))])
        if len(rows) < 2:
            raise InputError("training needs two sequences or more: one to train, one to test")
        order = np.random.default_rng(settings.seed).permutation(rows)
        self.training, self.testing = np.split(order, [len(rows) * 4 // 5])

    def _batches(self, rows: Any) -> list[Batch]:
        return [
            (tokens[chosen], weyl, relations[chosen], offsets[chosen])
            for index, (tokens, weyl, relations, offsets) in enumerate(self.groups)
            for chosen in torch.tensor(rows[rows[:, 0] == index, 1]).split(self.settings.batch_size)
            if len(chosen)
        ]

    def batches(self, rng: np.random.Generator) -> tuple[int, Iterable[Batch]]:
        batches = self._batches(rng.permutation(self.training))
        return len(batches), (batches[i] for i in rng.permutation(len(batches)))

    def test_batches(self) -> Iterable[Batch]:
        return self._batches(self.testing)


def _losses(residuals: Tensor) -> Tensor:
    return (1 - torch.cos(math.tau * residuals)).sum(1)


def _joined(parts: list[Batch]) -> Batch:
    tokens, weyl, relations, offsets = zip(*parts, strict=True)
    most = max(part.shape[1] for part in offsets)
    pad = torch.nn.functional.pad
    return (
        torch.cat(tokens),
        weyl[0],
        torch.cat([pad(part, (0, 0, 0, most - part.shape[1])) for part in relations]),
        torch.cat([pad(part, (0, most - part.shape[1])) for part in offsets]),
    )
