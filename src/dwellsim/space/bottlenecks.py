"""How many people a second each door and flight of stairs lets through."""

import math
from itertools import count
from typing import NamedTuple, Self

import numpy as np

from dwellsim.core.units import SECOND
from dwellsim.messages.movement import Segments
from dwellsim.messages.sharing import shared
from dwellsim.space.doors import NO_DOOR, Doorways
from dwellsim.space.layout import Layout
from dwellsim.space.segments import tiles_at_ends
from dwellsim.space.tiles import Tiles

#: People a second for each metre of width, from IMO MSC.1/Circ.1533. That of stairs lies between
#: its figures for going up and going down.
DOOR_FLOW, STAIR_FLOW = 1.3, 1.0


def door_flows(layout: Layout) -> dict[str, float]:
    """People a second, for each door."""
    gaps = (wall for wall in reversed(layout.walls) if wall.kind == "door")
    widths = {gap.name: math.dist(gap.start, gap.end) for gap in gaps}
    return {name: DOOR_FLOW * widths[name] for name in layout.doors}


@shared
class Bottlenecks(NamedTuple):
    """The doors and stairs of a plan.

    A door has the number of its fixture. Each direction of a flight has one above all of those.
    """

    #: The inner doors and the flights, by the steps that lead through them.
    ways: Doorways
    #: The least time from one person to the next, in microseconds.
    headways: dict[int, int]
    #: The tiles from which each is entered.
    tiles: dict[int, Tiles]
    #: The outer doors, by each of their tiles.
    exits: dict[int, int]

    @classmethod
    def of(cls, doorways: Doorways) -> Self:
        plan = doorways.plan
        headways, tiles = {}, {}
        flights: list[tuple[int, int]] = []
        for name, flow in door_flows(plan.layout).items():
            door = plan.fixtures.numbers["door", name]
            headways[door], tiles[door] = round(SECOND / flow), plan.layout.doors[name]
        numbering = count(len(plan.fixtures))
        for flight in plan.layout.stairs.values():
            for lanes in flight.lanes():
                number = next(numbering)
                headways[number] = round(SECOND / (STAIR_FLOW * flight.width_m))
                tiles[number] = np.array([origin for origin, _ in lanes])
                flights += [(origin * plan.frame.size + end, number) for origin, end in lanes]
        steps, numbers = np.hstack([doorways[1:], np.array(flights, np.int64).reshape(-1, 2).T])
        order = steps.argsort(kind="stable")
        outer = (number for number, each in enumerate(plan.fixtures) if each.kind == "exit")
        exits = {tile: door for door in outer for tile in tiles[door].tolist()}
        return cls(Doorways(plan, steps[order], numbers[order]), headways, tiles, exits)

    def on_the_way(self, segments: Segments) -> list[tuple[int, int]]:
        """The time at which each is entered, and its number."""
        numbers = self.ways.between(*tiles_at_ends(segments, self.ways.plan.frame))
        steps = (numbers != NO_DOOR).nonzero()[0]
        found = list(zip(segments["start"][steps].tolist(), numbers[steps].tolist(), strict=True))
        # A door in a thick wall is entered once, though it has two faces.
        return [
            each
            for n, each in enumerate(found)
            if not n or each[1] != found[n - 1][1] or steps[n] - steps[n - 1] > 2
        ]
