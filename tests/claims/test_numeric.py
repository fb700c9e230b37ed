from fractions import Fraction

import pytest
import sympy

from contextuality.claims.ledger import Evidence, ledger, settle
from contextuality.claims.numeric import table_1_numeric


@pytest.mark.parametrize(
    ("id", "change"),
    [
        ("lemma-1-finite", {"shift": Fraction(1, 2)}),
        ("cell-circuit", {"undo": 0}),
        ("cell-circuit", {"undo": -1}),
        ("phase-not-generator", {"period": sympy.pi}),
        ("phase-not-generator", {"period": sympy.Integer(0)}),
    ],
)
def test_a_changed_sign_or_factor_refutes_the_claim(id, change):
    assert settle(id).verdict == ledger()[id].expected != "refuted"
    assert settle(id, **change).verdict == "refuted"


@pytest.mark.parametrize(
    ("change", "total", "holds"), [({}, "5.455", True), ({"bits": 4}, "4.94", False), ({"sign": 1}, "3.63", False)]
)
def test_table_1_passes_the_noncontextual_bound_at_five_bits(change, total, holds):
    evidence = Evidence("symbolic")
    table_1_numeric(evidence, **change)
    [step] = evidence.steps
    assert (step.holds, step.method) == (holds, "numeric")
    assert total in step.text
