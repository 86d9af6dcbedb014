"""Finds the rooms, doors and windows in a drawing whose lengths are centimetres."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import shapely
from shapely import Polygon, STRtree
from shapely.geometry.base import BaseGeometry

from dwellsim.core import limits
from dwellsim.importers.dxf.layers import LayerRoles
from dwellsim.importers.dxf.names import RoomName
from dwellsim.importers.dxf.sheet import BlockUse, Stroke, extent_of, segments_of
from dwellsim.importers.dxf.swings import LeafFinder, door_of, paired, take_swings
from dwellsim.importers.dxf.symbols import boxed, glazing, openings_of, tick_marks
from dwellsim.importers.plans.building_parts import Piece
from dwellsim.importers.plans.gaps import FACES_APART, wall_body
from dwellsim.importers.plans.rooms import PlanTooComplex
from dwellsim.importers.plans.shapes import dot_at, grown, joined, line_through, polygons_in, xy
from dwellsim.importers.plans.spaces_between_lines import Enclosure, enclose

_OPENINGS = ("doors", "windows", "openings")
_FURNITURE = 280  # the longest block or closed outline that is taken for furniture
_TRIED_LAYERS = 6


class Survey(NamedTuple):
    """What was found, with these layers as the walls."""

    wall_layers: list[str]
    enclosure: Enclosure
    #: For each layer, how many lines of walls, doors and windows were taken from it.
    taken: dict[str, Counter[str]]


def _merit(found: Enclosure) -> float:
    """A room counts for more with a door and a name, and against with neither."""
    nameless = 0 if sum(found.has_name) > 0.6 * len(found.spaces) else 1
    points = {(True, True): 4, (False, True): 1, (True, False): nameless, (False, False): -0.5}
    rooms = zip(found.has_door, found.has_name, strict=True)
    return sum(points[room] for room in rooms) - min(found.left_out, 8) / 8


class Surveyor:
    """Looks for rooms with the layers that are named as walls, or else tries the others."""

    def __init__(self, strokes: Sequence[Stroke], roles: LayerRoles, names: list[RoomName]) -> None:
        self.roles = roles
        self.names = [name.at for name in names if name.rank >= min(names[0].rank, 2)]
        self.by_role: dict[str | None, list[Stroke]] = defaultdict(list)
        for stroke in strokes:
            self.by_role[roles.of(stroke)].append(stroke)
        self.strokes = [
            s for role in ("walls", None, "rooms", *_OPENINGS) for s in self.by_role[role]
        ]
        swings, self.strokes = take_swings(self.strokes)
        self.leaves = leaves = LeafFinder(self.strokes)
        self.swings = [*map(leaves.fitted, swings)]
        self.leaf_lines = {
            line
            for swing in self.swings
            for tip in swing.tips
            for line in leaves.at(swing.hinge, tip)
        }

    def best(self) -> Survey | None:
        named = self.roles.having("walls")
        best = self._with_walls(named) if named else None
        if self.roles.chosen.intersection(named) or (best and self._is_complete(best)):
            return best
        lengths: Counter[str] = Counter()
        for stroke in (*self.by_role[None], *self.by_role["rooms"]):
            if stroke.layer not in self.roles.chosen and not stroke.dashed:
                lengths[stroke.layer] += round(sum(abs(b - a) for a, b in pairwise(stroke.points)))
        others = [layer for layer, _ in lengths.most_common(_TRIED_LAYERS)]
        # Outer and inner walls may be on two layers, neither of which encloses a room alone.
        starts = [[*named, layer] for layer in others] + [named + others] * (len(others) > 1)
        for layers in starts:
            best = self._better(best, layers)
        for layer in others if best and len(others) > 2 else ():
            assert best is not None
            best = self._better(best, sorted({layer} ^ set(best.wall_layers)))
        return best

    def _is_complete(self, survey: Survey) -> bool:
        rooms = survey.enclosure
        return sum(rooms.has_door) > 1 and sum(rooms.has_name) >= 0.6 * len(self.names)

    def _better(self, best: Survey | None, layers: list[str]) -> Survey | None:
        tried = self._with_walls(layers)
        if tried is None or best is None:
            return tried or best
        return max(
            best, tried, key=lambda survey: _merit(survey.enclosure) - len(survey.wall_layers) / 2
        )

    def _with_walls(self, layers: list[str]) -> Survey | None:
        """The survey with these layers as the walls, or None if they enclose no room."""
        guessed = [layer for layer in layers if self.roles.roles[layer] != "walls"]
        drawn = [s for s in self.strokes if s.layer in layers and self._may_be_wall(s)]
        drawn = self._without_furniture(drawn, guessed)
        if len(segments_of(drawn)) > limits.WALL_LINES:
            raise PlanTooComplex(f"there are more than {limits.WALL_LINES:,} lines of walls")
        walls = _without(drawn, self.leaf_lines)
        taken: dict[str, Counter[str]] = defaultdict(Counter)
        symbols, leaf_lines = self._symbols(STRtree([*map(_shape_of, walls)]), taken)
        ticks, marked = tick_marks(_without(drawn, leaf_lines))
        walls = _without(drawn, leaf_lines | ticks)
        for stroke in walls:
            taken[stroke.layer]["wall line"] += len(stroke.points) - 1
        body = wall_body([*map(_shape_of, walls)])
        found = enclose(body, symbols, self.names)
        # Among walls that have two faces, single lines are dimensions, axes or furniture.
        if guessed and 0.1 < (thick := grown(grown(body, -2), 2)).length / (body.length + 1) < 0.98:
            doubled = enclose(thick, symbols, self.names)
            found = doubled if _merit(doubled) >= _merit(found) - 1 else found
        found = _with_doorways(found, marked)
        if found.spaces and not any(piece.role == "window" for piece in symbols):
            others = [s for s in self.strokes if self.roles.of(s) in (None, *_OPENINGS)]
            others = [stroke for stroke in others if stroke.layer not in layers or stroke.block]
            found = _glazed(found, walls, _without(others, leaf_lines))
        return Survey(layers, found, taken) if found.spaces else None

    def _may_be_wall(self, stroke: Stroke) -> bool:
        return not stroke.dashed and self.roles.of(stroke) == self.roles.roles[stroke.layer]

    def _without_furniture(self, strokes: list[Stroke], layers: Collection[str]) -> list[Stroke]:
        """Drop these layers' small blocks, and their small closed outlines with no name."""
        blocks: dict[BlockUse | None, list[complex]] = defaultdict(list)
        for stroke in strokes:
            blocks[stroke.block] += stroke.points
        small = {b for b, points in blocks.items() if b and abs(extent_of(points)) < _FURNITURE}
        names = STRtree([*map(dot_at, self.names)])

        def is_furniture(stroke: Stroke) -> bool:
            if stroke.block in small or len(stroke.points) < 4 or stroke.width:
                return stroke.block in small
            if stroke.points[0] != stroke.points[-1]:
                return False
            box, shape = boxed("furniture", [stroke]), Polygon(map(xy, stroke.points))
            is_solid = shape.area > 0.7 * box.width * box.depth
            fits = box.depth > FACES_APART and box.width < _FURNITURE
            return is_solid and fits and not len(names.query(box.outline(), "contains"))

        return [s for s in strokes if s.layer not in layers or not is_furniture(s)]

    def _symbols(
        self, walls: STRtree, taken: dict[str, Counter[str]]
    ) -> tuple[list[Piece], set[tuple[complex, complex]]]:
        """The doors and windows, and the lines that are the leaves of doors."""
        doors, leaf_lines, swung = [], set[tuple[complex, complex]](), set()
        on_layers = []
        for swing in self.swings:
            sure = self.roles.of(swing.stroke) in ("doors", "openings")
            door = self.roles.of(swing.stroke) != "windows" and door_of(
                swing, self.leaves, walls, sure
            )
            if door:
                doors.append(door)
                on_layers.append(swing.stroke.layer)
                swung.add(swing.stroke.block)
                leaf_lines.update(*(self.leaves.at(swing.hinge, tip) for tip in swing.tips))
        found = []
        for number, door in paired(doors).items():
            found.append(door)
            taken[on_layers[number]]["door"] += 1
        known = STRtree([door.outline() for door in found])
        groups = defaultdict(list)
        for stroke in self.strokes:
            role = self.roles.of(stroke)
            if role in _OPENINGS and not (
                stroke.block and role == "doors" and stroke.block in swung
            ):
                groups[role].append(stroke)
        for role, strokes in groups.items():
            strokes = _without(strokes, leaf_lines)
            layers = STRtree([stroke.shape() for stroke in strokes])
            for piece in openings_of(role, strokes, walls):
                if not len(known.query(dot_at(piece.centre), "dwithin", 25)):
                    found.append(piece)
                    taken[strokes[layers.nearest(piece.outline())].layer][piece.role] += 1
        return found, leaf_lines


def _without(strokes: Iterable[Stroke], lines: Collection[tuple[complex, complex]]) -> list[Stroke]:
    kept = []
    for stroke in strokes:
        pairs = list(pairwise(stroke.points))
        if any(pair in lines for pair in pairs):
            kept += [stroke._replace(points=[*p]) for p in pairs if p not in lines and p[0] != p[1]]
        elif len(set(stroke.points)) > 1:
            kept.append(stroke)
    return kept


def _shape_of(wall: Stroke) -> BaseGeometry:
    if wall.width < 3:
        return wall.shape()
    return wall.shape().buffer(wall.width / 2, cap_style="flat", join_style="mitre")


def _with_doorways(found: Enclosure, marked: list[Piece]) -> Enclosure:
    """Add the marked doorways that lie between two rooms, where there is no door yet."""
    spaces, doors = STRtree(found.spaces), STRtree([piece.outline() for piece in found.openings])
    doorways = [
        piece
        for piece in marked
        if len(spaces.query(dot_at(piece.centre), "dwithin", 20)) == 2
        and not len(doors.query(dot_at(piece.centre), "dwithin", 20))
    ]
    return found._replace(openings=found.openings + doorways)


def _glazed(found: Enclosure, walls: list[Stroke], others: list[Stroke]) -> Enclosure:
    """Add the windows that show only as lines in an outer wall."""
    rooms = joined(space.buffer(FACES_APART, join_style="mitre") for space in found.spaces)
    outline = joined(part.exterior for part in polygons_in(rooms.buffer(-34, join_style="mitre")))
    drawn = STRtree([piece.outline() for piece in found.openings if not piece.bare])
    windows = [
        window
        for window in glazing(walls, others, outline)
        if not len(drawn.query(dot_at(window.centre), "dwithin", 20))
        and shapely.dwithin(found.body, dot_at(window.centre), 3)
    ]
    tree = STRtree(
        [line_through(w.point(-w.width / 3, 0), w.point(w.width / 3, 0)) for w in windows]
    )
    kept = [
        piece
        for piece in found.openings
        if not (piece.bare and len(tree.query(piece.outline(), "dwithin", 15)))
    ]
    return found._replace(openings=kept + windows)
