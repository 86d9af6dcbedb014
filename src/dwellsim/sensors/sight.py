"""What a motion sensor can see."""

from typing import NamedTuple

import numpy as np

from dwellsim.space import Footprint, Layout, Tiles
from dwellsim.space.fixtures import Fixtures
from dwellsim.space.footprints import middle, straight_lines_pass
from dwellsim.space.openings import WallArrays
from dwellsim.space.raster import Mask
from dwellsim.space.spec import Point

_OFF_THE_WALL = 0.01  # of the way to its tile's centre, so that a wall behind it hides the far side


class FieldOfView(NamedTuple):
    """The point from which a sensor looks, and how far and which way."""

    #: None for the middle of its physical area.
    at: Point | None
    #: None if it looks at its interact area, however far that is.
    range_m: float | None
    #: In degrees. None is all round.
    facing: float | None
    angle: float


class Sight:
    """The lines of sight in a building. Walls and windows block them, and doors while shut."""

    def __init__(self, layout: Layout, fixtures: Fixtures) -> None:
        self.layout = layout
        doors = [
            wall
            for wall in layout.walls
            if ("door", wall.name) in fixtures.numbers and wall.kind == "door"
        ]
        solid = [wall for wall in layout.walls if wall.kind != "door"]
        self.snapper = layout.snapper._replace(walls=WallArrays.of(solid))
        self.doors = WallArrays.of(doors)
        self.door_numbers = np.array(
            [fixtures.numbers["door", str(w.name)] for w in doors], np.int64
        )
        self.starts_shut = np.array([not fixture.starts_on for fixture in fixtures], np.bool_)

    def seen(self, view: FieldOfView, footprint: Footprint) -> Footprint:
        """The footprint with its interact area cut to what the sensor can see."""
        tiles, doors, crossed = self._lines(view, footprint)
        behind = crossed.any(axis=1)
        areas: dict[tuple[int, ...], list[int]] = {}
        for tile, row in zip(tiles[behind].tolist(), crossed[behind], strict=True):
            areas.setdefault(tuple(sorted(set(doors[row].tolist()))), []).append(tile)
        return footprint._replace(
            interact=tiles[~crossed[:, self.starts_shut[doors]].any(axis=1)],
            behind_doors=tuple((key, np.array(area)) for key, area in areas.items()),
        )

    def _lines(self, view: FieldOfView, footprint: Footprint) -> tuple[Tiles, Tiles, Mask]:
        """The tiles in sight with all doors open; the doors nearby; which each line passes."""
        layout, frame, tiles = self.layout, self.layout.frame, footprint.interact
        if not len(tiles):
            return tiles, tiles, np.empty((0, 0), np.bool_)
        own = middle(layout, footprint.location)
        floor, centre = int(frame.address(own)[0]), np.array(frame.centre(own))
        eye = centre if view.at is None else view.at + (centre - view.at) * _OFF_THE_WALL
        if view.range_m is not None:
            reach = view.range_m
            tiles = frame.box(floor, [tuple(eye - reach), tuple(eye + reach)])
            tiles = tiles[layout.is_floor[tiles]]
        else:
            reach = np.inf
        across, down = np.array(frame.centre(tiles)) - eye[:, None]
        distance = np.hypot(across, down)
        seen, reach = distance <= reach, min(reach, distance.max())
        if view.facing is not None:
            off_axis = (np.degrees(np.arctan2(down, across)) - view.facing + 180) % 360 - 180
            seen &= abs(off_axis) <= view.angle / 2 + 1e-9
        tiles = tiles[seen | (tiles == own)]
        tiles = tiles[~self.snapper.hidden(floor, tuple(eye), tiles, reach)]
        if floor in layout.mapped_floors and len(tiles):
            tiles = tiles[straight_lines_pass(layout, own, tiles)]
        near = self.doors.distance(floor, tuple(eye)) <= reach
        crossed = self.doors.part(near).crossed(tuple(eye), *frame.centre(tiles))
        return tiles, self.door_numbers[near], crossed
