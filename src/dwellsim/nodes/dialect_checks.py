"""Checks the keys of `mqtt` by which a user describes a dialect."""

from collections.abc import Mapping

from dwellsim.core.errors import Problems, quoted
from dwellsim.messages.home import SensorInfo
from dwellsim.nodes.actuator_commands import MODES, own_keys
from dwellsim.nodes.command_topics import CommandTopics
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.payload_words import READING_KEYS


def check_dialect(
    spec: MqttSpec, sensors: Mapping[str, SensorInfo], commands: CommandTopics, problems: Problems
) -> None:
    #: The states of each property, or none if they are not known.
    states: dict[str, set[str]] = {"state": {"ON", "OFF"}, "mode": set(MODES)}
    for sensor in sensors.values():
        for number, name in enumerate(sensor.properties):
            states.setdefault(name, set()).update(() if number else sensor.states)
    payloads = [READING_KEYS, *(tuple(each.properties) for each in sensors.values())]
    payloads += {own_keys(each) for each in commands.actuators.values()}
    known = dict.fromkeys(key for payload in payloads for key in payload)
    for key, theirs in spec.keys.items():
        beside = {other for payload in payloads if key in payload for other in payload} - {key}
        if key not in known:
            problems.unknown(("mqtt", "keys", key), "property or key", key, known)
        elif theirs in (spec.keys.get(other, other) for other in beside):
            problems.add(("mqtt", "keys", key), f"its payload has a key {quoted(theirs)} already.")
    for key, words in spec.values.items():
        if key not in states:
            problems.unknown(("mqtt", "values", key), "property", key, states)
        for word in sorted(words.keys() - states[key]) if states.get(key) else ():
            problems.unknown(("mqtt", "values", key, word), "state", word, sorted(states[key]))
    _check_topics(spec, commands, problems)


def _check_topics(spec: MqttSpec, commands: CommandTopics, problems: Problems) -> None:
    for key in ("command_topic", "state_topic"):
        owners: dict[str, str] = {}
        for name, actuator in commands.actuators.items() if getattr(spec, key) else ():
            topic = commands.topics.actuator(getattr(spec, key), name, actuator.type, actuator.room)
            if (other := owners.setdefault(topic, name)) != name:
                message = f"{other} and {name} would both get {quoted(topic)}. Add {{actuator}}."
                problems.add(("mqtt", key), message)
                break
    if spec.command_topic and spec.command_topic == spec.state_topic:
        problems.add(("mqtt", "state_topic"), "this is the topic of commands. Choose another.")
