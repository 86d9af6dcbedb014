"""Builds each routine on the persona or routine that it is like."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from dwellsim.core.errors import KeyPath, Problems, SourceLocation, quoted
from dwellsim.people.personas import Persona, persona_file, personas
from dwellsim.people.routine_fit import check_fit
from dwellsim.people.spec import Habit, RoutineSpec

#: What a persona says of an activity stops holding when the scenario gives one of these keys.
_UNDONE_BY = {
    "trait": {"chance"},
    "instead": {"chance", "do"},
    "after": {"chance", "start"},
    "flexible": {"lasts", "do"},
    "interrupts": {"lasts", "until", "do"},
}


class Routine(NamedTuple):
    """A routine's activities by name, with those of the one it is `like`, and what fills gaps."""

    between: str = "relax"
    habits: Mapping[str, Habit] = {}
    cycle: int = 1
    #: The persona that it is built on, if any.
    persona_name: str | None = None
    persona: Persona | None = None
    #: For each activity, the keys that the scenario gives.
    written: Mapping[str, frozenset[str]] = {}

    def keeps_times(self, name: str) -> bool:
        """Whether the scenario gives the times of this activity, so that no trait moves them."""
        return bool(self.persona and self.written.get(name, frozenset()) & {"start", "until"})

    def is_anchored(self) -> bool:
        """Whether the scenario gives the times of sleep, work or the like, which fix the day."""
        return any(habit.until and self.keeps_times(name) for name, habit in self.habits.items())


def resolve_routines(
    own: Mapping[str, RoutineSpec], used: Iterable[str], problems: Problems
) -> dict[str, Routine]:
    """The scenario's routines, and the personas among `used`. Faulty ones are left out."""
    done = {name: _persona(name) for name in used if name in personas() and name not in own}
    for name, spec in own.items():
        path, before, like = ("routines", name), len(problems.found), spec.like
        if (
            like in done
            or like is None
            or (like in personas() and like not in problems.broken_names)
        ):
            base = Routine() if like is None else done.get(like) or _persona(like)
            routine = _built_on(base, spec, path, problems)
            if len(problems.found) == before:
                # A persona's own activities give way, so only those of the scenario can clash.
                given = {n: each for n, each in routine.habits.items() if n in routine.written}
                check_fit(given, routine.cycle, path, problems)
            if len(problems.found) == before:
                done[name] = routine
                continue
        else:
            known = [*personas(), *done]
            problems.unknown((*path, "like"), "persona or earlier routine", like, known)
        problems.broken_names.add(name)
    return done


@cache
def _persona(name: str) -> Routine:
    spec, problems = persona_file(name), Problems(lambda _: SourceLocation(name))
    routine = _built_on(_persona(spec.like) if spec.like else Routine(), spec, (), problems, False)
    problems.raise_any()
    return routine._replace(persona_name=name, persona=spec.person, written={})


def _built_on(
    base: Routine, spec: RoutineSpec, path: KeyPath, problems: Problems, is_own: bool = True
) -> Routine:
    habits, written = dict(base.habits), dict(base.written)
    for name in spec.without:
        if habits.pop(name, None) is None:
            problems.unknown((*path, "without"), "activity", name, base.habits)
    for name, habit in base.habits.items():
        is_replaced = spec.between and name not in spec.activities
        if habit.weight is not None and (is_replaced or habit.label in spec.without):
            habits.pop(name, None)
    for name, habit in spec.activities.items():
        given, inherited = habit.model_fields_set, written.get(name, frozenset())
        is_new = is_own and habit.start and (habit.lasts or habit.until) and "weight" not in given
        if name in habits and not (is_new and habits[name].weight is not None):
            undone = [key for key, by in _UNDONE_BY.items() if is_own and given & by]
            undone = [key for key in undone if key not in inherited]
            undone += ["lasts", "until"] if habit.lasts or habit.until else []
            changes = {key: Habit.model_fields[key].default for key in undone}
            habit = habits[name].model_copy(update=changes | {k: getattr(habit, k) for k in given})
        if not ((habit.start or habit.weight is not None) and (habit.lasts or habit.until)):
            message = f"the activity {quoted(name)} needs start, and lasts or until."
            problems.add((*path, "activities", name), message)
        habits[name], written[name] = habit, inherited | given
    for name, habit in spec.activities.items():
        if habit.after and habit.after not in habits:
            problems.unknown((*path, "activities", name, "after"), "activity", habit.after, habits)
    return base._replace(
        between=spec.between or base.between,
        habits=habits,
        cycle=spec.cycle or base.cycle,
        written=written,
    )
