"""Work whose cost is up to the user. It is done in other processes, which are killed if late."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import anyio
import duckdb
from anyio import to_process

from dwellsim import limits
from dwellsim.errors import InputError, RunError
from dwellsim.export import formats
from dwellsim.export.text_tables import is_numeric, text_rows, write_csv
from dwellsim.runs import Run, open_run
from dwellsim.runs.queries import connected
from dwellsim.scenario.loading import load_draft
from dwellsim.server.refusals import problems_in
from dwellsim.textfiles import read_text
from dwellsim.views.sketch import sketch

Result = TypeVar("Result")
#: Two lanes, so that slow queries and exports never hold up the checks of someone who is drawing.
_CHECKS, _OTHERS = anyio.CapacityLimiter(3), anyio.CapacityLimiter(3)
_CELL_LENGTH = 2_000


async def apart(job: Callable[..., Result], *arguments: object) -> Result:
    seconds = limits.QUERY_SECONDS if job in (answer, answer_file) else limits.JOB_SECONDS
    try:
        with anyio.fail_after(seconds):
            lane = _CHECKS if job is check else _OTHERS
            return await to_process.run_sync(job, *arguments, cancellable=True, limiter=lane)
    except TimeoutError:
        advice = "The command line has no such limit."
        raise RunError(f"This took longer than the limit of {seconds} s. {advice}") from None
    except anyio.BrokenWorkerProcess:
        raise RunError("The process that worked on this died. It may have lacked memory.") from None


def check(
    file: Path,
    text: str | None,
    settings: Mapping[str, object],
    covering: Sequence[str],
    plugins: Sequence[Path],
) -> str:
    """As JSON: the problems, and a sketch of whatever is sound."""
    try:
        text = read_text(file) if text is None else text.lstrip("\ufeff").replace("\r\n", "\n")
        scenario, problems = load_draft(file, text, None, settings, plugins)
        found, drawn = problems.error().problems, sketch(scenario, covering)
    except InputError as error:
        found, drawn = error.problems, None
    return json.dumps({"problems": [p.model_dump() for p in problems_in(found)], "sketch": drawn})


def answer(folder: Path, sql: str, values: Sequence[object]) -> dict[str, Any]:
    with connected(open_run(folder), confined=True) as database:
        found = _relation(database, sql, values)
        rows = list(islice(text_rows(found.limit(limits.QUERY_ROWS + 1)), limits.QUERY_ROWS + 1))
        return {
            "columns": found.columns,
            "numeric": [is_numeric(kind) for kind in found.types],
            "rows": [[c and c[:_CELL_LENGTH] for c in row] for row in rows[: limits.QUERY_ROWS]],
            "more": len(rows) > limits.QUERY_ROWS,
        }


def answer_file(folder: Path, sql: str, values: Sequence[object], out: Path) -> None:
    with (
        connected(open_run(folder), confined=True) as database,
        out.open("w", encoding="utf-8", newline="") as file,
    ):
        write_csv(_relation(database, sql, values), file)


def _relation(
    database: duckdb.DuckDBPyConnection, sql: str, values: Sequence[object]
) -> duckdb.DuckDBPyRelation:
    found = database.sql(sql, params=values) if sql.strip() else None
    if found is None:
        raise RunError("This gives no rows. Ask something, such as SELECT * FROM readings.")
    return found


def download(folder: Path, format: str, options: Mapping[str, str | None], out: Path) -> None:
    run = open_run(folder)
    if format == "report":
        from dwellsim.export.report import report
        from dwellsim.retrieval.tree import size_of

        report(run, out, size_of)
    elif format == "folder":
        _zip(run, out)
    else:
        formats.export(run, format, out, **options)


def _zip(run: Run, out: Path) -> None:
    from zipfile import ZipFile

    with ZipFile(out, "w") as archive:
        for file in sorted(run.path.rglob("[!.]*")):
            if file.is_file() and not file.is_symlink():
                archive.write(file, file.relative_to(run.path.parent))
