"""Runs Lean 4 on the proofs, and on certificates."""

from contextuality.lean.certificates import check_certificate
from contextuality.lean.project import LeanMissing, LeanRejected
from contextuality.lean.theorems import Theorem, prove

__all__ = ["LeanMissing", "LeanRejected", "Theorem", "check_certificate", "prove"]
