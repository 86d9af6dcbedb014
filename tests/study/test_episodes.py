"""An episode is picked out of a log, acted out by simulated people, and compared."""

from pathlib import Path

import numpy as np
import pytest
from scipy.stats import pearsonr
from typer.testing import CliRunner

import dwellsim
from dwellsim.cli.commands import app
from dwellsim.core.errors import InputError
from dwellsim.export.formats import export
from dwellsim.runs.logs.importing import import_logs
from dwellsim.study.compare import compare
from dwellsim.study.compare.minutes import correlation
from dwellsim.study.episodes import write_episode
from dwellsim.study.findings import read_findings

FLAT = """\
start: 2025-03-04 06:00
duration: 4min
plan:
  rooms:
    west: {rect: [0, 0, 4, 2]}
    east: {rect: [4, 0, 4, 2]}
  doors: {door: {at: [4, 1]}}
sensors:
  M1: {type: motion, at: [1, 1], range: 1.1}
  M2: {type: motion, at: [3, 1], range: 1.1}
  M3: {type: motion, at: [5, 1], range: 1.1}
  M4: {type: motion, at: [7, 1], range: 1.1}
people:
  ada: {tile: [1, 1]}
  bo: {tile: [14, 1]}
script: |
  agent(ada) {
    lie_still(20);
    activity(cook) { goto(6, 1); fidget(70, 9, 2); goto(1, 2); fidget(90, 25, 1); goto(6, 2); }
  }
  agent(bo) { lie_still(70); activity(read) { goto(9, 1); lie_still(70); goto(14, 2); } }
"""


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    folder = tmp_path_factory.mktemp("truth")
    (folder / "flat.yaml").write_text(FLAT)
    return dwellsim.run(folder / "flat.yaml", out=folder / "truth")


@pytest.fixture(scope="module")
def log(truth):
    """It does not say who set a sensor off."""
    file = export(truth, "casas", truth.path.parent / "log.txt")
    return import_logs([file], truth.path.parent / "log", plan=truth.path)


def test_a_replay_has_the_right_people_set_off_the_right_sensors_in_time(truth, log):
    written = write_episode(log, "cook.yaml", activity="cook")
    replay = dwellsim.run("cook.yaml")
    query = "SELECT sensor, cause, epoch(time) AS at FROM readings WHERE text = 'ON' ORDER BY 1, 3"
    real, replayed = truth.sql(query), replay.sql(query)
    assert real.num_rows > 12 and real.select([0, 1]) == replayed.select([0, 1])
    assert np.abs(real["at"].to_numpy() - replayed["at"].to_numpy()).max() < 1.5
    assert set(replay.activities["activity"].to_pylist()) == {"cook", "read"}
    assert "// 06:01:1" in written.files[1].read_text().partition("agent(bo)")[2]


def test_a_log_in_a_file_is_replayed_in_the_time_zone_and_with_the_people_of_its_plan():
    Path("flat.yaml").write_text(f"timezone: Asia/Tokyo\n{FLAT}")
    Path("log").write_text(
        "2025-03-04 06:00:00 M1 ON bo_eat begin\n2025-03-04 06:00:03 M1 OFF bo_eat end"
    )
    words = ["episode", "log", "--plan", "flat.yaml", "--activity", "eat", "--out", "eat.yaml"]
    assert CliRunner().invoke(app, words).output.startswith("bo's eat, 2025-03-04 06:00:00")
    assert "Asia/Tokyo" in Path("eat.yaml").read_text()


def test_the_correlation_is_scipys_by_the_rules_for_sensors_that_do_not_vary():
    real = np.array([[3, 0, 5, 1], [0, 2, 0, 0], [1, 1, 1, 1], [0, 0, 0, 0]])
    simulated = np.array([[2, 1, 7, 0], [4, 4, 4, 4], [0, 9, 0, 0], [1, 0, 0, 0]])
    expected = (pearsonr(real[0], simulated[0]).statistic + 0) / 2
    assert correlation(real, simulated) == pytest.approx(expected)
    assert np.isnan(correlation(real[2:], simulated[2:]))


def test_compare_takes_logs_and_counts_minutes_from_the_start_of_each_episode():
    for name, first in (("a", 50), ("b", 20)):
        marks = {0: " Eat begin", 130: " Eat end"}
        lines = [
            f"2025-03-04 06:0{(first + s) // 60}:{(first + s) % 60:02} M1 ON{marks.get(s, '')}\n"
            for s in (0, 20, 59, 60, 130)
        ]
        Path(name).write_text("".join(lines) + "2025-03-04 06:09:00 T1 20\n")
    done = CliRunner().invoke(app, ["compare", "a", "b", "--activity", "eat", "--out", "both"])
    assert done.exit_code == 0 and "correlation by minute is 1.000 over 1 sensor" in done.output
    findings = read_findings(Path("both"))
    sizes = {row[0]: row[1:] for row in findings.tables[1].rows}
    assert sizes["duration"] == ["2min 11s"] * 2 and sizes["events"] == ["5", "5"]
    assert findings.pictures[0].title == "Sensor by minute"


def test_without_motion_events_there_is_nothing_to_measure(log):
    Path("air.txt").write_text("2025-03-04 06:00 T1 20\n")
    findings = compare(import_logs(["air.txt"], "air", timezone="Asia/Tokyo"), log)
    assert "air is in the time zone Asia/Tokyo, and log in UTC" in findings.notes[1]
    assert "no motion events to measure in air" in findings.notes[0] and not findings.pictures


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"activity": "cock"}, 'Did you mean "cook"'),
        ({"activity": "cook", "number": 2}, "1  ada's cook, 2025-03-04 06:00:20"),
        ({"start": "2025-03-05 06:00"}, "start=: this is outside log"),
        ({"start": "2025-03-04 06:02", "end": "2025-03-04 06:01"}, "later than start="),
        ({"end": "2025-03-04 06:00:10"}, "no motion events"),
        ({"residents": 1}, "labels name 2 residents, which is more than 1"),
        ({"plan": "starter"}, "none of the episode's sensors"),
    ],
)
def test_an_episode_that_cannot_be_replayed_is_refused_with_the_cause(log, options, cause):
    with pytest.raises(InputError, match=cause):
        write_episode(log, "out", **options)
    assert not Path("out").exists()
