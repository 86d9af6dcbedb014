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
from dwellsim.core.options import spelling
from dwellsim.core.textfiles.names import safe_name
from dwellsim.importers.any_file import are_home_logs, import_any
from dwellsim.importers.dxf_or_pdf import convert_drawing, drawing_format
from dwellsim.importers.file_kinds import is_scenario
from dwellsim.options.drawings import DrawingOptions
from dwellsim.runs import Run
from dwellsim.runs.writing import create_folder
from dwellsim.scenario.foreign_files import refuse_unsupported
from dwellsim.server import job_queues
from dwellsim.server.scenario_uploads import as_folder
from dwellsim.server.spelling import for_studio
from dwellsim.server.state import TheServer
from dwellsim.server.workspace import Workspace

router = APIRouter(tags=["scenarios"])


class DrawingLayerView(BaseModel):
    """A layer of a DXF drawing."""

    name: str
    role: str | None = Field(description="What it is taken to hold; None if that is unknown.")
    size: int = Field(description="How many lines and texts are on it.")
    taken: str


class DrawingPreview(BaseModel):
    """How a DXF drawing or a PDF would be read."""

    unit: str | None
    layers: list[DrawingLayerView]
    pages: int | None
    scale: str | None


class ImportResponse(BaseModel):
    """What was made of the uploaded files."""

    kind: Literal["scenario", "run", "log", "drawing"]
    id: str | None = Field(description="None for a `log` or `drawing`, of which nothing was made.")
    notes: list[str] = Field(description="What was assumed or left out.")
    drawing: DrawingPreview | None = None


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
    unit: str | None = None,
    layer: Annotated[list[str] | None, Query(description="Each as NAME=ROLE.")] = None,
    page: int | None = None,
    scale: str | None = None,
    hold_drawings: Annotated[
        bool, Query(description="For a DXF or PDF, only say how it would be read, with 200.")
    ] = False,
) -> ImportResponse:
    """As `dwellsim import`; a scenario of our own is copied, with the files that it names.

    `plan`, which is a scenario's id, `date_order` and `timezone` are for a home's log. `unit`,
    `layer`, `page` and `scale` are for a DXF or PDF.
    """
    layers = {name: role for each in layer or () for name, _, role in [each.rpartition("=")]}
    drawing = DrawingOptions(unit=unit, layers=layers, page=page, scale=scale)
    for_logs = {"date_order": date_order, "timezone": timezone}
    for_logs |= {"plan": None if plan is None else str(studio.workspace.scenario(plan))}
    with tempfile.TemporaryDirectory() as inbox:
        paths = await run_in_threadpool(_stored, files, Path(inbox))
        named = {
            Path(each.filename or "").name: path for each, path in zip(files, paths, strict=True)
        }
        if hold_drawings and len(paths) == 1 and drawing_format(paths[0]):
            made = await job_queues.OTHERS.run(_previewed, paths[0], drawing)
        else:
            made = await job_queues.OTHERS.run(
                _opened, named, studio.workspace, for_logs, drawing, studio.plugins, hold_logs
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


def _previewed(file: Path, options: DrawingOptions) -> ImportResponse:
    refuse_unsupported(file)
    with chdir(file.parent), spelling(for_studio):
        made = convert_drawing([Path(file.name)], file.stem, options)
    layers = [DrawingLayerView(**layer._asdict()) for layer in made.layers]
    preview = DrawingPreview(unit=made.unit, layers=layers, pages=made.pages, scale=made.scale)
    return ImportResponse(kind="drawing", id=None, notes=made.notes, drawing=preview)


def _opened(
    files: dict[str, Path],
    workspace: Workspace,
    for_logs: dict[str, str | None],
    drawing: DrawingOptions,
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
    return _imported(paths, workspace, for_logs, drawing, plugins)


def _imported(
    paths: list[Path],
    workspace: Workspace,
    for_logs: dict[str, str | None],
    drawing: DrawingOptions,
    plugins: list[Path],
) -> ImportResponse:
    name = max(paths, key=lambda path: path.stat().st_size).stem

    def out(is_run: bool) -> Path:
        return workspace.free_run(name) if is_run else workspace.free_folder(name)

    plugins = [each.resolve() for each in plugins]
    # The folder is changed so that the notes name each file as the user does.
    with chdir(paths[0].parent), spelling(for_studio):
        made = import_any([Path(path.name) for path in paths], out, plugins, drawing, **for_logs)
    if not isinstance(made, Run):
        files, notes = made
        return ImportResponse(kind="scenario", id=files[0].parent.name, notes=notes)
    return ImportResponse(kind="run", id=made.path.name, notes=made.notes())
