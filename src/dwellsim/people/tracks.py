"""Writes the `positions` table: where each move starts, turns and ends."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from dwellsim.devs import Population
from dwellsim.messages.movement import AWAY, Itineraries
from dwellsim.messages.rows import Labels, Rows

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Tracks(Population):
    """Between two rows of one agent, it moves in a straight line at constant speed, or rests."""

    def __init__(self, name: str, agents: Sequence[str]) -> None:
        super().__init__(name)
        self.movement = self.input_port("movement")
        self.agents = tuple(agents)
        self.itineraries = Itineraries(len(agents))
        self.caught_up = 0
        self.walked_m = np.zeros(len(agents))

    def external(self, elapsed: int, bag: "Bag") -> None:
        for movement in bag[self.movement]:
            self.itineraries.add(self.now, movement)
        if self.itineraries.piling_up():
            self.catch_up()

    def catch_up(self) -> None:
        since, until, segments = self.caught_up, self.now, self.itineraries.current()
        ended = (segments["end"] >= since) & (segments["end"] < until)
        starts = np.flatnonzero(
            segments["turns"] & (segments["start"] >= since) & (segments["start"] < until)
        )
        ends = np.flatnonzero(segments["stops"] & ended)
        time, agent, floor, x, y = (
            np.concatenate([segments[at_start][starts], segments[at_end][ends]])
            for at_start, at_end in (
                ("start", "end"),
                ("agent", "agent"),
                ("from_floor", "to_floor"),
                ("from_x", "to_x"),
                ("from_y", "to_y"),
            )
        )
        if len(time):
            order = np.lexsort((agent, time))
            away = floor == AWAY
            floor[away] = segments["from_floor"][ends][away[len(starts) :]]
            columns = {
                "time": time[order],
                "floor": floor[order],
                "x": x[order],
                "y": y[order],
                "away": away[order],
            }
            self.hand_over(
                Rows("positions", columns | {"agent": Labels(agent[order], self.agents)})
            )
        across, down = segments["to_x"] - segments["from_x"], segments["to_y"] - segments["from_y"]
        lengths = np.sqrt(across * across + down * down) * ended
        self.walked_m += np.bincount(segments["agent"], lengths, len(self.agents))
        self.itineraries.forget(until)
        self.caught_up = until
