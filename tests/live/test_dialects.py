"""Dimming, thermostats, ignored commands, and the user's own topics and words."""

import json

import pytest

import dwellsim
from dwellsim import Mqtt
from dwellsim.cli.summaries import print_run
from dwellsim.messages.mqtt import Publish
from tests.brokers import Peer, free_port
from tests.homes import rows, write

HOME = """\
name: home
start: 2025-01-06 00:00
plan:
  rooms:
    hall: {rect: [0, 0, 4, 3]}
sensors:
  pir: {type: motion, room: hall}
  lux: {type: illuminance, room: hall, threshold: 1, noise: 0}
  meter: {type: power, object: hall_light}
actuators:
  trv: {type: thermostat, room: hall, setpoint: 18}
people:
  ada: {at: hall, script: "wander(10s); wait(50); light_on(); wait(1000000);"}
"""
LIGHT = "dwellsim/home/actuators/hall_light/set"


def started():
    return dwellsim.start(write("home.yaml", HOME), duration="2d")


def test_the_light_level_and_the_meter_follow_the_brightness():
    with started() as live:
        live.set("hall_light", "ON")
        live.advance("2min")
        lux, watts = live.value("lux"), live.value("meter")
        live.set("hall_light", 0.5)
        live.advance("1min")
        assert lux == 250 and watts > 0
        assert (live.value("lux"), live.value("meter")) == pytest.approx((125, watts / 2), abs=0.1)
        assert (live.value("hall_light"), live.value("hall_light.brightness")) == ("ON", 127)


def test_a_resident_switches_a_light_on_at_the_brightness_that_it_had():
    with started() as live:
        live.set("hall_light", {"brightness": 127, "state": "OFF"})
        live.advance("50s")
        assert live.value("lux") == 0
        live.advance("2min")
        assert live.value("lux") == 125


def test_a_room_follows_its_thermostat():
    with started() as live:
        for name, value, low, high in [
            ("trv", 18, 17.5, 18.5),
            ("trv", 23, 22.5, 23.5),
            ("trv.mode", "off", 6.5, 21),
        ]:
            live.set(name, value)
            live.advance("10h")
            assert low <= live.value("trv_temperature") <= high
        with pytest.raises(dwellsim.InputError, match="from 4 to 35"):
            live.set("trv", 40)


def test_each_ignored_command_is_reported_with_its_topic_and_reason(capsys):
    live = started()
    sent = [
        (LIGHT, '{"state": "ON", "color": "red"}', 'has no "color"'),
        (f"{LIGHT}/brightness", "300", 'takes a number from 0 to 255, not "300"'),
        (LIGHT.replace("hall", "hal"), "ON", 'Did you mean "hall_light"?'),
        ("dwellsim/home/sensors/pir/set", "ON", 'no active sensor named "pir"'),
    ]
    for topic, payload, _ in sent:
        live.send(Publish(topic, payload, False))
    live.advance("1s")
    assert live.value("hall_light") == "ON"
    print_run(run := live.finish())
    lines, logged = (
        capsys.readouterr().out.splitlines(),
        rows(run, "signals", "text", port="ignored"),
    )
    for (topic, _, reason), row in zip(sent, logged, strict=True):
        assert row.startswith(f"{topic}: ") and reason in row
        assert any(f'1 on "{topic}": ' in line and reason in line for line in lines)
    assert f"{LIGHT}/brightness" in run.report().read_text(encoding="utf-8")


OWN = """\
mqtt:
  topic: "home/{room}/{sensor}"
  payload: "{values}"
  keys: {motion: occupied, state: power, brightness: level}
  values: {motion: {ON: true, OFF: false}, state: {ON: start, OFF: stop}}
  command_topic: "home/{room}/{actuator}/cmd"
  state_topic: "home/{room}/{actuator}"
  state_payload: json
"""


def test_a_user_chooses_topics_keys_and_values(mosquitto):
    def command(peer, topic, text):
        if topic.endswith("/status") and text == "online":
            peer.publish("home/hall/hall_light/cmd", '{"power": "start", "level": 50}')
            peer.publish("home/hall/hall_light/cmd", "stop")
            peer.publish("home/hall/nothing/cmd", "stop")
            peer.publish("home/hall/trv/cmd", b"\xff")

    broker = mosquitto()
    peer, link = broker.peer(react=command), Mqtt(broker.url, wait="0.5s")
    run = dwellsim.run(write("home.yaml", HOME + OWN), link=link, duration="30s")
    assert peer.until_offline().on("home/hall/pir")[0] == '{"occupied":true}'
    assert list(map(json.loads, peer.on("home/hall/hall_light"))) == [
        {"power": "stop", "level": 254},
        {"power": "start", "level": 50},
        {"power": "stop", "level": 50},
    ]
    assert run.summary["ignored_commands"][0]["topic"] == "home/hall/nothing/cmd"
    assert "not UTF-8" in run.summary["mqtt"]["ignored_commands"][0]["reason"]


@pytest.mark.parametrize(
    ("mqtt", "problem"),
    [
        ("keys: {motoin: x}", 'Did you mean "motion"'),
        ("keys: {seq: time}", 'has a key "time" already'),
        ("values: {motion: {OPEN: 1}}", 'no state named "OPEN"'),
        ("command_topic: 'cmd/{room}'", "would both get"),
        ("state_topic: 'state/{room}'", "would both get"),
    ],
)
def test_a_dialect_that_makes_no_sense_is_refused(mqtt, problem):
    with pytest.raises(dwellsim.InputError, match=problem):
        dwellsim.load(write("home.yaml", f"{HOME}mqtt: {{{mqtt}}}\n"))


def test_home_assistant_dims_a_light_and_sets_a_thermostat_on_the_embedded_broker():
    """The client does what Home Assistant 2026.2 does for a light and for a climate entity."""
    port, configs, peers = free_port(), {}, []

    def act(peer, topic, text):
        if topic.endswith("/config"):
            configs[topic.split("/")[1]] = json.loads(text)
        elif topic == "dwellsim/home/status" and text == "online":
            peer.publish(configs["light"]["brightness_command_topic"], "127")
            peer.publish(configs["light"]["command_topic"], "ON")
            peer.publish(configs["climate"]["temperature_command_topic"], "23.5")
            peer.publish(configs["climate"]["mode_command_topic"], "off")

    def connect(line):
        if line.startswith("Publishing"):  # so the port is that of our own broker
            peers.append(Peer(port, react=act))

    link = Mqtt(f"embedded:{port}", home_assistant=True, wait="0.5s", notify=connect)
    run = dwellsim.run(write("home.yaml", HOME + OWN), link=link, duration="40s")
    peers[0].until_offline().close()
    latest, light, climate = dict(peers[0].messages), configs["light"], configs["climate"]
    assert (latest[light["state_topic"]], latest[light["brightness_state_topic"]]) == ("ON", "127")
    assert latest[climate["temperature_state_topic"]] == "23.5"
    assert latest[climate["mode_state_topic"]] == "off"
    assert float(latest[climate["current_temperature_topic"]]) == pytest.approx(18, abs=0.2)
    assert run.summary["ignored"] == 0
