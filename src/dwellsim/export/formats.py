"""The formats that a run can be exported in, and the writing of one to a new file."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, TextIO

from dwellsim.core.errors import InputError, unknown
from dwellsim.core.options import Option, mark
from dwellsim.core.specs import parse_duration
from dwellsim.core.textfiles.drafts import new_file, new_folder
from dwellsim.export import casas, events, features, incidents, linac, windows, xes
from dwellsim.export.job import ExportJob, ExportJobs, FormatSettings
from dwellsim.export.members import ManyRuns, members_of
from dwellsim.options.model import takes
from dwellsim.options.results import ExportOptions
from dwellsim.runs.folder import Run
from dwellsim.runs.queries import query_errors

_WriteOne = Callable[[ExportJob, TextIO], None]
_Write = Callable[[ExportJobs, TextIO], None]


class ExportFormat(NamedTuple):
    """A format that a run can be exported in: its writer, and the options that it takes."""

    write: _Write
    #: The end of the file's name, for a download.
    ending: str
    options: tuple[str, ...] = ()
    #: False if another tool fixes its lines, so that the incidents need a file beside it.
    holds_incidents: bool = True
    #: False if each run of a batch or a corpus needs a file of its own.
    holds_many_runs: bool = True
    #: The writer for a file whose name ends in .parquet.
    write_parquet: _Write | None = None


def _of_one_run(write: _WriteOne) -> _Write:
    def write_each(jobs: ExportJobs, file: TextIO) -> None:
        for job in jobs:
            write(job, file)

    return write_each


def _file_for_each_run(write: _WriteOne, ending: str, **more: Any) -> ExportFormat:
    return ExportFormat(_of_one_run(write), ending, holds_many_runs=False, **more)


def _write_ocel(jobs: ExportJobs, file: TextIO) -> None:
    from dwellsim.export.ocel import write_ocel  # it needs the plan, which is slow to load

    write_ocel(jobs, file)


FORMATS = {
    "csv": ExportFormat(events.write_csv, ".csv"),
    "features": ExportFormat(
        features.write_features, "-features.csv", write_parquet=features.write_features_parquet
    ),
    "windows": _file_for_each_run(windows.write_windows, "-windows.csv", options=("window",)),
    "casas": _file_for_each_run(casas.write_casas, "-casas.txt", holds_incidents=False),
    "xes": ExportFormat(xes.write_xes, ".xes", ("events", "case", "lifecycle")),
    "ocel": ExportFormat(_write_ocel, "-ocel.json", ("events",)),
    "jsonl": ExportFormat(events.write_jsonl, ".jsonl"),
    "linac": _file_for_each_run(linac.write_linac, "-linac.jsonl", holds_incidents=False),
}
_write_incidents = _of_one_run(incidents.write_incidents)


@takes(ExportOptions)
def export(options: ExportOptions) -> Path:
    """Write a run, a batch or a corpus in another tool's format, and return the new path.

    For a batch or a corpus, `windows`, `casas` and `linac` make a folder with a file for each run.
    """
    # Batches and corpora are in a package above this one.
    source: Run | ManyRuns = resolve_name("dwellsim.study.opening:open_results")(options.run)
    if (name := options.format.casefold()) not in FORMATS:
        raise InputError.at(Option.FORMAT, unknown("format", options.format, FORMATS))
    chosen, path = _settings(options, FORMATS[name]), Path(options.out)
    if _is_parquet(path) and not FORMATS[name].write_parquet:
        message = f"the format {name} is text, and only features can be written as Parquet."
        advice = f"Give a name that ends in {Path(f'x{FORMATS[name].ending}').suffix}."
        raise InputError.at(str(path), f"{message} {advice}")
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(source, Run) or FORMATS[name].holds_many_runs:
        _write_files(ExportJobs(source, chosen), _writers(source, name, path))
        return path
    with new_folder(path) as draft:
        for run, tag in members_of(source):
            file = draft / f"{next(iter(tag.keys))}-{run.path.name}{FORMATS[name].ending}"
            _write_files(ExportJobs(run, chosen), _writers(run, name, file))
    return path


def export_incidents(run: Run, path: Path) -> None:
    """Write only the file of incidents, for a download, which cannot be two files."""
    _write_files(ExportJobs(run), {path: _write_incidents})


def _settings(options: ExportOptions, format: ExportFormat) -> FormatSettings:
    given = {n: value for n in FormatSettings._fields if (value := getattr(options, n)) is not None}
    for name in given:
        if name not in format.options:
            message = f"the format {options.format} does not take this option."
            raise InputError.at(mark(name), message)
    if "window" in given:
        given["window"] = parse_duration(given["window"])
    return FormatSettings(**given)


def _is_parquet(path: Path) -> bool:
    return path.suffix.casefold() == ".parquet"


def _writers(source: Run | ManyRuns, name: str, path: Path) -> dict[Path, _Write]:
    """The files that an export to `path` consists of."""
    format, wants_parquet = FORMATS[name], _is_parquet(path)
    writers = {
        path: format.write_parquet if wants_parquet and format.write_parquet else format.write
    }
    if isinstance(source, Run) and (beside := incidents_file(source, name, path)):
        writers[beside] = _write_incidents
    return writers


def _write_files(jobs: ExportJobs, writers: Mapping[Path, _Write]) -> None:
    with ExitStack() as files, query_errors():
        drafts = [files.enter_context(new_file(each)) for each in writers]
        for draft, writer in zip(drafts, writers.values(), strict=True):
            with draft.open("w", encoding="utf-8", newline="") as file:
                writer(jobs, file)


def incidents_file(run: Run, format: str, path: Path) -> Path | None:
    """The file beside the export at `path` that holds the incidents, if it needs one."""
    if FORMATS[format.casefold()].holds_incidents or not run.has_rows("incidents"):
        return None
    return path.with_name(f"{path.name}.incidents.csv")
