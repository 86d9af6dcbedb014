"""The weather, and the heat, humidity, CO2 and light of each room."""

from dwellsim.climate.indoors import IndoorClimate
from dwellsim.climate.spec import ClimateSpec
from dwellsim.climate.weather import DaylightAndRain, Weather

__all__ = ["ClimateSpec", "DaylightAndRain", "IndoorClimate", "Weather"]
