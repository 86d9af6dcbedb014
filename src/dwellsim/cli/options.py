"""The arguments and options that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import dwellsim
from dwellsim.errors import InputError
from dwellsim.units import SECOND

if TYPE_CHECKING:
    from dwellsim.live.link import Mqtt

ScenarioArgument = Annotated[
    str,
    Argument(metavar="SCENARIO", help="A scenario file or folder, an example, or a Linac plan."),
]
RunArgument = Annotated[Path, Argument(metavar="RUN", help="A run folder.")]
Script = Annotated[
    Path | None, Option(metavar="FILE", help="An AIL script, in place of the scenario's own.")
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Set a parameter, or any value by its dotted path."),
]
Plugins = Annotated[
    list[Path] | None,
    Option(
        "--plugin",
        metavar="FILE.py",
        help="Run this file for more kinds of sensor, model or simulator.",
    ),
]
Seed = Annotated[int | None, Option(metavar="N", help="Of all random draws.")]
Speed = Annotated[
    float | None, Option(metavar="X", help="Pace the run: 1 is real time, 60 a minute a second.")
]

URL_HELP = "A broker, as mqtt://, mqtts://, ws:// or wss://[USER@]HOST[:PORT]; or embedded[:PORT]."
Version = Annotated[
    str | None, Option("--mqtt-version", metavar="V", help="3.1.1 (the default) or 5.")
]
Qos = Annotated[int | None, Option(metavar="N", help="0, 1 (the default) or 2.")]
Retain = Annotated[bool, Option("--retain", help="The broker keeps each sensor's last reading.")]
Topic = Annotated[
    str | None, Option(metavar="TEMPLATE", help="Of readings, such as home/{room}/{sensor}.")
]
Payload = Annotated[
    str | None, Option(metavar="FORM", help="Of readings: json, value, linac or a template.")
]
PasswordFile = Annotated[
    Path | None, Option(metavar="FILE", help="Holds the password; or set DWELLSIM_MQTT_PASSWORD.")
]
CaFile = Annotated[
    Path | None, Option(metavar="FILE", help="The authority that signed the broker's certificate.")
]
CertFile = Annotated[Path | None, Option(metavar="FILE", help="A client certificate.")]
KeyFile = Annotated[Path | None, Option(metavar="FILE", help="Its key, if that is a file apart.")]
ClientPerSensor = Annotated[
    bool, Option("--client-per-sensor", help="Each sensor has a connection of its own.")
]
HomeAssistant = Annotated[
    bool, Option("--home-assistant", help="Make the home appear there. Sets --speed 1 if none.")
]
Forget = Annotated[
    bool, Option("--forget", help="At the end, clear all that was retained, entities too.")
]
Wait = Annotated[
    str | None, Option(metavar="DURATION", help="Connect, then wait this long for subscribers.")
]


def opened(folder: Path) -> "dwellsim.Run":
    run = dwellsim.open_run(folder)
    if caveat := run.caveat():
        print(f"{folder}: {caveat}", file=sys.stderr)
    return run


def pairs(settings: list[str] | None) -> dict[str, object]:
    found: dict[str, object] = {}
    for setting in settings or []:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError.at(f"--set {setting}", "write KEY=VALUE, such as --set pace=1.2")
        found[key.strip()] = value.strip()
    return found


def places(given: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for entry in given:
        name, equals, where = entry.partition("=")
        if not equals:
            raise InputError.at("--cosim", 'write NAME=WHERE, as in --cosim "gas=python gas.py".')
        found.setdefault(name.strip(), []).append(where.strip())
    return found


def seconds(option: str, duration: str) -> float:
    from dwellsim.specs import parse_duration

    try:
        return parse_duration(duration, bare_unit="s") / SECOND
    except ValueError as error:
        raise InputError.at(option, str(error)) from None


def given(**options: Any) -> dict[str, Any]:
    return {
        key: value for key, value in options.items() if value is not None and value is not False
    }


def link_to(url: str, **options: Any) -> "Mqtt":
    from dwellsim.live.link import Mqtt

    return Mqtt(url, notify=lambda line: print(line, file=sys.stderr), **given(**options))


def announce_server(address: str) -> None:
    print(f"Serving the web of things at {address}", file=sys.stderr)
