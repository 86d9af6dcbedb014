"""Puts a crowd's members elsewhere, or takes them out, when the scenario says so."""

from collections.abc import Sequence

import numpy as np

from dwellsim.crowds.recorder import CrowdRecorder
from dwellsim.crowds.state import (
    COMING,
    EVENT,
    GONE,
    INSIDE,
    IS_REMOVED,
    NONE,
    STEP,
    CrowdRules,
    CrowdState,
    put,
)
from dwellsim.crowds.stepping import vacate
from dwellsim.messages.movement import Segments
from dwellsim.space import Plan
from dwellsim.space.segments import position_of
from dwellsim.space.tiles import OUTSIDE
from dwellsim.world.relocations import Relocation, turning_up, vanishing


class CrowdRelocator:
    """The part of a crowd that carries out its relocations.

    `waiting` has (member, relocation) in order of time.
    """

    def __init__(
        self,
        waiting: Sequence[tuple[int, Relocation]],
        plan: Plan,
        rules: CrowdRules,
        recorder: CrowdRecorder,
    ) -> None:
        self.waiting, self.plan, self.rules, self.recorder = list(waiting), plan, rules, recorder

    def is_due(self, now: int) -> bool:
        return bool(self.waiting) and self.waiting[0][1].time <= now

    def relocate(self, state: CrowdState, now: int) -> list[Segments]:
        """Carry out those that are due before the step at `now`.

        Someone whose move outlasts this step waits for a later one.
        """
        segments, later = [], []
        for entry in self.waiting:
            number, (time, tile) = entry
            member = state.members[number]
            start = max(now, int(member["ready"]))
            if time > now or start + 1 >= now + STEP:
                later.append(entry)
            elif member["presence"] == INSIDE:
                vacate(state, number, start, start)
                if tile == OUTSIDE:
                    segments.append(self._remove(state, number, start))
                else:
                    segments.append(self._put(state, number, tile, start, start > now))
            elif member["presence"] == COMING and tile == OUTSIDE:
                member["presence"] = GONE
        self.waiting = later
        return segments

    def _remove(self, state: CrowdState, number: int, time: int) -> Segments:
        member = state.members[number]
        member["presence"], member["start"], member["ready"] = GONE, time, time + 1
        self.recorder.note(np.array([(time + 1, number, IS_REMOVED, NONE, NONE)], EVENT))
        return vanishing(self.plan.frame, self.rules.first_agent + number, member["tile"], time)

    def _put(
        self, state: CrowdState, number: int, wanted: int, time: int, unsampled: bool
    ) -> Segments:
        member, frame = state.members[number], self.plan.frame
        tile = self._vacant_near(state, wanted, member["tile"])
        ends = [(time, member["tile"])] if unsampled and member["start"] != time - 1 else []
        for moment, place in (*ends, (time + 1, tile)):
            self.recorder.sample(moment, np.array([[number, *position_of(frame, place)]]).T)
        put(state, number, tile, time)
        return turning_up(frame, self.rules.first_agent + number, tile, time)

    def _vacant_near(self, state: CrowdState, wanted: int, own: int) -> int:
        """The nearest free tile, in the same room if possible. If all are taken, `own`."""
        plan = self.plan
        reachable = plan.grid.free & (plan.region == plan.home_region(np.array([wanted])))
        tiles = np.flatnonzero(reachable & (state.tiles["occupant"] == NONE))
        if not len(tiles):
            return own
        (floors, x, y), (floor, column, row) = plan.frame.address(tiles), plan.frame.address(wanted)
        elsewhere = plan.layout.room_of[tiles] != plan.layout.room_of[wanted]
        return int(
            tiles[np.lexsort((np.hypot(x - column, y - row), elsewhere, floors != floor))[0]]
        )
