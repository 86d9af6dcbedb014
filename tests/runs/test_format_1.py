"""A scenario, its run folder and a batch, as version 0.1.0 saved them. Never make them anew."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dwellsim
from dwellsim.export.formats import FORMATS, export
from dwellsim.export.report import report
from dwellsim.messages.tables import TABLES
from dwellsim.runs.queries import connected
from dwellsim.study.batch.folder import open_batch
from tests.homes import one, seconds, spans
from tests.servers import Server

KEPT = Path(__file__).with_name("format_1")
ROWS = {"readings": 32, "positions": 51, "activities": 7, "incidents": 7, "signals": 325}
ROWS |= {"packets": 18, "links": 10, "news": 2, "things": 5, "entities": 23}


@pytest.fixture
def run():
    return dwellsim.open_run(shutil.copytree(KEPT / "run", "my runs/café 1"))


def test_the_folder_opens_with_all_its_rows(run):
    assert (run.name, run.seed, run.complete, run.info["format"]) == ("café", 7, True, 1)
    assert f"{run.start} to {run.end}" == "2025-03-30 01:58:00+01:00 to 2025-03-30 03:02:00+02:00"
    assert {"pir", "air", "bike1.battery"} <= run.sensors.keys()
    for name in TABLES:
        assert run.table(name).num_rows == ROWS.get(name, 0), name
        assert one(run, f"SELECT count(*) FROM {name}") == ROWS.get(name, 0), name


def test_its_tables_have_every_column_that_a_new_run_has(run):
    """A version that adds a column must supply it, empty, for folders that lack it."""
    for name, table in TABLES.items():
        wanted = list(table.types)
        assert run.table(name).column_names == run.sql(f"FROM {name}").column_names == wanted


@pytest.mark.parametrize("confined", [False, True])
def test_the_columns_that_came_later_are_empty(run, confined):
    query = """SELECT (SELECT (count(*), count(room)) FROM positions),
        (SELECT (count(*), count(category)) FROM activities)"""
    with connected(run, confined) as database:
        assert database.sql(query).fetchall() == [((51, 0), (7, 0))]
    assert (run.positions["room"].null_count, run.activities["category"].null_count) == (51, 7)
    assert one(run, "SELECT count(*), max(hops + 1) FROM packets") == (18, None)


def test_a_plug_ins_table_keeps_a_name_that_is_now_ours(run):
    info = run.info | {"tables": {"people": {"badge": "text"}}}
    info["parts"]["people"] = info["summary"]["rows"]["people"] = 1
    (run.path / "run.json").write_text(json.dumps(info))
    (run.path / "people").mkdir()
    pq.write_table(pa.table({"badge": ["b-17"]}), run.path / "people/part-00000000.parquet")
    run = dwellsim.open_run(run.path)
    assert run.people.to_pylist() == run.sql("FROM people").to_pylist() == [{"badge": "b-17"}]
    assert "b-17" in report(run).read_text(encoding="utf-8")
    assert all(export(run, format, format).is_file() for format in FORMATS)


@pytest.mark.parametrize("confined", [False, True])
@pytest.mark.parametrize("resumed", [False, True])
def test_the_batch_opens_also_if_it_was_resumed_after_an_upgrade(confined, resumed):
    folder = shutil.copytree(KEPT / "batch", Path("batch"))
    if resumed:
        second = folder / "runs/00001"
        new = dwellsim.run(second)
        for table in ("activities", "positions"):
            pq.write_table(new.table(table), second / table / "part-00000000.parquet")
    with open_batch(folder).connected(confined) as database:
        rows = database.sql("SELECT run, activity, category FROM activities ORDER BY 1").fetchall()
        assert rows == [(0, "read", None), (1, "read", "leisure" if resumed else None)]
        rows = database.sql("SELECT DISTINCT room, parameter_room FROM positions").fetchall()
        assert set(rows) == {(None, 5), ("hall" if resumed else None, 5)}
        for table in ("sensors", "people", "days"):
            assert database.sql(f"SELECT run FROM {table}").fetchall() == []
    assert open_batch(folder).report().is_file()


def test_the_studio_shows_the_folder_and_answers_sql_on_it(tmp_path):
    shutil.copytree(KEPT / "run", tmp_path / "runs/old-1")
    with Server(tmp_path) as server:
        assert "ada" in server.get("runs/old-1/frame", at=10)["people"]["name"]
        sql = "SELECT count(*), count(category), count(role) FROM activities "
        answer = server.post("runs/old-1/sql", sql=f"{sql} LEFT JOIN people USING (agent)")
        assert answer["rows"] == [["7", "0", "0"]]


def test_its_rows_say_what_its_scenario_asked_for(run):
    assert spans(run)[0] == ("rest", 0, 30)
    assert seconds(run, "SELECT t(time) FROM readings WHERE sensor = 'air' ORDER BY 1") == [
        0,
        60,
        120,
        180,
    ]
    assert ("dropout", 180, 210) in spans(run, "incidents")


@pytest.mark.parametrize("format", FORMATS)
def test_it_is_exported(run, format):
    text = export(run, format, "exported").read_text(encoding="utf-8")
    assert {"xes": "leisure", "ocel": "leisure", "features": "label"}.get(format, "pir") in text


def test_it_is_reported(run):
    page = report(run).read_text(encoding="utf-8")
    assert "café" in page and page.count("<img") >= 5


@pytest.mark.parametrize("folder", ["scenario", "run"])
def test_the_scenario_runs_as_written_and_as_the_run_stored_it(folder):
    again = dwellsim.run(KEPT / folder)
    assert (again.name, again.seed, again.summary["simulated_s"]) == ("café", 7, 240)
    assert all(again.table(name).num_rows for name in ROWS)
    assert spans(again)[0] == ("rest", 0, 30)
