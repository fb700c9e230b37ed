"""The exact simulator."""

from contextuality.ideal.compiled import compile_sequence

__all__ = ["compile_sequence"]
