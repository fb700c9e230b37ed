"""Looks for inputs that a classical model must get wrong."""
