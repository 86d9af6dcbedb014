"""The report's list of faults, anomalies, alerts and drift."""

from collections.abc import Iterator

from dwellsim.core.blocks import PageBlock, table
from dwellsim.core.specs import format_duration
from dwellsim.core.units import SECOND
from dwellsim.export.report.context import RunReport

_MOST = 300


def blocks(report: RunReport) -> Iterator[PageBlock]:
    query = f"""SELECT strftime(start_time, '%a %Y-%m-%d %H:%M:%S'), kind, subject,
        round(epoch(end_time) - epoch(start_time))::BIGINT, detail FROM incidents
        ORDER BY start_time, subject LIMIT {_MOST}"""
    rows = [(*row, format_duration(s * SECOND), detail) for *row, s, detail in report.rows(query)]
    if rows:
        about = f"The first {_MOST}." if report.run.summary["rows"]["incidents"] > _MOST else ""
        yield table("Incidents", ["Start", "Kind", "Subject", "Lasts", "Detail"], rows, about)
    elif "logs" in report.run.info:
        yield PageBlock(title="Incidents", about="A log does not record any.")
    else:
        beyond = ", beyond the events of the fleet" if "fleet" in report.run.summary else ""
        yield PageBlock(title="Incidents", about=f"No faults, anomalies, alerts or drift{beyond}.")
