"""Each reader of users' files, with a small clean file and what that says."""

import json
import tempfile
import zipfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import dwellsim
from dwellsim.core.errors import Problems
from dwellsim.core.specs.base import checked
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.fleet.routes import read_timetable
from dwellsim.importers.scenarios import import_scenario
from dwellsim.live.access import BrokerAddress, password_for
from dwellsim.retrieval.scoring import score
from dwellsim.retrieval.topics import SearchTopics
from dwellsim.runs.board_logs import import_board_logs, is_board_log
from dwellsim.runs.logs import read_logs
from dwellsim.world.recordings import Recording
from tests.homes import write
from tests.scenario.homes import corners, piece, room, shell

CALENDAR = Calendar(datetime(2025, 3, 4, 6, tzinfo=ZoneInfo("Europe/Copenhagen")))


class Reader(NamedTuple):
    file: str
    text: str
    read: Callable[[Path], object]
    #: What the result must hold, as text.
    says: str


def _imported(*files):
    written, _ = import_scenario(files, Path(tempfile.mkdtemp(dir=".")))
    texts = "\n".join(file.read_text(encoding="utf-8") for file in written)
    return texts.encode("ascii", "backslashreplace").decode("unicode_escape")


def _zipped(file, name, others):
    with zipfile.ZipFile(file.with_name(name), "w") as archive:
        for other, text in (others | {file.name: file.read_bytes()}).items():
            archive.writestr(other, text)
    return _imported(file.with_name(name))


def _scenario(file):
    scenario = dwellsim.load(file)
    return scenario.spec.plan, scenario.spec.start, [(p.name, p.size) for p in scenario.people]


def _script(file):
    scenario = dwellsim.load(write("flat.yaml", _YAML), script=file)
    return scenario.people[0].size


def _log(file):
    log = read_logs([file])
    lost = [note for note in log.notes if note.startswith("Rows that cannot")]
    return log.readings.to_pylist(), log.activities.to_pylist(), lost


def _with_log(file):
    log = read_logs([write("log.csv", _LOG), file])
    return log.places, log.sensors, log.activities.to_pylist()


def _board(file):
    is_board_log(file)
    return import_board_logs([file], Path(tempfile.mkdtemp(dir="."))).signals.to_pylist()


def _ranking(file):
    return score(write("judged/qrels.trec", "t1 0 VT2 1\n").parent, file)


def _series(file):
    return Recording(read_text(file), str(file), CALENDAR).series("Küche")


def _feed(name):
    return Reader(name, GTFS[name], lambda file: _zipped(file, "feed.zip", GTFS), _SERVICE)


def _linac(file):
    return _imported(write("plan.json", _PLAN), file)


def _document(file):
    document = Document(read_text(file), str(file))
    return document.data, Problems(document.locate)


def _json(data):
    return json.dumps(data, indent=1, ensure_ascii=False)


_YAML = """\
name: flat
start: 2025-03-14 06:00
plan:
  rooms:
    Küche: {rect: [0, 0, 2.5, 2]}
people:
  Zoë:
    at: Küche
    script: |
      goto(Küche);
      wait(2.5);
"""
_AIL = "// Café\nmacro(thé, t) {\n  wait(t);\n}\ngoto(Küche);\nrepeat(2) { thé(1.5); }\n"
_PLAN = {"tileSideLength": 0.5, "width": 3, "height": 2, "walls": [{"x": 1, "y": 1}]}
_PLAN |= {"agents": [{"id": "Zoë", "initialPosition": {"x": 0, "y": 0}, "speed": 1.5}]}
_ROWS = [
    "2025-03-04 06:00:30,Küche,ON,Thé begin",
    "2025-03-04 06:01:30,T1,20.5,",
    "2025-03-14 18:00:30,Küche,OFF,Thé end",
    "2025-03-14 18:01:30,T1,-3.125,",
]
_LOG = "\n".join(_ROWS) + "\n"
_INTERVALS = """\
2025-03-04 06:00:30,2025-03-04 06:01:30,Frigo,Magnetic,Küche
2025-03-14 18:00:30,2025-03-14 18:01:30,Bed,Pressure,Bedroom
"""
_BOARD = """\
@dwellsim {"node":"küche","scenario":"s","timezone":"UTC","start":"2025-03-04T06:00:00","seed":1}
@dwellsim [1000000,"m","p",1.5,null]
"""
_SERIES = "time,Küche,T2\n2025-03-04 06:00:30,20.5,1\n2025-03-14 18:00:00,-3.125,2\n"
_DAYS = "monday,tuesday,wednesday,thursday,friday,saturday,sunday"
GTFS = {
    "stops.txt": "stop_id,stop_name,stop_lat,stop_lon\nA,Città,45.125,9.5\n007,Cima,45.02,9.25\n",
    "trips.txt": "route_id,service_id,trip_id\nR,S,T\n",
    "calendar.txt": f"service_id,{_DAYS},start_date,end_date\n"
    "S,1,0,0,0,1,0,0,2025-03-03,2025-03-31\n",
    "stop_times.txt": "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n"
    "T,13:10:00,13:10:00,007,10\nT,12:50:00,12:50:00,A,1\n",
}
_SERVICE = '"stops":["A","007"],"arrive":[0,1200],"days":["mon","fri"],"starts":[46200]'
_STATION = {"station_id": "1", "name": "Città", "lat": 45.125, "lon": 9.5, "capacity": 4}
_POINT = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [9.5, 45.125]}}
_POINT |= {"properties": {"name": "Città", "capacity": 4}}
_TIMETABLE = {"route": "Città", "stops": ["A", "B"], "arrive": [0, 60], "starts": [3600]}
_HOME = shell(0, 0, 400, 300) + room("Küche", corners(5, 5, 395, 295)) + piece("door", 200, 0)

TABLES = {
    "CASAS log": Reader("log.csv", _LOG, _log, "-3.125"),
    "CSV log": Reader("log.csv", f"time,sensor,value,activity\n{_LOG}", _log, "'Thé'"),
    "two names": Reader("data", _LOG.replace("30,", "30,Hall,"), _log, "-3.125"),
    "intervals": Reader("sensors.csv", _INTERVALS, _log, "'OPEN'"),
    "headed intervals": Reader(
        "s.csv", f"start,end,sensor,type,room\n{_INTERVALS}", _log, "'OPEN'"
    ),
    "a column for each sensor": Reader("t.csv", _SERIES.replace("time", "Zeit"), _log, "-3.125"),
    "ARAS": Reader("DAY_1.txt", "0,0,0,0,0,11,2\n0,1,0,0,0,11,3\n", _log, "'ON'"),
    "table of sensors": Reader("r.csv", "sensor_id,room\nT1,Café\n", _with_log, "'Café'"),
    "table of labels": Reader("l.csv", "label,category\nThé,meal\n", _with_log, "'meal'"),
    "series": Reader("t.csv", _SERIES, _series, "[(30000000, 20.5), (907200000000, -3.125)]"),
    "ranking": Reader("r.txt", "t1,Q0,VT1,1,2.5,é\nt1,Q0,VT2,2,1.125,é\n", _ranking, "'RR': 0.5"),
    **{f"GTFS {name}": _feed(name) for name in GTFS},
}
READERS = TABLES | {
    "YAML scenario": Reader("s.yaml", _YAML, _scenario, "(0.0, 0.0, 2.5, 2.0)"),
    "JSON scenario": Reader(
        "s.json", _json({"plan": {"rooms": {"Küche": {"rect": [0, 0, 2, 2]}}}}), _scenario, "Küche"
    ),
    "AIL": Reader("s.ail", _AIL, _script, "waiting=3000000"),
    "Linac plan": Reader("p.json", _json(_PLAN), _imported, "Zoë: {"),
    "Linac script": Reader("s.json", _json({"input": _AIL}), _script, "waiting=3000000"),
    "Linac settings": Reader(
        "s.json", _json({"clock": "2020-02-03T04:05:06"}), _linac, "2020-02-03 04:05:06"
    ),
    "Sweet Home 3D": Reader(
        "Home.xml",
        f"<?xml version='1.0'?>\n<home>\n{_HOME}</home>\n",
        lambda file: _zipped(file, "flat.sh3d", {}),
        "küche: {rect: [0, 0, 4, 3]}",
    ),
    "board log": Reader("node.log", _BOARD, _board, "'value': 1.5"),
    "GBFS": Reader(
        "s.json", _json({"ttl": 0, "data": {"stations": [_STATION]}}), _imported, "Città"
    ),
    "GeoJSON": Reader("s.geojson", _json(_POINT), _imported, "[9.5,45.125]"),
    "timetable": Reader(
        "t.json",
        _json({"services": [_TIMETABLE]}),
        lambda file: read_timetable(read_text(file), str(file)).services[0].starts,
        "[3600]",
    ),
    "topics": Reader(
        "t.yaml",
        "topics:\n  bikes:\n    text: a free bicycle\n    free_seats: 2\n",
        lambda file: checked(SearchTopics, *_document(file)),
        "free_seats=2",
    ),
    "password": Reader(
        "secret.txt",
        "open sesame\n",
        lambda file: [password_for(BrokerAddress.parse("mqtt://ada@127.0.0.1"), file)],
        "['open sesame']",
    ),
}
