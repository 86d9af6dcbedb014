"""A person as an atomic model: takes in messages, and decides what interrupts their script."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import HOUR, MINUTE
from dwellsim.messages.fixtures import Departure
from dwellsim.messages.home import HELPED_UP, Notice
from dwellsim.messages.movement import Movement
from dwellsim.people.agenda import FIRM
from dwellsim.people.blocks import Actor, Step, StepBlock
from dwellsim.people.conditions import Key
from dwellsim.people.door_queues import HoldUp
from dwellsim.people.hazard_monitor import OpenWays
from dwellsim.people.item_tracker import Help, Put
from dwellsim.people.joint import Invitation
from dwellsim.people.script_runner import OPEN_ENDED, Interruption, ScriptRunner
from dwellsim.people.seats import SeatGrant, SeatRelease, SeatsHeld, SeatsShared
from dwellsim.people.steps import InFull, Labelled, UseFixture
from dwellsim.people.walking import Span
from dwellsim.space.tiles import OUTSIDE

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs

_STILL_NEWS = 15 * MINUTE


@dataclass(eq=False)
class _Resume(Step):
    """Takes up again what the person had before an interruption."""

    light: int | None
    seat: int | None
    gives_way: int
    #: The fixture that they were queueing for, if any.
    awaited: int | None

    def start(self, who: Actor) -> None:
        who.resume_labels()
        who.keep_lit(self.light)
        who.take_seat(self.seat)
        if who.agenda:
            who.agenda.resume(self.gives_way, who.now)
        if self.awaited is not None:
            who.claim(self.awaited, True)


class Resident(ScriptRunner):
    """The model of one person who runs a script.

    It wakes only where the script decides or does something, or for an interruption. The gotos and
    waits in between go out as one Movement.
    """

    # The atomic model

    def time_advance(self) -> int | None:
        if self.outbox:
            return 0
        due = min(
            self._next_interruption(),
            FOREVER if self.wake is None else self.wake,
            self.displaced_at,
            self.reports_day_at,
            self.door_habits.next_change,
        )
        if due == FOREVER:
            return None
        now = self.now
        return due - now if due > now else 0

    def output(self) -> "Outputs":
        # Taking steps here, and not in `internal`, makes a waking one kernel step in place of two.
        if not self.outbox:
            self._go_on()
        return self.outbox

    def internal(self) -> None:
        self.outbox = []

    def _go_on(self) -> None:
        now = self.now
        while self.door_habits.next_change <= now:
            self.say(self.requests, self.door_habits.take_change())
        if self.reports_day_at <= now:
            self._report_day()
        if self.wake == now:
            self.wake = None
            self._arrive()
        while self.displaced_at <= now:
            self._be_displaced()
        if self.wake is None and (self.present or not self.frames):
            self._take_steps()
        # Only now, so that an interruption never falls between two activities.
        if self._next_interruption() <= now and self._does_not_put_off_a_fall():
            self._cut_short()
            self._interrupt()
            if self.wake is None:
                self._take_steps()

    def external(self, elapsed: int, bag: "Bag") -> None:
        now = self.now
        if self.granted in bag and self.awaited is not None:
            self.awaited, self.wake = None, max(now, self.body.stopped)
            self.mark("activities", "queue", False)
        for answer in bag.get(self.answers, ()):
            if isinstance(answer, Invitation):
                assert self.agenda is not None
                self.agenda.hear(self, answer)
            elif isinstance(answer, SeatsShared):
                self.shared_seats = answer.fixtures
                self.say(self.seat_requests, SeatsHeld(self.name, self._places_held()))
            elif not self.present:
                continue
            elif isinstance(answer, Help):
                self._get_up(answer.person)
            elif isinstance(answer, HoldUp):
                self._be_held_up(answer)
            elif isinstance(answer, SeatGrant):
                self.asking, self.wake = False, max(now, self.body.stopped)
                self.offered_place = answer.place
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
            self.interruptions = [
                each for each in self.interruptions if each.lapses >= now or self.left_by is None
            ]
            if to == self.name or (to is None and sender != self.name):
                self._queue_handlers(
                    text, cause or sender, to is None and cause is None and sender is not None
                )
        if self.grids in bag:
            self._follow_ways(bag[self.grids][-1])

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

    def _places_held(self) -> list[int]:
        """Their place on the furniture, and those that they keep during an interruption."""
        ahead = (step for frame in self.frames for step in frame.block.steps[frame.index :])
        places = [self.seat, *(step.seat for step in ahead if isinstance(step, _Resume))]
        return [place for place in places if place is not None]

    def _report_day(self) -> None:
        assert self.agenda is not None
        self.say(self.days, self.agenda.day_plan.today(self.now).report)
        self.reports_day_at = self.agenda.day_plan.tomorrow_begins()

    def _follow_ways(self, ways: OpenWays) -> None:
        if self.body.follow_ways(*ways, self.now):
            self._cut_short()

    # Interruptions

    def _learn(self, key: Key, value: object) -> None:
        if key in self.knowledge.facts:
            before = self.knowledge.latest(key)
            self.knowledge.learn(key, value, self.now)
            for trigger, _ in self.person.handlers:
                about_it = not isinstance(trigger, str) and trigger.key == key
                if about_it and trigger.holds(value) and not trigger.holds(before):  # type: ignore[union-attr]
                    self._queue_handlers(trigger, str(key[1]) if key[0] == "sensor" else None)

    def _queue_handlers(
        self, trigger: object, caller: str | None, is_called_out: bool = False
    ) -> None:
        """Queue the trigger's handlers. Each waits once, or once per caller if it goes to them.

        What another person has called out to everyone soon lapses for someone who is out.
        """
        lapses = self.now + _STILL_NEWS if is_called_out and self.left_by is not None else FOREVER
        caller = caller if self.person.needs.caller else None
        for own, block in self.person.handlers:
            new = all((each.block, each.caller) != (block, caller) for each in self.interruptions)
            if own == trigger and new and self.present:
                # A microsecond later, so that the order of steps within this instant cannot matter.
                self.interruptions.append(Interruption(self.now + 1, block, caller, lapses))

    def _get_up(self, helper: str) -> None:
        """End the waits of a fall, since someone has come to help."""
        for depth, frame in enumerate(self.frames):
            if isinstance(frame.owner, Labelled) and frame.owner.name == "fall":
                if frame.span.cut_off <= self.now:
                    return  # someone else has just helped
                self.say(self.notices, Notice(HELPED_UP, self.name, helper))
                self._cut_short()
                self.end_waits(depth)
                return

    def _next_interruption(self) -> int:
        """When the person is next to be interrupted, if nothing changes."""
        by_routine = self.agenda.next_interruption(self) if self.agenda else FOREVER
        soonest = min(by_routine, self.anomaly_schedule.next_interruption)
        if not self.interruptions and soonest > (self.wake or FOREVER - 1):
            return FOREVER
        busy = self.wake is not None and self.body.last_arrival is None  # and cannot be cut short
        if busy or self.asking or not self.present or self.is_shielded():
            return FOREVER
        if self.awaited is not None:  # someone with a routine leaves a queue for a handler
            return min((each.time for each in self.interruptions if self.agenda), default=FOREVER)
        if any(isinstance(frame.owner, (InFull, UseFixture)) for frame in self.frames):
            by_routine = FOREVER
        if self.left_by is not None:
            return by_routine
        return min(
            [
                by_routine,
                *(interruption.time for interruption in self.interruptions),
                *map(self._anomaly_due, self.person.anomaly_blocks),
            ]
        )

    def _does_not_put_off_a_fall(self) -> bool:
        """Put off a random fall that is due during sleep or an outing. False if no more is due."""
        if self.anomaly_schedule.next_of("fall") > self.now:
            return True
        due_by = self.now if self.is_asleep() else self.came_in_at - 1
        self.anomaly_schedule.put_off_falls(self.now, due_by)
        return self._next_interruption() <= self.now

    def _anomaly_due(self, kind: str) -> int:
        due = self.anomaly_schedule.next_of(kind)
        return due if kind == "fall" else min(max(due, self.asleep_since + HOUR), FOREVER)

    def _be_displaced(self) -> None:
        now, (_, tile) = self.now, self.displacements.pop(0)
        self.displaced_at = self.displacements[0].time if self.displacements else FOREVER
        self._cut_short()
        self._announce([])
        self.take_seat(None)
        inside = self.present and self.left_by is None
        self.wake = self.body.displace(now, now if self.wake is None else self.wake, tile, inside)
        self.say(self.movement, Movement(self.body.segments))
        self.present, self.left_by = tile != OUTSIDE, None
        if not self.present:
            self._give_up_everything()

    def _give_up_everything(self) -> None:
        for name, _ in self.labels[::-1]:
            self.mark("activities", name, False)
        for frame in reversed(self.frames):
            if isinstance(frame.owner, Labelled) and frame.owner.table == "incidents":
                self.mark("incidents", frame.owner.name, False)
        self.reports_day_at = FOREVER
        self.say(self.seat_requests, SeatRelease(self.name, None))
        self.frames, self.interruptions, self.awaited, self.asking = [], [], None, False
        self.say(self.requests, Departure(self.name))
        self.say(self.errands, Put(self.name, None))

    def _interrupt(self) -> None:
        now, span, agenda = self.now, OPEN_ENDED, self.agenda
        start, is_inside = now if self.wake is None else self.wake, self.left_by is None
        anomalies = (kind for kind in self.person.anomaly_blocks if self._anomaly_due(kind) <= now)
        first = min(self.interruptions, key=lambda each: each.time, default=None)
        shielded, apart = True, agenda is not None
        step: Step
        if (awaited := self.awaited) is not None:
            self.claim(awaited, False)
            self.mark("activities", "queue", False)
        if is_inside and awaited is None and (kind := next(anomalies, None)):
            length, step = self.anomaly_schedule.take(kind, now), self.person.anomaly_blocks[kind]
            span, apart = Span(start + length, length, FOREVER), False
        elif is_inside and first and first.time <= now:
            self.interruptions.remove(first)
            step, self.caller = first.block, first.caller
        elif agenda and (found := agenda.interruption(self)):
            step, end = found
            span, shielded = Span(end, end - now, FOREVER), False
        else:
            return
        resume = _Resume(self.light, self.seat, agenda.gives_way if agenda else FIRM, awaited)
        frame = self.enter(StepBlock(getattr(step, "label", ""), [step, resume]))
        frame.span, frame.shielded, frame.apart = span, shielded, apart
        self.seat = None  # it stays theirs meanwhile
        if agenda:
            agenda.gives_way = FIRM
