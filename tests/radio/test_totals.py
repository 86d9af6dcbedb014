"""The tables `devices` and `coverage`, against calculations by hand."""

import math

import numpy as np
import pytest

import dwellsim
from dwellsim.radio.coverage import strongest_at
from dwellsim.radio.layer import RadioLayer
from dwellsim.radio.propagation import mean_losses
from dwellsim.radio.standards.base import RadioBand
from dwellsim.space.site import Spot
from dwellsim.world.device_figures import DelayHistograms

STILL = {"shadowing": 0, "obstructed_shadowing": 0, "fading": False}


def hall(radios, duration="1h", **propagation):
    """A hall of 100 m by 1 m, with a concrete store at its end."""
    rooms = {
        "hall": {"rect": [0, 0, 100, 1]},
        "store": {"rect": [100, 0, 2, 1], "material": "concrete"},
    }
    return {
        "duration": duration,
        "plan": {"rooms": rooms},
        "propagation": STILL | propagation,
        "radios": radios,
    }


def by(run, table, key):
    return {row[key]: row for row in run.table(table).to_pylist()}


def test_a_room_is_covered_as_far_as_the_formula_of_free_space_says():
    """16 dBm - 40.05 dB - 20 log d is -58 dBm at d = 49.8 m."""
    hub = {"ap": {"type": "wifi", "hub": True, "at": [0.25, 0.5]}}
    rooms = by(dwellsim.run(hall(hub, "1s", coverage={"wifi": -58})), "coverage", "room")
    assert rooms["hall"]["area_m2"] == 100
    assert rooms["hall"]["covered"] == pytest.approx(0.5, abs=0.006)
    assert rooms["hall"]["worst_dbm"] == pytest.approx(-24.05 - 20 * math.log10(99.5), abs=0.1)
    assert rooms["hall"]["median_dbm"] == pytest.approx(-24.05 - 20 * math.log10(49.75), abs=0.1)
    assert rooms["store"]["covered"] == 0
    assert rooms["store"]["worst_dbm"] == pytest.approx(-24.05 - 40.13 - 14.6, abs=0.1)


def test_a_rooms_area_is_that_of_its_outline_and_not_of_its_tiles():
    plan = {"tile": 0.5, "rooms": {"a": {"rect": [14.8, 2, 2.9, 4.4]}}}
    radios = {"ap": {"type": "wifi", "hub": True, "at": "a"}}
    run = dwellsim.run({"duration": "1s", "plan": plan, "radios": radios})
    assert by(run, "coverage", "room")["a"]["area_m2"] == pytest.approx(2.9 * 4.4)


def test_a_hub_that_has_failed_covers_nothing_and_the_report_opens_with_that():
    hub = {"type": "wifi", "hub": True, "at": [1, 0.5], "outages": [{"at": "1s"}]}
    run = dwellsim.run(hall({"ap": hub}, "2s"))
    room = by(run, "coverage", "room")["hall"]
    assert (room["threshold_dbm"], room["covered"], room["worst_dbm"]) == (-67, 0, None)
    assert "wifi does not cover 2 of 2 rooms at -67 dBm" in run.report().read_text()


def test_a_threshold_for_a_type_that_no_radio_has_is_refused():
    hub = {"ap": {"type": "wifi", "hub": True, "at": [1, 0.5]}}
    with pytest.raises(dwellsim.InputError, match='Did you mean "wifi"'):
        dwellsim.load(hall(hub, coverage={"wify": -60}))


def test_leaving_out_sources_that_cannot_win_changes_no_signal():
    layer = dwellsim.load("office-fire").layer(RadioLayer)
    setup, band, random = layer.radios.setup, RadioBand.at(2400), np.random.default_rng(1)
    x, y = random.uniform(0, 30, (2, 300))
    spots = [Spot(n % 2, *random.uniform(0, 30, 2).tolist()) for n in range(12)]
    each = [n - mean_losses(setup, band, tuple(spot), 0, x, y) for n, spot in enumerate(spots)]
    sources = [(spot, n, band) for n, spot in enumerate(spots)]
    assert strongest_at(setup, sources, 0, x, y) == pytest.approx(np.max(each, axis=0))


def beacons(**battery):
    beacon = {"type": "ble", "at": [2, 0.5], "send": {"every": "1s", "size": 20}}
    return {
        "gateway": {"type": "ble", "hub": True, "at": [1, 0.5]},
        "beacon": beacon | {"battery": {"sending": 5, "idle": 0.004} | battery},
        "late": beacon
        | {"battery": {"capacity": 200, "sending": 5, "idle": 0.004}}
        | {"installed": "30min"},
    }


def test_battery_life_is_the_capacity_over_the_mean_current():
    """Each second, three frames of 36 bytes at 1 Mb/s draw 5 mA, and sleep draws 0.004 mA."""
    devices = by(dwellsim.run(hall(beacons(capacity=200))), "devices", "device")
    current = 3 * 36 * 8e-6 * 5 + 0.004
    for name, hours in (("beacon", 1), ("late", 0.5)):
        assert devices[name]["charge_used_mah"] == pytest.approx(current * hours, rel=0.01)
        assert devices[name]["battery_days"] == pytest.approx(200 / current / 24, rel=0.01)
    assert (devices["beacon"]["packets"], devices["beacon"]["room"]) == (3600, "hall")
    assert devices["gateway"]["battery_days"] is devices["gateway"]["delivery"] is None


def test_a_battery_that_went_flat_lasted_until_then():
    run = dwellsim.run(hall(beacons(capacity=0.004)))
    hours = 0.004 / (3 * 36 * 8e-6 * 5 + 0.004)
    assert by(run, "devices", "device")["beacon"]["battery_days"] == pytest.approx(hours / 24, 0.01)
    assert "1 of 2 devices on batteries would stop within a year" in run.report().read_text()


def test_delivery_and_delays_agree_with_the_packets():
    mote = {"type": "802.15.4", "at": [90, 0.5], "send": {"every": "1s"}, "power": -18}
    radios = {"hub": {"type": "802.15.4", "hub": True, "at": [1, 0.5]}, "mote": mote}
    run = dwellsim.run(hall(radios, "20min", fading=True))
    query = """SELECT count(*) AS packets, count(received) / count(*) AS delivery,
        quantile_disc(1000 * epoch(received - time), 0.5) AS delay_median_ms,
        quantile_disc(1000 * epoch(received - time), 0.95) AS delay_p95_ms FROM packets"""
    [wanted] = run.sql(query).to_pylist()
    found = by(run, "devices", "device")["mote"]
    assert 0.5 < wanted["delivery"] < 1
    assert {key: found[key] for key in wanted} == pytest.approx(wanted, rel=0.003)


def test_the_histograms_give_each_devices_quantiles_in_bounded_memory():
    random, histograms = np.random.default_rng(2), DelayHistograms()
    devices = random.choice([0, 2, 3], (300, 1_000))
    delays = (random.lognormal(9, 1, devices.shape) * (1 + devices)).astype(np.int64)
    for batch in zip(devices, delays, strict=True):
        histograms.add(*batch)
    wanted = [np.quantile(delays[devices == n], 0.95) / 1_000 for n in (0, 2, 3)]
    found = histograms.quantiles_ms(0.95, 5)
    assert found[[0, 2, 3]] == pytest.approx(wanted, rel=0.003)
    assert np.isnan(found[[1, 4]]).all() and len(histograms.keys) < 6_000
