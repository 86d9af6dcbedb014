"""The empty building on its tiles: floor, rooms, walls, doors and stairs."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core import limits
from dwellsim.core.errors import Problems, quoted
from dwellsim.messages.sharing import shared
from dwellsim.space.openings import WallArrays, cut_openings
from dwellsim.space.raster import Mask, Moves, crossings, moves_between_walls
from dwellsim.space.snapping import Snapper
from dwellsim.space.spec import PlanSpec
from dwellsim.space.thick_walls import Faces, split_faces
from dwellsim.space.tiles import OUTSIDE, STRAIGHT, TileGrid, Tiles
from dwellsim.space.walls import Wall, derive_walls, is_mapped

NO_ROOM = -1
_ONE_LANE_M = 2  # one tile lets through as many people as stairs of this width do
_FLIGHT_M = 6.0  # a storey's 15 steps take about as long as walking this far


class Flight(NamedTuple):
    """A flight of stairs: the two tiles that it joins, its length as a walk, and its width."""

    first: int
    second: int
    length_m: float
    width_m: float
    #: Further pairs of tiles that it joins, if it is too wide to be entered from one.
    beside: tuple[tuple[int, int], ...] = ()

    def lanes(self) -> list[list[tuple[int, int]]]:
        """For each direction, each tile from which it is entered and the tile that it leads to."""
        onward = [(self.first, self.second), *self.beside]
        return [onward, [(end, origin) for origin, end in onward]]


@shared
@dataclass(frozen=True)
class Layout:
    """The building without its furniture, as tiles."""

    frame: TileGrid
    is_floor: Mask
    moves: Moves
    room_of: NDArray[np.int32]
    rooms: dict[str, Tiles]
    doors: dict[str, Tiles]
    stairs: dict[str, Flight]
    walls: list[Wall]
    snapper: Snapper
    mapped_floors: range
    #: Those of `walls` that are one face of a thick wall.
    faces: Faces
    #: The answers of `rooms_beside` so far. Each build of the climate asks for every wall.
    known_sides: dict[Wall, tuple[int, ...]] = field(default_factory=dict, compare=False)

    def share_of(self, wall: Wall) -> float:
        """How much of a wall this piece stands for: half, if it is one face of a thick one."""
        return 0.5 if wall in self.faces else 1.0

    def room_floors(self) -> list[int]:
        return [int(self.frame.address(tiles[0])[0]) for tiles in self.rooms.values()]

    def room_name(self, tile: int) -> str | None:
        """None for a tile that is in no room, and for OUTSIDE."""
        room = NO_ROOM if tile == OUTSIDE else self.room_of[tile]
        return None if room == NO_ROOM else list(self.rooms)[room]


def lay_out(spec: PlanSpec, problems: Problems) -> Layout | None:
    """The layout of a plan, or None if the plan is too faulty to check anything against."""
    maps = [text.strip("\n").split("\n") for text in spec.map]
    frame = _frame(spec, maps, problems)
    if frame is None:
        return None
    walls, thresholds = cut_openings(derive_walls(spec, problems), spec, problems)
    walls, faces = split_faces(walls, spec)
    if sum(math.dist(w.start, w.end) for w in walls) > limits.WALL_TILES * spec.tile:
        problems.add(("plan",), f"the walls are longer than {limits.WALL_TILES:,} tiles in all.")
        return None

    floors = {room.floor for room in spec.rooms.values()} | set(range(len(maps)))
    for number, wall in enumerate(spec.walls):
        if wall.floor not in floors:
            problems.add(
                ("plan", "walls", number), f"floor {wall.floor} has no rooms for this wall."
            )
    is_floor = _mapped_floor(frame, maps, problems)
    known_problems = len(problems.found)
    room_of, rooms = _rooms(spec, frame, problems)
    if len(problems.found) > known_problems:
        return None
    for name, tiles in rooms.items():
        if not is_mapped(spec, spec.rooms[name].floor):
            is_floor[tiles] = True
    for threshold in thresholds:
        is_floor[frame.covered(*threshold)] = True
    is_floor, moves = moves_between_walls(frame, is_floor, [w for w in walls if w.kind != "door"])
    rooms = {name: tiles[is_floor[tiles]] for name, tiles in rooms.items()}
    for name, tiles in rooms.items():
        if not len(tiles):
            problems.add(
                ("plan", "rooms", name),
                f"the room {quoted(name)} holds no floor tile. Make it larger, or "
                "plan.tile smaller.",
            )
    doors = _doors(frame, is_floor, walls, problems)
    snapper = Snapper(frame, is_floor, WallArrays.of(walls))
    stairs = _stairs(spec, snapper, problems)
    problems.broken_names.update(set(spec.doors) - set(doors), set(spec.stairs) - set(stairs))
    return Layout(
        frame,
        is_floor,
        moves,
        room_of,
        rooms,
        doors,
        stairs,
        walls,
        snapper,
        range(len(maps)),
        faces,
    )


def _frame(spec: PlanSpec, maps: list[list[str]], problems: Problems) -> TileGrid | None:
    corners = [
        (room.floor, x / spec.tile, y / spec.tile)
        for room in spec.rooms.values()
        for x, y in room.corners() or []
    ]
    for floor, lines in enumerate(maps):
        corners += [(floor, 0, 0), (floor, max(len(line.rstrip()) for line in lines), len(lines))]
    if not corners:
        problems.add(("plan",), "the plan is empty. Add rooms, such as hall: {rect: [0, 0, 5, 4]}.")
        return None
    lowest, left, top = (math.floor(min(c) + 1e-6) for c in zip(*corners, strict=True))
    highest, right, bottom = (math.ceil(max(c) - 1e-6) for c in zip(*corners, strict=True))
    columns, rows = max(right - left, 1), max(bottom - top, 1)
    frame = TileGrid(spec.tile, left, top, lowest, columns, rows, highest - lowest + 1)
    if frame.size > limits.TILES:
        problems.add(
            ("plan", "tile"),
            f"the plan spans {frame.size:,} tiles, and the limit is {limits.TILES:,}. "
            "Check that lengths are in metres, or make plan.tile larger.",
        )
        return None
    return frame


def _mapped_floor(frame: TileGrid, maps: list[list[str]], problems: Problems) -> Mask:
    is_floor = np.zeros(frame.size, np.bool_)
    for floor, lines in enumerate(maps):
        for row, line in enumerate(lines):
            if strange := set(line) - set("#. "):
                problems.add(
                    ("plan", "map", floor),
                    f"row {row} of the map holds {quoted(min(strange))}. Use # for wall and . "
                    "for floor.",
                )
            elif marks := line.rstrip().encode():
                first = int(frame.index_of(floor, 0, row))
                is_floor[first : first + len(marks)] = np.frombuffer(marks, np.uint8) == ord(".")
    return is_floor


def _rooms(
    spec: PlanSpec, frame: TileGrid, problems: Problems
) -> tuple[NDArray[np.int32], dict[str, Tiles]]:
    room_of = np.full(frame.size, NO_ROOM, np.int32)
    rooms: dict[str, Tiles] = {}
    for number, (name, room) in enumerate(spec.rooms.items()):
        rooms[name] = tiles = frame.covered(room.floor, room.corners() or [])
        if (other := room_of[tiles].max(initial=NO_ROOM)) != NO_ROOM:
            problems.add(
                ("plan", "rooms", name),
                f"the room {quoted(name)} overlaps {quoted(list(rooms)[other])}. A rect is "
                "[x, y, width, height]; a room with a corner cut out is a polygon.",
            )
        room_of[tiles] = number
    return room_of, rooms


def _doors(
    frame: TileGrid, is_floor: Mask, walls: list[Wall], problems: Problems
) -> dict[str, Tiles]:
    """The tiles on both sides of each door."""
    gaps = [wall for wall in walls if wall.kind == "door"]
    # A move that grazes the doorpost does not count, so the gaps are taken slightly narrower.
    narrowed = [
        gap._replace(start=tuple(a + (b - a) * 1e-5), end=tuple(b + (a - b) * 1e-5))
        for gap in gaps
        for a, b in [np.array([gap.start, gap.end])]
    ]
    found: dict[str, set[int]] = {str(gap.name): set() for gap in gaps}
    for crossing in crossings(frame, narrowed):
        if crossing.move < STRAIGHT:
            for tile, gap in zip(crossing.tiles.tolist(), crossing.walls.tolist(), strict=True):
                if is_floor[tile]:
                    found[str(gaps[gap].name)].add(tile)
    for name, tiles in found.items():
        if not tiles:
            problems.add(
                ("plan", "doors", name),
                f"nobody fits through the door {quoted(name)} on tiles of {frame.tile_m:g} m. "
                "Widen it, or make plan.tile smaller.",
            )
    return {name: np.array(sorted(tiles)) for name, tiles in found.items() if tiles}


def _stairs(spec: PlanSpec, snapper: Snapper, problems: Problems) -> dict[str, Flight]:
    flights = {}
    for name, stairs in spec.stairs.items():
        path, floors = ("plan", "stairs", name), stairs.floors
        first = snapper.nearest(floors[0], stairs.at)
        second = snapper.nearest(floors[1], stairs.to or stairs.at)
        if first is None or second is None:
            missing = floors[first is not None]
            problems.add(path, f"the stairs {quoted(name)} end in no room on floor {missing}.")
        elif floors[0] == floors[1]:
            problems.add(path, f"the stairs {quoted(name)} must join two different floors.")
        else:
            length = stairs.length or _FLIGHT_M * abs(floors[1] - floors[0])
            apart = math.dist(snapper.frame.centre(first), snapper.frame.centre(second))
            flight = Flight(first, second, max(length, apart, spec.tile), stairs.width)
            flights[name] = flight._replace(beside=_lanes_beside(flight, snapper))
    return flights


def _lanes_beside(flight: Flight, snapper: Snapper) -> tuple[tuple[int, int], ...]:
    """A row of tiles across each end, as far as the width and the walls allow."""
    if flight.width_m <= _ONE_LANE_M:
        return ()
    frame = snapper.frame
    (x0, y0), (x1, y1) = frame.centre(flight.first), frame.centre(flight.second)
    count = round(flight.width_m / frame.tile_m)
    offsets = np.array(sorted(range(1 - count, count), key=abs)[1:], np.int64)
    choices = []
    for dx, dy in ((0, 1), (1, 0)) if abs(x1 - x0) > abs(y1 - y0) else ((1, 0), (0, 1)):
        rows, usable = [], np.ones(len(offsets), np.bool_)
        for end in (flight.first, flight.second):
            floor, column, row = map(int, frame.address(end))
            tiles = frame.index_of(floor, column + dx * offsets, row + dy * offsets)
            x, y = map(float, frame.centre(end))
            usable &= (tiles != OUTSIDE) & snapper.is_floor[tiles]
            usable &= ~snapper.hidden(floor, (x, y), tiles, flight.width_m)
            rows.append(tiles)
        pairs = zip(rows[0][usable].tolist(), rows[1][usable].tolist(), strict=True)
        choices.append(tuple(pairs)[: count - 1])
    return max(choices, key=len)
