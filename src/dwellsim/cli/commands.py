"""The commands: each parses, calls and prints.

Each imports what it needs when it is called, so that `--help` answers at once.
"""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import dwellsim
from dwellsim.errors import InputError

app = Typer(
    help="Simulate people and sensors in a building. Try: dwellsim run apartment",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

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
    Option("--plugin", metavar="FILE.py", help="Run this file to get more kinds of sensor."),
]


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


@app.command()
def run(
    scenario: ScenarioArgument,
    script: Script = None,
    seed: Annotated[int | None, Option(metavar="N", help="Of all random draws.")] = None,
    duration: Annotated[
        str | None, Option("--for", metavar="DURATION", help="How long, such as 90min or 30d.")
    ] = None,
    settings: Settings = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The new run folder; by default runs/NAME-N.")
    ] = None,
    speed: Annotated[
        float | None,
        Option(metavar="X", help="Pace the run: 1 is real time, 60 a minute a second."),
    ] = None,
    plugins: Plugins = None,
    as_json: Annotated[bool, Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Run a scenario into a run folder."""
    from dwellsim.cli.progress import progress_bar
    from dwellsim.cli.summaries import print_run
    from dwellsim.runs import running

    interruption = None
    try:
        with progress_bar() as on_progress:
            result = running.run(
                scenario,
                seed=seed,
                duration=duration,
                script=script,
                settings=_pairs(settings),
                plugins=plugins or (),
                out=out,
                speed=speed,
                on_progress=on_progress,
            )
    except running.Interrupted as stopped:
        result, interruption = stopped.run, stopped.cause
    if as_json:
        print(json.dumps({"path": str(result.path)} | result.info, indent=2))
    else:
        print_run(result)
    if interruption:
        raise Exit(128 + interruption)


@app.command()
def check(
    scenario: ScenarioArgument,
    script: Script = None,
    settings: Settings = None,
    plugins: Plugins = None,
    picture: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the plan in this .png, .svg or .pdf too.")
    ] = None,
) -> None:
    """Check a scenario and its scripts, and draw its plan."""
    from dwellsim.cli.progress import progress_bar
    from dwellsim.cli.summaries import print_scenario

    with progress_bar():
        loaded = dwellsim.load(
            scenario, script=script, settings=_pairs(settings), plugins=plugins or ()
        )
    if picture:
        from dwellsim.export.plan_picture import save_plan_picture

        save_plan_picture(loaded, picture)
    print_scenario(loaded, picture)


@app.command()
def new(
    example: Annotated[str, Argument(metavar="[EXAMPLE]", help="The example to copy.")] = "starter",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to put it; by default a folder of its name.")
    ] = None,
) -> None:
    """Start a scenario of your own from an example."""
    from dwellsim.cli.summaries import print_written
    from dwellsim.scenario.importing import copy_example

    print_written(copy_example(example, out or Path(example)))


@app.command()
def examples() -> None:
    """List the bundled examples."""
    from dwellsim.cli.summaries import print_examples

    print_examples()


@app.command("import")
def import_(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Linac's floor plan, script and settings.")
    ],
    out: Annotated[Path, Option(metavar="PATH", help="The new .yaml file, or a folder for it.")],
    plugins: Plugins = None,
) -> None:
    """Convert Linac's files to a scenario."""
    from dwellsim.cli.progress import progress_bar
    from dwellsim.cli.summaries import print_written
    from dwellsim.scenario.importing import import_files

    with progress_bar():
        written = import_files(files, out, plugins or ())
    print_written(written)


@app.command()
def query(
    folder: RunArgument,
    sql: Annotated[str, Argument(metavar="SQL", help="DuckDB SQL over readings, positions, ...")],
) -> None:
    """Ask SQL of a run: a table on a terminal, CSV when piped."""
    from dwellsim.cli.answers import print_answer
    from dwellsim.runs.queries import connected

    with connected(_opened(folder)) as database:
        if (answer := database.sql(sql)) is not None:
            print_answer(answer)


@app.command()
def export(
    folder: RunArgument,
    format: Annotated[
        str, Option(metavar="F", help="csv, windows, casas, xes, ocel, jsonl or linac.")
    ],
    out: Annotated[Path, Option(metavar="PATH", help="The new file.")],
    window: Annotated[
        str | None, Option(metavar="DURATION", help="For windows: their length; by default 1min.")
    ] = None,
    events: Annotated[
        str | None, Option(metavar="WHAT", help="For xes and ocel: activities, sensors or both.")
    ] = None,
    case: Annotated[
        str | None, Option(metavar="WHAT", help="For xes: person-day (the default), person or day.")
    ] = None,
    lifecycle: Annotated[
        str | None, Option(metavar="WHAT", help="For xes: both (the default), or complete alone.")
    ] = None,
) -> None:
    """Write a run in another tool's format."""
    from dwellsim.export import formats

    options = {"window": window, "events": events, "case": case, "lifecycle": lifecycle}
    print(f"Wrote {formats.export(_opened(folder), format, out, **options)}")


@app.command()
def report(
    folder: RunArgument,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="By default, report.html in the run folder.")
    ] = None,
) -> None:
    """Draw a run on one HTML page."""
    from dwellsim.cli.progress import progress_bar
    from dwellsim.export import report as reporting

    with progress_bar():
        page = reporting.report(_opened(folder), out)
    print(f"Wrote {out or folder / page.name}")


@app.command()
def schema(plugins: Plugins = None) -> None:
    """Print the JSON Schema of the scenario file, for editors."""
    from dwellsim.scenario.schema import json_schema

    print(json.dumps(json_schema(plugins or ()), indent=1))


def _opened(folder: Path) -> "dwellsim.Run":
    run = dwellsim.open_run(folder)
    if caveat := run.caveat():
        print(f"{folder}: {caveat}", file=sys.stderr)
    return run


def _pairs(settings: list[str] | None) -> dict[str, str]:
    pairs = {}
    for setting in settings or []:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError.at(f"--set {setting}", "write KEY=VALUE, such as --set pace=1.2")
        pairs[key.strip()] = value.strip()
    return pairs
