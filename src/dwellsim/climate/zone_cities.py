"""Where the cities are that time zones are named after."""

import re
from collections.abc import Iterator
from datetime import datetime
from importlib.resources import files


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
