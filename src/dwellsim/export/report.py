"""One self-contained HTML page of pictures of a run."""

import base64
import io
import warnings
from pathlib import Path

import jinja2
import matplotlib
from matplotlib.figure import Figure

from dwellsim.errors import InputError
from dwellsim.export import charts, signal_charts
from dwellsim.export.job import Job, Options
from dwellsim.runs import Run
from dwellsim.runs.queries import connected
from dwellsim.scenario.loading import load_plan
from dwellsim.specs import format_duration
from dwellsim.units import SECOND

_MARK = '<meta name="generator" content="dwellsim">'
_MOST_INCIDENTS = 300


def report(run: Run, out: str | Path | None = None) -> Path:
    """Write the page, by default to report.html in the run folder. It replaces only a report."""
    path = run.path / "report.html" if out is None else Path(out)
    if path.exists():
        with path.open("rb") as file:
            if _MARK.encode() not in file.read(500):
                raise InputError.at(
                    str(path), "this exists, and is not a report. Choose another --out."
                )
    with connected(run) as database, matplotlib.rc_context(charts.STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        job = Job(run, database, Options())
        plan = (
            charts.plan_chart(job, load_plan(run.path)) if run.info.get("building", True) else None
        )
        pictures = {
            "plan": _embedded(plan),
            "signals": _embedded(signal_charts.signals_chart(job)),
            "rounds": _embedded(signal_charts.rounds_chart(job)),
            "activities": _embedded(charts.activity_chart(job)),
            "raster": _embedded(charts.raster_chart(job)),
            "climate": _embedded(charts.climate_chart(job)),
        }
        query = f"""SELECT strftime(start_time, '%a %Y-%m-%d %H:%M:%S'), kind, subject, detail,
            round(epoch(end_time) - epoch(start_time))::BIGINT FROM incidents
            ORDER BY start_time, subject LIMIT {_MOST_INCIDENTS}"""
        incidents = [(*row, format_duration(seconds * SECOND)) for *row, seconds in job.rows(query)]
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        run=run,
        pictures=pictures,
        incidents=incidents,
        most_panels=signal_charts.MOST_PANELS,
        most_people=charts.MOST_PEOPLE,
        most_sensors=charts.MOST_SENSORS,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
    return path


def _embedded(figure: Figure | None) -> str | None:
    if figure is None:
        return None
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
