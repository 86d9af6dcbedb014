"""LoRaWAN in a fleet."""

import json
import math
import re
from pathlib import Path

import pytest

import dwellsim
from benchmarks.lorawan_cases import fleet_aloha, hand_battery_days
from dwellsim import Mqtt
from tests.homes import all_rows, problems, seconds, simulate, write

KILOMETRE = 1 / 111.195  # in degrees of latitude
STILL = {"shadowing": 0, "fading": False}


def meters(radio, km=1, duration="1h", count=1, mast=None, **lorawan):
    level = {"period": "10min", "failure": 0}
    meter = {"count": count, "movement": "still", "radio": radio, "sensors": {"level": level}}
    gateways = {"mast": {"latitude": 47, "longitude": 15} | (mast or {})}
    fleet = {
        "subspaces": {"site": {"latitude": 47 + km * KILOMETRE, "longitude": 15}},
        "things": {"meter": meter},
        "lorawan": STILL | {"gateways": gateways} | lorawan,
    }
    return {"duration": duration, "fleet": fleet}


def scooters(radio=True):
    sensors = {"gps": {"property": "location", "period": "2min"}, "charge": {"period": "5min"}}
    scooter = {"count": 40, "speed": 8, "disconnect": 0.3, "sensors": sensors}
    bay = {"count": 20, "radius": 9_000, "sensors": {"noise": {"period": "5min"}}}
    fleet = {
        "spaces": {"town": {"latitude": 47, "longitude": 15}},
        "subspaces": {"bay": bay},
        "things": {"scooter": scooter},
    }
    if radio:
        scooter["radio"], bay["radio"] = {"battery": 0.3}, {"confirmed": True, "spread": "0s"}
        outages = [{"every": "20min", "lasts": "5min"}]
        fleet["lorawan"] = {"gateways": {"mast": {"count": 2, "outages": outages}}}
    return {"duration": "2h", "fleet": fleet}


@pytest.mark.parametrize("load", [0.1, 0.5, 1])
def test_delivery_under_load_is_that_of_pure_aloha(load):
    run = simulate(fleet_aloha(load, 1_000, 20))
    [share] = seconds(run, "SELECT avg((received IS NOT NULL)::INT) FROM readings")
    assert share == pytest.approx(math.exp(-2 * load), abs=0.03)


@pytest.mark.parametrize(
    ("terrain", "km", "height", "loss"),
    [("urban", 1, 30, 126.00), ("urban", 3, 60, 137.70), ("suburban", 5, 30, 140.77)],
)
def test_the_loss_is_that_of_ns3s_okumura_hata_model(terrain, km, height, loss):
    run = simulate(meters({"loss": 2}, km, mast={"height": height}, terrain=terrain))
    assert seconds(run, "SELECT max(rssi) FROM packets") == pytest.approx([12 - loss], abs=0.06)


def test_a_moving_thing_is_heard_by_where_it_is():
    scenario = scooters()
    scooter = scenario["fleet"]["things"]["scooter"]
    scooter |= {"radio": {"spread": "0s"}, "count": 1, "disconnect": 0}
    scooter["sensors"] = {"gps": {"property": "location", "period": "5min", "failure": 0}}
    del scenario["fleet"]["subspaces"]["bay"]["radio"]
    scenario["fleet"]["lorawan"] = STILL | {"gateways": {"m": {"latitude": 47, "longitude": 15}}}
    query = """SELECT max(rssi), max(value) FILTER (property = 'latitude') - 47,
        max(value) FILTER (property = 'longitude') - 15 FROM readings JOIN packets USING (time)
        WHERE sensor = payload AND rssi IS NOT NULL GROUP BY time"""
    found = seconds(simulate(scenario), query)
    assert len({rssi for rssi, _, _ in found}) > 10
    for rssi, north, east in found:
        km = math.hypot(north, east * math.cos(math.radians(47))) / KILOMETRE
        assert rssi == pytest.approx(14 - 125.99 - 35.22 * math.log10(km), abs=0.15)


def test_radios_change_only_when_readings_are_received():
    query = "SELECT * EXCLUDE received FROM readings ORDER BY ALL"
    run, plain = simulate(scooters()), simulate(scooters(radio=False))
    assert seconds(run, query) == seconds(plain, query)
    arrived = "SELECT DISTINCT {}, received FROM {} WHERE received IS NOT NULL ORDER BY ALL"
    readings = seconds(run, arrived.format("sensor", "readings"))
    assert readings == seconds(run, arrived.format("payload", "packets"))
    assert 100 < len(readings) < 0.9 * run.summary["readings"]


def test_the_rows_do_not_depend_on_how_time_is_cut():
    with dwellsim.start(scooters(), out="cut") as live:
        for _ in range(50):
            live.advance("144s")
        cut = live.finish()
    assert all_rows(cut) == all_rows(simulate(scooters()))


def test_an_alert_comes_when_its_reading_is_received():
    scenario = meters("lorawan") | {"alerts": {"any": {"when": {"meter1.level": {"above": -1}}}}}
    run = simulate(scenario)
    [raised] = seconds(run, "SELECT t(start_time) FROM incidents WHERE kind = 'alert'")
    [received] = seconds(run, "SELECT min(t(received)) FROM readings")
    assert raised == pytest.approx(received, abs=2e-6)


@pytest.mark.parametrize("factor", [7, 12])
def test_battery_life_is_that_of_a_hand_calculation(factor):
    run = simulate(meters({"spreading_factor": factor, "battery": 5}, duration="30d", count=3))
    days = hand_battery_days(5, factor, 600, size=16)
    projected = seconds(run, "SELECT battery_days FROM devices WHERE NOT hub")
    flat = seconds(run, "SELECT t(start_time) / 86400 FROM incidents WHERE kind = 'flat_battery'")
    assert [*projected, *flat] == pytest.approx([days] * 6, rel=0.01)
    assert seconds(run, "SELECT max(t(time)) / 86400 FROM packets")[0] <= max(flat)


def test_readings_are_lost_while_the_gateway_is_off():
    run = simulate(meters("lorawan", mast={"outages": [{"at": "20min", "lasts": "20min"}]}))
    assert seconds(run, "SELECT seq FROM readings WHERE received IS NULL ORDER BY 1") == [2, 3]
    assert seconds(run, "SELECT kind, subject FROM incidents") == [("outage", "mast")]
    query = "SELECT packets, delivered FROM devices WHERE device = 'meter1'"
    assert seconds(run, query) == [(6, 4)]


def test_a_broker_gets_just_the_readings_that_arrived(mosquitto):
    broker = mosquitto()
    peer = broker.peer()
    run = simulate(scooters(), duration="20min", link=Mqtt(broker.url, max_rate=0))
    messages = peer.until_offline().messages
    said = [json.loads(text) for topic, text in messages if "/sensors/" in topic]
    query = "SELECT DISTINCT sensor, seq FROM readings WHERE received IS NOT NULL"
    assert sorted((each["sensor"], each["seq"]) for each in said) == sorted(seconds(run, query))
    assert 100 < len(said) < run.summary["readings"]


def test_the_web_of_things_lacks_the_readings_that_were_lost():
    run = simulate(meters("lorawan", mast={"outages": [{"at": "20min", "lasts": "20min"}]}))
    dwellsim.collection(run, at="1h", out="web")
    pages = "".join(page.read_text(encoding="utf-8") for page in Path("web").rglob("*.xml"))
    shown = sorted(set(re.findall(r"<samplingTime>.*T00:(\d\d)", pages)))
    assert shown == ["00", "10", "40", "50"]


def test_a_fleets_network_at_the_top_of_the_file_is_refused():
    scenario = meters("lorawan") | {"lorawan": {"capture": False}}
    assert "fleet.lorawan" in problems(write("a.json", scenario))[0]


def test_the_report_shows_gateways_and_delivery():
    page = simulate(scooters()).report().read_text(encoding="utf-8")
    assert "Gateways and delivery" in page
    assert "LoRaWAN in the fleet" in page


def test_a_radio_with_no_gateway_and_a_gateway_with_a_taken_name_are_refused():
    scenario = meters("lorawan")
    scenario["fleet"]["lorawan"]["gateways"]["site"] = {}
    assert '"site" names something else too' in problems(write("a.json", scenario))[0]
    del scenario["fleet"]["lorawan"]
    assert "nothing would receive it" in problems(write("b.json", scenario))[0]
