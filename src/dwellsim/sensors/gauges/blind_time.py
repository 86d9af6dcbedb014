"""Turns movement into the pulses of a motion sensor that is blind after each detection."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, inner, normal
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.records import Records, record
from dwellsim.messages.rows import NOTHING
from dwellsim.sensors.gauges.sources import Integers, TrueValueSteps

#: `looks` is when it can next detect, and `clears` when it goes OFF, or FOREVER while it is OFF.
#: `movers` counts the movements in sight. `detected` is the agent whom it last detected.
_DETECTOR = record(int64="blind hold looks clears movers detected", float64="hold_spread")


class BlindDetector:
    """The state of a motion sensor with a blind time.

    It detects whenever someone moves and it is not blind. It is ON until `hold` after the latest
    detection.
    """

    def __init__(
        self, blind: int, hold: int, hold_spread: float, agents: int, installed: int = 0
    ) -> None:
        #: How many movements of each agent are in sight.
        self.moving = np.zeros(agents, np.int8)
        self.state = np.array(
            [(blind, hold, installed, FOREVER, 0, NOTHING, hold_spread)], _DETECTOR
        )

    def take_state(self, earlier: "BlindDetector") -> None:
        """Go on from where `earlier` is, which may know of fewer agents."""
        self.state = earlier.state.copy()
        self.moving[:] = 0
        self.moving[: len(earlier.moving)] = earlier.moving

    def next_change(self) -> int:
        """When it next detects or clears, if no movement begins or ends."""
        return int(_next_change(self.state[0]))

    def advance(self, movements: Integers, key: int, until: int) -> TrueValueSteps:
        """`movements` has rows of the time, 1 or -1, and the agent, as each begins or ends."""
        time, on, cause = _pulses(
            self.state, self.moving, np.ascontiguousarray(movements), np.uint64(key), until
        )
        return TrueValueSteps(time, on.astype(np.float64), cause, on == 0)


@inner
def _next_change(state: Any) -> Any:
    return min(state["clears"], state["looks"] if state["movers"] else FOREVER)


@compiled
def _pulses(
    detector: Records, moving: NDArray[np.int8], movements: Integers, key: np.uint64, until: int
) -> Integers:
    """Rows of the time, the new state and the cause of each change before `until`."""
    state, found = detector[0], [(0, 0, 0)][:0]
    times, changes, agents = movements[0], movements[1], movements[2]
    for number in range(len(times) + 1):
        # What falls due in an instant comes first, since it is known before that instant.
        last = times[number] if number < len(times) else until - 1
        while _next_change(state) <= last:
            time = _next_change(state)
            if state["movers"] and state["looks"] == time:
                state["detected"] = moving.argmax()
                if state["clears"] == FOREVER:
                    found.append((time, 1, state["detected"]))
                deviations = min(max(normal(key, -1 - time), -2.0), 2.0)
                hold = int(state["hold"] * np.exp(state["hold_spread"] * deviations))
                state["looks"], state["clears"] = time + state["blind"], time + hold
            else:
                found.append((time, 0, state["detected"]))
                state["clears"] = FOREVER
        if number < len(times):
            state["movers"] += changes[number]
            moving[agents[number]] += changes[number]
            state["looks"] = max(state["looks"], last)
    rows = np.empty((3, len(found)), np.int64)
    for column in range(len(found)):
        rows[0, column], rows[1, column], rows[2, column] = found[column]
    return rows
