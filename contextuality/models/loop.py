"""The one training loop.

All of an epoch's randomness comes from (seed, epoch), and everything else is saved in one file after
each epoch. So a run that is killed, or extended, ends on the same weights as one that was left alone.
"""

import json
import math
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from contextuality.errors import InputError
from contextuality.files import write_json
from contextuality.models.checkpoints import FORMAT, Files, is_checkpoint, read_description, read_tensors, write_tensors
from contextuality.models.networks import build_network
from contextuality.models.problem import Problem, on_device
from contextuality.models.settings import Settings

Progress = Callable[..., None]


class Trainer:
    """Fits the network of `settings` to `problem`, from wherever the run in `files` stopped."""

    def __init__(self, settings: Settings, problem: Problem, files: Files, *, data: str, device: torch.device) -> None:
        self.settings, self.problem, self.files, self.data = settings, problem, files, data
        torch.manual_seed(settings.seed)
        self.network: nn.Module = build_network(settings, problem.words).to(device)
        self.optimiser = torch.optim.Adam(
            self.network.parameters(),
            lr=settings.learning_rate,
            eps=settings.epsilon,
            weight_decay=settings.weight_decay,
            fused=True,
        )
        self.history: list[dict[str, Any]] = []
        self.best: dict[str, Tensor] = {}  # the weights of the epoch that dev accuracy selects

    def run(self, progress: Progress) -> dict[str, Any]:
        if is_checkpoint(self.files.weights):
            finished = read_description(self.files.weights)
            self._require_same_run(finished)
            if len(finished["history"]) == self.settings.epochs and self.files.weights.exists():
                return dict(finished["results"])
        elif self.files.description.exists() or (self.files.weights.exists() and not self.files.resume.exists()):
            raise InputError(f"{self.files.weights} or its .json exists, and is not from `train`; give another --out")
        if self.files.resume.exists():
            self._restore()
        while len(self.history) < self.settings.epochs:
            self._train_epoch(progress)
            self._save()
        return self._finish()

    def _train_epoch(self, progress: Progress) -> None:
        start, epoch = time.process_time(), len(self.history)
        rng = np.random.default_rng([self.settings.seed, epoch + 1])
        torch.manual_seed(int(rng.integers(2**63)))
        count, batches = self.problem.batches(rng)
        self.network.train()
        total = 0.0
        for done, batch in enumerate(batches, 1):
            total += self._step(on_device(batch, self.network))
            description = f"epoch {epoch + 1}/{self.settings.epochs}, loss {total / done:.3f}"
            progress(description=description, completed=epoch + done / count, total=self.settings.epochs)
        with torch.no_grad():
            accuracy = self.problem.dev_accuracy(self.network.eval())
        seconds = round(time.process_time() - start, 2)
        self.history.append({"train_loss": total / count, "dev_accuracy": accuracy, "seconds": seconds})
        if accuracy is not None and self._selected() == epoch:
            self.best = {name: weight.clone() for name, weight in self.network.state_dict().items()}

    def _step(self, batch: tuple[Tensor, ...]) -> float:
        self.optimiser.zero_grad()
        diverged = InputError(f"training diverged in epoch {len(self.history) + 1}; try a lower --learning-rate")
        try:
            loss = self.problem.loss(self.network, batch)
        except torch.linalg.LinAlgError:  # type: ignore[attr-defined]
            raise diverged from None  # the contextual cell's W has become singular
        loss.backward()
        norm = nn.utils.get_total_norm([part.grad for part in self.network.parameters() if part.grad is not None])
        if not math.isfinite(loss.item() + norm.item()):
            raise diverged
        if norm > self.settings.clip:
            nn.utils.clip_grads_with_norm_(self.network.parameters(), self.settings.clip, norm)
        self.optimiser.step()
        return loss.item()

    def _selected(self) -> int:
        accuracies = [epoch["dev_accuracy"] for epoch in self.history]
        return len(accuracies) - 1 if None in accuracies else accuracies.index(max(accuracies))

    def _record(self) -> dict[str, Any]:
        return {"format": FORMAT, "settings": asdict(self.settings), "data": self.data, "history": self.history}

    def _save(self) -> None:
        groups = {"network": self.network.state_dict(), "best": self.best}
        groups |= {f"adam{index}": moments for index, moments in self.optimiser.state_dict()["state"].items()}
        tensors = {f"{group}/{name}": part for group, parts in groups.items() for name, part in parts.items()}
        write_tensors(self.files.resume, tensors, {"run": json.dumps(self._record())})

    def _restore(self) -> None:
        tensors, metadata = read_tensors(self.files.resume)
        record = json.loads(metadata.get("run", "{}"))
        self._require_same_run(record)
        groups: dict[str, dict[str, Tensor]] = {"best": {}}
        for key, part in tensors.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = part
        self.network.load_state_dict(groups.pop("network"))
        self.best, self.history = groups.pop("best"), record["history"]
        moments = {int(group.removeprefix("adam")): parts for group, parts in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})

    def _require_same_run(self, record: dict[str, Any]) -> None:
        theirs = record.get("settings", {}) | {"data": record.get("data")}
        ours = asdict(self.settings) | {"data": self.data}
        place = self.files.weights
        for name, value in ours.items():
            # A setting that an earlier version lacked has the default that keeps its behaviour.
            if name != "epochs" and theirs.setdefault(name, getattr(Settings, name, None)) != value:
                raise InputError(f"{place} is from a run with {name} {theirs[name]}, not {value}; give another --out")
        if len(record["history"]) > self.settings.epochs:
            raise InputError(f"{place} has had {len(record['history'])} epochs already; ask for more, or another --out")

    def _finish(self) -> dict[str, Any]:
        if self.best:
            self.network.load_state_dict(self.best)
        with torch.no_grad():
            results = self.problem.test(self.network.eval())
        if not math.isfinite(results["test_loss"]):
            raise InputError("the trained network's test loss is not finite; try a lower --learning-rate")
        results |= {
            "epoch": self._selected() + 1,
            "parameters": sum(parameter.numel() for parameter in self.network.parameters()),
            "seconds": round(sum(epoch["seconds"] for epoch in self.history), 2),
        }
        # The description goes last, so it never speaks for other weights than those beside it.
        self.files.description.unlink(missing_ok=True)
        write_tensors(self.files.weights, self.network.state_dict())
        write_json(self.files.description, self._record() | {"results": results, "words": self.problem.words})
        return results
