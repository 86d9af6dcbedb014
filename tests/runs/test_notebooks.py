"""What a run and a scenario offer to a notebook."""

import base64
import csv
import re
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest

import dwellsim
from tests.homes import corridor, tiles, write

MAT = {"mat": {"type": "pressure", "tiles": tiles(2)}}
SCRIPT = "activity(rest) { wait(60); } activity(stroll) { goto(4, 0); wait(56); }"


@pytest.fixture
def run():
    return dwellsim.run(corridor(SCRIPT, MAT))


def test_intervals_arrive_in_pandas_as_timedeltas(run):
    frame = run.sql(
        """SELECT end_time - start_time AS lasts, INTERVAL '1 month 2 days 3 us' AS long,
        NULL::INTERVAL AS unknown, [-INTERVAL 1 hour, NULL] AS few,
        {a: INTERVAL 2 second, b: 1} AS pair
        FROM activities"""
    ).to_pandas()
    assert frame["lasts"].dt.total_seconds().tolist() == [60, 60]
    assert frame["long"][0] == timedelta(days=32, microseconds=3)
    assert frame["unknown"][0] is pd.NaT
    assert frame["few"][1][0] == timedelta(hours=-1)
    assert frame["pair"][0] == {"a": timedelta(seconds=2), "b": 1}
    empty = run.sql("SELECT end_time - start_time AS lasts FROM incidents").to_pandas()
    assert empty["lasts"].dtype.kind == "m"


def test_the_table_of_windows_holds_what_the_file_does(run):
    table = run.windows(timedelta(seconds=30))
    assert table["activity:ada"].to_pylist() == ["rest", "rest", "stroll", "stroll"]
    assert [count > 0 for count in table["count:mat"].to_pylist()] == [False, False, True, False]
    with run.export("windows", "windows.csv", window="30s").open() as file:
        written = list(csv.DictReader(file))
    shown = [{k: "" if v is None else str(v) for k, v in row.items()} for row in table.to_pylist()]
    assert shown == written
    assert table["start"][1].as_py() == datetime.fromisoformat("2020-01-01 00:00:30Z")


@pytest.mark.parametrize("window", ["1h", "0.5s", "soon", 60])
def test_a_window_that_cannot_be_used_is_refused(run, window):
    with pytest.raises(dwellsim.InputError, match="window"):
        run.windows(window)


def test_a_run_writes_its_report(run):
    assert run.report() == run.path / "report.html"
    assert "<h1>corridor</h1>" in run.report("page.html").read_text()
    assert Path("page.html").exists()


def test_a_run_and_a_scenario_show_their_plan_and_escape_their_text():
    home = {"name": "<b>x", "about": "<script>y", "duration": "1s", "plan": {"map": "..."}}
    scenario = dwellsim.load(write("home.json", home))
    for shown in (scenario, dwellsim.run(scenario, out="<i>z")):
        page = shown._repr_html_()
        assert "&lt;b&gt;x" in page
        assert not re.search("<(b|i|script|style)>", page)
        assert base64.b64decode(re.search('base64,([^"]+)', page)[1]).startswith(b"\x89PNG")


def test_a_run_without_a_building_shows_its_tables():
    page = dwellsim.run("pid-plant", duration="5s")._repr_html_()
    assert "<td>signals</td>" in page
    assert "<img" not in page
