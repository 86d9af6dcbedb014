"""The routes that show a run's rows: frames, curves, SQL and downloads."""

import json
import shutil
import tempfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from threading import Thread
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json
from starlette.types import Receive, Scope, Send

from dwellsim.errors import InputError, unknown
from dwellsim.examples import SCENARIO_FILE
from dwellsim.runs import open_run
from dwellsim.runs.folder import INFO_FILE
from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import load_draft
from dwellsim.server import answering, jobs
from dwellsim.server.runner import Ended
from dwellsim.server.studio import Studio, TheStudio
from dwellsim.specs import LONGEST
from dwellsim.study.findings import Findings
from dwellsim.textfiles import read_text
from dwellsim.units import SECOND
from dwellsim.views import curves
from dwellsim.views.frames import Intervals
from dwellsim.views.playback import Playback
from dwellsim.views.sketch import sketch

router = APIRouter(prefix="/runs/{id}", tags=["results"])
Seconds = Annotated[float, Query(ge=0, le=LONGEST / SECOND, description="From the run's start.")]
_WINDING_S = 3  # a larger run opens meanwhile, and its first seeks wait
#: Each format, with the end of its file's name.
_ENDINGS = {
    "csv": ".csv",
    "windows": "-windows.csv",
    "casas": "-casas.txt",
    "xes": ".xes",
    "ocel": "-ocel.json",
    "jsonl": ".jsonl",
    "linac": "-linac.jsonl",
    "report": "-report.html",
    "folder": ".zip",
}


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sql: str = Field(description="DuckDB SQL. It can read this run's tables and nothing else.")
    values: list[str | float | None] = Field([], description="For $1, $2 and so on.")
    format: Literal["json", "csv"] = "json"


class Answer(BaseModel):
    columns: list[str]
    numeric: list[bool]
    rows: list[list[str | None]]
    more: bool = Field(description="Whether rows were left out. The CSV has them all.")


class Curve(BaseModel):
    unit: str
    times: list[float]
    values: list[float | None]


@router.get("/stage", response_model=dict[str, Any])
def stage(studio: TheStudio, id: str, covering: Annotated[list[str], Query()] = []) -> Response:  # noqa: B006
    """What its frames are drawn on: its scenario's `sketch`, `sensors` and `duration_s`."""
    folder = studio.workspace.run(id)
    if not (folder / SCENARIO_FILE).exists():  # an imported log
        return _json(
            {"sketch": None, "sensors": open_run(folder).info["sensors"], "duration_s": None}
        )
    scenario = _scenario(folder, _stamp(folder / SCENARIO_FILE), *studio.plugins)
    if id not in studio.runner.live:
        _stored_frame(studio, id, 0, None)  # so that the first seek is as quick as any other
    sensors, length = open_run(folder).info["sensors"], scenario.spec.duration
    seconds = None if length is None else length / SECOND
    return _json({"sketch": sketch(scenario, covering), "sensors": sensors, "duration_s": seconds})


@router.get("/frame", response_model=dict[str, Any])
async def frame(studio: TheStudio, id: str, at: Seconds | None = None) -> Response:
    """Everything as it was `at` a time. Without one: now if the run is live, else at its end."""
    unwritten = None
    if process := studio.runner.live.get(id):
        try:
            if at is None:
                return Response(await process.ask("frame"), media_type="application/json")
            unwritten = json.loads(await process.ask("going on", round(at * SECOND)))
        except (Ended, HTTPException):
            await studio.runner.finished(id)
    return await run_in_threadpool(_stored_frame, studio, id, at, unwritten)


@router.get("/measures")
def list_measures(studio: TheStudio, id: str) -> list[str]:
    """What can be charted."""
    folder = studio.workspace.run(id)
    return list(_measures(folder, _stamp(folder / INFO_FILE)))


@router.get("/curve")
def curve(
    studio: TheStudio,
    id: str,
    measure: str,
    since: Seconds = 0,
    until: Seconds | None = None,
    bins: Annotated[int, Query(ge=1, le=10_000)] = 300,
) -> Curve:
    """One measure over time."""
    folder = studio.workspace.run(id)
    run, known = open_run(folder), _measures(folder, _stamp(folder / INFO_FILE))
    if measure not in known:
        raise InputError.at("measure", unknown("measure", measure, known))
    end = run.summary.get("simulated_s", 0) if until is None else until
    return Curve(**curves.curve(run, known[measure], since, end, bins))


@router.get("/likeness/{other}")
async def likeness(studio: TheStudio, id: str, other: str) -> Findings:
    """How alike its motion events are to another run's, as by `dwellsim compare`."""
    return await jobs.apart(jobs.likeness, studio.workspace.run(id), studio.workspace.run(other))


@router.post("/sql", response_model=Answer)
async def query(studio: TheStudio, id: str, question: Question, request: Request) -> Response:
    return await answered(studio.workspace.run(id), question, request)


async def answered(folder: Path, question: Question, request: Request) -> Response:
    asked = question.sql, question.values
    if question.format == "csv":
        writing = handed_over(f"{folder.name}-query.csv", answering.answer_file, folder, *asked)
        return await jobs.while_wanted(request, writing)
    return _json(await jobs.while_wanted(request, jobs.apart(answering.answer, folder, *asked)))


@router.get("/download/{format}", response_class=FileResponse)
async def download(
    studio: TheStudio,
    id: str,
    format: Annotated[str, Field(description=f"One of {', '.join(_ENDINGS)}.")],
    window: str | None = None,
    events: str | None = None,
    case: str | None = None,
    lifecycle: str | None = None,
) -> Response:
    """An export, with the options of `dwellsim export`; the report; or the run folder, zipped."""
    if format not in _ENDINGS:
        raise HTTPException(404, f"Here, {unknown('format', format, _ENDINGS)}")
    folder = studio.workspace.run(id)
    options = {"window": window, "events": events, "case": case, "lifecycle": lifecycle}
    return await handed_over(folder.name + _ENDINGS[format], jobs.download, folder, format, options)


async def handed_over(name: str, job: Callable[..., None], *arguments: object) -> Response:
    """The job writes it to the path that it gets last."""
    outbox = Path(tempfile.mkdtemp())
    try:
        await jobs.apart(job, *arguments, outbox / "file")
    except BaseException:
        shutil.rmtree(outbox)
        raise
    return _Handover(outbox / "file", filename=name)


class _Handover(FileResponse):
    """The file's folder goes once it has been sent, or could not be."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            shutil.rmtree(Path(self.path).parent)


def _stored_frame(
    studio: Studio, id: str, at: float | None, unwritten: Intervals | None
) -> Response:
    folder = studio.workspace.run(id)
    playback = _playback(folder, _stamp(folder / INFO_FILE), *studio.plugins)
    end = playback.run.summary.get("simulated_s", 0)
    return _json(playback.frame(round((end if at is None else min(at, end)) * SECOND), unwritten))


@lru_cache(6)
def _playback(folder: Path, _: object, *plugins: Path) -> Playback:
    file = folder / SCENARIO_FILE
    fleet = _scenario(folder, _stamp(file), *plugins).fleet if file.exists() else None
    playback = Playback(open_run(folder), fleet)
    if playback.run.complete:
        (winding := Thread(target=playback.wind, daemon=True)).start()
        winding.join(_WINDING_S)
    return playback


@lru_cache(6)
def _scenario(folder: Path, _: object, *plugins: Path) -> Scenario:
    """Without the parts that need a plug-in which the server lacks."""
    file = folder / SCENARIO_FILE
    return load_draft(file, read_text(file), plugins=plugins)[0]


@lru_cache(6)
def _measures(folder: Path, _: object) -> dict[str, curves.Measure]:
    return curves.measures(open_run(folder))


def _stamp(file: Path) -> tuple[int, int]:
    """It changes when the file is replaced."""
    return (about := file.stat()).st_ino, about.st_mtime_ns


def _json(body: object) -> Response:
    return Response(to_json(body, inf_nan_mode="null"), media_type="application/json")
