"""The two papers' networks, and the loop that trains them.

`settings`, `circuits`, `reference`, `sizes` and `checkpoints` import without torch.
"""
