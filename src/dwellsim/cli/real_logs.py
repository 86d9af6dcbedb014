"""The commands that compare real logs, act them out and learn from them."""

from pathlib import Path

import dwellsim
from dwellsim.cli.arguments import Given, command
from dwellsim.cli.wording import command_line
from dwellsim.options.logs import CompareOptions, EpisodeOptions, LearnOptions


@command(CompareOptions, arguments=2)
def compare(given: Given) -> None:
    from dwellsim.cli.findings import print_findings

    print_findings(dwellsim.compare(**given), given.get("out"))


@command(EpisodeOptions)
def episode(given: Given) -> None:
    from dwellsim.cli.progress import study_bar

    with study_bar() as show:
        written = dwellsim.episode(**given, on_progress=show)
    print(written.stretch, *written.notes, sep="\n")
    print(f"Wrote {' and '.join(map(str, written.files))}")
    scenario, folder = written.files[0], Path(f"{given['out'].with_suffix('')}-run")
    since, until = written.stretch.moments()
    flags = ["--from", since, "--to", until]
    flags += ["--date-order", given["date_order"]] if "date_order" in given else []
    print("Next:", command_line("dwellsim", "run", scenario, "--out", folder))
    print("then:", command_line("dwellsim", "compare", folder, given["run"], *flags))


@command(LearnOptions, required=["out"])
def learn(given: Given) -> None:
    from dwellsim.cli.findings import print_findings
    from dwellsim.cli.progress import study_bar

    with study_bar() as show:
        twin = dwellsim.learn(**given, on_progress=show)
    print_findings(twin.findings, None)
    print(f"\nWrote {given['out']}\nNext: dwellsim run {command_line(given['out'])} --for 8d")
