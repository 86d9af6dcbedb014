"""The labelled activities of a log or a run, and the residents whom they name."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import pyarrow as pa

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.study.arrays import Floats

_Label = TypeVar("_Label")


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


def with_residents(
    labelled: dict[str, list[_Label]], spare: Iterable[str], count: int, most: int
) -> dict[str, list[_Label]]:
    """`count` residents, and at least one: those with labels, and then `spare` names with none."""
    count = max(count, 1)
    if len(labelled) > count:
        message = f"the labels name {len(labelled)} residents, which is more than {count}."
        raise InputError.at(Option.RESIDENTS, message)
    if count > most:
        message = f"the labels or the plan have {count} residents, and the limit is {most}."
        raise InputError.at(Option.RESIDENTS, message)
    names = list(dict.fromkeys([*labelled, *spare]))[:count]
    return {name: labelled.get(name, []) for name in names}
