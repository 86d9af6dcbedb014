"""Finds the time zone in which a place lies, by the zones' borders."""

from importlib.util import find_spec
from zoneinfo import available_timezones


def zone_at(latitude: float, longitude: float) -> str | None:
    """The zone's name. It is None at sea, and if the extra's package tzfpy is missing."""
    if find_spec("tzfpy") is None:
        return None
    from tzfpy import get_tz

    zone = get_tz(longitude, latitude)
    return zone if zone in available_timezones() and not zone.startswith("Etc/") else None
