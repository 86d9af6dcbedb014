"""The report's pictures of what devices did."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dwellsim.export.charts import bin_of, figure_of, legend, time_axis
from dwellsim.export.job import Job

MOST_PANELS, MOST_CURVES, POLLS = 14, 10, 3
# What goes into a result, or repeats one, would only crowd the page.
_SHOWN = """port NOT IN ('low', 'high', 'fused', 'estimate')
    AND port NOT IN ('pulse_us', 'shaft', 'target', 'ignored')
    AND NOT (node IS NULL AND model = 'outside')"""
_NUMBER = "coalesce(value, CASE text WHEN 'ON' THEN 1 WHEN 'OFF' THEN 0 END)"
_OWN_NAME = "CASE WHEN node IS NULL THEN model ELSE model[length(node) + 2:] END"


def signals_chart(job: Job) -> Figure | None:
    """A panel for each model's name and port, with a curve for each node that has it."""
    query = f"""WITH points AS (SELECT {_OWN_NAME} AS name, port, node, time, {_NUMBER} AS number
            FROM signals WHERE {_SHOWN} AND number IS NOT NULL),
        binned AS (SELECT name, port, node, epoch(min(time)) / 86400 AS day, min(number) AS least,
            max(number) AS most, arg_max(number, time) AS last FROM points
            GROUP BY name, port, node, {bin_of(job)})
        SELECT * FROM binned
        QUALIFY dense_rank() OVER (ORDER BY port = 'sample', port != 'agreed', name, port)
                <= {MOST_PANELS}
            AND dense_rank() OVER (PARTITION BY name, port ORDER BY node) <= {MOST_CURVES}
        ORDER BY port = 'sample', port != 'agreed', name, port, node, day"""
    panels: dict[str, dict[str, list[Any]]] = {}
    for name, port, node, *point in job.rows(query):
        panels.setdefault(f"{name}: {port}", {}).setdefault(node or "actuator", []).append(point)
    if not panels:
        return None
    figure = figure_of(0.5 + 1.5 * len(panels))
    column = figure.subplots(len(panels), squeeze=False, sharex=True)[:, 0]
    for (title, curves), axes in zip(panels.items(), column, strict=True):
        _, end = time_axis(job, axes)
        for node, points in curves.items():
            day, least, most, last = np.array(points).T
            held = np.append(day, end), np.append(last, last[-1])
            (line,) = axes.plot(*held, drawstyle="steps-post", lw=1, label=node)
            axes.vlines(day, least, most, color=line.get_color(), lw=1)
        axes.set(title=title)
        _side_legend(axes)
    return figure


def rounds_chart(job: Job) -> Figure | None:
    """A panel for each of the first polls: what each node held as each round began."""
    query = f"""WITH marked AS (SELECT {_OWN_NAME} AS name, node, port, time, value,
            count(*) FILTER (port != 'estimate') OVER (PARTITION BY model
                ORDER BY time, port != 'estimate' ROWS UNBOUNDED PRECEDING) AS poll
            FROM signals WHERE port IN ('estimate', 'agreed', 'undecided') AND node IS NOT NULL)
        SELECT name, poll, node, value FROM marked WHERE port = 'estimate' AND poll < {POLLS}
        QUALIFY dense_rank() OVER (ORDER BY name) <= 4
            AND dense_rank() OVER (PARTITION BY name ORDER BY node) <= {MOST_CURVES}
        ORDER BY name, poll, node, time"""
    bases: dict[str, dict[int, dict[str, list[float]]]] = {}
    for name, poll, node, value in job.rows(query):
        bases.setdefault(name, {}).setdefault(poll, {}).setdefault(node, []).append(value)
    if not bases:
        return None
    figure = figure_of(0.3 + 2.6 * len(bases))
    grid = figure.subplots(len(bases), POLLS, squeeze=False, sharey="row")
    for (name, polls), row in zip(bases.items(), grid, strict=True):
        nodes = sorted({node for curves in polls.values() for node in curves})
        for poll, axes in enumerate(row):
            for node in nodes:
                axes.plot(polls.get(poll, {}).get(node, []), "o-", ms=3, lw=1, label=node)
            axes.set(title=f"{name}: poll {poll + 1}", xlabel="rounds done")
            axes.xaxis.get_major_locator().set_params(integer=True)
        _side_legend(row[-1])
    return figure


def _side_legend(axes: Any) -> None:
    columns = 1 + (len(axes.lines) > 5)
    legend(axes, axes.lines, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, ncols=columns)
