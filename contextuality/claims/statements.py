"""What a claim file can state about operators, and how each statement is decided."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy

from contextuality.algebra.truth import every, is_integer, is_zero, negation, normal
from contextuality.algebra.units import length
from contextuality.algebra.weyl import HALF, Weyl, pretty
from contextuality.claims.arguments import relation_offset
from contextuality.errors import InputError
from contextuality.ideal.compiled import compile_sequence
from contextuality.ideal.simulator import ImpossibleOutcome, Simulator
from contextuality.scalars import symbolic
from contextuality.sequence import LATTICE, Sequence, Token
from contextuality.witnesses.decide import decide


class Finding(NamedTuple):
    """`holds` is True only if that is shown for all values. False is trusted only where no symbol is left."""

    holds: bool | None
    reason: str


@dataclass(frozen=True)
class Statement:
    """A verb and its operators.

    For `forced` and `impossible` they are the measurements in order, of these `kinds`, each with its outcome taken
    out of its phase. So each is a stabiliser of the state that it leaves.
    """

    verb: str
    operators: tuple[Weyl, ...]
    dimension: int | None = None
    kinds: tuple[str, ...] = ()
    initial: str = "gkp"

    @property
    def symbols(self) -> list[sympy.Symbol]:
        values = (x for op in self.operators for x in (op.phase, *(x for _, *pair in op.terms for x in pair)))
        return sorted({symbol for value in values for symbol in value.free_symbols}, key=str)

    def subs(self, values: Mapping[sympy.Symbol, sympy.Expr]) -> "Statement":
        return replace(self, operators=tuple(operator.subs(values) for operator in self.operators))

    def decide(self) -> Finding:
        try:
            if self.kinds:
                return _outcome_by_relation(self) if self.symbols else _outcome_by_simulation(self)
            if self.verb.endswith("contextual"):
                return _contextuality(self)
            return _commutation(self) if self.verb.endswith("commute") else _identity(self)
        except InputError as limit:
            return Finding(None, str(limit))


def _identity(statement: Statement) -> Finding:
    left, right = statement.operators
    ratio = left * right.adjoint()
    if d := statement.dimension:  # Z^d and X^d are the tokens (1 | 0) and (0 | d)
        whole = [is_integer(x) for _, a, b in ratio.terms for x in (a, b / d)]
        equal = every([*whole, is_integer(ratio.phase + sum(a * b * HALF for _, a, b in ratio.terms))])
    else:
        equal = ratio.equals(1)
    holds = equal if statement.verb == "=" else negation(equal)
    return Finding(holds, f"the left side is {'the same as' if equal else pretty(ratio) + ' times'} the right")


def _commutation(statement: Statement) -> Finding:
    wanted = HALF if statement.verb == "anticommute" else 0
    undecided = None
    for (i, a), (j, b) in itertools.combinations(enumerate(statement.operators, 1), 2):
        phase = a.commutation_phase(b)
        if not (holds := is_integer(phase - wanted)):
            found = Finding(holds, f"operators {i} and {j} obey AB = cBA with c = {pretty(Weyl(phase=phase))}")
            if holds is False:
                return found
            undecided = undecided or found
    return undecided or Finding(True, f"each pair obeys AB = {'-' * bool(wanted)}BA")


def _contextuality(statement: Statement) -> Finding:
    """A contradiction for generic symbols is an identity, so it holds for all values. An assignment need not."""
    decision = decide(statement.operators, dimension=statement.dimension)
    if decision.contextual:
        contexts = "; ".join(", ".join(map(pretty, context)) for context in decision.contexts)
        return Finding(statement.verb == "contextual", f"no values fit the contexts {contexts}")
    if statement.symbols:
        return Finding(None, "the set is noncontextual for generic real values, but special ones may differ")
    values = ", ".join(f"{pretty(op)} → {pretty(Weyl(phase=symbolic(x)))}" for op, x in decision.values)
    return Finding(statement.verb == "noncontextual", f"these values fit every context: {values}")


def _sequence(statement: Statement) -> Sequence:
    modes = max(1, *(operator.modes for operator in statement.operators))
    sides = (operator.token(modes) for operator in statement.operators)
    tokens = [Token(kind, side.q, side.p) for kind, side in zip(statement.kinds, sides, strict=True)]
    return Sequence(modes, tokens, statement.initial)


def _outcome_by_simulation(statement: Statement) -> Finding:
    sequence = _sequence(statement)
    simulator = Simulator(sequence.modes, initial=sequence.initial)
    *earlier, last = statement.operators
    for number, (token, operator) in enumerate(zip(sequence.tokens, earlier, strict=False), 1):
        try:
            simulator.postselect(token, -operator.phase)
        except ImpossibleOutcome:
            return Finding(None, f"the outcome of measurement {number} cannot happen, so the claim says nothing")
    token = sequence.tokens[-1]
    allowed = simulator.peek(token)
    if allowed.period is None:
        return Finding(False, "any outcome can happen")
    miss, period = symbolic(allowed.value) + last.phase, symbolic(allowed.period)
    possible = is_integer(miss / period) if period else is_zero(miss)
    if token.kind == "weyl":
        unique, unit = period == 1, f"a power of {pretty(Weyl(phase=period))}"
        found = f"{pretty(Weyl(phase=miss))} times the one stated"
    else:
        scale = symbolic(length(last.units))
        unique, unit = period == 0, f"a multiple of {pretty(normal(period * scale))}"
        found = f"{pretty(normal(miss * scale))} more than the one stated"
    holds = every([possible, unique]) if statement.verb == "forced" else negation(possible)
    found = "the one stated" if possible else found
    return Finding(holds, f"the outcome is {found}" if unique else f"the outcome is {found}, up to {unit}")


def _outcome_by_relation(statement: Statement) -> Finding:
    """The simulator proposes relations that hold for generic values. Each is then checked for all values."""
    scale = sympy.Dummy(real=True)
    for coefficients, exact in _proposals(statement):
        residual = _residual(statement, [c * scale if exact else c for c in coefficients])
        if residual is None:
            continue
        last = coefficients[-1]
        obeyed = is_zero(residual.subs(scale, 1)) if exact else is_integer(residual)
        unique = is_zero(last) is False if exact else statement.kinds[-1] == "weyl" and abs(last) == 1
        if (obeyed and unique) if statement.verb == "forced" else obeyed is False:
            listed = ", ".join(map(pretty, coefficients))
            return Finding(True, f"the relation with coefficients {listed} on the measurements shows it")
    return Finding(None, "no one relation settles it for all values")


def _proposals(statement: Statement) -> Iterator[tuple[list[sympy.Expr], bool]]:
    count = len(statement.kinds)
    yield [sympy.Integer(int(index == count - 1)) for index in range(count)], False  # the start alone
    for relation in compile_sequence(_sequence(statement)).relation_at(count - 1):
        coefficients = [symbolic(relation.coefficients.get(index, 0)) for index in range(count)]
        divisors = (power.base for c in coefficients for power in c.atoms(sympy.Pow) if power.exp < 0)
        if all(is_zero(divisor) is False for divisor in divisors):
            yield coefficients, relation.exact


def _residual(statement: Statement, coefficients: list[sympy.Expr]) -> sympy.Expr | None:
    """What the relation rule says is an integer, once the start's own stabilisers close the sum."""
    operators = [replace(operator, units=LATTICE) for operator in statement.operators]
    total = Weyl()
    for operator, c in zip(operators, coefficients, strict=True):
        total *= operator**c
    start = []
    for mode, a, b in total.terms:
        q, p = (Weyl.of({mode: side}, 0, LATTICE) for side in ((1, 0), (0, 1)))
        start += [("weyl", q, -a), ("weyl", p, -b)] if statement.initial == "gkp" else [("homodyne", q, -a)]
    return relation_offset(*start, *zip(statement.kinds, operators, coefficients, strict=True))
