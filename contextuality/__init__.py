"""Machine-checks the theory of quantum memory advantage in sequence learning.

All that is public is named here, or in `contextuality.strategies`. The other modules may change. Each name loads on
first use, so that importing the package costs nothing.

>>> import contextuality
>>> [result] = contextuality.verify("lemma-1")
>>> result.verdict
'proved'
"""

import importlib
from typing import Any

_MODULES = {
    "errors": ("InputError",),
    "sequence": ("Gate", "Sequence", "Token", "Units"),
    "algebra.weyl": ("W", "Weyl", "X", "Z"),
    "algebra.graphs": ("graph_state",),
    "ideal.simulator": ("Simulator",),
    "ideal.compiled": ("compile_sequence", "score", "simulate"),
    "witnesses.square": ("square",),
    "witnesses.triple": ("witness",),
    "witnesses.decide": ("decide",),
    "checker": ("check",),
    "task.families": ("generate",),
    "formats.notation": ("operator",),
    "formats.sequences": ("read_sequence", "write_sequence"),
    "formats.datasets": ("read_dataset", "write_dataset"),
    "probing.adapters": ("load_model",),
    "probing.search": ("probe",),
    "probing.replay": ("replay",),
    "probing.explorer": ("fibre",),
    "models.training": ("train",),
    "models.checkpoints": ("load_checkpoint",),
    "sweeps.grid": ("sweep",),
    "claims.audit": ("verify",),
}
_HOME = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
