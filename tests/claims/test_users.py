import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import stim
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from contextuality import InputError, verify
from contextuality.claims import reader, users

ROOT = Path(__file__).parents[2]
EXAMPLE = (ROOT / "examples" / "my-lemmas.txt").read_text()


@pytest.fixture(autouse=True)
def _few_trials(monkeypatch):
    monkeypatch.setattr(users, "TRIALS", 60)


def last(text):
    return verify(text=text.replace(" // ", "\n"))[-1]


@pytest.mark.parametrize(("name", "count"), [("modes.txt", 10), ("qubits.txt", 4)])
def test_version_1_still_reads(name, count):
    assert [x.verdict for x in verify(ROOT / "tests" / "fixtures" / "claims-1" / name)] == ["proved"] * count


def test_the_example_passes_and_a_flipped_sign_fails_with_its_line(cli, tmp_path):
    file = tmp_path / "lemmas.txt"
    file.write_text(EXAMPLE)
    assert cli("verify", file).code == 0
    file.write_text(EXAMPLE.replace("exp(2*i*a*b)", "exp(-2*i*a*b)"))
    run = cli("verify", file, "--junit", tmp_path / "out.xml")
    assert run.code == 1
    assert "line 9: Z1(b) X1(a)" in run.out
    assert "for a = 1, b = 1, the left side is exp(i*(4)) times the right" in run.out
    failed = ElementTree.parse(tmp_path / "out.xml").findall(".//testcase[failure]")
    assert [case.get("name") for case in failed] == [f"{file}:9"]


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("X1(1) = X1(1 + 1e-30)", "times the right"),
        ("real a // X1(a) != 1", "a = 0"),
        ("integer k // anticommute X1(1), Z1(k*pi/2)", "k = 0"),
        ("positive integer k // anticommute X1(1), Z1(k*pi/2)", "k = 2"),
        ("negative a // X1(sqrt(a^2)) = X1(a)", "a = -1"),
        ("real k // commute X1(1), Z1(k*pi)", "k = 1/2"),
        ("real a // contextual X1(1), Z1(a)", "a = 0"),
        ("real a // let C = Z1(a) // let D = Z2(a) // let A = X1(1) // let B = X2(1) // "
         "noncontextual A, B, A B, D, C, C D, A D, C B, A B C D", "a = π/2"),
        ("dimension 3 // X1^2 = 1", "times the right"),
        ("start squeezed // forced homodyne p1 -> 0", "any outcome"),
        ("start squeezed // forced homodyne q1 -> 2", "is -2 more than"),
        ("start gkp // forced homodyne q1 -> 0", "up to a multiple of √π"),
        ("dimension 2 // start gkp // forced weyl Z -> 1", "up to a power of -1"),
        ("start gkp // impossible homodyne p1 - q1 -> sqrt(pi)/2", "the one stated"),
        # Each of these holds for generic values.
        ("real a // start squeezed // homodyne p1 -> 1 // impossible homodyne a*p1 -> 0", "a = 0"),
        ("real a // start squeezed // homodyne a*p1 -> 0 // forced homodyne p1 -> 0", "a = 0"),
        ("real a // start gkp // weyl X1(2*a) -> 1 // forced weyl X1(a) -> 1", "up to a power of -1"),
    ],
)  # fmt: skip
def test_a_false_claim_gets_its_smallest_counterexample(text, evidence):
    result = last(text)
    assert result.verdict == "refuted"
    assert evidence in result.steps[0].text


@pytest.mark.parametrize(
    "text",
    [
        "integer k // commute X1(k), Z1(pi*(k + 1)/2)",
        "integer k // start gkp // forced weyl X1(k*sqrt(pi)) -> 1",
        "nonzero a // start squeezed // homodyne a*p1 -> 1 // forced homodyne p1 -> 1/a",
        "dimension 3 // integer k // X1^(3*k) = 1",
        "real a // start squeezed // weyl X1(1) -> exp(i*a) // impossible weyl X1(1)† -> i exp(-i*a)",
    ],
)
def test_a_true_claim_is_proved(text):
    assert last(text).verdict == "proved"


@pytest.mark.parametrize(
    "text",
    [
        "real a // X1(a) != X1(1234)",
        "integer k // commute X1(k), Z1(pi*(k + 1)*(k + 2)/3)",
        "start squeezed // homodyne q1 -> 1 // forced homodyne q1 -> 1",
        "real a // start squeezed // homodyne q1 -> 1 // homodyne p1 -> a // forced homodyne p1 -> a",
    ],
)
def test_an_undecided_or_empty_claim_never_passes(text, cli, tmp_path):
    (tmp_path / "a.txt").write_text(text.replace(" // ", "\n"))
    run = cli("verify", tmp_path / "a.txt", "--json")
    assert (run.code, run.json["claims"][0]["verdict"]) == (1, "open")


paulis = st.text("IXYZ", min_size=3, max_size=3)


@given(paulis, paulis, st.sampled_from([("", 1), ("-", -1), ("i ", 1j), ("-i ", -1j)]))
def test_qubit_identities_agree_with_stim(first, second, phase):
    product = stim.PauliString(first) * stim.PauliString(second)
    results = verify(text=f"dimension 2\n{first} {second} = {phase[0]}{str(product)[-3:]}\ncommute {first}, {second}")
    expected = [product.sign == phase[1], stim.PauliString(first).commutes(stim.PauliString(second))]
    assert [x.verdict for x in results] == ["proved" if holds else "refuted" for holds in expected]


entries = st.sampled_from(["0", "0", "0", "1", "1/2", "a", "a - 1"])
outcomes = st.sampled_from(["0", "0", "1/2", "a"])


@settings(max_examples=60)
@given(
    st.sampled_from(["gkp", "squeezed"]),
    st.lists(st.tuples(st.booleans(), entries, entries, outcomes), min_size=1, max_size=3),
)
def test_what_a_relation_proves_holds_at_special_values_too(initial, steps):
    *earlier, final = (
        f"weyl W({q} | {p}) -> exp(2*pi*i*({y}))" if weyl else f"homodyne ({q})*q1 + ({p})*p1 -> {y}"
        for weyl, q, p, y in steps
    )
    lines = ["units lattice", "real a", f"start {initial}", *earlier, f"forced {final}", f"impossible {final}"]
    for line in reader.read_claims("\n".join(lines)):
        if line.statement.decide().holds:
            for value in map(sympy.Rational, ("0", "1", "1/2", "2")):
                assert line.statement.subs(dict.fromkeys(line.statement.symbols, value)).decide().holds is not False


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing", "no claims"),
        ("real a // X1(a) = X1(a))", "line 2: column 14: did not expect"),
        ("X1(1) = ", "line 1: column"),
        ("X1(1) = X1(1) = X1(2)", "line 1: column 15"),
        ("commute X1(1), Z1(b)", "line 1: column 19: the symbol 'b' has not been declared"),
        ("comute X1(1), Z1(1)", "line 1: column 1: expected an identity"),
        ("commute X1(1) Z1(1)", "at least two operators"),
        ("commute X1(1), X2(1) // X1(1), Z1(1)", "line 2: column 1: expected an identity"),
        ("contextual X1(1), X2(1); Z1(1)", "column 24: put commas"),
        ("real a // X1(a/a) = X1(1)", "line 2: the divisor 'a' may be 0"),
        ("real a // start gkp // forced homodyne p1/a -> 0", "may be 0"),
        ("real a // X1(sqrt(a)^2) = X1(a)", "may be negative"),
        ("real a, a", "column 9: a has been declared"),
        ("real pi", "cannot be a name"),
        ("let X = X1(1)", "cannot be a name"),
        ("let A = X1(1) // let A = X1(2)", "defined already"),
        ("odd even k", "write a declaration"),
        ("X1(1) = X1(1) // units lattice", "line 2: units must be given once"),
        ("units lattice // hbar 2", "lattice units fix"),
        ("hbar -1", "positive"),
        ("format contextuality-claims/2", "this version reads"),
        ("XX XX = 1", "dimension 2"),
        ("dimension 2 // real a // X1(a) = 1", "not an operator on qudits"),
        ("forced weyl X1(1) -> 1", "must follow `start"),
        ("start gkp // forced weyl X1(1) -> 0", "an eigenvalue"),
        ("start gkp // weyl X1(1)", "write a measurement"),
        ("start gkp // forced homodyne q1*p1 -> 0", "linear"),
        ("__import__('os').getcwd() = 1", "line 1: column"),
        ("X129(1) = 1", "limit of 128"),
        ("start gkp // forced homodyne q999999 -> 0", "limit of 128"),
        ("commute " + "X1(1), " * 101, "limit of 100"),
        ("X1(1) " * 200 + "= 1", "limit of 1,000"),
        ("positive a0" + "".join(f" // let a{k + 1} = sqrt(a{k} + 1) + a{k}" for k in range(9)), "100 parts"),
        ("\n" * 2001, "limit of 2,000"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_names_its_cause_and_place(text, message):
    with pytest.raises(InputError) as error:
        last(text)
    assert message in str(error.value)


@pytest.mark.parametrize("arguments", [["lemma-9"], ["missing.txt"], ["."], ["my-lemmas.txt", "--lean"]])
def test_an_unknown_target_exits_2(arguments, cli, examples):
    run = cli("verify", *arguments)
    assert (run.code, run.out, run.err[:6]) == (2, "", "error:")


def test_pytest_collects_claim_files(tmp_path):
    (tmp_path / "my-lemmas.txt").write_text("# Mine\nformat contextuality-claims/1\nX1(1) = X1(1)\nX1(1) = -X1(1)\n")
    (tmp_path / "more.claims").write_text("commute X1(1), X2(1)\n")
    (tmp_path / "broken.claims").write_text("commute X1(1), X2(\n")
    (tmp_path / "notes.txt").write_text("X1(1) = 1\n")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "contextuality", "--continue-on-collection-errors"]
    run = subprocess.run([*command, "--disable-plugin-autoload"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 2 passed, 1 error" in run.stdout
    assert "my-lemmas.txt:4 is refuted" in run.stdout
    assert "broken.claims: line 1: column 19" in run.stdout


def test_equal_operators_have_equal_roots():
    results = verify(text="real a\nlet A = -(-X1(a))\nA^(1/2) = X1(a/2)\nA^(1/2) = -X1(a/2)")
    assert [result.verdict for result in results] == ["proved", "refuted"]
    for text in ("(-X1(1))^(1/2) = i X1(1/2)", "real t\n(X1(1) Z1(1))^t = 1", "dimension 2\n(X1^2)^(1/2) = X1"):
        with pytest.raises(InputError, match="several values"):
            verify(text=text)
