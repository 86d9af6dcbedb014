"""Does what a Zigbee2MQTT bridge does: it publishes devices' states, and answers requests."""

import json
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dwellsim.core.errors import quoted, unknown
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import HOUR, MILLISECOND, MINUTE
from dwellsim.core.values import decode
from dwellsim.messages import Reading
from dwellsim.messages.air import AirValues
from dwellsim.messages.mqtt import Publish
from dwellsim.messages.radio import LinkState
from dwellsim.nodes.actuator_controller import REACTION, ActuatorReport
from dwellsim.nodes.command_topics import Decoded
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.zigbee.commands import decode_set, fields_of, refusals_of_get
from dwellsim.nodes.zigbee.devices import (
    Descriptions,
    ZigbeeDevice,
    entry_for,
    ieee_address,
    list_devices,
)
from dwellsim.nodes.zigbee.states import DeviceState
from dwellsim.space.actuators import Actuator
from dwellsim.world.ignored_commands import IgnoredCommand

ONLINE, OFFLINE = '{"state":"online"}', '{"state":"offline"}'
#: The version of Zigbee2MQTT whose messages these follow.
VERSION = "2.12.1"
#: Zigbee2MQTT's defaults for how long a device may be silent.
_SILENCE_ON_BATTERY, _SILENCE_ON_MAINS = 25 * HOUR, 10 * MINUTE
#: So that the answer to a `/get` shows what a `/set` just before it has done.
_ANSWER_TIME = REACTION + MILLISECOND
#: The decimals of each quantity of the air.
_AIR = {"temperature": 1, "humidity": 0, "co2": 0, "illuminance": 0}
_COMMAND = re.compile(r"(.+?)/(set|get)(?:/(.+))?")
_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


class ZigbeeGateway:
    """The state of the bridge, for a live run or a stored one. Its methods give what to publish.

    `sensors` are as in run.json. `installed` has the time at which each sensor is installed.
    """

    def __init__(
        self,
        spec: MqttSpec,
        scenario: str,
        sensors: Descriptions,
        actuators: Mapping[str, Actuator],
        installed: Mapping[str, int],
    ) -> None:
        self.spec, self.actuators, self.base = spec, actuators, spec.zigbee_base(scenario)
        self.network = f"{scenario} {self.base}"
        kinds = {name: {"type": each.type} for name, each in actuators.items()}
        self.devices = list_devices(sensors, kinds, spec.friendly_names, self.network)
        first = {name: about["initial"] for name, about in sensors.items()}
        self.states = {device.name: DeviceState(device, first) for device in self.devices}
        self.of_sensor = {name: each for each in self.devices for name in each.sensors}
        #: By the topic of a device's state, its first sensor.
        self.sensor_by_topic = {
            f"{self.base}/{each.friendly_name}": each.sensors[0]
            for each in self.devices
            if each.sensors
        }
        #: The room and the quantity of each sensor that reads the air from the start.
        self.air_sensors = {
            name: (about["room"], about["type"])
            for name, about in sensors.items()
            if about["type"] in _AIR and about["room"] and not installed.get(name)
        }
        self.of_actuator: dict[str, list[ZigbeeDevice]] = {}
        self.by_name_or_address = {each.ieee_address: each for each in self.devices}
        self.by_name_or_address |= {each.friendly_name: each for each in self.devices}
        #: When each device joins that has not yet, and when each is offline unless it reports.
        self.joins_at: dict[str, int] = {}
        self.offline_at: dict[str, int] = {}
        #: When each `/get` is answered, and by which device.
        self.pending_gets: deque[tuple[int, ZigbeeDevice]] = deque()
        self.offline: set[str] = set()
        #: The devices whose state has not been published yet.
        self.unpublished = dict.fromkeys(self.states)
        for device in self.devices:
            times = [installed.get(name, 0) for name in device.sensors]
            if device.actuator:
                self.of_actuator.setdefault(device.actuator, []).append(device)
                actuator = actuators[device.actuator]
                report = ActuatorReport("", actuator.first_state, actuator.first_settings)
                self.states[device.name].take_report(report)
                times += [actuator.installed] * (device.actuator == device.name)
            if min(times):
                self.joins_at[device.name] = min(times)
            self._expect_report(device, min(times))
        #: Nothing is due before this. A report may since have put off what was due then.
        self.next_time = 1

    @property
    def state_topic(self) -> str:
        return f"{self.base}/bridge/state"

    def filters(self) -> list[str]:
        """What it subscribes to. A name has one level more than it should, for an endpoint."""
        depth = max((each.friendly_name.count("/") for each in self.devices), default=0) + 2
        names = ["/".join("+" * levels) for levels in range(1, depth + 1)]
        ends = ("set", "set/+", "get", "get/+")
        commands = [f"{self.base}/{name}/{end}" for name in names for end in ends]
        return [*commands, f"{self.base}/bridge/request/#"]

    def retained(self) -> dict[str, str]:
        """What a program finds when it subscribes, by topic. `bridge/state` comes last."""
        info = {
            "version": VERSION,
            "commit": "dwellsim",
            "coordinator": {"ieee_address": ieee_address(self.network, ""), "type": "dwellsim"},
            "network": {"channel": 11, "pan_id": 6754},
            "log_level": "error",
            "permit_join": False,
            "restart_required": False,
            "config": {"mqtt": {"base_topic": self.base}, "availability": {"enabled": True}},
        }
        found = [self._bridge("info", info), self._bridge("groups", []), self._device_list()]
        found += [self._availability(each) for each in self._joined()]
        return {topic: text for topic, text, _ in found} | {self.state_topic: ONLINE}

    def assume_air(self, air: AirValues, rooms: Sequence[str]) -> None:
        """Start with the air as it is, since a real bridge has each value from earlier days."""
        for sensor, (room, quantity) in self.air_sensors.items():
            value = round(float(getattr(air, quantity)[0, rooms.index(room)]), _AIR[quantity])
            self.states[self.of_sensor[sensor].name].take_reading(0, sensor, {quantity: value})

    def take_reading(self, now: int, reading: Reading) -> Iterator[Publish]:
        device = self.of_sensor[reading.sensor]
        self._expect_report(device, now)
        if device.name in self.offline:
            self.offline.remove(device.name)
            self.next_time = min(self.next_time, self.offline_at[device.name])
            yield self._availability(device)
        if message := self.states[device.name].take_reading(now, reading.sensor, reading.values):
            yield self._state(device, message)

    def as_if_read(self, now: int, reading: Reading) -> Iterator[Publish]:
        """The message for a made-up reading, which no later message repeats."""
        device = self.of_sensor[reading.sensor]
        message = self.states[device.name].as_if_read(now, reading.sensor, reading.values)
        yield Publish(f"{self.base}/{device.friendly_name}", _as_json(message), self.spec.retain)

    def take_link(self, link: LinkState) -> None:
        self.states[self.of_sensor[link.sensor].name].take_link(link)

    def take_report(self, report: ActuatorReport) -> Iterator[Publish]:
        for device in self.of_actuator[report.name]:
            self.states[device.name].take_report(report)
            if device.name not in self.joins_at:
                yield self._state(device)

    def take_message(self, now: int, packet: Publish) -> Iterator[Publish | Decoded]:
        """The answers to a message, and what it asks of actuators and sensors."""
        topic, payload, _ = packet
        path = topic.removeprefix(f"{self.base}/")
        if path != topic and path.startswith("bridge/request/"):
            yield from self._answer(topic, path.removeprefix("bridge/request/"), payload)
        elif path != topic and (found := _COMMAND.fullmatch(path)):
            try:
                yield from self._obey(now, topic, found[1], found[2], fields_of(payload, found[3]))
            except ValueError as error:
                yield IgnoredCommand(topic, str(error))

    def log(self, ignored: IgnoredCommand) -> Publish:
        message = f"{ignored.topic}: {ignored.reason}"
        line = {"level": "error", "message": message, "namespace": "z2m"}
        return self._bridge("logging", line, retain=False)

    def due(self, now: int) -> Iterator[Publish]:
        """Call it at `next_time`: devices join, send their first states, answer, go offline."""
        for name in [name for name, time in self.joins_at.items() if time <= now]:
            del self.joins_at[name]
            device = self.states[name].device
            data = {"friendly_name": device.friendly_name, "ieee_address": device.ieee_address}
            yield self._bridge("event", {"type": "device_joined", "data": data}, retain=False)
            yield from (self._device_list(), self._availability(device))
        for name in [name for name in self.unpublished if name not in self.joins_at]:
            if self.states[name].is_complete():
                yield self._state(self.states[name].device)
        for name in [name for name, time in self.offline_at.items() if time <= now]:
            del self.offline_at[name]
            self.offline.add(name)
            yield self._availability(self.states[name].device)
        while self.pending_gets and self.pending_gets[0][0] <= now:
            yield self._state(self.pending_gets.popleft()[1])
        times = [*self.joins_at.values(), *self.offline_at.values()]
        self.next_time = min([*times, self.pending_gets[0][0] if self.pending_gets else FOREVER])

    def _obey(
        self, now: int, topic: str, name: str, verb: str, fields: Mapping[str, object]
    ) -> Iterator[Publish | Decoded]:
        device = self.by_name_or_address.get(name) or self.by_name_or_address.get(
            name.removesuffix("/1")
        )
        if device is None or device.name in self.joins_at:
            raise ValueError(unknown("device", name, (d.friendly_name for d in self._joined())))
        if device.name in self.offline:
            raise ValueError(f"{quoted(name)} is offline.")
        if verb == "set":
            yield from decode_set(topic, device, fields, self.actuators.get(device.actuator or ""))
            return
        refusals = refusals_of_get(device, fields)
        if len(refusals) < len(fields):
            self.pending_gets.append((now + _ANSWER_TIME, device))
            self.next_time = min(self.next_time, self.pending_gets[0][0])
        if refusals or not fields:
            raise ValueError(" ".join(refusals) or 'it names no key, as in {"state": ""}.')

    def _answer(self, topic: str, request: str, payload: str) -> Iterator[Publish | Decoded]:
        answer: dict[str, object] = {"data": {"healthy": True}, "status": "ok"}
        if request != "health_check":
            reason = "of the bridge's requests, only health_check is simulated."
            answer = {"data": {}, "status": "error", "error": reason}
            yield IgnoredCommand(topic, reason)
        if isinstance(given := decode(payload), dict) and "transaction" in given:
            answer["transaction"] = given["transaction"]
        yield self._bridge(f"response/{request}", answer, retain=False)

    def _expect_report(self, device: ZigbeeDevice, now: int) -> None:
        if device.period:
            # A real bridge pings a device on mains power. Here it may miss one report instead.
            usual = _SILENCE_ON_BATTERY if device.model.has_battery else 0
            silence = max(usual, 2 * device.period + _SILENCE_ON_MAINS)
            self.offline_at[device.name] = now + (self.spec.offline_after or silence)

    def _joined(self) -> list[ZigbeeDevice]:
        return [each for each in self.devices if each.name not in self.joins_at]

    def _state(self, device: ZigbeeDevice, message: Mapping[str, Any] | None = None) -> Publish:
        self.unpublished.pop(device.name, None)
        text = _as_json(message or self.states[device.name].message())
        return Publish(f"{self.base}/{device.friendly_name}", text, self.spec.retain)

    def _availability(self, device: ZigbeeDevice) -> Publish:
        text = OFFLINE if device.name in self.offline else ONLINE
        return Publish(f"{self.base}/{device.friendly_name}/availability", text, True)

    def _device_list(self) -> Publish:
        coordinator = entry_for(ieee_address(self.network, ""), "Coordinator")
        coordinator |= {"type": "Coordinator", "network_address": 0, "endpoints": {}}
        # The docs show null for these, and newer versions leave them out. Null suits both readers.
        coordinator |= dict.fromkeys(("definition", "power_source", "model_id"))
        entries = [coordinator | {"supported": False}, *(each.entry() for each in self._joined())]
        return self._bridge("devices", entries)

    def _bridge(self, name: str, payload: object, retain: bool = True) -> Publish:
        return Publish(f"{self.base}/bridge/{name}", _as_json(payload), retain)
