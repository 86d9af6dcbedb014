"""The report's account of the things that people carry about: where each was, and who had it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dwellsim.core.blocks import PageBlock, table
from dwellsim.core.drawing.chart import Chart
from dwellsim.core.drawing.colours import fill_colours
from dwellsim.core.drawing.scales import row_scale
from dwellsim.core.errors import some
from dwellsim.world.results import ReportContext

_MOST, _MOST_ROOMS = 40, 30
_SPELLS = """SELECT thing, coalesce(space, 'no room'), via, event, epoch(time),
    coalesce(lead(epoch(time)) OVER (PARTITION BY thing ORDER BY time, nth), $end)
    FROM (SELECT *, row_number() OVER () AS nth FROM things)
    WHERE thing IN (SELECT unnest($names)) AND sensor IS NULL ORDER BY time, nth"""


class _ItemStay(NamedTuple):
    """From one event of a thing to its next. Times are in seconds since 1970."""

    room: str
    carrier: str | None
    event: str
    start: float
    end: float


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    names, spells = report.run.info.get("things", []), dict[str, list[_ItemStay]]()
    if not names:
        return
    for thing, *spell in report.rows(_SPELLS, names=names[:_MOST], end=report.run.end.timestamp()):
        spells.setdefault(thing, []).append(_ItemStay(*spell))
    if spells:
        columns = "Thing", "Times taken", "By", "Lay longest in", "At the end"
        about = f"The first {_MOST}." if len(names) > _MOST else ""
        yield table(
            "Things", columns, [[name, *_cells(own)] for name, own in spells.items()], about
        )
        yield _chart(report, spells).block(
            "", "The room that each lay in, and when it was carried."
        )


def _cells(spells: list[_ItemStay]) -> list[object]:
    takers = Counter(spell.carrier for spell in spells if spell.event == "departure")
    by, last = [f"{who} {count}" for who, count in takers.most_common()], spells[-1]
    end = f"with {last.carrier}" if last.carrier else f"in {last.room}"
    return [takers.total(), some(by, 4), _rooms(spells)[0], end]


def _rooms(spells: list[_ItemStay]) -> list[str]:
    """Those in which they lay, the longest first."""
    seconds: dict[str, float] = {}
    for room, carrier, _, start, end in spells:
        if carrier is None:
            seconds[room] = seconds.get(room, 0) + end - start
    return sorted(seconds, key=lambda room: -seconds[room])


def _chart(report: ReportContext, spells: dict[str, list[_ItemStay]]) -> Chart:
    colours = fill_colours(_rooms([spell for own in spells.values() for spell in own]))
    chart = Chart()
    panel = chart.panel("", report.time_scale(), row_scale(list(spells)), 32 * len(spells))
    boxes: dict[str | None, list[tuple[float, int, float]]] = {}
    for row, own in enumerate(spells.values()):
        for spell in own:
            boxes.setdefault(None if spell.carrier else spell.room, []).append(
                (spell.start, row, spell.end)
            )
    for room, found in boxes.items():
        start, rows, end = np.array(found).T
        if room in colours:
            panel.boxes(start, rows - 0.15, end, rows + 0.35, colours[room])
        else:  # with an edge, so that a minute of a week still shows
            panel.boxes(
                start, rows - 0.35, end, rows - 0.2, "black", stroke="black", stroke_width=0.6
            )
    chart.key({"carried": "black"} | dict(list(colours.items())[:_MOST_ROOMS]))
    return chart
