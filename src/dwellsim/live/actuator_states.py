"""The topics and payloads of the actuators' states."""

from dwellsim.live.payloads import as_json, as_text, json_ready
from dwellsim.nodes.actuator_controller import ActuatorReport
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.payload_words import PayloadWords
from dwellsim.space.actuators import Actuator
from dwellsim.world.mqtt_topics import MqttTopics, level


def plain_topic(spec: MqttSpec, topics: MqttTopics, actuator: str) -> str:
    """Where Home Assistant finds a state as a bare value. Each setting is a level below it."""
    if spec.has_plain_states:
        return topics.own("actuators", actuator)
    return topics.own("actuator-states", actuator)


class StateMessages:
    """The maker of the retained messages that tell an actuator's state."""

    def __init__(self, spec: MqttSpec, topics: MqttTopics, for_home_assistant: bool) -> None:
        self.spec, self.topics, self.for_home_assistant = spec, topics, for_home_assistant
        self.words = PayloadWords(spec.keys, spec.values)
        #: The lights that have been dimmed. No other has a topic for its brightness.
        self.dimmed: set[str] = set()

    def of(
        self, report: ActuatorReport, actuator: Actuator
    ) -> tuple[dict[str, str], dict[str, str]]:
        """The payloads by topic: of its state, and of its settings that have their own topics."""
        name, states, settings = report.name, {}, {}
        if not self.spec.zigbee2mqtt:
            template = self.spec.state_topic or "{base}/actuators/{actuator}"
            topic = self.topics.actuator(template, name, actuator.type, actuator.room)
            own = self.words.spelled({"state": json_ready(report.state), **report.settings})
            if self.spec.state_payload == "json":
                states[topic] = as_json(own)
            else:
                states[topic] = as_text(own.pop(self.words.key("state")))
                if report.settings != actuator.first_settings:
                    self.dimmed.add(name)
                if actuator.type != "light" or name in self.dimmed:
                    settings = {f"{topic}/{level(key)}": as_text(own[key]) for key in own}
        if self.for_home_assistant:
            topic = plain_topic(self.spec, self.topics, name)
            states[topic] = as_text(report.state)
            settings |= {f"{topic}/{key}": as_text(each) for key, each in report.settings.items()}
        return states, settings
