"""How many people a second each door and flight of stairs lets through."""

import math
from itertools import count
from typing import NamedTuple, Self

import numpy as np

from dwellsim.compiled import compiled
from dwellsim.compiled.bisection import find_sorted
from dwellsim.core.units import SECOND
from dwellsim.messages.movement import Segments
from dwellsim.messages.sharing import shared
from dwellsim.space.doors import NO_DOOR, Doorways, Integers
from dwellsim.space.layout import Layout
from dwellsim.space.segments import tile_under
from dwellsim.space.tiles import TileGrid, Tiles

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


@compiled
def on_the_way(
    segments: Segments, frame: TileGrid, steps: Integers, numbers: Integers
) -> list[tuple[int, int]]:
    """The time at which each bottleneck is entered, and its number. The arrays are of `ways`."""
    found, size = [], frame.floors * frame.rows * frame.columns
    latest, latest_at = NO_DOOR, 0
    for index in range(len(segments)):
        each = segments[index]
        origin = tile_under(frame, each["from_floor"], each["from_x"], each["from_y"])
        step = origin * size + tile_under(frame, each["to_floor"], each["to_x"], each["to_y"])
        place = find_sorted(steps, 0, len(steps), step)
        if place >= 0:
            # A door in a thick wall is entered once, though it has two faces.
            if numbers[place] != latest or index - latest_at > 2:
                found.append((each["start"], numbers[place]))
            latest, latest_at = numbers[place], index
    return found
