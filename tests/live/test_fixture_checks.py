"""The fixture's made-up readings and faults, and what it refuses."""

import json
import sys
from contextlib import closing

import pytest
from paho.mqtt import client as paho

import dwellsim
from dwellsim.core.system import join_command
from dwellsim.testing.home import HomeFailure, HomeUnderTest

HALL = {
    "duration": "1h",
    "plan": {"rooms": {"hall": {"rect": [0, 0, 4, 3]}}, "windows": {"window": {"at": [2, 0]}}},
    "sensors": {
        "pir": {"type": "motion", "room": "hall", "product": "hue_motion"},
        "air": {"type": "temperature", "room": "hall"},
        "reed": {"type": "contact", "window": "window"},
    },
    "actuators": {"radiator": {"type": "thermostat", "room": "hall", "setpoint": 19}},
    "mqtt": {"zigbee2mqtt": True, "offline_after": "20min"},
}


@pytest.fixture
def home():
    with closing(HomeUnderTest(HALL)) as home:
        yield home


def listen(home, topic, react=None):
    """Connect a program, and return the list of the payloads that it gets."""
    client, heard = paho.Client(paho.CallbackAPIVersion.VERSION2), []
    clock = dwellsim.ProgramClock(client)
    client.on_connect = lambda *_: (client.subscribe(topic), clock.subscribe())
    client.on_message = lambda _, __, message: (react or heard.append)(json.loads(message.payload))
    home.connect(client)
    return heard


def test_a_made_up_reading_is_in_one_message_only(home):
    heard, contacts = listen(home, "zigbee2mqtt/pir"), listen(home, "zigbee2mqtt/reed")
    home.run("1s")
    heard.clear()
    contacts.clear()
    home.report("pir", True)
    home.report("pir.temperature", "35.5")
    home.report("reed", "open")
    home.run("30min")
    assert heard[0]["occupancy"] and len(heard) > 2
    assert not any(each["occupancy"] for each in heard[1:])
    assert [n for n, each in enumerate(heard) if each["temperature"] == 35.5] == [1]
    assert contacts[0]["contact"] is False


def test_values_that_a_name_never_has_are_refused(home):
    for call, name, value, message in [
        (home.report, "reed", "banana", 'is OPEN or CLOSED, never "banana"'),
        (home.report, "reed", False, 'False stands for OFF, and "reed" is OPEN or CLOSED'),
        (home.report, "air", "hot", 'a number.*never "hot"'),
        (home.report, "air", float("nan"), 'never "nan"'),
        (home.expect, "reed", True, "True stands for ON"),
        (home.expect, "reed", {"is_not": "OPNE"}, 'never "OPNE"'),
        (home.expect, "window", {"is_not": "OPNE"}, 'never "OPNE"'),
        (home.expect, "hall_light", {"is_not": "ONN"}, 'is ON or OFF, never "ONN"'),
        (home.expect, "radiator.mode", {"is_not": "of"}, 'never "of"'),
        (home.expect, "pir", {"below": 50}, "each of those is below 50"),
        (home.expect, "air", "hot", 'never "hot"'),
        (home.fail, "hall_light", "dropout", "an actuator with no sensor"),
    ]:
        with pytest.raises(dwellsim.InputError, match=message):
            call(name, value)
    with pytest.raises(dwellsim.InputError, match='Did you mean "zigbee2mqtt"'):
        HomeUnderTest(HALL, zigbee=True)
    with pytest.raises(dwellsim.InputError, match='cannot start "no-such-program"'):
        home.launch("no-such-program --now")


def test_a_devices_keys_are_names_and_the_whole_duration_can_be_run(home):
    listen(home, "zigbee2mqtt/pir")
    home.expect("radiator.setpoint", 19)
    home.expect("hall_light", False)
    with pytest.raises(dwellsim.InputError, match="Call launch before anything else"):
        home.launch("late.py")
    home.run("1h")
    assert home.value("pir.illuminance") == home.value("pir_illuminance") is not None


def test_a_failed_device_goes_offline_and_a_run_past_the_end_fails(home):
    of_pir, of_radiator = (listen(home, f"+/{name}/availability") for name in ("pir", "radiator"))
    home.run("1min")
    home.fail("pir")
    home.fail("radiator")
    with pytest.raises(HomeFailure, match="ended at 01:00:00, before 3h had passed"):
        home.run("3h")
    assert of_pir[-1] == of_radiator[-1] == {"state": "offline"}


def test_an_error_in_a_clients_callback_fails_the_test_with_its_traceback(home):
    listen(home, "zigbee2mqtt/pir", lambda state: 1 / (not state["occupancy"]))
    home.report("pir", "ON")
    with pytest.raises(HomeFailure, match=r"(?s)client raised ZeroDivisionError.*in <lambda>"):
        home.run("1s")


def test_a_command_in_one_text_is_split_into_words(home):
    assert home.launch(join_command([sys.executable, "-c", "raise SystemExit(3)"])).wait() == 3
