"""One self-contained HTML page about a run. Each layer's module gives that layer's blocks."""

from pathlib import Path

from dwellsim.export.drawing import styled
from dwellsim.export.job import ExportJob
from dwellsim.export.pages import REPORT_FILE, write_page
from dwellsim.export.report import (
    alerts,
    crowds,
    falls,
    fleet,
    incidents,
    overview,
    people,
    radio,
    sensors,
    signals,
    things,
)
from dwellsim.runs import Run
from dwellsim.runs.queries import connected
from dwellsim.scenario.loading import load_plan

_PARTS = overview, falls, things, people, fleet, crowds, alerts, radio, sensors, signals, incidents


def report(run: Run, out: str | Path | None = None) -> Path:
    """Write the page, by default to report.html in the run folder. It replaces only a report."""
    path = run.path / REPORT_FILE if out is None else Path(out)
    plan = load_plan(run.path) if run.info.get("building", True) else None
    with connected(run) as database, styled():
        job = ExportJob(run, database)
        write_page(path, run.name, (block for part in _PARTS for block in part.blocks(job, plan)))
    return path
