"""Lock-step, with plain paho clients as the programs."""

import json
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dwellsim
from benchmarks.lockstep import run_with
from dwellsim.live.lockstep.protocol import read_answer, read_wake
from tests.brokers import Peer, free_port
from tests.fleets import BUSY
from tests.homes import all_rows, seconds, write

CLOCK, ACK = "dwellsim/lab/clock", "dwellsim/lab/clock/ack"
START = datetime(2020, 1, 1, tzinfo=UTC)
LAB = {
    "name": "lab",
    "duration": "1min",
    "plan": {"rooms": {"a": {"rect": [0, 0, 2, 2]}, "b": {"rect": [2, 0, 2, 2]}}},
    "sensors": {"meter": {"type": "power", "period": "10s", "phase": "0s", "on_change": False}},
}


@pytest.fixture(params=["mosquitto", "embedded"])
def url(request):
    is_embedded = request.param == "embedded"
    return "embedded:0" if is_embedded else request.getfixturevalue("mosquitto")().url


@contextmanager
def linked(url, *reactions, topics=(CLOCK, "+/+/sensors/+", "+/+/actuators/+"), **options):
    """A link, and a list that gets a Peer for each reaction once the broker is there."""
    peers = []

    def connect(line):
        if found := re.match(r"Publishing on mqtt://127\.0\.0\.1:(\d+)", line):
            peers.extend(Peer(int(found[1]), *topics, react=react) for react in reactions)

    try:
        yield dwellsim.Mqtt(url, lockstep=True, notify=connect, **options), peers
    finally:
        for peer in peers:
            peer.close()


def run_lab(url, *reactions, scenario=LAB, **options):
    with linked(url, *reactions, **options) as (link, peers):
        return dwellsim.run(scenario, link=link), peers


def echo(peer, topic, text):
    if topic == CLOCK:
        peer.publish(ACK, text)


def switch(peer, light, state="ON"):
    peer.publish(f"dwellsim/lab/actuators/{light}/set", state)


def is_reading(topic, text, second):
    wanted = START + timedelta(seconds=second)
    return "/sensors/" in topic and datetime.fromisoformat(json.loads(text)["time"]) == wanted


def commands(run):
    """The second and the actuator of each command."""
    query = "SELECT t(time), split_part(port, '/', 4) FROM signals WHERE model = 'outside'"
    return [(round(time, 6), name) for time, name in seconds(run, query)]


def steps(peer):
    found = [json.loads(text) for text in peer.on("/clock")]
    return {s["step"]: (datetime.fromisoformat(s["time"]) - START).total_seconds() for s in found}


def test_an_automation_passes_with_the_same_tables_on_each_broker_and_fails_with_a_bug(mosquitto):
    url = mosquitto().url
    results = [run_with(url, "echo"), run_with("embedded:0", "echo"), run_with("embedded:0")]
    assert [passed for _, passed in results] == [True] * 3
    assert all_rows(results[0][0]) == all_rows(results[1][0]) == all_rows(results[2][0])
    run, passed = run_with(url, "echo", "bug")
    assert not passed and run.summary["expectations"]["window"]["missed"]


def test_a_slow_programs_commands_and_their_chain_come_at_the_instants_of_their_causes(url):
    def program(peer, topic, text):
        if is_reading(topic, text, 20):
            time.sleep(0.1)
            switch(peer, "a_light")
        if topic.endswith("a_light") and "ON" in text:
            switch(peer, "b_light")
        echo(peer, topic, text)

    run, [peer] = run_lab(url, program, programs=1)
    [lit] = seconds(run, "SELECT t(time) FROM signals WHERE model = 'a_light'")
    assert 20.01 <= lit < 20.02  # a relay takes 10 ms
    assert commands(run) == [(20.000001, "a_light"), (round(lit + 1e-6, 6), "b_light")]
    assert list(steps(peer)) == list(range(1, run.summary["mqtt"]["steps"] + 1))
    assert {0, 10, 20, 30, 40, 50} < set(steps(peer).values())


@pytest.mark.parametrize("form", [datetime.isoformat, datetime.timestamp])
def test_a_wake_brings_a_step_at_exactly_that_time(form):
    wake = START + timedelta(seconds=14.25)

    def program(peer, topic, text):
        if topic == CLOCK:
            step = json.loads(text)
            if datetime.fromisoformat(step["time"]) == wake:
                switch(peer, "a_light")
            peer.publish(
                ACK, json.dumps(step | ({"wake": form(wake)} if step["step"] == 1 else {}))
            )

    assert commands(run_lab("embedded:0", program, programs=1)[0]) == [(14.250001, "a_light")]


@pytest.mark.parametrize("named", [True, False])
def test_the_run_waits_for_the_slower_of_two_programs_and_orders_their_commands(url, named):
    def program(light, delay_s):
        def react(peer, topic, text):
            if is_reading(topic, text, 30):
                time.sleep(delay_s)
                switch(peer, light)
            if topic == CLOCK:
                peer.publish(
                    ACK, json.dumps(json.loads(text) | ({"program": light} if named else {}))
                )

        return react

    counted = {} if named or url.startswith("embedded") else {"programs": 2}
    run, _ = run_lab(url, program("a_light", 0.2), program("b_light", 0), **counted)
    assert commands(run) == [(30.000001, "a_light"), (30.000001, "b_light")]
    assert run.summary["mqtt"]["programs"] == 2


def test_late_repeated_early_and_malformed_answers_change_nothing(url):
    def program(peer, topic, text):
        if topic == CLOCK:
            step = json.loads(text)["step"]
            for junk in ({"step": step - 1}, {"step": step + 1}, {"step": "x"}, [step], {}):
                peer.publish(ACK, json.dumps(junk))
            peer.publish(ACK, b"\xff{")
            if json.loads(text)["time"].startswith("2020-01-01T00:00:40.000000"):
                time.sleep(0.1)
                switch(peer, "a_light")
            for _ in range(1 + step % 3):
                peer.publish(ACK, json.dumps({"step": step, "wake": "soon"}))

    run, _ = run_lab(url, program)
    assert commands(run) == [(40.000001, "a_light")]
    notes = " ".join(run.summary["notes"])
    assert 'did not have the form {"step": N}' in notes and 'Ignored the "wake"' in notes


def test_the_first_step_is_repeated_for_a_late_program_and_nothing_retained_counts(mosquitto):
    broker = mosquitto()
    observer = broker.peer(CLOCK)
    observer.publish(ACK, '{"step": 1}', retain=True)
    observer.publish("dwellsim/lab/actuators/a_light/set", "ON", retain=True).wait_for_publish()

    def start_late(peer, topic, text):
        if len(peer.messages) == 3:
            broker.peer(CLOCK, react=echo)

    with linked(broker.url, start_late, topics=[CLOCK]) as (link, _):
        run = dwellsim.run(LAB, link=link)
    assert [json.loads(text)["step"] for text in observer.on("/clock")[:4]] == [1] * 4
    assert run.complete and not commands(run)


def test_a_program_that_stops_answering_ends_the_run_and_the_run_so_far_opens(url):
    def program(peer, topic, text):
        if topic == CLOCK and (step := json.loads(text)["step"]) < 5:
            peer.publish(ACK, json.dumps({"step": step, "program": "lights"}))

    with pytest.raises(dwellsim.RunError) as error:
        run_lab(url, program, echo, lockstep_timeout_s=1, programs=2)
    assert str(error.value).startswith(
        f"Step 5, at 2020-01-01 00:00:30, got no answer on {ACK} within 1 s from the program "
        '"lights". '
    )
    run = dwellsim.open_run("runs/lab-1")
    assert not run.complete and seconds(run, "SELECT t(time) FROM readings")[:3] == [0, 10, 20]


def test_a_program_without_the_echo_is_named_when_it_hangs():
    release = threading.Event()

    def program(peer, topic, text):
        if is_reading(topic, text, 20):
            release.wait(1.5)

    with pytest.raises(dwellsim.RunError, match=r'00:00:20, got no answer .* the client "auto'):
        run_lab("embedded:0", program, topics=["+/+/sensors/+"], lockstep_timeout_s=1)


@pytest.mark.parametrize("limit", [0, 5_000])
def test_delayed_steps_are_padded_only_if_the_broker_takes_them(mosquitto, monkeypatch, limit):
    def program(peer, topic, text):
        time.sleep(0.04 * (len(text) < 1_000))
        echo(peer, topic, text)

    monkeypatch.setattr("dwellsim.live.lockstep.padding._ENOUGH_STEPS", 2)
    url = mosquitto(f"message_size_limit {limit}").url
    run, [peer] = run_lab(url, program, topics=[CLOCK], programs=1, lockstep_timeout_s=1)
    assert list(steps(peer).values()) == [0, 0, 10, 20, 30, 40, 50]
    assert (len(peer.messages[-1][1]) > 65_536) == (not limit)
    assert "set_tcp_nodelay" in run.summary["notes"][0]


def test_a_fleets_readings_and_the_steps_are_the_same_each_time():
    def messages():
        with linked("embedded:0", echo_any, topics=["#"], programs=1) as (link, peers):
            dwellsim.run(BUSY, link=link, duration="3min")
            kept = re.compile(r'/things/|/sensors/|/clock .*"step": (?!1,)')
            return [each for each in peers[0].messages if kept.search(" ".join(each))]

    def echo_any(peer, topic, text):
        if topic.endswith("/clock"):
            peer.publish(f"{topic}/ack", text)

    first = messages()
    assert sum(topic.endswith("/clock") for topic, _ in first) > 10 and messages() == first


def test_the_command_line_says_what_to_do_when_no_program_answers():
    command = [sys.executable, "-m", "dwellsim", "run", write("lab.json", LAB), "--lockstep"]
    command += ["--mqtt", f"embedded:{free_port()}", "--lockstep-timeout", "0.3s"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert (
        f"No program answered step 1 within 0.3 s. A program must subscribe to {CLOCK}"
        in done.stderr
    )
    assert "raise --lockstep-timeout" in done.stderr


def test_the_server_runs_in_lock_step(server, mosquitto):
    broker = mosquitto()
    peer = broker.peer(
        "+/+/clock", react=lambda peer, topic, text: peer.publish(f"{topic}/ack", text)
    )
    name = server.run("starter", mqtt=broker.url, lockstep=True, duration="1min")
    summary = dwellsim.open_run(server.folder / "runs" / name).summary
    assert summary["mqtt"]["steps"] == max(steps(peer)) > 1


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["step", "wake", "program"]), inner)
    ),
    max_leaves=4,
)


@given(JSON.map(lambda value: json.dumps(value).encode()) | st.binary(max_size=20))
def test_any_payload_is_an_answer_with_its_own_step_or_none(payload):
    if answer := read_answer(payload):
        assert answer.step == json.loads(payload)["step"]
        assert isinstance(read_wake(answer.wake), datetime | None)
