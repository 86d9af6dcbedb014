"""One self-contained HTML page of pictures of a run."""

import base64
import io
import warnings
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from dwellsim.export import (
    charts,
    crowd_charts,
    fleet_charts,
    log_charts,
    radio_charts,
    signal_charts,
)
from dwellsim.export.job import Job, Options
from dwellsim.export.pages import check_replaceable, render
from dwellsim.runs import Run
from dwellsim.runs.queries import connected
from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import load_plan
from dwellsim.specs import format_duration
from dwellsim.units import SECOND

_MOST_INCIDENTS = 300


def report(
    run: Run, out: str | Path | None = None, sizer: fleet_charts.Sizer | None = None
) -> Path:
    """Write the page, by default to report.html in the run folder. It replaces only a report.

    With `retrieval.tree.size_of` as `sizer`, it has the size of a fleet's collection too.
    """
    path = run.path / "report.html" if out is None else Path(out)
    check_replaceable(path)
    with connected(run) as database, matplotlib.rc_context(charts.STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        job = Job(run, database, Options())
        plan = load_plan(run.path) if run.info.get("building", True) else None
        peopled, crowded = run.summary.get("people"), "crowds" in run.summary
        fleet = "fleet" in run.summary and fleet_charts.figures(job, sizer)
        pictures = {
            "plan": _embedded(_whereabouts(job, plan) if plan else None),
            "density": _embedded(
                crowd_charts.density_chart(job, plan) if plan and crowded else None
            ),
            "doings": _embedded(crowd_charts.doings_chart(job) if crowded else None),
            "map": _embedded(fleet_charts.map_chart(job) if fleet else None),
            "events": _embedded(fleet_charts.events_chart(job) if fleet else None),
            "delivery": _embedded(radio_charts.delivery_chart(job)),
            "signals": _embedded(signal_charts.signals_chart(job)),
            "rounds": _embedded(signal_charts.rounds_chart(job)),
            "activities": _embedded(charts.activity_chart(job) if peopled else None),
            "raster": _embedded(charts.raster_chart(job) if run.info["sensors"] else None),
            "climate": _embedded(charts.climate_chart(job) if run.info["sensors"] else None),
        }
        maps = radio_charts.coverage_charts(job, plan) if plan else {}
        coverage = {kind: _embedded(figure) for kind, figure in maps.items()}
        unreached = {
            alert: (
                people,
                _embedded(radio_charts.unreached_chart(plan, people)) if plan and people else None,
            )
            for alert, people in radio_charts.unreached(job, plan).items()
        }
        worst, late = radio_charts.worst_senders(job), radio_charts.reached_late(job)
        query = f"""SELECT strftime(start_time, '%a %Y-%m-%d %H:%M:%S'), kind, subject, detail,
            round(epoch(end_time) - epoch(start_time))::BIGINT FROM incidents
            ORDER BY start_time, subject LIMIT {_MOST_INCIDENTS}"""
        incidents = [(*row, format_duration(seconds * SECOND)) for *row, seconds in job.rows(query)]
    page = render(
        "export/report.html",
        run=run,
        pictures=pictures,
        incidents=incidents,
        coverage=coverage,
        unreached=unreached,
        worst=worst,
        fleet=fleet,
        late=late,
        late_s=radio_charts.LATE_S,
        most_rows=radio_charts.MOST_ROWS,
        most_panels=signal_charts.MOST_PANELS,
        most_people=charts.MOST_PEOPLE,
        most_sensors=charts.MOST_SENSORS,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
    return path


def _whereabouts(job: Job, plan: Scenario) -> Figure | None:
    if job.run.info.get("logs"):
        return log_charts.sensed_chart(job)
    return charts.plan_chart(job, plan) if job.run.summary.get("people") else None


def _embedded(figure: Figure | None) -> str | None:
    if figure is None:
        return None
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
