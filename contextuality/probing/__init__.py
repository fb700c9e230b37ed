"""Looks for inputs that a trained model must get wrong. The core is NumPy; torch and onnxruntime load when needed."""

from contextuality.probing.adapters import load_model
from contextuality.probing.search import probe

__all__ = ["load_model", "probe"]
