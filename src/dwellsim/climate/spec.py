"""The `climate` part of a scenario."""

from typing import Annotated

from pydantic import Field

from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.calendar import Clock

Celsius = Annotated[float, Field(ge=-60, le=60)]
Kelvin = Annotated[float, Field(ge=0, le=40)]
Rate = Annotated[float, Field(ge=0, le=100)]
Watts = Annotated[float, Field(ge=0, le=1e7)]


class OutdoorSpec(Spec):
    """The weather is drawn from these. With the three swings at 0, the temperature is constant."""

    temperature: Celsius = Field(9, description="The year's mean, in °C.")
    seasonal: Kelvin = Field(8, description="How far summer is above that, and winter below.")
    daily: Kelvin = Field(3, description="How far the afternoon is above the day's mean.")
    spells: Kelvin = Field(3, description="The deviation of warm and cold spells.")
    humidity: float = Field(80, ge=0, le=100, description="Relative, in %, at the day's mean.")
    co2: float = Field(420, ge=0, le=5_000, description="In ppm.")
    rain: float = Field(0.12, ge=0, le=1, description="The share of the time that it rains.")


class RoomClimate(Spec):
    """Where one room differs."""

    air_changes: Rate | None = Field(None, description="An hour, with everything shut.")
    loss: Watts | None = Field(
        None, description="W/K through its outer walls and windows; by default, from the plan."
    )
    heating: Watts | None = Field(None, description="The most that its heater gives, in W.")
    setpoint: Celsius | None = Field(None, description="By day, in °C.")
    initial: Celsius | None = Field(None, description="Its temperature at the start.")


class ClimateSpec(Spec):
    """The weather and the building's physics. The defaults are for a flat in northern Europe."""

    latitude: float | None = Field(
        None, ge=-90, le=90, description="Degrees north; by default, of the time zone's city."
    )
    longitude: float | None = Field(None, ge=-180, le=180, description="Degrees east.")
    outdoor: OutdoorSpec = Field(default_factory=OutdoorSpec, description="The weather.")
    air_changes: Rate = Field(0.6, description="An hour in each room, with everything shut.")
    height: float = Field(2.5, ge=1, le=100, description="Of the rooms, in metres.")
    heat_capacity: float = Field(80, ge=1, le=10_000, description="In kJ/K for each m² of floor.")
    wall_u: Rate = Field(0.4, description="Of outer walls and doors, in W/(m²·K).")
    window_u: Rate = Field(1.6, description="Of windows, in W/(m²·K).")
    heating: float = Field(70, ge=0, le=10_000, description="The most, in W for each m²; 0: none.")
    setpoint: Celsius = Field(21, description="By day, in °C.")
    setback: Kelvin = Field(3, description="How much lower it is at night.")
    night: tuple[Clock, Clock] = Field(
        default=("22:30", "06:00"),
        validate_default=True,
        description="From when until when.",
    )
    initial: Celsius | None = Field(None, description="At the start; by default the setpoint.")
    co2_per_person: Rate = Field(16, description="Litres an hour.")
    rooms: dict[Name, RoomClimate] = Field({}, description="By room.")
