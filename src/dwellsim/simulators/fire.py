"""Fire and smoke, as the worked example of a simulator: this file is a plug-in like any other.

Two fronts spread over the plan at fixed speeds. It is no tool for fire-safety approval.
"""

import math
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from typing import Any

import numpy as np
from pydantic import Field

from dwellsim.simulators import (
    SECOND,
    Command,
    Damage,
    DoorTracker,
    Duration,
    Hazard,
    Incident,
    Message,
    Place,
    Simulation,
    SimulatorSpec,
    Site,
    When,
)

#: A device that is installed where it already burns works this long: enough to raise an alarm.
_LASTS_IN_FLAMES = 5 * SECOND


class Fire(SimulatorSpec):
    """A fire.

    Smoke slows people and sets off `smoke` sensors. Flames block the way and destroy devices.
    """

    origin: Place = Field(alias="in", description="Where it starts: a room, an object or a point.")
    at: When = Field("0s", description="When: a date and time, or a duration from the start.")  # type: ignore[assignment]
    flames: float = Field(
        0.02, gt=0, le=100, description="The speed at which flames spread, in m/s."
    )
    smoke: float = Field(0.3, gt=0, le=100, description="The speed at which smoke spreads, in m/s.")
    pace: float = Field(
        0.5, gt=0, le=1, description="The share of their speed that people keep in smoke."
    )
    door_holds_flames: Duration = Field(
        "20min", description="For how long a shut door holds back flames."
    )  # type: ignore[assignment]
    door_holds_smoke: Duration = Field(
        "5min", description="For how long a shut door holds back smoke."
    )  # type: ignore[assignment]

    def check(self, site: Site) -> None:
        site.tile(self.origin)
        site.time(self.at)

    def build(self, name: str, site: Site, seed: int) -> "FireSimulation":
        return FireSimulation(self, site)


class FireFront:
    """The spread of a fire.

    It finds when each tile is reached, as Dijkstra's search does, but with doors that open.
    """

    def __init__(self, site: Site, origin: int, start: int, speed: float, door_holds: int) -> None:
        self.site, self.speed, self.door_holds = site, speed, door_holds
        self.reached = np.zeros(site.plan.frame.size, np.bool_)
        self.ahead = [(start, origin)]
        #: For each shut door that it has come to, the tiles behind it.
        self.held: dict[int, list[int]] = {}

    def release(self, door: int, now: int) -> None:
        for tile in self.held.pop(door, ()):
            heappush(self.ahead, (now, tile))

    def advance(self, now: int, open_doors: set[int]) -> list[int]:
        """The tiles that it has newly reached."""
        found = []
        while self.ahead and self.ahead[0][0] <= now:
            time, tile = heappop(self.ahead)
            if self.reached[tile]:
                continue
            self.reached[tile] = True
            found.append(tile)
            for other, metres, door in self.site.neighbours(tile):
                if not self.reached[other]:
                    arrival = time + math.ceil(metres / self.speed * SECOND)
                    if door is not None and door not in open_doors:
                        self.held.setdefault(door, []).append(other)
                        arrival += self.door_holds
                    heappush(self.ahead, (arrival, other))
        return found


class FireSimulation(Simulation):
    """A fire as it burns. It takes a step each second for as long as either front can spread."""

    listens = ("movement", "switches")

    def __init__(self, spec: Fire, site: Site) -> None:
        self.spec, self.site = spec, site
        self.next_time = start = site.time(spec.at)
        origin = site.tile(spec.origin)
        self.smoke = FireFront(site, origin, start, spec.smoke, spec.door_holds_smoke)
        self.flames = FireFront(site, origin, start, spec.flames, spec.door_holds_flames)
        self.doors = DoorTracker(site)
        self.devices: dict[int, list[str]] = {}
        for name, tile in site.devices().items():
            self.devices.setdefault(tile, []).append(name)
        self.rooms_reached: set[Incident] = set()
        #: When each device in the flames is destroyed.
        self.burning: list[tuple[int, str]] = []

    def update(self, now: int, messages: Sequence[Any]) -> None:
        for message in messages:
            self.doors.add(now, message)

    def step(self, now: int) -> Iterator[Message]:
        opened = self.doors.open_between(now - SECOND, now)
        for kind, front, pace in (("smoke", self.smoke, self.spec.pace), ("fire", self.flames, 0)):
            for door in opened & front.held.keys():
                front.release(door, now)
            if tiles := front.advance(now, opened):
                yield Hazard(kind, np.array(tiles), pace)
            for tile in tiles:
                yield from self._effects(kind, tile, now)
        while self.burning and self.burning[0][0] <= now:
            yield Damage(heappop(self.burning)[1])
        if self.smoke.ahead or self.flames.ahead:
            self.next_time = now + SECOND
        else:
            self.next_time = self.burning[0][0] if self.burning else None

    def _effects(self, kind: str, tile: int, now: int) -> Iterator[Message]:
        room = self.site.plan.layout.room_name(tile)
        if room and Incident(kind, room) not in self.rooms_reached:
            self.rooms_reached.add(Incident(kind, room))
            yield Incident(kind, room)
        for device in self.devices.get(tile, ()):
            if kind == "fire":
                installed = self.site.installed(device)
                heappush(
                    self.burning, (installed + _LASTS_IN_FLAMES if installed > now else now, device)
                )
            elif device in self.site.sensed and "SMOKE" in self.site.sensed[device].commands:
                yield Command(device, "SMOKE", None)
