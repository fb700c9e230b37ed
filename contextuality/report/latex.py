"""Squares and certificates as LaTeX, to `\\input` into a document that loads amsmath."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import sympy

from contextuality import checker
from contextuality.algebra.weyl import scalar_latex
from contextuality.errors import InputError
from contextuality.scalars import exact, show, symbolic
from contextuality.witnesses.certificates import Certificate
from contextuality.witnesses.square import Square

_ROW_CHARACTERS = 66  # of a row as plain text; a longer one would run into the margin


def latex_square(square: Square) -> str:
    """The square with the products of its rows and columns, and the best distinguishing sequence."""
    test = square.tests[0]
    steps = _list("enumerate", (f"${_breakable(operator.latex())}$" for operator in test.operators))
    sequence = f"To tell the three states apart, measure:\n{steps}\nThe gap is ${scalar_latex(test.gap)}$ turn."
    conditions = ", ".join(f"${_condition(text)}$" for text in square.assumptions)
    return _paragraphs([*_grid(square), sequence, conditions and f"This assumes {conditions}."])


def _grid(square: Square) -> Iterator[str]:
    if square.operators is None:
        yield "There is no square, since the graphs differ by a matrix of rank 1."
        return
    entries = {
        f"S_{{{i}{j}}}": square.operators[i - 1][j - 1].latex() for i, j in itertools.product((1, 2, 3), repeat=2)
    }
    width = sum(max(len(str(entry)) for entry in column) for column in zip(*square.operators, strict=True))
    cells = list(entries.values() if width <= _ROW_CHARACTERS else entries)
    totals = [total.latex().removesuffix(" 1") for total in square.products]
    rows = [" & ".join([*cells[3 * row : 3 * row + 3], totals[row]]) for row in range(3)]
    body = " \\\\ \\hline\n".join(rows) + " \\\\ \\hline\\hline\n" + " & ".join(totals[3:]) + " &"
    yield (
        f"\\[ \\renewcommand{{\\arraystretch}}{{1.8}}\n\\begin{{array}}{{c|c|c||c}}\n{body}\n\\end{{array}} \\]\n"
        "The last row and column give the products."
    )
    if width > _ROW_CHARACTERS:
        yield _list("itemize", (f"${name} = {_breakable(entry)}$" for name, entry in entries.items()))


def _breakable(product: str) -> str:
    return product.replace(r"\right) ", r"\right)\allowbreak ")


def _condition(text: str) -> str:
    """`w ≠ 0`, `w > 0`."""
    left, sign, right = text.rsplit(" ", 2)
    relation = {"≠": r"\ne", ">": ">"}[sign]
    return f"{scalar_latex(symbolic(left))} {relation} {scalar_latex(symbolic(right))}"


def latex_certificate(certificate: Certificate) -> str:
    """A certificate of any kind as an argument that a reader can follow. One that proves nothing is refused."""
    verdict = checker.check(certificate)
    if not verdict.valid:
        raise InputError(f"the certificate proves nothing, so it is not typeset: {verdict.reason}")
    opening = r"Units are such that $[\hat q, \hat p] = i/2\pi$, and phases are in turns."
    kind = certificate["kind"]
    if kind in ("contradiction", "assignment"):
        return _paragraphs([opening, *_operator_set(certificate)])
    runs = (_run(number, run) for number, run in enumerate(certificate["runs"], 1))
    if kind == "witness":
        ending = f"The shared answers cancel from the sum of these relations, and the rest is ${_number(verdict.gap)}$"
        ending += " from an integer. So no shared answer is possible in every run."
    else:
        ending = f"The outputs miss one of these relations by ${_number(verdict.margin)}$ turn, so they are impossible."
    return _paragraphs([opening, *runs, ending])


def _run(number: int, run: Any) -> str:
    sequence, coefficients = run["sequence"], [checker.fraction(c) for c in run["relation"]["tokens"]]
    start = "the state with every $q_i = 0$"
    if sequence["initial"] == "gkp":
        start = f"the GKP state of spacing ${_number(sequence.get('spacing', 1))}$"
    steps = []
    for index, (token, output) in enumerate(itertools.zip_longest(sequence["tokens"], run["outputs"]), 1):
        answer = f"a shared answer $y_{{{index}}}$" if output is None else f"$y_{{{index}}} = {_number(output)}$"
        steps.append(f"${_quadrature(token)}${' modulo 1' * (token['kind'] == 'weyl')}, giving {answer}")
    outputs = [checker.fraction(y) for y in run["outputs"]]
    *_, total = checker.read_run(run, answered=False, shared=len(coefficients) - len(outputs))
    offset = (total - sum(c * y for c, y in zip(coefficients, outputs, strict=False))) % 1
    relation = _sum([*((c, f"y_{{{index}}}") for index, c in enumerate(coefficients, 1)), (offset, "")])
    return (
        f"\\textbf{{Run {number}.}} From {start}, measure:\n{_list('enumerate', steps)}\n"
        f"Quantum mechanics forces ${relation} \\equiv 0 \\pmod 1$."
    )


def _operator_set(certificate: Certificate) -> Iterator[str]:
    operators = (f"$W_{{{k}}}$: ${_quadrature(token)}$" for k, token in enumerate(certificate["operators"], 1))
    if certificate["kind"] == "assignment":
        values = zip(operators, certificate["values"], strict=True)
        operators = (f"{operator}, with the value ${_number(value)}$" for operator, value in values)
    yield f"Each $W_k$ is $\\exp(2\\pi i x)$ for the $x$ listed.\n{_list('itemize', operators)}"
    if certificate["dimension"]:
        yield f"They act on qudits of dimension {certificate['dimension']}."
    if certificate["kind"] == "assignment":
        contexts = (", ".join(f"$W_{{{k + 1}}}$" for k in context["operators"]) for context in certificate["contexts"])
        yield f"These values obey every relation within each context:\n{_list('itemize', contexts)}"
        return
    operator_tokens, ones, _ = checker.read_set(certificate)
    products = []
    for context in certificate["contexts"]:
        powers = [checker.fraction(c) for c in context["powers"]]
        tokens = [operator_tokens[k] for k in context["operators"]] + ones
        sign = "-" * (checker.offset([("weyl", v) for v in tokens], powers).denominator != 1)
        used = zip(context["operators"], powers, strict=False)
        factors = (f"W_{{{k + 1}}}" + f"^{{{c}}}" * (c != 1) for k, c in used if c)
        products.append(f"${' '.join(factors) or 1} = {sign}1$")
    yield f"The operators in each of these products commute:\n{_list('itemize', products)}"
    yield "Values for the $W_k$ would cancel from the product of the left sides, but the right sides give $-1$."


def _quadrature(token: Any) -> str:
    return _sum(
        (checker.fraction(value), f"{_monomial(text)}\\hat {side}_{{{mode}}}")
        for side in "qp"
        for mode, entry in enumerate(token[side], 1)
        for text, value in (entry if isinstance(entry, dict) else {"": entry}).items()
    )


def _monomial(text: str) -> str:
    powers = (
        (sympy.Integer(name) if name.isdigit() else sympy.Symbol(name)) ** symbolic(power)
        for name, power in checker.monomial(text)
    )
    return rf"\, {scalar_latex(sympy.Mul(*powers))} \, " if text else ""


def _sum(terms: Iterable[tuple[Fraction, str]]) -> str:
    signed = (
        f"{'-' if c < 0 else '+'} {'' if abs(c) == 1 and name else _number(abs(c))}{name}" for c, name in terms if c
    )
    return " ".join(signed).removeprefix("+ ") or "0"


def _number(value: object) -> str:
    top, _, bottom = show(exact(value)).partition("/")
    return rf"{'-' * top.startswith('-')}\frac{{{top.lstrip('-')}}}{{{bottom}}}" if bottom else top


def _list(kind: str, entries: Iterable[str]) -> str:
    return "\n".join([rf"\begin{{{kind}}}\raggedright", *(rf"\item {entry}" for entry in entries), rf"\end{{{kind}}}"])


def _paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"
