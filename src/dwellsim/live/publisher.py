"""Puts a home on a broker: its readings, activities and states, and that it is there."""

import secrets
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from dwellsim.devices.topics import topic_matches
from dwellsim.live import home_assistant
from dwellsim.live.connections import Connection, Connections
from dwellsim.live.payloads import Payloads, as_text
from dwellsim.messages import Reading
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.topics import level
from dwellsim.specs.calendar import Calendar


class Publisher:
    """`info` is as in run.json. It is the same for a live run and for a stored one."""

    def __init__(
        self,
        connections: Connections,
        info: Mapping[str, Any],
        spec: MqttSpec,
        client_per_sensor: bool,
        discovery: home_assistant.Discovery | None,
    ) -> None:
        self.connections, self.spec, self.discovery = connections, spec, discovery
        self.topics = spec.topics(info["name"])
        start = datetime.fromisoformat(info["start"]).astimezone(ZoneInfo(info["timezone"]))
        self.payloads = Payloads(spec, self.topics, info["sensors"], Calendar(start))
        token = secrets.token_hex(4)  # so that two runs do not throw each other off the broker
        self.main = connections.add(f"dwellsim-{token}")
        self.main.client.will_set(self.topics.own("status"), "offline", 1, retain=True)
        self.own: dict[str, Connection] = {
            name: connections.add(f"{level(name)}-{token}")
            for name in (info["sensors"] if client_per_sensor else ())
        }
        #: What a broker that has restarted, or a Home Assistant that has, must be told again.
        self.standing: dict[str, str] = {}
        self.retained: set[str] = set()
        self.announced, self.announced_once = 0, False
        self.on_send: Callable[[str, str], object] = lambda topic, text: None
        self.stale: list[str] = []
        if discovery:
            self.main.filters += [home_assistant.STATUS, home_assistant.CONFIGS]

    def describe(self, info: Mapping[str, Any]) -> None:
        """The home has gained devices. Their readings go through the main client."""
        sensors = {**self.payloads.sensors, **info["sensors"]}
        self.payloads = Payloads(self.spec, self.topics, sensors, self.payloads.calendar)
        if old := self.discovery:
            info = {**info, "sensors": sensors}
            self.discovery = home_assistant.Discovery(info, self.topics, commandable=True)
            self.discovery.states |= old.states
            self.announced *= self.discovery.configs == old.configs

    def hear(self, topic: str, payload: bytes, retained: bool) -> bool:
        """Whether the message was Home Assistant's. It is answered at the next `attend`."""
        theirs = topic == home_assistant.STATUS or topic_matches(home_assistant.CONFIGS, topic)
        if self.discovery is None or not theirs:
            return False
        if topic == home_assistant.STATUS:
            self.announced *= payload != b"online" or retained
        elif retained and payload and self.discovery.is_stale(topic):
            self.stale.append(topic)
        return True

    def attend(self) -> None:
        while self.stale:
            self.send(self.stale.pop(), "", retain=True)
        if self.announced != self.main.times_up and self.main.up:
            self.announced, self.announced_once = self.main.times_up, True
            discovered = self.discovery.configs | self.discovery.states if self.discovery else {}
            for topic, text in (discovered | self.standing).items():
                self.send(topic, text, retain=True)
            self.send(self.topics.own("status"), "online", retain=True)

    def send(self, topic: str, text: str, retain: bool = False, sensor: str | None = None) -> None:
        if retain:
            self.retained.add(topic)
        self.on_send(topic, text)
        connection = self.own.get(sensor or "", self.main)
        self.connections.publish(connection, topic, text, self.spec.qos, retain)

    def reading(self, reading: Reading) -> None:
        for topic, text in self.payloads.reading(reading):
            self.send(topic, text, self.spec.retain, reading.sensor)
        if self.discovery:
            for topic, text, retain in self.discovery.states_of(reading):
                self.send(topic, text, retain)

    def activity(self, *event: Any) -> None:
        if self.spec.activities:
            self.send(*self.payloads.activity(*event))

    def thing(self, *event: Any) -> None:
        self.send(*self.payloads.thing(*event), self.spec.retain)

    def state(self, actuator: str, value: object) -> None:
        topic = self.topics.own("actuators", actuator)
        self.standing[topic] = as_text(value)
        if self.announced_once:
            self.send(topic, self.standing[topic], retain=True)

    def sign_off(self, forget: bool) -> None:
        """Returns once the broker has everything."""
        status = self.topics.own("status")
        self.connections.drain()
        for topic in sorted(self.retained - {status}) if forget else ():
            self.send(topic, "", retain=True)
        self.on_send(status, "offline")
        self.connections.publish(self.main, status, "offline", 1, True)
        if forget:
            self.connections.publish(self.main, status, "", 1, True)
        self.connections.drain()
