"""The things that a script can name, and the tiles that each name stands for."""

from collections.abc import Mapping, Sequence

import numpy as np

from dwellsim.core.errors import quoted, unknown
from dwellsim.messages.home import SensorInfo
from dwellsim.space import Footprint, Plan
from dwellsim.space.spec import Point
from dwellsim.space.tiles import OUTSIDE, TOUCH_M, tile_number


class TargetError(ValueError):
    """The error for a name or tile that cannot be used. The message is for the user."""


class Targets:
    """An index that looks up the objects, sensors, rooms and doors that scripts name.

    Raises TargetError.
    """

    def __init__(
        self,
        plan: Plan,
        objects: Mapping[str, Footprint],
        sensors: Mapping[str, Footprint],
        sensed: Mapping[str, SensorInfo],
    ) -> None:
        self.plan = plan
        self.sensed = sensed
        self._commands = {name: sensor.commands for name, sensor in sensed.items()}
        self._areas: dict[str, dict[str, Footprint]] = {}
        for kind, things in {
            "object": objects,
            "sensor": sensors,
            "room": {name: Footprint.of(tiles) for name, tiles in plan.layout.rooms.items()},
            "door": {name: Footprint.of(tiles) for name, tiles in plan.layout.doors.items()},
        }.items():
            for name, footprint in things.items():
                self._areas.setdefault(name, {})[kind] = footprint

    def knows(self, name: str) -> bool:
        return name in self._areas

    def wearer_of(self, sensor: str) -> str | None:
        return self.sensed[sensor].wearer if sensor in self.sensed else None

    def names(self) -> list[str]:
        return list(self._areas)

    def named(self, name: str, kind: str | None = None) -> Footprint:
        """The one thing with that name."""
        if name not in self._areas:
            raise TargetError(unknown("object, room or sensor", name, self._areas))
        if kind is not None:
            return self._areas[name][kind]
        (first, thing), *others = self._areas[name].items()
        for other, other_thing in others:
            if not np.array_equal(thing.interact, other_thing.interact):
                raise TargetError(
                    f"{quoted(name)} is both the {first} and the {other}. Rename one."
                )
        return thing

    def point(self, floor: int, point: Point) -> Footprint:
        """The tile for a point in metres, on its own side of any wall."""
        layout = self.plan.layout
        touching = np.flatnonzero(layout.snapper.walls.distance(floor, point) < TOUCH_M)
        if any(layout.walls[wall].kind != "door" for wall in touching):
            raise TargetError(
                f"[{point[0]:g}, {point[1]:g}] is inside a wall. Move it into a room."
            )
        tile = None if floor in layout.mapped_floors else layout.snapper.nearest(floor, point)
        if tile is None:
            return self.tile(floor, *(int(tile_number(m, layout.frame.tile_m)) for m in point))
        return self.tile(*layout.frame.address(tile))

    def tile(self, floor: int, column: int, row: int) -> Footprint:
        """One tile, if someone can stand on it."""
        plan, frame = self.plan, self.plan.frame
        tile = int(frame.index_of(floor, column, row))
        if tile != OUTSIDE and plan.standable[tile]:
            return Footprint.of(np.array([tile]))
        if tile == OUTSIDE:
            where = "outside the plan"
        elif plan.layout.is_floor[tile]:
            where = f"inside {quoted(plan.obstacle_at(tile))}"
        else:
            where = "inside a wall, or in no room"
        on_floor = f" on floor {floor}" if floor or frame.floors > 1 else ""
        message = f"tile ({column}, {row}){on_floor} is {where}."
        floors, columns, rows = frame.address(np.flatnonzero(plan.grid.free))
        if (floors == floor).any():
            best = np.where(
                floors == floor, np.hypot(columns - column, rows - row), np.inf
            ).argmin()
            x, y = (columns[best] + 0.5) * frame.tile_m, (rows[best] + 0.5) * frame.tile_m
            message += (
                f" The nearest free tile is ({columns[best]}, {rows[best]}), at [{x:g}, {y:g}] m."
            )
        raise TargetError(message)

    def commands(self, sensor: str) -> Sequence[str]:
        """The commands that an active sensor obeys."""
        if sensor in self._areas and not self._commands.get(sensor):
            what = "a passive sensor" if sensor in self._commands else "not a sensor"
            raise TargetError(f"{quoted(sensor)} is {what}, and takes no commands. Use goto.")
        if sensor not in self._commands:
            active = [name for name, commands in self._commands.items() if commands]
            raise TargetError(unknown("active sensor", sensor, active))
        return self._commands[sensor]

    def command(self, sensor: str, command: str) -> str:
        """The sensor's own spelling of `command`."""
        commands = self.commands(sensor)
        for known in commands:
            if known.casefold() == command.casefold():
                return known
        raise TargetError(unknown(f"command of {quoted(sensor)}", command, commands))
