"""Makes the crowd in a copy agree with counts of the real one, by adding and removing people."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.crowds.start_times import StartTimes
from dwellsim.crowds.state import COMING, GONE, INSIDE, LEAVE, NONE, CrowdState, put
from dwellsim.crowds.stepping import vacate
from dwellsim.messages.movement import Segments
from dwellsim.space import Plan, Tiles
from dwellsim.world.relocations import turning_up, vanishing

_COPIED_FIELDS = ("behaviour", "next_behaviour", "next_at", "target", "rests_until", "aware")


class CountAdjuster:
    """A correction that moves members into and out of counted areas, at the time `now`."""

    def __init__(
        self,
        state: CrowdState,
        start_times: StartTimes,
        plan: Plan,
        now: int,
        rng: np.random.Generator,
    ) -> None:
        self.state, self.start_times, self.plan = state, start_times, plan
        self.now, self.rng, self.members = now, rng, state.members
        self.groups, self.rules = start_times.crowds.groups, start_times.crowds.rules
        self.unwatched = plan.grid.free & plan.layout.is_floor
        self.segments: list[Segments] = []

    def adjust(self, changes: Sequence[tuple[Tiles, int]], elapsed: int) -> list[Segments]:
        """Change the count of each area, and return the moves that this takes.

        `elapsed` is the time since the last count.
        """
        self.unwatched[np.concatenate([area for area, _ in changes])] = False
        goals = [len(self._within(area)) + change for area, change in changes]
        for nth in np.argsort([change for _, change in changes]):  # the surplus is needed first
            area, present = changes[nth][0], self._within(changes[nth][0])
            for number in self.rng.permutation(present)[: max(len(present) - goals[nth], 0)]:
                self._remove(number)
            if goals[nth] > len(present):
                self._add(area, present, goals[nth] - len(present), elapsed)
        return self.segments

    def _within(self, area: Tiles) -> NDArray[np.int64]:
        inside = np.flatnonzero(self.members["presence"] == INSIDE)
        return inside[np.isin(self.members["tile"][inside], area)]

    def _remove(self, number: int) -> None:
        """Take someone out of a counted area.

        They go back to waiting for their wave, or move to where no counter looks, or else leave.
        """
        member = self.members[number]
        group, tile = self.groups[member["group"]], int(member["tile"])
        behaviour = member["behaviour"]
        if not group.comes and (
            behaviour == NONE or self.rules.behaviours[behaviour]["movement"] != LEAVE
        ):
            reachable = self.unwatched & (self.plan.region == self.plan.region[tile])
            if len(elsewhere := self._vacant(np.flatnonzero(reachable))):
                return self._put(number, self.rng.choice(elsewhere))
        start = self._take_off_tile(number)
        self.segments.append(vanishing(self.plan.frame, self._agent(number), tile, start))
        member["presence"] = COMING if group.comes else GONE
        if group.comes:
            member["origin"] = member["tile"] = self.rng.choice(group.tiles)
            member["behaviour"], member["next_behaviour"] = NONE, group.behaviour
            member["target"], member["next_at"] = NONE, FOREVER
            self.start_times.postpone(number, group)
        return None

    def _add(self, area: Tiles, present: NDArray[np.int64], count: int, elapsed: int) -> None:
        """Put each beside someone of their own group who is present, and copy what that one does.

        If there is nobody, one who has just come in is put no further than they could have walked.
        """
        members, vacant = self.members, self._vacant(area)
        x, y = self.plan.frame.centre(vacant)
        free = np.ones(len(vacant), np.bool_)
        for number in self._available(present)[:count]:
            member = members[number]
            room = free & (self.plan.region[vacant] == self.plan.region[member["tile"]])
            if not room.any():
                continue
            if len(same_group := present[members["group"][present] == member["group"]]):
                model = members[self.rng.choice(same_group)]
                near_x, near_y = self.plan.frame.centre(model["tile"])
                nth = np.where(room, np.hypot(x - near_x, y - near_y), np.inf).argmin()
                for habit in _COPIED_FIELDS:
                    member[habit] = model[habit]
            else:
                if member["presence"] == COMING:
                    member["next_at"] = self.now - 1  # past, so it is not drawn again
                    door_x, door_y = self.plan.frame.centre(member["tile"])
                    near = np.hypot(x - door_x, y - door_y) <= member["speed"] * elapsed / SECOND
                    room = room & near if (room & near).any() else room
                nth = self.rng.choice(np.flatnonzero(room))
            free[nth] = False
            self._put(number, vacant[nth])

    def _available(self, present: NDArray[np.int64]) -> NDArray[np.int64]:
        """Those who can be moved into an area, best first.

        Members of the groups that are present come first. Within those come the ones who are due
        last, then those whom no counter sees, then those who have left.
        """
        members = self.members
        presence = members["presence"]
        spare = np.flatnonzero((presence != INSIDE) | self.unwatched[members["tile"]])
        strangers = ~np.isin(members["group"][spare], members["group"][present])
        order = self.rng.random(len(spare)), -members["next_at"][spare], presence[spare], strangers
        return spare[np.lexsort(order)]

    def _vacant(self, area: Tiles) -> Tiles:
        unoccupied = self.state.tiles["occupant"][area] == NONE
        vacant: Tiles = area[self.plan.grid.free[area] & unoccupied]
        return vacant

    def _agent(self, number: int) -> int:
        return self.rules.first_agent + number

    def _take_off_tile(self, number: int) -> int:
        """Take a member off their tile once their move is over, and return that time."""
        member = self.members[number]
        start = max(self.now, int(member["ready"]))
        if member["presence"] == INSIDE:
            vacate(self.state, number, start, start)
        member["start"], member["ready"] = start, start + 1
        member["goal"] = member["aim"] = NONE
        return start

    def _put(self, number: int, tile: int) -> None:
        start = self._take_off_tile(number)
        put(self.state, number, tile, start)
        self.segments.append(turning_up(self.plan.frame, self._agent(number), tile, start))
