"""Turns the stop times of a GTFS trip into times that are all there and never go backwards."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from dwellsim.core.errors import quoted
from dwellsim.core.specs.calendar import parse_clock
from dwellsim.core.textfiles.tables import number
from dwellsim.core.units import DAY, HOUR, SECOND
from dwellsim.fleet.geojson import GeoPoint
from dwellsim.fleet.notes import FeedNotes
from dwellsim.fleet.place_index import metres_between

DAY_S = DAY // SECOND
#: A time that goes back by this much is on the next day. A smaller step back is a mistake.
_WRAP_S = 6 * HOUR // SECOND
_LONGEST_S = 7 * DAY_S


class StopTime(NamedTuple):
    """A row of stop_times.txt. Both times are None, or neither is."""

    sequence: int
    stop: str
    arrival: int | None
    departure: int | None
    #: Its shape_dist_traveled, as written.
    travelled: str


class TripTimes(NamedTuple):
    """The stops of a trip, with the seconds from `start` to each arrival and departure."""

    start: int
    stops: tuple[str, ...]
    arrive: tuple[int, ...]
    depart: tuple[int, ...]
    #: From `start` to the departure from its first stop with a time, which may have been left out.
    sets_out: int


@lru_cache(100_000)  # millions of calls share a few thousand times
def seconds_in(text: str) -> int:
    """The seconds since midnight of a time, which may pass 24:00. Raises ValueError."""
    try:
        return parse_clock(text, 100 * HOUR) // SECOND
    except ValueError:
        message = f"{quoted(text)} is not a time. Write it like 07:30:00 or 25:10:00."
        raise ValueError(message) from None


def trip_times(
    trip: str, rows: Sequence[StopTime], stops: Mapping[str, GeoPoint], notes: FeedNotes
) -> TripTimes | None:
    """A trip's times, or None if it has fewer than two stops with a time and a position."""
    if len(rows) < 2:
        return None
    sequence, names, arrivals, departures, _ = zip(*sorted(rows, key=itemgetter(0)), strict=True)
    flat = list(chain.from_iterable(zip(arrivals, departures, strict=True)))
    is_whole = None not in flat and len(set(sequence)) == len(rows) and stops.keys() >= set(names)
    if not (is_whole and flat == sorted(flat)):
        return _repaired_times(trip, rows, stops, notes)
    offsets = tuple([time - flat[0] for time in flat])
    return TripTimes(flat[0], names, offsets[::2], offsets[1::2], offsets[1])


def _repaired_times(
    trip: str, rows: Sequence[StopTime], stops: Mapping[str, GeoPoint], notes: FeedNotes
) -> TripTimes | None:
    calls = _in_order(trip, rows, notes)
    times = _forwards(trip, calls, notes)
    if len(times) < 2:
        return None
    first, last = min(times), max(times)
    if last - first + 1 < len(calls):
        notes.add("Trips that begin or end at stops with no time, which are left out", trip)
    for before, after in pairwise(list(times)) if len(times) <= last - first else ():
        if after > before + 1:
            leaves, reaches = times[before][1], times[after][0]
            shares = _shares(calls[before : after + 1], stops)
            for nth, share in enumerate(shares, before + 1):
                time = leaves + round(share * (reaches - leaves))
                times[nth] = time, time
    kept = [nth for nth in range(first, last + 1) if calls[nth].stop in stops]
    if len(kept) < 2 or times[last][1] > _LONGEST_S:
        return None
    start = times[kept[0]][0]
    return TripTimes(
        start,
        tuple([calls[nth].stop for nth in kept]),
        tuple([times[nth][0] - start for nth in kept]),
        tuple([times[nth][1] - start for nth in kept]),
        times[first][1] - start,
    )


def _in_order(trip: str, rows: Sequence[StopTime], notes: FeedNotes) -> list[StopTime]:
    calls: dict[tuple[int, str], StopTime] = {}
    for row in sorted(rows, key=itemgetter(0)):
        if calls.setdefault(row[:2], row) is not row:
            notes.add("Calls that are listed again, and whose first row counts", trip)
    return list(calls.values())


def _forwards(trip: str, calls: Sequence[StopTime], notes: FeedNotes) -> dict[int, tuple[int, int]]:
    """The arrival and departure of each call that has usable ones, by its index."""
    given = [
        (nth, call.arrival, call.departure)
        for nth, call in enumerate(calls)
        if call.arrival is not None and call.departure is not None
    ]
    times: dict[int, tuple[int, int]] = {}
    latest, wraps, goes_back = 0, False, False
    following = [-1]  # for each call, the next arrival that differs from its own
    for (_, later, _), (_, own, _) in pairwise(reversed(given)):
        following.append(following[-1] if later == own else later)
    for (nth, written, leaves), then in zip(given, reversed(following), strict=False):
        arrival = _not_long_before(written, latest)
        departure = _not_long_before(leaves, arrival)
        # A call that does not fit between two that are in order is the one at fault.
        is_stray = bool(times) and latest <= then < arrival
        if arrival < latest or is_stray:
            goes_back = True
            continue
        if departure < arrival or arrival <= then < departure:
            departure, goes_back = arrival, True
        wraps = wraps or arrival > written or departure > max(leaves, arrival)
        times[nth], latest = (arrival, departure), departure
    if wraps:
        notes.add(
            "Trips whose times start again at midnight, and are taken as the next day's", trip
        )
    if goes_back:
        notes.add("Trips with a time that is out of order, which is taken as blank", trip)
    return times


def _not_long_before(time: int, latest: int) -> int:
    while time <= latest - _WRAP_S:
        time += DAY_S
    return time


def _shares(calls: Sequence[StopTime], stops: Mapping[str, GeoPoint]) -> list[float]:
    """For each call between the first and the last, its share of the way."""
    along = [_distance(call.travelled) for call in calls]
    if not (all(a <= b for a, b in pairwise(along)) and along[0] < along[-1]):
        along, last = [], None
        for call in calls:
            here = stops.get(call.stop, last)
            along.append(along[-1] + _metres(last, here) if along else 0.0)
            last = here
    if along[0] == along[-1]:
        along = list(range(len(calls)))
    return [(far - along[0]) / (along[-1] - along[0]) for far in along[1:-1]]


@lru_cache(100_000)
def _distance(text: str) -> float:
    """The text as a distance, or NaN if it is none."""
    try:
        found = number(text, decimal_commas=True)
    except ValueError:
        found = None
    return found if found is not None and abs(found) < 1e12 else math.nan


@lru_cache(100_000)
def _metres(first: GeoPoint | None, second: GeoPoint | None) -> float:
    if first is None or second is None:
        return 0.0
    return float(metres_between(first.latitude, first.longitude, second.latitude, second.longitude))
