"""The commands: each parses, calls and prints.

Each imports what it needs when it is called, so that `--help` answers at once.
"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import dwellsim
from dwellsim.cli import batching, forecasting, learning, placing, real_logs, running, searching
from dwellsim.cli.options import (
    Plugins,
    RunArgument,
    ScenarioArgument,
    Script,
    Settings,
    given,
    opened,
    pairs,
)
from dwellsim.errors import InputError

app = Typer(
    help="Simulate people, sensors and devices in a building. Try: dwellsim run apartment",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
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


app.command()(running.run)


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
            scenario, script=script, settings=pairs(settings), plugins=plugins or ()
        )
    if loaded.spec.metrics:
        from dwellsim.runs.metrics import check_metrics

        check_metrics(loaded)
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
        list[Path],
        Argument(
            metavar="FILE...",
            help="Linac's files; a .sh3d file; GBFS, GTFS or GeoJSON; or logs.",
        ),
    ],
    out: Annotated[Path, Option(metavar="PATH", help="The new .yaml file, or a new folder.")],
    plan: Annotated[
        str | None, Option(metavar="SCENARIO", help="For a home's log: its plan and sensors.")
    ] = None,
    date_order: real_logs.DateOrder = None,
    timezone: real_logs.Timezone = None,
    plugins: Plugins = None,
) -> None:
    """Convert another tool's plan or feed to a scenario, or logs to a run folder."""
    from dwellsim.cli.progress import progress_bar
    from dwellsim.cli.summaries import print_run, print_written
    from dwellsim.runs.board_logs import import_board_logs, is_board_log
    from dwellsim.runs.logs.importing import import_logs
    from dwellsim.runs.logs.sniffing import are_logs
    from dwellsim.scenario.importing import import_scenario

    of_boards = any(map(is_board_log, files))
    for_logs = given(plan=plan, date_order=date_order, timezone=timezone)
    if not of_boards and are_logs(files):
        with progress_bar():
            run = import_logs(files, out, plugins=plugins or (), **for_logs)
        print_run(run)
        return
    for option in for_logs:
        message = "this is for the log of a home, and these files are something else."
        raise InputError.at(f"--{option.replace('_', '-')}", message)
    if of_boards:
        print_run(import_board_logs(files, out))
        return
    with progress_bar():
        written, notes = import_scenario(files, out, plugins or ())
    for note in notes:
        print(note)
    print_written(written)


@app.command()
def query(
    folder: batching.RunOrBatch,
    sql: Annotated[str, Argument(metavar="SQL", help="DuckDB SQL over readings, positions, ...")],
) -> None:
    """Ask SQL of a run or a batch: a table on a terminal, CSV when piped."""
    from dwellsim.cli.answers import print_answer
    from dwellsim.runs.queries import connected, trimmed

    batch = batching.opened(folder)
    with batch.connected() if batch else connected(opened(folder)) as database:
        if (answer := database.sql(trimmed(sql))) is not None:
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
    print(f"Wrote {formats.export(opened(folder), format, out, **options)}")


@app.command()
def report(
    folder: batching.RunOrBatch,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="By default, report.html in that folder.")
    ] = None,
) -> None:
    """Draw a run or a batch on one HTML page."""
    if batch := batching.opened(folder):
        page = batch.report(out)
        print(f"Wrote {out or folder / page.name}")
        return
    from dwellsim.cli.progress import progress_bar
    from dwellsim.export import report as reporting
    from dwellsim.retrieval.tree import size_of

    with progress_bar():
        page = reporting.report(opened(folder), out, size_of)
    print(f"Wrote {out or folder / page.name}")


@app.command()
def schema(
    plugins: Plugins = None,
    xml: Annotated[
        Path | None, Option(metavar="DIR", help="Write the XSDs of a collection there instead.")
    ] = None,
) -> None:
    """Print the JSON Schema of the scenario file, for editors."""
    if xml:
        from dwellsim.retrieval.tree import write_schemas

        write_schemas(xml)
        print(f"Wrote {xml}")
        return
    from dwellsim.scenario.schema import json_schema

    print(json.dumps(json_schema(plugins or ()), indent=1))


@app.command()
def serve(
    workspace: Annotated[
        Path, Argument(metavar="[DIR]", help="Where scenarios and runs are kept; by default here.")
    ] = Path(),
    port: Annotated[int, Option(metavar="N", help="By default 8642; 0 takes a free one.")] = 8642,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="By default 127.0.0.1. Any other needs a token.")
    ] = "127.0.0.1",
    allow: Annotated[
        list[str] | None,
        Option(metavar="HOST:PORT", help="A broker or outside simulator that runs may connect to."),
    ] = None,
    plugins: Plugins = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open the page.")] = False,
) -> None:
    """Open the studio, and serve the REST API."""
    from dwellsim.server import serving

    serving.serve(workspace, host, port, allow or [], plugins or [], not no_browser)


app.command()(batching.batch)
app.command()(running.replay)
app.command()(running.deploy)
app.command()(real_logs.compare)
app.command()(real_logs.episode)
app.command()(searching.collection)
app.command()(searching.topics)
app.command()(searching.score)
app.command()(learning.learn)
app.command()(placing.place)
app.command()(forecasting.forecast)
