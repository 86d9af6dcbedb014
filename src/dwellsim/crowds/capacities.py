"""How many people a second each tile, door and flight of stairs lets through."""

import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.units import SECOND
from dwellsim.space import Plan
from dwellsim.space.bottlenecks import STAIR_FLOW, door_flows
from dwellsim.space.layout import NO_ROOM

#: People a second for each metre of width in the open: the most in the Jülich corridor experiments.
FLOW = 1.6
_ON_STAIRS_M2 = 2.0  # people on a square metre of a full flight

#: Microseconds from one person's arrival to the next's, by a straight move and by a slanted one.
HEADWAY = np.dtype([("straight", np.int64), ("slanted", np.int64)])
#: For each flight in each direction, in the order of the PathGrid.
FLIGHT = np.dtype([("headway", np.int64), ("holds", np.int64)])


class FlowCapacities(NamedTuple):
    """The limits on how quickly people pass through a plan's tiles, doors and stairs."""

    headways: NDArray[Any]
    flights: NDArray[Any]
    in_door: NDArray[np.bool_]
    #: People a second, for each door.
    door_flows: dict[str, float]


def flow_capacities(plan: Plan) -> FlowCapacities:
    layout, grid, tile_m = plan.layout, plan.grid, plan.frame.tile_m
    headways = np.empty(plan.frame.size, HEADWAY)
    headways["straight"] = SECOND / (FLOW * tile_m)
    headways["slanted"] = SECOND / (FLOW * tile_m / math.sqrt(2))  # those lanes are narrower

    flows, in_door = door_flows(layout), np.zeros(plan.frame.size, np.bool_)
    for name, tiles in layout.doors.items():
        sides = Counter(layout.room_of[tiles].tolist())
        outer = plan.fixtures[plan.fixtures.numbers["door", name]].kind == "exit"
        if len(sides) == 1 and not outer:  # both sides are in one room
            lanes = len(tiles) / 2
        else:
            lanes = max((n for room, n in sides.items() if room != NO_ROOM), default=len(tiles))
        in_door[tiles] = True
        headways[tiles] = round(lanes * SECOND / flows[name])

    flights = np.empty(len(grid.flight_to), FLIGHT)
    for stairs in layout.stairs.values():
        lanes_up, lanes_down = stairs.lanes()
        clear = sum(bool(grid.free[origin] and grid.free[end]) for origin, end in lanes_up)
        width = stairs.width_m / max(clear, 1)
        headway = round(SECOND / (STAIR_FLOW * width))
        for origin, end in lanes_up + lanes_down:
            if not stairs.beside:  # a row of lanes is also floor that people cross
                headways[origin] = headway
            for flight in range(*grid.first_flight[origin : origin + 2]):
                if grid.flight_to[flight] == end:
                    flights[flight] = headway, math.ceil(_ON_STAIRS_M2 * width * stairs.length_m)
    return FlowCapacities(headways, flights, in_door, flows)
