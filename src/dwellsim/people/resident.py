"""A person as an atomic model: runs a script, and announces each walk before making it."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dwellsim.compiled.sampling import sample
from dwellsim.core import limits
from dwellsim.core.distributions import FIXED, Distribution
from dwellsim.core.errors import RunError
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import HOUR, SECOND
from dwellsim.devs import Atomic, Port, Stream
from dwellsim.messages.fixtures import Departure, FixtureClaim, LeftOn
from dwellsim.messages.home import HELPED_UP, IntervalMark, Notice, Switch
from dwellsim.messages.movement import Movement
from dwellsim.people.anomalies import AnomalySchedule
from dwellsim.people.blocks import CallFrame, Step, StepBlock
from dwellsim.people.body import Body
from dwellsim.people.checks import Person
from dwellsim.people.conditions import Condition, Key, Knowledge
from dwellsim.people.days import DayPlan
from dwellsim.people.errands import Approach
from dwellsim.people.item_tracker import Found, Help, Put, Seek
from dwellsim.people.steps import During, KeepLit, Labelled, Repeat, WalkPlan
from dwellsim.people.walking import Gait, Legs, Span
from dwellsim.space import Plan
from dwellsim.space.tiles import OUTSIDE

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs

_OPEN_ENDED = Span(0, 0, FOREVER)


class _Interruption(NamedTuple):
    """A block that is to interrupt the script, and the time from which it may."""

    time: int
    block: StepBlock
    caller: str | None = None


class Resident(Atomic):
    """The model of one person who runs a script.

    It wakes only where the script decides or does something, or for an interruption. The gotos and
    waits in between go out as one Movement.
    """

    def __init__(
        self, person: Person, gait: Gait, plan: Plan, calendar: Calendar, seed: int
    ) -> None:
        super().__init__(person.name)
        self.movement, self.commands = self.output_port("movement"), self.output_port("commands")
        self.requests, self.marks = self.output_port("requests"), self.output_port("marks")
        self.notices, self.finished = self.output_port("notices"), self.output_port("finished")
        self.granted, self.heard = self.input_port("granted"), self.input_port("heard")
        self.readings, self.switches = self.input_port("readings"), self.input_port("switches")
        self.outdoors, self.grids = self.input_port("outdoors"), self.input_port("grids")
        self.errands, self.answers = self.output_port("errands"), self.input_port("answers")

        self.person, self.plan, self.calendar = person, plan, calendar
        self.body = Body(plan, person.tiles, gait, person.start, Stream(seed, self.name, "walks"))
        self.choices = Stream(seed, self.name, "choices")
        self.day_plan = DayPlan(seed, self.name, calendar)
        self.anomaly_schedule = AnomalySchedule(person.anomalies, seed, self.name, calendar)
        self.knowledge = Knowledge(person.keys)
        self.frames = [CallFrame(person.main, None, _OPEN_ENDED, False)]
        self.interruptions: list[_Interruption] = []
        self.caller: str | None = None  # the person or sensor that set off the latest handler
        self.found: Found | None = None
        self.left_by: int | None = None  # the door, while they are out
        self.light: int | None = None
        self.asleep_since = FOREVER
        self.acted_at = self.waited_for = -1
        self.stoves_on: set[int] = set()
        self.wake: int | None = 0  # None while they wait for a fixture, or have nothing to do
        self.queueing = False  # for a fixture
        self.asking = False  # the item tracker, which answers within the instant
        self.ended: int | None = None  # when the script ended
        self.steps_taken = self.steps_before = self.counted_from = 0
        self.outbox: list[tuple[Port, Any]] = [(self.movement, Movement(self.body.placed()))]
        self.displacements = list(person.displacements)
        self.displaced_at = self.displacements[0].time if self.displacements else FOREVER
        self.present = person.joins is None  # false until they join, and once they are removed
        if not self.present:
            self.outbox, self.wake = [], None

    # The atomic model

    def time_advance(self) -> int | None:
        if self.outbox:
            return 0
        wake = FOREVER if self.wake is None else self.wake
        due = min(self._next_interruption(), wake, self.displaced_at)
        return None if due == FOREVER else max(due - self.now, 0)

    def output(self) -> "Outputs":
        return self.outbox

    def internal(self) -> None:
        self.outbox = []
        self._go_on()

    def _go_on(self) -> None:
        now = self.now
        if self.wake == now:
            self.wake = None
            self._arrive()
        while self.displaced_at <= now:
            self._be_displaced()
        if self.wake is None and not self._is_blocked() and (self.present or not self.frames):
            self._take_steps()
        # Only now, so that an interruption never falls between two activities.
        if self._next_interruption() <= now:
            self._cut_short()
            self._interrupt()
            if self.wake is None:
                self._take_steps()

    def external(self, elapsed: int, bag: "Bag") -> None:
        now = self.now
        if self.granted in bag and self.present:
            self.queueing, self.wake = False, max(now, self.body.stopped)
            self.mark("activities", "queue", False)
        for answer in bag.get(self.answers, ()) if self.present else ():
            if isinstance(answer, Help):
                self._get_up(answer.person)
            else:
                self.asking, self.wake, self.found = False, now, answer
        for dark, rain in bag.get(self.outdoors, ()):
            self._learn(("dark",), float(dark))
            self._learn(("rain",), float(rain))
        for reading in bag.get(self.readings, ()):
            for name, value in reading.values.items():
                self._learn(("sensor", reading.sensor, name), value)
        for switch in bag.get(self.switches, ()):
            self._learn(("fixture", switch.fixture), float(switch.on))
        for text, to, sender, cause in bag.get(self.heard, ()):
            if to == self.name or (to is None and sender != self.name):
                self._queue_handlers(text, cause or sender)
        if self.grids in bag:
            self.body.grid = bag[self.grids][-1]
            if self.body.is_headed_into_a_block(now):
                self._cut_short()

    def confluent(self, bag: "Bag") -> None:
        self.outbox = []
        self.external(0, bag)
        self._go_on()

    def redraw(self) -> bool:
        """Finish the current step, and plan the rest afresh."""
        self._cut_short()
        self.anomaly_schedule.redraw(self.now)
        return True

    def share_done(self) -> float:
        """Roughly how much of the script is done, from 0 to 1."""
        steps, waiting = self.person.size
        share = self.now / waiting if waiting else self.steps_taken / max(steps, 1)
        return min(share, 0.99) if self.ended is None else 1.0

    # What steps do to the person

    @property
    def span(self) -> Span:
        return self.frames[-1].span if self.frames else _OPEN_ENDED

    def enter(self, block: StepBlock, owner: Step | None = None) -> CallFrame:
        """Start running a block. `owner` is asked at its end whether to run it again."""
        shielded = bool(self.frames) and self.frames[-1].shielded
        self.frames.append(CallFrame(block, owner, self.span, shielded))
        return self.frames[-1]

    def sample(self, distribution: Distribution) -> float:
        if distribution.kind == FIXED:
            return distribution.a
        span = self.span
        return sample(
            *distribution, np.uint64(self.choices.bits()), span.end - self.now, span.length
        )

    def knows(self, weather: str) -> bool:
        return bool(self.knowledge.latest((weather,)))

    def consider(self, condition: Condition) -> object:
        """The value that a condition tests, as the person knows it now."""
        if condition.is_about_the_building():
            return self.knowledge.value(condition.key, self.now)
        return self.knowledge.latest(condition.key)

    def say(self, port: Port, message: object) -> None:
        self.outbox.append((port, message))

    def act(self, port: Port, message: object) -> None:
        """Send a message that changes the building."""
        self.acted_at = self.now
        self.outbox.append((port, message))

    def mark(self, table: str, name: str, starts: bool) -> None:
        """Start or end an activity or an incident."""
        if name.casefold() == "sleep":
            self.asleep_since = self.now if starts else FOREVER
        self.say(self.marks, IntervalMark(table, self.name, name, self.now, starts))

    def set_out(self, legs: Legs) -> None:
        """Start these gotos and waits, and wake when the announced ones are over."""
        now = self.now
        self.wake = self.body.set_out(legs, now, self.span, self.left_by is not None)
        if self.wake == now:
            self.wake = None
            self._arrive()
        elif len(self.body.segments):
            self.say(self.movement, Movement(self.body.segments))

    def rest_until(self, time: int) -> None:
        self.wake = time

    def cross(self, door: int, outwards: bool) -> None:
        """Go out or come in through an outer door."""
        self.left_by = door if outwards else None
        self.wake = self.body.cross(self.now, outwards)
        self.say(self.movement, Movement(self.body.segments))

    def claim(self, fixture: int, wanted: bool) -> None:
        """Queue for a fixture, or give it up."""
        self.queueing = wanted
        self.say(self.requests, FixtureClaim(fixture, wanted, self.name))
        if wanted:
            self.mark("activities", "queue", True)

    def ask(self, seek: Seek) -> None:
        """Ask the item tracker, and wait for its answer in `found`."""
        self.asking = True
        self.say(self.errands, seek)

    def switch(self, fixture: int, on: bool) -> None:
        may_forget = not on and fixture in self.stoves_on and not self.frames[-1].shielded
        self.stoves_on.discard(fixture)
        if on and fixture in self.person.stoves:
            self.stoves_on.add(fixture)
        if may_forget and (length := self.anomaly_schedule.take("stove_left_on", self.now)):
            self.say(self.requests, LeftOn(fixture, self.name, remembered=False))
            self.interruptions.append(_Interruption(self.now + length, self.person.stoves[fixture]))
        else:
            self.act(self.requests, Switch(fixture, on, self.name))

    def keep_lit(self, light: int | None) -> None:
        """Switch this light on, and the one that the person had on before off."""
        if light != self.light:
            for fixture, state in ((light, True), (self.light, False)):
                if fixture is not None:
                    self.act(self.requests, Switch(fixture, state, self.name))
            self.light = light

    # Running the script

    def _take_steps(self) -> None:
        """Take steps until one takes time."""
        frames, now = self.frames, self.now
        if now - self.counted_from >= SECOND:
            self.counted_from, self.steps_before = now, self.steps_taken
        while frames and self.wake is None and not self._is_blocked():
            frame = frames[-1]
            self.steps_taken += 1
            if self.steps_taken - self.steps_before > limits.STEPS_A_SECOND:
                raise self._stalled()
            if frame.index < len(frame.block.steps):
                frame.index += 1
                frame.block.steps[frame.index - 1].start(self)
            elif frame.owner is not None and frame.owner.again(self, frame):
                frame.index = 0
            else:
                frames.pop()
        if not frames and self.ended is None:
            self.ended = now
            self.say(self.finished, self.name)

    def _is_blocked(self) -> bool:
        return self.queueing or self.asking

    def _stalled(self) -> RunError:
        named = [frame for frame in self.frames if frame.block.label]
        loops = [frame for frame in named if isinstance(frame.owner, Repeat | During)]
        label = (loops or named)[-1].block.label if named else "The routine"
        return RunError(
            f"{label} goes round and round for {self.name} with no time passing, at "
            f"{self.calendar.local(self.now):%Y-%m-%d %X}. Put a wait in it."
        )

    def _arrive(self) -> None:
        """Finish a walk. A blocked one is tried again, but an errand first asks where to go."""
        barred, legs = self.body.is_cut_off(), self.body.arrive()
        if not (barred and any(isinstance(frame.owner, Approach) for frame in self.frames[-2:])):
            self._keep_for_later(legs)

    def _keep_for_later(self, legs: Legs) -> None:
        if len(legs):
            frame = self.frames[-1]
            if frame.owner is not None or frame.index < len(frame.block.steps):
                frame = self.enter(frame.block)
            # A frame that is done is used again, or one long wait would pile them up.
            frame.block, frame.index = StepBlock(frame.block.label, [WalkPlan(legs, False)]), 0

    # Interruptions

    def _learn(self, key: Key, value: object) -> None:
        if key in self.knowledge.facts:
            before = self.knowledge.latest(key)
            self.knowledge.learn(key, value, self.now)
            for trigger, _ in self.person.handlers:
                about_it = not isinstance(trigger, str) and trigger.key == key
                if about_it and trigger.holds(value) and not trigger.holds(before):  # type: ignore[union-attr]
                    self._queue_handlers(trigger, str(key[1]) if key[0] == "sensor" else None)

    def _queue_handlers(self, trigger: object, caller: str | None) -> None:
        """Queue the trigger's handlers. Each waits once, or once per caller if it goes to them."""
        caller = caller if self.person.needs.caller else None
        for own, block in self.person.handlers:
            new = all((each.block, each.caller) != (block, caller) for each in self.interruptions)
            if own == trigger and new and self.present:
                # A microsecond later, so that the order of steps within this instant cannot matter.
                self.interruptions.append(_Interruption(self.now + 1, block, caller))

    def _get_up(self, helper: str) -> None:
        """End the waits of a fall, since someone has come to help."""
        for depth, frame in enumerate(self.frames):
            if isinstance(frame.owner, Labelled) and frame.owner.name == "fall":
                if frame.span.cut_off <= self.now:
                    return  # someone else has just helped
                self.say(self.notices, Notice(HELPED_UP, self.name, helper))
                self._cut_short()
                for inner in self.frames[depth:]:
                    inner.span = Span(self.now, inner.span.length, self.now)
                return

    def _next_interruption(self) -> int:
        """When the person is next to be interrupted, if nothing changes."""
        if not self.interruptions and self.anomaly_schedule.next_interruption > (
            self.wake or FOREVER - 1
        ):
            return FOREVER
        busy = self.wake is not None and not len(self.body.arrivals)  # and cannot be cut short
        if (
            busy
            or self._is_blocked()
            or not self.present
            or self.left_by is not None
            or (self.frames and self.frames[-1].shielded)
        ):
            return FOREVER
        return min(
            [
                *(interruption.time for interruption in self.interruptions),
                *map(self._anomaly_due, self.person.anomaly_blocks),
            ]
        )

    def _anomaly_due(self, kind: str) -> int:
        due = self.anomaly_schedule.next_of(kind)
        return due if kind == "fall" else min(max(due, self.asleep_since + HOUR), FOREVER)

    def _cut_short(self) -> None:
        if len(self.body.arrivals):
            self.wake, legs = self.body.cut_short(self.now)
            self._keep_for_later(legs)
            if self.left_by is None:
                self.say(self.movement, Movement(self.body.segments))

    def _be_displaced(self) -> None:
        now, (_, tile) = self.now, self.displacements.pop(0)
        self.displaced_at = self.displacements[0].time if self.displacements else FOREVER
        self._cut_short()
        inside = self.present and self.left_by is None
        self.wake = self.body.displace(now, now if self.wake is None else self.wake, tile, inside)
        self.say(self.movement, Movement(self.body.segments))
        self.present, self.left_by = tile != OUTSIDE, None
        if not self.present:
            self._give_up_everything()

    def _give_up_everything(self) -> None:
        if self.queueing:
            self.mark("activities", "queue", False)
        for frame in reversed(self.frames):
            if isinstance(frame.owner, Labelled):
                self.mark(frame.owner.table, frame.owner.name, False)
        self.frames, self.interruptions, self.queueing, self.asking = [], [], False, False
        self.say(self.requests, Departure(self.name))
        self.say(self.errands, Put(self.name, None))

    def _interrupt(self) -> None:
        now, span = self.now, _OPEN_ENDED
        start = now if self.wake is None else self.wake
        if kind := next(
            (k for k in self.person.anomaly_blocks if self._anomaly_due(k) <= now), None
        ):
            length, block = self.anomaly_schedule.take(kind, now), self.person.anomaly_blocks[kind]
            span = Span(start + length, length, FOREVER)
        else:
            self.interruptions.remove(
                first := min(self.interruptions, key=lambda interruption: interruption.time)
            )
            _, block, self.caller = first
        frame = self.enter(StepBlock(block.label, [block, KeepLit(self.light)]))
        frame.span, frame.shielded = span, True
