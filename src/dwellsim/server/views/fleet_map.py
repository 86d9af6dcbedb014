"""A fleet's places, streets and routes, for a map that needs no tiles."""

from itertools import chain, islice
from typing import Any

import numpy as np

from dwellsim.fleet.checks import CheckedFleet
from dwellsim.fleet.place_index import ANY_SEATS

#: Past these, the rest is not drawn.
MOST_THINGS = MOST_PLACES = 20_000
_MOST_LINES = 60_000


def fleet_map(fleet: CheckedFleet) -> dict[str, Any]:
    """A line is [latitude, longitude] of one end and then of the other."""
    places, streets = fleet.rules.places, fleet.rules.streets
    shown, names = places[:MOST_PLACES], fleet.place_names[:MOST_PLACES]
    corners = np.stack([streets.latitude, streets.longitude], axis=1)
    origins = np.repeat(np.arange(len(corners)), np.diff(streets.first))
    ways = {group.spec.via for group in fleet.things if group.spec.via}
    passing = np.isin(np.arange(len(shown)), fleet.rules.calls["route"])
    groups = [fleet.place_groups[group] for group in shown["group"].tolist()]
    return {
        "places": {
            "name": names,
            "level": [
                "way" if through or {group.name, name} & ways else group.level
                for group, name, through in zip(groups, names, passing.tolist(), strict=True)
            ],
            "latitude": shown["latitude"].tolist(),
            "longitude": shown["longitude"].tolist(),
            "seats": [None if seats >= ANY_SEATS else seats for seats in shown["seats"].tolist()],
        },
        "things": thing_names(fleet),
        "thing_count": len(fleet.gateways),
        "gateways": [
            {"name": each.name, "latitude": each.latitude, "longitude": each.longitude}
            for each in fleet.masts
        ],
        "streets": _lines(corners, origins, streets.to),
        "routes": _lines(np.stack([places["latitude"], places["longitude"]], 1), *_legs(fleet)),
    }


def thing_names(fleet: CheckedFleet) -> list[str]:
    """The names of the things that are drawn."""
    return list(islice(chain.from_iterable(group.names() for group in fleet.things), MOST_THINGS))


def _legs(fleet: CheckedFleet) -> tuple[Any, Any]:
    stops, first_call = fleet.rules.calls["place"], fleet.rules.first_call
    follows = np.flatnonzero(~np.isin(np.arange(len(stops)), first_call))
    return stops[follows - 1], stops[follows]


def _lines(points: Any, starts: Any, ends: Any) -> Any:
    """The lines between pairs of points. Both directions make one line."""
    pairs = np.unique(np.minimum(starts, ends) * len(points) + np.maximum(starts, ends))
    first, second = divmod(pairs[:_MOST_LINES], max(len(points), 1))
    return np.hstack([points[first], points[second]]).tolist()
