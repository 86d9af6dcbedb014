"""What the actuators do in each step of the climate, however often they change within it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.home import ActuatorLevel, LightLevel
from dwellsim.space.actuators import ActuatorSpec


class Dimmings(NamedTuple):
    """Changes of the brightness of lights, in order of time."""

    time: NDArray[np.int64]
    fixture: NDArray[np.int64]
    level: NDArray[np.float64]

    @classmethod
    def taken_from(cls, waiting: list[tuple[int, LightLevel]], until: int) -> "Dimmings":
        """Takes those before `until` out of a list that is in order of time."""
        due = waiting[: bisect_left(waiting, (until,))]
        del waiting[: len(due)]
        return cls(
            np.array([time for time, _ in due], np.int64),
            np.array([light.fixture for _, light in due], np.int64),
            np.array([light.level for _, light in due], np.float64),
        )


class ActuatorLevels:
    """The level of each actuator in each step of the climate.

    A blind counts as it is at the end of the step, and any other with its mean over the step.
    """

    def __init__(self, actuators: Sequence[ActuatorSpec], step: int) -> None:
        self.blinds, self.step = [each.type == "blind" for each in actuators], step
        self.latest = [each.first_level for each in actuators]
        #: By the end of each step in which something changed: the mean levels, and the last.
        self.changed: dict[int, tuple[list[float], list[float]]] = {}
        self.settled = list(self.latest)

    def change(self, time: int, message: ActuatorLevel) -> None:
        number, level = message
        end = time - time % self.step + self.step
        means, last = self.changed.setdefault(end, (list(self.latest), list(self.latest)))
        if self.blinds[number]:
            level = means[number] = 1 - math.cos(math.radians(level))
        else:
            means[number] += (level - last[number]) * (end - time) / self.step
        self.latest[number] = last[number] = level

    def include_new_actuators(self) -> None:
        """After an edit, the steps that are under way lack those."""
        for levels in (each for pair in self.changed.values() for each in pair):
            levels += self.latest[len(levels) :]

    def at(self, ends: NDArray[np.int64]) -> NDArray[np.float64]:
        """A row for each of the next steps, and a column for each actuator."""
        levels, filled = np.empty((len(ends), len(self.blinds))), 0
        for end in [end for end in self.changed if len(ends) and end <= ends[-1]]:
            row = (end - ends[0]) // self.step
            levels[filled:row] = self.settled
            levels[row], self.settled = self.changed.pop(end)
            filled = row + 1
        levels[filled:] = self.settled
        return levels
