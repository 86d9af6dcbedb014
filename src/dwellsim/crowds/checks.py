"""Checks a scenario's crowds against its plan, and turns them into rules for the compiled loops."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dwellsim.core import limits
from dwellsim.core.distributions import FIXED, NORMAL, Distribution, parse_delay
from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.crowds.capacities import flow_capacities
from dwellsim.crowds.fields import fill_distances
from dwellsim.crowds.spec import (
    CrowdBehaviour,
    CrowdSpec,
    Reaction,
    Waves,
    parse_speed,
)
from dwellsim.crowds.state import BEHAVIOUR, NONE, CrowdRules
from dwellsim.messages.home import DANGER
from dwellsim.messages.sharing import shared
from dwellsim.space import PlanSpec, Tiles
from dwellsim.space.places import Patch
from dwellsim.space.site import Site
from dwellsim.space.targets import Targets
from dwellsim.space.tiles import union
from dwellsim.world.relocations import Relocation, displacements_of

_MOVEMENTS = ("stand", "waypoint", "go", "leave")
_TILE_M = 0.4, 0.6  # about the room that one person takes
_USUAL_SPEED = Distribution(NORMAL, 1.34, 0.26)  # Weidmann (1993)
_SPEED_BY_AGE = {20: 1.62, 30: 1.54, 40: 1.48, 50: 1.41, 60: 1.27, 70: 1.07}  # RiMEA, test 7
_NO_QUEUE = 1e6  # people a second


class CrowdGroup(NamedTuple):
    """One entry of `crowds`, checked. `tiles` are where its members may start."""

    name: str
    size: int
    speed: Distribution
    behaviour: int
    tiles: Tiles
    #: Whether they come in by an outer door.
    comes: bool
    waves: Waves | None


@shared
@dataclass(frozen=True)
class CheckedCrowds:
    """A scenario's crowds, checked. Read-only, so copies share it."""

    groups: list[CrowdGroup]
    names: list[str]
    #: The messages that anyone reacts to. The last is DANGER.
    messages: list[str]
    labels: list[str]
    targets: list[str]
    rules: CrowdRules
    #: (member, relocation), in order of time.
    relocations: list[tuple[int, Relocation]]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {member: number for number, member in enumerate(self.names)}

    def reacting_to(self, message: str) -> set[str]:
        """The names of the members who have a reaction to the message."""
        if message not in self.messages:
            return set()
        reacts = self.rules.reactions[:, self.messages.index(message)] != NONE
        chosen = np.repeat(reacts, [group.size for group in self.groups])
        return {self.names[number] for number in np.flatnonzero(chosen)}


def member_names(
    specs: Mapping[str, CrowdSpec], residents: Collection[str], problems: Problems
) -> dict[str, list[str]]:
    """The names of each crowd's members."""
    if sum(spec.count for spec in specs.values()) > limits.ENTITIES:
        problems.add(("crowds",), f"crowds may hold at most {limits.ENTITIES:,} people in all.")
        raise problems.error()
    members, taken = {}, set(residents)
    for name, spec in specs.items():
        members[name] = spec.names(name)
        if clash := next((n for n in (*members[name], name) if n in taken), None):
            problems.add(("crowds", name), f"{quoted(clash)} names two people. Rename this crowd.")
        taken.update(members[name])
    return members


def check_crowds(
    specs: Mapping[str, CrowdSpec], plan_spec: PlanSpec, site: Site, problems: Problems
) -> CheckedCrowds | None:
    """Check the crowds against the plan. Return None if they are faulty."""
    if not _TILE_M[0] <= plan_spec.tile <= _TILE_M[1]:
        problems.add(
            ("plan", "tile"),
            "each member of a crowd takes one tile, so plan.tile must be from "
            f"{_TILE_M[0]} to {_TILE_M[1]} m, not {plan_spec.tile:g}.",
        )
        return None
    known, checker = len(problems.found), _CrowdChecker(plan_spec, site, problems)
    messages = [*dict.fromkeys(m for s in specs.values() for m in s.on if m != DANGER), DANGER]
    reactions = np.full((len(specs), len(messages)), NONE)
    groups = []
    doors = [n for s in specs.values() for n in s.start if n in checker.outer_doors]
    entrances = site.area(doors) if doors else np.empty(0, np.int64)
    for number, (name, spec) in enumerate(specs.items()):
        path = ("crowds", name)
        tiles = checker.standing_room(spec.start, (*path, "in"))
        comes = bool(spec.start) and all(place in checker.outer_doors for place in spec.start)
        tiles = tiles if comes else tiles[~np.isin(tiles, entrances)]
        if comes and spec.movement == "stand":
            message = (
                "they would stand in the door that they come in by. Add movement: go or waypoint."
            )
            problems.add(path, message)
        if not spec.start and not len(tiles):
            problems.add(path, "the plan has no free tile for them to stand on.")
        home = checker.standing_room([], path) if comes else tiles
        behaviour = checker.behaviour(spec, NONE, tiles, home, path)
        groups.append(
            CrowdGroup(name, spec.count, _speed(spec), behaviour, tiles, comes, spec.waves)
        )
        for message, reaction in spec.on.items():
            nth = messages.index(message)
            where = (*path, "on", message)
            reactions[number, nth] = checker.behaviour(reaction, nth, tiles, home, where)
        if DANGER not in spec.on and checker.can_leave(tiles):
            flight = Reaction(movement="leave")
            reactions[number, -1] = checker.behaviour(flight, len(messages) - 1, tiles, home, path)
    _check_room(groups, problems)
    relocations = _relocations(specs, groups, site, problems)
    names = [member for name, spec in specs.items() for member in spec.names(name)]
    if len(problems.found) > known or problems.broken_names or not names:
        return None
    rules = checker.rules(reactions, site.agent_numbers[names[0]])
    return CheckedCrowds(
        groups, names, messages, checker.labels, checker.target_names, rules, relocations
    )


def _relocations(
    specs: Mapping[str, CrowdSpec], groups: list[CrowdGroup], site: Site, problems: Problems
) -> list[tuple[int, Relocation]]:
    found, first = [], 0
    targets = Targets(site.plan, site.objects, site.sensors, site.sensed)
    for group in groups:
        spec = specs[group.name]
        names = spec.names(group.name) if spec.members and len(group.tiles) else []
        numbers = {name: number for number, name in enumerate(names, first)}
        for name, member in spec.members.items():
            path = ("crowds", group.name, "members", name)
            if name in numbers:
                own = displacements_of(
                    member, 0, group.tiles, targets, site.calendar, path, problems
                )
                found += [(numbers[name], each) for each in own]
            elif len(group.tiles):
                problems.unknown(path, f"member of {quoted(group.name)}", name, names)
        first += group.size
    return sorted(found, key=lambda entry: entry[1].time)


def _speed(spec: CrowdSpec) -> Distribution:
    if spec.age is not None:
        ages, speeds = list(_SPEED_BY_AGE), list(_SPEED_BY_AGE.values())
        return Distribution(FIXED, float(np.interp(spec.age, ages, speeds)))
    return _USUAL_SPEED if spec.speed is None else parse_speed(spec.speed)


def _check_room(groups: list[CrowdGroup], problems: Problems) -> None:
    """Check that each group fits, however those with smaller areas were placed before it."""
    placed: list[CrowdGroup] = []
    for group in sorted((g for g in groups if not g.comes), key=lambda g: len(g.tiles)):
        taken = sum(g.size for g in placed)
        if group.size + taken > len(group.tiles):  # only then does it matter where they overlap
            overlaps = (np.isin(g.tiles, group.tiles, kind="table").sum() for g in placed)
            taken = sum(min(g.size, int(n)) for g, n in zip(placed, overlaps, strict=True))
        if len(group.tiles) and group.size > len(group.tiles) - taken:
            beside = " beside the other crowds" if taken else ""
            problems.add(
                ("crowds", group.name, "count"),
                f"{group.size:,} people do not fit where {quoted(group.name)} starts: it has room "
                f"for {max(len(group.tiles) - taken, 0):,}{beside}. Give them a larger place.",
            )
        placed.append(group)


class _CrowdChecker:
    def __init__(self, spec: PlanSpec, site: Site, problems: Problems) -> None:
        self.site, self.plan, self.problems = site, site.plan, problems
        self.capacities = flow_capacities(site.plan)
        self.outer_doors = [f.name for f in site.plan.fixtures if f.kind == "exit"]
        self.behaviours: list[tuple[object, ...]] = []
        self.ways_out: list[list[int]] = []
        self.labels: list[str] = []
        self.numbers: dict[tuple[bytes, bool], int] = {}
        self.targets: list[Tiles] = []
        self.target_names: list[str] = []
        self.flows: list[float] = []

    def standing_room(self, places: Sequence[str | Patch], path: KeyPath) -> Tiles:
        """The free tiles of the places, without pockets that furniture or walls close off."""
        plan, found = self.plan, []
        for place in places or list(plan.layout.rooms) or [None]:  # type: ignore[list-item]
            with self.problems.at(path):
                tiles = self.site.area([place] if place else [])
                tiles = tiles[
                    plan.grid.free[tiles] & (plan.region[tiles] == plan.home_region(tiles))
                ]
                if places and not len(tiles):
                    raise ValueError(f"{_described(place)} has no free tile to stand on.")
                found.append(tiles)
        return union(found)

    def can_leave(self, tiles: Tiles) -> bool:
        doors = [self.plan.layout.doors[name] for name in self.outer_doors]
        return bool(doors) and bool(self._reach(tiles, np.concatenate(doors)).all())

    def behaviour(
        self, spec: CrowdBehaviour, message: int, start: Tiles, home: Tiles, path: KeyPath
    ) -> int:
        target, exits, where = NONE, [], (*path, "to") if spec.to else path
        if spec.movement == "leave":
            if not spec.to and not self.outer_doors:
                self.problems.add(path, "there is no outer door to leave by. Add one, or give to.")
            for place in spec.to or self.outer_doors:
                flow = (
                    self.capacities.door_flows[str(place)]
                    if place in self.outer_doors
                    else _NO_QUEUE
                )
                name = place if isinstance(place, str) else "area"
                exits.append(self._target(self.standing_room([place], where), name, flow, where))
        elif spec.movement != "stand":
            tiles = self.standing_room(spec.to, where) if spec.to else home
            target = self._target(tiles, "", 0, where)
        goals = [self.targets[n] for n in (*exits, target) if n != NONE]
        if goals and all(map(len, goals)):
            lost = start[~self._reach(start, np.concatenate(goals))]
            if len(lost):
                room = self.plan.layout.room_name(lost[0])
                who = f"those in {quoted(room)}" if room else "some of them"
                why = self.plan.why_cut_off(int(lost[0]), np.concatenate(goals))
                self.problems.add(where, f"{who} cannot get there: {why}.")
        tell = spec.tell if isinstance(spec, Reaction) else 0
        distributions = parse_delay(spec.after), parse_delay(spec.pause)
        movement = _MOVEMENTS.index(spec.movement)
        self.behaviours.append((movement, target, message, *distributions, tell, spec.guided))
        self.ways_out.append(exits)
        self.labels.append(spec.label or spec.movement)
        return len(self.behaviours) - 1

    def rules(self, reactions: Tiles, first_agent: int) -> CrowdRules:
        plan, capacities = self.plan, self.capacities
        ways_out = np.zeros((len(self.behaviours), len(self.targets)), np.bool_)
        for behaviour, exits in enumerate(self.ways_out):
            ways_out[behaviour, exits] = True
        fields = np.empty((len(self.targets), plan.frame.size), np.float32)
        for tiles, field in zip(self.targets, fields, strict=True):
            fill_distances(plan.grid, tiles, np.ones_like(field), field)
        return CrowdRules(
            plan.grid,
            plan.layout.moves,
            plan.region,
            capacities.headways,
            capacities.flights,
            capacities.in_door,
            np.array(self.behaviours, BEHAVIOUR),
            reactions,
            ways_out,
            np.cumsum([0, *map(len, self.targets)]),
            np.concatenate([np.empty(0, np.int64), *self.targets]),
            np.array(self.flows, np.float64),
            fields,
            first_agent,
        )

    def _reach(self, start: Tiles, goals: Tiles) -> np.typing.NDArray[np.bool_]:
        return np.isin(self.plan.region[start], self.plan.region[goals])

    def _target(self, tiles: Tiles, name: str, flow: float, path: KeyPath) -> int:
        number = self.numbers.setdefault((tiles.tobytes(), flow > 0), len(self.targets))
        if number == len(self.targets):
            self.targets.append(tiles)
            self.target_names.append(name)
            self.flows.append(flow)
        if len(self.targets) * self.plan.frame.size > limits.FIELD_TILES:
            self.problems.add(
                path,
                f"the crowds' {len(self.targets)} goals times the plan's {self.plan.frame.size:,} "
                f"tiles is past the limit of {limits.FIELD_TILES:,}. Name fewer goals.",
            )
            raise self.problems.error()
        return number


def _described(place: str | Patch) -> str:
    return quoted(place) if isinstance(place, str) else "this place"
