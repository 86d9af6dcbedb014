"""Lets a simulator move people, so that it can take the place of our scripts and crowds."""

import math
from collections.abc import Mapping
from itertools import pairwise
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dwellsim.core.errors import SimulatorError, quoted, unknown
from dwellsim.core.units import SECOND
from dwellsim.devices import Device
from dwellsim.messages.movement import AWAY, SEGMENT, Movement
from dwellsim.space.site import Site, Spot
from dwellsim.space.tiles import OUTSIDE

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Walk(NamedTuple):
    """A message that someone goes straight to (x, y) or (x, y, floor), once their earlier walks are
    over.

    They arrive at the time `end`. With no `end` they are put there, and with no `to` taken out.
    """

    person: str
    to: tuple[float, ...] | None
    end: int | None = None


class SimulatorWalks(Device):
    """A model that turns each (simulator, Walk) into Movement.

    `idle` has the tile of all who may be moved.
    """

    def __init__(self, name: str, site: Site, idle: Mapping[str, int]) -> None:
        super().__init__(name)
        self.walks, self.movement = self.input_port("walks"), self.output_port("movement")
        self.site = site
        self.walkers = {
            person: _Walker(site.agent_numbers[person], site.spot_on(tile))
            for person, tile in idle.items()
        }

    def receive(self, bag: "Bag") -> None:
        moved: dict[_Walker, None] = {}
        for simulator, walk in bag[self.walks]:
            try:
                walker = self._walker(walk.person)
                if walker not in moved:
                    walker.ahead = [s for s in walker.ahead if s[0] >= self.now and s[1] > self.now]
                    moved[walker] = None
                self._take(walker, walk)
            except (ValueError, TypeError) as error:
                failed = f"The simulator {quoted(simulator)} failed at {self.now / SECOND:g} s"
                raise SimulatorError(f"{failed}: {error}") from None
        if segments := [segment for walker in moved for segment in walker.ahead]:
            self.send(self.movement, Movement(np.array(segments, SEGMENT)))

    def _walker(self, person: str) -> "_Walker":
        if (walker := self.walkers.get(person)) is None:
            if person not in self.site.agent_numbers:
                raise ValueError(unknown("person", person, self.walkers))
            raise ValueError(
                "it can move only people with no script, routine, anomaly or change of their own, "
                f"and so not {quoted(person)}."
            )
        return walker

    def _take(self, walker: "_Walker", walk: Walk) -> None:
        (person, to, end), frame = walk, self.site.plan.frame
        start = max(self.now, walker.free_at)
        if to is None:
            walker.leave(start)
            return
        if len(to) not in (2, 3) or not all(abs(number) < 1e9 for number in to):
            raise ValueError(f"a walk leads to (x, y) or (x, y, floor), and not to {quoted(to)}.")
        goal = Spot(int(to[2]) if len(to) == 3 else walker.at.floor, float(to[0]), float(to[1]))
        if frame.under(*goal) == OUTSIDE:
            raise ValueError(f"it moves {quoted(person)} off the plan, to {list(to)}.")
        if end is None or not walker.inside:
            walker.jump(start, goal)
        elif not start < index(end) < 2**62:
            raise ValueError(
                f"{quoted(person)} sets out at {start / SECOND:g} s, and cannot arrive at "
                f"{end / SECOND:g} s."
            )
        else:
            walker.go(start, index(end), goal, frame.tile_m)


class _Walker:
    """`ahead` has the segments that are not under way yet, since each Movement replaces those."""

    def __init__(self, agent: int, at: Spot) -> None:
        self.agent, self.at, self.inside = agent, at, True
        self.ahead: list[tuple[Any, ...]] = []
        self.free_at = self.stopped = 0

    def go(self, start: int, end: int, goal: Spot, tile_m: float) -> None:
        """In steps of at most half a tile, since sensors look only at where each step ends."""
        origin, self.free_at = self.at, end
        if goal == origin:
            return  # a segment on the spot would be a movement to them
        length = math.dist(origin[1:], goal[1:]) if goal.floor == origin.floor else 0
        steps = max(min(math.ceil(2 * length / tile_m), end - start), 1)
        times = [start + (end - start) * n // steps for n in range(steps + 1)]
        for n, span in enumerate(pairwise(times), 1):
            x, y = (a + (b - a) * n / steps for a, b in zip(origin[1:], goal[1:], strict=True))
            turns, last = n == 1 and start != self.stopped, n == steps
            self._add(*span, self.at, goal if last else Spot(goal.floor, x, y), turns, last)

    def jump(self, start: int, goal: Spot) -> None:
        """A microsecond's step from nowhere, so that no way leads there."""
        if self.inside and start != self.stopped:
            self._add(start, start, self.at, self.at)
        self._add(start, start + 1, goal._replace(floor=AWAY), goal)
        self.inside, self.free_at = True, start + 1

    def leave(self, start: int) -> None:
        if self.inside:
            here = self.at
            self._add(start + 1, start + 1, here, here._replace(floor=AWAY))
            self.at, self.inside, self.free_at = here, False, start + 1

    def _add(
        self,
        start: int,
        end: int,
        origin: Spot,
        goal: Spot,
        turns: bool = False,
        stops: bool = True,
    ) -> None:
        ends = *origin[1:], *goal[1:], self.agent, origin.floor, goal.floor
        self.ahead.append((start, end, *ends, turns, stops))
        self.at, self.stopped = goal, end
