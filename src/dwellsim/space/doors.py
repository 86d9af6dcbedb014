"""Works out when each door is open. Contacts, sight, air, smoke and radio all go by this."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.messages.air import Switches
from dwellsim.messages.movement import Segments
from dwellsim.messages.sharing import shared
from dwellsim.space.plan import Plan
from dwellsim.space.raster import crossings
from dwellsim.space.segments import tiles_at_ends
from dwellsim.space.tiles import OUTSIDE

Integers = NDArray[np.int64]

#: A door that someone has opened only to pass closes this long after they are through.
CLOSING_TIME = 2 * SECOND
NO_DOOR = -1


@shared
class Doorways(NamedTuple):
    """A table of the steps that lead through a door. A step is `tile * plan size + next tile`."""

    plan: Plan
    steps: Integers  # sorted, with a sentinel at the end
    doors: Integers  # the fixture for each

    @classmethod
    def of(cls, plan: Plan) -> Self:
        layout, size = plan.layout, plan.frame.size
        walls = [wall for wall in layout.walls if wall.kind == "door" and wall.name in layout.doors]
        fixtures = np.array([plan.fixtures.numbers["door", str(w.name)] for w in walls], np.int64)
        steps, doors = [np.array([size * size])], [np.array([NO_DOOR])]
        for crossing in crossings(plan.frame, walls):
            allowed = layout.moves[crossing.tiles] >> crossing.move & 1 == 1
            here = crossing.tiles[allowed]
            there = here + plan.frame.offset(crossing.move)
            steps += [here * size + there, there * size + here]
            doors += [fixtures[crossing.walls[allowed]]] * 2
        distinct, first = np.unique(np.concatenate(steps), return_index=True)
        return cls(plan, distinct, np.concatenate(doors)[first])

    def __bool__(self) -> bool:
        """Whether there is any door that people pass without leaving the plan."""
        return len(self.steps) > 1

    def between(self, origin: Integers, target: Integers) -> Integers:
        """The door between each pair of tiles, or NO_DOOR."""
        step = origin * self.plan.frame.size + target
        place = np.searchsorted(self.steps, step)
        found = (self.steps[place] == step) & (target != OUTSIDE)
        return np.where(found, self.doors[place], NO_DOOR)


class DoorStates:
    """The state of every door: open while it has been left open, or while anyone passes.

    Leaving a door open comes as a Switch, and so does passing an outer door. Passing an inner
    door is found here from people's movement, in batches, so that it needs no event of its own.
    """

    def __init__(self, doorways: Doorways) -> None:
        self.doorways = doorways
        #: For each fixture, how many reasons it has to be open or on.
        self.reasons = np.array([each.starts_on for each in doorways.plan.fixtures], np.int64)
        #: Rows of the time, the door and the person, for each passage that has yet to end.
        self.closings = np.empty((3, 0), np.int64)

    def are_open(self) -> NDArray[np.bool_]:
        """Whether each fixture is open or on, at the end of the latest `advance`."""
        return self.reasons > 0

    def next_closing(self) -> int:
        return int(self.closings[0].min()) if self.closings.size else FOREVER

    def advance(self, segments: Segments, switches: Switches, since: int, until: int) -> Switches:
        """All fixtures' changes from `since` up to `until`, with those that passages cause.

        Within an instant, passages end, then passages begin, and then come the switches.
        """
        start, end, door, agent = self._passages(segments, since, until)
        if not len(start) and not len(switches.time) and self.next_closing() >= until:
            return switches
        closings = np.hstack([self.closings, [end + CLOSING_TIME, door, agent]])
        due = closings[0] < until
        self.closings, closings = closings[:, ~due], closings[:, due]
        events = np.hstack(
            [
                _by_person(closings, -1),
                _by_person(np.array([start, door, agent]), 1),
                np.array(switches._replace(on=2 * switches.on - 1)),
            ]
        )
        time, fixture, change, cause = events[:, events[0].argsort(kind="stable")]
        reasons = self.reasons[fixture] + _running_totals(fixture, change)
        np.add.at(self.reasons, fixture, change)
        real = (reasons > 0) != (reasons - change > 0)
        return Switches(time[real], fixture[real], (change[real] + 1) // 2, cause[real])

    def _passages(self, segments: Segments, since: int, until: int) -> Integers:
        """Rows of the start, end, door and person of each step through an inner door."""
        begun = (segments["start"] >= since) & (segments["start"] < until)
        if not (self.doorways and begun.any()):
            return np.empty((4, 0), np.int64)
        steps = segments.compress(begun)
        door = self.doorways.between(*tiles_at_ends(steps, self.doorways.plan.frame))
        if not len(through := (door != NO_DOOR).nonzero()[0]):
            return np.empty((4, 0), np.int64)
        start, end, agent = (steps[name][through] for name in ("start", "end", "agent"))
        return np.array([start, end, door[through], agent], np.int64)


def _by_person(passages: Integers, change: int) -> Integers:
    """Rows of events in an order that does not depend on how the time was cut into batches."""
    time, door, agent = passages[:, passages[2].argsort(kind="stable")]
    return np.array([time, door, np.full(len(time), change), agent])


def _running_totals(group: Integers, change: Integers) -> Integers:
    """For each item, the sum of its group's changes up to and including its own."""
    order = group.argsort(kind="stable")
    totals = change[order].cumsum()
    first = np.searchsorted(group[order], group[order])
    found = np.empty_like(totals)
    found[order] = totals - (totals - change[order])[first]
    return found
