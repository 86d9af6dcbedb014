"""The report's account of the things that people carry about: where each was, and who had it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dwellsim.core.blocks import PageBlock, PictureBlock, table
from dwellsim.core.charts import figure_of, legend, many_colours
from dwellsim.core.errors import some
from dwellsim.world.results import ReportContext

_MOST, _MOST_ROOMS = 40, 30
_SPELLS = """SELECT thing, space, via, event, epoch(time) / 86400,
    coalesce(lead(epoch(time)) OVER (PARTITION BY thing ORDER BY time, nth), $end) / 86400
    FROM (SELECT *, row_number() OVER () AS nth FROM things)
    WHERE thing IN (SELECT unnest($names)) AND sensor IS NULL ORDER BY time, nth"""


class _ItemStay(NamedTuple):
    """From one event of a thing to its next. Times are in days."""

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
        yield PictureBlock.of(
            "", "The room that each lay in, and when it was carried.", _chart(report, spells)
        )


def _cells(spells: list[_ItemStay]) -> list[object]:
    takers = Counter(spell.carrier for spell in spells if spell.event == "departure")
    by, last = [f"{who} {count}" for who, count in takers.most_common()], spells[-1]
    end = f"with {last.carrier}" if last.carrier else f"in {last.room}"
    return [takers.total(), some(by, 4), _rooms(spells)[0], end]


def _rooms(spells: list[_ItemStay]) -> list[str]:
    """Those in which they lay, the longest first."""
    days: dict[str, float] = {}
    for room, carrier, _, start, end in spells:
        if carrier is None:
            days[room] = days.get(room, 0) + end - start
    return sorted(days, key=lambda room: -days[room])


def _chart(report: ReportContext, spells: dict[str, list[_ItemStay]]) -> Figure:
    colours = many_colours(_rooms([spell for own in spells.values() for spell in own]))
    figure = figure_of(1.3 + 0.4 * len(spells))
    axes = figure.subplots()
    for row, own in enumerate(spells.values()):
        lying = [(s.start, s.end - s.start) for s in own if not s.carrier]
        fills = [colours[spell.room] for spell in own if not spell.carrier]
        axes.broken_barh(lying, (row - 0.15, 0.5), facecolors=fills)
        # With an edge, so that a minute of a week still shows.
        carried = [(s.start, s.end - s.start) for s in own if s.carrier]
        axes.broken_barh(carried, (row - 0.35, 0.16), color="black", linewidth=0.6)
    report.time_axis(axes)
    axes.set_yticks(range(len(spells)), list(spells))
    axes.set_ylim(len(spells) - 0.5, -0.5)
    keys = [Patch(color=colour, label=room) for room, colour in colours.items()][:_MOST_ROOMS]
    legend(
        figure, [Patch(color="black", label="carried"), *keys], loc="outside lower center", ncols=8
    )
    return figure
