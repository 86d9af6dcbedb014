"""The `climate` part of a scenario."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.calendar import Clock

Celsius = Annotated[float, Field(ge=-60, le=60)]
Kelvin = Annotated[float, Field(ge=0, le=40)]
Rate = Annotated[float, Field(ge=0, le=100)]
Watts = Annotated[float, Field(ge=0, le=1e7)]


class OutdoorSpec(Spec):
    """The settings of the weather. With the three swings at 0, the temperature is constant."""

    temperature: Celsius = Field(9, description="The year's mean, in °C.")
    seasonal: Kelvin = Field(
        8, description="How many degrees summer is above the year's mean, and winter below it."
    )
    daily: Kelvin = Field(3, description="How far the afternoon is above the day's mean.")
    spells: Kelvin = Field(
        3, description="The standard deviation of warm and cold spells, in degrees."
    )
    humidity: float = Field(
        80, ge=0, le=100, description="The relative humidity at the day's mean temperature, in %."
    )
    co2: float = Field(420, ge=0, le=5_000, description="The CO2 of outdoor air, in ppm.")
    rain: float = Field(0.12, ge=0, le=1, description="The share of the time that it rains.")


class RoomClimate(Spec):
    """The climate settings of one room, where they differ from the building's."""

    air_changes: Rate | None = Field(None, description="Air changes an hour, with everything shut.")
    loss: Watts | None = Field(
        None,
        description="Its heat loss through outer walls and windows, in W/K. By default, computed "
        "from the plan.",
    )
    heating: Watts | None = Field(None, description="The most that its heater gives, in W.")
    setpoint: Celsius | None = Field(
        None, description="The temperature that the heating keeps by day, in °C."
    )
    initial: Celsius | None = Field(None, description="Its temperature at the start.")


class ComfortLimits(Spec):
    """The limits beyond which the table `comfort` counts a room's hours."""

    co2: float = Field(1_000, ge=0, le=100_000, description="Above this, in ppm, it is stuffy.")
    coldest: Celsius = Field(18, description="Below this, in °C, it is cold.")
    warmest: Celsius = Field(26, description="Above this, in °C, it is hot.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.coldest >= self.warmest:
            raise ValueError(f"coldest must be below warmest, which is {self.warmest:g}.")
        return self


class ClimateSpec(Spec):
    """The weather and the building's physics. The defaults are for a flat in northern Europe."""

    weather: str | None = Field(
        None,
        description="An EPW weather file beside the scenario. It takes the place of `latitude`, "
        "`longitude` and all of `outdoor` but `co2`.",
        json_schema_extra={"x-file": ".epw"},
    )
    latitude: float | None = Field(
        None, ge=-90, le=90, description="Degrees north; by default, of the time zone's city."
    )
    longitude: float | None = Field(None, ge=-180, le=180, description="Degrees east.")
    outdoor: OutdoorSpec = Field(default_factory=OutdoorSpec, description="The weather.")
    air_changes: Rate = Field(
        0.6, description="Air changes an hour in each room, with everything shut."
    )
    height: float = Field(2.5, ge=1, le=100, description="The height of the rooms, in metres.")
    heat_capacity: float = Field(
        80, ge=1, le=10_000, description="The heat capacity, in kJ/K for each m² of floor."
    )
    wall_u: Rate = Field(0.4, description="The U-value of outer walls and doors, in W/(m²·K).")
    window_u: Rate = Field(1.6, description="The U-value of windows, in W/(m²·K).")
    window_g: float = Field(
        0.45,
        ge=0,
        le=1,
        description="The share of the sun's heat that passes a window head on, frame included.",
    )
    shading: float = Field(
        0.7,
        ge=0,
        le=1,
        description="The share of the sun that people keep out of a room at 26 °C or more. They "
        "begin at 24 °C. It does not apply to a window that has a blind.",
    )
    heating: float = Field(
        70,
        ge=0,
        le=10_000,
        description="The greatest heating power, in W for each m². 0 means no heating.",
    )
    setpoint: Celsius = Field(
        21, description="The temperature that the heating keeps by day, in °C."
    )
    setback: Kelvin = Field(3, description="How many degrees lower the setpoint is at night.")
    night: tuple[Clock, Clock] = Field(
        default=("22:30", "06:00"),
        validate_default=True,
        description="The times at which the night setback begins and ends.",
    )
    initial: Celsius | None = Field(
        None, description="The temperature at the start. By default, the setpoint."
    )
    co2_per_person: Rate = Field(
        16, description="The litres of CO2 that a person breathes out in an hour."
    )
    limits: ComfortLimits = Field(
        default_factory=ComfortLimits, description="The limits of the table `comfort`."
    )
    simulate: Literal["auto", "always", "if_read"] = Field(
        "auto",
        description="When the air is simulated. `if_read`: only if a sensor reads it. `auto`: also "
        "in a run of up to a week, with more than 10 people or 20 rooms, or with other `limits`.",
    )
    rooms: dict[Name, RoomClimate] = Field(
        {}, description="Settings for single rooms, by the room's name."
    )
