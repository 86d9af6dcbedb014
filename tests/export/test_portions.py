"""Exports are made a portion at a time, from whole columns. Python and DuckDB give the answers."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.core.errors import RunError
from dwellsim.core.textfiles.formulas import escape_formula
from dwellsim.export import text_columns
from dwellsim.export.text_tables import write_csv
from dwellsim.runs.queries import connected

FORMATS = ("csv", "jsonl", "casas", "windows", "xes", "features")
quick = settings(max_examples=40, deadline=None, derandomize=True)


@quick
@given(st.lists(st.floats(allow_nan=False) | st.integers(-(10**17), 10**17).map(float)))
def test_numbers_are_written_as_python_writes_them(values):
    written = text_columns.number_texts(np.array(values, float), ".0").text()
    assert written.to_pylist() == list(map(repr, values))


@quick
@given(st.lists(st.text("=-+@'\",\\\t\r\n\0 1é", max_size=4), min_size=1))
def test_words_come_back_from_csv_and_json(words):
    cells = text_columns.csv_cells(pa.array(words)).to_pylist()
    (read,) = csv.reader(io.StringIO(",".join([*cells, "end"]), newline=""))
    assert read[:-1] == list(map(escape_formula, words))
    assert list(map(json.loads, text_columns.json_strings(pa.array(words)).to_pylist())) == words


@quick
@given(st.integers(1, 4), st.lists(st.floats(0, 2_000), min_size=1))
def test_rounded_numbers_are_written_as_python_writes_them(places, values):
    rounded = np.round(values, places)
    written = text_columns.joined(text_columns.decimal_texts(rounded, places))
    assert written.to_pylist() == list(map(repr, rounded.tolist()))


def test_local_times_follow_a_clock_that_changes_within_an_hour():
    zone, start = ZoneInfo("America/St_Johns"), datetime(2005, 10, 30, 1, tzinfo=UTC)
    moments = [start + timedelta(seconds=30 * n) for n in range(400)]  # it goes back at 02:31 UTC
    unix = np.array([round(each.timestamp() * 1e6) for each in moments])
    written = text_columns.clock_texts(text_columns.local_times(unix, zone)).to_pylist()
    assert written == [f"{each.astimezone(zone):%Y-%m-%d %H:%M:%S.%f}" for each in moments]


@pytest.fixture
def run(tmp_path):
    return dwellsim.run("apartment", duration="9h", out=tmp_path / "run")


def scattered(run, parts):
    """The same run, with its readings shuffled over parts that overlap in time."""
    rows = run.readings.sort_by("time")
    order = np.argsort(np.arange(len(rows)) + np.random.default_rng(1).normal(0, 30, len(rows)))
    for number, own in enumerate(np.array_split(order, parts)):
        pq.write_table(rows.take(own), run.path / "readings" / f"part-{number:08d}.parquet")
    run.info["parts"]["readings"] = parts
    return run


def test_the_files_are_the_same_however_the_readings_are_stored(run, tmp_path, monkeypatch):
    def exported(format, name):
        options = {"events": "both"} if format == "xes" else {}
        return run.export(format, tmp_path / name, **options).read_bytes()

    whole = [exported(format, format) for format in FORMATS]
    monkeypatch.setattr("dwellsim.export.ordered_readings._ROWS_AT_ONCE", 37)
    monkeypatch.setattr("dwellsim.export.windows._CELLS_AT_ONCE", 5_000)
    monkeypatch.setattr("dwellsim.export.xes._EVENTS_AT_ONCE", 101)
    monkeypatch.setattr("dwellsim.export.xes._SORTED_AT_ONCE", 400)
    monkeypatch.setattr("dwellsim.export.features._ROWS_AT_ONCE", 300)
    run = scattered(run, 9)
    assert [exported(format, f"{format}2") for format in FORMATS] == whole
    monkeypatch.setattr("dwellsim.export.time_stretches._CODE_BYTES", 0)  # as for a fleet
    assert [exported(format, f"{format}3") for format in FORMATS[:4]] == whole[:4]


def test_csv_has_the_readings_as_duckdb_sorts_and_writes_them(run, tmp_path):
    expected = io.StringIO()
    with connected(scattered(run, 5)) as database:
        write_csv(database.sql("FROM readings ORDER BY time, sensor, seq, property"), expected)
    wanted = list(csv.DictReader(expected.getvalue().splitlines()))
    found = csv.DictReader(run.export("csv", tmp_path / "out").read_text().splitlines())
    assert len(wanted) > 500
    assert [{name: row[name] for name in wanted[0]} for row in found] == wanted


def test_a_part_that_fails_within_a_query_gives_our_own_error(run, tmp_path):
    part = run.parts("activities")[0]
    (run.path / "activities" / "part-00000001.parquet").write_bytes(part.read_bytes()[:-100])
    run.info["parts"]["activities"] = 2
    with pytest.raises(RunError, match="part-00000001"):
        run.export("xes", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_damaged_part_is_named_and_nothing_is_written(run, tmp_path):
    part = run.parts("readings")[-1]
    part.write_bytes(part.read_bytes()[:-100])
    with pytest.raises(RunError, match=part.name):
        run.export("csv", tmp_path / "out")
    assert not (tmp_path / "out").exists()
