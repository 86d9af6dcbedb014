"""Wi-Fi at 5 GHz, and losses by frequency."""

import math

import pytest

from benchmarks.radio_cases import saturated
from tests.homes import seconds, simulate

STILL = {"shadowing": 0, "obstructed_shadowing": 0, "fading": False}


def crossing(kind, material, floor, **options):
    """The signal 10 m from a hub, behind one wall or one floor."""
    far = {"rect": [0 if floor else 5, 0, 15, 6], "material": material, "floor": floor}
    plan = {"rooms": {"near": {"rect": [0, 0, 15 if floor else 5, 6]}, "far": far}}
    at = [1 + math.sqrt(100 - 9 * floor), 3]
    radios = {
        "hub": {"type": kind, "hub": True, "at": [1, 3]},
        "station": {"type": kind, "at": at, "floor": floor, "send": {"every": "1s"}},
    }
    scenario = {"duration": "5s", "plan": plan, "propagation": STILL, "radios": radios}
    return seconds(simulate(scenario, **options), "SELECT max(rssi) FROM packets")[0]


@pytest.mark.parametrize(
    ("material", "floor", "between"),
    [
        ("concrete", 0, 5 + 4 * 5.18),  # 3GPP TR 38.901
        ("coated_glass", 0, 23 + 0.3 * 5.18),
        ("drywall", 1, 18.3 * 16 / 14),  # COST 231, by the ratio in ITU-R P.1238
    ],
)
def test_each_material_has_its_own_loss_at_5_ghz(material, floor, between):
    friis = 20 * math.log10(4 * math.pi * 10 * 5.18e9 / 299_792_458)
    assert crossing("wifi_5ghz", material, floor) == pytest.approx(16 - friis - between, abs=0.1)


def test_ns3_sees_the_same_losses_at_5_ghz(ns3):
    ours, theirs = (crossing("wifi_5ghz", "concrete", 0, cosim=cosim) for cosim in ({}, ns3))
    assert theirs == pytest.approx(ours, abs=0.11)


def test_one_station_gets_what_the_timing_of_802_11a_allows():
    # DIFS, a mean back-off of 7.5 slots, the frame, SIFS and the acknowledgement, in microseconds
    cycle = 34 + 7.5 * 9 + 248 + 16 + 28
    rate = saturated(1, "wifi_5ghz")._replace(seconds=3).measure(False)[1]
    assert rate == pytest.approx(1500 * 8 / cycle, rel=0.01)


def test_a_saturated_2_4_ghz_network_does_not_disturb_5_ghz():
    alone = saturated(2, "wifi_5ghz")._replace(seconds=1).scenario()
    low = {f"low_{name}": radio for name, radio in saturated(2).scenario()["radios"].items()}
    query = "SELECT t(received) FROM packets WHERE source LIKE 's%' ORDER BY source, time"
    beside = simulate(alone | {"radios": alone["radios"] | low})
    assert seconds(beside, query) == seconds(simulate(alone), query)
