"""Everything that draws power or water shows on the meters."""

import pytest

import dwellsim
from dwellsim.space.furniture import kind_of
from tests.homes import rows, simulate

PLAN = {
    "rooms": {"a": {"rect": [0, 0, 4, 3]}, "b": {"rect": [4, 0, 4, 3], "open_to": "a"}},
    "objects": {"screen": {"at": [1, 1], "kind": "tv", "power": 200, "standby": 0}},
}


def metered(actuator, *levels, **meter):
    send = [
        {"at": f"{10 * n}s", "topic": "{base}/actuators/h/set", "payload": level}
        for n, level in enumerate(levels, 1)
    ]
    scenario = {
        "duration": "1min",
        "plan": PLAN,
        "sensors": {"m": {"type": "power"} | meter},
        "actuators": {"h": {"room": "a"} | actuator},
        "mqtt": {"send": send},
    }
    return rows(simulate(scenario), "readings", "value")


@pytest.mark.parametrize(
    ("actuator", "watts"),
    [
        ({"type": "heater", "power": 3000}, 3000),
        ({"type": "cooler", "power": 3000}, 1000),
        ({"type": "fan", "flow": 200}, 60),
        ({"type": "heater", "power": 3000, "draws": 800}, 800),
    ],
)
def test_an_actuator_draws_in_proportion_to_its_level(actuator, watts):
    assert metered(actuator, 1, 0.25, 0) == [0, watts, watts / 4, 0]


@pytest.mark.parametrize(
    ("meter", "expected"),
    [
        ({"room": "a"}, [0, 1500]),
        ({"room": "b"}, [0]),
        ({"object": "h"}, [0, 1500]),
        ({"object": "screen"}, [0]),
        ({"type": "water"}, [0]),
    ],
)
def test_a_heater_shows_only_on_the_meters_that_it_is_behind(meter, expected):
    assert metered({"type": "heater"}, 1, **meter) == expected


def test_a_meter_on_an_actuator_that_is_not_electric_is_refused():
    with pytest.raises(dwellsim.InputError, match=r'"h" draws no power\. Give it `draws`'):
        metered({"type": "heater", "draws": 0}, object="h")


def test_a_meter_may_be_on_a_rooms_light():
    scenario = {
        "plan": PLAN,
        "sensors": {"m": {"type": "power", "object": "a_light"}},
        "people": {
            "ada": {"at": "a", "script": "switch_on(screen); wait(5); light_on(); wait(5);"}
        },
    }
    assert rows(simulate(scenario), "readings", "value") == [0, 2 * 4 * 3]  # 2 W for each m²


@pytest.mark.parametrize("name", ["chest_freezer", "fridge_freezer", "router"])
def test_what_is_always_on_shows_without_being_switched_on(name):
    plan = PLAN | {"objects": {name: {"at": [1, 1]}}}
    run = simulate({"duration": "2h", "plan": plan, "sensors": {"m": {"type": "power"}}})
    assert max(rows(run, "readings", "value")) > 0


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("fridge_freezer", "fridge"),
        ("dish_washer", "dishwasher"),
        ("coffee_table", "table"),
        ("washing_basket", None),
    ],
)
def test_two_words_of_a_name_may_give_its_kind(name, kind):
    assert kind_of(name, None) == kind


@pytest.mark.parametrize(
    "name",
    ["toaster", "washing_machine", "dishwasher", "hair_dryer", "CoffeeMaker", "laptop", "radio"],
)
def test_a_household_appliance_shows_by_its_name_alone(name):
    scenario = {
        "plan": PLAN | {"objects": {name: {"at": [1, 1]}}},
        "sensors": {"m": {"type": "power"}},
        "people": {"ada": {"script": f"wait(5); switch_on({name}); wait(5);"}},
    }
    idle, in_use = rows(simulate(scenario), "readings", "value")
    assert idle == 0 < in_use


def commanded(sensor, script, kind, **options):
    scenario = {
        "duration": "5min",
        "plan": PLAN,
        "sensors": {"m": {"type": kind, "phase": "0s"}, "s": sensor},
        "people": {"ada": {"at": "s", "script": f"wait(10); {script}"}},
    }
    return rows(simulate(scenario, **options), "readings", "time", "value", sensor="m")


def test_a_television_and_a_faucet_show_on_the_meters():
    tv, tap = {"type": "television", "at": [3, 2]}, {"type": "faucet", "at": [3, 2], "flow": 0.1}
    script = "interact(s, {0}ON); wait(10); interact(s, {0}OFF);"
    assert commanded(tv, script.format(""), "power") == [(0, 0), (10, 90), (20, 0)]
    assert commanded(tap, script.format("TURN_"), "water") == [(0, 0), (10, 6), (20, 0)]


def test_the_water_meter_counts_each_flush_whole():
    toilet = {"type": "toilet", "at": [3, 2], "flush": 3}
    found = commanded(toilet, "interact(s, FLUSH); wait(10); interact(s, FLUSH);", "water")
    assert found == [(0, 0), (10, 6), (70, 0)]  # 6 litres in a minute


def test_a_television_on_an_object_counts_once_and_with_the_objects_power():
    script = """interact(s, ON); wait(5); switch_on(screen); wait(5);
        interact(s, OFF); wait(5); switch_off(screen);"""
    found = commanded({"type": "television", "object": "screen"}, script, "power")
    assert found == [(0, 0), (10, 200), (25, 0)]


def test_a_listener_hears_a_meter_follow_a_sensor_that_it_does_not_listen_to():
    scenario = {
        "plan": PLAN,
        "sensors": {"m": {"type": "power"}, "tv": {"type": "television", "at": [3, 2]}},
        "people": {"ada": {"script": "wait(9); interact(tv, ON); wait(9);"}},
        "until": {"reading": {"m": {"above": 50}}},
    }
    run = simulate(scenario)
    assert run.summary["ended_by"] == "reading m above 50"
