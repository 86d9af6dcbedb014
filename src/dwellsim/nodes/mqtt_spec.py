"""The `mqtt` part of a scenario: topics and payloads. It never says where a real broker is."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from dwellsim.core import limits
from dwellsim.core.errors import quoted, unknown
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.deferred import Deferred
from dwellsim.core.specs.durations import Period
from dwellsim.core.specs.episodes import When
from dwellsim.nodes.payload_words import Word
from dwellsim.world.mqtt_topics import (
    FIELD,
    ActuatorTopic,
    BaseTopic,
    MqttTopics,
    SensorTopic,
    TopicName,
)

_USUAL_BASE = "dwellsim/{scenario}"
PAYLOAD_FIELDS = (
    *("time", "unix", "unix_ms", "sensor", "type", "room", "seq"),
    *("property", "value", "values", "cause", "home"),
)


def _check_payload(payload: str) -> str:
    if payload.casefold() in ("json", "value", "linac"):
        return payload.casefold()
    fields = FIELD.findall(payload)
    if not fields:
        raise ValueError(
            f"{quoted(payload)} is not json, value, linac, or a template such as {{value}}."
        )
    for field in fields:
        if field not in PAYLOAD_FIELDS:
            raise ValueError(unknown("field", field, PAYLOAD_FIELDS))
    return payload


class ScheduledMessage(Spec):
    """A message that somebody publishes to the simulated broker."""

    at: When = Field(description="When: a date and time, or a duration from the start.")
    topic: TopicName = Field(description="Its topic. `{base}` stands for `mqtt.base`.")
    payload: str = Field(max_length=limits.PAYLOAD_BYTES, description="Its text.")
    retain: bool = Field(False, description="Whether the broker keeps it for later subscribers.")


class MqttSpec(Spec):
    """The simulated broker, and what goes to a real one if the run is given one."""

    base: BaseTopic = Field(_USUAL_BASE, description="The start of every topic.")
    topic: SensorTopic = Field(
        "{base}/sensors/{sensor}",
        description="The topic of readings. It can use `{base}`, `{scenario}`, `{sensor}`, "
        "`{type}`, `{room}` and `{home}`. With `{property}`, each property gets its own message.",
    )
    payload: Annotated[
        str, Field(max_length=limits.PAYLOAD_BYTES), AfterValidator(_check_payload)
    ] = Field(
        "json", description="The payload of readings: `json`, `value`, `linac` or a template."
    )
    home: int | None = Field(
        None,
        ge=0,
        description="What `{home}` stands for in topics and payloads. By default 0. "
        "A run of many copies sets it for each. If it is set, a topic of a node or a message that "
        "has neither `{base}` nor `{home}` is put under the base.",
    )
    keys: dict[Name, Name] = Field(
        {},
        description="Your names for properties and for the keys of payloads, such as "
        "`{motion: occupancy, state: power}`.",
    )
    values: dict[Name, dict[Name, Word]] = Field(
        {},
        description="Your values for the states of each property, such as "
        "`{contact: {OPEN: 1, CLOSED: 0}}`. `state` stands for all switched actuators.",
    )
    command_topic: ActuatorTopic | None = Field(
        None,
        description="A further topic on which each actuator takes commands. It can use `{base}`, "
        "`{scenario}`, `{actuator}`, `{type}`, `{room}` and `{home}`.",
    )
    state_topic: ActuatorTopic | None = Field(
        None,
        description="The topic of an actuator's state; by default `{base}/actuators/{actuator}`.",
    )
    state_payload: Literal["value", "json"] = Field(
        "value",
        description="Whether an actuator's state is a bare value, or JSON with its settings.",
    )
    zigbee2mqtt: bool = Field(
        False, description="Whether sensors and actuators use Zigbee2MQTT's topics and payloads."
    )
    zigbee2mqtt_base: BaseTopic = Field(
        "zigbee2mqtt",
        description="Zigbee2MQTT's base topic. It can use `{scenario}` and `{home}`.",
    )
    friendly_names: dict[Name, Name] = Field(
        {}, description="Zigbee2MQTT's name for each device that is not to have its own."
    )
    offline_after: Period | None = Field(
        None,
        description="Zigbee2MQTT calls a device offline that has been silent for this long. By "
        "default, 25h for one with a battery.",
    )
    qos: int = Field(1, ge=0, le=2, description="The quality of service.")
    retain: bool = Field(False, description="Whether the broker keeps each sensor's last reading.")
    activities: bool = Field(True, description="Whether activities are published, as MQTT-XES.")
    xes_base: BaseTopic = Field(
        "dwellsim-xes", description="The start of the topics of activities."
    )
    delay: Duration = Field(
        "0.1ms",
        validate_default=True,
        description="The mean time that each of the simulated broker's buffers takes for a packet.",
    )
    send: list[Deferred[ScheduledMessage]] = Field(
        [], max_length=limits.ENTITIES, description="Messages at set times, such as commands."
    )
    outside: list[Name] = Field(
        [],
        description="Nodes that are left out of the simulation, because real ones take their "
        "place.",
    )

    def zigbee_base(self, scenario: str) -> str:
        return MqttTopics.of(scenario, self.zigbee2mqtt_base, "", self.home).base

    @property
    def has_plain_states(self) -> bool:
        """Whether each actuator's state is a bare value in our own words, on our own topic."""
        changed = self.state_topic or self.values.keys() & {"state", "mode"} or self.zigbee2mqtt
        return not changed and self.state_payload == "value"

    def zigbee_notes(self) -> list[str]:
        """A sentence on the keys that are set, but that Zigbee2MQTT's dialect overrides."""
        keys, usual = (
            ("topic", "payload", "keys", "values", "state_topic", "state_payload"),
            MqttSpec(),
        )
        changed = [f"mqtt.{key}" for key in keys if getattr(self, key) != getattr(usual, key)]
        if not (self.zigbee2mqtt and changed):
            return []
        return [f"Devices publish as Zigbee2MQTT does, and so do not follow {', '.join(changed)}."]

    def topics(self, scenario: str) -> MqttTopics:
        topics = MqttTopics.of(scenario, self.base, self.topic, self.home)
        if self.zigbee2mqtt and topics.base == self.zigbee_base(scenario):
            # There, `status` would look like a device whose state is not JSON.
            base = _USUAL_BASE + "/{home}" * (self.home is not None)
            return MqttTopics.of(scenario, base, self.topic, self.home)
        return topics
