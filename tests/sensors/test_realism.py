"""A gauge's resolution, noise and delay; how motion is sensed; and the presets for products."""

from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.devs import MINUTE, SECOND
from dwellsim.scenario import World
from dwellsim.sensors.catalogue import SensorCatalogue
from tests.homes import HOME, corridor, flat, one, problems, rows, seconds, simulate, tiles
from tests.sensors.test_population import listen_and_record


def test_no_two_motion_events_share_an_instant_and_the_air_keeps_off_the_quarter_hour():
    run = dwellsim.run("apartment", duration="3d")
    events, instants = one(
        run, "SELECT count(*), count(DISTINCT time) FROM readings WHERE property = 'motion'"
    )
    assert events == instants > 5_000
    air = "FROM readings WHERE property IN ('temperature', 'humidity', 'co2')"
    assert one(run, f"SELECT avg((t(time) % 900 = 0)::INT) {air}") < 0.01


def steady_room(**sensor):
    """A thermometer's readings in a room that stays at 20.26 °C."""
    climate = {"initial": 20.26, "heating": 0, "air_changes": 0, "rooms": {"r": {"loss": 0}}}
    sensors = {"s": {"type": "temperature", "room": "r", "period": "30s"} | sensor}
    plan = {"rooms": {"r": {"rect": [0, 0, 4, 3]}}}
    run = simulate({"duration": "1d", "plan": plan, "climate": climate, "sensors": sensors})
    return np.array(rows(run, "readings", "value"))


@pytest.mark.parametrize(
    ("sensor", "values"),
    [
        ({}, {20.2, 20.3, 20.4}),
        ({"noise": 0}, {20.3}),
        ({"noise": 0, "resolution": 0.25}, {20.25}),
        ({"product": "casas"}, {20.0, 20.5}),
        ({"threshold": 0}, {20.26}),
    ],
)
def test_a_thermometer_reports_in_its_steps(sensor, values):
    assert set(steady_room(**sensor)) == values


def test_noise_has_the_deviation_that_is_given():
    values = steady_room(noise=0.2, resolution=0.001, on_change=False)
    assert (values.mean(), values.std()) == pytest.approx((20.26, 0.2), abs=0.012)


def test_a_noisy_meter_reads_nothing_while_nothing_flows():
    sensors = {"s": {"type": "water", "noise": 1, "period": "1s"}}
    run = dwellsim.run(flat("wait(60);", HOME), settings={"sensors": sensors})
    assert set(rows(run, "readings", "value")) == {0}


ON_AND_OFF = "repeat(50) { goto(1, 0); wait(9); goto(0, 0); wait(9); }"


def lateness(**sensor):
    """For each of ten mats, how long after each step on or off it reports."""
    mats = {f"s{n}": {"type": "pressure", "tiles": tiles(1)} | sensor for n in range(10)}
    run = dwellsim.run(corridor(ON_AND_OFF, mats))
    times = seconds(run, "SELECT t(time) FROM readings ORDER BY sensor, seq")
    return np.reshape(times, (10, 100)) - np.arange(0.5, 1000, 10)


def test_a_delay_is_exact_and_a_jitter_differs_between_gauges_and_between_changes():
    assert lateness(delay="3s") == pytest.approx(3)
    late = lateness(delay="3s", jitter="2s")
    assert late.min() >= 3 and late.max() < 5
    assert late.mean(axis=1).std() > 0.1 and late.std(axis=1).min() > 0.2


def test_a_jitter_longer_than_a_pulse_loses_no_change_and_keeps_their_order():
    mat = {"s": {"type": "pressure", "tiles": tiles(1), "jitter": "2min"}}
    run = dwellsim.run(corridor(f"{ON_AND_OFF} wait(3min);", mat))
    assert seconds(run, "SELECT text FROM readings ORDER BY time") == ["ON", "OFF"] * 50


def walked_past(script, **sensor):
    sensors = {"s": {"type": "motion", "tiles": tiles(*range(10)), "jitter": 0} | sensor}
    return rows(dwellsim.run(corridor(script, sensors)), "readings", "time", "text", "cause")


def test_a_sensor_notices_nothing_while_it_is_blind():
    script = "lie_still(5); goto(1, 0); lie_still(14); goto(2, 0); lie_still(19); goto(3, 0);"
    found = walked_past(f"{script} lie_still(60);", blind="30s", hold="10s")
    assert [(time, text) for time, text, _ in found] == [
        (5, "ON"),
        (15, "OFF"),
        (40, "ON"),
        (50, "OFF"),
    ]
    assert {cause for *_, cause in found} == {"ada"}


@pytest.mark.parametrize(
    ("product", "off"),
    # She walks from 5 to 77 s. The first detects at 5 and 65 s, and the second also at 35 s.
    [("aqara_rtcgq11lm", 65 + 90), ("aqara_p1", 65 + 32), ("hue_motion", 77 + 10)],
)
def test_a_product_clears_as_its_documentation_says(product, off):
    script = "lie_still(5); repeat(4) { goto(9, 0); goto(0, 0); } lie_still(5min);"
    assert walked_past(script, product=product) == [(5, "ON", "ada"), (off, "OFF", "ada")]


def test_a_key_that_is_given_beats_the_products_and_both_survive_a_run_folder():
    sensor = {"type": "motion", "tiles": tiles(0), "product": "aqara_p1", "hold": "40s"}
    run = dwellsim.run(corridor("wait(1);", {"s": sensor}))
    stored = dwellsim.load(run.path).spec.sensors["s"]
    assert (stored.product, stored.blind, stored.hold) == ("aqara_p1", 30 * SECOND, 40 * SECOND)


def test_every_product_that_a_kind_offers_has_a_preset_that_it_accepts():
    for name, kind in SensorCatalogue().kinds.items():
        if field := kind.model_fields.get("product"):
            assert set(get_args(get_args(field.annotation)[0])) == set(kind.presets)
            for product in kind.presets:
                kind.model_validate({"type": name, kind.ways[0]: "x", "product": product})


@pytest.mark.parametrize(
    ("sensor", "expected"),
    [
        ("{type: motion, room: bath, product: casas}", "aqara_p1"),
        ("{type: motion, room: bath, product: [1]}", "aqara_p1"),
        ("{type: motion, room: bath, blind: 1ms}", "at least 0.1s"),
        ("{type: co2, room: bath, resolution: 0}", "resolution should be greater"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(sensor, expected):
    (message,) = problems(flat(text=HOME), settings={"sensors.s": sensor})
    assert expected in message


def test_from_twice_as_far_it_sees_a_quarter_of_the_small_movements_and_half_of_each():
    sensor = {"type": "motion", "range": 10, "hold": "1ms", "sensitivity": 1, "jitter": 0}
    sensors = {f"m{x}": sensor | {"at": [0.5 + x, 0.5]} for x in (1, 2, 4)}
    run = dwellsim.run(corridor("wait(24h);", sensors))
    pulses = [np.array(rows(run, "readings", "time", sensor=s)) for s in sensors]
    near, edge, far = (dict(zip(p[::2], p[1::2] - p[:-1:2], strict=False)) for p in pulses)
    assert near == edge
    assert len(far) / len(near) == pytest.approx(1 / 4, abs=0.04)
    assert np.median([far[on] / near[on] for on in far.keys() & near]) == pytest.approx(
        0.5, abs=0.01
    )


def test_it_sees_every_step_however_far():
    sensor = {"at": [0.5, 0.5], "tiles": None, "range": 10, "hold": "1ms"}
    found = walked_past("goto(9, 0); lie_still(5);", **sensor)
    assert [time for time, *_ in found] == [0, 9.001]


def test_a_radar_stays_on_for_someone_who_lies_still_and_until_its_hold_is_over():
    radar = {"type": "mmwave", "tiles": tiles(2, 3), "hold": "20s", "jitter": 0}
    run = dwellsim.run(corridor("goto(3, 0); lie_still(1h); goto(6, 0); wait(60);", {"s": radar}))
    assert rows(run, "readings", "time", "property", "text", "cause") == [
        (1.5 + 0.5, "presence", "ON", "ada"),
        (3603.5 + 20 + 0.5, "presence", "OFF", "ada"),
    ]


def test_a_radar_does_not_look_through_an_open_door():
    settings = {"plan.doors.bath_door.open": True, "sensors": {}}
    for kind in ("mmwave", "motion"):
        settings["sensors"][kind] = {"type": kind, "at": [6, 1], "range": 9}
    run = dwellsim.run(flat("goto(8, 1); goto(bed); wait(9);", HOME), settings=settings)
    assert set(rows(run, "readings", "sensor")) == {"motion"}


@settings(max_examples=5)
@given(st.integers(0, 2**32), st.lists(st.integers(0, 20 * MINUTE), max_size=40))
def test_pauses_and_listeners_change_no_reading_of_slow_noisy_or_blind_gauges(seed, pauses):
    through_door = {"type": "motion", "at": [6.5, 1], "range": 7, "fine_range": 1}
    sensors = {
        "far": through_door,
        "blind": through_door | {"blind": "7s", "hold": "5s", "hold_spread": 0.4},
        "p1": {"type": "motion", "room": "living", "product": "aqara_p1"},
        "radar": {"type": "mmwave", "room": "bath", "hold": "4s"},
        "mat": {"type": "pressure", "room": "bath", "chatter": 4},
        "door": {"type": "contact", "door": "bath_door", "jitter": "20s", "period": "1min"},
        "mains": {"type": "power", "noise": 3, "delay": "2s", "period": "30s"},
        "air": {"type": "co2", "room": "living", "threshold": 12, "noise": 3, "delay": "45s"},
    }
    script = """repeat { wander(exponential(1min)); switch_on(stove); goto(bath); wait(9);
        switch_off(stove); chance(0.5) { open(bath_door); } goto(6, 2); wait(40);
        chance(0.5) { close(bath_door); } }"""
    scenario = dwellsim.load(
        flat(script, HOME + "  ben: {script: ada.ail}\n"), settings={"sensors": sensors}
    )
    _, recorded = listen_and_record(World(scenario, seed), [20 * MINUTE])
    assert {reading.sensor for reading in recorded} == set(sensors)
    stops = [*pauses, 20 * MINUTE]
    assert listen_and_record(World(scenario, seed), stops)[1] == recorded
    heard, recorded_again = listen_and_record(World(scenario, seed, list(sensors)), stops)
    assert recorded_again == recorded
    assert sorted((reading for _, reading in heard), key=lambda r: r[:3]) == sorted(
        recorded, key=lambda r: r[:3]
    )


@pytest.mark.parametrize("chatter", [0, 3])
def test_a_mat_flickers_as_often_as_its_chatter_says_and_then_shows_who_is_on_it(chatter):
    """Ada makes 200 small movements, five minutes apart, and then leaves the mat."""
    sensors = {"mat": {"type": "pressure", "tiles": tiles(0), "chatter": chatter}}
    script = "repeat(200) { fidget(1, 9, 1); lie_still(5min); } goto(5, 0); lie_still(1);"
    run = dwellsim.run(corridor(script, sensors))
    states = seconds(run, "SELECT text FROM readings ORDER BY time")
    assert states == ["ON", "OFF"] * (len(states) // 2)
    assert (len(states) - 2) / 2 / 200 == pytest.approx(chatter, rel=0.2)


def test_someone_asleep_moves_in_bouts_with_long_still_spells_between():
    """In the CASAS sample, half the gaps in sleep are under 20 s, and those over 15 minutes
    hold over nine tenths of the time. At a steady rate they would be 3 % and two thirds."""
    sensors = {"pir": {"type": "motion", "tiles": tiles(0), "sensitivity": 1, "hold": "0.1s"}}
    run = dwellsim.run(corridor("sleep(20d);", sensors))
    gaps = np.diff(seconds(run, "SELECT t(time) FROM readings WHERE text = 'ON' ORDER BY time"))
    assert gaps.mean() == pytest.approx(12 * 60, rel=0.15)
    assert np.median(gaps) < 20 and gaps[gaps > 900].sum() > 0.9 * gaps.sum()
