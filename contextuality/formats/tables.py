"""Tables of exact numbers, as people save or type them: CSV, TSV, NumPy's text, pasted LaTeX, JSON and .npy."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from contextuality.errors import InputError, excerpt
from contextuality.files import MAX_BYTES, StrPath
from contextuality.scalars import exact

_LATEX = re.compile(r"\\(?:begin|end)\{\w+\*?\}(?:\{[lcr| ]*\})?|\\hline|\\(?:top|mid|bottom)rule|\$|\\\[|\\\]")
_COMMENT = re.compile(r"#(?!N/A|DIV/0|VALUE!|NUM!|REF!|NAME\?).*")  # a spreadsheet's error is not one
_SAVETXT = re.compile(r"(?<![\w.])[0-9]\.[0-9]{18}e[-+][0-9]{2,3}")
_DECIMAL_COMMA = re.compile(r"([-+−]?[0-9]*),([0-9]+(?:[eE][-+]?[0-9]+)?)")


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


def suffix(path: StrPath) -> str:
    return Path(path).suffix.lower()


def without_latex(line: str) -> str:
    """Blanks out LaTeX's table furniture, so that columns keep their numbers."""
    return _LATEX.sub(lambda match: " " * len(match[0]), line)


def shortened(text: str) -> str:
    """NumPy saves 0.1 as 1.000000000000000056e-01. This turns it back into 0.1."""
    return _SAVETXT.sub(lambda m: repr(x) if f"{(x := float(m[0])):.18e}" == m[0] else m[0], text)


def split_rows(text: str) -> list[Row]:
    """The rows that have anything in them. The separator is that of the last one, since titles come first."""
    lines = [
        (number, part.strip(" "))
        for number, line in enumerate(text.split("\n"), 1)
        for part in re.split(r"\\\\|\] *,? *\[", without_latex(_COMMENT.sub("", line)))
        if part.strip(" \t,;\xa0") and not part.lower().startswith("sep=")
    ]
    lines = [(number, re.sub(r"^\[+|\]+,?$", "", line).strip(" ")) for number, line in lines]
    votes = [next((mark for mark in "&;\t|," if mark in re.sub('"[^"]*"', "", line)), " ") for _, line in lines[-3:]]
    separator = max(reversed(votes), key=votes.count, default=" ")
    rows = []
    for number, line in lines:
        try:
            [cells] = csv.reader([line.strip("|")], delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise InputError(f"line {number}: {error}") from None
        if any(cells := [_with_decimal_point(cell.strip()) for cell in cells]) and not re.fullmatch(
            r"[-|: ]{3,}", line
        ):
            rows.append(Row(number, cells))
        if bracketed := [cell for cell in cells if "(" in cell and re.fullmatch(r"\([0-9.,]+\)", cell)]:
            raise InputError(f"line {number}: a spreadsheet writes {bracketed[0]} for a negative number; use a sign")
    used = [
        k for k in range(max((len(row.cells) for row in rows), default=0)) if any(any(r.cells[k : k + 1]) for r in rows)
    ]
    return [Row(row.line, _trimmed([row.cells[k] for k in used if k < len(row.cells)])) for row in rows]


def _with_decimal_point(cell: str) -> str:
    return f"{match[1]}.{match[2]}" if "," in cell and (match := _DECIMAL_COMMA.fullmatch(cell)) else cell


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_number(cell: str) -> bool:
    """A value with no symbol in it."""
    try:
        return not getattr(exact(cell), "free_symbols", None)
    except InputError:
        return False


def is_label(cell: str) -> bool:
    """A word or a name, as opposed to a number, a mistyped one, or a missing one."""
    missing = cell.startswith("#") or cell.lower().lstrip("+-") in (
        "nan",
        "inf",
        "infinity",
        "na",
        "n/a",
        "null",
        "none",
    )
    return not missing and not is_number(cell) and (not cell or not re.match(r"[-+−.(\\]*[0-9√]", cell))


def counts(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, …, as pandas and people number rows and columns."""
    return any(cells == [str(k + first) for k in range(len(cells))] for first in (0, 1))


def read_npy(path: StrPath) -> np.ndarray[Any, Any]:
    try:
        array = np.load(path, allow_pickle=False, mmap_mode="r")
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}") from None
    except Exception as error:  # NumPy's header parser raises many kinds
        raise InputError(
            f"not a .npy file of plain numbers ({excerpt(str(error))}); pickles are never loaded"
        ) from None
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "biufU" or array.nbytes > MAX_BYTES:
        raise InputError(f"expected one array of real numbers, of at most {MAX_BYTES >> 20} MiB")
    return np.array(array, dtype=int if array.dtype.kind == "b" else None)
