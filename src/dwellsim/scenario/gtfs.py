"""Reads a General Transit Feed: its stops, routes and shapes, and one week of its trips."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np

from dwellsim import limits
from dwellsim.errors import InputError, Place, quoted
from dwellsim.fleet.geojson import Point
from dwellsim.fleet.routes import limit_calls
from dwellsim.scenario.drafts import City, position
from dwellsim.scenario.gtfs_tables import Tables, feed_tables
from dwellsim.specs.calendar import WEEKDAYS, parse_clock
from dwellsim.specs.dates import UnclearDate, read_dates
from dwellsim.textfiles.tables import number, plain_text
from dwellsim.units import HOUR, SECOND

_TABLES = "stops stop_times trips routes calendar agency calendar_dates shapes frequencies"
_FILES = [f"{table}.txt" for table in _TABLES.split()]
_DAY_COLUMNS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKS_TRIED, _MOST_POINTS = 12, 400_000
#: Millions of calls share a few thousand times and numbers.
_clock, _number = lru_cache(100_000)(parse_clock), lru_cache(10_000)(number)

#: stop_sequence, stop, arrival, departure
_Call = tuple[int, str, int | None, int | None]


def is_part(path: Path) -> bool:
    if path.is_dir():
        return any(file.name.casefold() == "stops.txt" for file in path.iterdir())
    return path.suffix.casefold() == ".zip" or path.name.casefold() in _FILES


def read(paths: Sequence[Path], city: City) -> None:
    with feed_tables(paths) as tables:
        agencies = tables.rows("agency", ["agency_name"], ["agency_timezone"])
        name, zone = next((cells for _, cells in agencies), ("", ""))
        city.name = name or city.name
        city.set_timezone(zone)
        stops = {
            id: Point(id, plain_text(name) or None, None, *where, None, None, None)
            for _, (id, latitude, longitude, name) in tables.rows(
                "stops", ["stop_id", "stop_lat", "stop_lon"], ["stop_name"]
            )
            if (where := position(latitude, longitude))
        }
        trips = {
            row[0]: row[1:]
            for _, row in tables.rows("trips", ["trip_id", "route_id", "service_id"], ["shape_id"])
        }
        days = _days(tables, Counter(service for _, service, _ in trips.values()), city)
        trips = {id: trip for id, trip in trips.items() if days.get(trip[1])}
        _add_services(tables, trips, days, stops, city)
        if not city.services:
            message = "no trip of this feed runs on any day between two stops that have times"
            raise InputError.at(tables.home, f"{message} and positions.")
        used = {stop for service in city.services for stop in service["stops"]}
        city.points = [stop for id, stop in stops.items() if id in used]
        _add_routes(tables, stops, city)
        if not city.lines:
            _add_shapes(tables, {shape for *_, shape in trips.values()}, city)


def _dates(written: dict[str, Place]) -> dict[str, date]:
    """Those of one file, which a spreadsheet may have spelled its own way."""
    advice = "Write it like 20250131."
    try:
        dates = read_dates(written)
    except UnclearDate as error:
        raise InputError.at(written[error.text], f"{error} {advice}") from None
    for text, place in written.items():
        if text not in dates:
            raise InputError.at(place, f"{quoted(text)} is not a date. {advice}")
    return dates


def _spans(tables: Tables) -> dict[str, tuple[date, date, list[bool]]]:
    """Each service's first and last day, and whether it runs on each day of the week."""
    columns = ["service_id", "start_date", "end_date", *_DAY_COLUMNS]
    rows = list(tables.rows("calendar", columns))
    dates = _dates({text: place for place, cells in rows for text in cells[1:3]})
    return {
        id: (dates[first], dates[last], [_whole(each or "0", place) == 1 for each in runs])
        for place, (id, first, last, *runs) in rows
    }


def _exceptions(tables: Tables) -> dict[tuple[str, date], bool]:
    columns = ["service_id", "date", "exception_type"]
    rows = list(tables.rows("calendar_dates", columns))
    dates = _dates({cells[1]: place for place, cells in rows})
    return {(id, dates[day]): _whole(kind, place) == 1 for place, (id, day, kind) in rows}


def _days(tables: Tables, trips: Counter[str], city: City) -> dict[str, list[str]]:
    """When each service runs, in the busiest of the feed's first weeks."""
    spans, exceptions = _spans(tables), _exceptions(tables)
    dates = [first for first, *_ in spans.values()] + [
        day for (_, day), runs in exceptions.items() if runs
    ]
    if not dates:
        city.assumed.append("The feed has no calendar, so every trip runs every day.")
        return {trip: list(WEEKDAYS) for trip in trips}

    def week(monday: date) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {id: [] for id in trips}
        for nth, name in enumerate(WEEKDAYS):
            day = monday + timedelta(nth)
            for id, days in found.items():
                usual = id in spans and spans[id][0] <= day <= spans[id][1] and spans[id][2][nth]
                days += [name] * exceptions.get((id, day), usual)
        return found

    earliest = min(max(min(dates), date(1971, 1, 1)), date(2150, 1, 1))
    weeks = {
        monday: week(monday)
        for n in range(_WEEKS_TRIED)
        for monday in [earliest + timedelta(7 * n - earliest.weekday())]
    }
    city.first_day = max(
        weeks, key=lambda m: sum(trips[id] * len(days) for id, days in weeks[m].items())
    )
    city.assumed.append(f"The timetable is that of the week from {city.first_day}, over and over.")
    return weeks[city.first_day]


def _seconds(text: str, place: Place) -> int | None:
    """They may pass 24:00, and are blank between timing points."""
    try:
        return _clock(text, 100 * HOUR) // SECOND if text else None
    except ValueError:
        message = f"{quoted(text)} is not a time. Write it like 07:30:00 or 25:10:00."
        raise InputError.at(place, message) from None


def _whole(text: str, place: Place) -> int:
    try:
        found = _number(text)
    except ValueError:
        found = None
    if found is None or found < 0 or found % 1:
        raise InputError.at(place, f"{quoted(text)} is not a whole number.")
    return int(found)


def _add_services(
    tables: Tables,
    trips: dict[str, list[str]],
    days: dict[str, list[str]],
    stops: dict[str, Point],
    city: City,
) -> None:
    calls: dict[str, list[_Call]] = {}
    rows = tables.rows(
        "stop_times", ["trip_id", "stop_id", "stop_sequence"], ["arrival_time", "departure_time"]
    )
    count = strays = 0
    for place, (trip, stop, order, arrival, departure) in rows:
        strays += trip in trips and stop not in stops
        if trip in trips and stop in stops:
            times = _seconds(arrival or departure, place), _seconds(departure or arrival, place)
            calls.setdefault(trip, []).append((_whole(order, place), stop, *times))
            count += len(days[trips[trip][1]])
            limit_calls(count, place)
    repeats: dict[str, list[int]] = {}
    columns = ["trip_id", "start_time", "end_time", "headway_secs"]
    for place, (trip, first, last, gap) in tables.rows("frequencies", columns):
        span = _seconds(first, place) or 0, _seconds(last, place) or 0
        if trip in calls:
            again = range(*span, max(_whole(gap, place), 30))
            weekly = len(calls[trip]) * max(len(days[trips[trip][1]]), 1)
            count += len(again) * weekly
            limit_calls(count, place)
            repeats.setdefault(trip, []).extend(again)

    patterns: dict[tuple[object, ...], list[int]] = {}
    untimed = len(trips)
    for trip, own in calls.items():
        if timed := _timed(sorted(own, key=lambda call: call[0])):
            start, *pattern = timed
            untimed -= 1
            key = trips[trip][0], *pattern, tuple(days[trips[trip][1]])
            patterns.setdefault(key, []).extend(repeats.get(trip) or [start])
    for (route, names, arrive, depart, runs), starts in patterns.items():
        waits = {} if arrive == depart else {"depart": depart}
        city.services.append(
            {
                "route": route,
                "stops": names,
                "arrive": arrive,
                **waits,
                "days": runs,
                "starts": sorted(starts),
            }
        )
    city.note("Calls at stops with no position, which are left out", strays)
    city.note("Trips that lack two stops with times, and are left out", untimed)


def _timed(
    calls: list[_Call],
) -> tuple[int, tuple[str, ...], tuple[int, ...], tuple[int, ...]] | None:
    """Its start, its stops, and its arrivals and departures from then. Blanks are spread evenly."""
    known = [n for n, call in enumerate(calls) if call[2] is not None]
    if len(known) < 2:
        return None
    calls = calls[known[0] : known[-1] + 1]
    times = np.array([time for call in calls for time in call[2:]], np.float64)
    steps, given = np.arange(len(times)) // 2, ~np.isnan(times)
    times[~given] = np.interp(steps[~given], steps[given], times[given])
    offsets = (np.maximum.accumulate(times) - times[0]).round().astype(int).tolist()
    return (
        int(times[0]),
        tuple(call[1] for call in calls),
        tuple(offsets[::2]),
        tuple(offsets[1::2]),
    )


def _add_routes(tables: Tables, stops: dict[str, Point], city: City) -> None:
    rows = tables.rows("routes", ["route_id"], ["route_short_name", "route_long_name"])
    names = {id: plain_text(" ".join(parts)) for _, (id, *parts) in rows}
    served: dict[str, dict[str, Point]] = {}
    for service in city.services:
        served.setdefault(service["route"], {}).update({id: stops[id] for id in service["stops"]})
    for id, own in served.items():
        latitude, longitude = (
            round(fmean(getattr(stop, key) for stop in own.values()), 6)
            for key in ("latitude", "longitude")
        )
        city.routes.append(
            Point(id, names.get(id) or id, None, latitude, longitude, None, None, None)
        )


def _add_shapes(tables: Tables, wanted: set[str], city: City) -> None:
    """As streets, with each piece once."""
    shapes: dict[str, list[tuple[int, tuple[float, float]]]] = {}
    columns, count = ["shape_id", "shape_pt_lat", "shape_pt_lon", "shape_pt_sequence"], 0
    for place, (id, latitude, longitude, order) in tables.rows("shapes", columns):
        if (
            id in wanted
            and (where := position(latitude, longitude))
            and (count := count + 1) <= 10 * _MOST_POINTS
        ):
            shapes.setdefault(id, []).append(
                (_whole(order, place), (round(where[1], 6), round(where[0], 6)))
            )
    seen: set[frozenset[tuple[float, float]]] = set()
    lines: list[list[list[float]]] = []
    for points in shapes.values():
        for start, end in pairwise(point for _, point in sorted(points)):
            if start != end and frozenset((start, end)) not in seen:
                seen.add(frozenset((start, end)))
                if not lines or lines[-1][-1] != list(start):
                    lines.append([list(start)])
                lines[-1].append(list(end))
    size = sum(map(len, lines))
    if (
        max(size, count / 10) > _MOST_POINTS
        or size * (len(city.points) + len(city.routes) + 2) > limits.STREET_TABLE
    ):
        city.assumed.append(
            "The shapes have too many points, so vehicles go straight between stops."
        )
    else:
        city.lines = lines
