"""Small city feeds for the tests, and what importing them gives."""

import json
import tempfile
from pathlib import Path

import dwellsim
from dwellsim.importers.scenarios import import_scenario
from tests.homes import write

_DAYS = "monday,tuesday,wednesday,thursday,friday,saturday,sunday"
HEADINGS = {
    "agency": "agency_name,agency_timezone",
    "stops": "stop_id,stop_name,stop_lat,stop_lon,parent_station",
    "routes": "route_id,route_short_name",
    "trips": "route_id,service_id,trip_id",
    "stop_times": "trip_id,arrival_time,departure_time,stop_id,stop_sequence,shape_dist_traveled",
    "calendar": f"service_id,{_DAYS},start_date,end_date",
    "calendar_dates": "service_id,date,exception_type",
    "frequencies": "trip_id,start_time,end_time,headway_secs",
    "feed_info": "feed_start_date,feed_end_date",
}
#: Birch is a tenth of the way from Alder to Cedar, and Damson as far again beyond Cedar.
ROWS = {
    "agency": ["Buses,Europe/Oslo"],
    "stops": ["A,Alder,60,10", "B,Birch,60.01,10", "C,Cedar,60.1,10", "D,Damson,60.2,10"],
    "routes": ["R,1"],
    "trips": ["R,S,T"],
    "stop_times": ["T,08:00:00,08:00:00,A,1", "T,08:20:00,08:20:00,C,2"],
    "calendar": ["S,1,1,1,1,1,1,1,20260105,20261231"],
}


def gtfs(folder="feed", **changes):
    """A table is a list of rows, its whole text, or None for no file."""
    for name, rows in (ROWS | changes).items():
        if rows is not None:
            text = rows if isinstance(rows, str) else "\n".join([HEADINGS[name], *rows, ""])
            write(f"{folder}/{name}.txt", text)
    return folder


def gbfs(information=None, status=None, folder="feed", **lists):
    """Stations get the ids 1, 2, … and a position, unless they have their own."""

    def save(name, key, entries):
        write(f"{folder}/{name}.json", {"ttl": 0, "data": {key: entries}})

    if information:
        usual = ({"station_id": n, "lat": 60, "lon": 10 + n / 100} for n in range(1, 99))
        save("station_information", "stations", list(map(dict.__or__, usual, information)))
    if status:
        save("station_status", "stations", [{"station_id": n} | s for n, s in enumerate(status, 1)])
    for key, entries in lists.items():
        save(f"{key}_status", key, entries)
    return folder


class ImportedCity:
    def __init__(self, *files):
        self.written, notes = import_scenario(
            list(map(Path, files)), Path(tempfile.mkdtemp(dir="."))
        )
        self.said = " ".join(notes)
        self.scenario = dwellsim.load(self.written[0])

    def run(self, duration="24h"):
        return dwellsim.run(self.written[0], duration=duration)

    @property
    def services(self):
        file = next(file for file in self.written if file.name.endswith("timetable.json"))
        return json.loads(file.read_text())["services"]
