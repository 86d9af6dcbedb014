"""Reads the stations and vehicles of a General Bikeshare Feed, versions 1 to 3."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from dwellsim.core.errors import SourceLocation
from dwellsim.core.textfiles.tables import plain_text
from dwellsim.fleet.geojson import ANY_SEATS, GeoPoint, count_under, shapes_in, text_in
from dwellsim.fleet.notes import FeedNotes
from dwellsim.importers.city_data import CityData, position

Entry = dict[str, Any]
#: A total, and then its counts by type of vehicle, under their names in each version.
_CAPACITY = (
    *("capacity", "vehicle_docks_capacity", "vehicle_type_dock_capacity", "vehicle_type_capacity"),
    *("vehicle_types_capacity", "vehicle_type_area_capacity", "vehicle_capacity"),
)
_VEHICLES = ("num_vehicles_available", "num_bikes_available", "vehicle_types_available")
_FREE = ("num_docks_available", "vehicle_docks_available")
_DISABLED_VEHICLES = ("num_vehicles_disabled", "num_bikes_disabled")


def is_feed(data: Any) -> bool:
    return isinstance(data, dict) and isinstance(data.get("data"), dict)


def read(feeds: Mapping[str, Any], city: CityData) -> None:
    """Files are known by what they hold, not by their names. Nothing is fetched."""
    system: Entry = {}
    for feed in feeds.values():
        system |= feed["data"] if feed["data"].keys() & {"system_id", "timezone"} else {}
    city.name = _text(system.get("name")) or city.name
    city.set_timezone(system.get("timezone"))
    notes = city.notes
    stations = _merged(feeds, "Stations", ("stations",), ("station_id",), notes)
    placed = dict(_placed(stations, notes))
    docked, parked = _vehicles(feeds, placed, notes)
    capacities = {id: _total(stations[id], _CAPACITY, id, notes) for id in placed}
    # Some feeds write 0 for each capacity that they do not know.
    zero_is_closed = any(capacities.values())
    for id, where in placed.items():
        station, capacity = stations[id], capacities[id]
        things = _total(station, _VEHICLES, id, notes)
        things = docked.get(id) if things is None else things
        seats = _seats(station, capacity if zero_is_closed else None, things, id, notes)
        if False in (_flag(station, "is_renting"), _flag(station, "is_returning")):
            notes.add("Stations that are closed for now, and are taken as open", id)
        names = _text(station.get("name")), _text(station.get("address"))
        city.points.append(GeoPoint(id, *names, *where, None, seats, things))
    city.parking += [GeoPoint(None, None, None, *at, None, None, n) for at, n in parked.items()]


def _merged(
    feeds: Mapping[str, Any],
    noun: str,
    lists: tuple[str, ...],
    ids: tuple[str, ...],
    notes: FeedNotes,
) -> dict[str, Entry]:
    """The entries of those lists by their id, each with what all files say about it."""
    merged: dict[str, Entry] = {}
    for file, feed in feeds.items():
        entries: Any = next(filter(None, map(feed["data"].get, lists)), [])
        seen = set[str]()
        for nth, given in enumerate(entries if isinstance(entries, list) else [None], 1):
            entry = given if isinstance(given, dict) else {}
            if (id := next(filter(None, map(text_in, map(entry.get, ids))), None)) is None:
                cause = f"{noun[:-1].lower()} {nth} has no {ids[0]}."
                notes.add_fault(
                    f"{noun} that have no id, and are left out", SourceLocation(file), cause
                )
            elif id in seen:
                notes.add(f"{noun} that are listed again, and whose first entry counts", id)
            else:
                seen.add(id)
                known = {key: value for key, value in entry.items() if value is not None}
                merged[id] = known | merged.get(id, {})
    return merged


def _placed(
    stations: Mapping[str, Entry], notes: FeedNotes
) -> Iterator[tuple[str, tuple[float, float]]]:
    for id, station in stations.items():
        where = position(station.get("lat"), station.get("lon")) or _middle(station)
        if where is None:
            notes.add("Stations that have no position, and are left out", id)
        elif _flag(station, "is_installed") is False:
            notes.add("Stations that are not installed, and are left out", id)
        else:
            yield id, where


def _middle(station: Entry) -> tuple[float, float] | None:
    try:
        centres, _ = shapes_in(station.get("station_area"))
    except ValueError:
        return None
    return position(centres[0][1], centres[0][0]) if centres else None


def _vehicles(
    feeds: Mapping[str, Any], stations: Mapping[str, object], notes: FeedNotes
) -> tuple[Counter[str], Counter[tuple[float, float]]]:
    """How many are listed at each station, and at each position away from the stations."""
    docked, parked = Counter[str](), Counter[tuple[float, float]]()
    listed = _merged(feeds, "Vehicles", ("vehicles", "bikes"), ("vehicle_id", "bike_id"), notes)
    for id, vehicle in listed.items():
        if _flag(vehicle, "is_disabled"):
            notes.add("Vehicles that are disabled, and are left out", id)
        elif (station := text_in(vehicle.get("station_id")) or "") in stations:
            docked[station] += 1
        elif where := position(vehicle.get("lat"), vehicle.get("lon")):
            parked[where] += 1
        else:
            notes.add("Vehicles that have no position and no known station, and are left out", id)
    return docked, parked


def _seats(
    station: Entry, capacity: int | None, things: int | None, id: str, notes: FeedNotes
) -> int | None:
    """How many vehicles a station has room for. `capacity` includes docks that are out of use."""
    free = _total(station, _FREE, id, notes)
    if capacity:
        blocked = sum(
            count_under(station, keys, id, notes) or 0
            for keys in (("num_docks_disabled",), _DISABLED_VEHICLES)
        )
        # Where a feed leaves them out of its capacity already, they are not taken off again.
        usable = max(capacity - blocked, min((free or 0) + (things or 0), capacity))
        if usable < capacity:
            notes.add("Stations with disabled docks or vehicles, which get fewer seats", id)
        return usable
    has_no_docks = (
        _flag(station, "is_virtual_station")
        or _flag(station, "is_valet_station")
        or station.get("station_area")
    )
    if has_no_docks and not free:
        notes.add("Virtual stations that give no capacity, and take any number of vehicles", id)
        return ANY_SEATS
    return capacity if free is None else free + (things or 0) or capacity


def _total(station: Entry, keys: tuple[str, ...], id: str, notes: FeedNotes) -> int | None:
    """The first number above 0 under these keys, or else 0 or None. Counts by type are added up."""
    found = None
    for key in keys:
        given = station.get(key)
        if isinstance(given, list):
            parts = [each.get("count") if isinstance(each, dict) else each for each in given]
        else:
            parts = list(given.values()) if isinstance(given, dict) else [given]
        counts = [count_under({key: part}, (key,), id, notes) for part in parts]
        if known := [count for count in counts if count is not None]:
            found = sum(known)
        if found:
            break
    return found


def _flag(entry: Entry, key: str) -> bool | None:
    """Version 1 writes 0 and 1, and some feeds write either as text."""
    words = {"true": True, "1": True, "false": False, "0": False}
    return words.get(str(entry.get(key)).casefold())


def _text(given: Any) -> str | None:
    """Version 3 has a text for each language, of which this is the first."""
    if isinstance(given, list):
        given = given[0].get("text") if given and isinstance(given[0], dict) else None
    return plain_text(text_in(given) or "") or None
