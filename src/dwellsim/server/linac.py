"""Linac's REST calls, with its paths and its answers, so that its users' scripts work here."""

import json
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from fastapi.routing import APIRoute

from dwellsim.core import limits
from dwellsim.core.errors import DwellsimError, RunError, SourceLocation
from dwellsim.server import linac_jobs
from dwellsim.server.job_queues import CHECKS, OTHERS
from dwellsim.server.linac_jobs import PLAN, SCRIPT, SETTINGS
from dwellsim.server.linac_slots import LinacSlot, LinacSlots
from dwellsim.server.refusals import ErrorResponse, refusal_of
from dwellsim.server.runs import run_status
from dwellsim.server.state import TheServer

RUN_HEADER = "dwellsim-run"
_CONSUMED = "consumed"


class _LinacCall(APIRoute):
    """Linac refuses in plain text, and with the status 200 unless it cannot read the request."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def answer(request: Request) -> Response:
            try:
                return await handle(request)
            except DwellsimError as error:
                return _error(refusal_of(error))
            except HTTPException as error:
                cause: Any = error.detail
                if error.status_code == 403 and isinstance(cause, ErrorResponse):
                    cause = cause.message  # its problems are worded for a form
                return _error(cause, error.status_code if error.status_code in (400, 413) else 200)

        return answer


router = APIRouter(tags=["linac"], route_class=_LinacCall, default_response_class=PlainTextResponse)


def add_calls(app: FastAPI) -> None:
    app.state.linac_slots = LinacSlots()
    app.include_router(router, prefix="/api")
    app.include_router(router, prefix="/linac/{slot}/api", include_in_schema=False)


async def _slot(request: Request) -> LinacSlot:
    return LinacSlot(request.app.state.linac_slots, request.path_params.get("slot", ""))


async def _body(request: Request) -> bytes:
    """The request's body, whatever its content type."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.FILE_BYTES:
            size = limits.FILE_BYTES // 1_000_000
            raise HTTPException(413, f"this is larger than the limit of {size} MB.")
    return bytes(body)


def _json_body(body: Annotated[bytes, Depends(_body)]) -> bytes:
    try:
        json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"this is not valid JSON: {error}.") from None
    return body


TheSlot = Annotated[LinacSlot, Depends(_slot)]
Text = Annotated[bytes, Depends(_body)]
Json = Annotated[bytes, Depends(_json_body)]


@router.get("/system/ping")
async def ping() -> str:
    return "pong"


@router.get("/system/passiveSensors")
async def passive_sensors(studio: TheServer) -> Response:
    """A JSON list of class names."""
    return _json(json.dumps(await OTHERS.run(linac_jobs.sensor_classes, False, studio.plugins)))


@router.get("/system/activeSensors")
async def active_sensors(studio: TheServer) -> Response:
    """A JSON list of class names."""
    return _json(json.dumps(await OTHERS.run(linac_jobs.sensor_classes, True, studio.plugins)))


@router.post("/roomConfig/floorplan")
async def post_floor_plan(studio: TheServer, slot: TheSlot, plan: Json) -> str:
    """Takes Linac's floor plan as JSON."""
    with _folder_of({PLAN: plan}) as folder:
        await CHECKS.run(linac_jobs.check, folder, studio.plugins)
    slot.keep(PLAN, plan)
    return _CONSUMED


@router.get("/roomConfig/floorplan")
async def get_floor_plan(slot: TheSlot) -> Response:
    return _json(slot.files().get(PLAN))


@router.post("/simulation/input")
async def post_script(studio: TheServer, slot: TheSlot, script: Text) -> str:
    """Takes the script as plain text, or as {"input": "…"}."""
    if PLAN not in (files := slot.files()):
        raise RunError("no floorplan has been instantiated")
    with _folder_of({PLAN: files[PLAN], SCRIPT: script}) as folder:
        text = await CHECKS.run(linac_jobs.check, folder, studio.plugins)
    slot.keep(SCRIPT, text.encode(errors="replace"))
    return _CONSUMED


@router.get("/simulation/input")
@router.get("/simulation/Input", include_in_schema=False)  # as Linac spells it
async def get_script(slot: TheSlot) -> Response:
    return PlainTextResponse(slot.files().get(SCRIPT))


@router.post("/simulation/simulator")
async def post_simulator(studio: TheServer, slot: TheSlot, settings: Json) -> Response:
    """Takes Linac's settings, runs, and answers when done. The header dwellsim-run has the id."""
    if SCRIPT not in (files := slot.files()):
        raise RunError("no instructions input has been instantiated")
    name = f"linac {slot.name}".strip()
    with _folder_of(files | {SETTINGS: settings}) as folder:
        order, table = await OTHERS.run(linac_jobs.order, folder, name, studio.plugins)
        id = await studio.runner.start(order)
        slot.keep(SETTINGS, settings)
        await studio.runner.finished(id)
    answer: Response = PlainTextResponse(_CONSUMED)
    try:
        ended = await run_in_threadpool(run_status, studio, id)
        if ended.status != "complete":
            raise RunError(f"the run broke off: {ended.cause}")
        if table:
            await OTHERS.run(linac_jobs.write_table, studio.workspace.run(id), table)
    except DwellsimError as error:
        answer = _error(refusal_of(error))
    answer.headers[RUN_HEADER] = id
    return answer


@router.get("/simulation/simulator")
async def get_simulator(slot: TheSlot) -> Response:
    """The settings of the last run."""
    return _json(slot.files().get(SETTINGS))


@contextmanager
def _folder_of(files: dict[str, bytes]) -> Iterator[Path]:
    """A temporary folder of these files, which later posts cannot change."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        yield Path(folder)


def _json(content: bytes | str | None) -> Response:
    return Response(content, media_type="application/json" if content else None)


def _error(cause: str | ErrorResponse, status: int = 200) -> Response:
    if isinstance(cause, ErrorResponse):
        # The settings become options of the run, which its problems would name.
        lines = []
        for each in cause.problems:
            file = each.file if each.file in (PLAN, SCRIPT) else SETTINGS
            lines.append(f"{SourceLocation(file, each.line, each.column)}: {each.message}")
        cause = "\n".join(lines) or cause.message
    return PlainTextResponse(f"ERROR: {cause}", status)
