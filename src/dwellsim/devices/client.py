"""A node's MQTT client, above the transport: topics and payloads in, values out."""

from dwellsim.core.values import as_number, decode, encode, is_number, plain
from dwellsim.devices.device import Device
from dwellsim.devices.topics import topic_matches
from dwellsim.messages.mqtt import Publish, Subscribe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dwellsim.devs import Port
    from dwellsim.devs.models import Bag


class Client(Device):
    """A node's MQTT client. `ignored` counts the payloads that their receiver cannot use."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.from_broker = self.input_port("from_broker")
        self.to_broker, self.ignored = self.output_port("to_broker"), self.output_port("ignored")
        self.subscriptions: list[tuple[str, str, list[str], Port]] = []
        self.publications: list[tuple[str, bool, Port]] = []
        self.ignored_count = 0

    def subscribe(self, topic: str, takes: str, keys: "list[str]") -> "Port":
        """The port that outputs each "number", "object" or "value", found under `keys`."""
        self.subscriptions.append((topic, takes, keys, self.output_port(topic)))
        self.send(self.to_broker, Subscribe(topic))
        return self.subscriptions[-1][3]

    def publish(self, topic: str, retain: bool) -> "Port":
        """The port that takes the values for `topic`."""
        self.publications.append((topic, retain, self.input_port(topic)))
        return self.publications[-1][2]

    def receive(self, bag: "Bag") -> None:
        for topic, retain, port in self.publications:
            for value in bag.get(port, ()):
                self.send(self.to_broker, Publish(topic, encode(value), retain))
        for packet in bag.get(self.from_broker, ()):
            for topic, takes, keys, port in self.subscriptions:
                if topic == packet.topic or topic_matches(topic, packet.topic):
                    self._pass_on(decode(packet.payload), takes, keys, port)

    def _pass_on(self, value: "Any", takes: str, keys: "list[str]", port: "Port") -> None:
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if takes == "object":
            is_valid = isinstance(value, dict)
        else:
            value = as_number(plain(value)) if takes == "number" else plain(value)
            is_valid = is_number(value) or (isinstance(value, (str, bool)) and value != "")
        if is_valid:
            self.send(port, value)
        else:
            self.ignored_count += 1
            self.send(self.ignored, self.ignored_count)
