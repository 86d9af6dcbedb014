"""The commands for real logs: each parses, calls and prints."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dwellsim.cli.options import DateOrder, Plugins, Timezone, given
from dwellsim.cli.wording import command_line
from dwellsim.core.errors import InputError

Activity = Annotated[
    str | None, Option(metavar="NAME", help="An episode of this activity; R1_NAME for R1's only.")
]
Number = Annotated[int | None, Option(metavar="N", help="Which episode, counted from 1.")]
Start = Annotated[
    str | None, Option("--from", metavar="TIME", help="Or a stretch: from this date and time.")
]
End = Annotated[str | None, Option("--to", metavar="TIME", help="Up to this one.")]


def compare(
    first: Annotated[Path, Argument(metavar="FIRST", help="A run folder, or a log in one file.")],
    second: Annotated[Path, Argument(metavar="SECOND", help="The one to hold it against.")],
    activity: Activity = None,
    number: Number = None,
    start: Start = None,
    end: End = None,
    date_order: DateOrder = None,
    timezone: Timezone = None,
    plan: Annotated[
        str | None, Option(metavar="SCENARIO", help="For a log: the types of its sensors.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder for a report with pictures.")
    ] = None,
) -> None:
    """Measure how alike two runs or logs are."""
    from dwellsim.cli.findings import print_findings
    from dwellsim.core.textfiles.drafts import check_new_folder
    from dwellsim.runs.logs.opening import as_runs
    from dwellsim.runs.writing import create_folder
    from dwellsim.study import compare as comparing

    if plan and first.is_dir() and second.is_dir():
        raise InputError.at("--plan", "this is for a log file, and a run folder has its sensors.")
    if out:
        check_new_folder(out)
    with as_runs([first, second], date_order, timezone, plan) as runs:
        findings = comparing.compare(*runs, activity=activity, number=number, start=start, end=end)
    if out:
        create_folder(out, "", findings.files())
    print_findings(findings, out)


def episode(
    log: Annotated[Path, Argument(metavar="LOG", help="A run folder, or a log in one file.")],
    out: Annotated[Path, Option(metavar="PATH", help="The new .yaml file, or a new folder.")],
    plan: Annotated[
        str | None, Option(metavar="SCENARIO", help="Its plan and sensors; by default the run's.")
    ] = None,
    activity: Activity = None,
    number: Number = None,
    start: Start = None,
    end: End = None,
    residents: Annotated[
        int | None, Option(metavar="N", help="By default, as many as the labels or the plan have.")
    ] = None,
    date_order: DateOrder = None,
    timezone: Timezone = None,
    plugins: Plugins = None,
) -> None:
    """Write a scenario whose residents act out a stretch of a log."""
    from dwellsim.cli.progress import study_bar
    from dwellsim.runs.logs.opening import as_runs
    from dwellsim.study.episodes import write_episode

    chosen = given(activity=activity, number=number, start=start, end=end, residents=residents)
    opened = as_runs([log], date_order, timezone, plan, plugins or ())
    with study_bar() as show, opened as (run,):
        written = write_episode(
            run, out, plan=plan, plugins=plugins or (), on_progress=show, **chosen
        )
        unread = [] if log.is_dir() else run.summary["notes"]
    print(written.stretch, *unread, *written.notes, sep="\n")
    print(f"Wrote {' and '.join(map(str, written.files))}")
    scenario, folder = written.files[0], Path(f"{out.with_suffix('')}-run")
    since, until = written.stretch.moments()
    order = ["--date-order", date_order] if date_order else []
    print("Next:", command_line("dwellsim", "run", scenario, "--out", folder))
    stretch = "--from", since, "--to", until
    print("then:", command_line("dwellsim", "compare", folder, log, *stretch, *order))
