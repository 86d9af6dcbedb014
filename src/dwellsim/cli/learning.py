"""The command that learns a twin of a home from its log."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dwellsim
from dwellsim.cli import options
from dwellsim.cli.wording import command_line


def learn(
    logs: Annotated[
        list[Path], Argument(metavar="LOG...", help="The files of a log, or one run folder.")
    ],
    plan: Annotated[
        str, Option(metavar="SCENARIO", help="The home, with its sensors under the log's names.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The new scenario.")],
    residents: Annotated[
        int | None,
        Option(metavar="N", help="By default, those whom the labels name, or the plan's people."),
    ] = None,
    date_order: options.DateOrder = None,
    timezone: options.Timezone = None,
    trials: Annotated[
        int | None,
        Option(metavar="N", help="Runs that adjust the twin: 6, or fewer for a quick look."),
    ] = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
) -> None:
    """Write a scenario whose people live as those in a log did."""
    from dwellsim.cli.findings import print_findings
    from dwellsim.cli.progress import study_bar

    with study_bar() as show:
        twin = dwellsim.learn(
            logs,
            plan=plan,
            out=out,
            residents=residents,
            date_order=date_order,
            timezone=timezone,
            settings=options.settings(settings),
            plugins=plugins or (),
            on_progress=show,
            **options.given(trials=trials),
        )
    print_findings(twin.findings, None)
    print(f"\nWrote {out}\nNext: dwellsim run {command_line(out)} --for 8d")
