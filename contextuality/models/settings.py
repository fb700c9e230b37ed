"""What to build and how to train it: plain data, with the papers' values as defaults."""

from dataclasses import dataclass
from typing import Any

from contextuality.errors import InputError, excerpt
from contextuality.sequence import Units

_MEASUREMENT_MODELS = ("gru", "lstm", "ornn", "seq2seq", "transformer", "crnn", "gaussian", "qrnn")
MODELS = {
    "translation": ("crnn", "gaussian", "gru", "ornn", "transformer"),
    "sentiment": ("qrnn", "qrnn-discard", "rnn", "gru", "lstm"),
    "plain": _MEASUREMENT_MODELS,
    "modified": _MEASUREMENT_MODELS,
}
_RANGES = {
    "modes": (1, 512),
    "latent": (1, 8192),
    "qubits": (2, 8),
    "epochs": (1, 10**6),
    "batch_size": (1, 10**6),
    "count": (1, 10**9),
    "suffix": (1, 1000),
    "seed": (0, 2**32 - 1),
}
_MOST_CONTEXTUAL_MODES = 128  # the cell's fixed layers hold 2n^3 numbers
_MOST_DISCARDING_QUBITS = 6  # every word has its own isometry
_MEASUREMENT_ONLY = ("units", "hbar", "family", "suffix", "count")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """One training run. `Settings.of` fills in the defaults for a model and a task."""

    model: str
    task: str
    modes: int
    """The paper's n: the width of a word vector, or the modes that a token acts on."""
    latent: int
    """Hidden units; for `crnn` and `gaussian`, latent modes."""
    epochs: int
    batch_size: int
    learning_rate: float
    epsilon: float
    weight_decay: float = 0.0
    clip: float = 5.0
    dropout: float = 0.0
    seed: int = 0
    qubits: int = 4
    readout: str = "direct"
    embedding: str = "xavier"
    """How a classifier's word vectors start: small, as the paper's QRNNs, or "normal", as its baselines."""
    units: str = "paper"
    hbar: str = "1/2"
    family: str = "graph"
    suffix: int = 2
    count: int = 8192
    """Fresh sequences per epoch, when the measurement task is generated on the fly."""

    @classmethod
    def of(cls, model: str, task: str, **choices: Any) -> "Settings":
        """The defaults of `model` on `task`, overridden by each choice that is not None.

        >>> Settings.of("crnn", "translation", modes=10).epochs
        80
        """
        _require_choice("a task", task, tuple(MODELS))
        _require_choice(f"a model for the {task} task", model, MODELS[task])
        given = {name: value for name, value in choices.items() if value is not None}
        for name in given:
            if not applies(name, model, task):
                raise InputError(f"--{name} does not apply to {model} on the {task} task; leave it out")
        defaults = _defaults(model, task, given.get("modes"))
        return cls(model=model, task=task, **defaults | given)

    @property
    def name(self) -> str:
        """Tells the runs of a sweep apart, and names their folders."""
        sizes = {"modes": f"n{self.modes}", "latent": f"d{self.latent}", "qubits": f"q{self.qubits}"}
        parts = [part for option, part in sizes.items() if applies(option, self.model, self.task)]
        return "-".join([self.model, *parts, f"seed{self.seed}"])

    def __post_init__(self) -> None:
        _require_choice("a task", self.task, tuple(MODELS))
        _require_choice(f"a model for the {self.task} task", self.model, MODELS[self.task])
        _require_choice("a read-out", self.readout, ("direct", "linear"))
        _require_choice("an embedding", self.embedding, ("xavier", "normal"))
        if not getattr(Units(self.units, self.hbar).hbar, "is_number", True):
            raise InputError(f"hbar is {excerpt(self.hbar)}; give a number")
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if not (isinstance(value, int) and least <= value <= most):
                raise InputError(f"{name} is {value}; give a whole number from {least} to {most}")
        if not 0 < self.learning_rate < float("inf"):
            raise InputError(f"learning_rate is {self.learning_rate}; give a positive number")
        if self.model == "qrnn-discard" and self.qubits > _MOST_DISCARDING_QUBITS:
            raise InputError(f"qrnn-discard takes at most {_MOST_DISCARDING_QUBITS} qubits, not {self.qubits}")
        size = max(self.modes, self.latent)
        if self.model in ("crnn", "gaussian") and size > _MOST_CONTEXTUAL_MODES:
            raise InputError(f"{self.model} takes at most {_MOST_CONTEXTUAL_MODES} modes, not {size}")


def applies(option: str, model: str, task: str) -> bool:
    """Whether a field of `Settings` has any effect on this model and task."""
    quantum = model.startswith("qrnn")
    if option in _MEASUREMENT_ONLY:
        return task in ("plain", "modified")
    return {
        "latent": not quantum and (model, task) != ("transformer", "translation"),
        "qubits": quantum,
        "readout": quantum and task == "sentiment",
        "embedding": task == "sentiment",
    }.get(option, True)


def _require_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{excerpt(value)} is not {name}; choose from {', '.join(choices)}")


def _defaults(model: str, task: str, modes: int | None) -> dict[str, Any]:
    if task == "translation":  # Anschuetz et al., Appendix E
        n = 26 if modes is None else modes
        return {"modes": n, "latent": n, "epochs": 80, "batch_size": 64, "learning_rate": 1e-3, "epsilon": 1e-7}
    if task == "sentiment":  # Xu et al., Appendix B, which gives no number of epochs
        shared = {
            "modes": 100,
            "latent": 200,
            "batch_size": 200,
            "learning_rate": 1e-3,
            "epsilon": 1e-10,
            "weight_decay": 1e-4,
        }
        if model.startswith("qrnn"):
            return shared | {"epochs": 4, "dropout": 0.2, "clip": 5.0}
        return shared | {"epochs": 100, "dropout": 0.7, "clip": 1.0, "embedding": "normal"}
    if modes is None:
        raise InputError("the measurement task needs its size: give --modes, or a --data file")
    latent = modes if model in ("crnn", "gaussian") else 32
    sizes = {"modes": modes, "latent": latent, "epochs": 10, "batch_size": 128}
    # Not "graph", whose signs are parities: there, networks only learn to answer 0.
    return sizes | {"learning_rate": 3e-3, "epsilon": 1e-7, "family": "triples"}
