"""The report's pictures of where the residents were, and of what they did."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dwellsim.core.blocks import PageBlock
from dwellsim.core.charts import COLOURS
from dwellsim.core.drawing.chart import Chart, ChartPanel
from dwellsim.core.drawing.colours import ColourRamp, fill_colours
from dwellsim.core.drawing.scales import Scale, logarithmic_scale, row_scale
from dwellsim.space.site import Site
from dwellsim.world.results import ReportContext

_MOST_PEOPLE, _MOST_MOVES, _MOST_ROWS, _MOST_IN_KEY = len(COLOURS), 1_500, 24, 42
#: Of more than _MOST_PEOPLE, this many get a panel of their days.
_SAMPLED_PEOPLE = 6
_HOURS = Scale(0, 24, [(hour, f"{hour:02}:00") for hour in range(0, 25, 2)])
# Each row of positions with the next one of the same person.
_LEGS = """(SELECT *, lead(x) OVER own AS next_x, lead(y) OVER own AS next_y,
    lead(floor) OVER own AS next_floor,
    coalesce(epoch(lead(time) OVER own), {end}) - epoch(time) AS seconds
    FROM {positions} WHERE agent IN (SELECT unnest($residents::VARCHAR[]))
    WINDOW own AS (PARTITION BY agent ORDER BY time))"""
_FIRST_POSITIONS = f"""(SELECT agent, unnest(min_by({{time: time, floor: floor, x: x, y: y}}, time,
    {2 * _MOST_MOVES}), recursive := true) FROM positions GROUP BY agent)"""
# The part of each activity that is in each local day.
_SPANS = """WITH spans AS (SELECT *, epoch(start_time::TIMESTAMP) / 86400 AS start,
        epoch(end_time::TIMESTAMP) / 86400 AS stop FROM activities
    WHERE agent IN (SELECT unnest($people::VARCHAR[]))
        AND (depth = 0 OR activity IN (SELECT kind FROM incidents) OR $is_log))
    SELECT list_position($people::VARCHAR[], agent) - 1 AS person, activity, depth, day,
        24 * greatest(start - day, 0) AS start, 24 * least(stop - day, 1) AS stop
    FROM (SELECT *, unnest(range(floor(start)::INT, floor(stop - 1e-9)::INT + 1)) AS day FROM spans)
    ORDER BY person, start, day, activity"""


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    people, is_log = list(report.run.summary.get("people", ())), "logs" in report.run.info
    if not people:
        return
    if (site := report.site) and not is_log:
        yield _places(report, site, people)
    yield _activities(report, people, is_log)


def _places(report: ReportContext, site: Site, people: list[str]) -> PageBlock:
    """The first paths of each person, over the time that was spent on each tile."""
    drawing, frame, end = report.floor_drawing(), site.plan.frame, report.run.end.timestamp()
    rests = f"""SELECT floor, x, y, sum(seconds) / 3600
        FROM {_LEGS.format(end=end, positions="positions")}
        WHERE NOT away AND coalesce(next_x = x AND next_y = y, true) GROUP BY ALL"""
    *place, spent = report.columns(rests, residents=people)
    hours = np.zeros(frame.size)
    np.add.at(hours, frame.under(*place), spent)
    most = max(hours.max(), 1e-3)
    ramp = ColourRamp(logarithmic_scale(most / 1_000, most), "hours at rest")
    drawing.paint(np.where(hours < most / 1_000, np.nan, hours), ramp)
    about = "Colour is the time spent at rest on each tile."
    if len(people) <= _MOST_PEOPLE:
        walks = f"""SELECT agent, floor, x, y, next_x, next_y
            FROM {_LEGS.format(end=end, positions=_FIRST_POSITIONS)}
            WHERE next_floor = floor AND (next_x != x OR next_y != y)
            QUALIFY row_number() OVER (PARTITION BY agent ORDER BY time) <= {_MOST_MOVES}
            ORDER BY ALL"""
        who, floor, *ends = report.columns(walks, residents=people)
        drawing.key(colours := dict(zip(people, COLOURS, strict=False)))
        for person, colour in colours.items():
            own = who == person
            drawing.connect(floor[own], [end[own] for end in ends], colour, stroke_opacity=0.35)
        about += " Lines are each person's first walks."
    return drawing.block("Where people were", about)


def _activities(report: ReportContext, everyone: list[str], is_log: bool) -> PageBlock:
    """For each person, a row for each day by the local clock. One day has a row for each person."""
    title, run = "Activities by day", report.run
    is_one_day = run.end.timestamp() - run.start.timestamp() <= 86_400 and (
        run.start.date() == run.end.date() or not (run.start.hour or run.start.minute)
    )
    panels = _MOST_PEOPLE if len(everyone) <= _MOST_PEOPLE else _SAMPLED_PEOPLE
    people = everyone[: _MOST_ROWS if is_one_day else panels]
    person, activity, depth, day, start, stop = report.columns(_SPANS, people=people, is_log=is_log)
    if not len(person):
        about = "This run has none. Give people a routine, or put activity blocks in their scripts."
        return PageBlock(title=title, about=about)
    names, kind = np.unique(activity.astype(str), return_inverse=True)
    colours = fill_colours(names[np.argsort(-np.bincount(kind, stop - start), kind="stable")])
    chart, fills = Chart(), np.array([colours[name] for name in names])[kind]
    if is_one_day:
        panel = chart.panel("", _HOURS, row_scale(people), 22 * len(people))
        _draw_spans(panel, depth, fills, person, start, stop)
    dates = np.arange(day.min(), day.max() + 1).astype("datetime64[D]").tolist()
    rows = row_scale([f"{date:%a %d %b}" for date in dates], 1 + len(dates) // 24)
    for number in () if is_one_day else np.unique(person).tolist():
        panel = chart.panel(people[number], _HOURS, rows, min(20 * len(dates), 480))
        columns = depth, fills, day - day.min(), start, stop
        _draw_spans(panel, *(column[person == number] for column in columns))
    chart.key(dict(list(colours.items())[:_MOST_IN_KEY]))
    about = "As the log labels them" if is_log else "The outermost activity, and any anomaly"
    about += ", by the local clock."
    about += f" These are the first {len(people)} people." * (len(people) < len(everyone))
    return chart.block(title, about)


def _draw_spans(panel: ChartPanel, depth: Any, fill: Any, row: Any, start: Any, stop: Any) -> None:
    half = 0.42 if panel.up.low < 60 else 0.5
    style = {"shape_rendering": "crispEdges"} if half == 0.5 else {}
    for level in np.unique(depth):
        for colour in np.unique(fill[depth == level]):
            own = (depth == level) & (fill == colour)
            panel.boxes(start[own], row[own] - half, stop[own], row[own] + half, colour, **style)
