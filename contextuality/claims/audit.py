"""Runs the built-in claims and users' files."""

from pathlib import Path

from contextuality.claims.ledger import Auditor, Options, Result, Step, ledger
from contextuality.errors import InputError, excerpt
from contextuality.files import StrPath


def verify(
    *targets: StrPath, lean: bool = False, data: StrPath | None = None, runs: StrPath | None = None, seed: int = 0
) -> list[Result]:
    """Settles claims, named by id or by the file that holds them; with no target, the whole ledger.

    `lean` adds the Lean theorems to the evidence. `data` is the folder of corpora that the experiments need, and `runs`
    is where they keep their checkpoints.

    >>> [(result.claim.id, result.verdict) for result in verify("table-3", "theorem-2-base-point")]
    [('table-3', 'proved'), ('theorem-2-base-point', 'refuted')]
    """


    ids = {} if targets and all(Path(target).is_file() and Path(target).suffix for target in targets) else ledger()
    if unknown := [str(target) for target in targets if str(target) not in ids and not Path(target).exists()]:
        raise InputError(f"there is no claim or file {excerpt(unknown[0])}; `contextuality verify` lists the claims")
    options = Options(None if data is None else Path(data), None if runs is None else Path(runs), seed)
    auditor = Auditor(options, _lean_steps() if lean else {})
    return [
        result
        for target in dict.fromkeys(targets or ids)
        for result in ([auditor.result(str(target))] if str(target) in ids else verify_file(target))
    ]


def _lean_steps() -> dict[str, list[Step]]:
    from contextuality.lean import LeanRejected, prove
    from contextuality.lean.theorems import SUPPORT

    try:
        proved = prove()
    except LeanRejected as reason:
        return {id: [Step("step", f"Lean accepts the proofs. {reason}", False, "lean")] for id in SUPPORT}
    return {
        id: [Step("step", f"Lean proves {t.name}, from {', '.join(t.axioms) or 'no axioms'}", True, "lean") for t in found]
        for id, found in proved.items()
    }
