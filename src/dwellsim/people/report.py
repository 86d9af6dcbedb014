"""The report's pictures of where the residents were, and of what they did."""

from collections.abc import Iterator

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dwellsim.core.blocks import PageBlock, PictureBlock
from dwellsim.core.charts import COLOURS, figure_of, legend, many_colours
from dwellsim.space.site import Site
from dwellsim.world.overlays import paint_tiles
from dwellsim.world.results import ReportContext

_MOST_PEOPLE, _MOST_MOVES = len(COLOURS), 1_500
# Each row of positions with the next one of the same person.
_LEGS = """(SELECT *, lead(x) OVER own AS next_x, lead(y) OVER own AS next_y,
    lead(floor) OVER own AS next_floor,
    coalesce(epoch(lead(time) OVER own), {end}) - epoch(time) AS seconds
    FROM positions WHERE agent IN (SELECT unnest($residents::VARCHAR[]))
    WINDOW own AS (PARTITION BY agent ORDER BY time))"""


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    people, is_log = report.run.summary.get("people"), "logs" in report.run.info
    if not people:
        return
    if (site := report.site) and not is_log:
        about = (
            "Lines are each person's first walks. Colour is the time spent at rest on each tile."
        )
        if len(people) > _MOST_PEOPLE:
            about += f" Walks and activities are shown for the first {_MOST_PEOPLE} people."
        yield PictureBlock.of("Where people were", about, _plan_chart(report, site))
    if figure := _activity_chart(report):
        what = "As the log labels them" if is_log else "The outermost activity, and any anomaly"
        yield PictureBlock.of("Activities by day", f"{what}, by the local clock.", figure)
    else:
        about = "This run has none. Give people a routine, or put activity blocks in their scripts."
        yield PageBlock(title="Activities by day", about=about)


def _people(report: ReportContext) -> list[str]:
    return list(report.run.summary.get("people", ()))[:_MOST_PEOPLE]


def _plan_chart(report: ReportContext, site: Site) -> Figure:
    """The first paths of each person, over the time that was spent on each tile."""
    figure, floors = report.plan_figure()
    frame, legs = site.plan.frame, _LEGS.format(end=report.run.end.timestamp())
    residents = list(report.run.summary["people"])
    hours = np.zeros(frame.size)
    rests = f"""SELECT floor, x, y, sum(seconds) / 3600 FROM {legs}
        WHERE NOT away AND coalesce(next_x = x AND next_y = y, true) GROUP BY ALL"""
    for floor, x, y, spent in report.rows(rests, residents=residents):
        hours[frame.under(floor, x, y)] += spent
    moves = list(
        report.rows(
            f"""SELECT agent, floor, x, y, next_x, next_y FROM {legs}
        WHERE next_floor = floor AND (next_x != x OR next_y != y)
        QUALIFY row_number() OVER (PARTITION BY agent ORDER BY time) <= {_MOST_MOVES}""",
            residents=residents,
        )
    )
    most = max(hours.max(), 1e-3)
    colours = dict(zip(_people(report), COLOURS, strict=False))
    hours[hours < most / 1_000] = 0
    paint_tiles(floors, frame, hours, "hours at rest", norm=LogNorm(most / 1_000, most), alpha=0.55)
    for floor, axes in floors.items():
        for person, colour in colours.items():
            lines = [(move[2:4], move[4:]) for move in moves if move[:2] == (person, floor)]
            axes.add_collection(LineCollection(lines, colors=colour, lw=0.8, alpha=0.22, zorder=1))
    handles = (Line2D([], [], color=colour, label=person) for person, colour in colours.items())
    legend(figure, handles, loc="outside lower center", ncols=6)
    return figure


def _activity_chart(report: ReportContext) -> Figure | None:
    """A line for each day, by the local clock, for each person."""
    rows = list(
        report.rows(f"""SELECT agent, activity, epoch(start_time::TIMESTAMP) / 86400,
            epoch(end_time::TIMESTAMP) / 86400
        FROM activities WHERE depth = 0 OR activity IN (SELECT kind FROM incidents)
            OR {"logs" in report.run.info} ORDER BY depth""")
    )
    people = [person for person in _people(report) if any(row[0] == person for row in rows)]
    if not people:
        return None
    totals: dict[str, float] = {}
    for _, activity, start, end in (row for row in rows if row[0] in people):
        totals[activity] = totals.get(activity, 0) + end - start
    colours = many_colours(sorted(totals, key=lambda activity: -totals[activity]))
    first, last = int(min(row[2] for row in rows)), int(max(row[3] for row in rows) - 1e-9)
    days = last - first + 1
    across = min(7, max(130 // (max(map(len, colours)) + 4), 1))  # entries of the legend
    key_height = 0.5 + 0.2 * (min(len(colours), 42) // across)
    figure = figure_of(len(people) * (0.7 + min(0.22 * days, 5)) + key_height)
    for person, axes in zip(people, figure.subplots(len(people), squeeze=False)[:, 0], strict=True):
        boxes, fills, half = [], [], 0.42 if days < 60 else 0.5
        for _, activity, start, end in (row for row in rows if row[0] == person):
            for day in range(int(start), int(end) + 1):
                left, right = 24 * max(start - day, 0), 24 * min(end - day, 1)
                top, bottom = day - half, day + half
                boxes.append([(left, top), (right, top), (right, bottom), (left, bottom)])
                fills.append(colours[activity])
        axes.add_collection(
            PolyCollection(boxes, facecolors=fills, linewidths=0, antialiased=days < 60)
        )
        ticks = range(first, last + 1, 1 + days // 24)
        axes.set(xlim=(0, 24), ylim=(last + 0.5, first - 0.5), title=person)
        axes.set_xticks(range(0, 25, 2), [f"{hour:02}:00" for hour in range(0, 25, 2)])
        axes.set_yticks(ticks, [f"{np.datetime64(day, 'D').item():%a %d %b}" for day in ticks])
    legend(
        figure,
        (Patch(color=c, label=a) for a, c in list(colours.items())[:42]),
        loc="outside lower center",
        ncols=across,
    )
    return figure
