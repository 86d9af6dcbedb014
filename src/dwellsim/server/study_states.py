"""How a study stands, by what its folder holds."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from dwellsim.core.errors import RunError
from dwellsim.core.result_files import CORPUS_FILE
from dwellsim.core.textfiles.drafts import replacing
from dwellsim.examples import SCENARIO_FILE
from dwellsim.server.schemas import ResponseModel
from dwellsim.server.spelling import FailureCause
from dwellsim.server.study_requests import BatchRequest, CorpusRequest, StudyRequest
from dwellsim.server.workspace import ASKED_FILE
from dwellsim.study.batch.folder import read_manifest
from dwellsim.study.batch.records import INPUTS
from dwellsim.study.batch.run_set import failure_file, read_jobs, run_folder
from dwellsim.study.batch.writer import is_running
from dwellsim.study.copies import COPIES_FILE
from dwellsim.study.copies.records import CopiesManifest
from dwellsim.study.corpus.records import CorpusManifest
from dwellsim.study.findings import FINDINGS_FILE, read_findings
from dwellsim.study.opening import is_run_set


class StudyNote(BaseModel):
    """What the server knows of a study beside its findings."""

    asked: StudyRequest | None = None
    cause: str | None = None
    ended: bool = False

    @classmethod
    def read(cls, folder: Path) -> "StudyNote":
        try:
            return cls.model_validate_json((folder / ASKED_FILE).read_bytes())
        except (OSError, ValidationError):
            return cls()

    def write(self, folder: Path) -> None:
        with replacing(folder / ASKED_FILE) as draft:
            draft.write_text(self.model_dump_json(), encoding="utf-8")


class StudyStatus(ResponseModel):
    """The state of a batch, a corpus, a forecast, a placement or a load test."""

    id: str
    status: Literal["live", "complete", "failed", "cancelled"]
    cause: FailureCause | None = None
    answer: str | None = Field(None, description="What it found, once it is complete.")
    changed: float = Field(description="In seconds of the epoch.")
    asked: StudyRequest | None = Field(None, description="Null if the command line made it.")
    share: float | None = Field(None, description="How much is done, if it is live and has an end.")
    doing: str = ""
    cancellable: bool = Field(False, description="Whether this server is working on it.")
    resumable: bool = False
    proposes: bool = Field(description="Whether it wrote a scenario, whose id is study:ID.")


def live_study(id: str, folder: Path, share: float | None, doing: str) -> StudyStatus:
    update = {"share": share, "doing": doing, "cancellable": True}
    return _described(id, folder, StudyNote.read(folder)).model_copy(update=update)


def stored_study(id: str, folder: Path) -> StudyStatus:
    """The state of a study that this server is not working on."""
    note = StudyNote.read(folder)
    study = _described(id, folder, note)
    cause, answer, cut_short = note.cause, None, note.asked is not None and not note.ended
    # It may have no runs yet.
    study.resumable = cut_short and isinstance(note.asked, BatchRequest | CorpusRequest)
    try:
        if (folder / COPIES_FILE).exists():  # it cannot be resumed
            load_test = read_jobs(CopiesManifest, folder)
            cut_short = load_test.figures is None or load_test.was_interrupted
        elif is_run_set(folder):
            is_corpus = (folder / CORPUS_FILE).exists()
            jobs = read_jobs(CorpusManifest, folder) if is_corpus else read_manifest(folder)
            done, failed = map(_count, _outcomes_in(folder))
            cut_short = done + failed < jobs.size
            study.doing = f"{done:,} of {jobs.size:,} {jobs.UNIT}s are done"
            if is_running(folder):
                return study
            has_inputs = is_corpus or bool(note.asked) or (folder / INPUTS).exists()
            study.resumable = done < jobs.size and has_inputs
        if not (cause or cut_short or lacks_findings(folder)):
            findings = read_findings(folder)
            cause = next(iter(findings.failures), None)
            opening = findings.notes[0] if findings.kind in ("corpus", "copies") else None
            answer = findings.verdict.answer if findings.verdict else opening
    except (OSError, RunError):
        cause = cause or "It has no findings that can be read."
    status = "failed" if cause else "cancelled" if cut_short else "complete"
    return StudyStatus.model_validate(
        dict(study) | {"status": status, "cause": cause, "answer": answer}
    )


def lacks_findings(folder: Path) -> bool:
    """Whether it is a batch or a corpus with runs that its findings do not cover yet."""
    if not is_run_set(folder):
        return False
    with suppress(FileNotFoundError):
        written = (folder / FINDINGS_FILE).stat().st_mtime_ns
        # File times are coarse, so what changed at the same time may have changed later.
        return any(f.exists() and f.stat().st_mtime_ns >= written for f in _outcomes_in(folder))
    return True


def _described(id: str, folder: Path, note: StudyNote) -> StudyStatus:
    return StudyStatus(
        id=id,
        status="live",
        changed=folder.stat().st_mtime,
        asked=note.asked,
        proposes=(folder / SCENARIO_FILE).exists(),
    )


def _outcomes_in(batch: Path) -> tuple[Path, Path]:
    """The folders of its complete runs and of its failures."""
    return run_folder(batch, 0).parent, failure_file(batch, 0).parent


def _count(folder: Path) -> int:
    return sum(name[0].isdigit() for name in os.listdir(folder)) if folder.is_dir() else 0
