"""Puts a home on a broker: its readings, activities and states, and that it is there."""

import secrets
import time
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from dwellsim.core.options import Option
from dwellsim.core.specs.calendar import Calendar
from dwellsim.devices.topics import topic_matches
from dwellsim.live import home_assistant
from dwellsim.live.client import BrokerConnection
from dwellsim.live.connections import BrokerConnections
from dwellsim.live.payloads import Payloads, as_text
from dwellsim.messages import Reading
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.world.mqtt_topics import level

#: Home Assistant subscribes to an entity's state only some time after it has read its config. On a
#: broker with no retained messages, the states are sent again this many seconds after the configs.
_REPEATS_S = (2, 6, 20)


class Publisher:
    """`info` is as in run.json. It is the same for a live run and for a stored one."""

    def __init__(
        self,
        connections: BrokerConnections,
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
        self.main.will = self.topics.own("status"), "offline"
        connections.on_features, connections.how_to_shorten = self._adapt, self._how_to_shorten
        connections.how_to_omit = self._how_to_omit
        self.own: dict[str, BrokerConnection] = {
            name: connections.add(f"{level(name)}-{token}")
            for name in (info["sensors"] if client_per_sensor else ())
        }
        #: What a broker that has restarted, or a Home Assistant that has, must be told again.
        self.standing: dict[str, str] = {}
        self.retained: set[str] = set()
        self.announced, self.announced_once = 0, False
        self.on_send: Callable[[str, str], object] = lambda topic, text: None
        self.stale: list[str] = []
        self._repeat_at: list[float] = []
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
            self._send_kept(self.stale.pop(), "")
        if self.announced != self.main.times_up and self.main.up:
            self.announced, self.announced_once = self.main.times_up, True
            for topic, text in self.discovery.configs.items() if self.discovery else ():
                self._send_kept(topic, text)
            self.repeat_states()
            if self.discovery and not self.connections.features.retain:
                self._repeat_at = [time.monotonic() + after_s for after_s in _REPEATS_S]
        elif self._repeat_at and time.monotonic() >= self._repeat_at[0]:
            del self._repeat_at[0]
            self.repeat_states()

    def repeat_states(self) -> None:
        for topic, text in (
            (self.discovery.states if self.discovery else {}) | self.standing
        ).items():
            self._send_kept(topic, text)
        self._send_kept(self.topics.own("status"), "online")

    def check_sizes(self) -> None:
        """Fail before the run starts if the broker's packets are too small for what is certain."""
        if not self.connections.features.packet_bytes:
            return
        for topic, text in self.discovery.configs.items() if self.discovery else ():
            self.connections.check_size(topic, text, self.spec.qos)
        if sensors := self.payloads.topics:
            sensor, quantity = max(sensors, key=lambda key: len(sensors[key]) + len(key[0]))
            for topic, text in self.payloads.reading(Reading(0, sensor, 0, {quantity: 0}, "", 0)):
                self.connections.check_size(topic, text, self.spec.qos)

    def send(
        self,
        topic: str,
        text: str,
        retain: bool = False,
        sensor: str | None = None,
        on_the_clock: bool = True,
    ) -> None:
        if retain:
            self.retained.add(topic)
        self.on_send(topic, text)
        connection = self.own.get(sensor or "", self.main)
        self.connections.publish(connection, topic, text, self.spec.qos, retain, on_the_clock)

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
            self._send_kept(topic, "")
        self.on_send(status, "offline")
        # The end of a run is no time to find out whether a broker has QoS 1.
        qos = 1 if self.connections.features.announced else min(self.spec.qos, 1)
        self.connections.publish(self.main, status, "offline", qos, True)
        if forget:
            self.connections.publish(self.main, status, "", qos, True)
        self.connections.drain()

    def _send_kept(self, topic: str, text: str) -> None:
        """A retained message that has no simulated time, so no speed spreads a burst of them."""
        self.send(topic, text, retain=True, on_the_clock=False)

    def _adapt(self) -> None:
        """Say how the run differs on a broker that lacks something, or fail if it cannot do."""
        connections = self.connections
        if not connections.features.retain:
            if self.spec.retain:
                raise connections.failure(
                    "it keeps no retained messages, and this run is to retain its readings. "
                    f"Give {Option.RETAIN.set_to(False)}, or allow them "
                    "(retain_available true in Mosquitto)"
                )
            connections.note(
                "This broker keeps no retained messages, so none is sent as retained. A client "
                "that subscribes later gets the status and each state only when they are next sent."
            )
        connections.note_lower_qos(self.spec.qos)

    def _how_to_omit(self, topic: str) -> str:
        if self.discovery and topic in self.discovery.configs:
            return f"leave out {Option.HOME_ASSISTANT}"
        is_activity = topic.startswith(f"{self.payloads.xes.base}/")
        return f"give {Option.ACTIVITIES.set_to(False)}" if is_activity else ""

    def _how_to_shorten(self, topic: str) -> str:
        """All the options that shorten this run's messages, if one of them helps on this topic."""
        is_reading = self.spec.payload != "value" and topic in self.payloads.topics.values()
        if not (is_reading or self._how_to_omit(topic)):
            return ""
        options = {
            f"leave out {Option.HOME_ASSISTANT}": self.discovery,
            f"give {Option.PAYLOAD.set_to('value')}": self.spec.payload != "value",
            f"give {Option.ACTIVITIES.set_to(False)}": self.spec.activities,
        }
        return ", ".join(option for option, applies in options.items() if applies)
