"""Compiles the activities of one person's routines, and their parts in joint activities."""

from collections.abc import Sequence

from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import offset_of
from dwellsim.people.agenda import JointParts, ReportDone
from dwellsim.people.blocks import StepBlock
from dwellsim.people.compiler import ScriptCompiler, report_fault
from dwellsim.people.days import PersonRoutines
from dwellsim.people.first_times import PossibleActivity, is_nights_sleep
from dwellsim.people.groups import Member
from dwellsim.people.households import DailyLife
from dwellsim.people.joint import MAIN, Joint
from dwellsim.people.known_places import KnownPlaces, MissingObject
from dwellsim.people.outer_doors import ComeHome, Leave
from dwellsim.people.parts import ScriptPart
from dwellsim.people.personas import LIBRARY_FILE
from dwellsim.people.routine_activities import (
    CompiledHabit,
    CompiledRoutine,
    RoutineActivity,
    top_steps,
)
from dwellsim.people.routines import Routine
from dwellsim.people.spec import Habit
from dwellsim.people.steps import Labelled, WalkPlan


class RoutineCompiler:
    """The compiler of one person's routines. It reports each problem that it finds."""

    def __init__(
        self, name: str, member: Member, part: ScriptPart, places: KnownPlaces, problems: Problems
    ) -> None:
        self.name, self.member, self.part = name, member, part
        self.places, self.problems = places, problems
        self.compiler = ScriptCompiler(places, lambda *_: None)  # `macro` reports the faults
        self.said: set[str] = set()
        self.activities: list[PossibleActivity] = []

    def compile(self, life: DailyLife, calendar: Calendar) -> PersonRoutines | None:
        spec, path = self.member.spec, self.member.path
        usual = self._routine(spec.routine or "", life, (*path, "routine"), 0)
        drifts = []
        for number, drift in enumerate(spec.drift):
            if (since := offset_of(drift.at, calendar)) < 0:
                self.problems.add((*path, "drift", number), f"{drift.at} is before the run starts.")
            if other := self._routine(drift.to, life, (*path, "drift", number, "to"), since):
                drifts.append((drift, other))
        if usual is None:
            return None
        resting = trip = None
        if spec.ill and not usual.goes_out:
            resting = self._activity("rest_ill", "rest_ill", (*path, "ill"))
        if spec.away and (step := self._activity("go_out", "trip", (*path, "away"))):
            trip = CompiledHabit.of("trip", step, Habit.model_validate({"until": "00:00"}))
        return PersonRoutines(
            usual, drifts, spec.ill, spec.away, resting, trip, life.household, life.hosts
        )

    def joint_parts(self, joints: Sequence[Joint]) -> JointParts:
        found = {}
        for joint in joints:
            spec, is_member = joint.spec, self.name in joint.members
            is_given = joint.key == joint.name
            path = ("together", joint.name) if is_given else (*self.member.path, "routine")
            wanted = {MAIN: (spec.do or joint.name, spec.label or joint.name)} if is_member else {}
            for key, task in spec.tasks().items():
                if is_member if key == "missed" else self.name in joint.doers[key]:
                    wanted[key] = task.do, task.label or task.do
            for key, (macro, label) in wanted.items():
                if block := self.macro(macro, label, path):
                    self.places.needs.labels.add(label)
                    category = spec.category if key == MAIN else None
                    step = RoutineActivity(label, block, category=category, last=[ReportDone()])
                    found[joint.key, key] = step, spec.meal and key in (MAIN, "missed")
                    keys = ("start", "lasts", "days", "patience", "meal")
                    habit = Habit().model_copy(update={key: getattr(spec, key) for key in keys})
                    compiled = CompiledHabit.of(joint.name, step, habit)._replace(shifts=True)
                    self.activities.append(PossibleActivity(block, 0, compiled))
        return found

    def macro(
        self, name: str, purpose: str, path: KeyPath, optional: bool = False
    ) -> StepBlock | None:
        """Compile a routine's or anomaly's macro. A built-in one's faults are put at `path`."""
        script, library = self.part.script, self.part.library
        found = (each.callable.get(name) for each in (script, library) if each)
        definition = next((each for each in found if each and not each.parameters), None)
        if definition is None:
            if script and (other := script.callable.get(name)):
                message = f"the macro {quoted(name)} takes {', '.join(other.parameters)}."
                self.problems.add(path, f"{message} Call it from a macro that takes nothing.")
            elif script and script.readable:
                plain = [known for known, macro in script.callable.items() if not macro.parameters]
                self.problems.unknown(path, "built-in activity or macro", name, plain)
            return None
        block, faults, is_makeshift = self.compiler.compile_macro(definition)
        if optional and (is_makeshift or any(isinstance(e, MissingObject) for *_, e in faults)):
            return None
        for where, word, error in faults:
            if where.source.file != LIBRARY_FILE:
                report_fault(self.problems, where, word, error)
            elif not self.problems.broken_names and str(error) not in self.said:
                self.said.add(str(error))
                self.problems.add(path, f"{self.member.entry} cannot do {quoted(purpose)}: {error}")
        return block

    def _activity(self, macro: str, label: str, path: KeyPath) -> RoutineActivity | None:
        self.places.needs.labels.add(label)
        block = self.macro(macro, label, path)
        return RoutineActivity(label, block) if block else None

    def _routine(
        self, name: str, life: DailyLife, path: KeyPath, since: int
    ) -> CompiledRoutine | None:
        if (routine := life.routines.get(name)) is None:
            return None
        traits = self.member.spec.traits
        is_set = traits and (traits.late, traits.sleep, traits.irregular) != (None, None, None)
        has_rhythm = bool(is_set or (routine.persona and not routine.is_anchored()))
        habits: list[CompiledHabit] = []
        for key, habit in routine.habits.items():
            if shared_on := life.replaced.get(key):
                habit = habit.model_copy(
                    update={"days": [d for d in habit.days if d not in shared_on]}
                )
            if (habit.days or not shared_on) and (
                compiled := self._habit(key, habit, routine, path)
            ):
                is_kept = routine.keeps_times(key)
                shifts = has_rhythm and not is_kept
                habits.append(compiled._replace(shifts=shifts, has_given_times=is_kept))
                self.activities.append(PossibleActivity(compiled.step.macro, since, habits[-1]))
        between = self._activity(routine.between, routine.between, path)
        if between is None:
            return None
        labelled = StepBlock("", [Labelled(between.macro, "activities", between.label)])
        self.activities.append(PossibleActivity(labelled, since))
        return CompiledRoutine(
            name,
            between,
            [each for each in habits if each.habit.weight is None],
            [each for each in habits if each.habit.weight is not None],
            routine.cycle,
            routine.persona.weekend if routine.persona else 0,
            _only_goes_out(between.macro),
        )

    def _habit(
        self, name: str, habit: Habit, routine: Routine, path: KeyPath
    ) -> CompiledHabit | None:
        label, macro = habit.label or name, habit.do or name
        if not (block := self.macro(macro, name, path, habit.optional)):
            return None
        self.places.needs.labels.add(label)
        is_sleep = habit.weight is None and is_nights_sleep(name, habit, block)
        compiled = CompiledHabit.of(
            name, RoutineActivity(label, block, is_sleep, habit.category), habit
        )
        # A macro of the scenario's own takes the place of both of a persona's.
        is_own = "instead" in routine.written.get(name, ()) or not self.part.overrides(macro)
        if habit.instead and is_own:
            return compiled._replace(instead=self._activity(habit.instead, label, path))
        return compiled


def _only_goes_out(macro: StepBlock) -> Leave | None:
    first, *others = list(top_steps(macro)) or [macro]
    waits = all(
        isinstance(s, ComeHome) or (isinstance(s, WalkPlan) and s.first_goto is None)
        for s in others
    )
    return first if isinstance(first, Leave) and waits else None
