"""The labelled activities of a log or a run."""

from collections.abc import Callable
from typing import NamedTuple

import pyarrow as pa

from dwellsim.study.arrays import Floats


class LabelledEpisode(NamedTuple):
    """One time that someone did an activity. Times are in seconds."""

    label: str
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start


def episodes_by_agent(
    activities: pa.Table, clock: Callable[[pa.ChunkedArray], Floats]
) -> dict[str, list[LabelledEpisode]]:
    """Each agent's episodes in order of their starts, an outer one before those inside it.

    `clock` turns a column of times into seconds.
    """
    agents, labels = (activities[key].to_pylist() for key in ("agent", "activity"))
    starts, ends = (clock(activities[key]).tolist() for key in ("start_time", "end_time"))
    found: dict[str, list[LabelledEpisode]] = {agent: [] for agent in sorted(set(agents))}
    for agent, *episode in zip(agents, labels, starts, ends, strict=True):
        found[agent].append(LabelledEpisode(*episode))
    for episodes in found.values():
        episodes.sort(key=lambda each: (each.start, -each.end, each.label))
    return found
