"""Where the sun stands, by the low-precision formulas of the Astronomical Almanac."""

import re
from datetime import datetime
from importlib.resources import files
from typing import Any

import numpy as np

_J2000_S = 946_728_000  # 2000-01-01 12:00 UTC


def elevation(epoch_s: Any, latitude: float, longitude: float) -> Any:
    """Degrees above the horizon, without refraction, at those seconds from 1970."""
    days = (epoch_s - _J2000_S) / 86_400
    anomaly = np.radians(357.528 + 0.9856003 * days)
    ecliptic = np.radians(
        280.460 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.02 * np.sin(2 * anomaly)
    )
    tilt, north = np.radians(23.439), np.radians(latitude)
    declination = np.arcsin(np.sin(tilt) * np.sin(ecliptic))
    ascension = np.arctan2(np.cos(tilt) * np.sin(ecliptic), np.cos(ecliptic))
    hour_angle = np.radians(280.46062 + 360.98564737 * days + longitude) - ascension
    height = np.sin(north) * np.sin(declination)
    return np.degrees(np.arcsin(height + np.cos(north) * np.cos(declination) * np.cos(hour_angle)))


def place_of(start: datetime) -> tuple[float, float]:
    """The latitude and longitude of the time zone's city; else 50° north, by its offset."""
    table = files("tzdata").joinpath("zoneinfo", "zone.tab").read_text(encoding="utf-8")
    zone = re.escape(str(start.tzinfo))
    if found := re.search(rf"\t([+-])(\d\d)(\d\d)\d*([+-])(\d\d\d)(\d\d)\d*\t{zone}\s", table):
        north, east = (
            float(f"{sign}1") * (int(degrees) + int(minutes) / 60)
            for sign, degrees, minutes in (found.groups()[:3], found.groups()[3:])
        )
        return north, east
    offset = start.utcoffset()
    return 50.0, offset.total_seconds() / 240 if offset else 0.0
