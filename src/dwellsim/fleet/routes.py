"""The calls that things on a route make: from a list of stops, or from a timetable."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from dwellsim.core import limits
from dwellsim.core.errors import InputError, Problems, SourceLocation, quoted
from dwellsim.core.specs import Spec
from dwellsim.core.specs.base import checked
from dwellsim.core.specs.calendar import WEEKDAYS, Weekday
from dwellsim.core.textfiles.json_text import parse_json
from dwellsim.core.units import SECOND
from dwellsim.fleet.clock import WEEK
from dwellsim.fleet.place_index import NONE, PlaceIndex, metres_between
from dwellsim.fleet.spec import SubspaceSpec
from dwellsim.messages.records import Records, record

#: A vehicle's call at a stop. `route` is the route that leads to it. Its times are local times in
#: the week, or NONE without a timetable. Each is read on the clock as it is set at its anchor, so
#: that a trip keeps its pace while the clocks change.
CALL = record(int64="place route arrive depart arrive_anchor depart_anchor")
Seconds = Annotated[int, Field(ge=0, le=WEEK // SECOND)]


class RouteService(Spec):
    """Trips that make the same calls at the same pace."""

    route: str
    stops: list[str] = Field(min_length=2)
    #: From the start of a trip.
    arrive: list[Seconds]
    depart: list[Seconds] | None = None
    days: list[Weekday] = Field(list(WEEKDAYS))
    starts: list[Seconds] = Field(min_length=1)

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        depart = self.depart or self.arrive
        if not len(self.stops) == len(self.arrive) == len(depart):
            raise ValueError("give a time for each stop.")
        times = [time for pair in zip(self.arrive, depart, strict=True) for time in pair]
        if times != sorted(times):
            raise ValueError("its times must not go backwards.")
        return self


class RouteTimetable(Spec):
    """A week of trips. `starts` are what the local clock shows, or else count as in GTFS."""

    starts_from: Literal["midnight", "noon minus 12h"] = "midnight"
    services: list[RouteService] = Field(min_length=1)


def read_timetable(text: str, file: str) -> RouteTimetable:
    timetable = checked(
        RouteTimetable, parse_json(text, file), Problems(lambda _: SourceLocation(file))
    )
    calls = sum(len(s.stops) * len(s.starts) * len(s.days) for s in timetable.services)
    limit_calls(calls, SourceLocation(file))
    return timetable


def limit_calls(calls: int, place: SourceLocation) -> None:
    if calls > limits.CALLS:
        message = f"this has more than the limit of {limits.CALLS:,} calls a week."
        raise InputError.at(place, message)


def round_trip(place_index: PlaceIndex, route: int) -> Records:
    """The calls of a trip along a route's stops and back. Raises ValueError."""
    group = list(place_index.groups.values())[place_index.places[route]["group"]]
    if not isinstance(group.spec, SubspaceSpec) or not group.spec.stops:
        raise ValueError(f"{quoted(group.name)} is no route. Give it stops, or give a timetable.")
    stops = [stop for name in group.spec.stops for stop in place_index.find(name, "subspace")]
    if len(stops) < 2:
        raise ValueError(f"the route {quoted(group.name)} needs at least two stops.")
    if len(group.spec.stops) == 1:
        share = group.members.index(route) / len(group.members)
        stops = _chain(place_index.places, stops, int(share * len(stops)), group.spec.length)
    calls = np.full(2 * len(stops) - 2, NONE, CALL)
    calls["place"], calls["route"] = stops + stops[-2:0:-1], route
    return calls


def _chain(places: Records, stops: list[int], first: int, length: int) -> list[int]:
    """A line of up to `length` stops, in which each is the nearest unused one to the last."""
    latitude, longitude = places["latitude"][stops], places["longitude"][stops]
    picked = [first]
    while len(picked) < min(length, len(stops)):
        metres = metres_between(latitude[picked[-1]], longitude[picked[-1]], latitude, longitude)
        metres[picked] = np.inf
        picked.append(int(metres.argmin()))
    return [stops[nth] for nth in picked]
