"""Outcomes, one row per shot: what `simulate --json` prints, bare JSON lists, text tables and .npy."""

import re
from typing import Any

import numpy as np

from contextuality.errors import InputError, excerpt, located
from contextuality.files import StrPath, parse_json, read_text
from contextuality.formats import tables
from contextuality.formats.tables import Row, counts, is_label
from contextuality.scalars import exact

_FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def read_outcomes(path: StrPath, tokens: int, *, as_floats: bool, units: str = "lattice") -> Any:
    """What `score` takes. With `as_floats`, a file of plain decimals becomes an array, which scores much faster."""
    text = "" if tables.suffix(path) == ".npy" else tables.shortened(read_text(path))
    with located(path):
        if tables.suffix(path) == ".npy":
            array = tables.read_npy(path)
            return array[:, 0] if array.shape == (tokens, 1) else array[..., 0] if array.shape[2:] == (1,) else array
        if tables.suffix(path) == ".json" or text.lstrip().startswith("{"):
            shots = parse_json(text, parse_float=str)
            if isinstance(shots, dict):
                if not (keys := [key for key in ("outcomes", "outputs") if key in shots]):
                    raise InputError("expected a list of shots, or an object with `outcomes`")
                if shots.get("units", units) != units:
                    raise InputError(f"its units are {excerpt(shots['units'])}, but the sequence's are {units}")
                shots = shots[keys[0]]
        else:
            shots = _from_table(tables.split_rows(text), tokens)
    rectangular = isinstance(shots, list) and all(isinstance(shot, list) and len(shot) == tokens for shot in shots)
    if as_floats and rectangular and all(_FLOAT.fullmatch(str(x)) for shot in shots for x in shot):
        return np.array([[float(str(x)) for x in shot] for shot in shots])
    return shots


def _is_heading(cell: str) -> bool:
    """A formula such as alpha/2 is an outcome. To drop it as a header could hide an impossible shot."""
    try:
        return is_label(cell) and not (re.search(r"[-+−*/^√]|sqrt", cell) and exact(cell) is not None)
    except InputError:
        return True


def _from_table(rows: list[Row], tokens: int) -> list[list[str]]:
    header = None
    while rows and all(map(_is_heading, rows[0].cells[:1] if len(rows[0].cells) != tokens else rows[0].cells)):
        header, rows = rows[0], rows[1:]
    if len(rows) > 1 and all(len(row.cells) == tokens + 1 for row in rows):
        indexed = counts([row.cells[0] for row in rows])
    else:
        indexed = len(rows) == 1 and header is not None and len(rows[0].cells) == tokens + 1 == len(header.cells)
        indexed = indexed and rows[0].cells[0] == "0" and header is not None and not header.cells[0]
    if indexed:
        return [row.cells[1:] for row in rows]
    if header is None and len(rows) > 1 and tokens > 2 and len(rows[0].cells) == tokens and counts(rows[0].cells):
        raise InputError(f"is line {rows[0].line} a header or a shot? If a header, delete it or start it with #")
    if len(rows) == tokens and all(len(row.cells) == 1 for row in rows):
        return [[row.cells[0] for row in rows]]  # numpy.savetxt writes one shot as a column
    for row in rows:
        if len(row.cells) != tokens:
            raise InputError(f"line {row.line} has {len(row.cells)} outcomes for {tokens} tokens: {excerpt(row.cells)}")
    return [row.cells for row in rows]
