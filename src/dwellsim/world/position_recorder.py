"""Writes the `positions` table: where each move starts, turns and ends."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.devs import Population
from dwellsim.messages.movement import AWAY, Itineraries, Movement, Segments
from dwellsim.messages.rows import Labels, Rows
from dwellsim.messages.sharing import shared
from dwellsim.space.layout import Layout
from dwellsim.space.segments import points_at
from dwellsim.world.rooms import RoomFinder

Column = NDArray[Any]


@shared
class _SharedNames(tuple[str, ...]):
    """A crowd has many names, so the copies of a simulation share them."""


class OuterDoorPassing(NamedTuple):
    """The moment at which someone leaves the building, or is back in it."""

    time: int
    subject: str
    outwards: bool


class PositionRecorder(Population):
    """The recorder of positions. Between two rows, an agent rests or moves at constant speed.

    Someone who passes an outer door is out, or back, from half-way, as they are for the sensors.
    """

    def __init__(self, name: str, agents: Sequence[str], layout: Layout) -> None:
        super().__init__(name)
        self.movement = self.input_port("movement", self._store)
        self.agents = _SharedNames(agents)
        self.rooms = RoomFinder(layout)
        self.itineraries = Itineraries(len(agents))
        self.caught_up = 0
        self.walked_m = np.zeros(len(agents))
        self.latest_row = np.full(len(agents), -1)  # its time
        self.is_away = np.zeros(len(agents), np.bool_)
        self.passings: list[OuterDoorPassing] = []

    def _store(self, now: int, movement: Movement) -> None:
        self.itineraries.add(now, movement)
        if self.itineraries.piling_up():
            self.catch_up()

    def catch_up(self) -> None:
        since, until, segments = self.caught_up, self.now, self.itineraries.current()
        start, end = segments["start"], segments["end"]
        passes = (segments["from_floor"] == AWAY) | (segments["to_floor"] == AWAY)
        stop = np.where(passes, (start + end + 1) // 2, end)
        starts = np.flatnonzero(segments["turns"] & (start >= since) & (start < until))
        ends = np.flatnonzero(segments["stops"] & (stop >= since) & (stop < until))
        agent, floor, x, y = (
            np.concatenate([segments[at_start][starts], segments[at_end][ends]])
            for at_start, at_end in (
                ("agent", "agent"),
                ("from_floor", "to_floor"),
                ("from_x", "to_x"),
                ("from_y", "to_y"),
            )
        )
        away = floor == AWAY
        floor[away] = segments["from_floor"][ends][away[len(starts) :]]
        self._write(np.concatenate([start[starts], stop[ends]]), agent, floor, x, y, away)
        lengths = _lengths_m(segments) * ((end >= since) & (end < until))
        self.walked_m += np.bincount(segments["agent"], lengths, len(self.agents))
        self.itineraries.forget(until)
        self.caught_up = until

    def take_passings(self) -> list[OuterDoorPassing]:
        """Those before now that have not been taken yet, in order of time."""
        if self.caught_up < self.now:
            self.catch_up()
        passings, self.passings = self.passings, []
        return passings

    def finish(self, end: int) -> None:
        """Give a last row to each who is in the middle of a move when the run ends."""
        segments = self.itineraries.current()
        floors = segments["from_floor"], segments["to_floor"]
        moves = (_lengths_m(segments) > 0) | (floors[0] != floors[1])
        moves &= (floors[0] != AWAY) & (floors[1] != AWAY)
        moves &= (segments["start"] < self.caught_up) & (self.latest_row[segments["agent"]] < end)
        cut = segments.compress(moves)
        share, floor, x, y = points_at(cut, end)
        self._write(np.full(len(cut), end), cut["agent"], floor, x, y, np.zeros(len(cut), np.bool_))
        self.walked_m[cut["agent"]] += _lengths_m(cut) * share

    def _write(
        self, time: Column, agent: Column, floor: Column, x: Column, y: Column, away: Column
    ) -> None:
        if len(time):
            order = np.lexsort((agent, time))
            time, agent, floor, x, y, away = (c[order] for c in (time, agent, floor, x, y, away))
            self.latest_row[agent] = time
            if away.any() or self.is_away[agent].any():
                self._note_passings(time, agent, away)
            who, room = Labels(agent, self.agents), self.rooms.column(floor, x, y, away)
            where = {"floor": floor, "x": x, "y": y, "away": away}
            self.hand_over(Rows("positions", {"time": time, "agent": who, **where, "room": room}))

    def _note_passings(self, time: Column, agent: Column, away: Column) -> None:
        """Find the rows at which `away` differs from the same agent's row before."""
        by_agent = agent.argsort(kind="stable")
        is_first = np.diff(agent[by_agent], prepend=-1) != 0
        before = np.where(is_first, self.is_away[agent[by_agent]], np.roll(away[by_agent], 1))
        for row in np.sort(by_agent[away[by_agent] != before]).tolist():
            name = self.agents[agent[row]]
            self.passings.append(OuterDoorPassing(int(time[row]), name, bool(away[row])))
        self.is_away[agent] = away  # of several for one agent, the last stays


def _lengths_m(segments: Segments) -> Column:
    across, down = segments["to_x"] - segments["from_x"], segments["to_y"] - segments["from_y"]
    lengths: Column = np.sqrt(across * across + down * down)
    return lengths
