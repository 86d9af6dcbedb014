"""How sensors appear in Home Assistant. The expected classes and units are from its own tables."""

import json

import pytest

import dwellsim
from dwellsim import Mqtt
from dwellsim.live.home_assistant import Discovery
from dwellsim.live.replaying import replay
from dwellsim.messages import Reading
from dwellsim.world.mqtt_topics import MqttTopics
from tests.homes import write

PLAN = {
    "rooms": {"r": {"rect": [0, 0, 6, 4]}},
    "doors": {"front": {"at": [0, 2]}},
    "objects": {"stove": {"rect": [4, 0, 1, 1], "water": 5}},
}
ON_THE_STOVE = ("pressure", "item", "switch", "power", "water", "television", "faucet", "toilet")
IN_THE_ROOM = ("motion", "light", "temperature", "humidity", "co2", "illuminance", "counter")
IN_THE_ROOM += ("smoke", "presence", "proximity", "floor")
SENSORS = (
    {kind: {"type": kind, "object": "stove"} for kind in ON_THE_STOVE}
    | {kind: {"type": kind, "room": "r"} for kind in IN_THE_ROOM}
    | {"contact": {"type": "contact", "door": "front"}, "floor_global": {"type": "floor_global"}}
    | {"wearable": {"type": "wearable", "wearer": "ada"}}
)
NUMBER = "measurement"
EXPECTED = {
    "motion/motion": ("binary_sensor", "motion", None, None),
    "pressure/pressure": ("binary_sensor", "occupancy", None, None),
    "contact/contact": ("binary_sensor", "opening", None, None),
    "item/item": ("binary_sensor", "moving", None, None),
    "switch/switch": ("binary_sensor", "power", None, None),
    "light/light": ("binary_sensor", "light", None, None),
    "wearable/alarm": ("binary_sensor", "safety", None, None),
    "smoke/smoke": ("binary_sensor", "smoke", None, None),
    "presence/triggered": ("binary_sensor", "occupancy", None, None),
    "proximity/triggered": ("binary_sensor", "occupancy", None, None),
    "television/power": ("binary_sensor", "power", None, None),
    "power/power": ("sensor", "power", "W", NUMBER),
    "water/flow": ("sensor", "volume_flow_rate", "L/min", NUMBER),
    "temperature/temperature": ("sensor", "temperature", "°C", NUMBER),
    "humidity/humidity": ("sensor", "humidity", "%", NUMBER),
    "co2/co2": ("sensor", "carbon_dioxide", "ppm", NUMBER),
    "illuminance/illuminance": ("sensor", "illuminance", "lx", NUMBER),
    "counter/people": ("sensor", None, "people", NUMBER),
    "proximity/proximity": ("sensor", None, "tiles", NUMBER),
    "faucet/water_output": ("sensor", "volume_flow_rate", "L/s", NUMBER),
    "faucet/consumed_water": ("sensor", "water", "L", "total_increasing"),
    "toilet/consumed_water": ("sensor", "water", "L", "total_increasing"),
    "toilet/flush_amount": ("sensor", "volume", "L", None),
    "television/volume": ("sensor", None, None, NUMBER),
    "television/channel": ("sensor", None, None, None),
    "floor/pressurePosition": ("sensor", None, None, None),
    "floor_global/pressurePositions": ("sensor", None, None, None),
}
TOPICS = MqttTopics.of("home", "base", "")


def every_sensor():
    send = [{"at": "1s", "topic": "{base}/sensors/smoke/set", "payload": "SMOKE"}]
    people = {"ada": {"at": [2, 2], "script": "wait(2);"}}
    scenario = {"plan": PLAN, "sensors": SENSORS, "people": people, "mqtt": {"send": send}}
    return write("home.json", scenario)


def entities(messages):
    found = {}
    for topic, text in messages:
        config = json.loads(text) if topic.endswith("/config") else {}
        if "/states/" in config.get("state_topic", ""):
            keys = "device_class", "unit_of_measurement", "state_class"
            name = config["state_topic"].partition("/states/")[2]
            found[name] = (topic.split("/")[1], *map(config.get, keys))
    return found


def test_each_type_of_sensor_has_its_component_class_and_unit_live_and_in_a_replay(mosquitto):
    live, again = mosquitto(), mosquitto()
    peers = [live.peer(), again.peer()]
    run = dwellsim.run(every_sensor(), link=Mqtt(live.url, home_assistant=True))
    replay(run, Mqtt(again.url, home_assistant=True))
    for peer in peers:
        assert entities(peer.until_offline().messages) == EXPECTED
        assert peer.on("states/smoke/smoke") == ["OFF", "ON"]
        assert peer.on("states/television/power") == ["OFF"]


def test_a_fleets_sensors_have_the_units_that_the_scenario_gives(mosquitto):
    broker = mosquitto()
    peer = broker.peer("homeassistant/#", "+/+/status")
    link = Mqtt(broker.url, home_assistant=True, max_rate=0)
    dwellsim.run("ekobus", link=link, duration="1s")
    found = entities(peer.until_offline().messages).items()
    assert {(name.partition("/")[2], *rest[1:]) for name, rest in found} >= {
        ("co", "carbon_monoxide", "mg/m³", NUMBER),
        ("no2", "nitrogen_dioxide", "µg/m³", NUMBER),
        ("temperature", "temperature", "°C", NUMBER),
        ("latitude", None, "°", NUMBER),
    }


def described(quantity, description, states=(), **more):
    about = {"type": "own", "room": None, "commands": [], "states": states} | more
    about |= {"properties": {quantity: description}, "initial": {quantity: None}}
    return Discovery({"sensors": {"s": about}, "actuators": {}}, TOPICS, False)


@pytest.mark.parametrize(
    ("quantity", "description", "more", "expected"),
    [
        ("temperature", "°F, outdoors", {}, ("sensor", "temperature", "°F", NUMBER)),
        ("temperature", "HOT or COLD", {}, ("sensor", None, None, None)),
        ("crowded", "YES or NO", {}, ("binary_sensor", None, None, None)),
        ("power", "", {"unit": "kW"}, ("sensor", "power", "kW", NUMBER)),
        ("co2", "", {"unit": "%"}, ("sensor", None, "%", NUMBER)),
        ("temperature", "", {"unit": None}, ("sensor", None, None, NUMBER)),
        ("rssi", "dBm, of the radio", {}, ("sensor", "signal_strength", "dBm", NUMBER)),
    ],
)
def test_a_unit_is_never_guessed_from_the_name_of_a_property(quantity, description, more, expected):
    configs = described(quantity, description, **more).configs
    assert list(entities(configs.items()).values()) == [expected]


@pytest.mark.parametrize(
    ("description", "states", "value"),
    [("", ["OFF", "ON"], "unavailable"), ("°C", [], float("nan")), ("°C", [], "unknown")],
)
def test_a_value_that_is_no_state_or_number_is_unknown(description, states, value):
    reading = Reading(0, "s", 0, {"p": value}, None, 0)
    assert [text for _, text, _ in described("p", description, states).states_of(reading)] == [
        "None"
    ]
