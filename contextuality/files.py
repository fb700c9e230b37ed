"""Reading files with clear errors, and writing them atomically."""

import json
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from contextuality.errors import InputError, excerpt

StrPath = str | PathLike[str]

MAX_BYTES = 256 * 2**20


def read_text(path: StrPath, *, encoding: str = "utf-8-sig") -> str:
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB; split it")
        return Path(path).read_text(encoding=encoding)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not {encoding.removesuffix('-sig').upper()} text; save it as UTF-8") from None


def parse_json(text: str, *, parse_float: Callable[[str], Any] = float) -> Any:
    try:
        return json.loads(text, parse_float=parse_float, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError:
        raise InputError("a JSON integer is too long; write it as a string") from None


def read_json(path: StrPath, *, parse_float: Callable[[str], Any] = float) -> Any:
    """Reads a JSON file. `parse_float=str` keeps decimals exactly as they were written."""
    text = read_text(path)
    try:
        return parse_json(text, parse_float=parse_float)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise InputError(f"the key {excerpt(key)} appears twice in one object; keep one")
        result[key] = value
    return result


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Gives a temporary path with the same suffix, which replaces `path` only if the block succeeds."""
    target = Path(path)
    draft = target.parent / f".{uuid.uuid4().hex[:12]}.partial{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "contextuality"


def write_text(path: StrPath, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(path: StrPath, value: object) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n")
