"""The routes that show a run's rows: frames, curves, SQL and downloads."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import duckdb
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from pydantic_core import to_json

from dwellsim.core.errors import InputError, RunError, unknown
from dwellsim.core.specs import LONGEST
from dwellsim.core.units import SECOND
from dwellsim.engine.workers import WorkerDied
from dwellsim.runs import Run
from dwellsim.server import job_queues, jobs, run_cache, run_worker
from dwellsim.server.downloads import DownloadOptions, RunFormat, exported
from dwellsim.server.refusals import DAMAGED
from dwellsim.server.so_far import open_so_far
from dwellsim.server.sql import QueryRequest, QueryResponse, answered
from dwellsim.server.state import ServerState, TheServer
from dwellsim.server.views import curves
from dwellsim.server.views.incidents import Landmarks
from dwellsim.server.views.outcomes import RunOutcomes, outcomes
from dwellsim.server.views.scenario_changes import ScenarioChanges, scenario_changes
from dwellsim.server.views.shapes import RunFrame, RunStage
from dwellsim.server.views.sketch import sketch
from dwellsim.study.findings import Findings

router = APIRouter(prefix="/runs/{id}", tags=["results"])
Seconds = Annotated[float, Query(ge=0, le=LONGEST / SECOND, description="From the run's start.")]


class CurveResponse(BaseModel):
    """One measure over time, in seconds from the run's start."""

    unit: str
    times: list[float]
    values: list[float | None]


class RunDifferences(RunOutcomes):
    """How two runs differ, in their scenarios and in their results."""

    changes: ScenarioChanges | None = Field(description="Null if one is a real log.")


async def _so_far(studio: TheServer, id: str) -> Run:
    return await run_in_threadpool(open_so_far, studio.workspace.run(id))


TheRun = Annotated[Run, Depends(_so_far)]


@contextmanager
def _own_queries() -> Iterator[None]:
    """Our own queries fail only on a damaged table, so report that and not DuckDB's error."""
    try:
        yield
    except RunError as error:
        if isinstance(error.__context__, duckdb.Error):
            raise RunError(DAMAGED) from None
        raise


@router.get("/stage", response_model=RunStage)
@_own_queries()
def stage(studio: TheServer, run: TheRun, covering: Annotated[list[str], Query()] = []) -> Response:  # noqa: B006
    """What its frames are drawn on."""
    scenario = run_cache.scenario(run.path, *studio.plugins)
    if run.complete:
        run_cache.playback(run, *studio.plugins)  # so that the first seek is quick
    length = scenario.spec.duration if scenario else None
    return _json(
        {
            "sketch": scenario and sketch(scenario, covering),
            "sensors": run.info["sensors"],
            "duration_s": None if length is None else length / SECOND,
            "landmarks": run_cache.landmarks(run).shown,
        }
    )


@router.get("/landmarks")
@_own_queries()
def landmarks(run: TheRun) -> Landmarks:
    """When each incident began, but for the faults of sensors."""
    return run_cache.landmarks(run)


@router.get("/frame", response_model=RunFrame)
async def frame(studio: TheServer, id: str, at: Seconds | None = None) -> Response:
    """Everything as it was `at` a time. Without one: now if the run is live, else at its end."""
    if at is None and (process := studio.runner.live.get(id)):
        try:
            return Response(await process.ask(run_worker.frame), media_type="application/json")
        except (WorkerDied, HTTPException):
            await studio.runner.finished(id)
    return await run_in_threadpool(_stored_frame, studio, await _so_far(studio, id), at)


@router.get("/measures")
@_own_queries()
def list_measures(run: TheRun) -> list[str]:
    """What can be charted."""
    return list(run_cache.measures(run))


@router.get("/curve")
@_own_queries()
def curve(
    run: TheRun,
    measure: str,
    since: Seconds = 0,
    until: Seconds | None = None,
    bins: Annotated[int, Query(ge=1, le=10_000)] = 300,
) -> CurveResponse:
    """One measure over time. A value is null where it is not known."""
    known = run_cache.measures(run)
    if measure not in known:
        raise InputError.at("measure", unknown("measure", measure, known))
    end = run.summary.get("simulated_s", 0) if until is None else until
    return CurveResponse(**curves.curve(run, known[measure], since, end, bins))


@router.get("/differences/{other}")
async def differences(studio: TheServer, run: TheRun, other: str) -> RunDifferences:
    """Against another run: where the scenarios differ, and the metrics, totals and incidents."""
    runs = run, await _so_far(studio, other)
    first, second = [
        await run_in_threadpool(run_cache.scenario, each.path, *studio.plugins) for each in runs
    ]
    changes = None
    if first and second and not any("logs" in each.info for each in runs):
        parameters = runs[0].info["parameters"], runs[1].info["parameters"]
        changes = await run_in_threadpool(scenario_changes, first, second, parameters)
    metrics = [each.spec.metrics if each else {} for each in (first, second)]
    return RunDifferences(
        changes=changes, **dict(await job_queues.OTHERS.run(outcomes, runs, metrics))
    )


@router.get("/likeness/{other}")
async def likeness(studio: TheServer, run: TheRun, other: str) -> Findings:
    """How alike its motion events are to another run's, as by `dwellsim compare`."""
    return await job_queues.OTHERS.run(jobs.likeness, run, await _so_far(studio, other))


@router.post("/sql", response_model=QueryResponse)
async def query(run: TheRun, question: QueryRequest, request: Request) -> QueryResponse | Response:
    """An activity or incident that is going on ends where the run has got to."""
    return await answered(run, question, request)


@router.get("/download/{format}", response_class=FileResponse)
async def download(
    studio: TheServer, run: TheRun, format: RunFormat, options: DownloadOptions
) -> Response:
    """An export as by `dwellsim export`; the incidents; the report; or the zipped run."""
    return await exported(run, format, options, studio.plugins)


def _stored_frame(studio: ServerState, run: Run, at: float | None) -> Response:
    end = run.summary.get("simulated_s", 0)
    moment = round((end if at is None else min(at, end)) * SECOND)
    return _json(run_cache.playback(run, *studio.plugins).frame(moment))


def _json(body: object) -> Response:
    return Response(to_json(body, inf_nan_mode="null"), media_type="application/json")
