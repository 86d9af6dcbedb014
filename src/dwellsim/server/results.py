"""The routes that show a run's rows: frames, curves, SQL and downloads."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from pydantic_core import to_json

from dwellsim.errors import InputError, unknown
from dwellsim.export.formats import FORMATS
from dwellsim.runs import open_run
from dwellsim.server import jobs, lanes, shelf
from dwellsim.server.questions import Answer, Question, answered
from dwellsim.server.runner import Ended
from dwellsim.server.studio import Studio, TheStudio
from dwellsim.specs import LONGEST
from dwellsim.study.findings import Findings
from dwellsim.units import SECOND
from dwellsim.views import curves
from dwellsim.views.frames import Intervals
from dwellsim.views.sketch import sketch

router = APIRouter(prefix="/runs/{id}", tags=["results"])
Seconds = Annotated[float, Query(ge=0, le=LONGEST / SECOND, description="From the run's start.")]
#: Each format, with the end of its file's name.
_ENDINGS = {name: each.ending for name, each in FORMATS.items()}
_ENDINGS |= {"report": "-report.html", "folder": ".zip"}


class Curve(BaseModel):
    unit: str
    times: list[float]
    values: list[float | None]


@router.get("/stage", response_model=dict[str, Any])
def stage(studio: TheStudio, id: str, covering: Annotated[list[str], Query()] = []) -> Response:  # noqa: B006
    """What its frames are drawn on: `sketch`, `sensors`, `duration_s`, `landmarks`."""
    folder = studio.workspace.run(id)
    scenario, sensors = shelf.scenario(folder, *studio.plugins), open_run(folder).info["sensors"]
    live = id in studio.runner.live
    landmarks = [] if live else shelf.playback(folder, *studio.plugins).landmarks()
    length = scenario.spec.duration if scenario else None
    seconds = None if length is None else length / SECOND
    drawn = scenario and sketch(scenario, covering)
    return _json(
        {"sketch": drawn, "sensors": sensors, "duration_s": seconds, "landmarks": landmarks}
    )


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
    return list(shelf.measures(studio.workspace.run(id)))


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
    run, known = open_run(folder), shelf.measures(folder)
    if measure not in known:
        raise InputError.at("measure", unknown("measure", measure, known))
    end = run.summary.get("simulated_s", 0) if until is None else until
    return Curve(**curves.curve(run, known[measure], since, end, bins))


@router.get("/likeness/{other}")
async def likeness(studio: TheStudio, id: str, other: str) -> Findings:
    """How alike its motion events are to another run's, as by `dwellsim compare`."""
    return await lanes.OTHERS.do(
        jobs.likeness, studio.workspace.run(id), studio.workspace.run(other)
    )


@router.post("/sql", response_model=Answer)
async def query(
    studio: TheStudio, id: str, question: Question, request: Request
) -> Answer | Response:
    return await answered(studio.workspace.run(id), question, request)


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
    return await lanes.OTHERS.hand_over(
        folder.name + _ENDINGS[format], jobs.download, folder, format, options
    )


def _stored_frame(
    studio: Studio, id: str, at: float | None, unwritten: Intervals | None
) -> Response:
    playback = shelf.playback(studio.workspace.run(id), *studio.plugins)
    end = playback.run.summary.get("simulated_s", 0)
    return _json(playback.frame(round((end if at is None else min(at, end)) * SECOND), unwritten))


def _json(body: object) -> Response:
    return Response(to_json(body, inf_nan_mode="null"), media_type="application/json")
