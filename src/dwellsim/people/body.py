"""Where a person is, and the moves that they have announced."""

from typing import Any

import numpy as np

from dwellsim.core.units import SECOND
from dwellsim.devs import Stream
from dwellsim.messages.movement import AWAY, SEGMENT, Segments
from dwellsim.messages.records import joined
from dwellsim.people.legs import going_to, resumed
from dwellsim.people.walking import (
    ARRIVAL,
    CUT_OFF,
    LEG,
    NO_HAZARDS,
    NO_TILE,
    Gait,
    Legs,
    Paces,
    Span,
    walk,
)
from dwellsim.space import Plan, Tiles
from dwellsim.space.paths import PathGrid
from dwellsim.space.segments import standing, tiles_at_ends
from dwellsim.space.tiles import MOVES, OUTSIDE
from dwellsim.world.relocations import turning_up, vanishing

_DOORWAY = 4 * SECOND  # to open an outer door, pass and close it
_NEAR = 4  # steps
_NO_LEGS, _NO_ARRIVALS, _NO_SEGMENTS = (np.empty(0, kind) for kind in (LEG, ARRIVAL, SEGMENT))


class Body:
    """A person's position, and the legs that they are walking or waiting through.

    Announced legs count as done only once they are over, so an interruption has nothing to undo.
    """

    def __init__(self, plan: Plan, tiles: Tiles, gait: Gait, start: int, stream: Stream) -> None:
        self.plan, self.tiles, self.gait, self.stream = plan, tiles, gait, stream
        self.grid, self.tile = plan.grid, start  # a hazard removes moves from the grid
        self.paces = NO_HAZARDS
        self.stopped = 0  # when the latest move ended
        self.legs, self.arrivals, self.segments = _NO_LEGS, _NO_ARRIVALS, _NO_SEGMENTS

    def placed(self) -> Segments:
        return self._standing(0, 0, stops=True)

    def set_out(self, legs: Legs, now: int, span: Span, away: bool) -> int:
        """Plan the first of `legs` into `segments`. Returns when those are over."""
        if away:
            legs = np.array(legs)
            legs["gap"], legs["tile"] = 0, NO_TILE
        key, origin, plan = np.uint64(self.stream.bits()), (self.tile, now, self.stopped), self.plan
        self.legs = legs
        self.segments, self.arrivals = walk(
            self.grid, self.paces, plan.search, self.tiles, legs, self.gait, origin, span, key
        )
        end: int = self.arrivals["time"].item(-1)
        return end

    def half_way_to(self, goal: int) -> int:
        """The middle of a shortest path to the goal, or the goal if it is near or cut off."""
        gait, origin, span = self.gait._replace(noise=0.0), (self.tile, 0, 0), Span(0, 0, 0)
        steps, _ = walk(
            self.grid,
            NO_HAZARDS,
            self.plan.search,
            self.tiles,
            going_to(goal),
            gait,
            origin,
            span,
            np.uint64(0),
        )
        if len(steps) < _NEAR:
            return goal
        middle = steps[len(steps) // 2]
        return int(
            self.plan.frame.under(int(middle["from_floor"]), middle["from_x"], middle["from_y"])
        )

    def is_on_a_blocked_tile(self) -> bool:
        """For someone who is out, that is the tile inside their door."""
        return bool(len(self.paces) and self.paces[self.tile] == 0)

    def is_cut_off(self) -> bool:
        """Whether the announced legs end where a hazard blocks the way."""
        return bool(len(self.arrivals)) and self.arrivals["left"].item(-1) == CUT_OFF

    def arrive(self) -> Legs:
        """Finish the announced legs. Returns those that are still to do."""
        legs, done = self.legs, len(self.arrivals)
        if done:
            last: Any = self.arrivals.item(-1)
            self.tile, _, self.stopped, anchor, left = last
            legs = legs[done - 1 :] if left else legs[done:]
            legs = resumed(legs, anchor, left, False) if left > 0 else legs
            self.legs, self.arrivals = _NO_LEGS, _NO_ARRIVALS
        return legs

    def cut_short(self, now: int) -> tuple[int, Legs]:
        """Stop at the end of the current segment, and leave only that one in `segments`.

        Returns the time of the stop, and the legs that are still to do.
        """
        begun = self.segments[self.segments["start"] <= now]
        end, mid_walk = now, False
        if len(begun):
            last = begun[-1]
            self.tile = int(
                self.plan.frame.under(int(last["to_floor"]), last["to_x"], last["to_y"])
            )
            moved = any(last[f"from_{part}"] != last[f"to_{part}"] for part in ("x", "y", "floor"))
            end, mid_walk = max(now, int(last["end"])), moved and not last["stops"]
            self.stopped = int(last["end"]) if moved else self.stopped
        leg = min(int(np.searchsorted(self.arrivals["time"], now, "right")), len(self.arrivals) - 1)
        legs, arrival = self.legs[leg:], self.arrivals[leg]
        if legs[0]["area"] == legs[0]["area_end"] and arrival["left"] != CUT_OFF:
            legs = resumed(
                legs, arrival["anchor"], max(arrival["time"] + arrival["left"] - end, 0), True
            )
        halt = self._standing(end, end, stops=mid_walk)
        self.segments = np.concatenate([begun[begun["start"] == now], halt])
        self.legs, self.arrivals = _NO_LEGS, _NO_ARRIVALS
        return end, legs

    def delay(self, since: int, delay: int) -> None:
        """Have the person stand still at `since`, and do all that follows that much later."""
        later = self.segments["start"] >= since
        before, after = self.segments[~later], self.segments[later]
        parts = [before, after]
        if len(before) and before[-1]["end"] == since and not before[-1]["stops"]:
            halt = after[:1].copy()
            for part in ("x", "y", "floor"):
                halt[f"to_{part}"] = halt[f"from_{part}"]
            halt["end"], halt["turns"], halt["stops"] = since, False, True
            parts.insert(1, halt)
        after["start"] += delay
        after["end"] += delay
        after["turns"][:1] |= after["from_floor"][:1] != AWAY
        self.segments, self.arrivals = joined(parts), self.arrivals.copy()
        for column in ("time", "stopped"):
            self.arrivals[column] += delay * (self.arrivals[column] > since)
        self.stopped += delay * (self.stopped > since)

    def follow_ways(self, grid: PathGrid, paces: Paces, now: int) -> bool:
        """Go by these from now on. Returns whether they block or slow a move that is announced."""
        before, self.grid, self.paces = self.paces, grid, paces
        if not len(self.arrivals) or self.arrivals["stopped"].item(-1) <= now:
            return False
        ahead, frame = self.segments[self.segments["start"] > now], self.plan.frame
        here, there = tiles_at_ends(ahead, frame)
        left = here[here != there]
        if len(paces) and (paces[left] != (before[left] if len(before) else 1)).any():
            return True
        gone = self.plan.grid.moves[here] & ~grid.moves[here]
        steps = (gone >> move & (there - here == frame.offset(move)) for move in range(len(MOVES)))
        closed = self.plan.grid.flight_to[self.plan.grid.flight_to != grid.flight_to]
        return any(step.any() for step in steps) or bool(np.isin(there, closed).any())

    def cross(self, now: int, outwards: bool) -> int:
        """Step out through an outer door, or back in. Returns when that is over."""
        self.segments = self._standing(now, now + _DOORWAY, stops=True)
        self.segments["to_floor" if outwards else "from_floor"] = AWAY
        # Its row of `positions` is half-way, so a walk that follows needs a first row of its own.
        self.stopped = now + _DOORWAY // 2
        return now + _DOORWAY

    def displace(self, now: int, start: int, tile: int, inside: bool) -> int:
        """Put the person on `tile`, or take them OUTSIDE, at `start`. Returns when that is done.

        `start` is when the current move ends.
        """
        frame, agent = self.plan.frame, self.gait.agent
        # What was announced from now on is replaced by the next message, so repeat it.
        parts = [self.segments[(self.segments["start"] >= now) & (self.segments["end"] > now)]]
        if tile != OUTSIDE:
            if inside and self.stopped != start:
                parts.append(self._standing(start, start, stops=True))
            parts.append(turning_up(frame, agent, tile, start))
            self.tile = tile
        elif inside:
            parts.append(vanishing(frame, agent, self.tile, start))
        self.segments, self.stopped = np.concatenate(parts), start + 1
        return self.stopped

    def _standing(self, start: int, end: int, stops: bool) -> Segments:
        segments = standing(self.plan.frame, self.gait.agent, self.tile, start, end)
        segments["stops"] = stops
        return segments
