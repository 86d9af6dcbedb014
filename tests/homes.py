"""Small scenarios for the tests, and short ways to run them."""

import json
import re
from pathlib import Path

import pytest

import dwellsim
from dwellsim.messages.tables import TABLES

FLAT = """\
plan:
  tile: 0.5
  rooms:
    living: {rect: [0, 0, 5, 4]}
    bath: {rect: [5, 0, 2, 4]}
  doors:
    bath_door: {at: [5, 1]}
  objects:
    bed: {rect: [0, 0, 2, 1], interact: top}
    fridge: {rect: [4.5, 3.5, 0.5, 0.5]}
    shower: {rect: [6.5, 3, 0.5, 1]}
sensors:
  M1: {type: presence, room: bath}
  tv: {type: television, at: [2, 3.9]}
people:
  ada: {speed: 1, at: bed, script: ada.ail}
"""


HOME = """\
plan:
  rooms:
    living: {rect: [0, 0, 5, 4]}
    bath: {rect: [5, 0, 2, 4]}
  doors:
    bath_door: {at: [5, 1]}
    way_out: {at: [0, 2.5]}
  windows:
    pane: {at: [3, 0]}
  objects:
    bed: {rect: [0, 0, 2, 1], interact: top}
    fridge: {rect: [4.5, 3.5, 0.5, 0.5]}
    stove: {rect: [3, 3.5, 0.5, 0.5], power: 1500}
    shower: {rect: [6.5, 3, 0.5, 1], water: 9}
    toilet: {rect: [6.5, 0, 0.5, 0.5]}
sensors:
  pir: {type: motion, room: living}
  front: {type: contact, door: way_out}
  shower_meter: {type: water, object: shower}
  stove_meter: {type: power, object: "stove"}
people:
  ada: {at: bed, script: ada.ail}
"""


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=1)
    path.write_text(text, encoding="utf-8", newline="")
    return path


def flat(script="wait(1);", text=FLAT):
    write("ada.ail", script)
    return write("home.yaml", text)


def corridor(script, sensors=None, length=10, **people):
    """A row of 1 m tiles. Ada starts on tile 0, and a step takes her one second."""
    people = {"ada": {"tile": [0, 0], "script": script}} | people
    plan = {"tile": 1, "map": "." * length}
    return write("corridor.json", {"plan": plan, "sensors": sensors or {}, "people": people})


def tiles(*columns):
    return [[column, 0] for column in columns]


def linac_plan(picture, **more):
    """A plan in Linac's format. In the picture, # is a wall and A is the agent."""
    rows = picture.split()
    marks = [(mark, {"x": x, "y": y}) for y, row in enumerate(rows) for x, mark in enumerate(row)]
    plan = {
        "tileSideLength": 1,
        "width": len(rows[0]),
        "height": len(rows),
        "walls": [tile for mark, tile in marks if mark == "#"],
        "agents": [{"id": m, "initialPosition": tile, "speed": 1} for m, tile in marks if m == "A"],
    }
    return write("floorplan.json", plan | more)


def linac_sensor(name, kind, physical, interact, **more):
    physical, interact = ([{"x": x, "y": y} for x, y in area] for area in (physical, interact))
    areas = {"physicalArea": physical, "interactArea": interact}
    return {"name": name, "type": f"entities.library.{kind}", **areas, **more}


def rows(run, table, *columns, **where):
    """Tuples, or single values, with times as seconds from the start."""
    found = []
    for row in run.table(table).to_pylist():
        row["time"] = round(row["time"].timestamp() - run.start.timestamp(), 6)
        if all(row[column] == value for column, value in where.items()):
            found.append(tuple(row[c] for c in columns) if len(columns) > 1 else row[columns[0]])
    return found


def spans(run, table="activities"):
    """(name, start, end) in seconds from the start, the earliest and outermost first."""
    name, origin = "kind" if table == "incidents" else "activity", run.start.timestamp()
    found = [
        (
            row[name],
            *(round(row[key].timestamp() - origin, 6) for key in ("start_time", "end_time")),
        )
        for row in run.table(table).to_pylist()
    ]
    return sorted(found, key=lambda span: (span[1], -span[2]))


def problems(scenario, **options):
    with pytest.raises(dwellsim.InputError) as caught:
        dwellsim.load(scenario, **options)
    return str(caught.value).splitlines()


def seconds(run, query):
    """Tuples, or single values, of a query in which t(column) is seconds from the start."""
    origin = round(run.start.timestamp() * 1e6)
    query = re.sub(r"\bt\(([\w.]+)\)", rf"((epoch_us(\1) - {origin}) / 1e6)", query)
    found = list(zip(*(column.to_pylist() for column in run.sql(query).columns), strict=True))
    return [row[0] if len(row) == 1 else row for row in found]


def one(run, query):
    [row] = seconds(run, query)
    return row


def simulate(scenario, **options):
    return dwellsim.run(write("scenario.json", scenario), **options)


def all_rows(run):
    return {name: seconds(run, f"FROM {name} ORDER BY ALL") for name in TABLES}


def sorted_signals(run):
    return run.signals.sort_by([(key, "ascending") for key in ("time", "model", "port")])


def same_tables(first, second):
    tables = ("readings", "positions", "activities")
    same = all(first.table(name).equals(second.table(name)) for name in tables)
    same = same and sorted_signals(first) == sorted_signals(second)
    return same and sorted(spans(first, "incidents")) == sorted(spans(second, "incidents"))
