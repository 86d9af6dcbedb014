"""Checks an alert against a scenario's sensors and radios."""

from typing import NamedTuple

from dwellsim.alerts.spec import AlertSpec
from dwellsim.core.conditions import SensorTest, check_sensor_test
from dwellsim.core.errors import KeyPath, quoted
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.world.checking import CheckContext
from dwellsim.world.mqtt_topics import check_filter


class Alert(NamedTuple):
    """An alert that has been checked."""

    name: str
    spec: AlertSpec
    at: int
    watches: list[SensorTest]
    topic: str | None
    #: The carrier of each radio that it goes to.
    carriers: dict[str, str]
    #: Who wears each sensor that it watches. Nobody is sent their own alarm.
    wearers: dict[str, str | None]


def check_alert(name: str, spec: AlertSpec, context: CheckContext) -> Alert:
    problems, sensors = context.problems, context.declared.sensors
    path, topic, at = ("alerts", name), None, FOREVER
    carriers: dict[str, str] = {}
    for group in spec.to:
        carriers |= _carriers(group, (*path, "to"), context)
    if spec.at is not None:
        with problems.at((*path, "at")):
            at = context.site.time(spec.at)
    if spec.topic is not None:
        with problems.at((*path, "topic")):
            topic = context.declared.mqtt_topics.given(check_filter(spec.topic))
    watches = [
        check_sensor_test(n, t, sensors, (*path, "when", n), problems) for n, t in spec.when.items()
    ]
    wearers = {w.sensor: sensors[w.sensor].wearer for w in watches if w.sensor in sensors}
    return Alert(name, spec, at, watches, topic, carriers, wearers)


def _carriers(group: str, path: KeyPath, context: CheckContext) -> dict[str, str]:
    """Who carries each of the radios that a name stands for."""
    problems, declared = context.problems, context.declared
    chosen = [radio for radio in declared.radios if group in (radio.group, radio.name)]
    if not chosen:
        if own := [radio.name for radio in declared.radios if radio.carrier == group]:
            advice = f"Name the radio that they carry, {quoted(own[0])}."
            problems.add(path, f"{quoted(group)} is no radio. {advice}")
        elif group not in declared.radio_groups:
            problems.unknown(path, "radio", group, declared.radio_groups)
    elif chosen[0].carrier not in context.site.agent_numbers or chosen[0].is_hub:
        problems.add(path, f"{quoted(group)} is no station that a person carries.")
    elif chosen[0].cannot_receive:
        problems.add(path, f"{quoted(group)} {chosen[0].cannot_receive}.")
    return {radio.name: str(radio.carrier) for radio in chosen}
