"""The steps of a compiled script. Each knows what it does to the person who runs it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from dwellsim.core.distributions import REST, Distribution
from dwellsim.core.units import DAY
from dwellsim.messages import Command
from dwellsim.messages.fixtures import DoorPassage, LeftOn
from dwellsim.messages.home import Notice
from dwellsim.messages.sharing import shared
from dwellsim.people.conditions import Condition
from dwellsim.people.legs import STIRRING, going_to, resting
from dwellsim.people.walking import LEG, Legs, Span
from dwellsim.space.layout import NO_ROOM

if TYPE_CHECKING:
    from dwellsim.people.resident import Resident

_REST = np.array([resting(Distribution(REST), STIRRING["wait"])], LEG)


@shared
class Step:
    """Read-only, so every copy of a simulation shares it. What changes is kept in a CallFrame."""

    def start(self, who: "Resident") -> None:
        raise NotImplementedError

    def again(self, who: "Resident", frame: "CallFrame") -> bool:
        """The body that `start` began is over. True runs it once more."""
        return False

    def bodies(self) -> "Sequence[tuple[StepBlock, float]]":
        """The blocks that it may run, each with the least number of times."""
        return ()


@dataclass(eq=False, repr=False)
class StepBlock(Step):
    """Steps in a row. As a step itself, it is a call."""

    #: What and where it is, for messages.
    label: str = ""
    steps: list[Step] = field(default_factory=list)

    def start(self, who: "Resident") -> None:
        who.enter(self)

    def bodies(self) -> "Sequence[tuple[StepBlock, float]]":
        return [(self, 1)]


_NOTHING = StepBlock()


@dataclass(slots=True)
class CallFrame:
    """A place in a block: plain data, so that a running script can be copied."""

    block: StepBlock
    owner: Step | None
    span: Span
    shielded: bool  # from interruptions
    index: int = 0
    count: int = 0


@dataclass(eq=False)
class WalkPlan(Step):
    """Gotos and waits that need no decision on the way."""

    legs: Legs
    walks: bool

    def start(self, who: "Resident") -> None:
        if self.walks and who.left_by is not None:
            first_goto = int((self.legs["area"] < self.legs["area_end"]).argmax())
            waits = [WalkPlan(self.legs[:first_goto], False)] if first_goto else []
            who.enter(StepBlock("", [*waits, ComeHome(), WalkPlan(self.legs[first_goto:], True)]))
        else:
            who.set_out(self.legs)


@dataclass(eq=False)
class Wrapping(Step):
    body: StepBlock

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(self.body, 1)]


@dataclass(eq=False)
class Labelled(Wrapping):
    """An activity or an incident."""

    table: str
    name: str

    def start(self, who: "Resident") -> None:
        who.mark(self.table, self.name, True)
        who.enter(self.body, self)

    def again(self, who: "Resident", frame: CallFrame) -> bool:
        if who.acted_at == who.now:
            # One microsecond more, so that the last action falls inside the label.
            frame.block = _NOTHING
            who.rest_until(who.now + 1)
            return True
        who.mark(self.table, self.name, False)
        return False


@dataclass(eq=False)
class Repeat(Wrapping):
    times: Distribution | None  # None: for ever

    def start(self, who: "Resident") -> None:
        count = -1 if self.times is None else round(who.sample(self.times))
        if count:
            who.enter(self.body, self).count = count

    def again(self, who: "Resident", frame: CallFrame) -> bool:
        frame.count -= 1
        return frame.count > 0 or (frame.count < 0 and who.now < frame.span.cut_off)

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(self.body, float("inf") if self.times is None else self.times.least())]


@dataclass(eq=False)
class During(Wrapping):
    """Repeats until the time is up, and cuts waits off then."""

    length: Distribution

    def start(self, who: "Resident") -> None:
        length = round(who.sample(self.length))
        end = min(who.now + length, who.span.cut_off)
        if end > who.now:
            who.enter(self.body, self).span = Span(end, length, end)

    def again(self, who: "Resident", frame: CallFrame) -> bool:
        return who.now < frame.span.end

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(self.body, 0)]


@dataclass(eq=False)
class Choose(Step):
    options: list[StepBlock]
    running_totals: list[float]

    def start(self, who: "Resident") -> None:
        drawn = who.choices.uniform(0, self.running_totals[-1])
        who.enter(self.options[bisect_right(self.running_totals, drawn)])

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(option, 0) for option in self.options]


@dataclass(eq=False)
class If(Step):
    condition: Condition
    then: StepBlock
    otherwise: StepBlock

    def start(self, who: "Resident") -> None:
        if who.acted_at == who.now and self.condition.is_about_the_building():
            # What they have just done takes the rest of this instant to show.
            who.enter(StepBlock("", [self]))
            who.rest_until(who.now + 1)
        else:
            holds = self.condition.holds(who.consider(self.condition))
            who.enter(self.then if holds else self.otherwise)

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(self.then, 0), (self.otherwise, 0)]


@dataclass(eq=False)
class Between(Step):
    """An `if` on the local clock. Its span may cross midnight."""

    since: int
    until: int
    then: StepBlock
    otherwise: StepBlock

    def start(self, who: "Resident") -> None:
        length = (self.until - self.since) % DAY or DAY
        holds = (who.calendar.clock(who.now) - self.since) % DAY < length
        who.enter(self.then if holds else self.otherwise)

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(self.then, 0), (self.otherwise, 0)]


@dataclass(eq=False)
class UseFixture(Wrapping):
    """Waits until nobody else uses the fixture, and keeps it while the body runs."""

    fixture: int

    def start(self, who: "Resident") -> None:
        who.enter(self.body, self)
        who.claim(self.fixture, True)

    def again(self, who: "Resident", frame: CallFrame) -> bool:
        who.claim(self.fixture, False)
        return False


class GetUp(Step):
    """Off the furniture that they are on, if any."""

    def start(self, who: "Resident") -> None:
        who.set_out(going_to(who.plan.free_beside(who.body.tile)))


@dataclass(eq=False)
class KeepLit(Step):
    light: int | None

    def start(self, who: "Resident") -> None:
        who.keep_lit(self.light)


@dataclass(eq=False)
class Remember(Step):
    """Switches off what they left on, unless someone has seen to it."""

    fixture: int

    def start(self, who: "Resident") -> None:
        who.act(who.requests, LeftOn(self.fixture, who.name, remembered=True))


class Rest(Step):
    """Waits out what is left of the activity."""

    def start(self, who: "Resident") -> None:
        if who.span.end > who.now:
            who.set_out(_REST)


@dataclass(eq=False)
class WaitUntil(Step):
    clock: int

    def start(self, who: "Resident") -> None:
        # Not the very moment that they have just waited for, or a daily loop would lose days.
        due = who.calendar.next_at(max(who.now, who.waited_for + 1), self.clock)
        who.waited_for, cut_off = min(due, who.span.cut_off), who.span.cut_off
        who.enter(StepBlock("", [Rest()])).span = Span(due, due - who.now, cut_off)


@dataclass(eq=False)
class Interact(Step):
    sensor: str
    command: str

    def start(self, who: "Resident") -> None:
        who.act(who.commands, Command(self.sensor, self.command, who.name))


@dataclass(eq=False)
class Flip(Step):
    fixture: int
    on: bool

    def start(self, who: "Resident") -> None:
        who.switch(self.fixture, self.on)


@dataclass(eq=False)
class Light(Step):
    """Someone keeps one room's light on at a time."""

    on: bool

    def start(self, who: "Resident") -> None:
        room = int(who.plan.layout.room_of[who.body.tile])
        here = self.on and room != NO_ROOM and who.left_by is None
        who.keep_lit(who.plan.fixtures.light_of(room) if here else None)


@dataclass(eq=False)
class Send(Step):
    text: str
    to: str | None

    def start(self, who: "Resident") -> None:
        who.act(who.notices, Notice(self.text, self.to, who.name))


@dataclass(eq=False)
class Leave(Wrapping):
    """`body` walks to the door."""

    door: int

    def start(self, who: "Resident") -> None:
        if who.left_by is None:
            who.enter(StepBlock("", [self.body, Light(False), _Pass(self.door, True)]))


class ComeHome(Step):
    def start(self, who: "Resident") -> None:
        if who.left_by is not None:
            _Pass(who.left_by, False).start(who)


@dataclass(eq=False)
class _Pass(Step):
    """Steps through an outer door. A shut one is opened for that, and closed again."""

    door: int
    outwards: bool

    def start(self, who: "Resident") -> None:
        steps = [_Hold(self.door, True), _Cross(self.door, self.outwards), _Hold(self.door, False)]
        who.enter(StepBlock("", steps)).shielded = True


@dataclass(eq=False)
class _Hold(Step):
    """Begins or ends holding an outer door open."""

    door: int
    begins: bool

    def start(self, who: "Resident") -> None:
        who.act(who.requests, DoorPassage(self.door, self.begins, who.name, who.name))


class _Cross(_Pass):
    def start(self, who: "Resident") -> None:
        who.cross(self.door, self.outwards)
