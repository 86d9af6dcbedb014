"""Where the sun stands, by the low-precision formulas of the Astronomical Almanac."""

import re
from collections.abc import Iterator
from datetime import datetime
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

_J2000_S = 946_728_000  # 2000-01-01 12:00 UTC


class SunDirection(NamedTuple):
    """The unit vector that points at the sun."""

    east: Any
    north: Any
    up: Any

    def elevation(self) -> Any:
        """Degrees above the horizon, without refraction."""
        return np.degrees(np.arcsin(np.clip(self.up, -1, 1)))


def direction(epoch_s: Any, latitude: float, longitude: float) -> SunDirection:
    """Where the sun is at those seconds from 1970."""
    days = (epoch_s - _J2000_S) / 86_400
    anomaly = np.radians(357.528 + 0.9856003 * days)
    ecliptic = np.radians(
        280.460 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.02 * np.sin(2 * anomaly)
    )
    tilt, north, along = np.radians(23.439), np.radians(latitude), np.sin(ecliptic)
    x, y, polar = np.cos(ecliptic), np.cos(tilt) * along, np.sin(tilt) * along
    sidereal = np.radians((280.46062 + 360.98564737 * days + longitude) % 360)
    sine, cosine = np.sin(sidereal), np.cos(sidereal)
    meridian = x * cosine + y * sine
    return SunDirection(
        y * cosine - x * sine,
        np.cos(north) * polar - np.sin(north) * meridian,
        np.sin(north) * polar + np.cos(north) * meridian,
    )


def elevation(epoch_s: Any, latitude: float, longitude: float) -> Any:
    """Degrees above the horizon, without refraction, at those seconds from 1970."""
    return direction(epoch_s, latitude, longitude).elevation()


def zone_cities(zone: str = r"\S+") -> Iterator[tuple[str, float, float]]:
    """The name of each time zone that matches the pattern, and its city's place in degrees."""
    table = files("tzdata").joinpath("zoneinfo", "zone.tab").read_text(encoding="utf-8")
    for found in re.finditer(rf"\t([+-])(\d\d)(\d\d)\d*([+-])(\d\d\d)(\d\d)\d*\t({zone})\s", table):
        north, east = (
            float(f"{sign}1") * (int(degrees) + int(minutes) / 60)
            for sign, degrees, minutes in (found.groups()[:3], found.groups()[3:6])
        )
        yield found[7], north, east


def place_of(start: datetime) -> tuple[float, float]:
    """The latitude and longitude of the time zone's city; else 50° north, by its offset."""
    for _, north, east in zone_cities(re.escape(str(start.tzinfo))):
        return north, east
    offset = start.utcoffset()
    return 50.0, offset.total_seconds() / 240 if offset else 0.0


def zone_near(latitude: float, longitude: float) -> str:
    """The time zone whose city is nearest. Near a border, it may be the neighbour's."""
    shrunk = float(np.cos(np.radians(latitude)))
    return min(
        zone_cities(), key=lambda city: np.hypot(city[1] - latitude, (city[2] - longitude) * shrunk)
    )[0]
