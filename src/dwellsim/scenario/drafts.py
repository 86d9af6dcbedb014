"""What the readers of a city's open data gather."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from dwellsim.errors import quoted
from dwellsim.fleet.geojson import Point
from dwellsim.specs.moments import check_timezone
from dwellsim.textfiles.tables import number


@dataclass
class City:
    name: str
    timezone: str = "UTC"
    first_day: date = date(2025, 1, 6)
    points: list[Point] = field(default_factory=list)
    lines: list[list[list[float]]] = field(default_factory=list)
    routes: list[Point] = field(default_factory=list)
    services: list[dict[str, Any]] = field(default_factory=list)
    #: Each default that stands in for something missing, in a sentence.
    assumed: list[str] = field(default_factory=list)

    def note(self, what: str, count: int) -> None:
        if count:
            self.assumed.append(f"{what}: {count:,}.")

    def set_timezone(self, given: object) -> None:
        try:
            self.timezone = check_timezone(str(given))
        except ValueError:
            said = f"{quoted(given)} is no known time zone" if given else "No time zone is given"
            self.assumed.append(f"{said}, so it is UTC.")


def position(latitude: Any, longitude: Any) -> tuple[float, float] | None:
    """None unless both are degrees on the globe. Feeds write 0, 0 for what they do not know."""
    try:
        north, east = (number(str(each), decimal_commas=True) for each in (latitude, longitude))
    except ValueError:
        return None
    if north is None or east is None or north == east == 0:
        return None
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 else None
