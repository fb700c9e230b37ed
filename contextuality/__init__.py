"""Machine-checks the theory of quantum memory advantage in sequence learning."""
