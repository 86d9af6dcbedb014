"""Starts a scenario from a city's open data: GBFS, GTFS or GeoJSON."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from dwellsim.errors import InputError, Place
from dwellsim.fleet.geojson import Point, is_geojson, read_layer
from dwellsim.scenario import gbfs, gtfs
from dwellsim.scenario.drafts import City, position
from dwellsim.scenario.parameters import escape
from dwellsim.scenario.saving import safe_name, yaml_text
from dwellsim.textfiles import read_text
from dwellsim.textfiles.json_text import parse_json
from dwellsim.textfiles.text import start_of

_SEATS, _BIKE_M_S = 20, 4
#: Departures in each hour, with peaks near 08:00 and 17:00. Typical, not measured.
_RUSH = [2, 1, 1, 1, 1, 2, 5, 12, 18, 11, 7, 7, 9, 10, 9, 10, 15, 18, 14, 10, 7, 5, 4, 3]


def is_city(files: Sequence[Path]) -> bool:
    return any(file.is_dir() or gtfs.is_part(file) or _sniffed(file) for file in files)


def city_files(files: Sequence[Path], target: Path) -> tuple[dict[str, str], list[str]]:
    """The text of each file by name, the scenario's first; and what had to be assumed."""
    paths = [
        each
        for file in files
        for each in (
            sorted(file.glob("*.*json")) if file.is_dir() and not gtfs.is_part(file) else [file]
        )
    ]
    if not paths:
        raise InputError.at(str(files[0]), "this folder holds no GBFS, GTFS or GeoJSON files.")
    city, feeds = City(safe_name(files[0].resolve().stem)), {}
    timetables = [path for path in paths if gtfs.is_part(path)]
    for path in (path for path in paths if path not in timetables):
        text = read_text(path)
        data = parse_json(text, str(path))
        if is_geojson(data):
            layer = read_layer(text, str(path))
            placed = [point for point in layer.points if position(point.latitude, point.longitude)]
            city.points += placed
            unplaced = len(layer.passed_over) + len(layer.points) - len(placed)
            city.note("Features that have no position, and are left out", unplaced)
            city.lines += [line.tolist() for line in layer.lines]
        elif gbfs.is_feed(data):
            feeds[path] = data
        elif path in files:
            raise InputError.at(Place(str(path), 1), "this is neither GBFS nor GeoJSON.")
    if feeds:
        gbfs.read(feeds, city)
    if timetables:
        if city.points:
            raise InputError.at(str(timetables[0]), "import a timetable and stations apart.")
        gtfs.read(timetables, city)
    if not feeds and not timetables:
        city.set_timezone(None)
    if not city.points:
        raise InputError.at(str(files[0]), "this holds no places. Give a file with points too.")
    overfull = sum(point != point.with_room() for point in city.points)
    city.note("Stations that hold more than their capacity, which is raised", overfull)
    return _texts(city, target), city.assumed


def _sniffed(file: Path) -> bool:
    start, marks = start_of(file, 4_096), ('"Feature', '"ttl"', '"last_updated"', '"stations"')
    return file.suffix.casefold() == ".geojson" or any(mark in start for mark in marks)


def _texts(city: City, target: Path) -> dict[str, str]:
    stem, points = safe_name(target.stem), city.points
    files = {f"{stem}-places.geojson": _collection([_feature(point) for point in points])}
    middle = {
        key: round(fmean(getattr(point, key) for point in points), 5)
        for key in ("latitude", "longitude")
    }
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
    scenario = {
        "name": safe_name(city.name),
        "start": f"{city.first_day} 00:00",
        "timezone": city.timezone,
    }
    text = yaml_text(escape(scenario | {"duration": "24h", "fleet": fleet}))
    return {target.name: "".join(f"# {note}\n" for note in city.assumed) + text} | files


def _bikes(city: City, stem: str, files: dict[str, str]) -> dict[str, Any]:
    seats = [point.with_room().seats for point in city.points]
    if unknown := seats.count(None):
        city.assumed.append(
            f"{unknown:,} of {len(seats):,} stations give no capacity, and get {_SEATS} seats."
        )
    if not (bikes := sum(point.things or 0 for point in city.points)):
        bikes = sum(_SEATS if each is None else each for each in seats) // 2
        city.assumed.append(f"No vehicles are given, so half of the seats get one: {bikes:,}.")
    city.assumed.append("How long bikes stand, and how far and when they go, are typical values.")
    station = {
        "file": next(iter(files)),
        "seats": _SEATS,
        "description": "A station for shared bicycles.",
    }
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
        "subspaces": {"station": station, "under_way": {"name": "Under way"}},
        "things": {"bike": bike},
    }


def _buses(city: City, stem: str, files: dict[str, str]) -> dict[str, Any]:
    stops, routes, timetable = next(iter(files)), f"{stem}-routes.geojson", f"{stem}-timetable.json"
    files[routes] = _collection([_feature(route) for route in city.routes])
    files[timetable] = '{"services": [\n' + ",\n".join(map(_json, city.services)) + "\n]}\n"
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
    """With nothing that would be taken for a field."""
    return "".join(filter(str.isprintable, text)).replace("{", "(").replace("}", ")")[:200]


def _feature(point: Point) -> dict[str, Any]:
    given = {key: value for key, value in point._asdict().items() if value is not None}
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
