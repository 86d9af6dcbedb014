"""A drone that flies along its route."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from dwellsim.core.errors import Problems, quoted
from dwellsim.devs import SECOND, Atomic
from dwellsim.messages.movement import SEGMENT, Movement
from dwellsim.radio.spec import DroneSpec
from dwellsim.space.site import Site, Spot

if TYPE_CHECKING:
    from dwellsim.devs.models import Outputs

_STOREY_M = 3.0


def routes_of(
    specs: Mapping[str, DroneSpec], site: Site, problems: Problems
) -> dict[str, list[Spot]]:
    routes: dict[str, list[Spot]] = {}
    for name, spec in specs.items():
        if name in site.agents:
            problems.add(("drones", name), f"{quoted(name)} names a person too. Rename one.")
        routes[name] = []
        for number, point in enumerate(spec.route):
            with problems.at(("drones", name, "route", number)):
                routes[name].append(site.spot(point, spec.floor))
    return routes


class Drone(Atomic):
    """The model of a drone. It sends each leg as a Movement when it sets out on it."""

    def __init__(self, name: str, spec: DroneSpec, route: list[Spot], agent: int) -> None:
        super().__init__(name)
        self.movement = self.output_port("movement")
        self.spec, self.route, self.agent = spec, route, agent
        self.legs_flown = -1  # it has yet to be put in its place
        self.due: int | None = 0

    def time_advance(self) -> int | None:
        return None if self.due is None else self.due - self.now

    def output(self) -> "Outputs":
        here, there, lasts = self._leg()
        times, places = (self.now, self.now + lasts), (*here[1:], *there[1:])
        segment = *times, *places, self.agent, here.floor, there.floor, lasts > 0, True
        return [(self.movement, Movement(np.array([segment], SEGMENT)))]

    def internal(self) -> None:
        rest = self.spec.after if self.legs_flown < 0 else self._leg()[2] + self.spec.pause
        self.legs_flown += 1
        again = self.spec.loop and len(set(self.route)) > 1
        self.due = self.now + rest if again or self.legs_flown < len(self.route) - 1 else None

    def _leg(self) -> tuple[Spot, Spot, int]:
        count = len(self.route)
        here, there = (
            self.route[max(self.legs_flown, 0) % count],
            self.route[(self.legs_flown + 1) % count],
        )
        metres = math.hypot(
            there.x - here.x, there.y - here.y, _STOREY_M * (there.floor - here.floor)
        )
        return (
            here,
            there,
            0 if here == there else max(round(metres / self.spec.speed * SECOND), 1_000),
        )
