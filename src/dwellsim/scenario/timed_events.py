"""Lists all that a scenario declares for a set time, and says what the end of a run cuts off."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from dwellsim.core.distributions import parse_delay
from dwellsim.core.errors import KeyPath, quoted, some
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER, Episodic, offset_of
from dwellsim.devices.drivers import DRIVERS
from dwellsim.nodes.kinds import AdcSpec, ReplaySpec
from dwellsim.scenario.scheduled_incidents import changes
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.sensors.counter import CounterSensor
from dwellsim.sensors.gauges import Gauge
from dwellsim.simulators.fire import Fire

if TYPE_CHECKING:
    from dwellsim.scenario.loading import Scenario

_NAMED = 5
_CHANGES = {
    "joined": "{}'s joining",
    "moved": "a move of {}",
    "removed": "the removal of {}",
    "installed": "the installation of {}",
}


class TimedEvent(NamedTuple):
    """Something that a scenario declares, with the earliest time at which it can happen."""

    path: KeyPath
    #: As the subject of a sentence, such as "ada's fall".
    what: str
    time: int
    #: How to make it come sooner.
    advice: str = "Make it earlier"
    #: False if it only comes now and then at random, and so was not planned for any time.
    is_planned: bool = True


def timed_events(scenario: "Scenario") -> Iterator[TimedEvent]:
    spec, calendar = scenario.spec, scenario.premises.site.calendar
    for path, kind, when in changes(spec):
        name = path[3] if path[0] == "crowds" else path[1]
        yield TimedEvent(path, _CHANGES[kind].format(name), offset_of(when, calendar))
    for path, what, fault in device_faults(spec):
        if fault.at is not None:
            yield TimedEvent(path, what, offset_of(fault.at, calendar))
    for name, sensor in spec.sensors.items():
        if isinstance(sensor, Gauge | CounterSensor) and sensor.phase and sensor.period:
            what = f"the first period of {name}"
            yield TimedEvent(("sensors", name, "phase"), what, sensor.phase, "Shorten its `phase`")
    for number, message in enumerate(spec.mqtt.send):
        what = f"the message to {quoted(message.topic)}"
        yield TimedEvent(("mqtt", "send", number), what, offset_of(message.at, calendar))
    for name, alert in spec.alerts.items():
        if alert.at is not None:
            time = offset_of(alert.at, calendar)
            yield TimedEvent(("alerts", name, "at"), f"the alert {name}", time)
    for name, simulator in spec.simulators.items():
        if isinstance(simulator, Fire):
            time = offset_of(simulator.at, calendar)
            yield TimedEvent(("simulators", name, "at"), f"the fire {quoted(name)}", time)
    for name, drone in spec.drones.items():
        yield TimedEvent(("drones", name, "after"), f"the flight of {name}", drone.after)
    for name, crowd in spec.crowds.items():
        delays = [crowd.after, *([crowd.waves.first] if crowd.waves else [])]
        time = round(sum(parse_delay(delay).least() for delay in delays))
        if crowd.count:
            yield TimedEvent(("crowds", name), f"the start of the crowd {name}", time)
    for name, expectation in spec.expect.items():
        time = (expectation.after or 0) + (expectation.held or 0)
        what = f"the first check of {quoted(name)}"
        yield TimedEvent(("expect", name), what, time, "Shorten its `after` or `for`")
    yield from _replays(scenario)
    yield from _drifts(spec, calendar)
    yield from _anomalies(scenario)


def device_faults(spec: ScenarioSpec) -> Iterator[tuple[KeyPath, str, Episodic]]:
    """The faults of sensors and nodes and the outages of radios, but for those switched off."""
    for name, sensor in spec.sensors.items():
        for number, fault in enumerate(sensor.faults):
            if fault.size != 0 or fault.offset:
                yield (
                    ("sensors", name, "faults", number),
                    f"the {fault.type} fault of {name}",
                    fault,
                )
    for name, node in spec.nodes.items():
        for number, failure in enumerate(node.faults):
            if failure.size != 0:
                yield ("nodes", name, "faults", number), f"the {failure.type} of {name}", failure
    for name, radio in spec.radios.items():
        for number, outage in enumerate(radio.outages):
            if outage.lasts != 0:
                yield ("radios", name, "outages", number), f"the outage of {name}", outage


def cut_off(scenario: "Scenario", end: int, still_due: Collection[KeyPath]) -> str:
    """What a run does not come to, in words; or "". `end` is the first instant that is not in it.

    `still_due` has the paths of the single anomalies that have not come.
    """
    missed = [
        event
        for event in (*timed_events(scenario), *_first_samples(scenario))
        if event.time >= max(end, 1) or event.path in still_due
    ]
    names = list(dict.fromkeys(event.what for event in sorted(missed, key=lambda e: e.time)))
    return some(names, _NAMED)


def _replays(scenario: "Scenario") -> Iterator[TimedEvent]:
    for group, node in scenario.spec.nodes.items():
        first = scenario.equipment.nodes.get(next(iter(node.names(group)), ""))
        for name, _, settings, _ in first.data["models"] if first else ():
            if isinstance(model := node.models.get(name), ReplaySpec) and "rows" in settings:
                path = ("nodes", group, "models", name, "file" if model.file else "values")
                what = f"the first value that {group}.{name} replays"
                advice = "Move `start` to its time" if model.file else "Make it earlier"
                yield TimedEvent(path, what, settings["rows"][0][0], advice)


def _first_samples(scenario: "Scenario") -> Iterator[TimedEvent]:
    """Of sensors that warm up. The user did not declare that time, so it is no fault of theirs."""
    for group, node in scenario.spec.nodes.items():
        installed = offset_of(node.installed or 0, scenario.premises.site.calendar)
        for name, model in node.models.items():
            if isinstance(model, AdcSpec):
                usual = DRIVERS[model.driver].warm_up if model.driver else 0
                if warm_up := (usual if model.warm_up is None else model.warm_up):
                    what = f"the end of {group}.{name}'s `warm_up`"
                    yield TimedEvent(("nodes", group, "models", name), what, installed + warm_up)


def _drifts(spec: ScenarioSpec, calendar: Calendar) -> Iterator[TimedEvent]:
    for name, person in spec.people.items():
        for number, drift in enumerate(person.drift):
            midnight = calendar.next_at(offset_of(drift.at, calendar), 0)
            advice = "A drift begins at the first midnight from `at` on. Make it earlier"
            path = ("people", name, "drift", number)
            yield TimedEvent(path, f"{name}'s drift to {drift.to}", midnight, advice)


def _anomalies(scenario: "Scenario") -> Iterator[TimedEvent]:
    waits_for = {"night_wandering": "sleep", "skipped_meal": "a meal", "stove_left_on": "cooking"}
    for person in scenario.people:
        for number, (anomaly, time) in enumerate(
            zip(person.anomalies, person.chances, strict=True)
        ):
            due = offset_of(anomaly.at or 0, scenario.premises.site.calendar)
            cause = waits_for.get(anomaly.type) if time > max(due, person.joins or 0) else None
            advice = f"It waits for {cause}. Make it earlier" if cause else "Make it earlier"
            if time < FOREVER:
                path = ("people", person.name, "anomalies", number)
                planned = anomaly.at is not None or anomaly.every is None
                yield TimedEvent(path, f"{person.name}'s {anomaly.type}", time, advice, planned)
