"""The streets as a graph, with the distance from every corner to every subspace."""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, inner
from dwellsim.core import limits
from dwellsim.fleet.place_index import EARTH_M, NONE, metres_between
from dwellsim.messages.records import Records

_DETOUR, _DETOUR_M = (
    3.0,
    1_000.0,
)  # a longer way than these allow means that the file lacks some street


class Streets(NamedTuple):
    """A graph of streets. Those from corner n lead to `to[first[n] : first[n + 1]]`."""

    latitude: NDArray[np.float64]
    longitude: NDArray[np.float64]
    first: NDArray[np.int64]
    to: NDArray[np.int64]
    length: NDArray[np.float64]
    #: For each place and corner, the metres from that corner to the place's own.
    away: NDArray[np.float32]


def build_streets(lines: Sequence[NDArray[np.float64]], places: Records) -> Streets:
    """Make the graph, and set each place's `node`. Two-way lines join where they share a point."""
    points = np.concatenate([np.empty((0, 2)), *lines]).round(6)
    corners, corner_of = np.unique(points, axis=0, return_inverse=True)
    longitude, latitude = corners.T.copy()
    if len(corners) * len(places) > limits.STREET_TABLE:
        raise ValueError(
            f"{len(corners):,} points of streets times {len(places):,} places is past the limit of "
            f"{limits.STREET_TABLE:,}. Simplify the lines, or keep only the main streets."
        )
    follows = np.ones(len(points), np.bool_)
    follows[np.cumsum([0, *map(len, lines)])[:-1]] = False
    ends = corner_of.ravel()[np.flatnonzero(follows) - 1], corner_of.ravel()[follows]
    origin, to = np.concatenate(ends), np.concatenate(ends[::-1])
    origin, to = np.sort(origin), to[origin.argsort(kind="stable")]
    length = metres_between(latitude[origin], longitude[origin], latitude[to], longitude[to])
    first = np.searchsorted(origin, np.arange(len(corners) + 1))
    away = np.empty((len(places), len(corners)), np.float32)
    streets = Streets(latitude, longitude, first, to, length, away)
    northwards = latitude.argsort()
    rising = latitude[northwards]
    for place, row in zip(places, away, strict=True) if len(corners) else ():
        place["node"] = _nearest_corner(streets, northwards, rising, place)
        row[:] = _distances(streets, int(place["node"]))
    return streets


def _nearest_corner(
    streets: Streets, northwards: NDArray[np.intp], rising: NDArray[np.float64], place: Any
) -> int:
    """The lowest of the nearest. `northwards` orders the corners by latitude, which is `rising`.

    Some corners of much the same latitude show how far north or south the nearest can be.
    """
    latitude, longitude = float(place["latitude"]), float(place["longitude"])

    def metres(to: NDArray[np.intp]) -> Any:
        return metres_between(latitude, longitude, streets.latitude[to], streets.longitude[to])

    middle = rising.searchsorted(latitude)
    at_most = metres(northwards[max(middle - 100, 0) : middle + 100]).min() + 1
    degrees = np.degrees(at_most / EARTH_M)
    south, north = rising.searchsorted([latitude - degrees, latitude + degrees])
    band = np.sort(northwards[south:north])
    return int(band[metres(band).argmin()])


@compiled
def _distances(streets: Streets, origin: int) -> NDArray[np.float64]:
    """The metres from `origin` to every corner, by Dijkstra's search."""
    metres = np.full(len(streets.latitude), np.inf)
    metres[origin] = 0
    frontier = [(0.0, origin)]
    while frontier:
        so_far, corner = heappop(frontier)
        for street in range(streets.first[corner], streets.first[corner + 1]):
            if so_far + streets.length[street] < metres[streets.to[street]]:
                metres[streets.to[street]] = so_far + streets.length[street]
                heappush(frontier, (so_far + streets.length[street], streets.to[street]))
    return metres


@inner
def _to_corner(streets: Streets, place: Any) -> Any:
    corner = place["node"]
    return metres_between(
        place["latitude"], place["longitude"], streets.latitude[corner], streets.longitude[corner]
    )


@inner
def trip_length(streets: Streets, places: Records, origin: int, goal: int) -> tuple[float, bool]:
    """The metres from one place to another, and whether the trip follows the streets."""
    here, there = places[origin], places[goal]
    straight = metres_between(
        here["latitude"], here["longitude"], there["latitude"], there["longitude"]
    )
    if here["node"] != NONE and origin != goal:
        along = (
            _to_corner(streets, here)
            + streets.away[goal, here["node"]]
            + _to_corner(streets, there)
        )
        if along <= _DETOUR * straight + _DETOUR_M:
            return along, True
    return straight, False


@inner
def position_on(
    streets: Streets, places: Records, origin: int, goal: int, share: float
) -> tuple[float, float]:
    """The latitude and longitude after that share of the way."""
    metres, on_streets = trip_length(streets, places, origin, goal)
    left, corner = metres * share, places[origin]["node"] if on_streets else NONE
    latitude, longitude = places[origin]["latitude"], places[origin]["longitude"]
    while True:
        to_latitude = places[goal]["latitude"] if corner == NONE else streets.latitude[corner]
        to_longitude = places[goal]["longitude"] if corner == NONE else streets.longitude[corner]
        leg = metres_between(latitude, longitude, to_latitude, to_longitude)
        if corner == NONE or leg > left:
            part = min(left / max(leg, 1e-9), 1.0)
            east = _wrapped(to_longitude - longitude)
            return latitude + (to_latitude - latitude) * part, _wrapped(longitude + east * part)
        left, latitude, longitude = left - leg, to_latitude, to_longitude
        corner = _next_corner(streets, corner, goal)


@inner
def _wrapped(degrees: float) -> float:
    return (degrees + 180) % 360 - 180


@inner
def _next_corner(streets: Streets, corner: int, goal: int) -> int:
    """The next corner on the shortest way, or NONE at its end."""
    best, least, away = NONE, np.inf, streets.away[goal]
    for street in range(streets.first[corner], streets.first[corner + 1]):
        other = streets.to[street]
        if away[other] < away[corner] and streets.length[street] + away[other] < least:
            best, least = other, streets.length[street] + away[other]
    return best
