"""Looks up the names in one person's scripts, and finds the way to each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from dwellsim.core.conditions import SensorTest, ValueTest, parse_comparison
from dwellsim.core.errors import nearest, quoted, unknown
from dwellsim.people.conditions import Condition, Key
from dwellsim.people.items import Item
from dwellsim.people.legs import Leg, going
from dwellsim.space import Footprint, Tiles
from dwellsim.space.furniture import FURNITURE, words_in
from dwellsim.space.targets import TargetError, Targets

#: Stands for the person or sensor that set off the latest handler.
CALLER = "@caller"
#: The states of an object, door or window, each with the state that it is tested as.
_STATES = {"on": "ON", "off": "OFF", "open": "ON", "closed": "OFF", "taken": "ON"}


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


class KnownPlaces:
    """The places, fixtures, items and people that one person's scripts can name.

    Its methods raise TargetError. With no `start`, it takes everything to be within reach.
    """

    def __init__(
        self,
        targets: Targets,
        people: Collection[str],
        things: Mapping[str, Sequence[Item]],
        person: str,
        start: int | None,
    ) -> None:
        self.targets, self._plan, self._things = targets, targets.plan, things
        self._people, self._person, self._start = people, person, start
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
            self._ways[target] = self._store(label, thing)
        return self._found(target)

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
        kinds = [kind.strip() for kind in wanted.split("|")]
        for kind in kinds:
            if found := [n for n, each in enumerate(fixtures) if each.kind == kind]:
                return self._pick(found, beside.strip())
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
        try:
            self.sought(name) if self.moves(name) else self.way_to(name)
        except TargetError:
            return False
        return True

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
            return Condition((text,), ValueTest.of("==", "ON"))
        if (comparison := parse_comparison(text)) is None:
            return None
        if found := SensorTest.find(*comparison, self.targets.sensed):
            key = "sensor", found.sensor, found.property
            self.keys[key] = self.targets.sensed[found.sensor].properties[found.property]
            return Condition(key, found.test)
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
        return Condition(("fixture", number), ValueTest.of(operator, _STATES[state]))

    def _suggest(self, name: str, known: list[str]) -> None:
        if nearest(name, [*self.targets.names(), *known]) in known:
            raise TargetError(unknown("place, thing or person", name, known))

    def _is_fixture_only(self, name: str) -> bool:
        fixture = name.startswith("@") or ("window", name) in self._plan.fixtures.numbers
        return fixture and not self.targets.knows(name)

    def _pick(self, numbers: list[int], beside: str) -> int:
        """Choose among fixtures of one kind.

        A person prefers their own, and then those with no owner. Of those they take the nearest to
        `beside`. Without `beside`, the fixtures are shared out in the order of `people`.
        """
        fixtures, frame = self._plan.fixtures, self._plan.frame

        def owner(number: int) -> str | None:
            name = fixtures[number].name
            named = (p for p in self._people if p.casefold() in words_in(name))
            return self.targets.owners.get(name) or next(named, None)

        within_reach = [n for n in numbers if self._reaches(fixtures[n].footprint)] or numbers
        for wanted in (self._person, None):
            if fitting := [n for n in within_reach if owner(n) == wanted]:
                break
        fitting = fitting or within_reach
        fitting = [n for n in fitting if not self._is_exit_upstairs(n)] or fitting
        if not beside:
            return fitting[
                list(self._people).index(self._person) % len(fitting) if self._person else 0
            ]
        other = fixtures[self.fixture(beside)]

        def distance(number: int) -> tuple[bool, float]:
            here, there = (
                np.mean(frame.centre(f.footprint.interact), 1) for f in (fixtures[number], other)
            )
            return not set(fixtures[number].rooms) & set(other.rooms), float(
                np.hypot(*here - there)
            )

        return min(fitting, key=distance)

    def _is_exit_upstairs(self, number: int) -> bool:
        """Such a door may be a balcony's or a fire escape, so it is a resident's last choice."""
        fixture = self._plan.fixtures[number]
        floor = self._plan.frame.address
        return fixture.kind == "exit" and floor(int(fixture.footprint.interact[0]))[0] > 0

    def _reaches(self, thing: Footprint) -> bool:
        return len(self._plan.goals(self._region, self._plan.clear_of_furniture(thing))) > 0

    def _found(self, target: object) -> Leg:
        if isinstance(way := self._ways[target], str):
            raise TargetError(way)
        return way

    def _store(self, label: str, thing: Footprint) -> Leg | str:
        """The leg, or else why there is none."""
        if self._start is None:
            return going(0, 0, 0)
        area, goals = thing.interact, self._plan.goals(self._region, thing)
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
