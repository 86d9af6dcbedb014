"""Learning a twin with no plan: from runs of known plans, and from small logs of known days."""

from datetime import datetime, timedelta
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import dwellsim
from benchmarks.recovery import plan_recovered
from benchmarks.twin import days_of
from dwellsim import InputError
from dwellsim.cli.commands import app
from dwellsim.runs.logs import read_logs
from dwellsim.study.compare.measures import measures
from dwellsim.study.evidence.motion import motion_events
from tests.needs import samples

DAYS = 6
MONDAY = datetime(2025, 3, 3)


def stamp(day, clock, seconds=0):
    hour, minute = map(int, clock.split(":"))
    return MONDAY + timedelta(days=day, hours=hour, minutes=minute, seconds=seconds)


def write_log(pulses, labels=()):
    """Each pulse is a sensor, its two states, a clock time, seconds after that, and a length."""
    rows = []
    for day in range(DAYS):
        for sensor, (on, off), clock, later, length in pulses:
            rows += [(stamp(day, clock, later), sensor, on)]
            rows += [(stamp(day, clock, later + length), sensor, off)]
    Path("log.csv").write_text(
        "".join(f"{t},{sensor},{state}\n" for t, sensor, state in sorted(rows))
    )
    spans = [
        f"{stamp(day, clock)},{stamp(day, clock, length)},{who},{label}\n"
        for day in range(DAYS)
        for who, label, clock, length in labels
    ]
    Path("labels.csv").write_text("start,end,resident,activity\n" + "".join(spans))
    return ["log.csv", "labels.csv"] if labels else ["log.csv"]


def lengths(run, sensor, state):
    """For how many seconds the sensor was in that state, each time."""
    query = f"""SELECT seconds FROM (SELECT text, epoch(lead(time) OVER (ORDER BY time) - time)
        AS seconds FROM readings WHERE sensor = '{sensor}')
        WHERE text = '{state}' AND seconds >= 0"""
    return run.sql(query)["seconds"].to_numpy()


ON, OPEN = ("ON", "OFF"), ("OPEN", "CLOSED")
# No motion sensor. The flush is wired the other way round, and the wardrobe stays open all day.
CONTACTS = [
    ("bed_mat", ON, "23:00", 10, 8 * 3600 - 20),
    *(("toilet_flush", ON[::-1], clock, 30, 40) for clock in ("07:00", "18:00", "22:50")),
    ("wardrobe_contact", OPEN, "07:10", 0, 15 * 3600),
    *(("fridge_contact", OPEN, "07:30", later, 8) for later in (20, 200, 500, 800)),
    *(("front_door", OPEN, clock, 0, 4) for clock in ("08:00", "17:00")),
    ("sofa_mat", ON, "19:00", 10, 3 * 3600 - 20),
]
CONTACT_LABELS = [
    ("ann", "Sleeping", "23:00", 8 * 3600),
    *(("ann", "Toileting", clock, 120) for clock in ("07:00", "18:00", "22:50")),
    ("ann", "Breakfast", "07:30", 900),
    ("ann", "Leaving", "08:00", 9 * 3600),
    ("ann", "TV", "19:00", 3 * 3600),
]


def test_a_home_of_contacts_and_mats_gives_a_twin_that_uses_them_as_the_log_does():
    twin = dwellsim.learn(write_log(CONTACTS, CONTACT_LABELS), trials=3).scenario
    run = dwellsim.run(twin, duration="10d")
    assert {"bedroom", "bathroom", "kitchen", "living", "hall"} <= set(twin.plan.room_kinds)
    assert len(fridge := lengths(run, "fridge_contact", "OPEN")) == pytest.approx(40, rel=0.4)
    assert np.median(fridge) == pytest.approx(8, abs=2)
    assert np.median(lengths(run, "toilet_flush", "OFF")) == pytest.approx(40, abs=10)
    assert lengths(run, "wardrobe_contact", "OPEN").mean() > 3 * 3600
    assert lengths(run, "bed_mat", "ON").sum() / 10 == pytest.approx(8 * 3600, rel=0.2)
    at_work = "SELECT count(*) FROM readings WHERE hour(time) BETWEEN 10 AND 15 AND cause NOT NULL"
    assert run.sql(at_work).column(0)[0].as_py() < len(run.readings) / 20
    assert run.sql("SELECT DISTINCT cause FROM readings")["cause"].to_pylist() == ["ann"]


def test_the_plan_can_be_corrected_and_given_back():
    files = write_log(CONTACTS, CONTACT_LABELS)
    said = CliRunner().invoke(app, ["learn", *files, "--out", "twin.yaml", "--trials", "0"])
    assert said.exit_code == 0, said.exception
    assert "The plan is worked out from the log" in said.output
    text = Path("twin.yaml").read_text()
    Path("mine.yaml").write_text(text.replace("    kitchen: {", "    galley: {"))
    twin = dwellsim.learn(files, plan="mine.yaml", trials=0)
    assert "galley" in twin.scenario.spec.plan.rooms
    assert not any("worked out" in note for note in twin.findings.notes)


def test_residents_who_dine_together_do_so_in_the_twin_and_switch_on_the_light():
    pulses = [("kitchen_light", ON, "18:00", 1, 1800)]
    for clock in ("09:00", "10:00"):
        pulses += [("hall_motion", ON, clock, 0, 3), ("front_door", OPEN, clock, 1, 3)]
    pulses += [("living_motion", ON, clock, 9, 3) for clock in ("08:59", "10:00")]
    for room, clock in (("kitchen", "18:00"), ("bedroom", "19:00"), ("living", "21:00")):
        pulses += [(f"{room}_motion", ON, clock, later, 3) for later in range(0, 1800, 90)]
    labels = [(who, "Dinner", "18:00", 1800) for who in ("ann", "bob")]
    labels += [("ann", "Whittling", "19:00", 1800), ("bob", "Dinner", "21:00", 1800)]
    files = write_log(pulses, labels)
    Path("categories.csv").write_text("label,category\nWhittling,leisure\n")
    twin = dwellsim.learn([*files, "categories.csv"], trials=0).scenario
    run = dwellsim.run(twin, duration="8d")
    apart = """SELECT epoch(max(start_time) - min(start_time)) FROM activities WHERE activity =
        'Dinner' AND hour(start_time) < 20 GROUP BY start_time::DATE HAVING count(*) = 2"""
    assert np.median(seconds := run.sql(apart).column(0)) < 60
    assert len(seconds) >= 6
    found = run.sql("SELECT DISTINCT activity, category FROM activities ORDER BY ALL").to_pydict()
    assert found == {"activity": ["Dinner", "Whittling"], "category": ["meal", "leisure"]}
    assert len(lengths(run, "kitchen_light", "ON")) >= 4


def test_the_plan_of_kyoto_is_found_from_a_run_of_it():
    found = plan_recovered("kyoto", dwellsim.run("kyoto", duration="2d"))
    assert found.sensors > 30
    assert found.correlation > 0.75
    assert found.exit_found


def test_the_rooms_that_a_run_tells_get_their_doors_and_sensors_back():
    twin = dwellsim.learn(dwellsim.run("apartment", duration="2d"), trials=0).scenario
    true = dwellsim.load("apartment")

    def doors(scenario):
        rooms = [*scenario.plan.layout.rooms, "outside"]
        fixtures = (each for each in scenario.plan.fixtures if each.family == "door")
        return {frozenset(rooms[room] for room in each.rooms) for each in fixtures}

    assert set(twin.spec.plan.rooms) == set(true.spec.plan.rooms)
    assert doors(true) <= doors(twin)
    assert twin.spec.sensors["front_contact"].door == "front_door"
    assert twin.spec.sensors["bath_contact"].door == "bath_door"
    assert twin.spec.people["ada"].traits.leaves_open > 0


@pytest.mark.parametrize("seed", range(6))
def test_any_walks_give_rooms_that_do_not_overlap_and_sensors_that_can_all_be_reached(seed):
    random = np.random.default_rng(seed)
    names = [f"M{n}" for n in range(1 + seed * 3)] + [f"D{n}" for n in range(seed % 4)]
    neighbours = random.integers(len(names), size=(len(names), 3))
    here, pulses = 0, []
    for step in range(60):
        here = neighbours[here, random.integers(3)] if step % 10 else random.integers(len(names))
        states = ON if names[here][0] == "M" else OPEN
        pulses.append((names[here], states, f"{8 + step // 10}:00", step % 10 * 3, 2))
    twin = dwellsim.learn(write_log(pulses), trials=0)
    assert set(twin.scenario.spec.sensors) == {pulse[0] for pulse in pulses}
    assert not any("Cut off" in note for note in twin.findings.notes)
    boxes = [room.rect for room in twin.scenario.spec.plan.rooms.values()]
    for (x, y, width, height), (left, top, across, down) in combinations(boxes, 2):
        assert x + width <= left or left + across <= x or y + height <= top or top + down <= y


@pytest.mark.parametrize(
    ("pulses", "options", "message"),
    [
        (CONTACTS[:1], {}, "are set off 6 times, and it takes 20"),
        (CONTACTS, {"settings": {"plan.tile": 1}}, "give a plan too"),
    ],
)
def test_what_gives_no_plan_is_refused_and_nothing_is_written(pulses, options, message):
    with pytest.raises(InputError, match=message):
        dwellsim.learn(write_log(pulses), out="twin.yaml", **options)
    assert not Path("twin.yaml").exists()


def test_a_twin_of_a_week_of_a_real_home_meets_the_targets_on_the_next_week():
    log = read_logs([samples("homes") / "casas-al"])
    twin = dwellsim.learn(days_of(log, 1, 8), trials=2).scenario
    run = dwellsim.run(twin, duration="7d")
    alike = measures(motion_events(run), motion_events(days_of(log, 8, 15)))
    assert 0.75 < alike.volume < 1.35
    assert np.less(alike[1:6], [0.08, 0.10, 0.28, 0.28, 0.40]).all(), alike


@pytest.mark.parametrize(
    ("motion", "sort", "pulses"), [(0, "two-state", 9), (2, "two-state", 11), (6, "motion", 6)]
)
def test_compare_counts_contacts_and_mats_only_where_motion_sensors_are_few(motion, sort, pulses):
    # The flush is not counted, since its name gives it no type.
    (log,) = write_log(CONTACTS + [(f"M{n}", ON, "12:00", 9 * n, 3) for n in range(motion)])
    found = dwellsim.compare(log, log)
    assert f"1.00 times the {sort} events" in found.notes[0]
    assert any("are counted too" in note for note in found.notes) == (sort != "motion")
    count = str(2 * pulses * DAYS)
    assert [f"{sort} events", count, count] in [[*map(str, row)] for row in found.tables[1].rows]


def test_a_guessed_plan_has_usual_sizes_one_bedroom_for_a_bed_and_a_door_contact_on_its_door():
    pulses = [*CONTACTS[1:], ("bathroom_door", OPEN, "07:01", 20, 300)]
    pulses += [(f"bed_{side}_mat", ON, "23:00", 10, 7 * 3600) for side in ("left", "right")]
    files = write_log(pulses)
    Path("rooms.csv").write_text(
        "sensor,room\nbed_left_mat,Bedroom\nbed_right_mat,BedroomUpstairs\n"
    )
    spec = dwellsim.learn([*files, "rooms.csv"], trials=0).scenario.spec
    area = {name: np.prod(room.rect[2:]) for name, room in spec.plan.rooms.items()}
    assert [name for name in area if "bedroom" in name] == ["bedroom"]
    assert area["living"] > area["bedroom"] > area["bathroom"]
    assert max(spec.plan.objects[spec.sensors["sofa_mat"].object].rect[2:]) >= 1.5
    assert spec.sensors["bathroom_door"].door in spec.plan.doors


def test_a_long_activity_that_starts_early_or_late_is_one_habit_and_the_next_keeps_its_length():
    files = write_log(CONTACTS, CONTACT_LABELS[:1])
    with Path(files[1]).open("a") as labels:
        for day in range(DAYS):
            start, end = stamp(day, "10:00" if day % 2 else "08:00"), stamp(day, "16:00")
            labels.write(f"{start},{end},ann,outing\n{end},{stamp(day, '17:00')},ann,shopping\n")
    run = dwellsim.run(dwellsim.learn(files, trials=0).scenario, duration="12d")
    query = """SELECT count(*) AS times, count(DISTINCT start_time::DATE) AS days,
        avg(epoch(end_time - start_time)) / 3600 AS hours FROM activities
        WHERE activity = '{}' AND depth = 0"""
    outing, shopping = (run.sql(query.format(x)).to_pylist()[0] for x in ("outing", "shopping"))
    assert outing["times"] == outing["days"] >= 10
    assert outing["hours"] == pytest.approx(7, abs=0.6)
    assert shopping["hours"] == pytest.approx(1, abs=0.3)
