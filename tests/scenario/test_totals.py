"""The tables `comfort`, `energy`, `evacuation` and `queues`, against calculations by hand."""

import json
import math

import pytest

import dwellsim
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.messages.tables import TOTALS
from dwellsim.world.queues import QueueRecorder
from tests.homes import one, write

MILD = {"temperature": 21, "seasonal": 0, "daily": 0, "spells": 0}


def office(duration="3h", **more):
    """One closed room of 30 m³, with 18 m³ of fresh air an hour."""
    plan = {"rooms": {"office": {"rect": [0, 0, 4, 3]}, "store": {"rect": [10, 0, 2, 2]}}}
    return {"duration": duration, "plan": plan} | more


def by(run, table, key):
    return {row[key]: row for row in run.table(table).to_pylist()}


def hours_to_reach(ppm, people):
    """c = 420 + G / Q (1 - exp(-0.6 t)), with 16 litres of CO2 an hour for each person."""
    return -math.log(1 - (ppm - 420) / (people * 16e3 / 18)) / 0.6


@pytest.mark.parametrize("sensors", [{}, {"air": {"type": "co2", "room": "store"}}])
def test_a_room_is_stuffy_from_when_the_formula_says_with_or_without_a_sensor(sensors):
    people = {"ada": {"at": "office", "script": "wait(3h);"}}
    rooms = by(dwellsim.run(office(people=people, sensors=sensors)), "comfort", "room")
    wanted = pytest.approx(3 - hours_to_reach(1_000, 1), abs=0.01)
    assert rooms["office"]["stuffy_h"] == rooms["office"]["stuffy_occupied_h"] == wanted
    assert rooms["office"]["occupied_h"] == pytest.approx(3, abs=0.01)
    assert (rooms["store"]["stuffy_h"], rooms["store"]["occupied_h"]) == (0, 0)


def test_a_crowd_counts_as_occupants_and_the_limit_can_be_set():
    crowd, climate = {"pupil": {"count": 6, "in": "office"}}, {"limits": {"co2": 1_500}}
    run = dwellsim.run(office("1h", crowds=crowd, climate=climate))
    hours = by(run, "comfort", "room")["office"]["stuffy_occupied_h"]
    assert hours == pytest.approx(1 - hours_to_reach(1_500, 6), abs=0.01)
    assert "1 of 1 occupied room had more than 1,500 ppm of CO2" in run.report().read_text()


def test_an_empty_room_cools_past_the_limit_as_its_time_constant_says():
    """It holds 960 kJ/K, and loses 94 W/K and 6 W/K by its air: 9,600 s from 21 °C to 0."""
    climate = {
        "outdoor": MILD | {"temperature": 0},
        "heating": 0,
        "rooms": {"office": {"loss": 94}},
    }
    room = by(dwellsim.run(office(climate=climate)), "comfort", "room")["office"]
    assert room["cold_h"] == pytest.approx(3 - 9_600 / 3_600 * math.log(21 / 18), abs=0.01)
    assert (room["cold_occupied_h"], room["hot_h"], room["highest_c"]) == (0, 0, 21)


def test_a_long_run_of_a_home_leaves_the_air_out_and_its_report_says_how_to_get_it():
    people = {"ada": {"at": "office", "script": "wait(1h);"}}
    run = dwellsim.run(office("8d", people=people))
    assert not run.comfort.num_rows and "simulate: always" in run.report().read_text()
    run = dwellsim.run(office("8d", people=people, climate={"simulate": "always"}))
    assert by(run, "comfort", "room")["office"]["occupied_h"] == pytest.approx(192, abs=0.01)


def test_limits_in_the_wrong_order_are_refused():
    with pytest.raises(dwellsim.InputError, match="coldest must be below warmest, which is 26"):
        dwellsim.load(office(climate={"limits": {"coldest": 27}}))


def test_energy_is_power_times_time_by_use_and_room():
    scenario = office(
        people={"ada": {"at": "office", "script": "light_on(); wait(2h); light_off();"}},
        climate={"outdoor": MILD | {"temperature": 0}, "setback": 0, "initial": 21},
    )
    scenario["plan"]["objects"] = {"fridge": {"rect": [10, 0, 0.5, 0.5], "standby": 40}}
    scenario["climate"]["rooms"] = {"office": {"heating": 0}, "store": {"loss": 50, "heating": 100}}
    uses = by(dwellsim.run(scenario), "energy", "use")
    found = {use: (row["room"], row["kwh"], row["metered"]) for use, row in uses.items()}
    assert found == {
        "lighting": ("office", pytest.approx(0.024 * 2, abs=1e-4), True),  # 2 W/m²
        "refrigeration": ("store", pytest.approx(0.04 * 3), True),
        "heating": ("store", pytest.approx(0.1 * 3, rel=0.02), False),  # too weak ever to rest
    }


def test_energy_agrees_with_the_meters_of_the_same_run():
    """A meter rounds to 0.1 W."""
    rooms = dwellsim.load("family").plan.layout.rooms
    meters = {"all": {"type": "power"}} | {room: {"type": "power", "room": room} for room in rooms}
    settings = {f"sensors.meter_{name}": meter for name, meter in meters.items()}
    run = dwellsim.run("family", duration="1d", settings=settings)
    for name in meters:
        read = f"""SELECT sum(kwh) FROM (SELECT value / 3.6e6 * epoch(
            coalesce(lead(time) OVER (ORDER BY time), '{run.end}') - time) AS kwh
            FROM readings WHERE sensor = 'meter_{name}')"""
        added = f"SELECT sum(kwh) FROM energy WHERE metered AND '{name}' IN ('all', room)"
        assert (one(run, added) or 0) == pytest.approx(one(run, read) or 0, abs=0.05e-3 * 24)
    assert one(run, "SELECT count(DISTINCT use) FROM energy") >= 5


def drill(**more):
    rooms = {"class": {"rect": [0, 0, 10, 10]}, "hall": {"rect": [10, 0, 10, 10]}}
    doors = {"inner": {"at": [10, 5], "width": 1}, "front": {"at": [20, 5], "width": 4}}
    plan, alerts = {"rooms": rooms, "doors": doors, "path_noise": 0}, {"bell": {"at": "1min"}}
    return {"duration": "5min", "plan": plan, "alerts": alerts} | more


def test_people_with_scripts_get_out_in_turn_and_whoever_stays_is_listed():
    """Ten reach a door together, which takes 1.3 a second. The last waits for nine others."""
    write("drill.ail", "on(bell) { leave(); wait(1h); } lie_still(1h);")
    people = {f"p{n}": {"at": [5.25, 5.25], "speed": 1, "script": "drill.ail"} for n in range(10)}
    run = dwellsim.run(drill(people=people | {"deaf": {"at": "hall", "script": "wait(1h);"}}))
    out = by(run, "evacuation", "agent")
    assert (out["deaf"]["room"], out["deaf"]["seconds"], out["deaf"]["exit"]) == (
        "hall",
        None,
        None,
    )
    times = sorted(out[name]["seconds"] for name in people)
    assert times[0] == pytest.approx(14.5 + 2, abs=0.5)  # the walk, and half the doorway's 4 s
    assert times[-1] - times[0] == pytest.approx(9 / 1.3, abs=0.5)  # the way out is wide
    assert {(out[p]["alarm"], out[p]["room"], out[p]["exit"]) for p in people} == {
        ("bell", "class", "front")
    }
    [queue] = run.queues.to_pylist()
    assert (queue["place"], queue["people"], queue["most_people"]) == ("inner", 9, 9)
    assert (queue["longest_wait_s"], queue["mean_wait_s"]) == (round(9 / 1.3, 1), round(5 / 1.3, 1))
    assert "1 of the 11 inside had not got out" in run.report().read_text()


def test_a_crowd_queues_for_as_long_as_its_door_needs():
    """130 people need 100 s for a door of 1 m."""
    crowd = {"count": 130, "in": "class", "speed": 1.3, "on": {"bell": {"movement": "leave"}}}
    run = dwellsim.run(drill(crowds={"pupil": crowd}))
    assert one(run, "SELECT max(seconds) - min(seconds) FROM evacuation") == pytest.approx(
        100, 0.05
    )
    gone = "SELECT epoch(max(time) - min(alarm_time)) FROM positions JOIN evacuation USING (agent)"
    assert one(run, "SELECT max(seconds) FROM evacuation") == pytest.approx(one(run, gone))
    [queue] = run.queues.to_pylist()
    assert queue["place"] == "inner" and queue["most_people"] > 115
    assert queue["longest_wait_s"] == pytest.approx(100, rel=0.1)
    assert queue["mean_wait_s"] == pytest.approx(50, rel=0.1)


def test_a_queue_that_the_run_ends_in_is_recorded():
    crowd = {"count": 130, "in": "class", "movement": "leave"}
    run = dwellsim.run(drill(crowds={"pupil": crowd}, alerts={}, duration="30s"))
    assert one(run, "SELECT max(most_people) FROM queues WHERE place = 'inner'") > 115
    assert one(run, "SELECT count(*) FROM evacuation WHERE alarm = 'start of the run'") == 130


def test_an_alert_that_nobody_leaves_at_is_no_evacuation():
    run = dwellsim.run(drill(people={"ada": {"at": "hall", "script": "wait(1h);"}}))
    assert not run.evacuation.num_rows


def test_the_totals_do_not_depend_on_how_the_run_is_stepped():
    with dwellsim.start("office-fire") as live:
        while not live.ended:
            live.advance("7s")
        stepped = live.finish()
    whole = dwellsim.run("office-fire")
    assert all(stepped.table(each.name) == whole.table(each.name) for each in TOTALS)
    assert all(whole.has_rows(name) for name in ("devices", "coverage", "comfort", "evacuation"))


def test_a_plug_in_keeps_its_own_table_of_the_same_name():
    write(
        "own.py",
        "from dwellsim.messages.tables import Table\n"
        "from dwellsim.world.layer import Layer\n"
        "class Own(Layer):\n    tables = (Table('comfort', score=float),)\n",
    )
    run = dwellsim.open_run(dwellsim.run(office("1h"), plugins=["own.py"]).path)
    assert (run.comfort.column_names, run.comfort.num_rows) == (["score"], 0)
    assert run.report().exists()


def test_a_batch_measures_the_totals_of_each_run():
    """A door lets 1.3 people a second through for each metre, so twice as many take 50 s more."""
    crowd = {"count": "$pupils", "in": "class", "on": {"bell": {"movement": "leave"}}}
    metrics = {"last_out_s": "SELECT max(seconds) FROM evacuation"}
    scenario = drill(crowds={"pupil": crowd}, parameters={"pupils": 65}, metrics=metrics)
    batch = dwellsim.batch(
        write("drill.json", json.dumps(scenario)),
        vary={"pupils": [65, 130]},
        seeds=1,
        workers=1,
        out="b",
    )
    few, many = batch.sql("SELECT last_out_s FROM runs ORDER BY pupils")["last_out_s"].to_pylist()
    assert many - few == pytest.approx(50, rel=0.15)
    assert batch.sql("SELECT count(*) AS rows FROM evacuation")["rows"].to_pylist() == [195]


def test_queues_are_summed_up_as_they_end_so_that_memory_stays_bounded():
    """Each minute for 20 days, three people wait 1, 2 and 3 s. One day, the third waits 9 s."""
    plan = dwellsim.load(drill()).plan
    recorder, door = QueueRecorder(plan), plan.fixtures.numbers["door", "inner"]
    for minute in range(28_800):
        for seconds in (1, 2, 9 if minute == 20_000 else 3):
            recorder.add(door, minute * MINUTE, minute * MINUTE + seconds * SECOND)
    assert len(recorder.waits) < 25_000
    [rows] = recorder.totals(28_800 * MINUTE)
    worst = {name: rows.columns[name][0] for name in ("start_time", "most_people", "mean_wait_s")}
    assert worst == {"start_time": 20_000 * MINUTE, "most_people": 3, "mean_wait_s": 4}
    assert len(rows.columns["people"]) == 1_000
