"""The commands that run something: in the simulator, onto a broker, or on a board."""

import json
import sys
from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Exit, Option

import dwellsim
from dwellsim.cli import brokers, options
from dwellsim.core.errors import InputError, at_option
from dwellsim.core.extras import require
from dwellsim.core.units import SECOND

_COSIM_FORM = 'NAME=WHERE, as in --cosim "gas=python gas.py".'


@brokers.spelled_out
def run(
    scenario: options.ScenarioArgument,
    script: options.Script = None,
    seed: options.Seed = None,
    duration: Annotated[
        str | None, Option("--for", metavar="DURATION", help="How long, such as 90min or 30d.")
    ] = None,
    settings: options.Settings = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The new run folder; by default runs/NAME-N.")
    ] = None,
    speed: options.Speed = None,
    plugins: options.Plugins = None,
    as_json: Annotated[bool, Option("--json", help="Print the summary as JSON.")] = False,
    mqtt: Annotated[str | None, Option(metavar="URL", help=brokers.URL_HELP)] = None,
    outside: Annotated[
        list[str] | None,
        Option(metavar="NODE", help="A real one stands in for this node. Sets --speed 1 if none."),
    ] = None,
    inputs: Annotated[
        Path | None, Option(metavar="RUN", help="Feed in the messages that this run got by MQTT.")
    ] = None,
    http: Annotated[
        int | None,
        Option(metavar="PORT", help="Serve it as a Web of Things. Sets --speed 1 if none."),
    ] = None,
    cosim: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=WHERE",
            help="An outside simulator's command, or tcp://HOST:PORT. Given again, a spare.",
        ),
    ] = None,
    cosim_timeout: Annotated[
        str, Option(metavar="DURATION", help="How long one may take to answer; by default 60s.")
    ] = "60s",
    ns3: Annotated[bool, Option("--ns3", help="Let ns-3 carry the Wi-Fi and 802.15.4.")] = False,
    **broker: Unpack[brokers.PublishingFlags],
) -> None:
    """Run a scenario into a run folder."""
    from dwellsim.cli.progress import progress_bar
    from dwellsim.cli.summaries import print_run
    from dwellsim.core.specs import parse_duration
    from dwellsim.engine import running
    from dwellsim.engine.expectations import ExpectationError
    from dwellsim.scenario.parameters import Flag

    link = brokers.link_if_any(mqtt, broker)
    keys = brokers.scenario_keys(broker) | options.given(outside=outside)
    flags = {f"mqtt.{key}": Flag(f"--{key}", value) for key, value in keys.items()}
    if speed is None and (http is not None or (link and (link.home_assistant or outside))):
        speed, link = 1, link and link.limited_at_any_speed()
    places: dict[str, list[str]] = {"radio": ["ns3"]} if ns3 else {}
    for name, where in options.pairs("--cosim", cosim, _COSIM_FORM):
        places.setdefault(name, []).append(where)
    with at_option("--cosim-timeout"):
        timeout_s = parse_duration(cosim_timeout, bare_unit="s") / SECOND
    ending: running.Interrupted | ExpectationError | None = None
    try:
        with progress_bar() as on_progress:
            result = running.run(
                scenario,
                seed=seed,
                duration=duration,
                script=script,
                settings=options.settings(settings) | flags,
                plugins=plugins or (),
                out=out,
                speed=speed,
                link=link,
                http=None if http is None else dwellsim.Http(http, _announce_server),
                inputs=inputs,
                cosim=places,
                cosim_timeout_s=timeout_s,
                on_progress=on_progress,
            )
    except (running.Interrupted, ExpectationError) as stopped:
        result, ending = stopped.run, stopped
    if as_json:
        print(json.dumps({"path": str(result.path)} | result.info, indent=2))
    else:
        print_run(result)
    if isinstance(ending, running.Interrupted):
        raise Exit(128 + ending.cause)
    if ending:
        sys.stdout.flush()
        raise ending


@brokers.spelled_out
def replay(
    folder: options.RunArgument,
    mqtt: Annotated[str, Option(metavar="URL", help=brokers.URL_HELP)],
    speed: options.Speed = None,
    **broker: Unpack[brokers.PublishingFlags],
) -> None:
    """Publish a stored run's readings, activities and events of things to a broker."""
    from dwellsim.live import replaying

    link, keys = brokers.link_to(mqtt, broker), brokers.scenario_keys(broker)
    if speed is None and link.home_assistant:
        speed, link = 1, link.limited_at_any_speed()
    summary = replaying.replay(options.opened(folder), link, speed=speed, settings=keys)
    print(f"Sent {summary['sent']:,} messages to {summary['broker']}")
    for note in summary["notes"]:
        print(note)


@brokers.spelled_out
def deploy(
    scenario: options.ScenarioArgument,
    node: Annotated[str, Argument(metavar="NODE", help="One of its nodes.")],
    out: Annotated[Path, Option(metavar="DIR", help="The new folder.")],
    mqtt: Annotated[
        str, Option(metavar="URL", help="The broker, as mqtt:// or mqtts://[USER@]HOST[:PORT].")
    ] = "mqtt://127.0.0.1",
    wifi: Annotated[
        str | None,
        Option(metavar="NAME", help="The network to join, with DWELLSIM_WIFI_PASSWORD."),
    ] = None,
    copy: Annotated[
        str | None,
        Option(metavar="PORT", help="Copy with mpremote to the board on this port, or `auto`."),
    ] = None,
    seed: options.Seed = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    **broker: Unpack[brokers.CredentialFlags],
) -> None:
    """Write one node's files for MicroPython on an ESP32."""
    from dwellsim.cli.summaries import print_deployed
    from dwellsim.live import deploying

    if mqtt.casefold().startswith("embedded"):
        raise InputError.at("--mqtt", "a node needs the broker's address, as in mqtt://HOST:PORT.")
    access = brokers.link_to(mqtt, broker).access()
    if copy is not None and wifi is None:
        raise InputError.at("--copy", "a board needs a network to join. Add --wifi NAME.")
    if copy is not None:
        require("board", "--copy")  # before the folder is written, or a second try would be refused
    if wifi is not None and access.address.host in ("127.0.0.1", "localhost", "::1"):
        raise InputError.at(
            "--mqtt", "give the broker's address on the network that a board joins."
        )
    loaded = dwellsim.load(scenario, settings=options.settings(settings), plugins=plugins or ())
    folder = deploying.deploy(loaded, node, out, access, wifi, seed)
    if copy is not None:
        deploying.copy_to_board(folder, copy)
    print_deployed(folder, loaded.equipment.nodes[node].pins, wifi is not None, copy)


def _announce_server(address: str) -> None:
    options.tell(f"Serving the web of things at {address}")
