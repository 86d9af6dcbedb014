"""What a forecast needs of a layer's models: to set a copy's state to what real sensors say.

A model takes part just by having the methods of these protocols. After a correction, the forecast
goes on in a copy with a new seed, so the kernel then calls the model's `redraw`.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from dwellsim.space import Tiles


class AirReading(NamedTuple):
    """The latest value of a gauge of the air."""

    sensor: str
    value: float
    #: False if it is from an earlier interval. The air may then have changed by its threshold.
    is_fresh: bool


class Corrections(NamedTuple):
    """How the real building differed from a copy, by the readings of one interval."""

    #: The length of the interval.
    elapsed: int
    #: Each counted area, with how many more people it held than in the copy.
    people: Sequence[tuple[Tiles, int]] = ()
    #: Each counted station's number, with how many more things it held.
    things: Sequence[tuple[int, int]] = ()
    air: Sequence[AirReading] = ()


@runtime_checkable
class Correctable(Protocol):
    """A model whose state a forecast can correct."""

    def correct(self, corrections: Corrections, rng: np.random.Generator) -> None:
        """Apply the corrections that concern this model, and ignore the others."""


@runtime_checkable
class StationHolder(Protocol):
    """A model that has stations, whose true counts a forecast is scored against."""

    def things_at(self, stations: Sequence[int]) -> NDArray[np.int64]:
        """The number of things that are now at each of these stations."""
