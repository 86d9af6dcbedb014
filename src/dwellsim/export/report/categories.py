"""The report's table of how people spent their time, by the category of their activities."""

from collections.abc import Iterator

from dwellsim.core.blocks import PageBlock, table
from dwellsim.core.categories import CATEGORIES
from dwellsim.core.units import DAY, HOUR, MINUTE, SECOND
from dwellsim.export.job import label_timeline
from dwellsim.export.report.context import RunReport

_MOST_PEOPLE = 12
_OWN = "(FROM activities WHERE agent IN (SELECT unnest($people::TEXT[])))"
_SPENT = f"""
SELECT agent, category, sum(length)::BIGINT FROM (
    SELECT *,
        epoch_us(lead(time) OVER (PARTITION BY agent ORDER BY time)) - epoch_us(time) AS length
    FROM ({label_timeline(_OWN)}))
WHERE category IS NOT NULL GROUP BY ALL
"""


def blocks(report: RunReport) -> Iterator[PageBlock]:
    """There is none if no activity has a known category. Crowds have a chart of their own."""
    run, people = report.run, list(report.run.summary.get("people", ()))
    spent = {(who, what): length for who, what, length in report.rows(_SPENT, people=people)}
    found = {category for _, category in spent}
    if found <= {"other"}:
        return
    categories = [category for category in CATEGORIES if category in found]
    length = round((run.end.timestamp() - run.start.timestamp()) * SECOND)
    unit, scale = ("Hours a day", length / DAY * HOUR) if length >= DAY else ("Minutes", MINUTE)

    def row(title: str, members: list[str]) -> list[str]:
        times = [
            sum(spent.get((m, each), 0) for m in members) / len(members) for each in categories
        ]
        return [title, *(f"{time / scale:.1f}" for time in (*times, max(length - sum(times), 0)))]

    rows = [row(person, [person]) for person in people[:_MOST_PEOPLE]]
    if len(people) > _MOST_PEOPLE:
        rows.append(row(f"Mean of all {len(people):,}", people))
    about = f"{unit}, by the innermost activity."
    yield table("Time by category", ["Person", *categories, "no label"], rows, about)
