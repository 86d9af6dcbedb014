"""What the actuators do in each step of the climate, however often they change within it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.home import ActuatorLevel


class ActuatorLevels:
    """The level of each actuator in each step of the climate.

    A heater, cooler or fan counts with its mean over the step, and a blind as it is at the end.
    """

    def __init__(self, blinds: Sequence[bool], step: int) -> None:
        self.blinds, self.step = blinds, step
        self.latest = [0.0] * len(blinds)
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
