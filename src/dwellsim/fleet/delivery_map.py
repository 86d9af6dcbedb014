"""The report's map of a fleet's gateways, and of how many packets arrived from each place."""

from collections.abc import Iterator

import numpy as np

from dwellsim.core.blocks import PageBlock
from dwellsim.core.drawing.colours import VIRIDIS, ColourRamp
from dwellsim.core.drawing.scales import number_scale
from dwellsim.fleet.map_drawing import MapDrawing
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
        GROUP BY 1, 2 ORDER BY 1, 2"""
    longitude, latitude, share = report.columns(query)
    north, east = np.array(list(gateways.values())).T
    drawing = MapDrawing(np.append(longitude, east), np.append(latitude, north))
    ramp = ColourRamp(number_scale(0, 100), "% of packets received", VIRIDIS)
    drawing.dots(longitude, latitude, share, ramp, low_on_top=True)
    x, y = drawing.area.x(east), drawing.area.y(north)
    drawing.marks(x, y, "triangle", "#b3261e")
    for name, *place in zip(gateways, x + 11, y, strict=True) if len(x) <= _MOST_NAMED else ():
        drawing.text(name, place[0], place[1], font_weight=600)
    about = (
        "The gateways, and the share of packets that arrived, by where each sender last stopped."
    )
    about += f" It is drawn from one packet in {one_in:,}." if one_in > 1 else ""
    yield drawing.block("Gateways and delivery", about)
