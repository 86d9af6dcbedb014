"""Puts a log's pulses and labels on the clock of a replay, which counts ticks from its start."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.episodes.scoring import Pulse
from dwellsim.study.episodes.walks import TICK
from dwellsim.study.evidence.labels import episodes_by_agent
from dwellsim.study.evidence.motion import MotionEvents
from dwellsim.study.evidence.readings import unix_seconds

_SHORT = round(2 / TICK)  # a pulse whose ON was lost


class MarkedEpisode(NamedTuple):
    """A labelled activity, in ticks, with the sensors that went ON as it began and ended."""

    activity: str
    start: int
    end: int
    begun_at: int | None
    ended_at: int | None


class ReplayTicks:
    """The clock of a replay that lasts from `start` to `end`, in Unix seconds."""

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end, self.count = start, end, round((end - start) / TICK)

    def pulses(self, events: MotionEvents) -> list[Pulse]:
        """A sensor whose first event is an OFF was ON from the start; and likewise at the end."""
        pulses = events.between(self.start, self.end).pulses()
        sensor, on, off = pulses.sensor, self._ticks(pulses.on), self._ticks(pulses.off)
        on = np.where(pulses.begun, on, np.maximum(on - _SHORT, 0))
        first, last = (np.unique(each, return_index=True)[1] for each in (sensor, sensor[::-1]))
        last = len(sensor) - 1 - last
        on[first[~pulses.begun[first]]], off[last[~pulses.ended[last]]] = 0, self.count
        return list(zip(sensor.tolist(), on.tolist(), off.tolist(), strict=True))

    def labels(self, events: MotionEvents, activities: pa.Table) -> dict[str, list[MarkedEpisode]]:
        """All of each agent's episodes, also those before and after the replay."""
        times, sensors = events.time[events.on], events.sensor[events.on]

        def sensor_at(time: float) -> int | None:
            """None if several went ON at that instant, since any of them may bear the label."""
            found = sensors[times.searchsorted(time) : times.searchsorted(time, "right")]
            return int(found[0]) if len(found) == 1 else None

        def marked(label: str, start: float, end: float) -> MarkedEpisode:
            first, last = self._ticks(np.array([start, end])).tolist()
            return MarkedEpisode(label, first, last, sensor_at(start), sensor_at(end))

        by_agent = episodes_by_agent(activities, unix_seconds)
        return {agent: [marked(*each) for each in own] for agent, own in by_agent.items()}

    def _ticks(self, times: Floats) -> Integers:
        """The tick in the middle of each time's second, as a log's fractions are unreliable."""
        return np.array(np.rint((np.floor(times) - self.start + 0.5) / TICK), np.int64)
