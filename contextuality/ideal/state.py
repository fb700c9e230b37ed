"""A state under measurement: it uses the tableau while the tokens fit, then the general group, and carries gates."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from contextuality.algebra.gates import Frame
from contextuality.algebra.matrices import Array, vector
from contextuality.algebra.numbers import Element, lift, lower
from contextuality.errors import InputError
from contextuality.ideal.group import Constraint, Group
from contextuality.scalars import Scalar
from contextuality.sequence import Gate, Token, misfit

if TYPE_CHECKING:
    from contextuality.ideal.tableau import Tableau

MAX_GENERAL_MODES = 256
MAX_TABLEAU_MODES = 1_024


@dataclass(frozen=True)
class Form:
    """`offset + Σ coefficients[k]·unknown[k]`, modulo 1 unless `exact`. The coefficients are ints or Elements."""

    offset: Element
    coefficients: Array
    exact: bool = False

    @classmethod
    def of(cls, constraints: Iterable[Constraint]) -> list["Form"]:
        return [cls(constraint.form[0], constraint.form[1:], constraint.exact) for constraint in constraints]


class State:
    """Values are forms in `unknowns` outcomes, counted from 0."""

    def __init__(self, modes: int, initial: str, spacing: Scalar, unknowns: int, *, fast: bool) -> None:
        self.modes, self.unknowns = modes, unknowns
        self._frame: Frame | None = None
        self._engine: Group | Tableau
        small = isinstance(spacing, Fraction) and spacing.numerator * spacing.denominator <= 1024
        if fast and initial == "gkp" and small and modes <= MAX_TABLEAU_MODES:
            from contextuality.ideal import tableau  # Numba takes half a second to load

            self._engine = tableau.Tableau(modes, spacing, 1 + unknowns)
        else:
            self._check_size()
            self._engine = Group.initial(modes, initial, lift(spacing), 1 + unknowns)

    @property
    def grid(self) -> int | None:
        """On the tableau, every outcome is a multiple of 1/grid."""
        return None if isinstance(self._engine, Group) else 2 * self._engine.dimension

    def copy(self) -> "State":
        """A state that can be measured without touching this one. It shares the gates."""
        twin = copy.copy(self)
        twin._engine = copy.copy(self._engine)
        for name, value in vars(self._engine).items():
            setattr(twin._engine, name, copy.copy(value))
        return twin

    def apply(self, gate: Gate) -> None:
        if problem := misfit(gate, self.modes):
            raise InputError(problem)
        self._frame = self._frame or Frame(self.modes)
        self._frame.apply(gate)

    def absorb(self, token: Token, unknown: int) -> list[Form]:
        """Measures the token. Returns the forms that must vanish; each involves this outcome."""
        if problem := misfit(token, self.modes):
            raise InputError(problem)
        shift: Scalar = 0
        if self._frame:
            moved, added = self._frame.pull_back(vector(token.vector))
            entries, shift = list(map(lower, moved)), lower(added)
            token = Token(token.kind, entries[: self.modes], entries[self.modes :])
        if not isinstance(self._engine, Group):
            form = self._engine.absorb(token.q, token.p, shift, unknown=unknown + 1) if token.kind == "weyl" else None
            if form is not None:
                return [Form(fmpq(int(form[0]), 2 * self._engine.dimension), form[1:])]
            self._check_size()
            self._engine = self._engine.to_group()
        added, weyl = lift(shift or Fraction(0)), token.kind == "weyl"
        return Form.of(self._engine.absorb(vector(token.vector), added, weyl=weyl, unknown=unknown + 1))

    def settle(self, unknown: int, value: Element) -> None:
        self._engine.settle(unknown + 1, value)

    def restart_forms(self, spare: int) -> list[Form]:
        """Names each generator's value as a fresh unknown, and returns what those values are in the old unknowns."""
        if isinstance(self._engine, Group):
            self.unknowns = max(self.unknowns, len(self._engine.lines) + len(self._engine.lattice) + spare)
            self._engine.widen(1 + self.unknowns)
            return Form.of(self._engine.restart_forms())
        grid = 2 * self._engine.dimension
        return [Form(fmpq(int(row[0]), grid), row[1:].astype(np.int32)) for row in self._engine.restart_forms()]

    def _check_size(self) -> None:
        if self.modes > MAX_GENERAL_MODES:
            raise InputError(
                f"the exact engine takes {MAX_GENERAL_MODES} modes, or {MAX_TABLEAU_MODES:,} if every token is a Weyl "
                f"token with a small denominator on a GKP state; this has {self.modes:,}"
            )
