"""Looks for inputs that a classical model gets wrong. The search is in floats and untrusted; the checker decides."""
