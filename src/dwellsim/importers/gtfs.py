"""Reads a General Transit Feed: its stops, routes and shapes, and one week of its trips."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation
from dwellsim.core.specs.calendar import WEEKDAYS
from dwellsim.core.textfiles.tables import plain_text
from dwellsim.fleet.geojson import GeoPoint
from dwellsim.fleet.routes import limit_calls
from dwellsim.importers.city_data import CityData, middle_of, position
from dwellsim.importers.feed_files import FeedFile
from dwellsim.importers.gtfs_calendar import ServiceCalendar, ServiceWeek
from dwellsim.importers.gtfs_tables import GtfsTables, whole_number
from dwellsim.importers.gtfs_times import DAY_S, StopTime, TripTimes, seconds_in, trip_times

_MOST_POINTS = 400_000


class _TripRow(NamedTuple):
    route: str
    service: str
    shape: str


class _Headway(NamedTuple):
    """A row of frequencies.txt."""

    place: SourceLocation
    starts: range


def read(files: Sequence[FeedFile], home: str, city: CityData) -> None:
    """`home` names the feed in messages."""
    tables = GtfsTables(files, home, city.notes)
    agencies = [cells for _, cells in tables.rows("agency", [], ["agency_name", "agency_timezone"])]
    city.name = next((name for name, _ in agencies if name), city.name)
    city.set_timezone(next((zone for _, zone in agencies if zone), None))
    stops, trips = _stops(tables), _trips(tables)
    headways, calendar = _headways(tables, trips), ServiceCalendar(tables)

    # Only one week's stop times are held. If trips prove to have none, another week may be busier.
    week = calendar.busiest_week(_daily_trips(trips, trips, headways))
    notes_so_far = deepcopy(city.notes)
    calls, usable = _stop_times(tables, trips, week, stops, headways)
    daily = _daily_trips(trips, usable, headways)
    if (better := calendar.busiest_week(daily)).trips(daily) > week.trips(daily):
        tables.notes = city.notes = notes_so_far
        week, (calls, _) = better, _stop_times(tables, trips, better, stops, headways)

    shapes = _add_services(trips, calls, headways, week, stops, calendar, city)
    if not city.services:
        if city.notes.first_fault:
            raise InputError([city.notes.first_fault])
        message = "no trip of this feed runs on any day between two stops that have times"
        raise InputError.at(home, " ".join([f"{message} and positions.", *city.notes.sentences()]))
    _set_first_day(week, calendar, city)
    used = {stop for service in city.services for stop in service["stops"]}
    city.points = [stop for id, stop in stops.items() if id in used]
    _add_routes(tables, stops, city)
    if not city.lines:
        _add_shapes(tables, shapes, city)


def _stops(tables: GtfsTables) -> dict[str, GeoPoint]:
    """The stops that have a position: their own, or that of their station."""
    rows: dict[str, tuple[str, tuple[float, float] | None, str]] = {}
    for _, (id, latitude, longitude, name, parent) in tables.rows(
        "stops", ["stop_id", "stop_lat", "stop_lon"], ["stop_name", "parent_station"]
    ):
        if id in rows:
            tables.notes.add("Stops that are listed again, and whose first position counts", id)
        if id and not (id in rows and rows[id][1]):
            rows[id] = name, position(latitude, longitude), parent
    return {
        id: GeoPoint(id, plain_text(name) or None, None, *where, None, None, None)
        for id, (name, own, parent) in rows.items()
        if (where := own or (rows[parent][1] if parent in rows else None))
    }


def _trips(tables: GtfsTables) -> dict[str, _TripRow]:
    trips: dict[str, _TripRow] = {}
    columns = ["trip_id", "route_id", "service_id"]
    for _, (id, route, service, shape) in tables.rows("trips", columns, ["shape_id"]):
        if id in trips:
            tables.notes.add("Trips that are listed again, and whose first row counts", id)
        else:
            trips[id] = _TripRow(route or "unnamed", service, shape)
    return trips


def _headways(tables: GtfsTables, trips: Collection[str]) -> dict[str, list[_Headway]]:
    """Each trip's frequencies. A trip whose rows are all faulty gets an empty list."""
    found: dict[str, list[_Headway]] = {}
    columns = ["trip_id", "start_time", "end_time", "headway_secs"]
    for place, (trip, start, end, gap) in tables.rows("frequencies", columns):
        if trip not in trips:
            tables.notes.add("Frequencies of unknown trips, which are left out", trip)
            continue
        own = found.setdefault(trip, [])
        try:
            first, last, step = seconds_in(start), seconds_in(end), whole_number(gap)
            if not step:
                raise ValueError("headway_secs must be above 0.")
        except ValueError as error:
            tables.leave_out(place, error)
            continue
        if last < first:
            tables.notes.add("Frequencies that end before they start, and so on the next day", trip)
            last = first + (last - first) % DAY_S
        own.append(_Headway(place, range(first, max(last, first + 1), step)))
    return found


def _daily_trips(
    trips: Mapping[str, _TripRow], counted: Collection[str], headways: Mapping[str, list[_Headway]]
) -> Counter[str]:
    """For each service, how many times the `counted` trips set out on one of its days."""
    daily = Counter({trip.service: 0 for trip in trips.values()})
    for id in counted:
        repeats = sum(len(each.starts) for each in headways[id]) if id in headways else 1
        daily[trips[id].service] += repeats
    return daily


def _stop_times(
    tables: GtfsTables,
    trips: Mapping[str, _TripRow],
    week: ServiceWeek,
    stops: Mapping[str, GeoPoint],
    headways: Mapping[str, list[_Headway]],
) -> tuple[dict[str, list[StopTime]], list[str]]:
    """The rows of the week's trips; and the trips of any week with times at two known stops."""
    calls: dict[str, list[StopTime]] = {}
    days = {id: len(week.days[trip.service]) for id, trip in trips.items()}
    timed, weekly = dict.fromkeys(trips, 0), 0
    optional = ["arrival_time", "departure_time", "shape_dist_traveled"]
    rows = tables.rows("stop_times", ["trip_id", "stop_id", "stop_sequence"], optional)
    for place, (trip, stop, order, arrival, departure, travelled) in rows:
        if trip not in trips:
            tables.notes.add("Calls of unknown trips, which are left out", trip)
            continue
        if stop in stops and (arrival or departure):
            timed[trip] += 1
        if not days[trip]:
            continue
        if stop not in stops:
            tables.notes.add("Calls at stops with no position, which are left out", stop)
        arrives = _time(arrival, place, tables)
        leaves = arrives if departure == arrival else _time(departure, place, tables)
        arrives = leaves if arrives is None else arrives
        leaves = arrives if leaves is None else leaves
        try:
            call = StopTime(whole_number(order), stop, arrives, leaves, travelled)
        except ValueError as error:
            tables.leave_out(place, error)
            continue
        calls.setdefault(trip, []).append(call)
        if (weekly := weekly + days[trip]) > limits.CALLS:
            limit_calls(weekly, place)
    for trip, own in headways.items():
        for place, starts in own:
            weekly += len(starts) * len(calls.get(trip, ())) * days[trip]
            limit_calls(weekly, place)
    return calls, [trip for trip, count in timed.items() if count > 1]


def _time(text: str, place: SourceLocation, tables: GtfsTables) -> int | None:
    try:
        return seconds_in(text) if text else None
    except ValueError as error:
        what = "Times that cannot be read, and are taken as blank"
        tables.notes.add_fault(what, place, str(error))
        return None


def _add_services(
    trips: Mapping[str, _TripRow],
    calls: Mapping[str, list[StopTime]],
    headways: Mapping[str, list[_Headway]],
    week: ServiceWeek,
    stops: Mapping[str, GeoPoint],
    calendar: ServiceCalendar,
    city: CityData,
) -> set[str]:
    """Trips with the same stops, pace and days become one service. Returns their shapes."""
    patterns: dict[tuple[object, ...], list[int]] = {}
    shapes = set()
    for id, (route, service, shape) in trips.items():
        if not week.days[service]:
            why = "do not run in that week" if service in calendar.services else "have no dates"
            city.notes.add(f"Trips that {why}, and are left out", id)
        elif not (times := trip_times(id, calls.get(id, ()), stops, city.notes)):
            city.notes.add("Trips that lack two stops with times, and are left out", id)
        elif id in headways and not headways[id]:
            city.notes.add("Trips that have no usable frequency, and are left out", id)
        else:
            times, starts = _repeated(times, headways[id]) if id in headways else (times, [])
            key = route, times.stops, times.arrive, times.depart, week.days[service]
            patterns.setdefault(key, []).extend(starts or [times.start])
            shapes.add(shape)
    for (line, names, arrive, depart, days), starts in patterns.items():
        waits = {} if arrive == depart else {"depart": depart}
        pattern = {"route": line, "stops": names, "arrive": arrive, **waits}
        city.services.append(pattern | {"days": days, "starts": sorted(starts)})
    return shapes


def _repeated(times: TripTimes, headways: Sequence[_Headway]) -> tuple[TripTimes, list[int]]:
    """A frequency gives the departures from the first stop, so the wait before them is dropped."""
    wait = max(times.sets_out, 0)
    arrive, depart = (
        tuple(max(time - wait, 0) for time in each) for each in (times.arrive, times.depart)
    )
    starts = {start + wait - times.sets_out for each in headways for start in each.starts}
    return times._replace(arrive=arrive, depart=depart), list(starts)


def _set_first_day(week: ServiceWeek, calendar: ServiceCalendar, city: CityData) -> None:
    """The first day of the week on which a trip sets out."""
    city.first_day = week.first_day + timedelta(
        min(
            (WEEKDAYS.index(day) - week.first_day.weekday()) % 7
            + (service["starts"][0] + service.get("depart", [0])[0]) // DAY_S
            for service in city.services
            for day in service["days"]
        )
    )
    city.assumed.append(
        "The feed has no calendar, so every trip runs every day."
        if calendar.is_absent
        else f"The timetable is that of the busiest week, from {week.first_day}, over and over."
    )


def _add_routes(tables: GtfsTables, stops: dict[str, GeoPoint], city: CityData) -> None:
    rows = tables.rows("routes", ["route_id"], ["route_short_name", "route_long_name"])
    names = {id: plain_text(" ".join(parts)) for _, (id, *parts) in rows}
    served: dict[str, dict[str, GeoPoint]] = {}
    for service in city.services:
        served.setdefault(service["route"], {}).update({id: stops[id] for id in service["stops"]})
    for id, own in served.items():
        if names and id not in names:
            city.notes.add("Routes that routes.txt lacks, and that go by their id", id)
        latitude, longitude = middle_of(list(own.values()))
        city.routes.append(
            GeoPoint(id, names.get(id) or id, None, latitude, longitude, None, None, None)
        )


def _add_shapes(tables: GtfsTables, wanted: set[str], city: CityData) -> None:
    """Add the shapes as streets, with each piece once."""
    shapes: dict[str, list[tuple[int, tuple[float, float]]]] = {}
    columns, count = ["shape_id", "shape_pt_lat", "shape_pt_lon", "shape_pt_sequence"], 0
    for place, (id, latitude, longitude, order) in tables.rows("shapes", columns):
        if (
            id in wanted
            and (where := position(latitude, longitude))
            and (count := count + 1) <= 10 * _MOST_POINTS
        ):
            try:
                point = whole_number(order), (round(where[1], 6), round(where[0], 6))
                shapes.setdefault(id, []).append(point)
            except ValueError as error:
                tables.leave_out(place, error)
    seen: set[frozenset[tuple[float, float]]] = set()
    lines: list[list[list[float]]] = []
    for points in shapes.values():
        for start, end in pairwise(point for _, point in sorted(points, key=lambda p: p[0])):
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
