"""The calls that each thing on a route makes: from a list of stops, or from a timetable."""

from collections.abc import Mapping
from heapq import heappop, heappush
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from dwellsim import limits
from dwellsim.errors import InputError, Place, Problems, quoted
from dwellsim.fleet.gazetteer import NONE, Gazetteer, metres_between
from dwellsim.fleet.spec import SubspaceSpec
from dwellsim.messages.records import Records, record
from dwellsim.specs import Spec
from dwellsim.specs.base import checked
from dwellsim.specs.calendar import WEEKDAYS, Weekday
from dwellsim.textfiles.json_text import parse_json
from dwellsim.units import DAY, SECOND

WEEK = 7 * DAY
#: Times count from Monday midnight; they are NONE without a timetable. `route` leads to the stop.
CALL = record(int64="place route arrive depart")
Seconds = Annotated[int, Field(ge=0, le=WEEK // SECOND)]


class Service(Spec):
    """Trips that make the same calls at the same pace."""

    route: str
    stops: list[str] = Field(min_length=2)
    #: From the start of a trip.
    arrive: list[Seconds]
    depart: list[Seconds] | None = None
    days: list[Weekday] = Field(list(WEEKDAYS))
    #: From midnight.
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


class Timetable(Spec):
    services: list[Service] = Field(min_length=1)


def read_timetable(text: str, file: str) -> Timetable:
    timetable = checked(Timetable, parse_json(text, file), Problems(lambda _: Place(file)))
    calls = sum(len(s.stops) * len(s.starts) * len(s.days) for s in timetable.services)
    limit_calls(calls, Place(file))
    return timetable


def limit_calls(calls: int, place: Place) -> None:
    if calls > limits.CALLS:
        message = f"this has more than the limit of {limits.CALLS:,} calls a week."
        raise InputError.at(place, message)


def round_trip(gazetteer: Gazetteer, route: int) -> Records:
    """Out along a route's stops and back. Raises ValueError."""
    group = list(gazetteer.groups.values())[gazetteer.places[route]["group"]]
    if not isinstance(group.spec, SubspaceSpec) or not group.spec.stops:
        raise ValueError(f"{quoted(group.name)} is no route. Give it stops, or give a timetable.")
    stops = [stop for name in group.spec.stops for stop in gazetteer.find(name, "subspace")]
    if len(stops) < 2:
        raise ValueError(f"the route {quoted(group.name)} needs at least two stops.")
    if len(group.spec.stops) == 1:
        share = group.members.index(route) / len(group.members)
        stops = _chain(gazetteer.places, stops, int(share * len(stops)), group.spec.length)
    calls = np.full(2 * len(stops) - 2, NONE, CALL)
    calls["place"], calls["route"] = stops + stops[-2:0:-1], route
    return calls


def _chain(places: Records, stops: list[int], first: int, length: int) -> list[int]:
    """From one stop on to the nearest that is left, and so on."""
    latitude, longitude = places["latitude"][stops], places["longitude"][stops]
    picked = [first]
    while len(picked) < min(length, len(stops)):
        metres = metres_between(latitude[picked[-1]], longitude[picked[-1]], latitude, longitude)
        metres[picked] = np.inf
        picked.append(int(metres.argmin()))
    return [stops[nth] for nth in picked]


class _Trip(NamedTuple):
    start: int
    service: int


def duties(
    timetable: Timetable, stops: Mapping[str, int], routes: Mapping[str, int]
) -> list[Records]:
    """The week of each vehicle. A trip takes a free one of its route's, best at its first stop."""
    patterns, trips = [], []
    for number, service in enumerate(timetable.services):
        for what, known, names in (
            ("route", routes, [service.route]),
            ("stop", stops, service.stops),
        ):
            if missing := next((name for name in names if name not in known), None):
                raise ValueError(
                    f"its {what} {quoted(missing)} is not among those of `in` and `via`."
                )
        calls = np.empty(len(service.stops), CALL)
        calls["place"], calls["route"] = (
            [stops[name] for name in service.stops],
            routes[service.route],
        )
        calls["arrive"], calls["depart"] = service.arrive, service.depart or service.arrive
        patterns.append(calls.view(np.int64).reshape(-1, 4) * [1, 1, SECOND, SECOND])
        starts = (
            WEEKDAYS.index(day) * DAY + s * SECOND for day in service.days for s in service.starts
        )
        trips += [_Trip(start % WEEK, number) for start in starts]

    vehicles: list[list[Records]] = []
    #: For each route and stop, (from when, vehicle) of those that end there.
    waiting: dict[int, dict[int, list[tuple[int, int]]]] = {}
    for start, number in sorted(trips):
        trip = patterns[number] + [0, 0, start, start]
        (place, route, begins, _), (last, _, _, ends) = trip[0].tolist(), trip[-1].tolist()
        own = waiting.setdefault(route, {})
        choices = [(own.get(place), 0), *((queue, _EMPTY_RUN) for queue in own.values())]
        for queue, gap in choices:
            if (
                queue
                and queue[0][0] + gap <= begins
                and ends + _EMPTY_RUN <= vehicles[queue[0][1]][0][0, 2] + WEEK
            ):
                vehicle = heappop(queue)[1]
                break
        else:
            vehicle = len(vehicles)
            vehicles.append([])
        vehicles[vehicle].append(trip)
        heappush(own.setdefault(last, []), (ends, vehicle))
    return [_joined_up(np.concatenate(week)) for week in vehicles]


_EMPTY_RUN = 1_800 * SECOND  # to the start of a trip from the end of another


def _joined_up(week: Records) -> Records:
    """Two calls in a row at one stop become one."""
    calls = week.ravel().view(CALL)
    new = np.diff(calls["place"], prepend=NONE) != 0
    merged: Records = calls[new]
    merged["depart"] = calls["depart"][np.append(new[1:], True)]
    return merged
