"""The furnished building with the names of its places, as other parts of a scenario refer to it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from dwellsim.core.errors import UnknownName, quoted, unknown
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import offset_of
from dwellsim.messages.home import SensorInfo
from dwellsim.messages.movement import Segments
from dwellsim.messages.rows import NOTHING
from dwellsim.messages.sharing import shared
from dwellsim.space.doors import NO_DOOR, Doorways
from dwellsim.space.footprints import Footprint, Misplaced, middle, tiles_of
from dwellsim.space.places import Patch
from dwellsim.space.plan import Plan
from dwellsim.space.segments import tiles_at_ends
from dwellsim.space.spec import Point
from dwellsim.space.tiles import MOVES, Tiles, union

FLOOR_M = 15  # the walk to the stairs and back


class Spot(NamedTuple):
    """A point in the building: a floor, and x and y in metres."""

    floor: int
    x: float
    y: float

    def metres_to(self, other: "Spot") -> float:
        """Roughly how far a walk is, to choose the nearest by."""
        apart = math.hypot(self.x - other.x, self.y - other.y)
        return apart + FLOOR_M * abs(self.floor - other.floor)


class StepSource(Protocol):
    """What a site needs of a Whereabouts."""

    def steps_between(self, since: int, until: int) -> Segments: ...


@shared
@dataclass(frozen=True)
class Site:
    """The plan, with the names of its places and people. Copies of a run share it.

    Its methods raise ValueError, with a message for the user.
    """

    plan: Plan
    calendar: Calendar
    objects: Mapping[str, Footprint]
    #: Where each sensor is, and what it reports and obeys.
    sensors: Mapping[str, Footprint]
    sensed: Mapping[str, SensorInfo]
    #: Everyone by number, as in a Movement: first the residents, then the crowds' members.
    agents: Sequence[str] = ()
    #: Where each radio is, unless it is carried.
    radios: Mapping[str, Spot | None] = field(default_factory=dict)
    #: When each sensor and radio is put in.
    installations: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def agent_numbers(self) -> dict[str, int]:
        return {agent: number for number, agent in enumerate(self.agents)}

    def cause_number(self, cause: str | None) -> int:
        """The number of the agent who is a message's cause, or NOTHING if it is none of them."""
        return NOTHING if cause is None else self.agent_numbers.get(cause, NOTHING)

    def footprint(self, place: str | Patch) -> Footprint:
        layout = self.plan.layout
        if isinstance(place, Patch):
            try:
                return Footprint.of(tiles_of(layout, place, place.floor))
            except Misplaced as fault:
                raise ValueError(f"this place {fault}.") from None
        for areas in (layout.rooms, layout.doors):
            if place in areas:
                return Footprint.of(areas[place])
        for things in (self.objects, self.sensors):
            if place in things:
                return things[place]
        if spot := self.radios.get(place):
            return self.footprint(Patch(at=spot[1:], floor=spot.floor))
        known = [*layout.rooms, *layout.doors, *self.objects, *self.sensors]
        known += [name for name, spot in self.radios.items() if spot]
        raise UnknownName(place, unknown("place", place, known))

    def area(self, places: str | Patch | Sequence[str | Patch]) -> Tiles:
        """The tiles of one or more places, or with none, of the whole building."""
        places = [places] if isinstance(places, str | Patch) else places
        if not places:
            return np.flatnonzero(self.plan.layout.is_floor)
        return union(self.footprint(place).interact for place in places)

    def tile(self, place: str | Patch) -> int:
        """The tile in the middle of a place."""
        tiles = self.footprint(place).location
        if not len(tiles):
            raise ValueError(f"{quoted(place)} has no place of its own.")
        return middle(self.plan.layout, tiles)

    def spot(self, at: str | Point, floor: int = 0) -> Spot:
        """The middle of a named place; or a point, which may be outdoors."""
        if not isinstance(at, str):
            return Spot(floor, *at)
        return self.spot_on(self.tile(at))

    def spot_of_sensor(self, name: str) -> Spot:
        """Even if a room or an object has the same name."""
        return self.spot_on(middle(self.plan.layout, self.sensors[name].location))

    def spot_on(self, tile: int) -> Spot:
        frame = self.plan.frame
        return Spot(int(frame.address(tile)[0]), *map(float, frame.centre(tile)))

    def time(self, when: int | datetime) -> int:
        """Microseconds from the start."""
        if (offset := offset_of(when, self.calendar)) < 0:
            raise ValueError(f"{when} is before the run starts.")
        return offset

    def fixture(self, family: str, name: str) -> int:
        """The number by which a Switch names an object, lid, door, window or a room's light."""
        fixtures = self.plan.fixtures
        if (family, name) not in fixtures.numbers:
            raise ValueError(
                unknown(family, name, (f.name for f in fixtures if f.family == family))
            )
        return fixtures.numbers[family, name]

    def devices(self) -> dict[str, int]:
        """The tile of each sensor and radio that has a place in the building."""
        placed = {name: at.physical for name, at in self.sensors.items() if len(at.physical)}
        found = {name: middle(self.plan.layout, tiles) for name, tiles in placed.items()}
        for name, spot in self.radios.items():
            tile = spot and self.plan.layout.snapper.nearest(spot.floor, spot[1:])
            found |= {} if tile is None else {name: int(tile)}
        return found

    def installed(self, device: str) -> int:
        """When a sensor or radio is put in, in microseconds from the start."""
        return self.installations.get(device, 0)

    def neighbours(self, tile: int) -> Iterator[tuple[int, float, int | None]]:
        """The tiles that no wall parts from this one: each, its metres, and any door between."""
        grid, frame = self.plan.grid, self.plan.frame
        moves = int(self.plan.layout.moves[tile])
        for move, (dx, dy) in enumerate(MOVES):
            if moves >> move & 1:
                other = tile + frame.offset(move)
                door = self._door_by_step.get(tile * frame.size + other)
                yield other, math.hypot(dx, dy) * frame.tile_m, door
        for flight in range(grid.first_flight[tile], grid.first_flight[tile + 1]):
            yield int(grid.flight_to[flight]), grid.flight_tiles[flight] * frame.tile_m, None

    def doors_passed(self, people: StepSource, since: int, until: int) -> set[int]:
        """The inner doors that anyone went through. `people` is a Whereabouts, which advances."""
        ends = tiles_at_ends(people.steps_between(since, until), self.plan.frame)
        return set(self.doorways.between(*ends).tolist()) - {NO_DOOR}

    @cached_property
    def doorways(self) -> Doorways:
        return Doorways.of(self.plan)

    @cached_property
    def _door_by_step(self) -> dict[int, int]:
        """The same table, for looking up one step at a time."""
        return dict(zip(self.doorways.steps.tolist(), self.doorways.doors.tolist(), strict=True))
