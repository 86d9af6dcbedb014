"""The report's table and pictures of radios."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dwellsim.core.blocks import PageBlock, PictureBlock, table
from dwellsim.core.charts import ORANGE, panels, side_legend
from dwellsim.lorawan.report import frames_table
from dwellsim.radio.coverage import setup_without_radios, strongest
from dwellsim.radio.spec import RadioSections
from dwellsim.radio.standards.base import RadioBand
from dwellsim.space.site import Site, Spot
from dwellsim.world.overlays import paint_signal
from dwellsim.world.results import BINS, ReportContext
from dwellsim.world.sections import CommonSections

_MOST_HUBS, _MOST_CELLS = 200, 300_000
_MOST_ROWS, _WORST, _BINS_JOINED = 200, 10, 10


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    if not (radios := report.run.summary.get("radios")):
        return
    stations = [_row(name, radio) for name, radio in radios.items() if not radio["hub"]]
    columns = ["Stations", "Type", "Count", "Packets", "Received", "Mean delay"]
    yield table("Radio", [*columns, "Disconnections", "Lowest battery"], stations[:_MOST_ROWS])
    if worst := [f"{name} ({lost} of {sent})" for name, sent, lost in _worst_senders(report)]:
        yield PageBlock(about=f"The senders that lost most: {', '.join(worst)}.")
    for where, totals in report.run.summary.get("lorawan", {}).items():
        yield frames_table(f"LoRaWAN in the {where}", totals)
    if figure := _delivery_chart(report):
        yield PictureBlock.of("", "Delivery and connections over time.", figure)
    about = (
        "The mean signal of the strongest fixed hub that worked at the end, without shadowing "
        "and fading. The dark line is the sensitivity."
    )
    for kind, figure in _coverage_charts(report, report.site) if report.site else ():
        yield PictureBlock.of(f"Coverage of {kind}", about, figure)


def _row(name: str, radio: dict[str, Any]) -> list[object]:
    sent, received, battery = radio["sent"], radio["received"], radio["battery_left"]
    return [
        name,
        radio["type"],
        radio["count"],
        sent,
        f"{1000 * received // sent / 10:.1f} %" if sent else None,  # 100 only if none was lost
        f"{radio['mean_delay_ms']:.1f} ms" if received else None,
        radio["disconnections"],
        None if battery is None else f"{100 * battery:.1f} %",
    ]


def _coverage_charts(report: ReportContext, site: Site) -> Iterator[tuple[str, Figure]]:
    plan = report.sections(CommonSections).plan
    propagation = report.sections(RadioSections).propagation
    fixed, setup = report.run.info.get("radios", {}), setup_without_radios(plan, site, propagation)
    query = f"""SELECT subject FROM incidents WHERE kind IN ('outage', 'destroyed', 'flat_battery')
        AND epoch(end_time) >= {report.run.end.timestamp() - 1e-3}"""
    off = {name for (name,) in report.rows(query)}
    for kind in dict.fromkeys(radio["type"] for radio in fixed.values() if radio["hub"]):
        own = {name: radio for name, radio in fixed.items() if radio["type"] == kind}
        hubs = [radio for name, radio in own.items() if radio["hub"] and name not in off]
        sources = [(Spot(*hub["at"]), hub["power"], _band_of(hub)) for hub in hubs[:_MOST_HUBS]]
        edge = next(radio["sensitivity"] for radio in own.values() if radio["hub"])
        figure, floors = report.plan_figure()
        for floor, axes in floors.items():
            paint_signal(axes, strongest(site.plan, setup, sources, floor, _MOST_CELLS), edge)
            for name, radio in own.items():
                if radio["at"][0] == floor and (radio["hub"] or len(own) <= _MOST_HUBS):
                    _mark(axes, name, radio, name in off)
        yield kind, figure


def _band_of(radio: dict[str, Any]) -> RadioBand:
    """A run folder that records no band is from when all radios used 2.4 GHz."""
    return RadioBand(**radio["band"]) if "band" in radio else RadioBand.at(2400)


def _mark(axes: Any, name: str, radio: dict[str, Any], off: bool) -> None:
    _, x, y = radio["at"]
    marker, size = ("X" if off else "^", 10) if radio["hub"] else ("s", 4)
    axes.plot(x, y, marker, color="#1b2a4a", markersize=size, markeredgecolor="white")
    if radio["hub"]:
        text = f"{name} (off)" if off else name
        axes.annotate(text, (x, y), (8, 0), textcoords="offset points", va="center", weight="bold")


def _delivery_chart(report: ReportContext) -> Figure | None:
    """The share of packets that arrived, and the stations that were connected, over time."""
    time_bin = report.time_bin()
    arrived = f"""SELECT {time_bin} // {_BINS_JOINED}, avg((received IS NOT NULL)::INT)
        FROM packets GROUP BY ALL ORDER BY ALL"""
    connected = f"""SELECT nth, sum(change) OVER (ORDER BY nth) FROM (SELECT {time_bin} AS nth,
        sum(2 * (event = 'connected')::INT - 1) AS change FROM links GROUP BY ALL) ORDER BY nth"""
    shares, linked = list(report.rows(arrived)), list(report.rows(connected))
    shown = [panel for panel in (shares, linked) if panel]
    if not shown:
        return None
    figure, column = panels(len(shown), 1.7)
    for panel, axes in zip(shown, column, strict=True):
        (start, end), (nth, values) = report.time_axis(axes), np.array(panel, np.float64).T
        width = (end - start) / BINS
        if panel is shares:
            width *= _BINS_JOINED
            bars = {"x": start + nth * width, "width": width, "align": "edge"}
            axes.bar(height=100, color=ORANGE, label="lost", **bars)
            axes.bar(height=100 * values, color="#8fbcdb", label="received", **bars)
            axes.set(title="Packets", ylabel="%", ylim=(0, 100))
            side_legend(axes, axes.containers)
        else:
            axes.step([*start + nth * width, end], [*values, values[-1]], where="post", lw=1.2)
            axes.set(title="Stations connected", ylim=(0, None))
    return figure


def _worst_senders(report: ReportContext) -> list[tuple[Any, ...]]:
    """(radio, sent, lost), of those that lost most."""
    hubs = [name for name, radio in report.run.summary.get("radios", {}).items() if radio["hub"]]
    query = f"""SELECT source, count(*), count(*) - count(received) AS lost FROM packets
        WHERE source IS NOT NULL GROUP BY ALL HAVING lost ORDER BY lost DESC, source
        LIMIT {_WORST + len(hubs)}"""
    return [row for row in report.rows(query) if row[0] not in hubs][:_WORST]
