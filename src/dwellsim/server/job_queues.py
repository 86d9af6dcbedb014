"""Runs the jobs whose cost is up to the user in worker processes, with a time limit."""

import asyncio
import shutil
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import anyio
from fastapi import HTTPException, Request, Response
from fastapi.responses import FileResponse
from starlette.types import Receive, Scope, Send

from dwellsim.core import limits
from dwellsim.core.errors import RunError
from dwellsim.engine.workers import Worker, WorkerDied, WorkerPool

Result = TypeVar("Result")
_WORKERS = WorkerPool(partial(Worker, "request"))


class JobQueue:
    """A queue that runs up to `width` jobs at a time.

    A job that takes longer than `seconds` is killed.
    """

    def __init__(self, width: int, seconds: float) -> None:
        self.slots, self.seconds = anyio.CapacityLimiter(width), seconds

    async def run(self, job: Callable[..., Result], *arguments: object) -> Result:
        try:
            async with self.slots:
                with anyio.fail_after(self.seconds), _WORKERS.borrow() as worker:
                    return await asyncio.wrap_future(worker.submit(job, *arguments))
        except TimeoutError:
            advice = "The command line has no such limit."
            raise RunError(
                f"This took longer than the limit of {self.seconds} s. {advice}"
            ) from None
        except WorkerDied:
            raise RunError(
                "The process that worked on this died. It may have lacked memory."
            ) from None

    async def download(self, name: str, job: Callable[..., None], *arguments: object) -> Response:
        """A file for download, which the job writes to the path that is its last argument."""
        outbox = Path(tempfile.mkdtemp())
        try:
            await self.run(job, *arguments, outbox / "file")
        except BaseException:
            shutil.rmtree(outbox)
            raise
        return _TemporaryFileResponse(outbox / "file", filename=name)


#: Each kind of job has its own queue, so that slow ones never hold up someone who is drawing.
CHECKS, OTHERS = JobQueue(3, limits.JOB_SECONDS), JobQueue(3, limits.JOB_SECONDS)
QUERIES = JobQueue(4, limits.QUERY_SECONDS)


async def cancel_on_disconnect(request: Request, work: Awaitable[Result]) -> Result:
    """Await `work`, unless the client disconnects. The request's body must have been read."""
    working, gone = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, gone], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise HTTPException(408, "The client has disconnected.")
        return working.result()
    finally:
        working.cancel()
        gone.cancel()


class _TemporaryFileResponse(FileResponse):
    """A response that removes its file's folder afterwards, whether it was sent or not."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            shutil.rmtree(Path(self.path).parent)
