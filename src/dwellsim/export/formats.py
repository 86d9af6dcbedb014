"""The formats that a run can be exported in, and the writing of one to a new file."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, TextIO

from dwellsim.core.errors import InputError, unknown
from dwellsim.core.options import Option, mark
from dwellsim.core.specs import parse_duration
from dwellsim.core.textfiles.drafts import new_file
from dwellsim.export import events, incidents, ocel, windows, xes
from dwellsim.export.job import ExportJob, FormatSettings
from dwellsim.options.model import takes
from dwellsim.options.results import ExportOptions
from dwellsim.runs.folder import Run, as_run
from dwellsim.runs.queries import connected

_Write = Callable[[ExportJob, TextIO], None]


class ExportFormat(NamedTuple):
    """A format that a run can be exported in: its writer, and the options that it takes."""

    write: _Write
    #: The end of the file's name, for a download.
    ending: str
    options: tuple[str, ...] = ()
    #: False if another tool fixes its lines, so that the incidents need a file beside it.
    holds_incidents: bool = True


FORMATS = {
    "csv": ExportFormat(events.write_csv, ".csv"),
    "windows": ExportFormat(windows.write_windows, "-windows.csv", ("window",)),
    "casas": ExportFormat(events.write_casas, "-casas.txt", holds_incidents=False),
    "xes": ExportFormat(xes.write_xes, ".xes", ("events", "case", "lifecycle")),
    "ocel": ExportFormat(ocel.write_ocel, "-ocel.json", ("events",)),
    "jsonl": ExportFormat(events.write_jsonl, ".jsonl"),
    "linac": ExportFormat(events.write_linac, "-linac.jsonl", holds_incidents=False),
}


@takes(ExportOptions)
def export(options: ExportOptions) -> Path:
    """Write a run in another tool's format, and return the new file."""
    run, format = as_run(options.run), options.format
    if format.casefold() not in FORMATS:
        raise InputError.at(Option.FORMAT, unknown("format", format, FORMATS))
    write, _, accepted, _ = FORMATS[format.casefold()]
    given = {n: value for n in FormatSettings._fields if (value := getattr(options, n)) is not None}
    for name in given:
        if name not in accepted:
            message = f"the format {format} does not take this option."
            raise InputError.at(mark(name), message)
    if "window" in given:
        given["window"] = parse_duration(given["window"])
    chosen, path = FormatSettings(**given), Path(options.out)
    path.parent.mkdir(parents=True, exist_ok=True)
    writers = {path: write}
    if beside := incidents_file(run, format, path):
        writers[beside] = incidents.write_incidents
    _write_files(run, writers, chosen)
    return path


def export_incidents(run: Run, path: Path) -> None:
    """Write only the file of incidents, for a download, which cannot be two files."""
    _write_files(run, {path: incidents.write_incidents}, FormatSettings())


def _write_files(run: Run, writers: Mapping[Path, _Write], chosen: FormatSettings) -> None:
    with ExitStack() as files:
        drafts = [files.enter_context(new_file(each)) for each in writers]
        with connected(run) as database:
            job = ExportJob(run, database, chosen)
            incidents.sort_incidents(job)
            for draft, writer in zip(drafts, writers.values(), strict=True):
                with draft.open("w", encoding="utf-8", newline="") as file:
                    writer(job, file)


def incidents_file(run: Run, format: str, path: Path) -> Path | None:
    """The file beside the export at `path` that holds the incidents, if it needs one."""
    if FORMATS[format.casefold()].holds_incidents or not run.has_rows("incidents"):
        return None
    return path.with_name(f"{path.name}.incidents.csv")
