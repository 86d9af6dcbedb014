"""What a crowd's members decide: how they react, which exit they take, and where they head."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, inlined, inner, uniform
from dwellsim.compiled.randomness import draw
from dwellsim.compiled.sampling import amount
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.crowds.state import (
    ADOPTS,
    GO,
    GONE,
    HEARS,
    INSIDE,
    LEAVE,
    NONE,
    STEP,
    CrowdLog,
    CrowdRules,
    CrowdState,
)
from dwellsim.space.paths import PathGrid, find_path
from dwellsim.space.tiles import MOVES, STRAIGHT

_VERY_FAR = 1e6  # the distance to a tile on another floor, and the cost of a forbidden exit
_THINKS_EVERY = 4  # steps
# Someone changes to another exit only if it takes under this share of the time, less these seconds.
_BETTER_SHARE, _BETTER_S = 0.9, 3.0
_QUEUE_TILES = 256  # queues are counted up to this distance from their exit


@inner
def log_event(log: CrowdLog, time: int, member: int, kind: int, what: int, source: int) -> None:
    event = log.events[log.filled[1]]
    event["time"], event["member"], event["kind"] = time, member, kind
    event["what"], event["source"] = what, source
    log.filled[1] += 1


@inner
def react(rules: CrowdRules, member: Any, behaviour: int, time: int) -> None:
    """Schedule a behaviour after its delay. Someone who is leaving never stops leaving."""
    latest = member["behaviour"] if member["next_behaviour"] == NONE else member["next_behaviour"]
    if behaviour in (NONE, latest) or member["presence"] == GONE:
        return
    due = time + amount(rules.behaviours[behaviour]["after"], draw(draw(member["key"], -1), time))
    if latest != NONE and rules.behaviours[latest]["movement"] == LEAVE:
        if rules.behaviours[behaviour]["movement"] != LEAVE:
            return
        due = min(due, member["next_at"])
    member["next_behaviour"], member["next_at"] = behaviour, due


@inner
def hear(rules: CrowdRules, state: CrowdState, number: int, message: int, time: int) -> None:
    member = state.members[number]
    if member["presence"] == INSIDE:
        state.heard[number, message] = True
        react(rules, member, rules.reactions[member["group"], message], time)


@bare
def hear_all(
    rules: CrowdRules, state: CrowdState, numbers: NDArray[np.int64], message: int, time: int
) -> None:
    for number in numbers:
        hear(rules, state, number, message, time)


@inner
def notice_danger(
    rules: CrowdRules, state: CrowdState, log: CrowdLog, number: int, danger: int, now: int
) -> None:
    member = state.members[number]
    member["alarmed"] = member["aware"] = True
    hear(rules, state, number, danger, now)
    log_event(log, now, number, HEARS, danger, NONE)


@inner
def adopt(rules: CrowdRules, state: CrowdState, log: CrowdLog, number: int, time: int) -> None:
    """Begin the behaviour that was scheduled."""
    member = state.members[number]
    behaviour = rules.behaviours[member["next_behaviour"]]
    member["behaviour"], member["next_behaviour"] = member["next_behaviour"], NONE
    member["next_at"], member["rests_until"] = FOREVER, time
    member["goal"] = member["aim"] = NONE
    member["target"] = behaviour["target"]
    member["aware"] |= behaviour["guided"]
    log_event(log, time, number, ADOPTS, member["behaviour"], NONE)


@inlined
def distance(rules: CrowdRules, state: CrowdState, member: Any, tile: int) -> float:
    """How many tiles this member would have left to walk from there."""
    if member["aim"] != NONE:
        return _straight_distance(rules.grid, tile, member["aim"])
    fields = state.safe_fields if member["aware"] else rules.fields
    return float(fields[member["target"], tile])


@inlined
def _straight_distance(grid: PathGrid, tile: int, aim: int) -> float:
    columns, rows = grid.frame.columns, grid.frame.rows
    line, aim_line = tile // columns, aim // columns
    if grid.frame.floors > 1 and line // rows != aim_line // rows:
        return _VERY_FAR
    across = aim - tile - (aim_line - line) * columns
    return math.sqrt(across**2 + (aim_line - line) ** 2)


@inner
def count_queues(rules: CrowdRules, state: CrowdState, queues: NDArray[np.int64]) -> None:
    """For each exit and distance, count those who have chosen it and are at most that far."""
    for target in range(len(queues)):
        for far in range(_QUEUE_TILES):
            queues[target, far] = 0
    for number in range(len(state.members)):
        member = state.members[number]
        if member["presence"] == INSIDE and member["target"] != NONE:
            queues[member["target"], _place_in_queue(rules, member, member["target"])] += 1
    for target in range(len(queues)):
        for far in range(1, _QUEUE_TILES):
            queues[target, far] += queues[target, far - 1]


def no_queues(targets: int) -> NDArray[np.int64]:
    return np.zeros((targets, _QUEUE_TILES), np.int64)


@inlined
def _place_in_queue(rules: CrowdRules, member: Any, target: int) -> int:
    return int(min(rules.fields[target, member["tile"]], _QUEUE_TILES - 1))


@inlined
def reconsiders_exit(number: int, now: int) -> bool:
    return (number + now // STEP) % _THINKS_EVERY == 0


@inner
def choose_exit(
    rules: CrowdRules, state: CrowdState, queues: NDArray[np.int64], member: Any
) -> None:
    """Choose the quickest exit. Its time is that of the walk or the queue, whichever is longer.

    If all the exits that they were given are cut off, they take any other.
    """
    fields = state.safe_fields if member["aware"] else rules.fields
    chosen, best, least = member["target"], NONE, np.inf
    for target in range(len(rules.flows)):
        if rules.flows[target]:
            walk = fields[target, member["tile"]] * rules.grid.frame.tile_m / member["speed"]
            wait = queues[target, _place_in_queue(rules, member, target)] / rules.flows[target]
            seconds = max(walk, wait) + walk / 10
            if target == chosen:
                seconds = seconds * _BETTER_SHARE - _BETTER_S
            if not rules.ways_out[member["behaviour"], target]:
                seconds += _VERY_FAR
            if seconds < least:
                best, least = target, seconds
    if best != chosen:
        member["target"] = best
        for target, change in ((best, 1), (chosen, -1)):
            if target != NONE and chosen != NONE:
                for far in range(_place_in_queue(rules, member, target), _QUEUE_TILES):
                    queues[target, far] += change


@inner
def roam(rules: CrowdRules, state: CrowdState, member: Any, time: int) -> None:
    """Once in their target area, pick a point in it. Once at that point, rest."""
    target, tile = member["target"], member["tile"]
    if member["goal"] == NONE and rules.fields[target, tile] == 0:
        key, count = draw(member["key"], time), rules.first[target + 1] - rules.first[target]
        goal = rules.tiles[rules.first[target] + int(uniform(key, 0) * count)]
        member["goal"] = goal if rules.region[goal] == rules.region[tile] else tile
        member["aim"] = NONE
        if member["goal"] == tile:  # there is no walk, so the rest has to take some time
            return begin_rest(rules, member, time + STEP)
    if member["goal"] == tile:
        begin_rest(rules, member, time)
    elif member["goal"] != NONE and member["aim"] in (NONE, tile):
        choose_aim(rules, state, member)
    return None


@inner
def begin_rest(rules: CrowdRules, member: Any, time: int) -> None:
    behaviour = rules.behaviours[member["behaviour"]]
    pause = amount(behaviour["pause"], draw(draw(member["key"], -2), time))
    stays = behaviour["movement"] == GO and rules.fields[member["target"], member["tile"]] == 0
    stays = stays and not rules.in_door[member["tile"]]  # where they would keep others out
    member["rests_until"] = FOREVER if stays else time + max(pause, 1)
    member["goal"] = member["aim"] = NONE


@inner
def choose_aim(rules: CrowdRules, state: CrowdState, member: Any) -> None:
    """Aim at the furthest point on the way to their goal that they can walk straight to."""
    grid, tile, path = rules.grid, member["tile"], state.search.path
    member["aim"] = member["goal"]
    if not _is_clear(grid, tile, member["goal"]):
        count = find_path(grid, state.search, tile, member["goal"], 0.0, member["key"])
        nth = 1
        while nth + 1 < count and _is_clear(grid, tile, path[nth + 1]):
            nth += 1
        member["aim"] = path[nth]


@inner
def _is_clear(grid: PathGrid, tile: int, aim: int) -> bool:
    """Whether nothing is in the way of someone who always takes the move that gains most."""
    left = _straight_distance(grid, tile, aim)
    while 0 < left < _VERY_FAR:
        columns, best, most = grid.frame.columns, 0, 0.0
        across, down = aim % columns - tile % columns, aim // columns - tile // columns
        for way in range(len(MOVES)):
            gain = left - math.hypot(across - MOVES[way][0], down - MOVES[way][1])
            gain /= 1.0 if way < STRAIGHT else math.sqrt(2)
            if gain > most:
                best, most = way, gain
        other = tile + MOVES[best][0] + MOVES[best][1] * columns
        if not (grid.moves[tile] >> best & 1 and grid.free[other]):
            return False
        tile, left = other, _straight_distance(grid, other, aim)
    return left == 0
