"""Makes each person ready to run: a place to start, a script, a routine, handlers, anomalies."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER, offset_of
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.messages.sharing import shared
from dwellsim.people.blocks import Step, StepBlock
from dwellsim.people.compiler import ScriptCompiler
from dwellsim.people.conditions import Condition, Key
from dwellsim.people.days import CompiledHabit, CompiledRoutine, FollowRoutine, RoutineActivity
from dwellsim.people.first_times import (
    PossibleActivity,
    allows,
    first_chance,
    is_nights_sleep,
    switched,
)
from dwellsim.people.items import Item, by_name
from dwellsim.people.known_places import KnownPlaces, MissingObject, ScriptNeeds
from dwellsim.people.parts import ScriptPart, find_parts
from dwellsim.people.routines import LIBRARY_FILE, Routine, resolve_routines
from dwellsim.people.script import Definition, Script
from dwellsim.people.sizes import ScriptSize, size_of
from dwellsim.people.spec import Anomaly, PersonSpec, RoutineSpec
from dwellsim.people.steps import ComeHome, GetUp, Labelled, Remember, WalkPlan
from dwellsim.people.syntax import Word
from dwellsim.people.walking import LEG
from dwellsim.space import Tiles
from dwellsim.space.starts import start_tile
from dwellsim.space.targets import TargetError, Targets
from dwellsim.space.tiles import OUTSIDE
from dwellsim.world.relocations import Relocation, displacements_of


@shared
class Person(NamedTuple):
    """A resident's compiled scripts and schedule. Every copy of a simulation shares it."""

    name: str
    speed: float
    start: int
    main: StepBlock
    size: ScriptSize
    #: The array of tiles that their legs refer to.
    tiles: Tiles
    #: Each with the message or the condition that sets it off.
    handlers: list[tuple[str | Condition, StepBlock]]
    #: What their conditions test, each with its value at the start.
    keys: dict[Key, object]
    anomalies: Sequence[Anomaly]
    #: What the anomalies that interrupt make them do, by type.
    anomaly_blocks: dict[str, StepBlock]
    #: For each stove that they may leave on, how they go back and switch it off.
    stoves: dict[int, StepBlock]
    needs: ScriptNeeds
    #: None for someone who is there from the start.
    joins: int | None = None
    #: In order of time, from their joining on.
    displacements: Sequence[Relocation] = ()
    #: For each anomaly, a time before which it cannot come. FOREVER if it never can.
    chances: Sequence[int] = ()
    #: Their script, and the macros of their routines.
    blocks: Sequence[StepBlock] = ()

    @property
    def is_idle(self) -> bool:
        """Whether the person has nothing to do, so that a simulator may move them."""
        return not (self.size.steps or self.handlers or self.anomalies or self.displacements)

    @property
    def comes_to_an_end(self) -> bool:
        """Whether their script ends, or they are removed."""
        removed = any(each.tile == OUTSIDE for each in self.displacements)
        return removed or not math.isinf(self.size.steps)


def prepare_people(
    specs: Mapping[str, PersonSpec],
    routine_specs: Mapping[str, RoutineSpec],
    scripts: tuple[ScriptSource | None, Mapping[str, ScriptSource]],
    targets: Targets | None,
    things: Sequence[Item],
    calendar: Calendar,
    problems: Problems,
) -> list[Person]:
    """Compile everyone's scripts and routines.

    `targets` is None if the plan is faulty. Then they are only checked in themselves.
    """
    parts, every_script = find_parts(specs, scripts[1], scripts[0], problems)
    needed = routine_specs or any(spec.routine for spec in specs.values())
    routines = resolve_routines(routine_specs, problems) if needed else {}
    if targets is None:
        return []

    # Macros that nobody runs are checked too, but not for being within anyone's reach.
    run_by_someone = {part.main for part in parts.values()}
    others = (d for script in every_script for d in script.definitions() if d not in run_by_someone)
    check_names(others, targets, specs, things, problems)

    places_of = partial(KnownPlaces, targets, specs, by_name(things))
    find_start, people = cache(partial(start_tile, targets)), []
    for name, spec in specs.items():
        try:
            start = find_start(spec.floor, spec.at, spec.tile)
        except TargetError as error:
            if spec.at not in problems.broken_names:
                key = "at" if spec.tile is None else "tile"
                problems.add(("people", name, key), f"{name} cannot start there: {error}")
            continue
        places = places_of(name, start)
        people.append(
            _PersonBuilder(name, spec, parts[name], places, problems).person(
                start, routines, calendar
            )
        )
    return people


def check_names(
    definitions: Iterable[Definition],
    targets: Targets,
    people: Collection[str],
    things: Sequence[Item],
    problems: Problems,
) -> None:
    """Report the unknown names in these definitions, without checking that they can be reached."""
    anywhere = KnownPlaces(targets, people, by_name(things), "", None)
    compiler = ScriptCompiler(anywhere, partial(_report, problems))
    for definition in definitions:
        if not definition.parameters:
            compiler.compile(definition, timed=True)


def _report(problems: Problems, script: Script, word: Word, error: ValueError) -> None:
    if word.text not in problems.broken_names:
        script.report(word, str(error))


class _PersonBuilder:
    def __init__(
        self, name: str, spec: PersonSpec, part: ScriptPart, places: KnownPlaces, problems: Problems
    ) -> None:
        self.name, self.spec, self.part = name, spec, part
        self.places, self.problems = places, problems
        self.path: KeyPath = ("people", name)
        self.compiler = ScriptCompiler(places, partial(_report, problems))
        self.said: set[str] = set()
        self.activities: list[PossibleActivity] = []

    def person(self, start: int, routines: Mapping[str, Routine], calendar: Calendar) -> Person:
        spec, part = self.spec, self.part
        main = self.compiler.compile(part.main) if part.main else StepBlock()
        size = size_of(main)
        self.activities.append(PossibleActivity(main, 0))
        if spec.routine is not None:
            main, size = (
                StepBlock(main.label, [main, *self._routine_steps(routines, calendar)]),
                ScriptSize(math.inf, 0),
            )
            self.places.keys |= {("dark",): 0.0, ("rain",): 0.0}
        handlers: list[tuple[str | Condition, StepBlock]] = [
            (
                self.compiler.condition(h.name, h.script) or h.name.text,
                _then_come_home(self.compiler.compile(h)),
            )
            for h in part.handlers
        ]
        blocks = [each.block for each in self.activities]
        anomaly_blocks, stoves = self._anomalies(
            calendar, [*blocks, *(block for _, block in handlers)]
        )
        places = self.places
        ready = (
            places.tiles(),
            handlers,
            places.keys,
            spec.anomalies,
            anomaly_blocks,
            stoves,
            places.needs,
        )
        joins = None if spec.joins is None else offset_of(spec.joins, calendar)
        displacements = [] if joins is None else [Relocation(joins, start)]
        home, targets = np.array([start]), places.targets
        displacements += displacements_of(
            spec, joins or 0, home, targets, calendar, self.path, self.problems
        )
        chances = self._chances(joins or 0, set(stoves), calendar)
        timing = joins, displacements, chances
        return Person(self.name, spec.speed, start, main, size, *ready, *timing, blocks)

    def _macro(
        self, name: str, purpose: str, path: KeyPath, optional: bool = False
    ) -> StepBlock | None:
        """Compile a routine's or anomaly's macro. A built-in one's faults are put at `path`."""
        macros = self.part.script.callable if self.part.script else {}
        if name not in macros or macros[name].parameters:
            if self.part.script and self.part.script.readable:
                plain = [known for known, macro in macros.items() if not macro.parameters]
                self.problems.unknown(path, "built-in activity or macro", name, plain)
            return None
        faults: list[tuple[Script, Word, ValueError]] = []
        block = ScriptCompiler(self.places, lambda *fault: faults.append(fault)).compile(
            macros[name], True
        )
        if optional and any(isinstance(error, MissingObject) for *_, error in faults):
            return None
        for script, word, error in faults:
            if script.source.file != LIBRARY_FILE:
                _report(self.problems, script, word, error)
            elif not self.problems.broken_names and str(error) not in self.said:
                self.said.add(str(error))
                self.problems.add(path, f"{self.name} cannot do {quoted(purpose)}: {error}")
        return block

    def _routine_steps(self, routines: Mapping[str, Routine], calendar: Calendar) -> list[Step]:
        routine = self._compile_routine(
            self.spec.routine or "", routines, (*self.path, "routine"), 0
        )
        drifts = []
        for number, drift in enumerate(self.spec.drift):
            path = (*self.path, "drift", number)
            if (since := offset_of(drift.at, calendar)) < 0:
                self.problems.add(path, f"{drift.at} is before the run starts.")
            if other := self._compile_routine(drift.to, routines, (*path, "to"), since):
                drifts.append((drift, other))
        return [FollowRoutine(routine, drifts)] if routine else []

    def _compile_routine(
        self, name: str, routines: Mapping[str, Routine], path: KeyPath, since: int
    ) -> CompiledRoutine | None:
        if name not in routines:
            self.problems.unknown(path, "routine", name, routines)
            return None
        between, habits = routines[name]
        compiled_habits = []
        for label, habit in habits.items():
            if block := self._macro(habit.do or label, label, path, habit.optional):
                self.places.needs.labels.add(habit.label or label)
                is_sleep = is_nights_sleep(label, habit, block)
                compiled_habits.append(
                    CompiledHabit.of(RoutineActivity(habit.label or label, block, is_sleep), habit)
                )
                self.activities.append(PossibleActivity(block, since, compiled_habits[-1]))
        self.places.needs.labels.add(between)
        filler = self._macro(between, between, path)
        if filler is None:
            return None
        self.activities.append(
            PossibleActivity(StepBlock("", [Labelled(filler, "activities", between)]), since)
        )
        return CompiledRoutine(RoutineActivity(between, filler), compiled_habits)

    def _chances(self, joins: int, stoves: set[int], calendar: Calendar) -> list[int]:
        allowing = cache(lambda kind: [p for p in self.activities if allows(kind, p, stoves)])
        chances = []
        for anomaly in self.spec.anomalies:
            due = max(offset_of(anomaly.at or 0, calendar), joins)
            if (kind := anomaly.type) != "fall":
                times = (first_chance(kind, each, due, calendar) for each in allowing(kind))
                due = min(times, default=FOREVER)
            chances.append(due)
        return chances

    def _anomalies(
        self, calendar: Calendar, blocks: Sequence[StepBlock]
    ) -> tuple[dict[str, StepBlock], dict[int, StepBlock]]:
        """The blocks for anomalies, and for stoves left on. `blocks` are all that may run."""
        anomaly_blocks: dict[str, StepBlock] = {}
        stoves: dict[int, StepBlock] = {}
        for number, anomaly in enumerate(self.spec.anomalies):
            kind, path = anomaly.type, (*self.path, "anomalies", number)
            if fault := anomaly.too_early(calendar):
                self.problems.add(path, fault)
            if kind in ("night_wandering", "skipped_meal") and self.spec.routine is None:
                self.problems.add(path, f"{kind} needs a routine, and {self.name} has none.")
            elif kind in ("fall", "night_wandering") and (block := self._macro(kind, kind, path)):
                labelled = Labelled(
                    StepBlock("", [RoutineActivity(kind, block)]), "incidents", kind
                )
                anomaly_blocks[kind] = StepBlock(block.label, [GetUp(), labelled])
            elif kind == "stove_left_on" and not stoves:
                try:
                    stoves = self._ways_back_to_stoves(blocks)
                except TargetError as error:
                    self.problems.add(path, f"{self.name} cannot leave a stove on: {error}")
        return anomaly_blocks, stoves

    def _ways_back_to_stoves(self, blocks: Sequence[StepBlock]) -> dict[int, StepBlock]:
        """A block to switch off each stove that `blocks` switch on. Raises TargetError."""
        self.places.fixture("@stove")
        fixtures, found = self.places.targets.plan.fixtures, {}
        for stove in sorted(switched(blocks, on=True)):
            if fixtures[stove].kind == "stove":
                way = WalkPlan(np.array([self.places.way_to(stove)], LEG), True)
                check = Labelled(StepBlock("", [way, Remember(stove)]), "activities", "check_stove")
                found[stove] = StepBlock("", [check])
        return found


def _then_come_home(handler: StepBlock) -> StepBlock:
    """The handler, and then coming home, since what it interrupted goes on indoors."""
    return StepBlock(handler.label, [handler, ComeHome()])
