"""Grids of train and probe runs."""
