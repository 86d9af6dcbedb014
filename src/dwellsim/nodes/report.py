"""The report's pictures of what devices did, and its table of ignored commands."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dwellsim.core.blocks import PageBlock, PictureBlock, table
from dwellsim.core.charts import figure_of, panels, side_legend
from dwellsim.world.ignored_commands import ignored_entries
from dwellsim.world.results import ReportContext
from dwellsim.world.states import NUMBER_SQL

_MOST_PANELS, _MOST_CURVES, _POLLS = 14, 10, 3
# What goes into a result, or repeats one, would only crowd the page.
_SHOWN = """port NOT IN ('low', 'high', 'fused', 'estimate')
    AND port NOT IN ('pulse_us', 'shaft', 'target', 'ignored')
    AND NOT (node IS NULL AND model = 'outside')"""
_OWN_NAME = "CASE WHEN node IS NULL THEN model ELSE model[length(node) + 2:] END"


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    if ignored := ignored_entries(report.run.summary):
        rows = [(each["topic"], each["reason"], each["count"]) for each in ignored]
        about = "Messages that were not obeyed, or not wholly. The first reasons are listed."
        yield table("Ignored commands", ["topic", "reason", "messages"], rows, about)
    if figure := _rounds_chart(report):
        about = (
            "Each node starts a poll with what its own sensors say. "
            f"The first polls, for up to {_MOST_CURVES} nodes."
        )
        yield PictureBlock.of("Agreement, round by round", about, figure)
    if figure := _signals_chart(report):
        about = (
            "What models output and actuators did; a value is drawn as holding until the next, "
            f"and ON as 1. Up to {_MOST_PANELS} panels of {_MOST_CURVES} nodes."
        )
        yield PictureBlock.of("Signals", about, figure)


def _signals_chart(report: ReportContext) -> Figure | None:
    """A panel for each model's name and port, with a curve for each node that has it."""
    query = f"""WITH points AS (SELECT {_OWN_NAME} AS name, port, node, time, {NUMBER_SQL} AS number
            FROM signals WHERE {_SHOWN} AND number IS NOT NULL),
        binned AS (SELECT name, port, node, epoch(min(time)) / 86400 AS day, min(number) AS least,
            max(number) AS most, arg_max(number, time) AS last FROM points
            GROUP BY name, port, node, {report.time_bin()})
        SELECT * FROM binned
        QUALIFY dense_rank() OVER (ORDER BY port = 'sample', port != 'agreed', name, port)
                <= {_MOST_PANELS}
            AND dense_rank() OVER (PARTITION BY name, port ORDER BY node) <= {_MOST_CURVES}
        ORDER BY port = 'sample', port != 'agreed', name, port, node, day"""
    ports: dict[str, dict[str, list[Any]]] = {}
    for name, port, node, *point in report.rows(query):
        ports.setdefault(f"{name}: {port}", {}).setdefault(node or name, []).append(point)
    if not ports:
        return None
    figure, column = panels(len(ports), 1.5)
    for (title, curves), axes in zip(ports.items(), column, strict=True):
        _, end = report.time_axis(axes)
        for node, points in curves.items():
            day, least, most, last = np.array(points).T
            held = np.append(day, end), np.append(last, last[-1])
            (line,) = axes.plot(*held, drawstyle="steps-post", lw=1, label=node)
            axes.vlines(day, least, most, color=line.get_color(), lw=1)
        axes.set(title=title)
        side_legend(axes)
    return figure


def _rounds_chart(report: ReportContext) -> Figure | None:
    """A panel for each of the first polls: what each node held as each round began."""
    query = f"""WITH marked AS (SELECT {_OWN_NAME} AS name, node, port, time, value,
            count(*) FILTER (port != 'estimate') OVER (PARTITION BY model
                ORDER BY time, port != 'estimate' ROWS UNBOUNDED PRECEDING) AS poll
            FROM signals WHERE port IN ('estimate', 'agreed', 'undecided') AND node IS NOT NULL)
        SELECT name, poll, node, value FROM marked WHERE port = 'estimate' AND poll < {_POLLS}
        QUALIFY dense_rank() OVER (ORDER BY name) <= 4
            AND dense_rank() OVER (PARTITION BY name ORDER BY node) <= {_MOST_CURVES}
        ORDER BY name, poll, node, time"""
    bases: dict[str, dict[int, dict[str, list[float]]]] = {}
    for name, poll, node, value in report.rows(query):
        bases.setdefault(name, {}).setdefault(poll, {}).setdefault(node, []).append(value)
    if not bases:
        return None
    figure = figure_of(0.3 + 2.6 * len(bases))
    grid = figure.subplots(len(bases), _POLLS, squeeze=False, sharey="row")
    for (name, polls), row in zip(bases.items(), grid, strict=True):
        nodes = sorted({node for curves in polls.values() for node in curves})
        for poll, axes in enumerate(row):
            for node in nodes:
                axes.plot(polls.get(poll, {}).get(node, []), "o-", ms=3, lw=1, label=node)
            axes.set(title=f"{name}: poll {poll + 1}", xlabel="rounds done")
            axes.xaxis.get_major_locator().set_params(integer=True)
        side_legend(row[-1])
    return figure
