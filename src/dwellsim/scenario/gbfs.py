"""Reads the stations of a General Bikeshare Feed, versions 1 to 3, from saved files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dwellsim.errors import InputError, quoted
from dwellsim.fleet.geojson import Point, count_in
from dwellsim.scenario.drafts import City, position
from dwellsim.textfiles.tables import plain_text

_VEHICLES = ("num_vehicles_available", "num_bikes_available")


def is_feed(data: Any) -> bool:
    return isinstance(data, dict) and isinstance(data.get("data"), dict)


def read(feeds: Mapping[Path, Any], city: City) -> None:
    """Files are known by what they hold, not by their names. Nothing is fetched."""
    stations: dict[str, dict[str, Any]] = {}
    homes: dict[str, Path] = {}
    system: dict[str, Any] = {}
    for path, feed in feeds.items():
        data = feed["data"]
        system |= data if "system_id" in data or "timezone" in data else {}
        entries, seen = data.get("stations", []), set[str]()
        for number, entry in enumerate(entries if isinstance(entries, list) else [None], 1):
            if not isinstance(entry, dict) or entry.get("station_id") in (None, ""):
                raise InputError.at(str(path), f"station {number} has no station_id.")
            if (id := str(entry["station_id"])) in seen:
                message = f"two stations have the station_id {quoted(id)}. Change or remove one."
                raise InputError.at(str(path), message)
            seen.add(id)
            stations.setdefault(id, {}).update(entry)
            homes[id] = path
    if not any("lat" in station for station in stations.values()):
        message = (
            "no station has a position. Save station_information.json too, and give the folder."
        )
        raise InputError.at(str(next(iter(feeds))), message)
    city.name = _text(system.get("name")) or city.name
    city.set_timezone(system.get("timezone"))
    left_out = {"have no position": 0, "are not installed": 0}
    for id, station in stations.items():
        where = position(station.get("lat"), station.get("lon"))
        if where is None or station.get("is_installed") in (False, 0, "0", "false"):
            left_out["are not installed" if where else "have no position"] += 1
            continue
        try:
            seats, things = _seats_and_things(station)
        except ValueError as error:
            raise InputError.at(str(homes[id]), f"station {quoted(id)}: {error}") from None
        names = _text(station.get("name")), _text(station.get("address"))
        city.points.append(Point(id, *names, *where, None, seats, things))
    for why, count in left_out.items():
        city.note(f"Stations that {why}, and are left out", count)


def _seats_and_things(station: Mapping[str, Any]) -> tuple[int | None, int | None]:
    things = count_in(next((station[key] for key in _VEHICLES if key in station), None), "vehicles")
    seats = count_in(station.get("capacity"), "seats") or None  # 0 is how some say that it is open
    by_type = station.get("vehicle_type_capacity") or station.get("vehicle_docks_capacity")
    if seats is None and isinstance(by_type, dict | list):
        counts = (
            by_type.values()
            if isinstance(by_type, dict)
            else (e.get("count") for e in by_type if isinstance(e, dict))
        )
        seats = sum(count_in(count, "seats") or 0 for count in counts) or None
    free = count_in(station.get("num_docks_available"), "docks")
    if seats is None and free is not None:
        seats = free + (things or 0) or None
    return seats, things


def _text(given: Any) -> str | None:
    """Version 3 has a text for each language, of which this is the first."""
    if isinstance(given, list):
        given = given[0].get("text") if given and isinstance(given[0], dict) else None
    return plain_text(str(given)) or None if isinstance(given, str | int) else None
