"""Learning a twin: from a simulated home whose truth is known, from odd logs, and from CASAS."""

from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import dwellsim
from benchmarks.recovery import recovered
from dwellsim import InputError
from dwellsim.cli.commands import app
from dwellsim.runs.logs import Log, read_logs
from dwellsim.study.compare.measures import measures
from dwellsim.study.evidence.motion import motion_events
from tests.needs import samples

# Ann works at a desk on weekdays, and Bob goes out. Each has a bedroom, and the hall lies between.
PLAN = """
start: 2025-03-03
plan:
  rooms:
    west: {rect: [0, 0, 3, 3]}
    hall: {rect: [3, 0, 6, 3]}
    east: {rect: [9, 0, 3, 3]}
  doors: {west_door: {at: [3, 1.5]}, east_door: {at: [9, 1.5]}, front: {at: [7.5, 3]}}
  objects:
    ann_bed: {rect: [0, 0, 2, 1]}
    bob_bed: {rect: [10, 0, 2, 1]}
    fridge: {rect: [4, 0, 1, 0.5]}
sensors:
  M1: {type: motion, room: west, hold: 4s}
  M2: {type: motion, at: [4.5, 1.25], range: 1.5, hold: 4s}
  M3: {type: motion, at: [7.5, 1.75], range: 1.5, hold: 4s}
  M4: {type: motion, room: east, hold: 4s}
  D1: {type: contact, object: fridge}
"""
PEOPLE = """
script: |
  macro(sleep) { goto(@bed); sleep(rest); }
  macro(idle) { goto(@bed); sleep(rest); }
  macro(cook) { activity("no, (1)") { fetch(fridge); wait(40%); } wait(rest); }
routines:
  early:
    between: idle
    activities:
      sleep: {start: [21:30, 22:30], until: [05:30, 06:30]}
      cook: {label: "007", start: [11:30, 12:30], lasts: [25min, 35min]}
  late:
    between: idle
    activities:
      sleep: {start: [23:30, 00:30], until: [07:30, 08:30]}
      go_out: {start: [09:00, 10:00], lasts: [4h, 5h], days: weekdays}
      cook: {start: [18:00, 19:00], lasts: [40min, 60min]}
people:
  ann: {at: ann_bed, routine: early}
  bob: {at: bob_bed, routine: late}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("twin")
    (folder / "plan.yaml").write_text(PLAN)
    (folder / "home.yaml").write_text(PLAN + PEOPLE)
    return folder


@pytest.fixture(scope="module")
def home(folder):
    return dwellsim.run(folder / "home.yaml", duration="14d", out=folder / "home")


@pytest.fixture(scope="module")
def twin(folder, home):
    dwellsim.learn(home.path, plan=folder / "plan.yaml", out=folder / "twin.yaml", trials=4)
    return folder / "twin.yaml"


@pytest.fixture(scope="module")
def again(folder, twin):
    return dwellsim.run(twin, seed=1, duration="21d", out=folder / "again")


def column(run, query):
    return run.sql(query).column(0).to_pylist()


def log_of(home, query="SELECT time::TIMESTAMP::TEXT, sensor, text FROM readings ORDER BY time"):
    rows = zip(*home.sql(query).to_pydict().values(), strict=True)
    Path("log.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    return "log.csv"


def test_a_twin_has_the_starts_and_lengths_of_the_routine(home, again):
    found = recovered(home, again)
    assert {miss[:2] for miss in found} >= {("ann", "007"), ("bob", "cook"), ("bob", "go_out")}
    assert all(abs(miss.late_min) < 30 and abs(miss.longer) < 0.2 for miss in found), found


def test_whoever_went_out_on_weekdays_is_out_on_weekdays(again):
    days = column(again, "SELECT isodow(start_time) FROM activities WHERE activity = 'go_out'")
    assert set(days) == {1, 2, 3, 4, 5}
    seen = """SELECT count(*) FROM readings, activities WHERE activity = 'go_out' AND cause = agent
              AND time BETWEEN start_time + INTERVAL 2 MINUTE AND end_time - INTERVAL 2 MINUTE"""
    assert column(again, seen) == [0]


def test_each_sleeps_in_their_own_room_though_the_log_does_not_say_who_moved(folder, home):
    nobodys = home.readings.drop(["cause"]).append_column("cause", [[""] * len(home.readings)])
    log = Log(nobodys, home.activities, {}, [], home.timezone)
    twin = dwellsim.learn(log, plan=folder / "plan.yaml", trials=0)
    rooms = """SELECT mode(sensor) FROM readings WHERE hour(time) BETWEEN 1 AND 4
               AND cause IS NOT NULL GROUP BY cause ORDER BY cause"""
    assert column(dwellsim.run(twin.scenario, duration="3d"), rooms) == ["M1", "M4"]


def test_parts_of_activities_and_the_use_of_things_carry_over_under_any_name(home, again):
    inner = "SELECT DISTINCT activity FROM activities WHERE depth > 0 ORDER BY 1"
    assert {"no, (1)"} <= set(column(again, inner)) <= set(column(home, inner))
    leavings = "SELECT count(*) FROM activities WHERE activity = 'leave_home'"
    assert column(again, leavings)[0] / 21 == pytest.approx(column(home, leavings)[0] / 14, rel=0.3)
    opened = "SELECT count(*) FROM readings WHERE text = 'OPEN'"
    assert column(again, opened)[0] / 21 == pytest.approx(column(home, opened)[0] / 14, rel=0.5)


def test_the_motion_is_like_the_homes_and_the_hold_is_found(home, twin, again):
    alike = measures(motion_events(again), motion_events(home))
    assert 0.75 < alike.volume < 1.35
    assert max(alike.pulse, alike.sensor, alike.hour) < 0.15
    assert dwellsim.load(twin).spec.sensors["M1"].hold == pytest.approx(4e6, rel=0.25)


def test_a_twin_can_be_edited(twin):
    def run(out, **settings):
        return dwellsim.run(twin, duration="1d", settings=settings, out=out)

    plain = run("plain")
    moved = run("moved", **{"sensors.M2.at": "[6, 0.5]"})
    assert moved.positions.equals(plain.positions)
    assert moved.summary["sensors"]["M2"] != plain.summary["sensors"]["M2"]

    aged = {"people.ann.speed": 0.2, "people.ann.anomalies": "[{type: fall, at: 15h, lasts: 5h}]"}
    aged = run("aged", **aged)
    assert column(aged, "SELECT hour(start_time) FROM incidents WHERE kind = 'fall'") == [15]
    stirs = """SELECT count(*) FROM readings
               WHERE cause = 'ann' AND strftime(time, '%H:%M') BETWEEN '15:01' AND '19:59'"""
    assert column(aged, stirs) == [0] != column(plain, stirs)
    fastest = """SELECT max(speed) FROM (SELECT sqrt((x - lag(x) OVER w) ** 2 + (y - lag(y) OVER w)
        ** 2) / epoch(time - lag(time) OVER w) AS speed FROM positions WHERE agent = 'ann'
        WINDOW w AS (ORDER BY time)) WHERE isfinite(speed)"""
    assert column(aged, fastest)[0] < 0.4 < column(plain, fastest)[0]


def test_a_log_without_labels_gives_a_twin_and_a_stray_sensor_is_reported(folder, home):
    with open(log_of(home), "a") as log:
        log.write("2025-03-04 10:00:00,M99,ON\n")
    command = ["learn", "log.csv", "--plan", str(folder / "plan.yaml"), "--out", "twin.yaml"]
    said = CliRunner().invoke(app, [*command, "--residents", "2", "--trials", "3"])
    assert said.exit_code == 0, said.exception
    assert "1 readings are left out: M99" in said.output
    assert "no labels" in said.output
    run = dwellsim.run("twin.yaml", duration="7d")
    assert len(run.summary["people"]) == 2
    alike = measures(motion_events(run), motion_events(home))
    assert max(alike.sensor, alike.hour) < 0.28


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("text = 'ON'", {}),
        ("sensor = 'M1' AND time < '2025-03-03 23:00Z'", {"residents": 3}),
        ("day(time) IN (3, 9)", {"settings": {"plan.doors.front.at": "[3, 2.5]"}}),
    ],
    ids=["no OFF", "more residents than it shows", "a hole, and no way out"],
)
def test_a_thin_log_still_gives_a_twin_that_moves(folder, home, rows, options):
    query = f"SELECT time::TIMESTAMP::TEXT, sensor, text FROM readings WHERE {rows} ORDER BY time"
    twin = dwellsim.learn(log_of(home, query), plan=folder / "plan.yaml", trials=1, **options)
    assert dwellsim.run(twin.scenario, duration="1d").summary["sensors"]["M1"] > 20


def test_a_resident_whom_the_log_does_not_show_is_named_and_sets_off_nothing(folder):
    # The plan's clocks skip this hour, and the log's do not.
    rows = (f"2025-03-30 0{n // 60}:{n % 60:02}:01,M1,ON\n" for n in range(60, 180, 2))
    Path("log.csv").write_text("".join(rows))
    options = {"settings": {"timezone": "Europe/Paris"}, "timezone": "UTC", "trials": 0}
    twin = dwellsim.learn("log.csv", plan=folder / "plan.yaml", residents=2, **options)
    assert "60 ONs" in twin.findings.notes[0]
    assert any(note.endswith("never move: resident_2.") for note in twin.findings.notes)
    causes = "SELECT DISTINCT cause FROM readings WHERE text = 'ON'"
    assert column(dwellsim.run(twin.scenario, duration="2h"), causes) == ["resident"]


def test_a_presence_sensor_that_says_on_and_off_in_the_log_becomes_a_motion_sensor(folder, home):
    settings = {"sensors.M4": "{type: presence, room: east, period: 9s}"}
    twin = dwellsim.learn(home, plan=folder / "plan.yaml", settings=settings, trials=0)
    assert twin.scenario.spec.sensors["M4"].type == "motion"
    assert any("now motion sensors: M4" in note for note in twin.findings.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": "taken.yaml"}, "exists already"),
        ({"out": "nowhere/twin.yaml"}, "no folder nowhere"),
        ({"residents": 1}, "labels name 2 residents"),
        ({"residents": 0}, "from 1 to 8, not 0"),
        ({"trials": 99}, "from 0 to"),
        ({"plan": "starter"}, "Give them the log's names: D1, M1"),
    ],
)
def test_what_cannot_be_learned_is_refused_and_nothing_is_written(folder, home, options, message):
    Path("taken.yaml").write_text("mine")
    with pytest.raises(InputError, match=message):
        dwellsim.learn(home, **{"plan": folder / "plan.yaml", "out": "twin.yaml"} | options)
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"taken.yaml": "mine"}


def test_the_kyoto_plan_has_side_by_side_the_sensors_that_follow_each_other_in_its_log():
    stream = motion_events(read_logs(sorted(samples("casas").glob("*.csv"))))
    sensors = dwellsim.load("kyoto").spec.sensors
    assert stream.names == [name for name, sensor in sensors.items() if sensor.type == "motion"]
    order, follows = stream.sensor[stream.on], np.zeros((51, 51))
    # Only where someone arrives: two people who sit still also take turns.
    second, last = stream.second[stream.on], {}
    for now, before, sensor, soon in zip(
        second[1:], order, order[1:], np.diff(second) <= 2, strict=False
    ):
        follows[before, sensor] += soon and now - last.get(sensor, 0) > 60
        last[sensor] = now
    np.fill_diagonal(follows, 0)
    for name, other in zip(stream.names, follows.argmax(axis=1), strict=True):
        here, there = sensors[name], sensors[stream.names[other]]
        stairs = {name, stream.names[other]} == {"M026", "M027"}
        near = here.floor == there.floor and np.hypot(*np.subtract(here.at, there.at)) < 2
        assert near or stairs or follows[stream.names.index(name)].max() < 10, name
