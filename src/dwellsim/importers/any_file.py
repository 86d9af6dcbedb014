"""Imports whatever the files turn out to be: logs become a run, and all else a scenario."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option, mark
from dwellsim.core.textfiles.drafts import new_folder
from dwellsim.importers.dxf_or_pdf import drawing_format, refuse_options
from dwellsim.importers.file_kinds import are_logs, is_scenario
from dwellsim.importers.scenarios import import_drawing, import_scenario
from dwellsim.options.drawings import DrawingOptions
from dwellsim.options.model import takes
from dwellsim.options.scenarios import ImportOptions
from dwellsim.runs.board_logs import import_board_logs, is_board_log
from dwellsim.runs.folder import Run, open_run
from dwellsim.runs.logs.importing import import_logs
from dwellsim.runs.logs.log_files import refuse_results
from dwellsim.scenario.foreign_files import refuse_unsupported


def are_home_logs(files: Sequence[Path]) -> bool:
    """Raises InputError for a file of a kind that cannot be imported."""
    for file in files:
        refuse_unsupported(file)
    others = (drawing_format(file) or is_board_log(file) for file in files)
    return not any(others) and are_logs(files)


class ImportedScenario(NamedTuple):
    """A scenario that was converted from another tool's files."""

    #: The files that were written, the scenario first.
    files: list[Path]
    #: What was left out, or had to be assumed.
    notes: list[str]


@takes(ImportOptions)
def import_(options: ImportOptions) -> Run | ImportedScenario:
    """Convert logs to a run folder, or another tool's plan or feed to a scenario."""
    return import_any(
        [*map(Path, options.files)],
        lambda is_run: Path(options.out),
        [*map(Path, options.plugins)],
        DrawingOptions(**{name: getattr(options, name) for name in DrawingOptions.fields()}),
        plan=None if options.plan is None else str(options.plan),
        date_order=options.date_order,
        timezone=options.timezone,
    )


def import_any(
    files: Sequence[Path],
    out: Callable[[bool], Path],
    plugins: Sequence[Path],
    drawing: DrawingOptions,
    **for_logs: str | None,
) -> Run | ImportedScenario:
    """Import files of any kind. `out` is told whether the result is a run, and gives its path."""
    for file in files:
        refuse_results(file)
    for file in filter(is_scenario, files):
        message = "this is a dwellsim scenario already, and needs no import. Run it as it is."
        advice = f"(For a log's plan, give it with {Option.PLAN}.)"
        raise InputError.at(str(file), f"{message} {advice}")
    is_drawing = any(map(drawing_format, files))
    is_log = are_home_logs(files)
    if not is_drawing:
        refuse_options(drawing, None)
    if is_log:
        return import_logs(files, out(True), plugins=plugins, **for_logs)
    for option in (key for key, value in for_logs.items() if value is not None):
        message = "this is for the log of a home, and these files are something else."
        raise InputError.at(mark(option), message)
    if is_drawing:
        return ImportedScenario(*import_drawing(files, out(False), drawing))
    if any(map(is_board_log, files)):
        with new_folder(folder := out(True)) as draft:  # a fault far into a log leaves nothing
            import_board_logs(files, draft)
        return open_run(folder)
    return ImportedScenario(*import_scenario(files, out(False), plugins))
