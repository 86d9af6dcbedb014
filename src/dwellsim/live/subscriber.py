"""Follows a building's readings on a broker, as any other program would."""

import json
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any

from dwellsim.core import limits
from dwellsim.core.conditions import parse_value
from dwellsim.core.errors import InputError
from dwellsim.live.connections import BrokerConnections
from dwellsim.live.link import Mqtt
from dwellsim.scenario import Scenario

#: Is given a reading's time if it has one, its sensor, and its values by property.
OnReading = Callable[[datetime | None, str, Mapping[str, object]], object]
#: How long `offline` must stand. A broker also sends it as it shuts down, or after a short break.
OFFLINE_GRACE_S = 5.0


class ReadingSubscriber:
    """An MQTT client that passes a building's readings to `on_reading`.

    `sensors` gives the `type`, `room` and `properties` of each sensor to follow.
    """

    def __init__(
        self, connections: BrokerConnections, scenario: Scenario, sensors: Mapping[str, Any]
    ) -> None:
        topics = scenario.nodes.topics
        self.connections, self.status = connections, topics.own("status")
        self.zone = scenario.spec.start.tzinfo
        #: The sensors and properties that each topic carries.
        self.carried: dict[str, dict[str, list[str]]] = {}
        for name, about in sensors.items():
            for quantity in about["properties"]:
                carried = self.carried.setdefault(topics.sensor(name, about, quantity), {})
                carried.setdefault(name, []).append(quantity)
        shared = any(len(names) > 1 for names in self.carried.values())
        payload = scenario.spec.mqtt.payload
        if sensors and (payload not in ("json", "value") or (shared and payload == "value")):
            raise InputError.at(
                scenario.file,
                "to be followed, its mqtt.payload must be json, or value with a topic for each "
                "sensor.",
            )
        spec = scenario.spec.mqtt
        if sensors and (spec.zigbee2mqtt or spec.keys or spec.values):
            message = "to be followed, it must not set mqtt.zigbee2mqtt, mqtt.keys or mqtt.values."
            raise InputError.at(scenario.file, message)
        self.connection = connections.add(f"dwellsim-{secrets.token_hex(6)}")
        if sensors:
            self.connection.filters += [topics.filter_for(topics.template), self.status]
        self.connection.on_message = self._receive
        connections.on_features = lambda: connections.note_lower_qos(1)
        self.on_reading: OnReading = lambda *reading: None
        #: The real time at which the building said `offline`, unless it has come back.
        self.offline_at: float | None = None
        self.unreadable = self.unsent = 0

    def pump(self, timeout: float = 0) -> None:
        self.connections.pump(timeout)
        if not self.connection.up:
            self.offline_at = None

    def has_ended(self) -> bool:
        """Whether the building has been offline for long enough to count as ended."""
        return self.offline_at is not None and time.monotonic() - self.offline_at > OFFLINE_GRACE_S

    def publish(self, topic: str, text: str) -> None:
        """Send a message. While the broker is gone it is dropped, since it would be stale."""
        if self.connection.up:
            self.connections.publish(self.connection, topic, text, 1, False)
        else:
            self.unsent += 1

    def _receive(self, topic: str, payload: bytes, retained: bool) -> None:
        if retained:  # its age is unknown
            return
        if topic == self.status:
            self.offline_at = time.monotonic() if payload == b"offline" else None
        elif carried := self.carried.get(topic):
            try:
                reading = self._read(payload, carried)
            except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
                self.unreadable += 1
            else:
                self.on_reading(*reading)

    def _read(
        self, payload: bytes, carried: Mapping[str, list[str]]
    ) -> tuple[datetime | None, str, Mapping[str, object]]:
        if len(payload) > limits.PAYLOAD_BYTES:
            raise ValueError
        text = payload.decode().strip()
        fields: Any = json.loads(text) if text.startswith("{") else {"value": parse_value(text)}
        sensor = fields["sensor"] if len(carried) > 1 else next(iter(carried))
        first = carried[sensor][0]
        values = {first: fields["value"]} if "value" in fields else fields
        moment = datetime.fromisoformat(fields["time"]) if "time" in fields else None
        if moment is not None:
            moment = (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(
                self.zone
            )
        return moment, sensor, dict(fields.get("values", values))


@contextmanager
def subscribed(
    link: Mqtt, scenario: Scenario, sensors: Mapping[str, Any]
) -> Iterator[ReadingSubscriber]:
    """A connected ReadingSubscriber, which is closed when the block ends."""
    with ExitStack() as stack:
        connections = link.connections(stack)
        stack.callback(connections.close, politely=True)
        subscriber = ReadingSubscriber(connections, scenario, sensors)
        connections.connect()
        yield subscriber
        connections.stopping = lambda: True
        connections.drain()
