"""One of many homes: its LiveRun and its link to the broker, moved on a turn at a time."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from dwellsim.core.errors import DwellsimError, RunError, SimulatorError
from dwellsim.core.plugins import place_of
from dwellsim.core.specs import LONGEST
from dwellsim.engine.live_run import LiveRun
from dwellsim.engine.loops import Listeners, RunLoop, has_rows_to_send
from dwellsim.live.bridge import BrokerBridge
from dwellsim.messages.mqtt import Publish


class HomeLoop(RunLoop):
    """A RunLoop that waits for no clock, since a HomeScheduler gives it its turns.

    Making one announces the home. An error stops this home alone, unless its cause is outside.
    """

    def __init__(
        self, number: int, live: LiveRun, bridge: BrokerBridge, signals: list[signal.Signals]
    ) -> None:
        #: Whether some of its messages come only from rows, which it has to be woken to make.
        self.sends_rows = has_rows_to_send(live.scenario)
        watchers = [bridge.watcher] if self.sends_rows else []
        super().__init__(live, Listeners(bridge, watchers, None, None), signals, None)
        self.number, self.bridge, self.connections = number, bridge, bridge.session.connections
        #: When its next turn is. None while it is having one, and after its last.
        self.due: int | None = None
        self.is_online = True
        #: Why it has failed, if it has.
        self.failure: str | None = None
        #: Is asked for the time of a command that comes between turns, and books a turn for it.
        self.book_command: Callable[[HomeLoop], int] | None = None
        self._inject, bridge.inject = bridge.inject, self._take_command

    def take_turn(self, goal: int) -> None:
        self.due = None
        with self._failing_alone():
            self.live.run_until(goal, lambda: bool(self.signals))
            if self.sends_rows:
                self.update_watchers()

    def next_event(self) -> int:
        live, lockstep = self.live, self.bridge.lockstep
        wake = lockstep.roster.next_wake() if lockstep else None
        times = live.simulator.next_time, wake, live.length, LONGEST
        return max(live.now, min(each for each in times if each is not None))

    def serve(self) -> None:
        """Send what is due at any simulated time, such as the states after a reconnection."""
        if self.is_online:
            self.bridge.publisher.send_pending()

    def sign_off(self) -> None:
        """Send its last messages. `store` writes its last rows."""
        if not self.is_online:
            return
        self.due, self.is_online = None, False
        if self.failure:
            self.bridge.session.finish()
            return
        with self._failing_alone():
            if self.sends_rows:
                self.live.catch_up()
            self.bridge.finish(self.live.reached)
            if self.sends_rows and self.live.ended:
                self.live.close()
                self.update_watchers()

    def store(self, stopped_by: str | None = None) -> None:
        """Write its rows so far. That completes its folder if it has ended."""
        live = self.live
        if live.failed or self.failure or live.closed:
            return
        with self._failing_alone(), live.noting_failure():
            if live.ended:
                live.close()
            elif stopped_by:
                live.abandon(stopped_by)
            else:
                live.flush()

    def _take_command(self, packet: Publish) -> None:
        if self.due is not None and self.book_command:
            self.live.send(packet, self.book_command(self))
        elif self.is_online:
            self._inject(packet)

    @contextmanager
    def _failing_alone(self) -> Iterator[None]:
        before = self.connections.last_failure
        try:
            yield
        except Exception as error:
            is_ours = isinstance(error, DwellsimError)
            cause = (
                str(error).partition("\nThe run so far")[0]
                if is_ours
                else f"{place_of(error)}{error!r}"
            )
            with suppress(Exception):  # its rows may have been held for minutes
                self.live.flush()
            self.recorder.note_failure(cause)
            if (broker_failure := self.connections.last_failure) and broker_failure is not before:
                raise broker_failure from None
            if SimulatorError in (type(error), type(error.__cause__)):  # a program in lock-step
                raise RunError(cause) from error
            self.failure = cause
