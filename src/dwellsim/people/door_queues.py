"""Makes residents wait their turn at doors and stairs, which let only so many through."""

from bisect import insort
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from dwellsim.messages.movement import Passage
from dwellsim.space.bottlenecks import Bottlenecks
from dwellsim.world.queues import QueueRecorder
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class PlannedPassages(NamedTuple):
    """A message with the times and bottlenecks of someone's walk. It replaces their last one."""

    person: str
    serial: int
    passages: Sequence[tuple[int, int]]


class HoldUp(NamedTuple):
    """A message that all of the walk `serial` from `since` on is `delay` later."""

    serial: int
    since: int
    delay: int


class DoorQueues(RespondingModel):
    """The model of the queues at all doors and stairs.

    It wakes just before a passage only if that may be held up, or if a crowd is to hear of it.
    """

    def __init__(
        self, name: str, bottlenecks: Bottlenecks, people: Sequence[str], recorder: QueueRecorder
    ) -> None:
        super().__init__(name)
        self.planned, self.passed = self.input_port("planned"), self.output_port("passed")
        self.hold_ups = {person: self.output_port(f"hold-ups {person}") for person in people}
        self.bottlenecks, self.recorder = bottlenecks, recorder
        self.walks: dict[str, PlannedPassages] = {}
        #: The next passage of each walk, as its time and person, in order.
        self.due: list[tuple[int, str]] = []
        #: For each bottleneck, the latest time that has been given to anyone, and to whom.
        self.latest: dict[int, tuple[int, str]] = {}
        #: Each person's latest bottleneck and turn. They keep it if they plan their walk anew.
        self.turns: dict[str, tuple[int, int]] = {}
        self.all_free_at = 0

    def time_advance(self) -> int | None:
        if self.outbox:
            return 0
        if not self.due:
            return None
        time = self.due[0][0]
        is_alone = len(self.due) == 1 and time >= self.all_free_at and not self.passed.targets
        return None if is_alone else time - 1 - self.now

    def internal(self) -> None:
        self.outbox = []
        self._admit_until(self.now + 1)

    def external(self, elapsed: int, bag: "Bag") -> None:
        self._admit_until(self.now + 1)
        for walk in bag[self.planned]:
            if earlier := self.walks.pop(walk.person, None):
                self.due.remove((earlier.passages[0][0], walk.person))
            self._expect(walk)
        self._admit_until(self.now + 1)

    def _expect(self, walk: PlannedPassages) -> None:
        if walk.passages:
            self.walks[walk.person] = walk
            insort(self.due, (walk.passages[0][0], walk.person))

    def _admit_until(self, until: int) -> None:
        while self.due and self.due[0][0] <= until:
            time, person = self.due.pop(0)
            walk = self.walks.pop(person)
            delay = self._turn(person, walk.passages[0][1], time) - time
            if delay:
                self.outbox.append((self.hold_ups[person], HoldUp(walk.serial, time, delay)))
            if len(walk.passages) > 1:
                later = [(t + delay, b) for t, b in walk.passages[1:]]
                self._expect(PlannedPassages(person, walk.serial, later))

    def _turn(self, person: str, bottleneck: int, time: int) -> int:
        """When the person may begin to pass."""
        held, turn = self.turns.get(person, (None, 0))
        if held == bottleneck and time <= turn:
            return turn
        headway = self.bottlenecks.headways[bottleneck]
        latest, other = self.latest.get(bottleneck, (0, person))
        turn = time if other == person else max(time, latest + headway)
        self.latest[bottleneck], self.turns[person] = (turn, person), (bottleneck, turn)
        self.all_free_at = max(self.all_free_at, turn + headway)
        if turn > time:
            self.recorder.add(bottleneck, time, turn)
        if self.passed.targets:
            self.outbox.append((self.passed, Passage(self.bottlenecks.tiles[bottleneck], headway)))
        return turn
