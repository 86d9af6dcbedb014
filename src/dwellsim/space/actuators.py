"""Actuators: what devices and outside commands can control in the building."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from dwellsim.core.errors import Problems, quoted
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import Installed, offset_of
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.plan import Plan

_USUAL_W, _USUAL_M3_H = 1_500, 150
# Typical of a room air conditioner, and of a small ventilation fan.
_COOLING_PER_W, _FAN_W_PER_M3_H = 3, 0.3
#: A thermostat's range, and what it keeps while it is off, in °C. They are the Sonoff TRVZB's.
SETPOINTS, FROST_PROTECTION = (4, 35), 7.0
#: A room's heating goes from full to off across this many kelvin, around the setpoint.
THERMOSTAT_BAND_K = 1.0
_USUAL_SETPOINT = 21.0
#: A light's brightness when it is not dimmed, on Zigbee's scale.
FULL_BRIGHTNESS = 254


class ActuatorSpec(Spec):
    """A heater, cooler or fan, set to a level from 0 to 1; a blind, set from -90 to 90; or a
    thermostat, set to the temperature that its room's heating is to keep.
    """

    type: Literal["heater", "cooler", "fan", "blind", "thermostat"] = Field(
        description="What it is."
    )
    room: Name | None = Field(None, description="Where a heater, cooler, fan or thermostat is.")
    window: Name | None = Field(None, description="The window that a blind is on.")
    power: float | None = Field(
        None, ge=0, le=1e7, description="Watts of heating or cooling at level 1; by default 1,500."
    )
    flow: float | None = Field(
        None, ge=0, le=1e6, description="A fan's outdoor air at level 1, in m³/h; by default 150."
    )
    draws: float | None = Field(
        None,
        ge=0,
        le=1e7,
        description="The watts that power meters see at level 1; 0 if it is not electric. By "
        "default a heater's power, a third of a cooler's, and 0.3 W for each m³/h of a fan.",
    )
    setpoint: float | None = Field(
        None,
        ge=SETPOINTS[0],
        le=SETPOINTS[1],
        description="The temperature that a thermostat is set to at first, in °C; by default 21.",
    )
    installed: Installed = None

    @property
    def first_level(self) -> float:
        """Its level until it gets a command."""
        return (self.setpoint or _USUAL_SETPOINT) if self.type == "thermostat" else 0.0

    @property
    def heat_w(self) -> float:
        """The heat that it gives its room at level 1. A cooler's is negative."""
        sign = {"heater": 1, "cooler": -1}.get(self.type, 0)
        return sign * (_USUAL_W if self.power is None else self.power)

    @property
    def flow_m3_h(self) -> float:
        return (_USUAL_M3_H if self.flow is None else self.flow) * (self.type == "fan")

    @property
    def electric_w(self) -> float:
        """The power that it draws at level 1."""
        if self.draws is not None:
            return self.draws
        efficiency = _COOLING_PER_W if self.type == "cooler" else 1
        return abs(self.heat_w) / efficiency + self.flow_m3_h * _FAN_W_PER_M3_H

    @model_validator(mode="after")
    def _has_the_keys_of_its_type(self) -> Self:
        keys = {"blind": ("window",), "fan": ("room", "flow", "draws")}
        keys["thermostat"] = ("room", "setpoint")
        own = keys.get(self.type, ("room", "power", "draws"))
        if getattr(self, own[0]) is None:
            raise ValueError(f"a {self.type} needs a {own[0]}.")
        for key in ("room", "window", "power", "flow", "draws", "setpoint"):
            if key not in own and getattr(self, key) is not None:
                raise ValueError(f"a {self.type} takes no {key}.")
        return self


class Actuator(NamedTuple):
    """Anything that a command can set: a declared actuator, a light or an appliance's switch."""

    type: str  # one of ActuatorSpec's, or light or switch
    room: str | None
    #: The fixture of a light or switch; otherwise its place among the scenario's `actuators`.
    number: int
    installed: int = 0
    first_level: float = 0.0

    @property
    def switched(self) -> bool:
        return self.type in ("light", "switch")

    @property
    def scale(self) -> tuple[float, float]:
        return {"blind": (-90, 90), "thermostat": SETPOINTS}.get(self.type, (0, 1))

    @property
    def takes_states(self) -> bool:
        """Whether ON and OFF stand for the ends of its scale."""
        return self.type not in ("blind", "thermostat")

    @property
    def first_state(self) -> float | str:
        return "OFF" if self.switched else self.first_level

    @property
    def first_settings(self) -> dict[str, float | str]:
        """What it has beside its state. Each is named ACTUATOR.SETTING."""
        if self.type == "light":
            return {"brightness": FULL_BRIGHTNESS}
        return {"mode": "heat"} if self.type == "thermostat" else {}


def light_name(room: str) -> str:
    """The name of a room's light as an actuator."""
    return f"{room}_light"


def list_actuators(
    declared: Mapping[str, ActuatorSpec], plan: Plan, calendar: Calendar, problems: Problems
) -> dict[str, Actuator]:
    """All actuators by name: the plan's lights and appliances, and the declared ones."""
    rooms, found, windows = list(plan.layout.rooms), {}, {}
    for number, fixture in enumerate(plan.fixtures):
        room = None if max(fixture.rooms) == NO_ROOM else rooms[max(fixture.rooms)]
        if fixture.family == "light":
            found[light_name(fixture.name)] = Actuator("light", room, number)
        elif fixture.family == "object" and fixture.draws.power > fixture.draws.standby:
            kind = "light" if fixture.kind == "lamp" else "switch"
            found[fixture.name] = Actuator(kind, room, number)
        elif fixture.family == "window":
            windows[fixture.name] = room
    thermostats: dict[str | None, str] = {}
    for number, (name, spec) in enumerate(declared.items()):
        if spec.window is not None and spec.window not in windows:
            problems.unknown(("actuators", name, "window"), "window", spec.window, windows)
        if spec.room is not None and spec.room not in rooms:
            problems.unknown(("actuators", name, "room"), "room", spec.room, rooms)
        if name in found and found[name].type == "light":
            problems.add(("actuators", name), f"{quoted(name)} is a light already. Rename this.")
        room = spec.room or windows.get(spec.window or "")
        if spec.type == "thermostat" and thermostats.setdefault(room, name) != name:
            problems.add(("actuators", name), f"{room} has the thermostat {thermostats[room]}.")
        installed = offset_of(spec.installed or 0, calendar)
        found[name] = Actuator(spec.type, room, number, installed, spec.first_level)
    return found
