"""What the probe needs of a model, and the one place where lattice units meet the model's own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from contextuality.algebra.units import outcome_unit, token_unit
from contextuality.errors import InputError
from contextuality.sequence import Units

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

EPSILON = {"float64": 2.0**-52, "float32": 2.0**-23, "float16": 2.0**-10, "bfloat16": 2.0**-7}


class NotFinite(InputError):
    """On an ordinary input this is the user's error. On a far-flung one, the search looks elsewhere."""


class Network(ABC):
    """A model in its own runtime. Each method takes tokens [time, 2n], as the model reads them, and Weyl flags."""

    name: str
    precision = "float64"
    """The float type that it runs in."""
    working_precision = "float64"
    """The float type of `latent`, which may come from a more precise copy."""
    modes: int | None = None
    """None if it does not say."""
    online = True
    """False for an encoder-decoder, which reads all the tokens before it answers."""
    flagged = False
    """Whether it is told each token's kind. If not, it may take every token after the first n for a Weyl token."""
    random = False

    @abstractmethod
    def latent(self, tokens: Floats, weyl: Flags) -> Floats:
        """All that later steps can see, as one vector."""

    @abstractmethod
    def heads(self, tokens: Floats, weyl: Flags) -> Floats:
        """[time, 1] for outcomes, or [time, 3] for a value, a cosine and a sine; in its own runtime and precision."""

    def jacobian(self, tokens: Floats, weyl: Flags) -> Floats | None:
        """The derivative of `latent`, [latent, time, 2n], or None if it has no gradients."""
        return None

    def meet(self, tokens: Floats, weyl: Flags) -> None:  # noqa: B027
        """Runs once on a sample input, to learn whatever the attributes above cannot know before."""


@dataclass(frozen=True, eq=False)
class Model:
    """A network, with the conventions that it was trained in. Its methods speak lattice units."""

    network: Network
    units: Units
    reciprocal: bool = False
    """The modified task, Eq. B30: it reads 1/x for each non-zero entry x of a Weyl token."""
    options: tuple[tuple[str, Any], ...] = ()
    """What else `load_model` must be told to build it again."""

    @cached_property
    def _units(self) -> tuple[Floats, Floats]:
        kinds = ("homodyne", "weyl")
        tokens, outcomes = ([float(unit(kind, self.units)) for kind in kinds] for unit in (token_unit, outcome_unit))
        return np.array(tokens), np.array(outcomes)

    def written(self, tokens: Floats, weyl: Flags) -> Floats:
        """The tokens as the network reads them."""
        scaled: Floats = tokens * self._units[0][weyl.astype(int), None]
        if self.reciprocal:
            np.divide(1, scaled, out=scaled, where=weyl[:, None] & (scaled != 0))
        return scaled

    def size(self, tokens: Floats, weyl: Flags) -> float:
        return float(np.abs(self.written(tokens, weyl)).max())

    def latent(self, tokens: Floats, weyl: Flags) -> Floats:
        return self.network.latent(self.written(tokens, weyl), weyl)

    def jacobian(self, tokens: Floats, weyl: Flags) -> Floats | None:
        written = self.written(tokens, weyl)
        if (jacobian := self.network.jacobian(written, weyl)) is None:
            return None
        slopes = np.where(weyl[:, None] & self.reciprocal, -(written**2), 1)
        return np.asarray(jacobian * (slopes * self._units[0][weyl.astype(int), None]))

    def outputs(self, tokens: Floats, weyl: Flags) -> Floats:
        heads = self.network.heads(self.written(tokens, weyl), weyl)
        if heads.shape[1] not in (1, 3):
            raise InputError(
                f"the model gives {heads.shape[1]} numbers for a token; it must give 1, the outcome, or 3: "
                "the homodyne value, and the cosine and sine of the Weyl phase"
            )
        if not np.isfinite(heads).all():
            raise NotFinite("the model's output holds NaN or infinity; check its weights")
        outcomes = heads[:, 0] / self._units[1][weyl.astype(int)]
        if heads.shape[1] == 3:
            return np.where(weyl, np.arctan2(heads[:, 2], heads[:, 1]) / (2 * np.pi), outcomes)
        return np.asarray(outcomes)

    def describe(self) -> dict[str, Any]:
        """For a certificate: the arguments of `load_model` that a file of weights does not hold."""
        hbar = {"hbar": str(self.units.hbar)} if self.units.name == "paper" else {}
        task = "modified" if self.reciprocal else "plain"
        return {"units": self.units.name, **hbar, "task": task, **dict(self.options)}


def with_flags(tokens: Floats, weyl: Flags, flagged: bool) -> Floats:
    return np.column_stack([tokens, weyl]) if flagged else tokens


def fractions(values: Any, bits: int = 48) -> NDArray[Any]:
    """The nearest multiples of 2^−bits, exactly."""
    return np.asarray(np.frompyfunc(lambda x: Fraction(round(Fraction(x) * 2**bits), 2**bits), 1, 1)(values))
