"""Finds each person's routines, who lives with whom, and the activities that people share."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from statistics import fmean

from dwellsim.core.errors import Problems, quoted
from dwellsim.core.specs import Spec
from dwellsim.core.specs.calendar import WEEKDAYS, Weekday
from dwellsim.core.units import DAY
from dwellsim.people.furniture_choice import FurnitureChooser
from dwellsim.people.groups import Roster
from dwellsim.people.joint import Joint
from dwellsim.people.joint_spec import JointSpec
from dwellsim.people.parts import ScriptPart
from dwellsim.people.personas import ADULT_AGE, Persona, library_data, personas
from dwellsim.people.routine_fit import window
from dwellsim.people.routines import Routine, resolve_routines
from dwellsim.people.spec import HouseholdRole, RoutineSpec, Spell


@dataclass
class DailyLife:
    """How one person lives: their routines by name, what they are, and what they share."""

    #: That of their `routine` and those that they drift to, as far as they are sound.
    routines: dict[str, Routine]
    persona_name: str | None
    persona: Persona | None
    role: HouseholdRole
    age: int | None
    household: str
    #: For someone who comes only while a resident is at home: each resident's household and trips.
    hosts: Sequence[tuple[str, Sequence[Spell]]] = ()
    joints: list[Joint] = field(default_factory=list)
    #: The activities of their routines that joint ones take the place of, and on which days.
    replaced: dict[str, set[Weekday]] = field(default_factory=dict)

    @property
    def is_adult(self) -> bool:
        return self.age is None or self.age >= ADULT_AGE

    @property
    def comes_when_called(self) -> bool:
        """Whether they come in from outside for a joint activity."""
        return self.role == "visitor" and (self.persona is None or self.persona.needs_a_host)

    def has_as_built_in(self, activity: str) -> bool:
        """Whether all their routines have this activity just as a persona gives it."""
        return bool(self.routines) and all(
            each.persona and activity in each.habits and activity not in each.written
            for each in self.routines.values()
        )


class _HouseholdActivity(Spec):
    """An activity that a household shares unasked. It takes its start from the personas' own."""

    #: How many must have it, and which other activities of theirs it also replaces.
    least: int = 1
    replaces: tuple[str, ...] = ()
    #: The personas whose people do its tasks, if the household has any. Else any adult does.
    preferably: tuple[str, ...] = ()
    late_share: float
    joint: JointSpec


def daily_lives(
    roster: Roster, own: Mapping[str, RoutineSpec], problems: Problems
) -> dict[str, DailyLife]:
    wanted = {
        name: {(*member.path, "routine"): member.spec.routine}
        | {(*member.path, "drift", n, "to"): each.to for n, each in enumerate(member.spec.drift)}
        for name, member in roster.members.items()
    }
    used = {routine for each in wanted.values() for routine in each.values() if routine}
    routines, lives = resolve_routines(own, used, problems), {}
    for name, (_, spec, _) in roster.members.items():
        for path, routine in wanted[name].items():
            if routine is not None and routine not in routines:
                problems.unknown(path, "routine", routine, [*personas(), *routines])
        usual = routines.get(spec.routine or "", Routine())
        persona = usual.persona or Persona()
        lives[name] = DailyLife(
            {each: routines[each] for each in wanted[name].values() if each in routines},
            usual.persona_name,
            usual.persona,
            spec.role or persona.role,
            persona.age if spec.age is None else spec.age,
            spec.household or name,
        )
    return lives


def share_activities(
    together: Mapping[str, JointSpec],
    roster: Roster,
    lives: Mapping[str, DailyLife],
    parts: Mapping[str, ScriptPart],
    chooser: FurnitureChooser,
    problems: Problems,
) -> list[Joint]:
    """The scenario's joint activities, and those of its households. Notes them in `lives`."""
    joints = [_given(name, spec, roster, problems) for name, spec in together.items()]
    for joint in joints:
        _note(joint, [], lives)
    for members in _households(roster, lives, chooser):
        for name, activity in _household_activities().items():
            sharing = [
                person
                for person in members
                if lives[person].has_as_built_in(name)
                and lives[person].replaced.get(name) != set(WEEKDAYS)
                and not parts[person].overrides(name)
            ]
            if unasked := _unasked(name, activity, sharing, members, lives):
                joints.append(unasked)
                _note(unasked, activity.replaces, lives)
    residents = (name for name, life in lives.items() if life.role == "resident")
    trips = [(lives[name].household, roster.members[name].spec.away) for name in residents]
    for life in lives.values() if all(spells for _, spells in trips) else ():
        life.hosts = trips if life.persona and life.persona.needs_a_host else ()
    return joints


def _given(name: str, spec: JointSpec, roster: Roster, problems: Problems) -> Joint:
    path = ("together", name)
    members = roster.named(spec.who, (*path, "who"), problems)
    doers = {
        key: roster.named(task.by, (*path, key, "by"), problems) if task.by else members
        for key, task in spec.tasks().items()
        if key != "missed"
    }
    joint = Joint(name, name, spec, members, doers)
    if without := [p for p in joint.everyone() if roster.members[p].spec.routine is None]:
        message = f"{', '.join(without[:5])} cannot take part in {quoted(name)} without a routine."
        problems.add(path, f"{message} Give each one, or call them with send and on.")
    if spec.size and spec.size[0] > len(members) > 0:
        problems.add((*path, "size"), f"size is more than its {len(members)} members. Lower it.")
    if spec.during and not set(doers["during"]).isdisjoint(members):
        problems.add((*path, "during"), "say who does it, with by: people who are not in `who`.")
    return joint


def _note(joint: Joint, also_replaced: Sequence[str], lives: Mapping[str, DailyLife]) -> None:
    for person in joint.everyone():
        lives[person].joints.append(joint)
    for life in (lives[person] for person in joint.members):
        for name in (joint.name, *filter(life.has_as_built_in, also_replaced)):
            life.replaced.setdefault(name, set()).update(joint.spec.days)


def _households(
    roster: Roster, lives: Mapping[str, DailyLife], chooser: FurnitureChooser
) -> Iterator[list[str]]:
    """The residents of each household of two or more. Notes everyone's in `lives`."""
    found: dict[object, list[str]] = defaultdict(list)
    for name, life in lives.items():
        if life.role == "resident" and life.routines and roster.members[name].spec.joins is None:
            stove = chooser.choose(name, ["stove"], None)
            found[roster.members[name].spec.household or (stove and stove.fixture,)].append(name)
    for members in found.values():
        for name in members:
            lives[name].household = roster.members[name].spec.household or members[0]
        if len(members) > 1:
            yield members


def _unasked(
    name: str,
    activity: _HouseholdActivity,
    members: list[str],
    household: list[str],
    lives: Mapping[str, DailyLife],
) -> Joint | None:
    is_for_all = activity.least > 1
    others = members if is_for_all else [p for p in household if p not in members]
    adults = [person for person in others if lives[person].is_adult and lives[person].persona]
    doers = [p for p in adults if lives[p].persona_name in activity.preferably] or adults
    if len(members) < activity.least or not doers:
        return None
    follows = doers if is_for_all else members
    habits = [next(iter(lives[person].routines.values())).habits[name] for person in follows]
    windows = [window(habit.start or (0, 0)) for habit in habits]
    start = tuple(round(fmean(ends)) % DAY for ends in zip(*windows, strict=True))
    taken = {day for person in members for day in lives[person].replaced.get(name, ())}
    days = [day for day in activity.joint.days if day not in taken]
    spec = activity.joint.model_copy(update={"who": members, "start": start, "days": days})
    tasks = dict.fromkeys(spec.tasks().keys() - {"missed"}, doers)
    key = f"{name} of {lives[members[0]].household}"
    return Joint(
        key, name, spec, members, dict(sorted(tasks.items())), follows, activity.late_share
    )


@cache
def _household_activities() -> dict[str, _HouseholdActivity]:
    written = library_data("together.yaml")
    return {name: _HouseholdActivity.model_validate(each) for name, each in written.items()}
