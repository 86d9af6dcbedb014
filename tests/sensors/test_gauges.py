"""Sensors as real ones behave, and their faults."""

import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.devs import MINUTE, SECOND
from dwellsim.scenario import World
from tests.homes import HOME, corridor, flat, problems, rows, spans, tiles, write
from tests.sensors.test_population import listen_and_record

#: With these, the meters' true values are known.
STEADY = {"plan.objects.fridge.standby": 35, "plan.objects.toilet.water": 6}


def at_home(script, sensor, *columns, **options):
    run = dwellsim.run(flat(script, HOME), settings=STEADY | {"sensors": {"s": sensor}}, **options)
    return rows(run, "readings", *columns or ("text",))


def test_motion_is_on_from_the_first_movement_in_sight_until_hold_after_the_last():
    sensor = {"type": "motion", "tiles": tiles(2, 3), "hold": "3s", "jitter": 0}
    run = dwellsim.run(
        corridor("goto(3, 0); lie_still(60); goto(6, 0); lie_still(9);", {"s": sensor})
    )
    assert rows(run, "readings", "time", "text", "cause") == [
        (1.5, "ON", "ada"),
        (6, "OFF", "ada"),
        (63, "ON", "ada"),
        (66.5, "OFF", "ada"),
    ]


@pytest.mark.parametrize(
    ("rest", "least", "most"), [("wait", 450, 650), ("sleep", 20, 50), ("lie_still", 0, 0)]
)
def test_small_movements_set_it_off_often_awake_and_seldom_asleep(rest, least, most):
    assert (
        least <= at_home(f"{rest}(8h);", {"type": "motion", "room": "living"}).count("ON") <= most
    )


def field(sensor, **door):
    rooms = {"a": {"rect": [0, 0, 4, 3]}, "b": {"rect": [4, 0, 3, 3]}}
    plan = {"tile": 1, "rooms": rooms, "doors": {"d": {"at": [4, 1.5], **door}}}
    plan["walls"] = [{"from": [1, 2], "to": [3, 2]}]
    scenario = dwellsim.load(
        write("s.json", {"plan": plan, "sensors": {"s": {"type": "motion"} | sensor}})
    )
    return {
        scenario.plan.frame.address(t)[1:] for t in scenario.sensors[0].footprint.interact.tolist()
    }


def test_walls_and_shut_doors_stop_its_sight_and_it_can_face_one_way():
    everything = {(x, y) for x in range(4) for y in range(2)} | {(0, 2), (3, 2)}
    assert field({"at": [2, 0.5], "range": 9}) == everything
    ahead = {"at": [2.5, 1.5], "range": 9, "facing": 0, "angle": 20}
    assert field(ahead) == {(2, 1), (3, 1)}
    assert field(ahead, open=True) == {(x, 1) for x in range(2, 7)}
    assert field({"room": "a"}) < {(x, y) for x in range(4) for y in range(3)}


@pytest.mark.parametrize(
    ("script", "sensor", "expected"),
    [
        (
            "goto(shower); wait(9); goto(bed);",
            {"type": "contact", "door": "bath_door"},
            ["OPEN", "CLOSED"] * 2,
        ),
        ("goto(9, 2); wait(9); goto(bed);", {"type": "contact", "door": "bath_door"}, []),
        (
            "open(bath_door); goto(shower); wait(9); goto(bed);",
            {"type": "contact", "door": "bath_door"},
            ["OPEN"],
        ),
        (
            "open(pane); wait(1); close(pane);",
            {"type": "contact", "window": "pane"},
            ["OPEN", "CLOSED"],
        ),
        (
            "open(fridge); open(fridge); close(fridge);",
            {"type": "contact", "object": "fridge"},
            ["OPEN", "CLOSED"],
        ),
        (
            "take(fridge); goto(bed); put(fridge);",
            {"type": "item", "object": "fridge"},
            ["ABSENT", "PRESENT"],
        ),
        ("open(stove); close(stove);", {"type": "switch", "object": "stove"}, []),
        ("switch_on(fridge);", {"type": "contact", "object": "fridge"}, []),
        ("switch_on(stove);", {"type": "switch", "object": "stove"}, ["ON"]),
        ("light_on(); goto(bath); light_on();", {"type": "light", "room": "living"}, ["ON", "OFF"]),
        ("wait(1h); goto(fridge);", {"type": "pressure", "object": "bed"}, ["ON", "OFF"]),
    ],
)
def test_two_state_sensors_follow_what_people_do(script, sensor, expected):
    assert at_home(script, sensor) == expected


def test_meters_add_up_what_is_on():
    script = (
        "switch_on(stove); light_on(); switch_on(shower); switch_on(toilet); switch_off(stove);"
    )
    # The fridge idles at 35 W, the stove takes 1,500 W, and 20 m² take 40 W to light.
    assert at_home(script, {"type": "power"}, "value") == [35, 1535, 1575, 75]
    assert at_home(script, {"type": "water", "room": "bath"}, "value") == [0, 9, 15]


@pytest.mark.parametrize(
    ("how", "times"),
    [
        ({}, [2.5, 25.5]),
        ({"period": "10s"}, [0, 2.5, 10, 20, 25.5]),
        ({"period": "10s", "on_change": False}, [0, 10, 20]),
    ],
)
def test_a_sensor_reports_on_change_on_a_period_or_both(how, times):
    sensors = {"s": {"type": "pressure", "tiles": tiles(3), "phase": "0s"} | how}
    assert (
        rows(
            dwellsim.run(corridor("goto(3, 0); wait(22); goto(5, 0);", sensors)), "readings", "time"
        )
        == times
    )


def faulty(fault, script="wait(1);", sensor=None, duration="100s"):
    sensor = {"type": "power", "period": "10s", "phase": "0s"} | (sensor or {})
    return dwellsim.run(
        flat(script, HOME),
        settings=STEADY | {"sensors": {"s": sensor | {"faults": [fault]}}},
        duration=duration,
    )


def test_bias_is_there_for_its_time_and_is_an_incident():
    run = faulty({"type": "bias", "size": 5, "at": "25s", "lasts": "20s"})
    assert rows(run, "readings", "time", "value")[2:8] == [
        (20, 35),
        (25, 40),
        (30, 40),
        (40, 40),
        (45, 35),
        (50, 35),
    ]
    assert spans(run, "incidents") == [("bias", 25, 45)]


def test_drift_grows_by_its_size_each_day_and_lasts_to_the_end():
    run = faulty(
        {"type": "drift", "size": 4, "at": "1d"},
        sensor={"type": "power", "period": "12h"},
        duration="3d",
    )
    assert rows(run, "readings", "value") == [35, 35, 35, 37, 39, 41]
    assert spans(run, "incidents") == [("drift", 86_400, 3 * 86_400)]


def test_noise_has_its_deviation():
    values = rows(faulty({"type": "noise", "size": 3}, duration="10h"), "readings", "value")
    assert (statistics.mean(values), statistics.stdev(values)) == pytest.approx((35, 3), abs=0.15)


def test_a_skewed_clock_changes_only_the_reported_time():
    run = faulty({"type": "clock_skew", "size": 8.64, "offset": -2})
    ahead = run.sql(
        "SELECT epoch_us(reported) - epoch_us(time) AS us FROM readings WHERE received = time"
    )
    assert ahead["us"].to_pylist() == [-2_000_000 + 1_000 * n for n in range(10)]


MAT = {"type": "pressure", "tiles": tiles(1)}
PULSES = {
    "type": "proximity",
    "tiles": tiles(0),
    "interact": {"tiles": tiles(0, 1)},
    "period": "10s",
}
ON_AND_OFF = "repeat(3) { goto(1, 0); wait(9); goto(0, 0); wait(9); }"


@pytest.mark.parametrize(
    ("sensor", "fault", "expected"),
    [
        (MAT, {"type": "stuck"}, [(0.5, "ON"), (35, "OFF"), (40.5, "ON"), (50.5, "OFF")]),
        (
            MAT,
            {"type": "dropout", "lasts": "20s"},
            [(0.5, "ON"), (30.5, "OFF"), (40.5, "ON"), (50.5, "OFF")],
        ),
        (PULSES, {"type": "stuck"}, [(0, 0), (10, 0), (20, 0), (30, 0), (40, 0), (50, 1), (60, 0)]),
        (PULSES, {"type": "dropout"}, [(0, 0), (40, 0), (50, 1), (60, 0)]),
        (
            PULSES,
            {"type": "bias", "size": 2},
            [(0, 0), (10, 3), (20, 2), (30, 3), (40, 0), (50, 1), (60, 0)],
        ),
    ],
)
def test_a_fault_from_5_to_35_seconds(sensor, fault, expected):
    sensors = {"s": sensor | {"faults": [{"at": "5s", "lasts": "30s"} | fault]}}
    found = rows(
        dwellsim.run(corridor(ON_AND_OFF, sensors)), "readings", "time", "property", "text", "value"
    )
    assert [
        (time, text or value) for time, name, text, value in found if name != "triggered"
    ] == expected


@pytest.mark.parametrize("kind", ["motion", "presence"])
def test_false_triggers_come_at_their_rate_and_name_the_fault_as_their_cause(kind):
    sensors = {
        "s": {"type": kind, "tiles": tiles(9), "faults": [{"type": "false_trigger", "every": "1h"}]}
    }
    run = dwellsim.run(corridor("wait(400h);", sensors))
    triggers = rows(run, "readings", "time", cause="false_trigger")
    assert triggers == [start for _, start, _ in spans(run, "incidents")]
    assert len(triggers) == pytest.approx(400, abs=60)


@pytest.mark.parametrize(
    ("sensor", "expected"),
    [
        ("{type: motion, room: bath, faults: [{type: noise, size: 1}]}", "has only two states"),
        ("{type: co2, room: bath, faults: [{type: bias}]}", "bias needs a size"),
        ("{type: co2, room: bath, faults: [{type: stuck, every: 1d}]}", "needs lasts"),
        (
            "{type: co2, room: bath, faults: [{type: stuck, at: 2019-01-01}]}",
            "before the run starts",
        ),
        ("{type: co2, room: bath, on_change: false, period: 0}", "shortest period"),
        ("{type: contact, at: [1, 1]}", "one of: door, window, object"),
        ("{type: contact, window: pan}", 'Did you mean "pane"?'),
        ("{type: power, object: bed}", '"bed" draws no power'),
    ],
)
def test_a_sensor_that_cannot_work_is_refused(sensor, expected):
    (message,) = problems(flat(text=HOME), settings={"sensors.s": sensor})
    assert expected in message


@settings(max_examples=4)
@given(st.integers(0, 2**32), st.lists(st.integers(0, 30 * 60), max_size=8))
def test_pauses_and_listeners_change_no_reading_whatever_goes_wrong(seed, pauses):
    trouble = [
        {"type": kind, "every": "4min", "lasts": "40s"}
        for kind in ("stuck", "dropout", "false_trigger")
    ]
    noisy = [*trouble[:2], {"type": "noise", "size": 2, "every": "3min", "lasts": "2min"}]
    sensors = {
        "pir": {"type": "motion", "room": "living", "faults": trouble},
        "door": {"type": "contact", "door": "bath_door", "period": "1min"},
        "mat": {"type": "pressure", "object": "bed", "faults": trouble},
        "mains": {"type": "power", "period": "30s", "faults": noisy},
        "air": {"type": "co2", "room": "living", "threshold": 3, "faults": noisy},
        "near": {"type": "proximity", "at": [3, 2], "range": 2, "faults": noisy + trouble},
    }
    script = """on(door == OPEN) { wait(2); }
        repeat { wander(exponential(1min)); switch_on(stove); goto(bath); switch_off(stove);
                 if(pir == ON) { goto(bed); } wait(20); chance(0.2) { leave(); wait(1min); } }"""
    scenario = dwellsim.load(
        flat(script, HOME + "  ben: {script: ada.ail}\n"), settings={"sensors": sensors}
    )
    _, recorded = listen_and_record(World(scenario, seed), [30 * MINUTE])
    stops = [*(pause * SECOND for pause in pauses), 30 * MINUTE]
    assert listen_and_record(World(scenario, seed), stops)[1] == recorded
    heard, recorded_again = listen_and_record(World(scenario, seed, list(sensors)), stops)
    assert recorded_again == recorded
    assert sorted((reading for _, reading in heard), key=lambda r: r[:3]) == sorted(
        recorded, key=lambda r: r[:3]
    )
    motion = [reading.values["motion"] for reading in recorded if reading.sensor == "pir"]
    assert motion == (["ON", "OFF"] * len(motion))[: len(motion)]
