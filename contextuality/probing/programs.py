"""Models that are Python objects, in any framework whose arrays NumPy can read."""

import copy
import random
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from contextuality.errors import InputError
from contextuality.probing.model import EPSILON, Flags, Floats, Network, NotFinite


class Program(Network):
    """An object with `initial_state` and `step`, or with `encode` and `decode`."""

    def __init__(self, program: Any, seed: int) -> None:
        self.program, self.seed = program, seed
        self.name, self.modes = type(program).__name__, getattr(program, "modes", None)
        self.online = hasattr(program, "step")
        if not all(hasattr(program, name) for name in (["initial_state"] if self.online else ["encode", "decode"])):
            raise InputError(
                f"a {self.name} is not a model: it needs initial_state() and step(token, state, position), "
                "or encode(tokens) and decode(latent, length)"
            )

    def meet(self, tokens: Floats, weyl: Flags) -> None:
        first = self.heads(tokens, weyl)
        self.random = self.random or not all(np.array_equal(first, self.heads(tokens, weyl)) for _ in range(3))
        self.precision = self.working_precision = precision_of(self.run(self.program, self.given(tokens))[1])
        if self.online and not self.random:
            self._require_whole_state(tokens, first)

    def _require_whole_state(self, tokens: Floats, outputs: Floats) -> None:
        """Saves the state before each step, runs another input, and then takes that step from the saved state."""
        for position in {len(tokens) // 2, len(tokens) - 2, len(tokens) - 1} - {0}:
            state = copy_of(self.run(self.program, self.given(tokens[:position]))[1])
            self.run(self.program, self.given(tokens / 2))
            with reported("step, on a state that was saved earlier,"):
                output, _ = self.program.step(self.given(tokens)[position], state, position)
            if not np.array_equal(flat(output, "output"), outputs[position]):
                raise InputError(
                    "the model has memory outside its state, so its latent cannot be counted; "
                    "return from step all that later steps use, and keep none of it on self"
                )

    def given(self, tokens: Floats) -> Any:
        return tokens.copy()

    def latent(self, tokens: Floats, weyl: Flags) -> Floats:
        return flat(self.run(self.program, self.given(tokens), answer=False)[1], "state")

    def heads(self, tokens: Floats, weyl: Flags) -> Floats:
        rows = [flat(output, "output") for output in self.run(self.program, self.given(tokens))[0]]
        if len(rows) != len(tokens) or len({len(row) for row in rows}) > 1:
            raise InputError("the model must give one output of one shape for each token")
        return np.array(rows)

    def run(self, program: Any, tokens: Any, *, answer: bool = True) -> tuple[list[Any], Any]:
        """The outputs and the last state. A random model starts every run from the same seed."""
        with seeded(self.seed) if self.random else nullcontext(), reported("the model"):
            program = copy.deepcopy(program) if self.random else program
            if self.online:
                return _steps(program, tokens)
            latent = program.encode(tokens)
            return list(program.decode(latent, len(tokens))) if answer else [], latent


def _steps(program: Any, tokens: Any) -> tuple[list[Any], Any]:
    state, outputs = copy_of(program.initial_state()), []
    shapes = _shapes(state)
    for position, token in enumerate(tokens):
        with reported(f"step, at position {position},"):
            result = program.step(token, state, position)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise InputError(f"step must return (output, state), not a {type(result).__name__}")
        output, state = result
        if shapes != (new := _shapes(state)) and (shapes or position):
            raise InputError(
                f"the state's shape changed from {shapes} to {new} at position {position}; the latent must have "
                "one fixed size, so give initial_state() the full shape, filled with zeros"
            )
        shapes = new
        outputs.append(copy_of(output))
    return outputs, state


def leaves(nest: Any) -> Iterator[Any]:
    if isinstance(nest, Mapping | tuple | list):
        for part in nest.values() if isinstance(nest, Mapping) else nest:
            yield from leaves(part)
    elif nest is not None:
        yield nest


def copy_of(nest: Any) -> Any:
    """A model may write into its state, and may hand out the same initial state every time."""
    return nest if any(getattr(leaf, "requires_grad", False) for leaf in leaves(nest)) else copy.deepcopy(nest)


def _shapes(state: Any) -> list[tuple[int, ...]]:
    return [tuple(getattr(leaf, "shape", ())) for leaf in leaves(state)]


def flat(nest: Any, name: str) -> Floats:
    """All the real numbers in a nest of arrays. A complex number counts as two."""
    parts = [np.zeros(0)]
    for leaf in leaves(nest):
        if hasattr(leaf, "detach"):
            leaf = leaf.detach().cpu() if leaf.is_complex() else leaf.detach().cpu().double()
        array = np.asarray(leaf).ravel()
        if array.dtype.kind in "OUS":
            raise InputError(f"the model's {name} holds a {type(leaf).__name__}; it must be an array or a nest of them")
        parts += [array.real, array.imag] if array.dtype.kind == "c" else [array.astype(float)]
    if not np.isfinite(values := np.concatenate(parts)).all():
        raise NotFinite(f"the model's {name} holds NaN or infinity; check its weights")
    return values


def precision_of(state: Any) -> str:
    """The coarsest float type in a state. A float64 array may hold the results of float32 arithmetic."""
    types = [str(getattr(leaf, "dtype", "")) for leaf in leaves(state)]
    found = [name for name in EPSILON if any(name in text for text in types)]
    values = flat(state, "state")
    with np.errstate(over="ignore"):
        if any("complex64" in text for text in types) or (
            (values.astype(np.float32) == values).all() and (values * 2**10 % 1).any()
        ):
            found.append("float32")
    return max(["float64", *found], key=EPSILON.__getitem__)


@contextmanager
def reported(what: str) -> Iterator[None]:
    """Turns an exception in the user's code into one line that says where it was raised."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = ("site-packages", str(Path(__file__).parent), "<frozen", "contextlib")
        theirs = [frame for frame in frames if not any(part in frame.filename for part in ours)]
        place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
        raise InputError(f"{what} raised {type(error).__name__}: {error}{place}") from error


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seeds the global generators of Python, NumPy and torch, and puts them back afterwards."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            stack.enter_context(torch.random.fork_rng(devices=[]))
            torch.manual_seed(seed)
        yield
