"""Makes the crowd in a copy agree with counts of the real one, by adding and removing people."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.crowds.crowd import Crowd
from dwellsim.crowds.state import COMING, GONE, INSIDE, LEAVE, NONE, STEP, put
from dwellsim.crowds.stepping import vacate
from dwellsim.messages.movement import Movement, Segments
from dwellsim.messages.records import joined
from dwellsim.space import Tiles
from dwellsim.world.relocations import turning_up, vanishing

_HABITS = ("conduct", "next_conduct", "next_at", "target", "rests_until", "aware")


def recount(
    crowd: Crowd, changes: Sequence[tuple[Tiles, int]], lapse: int, luck: np.random.Generator
) -> None:
    """Each area gets so many more people, or fewer. Go on in a copy with a new seed.

    `lapse` is the time since the last count.
    """
    usher = _CountAdjuster(crowd, [area for area, _ in changes], luck)
    goals = [len(usher.within(area)) + change for area, change in changes]
    for nth in np.argsort([change for _, change in changes]):  # the surplus is needed first
        area, present = changes[nth][0], usher.within(changes[nth][0])
        for number in luck.permutation(present)[: max(len(present) - goals[nth], 0)]:
            usher.dismiss(number)
        if goals[nth] > len(present):
            usher.admit(area, present, goals[nth] - len(present), lapse)
    if usher.segments:
        crowd.outbox.append((crowd.movement, Movement(joined(usher.segments))))
        crowd.next_step = crowd.now + -crowd.now % STEP


class _CountAdjuster:
    def __init__(self, crowd: Crowd, areas: Sequence[Tiles], luck: np.random.Generator) -> None:
        self.crowd, self.luck, self.plan = crowd, luck, crowd.site.plan
        self.members, self.rules = crowd.state.members, crowd.crowds.rules
        self.unwatched = self.plan.grid.free & self.plan.layout.is_floor
        self.unwatched[np.concatenate(areas)] = False
        self.segments: list[Segments] = []

    def within(self, area: Tiles) -> NDArray[np.int64]:
        inside = np.flatnonzero(self.members["presence"] == INSIDE)
        return inside[np.isin(self.members["tile"][inside], area)]

    def dismiss(self, number: int) -> None:
        """They have not come yet; or they are where nobody counts; or they have left."""
        member = self.members[number]
        group, tile = self.crowd.crowds.groups[member["group"]], int(member["tile"])
        conduct = member["conduct"]
        if not group.comes and (
            conduct == NONE or self.rules.conducts[conduct]["movement"] != LEAVE
        ):
            reachable = self.unwatched & (self.plan.region == self.plan.region[tile])
            if len(elsewhere := self._vacant(np.flatnonzero(reachable))):
                return self._put(number, self.luck.choice(elsewhere))
        start = self._lift(number)
        self.segments.append(vanishing(self.plan.frame, self._agent(number), tile, start))
        member["presence"] = COMING if group.comes else GONE
        if group.comes:
            member["origin"] = member["tile"] = self.luck.choice(group.tiles)
            member["conduct"], member["next_conduct"] = NONE, group.conduct
            member["target"], member["next_at"] = NONE, FOREVER
            self.crowd.timetable.postpone(number, group)
        return None

    def admit(self, area: Tiles, present: NDArray[np.int64], count: int, lapse: int) -> None:
        """Each stands by someone of their own crowd who is there, and does as they do.

        With nobody to go by, one who has just come in is no further than they could have walked.
        """
        members, vacant = self.members, self._vacant(area)
        x, y = self.plan.frame.centre(vacant)
        free = np.ones(len(vacant), np.bool_)
        for number in self._spares(present)[:count]:
            member = members[number]
            room = free & (self.plan.region[vacant] == self.plan.region[member["tile"]])
            if not room.any():
                continue
            if len(kin := present[members["group"][present] == member["group"]]):
                model = members[self.luck.choice(kin)]
                near_x, near_y = self.plan.frame.centre(model["tile"])
                nth = np.where(room, np.hypot(x - near_x, y - near_y), np.inf).argmin()
                for habit in _HABITS:
                    member[habit] = model[habit]
            else:
                if member["presence"] == COMING:
                    member["next_at"] = self.crowd.now - 1  # past, so it is not drawn again
                    door_x, door_y = self.plan.frame.centre(member["tile"])
                    near = np.hypot(x - door_x, y - door_y) <= member["speed"] * lapse / SECOND
                    room = room & near if (room & near).any() else room
                nth = self.luck.choice(np.flatnonzero(room))
            free[nth] = False
            self._put(number, vacant[nth])

    def _spares(self, present: NDArray[np.int64]) -> NDArray[np.int64]:
        """Who is due last, then who is where nobody counts, then who has left; kin first."""
        members = self.members
        presence = members["presence"]
        spare = np.flatnonzero((presence != INSIDE) | self.unwatched[members["tile"]])
        strangers = ~np.isin(members["group"][spare], members["group"][present])
        order = self.luck.random(len(spare)), -members["next_at"][spare], presence[spare], strangers
        return spare[np.lexsort(order)]

    def _vacant(self, area: Tiles) -> Tiles:
        unoccupied = self.crowd.state.tiles["occupant"][area] == NONE
        vacant: Tiles = area[self.plan.grid.free[area] & unoccupied]
        return vacant

    def _agent(self, number: int) -> int:
        return self.rules.first_agent + number

    def _lift(self, number: int) -> int:
        """Take them off their tile once their move is over, and say when that is."""
        member = self.members[number]
        start = max(self.crowd.now, int(member["ready"]))
        if member["presence"] == INSIDE:
            vacate(self.crowd.state, number, start, start)
        member["start"], member["ready"] = start, start + 1
        member["goal"] = member["aim"] = NONE
        return start

    def _put(self, number: int, tile: int) -> None:
        start = self._lift(number)
        put(self.crowd.state, number, tile, start)
        self.segments.append(turning_up(self.plan.frame, self._agent(number), tile, start))
