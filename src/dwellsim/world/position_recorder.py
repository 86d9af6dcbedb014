"""Writes the `positions` table: where each move starts, turns and ends."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.devs import Population
from dwellsim.messages.movement import AWAY, Itineraries, Segments
from dwellsim.messages.rows import Labels, Rows
from dwellsim.messages.sharing import shared
from dwellsim.space.segments import points_at

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

Column = NDArray[Any]


@shared
class _SharedNames(tuple[str, ...]):
    """A crowd has many names, so the copies of a simulation share them."""


class PositionRecorder(Population):
    """The recorder of positions. Between two rows, an agent rests or moves at constant speed.

    Someone who passes an outer door is out, or back, from half-way, as they are for the sensors.
    """

    def __init__(self, name: str, agents: Sequence[str]) -> None:
        super().__init__(name)
        self.movement = self.input_port("movement")
        self.agents = _SharedNames(agents)
        self.itineraries = Itineraries(len(agents))
        self.caught_up = 0
        self.walked_m = np.zeros(len(agents))
        self.latest_row = np.full(len(agents), -1)  # its time

    def external(self, elapsed: int, bag: "Bag") -> None:
        for movement in bag[self.movement]:
            self.itineraries.add(self.now, movement)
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
            given = {"time": time, "floor": floor, "x": x, "y": y, "away": away}
            columns = {name: column[order] for name, column in given.items()}
            self.latest_row[agent[order]] = columns["time"]
            self.hand_over(
                Rows("positions", columns | {"agent": Labels(agent[order], self.agents)})
            )


def _lengths_m(segments: Segments) -> Column:
    across, down = segments["to_x"] - segments["from_x"], segments["to_y"] - segments["from_y"]
    lengths: Column = np.sqrt(across * across + down * down)
    return lengths
