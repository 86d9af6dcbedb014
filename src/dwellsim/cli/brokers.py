"""The options for an MQTT broker, declared once for all the commands that take them."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, get_args

from typer import Option

from dwellsim.cli.options import tell
from dwellsim.core.errors import InputError

if TYPE_CHECKING:
    from dwellsim.live.link import Mqtt

URL_HELP = "A broker, as mqtt://, mqtts://, ws:// or wss://[USER@]HOST[:PORT]; or embedded[:PORT]."
#: These stand in for keys of the scenario's `mqtt`. All the others belong to the link.
_OF_THE_SCENARIO = ("qos", "retain", "activities", "topic", "payload")


class CredentialFlags(TypedDict, total=False):
    password_file: Annotated[
        Path | None,
        Option(metavar="FILE", help="Holds the password; or set DWELLSIM_MQTT_PASSWORD."),
    ]
    ca_file: Annotated[
        Path | None,
        Option(metavar="FILE", help="The authority that signed the broker's certificate."),
    ]
    cert_file: Annotated[Path | None, Option(metavar="FILE", help="A client certificate.")]
    key_file: Annotated[
        Path | None, Option(metavar="FILE", help="Its key, if that is a file apart.")
    ]


class ConnectionFlags(CredentialFlags, total=False):
    version: Annotated[
        str | None,
        Option(
            "--mqtt-version", metavar="V", help="3.1.1 or 5; by default 5 if the broker has it."
        ),
    ]
    max_rate: Annotated[
        float | None,
        Option(
            metavar="N",
            help="The most messages a second; 0 is no limit. By default 200 on an outside "
            "broker, unless you give --speed.",
        ),
    ]


class PublishingFlags(ConnectionFlags, total=False):
    qos: Annotated[int | None, Option(metavar="N", help="0, 1 (the default) or 2.")]
    retain: Annotated[
        bool | None,
        Option("--retain/--no-retain", help="Whether the broker keeps each sensor's last reading."),
    ]
    activities: Annotated[
        bool | None,
        Option("--activities/--no-activities", help="Whether activities are published."),
    ]
    topic: Annotated[
        str | None, Option(metavar="TEMPLATE", help="Of readings, such as home/{room}/{sensor}.")
    ]
    payload: Annotated[
        str | None, Option(metavar="FORM", help="Of readings: json, value, linac or a template.")
    ]
    client_per_sensor: Annotated[
        bool, Option("--client-per-sensor", help="Each sensor has a connection of its own.")
    ]
    home_assistant: Annotated[
        bool, Option("--home-assistant", help="Make the home appear there. Sets --speed 1 if none.")
    ]
    forget: Annotated[
        bool, Option("--forget", help="At the end, clear all that was retained, entities too.")
    ]
    wait: Annotated[
        str | None, Option(metavar="DURATION", help="Connect, then wait this long for subscribers.")
    ]


def spelled_out(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so it is shown each key of a last `**broker: Unpack[…]`."""
    *own, last = inspect.signature(command).parameters.values()
    (group,) = get_args(last.annotation)
    more = [
        inspect.Parameter(
            name,
            last.KEYWORD_ONLY,
            default=False if bool in get_args(kind) else None,
            annotation=kind,
        )
        for name, kind in group.__annotations__.items()
    ]

    @wraps(command)
    def shown(**options: Any) -> None:
        values = [(each, options.pop(each.name)) for each in more]
        broker = {each.name: value for each, value in values if value is not each.default}
        command(**options, **broker)

    vars(shown)["__signature__"] = inspect.Signature([*own, *more])
    shown.__annotations__ = {each.name: each.annotation for each in (*own, *more)}
    return shown


def link_to(url: str, broker: Mapping[str, Any]) -> "Mqtt":
    from dwellsim.live.link import Mqtt

    return Mqtt(url, notify=tell, **{k: v for k, v in broker.items() if k not in _OF_THE_SCENARIO})


def link_if_any(url: str | None, broker: Mapping[str, Any]) -> "Mqtt | None":
    if url is not None:
        return link_to(url, broker)
    for key in broker:
        flag = "mqtt-version" if key == "version" else key.replace("_", "-")
        raise InputError.at(f"--{flag}", "this needs a broker. Add --mqtt URL or --mqtt embedded.")
    return None


def scenario_keys(broker: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in broker.items() if key in _OF_THE_SCENARIO}
