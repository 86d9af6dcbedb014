"""A scenario and its run folder, as version 0.1.0 saved them. Never make them anew."""

import shutil
from pathlib import Path

import pytest

import dwellsim
from dwellsim.export.formats import FORMATS, export
from dwellsim.export.report import report
from dwellsim.messages.tables import TABLES
from tests.homes import one, seconds, spans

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
    assert ("leisure" if format in ("xes", "ocel") else "pir") in text


def test_it_is_reported(run):
    page = report(run).read_text(encoding="utf-8")
    assert "café" in page and page.count("<img") >= 5


@pytest.mark.parametrize("folder", ["scenario", "run"])
def test_the_scenario_runs_as_written_and_as_the_run_stored_it(folder):
    again = dwellsim.run(KEPT / folder)
    assert (again.name, again.seed, again.summary["simulated_s"]) == ("café", 7, 240)
    assert all(again.table(name).num_rows for name in ROWS)
    assert spans(again)[0] == ("rest", 0, 30)
