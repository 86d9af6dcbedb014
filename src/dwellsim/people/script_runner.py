"""Takes the steps of a person's script, and announces each walk before it is made."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dwellsim.compiled.sampling import sample
from dwellsim.core import limits
from dwellsim.core.categories import Category, category_of
from dwellsim.core.distributions import FIXED, Distribution
from dwellsim.core.errors import RunError
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.devs import Atomic, Port, Stream
from dwellsim.messages.fixtures import FixtureClaim, LeftOn
from dwellsim.messages.home import IntervalMark, Switch
from dwellsim.messages.movement import Movement
from dwellsim.people.agenda import PersonAgenda
from dwellsim.people.anomalies import AnomalySchedule
from dwellsim.people.blocks import CallFrame, Label, Step, StepBlock
from dwellsim.people.body import Body
from dwellsim.people.conditions import Condition, Knowledge
from dwellsim.people.days import DayPlan
from dwellsim.people.door_habits import DoorHabits
from dwellsim.people.door_queues import HoldUp, PlannedPassages
from dwellsim.people.errands import Approach
from dwellsim.people.item_tracker import Found, Seek
from dwellsim.people.outer_doors import ComeHome
from dwellsim.people.person import Person, Surroundings
from dwellsim.people.seats import SeatRelease, SeatRequest
from dwellsim.people.steps import During, Repeat, WalkPlan
from dwellsim.people.traits import Traits
from dwellsim.people.walking import Gait, Legs, Span
from dwellsim.world.relocations import vanishing

OPEN_ENDED = Span(0, 0, FOREVER)


class Interruption(NamedTuple):
    """A block that is to interrupt the script, and the time from which it may."""

    time: int
    block: StepBlock
    caller: str | None = None
    lapses: int = FOREVER


class ScriptRunner(Atomic):
    """A person as their steps see them: the state, and all that a step can do.

    `Resident` adds the transitions and the interruptions.
    """

    way_in: Step = ComeHome()

    def __init__(
        self, person: Person, number: int, traits: Traits, around: Surroundings, seed: int
    ) -> None:
        super().__init__(person.name)
        self.movement, self.commands = self.output_port("movement"), self.output_port("commands")
        self.requests, self.marks = self.output_port("requests"), self.output_port("marks")
        self.notices, self.finished = self.output_port("notices"), self.output_port("finished")
        self.granted, self.heard = self.input_port("granted"), self.input_port("heard")
        self.readings, self.switches = self.input_port("readings"), self.input_port("switches")
        self.outdoors, self.grids = self.input_port("outdoors"), self.input_port("grids")
        self.errands, self.answers = self.output_port("errands"), self.input_port("answers")
        self.seat_requests, self.replies = self.output_port("seats"), self.output_port("replies")
        self.passages, self.days = self.output_port("passages"), self.output_port("days")

        plan, calendar = self.plan, self.calendar = around.plan, around.calendar
        self.person, self.traits, self.around = person, traits, around
        gait = Gait(number, traits.speed, around.path_noise, traits.speed_spread, traits.restless)
        walks = Stream(seed, self.name, "walks")
        self.body = Body(around.bottlenecks.ways, person.tiles, gait, person.start, walks)
        self.choices = Stream(seed, self.name, "choices")
        self.door_habits = DoorHabits(seed, self.name, traits, around.habit_doors)
        self.agenda: PersonAgenda | None = None
        self.reports_day_at = FOREVER
        if person.routines:
            day_plan = DayPlan(seed, self.name, person.routines, traits, calendar)
            self.agenda = PersonAgenda(day_plan, person.joint_parts, person.comes_when_called)
            self.reports_day_at = person.joins or 0
        self.anomaly_schedule = AnomalySchedule(person.anomalies, seed, self.name, calendar)
        self.knowledge = Knowledge(person.keys)
        self.frames = [CallFrame(person.main, None, OPEN_ENDED, False)]
        self.interruptions: list[Interruption] = []
        self.caller: str | None = None  # the person or sensor that set off the latest handler
        self.found: Found | None = None
        self.left_by = person.out_by  # the door, while they are out
        self.came_in_at, self.labels_doors = 0, person.labels_doors
        self.labels: list[Label] = []  # their activities, the outermost first
        self.paused: Sequence[Label] = ()
        self.shared_seats = around.shared_seats
        is_seated = person.joins is None and not plan.grid.free[person.start]
        self.seat = person.start if is_seated else None  # their tile on the furniture
        self.offered_place: int | None = None
        self.walk_serial, self.passes_until = 0, -1  # of the passages that they have announced
        self.light: int | None = None
        self.asleep_since = FOREVER
        self.acted_at = self.waited_for = -1
        self.stoves_on: set[int] = set()
        self.wake: int | None = 0  # None while they wait for a fixture, or have nothing to do
        self.awaited: int | None = None  # the fixture that they queue for
        self.asking = False  # the item tracker or for a seat, which is answered within the instant
        self.ended: int | None = None  # when the script ended
        self.steps_taken = self.steps_before = self.counted_from = 0
        self.outbox: list[tuple[Port, Any]] = [(self.movement, Movement(self.body.placed()))]
        self.displacements = list(person.displacements)
        self.displaced_at = self.displacements[0].time if self.displacements else FOREVER
        self.present = person.joins is None  # false until they join, and once they are removed
        if not self.present:
            self.outbox, self.wake = [], None
        elif self.left_by is not None:
            self.outbox = [
                (self.movement, Movement(vanishing(plan.frame, number, person.start, -1)))
            ]

    # What steps do to the person

    @property
    def span(self) -> Span:
        return self.frames[-1].span if self.frames else OPEN_ENDED

    def enter(self, block: StepBlock, owner: Step | None = None) -> CallFrame:
        """Start running a block. `owner` is asked at its end whether to run it again."""
        if self.frames:
            outer = self.frames[-1]
            frame = CallFrame(block, owner, outer.span, outer.shielded, 0, 0, outer.apart)
        else:
            frame = CallFrame(block, owner, OPEN_ENDED, False)
        self.frames.append(frame)
        return frame

    def is_asleep(self) -> bool:
        return self.asleep_since < FOREVER or any(
            (category or category_of(name)) == "sleep" for name, category in self.labels
        )

    def is_shielded(self) -> bool:
        """Whether they are in a handler or an anomaly, or passing an outer door."""
        return bool(self.frames) and self.frames[-1].shielded

    def is_unhurried(self) -> bool:
        """Whether they take their time at an outer door: by habit, and not in an alarm.

        A script that labels its own leaving, or a twin of a real home, has its own timing.
        """
        by_habit = self.traits.leaves_open > 0 and self.labels_doors
        return by_habit and self.agenda is not None and not self.is_shielded()

    def end_waits(self, depth: int) -> None:
        """End the time of the blocks from this depth on, so that they finish without waiting."""
        for frame in self.frames[depth:]:
            frame.span = Span(self.now, frame.span.length, self.now)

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

    def mark(self, table: str, name: str, starts: bool, category: Category | None = None) -> None:
        """Start or end an activity or an incident."""
        if name.casefold() == "sleep":
            self.asleep_since = self.now if starts else FOREVER
        if table == "activities" and starts:
            self.labels.append((name, category))
        elif table == "activities":
            self.labels.pop()
        self.say(self.marks, IntervalMark(table, self.name, name, self.now, starts, None, category))

    def resume_labels(self) -> None:
        paused, self.paused = self.paused, ()
        for name, category in paused:
            self.mark("activities", name, True, category)

    def set_out(self, legs: Legs) -> None:
        """Start these gotos and waits, and wake when the announced ones are over."""
        now, body = self.now, self.body
        passages = body.set_out(legs, now, self.span, self.left_by is not None)
        tile, end, stopped, _, _ = body.last_arrival
        if self.seat is not None and tile != self.seat:
            self.take_seat(None)
        if end == now:
            self._arrive()
            return
        self.wake = end
        if len(body.segments):
            if stopped > now:
                self._announce(passages)
            self.say(self.movement, Movement(body.segments))

    def rest_until(self, time: int) -> None:
        self.wake = time

    def cross(self, door: int, outwards: bool) -> None:
        """Go out or come in through an outer door."""
        self.left_by = door if outwards else None
        self.wake = self.body.cross(self.now, outwards)
        if not outwards:
            self.came_in_at = self.now
            self.interruptions = [each for each in self.interruptions if each.lapses >= self.now]
        self._announce([(self.now, door)])
        self.say(self.movement, Movement(self.body.segments))

    def claim(self, fixture: int, wanted: bool) -> None:
        """Queue for a fixture, or give it up."""
        self.awaited = fixture if wanted else None
        self.say(self.requests, FixtureClaim(fixture, wanted, self.name))
        if wanted:
            self.mark("activities", "queue", True)

    def ask(self, seek: Seek) -> None:
        """Ask the item tracker, and wait for its answer in `found`."""
        self.asking = True
        self.say(self.errands, seek)

    def ask_for_place(self, places: Sequence[int], share: bool) -> None:
        """Ask for one of these places, and wait for the answer in `offered_place`."""
        self.asking = True
        self.say(self.seat_requests, SeatRequest(self.name, places, share))

    def take_seat(self, tile: int | None) -> None:
        """Give up their place on the furniture, for one that they have been offered or for none."""
        if self.seat is not None and self.shared_seats:
            self.say(self.seat_requests, SeatRelease(self.name, self.seat))
        self.seat = tile

    def shut_doors(self) -> None:
        room = int(self.plan.layout.room_of[self.body.tile])
        doors = self.around.doors_by_room.get(room, ()) if self.left_by is None else ()
        for switch in self.door_habits.shut(doors):
            self.act(self.requests, switch)

    def switch(self, fixture: int, on: bool) -> None:
        may_forget = not on and fixture in self.stoves_on and not self.frames[-1].shielded
        self.stoves_on.discard(fixture)
        if on and fixture in self.person.stoves:
            self.stoves_on.add(fixture)
        if may_forget and (length := self.anomaly_schedule.take("stove_left_on", self.now)):
            self.say(self.requests, LeftOn(fixture, self.name, remembered=False))
            self.interruptions.append(Interruption(self.now + length, self.person.stoves[fixture]))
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
        """Take steps until one takes time, or waits for an answer."""
        frames, now = self.frames, self.now
        if now - self.counted_from >= SECOND:
            self.counted_from, self.steps_before = now, self.steps_taken
        taken, most = self.steps_taken, self.steps_before + limits.STEPS_A_SECOND
        while frames and self.wake is None and self.awaited is None and not self.asking:
            frame = frames[-1]
            taken += 1
            if taken > most:
                raise self._stalled()
            index, steps = frame.index, frame.block.steps
            if index < len(steps):
                frame.index = index + 1
                steps[index].start(self)
            elif frame.owner is not None and frame.owner.again(self, frame):
                frame.index = 0
            else:
                frames.pop()
        self.steps_taken = taken
        if not frames and self.ended is None:
            self.ended = now
            self.say(self.finished, self.name)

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
            frame.block, frame.index = StepBlock(frame.block.label, [WalkPlan(legs)]), 0

    # Doors and stairs

    def _announce(self, passages: list[tuple[int, int]]) -> None:
        """Tell of the times and bottlenecks of the moves that have just been planned."""
        if self.around.has_queues and (passages or self.passes_until > self.now):
            self.walk_serial += 1
            self.passes_until = passages[-1][0] if passages else -1
            self.say(self.passages, PlannedPassages(self.name, self.walk_serial, passages))
        if passages or self.door_habits.changes:
            self.door_habits.plan_walk(passages)

    def _be_held_up(self, hold_up: HoldUp) -> None:
        if hold_up.serial == self.walk_serial:
            assert self.wake is not None
            self.body.delay(hold_up.since, hold_up.delay)
            self.wake += hold_up.delay
            self.door_habits.delay(hold_up.since, hold_up.delay)
            self.passes_until += hold_up.delay
            segments = self.body.segments
            self.say(self.movement, Movement(segments.compress(segments["start"] >= self.now)))

    def _cut_short(self) -> None:
        if self.body.last_arrival is not None:
            self.wake, legs = self.body.cut_short(self.now)
            self._keep_for_later(legs)
            self._announce([])
            if self.left_by is None:
                self.say(self.movement, Movement(self.body.segments))
