import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import topic_matches_sub

import dwellsim
from dwellsim import Mqtt
from dwellsim.live.filters import disjoint
from tests.homes import FLAT, HOME, flat, rows, same_tables

EXPECT = "expect:\n  lit: {when: {pir: ON}, then: {living_light: ON}, within: 20s, at_least: 1}\n"


def on_start(*messages):
    def react(peer, topic, text):
        if topic.count("/") == 2 and topic.endswith("/status") and text == "online":
            for message in messages:
                peer.publish(*message)

    return react


def test_commands_work_actuators_garbage_is_counted_and_the_run_can_be_repeated(mosquitto):
    light, tv = "dwellsim/home/actuators/bath_light/set", "dwellsim/home/sensors/tv/set"
    garbage = [(light, text) for text in ("", "maybe", "nan", "7", "[" * 5000, '{"state": {}}')]
    garbage += [(light, b"\xff\xfe"), (light, "1" * 20_000), (tv, "EXPLODE")]
    garbage += [("dwellsim/home/actuators/nothing/set", "ON")]
    commands = [(light, '{"state": "on"}'), (light, "ON"), (tv, "on"), (light, " off\n")]
    broker = mosquitto()
    peer = broker.peer(react=on_start(*garbage, *commands))
    run = dwellsim.run(flat("wait(3);", FLAT), link=Mqtt(broker.url), speed=2)
    assert run.summary["ignored"] + run.summary["mqtt"]["dropped"] == len(garbage)
    assert rows(run, "signals", "text", model="bath_light") == ["ON", "OFF"]
    assert rows(run, "readings", "text", sensor="tv", property="power") == ["ON"]
    assert peer.until_offline().on("actuators/bath_light") == ["OFF", "ON", "ON", "OFF"]
    assert same_tables(dwellsim.run(run.path, inputs=run.path), run)


@pytest.mark.parametrize("automation", [True, False])
def test_an_unmet_expectation_is_shown_and_fails_the_command(mosquitto, automation):
    def react(peer, topic, text):
        if automation and topic.endswith("/pir") and json.loads(text)["value"] == "ON":
            peer.publish("dwellsim/home/actuators/living_light/set", "ON")

    broker = mosquitto()
    broker.peer(react=react)
    home = flat("goto(fridge); wait(30);", HOME + EXPECT)
    command = [sys.executable, "-m", "dwellsim", "run", home, "--mqtt", broker.url, "--speed", "20"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == (0 if automation else 1)
    assert ("lit: met in" if automation else "lit: UNMET") in done.stdout
    assert ('Unmet: "lit" wants living_light ON within 20s.' in done.stderr) != automation


def test_an_outside_controller_stands_in_for_a_node(mosquitto):
    def control(peer, topic, text):
        peer.publish("dwellsim/smart-room/actuators/cooler/set", json.loads(text)["value"] > 24.5)

    broker = mosquitto()
    broker.peer("dwellsim/smart-room/zones/office/temperature", react=control)
    settings = {"mqtt.outside": ["hvac"]}
    run = dwellsim.run(
        "smart-room", link=Mqtt(broker.url), settings=settings, speed=500, duration="30min"
    )
    assert "hvac" not in run.summary["nodes"]
    assert rows(run, "signals", "value", model="cooler")[:2] == [1, 0]
    assert rows(run, "readings", "value", sensor="room")[-1] == pytest.approx(24.5, abs=0.25)


def test_a_nodes_own_message_does_not_come_back_to_it_twice(mosquitto):
    broker = mosquitto()
    peer = broker.peer("office/#", react=None)
    run = dwellsim.run("blind", link=Mqtt(broker.url), speed=20, duration="20s")
    assert peer.on("angle") == ["40", "0", "30"]
    assert run.summary["mqtt"]["received"] == 0
    assert same_tables(run, dwellsim.run("blind", duration="20s"))


def test_a_retained_setpoint_on_the_broker_reaches_a_node(mosquitto):
    broker = mosquitto()
    broker.peer("x").publish("office/setpoint", "22.5", retain=True).wait_for_publish()
    run = dwellsim.run("smart-room", link=Mqtt(broker.url), speed=5, duration="2s")
    assert rows(run, "signals", "value", model="hvac.pid", port="target") == [25, 22.5]


def test_a_command_behind_a_burst_of_garbage_is_not_held_up_by_our_naps(mosquitto):
    light, broker = "dwellsim/home/actuators/bath_light/set", mosquitto()
    broker.peer("+/+/status", react=on_start(*[(light, "?")] * 5_000, (light, "ON")))
    run = dwellsim.run(flat("wait(6);", FLAT), link=Mqtt(broker.url), speed=1)
    assert (run.summary["ignored"], rows(run, "signals", "text", model="bath_light")) == (
        5_000,
        ["ON"],
    )


def test_a_retained_message_of_our_own_is_no_input_to_the_next_run(mosquitto):
    url, settings = mosquitto().url, {"mqtt.send.0.retain": "true"}
    first, second = (
        dwellsim.run("blind", link=Mqtt(url), speed=20, duration="6s", settings=settings)
        for _ in range(2)
    )
    assert same_tables(first, second)


topics = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map("/".join)
filters = st.tuples(st.lists(st.sampled_from("ab+"), min_size=1, max_size=3), st.booleans())


@given(st.lists(filters.map(lambda f: "/".join(f[0] + ["#"] * f[1])), max_size=5), topics)
def test_a_wanted_topic_matches_exactly_one_subscription(wanted, topic):
    matches = sum(topic_matches_sub(each, topic) for each in disjoint(wanted))
    assert any(topic_matches_sub(each, topic) for each in wanted) <= matches <= 1
