"""Finds how long the members of crowds stand in the queue of each door and flight of stairs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, inner
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.crowds.state import INSIDE, NONE, STEP, CrowdState
from dwellsim.messages.movement import AWAY, Segments
from dwellsim.messages.records import Records, record
from dwellsim.space.bottlenecks import Bottlenecks
from dwellsim.space.hazard_map import BLOCKED_PACE
from dwellsim.space.segments import tile_under
from dwellsim.space.tiles import TileGrid
from dwellsim.world.queues import QueueRecorder

Integers = NDArray[np.int64]

#: A member could have walked on from `free_from`. They have been in a queue since `joined`, unless
#: that is NONE, and were last held up until `slowed`.
_WALKER = record(int64="free_from joined slowed")
#: Someone who walks freely for this long has left the queue.
_FREE_AGAIN = 5 * SECOND
#: Less than this is the give and take of any walk among others.
_SHORTEST_WAIT = SECOND


class WaitFinder:
    """The follower of the members' moves, which finds their waits.

    A member joins a queue when they fall below half their own speed. It is the queue of the next
    door or stairs that they pass.
    """

    def __init__(
        self, bottlenecks: Bottlenecks, first_agent: int, members: int, recorder: QueueRecorder
    ) -> None:
        self.bottlenecks, self.first_agent, self.recorder = bottlenecks, first_agent, recorder
        self.walkers = np.zeros(members, _WALKER)
        self.walkers["joined"], self.walkers["free_from"] = NONE, FOREVER

    def follow(self, state: CrowdState, segments: Segments, now: int) -> None:
        """Take the moves of the step that begins `now`."""
        ways, exits = self.bottlenecks.ways, self.bottlenecks.exits
        crowd = state.members, state.pace, self.walkers, self.first_agent
        for wait in _waits(*crowd, segments, ways.plan.frame, ways.steps, ways.doors, now).tolist():
            bottleneck, tile, since, until = wait
            if bottleneck != NONE or (bottleneck := exits.get(tile, NONE)) != NONE:
                self.recorder.add(bottleneck, since, until)

    def finish(self, state: CrowdState, end: int) -> None:
        """Whoever is still waiting is in the queue of the nearest bottleneck on their floor."""
        walkers, frame = self.walkers, self.bottlenecks.ways.plan.frame
        since = np.where(walkers["joined"] == NONE, walkers["free_from"], walkers["joined"])
        waiting = (state.members["presence"] == INSIDE) & (since <= end - _FREE_AGAIN)
        if not (self.bottlenecks.tiles and waiting.any()):
            return
        numbers, entrances = zip(*self.bottlenecks.tiles.items(), strict=True)
        places = np.array(frame.address(np.array([each[len(each) // 2] for each in entrances])))
        for tile, joined in zip(state.members["tile"][waiting], since[waiting], strict=True):
            floors, across, down = places - np.array(frame.address(tile))[:, None]
            distances = np.where(floors, np.inf, np.hypot(across, down))
            if distances.min() < np.inf:
                self.recorder.add(numbers[distances.argmin()], int(joined), end)


@compiled
def _waits(
    members: Records,
    pace: NDArray[np.float32],
    walkers: Records,
    first_agent: int,
    segments: Segments,
    frame: TileGrid,
    steps: Integers,
    bottlenecks: Integers,
    now: int,
) -> Integers:
    """Rows of the bottleneck, tile, start and end of each wait. A way out has only a tile."""
    found, count = np.empty((len(segments), 4), np.int64), 0
    for row in range(len(segments)):
        move = segments[row]
        number = move["agent"] - first_agent
        walker, leaves = walkers[number], move["to_floor"] == AWAY
        metres = math.hypot(move["to_x"] - move["from_x"], move["to_y"] - move["from_y"])
        on_the_level = move["from_floor"] == move["to_floor"]
        if move["from_floor"] == AWAY or (on_the_level and metres == 0):
            continue
        tile = tile_under(frame, move["from_floor"], move["from_x"], move["from_y"])
        lasts = move["end"] - move["start"]
        if on_the_level:
            lasts = metres / (members[number]["speed"] * max(pace[tile], BLOCKED_PACE)) * SECOND
        _note_move(walker, move["start"], move["end"], lasts)
        if walker["joined"] == NONE:
            continue
        step = tile * len(pace) + tile_under(frame, move["to_floor"], move["to_x"], move["to_y"])
        place = np.searchsorted(steps, step)
        if leaves or steps[place] == step:
            if move["start"] - walker["joined"] >= _SHORTEST_WAIT:
                found[count, 0], found[count, 1] = NONE if leaves else bottlenecks[place], tile
                found[count, 2], found[count, 3] = walker["joined"], move["start"]
                count += 1
            walker["joined"] = NONE
    for number in range(len(members)):
        if members[number]["target"] == NONE or members[number]["rests_until"] > now + STEP:
            walkers[number]["joined"], walkers[number]["free_from"] = NONE, FOREVER
        elif members[number]["presence"] == INSIDE and walkers[number]["free_from"] == FOREVER:
            walkers[number]["free_from"] = now + STEP
    return found[:count]


@inner
def _note_move(walker: Any, start: int, end: int, unhindered: float) -> None:
    began, walker["free_from"] = min(walker["free_from"], start), end
    if end - began > 2 * unhindered:
        walker["slowed"] = end
        if walker["joined"] == NONE:
            walker["joined"] = began
    elif start - walker["slowed"] > _FREE_AGAIN:
        walker["joined"] = NONE
