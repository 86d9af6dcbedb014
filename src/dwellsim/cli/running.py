"""The commands that run something: in the simulator, onto a broker, or on a board."""

import json
import sys

from typer import Exit

import dwellsim
from dwellsim.cli import brokers, copies
from dwellsim.cli.arguments import Given, command, switch
from dwellsim.cli.opening import opened_run
from dwellsim.cli.wording import print_aside
from dwellsim.core.options import mark
from dwellsim.options.kinds import ListKind, TextKind
from dwellsim.options.model import OptionField
from dwellsim.options.running import DeployOptions, ReplayOptions, RunOptions

_RUN_FLAGS = [
    switch("as_json", "Print the summary as JSON."),
    switch("ns3", "Let ns-3 carry the Wi-Fi and 802.15.4."),
    OptionField("outside", ListKind(TextKind("A real node stands in for this one.", "NODE")), None),
]


@command(RunOptions, extra=[*_RUN_FLAGS, *brokers.PUBLISHING_FLAGS, *copies.FLAGS])
def run(given: Given) -> None:
    """With --http, --home-assistant or --outside it runs in real time, unless you give --speed."""
    from dwellsim.cli.progress import progress_bar
    from dwellsim.cli.summaries import print_run
    from dwellsim.engine.running import Interrupted

    as_json = given.pop("as_json", False)
    copies.check_flags(given)
    _gather_run_flags(given)
    if "copies" in given:
        copies.run_copies(given, as_json)
        return
    ending: Interrupted | dwellsim.ExpectationError | None = None
    try:
        with progress_bar() as on_progress:
            result = dwellsim.run(**given, on_progress=on_progress)
    except (Interrupted, dwellsim.ExpectationError) as stopped:
        result, ending = stopped.run, stopped
    if as_json:
        print(json.dumps({"path": str(result.path)} | result.info, indent=2))
    else:
        print_run(result)
    if isinstance(ending, Interrupted):
        raise Exit(128 + ending.cause)
    if ending:
        sys.stdout.flush()
        raise ending


def _gather_run_flags(given: Given) -> None:
    """Turn the flags that only the terminal has into the arguments of `dwellsim.run`."""
    from dwellsim.scenario.parameters import Flag

    brokers.gather_link(given, "link")
    link = given.get("link")
    if "http" in given or (link and (link.home_assistant or "outside" in given)):
        brokers.default_to_real_time(given)
    for key, value in brokers.take_scenario_keys(given).items():
        given.setdefault("settings", {})[f"mqtt.{key}"] = Flag(mark(key), value)
    if given.pop("ns3", False):
        given.setdefault("cosim", {}).setdefault("radio", []).insert(0, "ns3")
    if "http" in given:
        given["http"] = dwellsim.Http(
            given["http"], lambda address: print_aside(f"Serving the web of things at {address}")
        )


@command(ReplayOptions, without=["settings"], extra=brokers.PUBLISHING_FLAGS)
def replay(given: Given) -> None:
    """With --home-assistant it runs in real time, unless you give --speed."""
    brokers.gather_link(given, "link")
    if given["link"].home_assistant:
        brokers.default_to_real_time(given)
    settings = brokers.take_scenario_keys(given)
    summary = dwellsim.replay(opened_run(given.pop("run")), settings=settings, **given)
    print(f"Sent {summary['sent']:,} messages to {summary['broker']}")
    for note in summary["notes"]:
        print(note)


@command(DeployOptions, arguments=2, extra=brokers.CREDENTIAL_FLAGS)
def deploy(given: Given) -> None:
    from dwellsim.cli.summaries import print_deployed

    given.setdefault("mqtt", DeployOptions.mqtt)
    brokers.gather_link(given, "mqtt")
    print_deployed(*dwellsim.deploy(**given), "wifi" in given, given.get("copy"))
