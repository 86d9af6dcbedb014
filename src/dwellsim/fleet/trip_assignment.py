"""Assigns the trips of a timetable to vehicles."""

from collections.abc import Mapping
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from dwellsim.core.errors import quoted
from dwellsim.core.specs.calendar import WEEKDAYS
from dwellsim.core.units import DAY, HOUR, SECOND
from dwellsim.fleet.clock import WEEK
from dwellsim.fleet.routes import CALL, RouteService, RouteTimetable
from dwellsim.messages.records import Records, joined

_EMPTY_RUN = 1_800 * SECOND  # to the start of a trip from the end of another


class _Trip(NamedTuple):
    """One trip in the week, in local times. All its times go by the clock as it is at `anchor`."""

    begins: int
    service: int
    ends: int
    anchor: int


def assign_trips(
    timetable: RouteTimetable, stops: Mapping[str, int], routes: Mapping[str, int], clock: Records
) -> list[Records]:
    """The calls of each vehicle in a week.

    A trip takes a free vehicle of its route, and prefers one that is at its first stop. A vehicle
    counts as free only if it is also free in each week in which the clocks change.
    """
    patterns = [_pattern(service, stops, routes) for service in timetable.services]
    jumps = np.diff(clock["ahead"]).tolist()
    changes = {
        (since % WEEK + week, jump)
        for since, jump in zip(clock["local_since"][1:].tolist(), jumps, strict=True)
        for week in (-WEEK, 0, WEEK)
    }
    longest = max(map(abs, jumps), default=0)

    def can_follow(first: _Trip, second: _Trip, gap: int, later: int = 0) -> bool:
        spare = second.begins + later - first.ends - gap
        return spare >= longest or (
            spare >= 0
            and all(
                spare >= jump * ((second.anchor + later >= since) - (first.anchor >= since))
                for since, jump in changes
            )
        )

    vehicles: list[list[_Trip]] = []
    #: For each route and stop, (from when, vehicle) of those that end there.
    waiting: dict[str, dict[int, list[tuple[int, int]]]] = {}
    for trip in _trips(timetable):
        service = timetable.services[trip.service]
        own = waiting.setdefault(service.route, {})
        at_first_stop = own.get(stops[service.stops[0]])
        for queue, gap in [(at_first_stop, 0), *((queue, _EMPTY_RUN) for queue in own.values())]:
            if (
                queue
                and can_follow(vehicles[queue[0][1]][-1], trip, gap)
                and can_follow(trip, vehicles[queue[0][1]][0], _EMPTY_RUN, WEEK)
            ):
                vehicle = heappop(queue)[1]
                break
        else:
            vehicle = len(vehicles)
            vehicles.append([])
        vehicles[vehicle].append(trip)
        heappush(own.setdefault(stops[service.stops[-1]], []), (trip.ends, vehicle))
    return [_calls_of(week, patterns) for week in vehicles]


def _pattern(service: RouteService, stops: Mapping[str, int], routes: Mapping[str, int]) -> Records:
    """A service's calls, with times from the first arrival. Raises ValueError."""
    for what, known, names in (("route", routes, [service.route]), ("stop", stops, service.stops)):
        if missing := [name for name in names if name not in known]:
            raise ValueError(
                f"its {what} {quoted(missing[0])} is not among those of `in` and `via`."
            )
    calls = np.zeros(len(service.stops), CALL)
    calls["place"], calls["route"] = [stops[name] for name in service.stops], routes[service.route]
    for key, seconds in (("arrive", service.arrive), ("depart", service.depart or service.arrive)):
        calls[key] = (np.array(seconds) - service.arrive[0]) * SECOND
    return calls


def _trips(timetable: RouteTimetable) -> list[_Trip]:
    """All trips of a week, in the order in which they begin. Sunday night's wrap round."""
    trips = []
    for number, service in enumerate(timetable.services):
        depart = service.depart or service.arrive
        arrives, leaves, ends = (s * SECOND for s in (service.arrive[0], depart[0], depart[-1]))
        for day in service.days:
            for seconds in service.starts:
                start = (WEEKDAYS.index(day) * DAY + seconds * SECOND) % WEEK
                noon = start - seconds * SECOND + 12 * HOUR
                anchor = start + leaves if timetable.starts_from == "midnight" else noon
                trips.append(_Trip(start + arrives, number, start + ends, anchor))
    return sorted(trips)


def _calls_of(week: list[_Trip], patterns: list[Records]) -> Records:
    """A vehicle's trips, joined into a loop that it makes each week."""
    own = [patterns[trip.service] for trip in week]
    calls = joined(own)
    lengths = list(map(len, own))
    begins, _, _, anchor = np.array(week).T
    for key in ("arrive", "depart"):
        calls[key] += np.repeat(begins, lengths)
        calls[f"{key}_anchor"] = np.repeat(anchor, lengths)

    # Two calls in a row at one stop become one, also from the end of the week to its start.
    new = np.diff(calls["place"], prepend=-1) != 0
    merged: Records = calls[new]
    for key in ("depart", "depart_anchor"):
        merged[key] = calls[key][np.append(new[1:], True)]
    if len(merged) > 1 and merged["place"][0] == merged["place"][-1]:
        for key in ("arrive", "arrive_anchor"):
            merged[key][0] = merged[key][-1] - WEEK
        return merged[:-1]
    return merged
