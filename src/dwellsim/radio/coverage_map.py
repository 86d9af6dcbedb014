"""The report's map of the signal of each type of radio."""

from typing import Any

import numpy as np

from dwellsim.core.blocks import PageBlock
from dwellsim.core.drawing.colours import FAINT, ColourRamp
from dwellsim.core.drawing.scales import number_scale
from dwellsim.messages.tables import DEVICES
from dwellsim.radio.coverage import setup_without_radios, strongest, tiles_to_a_side
from dwellsim.radio.sections import RadioSections
from dwellsim.radio.standards.base import RadioBand
from dwellsim.space.site import Site, Spot
from dwellsim.world.floor_drawing import FloorDrawing
from dwellsim.world.results import ReportContext
from dwellsim.world.sections import CommonSections

_MOST_CELLS, _MOST_NAMED, _DEVICE, _OFF = 100_000, 40, "#1b2a4a", "#7a1f1f"
#: From far below the threshold up to it, and from there on up.
_COLOURS = ("#b2182b", "#fdc086", "#e2f1d5", "#3f9c5a")
_BELOW_DB, _ABOVE_DB = 20, 40


def coverage_map(report: ReportContext, site: Site, kind: str) -> PageBlock:
    own = {n: radio for n, radio in report.run.info["radios"].items() if radio["type"] == kind}
    serving = _serving(report, own)
    hub = next(radio for radio in own.values() if radio["hub"])
    threshold = hub.get("threshold", hub["sensitivity"])  # version 0.1.0 recorded none
    scale = number_scale(threshold - _BELOW_DB, threshold + _ABOVE_DB, 6)
    edge = _BELOW_DB / (_BELOW_DB + _ABOVE_DB)
    drawing = report.floor_drawing()
    signal = _signal(report, site, [own[name] for name in own if name in serving])
    drawing.paint(signal, ColourRamp(scale, "dBm", _COLOURS, (0, edge - 1e-9, edge, 1)))
    _mark_radios(drawing, own, serving)
    about = (
        f"Green is {threshold:g} dBm or more. It is the mean signal of the strongest fixed hub or "
        "router that worked at the end, without shadowing and fading."
    )
    return drawing.block(f"Coverage of {kind}", about)


def _serving(report: ReportContext, radios: dict[str, Any]) -> set[str]:
    if report.has_rows(DEVICES):
        return {name for (name,) in report.rows("SELECT device FROM devices WHERE gives_coverage")}
    query = f"""SELECT subject FROM incidents WHERE kind IN ('outage', 'destroyed', 'flat_battery')
        AND epoch(end_time) >= {report.run.end.timestamp() - 1e-3}"""
    off = {name for (name,) in report.rows(query)}
    return {name for name, radio in radios.items() if radio["hub"]} - off


def _signal(report: ReportContext, site: Site, radios: list[dict[str, Any]]) -> Any:
    """In dBm on each tile, and NaN off the floor."""
    plan, frame = site.plan, site.plan.frame
    propagation = report.sections(RadioSections).propagation
    setup = setup_without_radios(report.sections(CommonSections).plan, site, propagation)
    sources = [(Spot(*radio["at"]), radio["power"], _band_of(radio)) for radio in radios]
    floors = []
    for floor in range(frame.lowest, frame.lowest + frame.floors):
        cells = strongest(plan, setup, sources, floor, _MOST_CELLS).filled(np.nan)
        side = tiles_to_a_side(plan, _MOST_CELLS)
        floors.append(cells.repeat(side, 0).repeat(side, 1)[: frame.rows, : frame.columns])
    return np.where(plan.layout.is_floor, np.ravel(floors), np.nan)


def _band_of(radio: dict[str, Any]) -> RadioBand:
    """A run folder that records no band is from when all radios used 2.4 GHz."""
    return RadioBand(**radio["band"]) if "band" in radio else RadioBand.at(2400)


def _mark_radios(drawing: FloorDrawing, radios: dict[str, Any], serving: set[str]) -> None:
    hubs = {name for name, radio in radios.items() if radio["hub"]}
    groups = {
        "station": ("square", FAINT, radios.keys() - hubs - serving),
        "router": ("diamond", _DEVICE, radios.keys() & serving - hubs),
        "hub": ("triangle", _DEVICE, hubs & serving),
        "hub that is off": ("cross", _OFF, hubs - serving),
    }
    groups = {title: group for title, group in groups.items() if group[2]}
    for shape, colour, names in groups.values():
        drawing.mark((Spot(*radios[name]["at"]) for name in sorted(names)), shape, colour)
    routers = radios.keys() & serving - hubs
    for name in [*sorted(hubs), *(sorted(routers) if len(routers) <= _MOST_NAMED else ())]:
        drawing.name(Spot(*radios[name]["at"]), name)
    colours = {title: group[1] for title, group in groups.items()}
    drawing.key(colours, [group[0] for group in groups.values()])
