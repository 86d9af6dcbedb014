"""The routes that list, start and steer runs."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, HTTPException
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from dwellsim.core.errors import RunError
from dwellsim.core.units import SECOND
from dwellsim.engine.workers import WorkerDied
from dwellsim.runs import Run, open_run
from dwellsim.runs.figures import figures
from dwellsim.runs.folder import INFO_FILE
from dwellsim.scenario.edits import Edit
from dwellsim.server import run_worker
from dwellsim.server.orders import RunChoices, RunControl, RunOrder
from dwellsim.server.schemas import ResponseModel
from dwellsim.server.so_far import SO_FAR_FILE
from dwellsim.server.spelling import FailureCause
from dwellsim.server.state import ServerState, TheServer

router = APIRouter(tags=["runs"])
_ON_PURPOSE = ("Ctrl-C", "SIGTERM", "SIGHUP", "SIGBREAK")


class StartRequest(RunChoices):
    """A request to start a run of a scenario, or to repeat an earlier run."""

    scenario: str | None = Field(None, description="A scenario's id, such as example:apartment.")
    repeat: str | None = Field(None, description="In its place: a run's id, edits and all.")
    wait: bool = Field(False, description="Answer only when the run has ended.")


class AppliedEdit(ResponseModel):
    """An edit that was made to a live run. It has the keys of its request too."""

    model_config = ConfigDict(extra="allow")

    at_s: float
    do: str
    name: str


class RunStatus(ResponseModel):
    """A run's state, and a summary of what it holds so far."""

    id: str
    name: str
    status: Literal["live", "complete", "failed", "incomplete"]
    cause: FailureCause | None = Field(None, description="Why it failed, or what it did not meet.")
    changed: float = Field(description="In seconds of the epoch.")
    seed: int | None = None
    parameters: dict[str, Any] = Field({})
    start: datetime | None = None
    timezone: str = "UTC"
    simulated_s: float = Field(0, description="How far its rows on disk go.")
    rows: dict[str, int] = Field({})
    figures: dict[str, float] = Field({})
    edits: list[AppliedEdit] = Field([], description="Those made while it ran.")
    notes: list[str] = Field([], description="What was assumed, left out or not reached.")
    compiling: str = Field("", description="What a live run is compiling just now, if anything.")
    waits_for: str = Field(
        "", description="What a live run needs before its first step, if anything."
    )
    lacks_going_on: bool = Field(
        False, description="Whether it lacks the activities and incidents that had not ended."
    )


class RunPosition(BaseModel):
    """The moment at which a live run carried out a request."""

    at: float = Field(description="When it took effect, in seconds of the run.")


@router.get("/runs")
def list_runs(studio: TheServer) -> list[RunStatus]:
    """The latest first."""
    return statuses(studio, studio.workspace.runs())


def statuses(studio: ServerState, folders: Mapping[str, Path]) -> list[RunStatus]:
    found = []
    for id, folder in folders.items():
        with suppress(OSError):  # it was discarded just now
            found.append(_status(studio, id, folder))
    return sorted(found, key=lambda each: -each.changed)


@router.post("/runs", status_code=201)
async def start_run(studio: TheServer, start: StartRequest) -> RunStatus:
    """Run a scenario in a process of its own. 422, with its problems, if it is not valid."""
    if start.scenario is not None and start.repeat is None:
        source = studio.workspace.scenario(start.scenario)
    elif start.repeat is not None and start.scenario is None:
        source = studio.workspace.run(start.repeat)
    else:
        raise HTTPException(422, "Give either a scenario, or a run to repeat.")
    choices = start.model_dump(include=set(RunChoices.model_fields))
    order = RunOrder(scenario=source, repeats=bool(start.repeat), plugins=studio.plugins, **choices)
    id = await studio.runner.start(order)
    if start.wait:
        await studio.runner.finished(id)
    return await run_in_threadpool(run_status, studio, id)


@router.get("/runs/{id}")
def run_status(studio: TheServer, id: str) -> RunStatus:
    return _status(studio, id, studio.workspace.run(id))


@router.delete("/runs/{id}", status_code=204)
def discard_run(studio: TheServer, id: str) -> None:
    """Move it to the workspace's .trash folder."""
    if id in studio.runner.live:
        raise HTTPException(409, "This run is going on. Stop it first.")
    studio.workspace.discard_run(id)


@router.post("/runs/{id}/control")
async def control_run(studio: TheServer, id: str, control: RunControl) -> RunPosition:
    """Play, pause, step, change the speed or stop. It answers when that is done."""
    process = studio.runner.live.get(id)
    try:
        reached = await _ask(studio, id, run_worker.control, control)
    except HTTPException:
        if not (process and control.do == "stop"):
            raise
    if control.do != "stop":
        return reached
    await studio.runner.finished(id)
    return RunPosition(at=run_status(studio, id).simulated_s)


@router.post("/runs/{id}/edits")
async def edit_run(studio: TheServer, id: str, edit: Edit) -> RunPosition:
    """Change a live run from now on. The edit goes into its scenario, so it can be repeated."""
    return await _ask(studio, id, run_worker.edit, edit.model_dump(mode="json", exclude_unset=True))


async def _ask(
    studio: ServerState, id: str, question: Callable[..., Future[int]], body: object
) -> RunPosition:
    if process := studio.runner.live.get(id):
        with suppress(WorkerDied):
            return RunPosition(at=await process.ask(question, body) / SECOND)
    studio.workspace.run(id)
    raise HTTPException(409, "This run has ended.")


def _status(studio: ServerState, id: str, folder: Path) -> RunStatus:
    task, changed = studio.runner.live.get(id), (folder / INFO_FILE).stat().st_mtime
    try:
        status = _described(id, open_run(folder), task is not None, changed)
        status.compiling = task.worker.compiling if task else ""
        status.waits_for = studio.runner.waits_for.get(id, "")
        return status
    except RunError as error:
        cause = str(error).rstrip(".")
    except (LookupError, TypeError, ValueError, AttributeError):
        cause = f"its {INFO_FILE} is damaged"
    return RunStatus(id=id, name=folder.name, status="failed", cause=cause, changed=changed)


def _described(id: str, run: Run, live: bool, changed: float) -> RunStatus:
    cause = run.info.get("stopped_by")
    unmet = [name for name, each in run.summary.get("expectations", {}).items() if not each["met"]]
    status: Any = "failed" if cause and cause not in _ON_PURPOSE else run.status
    return RunStatus(
        id=id,
        name=run.name,
        status="live" if live else status,
        cause=cause or (f"it did not meet {', '.join(unmet)}" if unmet and run.complete else None),
        changed=changed,
        seed=None if "logs" in run.info else run.seed,
        parameters=run.info.get("parameters", {}),
        start=run.start,
        timezone=run.timezone,
        simulated_s=run.summary.get("simulated_s", 0),
        rows=run.summary.get("rows", {}),
        figures=figures(run),
        edits=run.info.get("edits", []),
        notes=run.notes(),
        lacks_going_on=not (run.complete or live or (run.path / SO_FAR_FILE).exists()),
    )
