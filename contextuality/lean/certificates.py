"""Has Lean's kernel check a certificate. Only integers parsed from it reach Lean, never its text."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from contextuality import checker
from contextuality.checker import field, fraction, items, need, whole
from contextuality.errors import InputError
from contextuality.lean.project import LeanRejected, audit, build

MAX_ENTRIES = 25_000  # the kernel takes about 1 ms and 100 kB for each
_OPTIONS = "set_option maxRecDepth 100000\nset_option maxHeartbeats 0\n"


def check_certificate(certificate: dict[str, Any]) -> bool:
    """Whether the kernel proves, by the soundness theorem, what this witness or counterexample claims."""
    try:
        definitions, claim, test, soundness = _translate(certificate)
    except checker.Rejected:
        return False
    folder = build()
    try:
        audit(folder, {"holds": f"{claim} := {soundness} (by decide +kernel)"}, definitions=definitions)
    except LeanRejected:
        # "No" must be the kernel's answer too. If Lean only ran out of stack or memory, this raises.
        audit(folder, {"fails": f"{test} = false := by decide +kernel"}, definitions=definitions)
        return False
    return True


def _translate(certificate: Any) -> tuple[str, str, str, str]:
    """Lean's definitions of the data, the claim, its test, and the theorem that leads from the test to the claim."""
    need(field(certificate, "format") == checker.FORMAT, "unknown format")
    kind = field(certificate, "kind")
    if kind in ("contradiction", "assignment"):
        raise InputError(f"Lean checks witnesses and counterexamples, and this is a {kind}; leave out --lean")
    need(kind in ("witness", "counterexample"), "unknown kind")
    runs = items(certificate, "runs")
    modes = _modes([field(run, "sequence") for run in runs])
    shared = whole(field(certificate, "shared"), "shared", 1, MAX_ENTRIES) if kind == "witness" else 0
    written, endings = zip(*(_run(run, modes, shared) for run in runs), strict=True)
    need(len(set(endings)) == 1, "the runs do not share their last tokens")
    data = (
        f"noncomputable def runs : List Run := {_list(written)}\nnoncomputable def shared : List Input := {endings[0]}"
    )
    arguments = f"{modes} runs shared" if shared else f"{modes} runs"
    name = "Witness" if shared else "Counterexample"
    return _OPTIONS + data, f"Is{name} {arguments}", f"test{name} {arguments}", f"{name.lower()}_sound {arguments}"


def _modes(sequences: list[Any]) -> int:
    modes, *others = {whole(field(sequence, "modes"), "modes", 1, checker.MAX_MODES) for sequence in sequences}
    if others:
        raise InputError("Lean checks runs that all have the same number of modes; leave out --lean")
    entries = sum(2 * modes * (len(items(sequence, "tokens")) + 2 * modes) for sequence in sequences)
    if entries > MAX_ENTRIES:
        raise InputError(f"with its initial states this has {entries:,} entries, past Lean's limit of {MAX_ENTRIES:,}")
    return modes


def _run(run: Any, modes: int, shared: int) -> tuple[str, str]:
    """The run without its last `shared` tokens, and those tokens."""
    sequence, relation = run["sequence"], field(run, "relation")
    need(field(sequence, "format") == "contextuality-sequence/1", "unknown format")
    need(field(sequence, "units") == "lattice" and field(sequence, "initial") in ("gkp", "squeezed"), "unknown start")
    need((spacing := fraction(sequence.get("spacing", 1))) > 0, "the spacing is not positive")
    initial, leading = (f".gkp {_number(spacing)}", 2 * modes) if sequence["initial"] == "gkp" else (".squeezed", modes)
    tokens = [_token(token, modes) for token in sequence["tokens"]]
    need((own := len(tokens) - shared) >= 0, "too few tokens")
    outputs = _numbers(items(run, "outputs", own))
    coefficients = _numbers(items(relation, "initial", leading) + items(relation, "tokens", len(tokens)))
    return f"⟨{initial}, {_list(tokens[:own])}, {outputs}, {coefficients}⟩", _list(tokens[own:])


def _token(token: Any, modes: int) -> str:
    need(field(token, "kind") in ("weyl", "homodyne"), "unknown kind")
    q, p = items(token, "q", modes), items(token, "p", modes)
    if any(isinstance(entry, dict) for entry in q + p):
        raise InputError("Lean checks tokens whose entries are plain fractions; leave out --lean")
    return f"Input.mk {'true' if token['kind'] == 'weyl' else 'false'} {_numbers(q)} {_numbers(p)}"


def _numbers(entries: list[Any]) -> str:
    return _list(_number(fraction(entry)) for entry in entries)


def _number(x: Fraction) -> str:
    # Bare constructors and literals leave Lean no instances to look up. Python prints long integers only in hex.
    top = f".ofNat (nat_lit {x.numerator:#x})" if x >= 0 else f".negSucc (nat_lit {-x.numerator - 1:#x})"
    return f"(mkRat ({top}) (nat_lit {x.denominator:#x}))"


def _list(entries: Iterable[str]) -> str:
    return f"[{', '.join(entries)}]"
