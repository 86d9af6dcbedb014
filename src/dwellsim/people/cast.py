"""Gives each person a place to start and their part of the scripts."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from dwellsim.errors import Problems, quoted, unknown
from dwellsim.people.program import Compiler, Routine
from dwellsim.people.resolver import Resolver
from dwellsim.people.script import Block, Script
from dwellsim.people.spec import PersonSpec
from dwellsim.people.syntax import Source
from dwellsim.people.targets import TargetError, Targets
from dwellsim.space import Tiles
from dwellsim.space.footprints import middle
from dwellsim.space.frame import tile_number
from dwellsim.space.paths import NO_REGION


class Person(NamedTuple):
    """Someone who is ready to run. Read-only, so every copy of a simulation shares it."""

    name: str
    speed: float
    start: int
    routine: Routine
    #: What the routine's legs point into.
    tiles: Tiles

    def __deepcopy__(self, memo: object) -> Self:
        return self


def cast(
    specs: Mapping[str, PersonSpec],
    own_scripts: Mapping[str, Source],
    shared_script: Source | None,
    targets: Targets | None,
    problems: Problems,
) -> list[Person]:
    """Without `targets`, which need a sound plan, the scripts are only checked in themselves."""
    shared = Script(shared_script, problems) if shared_script else None
    scripts = {source: Script(source, problems, shared) for source in set(own_scripts.values())}
    every_script = [*([shared] if shared else []), *scripts.values()]
    for script in every_script:
        for name, block in script.agents.items():
            if name not in specs and name not in problems.broken_names:
                script.complain(block.name, unknown("person", name, specs))
    if shared and shared.loose and len(specs) != 1 and not problems.broken_names:
        shared.complain(shared.loose.name, "say who does this: put it inside agent(NAME) { … }.")
    parts = {
        name: _part(
            name, scripts[own_scripts[name]] if name in own_scripts else None, shared, len(specs)
        )
        for name in specs
    }
    if targets is None:
        return []

    resolver = Resolver(targets, problems)
    for script in every_script:
        for block in script.blocks:
            resolver.check(block)
    compilers: dict[tuple[int, int], Compiler] = {}
    ready = []
    for name, spec in specs.items():
        if (start := _start(name, spec, targets, problems)) is not None:
            region = targets.plan.home_region(np.array([start]))
            home = region, start if region == NO_REGION else 0
            if home not in compilers:
                compilers[home] = Compiler(resolver, name, start)
            part = parts[name]
            routine = compilers[home].routine(part) if part else Routine()
            ready.append((name, spec.speed, start, routine, home))
    tiles = {home: compiler.tiles() for home, compiler in compilers.items()}
    return [
        Person(name, speed, start, routine, tiles[home])
        for name, speed, start, routine, home in ready
    ]


def _part(name: str, own: Script | None, shared: Script | None, people: int) -> Block | None:
    """The one block that `name` runs."""
    offers = []
    if own:
        offers += [(own, own.loose), (own, own.agents.get(name))]
    if shared:
        offers += [
            (shared, shared.agents.get(name)),
            (shared, shared.loose if people == 1 else None),
        ]
    found = [(script, block) for script, block in offers if block]
    for script, block in found[1:]:
        first = found[0][1]
        place = first.source.problem(first.name.line, first.name.column, "").place
        script.complain(block.name, f"{name} has instructions at {place} already. Join the two.")
    if own and own.agents and not found:
        block = next(iter(own.agents.values()))
        own.complain(block.name, f"this is the script of {name}, but has no agent({name}) block.")
    return found[0][1] if found else None


def _start(name: str, spec: PersonSpec, targets: Targets, problems: Problems) -> int | None:
    plan = targets.plan
    try:
        if spec.tile is not None:
            return int(targets.tile(spec.floor, *spec.tile)[0])
        if isinstance(spec.at, tuple):
            column, row = (int(tile_number(metres, plan.frame.tile_m)) for metres in spec.at)
            return int(targets.tile(spec.floor, column, row)[0])
        area = _first_room(spec.floor, targets) if spec.at is None else targets.named(spec.at)
        area = area[plan.standable[area]]
        if not len(area):
            raise TargetError(
                f"{quoted(spec.at or f'floor {spec.floor}')} has no tile to stand on."
            )
    except TargetError as error:
        if spec.at not in problems.broken_names:
            key = "at" if spec.tile is None else "tile"
            problems.add(("people", name, key), f"{name} cannot start there: {error}")
        return None
    roomy = plan.reachable(plan.home_region(area), area)
    if spec.at is None or spec.at in plan.layout.rooms:
        roomy = roomy[plan.grid.free[roomy]]
    return middle(plan.layout, roomy if len(roomy) else area)


def _first_room(floor: int, targets: Targets) -> Tiles:
    layout = targets.plan.layout
    areas = (*layout.rooms.values(), np.flatnonzero(layout.is_floor))
    on_floor = (tiles[layout.frame.address(tiles)[0] == floor] for tiles in areas)
    return next((tiles for tiles in on_floor if len(tiles)), areas[0][:0])
