"""Expected values are worked out by hand from Linac's description of each sensor."""

import json

import pytest

import dwellsim
from tests.homes import corridor, rows, tiles


def readings(script, sensor, *columns, people=None, **where):
    run = dwellsim.run(corridor(script, {"s": sensor}, **people or {}))
    return rows(run, "readings", *columns, **where)


def test_a_passive_sensor_fires_half_way_through_the_step_then_once_a_period():
    sensor = {"type": "presence", "tiles": tiles(2), "period": "4s"}
    found = readings("goto(2, 0); wait(10); goto(0, 0); wait(20);", sensor, "time", "seq", "cause")
    assert found == [(1.5, 0, "ada"), (5.5, 1, "ada"), (9.5, 2, "ada")]


def test_coming_back_within_a_period_waits_for_it_to_end():
    sensor = {"type": "presence", "tiles": tiles(1)}
    script = "goto(1, 0); goto(0, 0); goto(1, 0); wait(3); goto(0, 0); wait(9); goto(1, 0);"
    assert readings(script, sensor, "time") == [0.5, 5.5, 16.5]


def test_someone_who_starts_in_the_area_sets_it_off_at_once():
    assert readings("wait(6);", {"type": "presence", "tiles": tiles(0)}, "time") == [0, 5]


def test_two_people_share_a_period_and_the_one_who_stays_is_the_cause():
    ben = {"ben": {"tile": [3, 0], "script": "wait(1); goto(2, 0); wait(10);"}}
    sensor = {"type": "presence", "tiles": tiles(1, 2)}
    found = readings("goto(1, 0); wait(6); goto(0, 0);", sensor, "time", "cause", people=ben)
    assert found == [(0.5, "ada"), (5.5, "ada"), (10.5, "ben")]


def test_proximity_is_in_tiles_to_the_centre_and_shares_seq_with_triggered():
    sensor = {"type": "proximity", "tiles": tiles(4, 5), "interact": {"tiles": tiles(2, 3)}}
    found = readings("goto(3, 0); wait(4);", sensor, "seq", "property", "value", "text")
    assert found == [
        (0, "triggered", 1, None),
        (0, "proximity", 2.5, None),
        (1, "triggered", 1, None),
        (1, "proximity", 1.5, None),
    ]


def test_a_floor_sensor_gives_the_tile_stood_on():
    sensor = {"type": "floor", "tiles": tiles(1, 2, 3), "period": "2s"}
    found = readings("goto(5, 0);", sensor, "time", "property", "value", "text")
    assert found == [
        (0.5, "pressurePosition", None, '{"x":1,"y":0}'),
        (2.5, "pressurePosition", None, '{"x":3,"y":0}'),
    ]


def test_the_global_floor_sensor_lists_everyone_every_period():
    sensor, ben = {"type": "floor_global", "period": "2s"}, {"ben": {"tile": [9, 0]}}
    found = readings("goto(3, 0); wait(2);", sensor, "time", "text", "cause", people=ben)
    assert [(time, [tile["x"] for tile in json.loads(text)], c) for time, text, c in found] == [
        (0, [0, 9], None),
        (2, [2, 9], None),
        (4, [3, 9], None),
    ]


def commands(*names):
    return "".join(f"wait({n});" if isinstance(n, int) else f"interact(s, {n});" for n in names)


def test_a_television_ignores_commands_while_off_and_reports_only_changes():
    script = commands(
        "CHANNEL3",
        "OFF",
        "ON",
        "ON",
        "CHANNEL1",
        "CHANNEL4",
        *["VOLUME_UP"] * 7,
        "OFF",
        "VOLUME_DOWN",
    )
    found = readings(script, {"type": "television", "tiles": tiles(2)}, "time", "value", "text")
    states = [(a[2], b[1], c[1]) for a, b, c in zip(*[iter(found)] * 3, strict=True)]
    assert states == [("ON", 1, 5), *[("ON", 4, volume) for volume in range(5, 11)], ("OFF", 4, 10)]
    assert {time for time, _, _ in found} == {2}


def test_the_volume_stops_at_zero():
    script, sensor = commands("on", *["VOLUME_DOWN"] * 7), {"type": "television", "tiles": tiles(0)}
    assert readings(script, sensor, "value", property="volume") == [5, 4, 3, 2, 1, 0]


def test_a_faucet_runs_at_six_centilitres_a_second():
    script = commands(
        "TURN_OFF", "TURN_ON", 10, "TURN_ON", 10, "TURN_OFF", 5, "TURN_ON", 5, "TURN_OFF"
    )
    found = readings(script, {"type": "faucet", "tiles": tiles(0)}, "value")
    assert found == pytest.approx([0.06, 0, 0, 1.2, 0.06, 1.2, 0, 1.5])


def test_each_flush_is_a_reading_of_3_3_litres():
    found = readings(
        commands("FLUSH", "FLUSH", "FLUSH"), {"type": "toilet", "tiles": tiles(0)}, "value"
    )
    assert found == [3.3, 3.3, 3.3, 6.6, 3.3, 9.9]
