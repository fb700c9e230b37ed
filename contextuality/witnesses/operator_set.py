"""A finite set of Weyl operators, as distinct tokens and commuting contexts.

A noncontextual value for an operator gives one for its inverse and for its multiples by a phase, so those count as one.
"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from contextuality.algebra import matrices
from contextuality.algebra.matrices import Array, identity, pairing
from contextuality.algebra.numbers import Element, is_integer, lift, lower
from contextuality.algebra.weyl import Weyl
from contextuality.errors import InputError
from contextuality.scalars import exact, show

MAX_OPERATORS = 1_100
MAX_CONTEXTS = 20_000
MAX_MODES = 128


@dataclass(frozen=True)
class Member:
    """The operator's value is `sign` times that of the token `index`, plus `phase`."""

    operator: Weyl
    index: int
    sign: int
    phase: Element


class OperatorSet:
    def __init__(self, operators: Iterable[Weyl], dimension: int | None) -> None:
        given = list({(op.terms, op.phase): op for op in operators}.values())
        self.modes, self.dimension = max([1, *(op.modes for op in given)]), dimension
        if not 1 <= len(given) <= MAX_OPERATORS or self.modes > MAX_MODES:
            limits = f"1 to {MAX_OPERATORS:,} operators on at most {MAX_MODES} modes"
            raise InputError(f"give {limits}, not {len(given):,} on {self.modes}")
        if dimension is not None and dimension < 2:
            raise InputError(f"the dimension must be at least 2, not {dimension}")
        symbols = {symbol for op in given for _, a, b in op.terms for symbol in a.free_symbols | b.free_symbols}
        if len({symbol.name for symbol in symbols} | {"pi"}) <= len(symbols):
            raise InputError("two different symbols have one name; text means sympy.Symbol(name, real=True)")
        vectors = np.array([matrices.vector(op.token(self.modes).vector) for op in given])
        # Z^d and X^d: the tokens that are 1 on a qudit
        self.ones = identity(2 * self.modes)[: 2 * self.modes * bool(dimension)] * self._periods()
        self._members: dict[object, Member] = {}
        places: dict[tuple[int, ...], int] = {}
        tokens: list[Array] = []
        for operator, vector, (key, sign) in zip(given, vectors, self._keys(given, vectors), strict=True):
            if key not in places:
                places[key] = len(tokens)
                tokens.append(vector * sign)
            phase = lift(exact(operator.phase)) + self._phase_between(vector, tokens[places[key]] * sign)
            self._members[operator.terms, operator.phase] = Member(operator, places[key], sign, phase)
        self.tokens = np.array(tokens)

    @property
    def members(self) -> list[Member]:
        return list(self._members.values())

    def _periods(self) -> Array:
        return np.array([1] * self.modes + [self.dimension or 1] * self.modes, dtype=object)

    def _keys(self, given: list[Weyl], vectors: Array) -> list[tuple[tuple[int, ...], int]]:
        """For each vector, a key that it shares with its negative, and which of the two it is."""
        if (d := self.dimension) is None:
            rows = [tuple(map(int, row)) for row in matrices.integer_coordinates(vectors).tolist()] or [()] * len(given)
            return [max((row, 1), (tuple(-x for x in row), -1)) for row in rows]
        keys = []
        for operator, row in zip(given, vectors * self._periods()[::-1], strict=True):
            if not all(map(is_integer, row)):
                raise InputError(f"{operator} is not an operator on qudits of dimension {d}")
            keys.append(max((tuple(sign * int(x) % d for x in row), sign) for sign in (1, -1)))
        return keys

    def _phase_between(self, vector: Array, token: Array) -> Element:
        """W(vector)/W(token) on qudits, where the two differ by multiples of Z^d and X^d."""
        if self.dimension is None:
            return fmpq(0)
        rest = vector - token
        return (pairing(token[None], rest[None])[0, 0] + rest[: self.modes] @ rest[self.modes :]) / 2

    def context(self, operators: list[Weyl]) -> list[int]:
        """The tokens of operators that are said to commute."""
        members = [self._members[op.terms, op.phase] for op in operators]
        tokens = self.tokens[[member.index for member in members]]
        for (i, j), omega in np.ndenumerate(pairing(tokens, tokens)):
            if not is_integer(omega):
                phase = show(lower(-omega * members[i].sign * members[j].sign))
                raise InputError(
                    f"operators {i + 1} and {j + 1} do not commute: A·B = exp(2πi·{phase}) B·A for "
                    f"A = {operators[i]} and B = {operators[j]}. Put one context on each line, or have them found"
                )
        return sorted({member.index for member in members})

    def maximal_contexts(self) -> list[list[int]]:
        import networkx

        commuting = np.vectorize(is_integer, otypes=[bool])(pairing(self.tokens, self.tokens))
        np.fill_diagonal(commuting, False)
        cliques = list(itertools.islice(networkx.find_cliques(networkx.from_numpy_array(commuting)), MAX_CONTEXTS + 1))
        if len(cliques) > MAX_CONTEXTS:
            raise InputError(f"there are more than {MAX_CONTEXTS:,} maximal commuting sets; list the contexts to use")
        return sorted(sorted(map(int, clique)) for clique in cliques)
