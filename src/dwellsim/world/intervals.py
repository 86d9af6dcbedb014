"""Writes `activities`, and people's rows of `incidents`."""

from collections.abc import Iterable
from heapq import merge

from dwellsim.devs import Population
from dwellsim.messages.home import IntervalMark
from dwellsim.messages.rows import INTERVALS, Interval
from dwellsim.world.activities import ActivityTimeline
from dwellsim.world.position_recorder import OuterDoorPassing, PositionRecorder
from dwellsim.world.row_buffer import RowBuffer

_BACKLOG = 10_000  # marks


class IntervalRecorder(Population):
    """The recorder of intervals. It pairs starts with ends.

    An activity that takes no time leaves no row. The category of one depends on where its person
    was, so their marks wait until `positions` has caught up.
    """

    def __init__(self, name: str, positions: PositionRecorder) -> None:
        super().__init__(name)
        self.marks = self.input_port("marks", self._store)
        self.positions = positions
        self.waiting: list[IntervalMark] = []
        self.timelines: dict[str, ActivityTimeline] = {}
        #: The starts of the incidents that are going on, by subject.
        self.incidents: dict[str, list[IntervalMark]] = {}
        self.closed = {table: RowBuffer(each, self.hand_over) for table, each in INTERVALS.items()}

    def _store(self, now: int, mark: IntervalMark) -> None:
        if mark.table == "incidents":
            self._mark_incident(mark)
        if mark.table == "activities" or (mark.name == "removed" and mark.starts):
            self.waiting.append(mark)
        if len(self.waiting) > _BACKLOG:
            self._take_waiting()

    def catch_up(self) -> None:
        self._take_waiting()
        for rows in self.closed.values():
            rows.flush()

    def going_on(self, table: str, end: int) -> list[Interval]:
        """The rows of that table which have begun and not ended, as if they ended at `end`."""
        if table == "activities":
            return [row for each in self.timelines.values() for row in each.going_on(end)]
        return [_incident(mark, end) for begun in self.incidents.values() for mark in begun]

    def finish(self, end: int) -> None:
        """Close what is still going on when the run ends."""
        self._take_waiting()
        for timeline in self.timelines.values():
            self._add_activities(timeline.finish(end))
        for begun in self.incidents.values():
            while begun:
                self.closed["incidents"].add(_incident(begun.pop(), end))
        self.catch_up()

    def _mark_incident(self, mark: IntervalMark) -> None:
        begun = self.incidents.setdefault(mark.subject, [])
        if mark.starts:
            begun.append(mark)
        else:
            key = mark.name, mark.detail
            latest = max(n for n, start in enumerate(begun) if (start.name, start.detail) == key)
            self.closed["incidents"].add(_incident(begun.pop(latest), mark.time))

    def _take_waiting(self) -> None:
        """At one instant the marks come first, since the passings of `now` are not yet known."""
        marks, self.waiting = self.waiting, []
        events: Iterable[IntervalMark | OuterDoorPassing] = merge(
            marks, self.positions.take_passings(), key=lambda event: event.time
        )
        for event in events:
            if event.subject not in self.timelines:
                self.timelines[event.subject] = ActivityTimeline(event.subject)
            timeline = self.timelines[event.subject]
            if isinstance(event, OuterDoorPassing):
                self._add_activities(timeline.pass_door(event.time, event.outwards))
            elif event.table == "activities":
                self._add_activities(timeline.mark(event))
            else:
                self._add_activities(timeline.remove(event.time))

    def _add_activities(self, rows: list[Interval]) -> None:
        for row in rows:
            self.closed["activities"].add(row)


def _incident(start: IntervalMark, end: int) -> Interval:
    return Interval(start.subject, start.name, start.time, end, detail=start.detail)
