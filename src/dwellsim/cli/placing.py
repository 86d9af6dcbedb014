"""The command that proposes where devices go."""

from pathlib import Path
from typing import Annotated

from typer import Option

import dwellsim
from dwellsim.cli import options
from dwellsim.cli.wording import command_line


def place(
    scenario: options.ScenarioArgument,
    sensors: Annotated[int, Option(metavar="N", help="How many new motion sensors.")] = 0,
    access_points: Annotated[int, Option(metavar="N", help="How many new access points.")] = 0,
    keep: Annotated[
        bool, Option("--keep", help="Those that it has stay and count, and are not replaced.")
    ] = False,
    radio: Annotated[
        str,
        Option(metavar="TYPE", help="Of the access points: wifi, 802.15.4, ble or a plug-in's."),
    ] = "wifi",
    range_m: Annotated[
        float, Option("--range", metavar="METRES", help="How far the new sensors see.")
    ] = 4,
    seed: Annotated[int | None, Option(metavar="N", help="The first of the seeds.")] = None,
    seeds: Annotated[
        int, Option(metavar="N", help="The runs to learn from; as many more judge the result.")
    ] = 5,
    duration: Annotated[
        str | None, Option("--for", metavar="DURATION", help="Of each run, such as 2d.")
    ] = None,
    script: options.Script = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The new folder; by default runs/NAME-placed-N.")
    ] = None,
) -> None:
    """Propose where motion sensors and access points go."""
    from dwellsim.cli.findings import print_findings
    from dwellsim.cli.progress import study_bar

    with study_bar() as show:
        folder, findings = dwellsim.place(
            scenario,
            sensors=sensors,
            access_points=access_points,
            keep=keep,
            radio=radio,
            range_m=range_m,
            seed=seed,
            seeds=seeds,
            duration=duration,
            script=script,
            settings=options.settings(settings),
            plugins=plugins or (),
            out=out,
            on_progress=show,
        )
    print_findings(findings, folder)
    more: list[str | Path] = [word for plugin in plugins or () for word in ("--plugin", plugin)]
    more += ["--for", duration] if duration else []
    print("Next:", command_line("dwellsim", "run", folder, *more))
