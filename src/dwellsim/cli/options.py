"""The arguments and options that several commands share."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import dwellsim
from dwellsim.core.errors import InputError

ScenarioArgument = Annotated[
    str,
    Argument(metavar="SCENARIO", help="A scenario file or folder, an example, or a Linac plan."),
]
RunArgument = Annotated[Path, Argument(metavar="RUN", help="A run folder.")]
RunOrBatch = Annotated[Path, Argument(metavar="RUN", help="A run folder, or a batch's.")]
Script = Annotated[
    Path | None, Option(metavar="FILE", help="An AIL script, in place of the scenario's own.")
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Set a parameter, or any value by its dotted path."),
]
Plugins = Annotated[
    list[Path] | None,
    Option(
        "--plugin",
        metavar="FILE.py",
        help="Run this file for more kinds of sensor, model or simulator.",
    ),
]
Seed = Annotated[int | None, Option(metavar="N", help="Of all random draws.")]
Speed = Annotated[
    float | None, Option(metavar="X", help="Pace the run: 1 is real time, 60 a minute a second.")
]

DateOrder = Annotated[
    str | None, Option(metavar="ORDER", help="Of a log's dates such as 2/1/2009: dmy, mdy or ymd.")
]
Timezone = Annotated[
    str | None, Option(metavar="ZONE", help="Of a log's clock, such as America/Los_Angeles.")
]


def tell(line: object) -> None:
    """What is no part of the answer goes to standard error."""
    print(line, file=sys.stderr)


def opened(folder: Path) -> "dwellsim.Run":
    run = dwellsim.open_run(folder)
    if caveat := run.caveat():
        tell(f"{folder}: {caveat}")
    return run


def opened_batch(folder: Path) -> "dwellsim.Batch | None":
    """None if it is not a batch's."""
    from dwellsim.study.batch import BATCH_FILE

    batch = dwellsim.open_batch(folder) if (folder / BATCH_FILE).exists() else None
    if batch and (caveat := batch.caveat()):
        tell(f"{folder}: {caveat} Its command, given again, tries the rest.")
    return batch


def pairs(option: str, entries: list[str] | None, form: str) -> Iterator[tuple[str, str]]:
    """Each entry cut at its first equals sign. `form` says how to write one."""
    for entry in entries or ():
        key, equals, value = map(str.strip, entry.partition("="))
        if not equals:
            raise InputError.at(f"{option} {entry}", f"write {form}")
        yield key, value


def settings(entries: list[str] | None) -> dict[str, object]:
    return dict(pairs("--set", entries, "KEY=VALUE, such as --set pace=1.2"))


def given(**options: Any) -> dict[str, Any]:
    return {
        key: value for key, value in options.items() if value is not None and value is not False
    }
