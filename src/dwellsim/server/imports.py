"""The route that makes a scenario or a run of uploaded files."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from dwellsim.core.errors import InputError, quoted
from dwellsim.core.textfiles.names import safe_name
from dwellsim.importers.any_file import are_home_logs, import_any
from dwellsim.importers.file_kinds import is_scenario
from dwellsim.runs import Run
from dwellsim.runs.writing import create_folder
from dwellsim.server import job_queues
from dwellsim.server.scenario_uploads import as_folder
from dwellsim.server.state import TheServer
from dwellsim.server.workspace import Workspace

router = APIRouter(tags=["scenarios"])


class ImportResponse(BaseModel):
    """What was made of the uploaded files."""

    kind: Literal["scenario", "run", "log"]
    id: str | None = Field(description="None for a `log`, of which nothing was made.")
    notes: list[str] = Field(description="What was assumed or left out.")


@router.post("/imports", status_code=201)
async def import_files(
    studio: TheServer,
    files: list[UploadFile],
    response: Response,
    plan: str | None = None,
    date_order: str | None = None,
    timezone: str | None = None,
    hold_logs: Annotated[
        bool, Query(description="If they are a home's log, only say so, with 200.")
    ] = False,
) -> ImportResponse:
    """As `dwellsim import`; a scenario of our own is copied, with the files that it names.

    The options are for a home's log, and `plan` is a scenario's id.
    """
    for_logs = {"date_order": date_order, "timezone": timezone}
    for_logs |= {"plan": None if plan is None else str(studio.workspace.scenario(plan))}
    with tempfile.TemporaryDirectory() as inbox:
        paths = await run_in_threadpool(_stored, files, Path(inbox))
        named = {
            Path(each.filename or "").name: path for each, path in zip(files, paths, strict=True)
        }
        made = await job_queues.OTHERS.run(
            _opened, named, studio.workspace, for_logs, studio.plugins, hold_logs
        )
    if made.id is None:
        response.status_code = 200
    elif made.kind == "scenario":
        studio.workspace.register.note_new(studio.workspace.root / made.id)
    return made


def _stored(files: Sequence[UploadFile], inbox: Path) -> list[Path]:
    paths = []
    for upload in files:
        given = Path(upload.filename or "")
        path = inbox / (safe_name(given.stem) + (given.suffix and f".{safe_name(given.suffix)}"))
        if path in paths:
            raise HTTPException(422, f"Two of the files are named {quoted(path.name)}.")
        paths.append(path)
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
    return paths


def _opened(
    files: dict[str, Path],
    workspace: Workspace,
    for_logs: dict[str, str | None],
    plugins: list[Path],
    hold_logs: bool,
) -> ImportResponse:
    """Import the files, which are keyed by the names that the user gave them."""
    paths = list(files.values())
    if scenarios := list(filter(is_scenario, paths)):
        if len(scenarios) > 1:
            message = f"this is a second scenario, after {scenarios[0].name}. Open one at a time."
            raise InputError.at(str(scenarios[1]), message)
        others = {name: path for name, path in files.items() if path not in scenarios}
        name, contents, notes = as_folder(scenarios[0], others)
        folder = create_folder(workspace.free_folder(name), name, contents)
        return ImportResponse(kind="scenario", id=folder.name, notes=notes)
    if hold_logs and are_home_logs(paths):
        return ImportResponse(kind="log", id=None, notes=[])
    return _imported(paths, workspace, for_logs, plugins)


def _imported(
    paths: list[Path], workspace: Workspace, for_logs: dict[str, str | None], plugins: list[Path]
) -> ImportResponse:
    name = max(paths, key=lambda path: path.stat().st_size).stem

    def out(is_run: bool) -> Path:
        return workspace.free_run(name) if is_run else workspace.free_folder(name)

    plugins = [each.resolve() for each in plugins]
    with chdir(paths[0].parent):  # so that the run's notes name each file as the user does
        made = import_any([Path(path.name) for path in paths], out, plugins, **for_logs)
    if not isinstance(made, Run):
        files, notes = made
        return ImportResponse(kind="scenario", id=files[0].parent.name, notes=notes)
    return ImportResponse(kind="run", id=made.path.name, notes=made.notes())
