"""Decides which inner doors a person leaves open, or shuts behind them."""

from collections.abc import Sequence

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import MINUTE
from dwellsim.devs import Stream
from dwellsim.messages.home import Switch
from dwellsim.people.traits import Traits
from dwellsim.space import Plan

#: For someone whose `leaves_open` is 1: the chance of leaving a door open when they pass it, and
#: that of not shutting one which they left open.
_LEAVES_OPEN, _KEEPS_OPEN = 0.8, 0.93
_REMEMBERED = 45 * MINUTE  # after that, someone else may well have shut it


class DoorHabits:
    """One person's changes to the doors on their way. A door that is drawn open stays so."""

    def __init__(self, seed: int, person: str, traits: Traits, plan: Plan) -> None:
        self.person, self.plan, self.stream = person, plan, Stream(seed, person, "doors")
        self.leaves_open = traits.chance(_LEAVES_OPEN, "leaves_open")
        self.keeps_open = traits.chance(_KEEPS_OPEN, "leaves_open")
        self.opened_at: dict[int, int] = {}
        #: Each with its time, in order.
        self.changes: list[tuple[int, Switch]] = []
        self.next_change = FOREVER

    def plan_walk(self, passages: Sequence[tuple[int, int]]) -> None:
        """`passages` are the times and bottlenecks of a walk that replaces the last."""
        fixtures, self.changes = self.plan.fixtures, []
        for time, door in passages if self.leaves_open else ():
            if (
                door < len(fixtures)
                and fixtures[door].kind == "door"
                and not fixtures[door].starts_on
            ):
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
    """The inner doors of each room, but for those that are drawn open."""
    found: dict[int, list[int]] = {}
    for number, fixture in enumerate(plan.fixtures):
        for room in fixture.rooms if fixture.kind == "door" and not fixture.starts_on else ():
            found.setdefault(room, []).append(number)
    return found
