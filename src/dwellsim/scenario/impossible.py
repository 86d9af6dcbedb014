"""Finds what a scenario declares that can never happen."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from dwellsim.core.errors import KeyPath, quoted, unknown
from dwellsim.core.specs import parse_duration
from dwellsim.core.specs.episodes import FOREVER, offset_of
from dwellsim.core.units import DAY
from dwellsim.messages.home import CONNECTED, DANGER, DISCONNECTED, HELPED_UP
from dwellsim.nodes.outside import OFFLINE
from dwellsim.scenario.futile_commands import futile_commands
from dwellsim.scenario.possible_values import Finding, hopeless_tests
from dwellsim.scenario.scheduled_incidents import changes
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.scenario.timed_events import device_faults, timed_events
from dwellsim.simulators.fire import Fire

if TYPE_CHECKING:
    from dwellsim.scenario.loading import Scenario

UNTIL_EVENT = ("until", "event")
#: With neither a start nor a duration, what comes later than this was dated for another start.
_YEAR = 366 * DAY
_NO_CHANCE = {
    "night_wandering": "never sleeps for over an hour. Give their night's activity `label: sleep`",
    "skipped_meal": "has no meal. Give an activity of their routine `meal: true`",
    "stove_left_on": "never switches a stove on and off. Have their script or routine do that",
}


def written_duration(data: Mapping[str, Any]) -> int | None:
    """The duration in a file's data, before any setting. Its faults are reported elsewhere."""
    given, parameters = data.get("duration"), data.get("parameters")
    if isinstance(given, str) and given.startswith("$") and isinstance(parameters, dict):
        given = parameters.get(given[1:])
        given = given.get("default") if isinstance(given, dict) else given
    try:
        return None if given is None else parse_duration(given)
    except ValueError:
        return None


def latest_end(spec: ScenarioSpec, written: int | None, asked: int | None) -> int:
    """The end to judge by: the written one, unless a setting or `asked` makes the run longer."""
    if written is None:
        by_condition = spec.until is not None and not spec.until.by_hand
        written = DAY if by_condition else FOREVER if "start" in spec.model_fields_set else _YEAR
    return max(written, spec.duration or 0, asked or 0)


def find_impossible(
    scenario: "Scenario", end: int, defaults: Collection[KeyPath], is_sound: bool
) -> Iterator[Finding]:
    """Each with where it is declared, and what to do.

    `defaults` are the values that are a parameter's default. Such a time may be after the `end`,
    which keeps the event off until the parameter is set. Unless the scenario `is_sound`, what is
    missing from it may only have been left out as faulty.
    """
    yield from _too_late(scenario, end, defaults)
    yield from _before_installation(scenario)
    if is_sound:
        yield from _anomalies_without_a_chance(scenario)
        yield from _unknown_events(scenario)
        yield from hopeless_tests(scenario)
        yield from futile_commands(scenario)


def _too_late(scenario: "Scenario", end: int, defaults: Collection[KeyPath]) -> Iterator[Finding]:
    spec, calendar = scenario.spec, scenario.premises.site.calendar
    for path, what, time, advice, is_planned in timed_events(scenario):
        if not is_planned or time < max(end, 1) or path in defaults or (*path, "at") in defaults:
            continue
        late = f"{what} cannot come before {calendar.local(time):%Y-%m-%d %X}"
        if time >= _YEAR and "start" not in spec.model_fields_set:
            start = f"{spec.start:%Y-%m-%d}"
            yield path, f"{late}, and by default the run starts on {start}. Give it a `start`."
        else:
            over = f"the run ends at {calendar.local(end):%Y-%m-%d %X}"
            yield path, f"{late}, and {over}. {advice}, or lengthen `duration`."


def _before_installation(scenario: "Scenario") -> Iterator[Finding]:
    calendar = scenario.premises.site.calendar
    for path, what, fault in device_faults(scenario.spec):
        installed = getattr(scenario.spec, str(path[0]))[path[1]].installed
        if installed is not None and fault.lasts and not fault.every:
            start = offset_of(fault.at or 0, calendar)
            if start >= 0 and start + fault.lasts <= offset_of(installed, calendar):
                yield path, f"{what} is over before that is installed. Make it later."


def _anomalies_without_a_chance(scenario: "Scenario") -> Iterator[Finding]:
    calendar = scenario.premises.site.calendar
    for person in scenario.people:
        name, removed = person.name, scenario.spec.people[person.name].removed
        for number, (anomaly, time) in enumerate(
            zip(person.anomalies, person.chances, strict=True)
        ):
            path, never = ("people", name, "anomalies", number), f"{anomaly.type} can never come"
            if time == FOREVER:
                yield path, f"{never}, since {name} {_NO_CHANCE[anomaly.type]}."
            elif removed is not None and time >= offset_of(removed, calendar):
                yield path, f"{never}, since {name} is removed before it can. Make it earlier."


def _unknown_events(scenario: "Scenario") -> Iterator[Finding]:
    """A plug-in or an outside simulator can begin an event of any name."""
    spec = scenario.spec
    if not (spec.until and spec.until.event):
        return
    if not all(type(each) is Fire for each in spec.simulators.values()):
        return
    known = _event_names(scenario)
    uncounted = {fault.type for sensor in spec.sensors.values() for fault in sensor.faults}
    for name in spec.until.event:
        if name in known:
            continue
        if name in {*uncounted, "outage", "unmet_expectation"}:
            message = f"an incident of the kind {quoted(name)} cannot end a run. Use `duration`."
        else:
            message = unknown("message, alert, activity or incident", name, sorted(known))
            message = f"this can never happen, since in this scenario {message}"
        yield UNTIL_EVENT, message


def _event_names(scenario: "Scenario") -> set[str]:
    """The messages, and the rows of `activities` and `incidents`, that can end a run."""
    spec, crowds = scenario.spec, scenario.premises.crowds
    names = {kind for _, kind, _ in changes(spec)} | set(spec.alerts)
    names |= {"alert"} if spec.alerts else set()
    names |= {CONNECTED, DISCONNECTED} if spec.radios else set()
    names |= {"fire", "smoke", "destroyed", "overcome", DANGER} if spec.simulators else set()
    names |= set(crowds.labels) if crowds else set()
    for node in spec.nodes.values():
        names |= {OFFLINE, *(fault.type for fault in node.faults)}
    for person in scenario.people:
        names |= person.repertoire.labels | person.repertoire.messages
        names |= {"queue"} if person.size.steps or person.handlers else set()
        names |= {HELPED_UP} if person.repertoire.seeks else set()
        names |= {"check_stove"} if person.stoves else set()
        names |= {anomaly.type for anomaly in person.anomalies}
        names |= {f"{drift.type}_drift" for drift in spec.people[person.name].drift}
    return names
