"""Finds the places on beds, sofas and chairs, and round tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dwellsim.people.furniture_choice import FurnitureChooser
from dwellsim.space import Plan, Tiles
from dwellsim.space.furniture import SEATS

_SAT_AT = ("table", "desk")
_SEAT_M = 0.65  # of a sofa or a table's edge, for each person
_AT_TABLE_M = 0.8  # a chair that is this near belongs to the table


class Seats(NamedTuple):
    """The places that someone may take, the one that they like best first."""

    places: Sequence[int]
    fixtures: Sequence[int]
    #: Where someone counts as being there already.
    tiles: frozenset[int]
    #: Whether they lie down beside others if all places are taken, and do not stand.
    share: bool = False


class SeatMap:
    """The places on all furniture of a plan."""

    def __init__(self, plan: Plan, chooser: FurnitureChooser) -> None:
        self.plan, self.chooser = plan, chooser
        self._places: dict[tuple[int, int], list[int]] = {}
        self._chairs: dict[int, list[int]] = {}
        self._in_room: dict[tuple[int, ...], list[int]] = {}
        for kind in (*SEATS, *_SAT_AT):
            for number in chooser.by_kind.get(kind, ()):
                self._in_room.setdefault(plan.fixtures[number].rooms, []).append(number)

    def seats(
        self, person: str, rank: int, region: int, number: int, kinds: Sequence[str]
    ) -> Seats | None:
        """The places at a fixture, and then those on furniture of `kinds` in the same room.

        `rank` decides which place is their usual one. A table that a script names has places only
        for those with a routine. If `kinds` has desks, someone who lives elsewhere goes to theirs
        when all other places are taken.
        """
        fixture = self.plan.fixtures[number]
        sits = kinds or self.chooser.occupants[person].has_routine
        if fixture.kind not in SEATS and not (sits and fixture.kind in _SAT_AT):
            return None
        if not (own := self._on(number, region)):
            return None
        on_it = frozenset(fixture.footprint.physical.tolist())
        if fixture.kind == "bed":
            return Seats(_from(own, rank), [number], on_it, share=True)
        at_work = self.chooser.occupants[person].role != "resident"
        spare = set(kinds) & ({"sofa", "chair", "table"} if at_work else {"sofa", "chair"})
        chairs = self._chairs_at(number) if fixture.kind in _SAT_AT else []
        others = [
            other
            for other in self._in_room[fixture.rooms]
            if other != number
            and self.plan.fixtures[other].kind in spare
            and self.chooser.may_use(person, other)
        ]
        on_chairs = [place for chair in chairs for place in self._on(chair, region)]
        further = [place for other in others for place in self._on(other, region)]
        places = dict.fromkeys([*_from(on_chairs, rank), *_from(own, rank), *further])
        seats = Seats(list(places), [number, *chairs, *others], on_it.union(places))
        has_second_choice = at_work and fixture.kind == "table" and "desk" in kinds
        desk = self.chooser.choose(person, ["desk"], None) if has_second_choice else None
        if desk and (at_desk := self.seats(person, rank, region, desk.fixture, ["desk"])):
            # They do not count as seated there already, or they would never leave their desk.
            return seats._replace(
                places=[*seats.places, *at_desk.places],
                fixtures=[*seats.fixtures, *at_desk.fixtures],
            )
        return seats

    def _on(self, number: int, region: int) -> list[int]:
        if (number, region) not in self._places:
            plan, fixture = self.plan, self.plan.fixtures[number]
            physical = fixture.footprint.physical
            goals = plan.goals(region, plan.clear_of_furniture(fixture.footprint))
            if fixture.kind in SEATS:
                goals = goals[np.isin(goals, physical)]
            found = _spread(plan, fixture.kind, physical, goals) if len(goals) else []
            self._places[number, region] = found
        return self._places[number, region]

    def _chairs_at(self, table: int) -> list[int]:
        fixtures, frame = self.plan.fixtures, self.plan.frame

        def is_near(chair: int) -> bool:
            (x, y), (other_x, other_y) = (
                frame.centre(fixtures[n].footprint.location) for n in (table, chair)
            )
            return bool(np.hypot(x[:, None] - other_x, y[:, None] - other_y).min() <= _AT_TABLE_M)

        if table not in self._chairs:
            chairs = (
                n for n in self._in_room[fixtures[table].rooms] if fixtures[n].kind == "chair"
            )
            self._chairs[table] = list(filter(is_near, chairs))
        return self._chairs[table]


def _from(places: list[int], rank: int) -> list[int]:
    first = rank % len(places) if places else 0
    return places[first:] + places[:first]


def _spread(plan: Plan, kind: str | None, physical: Tiles, goals: Tiles) -> list[int]:
    """As many of `goals` as the piece of furniture has room for, far from one another."""
    _, columns, rows = plan.frame.address(physical if len(physical) else goals)
    sides = (np.ptp(columns) + 1) * plan.frame.tile_m, (np.ptp(rows) + 1) * plan.frame.tile_m
    room_m = {"chair": 0, "bed": 2 * _SEAT_M, "sofa": max(sides)}.get(kind or "", 2 * sum(sides))
    x, y = plan.frame.centre(goals)
    chosen, apart = [], np.hypot(x - x.mean(), y - y.mean())
    for _ in range(min(max(int(room_m / _SEAT_M + 1e-6), 1), len(goals))):
        chosen.append(int(apart.round(6).argmax()))
        to_latest = np.hypot(x - x[chosen[-1]], y - y[chosen[-1]])
        apart = to_latest if len(chosen) == 1 else np.minimum(apart, to_latest)
    return goals[chosen].tolist()  # type: ignore[no-any-return]
