"""Finds the tiles that an object or sensor takes up, and those from which it is used."""

from typing import NamedTuple

import numpy as np

from dwellsim.core import limits
from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.space.layout import NO_ROOM, Layout
from dwellsim.space.raster import Mask
from dwellsim.space.spec import AreaSpec, Placed
from dwellsim.space.tiles import MOVES, OUTSIDE, STRAIGHT, TOUCH_M, Tiles, union


class Footprint(NamedTuple):
    """The tiles that something takes up (`physical`), and those from which it is used."""

    physical: Tiles
    interact: Tiles
    walkable: bool
    #: Whether the interact area is a default, which should give way to the furniture.
    is_default_area: bool = False
    #: For a motion sensor: pairs of some doors' fixtures, and the area that it sees only while they
    #: are open. Its interact area is what it sees with the doors as they are drawn.
    behind_doors: tuple[tuple[tuple[int, ...], Tiles], ...] = ()

    @property
    def location(self) -> Tiles:
        """Where it is: its physical area, or if it has none, its interact area."""
        return self.physical if len(self.physical) else self.interact

    @classmethod
    def of(cls, tiles: Tiles) -> "Footprint":
        """A bare area, such as a room."""
        return cls(tiles, tiles, True)


class Misplaced(Exception):
    """The error for a shape that is off the floor. Its text completes a sentence about it."""


class Placer:
    """The finder of objects' and sensors' footprints. It limits the memory that they take."""

    def __init__(self, layout: Layout, problems: Problems) -> None:
        self.layout, self.problems = layout, problems
        self._tiles_placed = 0

    def place(self, spec: Placed, path: KeyPath, host: Footprint | None = None) -> Footprint | None:
        """The footprint of its own shape, or else that of its `host`. None if it is misplaced."""
        floor, part = spec.floor, path
        try:
            if host is not None and len(host.interact) and spec.needs_place:
                floor = int(self.layout.frame.address(host.interact[0])[0])
                if spec.floor not in (0, floor):
                    raise Misplaced(f"belongs to something on floor {floor}, not {spec.floor}")
            physical = host.physical if host else tiles_of(self.layout, spec, floor)
            part = (*path, "interact")
            interact, is_default_area = self._interact_area(spec, floor, physical, host)
        except Misplaced as fault:
            what = "" if part == path else "the interact area of "
            self.problems.add(part, f"{what}{quoted(path[-1])} {fault}.")
            self.problems.broken_names.add(str(path[-1]))
            return None
        self._tiles_placed += len(physical) + len(interact)
        if self._tiles_placed > limits.AREA_TILES:
            self.problems.add(
                path,
                f"objects and sensors cover more than the limit of {limits.AREA_TILES:,} tiles in "
                "all. Make plan.tile larger.",
            )
            raise self.problems.error()
        return Footprint(physical, interact, spec.walkable, is_default_area)

    def _interact_area(
        self, spec: Placed, floor: int, physical: Tiles, host: Footprint | None
    ) -> tuple[Tiles, bool]:
        if isinstance(spec.interact, AreaSpec):
            return tiles_of(self.layout, spec.interact, floor), False
        if spec.range is not None:
            return _in_sight(self.layout, physical, spec.range), False
        if spec.interact == "top":
            return physical, False
        if spec.interact is None and host is not None:
            return host.interact, host.is_default_area
        if spec.interact is None and spec.walkable:
            return physical, spec.handled
        return around(self.layout, physical), True


def tiles_of(layout: Layout, area: AreaSpec, floor: int) -> Tiles:
    """The floor tiles of an area. Raises Misplaced."""
    frame, snapper = layout.frame, layout.snapper
    if area.tiles is not None:
        listed: Tiles = frame.index_of(floor, *np.array(area.tiles, np.int64).reshape(-1, 2).T)
        if (listed == OUTSIDE).any():
            raise Misplaced(f"has the tile {area.tiles[listed.argmin()]}, outside the plan")
        return union([listed])
    if area.at is not None:
        tiles = snapper.candidates(floor, area.at)
        if (snapper.walls.distance(floor, area.at) < TOUCH_M).any():
            sides = [layout.room_name(tile) for tile in tiles.tolist()]
            if len(rooms := [quoted(room) for room in dict.fromkeys(sides) if room]) > 1:
                raise Misplaced(
                    f"is right on the wall between {' and '.join(rooms)}. Move it into one"
                )
        tiles = tiles[:1]
    else:
        corners = area.corners() or []
        tiles = frame.covered(floor, corners)
        tiles = tiles[layout.is_floor[tiles]]
        tiles = tiles if len(tiles) else snapper.along(floor, corners)
    if not len(tiles):
        raise Misplaced(f"lies outside the rooms of floor {floor}, or in a wall")
    return tiles


def around(layout: Layout, tiles: Tiles) -> Tiles:
    """The tiles beside these, with no wall between."""
    beside = union(
        tiles[layout.moves[tiles] >> move & 1 == 1] + layout.frame.offset(move)
        for move in range(STRAIGHT)
    )
    return beside[~np.isin(beside, tiles)]


def middle(layout: Layout, tiles: Tiles) -> int:
    """The one of `tiles` that is nearest to their centre."""
    if len(tiles) == 1:
        return int(tiles[0])
    x, y = layout.frame.centre(tiles)
    x, y = x - x.sum() / len(x), y - y.sum() / len(y)  # `mean` takes three times as long
    return int(tiles[np.hypot(x, y).round(6).argmin()])


def room_holding(layout: Layout, thing: Footprint) -> int:
    """The number of the room that its middle is in, or NO_ROOM."""
    return int(layout.room_of[middle(layout, thing.location)]) if len(thing.location) else NO_ROOM


def _in_sight(layout: Layout, physical: Tiles, range_m: float) -> Tiles:
    if not len(physical):
        return physical
    frame, eye = layout.frame, middle(layout, physical)
    floor, (x, y) = frame.address(eye)[0], frame.centre(eye)
    near = frame.box(floor, [(x - range_m, y - range_m), (x + range_m, y + range_m)])
    near_x, near_y = frame.centre(near)
    in_range: Tiles = near[np.hypot(near_x - x, near_y - y) <= range_m + TOUCH_M]
    return in_range[straight_lines_pass(layout, eye, in_range)]


def straight_lines_pass(layout: Layout, origin: int, targets: Tiles) -> Mask:
    """Whether the walls allow each move of the straightest walk to each target."""
    frame = layout.frame
    move_of = np.zeros((3, 3), np.uint8)
    for move, (dx, dy) in enumerate(MOVES):
        move_of[dx, dy] = move
    span = np.array(frame.address(targets)[1:]) - np.array(frame.address(origin)[1:])[:, None]
    steps = abs(span).max(axis=0)
    passes, reached = np.ones(len(targets), np.bool_), np.zeros_like(span)
    for step in range(1, steps.max() + 1):
        going = np.flatnonzero(passes & (steps >= step))
        here = reached[:, going]
        reached[:, going] = np.rint(span[:, going] * step / steps[going])
        moves = move_of[tuple(reached[:, going] - here)]
        passes[going] = layout.moves[origin + here[0] + here[1] * frame.columns] >> moves & 1
    return passes
