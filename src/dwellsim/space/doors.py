"""Works out when each door is open. Contacts, sight, air, smoke and radio all go by this."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare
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
_AFTER_ALL_AGENTS = 1 << 32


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
        begun = self._passages(segments, since, until)
        if not begun.size and not len(switches.time) and self.next_closing() >= until:
            return switches
        closings = np.concatenate([self.closings, begun[1:]], axis=1)
        closings[0, self.closings.shape[1] :] += CLOSING_TIME
        due = closings[0] < until
        self.closings, closings = closings.compress(~due, axis=1), closings.compress(due, axis=1)
        ends, passages = closings.shape[1], closings.shape[1] + begun.shape[1]
        events = np.empty((4, passages + len(switches.time)), np.int64)
        events[:3, :ends], events[3, :ends] = closings, 0
        begun[1] = begun[0]
        events[:3, ends:passages], events[3, ends:passages] = begun[1:], 1
        events[:, passages:] = switches.time, switches.fixture, switches.cause, switches.on
        # Passages go by person, so that it does not matter how the time was cut into batches.
        rank = events[2] + events[3] * _AFTER_ALL_AGENTS
        rank[passages:] = 2 * _AFTER_ALL_AGENTS
        events = events.take(np.lexsort((rank, events[0])), axis=1)
        time, fixture, cause, on = events[:, : _keep_real_changes(events, self.reasons)]
        return Switches(time, fixture, on, cause)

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


@bare
def _keep_real_changes(events: Integers, reasons: Integers) -> int:
    """Count each event in `reasons`, and move those that open or shut a fixture to the front.

    `events` has rows of the time, the fixture, the cause, and 1 or 0. Returns how many are kept.
    """
    kept = 0
    for column in range(events.shape[1]):
        fixture = events[1, column]
        was_open = reasons[fixture] > 0
        reasons[fixture] += 2 * events[3, column] - 1
        if was_open != (reasons[fixture] > 0):
            for row in range(4):
                events[row, kept] = events[row, column]
            kept += 1
    return kept
