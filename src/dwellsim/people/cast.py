"""Gives each person a place to start and their part of the scripts."""

from collections.abc import Mapping
from functools import cache, partial
from typing import NamedTuple, Self

import numpy as np

from dwellsim.errors import Problems, unknown
from dwellsim.people.program import Compiler, Routine
from dwellsim.people.resolver import Resolver
from dwellsim.people.script import Block, Script
from dwellsim.people.spec import PersonSpec
from dwellsim.people.starts import start_tile
from dwellsim.people.syntax import Source
from dwellsim.people.targets import TargetError, Targets
from dwellsim.space import Tiles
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
    scripts = {
        source: Script(source, problems, shared) for source in dict.fromkeys(own_scripts.values())
    }
    every_script = [*([shared] if shared else []), *scripts.values()]
    parts = {}
    for name in specs:
        own = scripts[own_scripts[name]] if name in own_scripts else None
        parts[name] = _part(name, own, shared, len(specs))
    _report_unused(every_script, shared, parts, problems)
    if targets is None:
        return []

    resolver = Resolver(targets, problems)
    for script in every_script:
        for block in script.blocks:
            resolver.check(block)
    find_start = cache(partial(start_tile, targets))
    compilers: dict[tuple[int, int], Compiler] = {}
    ready = []
    for name, spec in specs.items():
        try:
            start = find_start(spec.floor, spec.at, spec.tile)
        except TargetError as error:
            if spec.at not in problems.broken_names:
                key = "at" if spec.tile is None else "tile"
                problems.add(("people", name, key), f"{name} cannot start there: {error}")
            continue
        region = targets.plan.home_region(np.array([start]))
        home = region, start if region == NO_REGION else 0
        if home not in compilers:
            compilers[home] = Compiler(resolver, name, start)
        part = parts[name]
        ready.append((name, start, compilers[home].routine(part) if part else Routine(), home))
    tiles = {home: compiler.tiles() for home, compiler in compilers.items()}
    return [
        Person(n, specs[n].speed, start, routine, tiles[home]) for n, start, routine, home in ready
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
        place = found[0][1].place()
        script.complain(block.name, f"{name} has instructions at {place} already. Join the two.")
    if own and not found and (blocks := [*own.agents.values(), *own.macros.values()]):
        own.complain(
            blocks[0].name,
            f"this script gives {name} nothing to do. Call a macro, or add agent({name}) {{ … }}.",
        )
    return found[0][1] if found else None


def _report_unused(
    scripts: list[Script], shared: Script | None, parts: dict[str, Block | None], problems: Problems
) -> None:
    """Instructions that nobody would run."""
    for script in scripts:
        for name, block in script.agents.items():
            if name not in parts and name not in problems.broken_names:
                script.complain(block.name, unknown("person", name, parts))
            elif name in parts and parts[name] is None:
                advice = f"Make it the script of {name} too, or the scenario's own `script`."
                script.complain(block.name, f"{name} does not use this script. {advice}")
    if shared and shared.loose and len(parts) != 1 and not problems.broken_names:
        shared.complain(shared.loose.name, "say who does this: put it inside agent(NAME) { … }.")
