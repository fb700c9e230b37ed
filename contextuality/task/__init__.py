"""Task data."""

from contextuality.task.batch import Batch
from contextuality.task.families import generate

__all__ = ["Batch", "generate"]
