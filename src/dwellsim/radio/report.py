"""The report's table of radios, and its chart of their traffic."""

from collections.abc import Iterator
from typing import Any

from dwellsim.core.blocks import PageBlock, percent, table
from dwellsim.core.charts import BLUE, ORANGE
from dwellsim.core.drawing.chart import Chart, stepped
from dwellsim.core.drawing.scales import number_scale
from dwellsim.lorawan.report import frames_table
from dwellsim.messages.tables import DEVICES
from dwellsim.world.results import BINS, WORST_ROWS, ReportContext

_MOST_ROWS, _BINS_JOINED, _RECEIVED = 12, 10, "#8fbcdb"


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    if not (radios := report.run.summary.get("radios")):
        return
    stations, about = {name: radio for name, radio in radios.items() if not radio["hub"]}, ""
    shown = list(stations)
    if len(stations) > _MOST_ROWS:
        shown = sorted(stations, key=lambda name: -stations[name]["sent"])[:_MOST_ROWS]
        shown = [name for name in shown if stations[name]["sent"]] or shown
        about = f"Of the scenario's {len(stations):,} entries, those with the most packets."
    columns = ["Stations", "Type", "Count", "Packets", "Received", "Mean delay"]
    rows = [_row(name, stations[name]) for name in shown]
    yield table("Radio", [*columns, "Disconnections", "Lowest battery"], rows, about)
    if not report.has_rows(DEVICES) and (worst := _worst_senders(report)):
        losses = ", ".join(f"{name} ({lost} of {sent})" for name, sent, lost in worst)
        yield PageBlock(about=f"The senders that lost most: {losses}.")
    for where, totals in report.run.summary.get("lorawan", {}).items():
        yield frames_table(f"LoRaWAN in the {where}", totals)
    if (chart := _delivery_chart(report)).parts:
        yield chart.block("", "Delivery and connections over time.")


def _row(name: str, radio: dict[str, Any]) -> list[object]:
    sent, received, battery = radio["sent"], radio["received"], radio["battery_left"]
    return [
        name,
        radio["type"],
        radio["count"],
        sent,
        percent(received / sent) if sent else None,
        f"{radio['mean_delay_ms']:.1f} ms" if received else None,
        radio["disconnections"],
        None if battery is None else f"{100 * battery:.1f} %",
    ]


def _delivery_chart(report: ReportContext) -> Chart:
    """The share of packets that arrived, and the stations that were connected, over time."""
    chart, time, time_bin = Chart(), report.time_scale(), report.time_bin()
    width = (time.high - time.low) / BINS
    nth, share = report.columns(
        f"""SELECT {time_bin} // {_BINS_JOINED} * {_BINS_JOINED},
        100 * avg((received IS NOT NULL)::INT) FROM packets GROUP BY ALL ORDER BY ALL"""
    )
    if len(nth):
        panel = chart.panel("Packets (%)", time, number_scale(0, 100), 110, has_side_key=True)
        left, right = time.low + nth * width, time.low + (nth + _BINS_JOINED) * width
        panel.boxes(left, share, right, 100, ORANGE)
        panel.boxes(left, 0, right, share, _RECEIVED)
        panel.side_key({"lost": ORANGE, "received": _RECEIVED})
    nth, count = report.columns(
        f"""SELECT nth, sum(change) OVER (ORDER BY nth)::BIGINT FROM (SELECT {time_bin} AS nth,
        sum(2 * (event = 'connected')::INT - 1) AS change FROM links GROUP BY ALL) ORDER BY nth"""
    )
    if len(nth):
        counts = number_scale(0, 1.05 * max(count.max(), 1), least_step=1)
        panel = chart.panel("Stations connected", time, counts, 110, has_side_key=True)
        panel.line(*stepped(time.low + nth * width, count, time.high), BLUE)
    return chart


def _worst_senders(report: ReportContext) -> list[tuple[Any, ...]]:
    """(radio, sent, lost), of those that lost most."""
    hubs = [name for name, radio in report.run.summary.get("radios", {}).items() if radio["hub"]]
    query = f"""SELECT source, count(*), count(*) - count(received) AS lost FROM packets
        WHERE source IS NOT NULL GROUP BY ALL HAVING lost ORDER BY lost DESC, source
        LIMIT {WORST_ROWS + len(hubs)}"""
    return [row for row in report.rows(query) if row[0] not in hubs][:WORST_ROWS]
