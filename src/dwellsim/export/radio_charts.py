"""The report's pictures and tables of radios and alerts."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dwellsim.export.charts import bin_of, figure_of, legend, time_axis
from dwellsim.export.job import Job
from dwellsim.export.plan_picture import plan_figure
from dwellsim.messages.radio import RADIO, Airspace
from dwellsim.radio.obstacles import obstacles_in
from dwellsim.radio.propagation import mean_losses
from dwellsim.scenario import Scenario

_SCALE_DBM = -100, -30
_MOST_HUBS, _MOST_POINTS = 200, 300_000
LATE_S = 10
MOST_ROWS, _WORST, _BINS_JOINED = 200, 10, 10


def coverage_charts(job: Job, scenario: Scenario) -> dict[str, Figure]:
    """For each type, the mean signal of the strongest fixed hub that worked at the end."""
    fixed, frame = job.run.info.get("radios", {}), scenario.plan.frame
    obstacles = obstacles_in(scenario.spec.plan, scenario.premises.site)
    air = Airspace(np.empty(0, RADIO), obstacles, scenario.spec.propagation.settings())
    query = f"""SELECT subject FROM incidents WHERE kind IN ('outage', 'destroyed', 'flat_battery')
        AND epoch(end_time) >= {job.run.end.timestamp() - 1e-3}"""
    off = {name for (name,) in job.rows(query)}
    every = 1 + int((frame.columns * frame.rows / _MOST_POINTS) ** 0.5)
    charts = {}
    for kind in dict.fromkeys(radio["type"] for radio in fixed.values() if radio["hub"]):
        own = {name: radio for name, radio in fixed.items() if radio["type"] == kind}
        hubs = [radio for name, radio in own.items() if radio["hub"] and name not in off]
        charts[kind], floors = plan_figure(scenario, plain=True)
        tiles = np.arange(frame.size).reshape(frame.floors, frame.rows, frame.columns)
        for floor, axes in floors.items():
            chosen = tiles[floor - frame.lowest, ::every, ::every]
            dbm = np.full(chosen.size, -200.0)
            for hub in hubs[:_MOST_HUBS]:
                losses = mean_losses(air, tuple(hub["at"]), floor, *frame.centre(chosen.ravel()))
                dbm = np.maximum(dbm, hub["power"] - losses)
            layer = np.ma.array(
                dbm.reshape(chosen.shape), mask=~scenario.plan.layout.is_floor[chosen]
            )
            edge = next(radio["sensitivity"] for radio in own.values() if radio["hub"])
            paint_signal(charts[kind], axes, layer, edge)
            for name, radio in own.items():
                if radio["at"][0] == floor and (radio["hub"] or len(own) <= _MOST_HUBS):
                    _mark(axes, name, radio, name in off)
    return charts


def paint_signal(figure: Figure, axes: Any, dbm: Any, edge: float) -> None:
    """Over a floor of the plan, with a line where the signal is `edge`."""
    limits, extent = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}, axes.images[0].get_extent()
    low, high = _SCALE_DBM
    style = {"cmap": "RdYlGn", "vmin": low, "vmax": high, "alpha": 0.65, "zorder": 0.5}
    image = axes.imshow(dbm, extent=extent, **style)
    if min(dbm.shape) > 1 and dbm.min() < edge < dbm.max():
        axes.contour(dbm, [edge], extent=extent, origin="upper", colors="#7a1f1f", linewidths=1)
    axes.set(**limits)
    figure.colorbar(image, ax=axes, label="dBm", shrink=0.7, pad=0.01).add_lines(
        [edge], ["#7a1f1f"], [1]
    )


def _mark(axes: Any, name: str, radio: dict[str, Any], off: bool) -> None:
    _, x, y = radio["at"]
    marker, size = ("X" if off else "^", 10) if radio["hub"] else ("s", 4)
    axes.plot(x, y, marker, color="#1b2a4a", markersize=size, markeredgecolor="white")
    if radio["hub"]:
        text = f"{name} (off)" if off else name
        axes.annotate(text, (x, y), (8, 0), textcoords="offset points", va="center", weight="bold")


def delivery_chart(job: Job) -> Figure | None:
    """The share of packets that arrived, and the stations that were connected, over time."""
    shares = list(
        job.rows(f"""SELECT {bin_of(job)} // {_BINS_JOINED}, avg((received IS NOT NULL)::INT)
        FROM packets GROUP BY ALL ORDER BY ALL""")
    )
    linked = list(
        job.rows(f"""SELECT nth, sum(change) OVER (ORDER BY nth) FROM (SELECT {bin_of(job)} AS nth,
        sum(2 * (event = 'connected')::INT - 1) AS change FROM links GROUP BY ALL) ORDER BY nth""")
    )
    panels = [panel for panel in (shares, linked) if panel]
    if not panels:
        return None
    figure = figure_of(0.4 + 1.7 * len(panels))
    column = figure.subplots(len(panels), squeeze=False, sharex=True)[:, 0]
    for panel, axes in zip(panels, column, strict=True):
        (start, end), (nth, values) = time_axis(job, axes), np.array(panel, np.float64).T
        width = (end - start) / 1_000
        if panel is shares:
            width *= _BINS_JOINED
            axes.bar(start + nth * width, 100, width, align="edge", color="#d9572b", label="lost")
            axes.bar(
                start + nth * width,
                100 * values,
                width,
                align="edge",
                color="#8fbcdb",
                label="received",
            )
            axes.set(title="Packets", ylabel="%", ylim=(0, 100))
            legend(axes, axes.containers, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
        else:
            axes.step([*start + nth * width, end], [*values, values[-1]], where="post", lw=1.2)
            axes.set(title="Stations connected", ylim=(0, None))
    return figure


def worst_senders(job: Job) -> list[tuple[Any, ...]]:
    """(radio, sent, lost), of those that lost most."""
    hubs = [name for name, radio in job.run.summary.get("radios", {}).items() if radio["hub"]]
    query = f"""SELECT source, count(*), count(*) - count(received) AS lost FROM packets
        WHERE source IS NOT NULL GROUP BY ALL HAVING lost ORDER BY lost DESC, source
        LIMIT {_WORST + len(hubs)}"""
    return [row for row in job.rows(query) if row[0] not in hubs][:_WORST]


_UNREACHED = """
WITH place AS (SELECT agent, arg_max((floor, x, y, away), time) AS at FROM positions
        WHERE epoch(time) <= $raised GROUP BY agent),
    heard AS (SELECT agent, arg_min((message, source), time) AS what, min(time) AS time FROM news
        WHERE message NOT IN ('connected', 'disconnected') AND epoch(time) >= $raised
        GROUP BY agent),
    gone AS (SELECT agent, min(time) AS time FROM positions
        WHERE away AND epoch(time) > $raised GROUP BY agent)
SELECT agent, place.at, heard.what, epoch(heard.time) - $raised, epoch(gone.time) - $raised,
    agent IN (SELECT subject FROM incidents WHERE kind = 'overcome')
FROM place LEFT JOIN heard USING (agent) LEFT JOIN gone USING (agent)
ANTI JOIN (FROM news WHERE message = $name
    AND source IN (SELECT target FROM packets WHERE payload = $name)) USING (agent)
ORDER BY gone.time DESC NULLS FIRST, agent"""


def unreached(job: Job, scenario: Scenario | None) -> dict[str, list[dict[str, Any]]]:
    """For each alert, those who were inside when it was raised, and never got it by radio."""
    found, people = {}, set(job.people())
    for name, alert in job.run.summary.get("alerts", {}).items():
        if alert["raised_s"] is not None and alert["radios"]:
            values = {"raised": job.run.start.timestamp() + alert["raised_s"], "name": name}
            rows = job.database.execute(_UNREACHED, values).fetchall()
            carriers = set(alert["unreached"])
            found[name] = [
                _person(scenario, *row) | {"why": "no link" if row[0] in carriers else "no radio"}
                for row in rows
                if row[0] in people and not row[1][3]
            ]
    return found


def reached_late(job: Job) -> dict[str, int]:
    """For each alert, how many got it by radio only after LATE_S."""
    query = """SELECT count(DISTINCT target) FROM packets
        WHERE payload = $name AND epoch(received) > $raised + $late"""
    found = {}
    for name, alert in job.run.summary.get("alerts", {}).items():
        raised = job.run.start.timestamp() + (alert["raised_s"] or 0)
        values = {"name": name, "raised": raised, "late": LATE_S}
        [(found[name],)] = job.database.execute(query, values).fetchall()
    return found


def _person(
    scenario: Scenario | None,
    name: str,
    at: Any,
    what: Any,
    heard_s: float | None,
    out_s: float | None,
    overcome: bool,
) -> dict[str, Any]:
    room = scenario and scenario.plan.layout.room_name(scenario.plan.frame.under(*at[:3]))
    news = "nothing"
    if what:
        news = f"{what[0]}{f' from {what[1]}' if what[1] else ''}, after {heard_s:.0f} s"
    fate = (
        "still inside"
        if out_s is None
        else f"{'overcome' if overcome else 'left'} after {out_s:.0f} s"
    )
    return {"name": name, "at": at[:3], "room": room or "", "news": news, "fate": fate}


def unreached_chart(scenario: Scenario, people: list[dict[str, Any]]) -> Figure:
    figure, floors = plan_figure(scenario, plain=True)
    for floor, axes in floors.items():
        x, y = ([p["at"][axis] for p in people if p["at"][0] == floor] for axis in (1, 2))
        axes.plot(x, y, "o", color="#d9572b", markersize=6, markeredgecolor="white")
    return figure
