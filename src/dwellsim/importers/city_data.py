"""What the readers of a city's open data gather."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from statistics import fmean
from typing import Any

from dwellsim.core.errors import quoted
from dwellsim.core.specs.moments import check_timezone
from dwellsim.core.textfiles.tables import number
from dwellsim.fleet.geojson import GeoPoint
from dwellsim.fleet.notes import FeedNotes

#: The first day of a city whose data has no dates.
ANY_MONDAY = date(2025, 1, 6)


@dataclass
class CityData:
    """The places, streets and trips that have been read so far."""

    name: str
    timezone: str = "UTC"
    first_day: date = ANY_MONDAY
    points: list[GeoPoint] = field(default_factory=list)
    #: Where vehicles stand that are at no station.
    parking: list[GeoPoint] = field(default_factory=list)
    lines: list[list[list[float]]] = field(default_factory=list)
    routes: list[GeoPoint] = field(default_factory=list)
    services: list[dict[str, Any]] = field(default_factory=list)
    #: Each default that stands in for something missing, in a sentence.
    assumed: list[str] = field(default_factory=list)
    notes: FeedNotes = field(default_factory=FeedNotes)

    def set_timezone(self, given: object) -> None:
        try:
            self.timezone = check_timezone(str(given))
        except ValueError:
            said = f"{quoted(given)} is no known time zone" if given else "No time zone is given"
            self.assumed.append(f"{said}, so it is UTC. Set `timezone` in the scenario.")


def position(latitude: Any, longitude: Any) -> tuple[float, float] | None:
    """None unless both are degrees on the globe. Feeds write 0, 0 for what they do not know."""
    try:
        north, east = (number(str(each), decimal_commas=True) for each in (latitude, longitude))
    except ValueError:
        return None
    if north is None or east is None or north == east == 0:
        return None
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 else None


def middle_of(points: Sequence[GeoPoint]) -> tuple[float, float]:
    """The mean latitude and longitude, also of points on both sides of 180°."""
    first = points[0].longitude
    east = first + fmean((point.longitude - first + 180) % 360 - 180 for point in points)
    return round(fmean(point.latitude for point in points), 6), round((east + 180) % 360 - 180, 6)
