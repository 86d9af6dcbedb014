"""The report's map of a fleet's gateways, and of how many packets arrived from each place."""

from collections.abc import Iterator

import numpy as np

from dwellsim.core.blocks import PageBlock, PictureBlock
from dwellsim.core.charts import figure_of
from dwellsim.fleet.map_axes import dot_size, label_map
from dwellsim.world.results import ReportContext

_MOST_PACKETS, _MOST_NAMED = 500_000, 30


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    if not (gateways := report.run.info.get("gateways")):
        return
    one_in = report.run.summary["rows"]["packets"] // _MOST_PACKETS + 1
    query = f"""WITH sample AS (FROM packets WHERE hash(time, source) % {one_in} = 0),
        stays AS (SELECT thing, time, space FROM things WHERE event = 'arrival')
        SELECT longitude, latitude, 100 * avg((sample.received IS NOT NULL)::INT) AS share
        FROM sample ASOF LEFT JOIN stays ON source = thing AND sample.time >= stays.time
        JOIN (FROM entities WHERE latitude IS NOT NULL) ON entity = coalesce(space, source)
        GROUP BY 1, 2 ORDER BY share DESC, 1, 2"""  # the worst are drawn on top
    longitude, latitude, share = np.array(list(report.rows(query)), np.float64).reshape(-1, 3).T
    figure = figure_of(6.5)
    axes = figure.subplots()
    dots = axes.scatter(
        longitude, latitude, dot_size(len(share)), share, cmap="viridis", vmin=0, vmax=100, lw=0
    )
    figure.colorbar(dots, label="% of packets received", shrink=0.7, pad=0.01)
    north, east = np.array(list(gateways.values())).T
    axes.plot(east, north, "^", color="#b3261e", markersize=10, markeredgecolor="white")
    for name, (y, x) in gateways.items() if len(gateways) <= _MOST_NAMED else ():
        axes.annotate(name, (x, y), (8, 0), textcoords="offset points", va="center", weight="bold")
    label_map(axes, north.mean())
    about = (
        "The gateways, and the share of packets that arrived, by where each sender last stopped."
    )
    about += f" It is drawn from one packet in {one_in:,}." if one_in > 1 else ""
    yield PictureBlock.of("Gateways and delivery", about, figure)
