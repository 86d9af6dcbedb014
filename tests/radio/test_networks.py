import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from benchmarks.radio_cases import saturated
from dwellsim.devs import SECOND, Simulator
from dwellsim.scenario import World
from tests.homes import HOME, all_rows, flat, one, problems, seconds, simulate, write

CALM = {"exponent": 3, "shadowing": 0, "obstructed_shadowing": 0, "fading": False}
ROAD = {"rooms": {"road": {"rect": [0, 0, 400, 1]}}}


def network(duration="10s", **radios):
    return {"duration": duration, "propagation": CALM, "radios": radios}


def hub(kind, x=0, **more):
    return {"type": kind, "hub": True, "at": [x, 0.25], **more}


def station(kind, x, every="1s", size=20, **more):
    return {"type": kind, "at": [x, 0.25], "send": {"every": every, "size": size}, **more}


def delivered(run, where="true"):
    return one(run, f"SELECT avg((received IS NOT NULL)::INT) FROM packets WHERE {where}")


def test_one_saturated_station_gets_what_the_timing_of_802_11g_allows():
    cycle_us = 50 + 7.5 * 20 + 254 + 10 + 34  # DIFS, back-off, data, SIFS, acknowledgement
    assert saturated(1).measure(False)[1] == pytest.approx(12_000 / cycle_us, rel=0.005)


@pytest.mark.parametrize(("stations", "ns3"), [(5, 25.7), (10, 24.7), (20, 23.0), (50, 20.1)])
def test_saturation_throughput_is_within_a_tenth_of_figures_taken_from_ns3(stations, ns3):
    assert saturated(stations).measure(False)[1] == pytest.approx(ns3, rel=0.1)


def test_an_802_15_4_frame_survives_noise_as_annex_e_of_the_standard_says():
    sinr = 10 ** (-1 / 10)
    ber = (
        sum((-1) ** k * math.comb(16, k) * math.exp(20 * sinr * (1 / k - 1)) for k in range(2, 17))
        / 30
    )
    metres = 10 ** ((100.38 + 1 - 40.05) / 30)
    run = simulate(network("400s", h=hub("802.15.4"), s=station("802.15.4", metres, "50ms", 50)))
    first_time = one(run, "SELECT avg((tries = 1 AND received IS NOT NULL)::INT) FROM packets")
    assert first_time == pytest.approx((1 - ber) ** (8 * (50 + 11 + 6)), abs=0.02)


def test_an_802_15_4_frame_takes_its_back_off_and_its_time_on_the_air():
    run = simulate(network("200s", h=hub("802.15.4"), s=station("802.15.4", 5, "100ms", 50)))
    least, most = one(
        run,
        "SELECT min(t(received) - t(time)), max(t(received) - t(time)) "
        "FROM packets WHERE tries = 1",
    )
    fixed_us = 128 + 192 + 32 * 67 + 1000  # assessment, turnaround, frame, handling
    assert least == pytest.approx(fixed_us / 1e6)
    assert most < (fixed_us + 7 * 320 + 5_000) / 1e6


def test_ble_advertisements_collide_as_in_pure_aloha():
    beacons = {f"b{n}": station("ble", 5, "100ms", 31) for n in range(100)}
    run = simulate(network("20s", gateway=hub("ble"), **beacons))
    # An overlap of a frame of 376 µs with any of the 99 others' on the scanner's channel is fatal.
    assert delivered(run) == pytest.approx(math.exp(-2 * 376e-6 * 99 * 10), abs=0.05)


@pytest.mark.parametrize(("channel", "harmed"), [(12, True), (26, False)])
def test_busy_wifi_drowns_802_15_4_only_where_their_bands_overlap(channel, harmed):
    wifi = {"ap": hub("wifi", 3), "laptop": station("wifi", 6, "0.4ms", 1500)}
    run = simulate(
        network(h=hub("802.15.4", channel=channel), s=station("802.15.4", 20, "50ms"), **wifi)
    )
    share = delivered(run, "source = 's' AND t(time) < 9")
    assert share < 0.3 if harmed else share == 1


def test_hidden_stations_lose_far_more_than_those_that_hear_each_other():
    def carried(x):
        ends = {f"s{n}": station("wifi", at, "2ms", 1500, rate=6) for n, at in enumerate((60, x))}
        return simulate(network("5s", h=hub("wifi"), **ends)).summary["radios"]

    together, hidden = (sum(r["received"] for r in carried(x).values()) for x in (60.1, -60))
    assert hidden < 0.6 * together


def test_a_wire_has_its_rate_latency_loss_and_queue():
    wire = {"type": "wired", "rate": 1, "latency": "20ms", "loss": 0.1}
    run = simulate(network("1000s", w=wire | {"send": {"every": "200ms", "size": 1000}}))
    assert delivered(run) == pytest.approx(0.9, abs=0.02)
    assert one(run, "SELECT min(t(received) - t(time)) FROM packets") == pytest.approx(
        0.008 + 0.021
    )
    full = simulate(
        network(w=wire | {"loss": 0, "queue": 5, "send": {"every": "2ms", "size": 1000}})
    )
    assert delivered(full) == pytest.approx(0.25, abs=0.01)


def walker(script, **radios):
    people = {"ada": {"at": [0.25, 0.25], "script": script}}
    phone = {"type": "wifi", "carrier": "ada", "send": {"every": "1s"}}
    return network("300s", phone=phone, **radios) | {
        "plan": ROAD | {"path_noise": 0},
        "people": people,
    }


def test_a_link_drops_ten_beacons_after_the_range_ends_and_its_loss_turns_the_carrier_back():
    run = simulate(
        walker("on(disconnected) { goto(0, 0); wait(1000); } goto(700, 0);", ap=hub("wifi", 0.25))
    )
    range_m = 10 ** ((16 + 82 - 40.05) / 30)
    (_, first), (lost, second), (back, third) = seconds(
        run, "SELECT t(time), event FROM links ORDER BY time"
    )
    assert (first, second, third) == ("connected", "disconnected", "connected")
    assert lost == pytest.approx(range_m + 1, abs=0.25)
    assert one(run, "SELECT max(x) FROM positions") < range_m + 3
    assert delivered(run, f"t(time) BETWEEN {range_m} AND {back - 0.1}") == 0
    assert delivered(run, f"t(time) NOT BETWEEN {range_m - 0.5} AND {back + 0.5}") == 1


def test_a_phone_roams_from_one_access_point_to_the_next():
    run = simulate(walker("goto(200, 0);", west=hub("wifi"), east=hub("wifi", 100, channel=6)))
    events = seconds(run, "SELECT t(time), hub, event FROM links ORDER BY time, event DESC")
    assert [e[1:] for e in events] == [
        ("west", "connected"),
        ("west", "disconnected"),
        ("east", "connected"),
    ]
    assert events[1][0] == pytest.approx(100 / (1 + 10 ** (-8 / 30)), abs=1.2)  # 8 dB better
    assert delivered(run) == 1


@pytest.mark.parametrize("kind", ["wifi", "802.15.4"])
def test_an_outage_of_a_hub_loses_its_packets_and_is_logged(kind):
    outage = {"outages": [{"at": "10s", "lasts": "10s"}]}
    run = simulate(network("30s", h=hub(kind, **outage), s=station(kind, 5, "100ms")))
    assert delivered(run, "t(time) BETWEEN 10 AND 19.9") == 0
    assert delivered(run, "t(time) NOT BETWEEN 9.9 AND 21.2") == 1
    assert seconds(run, "SELECT kind, subject, t(start_time), t(end_time) FROM incidents") == [
        ("outage", "h", 10, 20)
    ]
    assert seconds(run, "SELECT event FROM links ORDER BY time") == [
        "connected",
        "disconnected",
        "connected",
    ]


def test_a_battery_lasts_as_long_as_its_currents_allow():
    run = simulate(
        network("2h", gateway=hub("ble"), b=station("ble", 5, "100ms", 31, battery=0.05))
    )
    mean_ma = 0.003 + (4.8 - 0.003) * 3 * 376e-6 * 10
    [(kind, flat_at)] = seconds(run, "SELECT kind, t(start_time) FROM incidents")
    assert (kind, flat_at) == ("flat_battery", pytest.approx(0.05 / mean_ma * 3600, rel=0.001))
    assert one(run, "SELECT max(t(time)) FROM packets") <= flat_at
    assert run.summary["radios"]["b"]["battery_left"] == 0


def test_a_drone_collects_from_each_sensor_as_it_passes():
    drones = {"bee": {"route": [[0, 0], [1000, 0]], "speed": 10, "loop": False}}
    radios = {
        "sink": {"type": "802.15.4", "hub": True, "carrier": "bee"},
        "s": station("802.15.4", 500, "100ms"),
    }
    run = simulate(network("120s", **radios) | {"drones": drones})
    first, last = one(run, "SELECT min(t(received)), max(t(received)) FROM packets")
    range_m = 10 ** ((100.38 + 2 - 40.05) / 30)
    assert (first, last) == pytest.approx((50 - range_m / 10, 50 + range_m / 10), abs=1)
    assert seconds(run, "SELECT t(time), agent, x FROM positions ORDER BY time")[-1] == (
        100,
        "bee",
        1000,
    )


RADIOS = """
radios:
  hub: {type: 802.15.4, hub: true, at: [%s, 1]}
  mote: {type: 802.15.4, sensors: all}
propagation: {exponent: 3}
"""
ERRANDS = "repeat(40) { goto(bath); use(shower) { wait(20); } goto(bed); wait(30); }"


def test_readings_are_the_same_over_radio_and_only_received_differs():
    wired, by_radio = (dwellsim.run(flat(ERRANDS, HOME + more)) for more in ("", RADIOS % 70))
    same = "SELECT * EXCLUDE received FROM readings ORDER BY ALL"
    assert seconds(wired, same) == seconds(by_radio, same)
    assert 0.05 < delivered(by_radio) < 0.95
    assert seconds(by_radio, "SELECT sensor, time, received FROM readings ORDER BY ALL") == seconds(
        by_radio, "SELECT payload, time, received FROM packets ORDER BY ALL"
    )
    assert one(by_radio, "SELECT min(t(received) - t(time)) FROM readings") > 0.002
    assert all_rows(dwellsim.run("home.yaml", on_reading=lambda _: None)) == all_rows(by_radio)


def test_a_node_acts_on_a_reading_only_once_it_has_arrived():
    node = "nodes:\n  n: {models: {r: {type: rule, input: pir, log: true}}}\n"
    run = dwellsim.run(flat(ERRANDS, HOME + node + RADIOS % 70))
    arrived = seconds(
        run, "SELECT t(received) + 1e-6 FROM readings WHERE sensor = 'pir' AND received NOT NULL"
    )
    acted = seconds(run, "SELECT t(time) FROM signals WHERE model = 'n.r' AND t(time) > 0")
    assert len(acted) > 5 and {round(t, 6) for t in acted} <= {round(t, 6) for t in arrived}


def test_mqtt_travels_by_radio_in_as_many_frames_as_it_needs():
    nodes = {"n": {"models": {"r": {"type": "rule", "input": {"topic": "in"}, "publish": "out"}}}}
    padded = "ON" + " " * 300
    sent = [
        {"at": "1s", "topic": "in", "payload": padded},
        {"at": "6s", "topic": "in", "payload": "OFF"},
    ]
    radios = {
        "h": hub("802.15.4", outages=[{"at": "5s"}]),
        "link": {"type": "802.15.4", "at": [5, 0], "node": "n"},
    }
    run = simulate(network(**radios) | {"nodes": nodes, "mqtt": {"send": sent}})
    assert seconds(
        run,
        "SELECT source, target, payload, tries, received NOT NULL "
        "FROM packets WHERE t(time) >= 1 ORDER BY time",
    ) == [
        ("h", "link", "in", 3, True),
        ("link", "h", "out", 1, True),
        (None, "link", "in", 0, False),
    ]


@settings(max_examples=10)
@given(st.lists(st.integers(1, 3 * SECOND), max_size=30), st.integers(0, 99))
def test_it_does_not_matter_how_time_is_cut_up(cuts, seed):
    radios = {f"{kind}_hub": hub(kind) for kind in ("wifi", "802.15.4", "ble")}
    for kind in ("wifi", "802.15.4", "ble"):
        radios |= {
            f"{kind}{n}": station(kind, 30 * n, "20ms", 200, battery=0.02) for n in (1, 2, 3)
        }
    scenario = dwellsim.load(write("s.json", network(**radios) | {"propagation": {"exponent": 3}}))

    def fates(pauses):
        rows, world = [], World(scenario, seed)
        simulator = Simulator(world, writer=rows.append)
        for pause in (*sorted(pauses), 3 * SECOND):
            simulator.run(pause)
        world.finish(3 * SECOND)
        return [t for r in rows if r.table == "packets" for t in r.columns["received"].tolist()]

    assert fates(cuts) == fates([])


def test_a_thousand_phones_work():
    run = dwellsim.run("hotspot", settings={"people": 1000, "size": 80}, duration="20s")
    assert run.summary["radios"]["phone"]["sent"] == 20_000
    assert delivered(run, "t(time) BETWEEN 2 AND 19") > 0.97


@pytest.mark.parametrize(
    ("radio", "complaint"),
    [
        ({"type": "sigfox", "at": [0, 0]}, "802.15.4, thread, zigbee, ble"),
        ({"type": "wifi"}, "say where it is"),
        ({"type": "wifi", "carrier": "adda"}, 'Did you mean "ada"?'),
        (station("ble", 1), "Add a ble radio with hub: true"),
        (station("wifi", 1, rate=11), "the rates of Wi-Fi are"),
        (station("wifi", 1, channel=6), "a wifi station takes no channel"),
        (hub("802.15.4", channel=6), "channels 11 to 26"),
        (station("wifi", 1, "10us", 60_000), "the limit is 1,000,000"),
        ({"type": "wifi", "at": [0, 0], "sensors": "pir"}, 'no sensor named "pir"'),
    ],
)
def test_a_faulty_radio_is_refused_with_its_cause(radio, complaint):
    [line] = problems(write("s.json", walker("wait(1);", ap=hub("wifi"), faulty=radio)))
    assert complaint in line


def test_a_packet_that_is_on_its_way_at_the_end_is_not_received():
    run = simulate(network(w={"type": "wired", "latency": "4s", "send": {"every": "1s"}}))
    assert one(run, "SELECT count(*), count(received) FROM packets") == (10, 6)


def test_a_radio_that_is_off_draws_nothing():
    gateway = hub("ble", battery=4.6, outages=[{"at": "30min", "lasts": "2h"}])
    run = simulate(network("4h", gateway=gateway))
    assert one(
        run, "SELECT t(start_time) FROM incidents WHERE kind = 'flat_battery'"
    ) == pytest.approx(3 * 3600)
