"""The clock of a run in lock-step: it sends each step, and waits for the answers."""

import re
import time
from collections.abc import Callable
from typing import Any

from dwellsim.core.errors import SimulatorError, counted, quoted, some
from dwellsim.core.options import Option, spelled
from dwellsim.core.units import SECOND
from dwellsim.devs import Clock
from dwellsim.engine.live_run import LiveRun
from dwellsim.live.embedded.barrier import ReadBarrier
from dwellsim.live.lockstep.padding import PADDING, StepPadding
from dwellsim.live.lockstep.protocol import answer_topic, clock_topic, step_payload
from dwellsim.live.lockstep.roster import FIRST_STEP, ProgramRoster
from dwellsim.live.row_feed import RowFeed
from dwellsim.live.session import BrokerSession
from dwellsim.messages.mqtt import Publish

_REPEAT_FIRST_S = 0.25
#: After the first answer, other programs get this long, unless their number is given.
_OTHERS_S = 0.3
#: How long the embedded broker's subscribers must stand before a run starts with no answer. Those
#: that get the steps through a wildcard are more often observers than programs.
_UNAWARE_S, _UNAWARE_WITH_WILDCARD_S = 1.0, 5.0
#: What is known only as rows is published at whole multiples of this simulated time.
_ROWS_EVERY = SECOND
#: A first padded step that is not answered in this time is sent again without the padding.
_PADDED_TRIAL_S = 2.0
_SET = re.compile(r"/[sg]et(/.*)?$")


class LockstepClock(Clock):
    """A clock that, after each instant with messages, stands until all programs have answered.

    Commands are held during a step. They then enter the simulation together, in order of device,
    one microsecond after the step's time.
    """

    live: LiveRun

    def __init__(
        self,
        session: BrokerSession,
        feed: RowFeed,
        programs: int | None,
        timeout_s: float,
        topic: str | None = None,
    ) -> None:
        self.session, self.feed, self.timeout_s = session, feed, timeout_s
        self.publisher, self.connections = session.publisher, session.connections
        self.topic = topic or clock_topic(self.publisher.topics.scenario)
        self.answers = answer_topic(self.topic)
        self.roster = ProgramRoster(programs, self.publisher.payloads.calendar)
        #: Is called often during a step, and may raise an error to end the wait.
        self.while_waiting: Callable[[], object] = lambda: None
        #: The time of the step that is due or open, if there is one.
        self._step_time: int | None = 0
        self._held: list[Publish] = []
        self._rows_at = 0
        self._between_steps = 0
        self.padding = StepPadding(self.connections, self.answers)
        self._stopped = self._follows = False
        #: The last step that all clients of the embedded broker have read.
        self._read_step = 0
        self._barrier: ReadBarrier | None = None
        main, session.awaits_answers = self.publisher.main, True
        main.subscription_qos = 0  # so that a broker lets no answer overtake a command
        if broker := self.connections.embedded:
            self._barrier = broker.add_barrier(main.name, self.topic, self.answers)
            self._barrier.answering = self.roster.clients
        else:
            main.filters.append(self.answers)

    def attach(self, live: LiveRun) -> None:
        self.live, live.simulator.clock, self.feed.is_held = live, self, True

    def follow(self, first: "LockstepClock") -> None:
        """Wait for as many programs as answered another home's first step, and for no more."""
        self.roster.expected, self._follows = max(len(first.roster), 1), True

    def note_sending(self) -> None:
        """Call this before each message of the run."""
        if self._step_time is None:
            self._step_time = self.live.now
        if self.publisher.sensor_clients:  # a broker keeps the order only within one connection
            self.connections.drain()

    def receive(self, topic: str, payload: bytes, retained: bool) -> bool:
        """Note a message that belongs to lock-step. Returns whether it was one."""
        if self._barrier and topic == self._barrier.read_topic:
            self._read_step = int(payload)
        elif self._barrier and topic == self._barrier.answer_topic:
            self.roster.take(payload, self._barrier.answered_by.popleft())
        elif topic == self.answers and not (retained or self._barrier):
            self.roster.take(payload)
        else:  # a command that an earlier run's program left behind would change this run
            return topic in (self.topic, self.answers) or bool(retained and _SET.search(topic))
        return True

    def inject(self, message: Publish) -> None:
        if self._step_time is None:
            self._between_steps += 1
            self.live.send(message)
        else:
            self._held.append(message)

    def wait(self, now: int, until: int, called: Callable[[], bool]) -> int:
        self.session.between_instants()
        while not self._take_due_step():
            wake = self.roster.next_wake()
            rows_at = self._rows_at if self.feed.has_sources() else None
            goal = min(each for each in (until, wake, rows_at) if each is not None)
            now = self.session.wait(now, max(goal, now), called)
            if rows_at is not None and rows_at <= now:
                self._publish_rows(now)
            elif wake is not None and wake <= now < until:  # what happens at `until` comes first
                self._step_time = wake
            else:
                break
            if called():
                break
        return now

    def finish(self) -> None:
        """Take the step of the last instant, if that is still due."""
        self.feed.send_now()
        self._take_due_step()
        self._stopped = True

    def summary(self) -> dict[str, Any]:
        return {"steps": self.roster.step, "programs": len(self.roster)}

    def notes(self) -> list[str]:
        """Sentences for the run's summary."""
        notes = self.roster.notes()
        if self._between_steps:
            notes.append(
                f"{counted(self._between_steps, 'message')} came between steps, so another run "
                "may differ. A program should publish only before it answers a step."
            )
        return notes + self.padding.notes()

    def _publish_rows(self, now: int) -> None:
        self._rows_at = (now // _ROWS_EVERY + 1) * _ROWS_EVERY
        self.live.simulator.now = now  # as it will be once `wait` returns
        self.live.simulator.catch_up()
        self.feed.reached(now)
        self.feed.send_now()

    def _take_due_step(self) -> bool:
        """Returns whether commands have entered the simulation."""
        if self._step_time is None or self._stopped:
            return False
        at, began = self._step_time, time.monotonic()
        self.roster.open_step(at)
        if self.padding.state == "on trial":
            self._try_padded_step()
        else:
            self._send_step(is_padded=self.padding.state == "on")
        if self.roster.step == FIRST_STEP:
            self._wait_for_programs()
        self._serve_until(self._is_complete, self._why_incomplete)
        may_pad = not self.connections.rate.is_paced()
        self.padding.count_step(time.monotonic() - began, may_pad)
        self.connections.rate.note_all_read()
        held, self._held, self._step_time = self._held, [], None
        for message in sorted(held, key=lambda each: _SET.sub("", each.topic)):
            self.live.send(message, at + 1 if at >= self.live.now else None)
        return bool(held)

    def _send_step(self, is_padded: bool = False) -> None:
        text = step_payload(self.roster.step, self.roster.calendar.local(self.roster.time))
        if self.publisher.sensor_clients:
            self.connections.drain()
        main, qos = self.publisher.main, self.publisher.spec.qos
        self.connections.publish(main, self.topic, text + PADDING * is_padded, qos, False)

    def _try_padded_step(self) -> None:
        """A program with a small buffer drops a padded step, and then gets a plain one."""
        self._send_step(is_padded=True)
        enough = time.monotonic() + min(_PADDED_TRIAL_S, self.timeout_s / 2)
        self._serve_until(
            lambda: self.roster.is_answered() or time.monotonic() > enough, self._why_incomplete
        )
        self.padding.state = "on" if self.roster.is_answered() else "no use"
        if self.padding.state != "on":
            self.roster.repeat_step()
            self._send_step()

    def _wait_for_programs(self) -> None:
        """Repeat the first step until the programs are there."""
        roster, barrier = self.roster, self._barrier
        if not self._follows:
            self.connections.notify(f"Waiting for a program to answer on {self.answers}")
        sent_at = changed_at = time.monotonic()
        present = 0

        def are_there() -> bool:
            nonlocal sent_at, changed_at, present
            now, unaware = time.monotonic(), barrier.unaware() if barrier else {}
            if present != len(roster) + len(unaware):
                present, changed_at = len(roster) + len(unaware), now
            if len(roster) >= (roster.expected or 1):
                if roster.is_answered():
                    return bool(roster.expected) or now - changed_at > _OTHERS_S
            elif present >= (roster.expected or 1):
                wait_s = _UNAWARE_WITH_WILDCARD_S if all(unaware.values()) else _UNAWARE_S
                if now - changed_at > min(wait_s, self.timeout_s / 2):
                    return True
            if now - sent_at > _REPEAT_FIRST_S:
                sent_at = now
                roster.repeat_step()
                self._send_step()
            return False

        self._serve_until(are_there, self._why_not_started)
        if barrier and not self._stopped:
            self.connections.drain()
            barrier.begin()
            if not roster:
                self.connections.note(
                    "No program answers the steps, so the run waits until each subscriber has "
                    "read them. Real-time timers in a program are not waited for."
                )

    def _is_complete(self) -> bool:
        if self._barrier and (self._read_step < self.roster.step or self._has_lost_programs()):
            return False
        return self.roster.is_answered()

    def _has_lost_programs(self) -> bool:
        """Whether programs that never answered, and were waited for all the same, have left."""
        assert self._barrier is not None
        missing = (self.roster.expected or 1) - len(self.roster)
        return missing > 0 and len(self._barrier.unaware()) < missing

    def _serve_until(self, ready: Callable[[], bool], why_not: Callable[[], str]) -> None:
        connections, deadline = self.connections, time.monotonic() + self.timeout_s
        while not (self._stopped or ready()):
            self.publisher.main.acknowledge_at_once()
            connections.pump(0.02)
            self.session.on_served()
            self.while_waiting()
            self._stopped = connections.stopping()
            if time.monotonic() > deadline and not ready():
                self._stopped = True
                if not self.publisher.main.up:
                    raise connections.failure(f"it went away during step {self.roster.step:,}")
                advice = f"(To wait longer, raise {Option.LOCKSTEP_TIMEOUT_S}.)"
                raise SimulatorError(spelled(f"{why_not()} {advice}"))

    def _why_not_started(self) -> str:
        found, expected = len(self.roster), self.roster.expected or 1
        who = f"Only {found} of {expected} programs" if found else "No program"
        return (
            f"{who} answered step {FIRST_STEP} within {self.timeout_s:g} s. A program must "
            f"subscribe to {self.topic}, and publish each payload from it on {self.answers}."
        )

    def _why_incomplete(self) -> str:
        roster, barrier = self.roster, self._barrier
        silent = roster.silent()
        if barrier and not silent:
            silent = [f"the client {quoted(name)}" for name in barrier.missing()]
        when = f"{roster.calendar.local(roster.time):%Y-%m-%d %X}"
        return (
            f"Step {roster.step:,}, at {when}, got no answer on {self.answers} within "
            f"{self.timeout_s:g} s from {some(silent) or 'a program'}."
        )
