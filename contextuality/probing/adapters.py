"""From whatever the user has to a Model."""

import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from contextuality.errors import InputError, excerpt, located, require_extra
from contextuality.models.checkpoints import Files, is_checkpoint, load_checkpoint, read_settings
from contextuality.probing.model import Model, Network
from contextuality.probing.programs import Program, reported, seeded
from contextuality.sequence import Units


def load_model(
    source: object,
    *,
    modes: int | None = None,
    units: str | None = None,
    hbar: object = None,
    task: str | None = None,
    nonlinearity: str | None = None,
    seed: int = 0,
) -> Model:
    """Prepares a model for `probe`, `fibre` and `replay`.

    `source` is a state dict, or a path to one (`torch.save` or safetensors); a checkpoint of `train`; an ONNX file;
    `"file.py:name"`; or an object with `initial_state()` and `step(token, state, position)`, or with
    `encode(tokens)` and `decode(latent, length)`. `units`, `hbar` and `task` (`plain` or `modified`) default to what
    the model states, and then to `paper`, 1/2 and `plain`. `seed` fixes a random model's draws.

    >>> load_model("gru.safetensors").network.name
    'GRU'
    """
    if isinstance(source, Model):
        return source
    if nonlinearity not in (None, "tanh", "relu") or task not in (None, "plain", "modified"):
        raise InputError("the nonlinearity must be tanh or relu, and the task plain or modified")
    if not 0 <= seed < 2**32:
        raise InputError(f"the model's seed must be from 0 to 2^32 − 1, not {seed}")
    if isinstance(source, str | os.PathLike):
        with located(source):
            network, stated = _from_path(os.fspath(source), modes, nonlinearity, seed)
    else:
        network, stated = _from_object(source, nonlinearity, seed), source
    if modes is not None and network.modes not in (None, modes):
        width = 2 * (network.modes or 0) + network.flagged
        raise InputError(
            f"the model reads {width} numbers a token, which is {network.modes} modes and not {modes}; "
            f"{modes} modes need {2 * modes} numbers, or {2 * modes + 1} with the Weyl flag"
        )
    network.modes = network.modes or modes
    settled = Units(_agreed(stated, "units", units, "paper"), getattr(stated, "hbar", "1/2") if hbar is None else hbar)
    if Units(settled.name, getattr(stated, "hbar", settled.hbar)) != settled:
        raise InputError(f"the model states another hbar than {excerpt(hbar)}; leave out --hbar")
    options = {"nonlinearity": nonlinearity} if nonlinearity else {"seed": seed} if isinstance(network, Program) else {}
    return Model(network, settled, _agreed(stated, "task", task, "plain") == "modified", tuple(options.items()))


def _agreed(stated: object, name: str, given: str | None, default: str) -> str:
    own = getattr(stated, name, None)
    if not isinstance(own, str):  # a Keras layer's `units`, for one, is something else
        return given or default
    if given not in (None, own):
        raise InputError(f"the model states its {name} as {own}, not {given}; leave out --{name}")
    return own


def _from_path(text: str, modes: int | None, nonlinearity: str | None, seed: int) -> tuple[Network, object]:
    """The network, and whatever may state its conventions."""
    path, name = Path(text), None
    if not path.exists() and (split := re.fullmatch(r"(.+):([\w.-]+)", text)):
        path, name = Path(split[1]), split[2]
    if not path.exists():
        raise InputError("there is no such file")
    source: object
    if path.suffix.lower() == ".py":
        source = _built(path, name, modes, seed)
    elif path.suffix.lower() == ".onnx":
        require_extra("onnx")
        from contextuality.probing.onnx import OnnxStep

        source = OnnxStep(path)
    elif path.is_dir() or is_checkpoint(path):
        source = load_checkpoint(path)
        if not hasattr(source, "modes"):
            raise InputError("it was trained on text; train it on the measurement task, with --modes and no --data")
        if read_settings(path).model in ("gru", "lstm"):  # these have a faster path
            return _from_weights(Files.at(path).weights, None, None), source
    else:
        return _from_weights(path, name, nonlinearity), None
    return _from_object(source, nonlinearity, seed), source


def _from_weights(path: Path, key: str | None, nonlinearity: str | None) -> Network:
    require_extra("torch")
    from contextuality.probing.weights import read_weights

    return _from_object(read_weights(path, key), nonlinearity, 0)


def _from_object(source: object, nonlinearity: str | None, seed: int) -> Network:
    if isinstance(source, Mapping):
        require_extra("torch")
        from contextuality.probing.state_dicts import StateDict

        return StateDict(source, nonlinearity)
    if nonlinearity:
        raise InputError("--nonlinearity is for the state dict of a plain RNN; leave it out")
    if (torch := sys.modules.get("torch")) and isinstance(source, torch.nn.Module) and not _is_keras(source):
        from contextuality.probing.modules import Module

        return Module(source, seed)
    return Program(source, seed)


def _is_keras(source: object) -> bool:
    """On the torch backend a Keras layer is an nn.Module, but it keeps its own dtype."""
    return any(base.__module__.startswith("keras.") for base in type(source).__mro__)


def _built(path: Path, name: str | None, modes: int | None, seed: int) -> Any:
    """Runs the file that the user named. A class or factory is given `modes` and `seed` if it has such parameters."""
    if name is None:
        raise InputError(f"name the model's class or factory too, as {path}:name")
    spec = importlib.util.spec_from_file_location(f"_model_{path.stem}", path)
    if spec is None or spec.loader is None:
        raise InputError("the name of a Python file must end in .py, in lower case")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # as `python file.py` would, so that it can import its neighbours
    with reported("running the file"):
        spec.loader.exec_module(module)
    if not hasattr(module, name):
        raise InputError(f"the file defines no {name}")
    factory = getattr(module, name)
    if not (inspect.isclass(factory) or inspect.isroutine(factory)) and {"step", "encode"} & set(dir(factory)):
        return factory
    with seeded(seed), reported(f"{name}()"):
        parameters = inspect.signature(factory).parameters
        offered = {"modes": modes, "seed": seed}
        if modes is None and "modes" in parameters and parameters["modes"].default is inspect.Parameter.empty:
            raise InputError(f"{name} takes the number of modes; pass --modes")
        return factory(**{key: value for key, value in offered.items() if key in parameters and value is not None})
