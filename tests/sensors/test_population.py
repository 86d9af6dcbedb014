"""The population against a sensor-by-sensor, tick-by-tick model, however it is woken."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.climate import IndoorClimate
from dwellsim.devs import HOUR, MINUTE, SECOND, Simulator
from dwellsim.messages import Command, topics
from dwellsim.messages.rows import readings_in
from dwellsim.scenario import World
from dwellsim.sensors.layer import SensorsLayer
from tests.homes import corridor, tiles

TICK, END = SECOND // 2, 120
legs = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 9)), min_size=1, max_size=8)
passive = st.tuples(st.sets(st.integers(0, 5), min_size=1), st.integers(1, 9))


def tile_by_tick(start, plan):
    """A step takes two ticks, and the tile changes after the first."""
    track, tile = [], start
    for goal, wait in plan:
        while tile != goal:
            track.append(tile)
            tile += 1 if goal > tile else -1
            track.append(tile)
        track += [tile] * wait
    return (track + [tile] * END)[:END]


def script(plan):
    return "".join(f"goto({goal}, 0); wait({wait / 2});" for goal, wait in plan)


def listen_and_record(world, pauses):
    heard, batches = [], []
    simulator = Simulator(world, writer=batches.append)
    world.listen(topics.READINGS, lambda time, reading: heard.append((time, reading)))
    for until in sorted(pauses):
        simulator.run(until)
    return heard, [r for rows in batches if rows.table == "readings" for _, r in readings_in(rows)]


@settings(max_examples=60)
@given(
    legs, legs, st.lists(passive, min_size=1, max_size=4), st.lists(st.integers(0, END), max_size=5)
)
def test_readings_match_a_tick_by_tick_model(ada, ben, watchers, pauses):
    sensors = {
        f"s{n}": {"type": "floor", "tiles": tiles(*area), "period": f"{period / 2}s"}
        for n, (area, period) in enumerate(watchers)
    } | {"all": {"type": "floor_global", "period": "1.5s"}}
    scenario = dwellsim.load(
        corridor(script(ada), sensors, ben={"tile": [5, 0], "script": script(ben)})
    )
    where = {"ada": tile_by_tick(0, ada), "ben": tile_by_tick(5, ben)}
    expected, last = [], {}
    for tick in range(END):
        for n, (area, period) in enumerate(watchers):
            if (
                any(track[tick] in area for track in where.values())
                and tick >= last.get(n, -99) + period
            ):
                expected.append((tick * TICK, f"s{n}"))
                last[n] = tick
        if tick % 3 == 0:
            expected.append((tick * TICK, "all"))

    _, recorded = listen_and_record(World(scenario, 0), [END * TICK])
    assert [(reading.time, reading.sensor) for reading in recorded] == expected
    for time, sensor, _, values, cause, _ in recorded:
        (position,) = map(json.loads, values.values())
        if sensor == "all":
            assert [tile["x"] for tile in position] == [t[time // TICK] for t in where.values()]
        else:
            assert position["x"] == where[cause][time // TICK]
            assert position["x"] in watchers[int(sensor[1:])][0]

    pauses = [pause * TICK for pause in [*pauses, END]]
    assert listen_and_record(World(scenario, 0), pauses) == ([], recorded)
    heard, recorded_again = listen_and_record(World(scenario, 0, announced=list(sensors)), pauses)
    assert recorded_again == recorded
    assert heard == [(reading.time, reading) for reading in recorded]


def test_a_command_from_outside_is_obeyed_and_announced_at_its_instant():
    sensors = {
        "tv": {"type": "television", "tiles": tiles(5)},
        "mat": {"type": "presence", "tiles": tiles(0)},
    }
    world = World(dwellsim.load(corridor("wait(9);", sensors)), 0, announced=["tv"])
    simulator, heard = Simulator(world), []
    world.listen(topics.READINGS, lambda time, reading: heard.append((time, *reading)))
    world.inject(topics.COMMANDS, Command("tv", "ON", None), at=7)
    simulator.run(10 * SECOND)
    assert heard == [(7, 7, "tv", 0, {"power": "ON", "channel": 1, "volume": 5}, None, 7)]


@pytest.mark.parametrize("command", [("tv", "CHANNEL9"), ("radio", "ON")])
def test_an_unknown_command_from_outside_is_refused(command):
    sensors = {"tv": {"type": "television", "tiles": tiles(5)}}
    world = World(dwellsim.load(corridor("wait(9);", sensors)), 0)
    simulator = Simulator(world)
    world.inject(topics.COMMANDS, Command(*command, None))
    with pytest.raises(dwellsim.RunError, match="there is no"):
        simulator.run(SECOND)


def test_a_long_wait_is_handed_over_in_bounded_batches():
    sensors = {"mat": {"type": "presence", "tiles": tiles(0), "period": "1ms"}}
    sizes = []
    world = World(dwellsim.load(corridor("wait(1000);", sensors)), 0)
    simulator = Simulator(world, writer=lambda rows: sizes.append(len(rows.columns["time"])))
    simulator.run(1000 * SECOND)
    assert world.models(SensorsLayer).source.counts() == {"mat": 1_000_000}
    assert max(sizes) <= 100_000


@pytest.mark.parametrize("heard", [(), ("kitchen_temperature", "kitchen_motion"), None])
def test_gauges_read_the_same_minute_by_minute_whichever_are_listened_to(heard):
    scenario, minutes = dwellsim.load("apartment"), range(MINUTE, 9 * HOUR + 1, MINUTE)
    heard = set(scenario.spec.sensors if heard is None else heard)
    _, at_once = listen_and_record(World(scenario, 1), minutes[-1:])
    sent, recorded = listen_and_record(World(scenario, 1, heard), minutes)
    assert recorded == at_once
    assert {reading.sensor for _, reading in sent} >= heard & {"kitchen_temperature"}
    assert sorted((reading for _, reading in sent), key=lambda reading: reading[:3]) == sorted(
        (reading for reading in at_once if reading.sensor in heard), key=lambda reading: reading[:3]
    )


def test_a_run_builds_its_climate_once_whoever_listens(monkeypatch):
    built, build = [], IndoorClimate.__init__
    monkeypatch.setattr(IndoorClimate, "__init__", lambda *given: built.append(build(*given)))
    Simulator(World(dwellsim.load("apartment"), 1, ["kitchen_temperature"])).run(HOUR)
    assert len(built) == 1


def test_a_copy_with_a_new_seed_has_other_weather_at_once():
    unheated = {"climate": {"heating": 0, "air_changes": 50}, "duration": "1h"}
    sensors = {"air": {"type": "temperature", "room": "r", "period": "10min", "on_change": False}}
    home = {"plan": {"rooms": {"r": {"rect": [0, 0, 2, 2]}}}, "sensors": sensors}
    with dwellsim.start(home | unheated) as live:
        live.advance("1min")
        same, other = (live.copy(seed).advance("50min")["value"] for seed in (None, 7))
        assert live.advance("50min")["value"] == same != other
