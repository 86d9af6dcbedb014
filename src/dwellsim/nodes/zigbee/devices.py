"""Groups a building's sensors and actuators into the devices of a Zigbee2MQTT bridge."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

from dwellsim.core.errors import KeyPath, quoted, unknown
from dwellsim.core.specs import parse_duration
from dwellsim.messages.sharing import shared
from dwellsim.nodes.zigbee import exposes
from dwellsim.nodes.zigbee.exposes import PUBLISHED, READABLE, SensedKey, expose, numeric
from dwellsim.nodes.zigbee.models import MODELS, THERMOSTAT, plain_model
from dwellsim.world.mqtt_topics import level

Descriptions = Mapping[str, Mapping[str, Any]]

#: The types of sensor that are taken to have mains power.
_ON_MAINS = ("power", "mmwave", "co2", "light", "switch", "television")
_NAME_RULE = "takes no +, #, control character or empty level"


@shared
class ZigbeeDevice:
    """One device: some sensors, an actuator, or both. Read-only, so copies share it.

    `sensors` are its own entries of run.json, and `actuators` all of the building's. A power
    sensor on an actuator is a plug, which also switches that. `network` makes its address differ
    from those of other homes.
    """

    def __init__(
        self,
        name: str,
        given_name: str,
        sensors: Descriptions,
        actuators: Descriptions,
        network: str,
    ) -> None:
        self.name, self.given_name = name, given_name
        #: It differs only for a name that a scenario may not have, but a replayed log may.
        self.friendly_name = "".join(c if _fits_a_topic(c) else level(c) for c in given_name)
        self.ieee_address = ieee_address(network, name)
        self.sensors = list(sensors)
        plugged = (each.get("object") for each in sensors.values() if each["type"] == "power")
        self.actuator = next((each for each in (name, *plugged) if each in actuators), None)
        #: The type of its actuator.
        self.kind: str | None = actuators[self.actuator]["type"] if self.actuator else None
        if self.actuator not in (name, None) and self.kind != "thermostat":
            self.kind = "switch"
        products = [each.get("product", "") for each in sensors.values()]
        products.insert(0, THERMOSTAT if self.kind == "thermostat" else "")
        kind = self.kind or next(iter(sensors.values()))["type"]
        plain = plain_model(kind, has_battery=not self.kind and kind not in _ON_MAINS)
        self.model = next((MODELS[each] for each in products if each in MODELS), plain)
        #: The shortest period of its sensors. Without one, its silence says nothing.
        self.period: int | None = min(
            (parse_duration(each["period"]) for each in sensors.values() if "period" in each),
            default=None,
        )
        #: An active sensor of it, and its commands.
        self.active = next(((n, s["commands"]) for n, s in sensors.items() if s["commands"]), None)
        self.exposes = exposes.actuator_exposes(self.kind) if self.kind else []
        #: By sensor and property.
        self.sensed: dict[tuple[str, str], SensedKey] = {}
        #: Each sensor that has the same key as an earlier one, with that key.
        self.clashes: list[tuple[str, str]] = []
        for sensor, about in sensors.items():
            for quantity in about["properties"]:
                self._add(sensor, about, quantity)
        #: Whether it works out the current and the energy from its power.
        self.is_meter = any(each["type"] == "power" for each in sensors.values())
        self.exposes += self._further_exposes()
        self.keys = exposes.by_key(self.exposes)

    def entry(self) -> dict[str, Any]:
        """Its entry in `bridge/devices`."""
        model, clusters = self.model, {"input": ["genBasic"], "output": []}
        endpoint = {"bindings": [], "configured_reportings": [], "clusters": clusters, "scenes": []}
        definition = {"model": model.model, "vendor": model.vendor, "source": "native"}
        definition["description"] = model.description
        return entry_for(self.ieee_address, self.friendly_name) | {
            "type": "EndDevice" if model.has_battery else "Router",
            "network_address": int(self.ieee_address[-4:], 16) % 0xFFF7 + 1,
            "power_source": "Battery" if model.has_battery else "Mains (single phase)",
            "model_id": model.model_id,
            "manufacturer": model.vendor,
            "endpoints": {"1": endpoint},
            "definition": {**definition, "exposes": self.exposes, "options": []}
            | {"supports_ota": False},
        }

    def _add(self, sensor: str, about: Mapping[str, Any], quantity: str) -> None:
        sensed = exposes.sensed_key(about, quantity, READABLE if self.model.answers else PUBLISHED)
        if sensed.key == "temperature" and self.model == MODELS[THERMOSTAT]:
            renamed = expose("numeric", "local_temperature", READABLE, unit="°C")
            sensed = SensedKey("local_temperature", renamed)
        if sensed.key == "state" and self.actuator:
            return  # the actuator tells the same
        if sensed.key in (each.key for each in self.sensed.values()):
            self.clashes.append((sensor, sensed.key))
            return
        self.sensed[sensor, quantity] = sensed
        if sensed.key not in exposes.by_key(self.exposes):
            self.exposes.append(sensed.expose)

    def _further_exposes(self) -> Iterator[exposes.Expose]:
        model, diagnostic = self.model, {"category": "diagnostic"}
        access = READABLE if model.answers else PUBLISHED
        if self.active:
            yield expose("enum", "command", exposes.SETTABLE, values=list(self.active[1]))
        if self.is_meter:
            yield expose("numeric", "current", access, unit="A")
            yield expose("numeric", "energy", access, unit="kWh")
        if model.has_battery:
            yield numeric("battery", access, "%", 0, 100) | diagnostic
        if model.has_voltage:
            yield expose("numeric", "voltage", access, unit="mV") | diagnostic
        taken = {each.key for each in self.sensed.values()}
        yield from (exposes.fixed_expose(*f) for f in model.fixed.items() if f[0] not in taken)
        yield numeric("linkquality", PUBLISHED, "lqi", 0, 255) | diagnostic


def _fits_a_topic(character: str) -> bool:
    return character.isprintable() and character not in "+#"


def ieee_address(network: str, name: str) -> str:
    """An address that is the same in every run."""
    return "0x" + hashlib.sha256(f"{network}\n{name}".encode()).hexdigest()[:16]


def entry_for(address: str, friendly_name: str) -> dict[str, Any]:
    """What all entries of `bridge/devices` have."""
    return {
        "ieee_address": address,
        "friendly_name": friendly_name,
        "supported": True,
        "disabled": False,
        "interview_state": "SUCCESSFUL",
        "interview_completed": True,
        "interviewing": False,
    }


def list_devices(
    sensors: Descriptions, actuators: Descriptions, friendly_names: Mapping[str, str], network: str
) -> list[ZigbeeDevice]:
    """`sensors` and `actuators` are as in run.json. `friendly_names` has those that differ."""
    members: dict[str, dict[str, Mapping[str, Any]]] = {}
    for name, about in sensors.items():
        members.setdefault(about.get("device", name), {})[name] = about
    devices = [
        ZigbeeDevice(
            name, friendly_names.get(name, name), members.get(name, {}), actuators, network
        )
        for name in {**members, **actuators}
    ]
    # An appliance on a plug is no device itself, unless it has been given a friendly name.
    plugged = {each.actuator for each in devices if each.actuator != each.name}
    plugged -= {*members, *friendly_names}
    return [each for each in devices if not (each.name in plugged and each.kind == "switch")]


def find_faults(
    devices: list[ZigbeeDevice], friendly_names: Mapping[str, str]
) -> Iterator[tuple[KeyPath, str]]:
    """What keeps these devices from being told apart, and where in the scenario it is."""
    names = [device.name for device in devices]
    owners: dict[str, str] = {}
    for name in friendly_names.keys() - names:
        yield ("mqtt", "friendly_names", name), unknown("device", name, names)
    for device in devices:
        path: KeyPath = ("mqtt", "friendly_names", device.name)
        first, *rest = levels = device.friendly_name.split("/")
        is_reserved = first == "bridge" or {"set", "get", "availability"} & set(rest)
        if is_reserved or "" in levels or device.friendly_name != device.given_name:
            why = "keeps that topic for itself" if is_reserved else _NAME_RULE
            yield (
                path,
                f"Zigbee2MQTT cannot call a device {quoted(device.given_name)}: it {why}. "
                "Give it another name under mqtt.friendly_names.",
            )
        elif (other := owners.setdefault(device.friendly_name, device.name)) != device.name:
            path = path if device.name in friendly_names else (*path[:2], other)
            yield path, f"{other} and {device.name} would have the same friendly name."
        for sensor, key in device.clashes:
            message = f"the device {quoted(device.name)} has the key {key} already."
            yield ("sensors", sensor, "device"), f"{message} Give this sensor another device."
