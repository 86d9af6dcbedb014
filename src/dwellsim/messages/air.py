"""What sensors need of a model of the indoor climate, which they do not import."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.home import ActuatorLevel, LightLevel
from dwellsim.messages.movement import TileEntries
from dwellsim.messages.rows import Rows

Integers = NDArray[np.int64]


class Switches(NamedTuple):
    """Changes of fixtures, in order of time. `cause` is an agent's number."""

    time: Integers
    fixture: Integers
    on: Integers
    cause: Integers

    @classmethod
    def taken_from(cls, waiting: list[tuple[int, int, int, int]], until: int) -> "Switches":
        """Takes those before `until` out of a list that is in order of time."""
        if not (count := bisect_left(waiting, (until,))):
            return _NO_SWITCHES
        columns = np.array(waiting[:count], np.int64).reshape(-1, 4).T.copy()
        del waiting[:count]
        return cls(*columns)


_NO_SWITCHES = Switches(*np.empty((4, 0), np.int64))


class AirValues(NamedTuple):
    """Values of the air. Each quantity has a row for each time and a column for each room."""

    time: Integers
    temperature: NDArray[np.float64]
    humidity: NDArray[np.float64]
    co2: NDArray[np.float64]
    illuminance: NDArray[np.float64]

    @classmethod
    def joined(cls, parts: Sequence["AirValues"]) -> "AirValues":
        """Consecutive stretches of time as one."""
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


class AirModel(Protocol):
    """A model of the indoor air, as the sensors use it."""

    #: How many values of each quantity it gives in a microsecond.
    rate: float
    #: Its grid. What happens at any time shows first at the next multiple of this.
    step: int

    def adjust(self, time: int, level: ActuatorLevel | LightLevel) -> None:
        """An actuator changes, at a time that has not been advanced past."""

    def confine(self, quantity: str, room: int, least: float, most: float) -> None:
        """Bring a room's air within these bounds, as a reading of the real room says."""

    def totals(self) -> Iterable[Rows]:
        """Its rows of `comfort` and `energy`, as far as it has been advanced."""

    def advance(self, entries: TileEntries, switches: Switches, until: int) -> AirValues:
        """Take in all that happened before `until`, and give the air at its grid times."""
