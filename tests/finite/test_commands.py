import json
import math

import numpy as np
import pytest
import sympy

from contextuality.cli.finite import check_numeric, simulate_finite
from contextuality.errors import InputError
from contextuality.formats.sequences import from_json
from contextuality.witnesses.square import square

TOKENS = [("homodyne", [0.2], [1]), ("weyl", [0.5], [0.25]), ("weyl", [-0.25], [0.75])]


def record(hbar=None):
    """One experiment, written in lattice units or with any ħ."""
    scale = 1 if hbar is None else sympy.sqrt(2 * sympy.pi / sympy.Rational(hbar))
    written = lambda kind, row: [str(sympy.Rational(str(x)) * (scale if kind == "weyl" else 1)) for x in row]  # noqa: E731
    tokens = [{"kind": kind, "q": written(kind, q), "p": written(kind, p)} for kind, q, p in TOKENS]
    units = {"units": "lattice"} if hbar is None else {"units": "paper", "hbar": hbar}
    return {"format": "contextuality-sequence/1", "modes": 1, "initial": "gkp", "tokens": tokens} | units


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "witness.json").write_text(json.dumps(square([[0, 1], [1, 0]], [[0, 0], [0, 0]]).certificate))
    (tmp_path / "sequence.json").write_text(json.dumps(record()))
    (tmp_path / "free.json").write_text(
        json.dumps(record() | {"initial": "squeezed"} | {"tokens": record()["tokens"][:1]})
    )
    return tmp_path


@pytest.mark.parametrize("hbar", ["1/2", "1.7"])
def test_results_do_not_depend_on_hbar(hbar):
    length, options = math.sqrt(2 * math.pi * float(sympy.Rational(hbar))), {"epsilon": 0.2, "bits": 2}
    lattice, paper = from_json(record()), from_json(record(hbar))
    first, _ = simulate_finite(lattice, table=True, postselect=["1=0.3", "2=1/4"], resolution=0.2, **options)
    second, _ = simulate_finite(
        paper, table=True, postselect=[f"1={0.3 * length}", "2 = pi/2"], resolution=0.2 * length, **options
    )
    assert np.shape(first["probabilities"]) == (1, 1, 4)
    np.testing.assert_allclose(first["probabilities"], second["probabilities"], atol=1e-12)
    assert first["acceptance"] == pytest.approx(second["acceptance"] * length)
    first, second = (simulate_finite(sequence, shots=5, seed=1, **options)[0] for sequence in (lattice, paper))
    np.testing.assert_allclose(np.multiply(first["outcomes"], [length, 2 * math.pi, 2 * math.pi]), second["outcomes"])


def test_a_table_is_printed_in_turns_and_a_long_one_is_cut():
    sequence = from_json(record() | {"tokens": [{"kind": "weyl", "q": [1], "p": [1]}]})
    payload, text = simulate_finite(sequence, db=20, bits=2, table=True)
    assert f"1/2  {payload['probabilities'][2]:.9f}" in text
    assert 0 < payload["error"] < 1e-12
    assert "the likeliest 64 of 256 rows" in simulate_finite(sequence, db=20, bits=8, table=True)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epsilon": -1, "db": None}, "epsilon must be positive"),
        ({"bits": 0}, "bits must be"),
        ({"shots": 0}, "shots must be"),
        ({"shots": 10**12}, "shots would fit"),
        ({"shots": 2, "table": True}, "not both"),
        ({"engine": "fock"}, "no engine 'fock'"),
        ({"max_memory": 0}, "positive number of GB"),
        ({"resolution": -1}, "resolution must be positive"),
        ({"postselect": ["0=0"]}, "a token from 1 to 3"),
        ({"postselect": ["2"]}, "write TOKEN=OUTCOME"),
        ({"postselect": ["2=0", "2=1/2"]}, "twice"),
        ({"postselect": ["2=1/3"]}, "impossible"),
        ({"postselect": ["1=1000"]}, "impossible"),
        ({"postselect": ["2=x"]}, "needs numbers"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        simulate_finite(from_json(record()), **{"db": 10} | options)


def test_check_numeric(files):
    payload, text = check_numeric(json.loads((files / "witness.json").read_text()), seed=0)
    assert json.loads(json.dumps(payload, allow_nan=False))["agrees"] is True
    assert "3 of 3 residuals settle at 0" in text


def test_crosscheck_passes_only_if_something_was_compared(cli, files):
    found = cli("crosscheck", "sequence.json", "--json")
    assert (found.code, found.json["agrees"]) == (0, True)
    assert {relation["status"] for relation in found.json["relations"]} == {"agrees"}
    found = cli("crosscheck", "free.json")
    assert (found.code, found.out.startswith("nothing to compare")) == (1, True)


def test_budget(cli, files, monkeypatch):
    found = cli("budget", "witness.json", "--json")
    assert (found.code, found.json["bits"], found.json["shots"]) == (0, 3, 10)
    monkeypatch.setattr("contextuality.crosscheck.protocol.MAX_BITS", 6)
    assert cli("budget", "witness.json", "--error", "1e-5", "--window", "flat").code == 1
    for args in (
        ["witness.json", "--error", "0"],
        ["sequence.json"],
        ["absent.json"],
        ["witness.json", "--window", "x"],
    ):
        assert cli("budget", *args).code == 2


@pytest.mark.parametrize(
    ("args", "name", "start"),
    [
        (["torus", "witness.json"], "torus.png", b"\x89PNG"),
        (["errors", "witness.json", "--bits", "4"], "errors.svg", b"<?xml"),
        (["wigner", "sequence.json", "--db", "5"], "wigner.pdf", b"%PDF"),
    ],
)
def test_plots(cli, files, args, name, start):
    assert cli("plot", *args, "-o", name).code == 0
    assert (files / name).read_bytes().startswith(start)


@pytest.mark.parametrize(("option", "message"), [("--token", "no token 9"), ("--mode", "no mode 9")])
def test_a_refused_plot_writes_nothing(cli, files, option, message):
    found = cli("plot", "wigner", "sequence.json", option, 9, "-o", "x.png")
    assert (found.code, message in found.err, (files / "x.png").exists()) == (2, True, False)
