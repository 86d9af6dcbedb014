"""What a crowd's members decide: how they react, which exit they take, and where they head."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, draw, inner, uniform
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

_UPSTAIRS = 1e6  # tiles; how far a tile on another floor counts as
_THINKS_EVERY = 4  # steps
# Someone changes to another exit only for this share of the time, less these seconds.
_BETTER_SHARE, _BETTER_S = 0.9, 3.0
_QUEUE_TILES = 256  # queues are counted up to this distance from their exit


@inner
def note(log: CrowdLog, time: int, member: int, kind: int, what: int, source: int) -> None:
    event = log.events[log.filled[1]]
    event["time"], event["member"], event["kind"] = time, member, kind
    event["what"], event["source"] = what, source
    log.filled[1] += 1


@inner
def react(rules: CrowdRules, member: Any, conduct: int, time: int) -> None:
    """Take up a conduct after its delay. Nothing turns someone back from leaving."""
    latest = member["conduct"] if member["next_conduct"] == NONE else member["next_conduct"]
    if conduct in (NONE, latest) or member["presence"] == GONE:
        return
    due = time + amount(rules.conducts[conduct]["after"], draw(draw(member["key"], -1), time))
    if latest != NONE and rules.conducts[latest]["movement"] == LEAVE:
        if rules.conducts[conduct]["movement"] != LEAVE:
            return
        due = min(due, member["next_at"])
    member["next_conduct"], member["next_at"] = conduct, due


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
def take_fright(
    rules: CrowdRules, state: CrowdState, log: CrowdLog, number: int, danger: int, now: int
) -> None:
    member = state.members[number]
    member["alarmed"] = member["aware"] = True
    hear(rules, state, number, danger, now)
    note(log, now, number, HEARS, danger, NONE)


@inner
def adopt(rules: CrowdRules, state: CrowdState, log: CrowdLog, number: int, time: int) -> None:
    member = state.members[number]
    conduct = rules.conducts[member["next_conduct"]]
    member["conduct"], member["next_conduct"] = member["next_conduct"], NONE
    member["next_at"], member["rests_until"] = FOREVER, time
    member["goal"] = member["aim"] = NONE
    member["target"] = conduct["target"]
    member["aware"] |= conduct["guided"]
    note(log, time, number, ADOPTS, member["conduct"], NONE)


@inner
def distance(rules: CrowdRules, state: CrowdState, member: Any, tile: int) -> float:
    """How many tiles this member would have left to walk from there."""
    if member["aim"] != NONE:
        return _as_the_crow_flies(rules.grid, tile, member["aim"])
    fields = state.safe_fields if member["aware"] else rules.fields
    return float(fields[member["target"], tile])


@inner
def _as_the_crow_flies(grid: PathGrid, tile: int, aim: int) -> float:
    columns, rows = grid.frame.columns, grid.frame.rows
    line, aim_line = tile // columns, aim // columns
    if grid.frame.floors > 1 and line // rows != aim_line // rows:
        return _UPSTAIRS
    across = aim - tile - (aim_line - line) * columns
    return math.sqrt(across**2 + (aim_line - line) ** 2)


@inner
def count_queues(rules: CrowdRules, state: CrowdState, queues: NDArray[np.int64]) -> None:
    """For each exit and distance, how many of those who have chosen it are that near."""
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


@inner
def _place_in_queue(rules: CrowdRules, member: Any, target: int) -> int:
    return int(min(rules.fields[target, member["tile"]], _QUEUE_TILES - 1))


@inner
def thinks_again(number: int, now: int) -> bool:
    return (number + now // STEP) % _THINKS_EVERY == 0


@inner
def choose_exit(
    rules: CrowdRules, state: CrowdState, queues: NDArray[np.int64], member: Any
) -> None:
    """The quickest way out, by the walk or by the queue, whichever takes longer.

    If all the ways that they were given are cut off, any other will do.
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
            if not rules.ways_out[member["conduct"], target]:
                seconds += _UPSTAIRS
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
    """In the area that they made for, pick a point; at that point, rest."""
    target, tile = member["target"], member["tile"]
    if member["goal"] == NONE and rules.fields[target, tile] == 0:
        key, count = draw(member["key"], time), rules.first[target + 1] - rules.first[target]
        goal = rules.tiles[rules.first[target] + int(uniform(key, 0) * count)]
        member["goal"] = goal if rules.region[goal] == rules.region[tile] else tile
        member["aim"] = NONE
        if member["goal"] == tile:  # with no walk to take time, a rest must
            return settle(rules, member, time + STEP)
    if member["goal"] == tile:
        settle(rules, member, time)
    elif member["goal"] != NONE and member["aim"] in (NONE, tile):
        take_aim(rules, state, member)
    return None


@inner
def settle(rules: CrowdRules, member: Any, time: int) -> None:
    conduct = rules.conducts[member["conduct"]]
    pause = amount(conduct["pause"], draw(draw(member["key"], -2), time))
    stays = conduct["movement"] == GO and rules.fields[member["target"], member["tile"]] == 0
    stays = stays and not rules.in_door[member["tile"]]  # where they would keep others out
    member["rests_until"] = FOREVER if stays else time + max(pause, 1)
    member["goal"] = member["aim"] = NONE


@inner
def take_aim(rules: CrowdRules, state: CrowdState, member: Any) -> None:
    """The furthest point on the way to their goal to which they can walk straight."""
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
    left = _as_the_crow_flies(grid, tile, aim)
    while 0 < left < _UPSTAIRS:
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
        tile, left = other, _as_the_crow_flies(grid, other, aim)
    return left == 0
