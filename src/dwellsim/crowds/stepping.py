"""The compiled loop that moves a crowd on by one step.

A tile holds one person, and is entered at most once in its headway. That alone makes people slow
down when dense, and queue at doors.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, compiled, inlined, inner, uniform
from dwellsim.compiled.randomness import draw
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.crowds import decisions
from dwellsim.crowds.state import (
    COMES_IN,
    COMING,
    GOES_OUT,
    GONE,
    INSIDE,
    IS_OVERCOME,
    LEAVE,
    NONE,
    STAND,
    STEP,
    CrowdLog,
    CrowdRules,
    CrowdState,
)
from dwellsim.messages.movement import AWAY
from dwellsim.space.hazard_map import BLOCKED_PACE
from dwellsim.space.segments import fill_segment, position_of
from dwellsim.space.tiles import MOVES, STRAIGHT

_SWEEPS = 4  # how often in a step someone who is held up looks for a gap
_LEAST_GAIN = 1e-3  # tiles
_PATIENCE = 2 * SECOND  # before squeezing past someone who is not coming the other way
_GIVES_UP = 6 * SECOND  # on a waypoint
_SQUEEZE = 1_500_000  # microseconds in which two people pass each other
_MOST_BLOCKED_STEPS = 10  # after more steps on blocked tiles, someone is overcome
_FIDGET_CHANCE = 1 / 25  # the chance of a small movement in a step spent still
_FIDGET = STEP // 2  # how long that lasts, so that it ends within its step


def most_segments(speeds: NDArray[np.float64], tile_m: float) -> int:
    return int(np.ceil(speeds * STEP / SECOND / tile_m).sum()) + 2 * len(speeds)


@bare
def step(
    rules: CrowdRules,
    state: CrowdState,
    log: CrowdLog,
    queues: NDArray[np.int64],
    alarming: NDArray[np.bool_],
    now: int,
) -> None:
    """Move everyone on by one step, and log the moves that begin in it.

    `alarming` marks the tiles on which people notice danger, which is the last of the messages.
    """
    members, count = state.members, len(state.members)
    decisions.count_queues(rules, state, queues)
    for number in range(count):
        member = members[number]
        if member["presence"] == INSIDE:
            if alarming[member["tile"]] and not member["alarmed"]:
                decisions.notice_danger(rules, state, log, number, state.heard.shape[1] - 1, now)
            member["blocked_steps"] += state.pace[member["tile"]] == 0
            if member["blocked_steps"] > _MOST_BLOCKED_STEPS and member["ready"] < now + STEP:
                time = max(now, member["ready"])
                _take_outside(rules, state, log, number, time, time + 1)
                decisions.log_event(log, time, number, IS_OVERCOME, NONE, NONE)
            elif _movement_of(rules, member) == LEAVE and decisions.reconsiders_exit(number, now):
                decisions.choose_exit(rules, state, queues, member)

    for begin in range(now, now + STEP, STEP // _SWEEPS):
        end, key = begin + STEP // _SWEEPS, draw(members[0]["key"], -3 - begin)
        first, backwards = int(uniform(key, 0) * count), uniform(key, 1) < 0.5
        for nth in range(first, first + count):  # so that nobody always comes first
            number = nth if nth < count else nth - count
            number = count - 1 - number if backwards else number
            member = members[number]
            if member["presence"] == COMING and member["next_at"] >= end:
                continue
            while member["presence"] != GONE and member["ready"] < end:
                if not _act(rules, state, log, queues, number, max(begin, member["ready"]), end):
                    break

    for number in range(count):
        member = members[number]
        still = member["presence"] == INSIDE and member["ready"] <= now
        chance = uniform(draw(member["key"], -4), now) if still else 1.0
        if chance < _FIDGET_CHANCE:
            # At a random moment, or else all motion sensors would report at once.
            start = now + int(chance / _FIDGET_CHANCE * _FIDGET)
            _log(rules, log, number, member["tile"], member["tile"], start, start + _FIDGET)


@inlined
def _movement_of(rules: CrowdRules, member: Any) -> int:
    behaviour = member["behaviour"]
    return STAND if behaviour == NONE else rules.behaviours[behaviour]["movement"]


@inlined
def _act(
    rules: CrowdRules,
    state: CrowdState,
    log: CrowdLog,
    queues: NDArray[np.int64],
    number: int,
    time: int,
    end: int,
) -> bool:
    """Begin one move at `time` or later. Return False if none can begin before `end`."""
    member = state.members[number]
    if member["next_at"] < end:
        time = max(time, member["next_at"])
        if member["presence"] == COMING:
            return _come_in(rules, state, log, number, time)
        decisions.adopt(rules, state, log, number, time)
        if _movement_of(rules, member) == LEAVE:
            decisions.choose_exit(rules, state, queues, member)
    if member["target"] == NONE or member["rests_until"] >= end:
        return False
    time = max(time, member["rests_until"])
    if _movement_of(rules, member) != LEAVE:
        decisions.roam(rules, state, member, time)
        if member["rests_until"] > time:
            return True
    elif rules.fields[member["target"], member["tile"]] == 0:
        return _go_out(rules, state, log, number, time, end)
    return _walk(rules, state, log, number, time, end)


@inlined
def _walk(
    rules: CrowdRules, state: CrowdState, log: CrowdLog, number: int, time: int, end: int
) -> bool:
    """Take the free move that gains most distance for its time, or else pass someone."""
    grid, member = rules.grid, state.members[number]
    tile = member["tile"]
    left, pace = decisions.distance(rules, state, member, tile), state.pace[tile]
    stride = grid.frame.tile_m / (member["speed"] * max(pace, BLOCKED_PACE)) * SECOND
    best, best_way, best_start, best_end, best_rate = NONE, NONE, 0, 0, 0.0
    blocker, blocked_gain, has_a_way = NONE, 0.0, False
    for way in range(len(MOVES)):
        other = tile + MOVES[way][0] + MOVES[way][1] * grid.frame.columns
        if not (grid.moves[tile] >> way & 1 and grid.free[other]) or state.pace[other] == 0 < pace:
            continue
        gain = left - decisions.distance(rules, state, member, other)
        if not gain > _LEAST_GAIN:
            continue
        has_a_way, there, slanted = True, state.tiles[other], way >= STRAIGHT
        if there["occupant"] != NONE:
            if not slanted and gain > blocked_gain:
                blocker, blocked_gain = there["occupant"], gain
            continue
        start = max(time, there["left"])
        if slanted and _crossed_until(rules, state, tile, way) > start:
            continue
        headway = rules.headways[other]["slanted"] if slanted else rules.headways[other]["straight"]
        arrival = start + round(stride * (math.sqrt(2) if slanted else 1.0))
        arrival = max(arrival, there["cleared"], there["entered"] + headway)
        if gain / (arrival - time) > best_rate:
            best, best_way, best_start, best_end = other, way, start, arrival
            best_rate = gain / (arrival - time)

    for flight in range(grid.first_flight[tile], grid.first_flight[tile + 1]):
        other, length = grid.flight_to[flight], grid.flight_tiles[flight]
        gain = left - decisions.distance(rules, state, member, other)
        if gain > 0.9 * length and not state.pace[other] == 0 < pace:
            return _take_stairs(rules, state, log, number, flight, time, end, stride * length)
    if best != NONE:
        if best_way >= STRAIGHT:
            _cross(rules, state, tile, best_way, best_end)
        vacate(state, number, best_start, best_end)
        _move(rules, state, log, number, best, best_start, best_end)
        return True
    if member["goal"] != NONE:
        if time - max(member["ready"], member["rests_until"]) > _GIVES_UP:
            decisions.begin_rest(rules, member, time)
        elif not has_a_way:
            decisions.choose_aim(rules, state, member)
    return blocker != NONE and _pass(rules, state, log, number, blocker, blocked_gain, time, end)


@inlined
def _pass(
    rules: CrowdRules,
    state: CrowdState,
    log: CrowdLog,
    number: int,
    blocker: int,
    gain: float,
    time: int,
    end: int,
) -> bool:
    """Swap places with the blocker, if the two gain on the whole. So nobody is stuck for good."""
    member, other = state.members[number], state.members[blocker]
    if other["ready"] >= end or member["flight"] != NONE:
        return False
    here, there, theirs = member["tile"], other["tile"], 0.0
    if other["target"] != NONE and other["rests_until"] < end:
        theirs = decisions.distance(rules, state, other, there)
        theirs = 0.0 if theirs == np.inf else theirs - decisions.distance(rules, state, other, here)
    waited = time - max(member["ready"], member["rests_until"]) >= _PATIENCE
    if not (theirs > _LEAST_GAIN or (waited and gain + theirs > 0.2)):
        return False
    if state.pace[here] == 0 < state.pace[there] or member["goal"] == there:
        return False
    start = max(time, other["ready"])
    slower = min(member["speed"], other["speed"])
    arrival = start + max(_SQUEEZE, round(rules.grid.frame.tile_m / slower * SECOND))
    _move(rules, state, log, number, there, start, arrival)
    _move(rules, state, log, blocker, here, start, arrival)
    if other["rests_until"] == FOREVER:  # and may now be outside the place that they went to
        decisions.begin_rest(rules, other, arrival)
    return True


@inlined
def _corner(rules: CrowdRules, state: CrowdState, tile: int, way: int) -> Any:
    """The upper left of the four tiles between which a slanted move passes."""
    dx, dy = MOVES[way]
    return state.tiles[tile + min(dx, 0) + min(dy, 0) * rules.grid.frame.columns]


@inlined
def _crossed_until(rules: CrowdRules, state: CrowdState, tile: int, way: int) -> Any:
    corner = _corner(rules, state, tile, way)
    return corner["rising"] if MOVES[way][0] == MOVES[way][1] else corner["falling"]


@inlined
def _cross(rules: CrowdRules, state: CrowdState, tile: int, way: int, until: int) -> None:
    corner = _corner(rules, state, tile, way)
    if MOVES[way][0] == MOVES[way][1]:
        corner["falling"] = until
    else:
        corner["rising"] = until


@inner
def _take_stairs(
    rules: CrowdRules,
    state: CrowdState,
    log: CrowdLog,
    number: int,
    flight: int,
    time: int,
    end: int,
    lasts: float,
) -> bool:
    """Step onto a flight. A member holds no tile until they step off its far end."""
    member, limits = state.members[number], rules.flights[flight]
    here = state.tiles[member["tile"]]
    start = max(time, here["opens"])
    if start >= end or state.on_flight[flight] >= limits["holds"]:
        return False
    here["opens"] = start + limits["headway"]
    vacate(state, number, start, start)
    state.on_flight[flight] += 1
    member["flight"] = flight
    _go(rules, log, member, number, rules.grid.flight_to[flight], start, start + round(lasts))
    return True


@inner
def _go_out(
    rules: CrowdRules, state: CrowdState, log: CrowdLog, number: int, time: int, end: int
) -> bool:
    member = state.members[number]
    here = state.tiles[member["tile"]]
    start = max(time, here["opens"])
    if start < end:
        here["opens"] = start + rules.headways[member["tile"]]["straight"]
        out = start + round(rules.grid.frame.tile_m / 2 / member["speed"] * SECOND)
        # They count as outside from half-way, which is when they reach the door.
        _take_outside(rules, state, log, number, start, 2 * out - start)
        decisions.log_event(log, out, number, GOES_OUT, member["target"], NONE)
    return False


@inner
def _come_in(rules: CrowdRules, state: CrowdState, log: CrowdLog, number: int, time: int) -> bool:
    member = state.members[number]
    tile = member["tile"]
    there = state.tiles[tile]
    start = max(time, there["cleared"])
    if there["occupant"] != NONE or start > time or state.pace[tile] == 0:
        return False
    arrival = start + round(rules.grid.frame.tile_m / member["speed"] * SECOND)
    arrival = max(arrival, there["entered"] + rules.headways[tile]["straight"])
    _move(rules, state, log, number, tile, start, arrival)
    log.segments[log.filled[0] - 1]["from_floor"] = AWAY
    member["presence"] = INSIDE
    decisions.log_event(log, start, number, COMES_IN, tile, NONE)
    return True


@inner
def _take_outside(
    rules: CrowdRules, state: CrowdState, log: CrowdLog, number: int, start: int, end: int
) -> None:
    member = state.members[number]
    vacate(state, number, start, end)
    _go(rules, log, member, number, member["tile"], start, end)
    log.segments[log.filled[0] - 1]["to_floor"] = AWAY
    member["presence"] = GONE


@inlined
def vacate(state: CrowdState, number: int, start: int, end: int) -> None:
    """Free the member's tile or flight, for a move that lasts from `start` to `end`."""
    member = state.members[number]
    if member["flight"] == NONE:
        here = state.tiles[member["tile"]]
        here["occupant"], here["left"], here["cleared"] = NONE, start, end
    else:
        state.on_flight[member["flight"]] -= 1
        member["flight"] = NONE


@inlined
def _move(
    rules: CrowdRules,
    state: CrowdState,
    log: CrowdLog,
    number: int,
    tile: int,
    start: int,
    end: int,
) -> None:
    state.tiles[tile]["occupant"], state.tiles[tile]["entered"] = number, end
    _go(rules, log, state.members[number], number, tile, start, end)


@inlined
def _go(
    rules: CrowdRules, log: CrowdLog, member: Any, number: int, tile: int, start: int, end: int
) -> None:
    _log(rules, log, number, member["tile"], tile, start, end)
    member["origin"], member["tile"] = member["tile"], tile
    member["start"], member["ready"] = start, end


@inlined
def _log(
    rules: CrowdRules, log: CrowdLog, number: int, tile: int, after: int, start: int, end: int
) -> None:
    segment, agent = log.segments[log.filled[0]], rules.first_agent + number
    fill_segment(segment, rules.grid.frame, agent, tile, after, start, end)
    log.filled[0] += 1


@compiled
def locate(rules: CrowdRules, state: CrowdState, now: int) -> NDArray[np.float64]:
    """Rows of the number, floor, x and y of those who are inside, before the step at `now`."""
    found, count = np.empty((4, len(state.members))), 0
    for number in range(len(state.members)):
        member = state.members[number]
        leaving = member["presence"] == GONE and 2 * now < member["start"] + member["ready"]
        if member["presence"] == INSIDE or leaving:
            floor, x, y = position_of(rules.grid.frame, member["tile"])
            if member["ready"] > now:
                share = (member["ready"] - now) / (member["ready"] - member["start"])
                before = position_of(rules.grid.frame, member["origin"])
                floor = before[0] if share > 0.5 else floor
                x, y = x + (before[1] - x) * share, y + (before[2] - y) * share
            found[0, count], found[1, count], found[2, count], found[3, count] = number, floor, x, y
            count += 1
    return found[:, :count]
