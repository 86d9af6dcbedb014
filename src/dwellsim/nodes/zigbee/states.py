"""The state that a Zigbee2MQTT bridge keeps of one device, and sends whole in each message."""

import copy
import math
from collections.abc import Mapping
from typing import Any

from dwellsim.core.units import HOUR
from dwellsim.core.values import as_number, clamp, is_number
from dwellsim.messages.radio import LinkState
from dwellsim.nodes.actuator_controller import ActuatorReport
from dwellsim.nodes.zigbee.devices import ZigbeeDevice
from dwellsim.nodes.zigbee.exposes import ACTION, SETPOINT
from dwellsim.space.actuators import THERMOSTAT_BAND_K

_MAINS_V = 230
#: Zigbee2MQTT maps these millivolts of an Aqara battery to 0 and 100 %.
_EMPTY_MV, _FULL_MV = 2_850, 3_000
#: The strengths that count as a link quality of 0 and of 255. Real coordinators differ in this.
_WORST_DBM, _BEST_DBM = -100, -36


class DeviceState:
    """The latest value of each key of a device. `first` has its sensors' values at the start."""

    def __init__(self, device: ZigbeeDevice, first: Mapping[str, Mapping[str, Any]]) -> None:
        self.device = device
        self.values: dict[str, Any] = dict(device.model.fixed)
        #: What the device has measured, and sends only when it next detects motion.
        self.unsent: dict[str, object] = {}
        self.energy_kwh, self.metered_until = 0.0, 0
        self.take_link(LinkState("", math.nan, math.nan))
        for sensor in device.sensors:
            self.take_reading(0, sensor, first[sensor])

    def is_complete(self) -> bool:
        """Whether each of its numbers has been measured once."""
        sensed = self.device.sensed.values()
        return all(each.key in self.values for each in sensed if each.expose["type"] == "numeric")

    def take_reading(
        self, now: int, sensor: str, values: Mapping[str, object]
    ) -> dict[str, Any] | None:
        """The message that a reading leads to, if any."""
        if self.device.is_meter:
            self.energy_kwh += (
                (self.values.get("power") or 0) * (now - self.metered_until) / HOUR / 1e3
            )
            self.metered_until = now
        event, is_news, is_first = {}, False, False
        for quantity, given in values.items():
            if (sensed := self.device.sensed.get((sensor, quantity))) is None or given is None:
                continue
            key, value = sensed.key, sensed.states.get(given) if sensed.states else _rounded(given)
            if key == ACTION:
                event[key] = quantity
            elif key in self.device.model.with_motion and key in self.values:
                self.unsent[key] = value
                continue
            else:
                is_first |= key not in self.values
                self.values[key] = value
            if key == "occupancy" and value:
                self.values |= self.unsent
            is_news = True
        # A real bridge has every key from earlier days, so a program may count on all of them.
        waits = is_first and not event and not self.is_complete()
        return self.message() | event if is_news and not waits else None

    def as_if_read(self, now: int, sensor: str, values: Mapping[str, object]) -> dict[str, Any]:
        """The message with a made-up reading. The state stays as it is."""
        twin = copy.copy(self)
        twin.values, twin.unsent = dict(self.values), dict(self.unsent)
        return twin.take_reading(now, sensor, values) or twin.message() | twin.unsent

    def take_link(self, link: LinkState) -> None:
        """A device with no radio has the best link, and one with no battery a full one."""
        share = (link.rssi - _WORST_DBM) / (_BEST_DBM - _WORST_DBM)
        self.values["linkquality"] = 255 if math.isnan(share) else round(255 * clamp(share, 0, 1))
        charge = 1.0 if math.isnan(link.charge) else link.charge
        if self.device.model.has_battery:
            self.values["battery"] = round(100 * charge)
        if self.device.model.has_voltage:
            self.values["voltage"] = round(_EMPTY_MV + (_FULL_MV - _EMPTY_MV) * charge)

    def take_report(self, report: ActuatorReport) -> None:
        kind, level = self.device.kind, as_number(report.state) or 0.0
        if kind == "thermostat":
            self.values |= {SETPOINT: _rounded(level), "system_mode": report.settings["mode"]}
        elif kind == "blind":
            position = round(100 * (1 - abs(level) / 90))
            self.values |= {"state": "OPEN" if position else "CLOSE", "position": position}
        else:
            further = {"level": _rounded(level), **report.settings}
            self.values["state"] = "ON" if level else "OFF"
            self.values |= {key: further[key] for key in further if key in self.device.keys}

    def message(self) -> dict[str, Any]:
        values = dict(self.values)
        if self.device.is_meter:
            values["current"] = _rounded(round((values.get("power") or 0) / _MAINS_V, 2))
            values["energy"] = _rounded(round(self.energy_kwh, 2))
        if self.device.kind == "thermostat":
            is_off = values["system_mode"] == "off"
            wanted = values["frost_protection_temperature" if is_off else SETPOINT]
            measured = values.get("local_temperature")
            values["running_state"] = (
                "heat"
                if is_number(measured) and measured < wanted + THERMOSTAT_BAND_K / 2
                else "idle"
            )
        return values


def _rounded(value: object) -> object:
    """A whole number without its point, as JavaScript writes it, and None in place of NaN."""
    if not isinstance(value, float):
        return value
    return int(value) if value.is_integer() else value if math.isfinite(value) else None
