"""Starts each run and study in a process of its own, passes requests on, and notes how it ended."""

import asyncio
import itertools
import json
import signal
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from fastapi import HTTPException

from dwellsim.core import limits
from dwellsim.runs.writing import note_stop
from dwellsim.server.allowed_hosts import AllowedHosts
from dwellsim.server.orders import RunOrder
from dwellsim.server.refusals import Refusal
from dwellsim.server.workspace import RUNS, Workspace

_GRACE_S = 10


class Ended(Exception):
    """The run's process has gone."""


class WorkerProcess:
    """The server's end of a worker's `Channel`."""

    def __init__(self, child: asyncio.subprocess.Process) -> None:
        self.child, self.numbers = child, itertools.count()
        self.waiting: dict[int, asyncio.Future[bytes]] = {}
        self.cancelled = False
        #: Its result is why the run broke off, or None.
        self.over = asyncio.ensure_future(self._listen())

    @classmethod
    async def start(cls, folder: Path, module: str = "worker") -> "WorkerProcess":
        pipe = asyncio.subprocess.PIPE
        child = await asyncio.create_subprocess_exec(
            # -P keeps a file in the workspace from being imported in place of a module.
            *(sys.executable, "-P", "-m", f"dwellsim.server.{module}"),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=folder,
            limit=limits.ANSWER_BYTES,
            start_new_session=True,  # Ctrl-C is for the server, which then ends its runs
        )
        return cls(child)

    def cancel(self) -> None:
        self.cancelled = True
        with suppress(ProcessLookupError):
            self.child.terminate()

    async def order(self, line: str) -> bytes:
        return await self._send(next(self.numbers), line)

    async def ask(self, kind: str, body: object = None) -> bytes:
        """The answer as JSON."""
        number = next(self.numbers)
        return await self._send(number, json.dumps([number, kind, body]))

    async def _send(self, number: int, line: str) -> bytes:
        assert self.child.stdin
        if self.over.done():
            raise Ended
        self.waiting[number] = asyncio.get_running_loop().create_future()
        self.child.stdin.write(f"{line}\n".encode())
        return await self.waiting[number]

    async def _listen(self) -> str | None:
        assert self.child.stdout
        last_words, cause = asyncio.ensure_future(self._last_words()), None
        while (line := await self.child.stdout.readline()).endswith(b"\n"):
            number, verdict, body = line.split(b" ", 2)
            asker = self.waiting.pop(int(number), None)
            if int(number) < 0:
                cause = Refusal.model_validate_json(body).message
            elif asker and not asker.done() and verdict == b"ok":
                asker.set_result(body)
            elif asker and not asker.done():
                asker.set_exception(HTTPException(422, Refusal.model_validate_json(body)))
        code, said = await self.child.wait(), await last_words
        for asker in self.waiting.values():
            if not asker.done():
                asker.set_exception(Ended())
        if code < 0:
            why = ", as happens when memory runs out" if -code == signal.SIGKILL else ""
            return f"its process was ended by {signal.Signals(-code).name}{why}"
        return f"its process crashed: {said}" if code else cause

    async def _last_words(self) -> str:
        assert self.child.stderr
        lines = deque([b""], 1)
        async for line in self.child.stderr:
            lines.append(line)
            sys.stderr.write(line.decode(errors="replace"))
        return lines[0].decode(errors="replace").strip()


class Runner:
    """One process is always kept ready, so that a run does not wait for Python's imports."""

    def __init__(self, workspace: Workspace, reach: AllowedHosts) -> None:
        self.workspace, self.reach = workspace, reach
        #: The runs that are going on, by id.
        self.live: dict[str, WorkerProcess] = {}
        self.studies: dict[str, WorkerProcess] = {}
        self._busy: set[WorkerProcess] = set()
        self._spare: asyncio.Future[WorkerProcess] | None = None

    def prepare(self) -> None:
        self._spare = asyncio.ensure_future(WorkerProcess.start(self.workspace.root))

    async def start(self, order: RunOrder) -> str:
        """The run's id, once it has its folder."""
        if order.mqtt is not None:
            self.reach.check_broker(order.mqtt)
        for name, places in order.cosim.items():
            for where in places:
                self.reach.check_simulator(where, name)
        self._check_room()
        process = self._employ(await self._take_spare())
        try:
            id: str = json.loads(await process.order(order.model_dump_json()))
        except Ended:
            raise HTTPException(500, f"The run did not start: {await process.over}.") from None
        self.live[id] = process
        process.over.add_done_callback(lambda over: self._retire(id, over.result()))
        return id

    async def start_study(
        self, id: str, order: str, ended: Callable[[str | None, bool], object]
    ) -> None:
        """Returns once the study has accepted its options, and raises its refusal if it does not.

        `ended` is told later why it broke off, if it did, and whether it was cancelled.
        """
        self._check_room()
        process = self._employ(await WorkerProcess.start(self.workspace.root, "study_worker"))
        try:
            await process.order(order)
        except Ended:
            why = await process.over or "it was stopped"
            raise HTTPException(500, f"The study did not start: {why}.") from None
        self.studies[id] = process

        def retire(over: asyncio.Future[str | None]) -> None:
            ended(None if process.cancelled else over.result(), process.cancelled)
            self.studies.pop(id, None)

        process.over.add_done_callback(retire)

    async def finished(self, id: str) -> None:
        """Returns when run.json says how it ended."""
        while process := self.live.get(id):
            await asyncio.shield(process.over)
            await asyncio.sleep(0)

    async def close(self) -> None:
        """Each run keeps its rows so far, and is marked incomplete."""
        processes = [*self._busy, *([await self._spare] if self._spare else [])]
        for process in processes:
            process.cancel()
        await asyncio.wait([process.over for process in processes], timeout=_GRACE_S)
        for process in processes:
            with suppress(ProcessLookupError):
                process.child.kill()

    def _check_room(self) -> None:
        if len(self._busy) >= limits.LIVE_RUNS:
            raise HTTPException(429, f"{limits.LIVE_RUNS} runs are going on. Stop one first.")

    def _employ(self, process: WorkerProcess) -> WorkerProcess:
        self._busy.add(process)
        process.over.add_done_callback(lambda _: self._busy.discard(process))
        return process

    async def _take_spare(self) -> WorkerProcess:
        spare = self._spare
        self.prepare()
        assert spare
        process = await spare
        return await WorkerProcess.start(self.workspace.root) if process.over.done() else process

    def _retire(self, id: str, cause: str | None) -> None:
        if cause:
            with suppress(OSError):
                note_stop(self.workspace.root / RUNS / id, cause)
        del self.live[id]
