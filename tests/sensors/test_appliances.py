"""Appliances draw power and water as real ones do."""

import numpy as np
import pandas as pd
import pytest

import dwellsim
from dwellsim.devs import HOUR, MINUTE
from dwellsim.scenario import World
from dwellsim.space.furniture import FURNITURE, kind_of
from dwellsim.space.load_patterns import LOAD_PATTERNS
from tests.homes import rows, seconds, simulate
from tests.needs import samples
from tests.sensors.test_population import listen_and_record

#: The minutes and kWh of a cycle in Tracebase's day of each appliance, and its top level in W.
TRACEBASE = {
    "fridge": (13.7, 0.031, 155),
    "washer": (64, 0.56, 2_150),
    "dishwasher": (75, 1.85, 2_160),
    "dryer": (71, 1.20, 2_530),
}
PROGRAMMES = ["washer", "dishwasher", "dryer"]


def home(objects, script="wait(1);", duration="1d", **more):
    """A room in which Ada can reach every object from where she stands. Each has a plug."""
    objects = objects if isinstance(objects, dict) else {name: {} for name in objects}
    placed = {"at": [0.25, 0.25], "walkable": True, "interact": "top"}
    return {
        "duration": duration,
        "plan": {
            "rooms": {"r": {"rect": [0, 0, 4, 3]}},
            "objects": {name: placed | own for name, own in objects.items()},
        },
        "sensors": {"power": {"type": "power"}, "water": {"type": "water"}},
        "people": {"ada": {"at": [0.25, 0.25], "script": script}},
    } | more


def trace(run, sensor="power"):
    """A meter's value in each second."""
    query = f"SELECT t(time), value FROM readings WHERE sensor = '{sensor}' ORDER BY seq"
    time, value = np.array(seconds(run, query)).T
    each_second = np.arange(1, round(run.summary["simulated_s"]))
    return value[time.searchsorted(each_second, "right") - 1]


def cycles(watts, pause_s, step_s=1):
    """The minutes, kWh and top level of each stretch above 15 W with no longer pause."""
    busy = np.flatnonzero(watts > 15)
    parts = np.split(busy, np.flatnonzero(np.diff(busy) * step_s > pause_s) + 1)
    spans = [watts[part[0] : part[-1] + 1] for part in parts]
    found = [(len(w) * step_s / 60, w.sum() * step_s / 3.6e6, np.percentile(w, 92)) for w in spans]
    return np.array(found)


def simulated_cycles(kind, seed=0):
    script = f"repeat {{ wait(1h); switch_on({kind}); wait(3h); }}"
    watts = trace(simulate(home([kind], script, "5d"), seed=seed))
    return cycles(watts, 60 if kind == "fridge" else 600)


def tracebase(kind):
    """Its watts in each second."""
    table = pd.read_csv(samples("power") / f"tracebase-{kind}.csv.gz", sep=";", header=None)
    time = pd.to_datetime(table[0], dayfirst=True)
    time = (time - time[0]).dt.total_seconds().to_numpy()
    return table[1].to_numpy()[time.searchsorted(np.arange(time[-1]), "right") - 1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", TRACEBASE)
def test_an_appliances_cycles_are_within_30_percent_of_the_published_ones(kind, seed):
    found = simulated_cycles(kind, seed)
    assert np.median(found, axis=0) == pytest.approx(TRACEBASE[kind], rel=0.3)
    assert (found.std(axis=0) / found.mean(axis=0))[:2].min() > 0.04


@pytest.mark.parametrize("kind", TRACEBASE)
def test_the_published_figures_are_those_of_the_traces(kind):
    real = cycles(tracebase(kind), 60 if kind == "fridge" else 600)
    assert np.median(real, axis=0) == pytest.approx(TRACEBASE[kind], rel=0.03)


@pytest.mark.parametrize(
    ("kind", "column"), [("washer", "WashingMachine"), ("dishwasher", "Dishwasher")]
)
def test_a_programmes_energy_is_within_30_percent_of_that_in_a_refit_house(kind, column):
    table = pd.read_csv(samples("power") / "REFIT_House2_2014-03.csv.gz")
    real = cycles(table[column].fillna(0).to_numpy(), 20 * 60, step_s=60)
    real = real[real[:, 1] > 0.2]  # not a lone rinse or spin
    ours = np.vstack([simulated_cycles(kind, seed) for seed in range(3)])
    assert ours[:, 1].mean() == pytest.approx(real[:, 1].mean(), rel=0.3)


@pytest.mark.parametrize("kind", ["kettle", "microwave", "tv"])
def test_the_level_in_use_is_within_30_percent_of_the_traces(kind):
    script = f"repeat {{ wait(1h); switch_on({kind}); wait(3min); switch_off({kind}); }}"
    ours, real = trace(simulate(home([kind], script, "2d"))), tracebase(kind)
    assert ours[ours > 40].mean() == pytest.approx(real[real > 40].mean(), rel=0.3)


def test_each_fridge_has_a_phase_and_a_size_of_its_own():
    names = [f"fridge{n}" for n in range(40)]
    plugs = {f"plug_{name}": {"type": "power", "object": name} for name in names}
    run = simulate(home(names, sensors=plugs))
    running = seconds(run, "SELECT count(*) FROM readings WHERE seq = 0 AND value > 0")
    assert 4 <= running[0] <= 19  # Tracebase's runs for 27 % of the time
    daily = [trace(run, plug).mean() * 24 / 1_000 for plug in plugs]
    assert daily == pytest.approx([0.885] * 40, rel=0.3)
    assert np.std(daily) > 0.02


def test_an_appliance_draws_the_same_whatever_else_is_in_the_home():
    plug = {"power": {"type": "power", "object": "fridge"}}
    alone = simulate(home(["fridge"], sensors=plug))
    more = simulate(home(["tv", "freezer", "fridge"], "wait(9); switch_on(fridge);", sensors=plug))
    assert rows(alone, "readings", "time", "value") == rows(more, "readings", "time", "value")


def switched(kind, script, **own):
    sensors = {"s": {"type": "switch", "object": kind}, "power": {"type": "power"}}
    return simulate(home({kind: own}, script, "6h", sensors=sensors))


@pytest.mark.parametrize("kind", PROGRAMMES)
def test_a_programme_switches_itself_off_and_a_second_press_does_not_restart_it(kind):
    once = switched(kind, f"wait(10); switch_on({kind});")
    on, (end, *off) = rows(once, "readings", "time", "text", "cause", sensor="s")
    assert (on, off) == ((10, "ON", "ada"), ["OFF", None])
    assert 30 * 60 < end < 150 * 60
    *_, (before, _), last = rows(once, "readings", "time", "value", sensor="power")
    assert last == (end, 0) and end - before < 10 * 60
    script = f"wait(10); switch_on({kind}); wait(600); switch_on({kind});"
    again = switched(kind, f"{script} wait(4h); switch_off({kind});")
    assert rows(again, "readings", "time", "value") == rows(once, "readings", "time", "value")


def test_switching_off_stops_a_programme_and_its_timer():
    script = "switch_on(washer); wait(20min); switch_off(washer); wait(20min); switch_on(washer);"
    run = switched("washer", script)
    *first, end = rows(run, "readings", "time", sensor="s")
    assert first == [0, 1200, 2400]
    assert not trace(run)[1200:2398].any()
    alone = switched("washer", "wait(40min); switch_on(washer);")
    assert rows(alone, "readings", "time", sensor="s") == [2400, end]


@pytest.mark.parametrize("kind", ["oven", "stove", "tv", "microwave", "hair_dryer"])
def test_any_other_appliance_runs_for_as_long_as_it_is_on(kind):
    run = switched(kind, f"switch_on({kind});")
    assert rows(run, "readings", "text", sensor="s") == ["ON"]
    assert trace(run).min() > 30


def test_a_programme_that_a_device_starts_ends_by_itself_and_can_be_started_again():
    start = {"topic": "{base}/actuators/washer/set", "payload": "ON"}
    mqtt = {"send": [start | {"at": at} for at in ("1min", "4h")]}
    run = simulate(home(["washer"], duration="8h", mqtt=mqtt))
    assert len(cycles(trace(run), 600)) == 2
    assert rows(run, "signals", "text", model="washer") == ["ON", "ON"]  # each one a change


def test_an_oven_warms_up_and_then_its_thermostat_cycles():
    heating = trace(switched("oven", "switch_on(oven);"))[:3600] > 2_000
    assert heating[:300].all()
    assert 0.2 < heating[1200:].mean() < 0.5
    assert np.count_nonzero(np.diff(heating)) > 20


@pytest.mark.parametrize("kind", ["fridge", "washer", "tv", "oven"])
def test_a_power_and_a_standby_that_are_given_hold_exactly(kind):
    script = f"wait(2h); switch_on({kind}); wait(20min); switch_off({kind});"
    run = switched(kind, script, power=700, standby=3)
    assert rows(run, "readings", "value", sensor="power") == [3, 700, 3]


def test_a_washer_with_a_given_power_still_ends_by_itself():
    run = switched("washer", "wait(5); switch_on(washer);", power=700)
    assert rows(run, "readings", "value", sensor="power") == [0, 700, 0]


def test_standby_is_not_a_flat_line():
    watts = trace(simulate(home(["router", "base_load", "tv"])))
    assert len(set(watts)) > 50
    assert watts.mean() == pytest.approx(8 + 45 + 1, rel=0.12)


@pytest.mark.parametrize("tap", ["shower", "sink", "toilet"])
def test_water_varies_from_use_to_use_unless_it_is_given(tap):
    script = f"repeat(30) {{ wait(10min); switch_on({tap}); wait(45); switch_off({tap}); }}"
    flows = [flow for flow in rows(simulate(home([tap], script)), "readings", "value") if flow]
    assert len(set(flows)) > 15
    assert np.mean(flows) == pytest.approx(FURNITURE[tap].water, rel=0.2)
    given = simulate(home({tap: {"water": 5}}, script))
    assert set(rows(given, "readings", "value")) == {0, 5}


@pytest.mark.parametrize("kind", LOAD_PATTERNS)
def test_the_table_of_kinds_says_what_each_draws_on_the_whole(kind):
    use = f"switch_on({kind}); wait({'2h' if kind in PROGRAMMES else '30min'}); switch_off({kind});"
    run = simulate(home([kind], f"repeat {{ {use} wait(1); }}", "2d"))
    power, water = trace(run), trace(run, "water")
    on = power > 0 if kind in PROGRAMMES else slice(None)
    usual = FURNITURE[kind]
    assert (power[on].mean(), water[on].mean()) == pytest.approx(
        (usual.power, usual.water), rel=0.25
    )


def test_the_heat_of_an_oven_is_the_energy_on_its_meter():
    climate = {"heating": 0, "air_changes": 0, "rooms": {"r": {"loss": 0}}, "heat_capacity": 50}
    exact = {"type": "temperature", "room": "r", "threshold": 0, "period": "1h", "phase": "0s"}
    script = "wait(7); switch_on(oven); wait(50min); switch_off(oven);"
    scenario = home(["oven", "fridge"], script, "61min", climate=climate)
    scenario["sensors"]["air"] = exact | {"on_change": False}
    run = simulate(scenario)
    before, after = rows(run, "readings", "value", sensor="air")
    joules = trace(run)[:3600].sum() + 80 * 3600  # and Ada's
    assert after - before == pytest.approx(joules / (50_000 * 12), rel=0.01)


def test_a_dishwasher_gives_off_its_vapour_as_it_dries():
    sensors = {"s": {"type": "switch", "object": "dishwasher"}}
    sensors["air"] = {"type": "humidity", "room": "r", "threshold": 0}
    run = simulate(home(["dishwasher"], "switch_on(dishwasher);", "3h", sensors=sensors))
    _, end = rows(run, "readings", "time", sensor="s")
    humidity = trace(run, "air")[round(end) - 1200 : round(end) + 60]
    assert humidity[-1] - humidity[660] > 3 > humidity[660] - humidity[0]


BUSY = """repeat { switch_on(washer); switch_on(tv); wait(uniform(5min, 2h)); switch_on(oven);
    chance(0.5) { switch_off(washer); } switch_off(tv); wait(20min); switch_off(oven); }"""


def busy_home():
    scenario = home(["washer", "tv", "oven", "fridge", "router"], BUSY)
    scenario["sensors"] |= {
        "plug": {"type": "power", "object": "washer", "product": "tuya_ts011f"},
        "s": {"type": "switch", "object": "washer"},
        "air": {"type": "temperature", "room": "r"},
    }
    return scenario


@pytest.mark.parametrize("heard", [(), ("plug", "air"), ("power", "water", "plug", "s", "air")])
def test_appliances_draw_the_same_however_time_is_cut_and_whoever_listens(heard):
    scenario = dwellsim.load(busy_home())
    _, at_once = listen_and_record(World(scenario, 3), [8 * HOUR])
    pauses = range(8 * MINUTE, 8 * HOUR + 1, 8 * MINUTE)
    sent, recorded = listen_and_record(World(scenario, 3, heard), pauses)
    assert recorded == at_once
    assert {r[:3] for _, r in sent} == {r[:3] for r in at_once if r.sensor in heard}


def test_a_copy_goes_on_alike_and_one_with_a_new_seed_finishes_the_same_programme():
    def of(table, sensor):
        return [(row["time"], row["value"]) for row in table.to_pylist() if row["sensor"] == sensor]

    scenario = home(["washer", "fridge"], "switch_on(washer);")
    scenario["sensors"] = {
        f"{k}_plug": {"type": "power", "object": k} for k in ("washer", "fridge")
    }
    with dwellsim.start(scenario) as live:
        live.advance("10min")
        same, other = (live.copy(seed).advance("5h") for seed in (None, 7))
        assert live.advance("5h").equals(same)
    assert of(other, "washer_plug") == of(same, "washer_plug")
    assert of(other, "fridge_plug") != of(same, "fridge_plug")


FAMILY_DAY = """repeat {
    wait(7h); repeat(2) { switch_on(kettle); wait(150); switch_off(kettle); wait(450); }
    chance(0.7) { switch_on(washer); wait(100min); chance(0.6) { switch_on(dryer); } }
    wait_until(16:00); switch_on(tv); light_on(); wait(90min);
    switch_on(stove); chance(0.5) { switch_on(oven); } wait(35min);
    switch_off(stove); switch_off(oven); wait(1h); switch_on(dishwasher);
    switch_on(kettle); wait(150); switch_off(kettle);
    wait_until(22:30); switch_off(tv); light_off(); wait_until(00:00);
}"""


def test_a_furnished_home_has_mains_like_those_of_a_refit_house():
    kinds = "fridge freezer router base_load tv kettle microwave stove oven washer dryer dishwasher"
    watts = trace(simulate(home(kinds.split(), FAMILY_DAY, "14d")))
    minutes = watts[59:].reshape(-1, 60).mean(axis=1)
    assert 6 < watts.mean() * 24 / 1_000 < 14
    assert np.percentile(minutes, [5, 50, 95]) == pytest.approx([58, 156, 2_377], rel=0.3)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("oven", "oven"),
        ("microwave_oven", "microwave"),
        ("hair_dryer", "hair_dryer"),
        ("tumble_dryer", "dryer"),
        ("cooker", "stove"),
        ("base_load", "base_load"),
    ],
)
def test_an_appliances_kind_follows_from_its_name(name, kind):
    assert kind_of(name, None) == kind
