"""`train`: from a model's name and its data to a checkpoint."""

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from contextuality.errors import InputError, excerpt, require_extra
from contextuality.files import StrPath
from contextuality.models.checkpoints import Files
from contextuality.models.datasets import Data, read_data
from contextuality.models.settings import Settings

if TYPE_CHECKING:
    import torch

    from contextuality.models.problem import Problem

# torch's random generator belongs to the process, so two runs in its threads would not be reproducible.
_ONE_RUN = threading.Lock()


def train(
    model: str,
    *,
    out: StrPath,
    data: StrPath | None = None,
    task: str | None = None,
    columns: Sequence[str] | None = None,
    device: str = "cpu",
    **choices: Any,
) -> dict[str, Any]:
    """Trains a built-in network, or resumes the run at `out`, and gives its test figures.

    Without `data` the measurement task is generated. `choices` are fields of `Settings`, such as `modes`, `latent`,
    `epochs` and `seed`.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as out:
    ...     train("gru", modes=2, latent=4, epochs=1, count=64, out=out)["parameters"]
    147
    """
    found = read_data(data, [model], task=task, columns=columns)
    return fit(found.settings(model, **choices), found, out, device=device)


def fit(
    settings: Settings,
    data: Data,
    out: StrPath,
    *,
    device: str = "cpu",
    progress: Callable[..., None] = lambda **_: None,
) -> dict[str, Any]:
    """`train`, for data that is already read. `progress` takes `description`, `completed` and `total`."""
    require_extra("torch")
    import torch

    from contextuality.models.loop import Trainer

    place, problem = _working_device(device), _problem(settings, data)
    with _ONE_RUN, torch.random.fork_rng(devices=[]):
        # Weight decay and the softmax both make subnormal numbers, which some CPUs are very slow on.
        torch.set_flush_denormal(True)
        try:
            return Trainer(settings, problem, Files.at(out), data=data.fingerprint, device=place).run(progress)
        finally:
            torch.set_flush_denormal(False)


def _problem(settings: Settings, data: Data) -> "Problem":
    from contextuality.models.measurement import GeneratedMeasurement, StoredMeasurement
    from contextuality.models.sentiment import Sentiment
    from contextuality.models.translation import Translation

    if data.corpus is None:
        return StoredMeasurement(data.sequences, settings) if data.sequences else GeneratedMeasurement(settings)
    return Sentiment(data.corpus, settings) if data.task == "sentiment" else Translation(data.corpus.pairs, settings)


def _working_device(name: str) -> "torch.device":
    import torch

    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # torch raises each, for different devices
        cause = str(error).partition("\n")[0][:150]
        raise InputError(f"torch cannot use the device {excerpt(name)} ({cause}); try --device cpu") from None
    return torch.device(name)
