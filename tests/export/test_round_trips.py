"""What is exported is read back as it was: by us, and by the rules of its standard."""

import json
from datetime import datetime

import jsonschema
import pm4py
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dwellsim
from dwellsim.core.textfiles.formulas import escape_formula, unescape_formula
from dwellsim.export.formats import export
from dwellsim.runs.logs.importing import import_logs
from dwellsim.study.evidence.motion import motion_events
from tests.homes import write

pytestmark = pytest.mark.filterwarnings("ignore:::pm4py")

LOST = """
duration: 1h
timezone: Europe/Copenhagen
plan: {rooms: {hall: {rect: [0, 0, 4, 3]}}}
sensors:
  pir: {type: motion, room: hall, faults: [{type: clock_skew, size: -90}]}
  "-cold": {type: temperature, room: hall, faults: [{type: bias, size: -30}]}
  "'=x": {type: proximity, room: hall, period: 5min}
  "ON": {type: floor, room: hall, period: 5min}
  PIR: {type: water}
people: {"@ada": {script: 'activity("TV ON") { wander(30min); } activity("2") { wander(30min); }'}}
radios:
  hub: {type: 802.15.4, hub: true, at: [1, 1], outages: [{at: 10min, lasts: 40min}]}
  mote: {type: 802.15.4, sensors: all}
"""
ALL_ROWS = "FROM readings ORDER BY ALL"
HEADING = "time,sensor,seq,property,value,text,cause,activity,step,reported,received\n"


@pytest.fixture(scope="module")
def lossy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lossy")
    return dwellsim.run(write(folder / "lost.yaml", LOST), out=folder / "run")


def back_from(run, format):
    return import_logs([export(run, format, "out")], "back", timezone=run.timezone)


def test_csv_gives_back_every_column_of_every_reading(lossy):
    odd = "received IS NULL", "received > time", "reported != time", "value < 0", "cause NOT NULL"
    assert all(lossy.sql(f"FROM readings WHERE {each}").num_rows for each in odd)
    back = back_from(lossy, "csv")
    assert back.sql(ALL_ROWS) == lossy.sql(ALL_ROWS)
    assert back.summary["sensors"] == lossy.summary["sensors"]
    assert set(back.activities["activity"].to_pylist()) == {"TV ON", "2"}
    for name, about in lossy.sensors.items():
        assert back.sensors[name]["type"] == about["type"]


def test_what_was_lost_stays_out_of_measures_and_exports_after_a_round_trip(lossy):
    back = back_from(lossy, "csv")
    arrived = lossy.readings.num_rows - lossy.readings["received"].null_count
    assert len(export(back, "casas", "back.txt").read_text().splitlines()) == arrived
    events = lossy.sql(
        "FROM readings WHERE received NOT NULL AND sensor NOT IN ('-cold', 'PIR') "
        "AND property != 'proximity'"
    )
    assert len(motion_events(back).on) == len(motion_events(lossy).on) == events.num_rows


def test_casas_gives_back_negative_numbers_and_guarded_names(lossy):
    query = "SELECT value FROM readings WHERE sensor = '-cold' AND received NOT NULL ORDER BY time"
    assert back_from(lossy, "casas").sql(query) == lossy.sql(query)
    assert lossy.sql(query)["value"][0].as_py() < 0


@pytest.mark.parametrize("text", ["-5", "12 kg", "on", "null", "'=1+1", "''@x"])
def test_text_in_our_csv_stays_that_text_and_a_gap_in_seq_stays(text):
    time = "2025-03-04 06:00:00+00"
    row = f"{time},s,7,word,,{text},,,,{time},\n"
    run = import_logs([write("in.csv", HEADING + row)], "run")
    truth = f"{HEADING[:-1]},category,anomaly,drift,fault,incidents\n{row[:-1]},,,,,\n"
    assert export(run, "csv", "out.csv").read_text() == truth


def test_exports_of_two_runs_are_numbered_afresh():
    rows = (f"{t},s,0,power,1,,,,,{t},{t}\n" for t in ("2025-03-04 06:00", "2025-03-04 07:00"))
    run = import_logs([write("in.csv", HEADING + "".join(rows))], "run")
    assert run.readings["seq"].to_pylist() == [0, 1] and "afresh" in run.summary["notes"][-1]


def test_a_column_of_another_program_named_received_loses_no_reading():
    text = (
        "time,sensor,value,received,seq\n2025-03-04 06:00,M1,ON,,9\n2025-03-04 06:01,M1,OFF,yes,9"
    )
    run = import_logs([write("in.csv", text)], "run")
    assert run.readings["received"] == run.readings["time"] and run.readings.num_rows == 2


@given(st.text("'=+-@\t1e.x", max_size=5))
def test_the_guard_against_formulas_can_be_undone(text):
    assert unescape_formula(escape_formula(text)) == text and not escape_formula(text).startswith(
        ("=", "+", "@", "\t")
    )


def record(**fields):
    """The JSON Schema of an object with just these keys."""
    parts = {key: {"type": "string"} if part is str else part for key, part in fields.items()}
    return {"type": "object", "properties": parts, "required": [*fields]}


def list_of(**fields):
    return {"type": "array", "items": record(**fields)}


#: What section 8.2 of the OCEL 2.0 specification asks of the keys that we write.
TYPES = list_of(name=str, attributes=list_of(name=str, type=str))
OCEL = record(
    eventTypes=TYPES,
    objectTypes=TYPES,
    objects=list_of(
        id=str,
        type=str,
        attributes=list_of(name=str, value=str, time=str),
        relationships=list_of(objectId=str, qualifier=str),
    ),
    events=list_of(
        id=str,
        type=str,
        time=str,
        attributes=list_of(name=str, value=str),
        relationships=list_of(objectId=str, qualifier=str),
    ),
)


def test_ocel_follows_the_schema_of_its_standard_and_pm4py_gets_the_types(lossy):
    file = export(lossy, "ocel", "log.json")
    log = json.loads(file.read_text())
    jsonschema.validate(log, OCEL)
    entries = log["events"] + log["objects"]
    tied = {tie["objectId"] for entry in entries for tie in entry["relationships"]}
    assert tied <= {each["id"] for each in log["objects"]}
    declared = {a["name"]: a["type"] for each in log["eventTypes"] for a in each["attributes"]}
    assert [declared[name] for name in ("end", "depth", "temperature", "motion")] == [
        *("time", "integer", "float", "string")
    ]
    events = pm4py.read_ocel2_json(str(file)).events
    cold = lossy.sql("FROM readings WHERE sensor = '-cold' AND received NOT NULL ORDER BY time")
    assert events["temperature"].dropna().tolist() == cold["value"].to_pylist()
    assert events["depth"].dropna().tolist() == [0, 0]
    assert all(isinstance(end, datetime) for end in events["end"].dropna())


def test_in_ocel_a_missing_value_is_left_out_and_mixed_values_are_strings():
    said = "T1,20.5", "T1,unavailable", "x,3", "x,heat"
    text = "".join(f"2025-03-04 06:0{n},{row}\n" for n, row in enumerate(said))
    log = json.loads(export(import_logs([write("in", text)], "run"), "ocel", "o").read_text())
    values = [[each["value"] for each in event["attributes"]] for event in log["events"]]
    assert values == [["20.5"], [], ["3.0"], ["heat"]]
    assert [each["attributes"][0]["type"] for each in log["eventTypes"]] == ["float", "string"]


def test_in_xes_an_activity_that_takes_no_time_starts_before_it_completes():
    run = import_logs([write("in", "2025-03-04 06:00,M1,ON,Sleep\n")], "run")
    log = pm4py.read_xes(str(export(run, "xes", "log.xes")))
    assert log["lifecycle:transition"].tolist() == ["start", "complete"]
