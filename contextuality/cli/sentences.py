"""The commands that run a trained checkpoint on sentences: translate, classify, emulate and export."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from contextuality.cli.common import Json, Seed, emit, warn
from contextuality.errors import InputError, excerpt
from contextuality.files import write_text

if TYPE_CHECKING:
    from contextuality.models.emulator import Noise

app = typer.Typer()

Checkpoint = Annotated[Path, typer.Argument(help="The --out of `train`.")]
Sentences = Annotated[list[str] | None, typer.Argument(help="Each in quotation marks.")]
SentenceFile = Annotated[Path | None, typer.Option("--file", help="More sentences, one per line.")]
Columns = Annotated[
    str | None, typer.Option(metavar="A,B", help="The source and target, or the text and label, by header or number.")
]
Preset = Annotated[str, typer.Option("--noise", metavar="none|h1-1-approximate", help="The emulator's error rates.")]


def split_columns(text: str | None) -> list[str] | None:
    return None if text is None else text.split(",")


def _load(checkpoint: Path, task: str) -> Any:
    from contextuality.models.checkpoints import load_checkpoint, read_settings

    if (trained := read_settings(checkpoint).task) != task:
        raise InputError(f"{checkpoint} was trained on the {trained} task, and this command needs {task}")
    return load_checkpoint(checkpoint)


def _gather(sentences: list[str] | None, file: Path | None) -> list[str]:
    from contextuality.formats.corpora import read_sentences, require_short

    gathered = [*(sentences or ()), *(read_sentences(file) if file else ())]
    if not gathered:
        raise InputError("there is no sentence; give some in quotation marks, or --file")
    for number, sentence in enumerate(gathered, 1):
        if not sentence.strip():
            raise InputError(f"sentence {number} is empty; give at least one word")
        require_short(sentence)
    return gathered


def _warn_of_unknown(results: list[dict[str, Any]]) -> None:
    if words := list(dict.fromkeys(word for result in results for word in result["unknown"])):
        warn(f"not in the model's vocabulary, so read as [Unk]: {excerpt(' '.join(words))}")


def _noise(preset: str, **rates: float | None) -> "Noise":
    from contextuality.models.emulator import PRESETS

    if preset not in PRESETS:
        raise InputError(f"there is no noise {excerpt(preset)}; choose from {', '.join(PRESETS)}")
    return replace(PRESETS[preset], **{name: rate for name, rate in rates.items() if rate is not None})


@app.command(epilog='Example: contextuality translate crnn26 "¿Dónde está mi libro?"')
def translate(
    checkpoint: Checkpoint, sentences: Sentences = None, file: SentenceFile = None, as_json: Json = False
) -> None:
    """Translate sentences with a trained network."""
    gathered, model = _gather(sentences, file), _load(checkpoint, "translation")
    results = [
        {"source": sentence, "translation": model.translate(sentence), "unknown": model.unknown_words(sentence)}
        for sentence in gathered
    ]
    _warn_of_unknown(results)
    emit({"translations": results}, "\n".join(result["translation"] for result in results), as_json=as_json)


@app.command(epilog='Example: contextuality classify qrnn4 "A warm and funny film."')
def classify(
    checkpoint: Checkpoint,
    sentences: Sentences = None,
    file: SentenceFile = None,
    shots: Annotated[int | None, typer.Option(help="Run a quantum RNN on the emulator. Default: exactly.")] = None,
    preset: Preset = "none",
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Label sentences with a trained network."""
    if shots is None and preset != "none":
        raise InputError("--noise is for the emulator; give --shots too")
    gathered, noise, model = _gather(sentences, file), _noise(preset), _load(checkpoint, "sentiment")
    if shots is None:
        answers = [model.classify(sentence) for sentence in gathered]
    else:
        import numpy as np

        from contextuality.models.emulation import emulated_logits, quantum

        logits = emulated_logits(quantum(model), gathered, noise=noise, shots=shots, rng=np.random.default_rng(seed))
        answers = [dict(zip(model.labels, row, strict=True)) for row in logits.softmax(1).tolist()]
    results = [
        {"text": text, "label": max(odds, key=odds.get), "probabilities": odds, "unknown": model.unknown_words(text)}
        for text, odds in zip(gathered, answers, strict=True)
    ]
    _warn_of_unknown(results)
    lines = [f"{row['label']}\t{row['probabilities'][row['label']]:.3f}\t{row['text']}" for row in results]
    emit({"classifications": results}, "\n".join(lines), as_json=as_json)


@app.command(epilog="Example: contextuality emulate qrnn4 --data reviews.csv --shots 1000")
def emulate(
    checkpoint: Checkpoint,
    data: Annotated[Path, typer.Option(help="The corpus whose test split is scored.")],
    columns: Columns = None,
    shots: Annotated[int, typer.Option(help="For each sentence.")] = 1000,
    preset: Preset = "h1-1-approximate",
    one_qubit: Annotated[float | None, typer.Option(help="The chance of a fault after a one-qubit gate.")] = None,
    two_qubit: Annotated[float | None, typer.Option(help="The chance of a fault after a two-qubit gate.")] = None,
    read_0_as_1: Annotated[float | None, typer.Option(help="The chance that a 0 is misread.")] = None,
    read_1_as_0: Annotated[float | None, typer.Option(help="The chance that a 1 is misread.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score a quantum RNN with finite shots, gate noise and read-out errors."""
    noise = _noise(preset, one_qubit=one_qubit, two_qubit=two_qubit, read_0_as_1=read_0_as_1, read_1_as_0=read_1_as_0)
    model = _load(checkpoint, "sentiment")
    import numpy as np

    from contextuality.formats.corpora import read_corpus
    from contextuality.models.emulation import emulated_accuracy, quantum

    corpus = read_corpus(data, task="sentiment", columns=split_columns(columns))
    found = emulated_accuracy(quantum(model), corpus, noise=noise, shots=shots, rng=np.random.default_rng(seed))
    text = (
        f"test accuracy {found['test_accuracy']:.1%} ± {found['standard_error']:.1%} on {found['test_items']:,} items, "
        f"with {shots:,} shots\nexactly simulated: {found['exact_accuracy']:.1%}; "
        f"{found['agreement']:.1%} of the answers agree"
    )
    emit(found | {"noise": asdict(noise)}, text, as_json=as_json)


@app.command(epilog='Example: contextuality export qrnn4 "A warm and funny film." -o film.qasm')
def export(
    checkpoint: Checkpoint,
    sentence: str,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Default: print it.")] = None,
    as_json: Json = False,
) -> None:
    """Write a quantum RNN's circuit for one sentence as OpenQASM 2."""
    _gather([sentence], None)
    model = _load(checkpoint, "sentiment")
    from contextuality.models.emulation import quantum, sentence_qasm

    result = {"qasm": sentence_qasm(quantum(model), sentence), "unknown": model.unknown_words(sentence)}
    _warn_of_unknown([result])
    if out:
        write_text(out, result["qasm"])
    emit(result | {"labels": model.labels}, f"wrote {out}" if out else result["qasm"].rstrip(), as_json=as_json)
