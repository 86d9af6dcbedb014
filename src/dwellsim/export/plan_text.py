"""Draws a scenario's plan in characters."""

import numpy as np

from dwellsim.scenario import Scenario
from dwellsim.sensors import ActiveSensor
from dwellsim.space.footprints import middle
from dwellsim.space.tiles import MOVES

LEGEND = "@ person   ! active sensor   * watched by a sensor   ▒ object   E exit   ≡ stairs"
# Indexed by the walls that meet at a corner: 1 left, 2 right, 4 up, 8 down.
_CORNERS = " ╴╶─╵┘└┴╷┐┌┬│┤├┼"
_RIGHT, _DOWN = MOVES.index((1, 0)), MOVES.index((0, 1))


def draw_floors(scenario: Scenario, width: int) -> dict[int, str] | None:
    """A drawing of each floor, with its columns and rows numbered; None if they are too wide."""
    frame = scenario.plan.frame
    if 3 * frame.columns + 6 > width or frame.rows > 200:
        return None
    marks = _marks(scenario).reshape(frame.floors, frame.rows, frame.columns)
    layout = scenario.plan.layout
    is_floor, moves = layout.is_floor.reshape(marks.shape), layout.moves.reshape(marks.shape)
    drawings = {}
    for level in range(frame.floors):
        floor, allowed = np.pad(is_floor[level], 1), np.pad(moves[level], 1)
        # Between each tile and the one to its right, and the one below.
        upright = (floor[:, :-1] | floor[:, 1:]) & (allowed[:, :-1] >> _RIGHT & 1 == 0)
        flat = (floor[:-1] | floor[1:]) & (allowed[:-1] >> _DOWN & 1 == 0)
        numbers = range(frame.left, frame.left + frame.columns)
        lines = [
            "     " + "".join(f"{column % 100 if column > 0 else column:>2} " for column in numbers)
        ]
        for y in range(frame.rows + 1):
            corners = flat[y, :-1] + 2 * flat[y, 1:] + 4 * upright[y] + 8 * upright[y + 1]
            edges = ["──" if wall else "  " for wall in flat[y, 1:]]
            lines.append(
                "    " + "".join(_CORNERS[c] + e for c, e in zip(corners, edges, strict=True))
            )
            if y < frame.rows:
                cells = zip(upright[y + 1], [*marks[level, y], ""], strict=True)
                row = "".join(("│" if wall else " ") + mark for wall, mark in cells)
                lines.append(f"{frame.top + y:>3} {row}")
        if floor.any():
            last = (
                frame.rows
                if frame.lowest + level in layout.mapped_floors
                else np.flatnonzero(floor.any(axis=1))[-1]
            )
            lines = lines[: 2 * last + 2]  # down to its last wall
            drawings[frame.lowest + level] = "\n".join(line.rstrip() for line in lines)
    return drawings


def _marks(scenario: Scenario) -> "np.ndarray[tuple[int, ...], np.dtype[np.str_]]":
    layout = scenario.plan.layout
    marks = np.where(layout.is_floor, " ·", "  ")
    for _, sensor, footprint in scenario.sensors:
        # A sensor that covers a whole room would hide those that say more.
        if sensor.watches and sensor.room is None:
            marks[footprint.interact[layout.is_floor[footprint.interact]]] = " *"
    for fixture in scenario.plan.fixtures:
        if fixture.kind == "exit":
            inside = fixture.footprint.interact
            marks[inside[layout.is_floor[inside]]] = " E"
    for footprint in scenario.objects.values():
        marks[footprint.physical] = "▒▒"
    for _, sensor, footprint in scenario.sensors:
        if isinstance(sensor, ActiveSensor) and len(footprint.physical):
            marks[middle(layout, footprint.physical)] = " !"
    for flight in layout.stairs.values():
        marks[[flight.first, flight.second]] = " ≡"
    for person in scenario.people:
        marks[person.start] = " @"
    return marks
