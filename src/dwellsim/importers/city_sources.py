"""Finds a city's data among the files, folders and archives that are given, and reads it."""

import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation, quoted, some
from dwellsim.core.garbage import collector_paused
from dwellsim.core.textfiles.json_text import parse_json
from dwellsim.core.textfiles.names import safe_name
from dwellsim.fleet.geojson import features_in, is_geojson
from dwellsim.importers import gbfs, gtfs
from dwellsim.importers.city_data import CityData, position
from dwellsim.importers.feed_files import FeedFile, FeedFolder, is_container, levels_in, on_disk
from dwellsim.importers.gtfs_tables import FILES

#: The marks of a JSON file that holds places.
_PLACES = re.compile(r'"(stations|bikes|vehicles|(Multi)?(Point|Polygon))"')
#: Many feeds serve these with no ending, and they are saved so.
_GBFS_FILES = (
    *("station_information", "station_status", "system_information"),
    *("free_bike_status", "vehicle_status"),
)
_SNIFFED = 65_536
_LATITUDES = re.compile(r'"lat"\s*:\s*"?([-\d.]+)')


def read_city(paths: Sequence[Path]) -> CityData:
    """Raises InputError only if the data has no usable place, or is not clearly one city's."""
    city, home = CityData(safe_name(paths[0].resolve().stem)), str(paths[0])
    with ExitStack() as archives:
        named = [on_disk(path) for path in paths if not is_container(path)]
        files = named + [
            file for path in paths if is_container(path) for file in _found_in(path, archives, city)
        ]
        is_timetable = any(file.name in FILES for file in files)
        if is_timetable:  # whose further files, such as transfers.txt, are not needed
            others = [f for f in files if not f.name.endswith((".txt", "locations.geojson"))]
        else:
            others = files
        if feeds := _read_json(others, named, city):
            gbfs.read(feeds, city)
        elif not is_timetable:
            city.set_timezone(None)
        if is_timetable:
            if city.points or city.parking:
                raise InputError.at(home, "import a timetable and stations apart.")
            with collector_paused():
                gtfs.read(files, home, city)
    if not city.points and not city.parking:
        if city.notes.first_fault:
            raise InputError([city.notes.first_fault])
        message = "this holds no places. Give a file with points too."
        if feeds:
            message = "no station or vehicle in use has a position. Save station_information.json"
            message += " too, and give the folder."
        raise InputError.at(home, " ".join([message, *city.notes.sentences()]))
    return city


def _is_json(file: FeedFile) -> bool:
    return file.name.endswith((".json", ".geojson")) or file.name in _GBFS_FILES


def _found_in(path: Path, archives: ExitStack, city: CityData) -> list[FeedFile]:
    """The files of the topmost folder that has places, with the JSON of the folders above it."""
    passed: list[FeedFolder] = []
    for level in levels_in(path, archives):
        if folders := [folder for folder in level if any(map(_holds_places, folder.files))]:
            chosen = _one_of(folders, str(path), city)
            above = [each for each in passed if Path(chosen.path).is_relative_to(each.path)]
            return _data_in([file for folder in (chosen, *above) for file in folder.files])
        passed += level
    # Streets alone, or a feed that lacks its stops, of which the reader will say more.
    if files := next(filter(None, (_data_in(folder.files) for folder in passed)), None):
        return files
    advice = "If it holds a home's log, name its files. Unpack an archive first."
    raise InputError.at(str(path), f"this holds no GBFS, GTFS or GeoJSON files. {advice}")


def _data_in(files: Sequence[FeedFile]) -> list[FeedFile]:
    tables = [file for file in files if file.name in FILES]
    is_timetable = any(file.name in ("stops.txt", "stop_times.txt") for file in tables)
    return tables if is_timetable else list(filter(_is_json, files))


def _holds_places(file: FeedFile) -> bool:
    return file.name == "stops.txt" or bool(_PLACES.search(_json_start(file)))


def _json_start(file: FeedFile) -> str:
    """Empty if it is no JSON file, or cannot be read, which its reader will say."""
    if _is_json(file):
        with suppress(InputError), file.text() as stream:
            return stream.read(_SNIFFED)
    return ""


def _one_of(folders: Sequence[FeedFolder], home: str, city: CityData) -> FeedFolder:
    """GBFS up to version 2 has a folder for each language, all with the same positions."""
    if len(folders) == 1:
        return folders[0]
    names = [str(Path(folder.path).relative_to(home)) for folder in folders]
    first, *others = (
        {lat for file in folder.files for lat in _LATITUDES.findall(_json_start(file))[:3]}
        for folder in folders
    )
    if not all(first & other for other in others):
        advice = "Give one of them" if Path(home).is_dir() else "Unpack it, and give one of them"
        listed = some(list(map(quoted, names)), 5)
        raise InputError.at(home, f"this holds several feeds: {listed}. {advice}.")
    nth = next((n for n, name in enumerate(names) if Path(name).name == "en"), 0)
    city.assumed.append(f"{len(names)} folders hold this feed, and {quoted(names[nth])} is read.")
    return folders[nth]


def _read_json(
    files: Sequence[FeedFile], named: Sequence[FeedFile], city: CityData
) -> dict[str, Any]:
    """Add the GeoJSON to the city, and return the GBFS files' data by their paths."""
    feeds: dict[str, Any] = {}
    faults: list[tuple[FeedFile, InputError]] = []
    for file in files:
        try:
            data = _parsed(file)
            if gbfs.is_feed(data) and not is_geojson(data):
                feeds[file.path] = data
            elif is_geojson(data):
                _add_layer(data, file.path, city)
            elif file in named or file.name.startswith("station_"):
                raise InputError.at(
                    SourceLocation(file.path, 1), "this is neither GBFS nor GeoJSON."
                )
        except InputError as error:
            faults.append((file, error))
    for file, fault in faults:
        # A feed's further files are often saved empty, or as a server's error page.
        is_needed = file.name.endswith(".geojson") or Path(file.name).stem == "station_information"
        is_optional = _is_json(file) and not is_needed
        if not is_optional or (file in named and not feeds) or file.size > limits.FILE_BYTES:
            raise fault
        city.notes.add_fault("Files that cannot be read, and are left out", *fault.problems[0])
    return feeds


def _parsed(file: FeedFile) -> Any:
    if file.size > limits.FILE_BYTES:
        size = limits.FILE_BYTES // 1_000_000
        raise InputError.at(file.path, f"this file is larger than the limit of {size} MB.")
    with file.text() as stream:
        text = stream.read(limits.FILE_BYTES)
    return parse_json(text, file.path)


def _add_layer(data: Any, file: str, city: CityData) -> None:
    layer = features_in(data, file, city.notes)
    for point in layer.points:
        if position(point.latitude, point.longitude):
            city.points.append(point)
        else:
            city.notes.add("Features that have no position, and are left out", point.name or "0, 0")
    city.lines += [line.tolist() for line in layer.lines]
