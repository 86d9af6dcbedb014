"""Reads places and streets from GeoJSON (RFC 7946)."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.errors import InputError, quoted
from dwellsim.textfiles.json_text import parse_json
from dwellsim.textfiles.tables import number, plain_text

#: The properties that are understood, each under the first of these names, in any letter case.
_IDS = ("id", "station_id", "stop_id", "ref", "number")
_NAMES = ("name", "station_name", "stop_name", "title", "label")
_STREETS = ("address", "streetname", "street", "addr:street")
_SEATS = ("seats", "capacity", "docks", "total_docks", "bike_stands")
_FREE = ("slots", "free_slots", "empty_slots", "num_docks_available")
_THINGS = ("things", "bikes", "free_bikes", "num_bikes_available", "vehicles")
_HEIGHTS = ("elevation", "altitude", "ele")
_DEPTH = {
    "Point": 0,
    "MultiPoint": 1,
    "LineString": 1,
    "MultiLineString": 2,
    "Polygon": 2,
    "MultiPolygon": 3,
}
_MOST_SEATS = 10**9


class Point(NamedTuple):
    id: str | None
    name: str | None
    address: str | None
    latitude: float
    longitude: float
    elevation: float | None
    seats: int | None
    things: int | None

    def with_room(self) -> "Point":
        """With a seat for each of its things, since real stations are sometimes overfull."""
        seats = None if self.seats is None else max(self.seats, self.things or 0)
        return self._replace(seats=seats)


class Layer(NamedTuple):
    """An area counts as the point in the middle of its corners."""

    points: list[Point]
    #: Rows of longitude and latitude.
    lines: list[NDArray[np.float64]]
    #: The numbers of the features with no geometry that can be used.
    passed_over: list[int]


def is_geojson(data: Any) -> bool:
    return isinstance(data, dict) and data.get("type") in ("FeatureCollection", "Feature")


def read_layer(text: str, file: str) -> Layer:
    data = parse_json(text, file)
    features = data.get("features", [data]) if is_geojson(data) else None
    if not isinstance(features, list):
        raise InputError.at(file, 'this is not GeoJSON with "type": "FeatureCollection".')
    layer = Layer([], [], [])
    for nth, feature in enumerate(features, 1):
        try:
            _add(layer, feature, nth)
        except ValueError as error:
            raise InputError.at(file, f"feature {nth}: {error}") from None
    return layer


def _add(layer: Layer, feature: Any, nth: int) -> None:
    if not isinstance(feature, dict) or not isinstance(feature.get("geometry"), dict | None):
        raise ValueError("it must be an object with a geometry.")
    geometry = feature.get("geometry") or {}
    kind = str(geometry.get("type"))
    if kind not in _DEPTH or not geometry.get("coordinates"):
        layer.passed_over.append(nth)
        return
    runs = list(_runs(geometry["coordinates"], _DEPTH[kind]))
    if "LineString" in kind:
        layer.lines.extend(run for run in runs if len(run) > 1)
        return
    properties = feature.get("properties")
    given = {"id": feature.get("id")} if feature.get("id") is not None else {}
    for key, value in properties.items() if isinstance(properties, dict) else ():
        given |= {} if value in (None, "") else {key.casefold(): value}

    def text(keys: tuple[str, ...]) -> str | None:
        return next((str(given[key]).strip() for key in keys if key in given), None)

    longitude, latitude = np.concatenate(runs).mean(axis=0).tolist()
    address = " ".join(filter(None, (text(_STREETS), text(("streetnumber", "addr:housenumber")))))
    seats, free, things = (
        count_in(text(keys), f"{keys[0]}, in {next((key for key in keys if key in given), '')}")
        for keys in (_SEATS, _FREE, _THINGS)
    )
    if seats is None and free is not None:
        seats = free + (things or 0)
    elevation = _number(text(_HEIGHTS))
    address = plain_text(address)
    name = plain_text(text(_NAMES) or "") or address or None
    layer.points.append(
        Point(text(_IDS), name, address or None, latitude, longitude, elevation, seats, things)
    )


def _runs(coordinates: Any, depth: int) -> Iterator[NDArray[np.float64]]:
    if depth > 1 and isinstance(coordinates, list):
        for part in coordinates:
            yield from _runs(part, depth - 1)
        return
    try:
        run = np.array([pair[:2] for pair in (coordinates if depth else [coordinates])], np.float64)
        inside = run.shape[1:] == (2,) and (abs(run) <= (180, 90)).all()
    except (ValueError, TypeError, KeyError, OverflowError):
        raise ValueError("its coordinates are not pairs of numbers.") from None
    if not inside:
        raise ValueError(
            "its coordinates are not [longitude, latitude] in degrees. Save the layer as WGS 84."
        )
    yield run


def _number(text: str | None) -> float | None:
    try:
        return number(text or "")
    except ValueError:
        return None


def count_in(given: object, what: str) -> int | None:
    if given is None:
        return None
    count = _number(str(given))
    if count is None or not 0 <= count <= _MOST_SEATS:
        raise ValueError(f"{quoted(given)} is not a number of {what}.")
    return round(count)
