"""A trained quantum classifier on the emulator."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from contextuality.errors import InputError, excerpt
from contextuality.formats.corpora import Corpus
from contextuality.models.circuits import Array, qasm
from contextuality.models.classifiers import QuantumClassifier
from contextuality.models.emulator import Noise, sample_z_means
from contextuality.models.sentiment import predict, split_corpus, standard_error


def quantum(model: torch.nn.Module) -> QuantumClassifier:
    if not isinstance(model, QuantumClassifier):
        raise InputError("this checkpoint has no circuit; give a qrnn or qrnn-discard trained on labelled sentences")
    return model


@torch.no_grad()
def _angles(model: QuantumClassifier, sentence: str) -> Array:
    return model.angles(model.encode([sentence]))[0].cpu().numpy()


def sentence_qasm(model: QuantumClassifier, sentence: str) -> str:
    return qasm(_angles(model, sentence), model.cell.qubits, discard=model.cell.discard)


@torch.no_grad()
def emulated_logits(
    model: QuantumClassifier, sentences: Sequence[str], *, noise: Noise, shots: int, rng: np.random.Generator
) -> Tensor:
    angles = [_angles(model, sentence) for sentence in sentences]
    means = sample_z_means(angles, model.cell.qubits, discard=model.cell.discard, noise=noise, shots=shots, rng=rng)
    return model.logits(torch.as_tensor(means).to(model.embedding.weight))


@torch.no_grad()
def emulated_accuracy(
    model: QuantumClassifier, corpus: Corpus, *, noise: Noise, shots: int, rng: np.random.Generator
) -> dict[str, Any]:
    """Accuracy on the corpus's test split, emulated and exact, and the share of answers that agree."""
    sentences, labels = zip(*(corpus.pairs[row] for row in split_corpus(corpus)["test"]), strict=True)
    if unknown := set(labels) - set(model.labels):
        raise InputError(f"the model has no label {excerpt(min(unknown))}; its labels are {', '.join(model.labels)}")
    truth = torch.tensor([model.labels.index(label) for label in labels])
    exact = predict(model, sentences)
    emulated = emulated_logits(model, sentences, noise=noise, shots=shots, rng=rng).argmax(1).cpu()
    accuracy = float((emulated == truth).double().mean())
    return {
        "test_accuracy": accuracy,
        "standard_error": standard_error(accuracy, len(truth)),
        "exact_accuracy": float((exact == truth).double().mean()),
        "agreement": float((exact == emulated).double().mean()),
        "test_items": len(truth),
        "shots": shots,
    }
