"""The commands for batches, corpora, placements and forecasts."""

from collections.abc import Callable
from typing import TypeVar

from typer import Exit

import dwellsim
from dwellsim.cli import brokers
from dwellsim.cli.arguments import Given, command
from dwellsim.cli.opening import opened_run
from dwellsim.cli.spelling import flag_of
from dwellsim.cli.wording import command_line, print_aside, printable
from dwellsim.options.corpus import CorpusOptions
from dwellsim.options.studies import BatchOptions, ForecastOptions, PlaceOptions

Runs = TypeVar("Runs")


@command(BatchOptions)
def batch(given: Given) -> None:
    from dwellsim.cli.findings import print_findings
    from dwellsim.study.findings import read_findings

    _made(dwellsim.batch, given)
    print_findings(read_findings(given["out"]), given["out"])


@command(CorpusOptions, arguments=0)
def homes(given: Given) -> None:
    from dwellsim.cli.findings import print_findings
    from dwellsim.study.batch.run_set import MOST_FAILURES
    from dwellsim.study.findings import read_findings

    corpus, out = _made(dwellsim.make_homes, given), given["out"]
    findings, failed = read_findings(out), [n for n, o in corpus.outcomes.items() if o.error]
    for place, number in enumerate(failed[:MOST_FAILURES]):
        findings.failures[place] += f"\n  To make it alone: {_commands_for(corpus, number)}"
    print_findings(findings, out)
    words = "export", out, "--format", "features", "--out", "features.parquet"
    print("Next:", command_line("dwellsim", *words))


def _commands_for(corpus: "dwellsim.Corpus", number: int) -> str:
    folder = f"home-{number}"
    options = corpus.manifest.options_of(number) | {"out": folder}
    flags = (word for name, value in options.items() for word in (flag_of(name), str(value)))
    run = command_line("dwellsim", "run", folder, "--for", corpus.manifest.duration)
    return f"{command_line('dwellsim', 'new', '--random', *flags)} && {run}"


def _made(function: Callable[..., Runs], given: Given) -> Runs:
    """The batch or corpus that the function makes, with a progress bar meanwhile."""
    from dwellsim.cli.progress import study_bar
    from dwellsim.study.batch.scheduling import BatchStopped

    try:
        with study_bar() as show:
            return function(**given, on_progress=show)
    except BatchStopped as stopped:
        print_aside(stopped)
        raise Exit(128 + stopped.cause) from None


@command(PlaceOptions)
def place(given: Given) -> None:
    from dwellsim.cli.findings import print_findings
    from dwellsim.cli.progress import study_bar

    with study_bar() as show:
        folder, findings = dwellsim.place(**given, on_progress=show)
    print_findings(findings, folder)
    more = [word for plugin in given.get("plugins", ()) for word in ("--plugin", plugin)]
    more += ["--for", given["duration"]] if "duration" in given else []
    print("Next:", command_line("dwellsim", "run", folder, *more))


@command(ForecastOptions, extra=brokers.CONNECTION_FLAGS)
def forecast(given: Given) -> None:
    from dwellsim.cli.findings import print_findings
    from dwellsim.cli.progress import study_bar
    from dwellsim.study.forecast import ForecastInterrupted

    def say(share: float | None, words: str) -> None:
        print_aside(printable(words))

    brokers.gather_link(given, "mqtt")
    if "source" in given:
        given["source"] = opened_run(given["source"])
    try:
        with study_bar() as show:
            on_progress = show or (say if "mqtt" in given else None)
            found = dwellsim.forecast(**given, on_progress=on_progress)
    except ForecastInterrupted as stop:
        print_findings(stop.forecasts.findings, stop.forecasts.path)
        raise Exit(130) from None
    print_findings(found.findings, found.path)
