"""Reads places and streets from GeoJSON (RFC 7946)."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.textfiles.json_text import parse_json
from dwellsim.core.textfiles.tables import MISSING, number, plain_text
from dwellsim.fleet.notes import FeedNotes

#: The seats of a place with no limit, and the word for that in a file.
ANY_SEATS, UNLIMITED = 2**40, "unlimited"
#: The properties that are understood, each under the first of these names, in any letter case.
_IDS = ("id", "station_id", "stop_id", "ref", "number")
_NAMES = ("name", "station_name", "stop_name", "title", "label")
_STREETS = ("address", "streetname", "street", "addr:street")
_SEATS = ("seats", "capacity", "docks", "total_docks", "bike_stands")
_FREE = ("slots", "free_slots", "empty_slots", "num_docks_available")
_THINGS = ("things", "bikes", "free_bikes", "num_bikes_available", "vehicles")
_HEIGHTS = ("elevation", "altitude", "ele")
_SHAPES = ("Point", "LineString", "Polygon")
_GEOMETRIES = (*_SHAPES, *(f"Multi{shape}" for shape in _SHAPES), "GeometryCollection")
_MOST_SEATS = 10**9
_NO_NUMBER = "Numbers that make no sense, and are taken as missing"

Floats = NDArray[np.float64]


class GeoPoint(NamedTuple):
    """A place as a file gives it. What the file does not give is None."""

    id: str | None
    name: str | None
    address: str | None
    latitude: float
    longitude: float
    elevation: float | None
    seats: int | None
    things: int | None

    def with_room(self) -> "GeoPoint":
        """With a seat for each of its things, since real stations are sometimes overfull."""
        seats = None if self.seats is None else max(self.seats, self.things or 0)
        return self._replace(seats=seats)


class GeoFeatures(NamedTuple):
    """The places and the lines of a file. An area counts as the point at its centre."""

    points: list[GeoPoint]
    #: Rows of longitude and latitude.
    lines: list[Floats]


def is_geojson(data: Any) -> bool:
    kinds = ("FeatureCollection", "Feature", *_GEOMETRIES)
    return isinstance(data, dict) and data.get("type") in kinds


def read_features(text: str, file: str, notes: FeedNotes) -> GeoFeatures:
    return features_in(parse_json(text, file), file, notes)


def features_in(data: Any, file: str, notes: FeedNotes) -> GeoFeatures:
    """A faulty feature is left out and noted. Raises InputError if all of them are."""
    features = data.get("features", [data]) if is_geojson(data) else None
    if not isinstance(features, list):
        raise InputError.at(file, 'this is not GeoJSON with "type": "FeatureCollection".')
    found, seen, first_fault = GeoFeatures([], []), set[GeoPoint](), None
    for nth, feature in enumerate(features, 1):
        try:
            points, lines = _read_feature(feature, f"feature {nth}", notes)
        except ValueError as error:
            first_fault = first_fault or f"feature {nth}: {error}"
            what = "Features that cannot be read, and are left out"
            notes.add_fault(what, SourceLocation(file), f"feature {nth}: {error}")
            continue
        if points and points[0].id is not None and points[0] in seen:
            notes.add("Features that are listed again, and count once", points[0].id)
            continue
        seen.update(points[:1])
        found.points.extend(points)
        found.lines.extend(lines)
    if first_fault and not any(found):
        raise InputError.at(file, first_fault)
    return found


def _read_feature(feature: Any, label: str, notes: FeedNotes) -> GeoFeatures:
    """The places and lines of one feature. Its places share its seats and its things evenly."""
    if not isinstance(feature, dict):
        raise ValueError("it must be an object with a geometry.")
    geometry = feature if feature.get("type") in _GEOMETRIES else feature.get("geometry")
    centres, lines = shapes_in(geometry)
    properties = feature.get("properties")
    given = {"id": feature.get("id")} | {
        key.casefold(): value
        for key, value in (properties.items() if isinstance(properties, dict) else ())
        if value not in (None, "")
    }

    def text(*keys: str) -> str | None:
        return next(filter(None, (text_in(given.get(key)) for key in keys)), None)

    address = " ".join(filter(None, (text(*_STREETS), text("streetnumber", "addr:housenumber"))))
    id, name = text(*_IDS), plain_text(text(*_NAMES) or address)
    label = name or id or label
    if not centres:
        if not lines:
            notes.add("Features that have no position, and are left out", label)
        return GeoFeatures([], lines)
    if (text(*_SEATS) or "").casefold() == UNLIMITED:
        seats: int | None = ANY_SEATS
    else:
        seats = count_under(given, _SEATS, label, notes)
    free, things = (count_under(given, keys, label, notes) for keys in (_FREE, _THINGS))
    if seats is None and free is not None:
        seats = free + (things or 0)
    height = _height(text(*_HEIGHTS), label, notes)
    if len(centres) > 1:
        notes.add("Features with several points or areas, each of which is a place", label)

    def share(total: int | None, nth: int) -> int | None:
        if total is None or total == ANY_SEATS:
            return total
        return total // len(centres) + (nth < total % len(centres))

    points = [
        GeoPoint(
            None if nth else id,
            name or None,
            plain_text(address) or None,
            latitude,
            longitude,
            altitude if height is None else height,
            share(seats, nth),
            share(things, nth),
        )
        for nth, (longitude, latitude, altitude) in enumerate(centres)
    ]
    return GeoFeatures(points, lines)


def shapes_in(geometry: Any) -> tuple[list[tuple[float, float, float | None]], list[Floats]]:
    """The longitude, latitude and altitude of each point or area; and the lines.

    Raises ValueError.
    """
    centres, lines = [], []
    for shape, coordinates in _parts(geometry, 0):
        positions = _positions([coordinates] if shape == "Point" else coordinates)
        if shape == "LineString":
            lines += [positions[:, :2]] if len(positions) > 1 else []
        else:
            heights = positions[:-1, 2] if len(positions) > 1 else positions[:, 2]
            altitude = float(heights.mean()) if (abs(heights) < 1e6).all() else None
            centres.append((*_centre(positions[:, :2]), altitude))
    return centres, lines


def _parts(geometry: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """Each single point, line and area. Of an area, just its outer ring."""
    if not geometry:
        return
    kind = geometry.get("type") if isinstance(geometry, dict) else None
    if kind not in _GEOMETRIES or depth > limits.NESTING:
        raise ValueError("its geometry is of no type that GeoJSON has.")
    members = geometry.get("geometries" if kind == "GeometryCollection" else "coordinates") or []
    if not isinstance(members, list):
        raise ValueError("its coordinates are not pairs of numbers.")
    for member in filter(None, [members] if kind in _SHAPES else members):
        if kind == "GeometryCollection":
            yield from _parts(member, depth + 1)
        else:
            is_area = kind.endswith("Polygon") and isinstance(member, list)
            yield kind.removeprefix("Multi"), member[0] if is_area else member


def _positions(coordinates: Any) -> Floats:
    """Rows of longitude, latitude, and altitude or NaN."""
    try:
        rows = np.array([(each[:2] + [*each[2:], None][:1]) for each in coordinates], np.float64)
        inside = rows.shape[1:] == (3,) and (abs(rows[:, :2]) <= (180, 90)).all()
    except (ValueError, TypeError, KeyError, OverflowError):
        raise ValueError("its coordinates are not pairs of numbers.") from None
    if not inside:
        raise ValueError(
            "its coordinates are not [longitude, latitude] in degrees. Save the layer as WGS 84."
        )
    return rows


def _centre(ring: Floats) -> tuple[float, float]:
    """The centroid, by the shoelace formula; or with no area, the mean of the corners."""
    centre = ring[0]
    if len(ring) > 1:
        corners = ring - ring[0]
        following = np.roll(corners, -1, axis=0)
        areas = corners[:, 0] * following[:, 1] - following[:, 0] * corners[:, 1]
        if abs(areas.sum()) > max(abs(areas).sum() / 100, 1e-16):
            centre = (ring[0] + areas @ (corners + following) / (3 * areas.sum())).round(7)
        else:
            centre = ring.mean(axis=0)
        centre = centre.clip(ring.min(axis=0), ring.max(axis=0))
    return float(centre[0]), float(centre[1])


def _height(text: str | None, label: str, notes: FeedNotes) -> float | None:
    if text is None or text.casefold() in MISSING:
        return None
    if abs(metres := _number(text.removesuffix("m"))) < 1e6:
        return metres
    notes.add(_NO_NUMBER, label, f"elevation is {quoted(text)}")
    return None


def _number(text: str) -> float:
    """NaN if it is none."""
    try:
        found = number(text)
    except ValueError:
        found = None
    return math.nan if found is None else found


def text_in(given: object) -> str | None:
    """A JSON string or number as text that can be stored; or None."""
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        return None
    if isinstance(given, float) and math.isnan(given):  # as pandas writes a missing value
        return None
    text = f"{given:.0f}" if isinstance(given, float) and given.is_integer() else str(given)
    return text.strip().encode(errors="replace").decode() or None


def count_under(
    given: Mapping[str, Any], keys: tuple[str, ...], label: str, notes: FeedNotes
) -> int | None:
    """The first count under one of these keys. What is there but is no count is noted."""
    for key in keys:
        if given.get(key) is not None and (text := str(given[key])).casefold() not in MISSING:
            if 0 <= (count := _number(text)) <= _MOST_SEATS:
                return round(count)
            notes.add(_NO_NUMBER, label, f"{key} is {quoted(text)}")
    return None
