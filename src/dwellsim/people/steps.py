"""The steps that a script's commands and blocks compile to."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dwellsim.core.distributions import REST, Distribution
from dwellsim.core.units import DAY
from dwellsim.messages import Command
from dwellsim.messages.fixtures import DoorPassage, LeftOn
from dwellsim.messages.home import Notice
from dwellsim.people.blocks import Actor, CallFrame, Step, StepBlock
from dwellsim.people.conditions import Condition
from dwellsim.people.legs import STIR_GAPS, going_to, resting
from dwellsim.people.walking import LEG, Legs, Span
from dwellsim.space.layout import NO_ROOM

_REST = np.array([resting(Distribution(REST), STIR_GAPS["wait"])], LEG)
_NOTHING = StepBlock()


@dataclass(eq=False)
class WalkPlan(Step):
    """A run of gotos and waits that needs no decision on the way."""

    legs: Legs
    walks: bool

    def start(self, who: Actor) -> None:
        if self.walks and who.left_by is not None:
            first_goto = int((self.legs["area"] < self.legs["area_end"]).argmax())
            waits = [WalkPlan(self.legs[:first_goto], False)] if first_goto else []
            who.enter(StepBlock("", [*waits, ComeHome(), WalkPlan(self.legs[first_goto:], True)]))
        else:
            who.set_out(self.legs)


@dataclass(eq=False)
class StepWithBody(Step):
    """A step that has a block of its own."""

    body: StepBlock

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(self.body, 1)]


@dataclass(eq=False)
class Labelled(StepWithBody):
    """A step that runs its body as an activity or an incident."""

    table: str
    name: str

    def start(self, who: Actor) -> None:
        who.mark(self.table, self.name, True)
        who.enter(self.body, self)

    def again(self, who: Actor, frame: CallFrame) -> bool:
        if who.acted_at == who.now:
            # One microsecond more, so that the last action falls inside the label.
            frame.block = _NOTHING
            who.rest_until(who.now + 1)
            return True
        who.mark(self.table, self.name, False)
        return False


@dataclass(eq=False)
class Repeat(StepWithBody):
    """A step that runs its body a number of times."""

    times: Distribution | None  # None: for ever

    def start(self, who: Actor) -> None:
        count = -1 if self.times is None else round(who.sample(self.times))
        if count:
            who.enter(self.body, self).count = count

    def again(self, who: Actor, frame: CallFrame) -> bool:
        frame.count -= 1
        return frame.count > 0 or (frame.count < 0 and who.now < frame.span.cut_off)

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(self.body, float("inf") if self.times is None else self.times.least())]


@dataclass(eq=False)
class During(StepWithBody):
    """A step that repeats its body until the time is up, and cuts waits off then."""

    length: Distribution

    def start(self, who: Actor) -> None:
        length = round(who.sample(self.length))
        end = min(who.now + length, who.span.cut_off)
        if end > who.now:
            who.enter(self.body, self).span = Span(end, length, end)

    def again(self, who: Actor, frame: CallFrame) -> bool:
        return who.now < frame.span.end

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(self.body, 0)]


@dataclass(eq=False)
class Choose(Step):
    """A step that runs one of its options, chosen at random by weight."""

    options: list[StepBlock]
    running_totals: list[float]

    def start(self, who: Actor) -> None:
        drawn = who.choices.uniform(0, self.running_totals[-1])
        who.enter(self.options[bisect_right(self.running_totals, drawn)])

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(option, 0) for option in self.options]


@dataclass(eq=False)
class If(Step):
    """A step that runs one of two blocks, by a condition."""

    condition: Condition
    then: StepBlock
    otherwise: StepBlock

    def start(self, who: Actor) -> None:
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

    def start(self, who: Actor) -> None:
        length = (self.until - self.since) % DAY or DAY
        holds = (who.calendar.clock(who.now) - self.since) % DAY < length
        who.enter(self.then if holds else self.otherwise)

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(self.then, 0), (self.otherwise, 0)]


@dataclass(eq=False)
class UseFixture(StepWithBody):
    """A step that waits until nobody else uses the fixture, and keeps it while the body runs."""

    fixture: int

    def start(self, who: Actor) -> None:
        who.enter(self.body, self)
        who.claim(self.fixture, True)

    def again(self, who: Actor, frame: CallFrame) -> bool:
        who.claim(self.fixture, False)
        return False


class GetUp(Step):
    """A step that steps off the furniture that the person is on, if any."""

    def start(self, who: Actor) -> None:
        who.set_out(going_to(who.plan.free_beside(who.body.tile)))


@dataclass(eq=False)
class KeepLit(Step):
    """A step that makes this the one light that the person keeps on."""

    light: int | None

    def start(self, who: Actor) -> None:
        who.keep_lit(self.light)


@dataclass(eq=False)
class Remember(Step):
    """A step that switches off what the person left on, unless someone else has."""

    fixture: int

    def start(self, who: Actor) -> None:
        who.act(who.requests, LeftOn(self.fixture, who.name, remembered=True))


class Rest(Step):
    """A step that waits out what is left of the activity."""

    def start(self, who: Actor) -> None:
        if who.span.end > who.now:
            who.set_out(_REST)


@dataclass(eq=False)
class WaitUntil(Step):
    """A step that waits until the local clock next shows this time."""

    clock: int

    def start(self, who: Actor) -> None:
        # Not the very moment that they have just waited for, or a daily loop would lose days.
        due = who.calendar.next_at(max(who.now, who.waited_for + 1), self.clock)
        who.waited_for, cut_off = min(due, who.span.cut_off), who.span.cut_off
        who.enter(StepBlock("", [Rest()])).span = Span(due, due - who.now, cut_off)


@dataclass(eq=False)
class Interact(Step):
    """A step that gives a command to an active sensor."""

    sensor: str
    command: str

    def start(self, who: Actor) -> None:
        who.act(who.commands, Command(self.sensor, self.command, who.name))


@dataclass(eq=False)
class SetFixture(Step):
    """A step that switches a fixture on or off, or opens or closes it."""

    fixture: int
    on: bool

    def start(self, who: Actor) -> None:
        who.switch(self.fixture, self.on)


@dataclass(eq=False)
class Light(Step):
    """A step that switches the current room's light on, or the person's light off.

    They keep only one on.
    """

    on: bool

    def start(self, who: Actor) -> None:
        room = int(who.plan.layout.room_of[who.body.tile])
        here = self.on and room != NO_ROOM and who.left_by is None
        who.keep_lit(who.plan.fixtures.light_of(room) if here else None)


@dataclass(eq=False)
class Send(Step):
    """A step that sends a message to one person, or to everyone."""

    text: str
    to: str | None

    def start(self, who: Actor) -> None:
        who.act(who.notices, Notice(self.text, self.to, who.name))


@dataclass(eq=False)
class Leave(StepWithBody):
    """A step that leaves the building by a door. `body` is the walk to it."""

    door: int

    def start(self, who: Actor) -> None:
        if who.left_by is None:
            who.enter(StepBlock("", [self.body, Light(False), _Pass(self.door, True)]))


class ComeHome(Step):
    """A step that comes back in by the door that the person left by, if they are out."""

    def start(self, who: Actor) -> None:
        if who.left_by is not None:
            _Pass(who.left_by, False).start(who)


@dataclass(eq=False)
class _Pass(Step):
    """Steps through an outer door. A shut one is opened for that, and closed again."""

    door: int
    outwards: bool

    def start(self, who: Actor) -> None:
        steps = [_Hold(self.door, True), _Cross(self.door, self.outwards), _Hold(self.door, False)]
        who.enter(StepBlock("", steps)).shielded = True


@dataclass(eq=False)
class _Hold(Step):
    """Begins or ends holding an outer door open."""

    door: int
    begins: bool

    def start(self, who: Actor) -> None:
        who.act(who.requests, DoorPassage(self.door, self.begins, who.name, who.name))


class _Cross(_Pass):
    def start(self, who: Actor) -> None:
        who.cross(self.door, self.outwards)
