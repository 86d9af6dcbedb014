"""Turns what a crowd's members did into rows, once its time has passed."""

from bisect import insort
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.categories import category_of
from dwellsim.core.units import SECOND
from dwellsim.crowds.checks import CheckedCrowds
from dwellsim.crowds.state import (
    ADOPTS,
    COMES_IN,
    EVENT,
    GOES_OUT,
    HEARS,
    IS_OVERCOME,
    IS_REMOVED,
    NONE,
)
from dwellsim.messages.records import Records, joined
from dwellsim.messages.rows import NOTHING, Labels, Rows
from dwellsim.space.layout import Layout
from dwellsim.world.rooms import RoomFinder

#: A time, with rows of the number, floor, x and y of those who are inside.
Sample = tuple[int, NDArray[np.float64]]
_LEAVING = GOES_OUT, IS_OVERCOME, IS_REMOVED


class CrowdSummary(TypedDict):
    """What has become of one crowd. `exits` counts those who left, by where."""

    count: int
    left: int
    overcome: int
    last_out_s: float | None
    exits: dict[str, int]


class CrowdRecorder:
    """The recorder of a crowd's events and positions. It turns those that are past into rows."""

    def __init__(self, crowds: CheckedCrowds, layout: Layout) -> None:
        self.crowds, self.rooms = crowds, RoomFinder(layout)
        #: The category of each label. A member has an activity only while inside.
        self.categories = [
            "other" if category == "out" else category
            for category in map(category_of, crowds.labels)
        ]
        count = len(crowds.names)
        self.events: list[Records] = [np.empty(0, EVENT)]
        self.samples: list[Sample] = []
        self.rows_held = 0
        #: Each member's latest row of `positions`: its time, floor, x, y and `away`.
        self.latest = np.ones((5, count))
        self.doing, self.since = np.full(count, NONE), np.zeros(count, np.int64)
        #: When each went out or was overcome, and the way out that they took.
        self.gone_at, self.went_by = np.full(count, NONE), np.full(count, NONE)

    def sample(self, time: int, places: NDArray[np.float64]) -> None:
        insort(self.samples, (time, places), key=itemgetter(0))
        self.rows_held += places.shape[1]

    def note(self, events: Records) -> None:
        if len(events):
            self.events.append(events.copy())

    def rows_before(self, now: int, tile_of: NDArray[np.int32]) -> Iterator[Rows]:
        events = joined(self.events)
        self.events = [events[events["time"] >= now]]
        events = events[events["time"] < now]
        events = events[np.lexsort((events["member"], events["time"]))]
        gone = events[np.isin(events["kind"], (GOES_OUT, IS_OVERCOME))]
        self.gone_at[gone["member"]], self.went_by[gone["member"]] = gone["time"], gone["what"]
        absent = np.isin(events["kind"], _LEAVING)
        taken = [sample for sample in self.samples if sample[0] < now]
        del self.samples[: len(taken)]
        self.rows_held = 0
        yield from self._positions(*self._places(taken, events, tile_of))
        yield from self._activities(events[absent | (events["kind"] == ADOPTS)])
        if len(fallen := gone[gone["kind"] == IS_OVERCOME]):
            times = dict.fromkeys(("start_time", "end_time"), fallen["time"])
            kinds = Labels(np.zeros(len(fallen), np.int64), ["overcome"])
            yield Rows(
                "incidents", {"kind": kinds, "subject": self._who(fallen["member"]), **times}
            )
        if len(news := events[events["kind"] == HEARS]):
            columns: dict[str, Any] = {
                "time": news["time"],
                "agent": self._who(news["member"]),
                "message": Labels(news["what"], self.crowds.messages),
                "source": self._who(news["source"]),
            }
            yield Rows("news", columns)

    def closing_rows(self, end: int, tile_of: NDArray[np.int32]) -> Iterator[Rows]:
        """The last rows. Call it after `rows_before`, and after a sample at the next step."""
        numbers, ahead = self._places(self.samples, joined(self.events), tile_of)
        following = self.latest.copy()
        following[:, numbers[::-1]] = ahead[:, ::-1]  # of several for one member, the first stays
        inside = np.flatnonzero((self.latest[4] == 0) & (self.latest[0] < end))
        before, after = self.latest[:, inside], following[:, inside]
        share = ((end - before[0]) / np.maximum(after[0] - before[0], 1)).clip(max=1)
        places = before + (after - before) * share
        places[0], places[1], places[4] = end, np.where(share < 0.5, before[1], after[1]), 0
        yield from self._positions(inside, places)
        last = np.zeros(len(self.doing), EVENT)
        last["time"], last["member"], last["kind"] = end, np.arange(len(last)), GOES_OUT
        yield from self._activities(last)

    def going_on(self, end: int) -> Iterator[Rows]:
        """What each member is doing, as if that ended at `end`. Call it after `rows_before`."""
        if len(busy := np.flatnonzero(self.doing != NONE)):
            ends = np.full(len(busy), end)
            yield self._activity_rows(busy, self.doing[busy], self.since[busy], ends)

    def summary(self) -> dict[str, CrowdSummary]:
        found: dict[str, CrowdSummary] = {}
        first = 0
        for group in self.crowds.groups:
            gone_at, went_by = (a[first : first + group.size] for a in (self.gone_at, self.went_by))
            exits: dict[str, int] = {}
            for target, count in zip(*np.unique(went_by[went_by != NONE], return_counts=True)):  # noqa: B905
                name = self.crowds.targets[target]
                exits[name] = exits.get(name, 0) + int(count)
            found[group.name] = {
                "count": group.size,
                "left": sum(exits.values()),
                "overcome": int(((gone_at != NONE) & (went_by == NONE)).sum()),
                "last_out_s": int(gone_at[went_by != NONE].max()) / SECOND if exits else None,
                "exits": exits,
            }
            first += group.size
        return found

    def _who(self, numbers: NDArray[Any]) -> Labels:
        """The members' names as a column, with only the names needed, as each costs time."""
        needed, codes = np.unique(numbers, return_inverse=True)
        names = [self.crowds.names[number] for number in needed.tolist()]
        return Labels(np.where(numbers == NONE, NOTHING, codes), names)

    def _places(
        self, samples: list[Sample], events: Records, tile_of: NDArray[np.int32]
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Members' numbers and their places as in `latest`, in order of time.

        There is one for each sample, and one as a member comes in or leaves.
        """
        frame = self.crowds.rules.grid.frame
        events = events[np.isin(events["kind"], (COMES_IN, *_LEAVING))]
        leaves = events["kind"] != COMES_IN
        tiles = np.where(leaves, tile_of[events["member"]], events["what"])
        passing = [events["member"], frame.address(tiles)[0], *frame.centre(tiles)]
        number, floor, x, y = np.concatenate([*(places for _, places in samples), passing], axis=1)
        times = [np.full(places.shape[1], time) for time, places in samples]
        time = np.concatenate([*times, events["time"]])
        away = np.concatenate([np.zeros(len(time) - len(events)), leaves])
        order = time.argsort(kind="stable")
        return number[order].astype(np.int64), np.array([time, floor, x, y, away])[:, order]

    def _positions(self, numbers: NDArray[np.int64], places: NDArray[np.float64]) -> Iterator[Rows]:
        if len(numbers):
            self.latest[:, numbers] = places  # of several for one member, the last stays
            time, floor, x, y, away = places
            agent = Labels(numbers.astype(np.int32), self.crowds.names)
            columns: dict[str, Any] = {"time": time.astype(np.int64), "agent": agent}
            columns |= {"floor": floor, "x": x, "y": y, "away": away > 0}
            yield Rows("positions", columns | {"room": self.rooms.column(floor, x, y, away > 0)})

    def _activities(self, changes: Records) -> Iterator[Rows]:
        """The activities that these events end. Each ends what its member did before."""
        changes = changes[changes["member"].argsort(kind="stable")]
        member, end = changes["member"], changes["time"]
        after = np.where(changes["kind"] == ADOPTS, changes["what"], NONE)
        first = np.diff(member, prepend=NONE) != 0
        doing = np.where(first, self.doing[member], np.roll(after, 1))
        start = np.where(first, self.since[member], np.roll(end, 1))
        self.doing[member], self.since[member] = after, end
        kept = np.flatnonzero((doing != NONE) & (end > start))
        kept = kept[end[kept].argsort(kind="stable")]
        if len(kept):
            yield self._activity_rows(member[kept], doing[kept], start[kept], end[kept])

    def _activity_rows(
        self, member: NDArray[Any], doing: NDArray[Any], start: NDArray[Any], end: NDArray[Any]
    ) -> Rows:
        columns: dict[str, Any] = {
            "agent": self._who(member),
            "activity": Labels(doing, self.crowds.labels),
            "start_time": start,
            "end_time": end,
            "depth": np.zeros(len(member), np.int64),
            "category": Labels(doing, self.categories),
        }
        return Rows("activities", columns)
