"""The limit on messages a second. A loaded machine only makes these runs slower still."""

import subprocess
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim import Mqtt
from dwellsim.engine.steering import Steering
from dwellsim.live.rate_limit import RateLimit
from dwellsim.live.replaying import replay
from tests.brokers import Mosquitto
from tests.live.test_publishing import sequences, ticking
from tests.needs import program


def seconds_for(action):
    began = time.monotonic()
    action()
    return time.monotonic() - began


def test_by_default_a_slow_subscriber_of_a_stock_mosquitto_gets_everything(tmp_path):
    broker = Mosquitto(program("mosquitto"), tmp_path, stock=True)
    try:
        peer = broker.peer(react=lambda *_: time.sleep(0.002))
        dwellsim.run(ticking(2, 900), link=Mqtt(broker.url))
        assert list(sequences(peer.until_offline()).values()) == [list(range(900))] * 2
    finally:
        broker.stop()


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 20), st.integers(1, 3_000)), max_size=4))
def test_a_subscriber_that_takes_5_ms_never_has_over_a_seconds_worth_waiting(bursts):
    now, sent = [0.0], []
    limit = RateLimit(None, lambda: now[0])
    for gap_s, count in bursts:
        now[0] += gap_s
        for _ in range(count):
            now[0] += limit.delay_s()
            limit.count()
            sent.append(now[0])
    done_at = 0
    for moment in sent:
        done_at = max(done_at, moment) + 0.005
        assert done_at - moment <= 1.0001
    assert now[0] <= sum(gap_s + count / 200 for gap_s, count in bursts) + 1e-6


def test_the_default_gives_way_to_a_speed_and_says_when_that_may_have_cost_messages():
    default, chosen = RateLimit(None, lambda: 0), RateLimit(200, lambda: 0)
    default.is_paced = chosen.is_paced = lambda: True
    for _ in range(1_000):
        default.count()
        chosen.count()
    assert (default.delay_s(), default.notes()) == (0, [])
    assert chosen.delay_s() == default.delay_s(on_the_clock=False) == pytest.approx(801 / 200)
    default.count()
    assert "lower speed= or add Mqtt(max_rate=200)" in default.notes()[0]


def test_a_replay_at_qos_0_is_limited_too(mosquitto):
    run, link = dwellsim.run(ticking(1, 400)), Mqtt(mosquitto().url)
    assert seconds_for(lambda: replay(run, link, settings={"qos": 0})) >= 1


def test_a_fleet_is_limited_too(mosquitto):
    runs, link = [], Mqtt(mosquitto().url)
    took_s = seconds_for(lambda: runs.append(dwellsim.run("ekobus", link=link, duration="90s")))
    assert took_s >= (runs[0].summary["mqtt"]["sent"] - 200) / 200 > 0.5


def test_home_assistants_discovery_is_limited_even_with_a_speed(mosquitto):
    link = Mqtt(mosquitto().url, home_assistant=True)
    assert seconds_for(lambda: dwellsim.run(ticking(400, 1), link=link, speed=1e6)) >= 1


@pytest.mark.parametrize(("rate", "held"), [("4", True), ("0", False)])
def test_the_option_sets_or_lifts_the_limit_and_the_summary_says_when_it_held(
    mosquitto, rate, held
):
    command = [sys.executable, "-m", "dwellsim", "run", ticking(1, 8), "--mqtt", mosquitto().url]
    done = subprocess.run(
        [*command, "--max-rate", rate], capture_output=True, text=True, check=True
    )
    assert ("The limit of 4 messages a second held the run back" in done.stdout) == held


@pytest.mark.parametrize("rate", [-1, float("nan"), "fast", 1e-9])
def test_a_rate_that_makes_no_sense_is_refused(rate):
    with pytest.raises(dwellsim.InputError, match=r"max_rate=\): give the most messages a second"):
        Mqtt("embedded", max_rate=rate)


def test_a_steered_run_at_its_fastest_is_limited(mosquitto):
    link = Mqtt(mosquitto().url)
    assert seconds_for(lambda: dwellsim.run(ticking(1, 400), link=link, steering=Steering())) >= 1


def test_the_server_takes_the_limit(server, mosquitto):
    name = server.run("starter", mqtt=mosquitto().url, max_rate=4, duration="1s")
    summary = dwellsim.open_run(server.folder / "runs" / name).summary
    assert "The limit of 4 messages a second held the run back" in summary["notes"][0]


def test_a_speed_that_the_user_did_not_give_does_not_lift_the_limit(mosquitto):
    command = [sys.executable, "-m", "dwellsim", "run", ticking(1_100, 1), "--http", "0"]
    command += ["--mqtt", mosquitto().url, "--qos", "0"]
    assert seconds_for(lambda: subprocess.run(command, check=True)) >= (1_100 - 200) / 200
