"""Describes a home's sensors and actuators to Home Assistant, by MQTT discovery."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

import dwellsim
from dwellsim.live.payloads import as_json, as_text
from dwellsim.messages import Reading
from dwellsim.nodes.topics import Topics
from dwellsim.space.actuators import Actuator

STATUS, CONFIGS = "homeassistant/status", "homeassistant/+/+/config"
_LONGEST_STATE = 255
_PULSE_S = 10
_BINARY = {
    "motion": "motion",
    "pressure": "occupancy",
    "contact": "opening",
    "item": "moving",
    "switch": "power",
    "light": "light",
    "triggered": "occupancy",
    "alarm": "safety",
}
#: By property: the device class, and one of the units that Home Assistant allows it.
_MEASURED = {
    "temperature": ("temperature", "°C"),
    "humidity": ("humidity", "%"),
    "co2": ("carbon_dioxide", "ppm"),
    "illuminance": ("illuminance", "lx"),
    "power": ("power", "W"),
    "rssi": ("signal_strength", "dBm"),
    "flow": ("volume_flow_rate", "L/min"),
}


class Discovery:
    """Each sensor and actuator is a device. `info` is as in run.json."""

    def __init__(self, info: Mapping[str, Any], topics: Topics, commandable: bool) -> None:
        self.sensors, self.topics = info["sensors"], topics
        self.prefix = f"dwellsim_{_digest(topics.base)}_"
        #: By topic.
        self.configs: dict[str, str] = {}
        #: The latest of each, by topic.
        self.states: dict[str, str] = {}
        for name, about in self.sensors.items():
            self._add_sensor(name, about, commandable)
        for name, about in info["actuators"].items() if commandable else ():
            self._add_actuator(name, Actuator(about["type"], about["room"], 0))

    def is_stale(self, topic: str) -> bool:
        """Whether it announces a part of this home that the scenario no longer has."""
        return topic.split("/")[2].startswith(self.prefix) and topic not in self.configs

    def states_of(self, reading: Reading) -> Iterator[tuple[str, str, bool]]:
        """(topic, payload, retain). A state is a bare value, whatever form readings have."""
        about = self.sensors[reading.sensor]
        for quantity, value in reading.values.items():
            topic = self.topics.own("states", reading.sensor, quantity)
            if quantity == "triggered":
                yield topic, "ON", False
            elif text := _state(value, about):
                self.states[topic] = text
                yield topic, text, True

    def _add_sensor(self, name: str, about: Mapping[str, Any], commandable: bool) -> None:
        device = self._device("sensor", name, about["type"], about["room"])
        for quantity in about["properties"]:
            topic = self.topics.own("states", name, quantity)
            config: dict[str, Any] = {"state_topic": topic}
            binary = bool(about["states"]) or quantity == "triggered"
            if binary and quantity in _BINARY:
                config["device_class"] = _BINARY[quantity]
                config |= {"off_delay": _PULSE_S} if quantity == "triggered" else {}
            elif quantity in _MEASURED and not isinstance(about["initial"][quantity], str):
                config["device_class"], config["unit_of_measurement"] = _MEASURED[quantity]
                config["state_class"] = "measurement"
            only = len(about["properties"]) == 1
            self._add("binary_sensor" if binary else "sensor", device, quantity, only, config)
            if (
                text := "OFF"
                if quantity == "triggered"
                else _state(about["initial"][quantity], about)
            ):
                self.states[topic] = text
        for command in about["commands"] if commandable else ():
            config = {"command_topic": self.topics.own("sensors", name, "set")}
            self._add("button", device, command, False, config | {"payload_press": command})

    def _add_actuator(self, name: str, actuator: Actuator) -> None:
        config: dict[str, Any] = {"command_topic": self.topics.command(name), "qos": 1}
        config["state_topic"] = self.topics.own("actuators", name)
        if actuator.type == "blind":
            config |= {"step": 1, "unit_of_measurement": "°"}
        elif not actuator.switched:
            config["step"] = 0.01
        if not actuator.switched:
            config["min"], config["max"] = actuator.scale
        device = self._device("actuator", name, actuator.type, actuator.room)
        self._add(actuator.type if actuator.switched else "number", device, "state", True, config)

    def _device(self, family: str, name: str, kind: str, room: str | None) -> dict[str, Any]:
        return {
            "identifiers": [f"{self.prefix}{family}_{_slug(name)}"],
            "name": name,
            "manufacturer": "dwellsim",
            "model": kind,
            **({"suggested_area": room} if room else {}),
        }

    def _add(
        self, component: str, device: dict[str, Any], part: str, only: bool, config: dict[str, Any]
    ) -> None:
        identity = f"{device['identifiers'][0]}-{_slug(part)}"
        words = _slug(device["name"] if only else f"{device['name']}_{part}")
        config |= {
            "name": None if only else part,
            "unique_id": identity,
            "default_entity_id": f"{component}.{words.lower()}",
            "device": device,
            "origin": {"name": "dwellsim", "sw_version": dwellsim.__version__},
            "availability_topic": self.topics.own("status"),
        }
        self.configs[f"homeassistant/{component}/{identity}/config"] = as_json(config)


def _state(value: object, about: Mapping[str, Any]) -> str:
    if about["states"]:
        return "OFF" if value == about["states"][0] else "ON"
    return as_text(value)[:_LONGEST_STATE]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _slug(name: str) -> str:
    """Of letters, digits and _, and different for different names."""
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub(r"\W+", "_", unaccented)
    return name if plain == name else f"{plain}_{_digest(name)}"
