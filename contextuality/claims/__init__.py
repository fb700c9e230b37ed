"""The ledger: each claim of the papers, and the computation that settles it."""
