"""Describes a home's sensors and actuators to Home Assistant, by MQTT discovery."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

import dwellsim
from dwellsim.live.actuator_states import plain_topic
from dwellsim.live.entity_classes import EntityClass, entity_class
from dwellsim.live.payloads import as_json
from dwellsim.messages import Reading
from dwellsim.nodes.actuator_commands import MODES
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.space.actuators import FULL_BRIGHTNESS, Actuator
from dwellsim.world.mqtt_topics import MqttTopics

STATUS, CONFIGS = "homeassistant/status", "homeassistant/+/+/config"


class Discovery:
    """The messages that make each sensor and actuator a device in Home Assistant.

    `info` has the form of run.json.
    """

    def __init__(self, info: Mapping[str, Any], topics: MqttTopics, commandable: bool) -> None:
        self.topics, self.imported = topics, bool(info.get("imported"))
        self.spec = MqttSpec.model_validate(info.get("mqtt", {}))
        #: The thermometer of each device.
        self.thermometers = {
            about.get("device"): name
            for name, about in info["sensors"].items()
            if about["type"] == "temperature"
        }
        #: By sensor and property.
        self.classes: dict[tuple[str, str], EntityClass] = {}
        self.prefix = f"dwellsim_{_digest(topics.base)}_"
        #: By topic.
        self.configs: dict[str, str] = {}
        #: The latest of each, by topic.
        self.states: dict[str, str] = {}
        for name, about in info["sensors"].items():
            self._add_sensor(name, about, commandable)
        for name, about in info["actuators"].items() if commandable else ():
            self._add_actuator(name, Actuator(about["type"], about["room"], 0))

    def is_stale(self, topic: str) -> bool:
        """Whether it announces a part of this home that the scenario no longer has."""
        return topic.split("/")[2].startswith(self.prefix) and topic not in self.configs

    def states_of(self, reading: Reading) -> Iterator[tuple[str, str, bool]]:
        """The topic, payload and retain flag of each state. A state is always a bare value."""
        for quantity, value in reading.values.items():
            if kind := self.classes.get((reading.sensor, quantity)):
                topic, text = self.topics.own("states", reading.sensor, quantity), kind.state(value)
                if not kind.pulses:
                    self.states[topic] = text
                yield topic, text, not kind.pulses

    def _add_sensor(self, name: str, about: Mapping[str, Any], commandable: bool) -> None:
        device = self._device("sensor", name, about["type"], about["room"])
        for quantity in about["properties"]:
            topic = self.topics.own("states", name, quantity)
            kind = self.classes[name, quantity] = entity_class(about, quantity, self.imported)
            only = len(about["properties"]) == 1
            self._add(kind.component, device, quantity, only, {"state_topic": topic} | kind.config)
            if kind.pulses:
                self.states[topic] = "OFF"
            elif (first := about["initial"][quantity]) is not None:
                self.states[topic] = kind.state(first)
        for command in about["commands"] if commandable else ():
            config = {"command_topic": self.topics.own("sensors", name, "set")}
            self._add("button", device, command, False, config | {"payload_press": command})

    def _add_actuator(self, name: str, actuator: Actuator) -> None:
        config: dict[str, Any] = {"command_topic": self.topics.command(name), "qos": 1}
        state = config["state_topic"] = plain_topic(self.spec, self.topics, name)
        if actuator.type == "thermostat":
            self._add_thermostat(name, actuator, state)
            return
        if actuator.type == "light":
            config |= {"brightness_state_topic": f"{state}/brightness"}
            config |= {"brightness_command_topic": f"{self.topics.command(name)}/brightness"}
            config["brightness_scale"] = FULL_BRIGHTNESS
        elif actuator.type == "blind":
            config |= {"step": 1, "unit_of_measurement": "°"}
        elif not actuator.switched:
            config["step"] = 0.01
        if not actuator.switched:
            config["min"], config["max"] = actuator.scale
        device = self._device("actuator", name, actuator.type, actuator.room)
        self._add(actuator.type if actuator.switched else "number", device, "state", True, config)

    def _add_thermostat(self, name: str, actuator: Actuator, state: str) -> None:
        command, (least, most) = self.topics.command(name), actuator.scale
        config: dict[str, Any] = {
            "temperature_command_topic": command,
            "temperature_state_topic": state,
            "mode_command_topic": f"{command}/mode",
            "mode_state_topic": f"{state}/mode",
            "modes": list(MODES),
            "min_temp": least,
            "max_temp": most,
            "temp_step": 0.5,
            "temperature_unit": "C",
            "qos": 1,
        }
        if sensor := self.thermometers.get(name):
            config["current_temperature_topic"] = self.topics.own("states", sensor, "temperature")
        device = self._device("actuator", name, actuator.type, actuator.room)
        self._add("climate", device, "state", True, config)

    def _device(self, family: str, name: str, kind: str, room: str | None) -> dict[str, Any]:
        home = self.topics.home
        return {
            "identifiers": [f"{self.prefix}{family}_{_slug(name)}"],
            "name": name if home is None else f"home_{home}_{name}",
            "manufacturer": "dwellsim",
            "model": kind,
            **({"suggested_area": room if home is None else f"home {home} {room}"} if room else {}),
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


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _slug(name: str) -> str:
    """The name in letters, digits and _. Different names give different results."""
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub(r"\W+", "_", unaccented)
    return name if plain == name else f"{plain}_{_digest(name)}"
