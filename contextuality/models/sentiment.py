"""The sentiment experiment of Xu et al., Section 4."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from contextuality.errors import InputError, excerpt
from contextuality.formats.corpora import Corpus
from contextuality.models.classifiers import Classifier
from contextuality.models.problem import Batch, Indices, Problem, on_device, padded, similar_lengths
from contextuality.models.settings import Settings
from contextuality.models.vocabulary import Vocabulary, words_and_marks

_AT_ONCE = 64


def split_corpus(corpus: Corpus) -> dict[str, Indices]:
    """The file's own split; or else 80/10/10 of each label in order, which is Rotten Tomatoes' standard one."""
    labels = np.array([label for _, label in corpus.pairs])
    names = np.array(corpus.splits or ["train"] * len(labels))
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        if len(rows) < 3:  # often a slip of the keyboard, a header or a total
            raise InputError(
                f"the label {excerpt(str(label))}, of {excerpt(corpus.pairs[rows[0]][0])}, is on fewer than the 3 rows "
                "that train, dev and test need; correct or delete it"
            )
        if corpus.splits is None:
            names[rows[min(round(0.8 * len(rows)), len(rows) - 2) :]] = "dev"
            names[rows[min(round(0.9 * len(rows)), len(rows) - 1) :]] = "test"
    parts = {name: np.flatnonzero(names == name) for name in ("train", "dev", "test")}
    for name, rows in parts.items():
        if not len(rows):
            raise InputError(f"no row has the split {name}; mark some, or delete the split column")
    return parts


def standard_error(accuracy: float, items: int) -> float:
    return float((accuracy * (1 - accuracy) / items) ** 0.5)


@torch.no_grad()
def changed_by_reversal(model: Classifier, corpus: Corpus) -> int:
    """How many test sentences get another label when read backwards. For a bag of words, none does."""
    forwards = [corpus.pairs[row][0] for row in split_corpus(corpus)["test"]]
    backwards = [" ".join(reversed(words_and_marks(sentence))) for sentence in forwards]
    return int((predict(model, forwards) != predict(model, backwards)).sum())


def predict(model: Classifier, sentences: Sequence[str]) -> Tensor:
    """The number of each sentence's likeliest label."""
    batches = (sentences[start : start + _AT_ONCE] for start in range(0, len(sentences), _AT_ONCE))
    return torch.cat([model(model.encode(batch)) for batch in batches]).argmax(1).cpu()


class Sentiment(Problem):
    """Labelled sentences. The epoch with the best dev accuracy is kept."""

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        self.batch_size = settings.batch_size
        self.parts = split_corpus(corpus)
        sentences = [words_and_marks(text) for text, _ in corpus.pairs]
        vocabulary = Vocabulary.most_frequent(sentences[i] for i in self.parts["train"])
        labels = sorted({label for _, label in corpus.pairs})
        self.words = {"source": list(vocabulary.words), "labels": labels}
        self.sentences = [vocabulary.encode(words) for words in sentences]
        self.lengths = np.array([len(words) for words in sentences])
        self.labels = torch.tensor([labels.index(label) for _, label in corpus.pairs])

    def _batch(self, group: Indices) -> Batch:
        return padded([self.sentences[i] for i in group]), self.labels[group]

    def batches(self, rng: np.random.Generator) -> tuple[int, Iterable[Batch]]:
        groups = similar_lengths(rng.permutation(self.parts["train"]), self.lengths, self.batch_size)
        return len(groups), (self._batch(groups[i]) for i in rng.permutation(len(groups)))

    def loss(self, model: Classifier, batch: Batch) -> Tensor:
        return torch.nn.functional.cross_entropy(model(batch[0]), batch[1])

    def _score(self, model: Classifier, part: str) -> tuple[float, float]:
        groups = similar_lengths(self.parts[part], self.lengths, self.batch_size)
        logits = torch.cat([model(on_device(self._batch(group), model)[0]) for group in groups]).cpu()
        labels = self.labels[np.concatenate(groups)]
        correct = int((logits.argmax(1) == labels).sum())
        return float(torch.nn.functional.cross_entropy(logits, labels)), correct / len(labels)

    def dev_accuracy(self, model: Classifier) -> float:
        return self._score(model, "dev")[1]

    def test(self, model: Classifier) -> dict[str, Any]:
        loss, accuracy = self._score(model, "test")
        items = len(self.parts["test"])
        return {
            "test_loss": loss,
            "test_accuracy": accuracy,
            "standard_error": standard_error(accuracy, items),
            "test_items": items,
            "dev_accuracy": self.dev_accuracy(model),
        }
