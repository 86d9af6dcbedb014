"""Expected values are from COST 231, 3GPP TR 38.901 and the formulas for Rayleigh fading."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dwellsim
from dwellsim.radio import WifiStandard
from dwellsim.radio.layer import RadioLayer
from dwellsim.radio.propagation import mean_losses
from tests.homes import one, seconds, simulate, write

PLAN = {
    "rooms": {
        "a": {"rect": [0, 0, 10, 10]},
        "b": {"rect": [10, 0, 10, 10]},
        "c": {"rect": [20, 0, 10, 10], "material": "concrete"},
        "up": {"rect": [0, 0, 10, 10], "floor": 1},
        "top": {"rect": [0, 0, 10, 10], "floor": 2},
    },
    "doors": {"shut": {"at": [10, 2]}, "ajar": {"at": [10, 8], "open": True}},
    "objects": {"fridge": {"rect": [4, 3, 1, 1]}, "safe": {"rect": [4, 6, 1, 1], "loss": 20}},
}


def setup_of(plan):
    scenario = {"plan": plan, "radios": {"r": {"type": "ble", "at": [0, 0]}}}
    return dwellsim.load(write("s.json", scenario)).layer(RadioLayer).radios.setup


def loss(setup, a, b):
    return mean_losses(
        setup,
        WifiStandard.band(),
        (a[0], float(a[1]), float(a[2])),
        b[0],
        np.array([b[1] + 0.0]),
        np.array([b[2] + 0.0]),
    )[0]


@pytest.mark.parametrize(
    ("a", "b", "between"),
    [
        ((0, 1, 5), (0, 9, 5), 0),
        ((0, 1, 5), (0, 15, 5), 3.4),
        ((0, 1, 5), (0, 25, 5), 3.4 + 14.6),
        ((0, 8, 2), (0, 12, 2), 5.1),
        ((0, 8, 8), (0, 12, 8), 0),
        ((0, 10, 5), (0, 15, 5), 0),
        ((0, 1, 3.5), (0, 8, 3.5), 15),
        ((0, 1, 6.5), (0, 8, 6.5), 20),
        ((0, 1, 1), (1, 1, 1), 18.3),
        ((0, 1, 1), (2, 1, 1), 18.3 * 2 ** (4 / 3 - 0.46)),
    ],
)
def test_the_loss_is_that_of_free_space_and_of_all_that_stands_between(a, b, between):
    metres = math.hypot(3 * (a[0] - b[0]), a[1] - b[1], a[2] - b[2])
    assert loss(setup_of(PLAN), a, b) == pytest.approx(40.05 + 20 * math.log10(metres) + between)


@pytest.mark.parametrize(("a", "b"), [((0.5, 0.5), (2.5, 0.5)), ((0.5, 0.5), (0.5, 2.5))])
def test_a_wall_tile_of_a_map_is_one_heavy_wall(a, b):
    setup = setup_of({"tile": 1, "map": ".#..\n####\n...."})
    assert loss(setup, (0, *a), (0, *b)) == pytest.approx(40.05 + 20 * math.log10(2) + 6.9)


def test_the_loss_is_the_same_both_ways_and_a_joint_of_walls_counts_once():
    setup = setup_of(
        {
            "rooms": {
                "a": {"rect": [0, 0, 4, 4]},
                "b": {"rect": [4, 0, 4, 2]},
                "c": {"rect": [4, 2, 4, 2], "open_to": "b"},
            }
        }
    )
    inside = st.tuples(st.just(0), st.integers(1, 3), st.integers(1, 3))

    @given(inside, inside)
    def check(a, b):
        b = (0, b[1] + 4, b[2])
        free = 40.05 + 20 * math.log10(math.dist(a, b))
        assert loss(setup, a, b) == loss(setup, b, a) == pytest.approx(free + 3.4)

    check()


def test_shadowing_is_fixed_for_a_place_and_has_its_deviation():
    radios = {
        "gateway": {"type": "ble", "hub": True, "at": [0, 0], "scan": "1s", "sensitivity": -130}
    }
    for n in range(400):
        radios[f"b{n}"] = {"type": "ble", "at": [300 * math.cos(n), 300 * math.sin(n)]}
    run = simulate({"duration": "3s", "radios": radios, "propagation": {"fading": False}})
    assert set(seconds(run, "SELECT count(DISTINCT value) FROM readings GROUP BY cause")) == {1}
    mean, deviation = one(run, "SELECT avg(value), stddev(value) FROM readings")
    assert (mean, deviation) == pytest.approx((-40.05 - 20 * math.log10(300), 3), abs=0.4)
    assert seconds(run, "SELECT seq FROM readings ORDER BY seq") == list(range(1200))


def test_one_try_gets_through_rayleigh_fading_as_the_formula_says():
    station = {"type": "wifi", "at": [60, 0], "rate": 6, "send": {"every": "10ms"}}
    radios = {"hub": {"type": "wifi", "hub": True, "at": [0, 0]}, "s": station}
    run = simulate(
        {"duration": "100s", "radios": radios, "propagation": {"exponent": 3, "shadowing": 0}}
    )
    mean_dbm = 16 - 40.05 - 30 * math.log10(60)
    first_time = one(run, "SELECT avg((tries = 1)::INT) FROM packets WHERE tries > 0")
    assert first_time == pytest.approx(math.exp(-(10 ** ((-82 - mean_dbm) / 10))), abs=0.015)
