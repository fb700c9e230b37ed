import numpy as np
import pytest
import torch
from saved_models import Net

from contextuality import fibre, load_model


def test_the_path_has_one_latent_in_torch_too():
    net = Net("gru", 10, 9).double()
    found = fibre(net.state_dict(), reach=0.5)
    assert (found.rank, found.dimension, found.length > 1) == (9, 6, True)
    latents = [net.rnn(torch.tensor(np.hstack([-graph, np.eye(5)])))[1].detach().numpy() for graph in found.path]
    assert np.ptp(latents, axis=0).max() < 1e-12


def test_a_wide_model_has_no_fibre():
    found = fibre(Net("gru", 6, 30).state_dict())
    assert (found.rank, found.dimension, len(found.path)) == (6, 0, 1)
    assert "trivial" in str(found)


class Linear:
    """It keeps one number: `norm`·‖B‖ + `entry`·B_01."""

    modes = 4

    def __init__(self, norm, entry):
        self.norm, self.entry = norm, entry

    def initial_state(self):
        return np.zeros(1)

    def step(self, token, state, position):
        return 0.0, state + (position == 0) * (self.norm * token[4] + self.entry * token[1])


@pytest.mark.parametrize(("norm", "entry", "dimension"), [(1, 0, 0), (1, 1.3, 0), (1, 1.5, 5), (0, 1, 5)])
def test_the_fibre_through_zero_in_k_is_a_cone_or_a_point(norm, entry, dimension):
    """‖B‖ ≥ √2·|B_01|, so one number is enough to tell B = 0 from all the rest unless `entry` is at least √2."""
    found = fibre(load_model(Linear(norm, entry)), family="k")
    assert (found.dimension, len(found.path) > 1) == (dimension, dimension > 0)
    for b in found.path:
        assert norm * np.linalg.norm(b) + entry * b[0, 1] == pytest.approx(0, abs=1e-11)
