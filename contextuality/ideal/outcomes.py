"""Sampled outcomes in a sequence's units. A rational multiple of the unit never needs SymPy, in or out."""

import collections.abc
import functools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from contextuality.algebra.matrices import zeros
from contextuality.algebra.numbers import Element, Number, lift, lower, to_float
from contextuality.algebra.units import multiply
from contextuality.ideal.table import IntegerTable, Table, table_of
from contextuality.scalars import Scalar, exact, show, symbolic

_FACTOR = r"(?:pi|sqrt\((?:pi|[0-9]+)\))"
_MULTIPLE = re.compile(rf"(-?)(?:([0-9]+)\*)?({_FACTOR}(?:\*{_FACTOR})*)(?:/([1-9][0-9]*))?")


class Outcomes(collections.abc.Sequence[list[Scalar]]):
    """Exact outcomes: `outcomes[shot][token]`. `to_numpy` and `to_strings` convert them all at once.

    >>> from contextuality import Sequence, Token, Units, simulate
    >>> outcomes = simulate(Sequence(1, [Token("weyl", [1], [1])], units=Units("paper")))
    >>> outcomes[0], outcomes.to_strings(), outcomes.to_numpy()
    ([pi], [['pi']], array([[3.14159265]]))
    """

    def __init__(self, table: Table, units: list[Scalar]) -> None:
        self._table, self.units = table, units

    def __len__(self) -> int:
        return int(self._table.values.shape[1])

    def __getitem__(self, shot: Any) -> Any:
        if isinstance(shot, slice):
            return [self[index] for index in range(len(self))[shot]]
        column = self._table.values[: len(self.units), shot].tolist()
        return [multiply(lower(self._element(x)), unit) for x, unit in zip(column, self.units, strict=True)]

    def __repr__(self) -> str:
        return f"<{len(self)} shots of {len(self.units)} outcomes>"

    def _element(self, value: Any) -> Element:
        return fmpq(value, self._table.scale) if isinstance(self._table, IntegerTable) else value

    def to_numpy(self) -> NDArray[np.float64]:
        """Floats, by shot and token, each within a relative 2^-50."""
        values = self._table.values[: len(self.units)]
        if isinstance(self._table, IntegerTable):
            lattice = (values / self._table.scale).astype(float)
        else:
            lattice = np.vectorize(to_float, otypes=[float])(values)
        return np.asarray(lattice.T * [to_float(lift(unit)) for unit in self.units])

    def to_strings(self) -> list[list[str]]:
        return [list(shot) for shot in zip(*self._columns(), strict=True)] or [[] for _ in range(len(self))]

    def _columns(self) -> Iterator[list[str]]:
        for row, unit in zip(self._table.values, self.units, strict=False):
            if row.dtype == object:
                yield [_written(self._element(x), unit) for x in row]
            else:
                distinct, index = np.unique(row, return_inverse=True)
                yield np.array([_written(self._element(x), unit) for x in distinct.tolist()], object)[index].tolist()

    def table_copy(self, spare: int, *, rational_rules: bool) -> Table:
        """The lattice values, with room for `spare` more slots."""
        if isinstance(self._table, IntegerTable) and rational_rules:
            return IntegerTable(
                np.vstack([self._table.values[: len(self.units)], np.zeros((spare, len(self)), np.int64)]),
                self._table.scale,
            )
        values = np.vstack([self._table.elements(len(self.units)), zeros(spare, len(self))])
        return table_of(values, rational_rules=rational_rules)


@functools.cache
def _split(unit: Scalar) -> tuple[fmpq, str]:
    coefficient, rest = symbolic(unit).as_coeff_Mul()
    return lift(exact(coefficient)), str(rest)


def _written(value: Element, unit: Scalar) -> str:
    coefficient, rest = _split(unit)
    if isinstance(value, Number) or not (rest == "1" or _MULTIPLE.fullmatch(rest)):
        return show(multiply(lower(value), unit))
    value *= coefficient
    if rest == "1" or not value:
        return str(value)
    top = {1: "", -1: "-"}.get(int(value.p), f"{value.p}*")
    return f"{top}{rest}" + (f"/{value.q}" if value.q != 1 else "")


@functools.lru_cache(maxsize=64)
def _ratio(text: str, unit: Scalar) -> Element:
    return lift(exact(text)) / lift(unit)


def read_outcome(value: object, unit: Scalar) -> Element:
    """An outcome in lattice units."""
    if isinstance(value, str) and (match := _MULTIPLE.fullmatch(value)):
        return lift(exact(f"{match[1]}{match[2] or 1}/{match[4] or 1}")) * _ratio(match[3], unit)
    return lift(exact(value)) * _ratio("1", unit)
