"""LoRaWAN in a building."""

import math

import pytest

import dwellsim
from benchmarks.lorawan_cases import building_aloha, hand_battery_days
from dwellsim.lorawan.phy import frame_us, time_on_air_us
from tests.homes import all_rows, seconds, simulate, write

GATEWAY = {"type": "lorawan", "hub": True, "at": [0, 0]}
STILL = {"shadowing": 0, "obstructed_shadowing": 0, "fading": False, "exponent": 4}
SHARE = "SELECT avg((received IS NOT NULL)::INT) FROM packets"
DELAY = "t(received) - t(time)"


def device(metres=10, every="60s", size=10, **keys):
    return {"type": "lorawan", "at": [metres, 0], "send": {"every": every, "size": size}} | keys


def network(duration="1h", lorawan=None, **radios):
    scenario = {"duration": duration, "propagation": STILL, "lorawan": lorawan or {}}
    return scenario | {"radios": {"gw": GATEWAY} | radios}


def metres_for(dbm):
    """Where a signal of 14 dBm has fallen to this."""
    return 10 ** ((14 - 31.22 - dbm) / 40)


# The figures of TimeOnAirTest in signetlabdei/lorawan: bytes, spreading factor, kHz, coding rate,
# preamble, header, low-rate optimisation, and microseconds. One is given there as 0.14028 s.
@pytest.mark.parametrize(
    "case",
    [
        (10, 7, 125, 1, 8, True, False, 41_216),
        (10, 8, 125, 1, 8, True, False, 72_192),
        (10, 8, 125, 1, 8, False, False, 72_192),
        (10, 8, 125, 2, 8, False, False, 78_336),
        (10, 8, 125, 2, 10, False, False, 82_432),
        (10, 8, 125, 2, 10, False, True, 82_432),
        (10, 10, 125, 2, 10, False, True, 280_576),
        (10, 10, 250, 2, 10, False, True, 140_288),
        (10, 10, 500, 2, 10, False, True, 70_144),
        (10, 10, 500, 2, 10, True, True, 82_432),
        (10, 10, 500, 2, 8, True, True, 78_336),
        (10, 12, 500, 2, 8, True, True, 264_192),
        (50, 12, 500, 2, 8, True, True, 657_408),
        (50, 12, 125, 2, 8, True, True, 2_629_632),
        (50, 12, 125, 1, 8, True, True, 2_301_952),
    ],
)
def test_time_on_air_is_that_of_the_ns3_module(case):
    size, factor, khz, coding, preamble, header, low_rate, expected = case
    found = time_on_air_us(size, factor, khz * 1000, coding, preamble, header, True, low_rate)
    assert found == expected


@pytest.mark.parametrize(
    ("factor", "size", "air_us"),
    [(7, 10, 61_696), (9, 10, 205_824), (12, 10, 1_482_752), (12, 51, 2_793_472)],
)
def test_a_packet_takes_its_time_on_air_and_a_millisecond(factor, size, air_us):
    assert frame_us(size + 13, factor, True) == air_us
    run = simulate(network(d=device(every="1h", size=size, spreading_factor=factor)))
    query = "SELECT epoch_us(received) - epoch_us(time) FROM packets"
    assert seconds(run, query) == [air_us + 1000]


@pytest.mark.parametrize("load", [0.1, 0.5, 1])
def test_delivery_under_load_is_that_of_pure_aloha(load):
    [share] = seconds(simulate(building_aloha(load, 400, 25)), SHARE)
    assert share == pytest.approx(math.exp(-2 * load), abs=0.03)


@pytest.mark.parametrize(("channels", "sub_bands"), [(3, 1), (8, 2)])
def test_a_device_sends_for_one_percent_of_the_time_in_each_sub_band(channels, sub_bands):
    run = simulate(network("4h", {"channels": channels}, d=device(every="5s", spreading_factor=12)))
    [arrived] = seconds(run, "SELECT count(received) FROM packets")
    assert arrived == pytest.approx(sub_bands * 4 * 36 / 1.482752, rel=0.02)
    assert run.summary["lorawan"]["building"]["overflows"] == pytest.approx(
        4 * 720 - arrived - 16, abs=2
    )


@pytest.mark.parametrize(
    ("dbm", "factor"), [(-119, "SF7"), (-121, "SF8"), (-127, "SF10"), (-141, "SF12")]
)
def test_a_device_picks_the_fastest_spreading_factor_with_10_db_to_spare(dbm, factor):
    run = simulate(network(d=device(metres_for(dbm), "20min")))
    assert run.summary["lorawan"]["building"]["spreading_factors"][factor] == 3
    assert seconds(run, "SELECT rssi FROM packets") == [dbm] * 3


def test_a_frame_below_the_sensitivity_of_its_spreading_factor_is_lost():
    radios = {f"d{n}": device(metres_for(-134), "20min", spreading_factor=n) for n in (8, 9)}
    query = "SELECT count(received) FROM packets GROUP BY source ORDER BY source"
    assert seconds(simulate(network(**radios)), query) == [0, 3]


def at_once(*devices, **lorawan):
    """Whether the first frame of each arrives. Each is (dBm, spreading factor)."""
    radios = {
        f"d{n}": device(metres_for(dbm), "0.1ms", spreading_factor=factor, queue=1)
        for n, (dbm, factor) in enumerate(devices)
    }
    run = simulate(network("1.6s", {"channels": 1} | lorawan, **radios))
    return seconds(run, "SELECT count(received) > 0 FROM packets GROUP BY source ORDER BY source")


def test_a_frame_captures_the_gateway_if_it_leads_by_6_db():
    assert at_once((-90, 7), (-97, 7)) == [True, False]
    assert at_once((-90, 7), (-95, 7)) == [False, False]
    assert at_once((-60, 7), (-110, 7), capture=False) == [False, False]


def test_another_spreading_factor_disturbs_only_if_it_is_far_stronger():
    assert at_once((-100, 7), (-85, 8)) == [True, True]
    assert at_once((-100, 7), (-83, 8)) == [False, True]


def test_a_gateway_receives_no_more_frames_at_once_than_it_has_demodulators():
    assert sum(at_once((-90, 7), (-90, 8), (-90, 9), demodulators=2)) == 2


def test_each_of_two_gateways_captures_its_own_device():
    keys = {"every": "0.1ms", "queue": 1}
    scenario = network("0.2s", {"channels": 1}, a=device(10, **keys), b=device(190, **keys))
    scenario["radios"]["other"] = GATEWAY | {"at": [200, 0]}
    query = "SELECT target FROM packets WHERE received IS NOT NULL ORDER BY source"
    assert seconds(simulate(scenario), query) == ["gw", "other"]


def test_a_gateway_hears_nothing_while_it_acknowledges():
    """The acknowledgement at 1.06 s falls into the other's frame, which lasts until 1.48 s."""
    keys = {"every": "0.1ms", "queue": 1}
    for confirmed in (False, True):
        quick, slow = device(confirmed=confirmed, **keys), device(spreading_factor=12, **keys)
        totals = simulate(network("1.6s", a=quick, b=slow)).summary["lorawan"]["building"]
        assert (totals["heard"], totals["gateway_busy"]) == (2 - confirmed, confirmed)


def test_confirmed_uplinks_are_repeated_until_one_gets_through_the_fading():
    """At the sensitivity, Rayleigh fading lets 1/e of the frames through."""
    shares = []
    for confirmed in (False, True):
        own = device(metres_for(-130), "2min", spreading_factor=7, confirmed=confirmed)
        scenario = network("2d", {"tries": 3}, d=own) | {"propagation": STILL | {"fading": True}}
        shares += seconds(simulate(scenario), SHARE)
    assert shares == pytest.approx([1 / math.e, 1 - (1 - 1 / math.e) ** 3], abs=0.04)


def test_a_payload_too_large_for_its_data_rate_goes_in_several_frames():
    run = simulate(network("2h", d=device(every="1h", size=102, spreading_factor=12)))
    assert seconds(run, "SELECT max(tries) FROM packets") == [2]
    [delay] = seconds(run, f"SELECT min({DELAY}) FROM packets")
    assert delay == pytest.approx(101 * 2.793472 + 1, abs=1.01)  # it waits up to 2 s more


def test_an_alert_waits_for_the_next_uplink_and_comes_in_the_first_window():
    plan = {"rooms": {"a": {"rect": [0, 0, 6, 6]}}}
    badge = {"type": "lorawan", "carrier": "ada", "send": {"every": "2min", "size": 10}}
    scenario = network("6min", badge=badge) | {"plan": plan}
    scenario["people"] = {"ada": {"script": "wait(400);"}}
    run = simulate(scenario | {"alerts": {"call": {"at": "2min", "to": "badge"}}})
    [uplink] = seconds(
        run, "SELECT min(t(time)) FROM packets WHERE source = 'badge' AND t(time) > 120"
    )
    [(size, got)] = seconds(
        run, "SELECT size, t(received) FROM packets WHERE target = 'badge' ORDER BY time LIMIT 1"
    )
    assert got == pytest.approx(uplink + 0.061696 + 1 + frame_us(size + 13, 7, False) / 1e6 + 0.001)
    assert seconds(run, "SELECT t(time) FROM news WHERE message = 'call'") == [got]


def test_a_nodes_message_waits_for_an_uplink_and_its_answer_goes_up_after_the_silence():
    nodes = {"n": {"models": {"r": {"type": "rule", "input": {"topic": "in"}, "publish": "out"}}}}
    sent = [{"at": "1s", "topic": "in", "payload": "ON"}]
    run = simulate(network("10min", d=device(node="n")) | {"nodes": nodes, "mqtt": {"send": sent}})
    [fetched] = seconds(run, "SELECT min(t(received)) FROM packets WHERE source = 'd'")
    [down] = seconds(run, "SELECT t(received) FROM packets WHERE target = 'd'")
    [up] = seconds(run, "SELECT t(received) FROM packets WHERE payload = 'out'")
    assert 1 < down - fetched < 1.2
    assert 6.1 < up - fetched < 8.3


@pytest.mark.parametrize("factor", [7, 12])
def test_battery_life_is_that_of_a_hand_calculation(factor):
    own = device(every="10min", spreading_factor=factor, battery=5)
    run, days = simulate(network("30d", d=own)), hand_battery_days(5, factor, 600)
    [projected] = seconds(run, "SELECT battery_days FROM devices WHERE device = 'd'")
    [flat] = seconds(run, "SELECT t(start_time) FROM incidents WHERE kind = 'flat_battery'")
    assert [projected, flat / 86_400] == pytest.approx([days, days], rel=0.01)
    assert seconds(run, "SELECT max(t(time)) FROM packets")[0] <= flat


def test_nothing_arrives_while_the_gateway_is_off():
    scenario = network(d=device())
    scenario["radios"]["gw"] = GATEWAY | {"outages": [{"at": "20min", "lasts": "10min"}]}
    query = "SELECT floor(t(time) / 60) FROM packets WHERE received IS NULL AND t(time) < 3500"
    assert sorted(seconds(simulate(scenario), query)) == list(range(20, 30))


def test_a_device_turns_to_a_far_gateway_96_uplinks_after_its_own_has_failed():
    far = GATEWAY | {"at": [10 + metres_for(-131), 0]}
    scenario = network("20h", d=device(every="10min"), far=far)
    scenario["radios"]["gw"] = GATEWAY | {"outages": [{"at": "1h"}]}
    totals = simulate(scenario).summary["lorawan"]["building"]
    assert (totals["too_weak"], totals["spreading_factors"]["SF12"]) == (96, 18)


def test_the_rows_do_not_depend_on_how_time_is_cut():
    radios = {f"d{n}": device(90 * n + 10, "20s", confirmed=n % 2 == 0) for n in range(12)}
    scenario = network("10min", **radios) | {"propagation": {"exponent": 4}}
    with dwellsim.start(scenario, out="cut") as live:
        for _ in range(85):
            live.advance("7s")
        live.advance("5s")
        cut = live.finish()
    assert all_rows(cut) == all_rows(simulate(scenario))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"spreading_factor": 6}, "spreading_factor"),
        ({"scan": "5s"}, "a lorawan station takes no scan"),
        ({"type": "wifi", "confirmed": True}, "a wifi station takes no confirmed"),
    ],
)
def test_keys_that_do_not_apply_are_refused(keys, message):
    with pytest.raises(dwellsim.InputError, match=message):
        dwellsim.load(write("s.json", network(d=device(**keys))))
