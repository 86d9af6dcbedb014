"""The `mqtt` part of a scenario: topics and payloads. It never says where a real broker is."""

from typing import Annotated

from pydantic import AfterValidator, Field

from dwellsim.core import limits
from dwellsim.core.errors import quoted, unknown
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.episodes import When
from dwellsim.world.mqtt_topics import FIELD, BaseTopic, MqttTopics, SensorTopic, TopicName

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

    base: BaseTopic = Field("dwellsim/{scenario}", description="The start of every topic.")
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
        "A run of many copies sets it for each.",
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
    send: list[ScheduledMessage] = Field(
        [], max_length=limits.ENTITIES, description="Messages at set times, such as commands."
    )
    outside: list[Name] = Field(
        [],
        description="Nodes that are left out of the simulation, because real ones take their "
        "place.",
    )

    def topics(self, scenario: str) -> MqttTopics:
        return MqttTopics.of(scenario, self.base, self.topic, self.home)
