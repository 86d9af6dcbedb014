"""Where a person is, and the moves that they have announced."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dwellsim.compiled.packing import packed
from dwellsim.core.units import SECOND
from dwellsim.devs import Stream
from dwellsim.messages.movement import AWAY, SEGMENT, Segments
from dwellsim.messages.records import joined
from dwellsim.people.legs import going_to, resumed, spent_outside
from dwellsim.people.walking import (
    ARRIVAL,
    CUT_OFF,
    LEG,
    NO_HAZARDS,
    Gait,
    Legs,
    Paces,
    Span,
    Walker,
    walk,
)
from dwellsim.space import Tiles
from dwellsim.space.doors import Doorways
from dwellsim.space.paths import PathGrid
from dwellsim.space.segments import standing, tiles_at_ends
from dwellsim.space.tiles import MOVES, OUTSIDE
from dwellsim.world.relocations import turning_up, vanishing

if TYPE_CHECKING:
    from dwellsim.compiled.struct_refs import Packed

_DOORWAY = 4 * SECOND  # to open an outer door, pass and close it
_NEAR = 4  # steps
_NO_LEGS, _NO_ARRIVALS, _NO_SEGMENTS = (np.empty(0, kind) for kind in (LEG, ARRIVAL, SEGMENT))


class Body:
    """A person's position, and the legs that they are walking or waiting through.

    Announced legs count as done only once they are over, so an interruption has nothing to undo.
    """

    def __init__(
        self, ways: Doorways, tiles: Tiles, gait: Gait, start: int, stream: Stream
    ) -> None:
        """`ways` are those through the plan's bottlenecks."""
        self.plan, self.ways, self.tiles, self.gait = ways.plan, ways, tiles, gait
        self.grid, self.paces = ways.plan.grid, NO_HAZARDS  # a hazard removes moves from the grid
        self.tile, self.stream = start, stream
        self.stopped = 0  # when the latest move ended
        self.legs, self.arrivals, self.segments = _NO_LEGS, _NO_ARRIVALS, _NO_SEGMENTS
        #: The fields of the last of the arrivals, or None if no legs are announced.
        self.last_arrival: Any = None

    @cached_property
    def walker(self) -> "Packed[Walker]":
        _, steps, doors = self.ways
        search = self.plan.search
        return packed(Walker(self.grid, self.paces, search, self.tiles, self.gait, steps, doors))

    def placed(self) -> Segments:
        return self._standing(0, 0, stops=True)

    def set_out(self, legs: Legs, now: int, span: Span, away: bool) -> list[tuple[int, int]]:
        """Plan the first of `legs`. Returns the times and numbers of the bottlenecks on the way."""
        self.legs = legs = spent_outside(legs) if away else legs
        stream, origin = self.stream, (self.tile, now, self.stopped)
        self.segments, self.arrivals, passages = walk(
            self.walker, legs, origin, span, np.uint64(stream.key), stream.counter
        )
        stream.counter += 1
        self.last_arrival = self.arrivals.item(-1)
        return passages

    def half_way_to(self, goal: int) -> int:
        """The middle of a shortest path to the goal, or the goal if it is near or cut off."""
        direct = self.walker.contents._replace(gait=self.gait._replace(noise=0.0), paces=NO_HAZARDS)
        steps, _, _ = walk(
            packed(direct), going_to(goal), (self.tile, 0, 0), Span(0, 0, 0), np.uint64(0), 0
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
        return self.last_arrival is not None and self.last_arrival[-1] == CUT_OFF

    def arrive(self) -> Legs:
        """Finish the announced legs. Returns those that are still to do."""
        if self.last_arrival is None:
            return _NO_LEGS
        self.tile, _, self.stopped, anchor, left = self.last_arrival
        legs, done, self.last_arrival = self.legs, len(self.arrivals), None
        if not left:
            return legs[done:] if done < len(legs) else _NO_LEGS
        return resumed(legs[done - 1 :], anchor, left, False) if left > 0 else legs[done - 1 :]

    def cut_short(self, now: int) -> tuple[int, Legs]:
        """Stop at the end of the current segment, and leave only that one in `segments`.

        Returns the time of the stop, and the legs that are still to do.
        """
        starts = self.segments["start"]
        begun = self.segments[: starts.searchsorted(now, "right")]
        end, mid_walk = now, False
        if len(begun):
            last = begun[-1]
            origin, self.tile = (each.item() for each in tiles_at_ends(begun[-1:], self.plan.frame))
            moved = origin != self.tile
            end, mid_walk = max(now, int(last["end"])), moved and not last["stops"]
            self.stopped = int(last["end"]) if moved else self.stopped
        leg = min(int(self.arrivals["time"].searchsorted(now, "right")), len(self.arrivals) - 1)
        legs, arrival = self.legs[leg:], self.arrivals[leg]
        if legs[0]["area"] == legs[0]["area_end"] and arrival["left"] != CUT_OFF:
            legs = resumed(
                legs, arrival["anchor"], max(arrival["time"] + arrival["left"] - end, 0), True
            )
        halt = self._standing(end, end, stops=mid_walk)
        self.segments = joined([begun[starts.searchsorted(now) :], halt])
        self.last_arrival = None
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
        if self.last_arrival is not None:
            self.last_arrival = self.arrivals.item(-1)
        self.stopped += delay * (self.stopped > since)

    def follow_ways(self, grid: PathGrid, paces: Paces, now: int) -> bool:
        """Go by these from now on. Returns whether they block or slow a move that is announced."""
        before, self.grid, self.paces = self.paces, grid, paces
        vars(self).pop("walker", None)
        if self.last_arrival is None or self.arrivals["stopped"].item(-1) <= now:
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
