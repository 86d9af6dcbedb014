"""Starts a scenario from a city's open data: GBFS, GTFS or GeoJSON."""

import json
import re
from collections.abc import Sequence
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.moments import format_moment
from dwellsim.core.textfiles.names import safe_name
from dwellsim.core.textfiles.text import start_of
from dwellsim.core.textfiles.yaml_writing import yaml_text
from dwellsim.fleet.geojson import ANY_SEATS, UNLIMITED, GeoPoint
from dwellsim.importers.city_data import CityData, middle_of
from dwellsim.importers.city_sources import read_city
from dwellsim.importers.feed_files import is_container
from dwellsim.importers.gtfs_tables import FILES
from dwellsim.scenario.parameters import escape

_SEATS, _BIKE_M_S = 20, 4
_MARKS = re.compile(
    r'"Feature|"(MultiPoint|GeometryCollection|ttl|last_updated|stations|bike_id|vehicle_id)"'
)
#: Departures in each hour, with peaks near 08:00 and 17:00. Typical, not measured.
_RUSH = [2, 1, 1, 1, 1, 2, 5, 12, 18, 11, 7, 7, 9, 10, 9, 10, 15, 18, 14, 10, 7, 5, 4, 3]


def is_city(files: Sequence[Path]) -> bool:
    return any(is_container(f) or f.name.casefold() in FILES or _sniffed(f) for f in files)


def city_files(files: Sequence[Path], target: Path) -> tuple[dict[str, str], list[str]]:
    """The text of each file by name, the scenario's first; and what had to be assumed."""
    city = read_city(files)
    for point in city.points:
        if point != point.with_room():
            city.notes.add(
                "Stations that hold more than their capacity, which is raised", _label(point)
            )
    return _texts(city, target), city.assumed + city.notes.sentences()


def _sniffed(file: Path) -> bool:
    return file.suffix.casefold() == ".geojson" or bool(_MARKS.search(start_of(file, 4_096)))


def _texts(city: CityData, target: Path) -> dict[str, str]:
    stem, files = safe_name(target.stem), dict[str, str]()
    latitude, longitude = middle_of(city.points + city.parking)
    middle = {"latitude": latitude, "longitude": longitude}
    fleet: dict[str, Any] = {
        "zones": {"region": {"name": f"Region of {_plain(city.name)}", **middle}},
        "spaces": {"city": {"name": _plain(city.name)}},
    }
    fleet |= (_buses if city.services else _bikes)(city, stem, files)
    if city.lines:
        lines = {"type": "MultiLineString", "coordinates": city.lines}
        fleet["streets"] = f"{stem}-streets.geojson"
        files[fleet["streets"]] = _collection(
            [{"type": "Feature", "geometry": lines, "properties": {}}]
        )
    # Where the clocks change at midnight, the day may have no 00:00, or two.
    start = Calendar(datetime.combine(city.first_day, time(), ZoneInfo(city.timezone))).local(0)
    scenario = {
        "name": safe_name(city.name),
        "start": format_moment(start),
        "timezone": city.timezone,
    }
    text = yaml_text(escape(scenario | {"duration": "24h", "fleet": fleet}))
    notes = "".join(f"# {note}\n" for note in city.assumed + city.notes.sentences())
    return {target.name: notes + text} | files


def _bikes(city: CityData, stem: str, files: dict[str, str]) -> dict[str, Any]:
    seats = [point.with_room().seats for point in city.points]
    if unknown := seats.count(None):
        city.assumed.append(
            f"{unknown:,} of {len(seats):,} stations give no capacity, and get {_SEATS} seats."
        )
    if bikes := sum(point.things or 0 for point in city.points + city.parking):
        for point in (point for point in city.points if point.things is None):
            city.notes.add(
                "Stations that give no number of vehicles, and start empty", _label(point)
            )
    else:
        bikes = sum(_SEATS if each in (None, ANY_SEATS) else each or 0 for each in seats) // 2
        city.assumed.append(f"No vehicles are given, so half of the seats get one: {bikes:,}.")
    city.assumed.append("How long bikes stand, and how far and when they go, are typical values.")
    subspaces: dict[str, Any] = {}
    if city.points:
        subspaces["station"] = {
            "file": _add_file(files, f"{stem}-places.geojson", city.points),
            "seats": _SEATS,
            "description": "A station for shared bicycles.",
        }
    if city.parking:
        subspaces["parking"] = {
            "file": _add_file(files, f"{stem}-parking.geojson", city.parking),
            "description": "A place in the street where shared bicycles are left.",
        }
        city.assumed.append(
            f"Vehicles at no station: {sum(point.things or 0 for point in city.parking):,}. "
            "Each place where they stand takes any number of vehicles."
        )
    bike = {
        "count": bikes,
        "category": "bicycle",
        "description": "A {colour} bicycle for rent, {condition}.",
        "characteristics": {"colour": "{colour}"},
        "via": "under_way",
        "movement": "near",
        "speed": _BIKE_M_S,
        "stay": "exponential(3h)",
        "rush": _RUSH,
        "sensors": {
            "availability": {"distribution": "bernoulli(0.95)"},
            "gps": {"property": "location", "period": "5min"},
        },
    }
    return {
        "subspaces": subspaces | {"under_way": {"name": "Under way"}},
        "things": {"bike": bike},
    }


def _buses(city: CityData, stem: str, files: dict[str, str]) -> dict[str, Any]:
    stops = _add_file(files, f"{stem}-places.geojson", city.points)
    routes = _add_file(files, f"{stem}-routes.geojson", city.routes)
    timetable, services = f"{stem}-timetable.json", ",\n".join(map(_json, city.services))
    files[timetable] = f'{{"starts_from": "noon minus 12h", "services": [\n{services}\n]}}\n'
    city.assumed.append("The feed names no vehicles, so each route gets as many as its trips need.")
    sensors = {
        "gps": {"property": "location", "period": "30s"},
        "passengers": {"distribution": "poisson(15)", "correlation": "10min"},
    }
    vehicle = {
        "in": "stop",
        "via": "route",
        "movement": "route",
        "timetable": timetable,
        "sensors": sensors,
    }
    return {
        "subspaces": {"stop": {"file": stops}, "route": {"file": routes}},
        "things": {"vehicle": vehicle},
    }


def _plain(text: str) -> str:
    """The text without braces, which a fleet's templates would take for a field."""
    return "".join(filter(str.isprintable, text)).replace("{", "(").replace("}", ")")[:200]


def _label(point: GeoPoint) -> str:
    return point.name or point.id or f"{point.latitude}, {point.longitude}"


def _add_file(files: dict[str, str], name: str, points: Sequence[GeoPoint]) -> str:
    files[name] = _collection([_feature(point) for point in points])
    return name


def _feature(point: GeoPoint) -> dict[str, Any]:
    given = {key: value for key, value in point._asdict().items() if value is not None}
    given |= {"seats": UNLIMITED} if point.seats == ANY_SEATS else {}
    geometry = {"type": "Point", "coordinates": [given.pop("longitude"), given.pop("latitude")]}
    return {"type": "Feature", "geometry": geometry, "properties": given}


def _collection(features: list[dict[str, Any]]) -> str:
    return (
        '{"type": "FeatureCollection", "features": [\n'
        + ",\n".join(map(_json, features))
        + "\n]}\n"
    )


def _json(data: object) -> str:
    return json.dumps(data, separators=(",", ":"))
