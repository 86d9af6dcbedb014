"""Answers a request for an export of a run, a batch or a corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from fastapi import HTTPException, Query, Response
from pydantic import BaseModel, Field

from dwellsim.core.errors import unknown
from dwellsim.export.formats import FORMATS
from dwellsim.runs import Run
from dwellsim.server import job_queues, jobs

#: Each format, with the end of its file's name.
_OF_A_RUN = {name: each.ending for name, each in FORMATS.items()}
_OF_A_RUN |= {"incidents": "-incidents.csv", "report": "-report.html", "folder": ".zip"}
_OF_A_RUN |= {"topics": "-topics.zip"}
_OF_MANY_RUNS = {
    name: each.ending if each.holds_many_runs else f"-{name}.zip" for name, each in FORMATS.items()
} | {"report": _OF_A_RUN["report"]}
RunFormat = Annotated[str, Field(description=f"One of {', '.join(_OF_A_RUN)}.")]
StudyFormat = Annotated[str, Field(description=f"One of {', '.join(_OF_MANY_RUNS)}.")]


class DownloadQuery(BaseModel):
    """The options of `dwellsim export`, and of `dwellsim topics`."""

    window: str | None = None
    events: str | None = None
    case: str | None = None
    lifecycle: str | None = None
    file: Literal["csv", "parquet"] = Field("csv", description="For features: the kind of file.")
    count: int | None = Field(None, description="For topics: how many test topics.")
    moments: int | None = Field(None, description="For topics: how many moments they span.")


DownloadOptions = Annotated[DownloadQuery, Query()]


async def exported(
    source: Run | Path, format: str, options: DownloadQuery, plugins: Sequence[Path]
) -> Response:
    """The `source` is a run, or the folder of a batch or a corpus."""
    folder, endings = (
        (source.path, _OF_A_RUN) if isinstance(source, Run) else (source, _OF_MANY_RUNS)
    )
    if format not in endings:
        raise HTTPException(404, f"Here, {unknown('format', format, endings)}")
    name = Path(folder.name + endings[format])
    if options.file == "parquet" and format in FORMATS and FORMATS[format].write_parquet:
        name = name.with_suffix(".parquet")
    of_topics = {"count", "moments"}
    if format == "topics":
        given = options.model_dump(include=of_topics, exclude_none=True)
    else:
        given = options.model_dump(exclude={"file", *of_topics})
    return await job_queues.OTHERS.download(
        name.name, jobs.download, source, format, name.name, given, plugins
    )
