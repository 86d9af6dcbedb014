"""Declares what the residents can do and when, and finds what of that can never happen."""

import re
from collections.abc import Iterator, Sequence
from typing import get_args

from dwellsim.core.errors import SourceLocation
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.home import HELPED_UP
from dwellsim.people.blocks import StepBlock
from dwellsim.people.conditions import Condition
from dwellsim.people.first_times import steps_in
from dwellsim.people.groups import Roster
from dwellsim.people.outer_doors import Leave
from dwellsim.people.person import Person
from dwellsim.people.spec import Anomaly, PersonSpec
from dwellsim.people.steps import If
from dwellsim.world.checking import CheckContext, Finding
from dwellsim.world.declarations import TimedEvent

_LABEL = re.compile(r"(.*?):(\d+)(?::\d+)?: ")
_BUILT_IN_LABELS = (*get_args(Anomaly.model_fields["type"].annotation), "queue", "check_stove")
_WAITS_FOR = {"night_wandering": "sleep", "skipped_meal": "a meal", "stove_left_on": "cooking"}
_NO_CHANCE = {
    "night_wandering": "never sleeps for over an hour. Give their night's activity `label: sleep`",
    "skipped_meal": "has no meal. Give an activity of their routine `meal: true`",
    "stove_left_on": "never switches a stove on and off. Have their script or routine do that",
}


def declare_events(roster: Roster, people: Sequence[Person], context: CheckContext) -> None:
    declared = context.declared
    declared.messages.add(HELPED_UP)
    for name, member in roster.members.items():
        context.add_change((*member.path, "joins"), "joined", name, member.spec.joins)
        is_singled_out = name in member.spec.members
        path = roster.relocations_path(name) if is_singled_out else member.path
        context.add_relocations(path, name, member.spec)
        if not member.index_in_group:
            _declare_drifts(member.entry, member.spec, context)
            _declare_spells(member.entry, member.spec, context)
    for person in people:
        if person.out_by is not None:
            declared.arriving.add(person.name)
        declared.labels[person.name] = {*person.needs.labels, *_BUILT_IN_LABELS}
        if person.is_idle:
            declared.idle[person.name] = person.start
        declared.messages |= person.needs.messages
        declared.events |= _event_names(person)
        for trigger, body in person.handlers:
            if isinstance(trigger, str):
                declared.reacting[trigger].add(person.name)
                if _may_leave(body):
                    declared.reasons_to_leave.add(trigger)
                declared.listened_for.append((person.member.path, trigger))
        declared.timed_events += _anomalies(person, context)


def _may_leave(handler: StepBlock) -> bool:
    return any(isinstance(step, Leave) for step in steps_in(handler))


def anomalies_without_a_chance(
    people: Sequence[Person], context: CheckContext
) -> Iterator[Finding]:
    for person in people:
        name, removed = person.name, person.member.spec.removed
        chances = zip(person.anomalies, person.chances, strict=True)
        for number, (anomaly, time) in enumerate(chances):
            path, never = (
                (*person.member.path, "anomalies", number),
                f"{anomaly.type} can never come",
            )
            if time == FOREVER:
                yield path, f"{never}, since {name} {_NO_CHANCE[anomaly.type]}."
            elif removed is not None and time >= context.time(removed):
                yield path, f"{never}, since {name} is removed before it can. Make it earlier."


def impossible_conditions(people: Sequence[Person], context: CheckContext) -> Iterator[Finding]:
    """The conditions in scripts that no reading of their sensor can meet."""
    sensors = context.declared.sensors
    for label, (key, test, _) in _conditions(people):
        values = context.sensor_values(*key[1:]) if key[0] == "sensor" else None
        if values and (found := _LABEL.match(label)):
            is_first = key[2] == next(iter(sensors[key[1]].properties))
            if cause := values.objection(key[1] if is_first else f"{key[1]}.{key[2]}", test):
                yield SourceLocation(found[1], int(found[2])), cause


def _conditions(people: Sequence[Person]) -> Iterator[tuple[str, Condition]]:
    """Each with the label of its block, which begins with its place in the script."""
    for person in people:
        if any(key[0] == "sensor" for key in person.keys):
            for trigger, block in person.handlers:
                if isinstance(trigger, Condition):
                    yield block.label, trigger
            steps = steps_in(*person.blocks, *(block for _, block in person.handlers))
            yield from ((step.then.label, step.condition) for step in steps if isinstance(step, If))


def _event_names(person: Person) -> set[str]:
    names = person.needs.labels | person.needs.messages
    names |= {"queue"} if person.size.steps or person.handlers else set()
    names |= {HELPED_UP} if person.needs.seeks else set()
    names |= {"check_stove"} if person.stoves else set()
    return names | {anomaly.type for anomaly in person.anomalies}


def _declare_drifts(name: str, spec: PersonSpec, context: CheckContext) -> None:
    for number, drift in enumerate(spec.drift):
        context.declared.events.add(f"{drift.type}_drift")
        context.add_event(
            ("people", name, "drift", number),
            f"{name}'s drift to {drift.to}",
            context.calendar.next_at(context.time(drift.at), 0),
            "A drift begins at the first midnight from `at` on. Make it earlier",
        )


def _declare_spells(name: str, spec: PersonSpec, context: CheckContext) -> None:
    for kind, spells in (("ill", spec.ill), ("away", spec.away)):
        for number, spell in enumerate(spells):
            path = ("people", name, kind, number)
            if fault := spell.too_early(context.calendar):
                context.problems.add(path, fault)
            elif spell.at is not None:
                context.add_event(path, f"{name}'s first day {kind}", spell.at)


def _anomalies(person: Person, context: CheckContext) -> Iterator[TimedEvent]:
    for number, (anomaly, time) in enumerate(zip(person.anomalies, person.chances, strict=True)):
        due = max(context.time(anomaly.at or 0), person.joins or 0)
        cause = _WAITS_FOR.get(anomaly.type) if time > due else None
        advice = f"It waits for {cause}. Make it earlier" if cause else "Make it earlier"
        if time < FOREVER:
            path = (*person.member.path, "anomalies", number)
            planned = anomaly.at is not None or anomaly.every is None
            yield TimedEvent(path, f"{person.name}'s {anomaly.type}", time, advice, planned)
