"""The errors that a user can cause."""

import importlib.util
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_EXTRAS = {"torch": ("torch", "safetensors"), "onnx": ("onnxruntime",), "dask": ("distributed",)}


class InputError(ValueError):
    """Bad input or usage. The message gives the cause, the place and the repair.

    >>> from contextuality import Token
    >>> Token("weyl", [1], [0, 1])
    Traceback (most recent call last):
    contextuality.errors.InputError: q has 1 entries but p has 2; give one of each per mode
    """


class InputWarning(UserWarning):
    """Something about the input that the user should know, though it was read."""


def note(text: str) -> None:
    warnings.warn(text, InputWarning, stacklevel=3)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Puts `place` in front of the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise


def excerpt(value: object) -> str:
    """Quotes a user's value, cut to a length that fits a message."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def require_extra(extra: str) -> None:
    """Refuses, with the line that installs it, unless the optional dependency group is present."""
    for module in _EXTRAS[extra]:
        if importlib.util.find_spec(module) is None:
            raise InputError(f"this needs {module}; in a clone of the project, run: pip install '.[{extra}]'")
