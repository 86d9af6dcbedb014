"""The nodes, actuators and expectations of a scenario, once they are checked."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from dwellsim.messages.home import SensorInfo
from dwellsim.nodes.command_topics import CommandTopics
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.space.actuators import Actuator
from dwellsim.world.mqtt_topics import MqttTopics

if TYPE_CHECKING:
    from dwellsim.nodes.blueprints import Blueprint
    from dwellsim.nodes.expectations import Expectation
    from dwellsim.nodes.zigbee.gateway import ZigbeeGateway

#: The broker's client for messages from a real one, and the `model` of their rows in `signals`.
OUTSIDE = "outside"


class CheckedNodes(NamedTuple):
    """A scenario's nodes, actuators and expectations, checked."""

    mqtt: MqttSpec
    topics: MqttTopics
    nodes: Mapping[str, Blueprint]
    actuators: Mapping[str, Actuator]
    sensors: Mapping[str, SensorInfo]
    expectations: list[Expectation]
    #: The fixture of each door and window, by name.
    openings: Mapping[str, int]
    commands: CommandTopics
    #: With Zigbee2MQTT's dialect, its bridge at the start. A run works on a copy.
    gateway: ZigbeeGateway | None

    def simulated(self) -> dict[str, Blueprint]:
        return {name: node for name, node in self.nodes.items() if name not in self.mqtt.outside}

    def idle(self) -> bool:
        """Whether nothing would happen here without input from outside."""
        return not (self.nodes or self.expectations or self.mqtt.send)

    def subscribes(self) -> list[str]:
        """The filters for what the simulated devices want of a real broker."""
        filters = {
            f"{self.topics.own(family)}/+/set" for family in ("actuators", "sensors", "things")
        }
        filters.update(
            self.commands.further_filters, self.gateway.filters() if self.gateway else ()
        )
        for node in self.simulated().values():
            for topic, takes, *_ in node.data["subscribes"]:
                # A zone's messages are of interest only if a real node may send them.
                filters |= {topic} if takes != "object" or self.mqtt.outside else set()
        filters |= {self.topics.status(node) for node in self.mqtt.outside}
        return sorted(filters)

    def retains(self) -> set[str]:
        """The topics on which the scenario itself leaves a retained message."""
        published = (each for node in self.simulated().values() for each in node.data["publishes"])
        sent = {self.topics.given(message.topic) for message in self.mqtt.send if message.retain}
        return sent | {topic for _, topic, retain in published if retain}

    def heard(self) -> set[str]:
        """The sensors whose readings are needed as they happen."""
        sensed = {sensor for node in self.simulated().values() for sensor, *_ in node.senses}
        sensed.update(self.gateway.of_sensor if self.gateway else ())
        return sensed | {c.key[0] for e in self.expectations for c in e.when + e.then if c.key[1]}
