"""Two kinds of step that hold for all values: an SMT query, and the relation rule on symbolic operators."""

from collections.abc import Iterable

import sympy
import z3

from contextuality.algebra.truth import every, is_integer, is_zero
from contextuality.algebra.weyl import Weyl

# z3's own count of work. Unlike a time limit, it gives the same answer on every machine.
_EFFORT = 20_000_000


def always(conclusion: z3.BoolRef, *, given: Iterable[z3.BoolRef] = ()) -> bool | None:
    """Whether the conclusion follows. None if z3 cannot tell, or if nothing meets the premises."""
    premises = list(given)
    if _solve(*premises) != z3.sat:
        return None
    answer = _solve(*premises, z3.Not(conclusion))
    return None if answer == z3.unknown else bool(answer == z3.unsat)


def _solve(*constraints: z3.BoolRef) -> z3.CheckSatResult:
    solver = z3.Solver()
    solver.set(rlimit=_EFFORT)
    solver.add(*constraints)
    return solver.check()


def relation_offset(*terms: tuple[str, Weyl, object]) -> sympy.Expr | None:
    """For measurements (kind, operator, c), the constant in Σ c y + constant ≡ 0; None unless they form a relation."""
    running = Weyl()
    conditions = []
    for kind, operator, c in terms:
        form = running.omega(operator)
        conditions += [is_integer(c), is_integer(form)] if kind == "weyl" else [is_zero(form)]
        running *= operator**c
    return -running.phase if every(conditions) and not running.terms else None
