"""Checks the names that tie a scenario's parts together, where no one part can."""

from collections.abc import Collection, Sequence
from typing import get_args

from dwellsim.core.errors import KeyPath, Problems, nearest, quoted
from dwellsim.fleet.checks import CheckedFleet
from dwellsim.messages.home import CONNECTED, DANGER, DISCONNECTED, HELPED_UP
from dwellsim.people.checks import Person
from dwellsim.people.spec import Anomaly
from dwellsim.scenario.premises import Premises
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.sensors.gauges import WearableSensor
from dwellsim.simulators.fire import Fire

_OWN_LABELS = (*get_args(Anomaly.model_fields["type"].annotation), "queue", "check_stove")


def check_things(
    spec: ScenarioSpec, premises: Premises, fleet: CheckedFleet | None, problems: Problems
) -> None:
    """In the rows of carried things, one name must not stand for two things, places or carriers."""
    if not premises.things:
        return
    site = premises.site
    rooms, places = site.plan.layout.rooms, set(fleet.place_names if fleet else ())
    others = {name for group in (fleet.things if fleet else ()) for name in group.names()}
    others |= {*site.agents, *spec.crowds, *spec.drones, *rooms, *spec.plan.doors}
    others |= {*site.objects, *site.sensors}
    clashes: dict[KeyPath, str] = {("plan", "rooms", n): n for n in rooms if n in places}
    clashes |= {("people", n): n for n in spec.people if n in rooms or n in places}
    for thing in premises.things:
        twice = thing.name != thing.group and thing.name in spec.things
        if twice or thing.name in others or thing.group in others:
            name = thing.group if thing.group in others else thing.name
            clashes.setdefault(("things", thing.group), name)
    for path, name in clashes.items():
        problems.add(path, f"{quoted(name)} names something else too. Rename one.")


def check_near_misses(spec: ScenarioSpec, people: Sequence[Person], problems: Problems) -> None:
    """What is listened for may come from outside under any name; but one so close is a slip."""

    def check(name: str, known: Collection[str], what: str, path: KeyPath) -> None:
        if name not in known and nearest(name, sorted(known)):
            problems.unknown(path, what, name, sorted(known))

    labels = {person.name: person.repertoire.labels for person in people}
    for name, sensor in spec.sensors.items():
        if isinstance(sensor, WearableSensor) and sensor.wearer in labels:
            for label in sensor.detects:
                known = {*labels[sensor.wearer], *_OWN_LABELS}
                check(label, known, "activity or incident", ("sensors", name, "detects"))
    if all(isinstance(each, Fire) for each in spec.simulators.values()):
        sent = {*spec.alerts, CONNECTED, DISCONNECTED, DANGER, HELPED_UP}
        sent = sent.union(*(person.repertoire.messages for person in people))
        for name, crowd in spec.crowds.items():
            for message in crowd.on:
                check(message, sent, "message", ("crowds", name, "on", message))
        for person in people:
            for trigger, _ in person.handlers:
                if isinstance(trigger, str):
                    check(trigger, sent, "message", ("people", person.name))
