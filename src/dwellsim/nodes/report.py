"""The report's pictures of what devices did, and its table of ignored commands."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dwellsim.core.blocks import PageBlock, table
from dwellsim.core.charts import COLOURS
from dwellsim.core.drawing.chart import Chart
from dwellsim.core.drawing.scales import number_scale, scale_around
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
    if (chart := _rounds_chart(report)).parts:
        about = (
            "Each node starts a poll with what its own sensors say. The rounds go to the right. "
            f"The first polls, for up to {_MOST_CURVES} nodes."
        )
        yield chart.block("Agreement, round by round", about)
    if (chart := _signals_chart(report)).parts:
        about = (
            "What models output and actuators did; a value is drawn as holding until the next, "
            f"and ON as 1. Up to {_MOST_PANELS} panels of {_MOST_CURVES} nodes."
        )
        yield chart.block("Signals", about)


def _signals_chart(report: ReportContext) -> Chart:
    """A panel for each model's name and port, with a curve for each node that has it."""
    query = f"""WITH points AS (SELECT {_OWN_NAME} AS name, port, node, time, {NUMBER_SQL} AS number
            FROM signals WHERE {_SHOWN} AND number IS NOT NULL),
        binned AS (SELECT name, port, node, epoch(min(time)) AS since, min(number) AS least,
            max(number) AS most, arg_max(number, time) AS last FROM points
            GROUP BY name, port, node, {report.time_bin()})
        SELECT * FROM binned
        QUALIFY dense_rank() OVER (ORDER BY port = 'sample', port != 'agreed', name, port)
                <= {_MOST_PANELS}
            AND dense_rank() OVER (PARTITION BY name, port ORDER BY node) <= {_MOST_CURVES}
        ORDER BY port = 'sample', port != 'agreed', name, port, node, since"""
    ports: dict[str, dict[str, list[Any]]] = {}
    for name, port, node, *point in report.rows(query):
        ports.setdefault(f"{name}: {port}", {}).setdefault(node or name, []).append(point)
    chart, time = Chart(), report.time_scale()
    for title, nodes in ports.items():
        curves = {node: _held(np.array(points), time.high) for node, points in nodes.items()}
        chart.curves(title, time, curves, max(100, 13 * len(curves)))
    return chart


def _held(points: Any, end: float) -> tuple[Any, Any]:
    """In each bin, it goes to the least and the most, and then holds the last value."""
    since, least, most, last = points.T
    x = np.column_stack([since, since, since, np.append(since[1:], end)])
    return x.ravel(), np.column_stack([least, most, last, last]).ravel()


def _rounds_chart(report: ReportContext) -> Chart:
    """A panel for each of the first polls: what each node held as each round began."""
    query = f"""WITH marked AS (SELECT {_OWN_NAME} AS name, node, port, time, value,
            count(*) FILTER (port != 'estimate') OVER (PARTITION BY model
                ORDER BY time, port != 'estimate' ROWS UNBOUNDED PRECEDING) AS poll
            FROM signals WHERE port IN ('estimate', 'agreed', 'undecided') AND node IS NOT NULL)
        SELECT name, poll, node, value FROM marked WHERE port = 'estimate' AND value IS NOT NULL
            AND poll < {_POLLS}
        QUALIFY dense_rank() OVER (ORDER BY name) <= 4
            AND dense_rank() OVER (PARTITION BY name ORDER BY node) <= {_MOST_CURVES}
        ORDER BY name, poll, node, time"""
    bases: dict[str, dict[int, dict[str, list[float]]]] = {}
    for name, poll, node, value in report.rows(query):
        bases.setdefault(name, {}).setdefault(poll, {}).setdefault(node, []).append(value)
    chart = Chart()
    for name, polls in bases.items():
        nodes = sorted({node for curves in polls.values() for node in curves})
        colours = dict(zip(nodes, COLOURS, strict=False))
        held = [values for curves in polls.values() for values in curves.values()]
        rounds = number_scale(0, max(map(len, held)) - 1, least_step=1)
        up = scale_around(np.concatenate(held))
        for poll in range(_POLLS):
            title, column = f"{name}: poll {poll + 1}", (poll, _POLLS)
            panel = chart.panel(title, rounds, up, 170, has_side_key=True, column=column)
            for node, values in polls.get(poll, {}).items():
                panel.line(np.arange(len(values)), values, colours[node])
                chart.marks(panel.x(np.arange(len(values))), panel.y(values), "dot", colours[node])
        panel.side_key(colours)
    return chart
