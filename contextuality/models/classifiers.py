"""The second paper's sentence classifiers: two quantum RNNs and three classical baselines."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from contextuality.errors import InputError, excerpt
from contextuality.models.cells import TorchCell
from contextuality.models.problem import padded
from contextuality.models.qrnn import DiscardingCell, QuantumCell
from contextuality.models.vocabulary import PAD, UNKNOWN, Vocabulary, words_and_marks


class Classifier(nn.Module):
    """Maps word numbers [batch, time], padded on the right, to one logit per label."""

    def __init__(
        self, vocabulary: Vocabulary, labels: Sequence[str], *, width: int, dropout: float, embedding: str
    ) -> None:
        super().__init__()
        self.vocabulary, self.labels = vocabulary, tuple(labels)
        self.embedding = nn.Embedding(len(vocabulary), width)
        if embedding == "xavier":
            nn.init.xavier_uniform_(self.embedding.weight)
        self.dropout = nn.Dropout(dropout)

    def vectors(self, words: Tensor) -> Tensor:
        # Training never shows [Unk], so its vector would be noise: it is zero instead.
        vectors: Tensor = self.dropout(self.embedding(words) * (words != UNKNOWN)[..., None])
        return vectors

    def encode(self, sentences: Sequence[str]) -> Tensor:
        rows = [self.vocabulary.encode(words_and_marks(sentence)) for sentence in sentences]
        for sentence, row in zip(sentences, rows, strict=True):
            if not row:
                raise InputError(f"the sentence {excerpt(sentence)} is empty; give at least one word")
        return padded(rows).to(self.embedding.weight.device)

    def unknown_words(self, sentence: str) -> list[str]:
        return [word for word in words_and_marks(sentence) if word not in self.vocabulary]

    @torch.no_grad()
    def classify(self, sentence: str) -> dict[str, float]:
        """Each label's probability."""
        probabilities = self(self.encode([sentence]))[0].softmax(0)
        return dict(zip(self.labels, probabilities.tolist(), strict=True))


class QuantumClassifier(Classifier):
    """An affine map takes each word's vector to the angles of its circuit.

    The read-out "direct" takes <Z> on the first wires as the logits; "linear" is a dense layer on all.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        labels: Sequence[str],
        *,
        qubits: int = 4,
        discard: bool = False,
        readout: str = "direct",
        width: int = 100,
        dropout: float = 0.2,
        embedding: str = "xavier",
    ) -> None:
        super().__init__(vocabulary, labels, width=width, dropout=dropout, embedding=embedding)
        if readout == "direct" and len(labels) > qubits:
            raise InputError(f"{qubits} qubits cannot give {len(labels)} logits directly; use --readout linear")
        self.cell = DiscardingCell(qubits) if discard else QuantumCell(qubits)
        self.to_angles = nn.Linear(width, self.cell.angles)  # the paper's f and g, side by side
        # A bias turns the state at every word, which buries the words under the sentence's length.
        nn.init.zeros_(self.to_angles.bias)
        self.head = nn.Linear(qubits, len(labels)) if readout == "linear" else None

    def angles(self, words: Tensor) -> Tensor:
        angles: Tensor = self.to_angles(self.vectors(words))
        return angles

    def logits(self, z_means: Tensor) -> Tensor:
        return z_means[:, : len(self.labels)] if self.head is None else self.head(z_means)

    def forward(self, words: Tensor) -> Tensor:
        return self.logits(self.cell(self.angles(words), (words != PAD).sum(1)))


class RecurrentClassifier(Classifier):
    """An RNN, GRU or LSTM, and a dense layer on its output at the last word."""

    def __init__(
        self,
        kind: str,
        vocabulary: Vocabulary,
        labels: Sequence[str],
        *,
        width: int = 100,
        latent: int = 200,
        dropout: float = 0.7,
        embedding: str = "normal",
    ) -> None:
        super().__init__(vocabulary, labels, width=width, dropout=dropout, embedding=embedding)
        self.cell = TorchCell(kind, width, latent)
        self.head = nn.Linear(latent, len(labels))

    def forward(self, words: Tensor) -> Tensor:
        [outputs], _ = self.cell(self.vectors(words), self.cell.initial_state(len(words)))
        rows = torch.arange(len(words), device=words.device)
        logits: Tensor = self.head(outputs.values[rows, (words != PAD).sum(1) - 1])
        return logits
