"""The route that makes a scenario or a run of uploaded files."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, HTTPException, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from dwellsim.errors import quoted
from dwellsim.runs import Run
from dwellsim.runs.importing import import_any
from dwellsim.scenario.saving import safe_name
from dwellsim.server import lanes
from dwellsim.server.studio import TheStudio
from dwellsim.server.workspace import Workspace

router = APIRouter(tags=["scenarios"])


class Imported(BaseModel):
    kind: Literal["scenario", "run"]
    id: str
    notes: list[str] = Field(description="What was assumed or left out.")


@router.post("/imports", status_code=201)
async def import_files(
    studio: TheStudio,
    files: list[UploadFile],
    plan: str | None = None,
    date_order: str | None = None,
    timezone: str | None = None,
) -> Imported:
    """As `dwellsim import`. The options are for a home's log, and `plan` is a scenario's id."""
    for_logs = {"date_order": date_order, "timezone": timezone}
    for_logs |= {"plan": None if plan is None else str(studio.workspace.scenario(plan))}
    with tempfile.TemporaryDirectory() as inbox:
        paths = await run_in_threadpool(_stored, files, Path(inbox))
        return await lanes.OTHERS.do(_imported, paths, studio.workspace, for_logs, studio.plugins)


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


def _imported(
    paths: list[Path], workspace: Workspace, for_logs: dict[str, str | None], plugins: list[Path]
) -> Imported:
    name = max(paths, key=lambda path: path.stat().st_size).stem

    def out(is_run: bool) -> Path:
        return workspace.free_run(name) if is_run else workspace.free_folder(name)

    made = import_any(paths, out, plugins, **for_logs)
    if not isinstance(made, Run):
        files, notes = made
        return Imported(kind="scenario", id=files[0].parent.name, notes=notes)
    notes = [note.replace(f"{paths[0].parent}/", "") for note in made.summary.get("notes", [])]
    return Imported(kind="run", id=made.path.name, notes=notes)
