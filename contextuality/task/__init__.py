"""Task data."""
