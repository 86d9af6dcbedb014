"""The model that calls people to a joint activity, and finds someone for each of its tasks."""

import math
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Literal, NamedTuple

from dwellsim.core.specs.calendar import WEEKDAYS, Calendar
from dwellsim.core.units import HOUR, MINUTE
from dwellsim.devs import Stream
from dwellsim.messages.sharing import shared
from dwellsim.people.joint_spec import JointSpec
from dwellsim.people.routine_fit import window
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

MAIN, EXPECTED = "main", "expected"
_ASKS_AGAIN = 10 * MINUTE  # if nobody was free to do what comes before
#: Whoever takes on a task begins it within this time, or gives it up.
BEGINS_WITHIN = 20 * MINUTE
_LONGEST_OVERRUN = HOUR  # of what comes before; then it is called off
_LATEST_SHARE = 0.6  # of its length, after which nobody joins any more
Answer = Literal["accepts", "declines", "begins", "ends"]


@shared
class Joint(NamedTuple):
    """A checked joint activity."""

    #: It tells this one from all others. `name` is the activity that it replaces.
    key: str
    name: str
    spec: JointSpec
    members: Sequence[str]
    #: For `before`, `during` and `after`, the people of whom one does it.
    doers: Mapping[str, Sequence[str]]
    #: The people whose trait `late` moves it, and by what share of their mean.
    follows: Sequence[str] = ()
    late_share: float = 0.0

    def everyone(self) -> list[str]:
        return list(dict.fromkeys([*self.members, *(p for by in self.doers.values() for p in by)]))


class Invitation(NamedTuple):
    """A call to a part of a joint activity: MAIN, or one of its tasks.

    It lapses if not begun by `expires`. It lasts until `end`, or else for `length`. With EXPECTED
    it only says that the activity will be over at about `end`.
    """

    joint: str
    part: str
    expires: int
    end: int | None = None
    length: int = 0
    #: Whom `@caller` stands for.
    caller: str | None = None
    #: What to do instead, once this has lapsed.
    otherwise: "Invitation | None" = None


class Reply(NamedTuple):
    """What someone says of an Invitation."""

    joint: str
    part: str
    person: str
    answer: Answer


class JointActivity(RespondingModel):
    """The model of one joint activity. Nobody waits for it: they go on until they are called."""

    def __init__(
        self, joint: Joint, shift: int, keenness: Mapping[str, float], calendar: Calendar, seed: int
    ) -> None:
        super().__init__(f"together {joint.key}")
        self.replies = self.input_port("replies")
        self.calls = {person: self.output_port(f"calls {person}") for person in joint.everyone()}
        self.joint, self.shift, self.keenness, self.calendar = joint, shift, keenness, calendar
        self.stream = Stream(seed, joint.key, "together")
        self.day = calendar.start.date() - timedelta(days=2)
        self.stage: Literal["waiting", "asking", "preparing", "meeting"] = "waiting"
        self.due = self.gives_up = self.length = 0
        #: The task that is being offered, and those who have yet to be asked.
        self.offer: Invitation | None = None
        self.candidates: list[str] = []
        self.prepared_by: str | None = None
        self.has_met = self.happens = False
        self.called = joint.members
        self._plan_next()

    def time_advance(self) -> int:
        return 0 if self.outbox else self.due - self.now

    def internal(self) -> None:
        self.outbox = []
        if self.now < self.due:
            return
        spec = self.joint.spec
        if not self.happens:
            self._plan_next()
        elif self.stage == "meeting":
            if self.has_met and spec.after:
                self._offer("after")
            self._plan_next()
        elif not spec.before:
            self._meet()
        elif self.stage == "preparing" or self.now > self.gives_up:
            self._call_off()
        else:
            self.stage, self.due = "asking", self.now + _ASKS_AGAIN
            self._offer("before")

    def external(self, elapsed: int, bag: "Bag") -> None:
        for key, part, person, answer in bag[self.replies]:
            if key != self.joint.key:
                continue
            if part == MAIN and answer == "begins" and not self.has_met and self.stage == "meeting":
                self.has_met = True
                if self.joint.spec.during:
                    self._offer("during", person)
            elif answer == "declines" and self.offer and self.offer.part == part:
                if part == "before" and self.stage == "preparing":
                    self.stage, self.due = "asking", self.now + _ASKS_AGAIN
                self._ask_next()
            elif part == "before" and answer == "accepts" and self.offer and self.stage == "asking":
                ready = self.now + self.offer.length
                self.stage, self.prepared_by = "preparing", person
                self.due = ready + BEGINS_WITHIN + _LONGEST_OVERRUN
                self._call_members(Invitation(key, EXPECTED, ready, ready + self.length))
            elif (part, answer, self.stage) == ("before", "ends", "preparing"):
                self._meet()

    def _plan_next(self) -> None:
        spec, (earliest, latest) = self.joint.spec, window(self.joint.spec.start)
        self.stage, self.has_met, self.due = "waiting", False, -1
        while self.due < self.now:
            self.day += timedelta(days=1)
            self.due = self.calendar.at(self.day, self._between(earliest, latest) + self.shift)
        is_its_day = WEEKDAYS[self.day.weekday()] in spec.days
        self.happens = is_its_day and self.stream.uniform() < spec.chance
        self.gives_up, self.length = self.due + spec.longest_delay, self._between(*spec.lasts)
        if spec.size and self.happens:
            size = spec.size[0] + self.stream.below(spec.size[1] - spec.size[0] + 1)
            self.called = sorted(self.joint.members, key=lambda _: self.stream.bits())[:size]

    def _between(self, least: int, most: int) -> int:
        return round(least + (most - least) * (self.stream.uniform() + self.stream.uniform()) / 2)

    def _meet(self) -> None:
        self.stage, self.due = "meeting", self.now + self.length
        expires = self.now + round(_LATEST_SHARE * self.length)
        self._call_members(
            Invitation(self.joint.key, MAIN, expires, self.due, otherwise=self._missed())
        )

    def _call_off(self) -> None:
        if missed := self._missed():
            self._call_members(missed)
        self._plan_next()

    def _missed(self) -> Invitation | None:
        task, expires = self.joint.spec.missed, self.now + self.joint.spec.patience
        if task is None or task.lasts is None:
            return None
        return Invitation(self.joint.key, "missed", expires, None, self._between(*task.lasts))

    def _call_members(self, invitation: Invitation) -> None:
        self.outbox += [(self.calls[member], invitation) for member in self.called]

    def _offer(self, part: str, caller: str | None = None) -> None:
        lasts, stream = self.joint.spec.tasks()[part].lasts, self.stream
        expires, end = self.now + BEGINS_WITHIN, None if lasts else self.due
        length = self._between(*lasts) if lasts else 0
        self.offer = Invitation(
            self.joint.key, part, min(expires, end or expires), end, length, caller
        )

        def turn(person: str) -> float:
            """The keener come first more often. Whoever did the first task is asked last."""
            keenness = self.keenness.get(person, 1) if part == "before" else 1
            is_spared = part == "after" and person == self.prepared_by
            return math.inf if is_spared or not keenness else stream.exponential(1 / keenness)

        self.candidates = sorted(self.joint.doers[part], key=turn)
        self._ask_next()

    def _ask_next(self) -> None:
        if self.candidates:
            self.outbox.append((self.calls[self.candidates.pop(0)], self.offer))
