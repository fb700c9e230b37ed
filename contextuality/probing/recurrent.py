"""torch's RNN, GRU and LSTM in float64 NumPy, with their derivatives. The equations are those of torch.nn's docs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from contextuality.probing.model import Flags, Floats, Network, with_flags

# From the derivatives with respect to a cell's new state, one row each, to those with respect to W_ih·x, to W_hh·h,
# and to the old state by any other route.
Pullback = Callable[[Floats], tuple[Floats, Floats, Floats | float]]


@dataclass(frozen=True)
class Layer:
    """Its state is h, followed by c for an LSTM. `kind` is tanh, relu, gru or lstm."""

    kind: str
    weight_ih: Floats
    weight_hh: Floats
    bias_ih: Floats | float = 0.0
    bias_hh: Floats | float = 0.0
    weight_hr: Floats | None = None

    @property
    def width(self) -> int:
        return int(self.weight_hh.shape[1])

    @property
    def size(self) -> int:
        return self.width + (len(self.weight_hh) // 4 if self.kind == "lstm" else 0)

    def step(self, drive: Floats, state: Floats) -> tuple[Floats, Pullback]:
        memory = self.weight_hh @ state[: self.width] + self.bias_hh
        if self.kind == "gru":
            return self._gru(drive, memory, state)
        if self.kind == "lstm":
            return self._lstm(drive + memory, state[self.width :])
        h = np.tanh(drive + memory) if self.kind == "tanh" else np.maximum(drive + memory, 0)

        def pullback(rows: Floats) -> tuple[Floats, Floats, float]:
            gates = rows * (1 - h**2 if self.kind == "tanh" else h > 0)
            return gates, gates, 0.0

        return h, pullback

    def _gru(self, drive: Floats, memory: Floats, h: Floats) -> tuple[Floats, Pullback]:
        drive, memory = drive.reshape(3, -1), memory.reshape(3, -1)
        r, z = expit(drive[:2] + memory[:2])
        n = np.tanh(drive[2] + r * memory[2])

        def pullback(rows: Floats) -> tuple[Floats, Floats, Floats]:
            new = (1 - z) * (1 - n**2)
            reset, update = new * memory[2] * r * (1 - r), (h - n) * z * (1 - z)
            return _spread(rows, reset, update, new), _spread(rows, reset, update, new * r), rows * z

        return n + z * (h - n), pullback

    def _lstm(self, gates: Floats, old: Floats) -> tuple[Floats, Pullback]:
        (i, f, _, o), g = expit(gates.reshape(4, -1)), np.tanh(gates.reshape(4, -1)[2])
        c = f * old + i * g
        squashed = np.tanh(c)

        def pullback(rows: Floats) -> tuple[Floats, Floats, Floats]:
            by_h = rows[:, : self.width] if self.weight_hr is None else rows[:, : self.width] @ self.weight_hr
            by_c = rows[:, self.width :] + by_h * (o * (1 - squashed**2))
            inner = _spread(by_c, g * i * (1 - i), old * f * (1 - f), i * (1 - g**2))
            gates = np.hstack([inner, by_h * (squashed * o * (1 - o))])
            return gates, gates, np.hstack([np.zeros((len(rows), self.width)), by_c * f])

        h = o * squashed if self.weight_hr is None else self.weight_hr @ (o * squashed)
        return np.concatenate([h, c]), pullback


def _spread(rows: Floats, *slopes: Floats) -> Floats:
    return np.asarray(rows[:, None] * np.array(slopes)).reshape(len(rows), -1)


class Recurrent(Network):
    """Stacked layers that start from zeros, and a linear head. The latent is every layer's whole state."""

    def __init__(self, layers: list[Layer], head: Floats, bias: Floats | float = 0.0) -> None:
        self.layers, self.head, self.bias = layers, head, bias
        self.modes, flag = divmod(layers[0].weight_ih.shape[1], 2)
        self.flagged = bool(flag)
        names = {"tanh": "tanh RNN", "relu": "ReLU RNN", "gru": "GRU", "lstm": "LSTM"}
        self.name = " + ".join(names[layer.kind] for layer in layers)

    def _run(self, tokens: Floats, weyl: Flags) -> tuple[Floats, Floats, list[list[Pullback]]]:
        """The top layer's outputs, the latent, and each layer's pullback at each step."""
        inputs, latent, tape = with_flags(tokens, weyl, self.flagged), [], []
        for layer in self.layers:
            state, outputs, pullbacks = np.zeros(layer.size), [], []
            for drive in inputs @ layer.weight_ih.T + layer.bias_ih:
                state, pullback = layer.step(drive, state)
                outputs.append(state[: layer.width])
                pullbacks.append(pullback)
            inputs = np.array(outputs)
            latent.append(state)
            tape.append(pullbacks)
        return inputs, np.concatenate(latent), tape

    def latent(self, tokens: Floats, weyl: Flags) -> Floats:
        return self._run(tokens, weyl)[1]

    def heads(self, tokens: Floats, weyl: Flags) -> Floats:
        return np.asarray(self._run(tokens, weyl)[0] @ self.head.T + self.bias)

    def jacobian(self, tokens: Floats, weyl: Flags) -> Floats:
        """Backpropagation through time, for all the latent's entries at once."""
        _, latent, tape = self._run(tokens, weyl)
        rows = np.hsplit(np.eye(len(latent)), np.cumsum([layer.size for layer in self.layers[:-1]], dtype=int))
        jacobian = np.empty((len(latent), *tokens.shape))
        for t in reversed(range(len(tokens))):
            from_above: Floats = np.zeros((1, 1))
            for k, layer in reversed(list(enumerate(self.layers))):
                rows[k][:, : layer.width] += from_above
                by_drive, by_memory, direct = tape[k][t](rows[k])
                from_above = by_drive @ layer.weight_ih
                rows[k] = np.zeros_like(rows[k]) + direct
                rows[k][:, : layer.width] += by_memory @ layer.weight_hh
            jacobian[:, t] = from_above[:, : tokens.shape[1]]
        return jacobian
