"""Finds out whom a message on a command topic is for, in our own dialect or in the user's."""

from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from dwellsim.core.errors import quoted, unknown
from dwellsim.core.values import decode, plain
from dwellsim.devices.topics import topic_matches
from dwellsim.messages import Command
from dwellsim.messages.home import Switch
from dwellsim.messages.mqtt import Publish
from dwellsim.messages.sharing import shared
from dwellsim.nodes.actuator_commands import ActuatorCommand, fields_in, own_keys
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.payload_words import PayloadWords
from dwellsim.space.actuators import Actuator
from dwellsim.world.ignored_commands import IgnoredCommand
from dwellsim.world.mqtt_topics import MqttTopics

Decoded = ActuatorCommand | Command | Switch | IgnoredCommand


@shared
class CommandTopics:
    """The topics on which a building takes commands. Read-only, so copies share it.

    `commands` are those of each active sensor, and `openings` the fixture of each door and window.
    """

    def __init__(
        self,
        spec: MqttSpec,
        topics: MqttTopics,
        actuators: Mapping[str, Actuator],
        commands: Mapping[str, Sequence[str]],
        openings: Mapping[str, int],
    ) -> None:
        self.topics, self.actuators, self.commands = topics, actuators, commands
        self.openings, self.words = openings, PayloadWords(spec.keys, spec.values)
        #: The actuator on each of the user's own topics.
        self.chosen: dict[str, str] = {}
        for name, actuator in actuators.items() if spec.command_topic else ():
            topic = topics.actuator(str(spec.command_topic), name, actuator.type, actuator.room)
            self.chosen[topic] = name
        #: Beside those for `actuators/+/set` and `sensors/+/set`.
        self.further_filters = [f"{topics.own('actuators')}/+/set/+"]
        self.chosen_filter = spec.command_topic and topics.filter_for(spec.command_topic)
        self.further_filters += [self.chosen_filter] if self.chosen_filter else []

    def decode(self, packet: Publish) -> Decoded | None:
        """None if the message does not look like a command."""
        topic, payload, _ = packet
        if topic in self.chosen:
            return self._for_actuator(topic, self.chosen[topic], payload, None)
        is_ours = topic_matches(f"{self.topics.base}/+/+/set/#", topic)
        if self.chosen_filter and topic_matches(self.chosen_filter, topic) and not is_ours:
            return IgnoredCommand(topic, unknown("command topic", topic, self.chosen))
        levels = topic.removeprefix(f"{self.topics.base}/")
        match [*map(unquote, levels.split("/"))] if levels != topic else []:
            case ["actuators", name, "set", *key] if name in self.actuators and len(key) < 2:
                return self._for_actuator(topic, name, payload, key[0] if key else None)
            case ["actuators", name, *_] if name in self.actuators:
                right = quoted(f"{{base}}/actuators/{name}/set")
                return IgnoredCommand(topic, f"its commands go to {right}.")
            case ["actuators", name, *_]:
                return IgnoredCommand(topic, unknown("actuator", name, self.actuators))
            case ["sensors", name, "set"] if name in self.commands:
                return sensor_command(topic, name, plain(decode(payload)), self.commands[name])
            case ["sensors", name, "set"]:
                return IgnoredCommand(topic, unknown("active sensor", name, self.commands))
            case ["openings", name, "set"] if name in self.openings:
                if (value := plain(decode(payload))) in ("OPEN", "CLOSED"):
                    return Switch(self.openings[name], value == "OPEN", None)
                return IgnoredCommand(topic, f"{quoted(name)} takes OPEN or CLOSED.")
            case ["openings", name, "set"]:
                return IgnoredCommand(topic, unknown("door or window", name, self.openings))
        return None

    def _for_actuator(self, topic: str, name: str, payload: str, key: str | None) -> Decoded:
        words, ours = self.words, own_keys(self.actuators[name])
        keys = {each: each for each in ours} | {words.key(each): each for each in ours}
        fields = {
            given: words.our_value(keys.get(given, given), value)
            for given, value in fields_in(payload, key).items()
        }
        return ActuatorCommand(topic, name, fields, keys)


def sensor_command(
    topic: str, sensor: str, given: object, commands: Sequence[str]
) -> Command | IgnoredCommand:
    """One of an active sensor's commands, in any letter case."""
    for command in commands:
        if command.casefold() == str(given).casefold():
            return Command(sensor, command, None)
    return IgnoredCommand(topic, unknown("command", str(given), commands))
