"""Looks up the names in one person's scripts, and finds the way to each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dwellsim.core.conditions import SensorTest, ValueTest, parse_comparison
from dwellsim.core.errors import nearest, quoted, unknown
from dwellsim.people.conditions import Condition, Key
from dwellsim.people.furniture_choice import LAST_RESORT, Choice, FurnitureChooser, Occupant
from dwellsim.people.items import Item, by_name
from dwellsim.people.legs import Leg, going
from dwellsim.people.seat_map import SeatMap, Seats
from dwellsim.space import Footprint, Tiles
from dwellsim.space.furniture import FURNITURE
from dwellsim.space.targets import TargetError, Targets

#: Stands for the person or sensor that set off the latest handler.
CALLER = "@caller"
#: The states of an object, door or window, each with the state that it is tested as.
_STATES = {"on": "ON", "off": "OFF", "open": "ON", "closed": "OFF", "taken": "ON"}
#: The kinds of which `use` takes the nearest that is free, and in how many rooms it looks.
_PICKED_EACH_TIME, _MOST_ROOMS = ("@toilet", "@shower"), 3


def _kinds_in(name: str) -> list[str]:
    """The kinds that a name asks for: basin and sink in "@basin|sink near @toilet"."""
    return [kind.strip() for kind in name[1:].partition(" near ")[0].split("|")]


class MissingObject(TargetError):
    """The error for a kind of object that the plan does not have."""


@dataclass
class ScriptNeeds:
    """What compiling one person's scripts has found that they use."""

    #: Whether they go to anyone or anything that moves, and whether to the caller.
    seeks: bool = False
    caller: bool = False
    #: Their activities and incidents, and the messages that they send.
    labels: set[str] = field(default_factory=set)
    messages: set[str] = field(default_factory=set)
    #: The fixtures that were chosen for them among several of a kind.
    chosen: set[int] = field(default_factory=set)
    #: The furniture on which they take a place, and the fixtures among which they pick a free one.
    seats: set[int] = field(default_factory=set)


class Alternative(NamedTuple):
    """One of the fixtures that a `use` block may take."""

    number: int
    name: str
    tile: int


class BuildingPlaces:
    """What the scripts of all people can name, and what is worked out once for all of them."""

    def __init__(
        self,
        targets: Targets,
        occupants: Mapping[str, Occupant],
        owners: Mapping[str, Sequence[str]],
        things: Sequence[Item],
    ) -> None:
        self.targets, self.things = targets, by_name(things)
        self.people = {name: number for number, name in enumerate(occupants)}
        self.chooser = FurnitureChooser(targets.plan, owners, occupants)
        self.seat_map = SeatMap(targets.plan, self.chooser)
        #: The tiles at which a walk to a target may end, by region and target.
        self.goals: dict[tuple[int, object], Tiles] = {}


class KnownPlaces:
    """The places, fixtures, items and people that one person's scripts can name.

    Its methods raise TargetError. With no `start`, it takes everything to be within reach.
    """

    def __init__(self, building: BuildingPlaces, person: str, start: int | None) -> None:
        self.building, self.targets, self._plan = building, building.targets, building.targets.plan
        self._people, self._things = building.people, building.things
        self._person, self._start = person, start
        self._by_kind: dict[str, Choice] = {}
        self._seats: dict[str, Seats | None] = {}
        #: How often a kind has been looked up for which there was only a last resort.
        self.last_resorts = 0
        self._region = self._plan.home_region(np.array([] if start is None else [start], np.int64))
        self._ways: dict[object, Leg | str] = {}
        self._tiles: list[Tiles] = [np.empty(0, np.int64)]
        self._size = 0
        #: What conditions ask about, each with its value at the start.
        self.keys: dict[Key, object] = {}
        self.needs = ScriptNeeds()

    def tiles(self) -> Tiles:
        """The array that all legs so far point into."""
        return np.concatenate(self._tiles)

    def way_to(self, target: str | int | tuple[int, int, int]) -> Leg:
        """The leg to a name or kind, to a fixture by number, or to (floor, column, row)."""
        if isinstance(target, str) and self._is_fixture_only(target):
            target = self.fixture(target)
        if target not in self._ways:
            if isinstance(target, str):
                if not self.targets.knows(target):
                    self._suggest(target, [*self._things, *self._people, CALLER])
                label, thing = quoted(target), self.targets.named(target)
            elif isinstance(target, int):
                fixture = self._plan.fixtures[target]
                label, thing = (
                    quoted(fixture.name),
                    self._plan.clear_of_furniture(fixture.footprint),
                )
            else:
                label, thing = f"tile ({target[1]}, {target[2]})", self.targets.tile(*target)
            self._ways[target] = self._store(label, thing, target)
        return self._found(target)

    def tile_at(self, fixture: int) -> int:
        """A tile within their reach from which the fixture is used."""
        self.way_to(fixture)
        return int(self.building.goals[self._region, fixture][0])

    def way_to_anywhere(self) -> Leg:
        """The leg to a random tile. Its area holds no real tile, so the person always walks."""
        if self._start is None:
            return going(0, 0, 0)
        if None not in self._ways:
            everywhere = Footprint.of(np.flatnonzero(self._plan.layout.is_floor))
            goals = self._plan.goals(self._region, everywhere)
            goals = goals if len(goals) else np.array([self._start])
            self._ways[None] = self._leg(np.array([-2]), goals)
        return self._found(None)

    def way_to_sensor(self, name: str) -> Leg:
        self.targets.commands(name)
        if ("sensor", name) not in self._ways:
            self._ways["sensor", name] = self._store(
                quoted(name), self.targets.named(name, "sensor")
            )
        return self._found(("sensor", name))

    def fixture(self, name: str) -> int:
        """An object, door or window by name; or by kind, as in "@basin|sink near @toilet"."""
        if choice := self._by_kind.get(name):
            self.last_resorts += choice.standing == LAST_RESORT
            return choice.fixture
        fixtures = self._plan.fixtures
        for family in ("object", "door", "window"):
            if (family, name) in fixtures.numbers:
                return fixtures.numbers[family, name]
        if self.is_thing(name):
            raise TargetError(
                f"{quoted(name)} is one of `things`, which can only be taken and put."
            )
        if not name.startswith("@"):
            names = [each.name for each in fixtures if each.family != "light"]
            raise TargetError(unknown("object, door or window", name, [*names, *self._things]))
        wanted, _, beside = name[1:].partition(" near ")
        kinds = _kinds_in(name)
        chooser = self.building.chooser
        is_there = any(kind in chooser.by_kind for kind in kinds)
        other = self.fixture(beside.strip()) if beside and is_there else None
        if choice := chooser.choose(self._person, kinds, other):
            self._by_kind[name] = choice
            if len(chooser.by_kind[fixtures[choice.fixture].kind or ""]) > 1:
                self.needs.chosen.add(choice.fixture)
            return self.fixture(name)
        if kinds == ["exit"]:
            raise MissingObject(
                "the plan has no door that leads outdoors. Add one to an outer wall of the "
                "ground floor."
            )
        if nearest(name, [CALLER]) and wanted not in FURNITURE:
            raise MissingObject(f"{CALLER}, so spelled, goes only with goto and help_up.")
        raise MissingObject(
            f"the plan has no {' or '.join(kinds)}. Add an object named so, or give one "
            f"`kind: {kinds[0]}`."
        )

    def alternatives(self, name: str) -> list[Alternative]:
        """The fixture; or for a kind such as @toilet, all among which they pick when they go."""
        numbers, chooser = [self.fixture(name)], self.building.chooser
        if name in _PICKED_EACH_TIME and self._start is not None:
            numbers = chooser.alternatives(self._person, numbers[0], _MOST_ROOMS)
        if len(numbers) > 1:
            self.needs.chosen.update(numbers)
            self.needs.seats.update(numbers)
        return [Alternative(n, self._plan.fixtures[n].name, chooser.tile_of(n)) for n in numbers]

    def seats(self, name: str) -> Seats | None:
        """The places of which they take one, if `name` is furniture that people sit or lie on."""
        if name not in self._seats:
            self._seats[name] = found = self._find_seats(name)
            self.needs.seats.update(found.fixtures if found else ())
        return self._seats[name]

    def _find_seats(self, name: str) -> Seats | None:
        is_a_kind = name in self._by_kind
        if self._start is None or not (
            is_a_kind or ("object", name) in self._plan.fixtures.numbers
        ):
            return None
        number = self._by_kind[name].fixture if is_a_kind else self.fixture(name)
        rank = self._people[self._person]
        return self.building.seat_map.seats(
            self._person, rank, self._region, number, _kinds_in(name) if is_a_kind else []
        )

    def part(self, name: str, switched: bool) -> int:
        """The fixture to switch on and off, if `switched`, or else the one to open or take."""
        number = self.fixture(name)
        fixture = self._plan.fixtures[number]
        if fixture.family == "object":
            return number if switched else self._plan.fixtures.numbers["lid", fixture.name]
        if switched:
            raise TargetError(
                f"{quoted(fixture.name)} is a {fixture.family}: it is OPEN or CLOSED."
            )
        return number

    def moves(self, name: str) -> bool:
        """Whether it names a carried thing, a person, what they wear, or the caller."""
        someone = name in self._people and not self.targets.knows(name)
        return (
            someone or name == CALLER or self.is_thing(name) or bool(self.targets.wearer_of(name))
        )

    def is_thing(self, name: str) -> bool:
        return name in self._things

    def sought(self, name: str) -> list[str] | None:
        """The people or items that the name stands for, or None for the caller.

        An item must be within reach.
        """
        self.needs.seeks = True
        self.needs.caller |= name == CALLER
        if not self.is_thing(name):
            return None if name == CALLER else [self.targets.wearer_of(name) or self.person(name)]
        things = self._things[name]
        if ("thing", name) not in self._ways:
            place = Footprint.of(np.array([things[0].start]))
            self._ways["thing", name] = self._store(quoted(name), place)
        self._found(("thing", name))
        return [thing.name for thing in things]

    def someone(self, name: str) -> list[str] | None:
        return self.sought(name if name == CALLER else self.person(name))

    def has(self, name: str) -> bool:
        """Whether they can reach it. Of a kind, one that is only a last resort does not count."""
        if name.startswith("@") and self._is_absent(name):  # as most are, and an error takes long
            return False
        last_resorts = self.last_resorts
        try:
            self.sought(name) if self.moves(name) else self.way_to(name)
        except TargetError:
            return False
        is_suited, self.last_resorts = self.last_resorts == last_resorts, last_resorts
        return is_suited

    def _is_absent(self, name: str) -> bool:
        kinds = set(_kinds_in(name))
        is_unknown = name != CALLER and not self.targets.knows(name) and "stove" not in kinds
        return is_unknown and kinds.isdisjoint(self.building.chooser.by_kind)

    def exit(self, name: str) -> int:
        door = self.fixture(name)
        if self._plan.fixtures[door].kind == "balcony_door":
            raise TargetError(f"{quoted(name)} has `exit: false`, so nobody leaves by it.")
        if self._plan.fixtures[door].kind != "exit":
            raise TargetError(f"{quoted(name)} is not a door that leads outdoors.")
        return door

    def person(self, name: str) -> str:
        if name not in self._people:
            raise TargetError(unknown("person", name, self._people))
        return name

    def condition(self, text: str) -> Condition | None:
        """The condition that the text states, or None if it is not a comparison."""
        if text in ("dark", "rain"):
            self.keys[(text,)] = 0.0
            return Condition.of((text,), ValueTest.of("==", "ON"))
        if (comparison := parse_comparison(text)) is None:
            return None
        if found := SensorTest.find(*comparison, self.targets.sensed):
            key = "sensor", found.sensor, found.property
            self.keys[key] = self.targets.sensed[found.sensor].properties[found.property]
            return Condition.of(key, found.test)
        return self._fixture_condition(*comparison)

    def _fixture_condition(self, name: str, test: ValueTest) -> Condition:
        fixtures = [fixture.name for fixture in self._plan.fixtures]
        if not name.startswith("@") and name not in fixtures:
            known = [*self.targets.sensed, *fixtures]
            raise TargetError(unknown("sensor, object, door or window", name, known))
        [(operator, value)] = test.comparisons()
        if (state := str(value).casefold()) not in _STATES:
            raise TargetError(f"{quoted(name)} is ON or OFF, OPEN or CLOSED, or TAKEN.")
        number = self.part(name, state in ("on", "off"))
        self.keys["fixture", number] = float(self._plan.fixtures[number].starts_on)
        return Condition.of(("fixture", number), ValueTest.of(operator, _STATES[state]))

    def _suggest(self, name: str, known: list[str]) -> None:
        if nearest(name, [*self.targets.names(), *known]) in known:
            raise TargetError(unknown("place, thing or person", name, known))

    def _is_fixture_only(self, name: str) -> bool:
        fixture = name.startswith("@") or ("window", name) in self._plan.fixtures.numbers
        return fixture and not self.targets.knows(name)

    def _found(self, target: object) -> Leg:
        if isinstance(way := self._ways[target], str):
            raise TargetError(way)
        return way

    def _store(self, label: str, thing: Footprint, key: object = None) -> Leg | str:
        """The leg, or else why there is none."""
        if self._start is None:
            return going(0, 0, 0)
        area, known = thing.interact, self.building.goals
        if key is None or (goals := known.get((self._region, key))) is None:
            goals = known[self._region, key] = self._plan.goals(self._region, thing)
        if not len(goals):
            if self._start not in area:
                why = self._plan.why_cut_off(self._start, area)
                return f"{self._person} cannot reach {label}: {why}."
            goals = np.array([self._start])
        return self._leg(area, goals)

    def _leg(self, area: Tiles, goals: Tiles) -> Leg:
        first, self._size = self._size, self._size + len(area) + len(goals)
        self._tiles += [area, goals]
        return going(first, first + len(area), self._size)
