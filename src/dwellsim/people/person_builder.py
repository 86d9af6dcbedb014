"""Compiles one person's script, routine, handlers and anomalies."""

import math
from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from dwellsim.core.categories import UNLABELLED
from dwellsim.core.errors import Problems
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER, offset_of
from dwellsim.people.agenda import FollowRoutine
from dwellsim.people.blocks import StepBlock
from dwellsim.people.compiler import ScriptCompiler, report_fault
from dwellsim.people.conditions import Condition
from dwellsim.people.first_times import PossibleActivity, allows, first_chance, steps_in, switched
from dwellsim.people.groups import Member
from dwellsim.people.households import DailyLife
from dwellsim.people.known_places import KnownPlaces
from dwellsim.people.outer_doors import ENTER_HOME, LEAVE_HOME, ComeHome, Leave
from dwellsim.people.parts import ScriptPart
from dwellsim.people.person import Person
from dwellsim.people.routine_activities import RoutineActivity
from dwellsim.people.routine_compiler import RoutineCompiler
from dwellsim.people.sizes import ScriptSize, size_of
from dwellsim.people.steps import GetUp, Labelled, Remember, SetFixture, WalkPlan
from dwellsim.people.walking import LEG
from dwellsim.space.targets import TargetError
from dwellsim.world.relocations import Relocation, displacements_of


class PersonBuilder:
    """The builder of one Person. It reports each problem that it finds."""

    def __init__(
        self, name: str, member: Member, part: ScriptPart, places: KnownPlaces, problems: Problems
    ) -> None:
        self.name, self.member, self.spec, self.part = name, member, member.spec, part
        self.places, self.problems, self.path = places, problems, member.path
        self.compiler = ScriptCompiler(places, partial(report_fault, problems))
        self.routines = RoutineCompiler(name, member, part, places, problems)
        self.activities = self.routines.activities

    def person(self, start: int, life: DailyLife, calendar: Calendar) -> Person:
        spec, part, places = self.spec, self.part, self.places
        main = self.compiler.compile(part.main) if part.main else StepBlock()
        size, has_script = size_of(main), bool(main.steps)
        self.activities.append(PossibleActivity(main, 0))
        routines = self.routines.compile(life, calendar)
        if spec.routine is not None:
            main = StepBlock(main.label, [main, *([FollowRoutine()] if routines else [])])
            size = ScriptSize(math.inf, 0)
            places.keys |= {("dark",): 0.0, ("rain",): 0.0}
        handlers: list[tuple[str | Condition, StepBlock]] = [
            (
                self.compiler.condition(h.name, h.script) or h.name.text,
                _then_come_home(self.compiler.compile(h)),
            )
            for h in part.handlers
        ]
        joint_parts = self.routines.joint_parts(life.joints)
        blocks = [each.block for each in self.activities]
        may_run = [*blocks, *(block for _, block in handlers)]
        if life.role == "pet":
            self._refuse_doors(may_run)
        anomaly_blocks, stoves = self._anomalies(calendar, may_run)
        joins = None if spec.joins is None else offset_of(spec.joins, calendar)
        displacements = [] if joins is None else [Relocation(joins, start)]
        path = self.path if self.name not in spec.members else (*self.path, "members", self.name)
        displacements += displacements_of(
            spec, joins or 0, np.array([start]), places.targets, calendar, path, self.problems
        )
        # A twin of a real home keeps to the labels of its log, and a script to its own.
        labels_doors = routines is not None and routines.usual.between.label != UNLABELLED
        labels_doors &= places.needs.labels.isdisjoint({LEAVE_HOME, ENTER_HOME})
        places.needs.labels |= {LEAVE_HOME, ENTER_HOME} if labels_doors else set()
        out_by = None
        if routines and routines.usual.goes_out and not has_script and joins is None:
            out_by = routines.usual.goes_out.door
            start = places.tile_at(out_by)
        return Person(
            name=self.name,
            member=self.member,
            start=start,
            main=main,
            size=size,
            tiles=places.tiles(),
            handlers=handlers,
            keys=places.keys,
            anomalies=spec.anomalies,
            anomaly_blocks=anomaly_blocks,
            stoves=stoves,
            needs=places.needs,
            joins=joins,
            displacements=displacements,
            chances=self._chances(joins or 0, set(stoves), calendar),
            blocks=blocks,
            routines=routines,
            persona=life.persona,
            role=life.role,
            labels_doors=labels_doors,
            comes_when_called=life.comes_when_called,
            joint_parts=joint_parts,
            out_by=out_by,
        )

    def _refuse_doors(self, blocks: list[StepBlock]) -> None:
        fixtures = self.places.targets.plan.fixtures
        if self.spec.away or any(
            isinstance(step, Leave)
            or (isinstance(step, SetFixture) and fixtures[step.fixture].family == "door")
            for step in steps_in(*blocks)
        ):
            message = f"{self.name} is a pet, so it cannot open a door or leave the building."
            self.problems.add(self.path, f"{message} Take that, or `away`, out of what it does.")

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
            elif kind in ("fall", "night_wandering") and (
                block := self.routines.macro(kind, kind, path)
            ):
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
            if fixtures[stove].kind in ("stove", "oven"):
                way = WalkPlan(np.array([self.places.way_to(stove)], LEG), 0)
                check = Labelled(StepBlock("", [way, Remember(stove)]), "activities", "check_stove")
                found[stove] = StepBlock("", [check])
        return found


def _then_come_home(handler: StepBlock) -> StepBlock:
    """The handler, and then coming home, since what it interrupted goes on indoors."""
    return StepBlock(handler.label, [handler, ComeHome()])
