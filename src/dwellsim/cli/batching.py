"""The command that makes many runs."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from dwellsim.cli import options
from dwellsim.core.errors import InputError, quoted


def batch(
    scenario: options.ScenarioArgument,
    out: Annotated[
        Path, Option(metavar="DIR", help="A new folder; or that of this batch, to resume it.")
    ],
    seeds: Annotated[
        int, Option(metavar="N", help="How many, counted from the scenario's own; by default 10.")
    ] = 10,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUES", help="A key as for --set, with a,b,c or FROM..TO[:STEP]."),
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Try this many combinations of the values, not all.")
    ] = None,
    duration: Annotated[
        str | None, Option("--for", metavar="DURATION", help="How long each run is.")
    ] = None,
    script: options.Script = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Runs at a time; by default one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Of a Dask cluster, as tcp://HOST:PORT.")
    ] = None,
) -> None:
    """Run many seeds and parameter values, on all cores or on a Dask cluster."""
    from dwellsim.cli.findings import print_findings
    from dwellsim.cli.progress import study_bar
    from dwellsim.study.batch import running
    from dwellsim.study.findings import read_findings

    try:
        with study_bar() as on_progress:
            running.batch(
                scenario,
                seeds=seeds,
                vary=_varied(vary),
                sample=sample,
                duration=duration,
                script=script,
                settings=options.settings(settings),
                plugins=plugins or (),
                out=out,
                scheduler=scheduler,
                workers=workers,
                on_progress=on_progress,
            )
    except running.BatchStopped as stopped:
        options.tell(stopped)
        raise Exit(128 + stopped.cause) from None
    print_findings(read_findings(out), out)


def _varied(entries: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, values in options.pairs("--vary", entries, "KEY=VALUES, such as --vary pace=0.8,1.2"):
        if key in found:
            raise InputError.at(
                "--vary", f"{quoted(key)} is given twice. Join its values by commas."
            )
        found[key] = values
    return found
