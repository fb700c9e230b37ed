"""Finds the state dict in a file, without running anything that the file holds."""

import argparse
import pathlib
import pickle
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from contextuality.errors import InputError, excerpt

RECURRENT_KEY = re.compile(
    r"(?P<prefix>.*?)(?P<part>(?:weight|bias)_(?:ih|hh|hr))(?:_l(?P<layer>\d+))?(?P<reverse>_reverse)?"
)
_MAX_DEPTH = 8

# Plain data that training scripts store beside the weights. None of it can run code.
_HARMLESS: list[Any] = [
    argparse.Namespace,
    pathlib.PosixPath,
    np.dtype,
    np.ndarray,
    np.float64().__reduce__()[0],
    np.zeros(0).__reduce__()[0],
    *{type(np.dtype(code)) for code in "?bBhHiIlLqQefd"},
]


def read_weights(path: Path, key: str | None = None) -> Mapping[str, Any]:
    """`key` chooses among the state dicts of a checkpoint that holds several."""
    found = dict(_state_dicts(_load(path), ()))
    if not found:
        raise InputError(
            "it holds no weights of an nn.RNN, nn.GRU or nn.LSTM, or of their cells; "
            "give any other model as file.py:name"
        )
    if key is None and len(found) == 1:
        [key] = found
    if key not in found:
        choices = ", ".join(f"{path.name}:{name}" if name else path.name for name in found)
        cause = f"it holds {len(found)} state dicts" if key is None else f"it has no state dict under {excerpt(key)}"
        raise InputError(f"{cause}; choose one of {choices}")
    return found[key]


def _load(path: Path) -> object:
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        with torch.serialization.safe_globals(_HARMLESS), warnings.catch_warnings(action="ignore"):
            return torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        if not (named := re.search(r"GLOBAL (\S+)", str(error))):
            raise InputError("it was not written by torch.save; give a state dict, safetensors or ONNX") from None
        raise InputError(
            f"it holds a pickled {named[1]}, and loading that could run any code; "
            "save the weights alone, with torch.save(model.state_dict(), path), or give the model as file.py:name"
        ) from None
    except (SafetensorError, OSError, EOFError, RuntimeError, ValueError, LookupError, TypeError) as error:
        cause = str(error).partition(". ")[0][:120] or type(error).__name__
        raise InputError(
            f"it is damaged, or is not a file of weights ({cause}); save model.state_dict() again"
        ) from None


def _state_dicts(value: object, place: tuple[str, ...]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    if len(place) > _MAX_DEPTH or not isinstance(value, Mapping | list | tuple):
        return
    if isinstance(value, Mapping) and any(RECURRENT_KEY.fullmatch(str(name)) for name in value):
        yield ".".join(place), value
        return
    for name, part in value.items() if isinstance(value, Mapping) else enumerate(value):
        yield from _state_dicts(part, (*place, str(name)))
