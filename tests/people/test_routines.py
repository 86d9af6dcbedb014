"""Routines, anomalies and drift."""

from datetime import date
from itertools import pairwise
from statistics import mean

import pytest

import dwellsim
from dwellsim.devs import Simulator
from dwellsim.people.layer import PeopleLayer
from dwellsim.people.personas import persona_file, personas
from dwellsim.scenario import World
from dwellsim.sensors.layer import SensorsLayer
from tests.homes import HOME, flat, problems, rows, spans, write

HOUR, DAY = 3600, 86_400


def home(routines="", **ada):
    person = ", ".join(f"{key}: {value}" for key, value in ({"routine": "mine"} | ada).items())
    text = HOME[: HOME.index("people:")] + f"people:\n  ada: {{at: bed, {person}}}\n"
    return write("home.yaml", f"start: 2025-03-03\n{text}routines:\n{routines}")


def mine(*activities, name="mine"):
    return f"  {name}:\n    activities:\n" + "".join(f"      {line}\n" for line in activities)


def starts(run, name):
    return [start for label, start, _ in spans(run) if label == name]


def incidents(run):
    return spans(run, "incidents")


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    """30 days of the apartment, in which summer time starts."""
    return dwellsim.run("apartment", duration="30d", out=tmp_path_factory.mktemp("month"))


def outermost(run, person):
    query = f"FROM activities WHERE depth = 0 AND agent = '{person}' ORDER BY start_time"
    return [(r["activity"], r["start_time"], r["end_time"]) for r in run.sql(query).to_pylist()]


@pytest.mark.parametrize("person", ["ada", "ben"])
def test_everyone_has_an_activity_at_every_moment_and_no_two_days_are_alike(month, person):
    found = outermost(month, person)
    assert (found[0][1], found[-1][2]) == (month.start, month.end)
    assert all(before[2] == after[1] for before, after in pairwise(found))
    days = {}
    for name, start, _ in found:
        days.setdefault(start.date(), []).append((name, start.hour, start.minute // 15))
    assert len({tuple(day) for day in days.values()}) == len(days) >= 30


def test_each_motion_sensor_alternates_and_stays_on_for_seconds(month):
    found = month.sql("""SELECT sensor, bool_and(text = ['ON', 'OFF'][seq % 2 + 1]) AS alternates,
            median(seconds) FILTER (text = 'ON') AS median
        FROM (SELECT *, epoch(lead(time) OVER (PARTITION BY sensor
            ORDER BY seq)) - epoch(time) AS seconds
              FROM readings WHERE property = 'motion') GROUP BY sensor""").to_pylist()
    assert len(found) == 9
    assert all(row["alternates"] and 2 <= row["median"] <= 8 for row in found)


def test_no_motion_sensor_sees_anyone_through_a_wall():
    """Where the cause was at each ON, from `positions`, is in the sensor's room or its doorway."""
    shut = {f"people.{name}.traits": {"leaves_open": 0} for name in ("ada", "ben")}
    month = dwellsim.run("apartment", duration="30d", settings=shut)
    boxes = {"bedroom": (0, 0, 4.5, 4), "bath": (4.5, 0, 7, 4), "study": (0, 5.5, 4.5, 8.5)}
    boxes |= dict.fromkeys(("kitchen", "stove", "table", "sofa"), (7, 0, 12, 8.5))
    boxes |= dict.fromkeys(("hall", "entrance"), (0, 4, 7, 8.5))
    seen = month.sql("""WITH legs AS (SELECT *, lead(x) OVER own AS x2, lead(y) OVER own AS y2,
            epoch(lead(time) OVER own) - epoch(time) AS seconds
                FROM positions WINDOW own AS (PARTITION BY agent ORDER BY time))
        SELECT sensor, x + (x2 - x) * (epoch(r.time) - epoch(legs.time)) / seconds AS x,
                       y + (y2 - y) * (epoch(r.time) - epoch(legs.time)) / seconds AS y
        FROM readings r ASOF JOIN legs ON cause = agent AND r.time >= legs.time
        WHERE property = 'motion' AND text = 'ON' AND seconds > 0""").to_pylist()
    assert len(seen) > 50_000
    for row in seen:
        left, top, right, bottom = boxes[row["sensor"].removesuffix("_motion")]
        assert left - 0.01 <= row["x"] <= right + 0.01
        assert top - 0.01 <= row["y"] <= bottom + 0.01


def test_two_people_never_shower_at_once():
    text = HOME + "  ben: {at: bed, routine: r}\nroutines:\n"
    routine = mine("shower: {start: 07:00, lasts: 10min}", name="r")
    run = dwellsim.run(
        flat("", text.replace("script: ada.ail", "routine: r") + routine), duration="5d"
    )
    taps = rows(run, "readings", "value", "cause", sensor="shower_meter")[1:]
    assert [value for value, _ in taps] == [9, 0] * 10
    showers = [span[1:] for span in spans(run) if span[0] == "shower"]
    assert all(before[1] <= after[0] for before, after in pairwise(showers))
    assert all(on[1] == off[1] for on, off in zip(taps[::2], taps[1::2], strict=True))


@pytest.mark.parametrize(("first_day", "hours"), [("2025-03-29", 7), ("2025-10-25", 9)])
def test_on_the_days_that_the_clocks_change_people_keep_local_time(first_day, hours):
    routine = mine("sleep: {start: 23:00, until: 07:00}", "nap: {start: 12:00, lasts: 1h}")
    settings = {"start": f"{first_day} 20:00", "timezone": "Europe/Copenhagen"}
    found = outermost(dwellsim.run(home(routine), settings=settings, duration="20h"), "ada")
    (_, start, end), (_, noon, _) = (row for row in found if row[0] != "relax")
    assert [f"{moment:%H:%M}" for moment in (start, end, noon)] == ["23:00", "07:00", "12:00"]
    assert end.timestamp() - start.timestamp() == pytest.approx(hours * HOUR, abs=30)


@pytest.mark.parametrize(
    "persona", [name for name in personas() if persona_file(name).person.role == "resident"]
)
def test_a_new_plan_lives_at_once_by_each_persona(persona):
    scenario = home(f"  mine: {{like: {persona}}}", traits="{sleep: 0, cooks: 1}")
    hours = dwellsim.run(scenario, duration="21d").sql(
        """SELECT activity, sum(epoch(end_time) - epoch(start_time)) / 3600 / 21
            FROM activities WHERE depth = 0 GROUP BY 1"""
    )
    daily = dict(zip(*hours.to_pydict().values(), strict=True))
    least, most = {"child": (9, 13), "teenager": (8, 11), "frail": (7, 11)}.get(persona, (7, 10))
    assert least < daily["sleep"] < most
    assert {"shower", "toilet", "dinner"} <= daily.keys()
    assert sum(daily.values()) == pytest.approx(24)
    assert daily.get("relax", 0) < 5


def test_days_keep_to_windows_lengths_weekdays_and_chances():
    routine = mine(
        "nap: {start: [13:00, 14:00], lasts: [20min, 40min], chance: 0.3}",
        "drink: {start: 09:00, lasts: 10min, days: [Monday, thu]}",
    )
    run = dwellsim.run(home(routine), duration="280d")
    naps = [
        (start % DAY / HOUR, (end - start) / 60) for name, start, end in spans(run) if name == "nap"
    ]
    assert abs(len(naps) - 84) < 3 * (280 * 0.3 * 0.7) ** 0.5
    assert all(13 <= hour <= 14.01 and 20 <= minutes <= 40.1 for hour, minutes in naps)
    assert mean(hour for hour, _ in naps) == pytest.approx(13.5, abs=0.07)
    assert [start // DAY % 7 for start in starts(run, "drink")] == [0, 3] * 40


def test_rain_and_darkness_sway_what_people_do():
    routine = mine(
        "nap: {start: 17:30, lasts: 5min, dark: 0}", "drink: {start: 12:00, lasts: 5min, rain: 0}"
    )
    settings = {
        "timezone": "Europe/Copenhagen",
        "start": "2025-01-01",
        "climate.outdoor": {"rain": 0.4},
    }
    run = dwellsim.run(home(routine), duration="200d", settings=settings)
    # In Copenhagen the sun sets after 17:30 from 24 February on.
    first_nap = date(2025, 1, 1).toordinal() + starts(run, "nap")[0] // DAY
    assert 0 < first_nap - date(2025, 2, 24).toordinal() < 14
    assert len(starts(run, "drink")) == pytest.approx(120, abs=3 * (200 * 0.24) ** 0.5)


def test_everyone_sleeps_in_their_own_bed():
    run = dwellsim.run("apartment", duration="3d")
    query = """SELECT DISTINCT sensor, cause FROM readings
        WHERE sensor IN ('ada_mat', 'ben_mat') ORDER BY 1"""
    assert [tuple(row.values()) for row in run.sql(query).to_pylist()] == [
        ("ada_mat", "ada"),
        ("ben_mat", "ben"),
    ]


def test_a_routine_that_needs_what_the_plan_lacks_says_which():
    text = (
        home(routine="office_worker")
        .read_text()
        .replace("  stove:", "  box:")
        .replace('"stove"', "fridge")
        .replace("[0, 2.5]", "[5, 3]")
    )
    messages = problems(write("home.yaml", text))
    assert {message.split(": ", 2)[2].split(".")[0] for message in messages} == {
        "the plan has no stove",
        "the plan has no door that leads outdoors",
    }
    assert 'ada cannot do "breakfast"' in messages[0]


@pytest.mark.parametrize(
    ("activities", "expected"),
    [
        (
            ["sleep: {start: 22:00, until: 07:00}", "nap: {start: [05:00, 06:00], lasts: 2h}"],
            '"nap" does not fit the day on mon: "sleep", "nap" take at least 11h',
        ),
        (
            [
                f"{name}: {{start: [08:00, 09:00], lasts: 45min}}"
                for name in ("nap", "drink", "clean")
            ],
            '"nap", "drink", "clean" take at least 2h 15min, '
            "which is more than there is from 08:00 to 09:45.",
        ),
        (["nap: {start: [08:00, 10:00], times: 20, lasts: 2h}"], "cannot start 20 times"),
        (["nap: {start: [15:00, 14:00], lasts: 1h}"], "Swap the two."),
        (["nap: {start: 12:00}"], 'the activity "nap" needs start, and lasts or until.'),
        (["showr: {start: 12:00, lasts: 5min}"], 'named "showr". Did you mean "shower"?'),
        (["nap: {start: 25:00, lasts: 5min}"], "is not a time of day"),
    ],
)
def test_a_routine_that_cannot_work_says_why(activities, expected):
    assert expected in problems(home(mine(*activities)))[0]


def test_a_fall_leaves_someone_lying_still_and_then_life_goes_on():
    run = dwellsim.run(
        home(mine(), anomalies="[{type: fall, at: 2025-03-03 10:00, lasts: 40min}]"), duration="12h"
    )
    ((kind, start, end),) = incidents(run)
    assert (kind, start, end - start) == (
        "fall",
        pytest.approx(10 * HOUR, abs=1),
        pytest.approx(2400, abs=31),
    )
    moved = rows(run, "readings", "time", sensor="pir", text="ON")
    assert not [time for time in moved if start + 40 < time < end]
    assert [time for time in moved if time > end]


def test_night_wandering_comes_in_the_first_sleep_after_its_time():
    routine = mine("sleep: {start: 23:00, until: 07:00}")
    run = dwellsim.run(home(routine, anomalies="[{type: night_wandering, at: 12h}]"), duration="2d")
    ((_, start, end),) = incidents(run)
    assert start == pytest.approx(24 * HOUR, abs=60)
    assert len([time for time in rows(run, "positions", "time") if start < time < end]) > 30
    assert [end for name, _, end in spans(run) if name == "sleep"][1] == pytest.approx(
        31 * HOUR, abs=30
    )


def test_a_skipped_meal_is_an_incident_in_place_of_the_meal():
    routine = mine("lunch: {start: 12:00, lasts: 30min, meal: true}")
    run = dwellsim.run(home(routine, anomalies="[{type: skipped_meal, at: 1d}]"), duration="3d")
    assert [start // DAY for start in starts(run, "lunch")] == [0, 2]
    assert incidents(run) == [
        ("skipped_meal", pytest.approx(36 * HOUR, abs=30), pytest.approx(36.5 * HOUR, abs=30))
    ]


def test_a_stove_left_on_draws_power_until_someone_goes_back():
    routine = mine("dinner: {start: 18:00, lasts: 40min}")
    run = dwellsim.run(
        home(routine, anomalies="[{type: stove_left_on, at: 1d, lasts: 2h}]"), duration="3d"
    )
    ((_, start, end),) = incidents(run)
    power = rows(run, "readings", "time", "value", sensor="stove_meter")[1:]
    assert [value for _, value in power] == [1500, 0] * 3
    assert power[2][0] < start
    assert power[3][0] == end == pytest.approx(start + 2 * HOUR, abs=60)


def nap_hours(drift, days):
    routines = mine("nap: {start: 10:00, lasts: 5min}") + mine(
        "nap: {start: 16:00, lasts: 5min}", name="late"
    )
    run = dwellsim.run(
        home(routines, drift=f"[{{to: late, at: 2d, {drift}}}]"), duration=f"{days}d"
    )
    found = [(kind, start / DAY, end / DAY) for kind, start, end in incidents(run)]
    return [round(start % DAY / HOUR, 1) for start in starts(run, "nap")], found


def test_sudden_drift():
    assert nap_hours("type: sudden", 4) == ([10, 10, 16, 16], [("sudden_drift", 2, 4)])


def test_incremental_drift():
    hours, found = nap_hours("type: incremental, lasts: 5d", 9)
    assert (hours, found) == ([10, 10, 11, 12, 13, 14, 15, 16, 16], [("incremental_drift", 2, 7)])


def test_recurring_drift():
    hours, found = nap_hours("type: recurring, lasts: 1d, every: 3d", 7)
    assert hours == [10, 10, 16, 10, 10, 16, 10]
    assert found == [("recurring_drift", 2, 3), ("recurring_drift", 5, 6)]


def test_gradual_drift():
    hours, found = nap_hours("type: gradual, lasts: 100d", 105)
    assert set(hours) == {10, 16}
    assert hours[2:52].count(16) == pytest.approx(12.5, abs=9)
    assert hours[52:102].count(16) == pytest.approx(37.5, abs=9)
    assert (hours[102:], found) == ([16] * 3, [("gradual_drift", 2, 102)])


def test_in_the_workshop_a_colleague_comes_to_the_accident():
    run = dwellsim.run("workshop")
    ((_, start, end),) = (row for row in incidents(run) if row[0] == "fall")
    (help_comes,) = starts(run, "first_aid")
    assert start < help_comes < end
    assert rows(run, "readings", "text", "cause", sensor="first_aid_tag") == [
        ("ABSENT", "mia"),
        ("PRESENT", "mia"),
    ]


@pytest.mark.parametrize("kind", ["sudden", "gradual, lasts: 14d", "incremental, lasts: 14d"])
@pytest.mark.parametrize("base", ["office_worker", "owl"])
def test_drift_loses_no_night_and_doubles_none(base, kind):
    owl = "  owl: {like: retiree, activities: {sleep: {start: [00:15, 01:00]}}}"
    scenario = home(owl, routine=base, drift=f"[{{to: retiree, at: 2d, type: {kind}}}]")
    nights = starts(dwellsim.run(scenario, duration="20d 12h"), "sleep")
    assert [round(start / DAY) for start in nights] == list(range(21))


def test_a_sudden_drift_ends_when_the_next_replaces_it():
    drifts = "[{type: sudden, to: student, at: 2d}, {type: sudden, to: retiree, at: 4d}]"
    run = dwellsim.run(home(routine="retiree", drift=drifts), duration="5d")
    assert [(start / DAY, end / DAY) for _, start, end in incidents(run)] == [(2, 4), (4, 5)]


def test_what_is_long_overdue_is_dropped():
    scenario = home(routine="retiree", script="'leave(); wait(3d 15h); come_home();'")
    run = dwellsim.run(scenario, duration="4d")
    assert starts(run, "breakfast") == []
    assert len(starts(run, "dinner")) == 1


def test_a_fall_in_the_night_ends_on_the_floor():
    scenario = home(routine="retiree", anomalies="[{type: fall, at: 3h}]")
    run = dwellsim.run(
        scenario, settings={"sensors.mat": {"type": "pressure", "object": "bed"}}, duration="4h"
    )
    ((_, start, end),) = incidents(run)
    changes = rows(run, "readings", "time", "text", sensor="mat")
    assert [text for time, text in changes if time <= start][-1] == "OFF"
    assert not [time for time, _ in changes if start < time < end]


def test_going_back_to_a_stove_does_not_switch_it_off_under_someone_else():
    ada = "ada: {script: 'switch_on(stove); wait(9); switch_off(stove);', "
    ada += "anomalies: [{type: stove_left_on, at: 0}]}"
    ben = "ben: {script: 'wait(30min); switch_on(stove); wait(1h); switch_off(stove);'}"
    text = HOME[: HOME.index("people:")] + f"people:\n  {ada}\n  {ben}\n"
    run = dwellsim.run(write("s.yaml", text))
    assert rows(run, "readings", "value", "cause", sensor="stove_meter")[1:] == [
        (1500, "ada"),
        (0, "ben"),
    ]


def test_the_tv_is_on_while_anyone_watches(month):
    dark = month.sql("""SELECT count(*) AS n FROM readings JOIN activities
        ON time > start_time + INTERVAL 30 SECOND AND time < end_time - INTERVAL 1 SECOND
        WHERE sensor = 'tv_plug' AND value < 10 AND activity = 'watch_tv'""")
    assert dark["n"].to_pylist() == [0]


def test_a_copy_with_a_new_seed_draws_its_anomalies_and_faults_afresh():
    fault = {"sensors.pir.faults": [{"type": "stuck", "every": "9d", "lasts": "1h"}]}
    scenario = dwellsim.load(home(mine(), anomalies="[{type: fall, every: 9d}]"), settings=fault)
    simulator = Simulator(World(scenario, 0))
    simulator.run(1_000_000)
    worlds = [simulator.copy(seed).top for seed in (None, 1, 2)]
    assert (
        len({world.models(PeopleLayer).residents[0].anomaly_schedule.due[0] for world in worlds})
        == 3
    )
    assert (
        len({world.models(SensorsLayer).source.rest.sensors.faults[0].start[0] for world in worlds})
        == 3
    )


def test_a_fall_that_had_to_wait_for_a_queue_leaves_no_time_unlabelled():
    ben = {"script": "use(shower) { wait(8h); }"}
    scenario = home(
        mine("shower: {start: 07:00, lasts: 10min}"), anomalies="[{type: fall, at: 450min}]"
    )
    found = outermost(dwellsim.run(scenario, settings={"people.ben": ben}, duration="10h"), "ada")
    assert [name for name, _, _ in found] == ["relax", "queue", "shower", "relax"]
    assert all(before[2] == after[1] for before, after in pairwise(found))
