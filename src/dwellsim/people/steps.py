"""The steps that a script's commands and blocks compile to."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dwellsim.core.categories import Category
from dwellsim.core.distributions import REST, Distribution
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY
from dwellsim.messages import Command
from dwellsim.messages.fixtures import LeftOn
from dwellsim.messages.home import Notice
from dwellsim.people.blocks import Actor, CallFrame, Step, StepBlock
from dwellsim.people.conditions import Condition
from dwellsim.people.legs import STIR_GAPS, going_to, resting
from dwellsim.people.spec import Tendency
from dwellsim.people.walking import LEG, Legs, Span
from dwellsim.space.layout import NO_ROOM

_REST = np.array([resting(Distribution(REST), STIR_GAPS["wait"])], LEG)
_NOTHING = StepBlock()


@dataclass(eq=False)
class WalkPlan(Step):
    """A run of gotos and waits that needs no decision on the way."""

    legs: Legs
    #: The index of the first goto. With None, the legs begin wherever the person is.
    first_goto: int | None = None

    def start(self, who: Actor) -> None:
        first, is_out = self.first_goto, who.left_by is not None
        if first is not None and (is_out or (first > 0 and who.seat is not None)):
            # The waits before the first goto are spent outside, or on the seat.
            waits = [WalkPlan(self.legs[:first])] if first else []
            who.enter(StepBlock("", [*waits, who.way_in, WalkPlan(self.legs[first:], 0)]))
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
    category: Category | None = None
    #: Whether it is always a part of the activity around it, and never interrupts that.
    is_a_part: bool = False

    def start(self, who: Actor) -> None:
        frame = who.enter(self.body, self)
        if frame.apart and self.table == "activities" and not self.is_a_part:
            frame.apart, frame.paused, who.paused = False, (*who.paused, *who.labels), ()
            for name, _ in who.labels[::-1]:
                who.mark(self.table, name, False)
        who.mark(self.table, self.name, True, self.category)

    def again(self, who: Actor, frame: CallFrame) -> bool:
        if who.acted_at == who.now:
            # One microsecond more, so that the last action falls inside the label.
            frame.block = _NOTHING
            who.rest_until(who.now + 1)
            return True
        who.mark(self.table, self.name, False)
        if frame.paused:
            who.paused = frame.paused
            if who.left_by is None:
                who.resume_labels()
        return False


class InFull(StepWithBody):
    """A step whose body is not cut short when the time of its activity is up."""

    def start(self, who: Actor) -> None:
        who.enter(self.body, self).span = Span(who.span.end, who.span.length, FOREVER)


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
class Chance(Step):
    """A step that runs one of two blocks, by a chance whose odds a trait may multiply."""

    chance: float
    tendency: Tendency | None
    then: StepBlock
    otherwise: StepBlock

    def start(self, who: Actor) -> None:
        happens = who.choices.uniform() < who.traits.chance(self.chance, self.tendency)
        (self.then if happens else self.otherwise).start(who)

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(self.then, 0), (self.otherwise, 0)]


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
            (self.then if holds else self.otherwise).start(who)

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
        (self.then if holds else self.otherwise).start(who)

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


class ShutDoors(Step):
    """A step that shuts the doors of the room that the person is in."""

    def start(self, who: Actor) -> None:
        who.shut_doors()


class GetUp(Step):
    """A step that steps off the furniture that the person is on, if any."""

    def start(self, who: Actor) -> None:
        who.set_out(going_to(who.plan.free_beside(who.body.tile)))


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
