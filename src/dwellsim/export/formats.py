"""The formats that a run can be exported in, and the writing of one to a new file."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TextIO

from dwellsim.core.errors import InputError, unknown
from dwellsim.core.options import Option, mark
from dwellsim.core.specs import parse_duration
from dwellsim.core.textfiles.drafts import new_file
from dwellsim.export import events, process_logs, windows
from dwellsim.export.job import ExportJob, FormatSettings
from dwellsim.options.model import takes
from dwellsim.options.results import ExportOptions
from dwellsim.runs.folder import as_run
from dwellsim.runs.queries import connected


class ExportFormat(NamedTuple):
    """A format that a run can be exported in: its writer, and the options that it takes."""

    write: Callable[[ExportJob, TextIO], None]
    #: The end of the file's name, for a download.
    ending: str
    options: tuple[str, ...] = ()


FORMATS = {
    "csv": ExportFormat(events.write_csv, ".csv"),
    "windows": ExportFormat(windows.write_windows, "-windows.csv", ("window",)),
    "casas": ExportFormat(events.write_casas, "-casas.txt"),
    "xes": ExportFormat(process_logs.write_xes, ".xes", ("events", "case", "lifecycle")),
    "ocel": ExportFormat(process_logs.write_ocel, "-ocel.json", ("events",)),
    "jsonl": ExportFormat(events.write_jsonl, ".jsonl"),
    "linac": ExportFormat(events.write_linac, "-linac.jsonl"),
}


@takes(ExportOptions)
def export(options: ExportOptions) -> Path:
    """Write a run in another tool's format, and return the new file."""
    run, format = as_run(options.run), options.format
    if format.casefold() not in FORMATS:
        raise InputError.at(Option.FORMAT, unknown("format", format, FORMATS))
    write, _, accepted = FORMATS[format.casefold()]
    given = {n: value for n in FormatSettings._fields if (value := getattr(options, n)) is not None}
    for name in given:
        if name not in accepted:
            message = f"the format {format} does not take this option."
            raise InputError.at(mark(name), message)
    if "window" in given:
        given["window"] = parse_duration(given["window"])
    chosen, path = FormatSettings(**given), Path(options.out)
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        new_file(path) as draft,
        connected(run) as database,
        draft.open("w", encoding="utf-8", newline="") as file,
    ):
        write(ExportJob(run, database, chosen), file)
    return path
