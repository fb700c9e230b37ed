"""Users' own claims."""
