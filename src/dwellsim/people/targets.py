"""The things that a script can name, and the tiles that each name stands for."""

from collections.abc import Mapping, Sequence

import numpy as np

from dwellsim.errors import quoted, unknown
from dwellsim.space import Footprint, Plan, Tiles
from dwellsim.space.frame import OUTSIDE


class TargetError(ValueError):
    """A name or tile that cannot be used. The message is for the user."""


class Targets:
    """`commands` lists what each sensor obeys: nothing, unless it is an active one."""

    def __init__(
        self,
        plan: Plan,
        objects: Mapping[str, Footprint],
        sensors: Mapping[str, Footprint],
        commands: Mapping[str, Sequence[str]],
    ) -> None:
        self.plan = plan
        self._commands = commands
        self._areas: dict[str, dict[str, Tiles]] = {}
        for kind, areas in {
            "object": {name: footprint.interact for name, footprint in objects.items()},
            "sensor": {name: footprint.interact for name, footprint in sensors.items()},
            "room": plan.layout.rooms,
            "door": plan.layout.doors,
        }.items():
            for name, tiles in areas.items():
                self._areas.setdefault(name, {})[kind] = tiles

    def named(self, name: str, kind: str | None = None) -> Tiles:
        """The area of the one thing with that name."""
        if name not in self._areas:
            raise TargetError(unknown("object, room or sensor", name, self._areas))
        if kind is not None:
            return self._areas[name][kind]
        (first, tiles), *others = self._areas[name].items()
        for other, other_tiles in others:
            if not np.array_equal(tiles, other_tiles):
                raise TargetError(
                    f"{quoted(name)} is both the {first} and the {other}. Rename one."
                )
        return tiles

    def tile(self, floor: int, column: int, row: int) -> Tiles:
        """One tile, if someone can stand on it."""
        plan, frame = self.plan, self.plan.frame
        tile = int(frame.index_of(floor, column, row))
        if tile != OUTSIDE and plan.standable[tile]:
            return np.array([tile])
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
        """What an active sensor obeys."""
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
