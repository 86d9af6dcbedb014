"""Numbers the storeys, names their rooms, and finds the room that a point is in."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from shapely import STRtree
from shapely.geometry.base import BaseGeometry

from dwellsim.core import limits
from dwellsim.importers.plans.building_parts import DrawnStairs, DrawnWall, Piece, Storey
from dwellsim.importers.plans.draft import Entry, PlanDraft, on_floor, slug
from dwellsim.importers.plans.faces import divide_at_faces
from dwellsim.importers.plans.lines import WallLine
from dwellsim.importers.plans.rooms import DividedRoom, Division, PlanTooComplex, divide
from dwellsim.importers.plans.shapes import dot_at, line_through, outlined, position
from dwellsim.space.room_kinds import room_kind
from dwellsim.space.spec import Material

#: A room with no name is called after the first of these that it holds.
_NAMED_AFTER = {
    "bed": "bedroom",
    "sofa": "living_room",
    "stove": "kitchen",
    "oven": "kitchen",
    "shower": "bathroom",
    "toilet": "lavatory",
}
_LOWEST = -20


@dataclass
class NumberedFloor:
    """A storey that has rooms, with its floor number in the scenario."""

    number: int
    elevation: float
    pieces: list[Piece]
    division: Division
    stairs: list[DrawnStairs]

    @cached_property
    def _tree(self) -> STRtree:
        return STRtree([room.shape for room in self.division.rooms])

    def rooms_under(self, shape: BaseGeometry) -> list[DividedRoom]:
        return [self.division.rooms[n] for n in sorted(self._tree.query(shape, "intersects"))]

    def room_at(self, point: complex) -> DividedRoom | None:
        return next(iter(self.rooms_under(dot_at(point))), None)


def floors_of(storeys: list[Storey], draft: PlanDraft) -> list[NumberedFloor]:
    """The storeys that have rooms. The one nearest to the ground is floor 0."""
    floors: list[NumberedFloor] = []
    for storey in storeys:
        entrances = [
            piece._replace(width=1).outline()
            for piece in storey.pieces
            if piece.role in ("door", "stairs")
        ]
        if storey.bodies is None:
            division = divide(storey.walls + _lone_doors(storey), storey.areas, entrances)
        else:
            division = divide_at_faces(storey)
            draft.thickest_wall = 1
        draft.left_out["outdoor areas"] += division.outdoor_areas
        if division.rooms:
            floors.append(
                NumberedFloor(len(floors), storey.elevation, storey.pieces, division, storey.stairs)
            )
        elif storey.walls or storey.pieces:
            draft.left_out["levels with no closed room"] += 1
    ground = min(floors, key=lambda floor: abs(floor.elevation)).number if floors else 0
    for floor in floors:
        floor.number -= min(ground, -_LOWEST)
    return floors


def _lone_doors(storey: Storey) -> list[DrawnWall]:
    """A door that stands in a gap between two walls closes it, as a piece of wall would."""
    bodies = STRtree([line_through(*w.points).buffer(w.thickness / 2) for w in storey.walls])
    return [
        DrawnWall([piece.point(-piece.width / 2, 0), piece.point(piece.width / 2, 0)], piece.depth)
        for piece in storey.pieces
        if piece.role == "door"
        for through in [line_through(*(piece.point(0, side * piece.depth) for side in (-1, 1)))]
        if not len(bodies.query(through, "intersects"))
    ]


def add_rooms(floor: NumberedFloor, draft: PlanDraft) -> None:
    held = defaultdict(set)
    for piece in floor.pieces:
        held[floor.room_at(piece.centre)].add(piece.kind)
    rooms = floor.division.rooms
    # Of two parts of one room, the larger keeps the name.
    for room in sorted(rooms, key=lambda r: (not (r.drawn and r.drawn.name), -r.shape.area)):
        guess = next((name for kind, name in _NAMED_AFTER.items() if kind in held[room]), "")
        given, entry = slug(room.drawn.name) if room.drawn else "", outlined(room.shape)
        if len(entry.get("polygon", ())) > limits.CORNERS:
            raise PlanTooComplex(f"a room has more than {limits.CORNERS:,} corners")
        if room.drawn and room.drawn.kind not in (None, room_kind(given)):
            entry["kind"] = room.drawn.kind
        entry |= _made_of(room.material)
        room.name = draft.add("rooms", given or guess, "room", floor.number, entry)
    for room in rooms:
        if open_to := room.open_to + [room] * bool(room.shape.interiors):
            draft.parts["rooms"][room.name]["open_to"] = [other.name for other in open_to]
    walls: list[tuple[WallLine, Material]] = [
        *((WallLine(*ends), "drywall") for ends in floor.division.walls),
        *floor.division.known_walls,
    ]
    draft.walls += [
        {"from": position(wall.start), "to": position(wall.end)}
        | _made_of(material)
        | on_floor(floor.number)
        for wall, material in walls
    ]


def _made_of(material: Material) -> Entry:
    return {} if material == "drywall" else {"material": material}
