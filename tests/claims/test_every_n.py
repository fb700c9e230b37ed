"""The algebra of letters and the repaired proof, against instances in the exact engine."""

import itertools
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from contextuality import strategies
from contextuality.algebra.weyl import W, product
from contextuality.claims.every_n import Space, letters
from contextuality.ideal.compiled import score, simulate
from contextuality.sequence import LATTICE, Sequence, Token

vectors = st.lists(strategies.rationals(), min_size=3, max_size=3).map(sympy.Matrix)
factors = st.tuples(st.sampled_from("AB"), st.sampled_from("uw"), strategies.rationals())


@given(strategies.graphs(3), strategies.graphs(3), vectors, vectors, st.lists(factors, min_size=1, max_size=4))
def test_letters_multiply_as_their_values_do(A, B, u, w, word):
    values, space = {"A": A, "B": B, "u": u, "w": w}, Space()
    general = space.W()
    for graph, vector, power in word:
        general *= space.nullifier(*letters(f"{graph} {vector}")) ** sympy.Rational(power)
    instance = product(W(-values[g] * values[v], values[v], units=LATTICE) ** power for g, v, power in word)

    def value(symbol):
        left, graph, right = (values[name] for name in symbol.name.split("·"))
        return left.dot(graph * right)

    assert general.phase.subs({symbol: value(symbol) for symbol in general.phase.free_symbols}) == instance.phase


def test_nothing_is_decided_about_unrelated_letters():
    space, (A, B, u) = Space(), letters("A B u")
    first, second = space.nullifier(A, u), space.nullifier(B, u)
    assert (first.commutes(second), first.equals(second)) == (None, None)
    space.let(u, A * u, 1)
    with pytest.raises(ValueError, match="not a free product"):
        space.let(A * u, u, 2)


@given(strategies.graphs(2), st.lists(st.integers(-2, 2), min_size=3, max_size=3), st.sampled_from(["gkp", "squeezed"]))
def test_three_graphs_on_all_but_one_mode_share_no_answers_on_the_papers_task(base, edges, initial):
    """Along e = (1, 0, 0) the graphs have a_k = 0, 2 and 4, up to a common shift, so t = 1/4 makes |j| = 1."""
    graphs = [sympy.diag(base + sympy.Matrix([[2 * k, x], [x, k]]), 0) for k, x in enumerate(edges)]
    e, c = sympy.Matrix([1, 0, 0]), (-2, 4, -2)
    h = -sum((x * graph * e for x, graph in zip(c, graphs, strict=True)), sympy.zeros(3, 1))
    ending = [Token("homodyne", h, [0] * 3), *(Token("weyl", -graphs[k] * e * c[k] / 4, e * c[k] / 4) for k in (0, 1))]
    runs = [
        Sequence(
            3, [*(Token("homodyne", -g[i, :], sympy.eye(3)[i, :]) for i in (0, 1)), *ending], initial, units=LATTICE
        )
        for g in graphs
    ]
    shots = [simulate(run, seed=0)[0] for run in runs]
    m = shots[2][2]
    assume((sum(x * shot[0] for x, shot in zip(c, shots, strict=True)) - m) / 4 % 1 != Fraction(1, 2))
    # States 0 and 1 leave one candidate for the Weyl answers.
    forced = [c[k] * shots[k][0] / 4 % 1 for k in (0, 1)]
    for answers in itertools.product(*([y, (y + Fraction(1, 2)) % 1] for y in forced)):
        assert not all(score(run, [[*shot[:2], m, *answers]]).consistent for run, shot in zip(runs, shots, strict=True))
