"""The list of commands. Each parses its options, calls its function in `dwellsim`, and prints.

A command's module and options load only when it is chosen, so that `--help` answers at once.
"""

from importlib import import_module
from typing import Annotated, Any

from typer import Exit, Option, Typer
from typer.core import TyperGroup
from typer.main import get_command

import dwellsim

#: By name: the command's function in this package, and what it does.
COMMANDS = {
    "run": ("running.run", "Run a scenario into a run folder."),
    "check": ("scenarios.check", "Check a scenario and its scripts, and draw its plan."),
    "new": ("scenarios.new", "Start a scenario of your own: an example, or a random home."),
    "examples": ("scenarios.examples", "List the bundled examples."),
    "import": (
        "scenarios.import_",
        "Convert another tool's plan or feed to a scenario, or logs to a run folder.",
    ),
    "query": (
        "results.query",
        "Ask SQL of a run, batch or corpus: a table on a terminal, CSV when piped.",
    ),
    "export": ("results.export", "Write a run, batch or corpus in another tool's format."),
    "report": ("results.report", "Draw a run, batch or corpus on one HTML page."),
    "schema": ("scenarios.schema", "Print the JSON Schema of the scenario file, for editors."),
    "serve": ("scenarios.serve", "Open the studio, and serve the REST API."),
    "batch": (
        "studies.batch",
        "Run many seeds and parameter values, on all cores or on a Dask cluster.",
    ),
    "homes": (
        "studies.homes",
        "Generate and simulate many different homes, on all cores or on a Dask cluster.",
    ),
    "replay": (
        "running.replay",
        "Publish a stored run's readings, activities and events of things to a broker.",
    ),
    "deploy": ("running.deploy", "Write one node's files for MicroPython on an ESP32."),
    "compare": ("real_logs.compare", "Measure how alike two runs or logs are."),
    "episode": (
        "real_logs.episode",
        "Write a scenario whose residents act out a stretch of a log.",
    ),
    "collection": ("searching.collection", "Write a run's entities as a tree of XML documents."),
    "topics": (
        "searching.topics",
        "Write topics, judgements and a corpus for one moment of a run.",
    ),
    "score": ("searching.score", "Score a search engine's ranking."),
    "learn": ("real_logs.learn", "Write a scenario whose people live as those in a log did."),
    "place": ("studies.place", "Propose where motion sensors, access points and routers go."),
    "forecast": (
        "studies.forecast",
        "Foresee a scenario's patterns from sensor readings: live, replayed or simulated.",
    ),
}
_STYLE: dict[str, Any] = {
    "add_completion": False,
    "pretty_exceptions_enable": False,
    "rich_markup_mode": None,
}


def load_command(name: str) -> Any:
    """The whole command, with its arguments and flags."""
    path, summary = COMMANDS[name]
    module, attribute = path.split(".")
    function = getattr(import_module(f"dwellsim.cli.{module}"), attribute)
    alone = Typer(**_STYLE)
    alone.command(name, help=f"{summary}\n\n{function.__doc__ or ''}".strip())(function)
    return get_command(alone)


class _LazyGroup(TyperGroup):
    """Lists the commands by their summaries, and loads the one that is chosen."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, listed, rest = super().resolve_command(ctx, args)
        return name, load_command(name) if name else listed, rest


app = Typer(
    help="Simulate people, sensors and devices in a building. Try: dwellsim run apartment",
    no_args_is_help=True,
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    **_STYLE,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"dwellsim {dwellsim.__version__}")
        raise Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


for _name, (_, _summary) in COMMANDS.items():
    app.command(_name, help=_summary)(lambda: None)
