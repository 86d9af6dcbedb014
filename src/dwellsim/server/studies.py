"""The routes for batches, corpora, forecasts and placements."""

import asyncio
import shutil
from contextlib import suppress
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from dwellsim.core.result_files import CORPUS_FILE
from dwellsim.engine.workers import WorkerDied
from dwellsim.options.corpus import CorpusOptions
from dwellsim.server import job_queues, jobs, study_worker
from dwellsim.server.downloads import DownloadOptions, StudyFormat, exported
from dwellsim.server.spelling import without_internals
from dwellsim.server.sql import QueryRequest, QueryResponse, answered
from dwellsim.server.state import ServerState, TheServer
from dwellsim.server.study_requests import (
    CopiesRequest,
    CorpusExtension,
    CorpusRequest,
    ForecastRequest,
    StudyOrder,
    StudyRequest,
)
from dwellsim.server.study_states import (
    StudyNote,
    StudyStatus,
    lacks_findings,
    live_study,
    stored_study,
)
from dwellsim.server.workspace import EXAMPLE
from dwellsim.study.batch.records import INPUTS
from dwellsim.study.findings import FINDINGS_FILE, Findings, read_findings
from dwellsim.study.opening import is_run_set

router = APIRouter(prefix="/studies", tags=["studies"])


@router.get("")
async def list_studies(studio: TheServer) -> list[StudyStatus]:
    """The latest first."""
    found = [
        await _described(studio, id, folder) for id, folder in studio.workspace.studies().items()
    ]
    return sorted(found, key=lambda each: -each.changed)


@router.post("", status_code=201)
async def start_study(studio: TheServer, asked: StudyRequest) -> StudyStatus:
    """It goes on in a process of its own. 422, with its problems, if its options are wrong."""
    name = "homes"
    if not isinstance(asked, CorpusRequest):
        studio.workspace.scenario(asked.scenario)
        name = asked.scenario.removeprefix(EXAMPLE).removesuffix(".yaml")
    folder = studio.workspace.new_study(f"{name[:28]}-{asked.kind}")
    try:
        await _start(studio, folder.name, _order(studio, folder, asked), asked)
    except Exception:
        shutil.rmtree(folder)
        raise
    return await study_status(studio, folder.name)


@router.get("/{id}")
async def study_status(studio: TheServer, id: str) -> StudyStatus:
    is_ours = id in studio.runner.studies  # then only its progress is read, twice a second
    find = studio.workspace.unread_study if is_ours else studio.workspace.study
    return await _described(studio, id, find(id))


@router.post("/{id}/cancel")
async def cancel_study(studio: TheServer, id: str) -> StudyStatus:
    """It answers once the study has ended. It keeps its runs, homes or scores so far."""
    if process := studio.runner.studies.get(id):
        process.cancel()
        await asyncio.shield(process.over)
    return await study_status(studio, id)


@router.post("/{id}/resume")
async def resume_batch(studio: TheServer, id: str) -> StudyStatus:
    """Make the runs that a batch or a corpus still lacks, from what its folder holds."""
    study, folder = await study_status(studio, id), studio.workspace.study(id)
    if not study.resumable:
        raise HTTPException(
            409, "Only a batch or a corpus that has ended with runs to make can be resumed."
        )
    if study.asked is None or (folder / INPUTS).exists():
        order = StudyOrder(out=folder, plugins=studio.plugins)
    else:
        order = _order(studio, folder, study.asked)
    await _start(studio, id, order, study.asked)
    return await study_status(studio, id)


@router.post("/{id}/extend")
async def extend_corpus(studio: TheServer, id: str, asked: CorpusExtension) -> StudyStatus:
    """Make a corpus's further homes, until it has `count` in all."""
    study, folder = await study_status(studio, id), studio.workspace.study(id)
    if study.status == "live" or not (folder / CORPUS_FILE).exists():
        raise HTTPException(409, "Only a corpus that has ended can be extended.")
    count = CorpusOptions.fields()["count"].checked(asked.count)
    order = StudyOrder(out=folder, count=count, plugins=studio.plugins)
    await _start(studio, id, order, study.asked and study.asked.model_copy(update={"count": count}))
    return await study_status(studio, id)


@router.delete("/{id}", status_code=204)
def discard_study(studio: TheServer, id: str) -> None:
    """Move it to the workspace's .trash folder."""
    if id in studio.runner.studies:
        raise HTTPException(409, "This study is going on. Cancel it first.")
    studio.workspace.discard_study(id)


@router.get("/{id}/findings")
async def study_findings(studio: TheServer, id: str) -> Findings | None:
    """Null until there are any. Those of a cancelled batch cover the runs that it finished."""
    folder = await _with_findings(studio, id)
    if not (folder / FINDINGS_FILE).exists():
        return None
    findings = await run_in_threadpool(read_findings, folder)
    findings.failures = [*map(without_internals, findings.failures)]
    return findings


@router.post("/{id}/sql", response_model=QueryResponse)
async def query_batch(
    studio: TheServer, id: str, question: QueryRequest, request: Request
) -> QueryResponse | Response:
    """Over all runs of a batch, with `seed` and the parameters; or of a corpus, with `home`."""
    return await answered(studio.workspace.study(id), question, request)


@router.get("/{id}/download", response_class=Response)
async def download_study(studio: TheServer, id: str) -> Response:
    """Its folder, zipped."""
    folder = await _with_findings(studio, id)
    return await job_queues.OTHERS.download(f"{folder.name}.zip", jobs.zipped, folder)


@router.get("/{id}/download/{format}", response_class=Response)
async def export_study(
    studio: TheServer, id: str, format: StudyFormat, options: DownloadOptions
) -> Response:
    """An export of a batch or a corpus, or its report. A file for each run comes zipped."""
    if not is_run_set(folder := studio.workspace.study(id)):
        raise HTTPException(409, "Only a batch, a corpus or a load test can be exported.")
    return await exported(folder, format, options, studio.plugins)


async def _with_findings(studio: ServerState, id: str) -> Path:
    """Its folder. A batch or a corpus that was cut short gets its findings now."""
    folder = studio.workspace.study(id)
    if id not in studio.runner.studies and lacks_findings(folder):
        await job_queues.OTHERS.run(jobs.report_run_set, folder)
    return folder


def _order(studio: ServerState, folder: Path, asked: StudyRequest) -> StudyOrder:
    if isinstance(asked, CorpusRequest):
        return StudyOrder(asked=asked, out=folder, plugins=studio.plugins)
    source = None
    if isinstance(asked, ForecastRequest):
        source = None if asked.source is None else studio.workspace.run(asked.source)
    if isinstance(asked, ForecastRequest | CopiesRequest) and asked.mqtt is not None:
        studio.runner.reach.check_broker(asked.mqtt)
    scenario = studio.workspace.scenario(asked.scenario)
    return StudyOrder(
        asked=asked, scenario=scenario, source=source, out=folder, plugins=studio.plugins
    )


async def _start(
    studio: ServerState, id: str, order: StudyOrder, asked: StudyRequest | None
) -> None:
    def ended(cause: str | None, cancelled: bool) -> None:
        with suppress(OSError):
            StudyNote(asked=asked, cause=cause, ended=not cancelled).write(order.out)

    await studio.runner.start_study(id, order, ended)
    StudyNote(asked=asked).write(order.out)


async def _described(studio: ServerState, id: str, folder: Path) -> StudyStatus:
    share, doing = None, ""
    if process := studio.runner.studies.get(id):
        with suppress(WorkerDied, TimeoutError):  # a compiled loop may keep it from answering
            share, doing = await asyncio.wait_for(process.ask(study_worker.progress), 1)
        doing = process.worker.compiling or doing
    if id in studio.runner.studies:
        return live_study(id, folder, share, doing)
    return await run_in_threadpool(stored_study, id, folder)
