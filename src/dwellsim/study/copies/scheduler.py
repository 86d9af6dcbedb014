"""Takes many homes through simulated time together, in one thread."""

import math
import signal
import time
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import cycle

from dwellsim.core.specs.durations import rough_duration
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.live.connections import BrokerConnections
from dwellsim.study.copies.home_loop import HomeLoop
from dwellsim.study.copies.meter import LoadFigures, LoadMeter
from dwellsim.study.findings import OnProgress

#: No turn covers more simulated time than this, so no home gets further ahead of another.
_LONGEST_TURN = MINUTE
#: The longest that a command waits while the homes have nothing to do.
_NAP_S = 0.002
_UPKEEP_S = 0.2
#: One home's rows are written at a time, this far apart; but no home's more often than the second.
_STORE_EVERY_S, _STORE_HOME_EVERY_S = 0.5, 2.0


class HomeScheduler:
    """The clock of many homes. It gives the next turn to the home whose next event is earliest.

    A home with nothing to do costs nothing. With no `speed`, they go as fast as they can.
    """

    def __init__(
        self,
        homes: Sequence[HomeLoop],
        connections: BrokerConnections,
        speed: float | None,
        signals: list[signal.Signals],
    ) -> None:
        self.homes = {home.number: home for home in homes}
        self.connections, self.speed, self.signals = connections, speed, signals
        self.meter = LoadMeter()
        #: The simulated time that all homes have reached.
        self.now = 0
        self._turns: list[tuple[int, int]] = []
        self._current: HomeLoop | None = None
        self._began = self._ended = time.monotonic()
        self._cpu_s, self._late_s = 0.0, 0.0

    def pause(self) -> None:
        """End the current turn soon."""
        if self._current:
            self._current.live.pause()

    def take_first_instants(self) -> None:
        """Each home plans its day in its first instant, which is too slow to do on the clock."""
        first = next(iter(self.homes.values()))
        for home in self.homes.values():
            home.book_command = self._book_command
            if home is not first and home.bridge.lockstep and first.bridge.lockstep:
                home.bridge.lockstep.follow(first.bridge.lockstep)
            if not self.signals:
                self._give_turn(home, 1)

    def run(self, show: OnProgress) -> None:
        """Go on until all homes have ended, or a signal has come."""
        turns, in_turn = self._turns, cycle(self.homes.values())
        store_every_s = max(_STORE_EVERY_S, _STORE_HOME_EVERY_S / len(self.homes))
        self._began, cpu_began = time.monotonic(), time.process_time()
        upkeep_at, store_at = self._began, self._began + store_every_s
        try:
            while turns and not self.signals:
                if (wall := time.monotonic()) >= upkeep_at:
                    self._keep_up(show)
                    upkeep_at = time.monotonic() + _UPKEEP_S
                elif wall >= store_at:
                    (home := next(in_turn)).store()
                    if home.failure:
                        self._sign_off(home)
                    store_at = time.monotonic() + store_every_s
                else:
                    self._next_turn(wall - self._began)
        finally:
            self._ended, self._cpu_s = time.monotonic(), time.process_time() - cpu_began

    def figures(self, start_s: float) -> LoadFigures:
        reached = max(self.now, *(home.live.reached for home in self.homes.values()))
        return self.meter.figures(start_s, self._ended - self._began, self._cpu_s, reached / SECOND)

    def _next_turn(self, elapsed_s: float) -> None:
        """Give the next turn if it is due, or else wait a little."""
        due, number = self._turns[0]
        home, speed = self.homes[number], self.speed
        if home.due != due:  # a command has brought its turn forward
            heappop(self._turns)
            return
        paced = math.inf if speed is None else elapsed_s * speed * SECOND
        self.now = max(self.now, int(min(due, paced)))
        if speed and paced < due:
            time.sleep(min(_NAP_S, (due - paced) / SECOND / speed))
            self.connections.pump()
            return
        heappop(self._turns)
        # What it knows only as rows may have happened at any time since its last turn.
        oldest = home.live.now if home.sends_rows else due
        # A program in lock-step gets the steps of all homes in order of time.
        goal = due if home.bridge.lockstep else int(min(paced, due + _LONGEST_TURN))
        if sent := self._give_turn(home, max(due + 1, goal)):
            elapsed_s = time.monotonic() - self._began
            self._late_s = elapsed_s - oldest / SECOND / speed if speed else 0
            self.meter.add(sent, elapsed_s, self._late_s if speed else None)

    def _give_turn(self, home: HomeLoop, goal: int) -> int:
        """Returns how many messages the home sent."""
        self._current, before = home, self.connections.sent
        home.take_turn(goal)
        self._current, sent = None, self.connections.sent - before
        if home.failure or home.live.ended:
            self._sign_off(home)
        elif home.sends_rows:
            tick = _LONGEST_TURN if self.speed is None else int(_UPKEEP_S * self.speed * SECOND) + 1
            tick = SECOND if home.bridge.lockstep else tick
            self._book(home, min(home.next_event(), home.live.now + tick))
        else:
            self._book(home, home.next_event())
        return sent

    def _sign_off(self, home: HomeLoop) -> None:
        if home.failure and home.is_online:
            self.connections.notify(f"Home {home.number} has failed: {home.failure}")
        home.sign_off()

    def _book(self, home: HomeLoop, due: int) -> None:
        home.due = due
        heappush(self._turns, (due, home.number))

    def _book_command(self, home: HomeLoop) -> int:
        at = max(self.now, home.live.now)
        if home.due is not None and at < home.due:
            self._book(home, at)
        return at

    def _keep_up(self, show: OnProgress) -> None:
        self.connections.pump()
        for home in self.homes.values():
            home.serve()
        first = next(iter(self.homes.values())).live
        rate = self.meter.messages / max(time.monotonic() - self._began, _UPKEEP_S)
        words = f"{rough_duration(self.now / SECOND)} simulated, {rate:,.0f} messages a second"
        late = f", {self._late_s:,.1f} s late" if self._late_s >= 1 else ""
        show(min(self.now / first.length, 1) if first.length else None, words + late)
