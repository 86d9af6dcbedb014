"""Work whose cost is up to the user. It is done in other processes, which are killed if late."""

import asyncio
import json
import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import anyio
from anyio import to_process
from fastapi import HTTPException, Request

from dwellsim import limits
from dwellsim.errors import InputError, RunError
from dwellsim.export import formats
from dwellsim.runs import open_run
from dwellsim.scenario.loading import load_draft
from dwellsim.server.refusals import problems_in
from dwellsim.study.findings import Findings
from dwellsim.textfiles import read_text
from dwellsim.views.sketch import sketch

Result = TypeVar("Result")
#: Each kind of job has a lane, so that slow ones never hold up someone who is drawing.
_CHECKS, _QUERIES, _OTHERS = (anyio.CapacityLimiter(width) for width in (3, 4, 3))
_ANY = anyio.CapacityLimiter(math.inf)


async def apart(job: Callable[..., Result], *arguments: object) -> Result:
    lane = {"check": _CHECKS, "answer": _QUERIES, "answer_file": _QUERIES}.get(
        job.__name__, _OTHERS
    )
    seconds = limits.QUERY_SECONDS if lane is _QUERIES else limits.JOB_SECONDS
    try:
        async with lane:
            with anyio.fail_after(seconds):
                return await to_process.run_sync(job, *arguments, cancellable=True, limiter=_ANY)
    except TimeoutError:
        advice = "The command line has no such limit."
        raise RunError(f"This took longer than the limit of {seconds} s. {advice}") from None
    except anyio.BrokenWorkerProcess:
        raise RunError("The process that worked on this died. It may have lacked memory.") from None


async def while_wanted(request: Request, work: Awaitable[Result]) -> Result:
    """The work is cancelled if the asker hangs up. The request's body must have been read."""
    working, gone = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, gone], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise HTTPException(408, "The asker has gone.")
        return working.result()
    finally:
        working.cancel()
        gone.cancel()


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


def likeness(first: Path, second: Path) -> Findings:
    from dwellsim.study.compare.comparing import compare

    return compare(open_run(first), open_run(second))


def download(folder: Path, format: str, options: Mapping[str, str | None], out: Path) -> None:
    run = open_run(folder)
    if format == "report":
        from dwellsim.export.report import report
        from dwellsim.retrieval.tree import size_of

        report(run, out, size_of)
    elif format == "folder":
        zipped(folder, out)
    else:
        formats.export(run, format, out, **options)


def zipped(folder: Path, out: Path) -> None:
    from zipfile import ZipFile

    with ZipFile(out, "w") as archive:
        for file in sorted(folder.rglob("[!.]*")):
            if file.is_file() and not file.is_symlink():
                archive.write(file, file.relative_to(folder.parent))
