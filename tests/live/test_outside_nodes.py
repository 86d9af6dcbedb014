"""A real node that dies, comes back, or never turns up."""

import subprocess
import types

import pytest

import dwellsim
from dwellsim import Mqtt
from dwellsim.cli.summaries import print_run
from dwellsim.live import node_statuses
from dwellsim.live.deploying import write_node_files
from dwellsim.messages.mqtt import Publish
from tests.brokers import until
from tests.homes import rows, same_tables, seconds, spans, write

HOME = """\
name: home
duration: 100s
plan: {rooms: {hall: {rect: [0, 0, 4, 2]}}}
actuators: {radiator: {type: heater, room: hall}}
nodes:
  boiler:
    models:
      wish: {type: replay, values: [[0s, 1]]}
      motor: {type: motor, input: wish, works: radiator}
      lamp: {type: rule, input: wish, works: hall_light}
mqtt: {outside: [boiler]}
"""
STATUS, HEAT = "dwellsim/home/nodes/boiler/status", "dwellsim/home/actuators/radiator/set"
LIGHT = "dwellsim/home/actuators/hall_light/set"


def played(monkeypatch, *messages):
    """The run in which these (second, topic, payload, retained) come from outside."""
    inputs = [(round(time * 1e6) or 1, Publish(*packet)) for time, *packet in messages]
    with monkeypatch.context() as patch:
        patch.setattr("dwellsim.engine.running.inputs_for", lambda *_: inputs)
        patch.setattr("dwellsim.engine.running.in_dialect_of", lambda scenario, _: scenario)
        return dwellsim.run(write("home.yaml", HOME), inputs="")


def test_a_last_will_drops_its_motors_until_it_is_back_and_the_run_can_be_repeated(
    monkeypatch, capsys
):
    run = played(
        monkeypatch,
        *[(0, STATUS, "online", True), (1, LIGHT, "ON", False)],
        *[(10, HEAT, "1", False), (10, STATUS, "offline", False), (20, STATUS, "offline", True)],
        *[(30, STATUS, "online", False), (30, HEAT, "0.5", False)],
        (90, STATUS, '{"state": "OFFLINE"}', False),
    )
    changes = "SELECT round(t(time)), value FROM signals WHERE model = 'radiator' ORDER BY time"
    assert seconds(run, changes) == [(10, 1), (10, 0), (30, 0.5), (90, 0)]
    assert rows(run, "signals", "text", model="hall_light") == ["ON"]  # no relay holds it
    found = [(kind, round(start), round(end)) for kind, start, end in spans(run, "incidents")]
    assert found == [("offline", 10, 30), ("offline", 90, 100)]
    print_run(run)
    assert "boiler: OFFLINE 2 times, 30s in all, and still at the end" in capsys.readouterr().out
    assert same_tables(dwellsim.run(run.path, inputs=run.path), run)


@pytest.mark.parametrize(
    ("messages", "absences", "said"),
    [
        ([], [(0, 100, "never turned up")], "NEVER TURNED UP"),
        ([(0, STATUS, "offline", True)], [(0, 100, "never turned up")], "NEVER TURNED UP"),
        ([(40, STATUS, "online", False)], [(0, 40, "turned up late")], "OFFLINE 1 time, 40s"),
        ([(0, STATUS, "online", False)], [], "never offline"),  # it joined during --wait
        ([(0.01, STATUS, "online", True)], [], "never offline"),
        # A program that keeps no status, after a board has left its will.
        ([(0, STATUS, "offline", True), (40, HEAT, "1", False)], [], "never offline"),
    ],
)
def test_a_node_that_is_not_there_at_the_start_is_noted(
    monkeypatch, capsys, messages, absences, said
):
    run = played(monkeypatch, *messages)
    assert seconds(run, "SELECT t(start_time), t(end_time), detail FROM incidents") == absences
    print_run(run)
    assert f"boiler: {said}" in capsys.readouterr().out


@pytest.mark.parametrize("setting", ["retain_available true", "retain_available false"])
def test_a_deployed_node_says_when_it_is_killed_and_what_it_works(mosquitto, micropython, setting):
    broker = mosquitto(setting)
    folder = write_node_files(
        dwellsim.load(write("home.yaml", HOME)), "boiler", "n", Mqtt(broker.url).access()
    )
    peer = broker.peer(STATUS, HEAT)
    with subprocess.Popen([micropython, folder / "main.py"], stdout=subprocess.DEVNULL) as node:
        try:
            until(lambda: peer.on("/set"))
            # A client with the node's id throws it off the broker, and the node joins again.
            broker.peer("none", name=STATUS).close()
            until(lambda: len(peer.on("/set")) > 1)
            peer.publish("dwellsim/home/status", "online")  # as a run does when it starts
            until(lambda: len(peer.on("/set")) > 2)
        finally:
            node.kill()
    assert peer.on("/set")[:3] == ["1.0"] * 3
    until(lambda: peer.messages[-1] == (STATUS, "offline"))


def test_the_heater_of_a_killed_micropython_node_goes_off_in_a_live_run(mosquitto, micropython):
    broker, home, steering, started = mosquitto(), write("home.yaml", HOME), dwellsim.Steering(), []
    folder = write_node_files(dwellsim.load(home), "boiler", "n", Mqtt(broker.url).access())

    def react(peer, topic, text):
        if (topic, text) == ("dwellsim/home/status", "online") and not started:
            command = [micropython, folder / "main.py"]
            started.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        elif topic.endswith("/radiator") and float(text) == 1:
            started[0].kill()
        elif topic.endswith("/radiator") and started and "1.0" in peer.on("/radiator/set"):
            steering.stop()

    broker.peer("dwellsim/#", react=react)
    try:
        run = dwellsim.run(home, link=Mqtt(broker.url), speed=1, steering=steering)
    finally:
        for node in started:
            node.kill()
            node.wait()
    assert rows(run, "signals", "value", model="radiator") == [1, 0]
    assert run.summary["outside"]["boiler"]["offline_at_end"]
    assert same_tables(dwellsim.run(run.path, inputs=run.path), run)


def test_the_heater_of_a_node_that_died_with_its_broker_goes_off(mosquitto, monkeypatch):
    monkeypatch.setattr(node_statuses, "REJOIN_S", 0.1)
    broker, steering = mosquitto(), dwellsim.Steering()
    node = broker.peer("none")
    node.publish(STATUS, "online", retain=True).wait_for_publish()

    def react(peer, topic, text):
        if (topic, text) == ("dwellsim/home/status", "online") and not peer.on("/set"):
            peer.publish(HEAT, "1")
        elif topic.endswith("/radiator") and float(text) == 1 and not restarts:
            restarts.append(True)
            broker.process.kill()
            broker.process.wait()
            broker.start()
        elif topic.endswith("/radiator") and float(text) == 0 and restarts:
            steering.stop()

    restarts = []
    broker.peer("dwellsim/#", react=react)
    link = Mqtt(broker.url)
    run = dwellsim.run(write("home.yaml", HOME), link=link, speed=1, steering=steering)
    assert rows(run, "signals", "value", model="radiator")[-2:] == [1, 0]
    assert run.summary["outside"]["boiler"]["offline_at_end"]
    assert same_tables(dwellsim.run(run.path, inputs=run.path), run)


def test_only_a_node_that_has_not_said_online_since_the_broker_came_back_is_missed(monkeypatch):
    connection = types.SimpleNamespace(up=True, times_up=1)
    statuses = node_statuses.NodeStatuses(connection)
    for topic in ("retained", "rejoins", "left", "silent"):
        statuses.note(topic, "online")
    statuses.note("left", "offline")
    monkeypatch.setattr(node_statuses, "REJOIN_S", 0)
    assert statuses.overdue() == []
    connection.up = False
    statuses.note("retained", "online")  # it comes before the last subscription is answered
    connection.up, connection.times_up = True, 2
    statuses.note("rejoins", "online")
    assert statuses.overdue() == ["silent"]
