"""The report's pictures and figures of a fleet."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dwellsim.core.blocks import CountsBlock, PageBlock, table
from dwellsim.core.drawing.chart import Chart
from dwellsim.core.drawing.colours import VIRIDIS, ColourRamp
from dwellsim.core.drawing.scales import number_scale
from dwellsim.core.units import SECOND
from dwellsim.fleet import delivery_map
from dwellsim.fleet.map_drawing import MapDrawing
from dwellsim.world.results import BINS, ReportContext

_MOST_SIZED = 50_000  # entities
_BINS_JOINED, _SAMPLED_THINGS = 5, 500
_LEVELS = "zones", "spaces", "subspaces", "things", "sensors"


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    if not (fleet := report.run.summary.get("fleet")):
        return
    yield CountsBlock(title="Fleet", counts={level: fleet[level] for level in _LEVELS})
    events = {f"Events: {name}": count for name, count in fleet["events"].items() if count}
    yield table("", ["Figure", "Value"], (_figures(report) | events).items())
    if chart := _map_chart(report):
        about = "A map of the subspaces that things have been in, by what they held on average."
        yield chart.block("Map", about)
    yield from delivery_map.blocks(report)
    if (chart := _events_chart(report)).parts:
        yield chart.block("Events over time", "")


def _map_chart(report: ReportContext) -> Chart | None:
    """The subspaces that things have been in, by how many they held on average."""
    end, seconds = report.run.end.timestamp(), max(report.run.summary["simulated_s"], 1e-6)
    query = f"""SELECT longitude, latitude, coalesce(seats, 0), sum(({end} - epoch(time) + 1e-6)
            * CASE event WHEN 'arrival' THEN 1 ELSE -1 END) / {seconds}
        FROM things JOIN entities ON space = entity AND level = 'subspace' AND latitude IS NOT NULL
        WHERE event IN ('arrival', 'departure', 'retirement') AND sensor IS NULL
        GROUP BY id, 1, 2, 3 ORDER BY 1, 2"""
    longitude, latitude, seats, held = report.columns(query)
    if not len(held):
        return None
    limited = bool((seats > 0).all())
    values, unit = (100 * held / seats, "% of seats taken") if limited else (held, "things")
    drawing = MapDrawing(longitude, latitude)
    ramp = ColourRamp(number_scale(0, max(values.max(), 0)), unit, VIRIDIS)
    drawing.dots(longitude, latitude, values, ramp)
    return drawing


def _events_chart(report: ReportContext) -> Chart:
    """Events a second, of things and of sensors."""
    nth = f"{report.time_bin()} // {_BINS_JOINED}"
    query = f"""SELECT sensor IS NOT NULL, event, {nth}, count(*) FROM things
            WHERE epoch(time) > {report.run.start.timestamp()}
                AND thing NOT IN (SELECT unnest($carried::VARCHAR[])) GROUP BY ALL
        UNION ALL SELECT 2, 'readings sent', {nth}, count(*) FROM readings
            WHERE property != 'longitude' GROUP BY ALL ORDER BY ALL"""
    kinds: dict[int, dict[str, Any]] = {}
    bins = BINS // _BINS_JOINED
    for kind, event, number, count in report.rows(query, carried=report.run.info.get("things", [])):
        kinds.setdefault(int(kind), {}).setdefault(event, np.zeros(bins))[number] = count
    chart, time = Chart(), report.time_scale()
    middles = time.low + (np.arange(bins) + 0.5) * (time.high - time.low) / bins
    seconds = max(report.run.summary["simulated_s"], 1e-6) / bins
    for kind, events in kinds.items():
        curves = {event: (middles, counts / seconds) for event, counts in events.items()}
        title = f"{('Things', 'Sensors', 'Readings')[kind]} (a second)"
        chart.curves(title, time, curves, from_zero=True)
    return chart


def _figures(report: ReportContext) -> dict[str, Any]:
    """Those of table V in the paper on WoTSim, and what the run cost."""
    run, summary = report.run, report.run.summary
    seconds, found = max(summary["simulated_s"], 1e-6), {}
    if summary["rows"]["entities"] <= _MOST_SIZED:
        first_bytes, files, folders = report.collection_size(0)
        end, one_in = round(seconds * SECOND), summary["fleet"]["things"] // _SAMPLED_THINGS
        is_exact = one_in < 2
        last_bytes = (
            report.collection_size(end)[0]
            if is_exact
            else report.estimated_collection_bytes(end, one_in)
        )
        how = "" if is_exact else f", as estimated from one thing in {one_in}"
        found = {
            "Collection at the start": f"{first_bytes / 1e6:,.2f} MB",
            "Collection at the end": f"{last_bytes / 1e6:,.2f} MB{how}",
            "Growth": f"{(last_bytes - first_bytes) / 1e3 / seconds * 60:,.2f} kB a minute",
            "Files at the start": f"{files:,}",
            "Folders at the start": f"{folders:,}",
        }
    stored = sum(part.stat().st_size for table in summary["rows"] for part in run.parts(table))
    return found | {
        "Changes": f"{sum(summary['fleet']['events'].values()) / seconds:,.1f} a second",
        "CPU time of the run": f"{summary['cpu_s']:,.2f} s",
        "Peak memory": f"{summary['peak_mb']:,} MB",
        "Tables on disk": f"{stored / 1e6:,.1f} MB",
    }
