"""Finds the commands in `mqtt.send` that no actuator or sensor would obey."""

from collections.abc import Iterable, Iterator
from copy import deepcopy

from dwellsim.devices.topics import topic_matches
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.actuator_commands import ActuatorCommand, read_command
from dwellsim.nodes.checked import CheckedNodes
from dwellsim.world.checking import Finding
from dwellsim.world.ignored_commands import IgnoredCommand


def find_ignored_commands(checked: CheckedNodes, other_filters: Iterable[str]) -> Iterator[Finding]:
    """Where each is, and why. A message that a node or another layer listens for is in use."""
    filters = list(other_filters)
    filters += [topic for node in checked.nodes.values() for topic, *_ in node.data["subscribes"]]
    if gateway := deepcopy(checked.gateway):
        gateway.joins_at.clear()  # a message may be meant for later
    for number, message in enumerate(checked.mqtt.send):
        topic = checked.topics.given(message.topic)
        decoded, cause = checked.commands.decode(Publish(topic, message.payload, False)), None
        if gateway and decoded is None:
            asked = gateway.take_message(0, Publish(topic, message.payload, False))
            decoded = next((each for each in asked if not isinstance(each, Publish)), None)
        if isinstance(decoded, IgnoredCommand):
            cause = decoded.reason
        elif isinstance(decoded, ActuatorCommand):
            change, refusals = read_command(decoded, checked.actuators[decoded.actuator])
            cause = None if change else " ".join(refusals)
        if cause and not any(topic_matches(each, topic) for each in filters):
            yield ("mqtt", "send", number), f"nothing would obey this message: {cause}"
