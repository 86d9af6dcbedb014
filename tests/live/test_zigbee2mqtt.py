"""Zigbee2MQTT's dialect. The keys, types and rules that are expected are those of its docs."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim import Mqtt
from dwellsim.messages import topics
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.layer import NodesLayer
from tests.brokers import until
from tests.homes import rows, same_tables, write

HOME = """\
name: home
start: 2025-01-06 00:00
plan:
  rooms:
    hall: {rect: [0, 0, 4, 3]}
  doors:
    front: {at: [0, 1.5]}
  windows:
    pane: {at: [2, 0]}
  objects:
    kettle: {rect: [3.5, 2.5, 0.5, 0.5]}
sensors:
  pir: {type: motion, at: [2, 1.5], range: 3, product: aqara_p1}
  door: {type: contact, door: front, product: aqara_mccgq11lm}
  air: {type: temperature, room: hall, product: aqara_wsdcgq11lm}
  plug: {type: power, object: kettle, product: tuya_ts011f}
  lux: {type: illuminance, room: hall, device: multi, threshold: 1}
  gas: {type: co2, room: hall, device: multi}
actuators:
  trv: {type: thermostat, room: hall, setpoint: 19}
  shade: {type: blind, window: pane}
people:
  ada: {at: hall, script: "wait(100); wander(20s); wait(1000000);"}
"""
ON = {"mqtt.zigbee2mqtt": True}


class Bench:
    """A run with no broker, and what its bridge has published."""

    def __init__(self, text=HOME, **more):
        self.live = dwellsim.start(write("home.yaml", text), settings=ON | more, duration="3d")
        self.heard = []
        self.live.world.listen(topics.MQTT_PUBLISHED, self._hear)
        self.gateway = self.live.world.models(NodesLayer).gateway
        self.live.advance("1s")

    def _hear(self, time, published):
        if published[0] == "zigbee2mqtt":
            topic, payload, _ = published[1]
            self.heard.append((time / 1e6, topic.removeprefix("zigbee2mqtt/"), json.loads(payload)))

    def on(self, topic):
        return [payload for _, each, payload in self.heard if each == topic]

    def send(self, topic, payload):
        """The messages that answer it."""
        before, text = len(self.heard), payload if isinstance(payload, str) else json.dumps(payload)
        self.live.send(Publish(f"zigbee2mqtt/{topic}", text, False))
        self.live.advance("0.05s")
        return {topic: payload for _, topic, payload in self.heard[before:]}

    def devices(self):
        listed = json.loads(self.gateway.retained()["zigbee2mqtt/bridge/devices"])
        return {each["friendly_name"]: each for each in listed}


def test_each_message_has_the_keys_and_types_that_its_device_exposes():
    bench = Bench()
    bench.live.advance("10min")
    devices = bench.devices()
    assert devices.pop("Coordinator")["type"] == "Coordinator"
    assert {*devices} == {
        "pir",
        "door",
        "air",
        "plug",
        "multi",
        "trv",
        "shade",
        "hall_light",
    }
    for name, device in devices.items():
        exposed = {
            feature["property"]: feature
            for expose in device["definition"]["exposes"]
            for feature in expose.get("features", [expose])
        }
        assert bench.on(name)
        for message in bench.on(name):
            assert message.keys() == exposed.keys()
            for key, value in message.items():
                about = exposed[key]
                if about["type"] == "numeric":
                    assert type(value) in (int, float)
                    assert about.get("value_min", value) <= value <= about.get("value_max", value)
                else:
                    assert value in about.get(
                        "values", [about.get("value_on"), about.get("value_off")]
                    )
    assert devices["pir"]["definition"]["model"] == "RTCGQ14LM"
    assert bench.on("air")[0].keys() >= {"temperature", "humidity", "pressure", "battery"}
    assert bench.on("multi")[0].keys() == {"illuminance", "co2", "battery", "linkquality"}
    assert {message["occupancy"] for message in bench.on("pir")} == {True, False}


def test_contact_is_true_when_closed():
    bench = Bench()
    bench.live.set("front", "OPEN")
    bench.live.advance("1s")
    assert [message["contact"] for message in bench.on("door")][-2:] == [True, False]


def test_a_light_takes_every_form_of_set():
    bench = Bench()
    address = bench.devices()["hall_light"]["ieee_address"]
    for topic, payload, wanted in [
        ("hall_light/set", {"state": "ON"}, ("ON", 254)),
        ("hall_light/set", "toggle", ("OFF", 254)),
        ("hall_light/set", {"brightness": 100}, ("ON", 100)),
        ("hall_light/set/brightness", "255", ("ON", 254)),
        ("hall_light/set", {"brightness_step": -54}, ("ON", 200)),
        ("hall_light/set", {"brightness": 0}, ("OFF", 200)),
        ("hall_light/set", {"brightness_step": 40}, ("OFF", 200)),
        ("hall_light/set", {"brightness": 9, "state": None}, ("OFF", 9)),
        ("hall_light/set", {"brightness_step_onoff": 40}, ("ON", 40)),
        (f"{address}/set/state", "OFF", ("OFF", 40)),
        ("hall_light/1/set", {"brightness_percent": 50}, ("ON", 127)),
        ("hall_light/get", {"state": ""}, ("ON", 127)),
        ("hall_light/get/brightness", "", ("ON", 127)),
        ("hall_light/set", {"state": "ON", "on_time": 5}, ("ON", 127)),
    ]:
        answers = bench.send(topic, payload)
        assert "bridge/logging" not in answers
        assert (answers["hall_light"]["state"], answers["hall_light"]["brightness"]) == wanted
    bench.live.advance("5s")
    assert bench.on("hall_light")[-1]["state"] == "OFF"


def test_a_thermostat_a_blind_and_a_plug_obey():
    bench = Bench()
    answer = bench.send("trv/set", {"occupied_heating_setpoint": 22.4})["trv"]
    assert (answer["occupied_heating_setpoint"], answer["running_state"]) == (22.5, "heat")
    assert answer["local_temperature"] == 19
    assert bench.send("trv/set/system_mode", "off")["trv"]["running_state"] == "idle"
    assert bench.send("shade/set", {"state": "CLOSE"})["shade"]["position"] == 0
    assert bench.send("shade/set", {"position": 50})["shade"]["state"] == "OPEN"
    assert bench.live.value("shade") == 45
    assert bench.send("plug/set", "ON")["plug"]["state"] == "ON"
    bench.live.advance("1min")
    bench.send("plug/set", "OFF")
    bench.live.advance("1s")
    watts = max(message["power"] for message in bench.on("plug"))
    assert watts > 1000
    assert bench.on("plug")[-1]["energy"] == pytest.approx(watts / 60 / 1000, abs=0.006)


def test_what_cannot_be_obeyed_is_logged_and_the_rest_is_obeyed():
    bench = Bench()
    answers = bench.send("hall_light/set", {"state": "ON", "color_temp": 300, "transition": 1})
    assert answers["hall_light"]["state"] == "ON"
    assert all(
        word in answers["bridge/logging"]["message"] for word in ("color_temp", "transition")
    )
    refused = [
        ("hall_lihgt/set", "ON", 'Did you mean "hall_light"?'),
        ("hall_light/set", "{state: ON}", "is not a JSON object"),
        ("hall_light/set", {"state": True}, "takes ON, OFF or TOGGLE"),
        ("hall_light/set", {"state": None}, 'takes ON, OFF or TOGGLE, not "null"'),
        ("hall_light/set", {}, "holds no command"),
        ("trv/set", {"occupied_heating_setpoint": 40}, "from 4 to 35"),
        ("trv/set", {"current_heating_setpoint": 20}, "It takes occupied_heating_setpoint"),
        ("trv/set", {"child_lock": "LOCK"}, "is not simulated"),
        ("pir/set", {"occupancy": True}, "can only be read"),
        ("door/get", {"contact": ""}, "It sleeps"),
    ]
    for topic, payload, reason in refused:
        answers = bench.send(topic, payload)
        assert reason in answers.pop("bridge/logging")["message"]
        assert topic.partition("/")[0] not in answers
    listed = bench.live.finish().summary["ignored_commands"][1:]
    assert [each["topic"] for each in listed] == [f"zigbee2mqtt/{each[0]}" for each in refused]


def test_of_two_keys_that_contradict_each_other_one_is_obeyed_and_one_is_reported():
    bench = Bench(HOME.replace("actuators:", "actuators:\n  fan: {type: fan, room: hall}"))
    for name, payload, wanted, reported in [
        ("hall_light", {"state": "OFF", "brightness_step_onoff": 20}, {"state": "OFF"}, "onoff"),
        (
            "hall_light",
            {"brightness": 10, "brightness_percent": 100},
            {"brightness": 10},
            "percent",
        ),
        ("hall_light", {"brightness": 254, "brightness_percent": 100}, {"brightness": 254}, None),
        (
            "hall_light",
            {"brightness_step": -4, "brightness": 9},
            {"brightness": 250},
            "contradicts",
        ),
        ("hall_light", {"state": "ON", "brightness_step_onoff": -254}, {"state": "ON"}, None),
        ("shade", {"position": 50, "state": "CLOSE"}, {"position": 0}, '"position" contradicts'),
        ("fan", {"level": 0.5, "state": "ON"}, {"level": 0.5}, None),
        ("fan", {"state": "OFF", "level": 0.5}, {"level": 0}, '"level" contradicts'),
        ("fan", {"state": "ON", "level": 0}, {"level": 1}, '"level" contradicts'),
    ]:
        answers = bench.send(f"{name}/set", payload)
        assert answers[name].items() >= wanted.items()
        assert ("bridge/logging" in answers) == bool(reported)
        assert not reported or reported in answers["bridge/logging"]["message"]


def test_a_friendly_name_is_kept_as_it_is_and_lists_an_appliance_beside_its_plug():
    bench = Bench(**{"mqtt.friendly_names": {"kettle": "100% $ tea"}})
    assert bench.send("100% $ tea/set", "ON").keys() >= {"100% $ tea", "plug"}


def test_inputs_bring_their_dialect_or_are_refused():
    bench = Bench(**{"mqtt.friendly_names": {"hall_light": "lamp"}})
    bench.send("lamp/set", {"brightness": 77})
    earlier = bench.live.finish().path
    again = dwellsim.run("home.yaml", inputs=earlier, duration="2s")
    assert rows(again, "signals", "value", port="brightness") == [77]
    for settings_, advice in [
        ({"mqtt.zigbee2mqtt": False}, "Set mqtt.zigbee2mqtt to true"),
        ({"mqtt.zigbee2mqtt_base": "z"}, 'Set mqtt.zigbee2mqtt_base to "zigbee2mqtt"'),
    ]:
        with pytest.raises(dwellsim.InputError, match=advice):
            dwellsim.run("home.yaml", inputs=earlier, duration="2s", settings=settings_)


def test_inputs_of_a_scenario_with_another_name_are_refused():
    with dwellsim.start(write("home.yaml", HOME), duration="2s", out="first") as live:
        live.set("hall_light", "ON")
        live.advance("1s")
    with pytest.raises(dwellsim.InputError, match=r'Set mqtt\.base to "dwellsim/home"'):
        dwellsim.run("home.yaml", inputs="first", duration="2s", settings={"name": "flat"})


def test_a_run_says_which_keys_the_dialect_overrides():
    more = {"mqtt.topic": "x/{sensor}", "mqtt.payload": "value"}
    home = write("home.yaml", HOME)
    run = dwellsim.run(home, link=Mqtt("embedded:0"), settings=ON | more, duration="1s")
    assert any("do not follow mqtt.topic, mqtt.payload." in each for each in run.summary["notes"])


def test_any_payload_is_answered_or_reported():
    bench = Bench()
    keys = "state brightness brightness_step on_time position system_mode occupied_heating_setpoint"
    values = st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3)
    values |= st.sampled_from(["ON", "TOGGLE", "OPEN", "heat", "20", [], {"state": "ON"}])

    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @given(
        st.sampled_from(["hall_light", "trv", "shade", "plug", "door"]),
        st.sampled_from(["set", "get", "set/state"]),
        st.dictionaries(st.sampled_from(keys.split()), values, max_size=3) | values,
    )
    def check(name, verb, payload):
        assert bench.send(f"{name}/{verb}", json.dumps(payload)).keys() & {name, "bridge/logging"}

    check()


def test_a_request_gets_its_transaction_back():
    answers = Bench().send("bridge/request/health_check", {"transaction": 23})
    wanted = {"data": {"healthy": True}, "status": "ok", "transaction": 23}
    assert answers["bridge/response/health_check"] == wanted


def test_a_silent_device_goes_offline_and_a_quiet_one_does_not():
    bench = Bench(**{"sensors.air.faults": [{"type": "dropout", "at": "2h", "lasts": "30h"}]})
    bench.live.advance("40h")
    changes = [each for each in bench.heard if each[1].endswith("/availability")]
    assert [(topic, payload["state"]) for _, topic, payload in changes] == [
        ("air/availability", "offline"),
        ("air/availability", "online"),
    ]
    last = max(time for time, topic, _ in bench.heard if topic == "air" and time < changes[0][0])
    assert changes[0][0] - last == pytest.approx(25 * 3600)


def test_link_quality_and_battery_come_from_the_radio():
    radios = """radios:
  stick: {type: "802.15.4", hub: true, at: [3.5, 0.5]}
  own: {type: "802.15.4", sensors: [air], battery: {capacity: 10, idle: 1}}
"""
    bench = Bench(HOME + radios)
    bench.live.advance("5h")
    time, _, message = [each for each in bench.heard if each[1] == "air"][-1]
    rssi = rows(bench.live.finish(), "packets", "rssi", source="own")[-1]
    assert message["linkquality"] == pytest.approx(min(255, (rssi + 100) * 255 / 64), abs=1)
    assert message["battery"] == pytest.approx(100 - 10 * time / 3600, abs=1)  # 1 mA of 10 mAh


def test_a_device_that_is_installed_later_joins():
    bench = Bench(**{"actuators.trv.installed": "1min"})
    assert "trv" not in bench.devices()
    bench.live.advance("2min")
    assert bench.on("bridge/event")[0]["data"]["friendly_name"] == "trv"
    assert "trv" in bench.devices() and "local_temperature" in bench.on("trv")[0]


@pytest.mark.parametrize(
    ("more", "problem"),
    [
        ({"sensors.air.device": "multi", "sensors.gas.type": "illuminance"}, "has the key"),
        ({"mqtt.friendly_names": {"pri": "x"}}, 'Did you mean "pir"'),
        ({"mqtt.friendly_names": {"pir": "door"}}, "the same friendly name"),
        ({"mqtt.friendly_names": {"pir": "bridge/x"}}, "cannot call a device"),
        ({"mqtt.friendly_names": {"pir": "Hall + Stairs #1"}}, "Stairs #1.: it takes no"),
    ],
)
def test_devices_that_cannot_be_told_apart_are_refused(more, problem):
    with pytest.raises(dwellsim.InputError, match=problem):
        dwellsim.load(write("home.yaml", HOME), settings=ON | more)


def test_an_automation_finds_its_light_on_a_broker_and_the_run_repeats_and_replays(mosquitto):
    def automate(peer, topic, text):
        if topic == "z/7/bridge/devices":
            for device in json.loads(text):
                if any(
                    e["type"] == "light" for e in (device["definition"] or {}).get("exposes", ())
                ):
                    peer.publish(f"z/7/{device['friendly_name']}/set", '{"brightness": 127}')

    broker = mosquitto()
    peer, home = broker.peer("z/#", react=automate), write("home.yaml", HOME)
    more = {"mqtt.zigbee2mqtt_base": "z/{home}", "mqtt.home": 7}
    more["mqtt.friendly_names"] = {"hall_light": "Hall/Ceiling lamp"}
    run = dwellsim.run(
        home, link=Mqtt(broker.url, wait="0.5s"), settings=ON | more, duration="3min"
    )
    until(lambda: len(peer.on("bridge/state")) == 2)
    assert peer.on("bridge/state") == ['{"state":"online"}', '{"state":"offline"}']
    assert json.loads(peer.on("Hall/Ceiling lamp")[-1])["brightness"] == 127
    assert json.loads(peer.on("/multi")[-1])["illuminance"] == pytest.approx(125, abs=1)
    assert same_tables(dwellsim.run(run.path, inputs=run.path), run)

    late = broker.peer("z/#")
    until(lambda: late.on("bridge/state"))
    assert late.on("pir/availability") == ['{"state":"online"}'] and not late.on("/pir")
    dwellsim.replay(run, broker.url)
    until(lambda: len(late.on("bridge/state")) == 3)
    assert late.on("/pir")[-2:] == peer.on("/pir")[-2:] != []


def test_our_own_topics_keep_out_of_the_bridges():
    scenario = dwellsim.load(write("home.yaml", HOME), settings=ON | {"mqtt.base": "zigbee2mqtt"})
    assert scenario.nodes.topics.own("status") == "dwellsim/home/status"
