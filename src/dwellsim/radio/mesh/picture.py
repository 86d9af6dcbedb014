"""Draws the routes of a mesh on the plan of each floor."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dwellsim.core.charts import GREEN, ORANGE, VIOLET, legend
from dwellsim.world.results import ReportContext

if TYPE_CHECKING:
    from dwellsim.radio.mesh.report import FinalRoute

_INK, _RED, _MOST_NAMED = "#1b2a4a", "#c62828", 12
_LINES: dict[str, dict[str, Any]] = {
    "next hop": {"color": GREEN, "linewidth": 2},
    "to a parent": {"color": GREEN, "linewidth": 0.7},
    "from another floor": {"color": VIOLET, "linewidth": 0.7, "linestyle": ":"},
    "to another floor": {"color": VIOLET, "linewidth": 1.1, "linestyle": "--"},
}
_MARKS: dict[str, dict[str, Any]] = {
    "end device": {"marker": "o", "markersize": 3.5, "color": _INK},
    "router": {"marker": "s", "markersize": 6, "color": _INK},
    "hub": {"marker": "^", "markersize": 10, "color": _INK},
    "on another floor": {"marker": "s", "markersize": 6, "color": VIOLET, "fillstyle": "none"},
    "critical": {"marker": "o", "markersize": 15, "color": ORANGE, "fillstyle": "none"},
    "no route": {"marker": "X", "markersize": 8, "color": _RED},
}


def routes_figure(
    report: ReportContext,
    radios: Mapping[str, Any],
    routes: Mapping[str, "FinalRoute"],
    critical: Collection[str],
) -> Figure:
    """`radios` are the fixed ones of one mesh, as run.json describes them."""
    figure, floors = report.plan_figure()
    drawn: set[str] = set()
    for floor, axes in floors.items():
        lines, marks = _on_floor(floor, radios, routes)
        own = [name for name, radio in radios.items() if radio["at"][0] == floor]
        marks["critical"] = [name for name in own if name in critical]
        for kind, ends in lines.items():
            axes.add_collection(LineCollection(ends, zorder=5, **_LINES[kind]), autolim=False)
        for kind, style in _MARKS.items():
            points = np.array([radios[name]["at"][1:] for name in marks[kind]]).reshape(-1, 2)
            axes.plot(*points.T, linestyle="", zorder=6, scalex=False, scaley=False, **style)
        named = ("hub", "critical", "no route", "on another floor")
        for name in list(dict.fromkeys(n for kind in named for n in marks[kind]))[:_MOST_NAMED]:
            level, x, y = radios[name]["at"]
            text, colour = (name, _INK) if level == floor else (f"floor {level}", VIOLET)
            offset: dict[str, Any] = {
                "xytext": (9, 0),
                "textcoords": "offset points",
                "va": "center",
            }
            axes.annotate(text, (x, y), color=colour, fontsize=8, zorder=7, **offset)
        drawn |= {kind for kind, found in (lines | marks).items() if found}
    keys = [Line2D([], [], label=kind, **style) for kind, style in _LINES.items() if kind in drawn]
    keys += [Line2D([], [], ls="", label=k, **style) for k, style in _MARKS.items() if k in drawn]
    legend(figure, keys, loc="outside lower center", ncols=5)
    return figure


def _on_floor(
    floor: int, radios: Mapping[str, Any], routes: Mapping[str, "FinalRoute"]
) -> tuple[dict[str, list[Any]], dict[str, list[Any]]]:
    """The ends of each kind of line, and the radios of each kind of mark."""
    lines: dict[str, list[Any]] = defaultdict(list)
    marks: dict[str, list[Any]] = defaultdict(list)
    for name, radio in radios.items():
        is_here = radio["at"][0] == floor
        via, role, _ = (None, "hub", 0) if radio["hub"] else routes[name]
        if is_here:
            kinds = {None: "no route", "hub": "hub", "router": "router"}
            marks[kinds.get(role, "end device")].append(name)
        if via not in radios or via is None:
            continue
        ends, leads_here = (radio["at"][1:], radios[via]["at"][1:]), radios[via]["at"][0] == floor
        if is_here and leads_here:
            lines["next hop" if role == "router" else "to a parent"].append(ends)
        elif is_here:
            lines["to another floor"].append(ends)
            marks["on another floor"].append(via)
        elif leads_here:
            lines["from another floor"].append(ends)
    return lines, marks
