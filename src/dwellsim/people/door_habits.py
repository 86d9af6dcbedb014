"""Decides which inner doors a person leaves open, or shuts behind them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import MINUTE
from dwellsim.devs import Stream
from dwellsim.messages.home import Switch
from dwellsim.people.traits import Traits
from dwellsim.space import Plan
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.tiles import STRAIGHT

#: For someone whose `leaves_open` is 1: the chance of leaving a door open when they pass it, and
#: that of not shutting one which they left open.
_LEAVES_OPEN, _KEEPS_OPEN = 0.8, 0.93
_REMEMBERED = 45 * MINUTE  # after that, someone else may well have shut it


class DoorHabits:
    """One person's changes to the doors on their way."""

    def __init__(self, seed: int, person: str, traits: Traits, doors: frozenset[int]) -> None:
        self.person, self.doors, self.stream = person, doors, Stream(seed, person, "doors")
        self.leaves_open = traits.chance(_LEAVES_OPEN, "leaves_open")
        self.keeps_open = traits.chance(_KEEPS_OPEN, "leaves_open")
        self.opened_at: dict[int, int] = {}
        #: Each with its time, in order.
        self.changes: list[tuple[int, Switch]] = []
        self.next_change = FOREVER

    def plan_walk(self, passages: Sequence[tuple[int, int]]) -> None:
        """`passages` are the times and bottlenecks of a walk that replaces the last."""
        self.changes = []
        for time, door in passages if self.leaves_open else ():
            if door in self.doors:
                is_open = time < self.opened_at.get(door, -FOREVER) + _REMEMBERED
                stays = self.stream.uniform() < (self.keeps_open if is_open else self.leaves_open)
                if stays != is_open:
                    # While they pass, so that the door does not open or shut a second time.
                    self.changes.append((time + 1, Switch(door, stays, self.person)))
        self._note_next()

    def delay(self, since: int, delay: int) -> None:
        self.changes = [(time + delay * (time >= since), each) for time, each in self.changes]
        self._note_next()

    def take_change(self) -> Switch:
        time, switch = self.changes.pop(0)
        self.opened_at[switch.fixture] = time if switch.on else -FOREVER
        self._note_next()
        return switch

    def shut(self, doors: Sequence[int]) -> list[Switch]:
        for door in doors:
            self.opened_at.pop(door, None)
        return [Switch(door, False, self.person) for door in doors]

    def _note_next(self) -> None:
        self.next_change = self.changes[0][0] if self.changes else FOREVER


def doors_by_room(plan: Plan) -> dict[int, list[int]]:
    """The doors of each room that people have habits about.

    Those are the inner doors, but for any that is drawn open or leads to a room that homes share.
    """
    found: dict[int, list[int]] = {}
    common = _common_rooms(plan)
    for number, door in enumerate(plan.fixtures):
        if door.kind == "door" and not door.starts_on and common.isdisjoint(door.rooms):
            for room in door.rooms:
                found.setdefault(room, []).append(number)
    return found


def _common_rooms(plan: Plan) -> set[int]:
    """The rooms through which the way out leads from two kitchens or more."""
    kitchens = {each.rooms[0] for each in plan.fixtures if each.kind == "stove"}
    if len(kitchens) < 2:
        return set()
    layout, neighbours = plan.layout, defaultdict(list)
    pairs = [each.rooms for each in plan.fixtures if each.kind in ("door", "exit")]
    pairs += [tuple(layout.room_of[list(each[:2])].tolist()) for each in layout.stairs.values()]
    for move in range(STRAIGHT):  # where there is no wall
        tiles = np.flatnonzero(layout.moves >> move & 1)
        sides = layout.room_of[np.array([tiles, tiles + plan.frame.offset(move)])]
        pairs += sides[:, (sides[0] != sides[1]) & (sides != NO_ROOM).all(axis=0)].T.tolist()
    for first, second in pairs:
        neighbours[first].append(second)
        neighbours[second].append(first)
    outwards, reached = {NO_ROOM: NO_ROOM}, [NO_ROOM]
    for room in reached:
        further = [other for other in dict.fromkeys(neighbours[room]) if other not in outwards]
        outwards |= dict.fromkeys(further, room)
        reached += further
    served = Counter(kitchens)
    for room in reversed(reached[1:]):
        served[outwards[room]] += served[room]
    return {room for room in reached[1:] if served[room] > 1 and room not in kitchens}
