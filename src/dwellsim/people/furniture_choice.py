"""Decides which of several beds, tables or other fixtures of a kind each person uses."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.space import Plan
from dwellsim.space.furniture import words_in
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.site import FLOOR_M

_PETS = {"dog", "cat", "pet", "puppy", "kitten", "hamster", "rabbit"}
_FOR_CHILDREN = {"cot", "crib", "baby", "child", "kid", "kids", "bunk"}
#: For a kind, the words that make an object of it a last choice.
_UNSUITED = {
    "bed": {"guest", "spare", "flower"},
    "table": {"bedside", "night", "side", "coffee", "end", "changing", "dressing", "console"},
}
#: For a kind, the words that count against an object of it, and the rooms that count for one.
_LESSER = {"exit": {"back", "rear", "side", "garden", "patio", "terrace", "fire", "emergency"}}
_USUAL_ROOMS = {
    "bed": {"bedroom"},
    "table": {"dining", "kitchen", "living"},
    "sofa": {"living"},
    "chair": {"living"},
    "tv": {"living"},
    "stove": {"kitchen"},
}
#: Those count as this much further away, and so does what is in another room.
_DETOUR_M, _OTHER_ROOM_M = 12.0, 3.0
#: What each kind is looked for near. Any other is near the person's bed or desk.
_BESIDE = {"tv": "sofa", "computer": "desk", "laptop": "desk", "basin": "toilet"} | dict.fromkeys(
    [
        "table",
        "sink",
        "fridge",
        "freezer",
        "kettle",
        "microwave",
        "oven",
        "toaster",
        "dishwasher",
        "coffee_machine",
    ],
    "stove",
)
_DOUBLE_BED_M = 1.3
_COMPARED_ON_FOOT = 12  # at most so many of the nearest have their walking distance measured
_MOST_ALTERNATIVES = 12
#: A fixture is someone's own, anyone's, or one that they use only if there is nothing else.
OWN, FREE, LAST_RESORT = range(3)


class Occupant(NamedTuple):
    """What the choice of furniture needs to know of a person."""

    start: int
    #: The object at which they start, if any.
    at: str | None = None
    #: Whether their start was given.
    is_placed: bool = False
    role: str = "resident"
    is_child: bool = False
    has_routine: bool = False
    #: Whoever joins later changes nobody else's choice.
    joins_later: bool = False


class Choice(NamedTuple):
    """A fixture, and whether it is the person's OWN, FREE or a LAST_RESORT."""

    fixture: int
    standing: int


class FurnitureChooser:
    """The chooser of fixtures for everyone in a building. It goes by owner, room and distance."""

    def __init__(
        self, plan: Plan, owners: Mapping[str, Sequence[str]], occupants: Mapping[str, Occupant]
    ) -> None:
        self.plan, self.occupants = plan, occupants
        self.by_kind: dict[str, list[int]] = defaultdict(list)
        for number, fixture in enumerate(plan.fixtures):
            if fixture.kind:
                self.by_kind[fixture.kind].append(number)
        self._given_owners = owners
        self._regions: dict[str, int] = {}
        self._kinds: dict[str, _KindIndex] = {}
        self._handed_out: dict[str, dict[str, int]] = {}
        self._chosen: dict[tuple[str, str, int | None], Choice | None] = {}

    def choose(self, person: str, kinds: Sequence[str], beside: int | None) -> Choice | None:
        """The fixture of the first kind that suits. With `beside`, one in that room comes first."""
        best, best_rank = None, (True, True)
        for kind in kinds:
            if choice := self._of_kind(person, kind, beside):
                if "desk" in kinds and self._is_work_table(person, choice.fixture):
                    continue
                fixtures = self.plan.fixtures
                is_apart = beside is not None and set(fixtures[beside].rooms).isdisjoint(
                    fixtures[choice.fixture].rooms
                )
                if (rank := (choice.standing == LAST_RESORT, is_apart)) == (False, False):
                    return choice
                if best is None or rank < best_rank:
                    best, best_rank = choice, rank
        if best is None and "stove" in kinds:  # a cooker may be named oven
            return self._of_kind(person, "oven", beside)
        return best

    def alternatives(self, person: str, first: int, rooms: int) -> list[int]:
        """That fixture, and others of its kind that the person may use, in the nearest rooms."""
        index = self._index(self.plan.fixtures[first].kind or "")
        usable = np.flatnonzero(self._standings(person, index) < LAST_RESORT)
        if len(usable) < 2:
            return [first]
        costs = index.metres_from(self.tile_of(first), self.plan)[usable]
        ranked = index.numbers[usable[costs.argsort(kind="stable")[: 4 * _MOST_ALTERNATIVES]]]
        found = list(dict.fromkeys([first, *ranked.tolist()]))
        kept = list(dict.fromkeys(self.plan.fixtures[n].rooms for n in found))[:rooms]
        found = [n for n in found if self.plan.fixtures[n].rooms in kept][:_MOST_ALTERNATIVES]
        if self.occupants[person].role != "resident":
            return found
        # One that is nearer to another stove is in another home.
        stoves = [self._of_kind(person, "stove", number) for number in found]
        return [number for number, stove in zip(found, stoves, strict=True) if stove == stoves[0]]

    def may_use(self, person: str, fixture: int) -> bool:
        index = self._index(self.plan.fixtures[fixture].kind or "")
        return bool(
            self._standings(person, index)[index.numbers.searchsorted(fixture)] < LAST_RESORT
        )

    def tile_of(self, fixture: int) -> int:
        """A tile from which the fixture is used, and from which one can walk on."""
        footprint = self.plan.fixtures[fixture].footprint
        area = footprint.interact[self.plan.grid.free[footprint.interact]]
        if not len(area):  # it is used from on top, and only its edge leads anywhere
            area = self.plan.reachable(
                self.plan.home_region(footprint.interact), footprint.interact
            )
        area = area if len(area) else footprint.location
        return int(area[len(area) // 2]) if len(area) else 0

    def _is_work_table(self, person: str, number: int) -> bool:
        """Whether it is a table in a laboratory or the like, and they have a desk to eat at."""
        fixture, occupant = self.plan.fixtures[number], self.occupants.get(person)
        if fixture.kind != "table" or not occupant or occupant.role == "resident":
            return False
        room = fixture.rooms[0]
        is_usual = room == NO_ROOM or self.plan.room_kinds[room] in _USUAL_ROOMS["table"]
        return not is_usual and person in self._desk_users

    @cached_property
    def _desk_users(self) -> set[str]:
        if "desk" not in self.by_kind:
            return set()
        return {*self._hand_out("desk"), *self._index("desk").of_person}

    def _of_kind(self, person: str, kind: str, beside: int | None) -> Choice | None:
        if kind not in self.by_kind:
            return None
        if (key := (person, kind, beside)) not in self._chosen:
            self._chosen[key] = self._pick(person, kind, beside)
        return self._chosen[key]

    def _pick(self, person: str, kind: str, beside: int | None) -> Choice | None:
        index = self._index(kind)
        if beside is None and kind in ("bed", "desk") and person in (given := self._hand_out(kind)):
            return Choice(given[person], OWN)
        role = self.occupants[person].role if person in self.occupants else None
        if (kind, role, beside) == ("bed", "staff", None) and person not in index.of_person:
            residents = (name for name, each in self.occupants.items() if each.role == "resident")
            if cared_for := next(residents, None):
                return self._of_kind(cared_for, kind, None)
        standings = self._standings(person, index)
        if (best := int(standings.min())) > LAST_RESORT:
            return None
        best = best if beside is None else max(best, FREE)
        fitting = np.flatnonzero(standings <= best)
        if len(fitting) == 1 or person not in self.occupants:
            return Choice(int(index.numbers[fitting[0]]), best)
        here = self._looks_from(person, kind) if beside is None else self.tile_of(beside)
        costs = index.metres_from(here, self.plan)[fitting]
        extra = index.detours[fitting] * (beside is None)
        chosen, least = 0, (True, math.inf)
        for n in (costs + extra).argsort(kind="stable")[:_COMPARED_ON_FOOT].tolist():
            if costs[n] + extra[n] - _OTHER_ROOM_M >= least[1] and (beside is None or not least[0]):
                break  # no walk is shorter than the straight line
            is_apart = beside is not None and not index.is_in_room_of(fitting[n], here, self.plan)
            metres = self.plan.metres_between(here, int(index.tiles[fitting[n]]))
            rank = is_apart, (costs[n] + 1e3 if metres is None else metres) + extra[n]
            chosen, least = (n, rank) if rank < least else (chosen, least)
        return Choice(int(index.numbers[fitting[chosen]]), best)

    def _looks_from(self, person: str, kind: str) -> int:
        occupant = self.occupants[person]
        base = "bed" if occupant.role == "resident" else "desk"
        for other in (_BESIDE.get(kind), base) if kind != base else ():
            choice = self._of_kind(person, other, None) if other else None
            if choice and choice.standing < LAST_RESORT:
                return self.tile_of(choice.fixture)
        return occupant.start

    def _standings(self, person: str, index: "_KindIndex") -> NDArray[np.int64]:
        """For each fixture, OWN, FREE or LAST_RESORT; or more, if it is not for them at all."""
        occupant = self.occupants.get(person)
        if occupant is None:
            return np.full(len(index.numbers), FREE)
        standings = index.standings.copy()
        if occupant.role == "pet":
            standings[index.for_pets] = OWN
        standings[index.of_person.get(person, [])] = OWN
        standings[index.in_rooms_of.get(person, [])] = FREE
        if person not in self._regions:
            self._regions[person] = self.plan.home_region(np.array([occupant.start]))
        reached = index.reached_from(self._regions[person], self.plan)
        if reached.any():
            standings[~reached] = LAST_RESORT + 1
        return standings

    def _hand_out(self, kind: str) -> dict[str, int]:
        """Give those who own no bed, or desk, one each as far as there are enough."""
        if kind in self._handed_out:
            return self._handed_out[kind]
        index, given = self._index(kind), self._handed_out.setdefault(kind, {})
        users, waiting = np.zeros(len(index.numbers)), []
        place_of = {self.plan.fixtures[n].name: k for k, n in enumerate(index.numbers.tolist())}
        for person, occupant in self.occupants.items():
            if occupant.role == "pet" or person in index.of_person:
                continue
            place = place_of.get(occupant.at or "")
            if place is not None and not (index.is_owned[place] or index.for_pets[place]):
                given[person] = int(index.numbers[place])
                users[place] += not occupant.joins_later
            elif (kind, occupant.role) != ("bed", "staff"):
                waiting.append((person, occupant))
        in_need = [
            o for _, o in waiting if o.role == "resident" and o.has_routine and not o.joins_later
        ]
        is_short = len(in_need) > ((index.standings == FREE) & (users == 0)).sum()
        room_for = 1 + (kind == "bed" and is_short) * index.is_double
        waiting.sort(key=lambda each: (not each[1].has_routine, each[1].role != "resident"))
        waiting.sort(key=lambda each: (each[1].joins_later, each[1].is_child))
        # Staff with no place of their own are spread over all desks, and so over all floors.
        stride = max(len(users) / max(sum(not o.joins_later for _, o in waiting), 1), 1)
        for turn, (person, occupant) in enumerate(waiting):
            standings = self._standings(person, index)
            costs = 1e6 * standings + index.detours
            if kind == "desk" and occupant.role == "resident" and "bed" in self.by_kind:
                costs += index.metres_from(self._looks_from(person, kind), self.plan) + 6 * users
            else:
                costs += 1e3 * (users // room_for)
                costs += index.metres_from(occupant.start, self.plan) * occupant.is_placed
                if kind == "desk" and occupant.role != "resident" and not occupant.is_placed:
                    costs += np.arange(len(users)) < int(turn * stride) % len(users)
                if kind == "bed":
                    costs += 50 * (index.is_double == occupant.is_child)
                    costs += 100 * (index.for_children != occupant.is_child)
                    costs -= 50 * (users % room_for) * (not occupant.is_child)
            if standings[place := int(costs.argmin())] < LAST_RESORT:
                given[person] = int(index.numbers[place])
                users[place] += 1
        return given

    def _index(self, kind: str) -> "_KindIndex":
        if kind not in self._kinds:
            numbers = self.by_kind[kind]
            tiles = [self.tile_of(number) for number in numbers]
            self._kinds[kind] = _KindIndex(self.plan, kind, numbers, tiles, *self._ownership)
        return self._kinds[kind]

    @cached_property
    def _ownership(self) -> tuple[dict[int, Sequence[str]], dict[int, set[str]]]:
        """The owners of objects; and of rooms, which belong to the owners of a bed in them."""
        by_word = {person.casefold(): person for person in reversed(list(self.occupants))}
        of_objects: dict[int, Sequence[str]] = {}
        of_rooms: dict[int, set[str]] = defaultdict(set)
        shared_rooms = {NO_ROOM}
        for number, fixture in enumerate(self.plan.fixtures):
            if fixture.kind:
                named = [by_word[word] for word in words_in(fixture.name) if word in by_word]
                if owners := self._given_owners.get(fixture.name) or named:
                    of_objects[number] = owners
                if fixture.kind == "bed" and _PETS.isdisjoint(words_in(fixture.name)):
                    people = [self.occupants.get(owner) for owner in owners]
                    if not owners:
                        shared_rooms.add(fixture.rooms[0])
                    elif any(each and each.role != "pet" for each in people):
                        of_rooms[fixture.rooms[0]].update(owners)
        is_private = [kind == "bedroom" for kind in self.plan.room_kinds]
        return of_objects, {
            room: owners
            for room, owners in of_rooms.items()
            if room not in shared_rooms and is_private[room]
        }


class _KindIndex:
    """The fixtures of one kind, as arrays."""

    def __init__(
        self,
        plan: Plan,
        kind: str,
        numbers: list[int],
        tiles: list[int],
        owners: Mapping[int, Sequence[str]],
        room_owners: Mapping[int, set[str]],
    ) -> None:
        self.numbers, self.tiles = np.array(numbers), np.array(tiles)
        fixtures, frame = [plan.fixtures[number] for number in numbers], plan.frame
        words = [set(words_in(fixture.name)) for fixture in fixtures]
        self.floors, (self.x, self.y) = frame.address(self.tiles)[0], frame.centre(self.tiles)
        self.rooms = np.array([(each.rooms * 2)[:2] for each in fixtures])
        self.is_owned = np.array([number in owners for number in numbers])
        self.for_pets = np.array([not _PETS.isdisjoint(each) for each in words]) & ~self.is_owned
        self.for_children = np.array([not _FOR_CHILDREN.isdisjoint(each) for each in words])
        self.is_double = np.array(
            [
                kind == "bed" and _width_m(plan, f.footprint.physical) >= _DOUBLE_BED_M
                for f in fixtures
            ]
        )
        self.of_person: dict[str, list[int]] = defaultdict(list)
        self.in_rooms_of: dict[str, list[int]] = defaultdict(list)
        self.standings, self.detours = np.full(len(numbers), FREE), np.zeros(len(numbers))
        for place, (number, fixture) in enumerate(zip(numbers, fixtures, strict=True)):
            room = fixture.rooms[0] if fixture.family == "object" else NO_ROOM
            is_unsuited = bool(words[place] & _UNSUITED.get(kind, set()))
            is_unsuited |= (
                kind == "exit" and self.floors[place] > 0
            )  # a balcony's, or a fire escape
            for person in owners.get(number, ()) if not (is_unsuited and kind == "table") else ():
                self.of_person[person].append(place)
            if number not in owners and not (is_unsuited or self.for_pets[place]):
                for person in room_owners.get(room, ()):
                    self.in_rooms_of[person].append(place)
            if number in owners or room in room_owners or is_unsuited:
                self.standings[place] = LAST_RESORT
            is_misplaced = kind in _USUAL_ROOMS and (
                room == NO_ROOM or plan.room_kinds[room] not in _USUAL_ROOMS[kind]
            )
            is_lesser = bool(words[place] & _LESSER.get(kind, set()))
            self.detours[place] = _DETOUR_M * (is_misplaced or is_lesser)
        self.standings[self.for_pets] = LAST_RESORT + 1
        self._reached: dict[int, NDArray[np.bool_]] = {}

    def metres_from(self, tile: int, plan: Plan) -> NDArray[np.float64]:
        """Roughly how far a walk to each is."""
        floor, (x, y) = plan.frame.address(tile)[0], plan.frame.centre(tile)
        metres: NDArray[np.float64] = np.hypot(self.x - x, self.y - y)
        metres += FLOOR_M * abs(self.floors - floor)
        metres += _OTHER_ROOM_M * (self.rooms != plan.layout.room_of[tile]).all(axis=1)
        return metres

    def is_in_room_of(self, place: int, tile: int, plan: Plan) -> bool:
        return bool(plan.layout.room_of[tile] in self.rooms[place])

    def reached_from(self, region: int, plan: Plan) -> NDArray[np.bool_]:
        if region not in self._reached:
            areas = [
                plan.clear_of_furniture(plan.fixtures[n].footprint).interact for n in self.numbers
            ]
            tiles = np.concatenate(areas)
            owner = np.repeat(np.arange(len(areas)), [len(area) for area in areas])
            within = np.isin(tiles, plan.reachable(region, tiles))
            self._reached[region] = np.bincount(owner[within], minlength=len(areas)) > 0
        return self._reached[region]


def _width_m(plan: Plan, tiles: NDArray[np.int64]) -> float:
    """The shorter side of the box round these tiles."""
    _, columns, rows = plan.frame.address(tiles)
    return float(min(np.ptp(columns), np.ptp(rows)) + 1) * plan.frame.tile_m if len(tiles) else 0.0
