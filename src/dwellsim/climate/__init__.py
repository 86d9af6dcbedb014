"""The weather, and the heat, humidity, CO2 and light of each room."""

from dwellsim.climate.indoors import Indoors
from dwellsim.climate.spec import ClimateSpec
from dwellsim.climate.weather import Sky, Weather

__all__ = ["ClimateSpec", "Indoors", "Sky", "Weather"]
