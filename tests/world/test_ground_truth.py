"""The tables that say who and what is in a building, where people are, and what they do."""

from datetime import date

import pytest

import dwellsim
from dwellsim.devs import MINUTE
from dwellsim.runs.logs.importing import import_logs
from tests.homes import HOME, flat, one, seconds, simulate, write
from tests.steered import done, steered

PLAN = {
    "rooms": {"hall": {"rect": [0, 0, 2, 4]}, "east": {"rect": [2, 0, 4, 4]}},
    "doors": {
        "front": {"at": [0, 2]},
        "inner": {"at": [2, 2]},
        "terrace": {"at": [6, 2], "exit": False},
    },
    "windows": {"pane": {"at": [4, 0]}},
    "objects": {"cot": {"rect": [4, 3, 2, 1], "kind": "bed"}},
}
SENSORS = {
    "pir": {"type": "motion", "at": [0.75, 0.25], "range": 2},
    "d1": {"type": "contact", "door": "front"},
    "d2": {"type": "contact", "door": "inner"},
    "d3": {"type": "contact", "door": "terrace"},
    "w": {"type": "contact", "window": "pane"},
    "mat": {"type": "pressure", "object": "cot", "installed": "5s"},
    "mains": {"type": "power"},
    "pendant": {"type": "wearable", "wearer": "ada"},
}
DAYS_PLUGIN = """
from datetime import date
from dwellsim.devices.replay import Replay
from dwellsim.messages import topics
from dwellsim.messages.home import DayReport, IntervalMark
from dwellsim.world.layer import Layer

class DiaryLayer(Layer):
    def declare(self, context):
        context.declared.agents.describe("ada", role="staff", persona="nurse", age=41)

    def build(self, builder):
        day = DayReport("ada", date(2020, 2, 29), "early", "ill")
        builder.send(topics.DAYS, builder.add(Replay("diary", [(1, day)])).value)
        marks = [
            (time, IntervalMark("activities", "ada", "read", time, time == 1, category="work"))
            for time in (1, 2)
        ]
        builder.send(topics.INTERVALS, builder.add(Replay("marks", marks)).value)
"""


def home(script="wait(1);", **more):
    people = {"ada": {"at": [1, 2], "speed": 1, "script": script}}
    return {"plan": PLAN, "people": people} | more


def doings(run):
    query = "SELECT activity, category, depth FROM activities ORDER BY start_time, depth"
    return seconds(run, query)


def absences(run):
    query = """SELECT t(time) FROM positions
        QUALIFY away != lag(away, 1, false) OVER (ORDER BY time) ORDER BY time"""
    edges = seconds(run, query)
    return list(zip(edges[::2], edges[1::2], strict=True))


def test_each_sensor_has_its_room_and_what_it_is_on():
    run = simulate(home("wait(10);", sensors=SENSORS))
    query = "SELECT sensor, type, room, room_kind, object, object_kind, on_exit FROM sensors"
    assert seconds(run, query) == [
        ("pir", "motion", "hall", "hall", None, None, False),
        ("d1", "contact", "hall", "hall", "front", "door", True),
        ("d2", "contact", "east", "bedroom", "inner", "door", False),
        ("d3", "contact", "east", "bedroom", "terrace", "door", False),
        ("w", "contact", "east", "bedroom", "pane", "window", False),
        ("mat", "pressure", "east", "bedroom", "cot", "bed", False),
        ("mains", "power", None, None, None, None, False),
        ("pendant", "wearable", None, None, None, None, False),
    ]
    found = seconds(run, "SELECT sensor, floor, x, y, wearer, t(installed) FROM sensors")
    found = {name: tuple(row) for name, *row in found}
    assert found["pir"] == (0, 0.75, 0.25, None, 0) and found["mat"][-1] == 5
    assert found["pendant"] == (None, None, None, "ada", 0)


@pytest.mark.parametrize("example", ["care-home", "assisted-living"])
def test_every_sensor_has_one_row_also_a_scanning_radio_and_a_fleets(example):
    run = dwellsim.run(example, duration="1min")
    found = seconds(run, "SELECT sensor, type FROM sensors ORDER BY ALL")
    assert found and found == sorted((n, about["type"]) for n, about in run.sensors.items())


def test_people_are_residents_or_of_a_crowd_and_their_positions_have_rooms():
    crowds = {"guest": {"count": 2, "in": "east", "movement": "leave", "label": "visit"}}
    run = simulate(home("goto(cot); wait(5); leave();", crowds=crowds, duration="1min"))
    assert seconds(run, "FROM people") == [
        ("ada", "resident", None, None, None),
        ("guest1", "crowd", None, None, "guest"),
        ("guest2", "crowd", None, None, "guest"),
    ]
    expected = "CASE WHEN away THEN NULL WHEN x < 2 THEN 'hall' ELSE 'east' END"
    assert one(run, f"SELECT count(*) FROM positions WHERE room IS DISTINCT FROM {expected}") == 0
    assert one(run, "SELECT count(DISTINCT (agent = 'ada', room)) FROM positions") == 6
    assert one(run, "SELECT DISTINCT category FROM activities WHERE agent != 'ada'") == "leisure"


def test_a_layer_describes_people_reports_days_and_gives_categories():
    run = simulate(home(), plugins=[write("diary.py", DAYS_PLUGIN)])
    assert one(run, "FROM people") == ("ada", "staff", "nurse", 41, None)
    assert one(run, "FROM days") == ("ada", date(2020, 2, 29), "early", "ill")
    assert run.days["date"].to_pylist() == [date(2020, 2, 29)]
    assert doings(run) == [("read", "work", 0)]


def test_an_unknown_label_takes_the_category_of_the_activity_around_it():
    script = "activity(dinner) { activity(stir) { wait(5); } activity(phone) { wait(5); } }"
    assert doings(simulate(home(f"{script} activity(stir) {{ wait(5); }}"))) == [
        ("dinner", "meal", 0),
        ("stir", "meal", 1),
        ("phone", "leisure", 1),
        ("stir", "other", 0),
    ]


def test_work_is_out_if_it_is_done_outside_and_an_errand_at_home_is_not():
    script = """activity(work) { activity(dress) { wait(2min); } leave(); wait(8h); come_home(); }
        activity(work) { wait(1h); } activity(errand) { wait(1h); }"""
    assert doings(simulate(home(script))) == [
        ("work", "out", 0),
        ("dress", "hygiene", 1),
        ("work", "work", 0),
        ("errand", "other", 0),
    ]


def test_time_outside_that_no_outing_covers_has_a_row_of_its_own():
    outing = "leave(); wait(3h); come_home();"
    run = simulate(home(f"{outing} activity(work) {{ wait(1h); {outing} }}"))
    assert doings(run) == [("out", "out", 0), ("work", "work", 0), ("out", "out", 1)]
    query = "SELECT t(start_time), t(end_time) FROM activities WHERE category = 'out' ORDER BY 1"
    assert seconds(run, query) == absences(run)


def test_the_passing_of_the_door_is_out_and_needs_no_further_row():
    script = """activity(leave_home) { goto(cot); leave(); } activity(school) { wait(1h); }
        activity(enter_home) { come_home(); } activity(read) { wait(60); leave(); }"""
    assert doings(simulate(home(script))) == [
        ("leave_home", "out", 0),
        ("school", "out", 0),
        ("enter_home", "out", 0),
        ("read", "leisure", 0),
    ]


def test_someone_who_is_removed_is_not_on_an_outing():
    scenario = home("activity(read) { wait(1h); }", duration="1h")
    scenario["people"]["ada"]["removed"] = "1min"
    assert doings(simulate(scenario)) == [("read", "leisure", 0)]


def test_unlabelled_time_has_no_row_and_no_depth():
    script = "activity(unlabelled) { activity(read) { wait(5); } leave(); wait(60); come_home(); }"
    assert doings(simulate(home(script))) == [("read", "leisure", 0)]


def test_the_rows_do_not_depend_on_when_they_are_written(monkeypatch):
    script = """repeat(4) { activity(work) { wait(10min); leave(); wait(uniform(1min, 1h));
        come_home(); } leave(); wait(60); come_home(); }"""
    whole = simulate(home(script))
    monkeypatch.setattr("dwellsim.world.intervals._BACKLOG", 0)
    with dwellsim.start(home(script)) as live:
        while not live.ended:
            live.catch_up()
            live.advance("61s")
        assert live.finish().activities == whole.activities


def test_a_live_run_has_the_outing_so_far_and_the_rows_of_what_an_edit_adds():
    script = "activity(work) { leave(); wait(1h); come_home(); }"
    with steered(flat(script, HOME), duration="2h") as (steering, _):
        done(steering.step(10 * MINUTE))
        assert doings(steering.so_far) == [("work", "out", 0)]
        done(steering.edit({"do": "add_person", "name": "cy", "at": [3, 2]}))
        spec = {"type": "pressure", "object": "bed"}
        done(steering.edit({"do": "add_device", "section": "sensors", "name": "mat", "spec": spec}))
        done(steering.step(MINUTE))
        run = steering.so_far
    assert seconds(run, "SELECT agent FROM people") == ["ada", "cy"]
    added = seconds(run, "SELECT sensor, object, t(installed) FROM sensors")[4:]
    assert added == [("mat", "bed", 600)]


LOG = """\
2025-03-04 06:00:00 FrontDoor OPEN R1_Meal_Preparation begin
2025-03-04 06:01:00 FrontDoor CLOSE R1_Stir begin
2025-03-04 06:02:00 kitchen_fridge_door OPEN R1_Stir end
2025-03-04 06:03:00 d1 OPEN R1_Meal_Preparation end
2025-03-04 06:04:00 LivingRoom ON R2_Stir begin
2025-03-04 06:05:00 M001 ON R2_Stir end
"""


def test_a_log_has_categories_and_people_and_what_its_sensors_names_or_its_plan_tell():
    plan = write("plan.json", home("wait(10);", sensors=SENSORS))
    run = import_logs([write("log.txt", LOG)], "run", plan=plan)
    assert [row[1] for row in doings(run)] == ["meal", "meal", "other"]
    assert seconds(run, "SELECT agent, role FROM people") == [
        ("R1", "resident"),
        ("R2", "resident"),
    ]
    found = seconds(run, "SELECT sensor, room, room_kind, object_kind, on_exit FROM sensors")
    assert set(found) >= {
        ("FrontDoor", "hall", "hall", "door", True),
        ("kitchen_fridge_door", "kitchen", "kitchen", "fridge", False),
        ("LivingRoom", "living_room", "living", None, False),
        ("M001", None, None, None, False),
        ("d1", "hall", "hall", "door", True),
    }
    assert one(run, "SELECT count(installed) FROM sensors") == 0
