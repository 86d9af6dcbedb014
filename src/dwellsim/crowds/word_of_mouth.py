"""The compiled loop by which people pass news on to those near them."""

import math

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled
from dwellsim.crowds import decisions
from dwellsim.crowds.state import HEARS, INSIDE, NONE, CrowdLog, CrowdRules, CrowdState
from dwellsim.space.tiles import MOVES, STRAIGHT


@compiled
def spread(
    rules: CrowdRules, state: CrowdState, log: CrowdLog, message: int, now: int
) -> NDArray[np.int64]:
    """Let those who act on `message` tell everyone in earshot.

    A voice goes where a person could walk on an unfurnished floor, but takes no stairs. The result
    has, for each tile, the member who is heard there, or NONE.
    """
    grid, members = rules.grid, state.members
    carries = np.zeros(len(grid.free), np.float32)  # how many tiles further
    teller = np.full(len(grid.free), NONE, np.int64)
    ahead = [0][:0]
    for number in range(len(members)):
        member = members[number]
        if member["presence"] == INSIDE and member["behaviour"] != NONE:
            behaviour, tile = rules.behaviours[member["behaviour"]], member["tile"]
            if behaviour["message"] == message and behaviour["tell"] > 0:
                carries[tile], teller[tile] = behaviour["tell"] / grid.frame.tile_m, number
                ahead.append(tile)
    done = 0
    while done < len(ahead):
        tile, done = ahead[done], done + 1
        for way in range(len(MOVES)):
            other = tile + MOVES[way][0] + MOVES[way][1] * grid.frame.columns
            left = carries[tile] - (1.0 if way < STRAIGHT else math.sqrt(2))
            if left < -1e-3 or not rules.unfurnished[tile] >> way & 1:
                continue
            if teller[other] == NONE or left > carries[other] + 1e-3:
                carries[other], teller[other] = left, teller[tile]
                ahead.append(other)
    for number in range(len(members)):
        member = members[number]
        source = teller[member["tile"]]
        if source != NONE and member["presence"] == INSIDE and not state.heard[number, message]:
            decisions.hear(rules, state, number, message, now)
            decisions.log_event(log, now, number, HEARS, message, source)
    return teller
