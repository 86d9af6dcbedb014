"""An imported log is a run like any other, and keeps its own labels."""

import csv
from pathlib import Path

import pytest
from typer.testing import CliRunner

import dwellsim
from dwellsim.cli.commands import app
from dwellsim.core.errors import DwellsimError
from dwellsim.export.formats import FORMATS, export
from dwellsim.export.report import report
from dwellsim.runs.figures import figures
from dwellsim.runs.logs.importing import import_logs
from dwellsim.server.views.curves import curve, measures
from dwellsim.server.views.playback import Playback

LOG = """\
2025-03-04 06:00:05.000000 M046 ON R1_Sleep begin R2_Work begin
2025-03-04 06:00:35.000000 M046 OFF R1_Toilet begin
2025-03-04 06:01:00.000000 D001 OPEN R1_Toilet end
2025-03-04 06:01:30.000000 D001 CLOSE R2_Work end R2_Work begin
2025-03-04 06:02:00.000000 T001 21.5 R1_Sleep end
2025-03-04 06:02:10.000000 M046 ON R2_Work end
"""
PLAN = """\
timezone: Europe/Copenhagen
plan:
  rooms: {hall: {rect: [0, 0, 3, 2]}}
  objects: {bed: {rect: [0, 0, 1, 2], owner: ada}}
sensors: {M46: {type: motion, room: hall}, M47: {type: motion, room: hall}}
people: {ada: {}}
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    (folder / "log.txt").write_text(LOG)
    (folder / "plan.yaml").write_text(PLAN)
    return import_logs([folder / "log.txt"], folder / "home", plan=folder / "plan.yaml")


def test_a_plan_gives_its_names_and_zone_and_what_it_lacks_is_said(home):
    assert home.start.isoformat() == "2025-03-04T06:00:00+01:00" and home.end.minute == 3
    assert home.summary["sensors"] == {"D001": 2, "M46": 3, "T001": 1, "M47": 0}
    lacking, renamed = home.summary["notes"]
    assert lacking.endswith(": D001, T001") and renamed.endswith(": M046 as M46")
    assert home.activities["depth"].to_pylist() == [0, 0, 1, 0]


def test_every_export_works_and_casas_gives_the_log_back(home):
    texts = {format: export(home, format, format).read_text() for format in FORMATS}
    assert texts["casas"] == LOG.replace("M046", "M46")
    assert next(csv.DictReader(texts["csv"].splitlines()))["activity"] == "R1_Sleep; R2_Work"
    windows = list(csv.DictReader(texts["windows"].splitlines()))
    assert [row["activity:R1"] for row in windows] == ["Sleep", "Sleep", "none"]
    assert texts["xes"].count("<event>") == 8 and texts["linac"].count("MotionSensor") == 3


def test_the_report_says_that_the_labels_are_real(home):
    page = report(home, "page.html").read_text()
    assert "labels are those of the log" in page and "by the model" not in page
    assert "Where motion was sensed" in page and "D001, T001" in page


def test_the_studio_can_play_and_chart_it(home):
    readings = Playback(home, None).frame(70_000_000)["readings"]
    assert dict(zip(readings["sensor"], readings["text"], strict=True)) == {
        "M46": "OFF",
        "D001": "OPEN",
    }
    assert figures(home) == {"Readings": 6, "Activities": 4}
    # A log does not say how the door stood before its first reading.
    assert curve(home, measures(home)["D001: OPEN"], 0, 180, 3)["values"] == [None, 50, 0]


def test_our_own_csv_comes_back_with_its_properties_and_causes():
    ours = dwellsim.run("workshop", duration="30min")
    back = import_logs([export(ours, "csv", "ours.csv")], "back", timezone=ours.timezone)
    query = "SELECT time, sensor, seq, property, value, text, cause FROM readings ORDER BY ALL"
    assert ours.readings.num_rows and back.sql(query) == ours.sql(query)


def test_the_command_tells_a_log_from_a_plan_and_overwrites_nothing():
    Path("data").write_text(LOG + "rubbish\n")
    done = CliRunner().invoke(app, ["import", "data", "--out", "run"])
    assert done.exit_code == 0 and "data:7: " in done.output and "seed" not in done.output
    Path("plan.json").write_text("{}")
    for words, cause in (
        ("data --out run", "exists already"),
        ("plan.json --out x --timezone UTC", "timezone=: this is for the log"),
        ("data ./data --out x", "given twice"),
        ("dada --out x", "dada: cannot read"),
    ):
        error = CliRunner().invoke(app, ["import", *words.split()]).exception
        assert isinstance(error, DwellsimError) and cause in str(error)
    assert not Path("x").exists()
