"""One step of a model, exported to ONNX and run by onnxruntime."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from contextuality.errors import InputError
from contextuality.probing.model import Floats

_TYPES = {"float": np.float32, "double": np.float64, "float16": np.float16, "int64": np.int64, "int32": np.int32}


class OnnxStep:
    """Inputs: the token, the states, and perhaps `position`. Outputs: the answer, then the new states in order."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InputError(f"onnxruntime cannot load it ({str(error).rpartition(':')[2].strip()})") from None
        self.zeros = {port.name: _zeros(port) for port in self.session.get_inputs()}
        others = [name for name in self.zeros if name != "position"]
        outputs = len(self.session.get_outputs())
        if len(others) < 2 or outputs != len(others):
            raise InputError(
                f"it has the inputs {', '.join(self.zeros)} and {outputs} outputs; export one step, with the token "
                "and each state as inputs, and the answer and each new state, in that order, as outputs"
            )
        self.token = next((name for name in others if name in ("token", "x", "input")), others[0])
        self.states = [name for name in others if name != self.token]
        self.modes, self.flagged = divmod(self.zeros[self.token].size, 2)

    def initial_state(self) -> list[Any]:
        return [self.zeros[name] for name in self.states]

    def step(self, token: Floats, state: list[Any], position: int) -> tuple[Any, list[Any]]:
        values = {self.token: np.append(token, position >= self.modes) if self.flagged else token, "position": position}
        feed = {
            name: np.asarray(value, self.zeros[name].dtype).reshape(self.zeros[name].shape)
            for name, value in values.items()
            if name in self.zeros
        }
        output, *state = self.session.run(None, feed | dict(zip(self.states, state, strict=True)))
        return output, state


def _zeros(port: Any) -> Any:
    """An axis of any length, such as the batch, gets length 1."""
    if (kind := port.type.removeprefix("tensor(").removesuffix(")")) not in _TYPES:
        raise InputError(f"the input {port.name} is a {port.type}; export it as float16, float32 or float64")
    return np.zeros([size if isinstance(size, int) else 1 for size in port.shape], _TYPES[kind])
