"""The routes for scenarios and their files."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Header, HTTPException, Query, Request, Response
from fastapi import Path as InPath
from pydantic import BaseModel, Field

from dwellsim.core.errors import InputError, RunError
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.examples import SCENARIO_FILE
from dwellsim.options.homes import HomeOptions
from dwellsim.runs import Run, open_run
from dwellsim.runs.origin import comes_from
from dwellsim.runs.writing import create_folder
from dwellsim.scenario.finding import title_of
from dwellsim.server import job_queues, jobs
from dwellsim.server.files import PICTURES, WorkspaceFiles, version_of
from dwellsim.server.history import History, SavedVersion
from dwellsim.server.refusals import ErrorDetail
from dwellsim.server.runs import RunStatus, statuses
from dwellsim.server.schemas import HomeRequest, RequestModel
from dwellsim.server.state import ServerState, TheServer
from dwellsim.server.views.palette import palette
from dwellsim.server.views.shapes import PaletteKinds, ScenarioSketch
from dwellsim.server.workspace import EXAMPLE, PROPOSED
from dwellsim.study.findings import FINDINGS_FILE, PLACEMENT_FILES

router = APIRouter(tags=["scenarios"])
_BLANK = "start: 2025-03-03 06:00\nduration: 1d\n"
_VERSIONS = 200  # in one answer
_NEW_SEEDS = 100_000
_LAST_NUMBER = 2**62
_HEAD = 20_000  # characters; a file that is longer is not parsed just to be listed


class ListedScenario(BaseModel):
    """A scenario of the workspace, or an example."""

    id: str
    name: str
    about: str | None
    example: bool = Field(description="An example cannot be changed; a copy of it can.")
    changed: float = Field(description="In seconds of the epoch.")


class OpenedScenario(ListedScenario):
    """A scenario, with its files."""

    main: str = Field(description="The name of the scenario's own file.")
    files: dict[str, str] = Field(description="The version of each; the scenario comes first.")


class NewScenario(RequestModel):
    """A request for a new scenario, empty or copied."""

    name: str = Field("home", description="Of its folder; with a number, if that was ever taken.")
    like: str | None = Field(
        None, description="The id of a scenario to copy. Without, it is empty."
    )


class RandomScenario(HomeRequest):
    """A request for a generated home, as `dwellsim new` can write one."""

    seed: int | None = Field(
        None,
        ge=0,
        lt=2**53,
        description="The same seed and choices give the same home. By default a new one.",
        title="seed",
    )


class UnsavedScenario(RequestModel):
    """A request to check a scenario, perhaps with text that is not saved yet."""

    text: str | None = Field(None, description="To be checked in place of the saved file.")
    settings: dict[str, Any] = Field({}, description="Values by parameter or dotted path.")
    covering: list[str] = Field([], description="The radios whose coverage is wanted.")
    unused_scripts: bool = Field(False, description="Also check the scripts that nobody runs.")


class CheckedScenario(BaseModel):
    """A scenario's problems, or else its warnings, and a drawing of its valid parts."""

    problems: list[ErrorDetail]
    warnings: list[str]
    sketch: ScenarioSketch | None


@router.get("/schema")
def schema(studio: TheServer) -> dict[str, Any]:
    """The JSON Schema of the scenario file."""
    return studio.schema


@router.get("/palette", response_model=PaletteKinds)
def kinds(studio: TheServer) -> dict[str, Any]:
    """The kinds of sensor, object and routine that can be put on a plan."""
    return palette(studio.plugins)


@router.get("/scenarios")
def list_scenarios(studio: TheServer) -> list[ListedScenario]:
    return [_listed(id, file) for id, file in studio.workspace.scenarios().items()]


@router.post("/scenarios", status_code=201)
async def create_scenario(studio: TheServer, new: NewScenario) -> OpenedScenario:
    contents: dict[str, bytes] = {SCENARIO_FILE: _BLANK.encode()}
    if new.like is not None:
        files = _files(studio, new.like)
        contents = files.contents()
        contents[SCENARIO_FILE] = contents.pop(files.main.name)
        if FINDINGS_FILE in contents:  # it is a placement, whose report is no part of a copy
            contents = {name: contents[name] for name in contents if name not in PLACEMENT_FILES}
    return _created(studio, new.name, contents)


@router.post("/scenarios/random", status_code=201)
async def create_random_home(studio: TheServer, asked: RandomScenario) -> OpenedScenario:
    """Its folder is named after its seed. 422 if the household cannot fit the size."""
    seed = secrets.randbelow(_NEW_SEEDS) if asked.seed is None else asked.seed
    options = HomeOptions(**asked.model_dump(exclude={"seed"}))
    text = await job_queues.CHECKS.run(jobs.random_home, seed, options)
    return _created(studio, f"home-{seed}", {SCENARIO_FILE: text.encode()})


def _created(studio: ServerState, name: str, contents: dict[str, bytes]) -> OpenedScenario:
    folder = create_folder(studio.workspace.free_folder(name), name, contents)
    studio.workspace.register.note_new(folder)
    return open_scenario(studio, folder.name)


@router.get("/scenarios/{id}")
def open_scenario(studio: TheServer, id: str, deleted: bool = False) -> OpenedScenario:
    """With `deleted`, also one whose file is gone, as long as it has a history."""
    files, versions = _files(studio, id, deleted), {}
    for name in files.names():
        with suppress(HTTPException):  # one that is too large is of no use to a scenario
            versions[name] = version_of(files.read(name))
    if files.main.exists():
        # Before an edit hides that it is back from the trash:
        studio.workspace.scenario_since(id, studio.workspace.scenario(id))
    return OpenedScenario(
        **_listed(id, files.main).model_dump(), main=files.main.name, files=versions
    )


@router.delete("/scenarios/{id}", status_code=204)
def discard_scenario(studio: TheServer, id: str) -> None:
    """Move it to the workspace's .trash folder."""
    _own_files(studio, id)
    studio.workspace.discard_scenario(id)


@router.get("/scenarios/{id}/files/{name:path}", response_class=Response)
async def read_file(studio: TheServer, id: str, name: str) -> Response:
    """Its bytes, with its version as the ETag."""
    content = _files(studio, id, deleted=True).show(name)  # on the loop, in turn with the writes
    kind = PICTURES.get(Path(name).suffix.lower(), "text/plain")
    return Response(content, headers={"etag": f'"{version_of(content)}"'}, media_type=kind)


@router.put(
    "/scenarios/{id}/files/{name:path}",
    status_code=204,
    openapi_extra={"requestBody": {"content": {"application/octet-stream": {}}}},
)
async def write_file(
    studio: TheServer,
    id: str,
    name: str,
    request: Request,
    if_match: Annotated[str | None, Header(description="The version that it replaces.")] = None,
) -> Response:
    """Save the body as it is, valid or not. 409 if the file is not at that version any more."""
    files, content = _own_files(studio, id, deleted=True), await request.body()
    files.write(name, content, if_match and if_match.strip('"'))  # on the loop, so one at a time
    return Response(status_code=204, headers={"etag": f'"{version_of(content)}"'})


@router.delete("/scenarios/{id}/files/{name:path}", status_code=204)
async def delete_script(
    studio: TheServer,
    id: str,
    name: str,
    if_match: Annotated[str | None, Header(description="The version that it deletes.")] = None,
) -> None:
    """It stays in the history. 409 if the script is not at that version any more."""
    _own_files(studio, id, deleted=True).delete(name, if_match and if_match.strip('"'))


@router.get("/scenarios/{id}/history")
def list_versions(
    studio: TheServer,
    id: str,
    file: str | None = None,
    before: Annotated[int | None, Query(ge=1, le=_LAST_NUMBER)] = None,
) -> list[SavedVersion]:
    """The latest 200 versions of its text files, or of one; or those `before` that number."""
    return _history(studio, id).versions(file, before, _VERSIONS)


@router.get("/scenarios/{id}/history/{number}", response_class=Response)
def read_version(
    studio: TheServer, id: str, number: Annotated[int, InPath(ge=1, le=_LAST_NUMBER)]
) -> Response:
    """Its bytes. To restore it, save them."""
    return Response(_history(studio, id).content(number), media_type="text/plain")


@router.post("/scenarios/{id}/check", response_model=CheckedScenario)
async def check_scenario(studio: TheServer, id: str, draft: UnsavedScenario) -> Response:
    """All its problems, and a drawing of whatever is sound."""
    files, given = _files(studio, id, deleted=True), (draft.text, draft.settings, draft.covering)
    scripts = files.scripts() if draft.unused_scripts else []
    found = await job_queues.CHECKS.run(jobs.check, files.main, *given, studio.plugins, scripts)
    return Response(found, media_type="application/json")


@router.get("/scenarios/{id}/runs")
def scenario_runs(studio: TheServer, id: str) -> list[RunStatus]:
    """The runs that were made from it, here or on the command line. The latest first."""
    made = _test_of_origin(studio, id, studio.workspace.scenario(id))

    def is_own(folder: Path) -> bool:
        with suppress(RunError):
            return made(open_run(folder))
        return False

    return statuses(studio, {id: at for id, at in studio.workspace.runs().items() if is_own(at)})


@router.get("/runs/{id}/scenario")
def run_scenario(studio: TheServer, id: str) -> ListedScenario | None:
    """The scenario that it was made from. Null if that is not in the workspace."""
    run = open_run(studio.workspace.run(id))
    for scenario, file in studio.workspace.scenarios().items():
        if _test_of_origin(studio, scenario, file)(run):
            return _listed(scenario, file)
    return None


def _test_of_origin(studio: ServerState, id: str, file: Path) -> Callable[[Run], bool]:
    """A function that says whether a run was made from this scenario."""
    name = cache(lambda: title_of(file, _top_level_texts(file).get("name")))
    since = studio.workspace.scenario_since(id, file)
    return lambda run: comes_from(run, file, name, since)


def _top_level_texts(file: Path) -> dict[str, str]:
    """The file's top-level keys that hold text. A long file is not parsed just for these."""
    data: Any = None
    with suppress(InputError):
        data = Document(text, file.name).data if len(text := read_text(file)) < _HEAD else None
    return {k: v for k, v in data.items() if isinstance(v, str)} if isinstance(data, dict) else {}


def _listed(id: str, file: Path) -> ListedScenario:
    said = _top_level_texts(file)
    return ListedScenario(
        id=id,
        name=id.removeprefix(EXAMPLE).removeprefix(PROPOSED),
        about=said.get("about"),
        example=id.startswith((EXAMPLE, PROPOSED)),
        changed=file.stat().st_mtime if file.exists() else 0,
    )


def _files(studio: ServerState, id: str, deleted: bool = False) -> WorkspaceFiles:
    workspace = studio.workspace
    file = (deleted and workspace.deleted_scenario(id)) or workspace.scenario(id)
    history = None if id.startswith((EXAMPLE, PROPOSED)) else History(workspace.history(id))
    return WorkspaceFiles(file, file.parent == workspace.root, history)


def _own_files(studio: ServerState, id: str, deleted: bool = False) -> WorkspaceFiles:
    if id.startswith((EXAMPLE, PROPOSED)):
        raise HTTPException(403, "An example or a proposal cannot be changed. Make a copy of it.")
    return _files(studio, id, deleted)


def _history(studio: ServerState, id: str) -> History:
    if history := _files(studio, id, deleted=True).history:
        return history
    raise HTTPException(404, "An example or a proposal has no history, since it cannot be changed.")
