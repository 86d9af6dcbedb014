"""What a motion sensor can see."""

import numpy as np

from dwellsim.sensors.gauges import MotionSensor
from dwellsim.space import Footprint, Layout
from dwellsim.space.fixtures import Fixtures
from dwellsim.space.footprints import middle, straight_lines_pass
from dwellsim.space.openings import Bearings

#: Of one that is given only a point.
_USUAL_RANGE_M = 4.0
_USUAL_ANGLE = 100
_OFF_THE_WALL = 0.01  # of the way to its tile's centre, so that a wall behind it hides the far side


class Sight:
    """Walls, windows and doors that do not stand open all block it."""

    def __init__(self, layout: Layout, fixtures: Fixtures) -> None:
        self.layout = layout
        open_doors = {each.name for each in fixtures if each.family == "door" and each.starts_on}
        solid = [
            wall for wall in layout.walls if wall.kind != "door" or wall.name not in open_doors
        ]
        self.snapper = layout.snapper._replace(walls=Bearings.of(solid))

    def seen(self, sensor: MotionSensor, footprint: Footprint) -> Footprint:
        layout, frame, tiles = self.layout, self.layout.frame, footprint.interact
        if not len(tiles):
            return footprint
        own = middle(layout, footprint.location)
        floor, centre = int(frame.address(own)[0]), np.array(frame.centre(own))
        eye = centre if sensor.at is None else sensor.at + (centre - sensor.at) * _OFF_THE_WALL
        if sensor.range is not None or (sensor.at is not None and sensor.interact is None):
            reach = sensor.range or _USUAL_RANGE_M
            tiles = frame.box(floor, [tuple(eye - reach), tuple(eye + reach)])
            tiles = tiles[layout.is_floor[tiles]]
        else:
            reach = np.inf
        across, down = np.array(frame.centre(tiles)) - eye[:, None]
        distance = np.hypot(across, down)
        seen = distance <= reach
        if sensor.facing is not None:
            off_axis = (np.degrees(np.arctan2(down, across)) - sensor.facing + 180) % 360 - 180
            seen &= abs(off_axis) <= (sensor.angle or _USUAL_ANGLE) / 2 + 1e-9
        tiles = tiles[seen | (tiles == own)]
        tiles = tiles[~self.snapper.hidden(floor, tuple(eye), tiles, min(reach, distance.max()))]
        if floor in layout.mapped_floors and len(tiles):
            tiles = tiles[straight_lines_pass(layout, own, tiles)]
        return footprint._replace(interact=tiles)
