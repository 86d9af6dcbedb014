"""Finds the starts and ends of a crowd's activities, to be published while the run goes on."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dwellsim.crowds.state import NONE

if TYPE_CHECKING:
    from dwellsim.crowds.crowd import Crowd


class ActivityChange(NamedTuple):
    """The start or the end of an activity. The fields are those of `Publisher.activity`."""

    person: str
    activity: str
    began: int
    time: int
    starts: bool
    depth: int = 0


class CrowdActivities:
    """A tracker of which starts and ends of a crowd's activities have been published.

    An activity gets its row only when it is over, so those under way are read from the crowd.
    """

    def __init__(self) -> None:
        self.crowd: Crowd | None = None
        self._numbers: dict[str, int] = {}
        #: For each member, when the latest activity began whose start has been given.
        self._started = np.empty(0, np.int64)

    def follow(self, crowd: "Crowd") -> None:
        """Track this crowd. After an edit it is a new one, which may have more members."""
        before = dict(zip(self._numbers, self._started.tolist(), strict=True))
        self.crowd, self._numbers = crowd, {name: n for n, name in enumerate(crowd.crowds.names)}
        self._started = np.array([before.get(name, NONE) for name in self._numbers], np.int64)

    def of_row(self, person: str, activity: str, began: int, end: int) -> Iterator[ActivityChange]:
        """The end of the activity in this row, after its start if that is still unpublished."""
        if (number := self._numbers.get(person)) is None:  # a resident's go out as they happen
            return
        if began > self._started[number]:
            self._started[number] = began
            yield ActivityChange(person, activity, began, began, True)
        yield ActivityChange(person, activity, began, end, False)

    def under_way(self, end: int | None = None) -> Iterator[ActivityChange]:
        """The unpublished starts. If the run is over at `end`, the ends of all activities too."""
        if self.crowd is None:
            return
        recorder, crowds = self.crowd.recorder, self.crowd.crowds
        busy = recorder.doing != NONE
        wanted = recorder.since > self._started if end is None else recorder.since < end
        for number in np.flatnonzero(busy & wanted).tolist():
            person, began = crowds.names[number], int(recorder.since[number])
            changes = self.of_row(
                person, crowds.labels[recorder.doing[number]], began, end or began
            )
            yield from (change for change in changes if change.starts or end is not None)
