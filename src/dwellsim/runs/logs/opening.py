"""Opens run folders and log files alike as runs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.core.textfiles.drafts import scratch_folder
from dwellsim.runs.folder import Run, as_run
from dwellsim.runs.logs.importing import import_logs
from dwellsim.runs.logs.log_files import holds_log


@contextmanager
def as_runs(
    given: Sequence[Run | str | Path],
    date_order: str | None = None,
    timezone: str | None = None,
    plan: str | Path | None = None,
    plugins: Iterable[str | Path] = (),
) -> Iterator[list[Run]]:
    """A Run for each. A log is imported into a scratch folder that lasts as long as the block.

    Its time zone is by default that of the first run among them.
    """
    sources = [each if isinstance(each, Run) else Path(each) for each in given]
    runs = {each: as_run(each) for each in sources if not is_log(each)}
    if all(each in runs for each in sources):
        refuse_for_a_run(date_order, timezone)
    timezone = timezone or next((run.timezone for run in runs.values()), None)
    with scratch_folder() as folder:
        for number, path in enumerate(sources):
            if isinstance(path, Path) and path not in runs:
                out = Path(folder, str(number), path.name or "log")
                runs[path] = import_logs(
                    [path],
                    out,
                    plan=plan,
                    date_order=date_order,
                    timezone=timezone,
                    plugins=plugins,
                )
        yield [runs[each] for each in sources]


def is_log(given: Run | str | Path) -> bool:
    """Whether it is a log's file, or the folder of a data set."""
    return not isinstance(given, Run) and (not Path(given).is_dir() or holds_log(Path(given)))


def refuse_for_a_run(date_order: str | None, timezone: str | None) -> None:
    if date_order or timezone:
        option = Option.DATE_ORDER if date_order else Option.TIMEZONE
        raise InputError.at(option, "this is for a log file, and a run folder has its times.")
