"""From settings to an untrained network."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch import nn

from contextuality.models.classifiers import QuantumClassifier, RecurrentClassifier
from contextuality.models.settings import Settings
from contextuality.models.task_networks import build_task_network
from contextuality.models.translators import RecurrentTranslator, TransformerTranslator
from contextuality.models.vocabulary import Vocabulary


def build_network(settings: Settings, words: Mapping[str, Sequence[str]]) -> nn.Module:
    """`words` holds the vocabularies "source" and "target", or "source" and "labels", or nothing."""
    kind, width, latent = settings.model, settings.modes, settings.latent
    if settings.task == "translation":
        source, target = Vocabulary(words["source"]), Vocabulary(words["target"])
        if kind == "transformer":
            return TransformerTranslator(source, target, width=width)
        return RecurrentTranslator(kind, source, target, width=width, latent=latent)
    if settings.task == "sentiment":
        source, labels = Vocabulary(words["source"]), words["labels"]
        vectors: dict[str, Any] = {"width": width, "dropout": settings.dropout, "embedding": settings.embedding}
        if not kind.startswith("qrnn"):
            return RecurrentClassifier(kind, source, labels, latent=latent, **vectors)
        discard = kind == "qrnn-discard"
        return QuantumClassifier(
            source, labels, qubits=settings.qubits, discard=discard, readout=settings.readout, **vectors
        )
    return build_task_network(settings)
