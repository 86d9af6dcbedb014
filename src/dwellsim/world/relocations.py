"""What is done to a person at set times: being put into the building, elsewhere in it, or out."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from dwellsim.core.errors import KeyPath, Problems
from dwellsim.core.specs import Spec
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import When, offset_of
from dwellsim.messages.movement import AWAY, Segments
from dwellsim.space import TileGrid, Tiles
from dwellsim.space.places import NameOrPoint
from dwellsim.space.segments import standing
from dwellsim.space.spec import Floor
from dwellsim.space.starts import start_tile
from dwellsim.space.targets import TargetError, Targets
from dwellsim.space.tiles import OUTSIDE


class MoveSpec(Spec):
    """A move by which someone is put somewhere else, without walking there, and carries on."""

    at: When = Field(description="When: a date and time, or a duration from the start.")
    to: NameOrPoint = Field(description="The name of an object or room, or [x, y] in metres.")
    floor: Floor = 0


class RelocationSpec(Spec):
    """What is done to one person."""

    moves: list[MoveSpec] = Field(
        [],
        max_length=1_000,
        description="The times at which they are put somewhere else, and where.",
    )
    removed: When | None = Field(None, description="When they are taken out, for good.")


class Relocation(NamedTuple):
    """A time at which a person is put on a tile, or taken out of the building."""

    time: int
    #: OUTSIDE for a removal.
    tile: int


def displacements_of(
    spec: RelocationSpec,
    since: int,
    home: Tiles,
    targets: Targets,
    calendar: Calendar,
    path: KeyPath,
    problems: Problems,
) -> list[Relocation]:
    """In order of time, for someone who is there from `since`, on one of the tiles `home`."""
    plan, name, found = targets.plan, path[-1], []
    last = None if spec.removed is None else offset_of(spec.removed, calendar)
    for number, move in enumerate(spec.moves):
        with problems.at((*path, "moves", number)):
            time = offset_of(move.at, calendar)
            if time < since or (last is not None and time > last):
                raise ValueError(f"{name} is not there at that time, and so cannot be moved.")
            try:
                tile = start_tile(targets, move.floor, move.to, None)
            except TargetError as error:
                raise ValueError(f"{name} cannot be put there: {error}") from None
            there = np.array([tile])
            regions = [plan.home_region(home), *np.unique(plan.region[home])]
            if plan.home_region(there) not in regions:
                why = plan.why_cut_off(int(home[0]), there)
                raise ValueError(f"{name} would be cut off there: {why}.")
            found.append(Relocation(time, tile))
    if last is not None and last < since:
        problems.add((*path, "removed"), f"{name} is not there yet at that time.")
    found.sort(key=lambda each: each.time)
    return found if last is None else [*found, Relocation(last, OUTSIDE)]


def turning_up(frame: TileGrid, agent: int, tile: int, time: int) -> Segments:
    """A microsecond's step onto a tile from nowhere, so that no way leads there."""
    segments = standing(frame, agent, tile, time, time + 1)
    segments["from_floor"], segments["stops"] = AWAY, True
    return segments


def vanishing(frame: TileGrid, agent: int, tile: int, time: int) -> Segments:
    """Gone a microsecond later, with no movement for a sensor to see."""
    segments = standing(frame, agent, tile, time + 1, time + 1)
    segments["to_floor"], segments["stops"] = AWAY, True
    return segments
