"""Chooses the spaces of a floor that are rooms, and finds the rooms that have no space."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from shapely import Polygon, STRtree
from shapely.geometry.base import BaseGeometry

from dwellsim.importers.ifc.levels import Level
from dwellsim.importers.ifc.model import IfcElement
from dwellsim.importers.ifc.outlines import footprint
from dwellsim.importers.plans.building_parts import DrawnRoom, Piece
from dwellsim.importers.plans.draft import slug
from dwellsim.importers.plans.shapes import dot_at, joined, polygons_in
from dwellsim.importers.plans.spaces_between_solids import enclosed_spaces, without_slivers
from dwellsim.importers.plans.vocabulary import has_word, kind_of_room

_LOWEST = 150  # a lower space is above a ceiling or below a floor
_NEAR = 30
_STAIRWELL = 250_000  # square centimetres
_UNLIVED = ("shaft", "attic", "roof")
_OUTDOORS = "garden garten jardin tuin have giardino yard courtyard hof innenhof cour carport"
_GROSS = "gfa gross bgf brutto* bvo shob shon"
_MOST_CORNERS = 400


class _Space(NamedTuple):
    """A space of the file, as seen from above."""

    element: IfcElement
    name: str
    kind: str | None
    shape: BaseGeometry


@dataclass
class RoomChooser:
    """The chooser of each floor's rooms. Give it the floors from the lowest up."""

    spaces: list[IfcElement]
    #: Whether a space between walls is a room even if nothing leads into it.
    takes_all: bool
    has_covers: bool
    #: The names of the spaces that are left out, by the reason.
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    #: The rooms for which the file states another area than it draws, each with both.
    misstated: list[str] = field(default_factory=list)
    #: The number of rooms that were found between the walls.
    found: int = 0
    _below: list[_Space] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._uses = Counter(slug(space.names[0]) for space in self.spaces)
        self._have_heights = any(space.top - space.bottom >= _LOWEST for space in self.spaces)

    def rooms_on(self, level: Level, openings: list[Piece]) -> list[DrawnRoom]:
        doors = STRtree([piece.outline() for piece in openings if piece.role == "door"])
        landings = STRtree([dot_at(point) for point in level.landings])

        def is_entered(shape: BaseGeometry) -> bool:
            return any(len(tree.query(shape, "dwithin", 15)) for tree in (doors, landings))

        spaces = self._without_zones([self._space(each) for each in level.parts["space"]])
        closers = [piece.outline() for piece in openings]
        shell = STRtree([*level.tall, *closers])
        tree, rooms, unused = STRtree([space.shape for space in spaces]), [], []
        for space in spaces:
            others = list(tree.geometries[tree.query(space.shape, "dwithin", 2)])
            others = [other for other in others if other is not space.shape]
            if self._is_outdoors(space, level, shell, others):
                self.left_out["outdoors"].append(space.name)
            elif space.kind in _UNLIVED and not (
                is_entered(space.shape) or (others and space.kind == "attic")
            ):
                self.left_out["shafts, voids and attics with no door"].append(space.name)
            else:
                rooms += self._rooms_of(space)
                continue
            unused.append(space.shape)
        solids = [*(body.shape for body in level.bodies), *closers, *(r.shape for r in rooms)]
        drawn = STRtree([room.shape for room in rooms])
        for shape in enclosed_spaces(solids) if level.bodies else ():
            is_left_out = joined(unused).intersection(shape).area > shape.area / 2
            # Stairs that end at a gallery make no room of the void beside it.
            reach = 60 if shape.area > _STAIRWELL else 0
            ends = landings.geometries[landings.query(shape, "dwithin", 15)]
            has_stairs = any(not len(drawn.query(end, "dwithin", reach)) for end in ends)
            wanted = self.takes_all or has_stairs or len(doors.query(shape, "dwithin", 15))
            if wanted and not is_left_out and self._is_covered(shape, level, shell):
                rooms.append(self._found(shape, level, has_stairs and bool(spaces)))
        self._below += spaces
        return rooms

    def _space(self, element: IfcElement) -> _Space:
        """Spaces of one name are told apart by their numbers."""
        long, number = element.names[:2]
        is_shared = self._uses[slug(long)] > 1 and slug(number) not in slug(long).split("_")
        name = f"{long} {number}".strip() if is_shared or not long else long
        kind = next(filter(None, map(kind_of_room, element.names)), None)
        return _Space(element, slug(name) or "room", kind, footprint(element.triangles))

    def _without_zones(self, spaces: list[_Space]) -> list[_Space]:
        """A zone, such as a flat or a gross area, is mostly covered by smaller spaces."""
        kept: list[_Space] = []
        spaces = sorted(spaces, key=lambda space: (round(space.shape.area, -2), not space.kind))
        tree, chosen = STRtree([space.shape for space in spaces]), set()
        for number, space in enumerate(spaces):
            shape, height = space.shape, space.element.top - space.element.bottom
            smaller = [tree.geometries[n] for n in tree.query(shape) if n in chosen]
            covered = joined(smaller).intersection(shape).area
            is_gross = has_word(" ".join(space.element.names), _GROSS) and not space.kind
            if (self._have_heights and 1 < height < _LOWEST) or not without_slivers(shape):
                self.left_out["too low or narrow to stand in"].append(space.name)
            elif covered > (0.05 if is_gross else 0.5) * shape.area:
                self.left_out["zones or copies that overlap other spaces"].append(space.name)
            else:
                chosen.add(number)
                kept.append(space)
        return kept

    def _is_outdoors(
        self, space: _Space, level: Level, shell: STRtree, neighbours: list[BaseGeometry]
    ) -> bool:
        """The file's word is not enough, since some programs call every space external."""
        named = space.kind in ("balcony", "roof")
        named |= not space.kind and has_word(space.name, _OUTDOORS)
        if not level.bodies:
            return named
        walled = _closed_share(space.shape, shell, [] if named else neighbours)
        is_bare = self.has_covers and not _is_under(space.shape, level)
        if named:
            return is_bare or walled < 0.9
        if space.element.external and not space.kind:
            return is_bare or walled < 0.7
        return is_bare and walled < 0.3 and not space.kind

    def _is_covered(self, shape: Polygon, level: Level, shell: STRtree) -> bool:
        """A yard has no roof, in a model that has roofs; and a roof has only a parapet."""
        if _is_under(shape, level) or any(shape.distance(dot_at(p)) < 15 for p in level.landings):
            return True
        if level.cover.convex_hull.contains(shape.representative_point()):
            return False
        return _closed_share(shape, shell, []) > 0.5

    def _rooms_of(self, space: _Space) -> list[DrawnRoom]:
        stated, drawn = space.element.stated_areas_m2, space.shape.area / 10_000
        if stated and all(abs(drawn / area - 1) > 0.05 for area in stated):
            self.misstated.append(f"{space.name} ({drawn:.1f} m², stated {stated[0]:.1f})")
        parts = [_simple(part) for part in polygons_in(space.shape) if without_slivers(part)]
        return [DrawnRoom(space.name, part, True, space.kind) for part in parts]

    def _found(self, shape: Polygon, level: Level, is_stairwell: bool) -> DrawnRoom:
        """A room found between walls. It is named after a space that reaches up into it."""
        self.found += 1
        for space in self._below:
            reaches = space.element.top > level.elevation + _LOWEST
            if reaches and space.shape.intersection(shape).area > shape.area / 2:
                kind = space.kind or ("hall" if is_stairwell else None)
                return DrawnRoom(f"{space.name} upper", _simple(shape), True, kind)
        lifts = (footprint(lift.triangles) for lift in level.parts["lift"])
        if shape.area < 120_000 and any(shape.contains(lift.centroid) for lift in lifts):
            return DrawnRoom("lift", _simple(shape), True, "lift")
        return DrawnRoom("stairwell" if is_stairwell else "", _simple(shape))


def _simple(shape: Polygon) -> Polygon:
    is_intricate = len(shape.exterior.coords) > _MOST_CORNERS
    return shape.simplify(2 if is_intricate else 0.1)  # type: ignore[return-value]


def _is_under(shape: BaseGeometry, level: Level) -> bool:
    return bool(level.cover.intersection(shape).area > shape.area / 2)


def _closed_share(shape: BaseGeometry, shell: STRtree, neighbours: list[BaseGeometry]) -> float:
    """The share of the outline along which there is a tall wall, or one of the neighbours."""
    near = [*shell.geometries[shell.query(shape, "dwithin", _NEAR)], *neighbours]
    return float(shape.boundary.intersection(joined(near).buffer(_NEAR)).length / shape.length)
