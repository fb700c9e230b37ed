"""Checks certificates. It needs the standard library alone: `python checker.py CERT` works on a copy of this file.

It trusts W(v)W(w) = exp(−iπω(v,w)) W(v+w), that measuring an operator keeps the value of whatever commutes with it,
and, for operator sets, that π and the symbols obey no algebraic relation, nor roots of primes any but the obvious.
From the first two follows the relation rule. Give each token v_t a coefficient c_t, an integer for a Weyl token, and
put g_t = Σ_{j<t} c_j v_j. If Σ c_t v_t = 0 and every ω(g_t, v_t) is an integer (zero for a homodyne token), then the
outcomes obey Σ c_t y_t + ½ Σ c_t ω(g_t, v_t) ≡ 0 mod 1. The initial state counts as leading tokens with outcome 0.
"""

import itertools
import json
import math
import re
import reprlib
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

FORMAT = "contextuality-certificate/1"
MAX_DIGITS = 4_000
MAX_MODES = 2_048
MAX_TERMS = 500
MAX_COUNT = 10**9
_DIGITS = f"[0-9]{{1,{MAX_DIGITS}}}"
_FRACTION = re.compile(rf"-?{_DIGITS}(/(?!0+$){_DIGITS}|\.{_DIGITS})?")

Monomial = tuple[tuple[str, Fraction], ...]  # powers of π, of symbols, and of primes (between 0 and 1)
Vector = dict[tuple[int, int, Monomial], Fraction]  # (0 for q or 1 for p, mode, monomial) -> non-zero coefficient


@dataclass(frozen=True)
class Check:
    """Whether a certificate proves what its kind requires, and why. `gap` and `margin` are in turns.

    >>> check({"format": "contextuality-certificate/1", "kind": "witness", "shared": 2, "runs": []})
    Check(valid=False, reason='runs must be a list with at least one entry', gap=None, margin=None)
    """

    valid: bool
    reason: str
    gap: Fraction | None = None
    margin: Fraction | None = None

    def __bool__(self) -> bool:
        return self.valid


class Rejected(Exception):
    pass


def need(condition: object, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)


def field(record: Any, key: str) -> Any:
    need(isinstance(record, dict) and key in record, f"{key} is missing")
    return record[key]


def only(record: Any, keys: str) -> None:
    """A key that is not understood could have been meant to change the physics."""
    need(isinstance(record, dict) and set(record) <= set(keys.split(", ")), f"expected only the keys {keys}")


def items(record: Any, key: str, length: int | None = None) -> list[Any]:
    value = field(record, key)
    wanted = "at least one entry" if length is None else f"{length} entries"
    fits = isinstance(value, list) and (len(value) > 0 if length is None else len(value) == length)
    need(fits, f"{key} must be a list with {wanted}")
    return list(value)


def whole(value: Any, name: str, least: int, most: int) -> int:
    need(type(value) is int and least <= value <= most, f"{name} must be a whole number from {least} to {most}")
    return int(value)


def small(value: Fraction) -> Fraction:
    size = max(value.numerator.bit_length(), value.denominator.bit_length())
    need(size <= 32 * MAX_DIGITS, "the arithmetic passes the limit on the size of numbers")
    return value


def fraction(value: Any) -> Fraction:
    if type(value) is int:
        return small(Fraction(value))
    if not (isinstance(value, str) and _FRACTION.fullmatch(value)):
        raise Rejected(f"{reprlib.repr(value)} is not an exact fraction of at most {MAX_DIGITS} digits")
    return Fraction(value)


def monomial(text: str) -> Monomial:
    """Reads `2^1/2*alpha^-1*pi^1/2`; the empty text is 1."""
    powers = [(name, fraction(power)) for name, _, power in (part.partition("^") for part in text.split("*") if part)]
    for name, power in powers:
        if re.fullmatch("[1-9][0-9]{0,8}", name):
            prime = int(name) > 1 and all(int(name) % k for k in range(2, math.isqrt(int(name)) + 1))
            need(prime and 0 < power < 1, f"{name} must be a prime, with a power between 0 and 1")
        else:
            need(name.isidentifier() and power, f"{text!r:.40} is not a product of powers")
    need(len(dict(powers)) == len(powers), f"{text!r:.40} repeats a factor")
    return tuple(sorted(powers))


def read_vector(token: Any, modes: int) -> Vector:
    only(token, "kind, q, p")
    vector: Vector = {}
    for side, key in enumerate("qp"):
        for mode, entry in enumerate(items(token, key, modes)):
            terms = entry if isinstance(entry, dict) else {"": entry}
            need(0 < len(terms) <= MAX_TERMS and {*map(type, terms)} == {str}, f"a sum needs 1 to {MAX_TERMS} terms")
            for text, value in terms.items() if entry != "0" else ():
                add(vector, Fraction(1), {(side, mode, monomial(text)): fraction(value)})
    return vector


def add(total: dict[Any, Fraction], times: Fraction, other: dict[Any, Fraction]) -> None:
    for key, value in other.items() if times else ():
        total[key] = small(total.get(key, 0) + times * value)
        if not total[key]:
            del total[key]


def omega(v: Vector, w: Vector) -> Fraction | None:
    """a·b' − b·a', or None if that is irrational."""
    partners: dict[tuple[int, int], list[tuple[Monomial, Fraction]]] = {}
    for (side, mode, factors), value in w.items():
        partners.setdefault((1 - side, mode), []).append((factors, value))
    total: dict[Monomial, Fraction] = {}
    for (side, mode, first), x in v.items():
        for second, y in partners.get((side, mode), ()):
            powers, value = dict(first), x * y * (-1) ** side
            add(powers, Fraction(1), dict(second))
            for prime in [name for name, power in powers.items() if name.isdigit() and power >= 1]:
                value *= int(prime)
                add(powers, Fraction(-1), {prime: Fraction(1)})
            add(total, Fraction(1), {tuple(sorted(powers.items())): value})
    return total.get((), Fraction(0)) if total.keys() <= {()} else None


def offset(tokens: list[tuple[str, Vector]], coefficients: list[Fraction]) -> Fraction:
    """The relation rule: confirms the relation, and returns ½ Σ c_t ω(g_t, v_t)."""
    g: Vector = {}
    phase = Fraction(0)
    for (kind, v), c in zip(tokens, coefficients, strict=True):
        w = omega(g, v)
        need(kind == "homodyne" or c.denominator == 1, "a Weyl token has a non-integer coefficient")
        need(w == 0 or (kind == "weyl" and w and w.denominator == 1), f"a {kind} token disturbs the relation")
        phase += c * (w or 0) / 2
        add(g, c, v)
    need(not g, "the relation's tokens do not sum to zero")
    return phase


def distance(turns: Fraction) -> Fraction:
    return abs(turns - round(turns))


def read_run(
    run: Any, answered: bool, shared: int
) -> tuple[list[tuple[str, Vector]], list[Fraction], Fraction, Fraction]:
    """The last `shared` tokens, their coefficients, and the relation's total without and with their outputs."""
    sequence, relation = field(run, "sequence"), field(run, "relation")
    only(sequence, "format, modes, units, hbar, initial, spacing, tokens")
    modes, spacing = whole(field(sequence, "modes"), "modes", 1, MAX_MODES), fraction(sequence.get("spacing", 1))
    need(field(sequence, "format") == "contextuality-sequence/1", "a sequence has an unknown format")
    need(field(sequence, "units") == "lattice" and spacing > 0, "a sequence needs lattice units and a positive spacing")
    need(field(sequence, "initial") in ("gkp", "squeezed"), "initial must be gkp or squeezed")
    start: list[tuple[str, Vector]] = [("homodyne", {(0, i, ()): Fraction(1)}) for i in range(modes)]
    if sequence["initial"] == "gkp":
        start = [("weyl", {(side, i, ()): x}) for side, x in enumerate((1 / spacing, spacing)) for i in range(modes)]
    tokens = [(field(token, "kind"), read_vector(token, modes)) for token in items(sequence, "tokens")]
    need(all(kind in ("weyl", "homodyne") for kind, _ in tokens), "a token's kind must be weyl or homodyne")
    need((own := len(tokens) - shared) >= 0, "a run has fewer tokens than are shared")
    outputs = [fraction(y) for y in items(run, "outputs", len(tokens) if answered else own)]
    leading = [fraction(c) for c in items(relation, "initial", len(start))]
    coefficients = [fraction(c) for c in items(relation, "tokens", len(tokens))]
    totals = [offset(start + tokens, leading + coefficients)]
    for c, y in zip(coefficients, outputs, strict=False):
        totals.append(small(totals[-1] + c * y))
    return tokens[own:], coefficients[own:], totals[own], totals[-1]


def check_runs(certificate: Any, answered: bool) -> Check:
    shared = whole(certificate.get("shared", 0), "shared", 0 if answered else 1, MAX_COUNT)
    runs = [read_run(run, answered, shared) for run in items(certificate, "runs")]
    endings, coefficients, fixed, totals = zip(*runs, strict=True)
    gap = None
    if shared:  # Summed over the runs, the shared answers cancel; what is left must be an integer if all can be right.
        need(all(ending == endings[0] for ending in endings), "the runs do not share their last tokens")
        need(not any(map(sum, zip(*coefficients, strict=True))), "the shared answers do not cancel across the runs")
        gap = distance(sum(fixed, Fraction(0)))
    if answered:
        margin, worst = max((distance(total), -number) for number, total in enumerate(totals, 1))
        need(margin > 0, "every run's outputs obey its relation")
        return Check(True, f"the outputs of run {-worst} are impossible, by {float(margin):.6g} turn", gap, margin)
    need(all(any(row) for row in coefficients), "a run's relation says nothing about the shared answers")
    need(gap, "the runs allow a shared answer")
    return Check(True, f"no shared answer satisfies all {len(runs)} runs; the gap is {float(gap or 0):.6g} turn", gap)


def read_set(certificate: Any) -> tuple[list[Vector], list[Vector], list[list[int]]]:
    """The operators, the qudit operators Z^d and X^d that equal 1, and the contexts, which must commute."""
    modes = whole(field(certificate, "modes"), "modes", 1, MAX_MODES)
    operators = [read_vector(token, modes) for token in items(certificate, "operators")]
    ones: list[Vector] = []
    if field(certificate, "dimension") is not None:
        d = whole(certificate["dimension"], "dimension", 2, MAX_COUNT)
        ones = [{(side, i, ()): Fraction(x)} for side, x in enumerate((1, d)) for i in range(modes)]
        for (side, _, factors), x in itertools.chain(*(v.items() for v in operators)):
            need(not factors and (x * (1 if side else d)).denominator == 1, "an operator is not a qudit's")
    contexts = [items(context, "operators") for context in items(certificate, "contexts")]
    commuting: set[tuple[int, int]] = set()
    for context in contexts:
        members = {whole(index, "an operator's index", 0, len(operators) - 1) for index in context}
        need(len(members) == len(context), "a context lists an operator twice")
        for i, j in itertools.filterfalse(commuting.__contains__, itertools.combinations(context, 2)):
            phase = omega(operators[i], operators[j])
            need(phase is not None and phase.denominator == 1, "a context does not commute")
            commuting.add((i, j))
    return operators, ones, contexts


def check_contradiction(certificate: Any) -> Check:
    """Each context's product is a number; each operator cancels over all of them; the numbers' product is not 1."""
    operators, ones, contexts = read_set(certificate)
    uses: dict[int, Fraction] = {}
    total = Fraction(0)
    for context, record in zip(contexts, certificate["contexts"], strict=True):
        powers = [fraction(c) for c in items(record, "powers", len(context) + len(ones))]
        total += offset([("weyl", v) for v in [operators[i] for i in context] + ones], powers)
        for index, power in zip(context, powers, strict=False):
            add(uses, power, {index: Fraction(1)})
    need(not uses, "the operators do not cancel across the contexts")
    need(distance(total), "the contexts' products agree, so there is no contradiction")
    return Check(True, f"no assignment of values satisfies these {len(contexts)} contexts", distance(total))


def check_assignment(certificate: Any) -> Check:
    """Euclid's algorithm turns each context into independent operators and relations; each relation must hold."""
    operators, ones, contexts = read_set(certificate)
    values = [fraction(y) for y in items(certificate, "values", len(operators))]
    need(len({*itertools.chain(*contexts)}) == len(operators), "an operator is in no context")
    d = certificate["dimension"]
    seen: set[frozenset[Any]] = set()
    for v in operators:
        signed = ({key: sign * x % (d if key[0] else 1) if d else sign * x for key, x in v.items()} for sign in (1, -1))
        forms = {frozenset(item for item in form.items() if item[1]) for form in signed}
        need(not forms & seen, "an operator is listed twice, or with its inverse, and so could take two values")
        seen |= forms
    for number, context in enumerate(contexts, 1):
        rows = [(dict(operators[i]), values[i]) for i in context] + [(dict(v), Fraction(0)) for v in ones]
        for key in sorted({key for v, _ in rows for key in v}):
            live, rows = [row for row in rows if key in row[0]], [row for row in rows if key not in row[0]]
            while len(live) > 1:
                (pivot, value), *others = sorted(live, key=lambda row: abs(row[0][key]))
                live = [(pivot, value)]
                for v, y in others:
                    times = Fraction(-round(v[key] / pivot[key]))
                    y = (y + times * (value + (omega(v, pivot) or Fraction(0)) / 2)) % 1
                    add(v, times, pivot)
                    (live if key in v else rows).append((v, y))
        need(all(y.denominator == 1 for _, y in rows), f"the values break a relation in context {number}")
    return Check(True, f"the values obey every relation in all {len(contexts)} contexts")


def check(certificate: object) -> Check:
    """Decides whether a parsed certificate proves what its kind requires. No derived figure in it is read.

    >>> from contextuality import square
    >>> check(square([[0, 1], [1, 0]], [[0, 0], [0, 0]]).certificate).gap
    Fraction(1, 2)
    """
    try:
        need(field(certificate, "format") == FORMAT, f"the format is not {FORMAT}")
        kind = field(certificate, "kind")
        if kind in ("witness", "counterexample"):
            return check_runs(certificate, answered=kind == "counterexample")
        need(kind in ("contradiction", "assignment"), f"the kind {reprlib.repr(kind)} is unknown")
        return check_contradiction(certificate) if kind == "contradiction" else check_assignment(certificate)
    except Rejected as reason:
        return Check(False, str(reason))


if __name__ == "__main__":
    verdict = check(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8-sig"), parse_float=str))
    print("valid:" if verdict else "not valid:", verdict.reason)
    sys.exit(0 if verdict else 1)
