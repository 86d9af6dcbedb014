"""Finds the commands in `mqtt.send` that no actuator or sensor would obey."""

from collections.abc import Iterable, Iterator

from dwellsim.core.errors import quoted, unknown
from dwellsim.core.values import as_number, decode, plain
from dwellsim.devices.topics import topic_matches
from dwellsim.nodes.network import CheckedNodes
from dwellsim.world.checking import Finding


def find_ignored_commands(checked: CheckedNodes, other_filters: Iterable[str]) -> Iterator[Finding]:
    """Where each is, and why. A message that a node or another layer listens for is in use."""
    topics, filters = checked.topics, list(other_filters)
    filters += [topic for node in checked.nodes.values() for topic, *_ in node.data["subscribes"]]
    actuators = {topics.command(name): name for name in checked.actuators}
    sensors = {
        topics.own("sensors", name, "set"): name
        for name, sensor in checked.sensors.items()
        if sensor.commands
    }
    for number, message in enumerate(checked.mqtt.send):
        topic, payload = topics.given(message.topic), message.payload
        if topic in actuators:
            cause = _refusal_by_actuator(checked, actuators[topic], payload)
        elif topic in sensors:
            commands = checked.sensors[sensors[topic]].commands
            obeys = str(plain(decode(payload))).casefold() in map(str.casefold, commands)
            cause = None if obeys else unknown("command", payload, commands)
        else:
            cause = _unknown_target(checked, topic)
        if cause and not any(topic_matches(each, topic) for each in filters):
            yield ("mqtt", "send", number), f"nothing would obey this message: {cause}"


def _refusal_by_actuator(checked: CheckedNodes, name: str, payload: str) -> str | None:
    (low, high), level = checked.actuators[name].scale, as_number(plain(decode(payload)))
    if level is not None and low <= level <= high:
        return None
    words = "ON, OFF or " if low == 0 else ""
    return f"{quoted(name)} takes {words}a number from {low:g} to {high:g}, not {quoted(payload)}."


def _unknown_target(checked: CheckedNodes, topic: str) -> str | None:
    """None if the topic does not look like a command."""
    levels = topic.removeprefix(f"{checked.topics.base}/")
    match levels.split("/") if levels != topic else []:
        case ["actuators", name, *_] if name in checked.actuators:
            return f"its commands go to {quoted(f'{{base}}/actuators/{name}/set')}."
        case ["actuators", name, *_]:
            return unknown("actuator", name, checked.actuators)
        case ["sensors", name, "set"]:
            active = [each for each, sensor in checked.sensors.items() if sensor.commands]
            return unknown("active sensor", name, active)
    return None
