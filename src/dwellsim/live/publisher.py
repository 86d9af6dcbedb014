"""Publishes a home's readings, activities, actuator states and online status."""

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
from dwellsim.live.actuator_states import StateMessages
from dwellsim.live.client import BrokerConnection
from dwellsim.live.connections import BrokerConnections
from dwellsim.live.payloads import Payloads
from dwellsim.messages import Reading
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.actuator_controller import ActuatorReport
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.zigbee.gateway import OFFLINE, ZigbeeGateway
from dwellsim.space.actuators import Actuator
from dwellsim.world.mqtt_topics import level

#: Home Assistant subscribes to an entity's state only some time after it has read its config. On a
#: broker with no retained messages, the states are sent again this many seconds after the configs.
_REPEATS_S = (2, 6, 20)


class Publisher:
    """The sender of all of a run's messages, whether the run is live or stored.

    `info` has the form of run.json.
    """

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
        # The token keeps two runs, or two of many homes, from throwing each other off the broker.
        token = secrets.token_hex(4 if spec.home is None else 7)
        self.main = connections.add(f"dwellsim-{token}")
        self.main.will = self.topics.own("status"), "offline"
        connections.on_features, connections.shortening_advice = (
            self._adapt,
            self._shortening_advice,
        )
        connections.omitting_advice = self._omitting_advice
        self.sensor_clients: dict[str, BrokerConnection] = {
            name: connections.add(f"{level(name)}-{token}")
            for name in (info["sensors"] if client_per_sensor else ())
        }
        #: By topic. They are sent again when the broker or Home Assistant has restarted.
        self.actuator_states: dict[str, str] = {}
        self.actuators_known: set[str] = set()
        self.state_messages = StateMessages(spec, self.topics, discovery is not None)
        #: In Zigbee2MQTT's dialect, what publishes the building's devices. It is set at the start.
        self.gateway: ZigbeeGateway | None = None
        if spec.zigbee2mqtt:  # a client has only one last will
            will = f"{spec.zigbee_base(info['name'])}/bridge/state", OFFLINE
            connections.add(f"dwellsim-bridge-{token}").will = will
        self.retained: set[str] = set()
        #: The connection's `times_up` when the home was last announced; 0 if that is due again.
        self.announced_on, self.has_announced = 0, False
        self.on_send: Callable[[str, str], object] = lambda topic, text: None
        self.stale: list[str] = []
        self._repeat_at: list[float] = []
        if discovery:
            self.main.filters += [home_assistant.STATUS, home_assistant.CONFIGS]

    def describe(self, info: Mapping[str, Any]) -> None:
        """Take in the devices that an edit has added. Their readings use the main client."""
        sensors = {**self.payloads.sensors, **info["sensors"]}
        self.payloads = Payloads(self.spec, self.topics, sensors, self.payloads.calendar)
        if old := self.discovery:
            info = {**info, "sensors": sensors}
            self.discovery = home_assistant.Discovery(info, self.topics, commandable=True)
            self.discovery.states |= old.states
            self.announced_on *= self.discovery.configs == old.configs

    def receive(self, topic: str, payload: bytes, retained: bool) -> bool:
        """Note a message from Home Assistant, for `send_pending`. Returns whether it was one."""
        theirs = topic == home_assistant.STATUS or topic_matches(home_assistant.CONFIGS, topic)
        if self.discovery is None or not theirs:
            return False
        if topic == home_assistant.STATUS:
            self.announced_on *= payload != b"online" or retained
        elif retained and payload and self.discovery.is_stale(topic):
            self.stale.append(topic)
        return True

    def send_pending(self) -> None:
        """Send what is due: discovery and states after each connection, and removals."""
        while self.stale:
            self._send_retained(self.stale.pop(), "")
        if self.announced_on != self.main.times_up and self.main.up:
            self.announced_on, self.has_announced = self.main.times_up, True
            for topic, text in self.discovery.configs.items() if self.discovery else ():
                self._send_retained(topic, text)
            self.repeat_states()
            if self.discovery and not self.connections.features.retain:
                self._repeat_at = [time.monotonic() + after_s for after_s in _REPEATS_S]
        elif self._repeat_at and time.monotonic() >= self._repeat_at[0]:
            del self._repeat_at[0]
            self.repeat_states()

    def repeat_states(self) -> None:
        for topic, text in (
            (self.discovery.states if self.discovery else {}) | self.actuator_states
        ).items():
            self._send_retained(topic, text)
        for topic, text in self.gateway.retained().items() if self.gateway else ():
            self._send_retained(topic, text)
        self._send_retained(self.topics.own("status"), "online")

    def check_sizes(self) -> None:
        """Fail before the run starts if a message that is sure to come is too large."""
        if not self.connections.features.packet_bytes:
            return
        for topic, text in self.discovery.configs.items() if self.discovery else ():
            self.connections.check_size(topic, text, self.spec.qos)
        if sensors := self.payloads.topics:
            sensor, quantity = max(sensors, key=lambda key: len(sensors[key]) + len(key[0]))
            for topic, text in self.payloads.reading(Reading(0, sensor, 0, {quantity: 0}, "", 0)):
                self.connections.check_size(topic, text, self.spec.qos)

    def forward(self, message: Publish) -> None:
        """Send a model's message. A Zigbee device's goes by its sensor's client, if it has one."""
        self.send(
            *message, self.gateway.sensor_by_topic.get(message.topic) if self.gateway else None
        )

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
        connection = self.sensor_clients.get(sensor or "", self.main)
        self.connections.publish(connection, topic, text, self.spec.qos, retain, on_the_clock)

    def reading(self, reading: Reading) -> None:
        if not (self.gateway and reading.sensor in self.gateway.of_sensor):
            for topic, text in self.payloads.reading(reading):
                self.send(topic, text, self.spec.retain, reading.sensor)
        if self.discovery:
            for topic, text, retain in self.discovery.states_of(reading):
                self.send(topic, text, retain)

    def unsimulated_reading(self, now: int, reading: Reading, is_made_up: bool = False) -> None:
        """Publish a stored or made-up reading, which no simulation has passed to the gateway."""
        self.reading(reading)
        if (gateway := self.gateway) and reading.sensor in gateway.of_sensor:
            take = gateway.as_if_read if is_made_up else gateway.take_reading
            for message in take(now, reading):
                self.forward(message)

    def activity(self, *event: Any) -> None:
        if self.spec.activities:
            self.send(*self.payloads.activity(*event))

    def thing(self, *event: Any) -> None:
        self.send(*self.payloads.thing(*event), self.spec.retain)

    def state(self, report: ActuatorReport, actuator: Actuator) -> None:
        """Publish an actuator's state. A setting is published only when it changes."""
        states, settings = self.state_messages.of(report, actuator)
        is_new = report.name not in self.actuators_known
        self.actuators_known.add(report.name)
        for topic, text in (settings | states).items():
            is_same = text == self.actuator_states.get(topic) and topic in settings
            self.actuator_states[topic] = text
            if self.has_announced and (is_new or not is_same):
                self.send(topic, text, retain=True)

    def sign_off(self, forget: bool) -> None:
        """Say `offline`. With `forget`, all retained messages are removed."""
        status = self.topics.own("status")
        if self.gateway:
            self._send_retained(self.gateway.state_topic, OFFLINE)
        for topic in sorted(self.retained - {status}) if forget else ():
            self._send_retained(topic, "")
        self.on_send(status, "offline")
        # The end of a run is no time to find out whether a broker has QoS 1.
        qos = 1 if self.connections.features.announced else min(self.spec.qos, 1)
        self.connections.publish(self.main, status, "offline", qos, True)
        if forget:
            self.connections.publish(self.main, status, "", qos, True)

    def _send_retained(self, topic: str, text: str) -> None:
        """Send a retained message that has no simulated time, so a speed does not pace it."""
        self.send(topic, text, retain=True, on_the_clock=False)

    def _adapt(self) -> None:
        """Tell the user what this broker lacks, or fail if the run needs it."""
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

    def _omitting_advice(self, topic: str) -> str:
        if self.discovery and topic in self.discovery.configs:
            return f"leave out {Option.HOME_ASSISTANT}"
        is_activity = topic.startswith(f"{self.payloads.xes.base}/")
        return f"give {Option.ACTIVITIES.set_to(False)}" if is_activity else ""

    def _shortening_advice(self, topic: str) -> str:
        """The options that shorten this run's messages; empty if none helps on this topic."""
        is_reading = self.spec.payload != "value" and topic in self.payloads.topics.values()
        if not (is_reading or self._omitting_advice(topic)):
            return ""
        options = {
            f"leave out {Option.HOME_ASSISTANT}": self.discovery,
            f"give {Option.PAYLOAD.set_to('value')}": self.spec.payload != "value",
            f"give {Option.ACTIVITIES.set_to(False)}": self.spec.activities,
        }
        return ", ".join(option for option, applies in options.items() if applies)
