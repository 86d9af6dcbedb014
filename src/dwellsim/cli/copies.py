"""The command `run` when it is given `--copies`."""

import json
from pathlib import Path

from typer import Exit

import dwellsim
from dwellsim.cli.arguments import Given
from dwellsim.cli.wording import command_line
from dwellsim.core.errors import InputError
from dwellsim.core.options import Option, mark
from dwellsim.core.result_files import CORPUS_FILE
from dwellsim.options.copies import RANDOM, CopiesOptions
from dwellsim.options.homes import HomeOptions

FLAGS = [CopiesOptions.fields()["copies"]._replace(default=None), *HomeOptions.fields().values()]
_FOR_ONE_HOME = ("inputs", "http", "cosim", "cosim_timeout_s", "ns3", "outside")


def check_flags(given: Given) -> None:
    """Refuse the flags that need `--copies` without it, and those that it rules out with it."""
    scenario = given["scenario"]
    if "copies" in given:
        if "link" not in given:
            raise InputError.at(
                Option.COPIES,
                "this needs a broker. Add --mqtt URL or --mqtt embedded. For many runs with no "
                "broker, use `dwellsim batch` or `dwellsim homes`.",
            )
        for name in (name for name in _FOR_ONE_HOME if name in given):
            raise InputError.at(
                mark(name), "this serves one home, so it does not go with --copies."
            )
    elif (scenario == RANDOM and not Path(RANDOM).exists()) or Path(
        scenario, CORPUS_FILE
    ).is_file():
        raise InputError.at(scenario, "this stands for many homes. Add --copies N and --mqtt URL.")
    elif wishes := [name for name in HomeOptions.fields() if name in given]:
        message = (
            f"this is for `dwellsim run {RANDOM} --copies N`, and for `dwellsim new --random`."
        )
        raise InputError.at(mark(wishes[0]), message)


def run_copies(given: Given, as_json: bool) -> None:
    from dwellsim.cli.findings import print_findings
    from dwellsim.cli.progress import study_bar
    from dwellsim.study.copies.running import CopiesStopped
    from dwellsim.study.findings import read_findings

    stopped = None
    try:
        with study_bar() as show:
            copies = dwellsim.run_copies(**given, on_progress=show)
    except CopiesStopped as error:
        copies, stopped = error.copies, error
    findings, here = read_findings(copies.path), Path.cwd()
    folder = copies.path.relative_to(here) if copies.path.is_relative_to(here) else copies.path
    try:
        if as_json:
            print(json.dumps({"path": str(copies.path)} | copies.manifest.model_dump(), indent=2))
            findings.notes = []
        else:
            query = command_line("dwellsim", "query", folder)
            findings.notes.append(f'Next: {query} "SELECT home, base, readings, sent FROM homes"')
        print_findings(findings, None)
    finally:
        if stopped:
            raise Exit(128 + stopped.cause)
