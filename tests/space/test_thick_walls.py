"""Rooms that are drawn a little apart share one wall, and wide stairs carry more people."""

import pytest

import dwellsim
from dwellsim.climate.building import thermal_building
from dwellsim.radio.obstacles import obstacles_in
from tests.homes import seconds, simulate


def offices(gap, **more):
    """A corridor of 8 m along two offices."""
    rooms = {
        "corridor": {"rect": [0, 0, 8 + gap, 2]},
        "west": {"rect": [0, 2 + gap, 4, 3]},
        "east": {"rect": [4 + gap, 2 + gap, 4, 3]},
    }
    return dwellsim.load({"plan": {"rooms": rooms} | more})


def loss_down(scenario, x):
    """Between the middle of the corridor and the middle of an office."""
    return sum(
        wall["loss"]
        for wall in obstacles_in(scenario.spec.plan, scenario.site)
        if wall["x0"] < x < wall["x1"] and 1 < wall["y0"] < 4
    )


@pytest.mark.parametrize(
    ("gap", "more"), [(0, {}), (0.12, {}), (0.6, {}), (0.9, {"thickest_wall": 1})]
)
def test_a_thick_wall_weakens_a_signal_and_passes_heat_as_one_inner_wall(gap, more):
    scenario = offices(gap, **more)
    assert [loss_down(scenario, x) for x in (1, 7)] == pytest.approx([3.4, 3.4])
    spec = scenario.spec
    building = thermal_building(spec.climate, spec.plan, scenario.plan, [], scenario.site.calendar)
    # An office has 7 m of outer wall, 4 m towards the corridor and 3 m towards its neighbour.
    assert building.rooms["loss"][1:] == pytest.approx([7 * 2.5 * spec.climate.wall_u] * 2)
    metres = {
        (link["first"], link["second"]): link["conductance"] / 3.75 for link in building.links
    }
    assert metres == pytest.approx({(0, 1): 4, (0, 2): 4, (1, 2): 3}, abs=gap / 2 + 1e-6)


def test_rooms_that_are_further_apart_have_a_wall_each():
    assert loss_down(offices(0.9), 1) == pytest.approx(6.8)


@pytest.mark.parametrize("who", ["crowds", "people"])
def test_stairs_of_four_metres_let_four_people_a_second_through(who):
    rooms = {"down": {"rect": [0, 0, 16, 14]}, "up": {"rect": [0, 0, 24, 14], "floor": 1}}
    plan = {"rooms": rooms, "doors": {"out": {"at": [0, 7], "width": 10}}}
    plan["stairs"] = {"flight": {"at": [6, 7], "to": [11, 7], "width": 4}}
    group = (
        {"in": "up", "movement": "leave"} if who == "crowds" else {"at": "up", "script": "leave();"}
    )
    run = simulate({"plan": plan, "duration": "2min", who: {"p": {"count": 240} | group}})
    times = seconds(run, "SELECT t(time) FROM positions WHERE away ORDER BY time")
    assert 160 / (times[200] - times[40]) == pytest.approx(4, rel=0.1)
