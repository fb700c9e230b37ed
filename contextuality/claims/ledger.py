"""Claims, the evidence that they gather, and the one place where evidence becomes a verdict."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

from contextuality.errors import InputError, excerpt

Verdict: TypeAlias = Literal["proved", "checked", "refuted", "open", "not-checkable", "skipped"]
Method: TypeAlias = Literal["symbolic", "exact", "smt", "lean", "numeric", "experiment"]
Role: TypeAlias = Literal["assertion", "step", "counterexample", "repair", "gap", "note"]

# The order of the ledger. Groups that are not named follow these.
GROUPS = ("Operators and Lemma 1", "The memory bound", "Simulation and counts", "Experiments", "Not checkable")
# Within a group, claims follow their files in this order, and then the other files by name.
_FILES = ("operators", "lemmas", "memory", "instances", "graph_tests", "numeric", "lipschitz", "random_models")


class Skipped(Exception):
    """Raised by a claim that needs an absent tool or data set. The message says which."""


@dataclass(frozen=True)
class Options:
    """What the user gave to `verify`, for the claims that need more than the package."""

    data: Path | None = None
    runs: Path | None = None  # where experiments keep their resumable runs
    seed: int = 0


@dataclass(frozen=True)
class Step:
    """One line of evidence. `holds` is None when it could not be decided, or when there is nothing to decide."""

    role: Role
    text: str
    holds: bool | None = None
    method: Method | None = None


@dataclass
class Evidence:
    """What a claim's function found. Only `True` itself counts as holding; None means undecided."""

    method: Method
    options: Options = field(default_factory=Options)
    steps: list[Step] = field(default_factory=list)

    def asserts(self, text: str, holds: bool | None, method: Method | None = None) -> None:
        """A part of the claim itself. If it is false, the claim is refuted."""
        self._record("assertion", text, holds, method)

    def step(self, text: str, holds: bool | None, method: Method | None = None) -> None:
        """A step of our argument. If it is false, the claim is left open."""
        self._record("step", text, holds, method)

    def counterexample(self, text: str, holds: bool | None, method: Method | None = None) -> None:
        """A case that refutes the claim, if the computation confirms it."""
        self._record("counterexample", text, holds, method)

    def repair(self, text: str, holds: bool | None, method: Method | None = None) -> None:
        """The corrected statement. If it fails, the refutation is not trusted either."""
        self._record("repair", text, holds, method)

    def gap(self, text: str) -> None:
        """What is missing for a proof. The claim stays open unless it is refuted."""
        self.steps.append(Step("gap", text))

    def note(self, text: str) -> None:
        """Prose, which has no effect on the verdict."""
        self.steps.append(Step("note", text))

    def _record(self, role: Role, text: str, holds: bool | None, method: Method | None) -> None:
        if holds is not None and type(holds) is not bool:
            raise TypeError(f"evidence must be a bool or None, not {holds!r}")
        self.steps.append(Step(role, text, holds, method or self.method))


@dataclass(frozen=True)
class Claim:
    id: str
    statement: str
    source: str
    group: str
    scope: str
    expected: Verdict
    method: Method
    check: Callable[..., None]
    general: bool = True  # False: the evidence is on instances, so at best "checked"
    uses: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    """A claim with its verdict, its evidence, and all that it assumes, through the claims that it uses too.

    >>> from contextuality import verify
    >>> [result] = verify("weyl-law")
    >>> result.verdict, result.as_expected
    ('proved', True)
    """

    claim: Claim
    verdict: Verdict
    steps: tuple[Step, ...]
    assumptions: tuple[str, ...]

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.claim.expected

    @property
    def method(self) -> str:
        """The methods that did run."""
        return "+".join(dict.fromkeys(step.method for step in self.steps if step.method)) or "none"

    def to_json(self) -> dict[str, Any]:
        described = {name: getattr(self.claim, name) for name in ("statement", "source", "scope", "expected", "uses")}
        evidence = [vars(step) for step in self.steps]
        found = {"verdict": self.verdict, "method": self.method, "assumptions": self.assumptions, "evidence": evidence}
        return {"id": self.claim.id} | found | described


_CLAIMS: dict[str, Claim] = {}
_Check = TypeVar("_Check", bound=Callable[..., None])


def claim(
    id: str,
    statement: str,
    *,
    source: str,
    group: str,
    scope: str,
    expected: Verdict,
    method: Method = "symbolic",
    general: bool = True,
    uses: tuple[str, ...] = (),
    assumes: tuple[str, ...] = (),
) -> Callable[[_Check], _Check]:
    """Enters a function `check(evidence, *, sign=1, ...)` in the ledger.

    Its keyword arguments default to the paper's signs and factors; `settle(id, sign=-1)` breaks one. A claim with
    no mathematical content records only a note, which says why, and comes out as not-checkable.
    """

    def register(check: _Check) -> _Check:
        _CLAIMS[id] = Claim(id, statement, source, group, scope, expected, method, check, general, uses, assumes)
        return check

    return register


def ledger() -> dict[str, Claim]:
    """Every built-in claim, by id."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    return {claim.id: claim for claim in sorted(_CLAIMS.values(), key=_place)}


def _place(claim: Claim) -> tuple[int, int, str]:
    file = claim.check.__module__.rpartition(".")[2]
    return (*GROUPS, claim.group).index(claim.group), (*_FILES, file).index(file), file


def judge(claim: Claim, steps: Iterable[Step], premises: Iterable[Result] = ()) -> Result:
    """Computes the verdict. Acceptance is positive: no evidence, or undecided evidence, proves nothing."""
    steps, premises = tuple(steps), tuple(premises)
    weakest = ("proved",) if claim.general else ("proved", "checked")
    steps += tuple(
        Step("gap", f"rests on {premise.claim.id}, which is {premise.verdict}")
        for premise in premises
        if premise.verdict not in weakest
    )
    counted = [step for step in steps if step.role != "note"]
    argued = all(step.holds for step in counted if step.role in ("step", "repair"))
    verdict: Verdict = "open"
    if steps and not counted:
        verdict = "not-checkable"
    elif any(step.role == "assertion" and step.holds is False for step in counted):
        verdict = "refuted"
    elif any(step.role == "counterexample" for step in counted):
        verdict = "refuted" if argued and all(s.holds for s in counted if s.role == "counterexample") else "open"
    elif counted and all(step.holds for step in counted):
        verdict = "proved" if claim.general else "checked"
    assumptions = (*claim.assumes, *(text for premise in premises for text in premise.assumptions))
    return Result(claim, verdict, steps, tuple(dict.fromkeys(assumptions)))


def run(claim: Claim, options: Options, premises: Iterable[Result] = (), **changes: object) -> Result:
    evidence = Evidence(claim.method, options)
    try:
        claim.check(evidence, **changes)
    except Skipped as reason:
        return Result(claim, "skipped", (Step("note", str(reason)),), claim.assumes)
    return judge(claim, evidence.steps, premises)


class Auditor:
    """Settles built-in claims, each once, after the claims that it uses."""

    def __init__(self, options: Options | None = None, extra: Mapping[str, Iterable[Step]] | None = None) -> None:
        self.claims = ledger()
        self._options = options or Options()
        self._extra = extra or {}
        self._results: dict[str, Result] = {}

    def result(self, id: str) -> Result:
        if id not in self.claims:
            raise InputError(f"there is no claim or file {excerpt(id)}; `contextuality verify` lists the claims")
        if id not in self._results:
            premises = [self.result(used) for used in self.claims[id].uses]
            found = run(self.claims[id], self._options, premises)
            if id in self._extra:
                found = judge(found.claim, (*found.steps, *self._extra[id]), premises)
            self._results[id] = found
        return self._results[id]


def settle(id: str, options: Options | None = None, /, **changes: object) -> Result:
    """One claim on its own evidence alone, with some of its signs or factors changed. This is for tests."""
    return run(_CLAIMS.get(id) or ledger()[id], options or Options(), (), **changes)
