"""Opens what may be run folders or logs, as runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.core.textfiles.drafts import scratch_folder
from dwellsim.runs.folder import Run, open_run
from dwellsim.runs.logs.importing import import_logs


@contextmanager
def as_runs(
    paths: Sequence[Path],
    date_order: str | None = None,
    timezone: str | None = None,
    plan: str | None = None,
    plugins: Sequence[str | Path] = (),
) -> Iterator[list[Run]]:
    """A log is imported for the while, by default in the zone of a run beside it, or the plan."""
    runs = {path: open_run(path) for path in paths if path.is_dir()}
    if all(path in runs for path in paths):
        refuse_for_a_run(date_order, timezone)
    timezone = timezone or next((run.timezone for run in runs.values()), None)
    with scratch_folder() as folder:
        for number, path in enumerate(paths):
            if path not in runs:
                out = Path(folder, str(number), path.name or "log")
                runs[path] = import_logs(
                    [path],
                    out,
                    plan=plan,
                    date_order=date_order,
                    timezone=timezone,
                    plugins=plugins,
                )
        yield [runs[path] for path in paths]


def refuse_for_a_run(date_order: str | None, timezone: str | None) -> None:
    if date_order or timezone:
        option = Option.DATE_ORDER if date_order else Option.TIMEZONE
        raise InputError.at(option, "this is for a log file, and a run folder has its times.")
