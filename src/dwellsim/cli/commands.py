"""The commands: each parses, calls and prints.

Each imports what it needs when it is called, so that `--help` answers at once.
"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import dwellsim
from dwellsim.cli import (
    batching,
    forecasting,
    learning,
    options,
    placing,
    real_logs,
    running,
    searching,
)
from dwellsim.core.textfiles.drafts import STANDARD_OUTPUT, naming_errors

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
    scenario: options.ScenarioArgument,
    script: options.Script = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    picture: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the plan in a new .png, .svg or .pdf too.")
    ] = None,
) -> None:
    """Check a scenario and its scripts, and draw its plan."""
    from dwellsim.cli.progress import progress_bar
    from dwellsim.cli.summaries import print_plan, print_scenario
    from dwellsim.core.textfiles import read_text
    from dwellsim.scenario.finding import find_scenario
    from dwellsim.scenario.loading import load_draft

    file, given = find_scenario(scenario), options.settings(settings)
    with progress_bar():
        loaded, problems = load_draft(file, read_text(file), script, given, plugins or ())
    if picture:
        from dwellsim.export.plan_picture import save_plan_picture

        save_plan_picture(loaded, picture)
    print_plan(loaded, picture)  # of what is sound, since it often shows what is wrong
    problems.raise_any()
    if loaded.spec.metrics:
        from dwellsim.runs.metrics import check_metrics

        check_metrics(loaded)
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
    from dwellsim.importers.scenarios import copy_example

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
    date_order: options.DateOrder = None,
    timezone: options.Timezone = None,
    plugins: options.Plugins = None,
) -> None:
    """Convert another tool's plan or feed to a scenario, or logs to a run folder."""
    from dwellsim.cli.progress import progress_bar
    from dwellsim.cli.summaries import print_run, print_written
    from dwellsim.importers.any_file import import_any

    for_logs = {"plan": plan, "date_order": date_order, "timezone": timezone}
    with progress_bar():
        made = import_any(files, lambda _: out, plugins or (), **for_logs)
    if isinstance(made, dwellsim.Run):
        print_run(made)
    else:
        print_written(*made)


@app.command()
def query(
    folder: options.RunOrBatch,
    sql: Annotated[str, Argument(metavar="SQL", help="DuckDB SQL over readings, positions, ...")],
) -> None:
    """Ask SQL of a run or a batch: a table on a terminal, CSV when piped."""
    from dwellsim.cli.answers import print_answer
    from dwellsim.runs.queries import connected, trimmed

    batch = options.opened_batch(folder)
    with batch.connected() if batch else connected(options.opened(folder)) as database:
        if (answer := database.sql(trimmed(sql))) is not None:
            print_answer(answer)


@app.command()
def export(
    folder: options.RunArgument,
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

    chosen = {"window": window, "events": events, "case": case, "lifecycle": lifecycle}
    print(f"Wrote {formats.export(options.opened(folder), format, out, **chosen)}")


@app.command()
def report(
    folder: options.RunOrBatch,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="By default, report.html in that folder.")
    ] = None,
) -> None:
    """Draw a run or a batch on one HTML page."""
    from dwellsim.cli.progress import progress_bar
    from dwellsim.export import report as reporting

    with progress_bar():
        batch = options.opened_batch(folder)
        page = batch.report(out) if batch else reporting.report(options.opened(folder), out)
    print(f"Wrote {out or folder / page.name}")


@app.command()
def schema(
    plugins: options.Plugins = None,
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

    text = json.dumps(json_schema(plugins or ()), indent=1)
    with naming_errors(STANDARD_OUTPUT):
        print(text)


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
    plugins: options.Plugins = None,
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
