"""Draws the routes of a mesh on the plan of each floor."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from dwellsim.core.charts import GREEN, ORANGE, VIOLET
from dwellsim.space.site import Spot
from dwellsim.world.floor_drawing import FloorDrawing

_INK, _RED, _MOST_NAMED = "#1b2a4a", "#c62828", 12
#: The colour, width and dashes of each kind of line.
_LINES = {
    "next hop": (GREEN, 2.5, "none"),
    "to a parent": ("#74b893", 1.0, "none"),
    "from another floor": ("#c3a3e0", 1.0, "2 3"),
    "to another floor": (VIOLET, 1.4, "6 3"),
}
#: The shape and colour of each kind of mark.
_MARKS = {
    "critical": ("ring", ORANGE),
    "on another floor": ("square", VIOLET),
    "end device": ("dot", _INK),
    "router": ("diamond", _INK),
    "hub": ("triangle", _INK),
    "no route": ("cross", _RED),
}


class FinalRoute(NamedTuple):
    """A station's route at the end of a run. All three are None if it has none."""

    next_hop: str | None = None
    role: str | None = None
    hops: int | None = None


def draw_routes(
    drawing: FloorDrawing,
    radios: Mapping[str, Any],
    routes: Mapping[str, FinalRoute],
    critical: Collection[str],
) -> None:
    """`radios` are the fixed ones of one mesh, as run.json describes them."""
    drawn: set[str] = set()
    for floor in drawing.panels:
        lines, marks = _on_floor(floor, radios, routes)
        own = [name for name, radio in radios.items() if radio["at"][0] == floor]
        marks["critical"] = [name for name in own if name in critical]
        for kind, (colour, width, dashes) in _LINES.items():
            ends = np.array(lines[kind]).reshape(-1, 4).T
            drawing.connect(floor, ends, colour, stroke_width=width, stroke_dasharray=dashes)
        for kind, style in _MARKS.items():
            drawing.mark((Spot(floor, *radios[name]["at"][1:]) for name in marks[kind]), *style)
        named = ("hub", "critical", "no route", "on another floor")
        for name in list(dict.fromkeys(n for kind in named for n in marks[kind]))[:_MOST_NAMED]:
            level, x, y = radios[name]["at"]
            drawing.name(Spot(floor, x, y), name if level == floor else f"to floor {level}")
        drawn |= {kind for kind, found in (lines | marks).items() if found}
    keys = {kind: ("dash", style[0]) for kind, style in _LINES.items()} | _MARKS
    keys = {kind: style for kind, style in keys.items() if kind in drawn}
    drawing.key({kind: colour for kind, (_, colour) in keys.items()}, [s for s, _ in keys.values()])


def _on_floor(
    floor: int, radios: Mapping[str, Any], routes: Mapping[str, FinalRoute]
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
