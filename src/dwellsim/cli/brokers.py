"""The flags for an MQTT broker, which the terminal gathers into a `dwellsim.Mqtt` and settings."""

import dwellsim
from dwellsim.cli.arguments import Given, switch
from dwellsim.cli.wording import print_aside
from dwellsim.core.errors import InputError
from dwellsim.core.options import MQTT_KEYS, mark
from dwellsim.options.kinds import OptionKind
from dwellsim.options.model import OptionField
from dwellsim.options.running import BrokerOptions

_LINK = {name: field for name, field in BrokerOptions.fields().items() if name != "url"}
CREDENTIAL_FLAGS = [_LINK[name] for name in ("password_file", "ca_file", "cert_file", "key_file")]
CONNECTION_FLAGS = [*CREDENTIAL_FLAGS, _LINK["version"], _LINK["max_rate"]]
PUBLISHING_FLAGS = [
    *_LINK.values(),
    # These are short for keys of the scenario's `mqtt`, whose spec checks them.
    OptionField("qos", OptionKind("0, 1 (the default) or 2.", "N", typed_as=int), None),
    switch("retain", "Whether the broker keeps each sensor's last reading.", None),
    switch("zigbee2mqtt", "Use Zigbee2MQTT's topics and payloads.", None),
    switch("activities", "Whether activities are published.", None),
    OptionField(
        "topic", OptionKind("The readings' topic, such as home/{room}/{sensor}.", "TEMPLATE"), None
    ),
    OptionField(
        "payload", OptionKind("The readings' form: json, value, linac or a template.", "FORM"), None
    ),
]


def gather_link(given: Given, name: str) -> None:
    """Replace the URL under `name`, and the flags that go with it, by one `Mqtt`."""
    if name in given:
        flags = {key: given.pop(key) for key in _LINK if key in given}
        given[name] = dwellsim.Mqtt(given[name], notify=print_aside, **flags)
        return
    needs_no_broker = ("outside", "zigbee2mqtt") if "inputs" in given else ("outside",)
    for key in given:
        if key in _LINK or (key in MQTT_KEYS and key not in needs_no_broker):
            message = "this needs a broker. Add --mqtt URL or --mqtt embedded."
            raise InputError.at(mark(key), message)


def take_scenario_keys(given: Given) -> dict[str, object]:
    """Remove the flags that are short for keys of the scenario's `mqtt`, and return them."""
    return {key: given.pop(key) for key in MQTT_KEYS if key in given}


def default_to_real_time(given: Given) -> None:
    """For a run that someone outside watches or answers, who could not follow it at full speed."""
    if "speed" not in given:
        given["speed"] = 1
        if "link" in given:
            given["link"] = given["link"].limited_at_any_speed()
