"""A radio standard from outside the project: one file, which no other file knows of."""

import json
import math
import sys
from pathlib import Path

import jsonschema
import pytest

import dwellsim
from dwellsim.export.report import report
from dwellsim.scenario.schema import json_schema
from dwellsim.server.views.palette import palette
from tests.homes import one, problems, simulate, write
from tests.radio.test_networks import CALM, delivered, hub, network, station

PLUGIN = """
from dwellsim.radio import CsmaAccess, DataRate, RadioStandard

class SubGhz(RadioStandard):
    title, aliases, hub_noun = "Sub-GHz", ("868",), "base station"
    band_mhz, obstacle_factor = 868, 0.5
    channels_mhz, channel_width_mhz = {3: 868.1, 5: 868.5}, 0.2
    access = CsmaAccess(
        backoff_unit_us=1160, least_exponent=2, most_exponent=5, backoffs=4, assessment_us=160,
        busy_margin_db=10, turnaround_us=1000, tries=2, ack_bytes=17, ack_wait_us=5000, gap_us=1000,
        failures_to_disconnect=3,
    )
    rates = [DataRate(0.05, half_lost_db=8)]
    payload_bytes, header_bytes, preamble_us, symbol_us = 100, 15, 1600, 20
    power_dbm, sensitivity_dbm, noise_margin_db = 14, -106, 10
    sending_ma, receiving_ma, idle_ma = 25, 6, 0.001
"""
#: The formula of Friis.
AT_ONE_METRE_DB = 20 * math.log10(4 * math.pi * 868e6 / 299_792_458)
#: The most loss at which half of all full frames arrive: 8 dB above a noise floor of -116 dBm.
BUDGET_DB = 14 - (-116 + 8)
FIRST_TRY = "SELECT avg((tries = 1 AND received IS NOT NULL)::INT) FROM packets"
YARD = {
    "duration": "20s",
    "plan": {"rooms": {"yard": {"rect": [0, 0, 30, 4]}}, "tile": 1},
    "radios": {"base": hub("sub_ghz", 1), "meter": station("sub_ghz", 25)},
}


@pytest.fixture
def plugins():
    return [write("sub_ghz.py", PLUGIN)]


def test_its_frames_take_the_time_that_its_own_constants_give(plugins):
    radios = {"h": hub("sub_ghz"), "s": station("sub_ghz", 5, "1s", 50)}
    run = simulate(network("200s", **radios), plugins=plugins)
    delays = "SELECT min(t(received) - t(time)), max(t(received) - t(time)) FROM packets"
    air_us = 1600 + (50 + 15) * 8 / 0.05
    least_us = 160 + 1000 + air_us + 1000  # assessment, turnaround, frame, handling
    expected = least_us / 1e6, (least_us + 3 * 1160) / 1e6
    assert one(run, delays) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("spare_db", [0, 2, -1])
def test_its_range_follows_from_its_frequency_power_and_error_curve(plugins, spare_db):
    metres = 10 ** ((BUDGET_DB - spare_db - AT_ONE_METRE_DB) / 30)
    radios = {"h": hub("sub_ghz"), "s": station("sub_ghz", metres, "200ms", 100)}
    run = simulate(network("1000s", **radios), plugins=plugins)
    assert one(run, FIRST_TRY) == pytest.approx(0.5 ** math.exp(-spare_db), abs=0.02)
    assert one(run, "SELECT max(tries) FROM packets") == 2


def test_a_wall_takes_its_own_share_of_the_loss_at_2_4_ghz(plugins):
    rooms = {"a": {"rect": [0, 0, 5, 4]}, "b": {"rect": [5, 0, 9, 4], "material": "concrete"}}
    scenario = network(h=hub("sub_ghz", 1), s=station("sub_ghz", 11)) | {"plan": {"rooms": rooms}}
    rssi = one(simulate(scenario, plugins=plugins), "SELECT avg(rssi) FROM packets")
    assert rssi == pytest.approx(14 - AT_ONE_METRE_DB - 30 - 14.6 / 2, abs=0.06)


def test_busy_wifi_does_not_disturb_it(plugins):
    wifi = {"ap": hub("wifi", 1), "laptop": station("wifi", 2, "0.3ms", 1500)}
    scenario = network("3s", h=hub("sub_ghz"), s=station("sub_ghz", 500, "100ms"), **wifi)
    run = simulate(scenario, plugins=plugins)
    assert one(run, "SELECT max(tries) FROM packets WHERE source = 's'") == 1
    assert delivered(run, "source = 's' AND t(time) < 2.9") == 1


def test_its_battery_drains_by_its_own_currents(plugins):
    run = simulate(network("2h", base=hub("sub_ghz", battery=6)), plugins=plugins)
    flat = one(run, "SELECT t(start_time) FROM incidents WHERE kind = 'flat_battery'")
    assert flat == pytest.approx(3600)


@pytest.mark.parametrize(
    ("radio", "complaint"),
    [
        (hub("868", channel=4), "sub_ghz has the channels 3, 5."),
        (hub("sub_ghz", rate=0.05), "a sub_ghz hub takes no rate."),
        (hub("sub_gz"), 'Did you mean "sub_ghz"?'),
        (station("sub_ghz", 1), "Add a sub_ghz radio with hub: true."),
    ],
)
def test_a_scenario_is_checked_against_it(plugins, radio, complaint):
    [line] = problems(write("s.json", network(faulty=radio)), plugins=plugins)
    assert complaint in line


def test_without_its_plug_in_a_scenario_is_told_to_give_one():
    assert "needs a plug-in" in problems(write("s.json", YARD))[0]


def test_the_schema_and_the_studios_palette_offer_it(plugins):
    jsonschema.validate(YARD, json_schema(plugins))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(YARD, json_schema())
    assert palette(plugins)["radios"]["Sub-GHz base station"] == {
        "stem": "base_station",
        "entry": {"type": "sub_ghz", "hub": True},
    }


def test_its_run_is_reported_without_the_plug_in(plugins):
    run = simulate(YARD, plugins=plugins)
    band = run.info["radios"]["base"]["band"]
    assert band["loss_at_one_metre_db"] == pytest.approx(AT_ONE_METRE_DB, abs=0.01)
    assert "Coverage of sub_ghz" in report(run).read_text(encoding="utf-8")


def test_place_puts_its_hubs_on_its_own_channels(plugins):
    scenario = write("s.json", YARD | {"propagation": CALM})
    placed = dwellsim.place(scenario, access_points=2, radio="868", seeds=1, plugins=plugins)
    radios = dwellsim.load(placed.path, plugins=plugins).spec.radios
    hubs = {name: radio for name, radio in radios.items() if radio.hub}
    assert all(name.startswith("base_station") for name in hubs)
    assert sorted((each.type, each.channel) for each in hubs.values()) == [
        ("sub_ghz", 3),
        ("sub_ghz", 5),
    ]


@pytest.mark.parametrize("target", ["sub_ghz", "sub_ghz:SubGhz"])
def test_an_installed_package_offers_it_by_an_entry_point(monkeypatch, target):
    write("site/sub_ghz.py", PLUGIN)
    write("site/sub-1.0.dist-info/METADATA", "Name: sub\nVersion: 1.0\n")
    write("site/sub-1.0.dist-info/entry_points.txt", f"[dwellsim.radios]\nsub = {target}\n")
    monkeypatch.syspath_prepend("site")
    assert simulate(YARD).summary["radios"]["meter"]["received"] >= 19


OUTSIDE = """
import json, sys
for request in map(json.loads, sys.stdin):
    if request["op"] == "start":
        json.dump(request["settings"]["radios"], open("radios.json", "w"))
    print(json.dumps({"next": None, "outputs": []}), flush=True)
"""


def test_an_outside_simulator_gets_the_documented_type_numbers_and_not_its_frames(plugins):
    own = write("own.py", "from dwellsim.radio import *\nclass Loud(WifiStandard): power_dbm = 30")
    radios = {kind: hub(kind) for kind in ("sub_ghz", "loud", "ble", "802.15.4", "wifi")}
    radios |= {"wire": {"type": "wired"}, "meter": station("sub_ghz", 5)}
    command = f"{sys.executable} {write('outside.py', OUTSIDE)}"
    run = simulate(network(**radios), plugins=[*plugins, own], cosim={"radio": command})
    told = json.loads(Path("radios.json").read_text(encoding="utf-8"))
    assert [radio["type"] for radio in told] == [4, 4, 2, 1, 0, 3, 4]
    assert run.summary["radios"]["meter"]["received"] >= 9


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("sending_ma,", "sendin_ma,", 'Did you mean "sending_ma"?'),
        ("band_mhz, obstacle_factor = 868, 0.5", "", "band_mhz is missing."),
        ("= 868, 0.5", "= '868', 0.5", "band_mhz should be a number"),
        ("1600, 20", "1600, 0", "symbol_us should be greater than or equal to 1"),
        ("tries=2", "tries=0", "tries should be greater than or equal to 1"),
        ("tries=2,", "", "sub_ghz.py:8: this plug-in fails to load"),
        ("[DataRate(0.05", "[DataRate(1), DataRate(0.05", "from the slowest to the fastest"),
        ("    rates =", "    preferred_channels = [4]\n    rates =", "among its channels_mhz"),
        ("    rates =", "    errors_per_byte = lambda r, db: db\n    rates =", "number from 0 up"),
    ],
)
def test_a_faulty_standard_is_refused_with_its_file_and_cause(old, new, complaint):
    plugin = write("sub_ghz.py", PLUGIN.replace(old, new))
    [line] = problems(write("s.json", YARD), plugins=[plugin])
    assert line.startswith("sub_ghz.py") and complaint in line


@pytest.mark.parametrize("parent", ["Wifi", "Ieee802154", "Ble", "Wired"])
def test_a_standard_may_be_one_of_ours_with_some_constants_changed(parent):
    text = f"from dwellsim.radio import *\nclass Own({parent}Standard): payload_bytes = 10"
    radios = {"s": {"type": "own", "send": {"every": "1s", "size": 25}}}
    if parent != "Wired":
        radios = {"s": radios["s"] | {"at": [2, 0]}, "h": hub("own")}
    run = simulate(network(**radios), plugins=[write("own.py", text)])
    assert one(run, "SELECT median(tries) FROM packets WHERE received IS NOT NULL") == 3
