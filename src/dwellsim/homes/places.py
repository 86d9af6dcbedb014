"""Draws where a home stands, how well it is built, and on which day its run begins."""

from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dwellsim.homes.draws import HomeDraws

_YEAR = 2025


class City(NamedTuple):
    """A city and its weather. The figures are rounded and only typical."""

    name: str
    timezone: str
    latitude: float
    longitude: float
    #: The year's mean in °C, and how far summer is above it.
    temperature: float
    seasonal: float
    humidity: float
    #: The share of the time that it rains.
    rain: float


CITIES = (
    City("Amsterdam", "Europe/Amsterdam", 52.4, 4.9, 10.5, 7, 82, 0.09),
    City("Auckland", "Pacific/Auckland", -36.8, 174.8, 15.5, 4.5, 81, 0.09),
    City("Berlin", "Europe/Berlin", 52.5, 13.4, 10, 9.5, 73, 0.08),
    City("Chicago", "America/Chicago", 41.9, -87.6, 10.5, 14, 69, 0.08),
    City("Copenhagen", "Europe/Copenhagen", 55.7, 12.6, 9, 8.5, 79, 0.09),
    City("Dublin", "Europe/Dublin", 53.3, -6.3, 10, 5, 83, 0.12),
    City("Helsinki", "Europe/Helsinki", 60.2, 24.9, 6.5, 11, 79, 0.11),
    City("Istanbul", "Europe/Istanbul", 41.0, 29.0, 15, 9, 73, 0.07),
    City("London", "Europe/London", 51.5, -0.1, 11.5, 6.5, 76, 0.08),
    City("Madrid", "Europe/Madrid", 40.4, -3.7, 15, 9.5, 57, 0.04),
    City("Melbourne", "Australia/Melbourne", -37.8, 145.0, 15.5, 5.5, 66, 0.06),
    City("Milan", "Europe/Rome", 45.5, 9.2, 13.5, 11, 74, 0.08),
    City("Seattle", "America/Los_Angeles", 47.6, -122.3, 11.5, 7, 73, 0.12),
    City("Tokyo", "Asia/Tokyo", 35.7, 139.7, 16, 10.5, 65, 0.1),
    City("Toronto", "America/Toronto", 43.7, -79.4, 9, 13, 70, 0.09),
)


def draw_place(draws: HomeDraws, timezone: str | None) -> tuple[City, dict[str, object]]:
    """A city, and the keys `start`, `timezone` and `climate` of a scenario.

    With a `timezone` of another place, the city is moved east or west so that its sun still rises
    at the usual time of that clock.
    """
    city, start = draws.one_of(CITIES), date(_YEAR, 1, 1) + timedelta(draws.below(365))
    noon = datetime(start.year, start.month, start.day, 12)
    own, used = (
        ZoneInfo(zone).utcoffset(noon) for zone in (city.timezone, timezone or city.timezone)
    )
    assert own is not None and used is not None
    longitude = (city.longitude + 15 * ((used - own) / timedelta(hours=1)) + 180) % 360 - 180
    insulation = draws.uniform()  # from an old building to a new one
    climate = {
        "latitude": city.latitude,
        "longitude": round(longitude, 1),
        "outdoor": {
            key: getattr(city, key) for key in ("temperature", "seasonal", "humidity", "rain")
        },
        "wall_u": round(1.0 - 0.8 * insulation, 2),
        "window_u": round(2.8 - 1.7 * insulation, 1),
        "air_changes": round(0.9 - 0.5 * insulation, 2),
        "heating": round(140 - 80 * insulation),
        "setpoint": draws.between(38, 45) / 2,
    }
    return city, {
        "start": f"{start} 00:00",
        "timezone": timezone or city.timezone,
        "climate": climate,
    }
