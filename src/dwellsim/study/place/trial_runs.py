"""Runs a scenario in memory on several seeds, for observers that keep only some of its rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from dwellsim.core.interrupts import deferring_signals
from dwellsim.engine.live_run import LiveRun
from dwellsim.messages.rows import Rows
from dwellsim.scenario import Scenario, World

_STRETCHES = 20


class TrialObserver(Protocol):
    """An observer that follows a trial run: `begin` gets its world, and `take` each batch of its
    rows.
    """

    def begin(self, world: World) -> None: ...

    def take(self, rows: Rows) -> None: ...


@dataclass(frozen=True)
class TrialRuns:
    """The seeds and the length of a placement's runs."""

    #: The seeds that the search learns from, and those on which layouts are judged.
    known: list[int]
    fresh: list[int]
    #: The longest run, in microseconds.
    length: int
    #: Whether a run also ends with its last script.
    ends_with_scripts: bool
    #: Called with each further share of a run that is done.
    on_step: Callable[[float], object] = lambda share: None

    def run(self, scenario: Scenario, seed: int, *observers: TrialObserver) -> int:
        """Make one run, and return the time at which it ended."""
        live = LiveRun(scenario, seed, None if self.ends_with_scripts else self.length)
        for observer in observers:
            observer.begin(live.world)
            live.row_listeners.append(observer.take)
        with deferring_signals(live.pause) as signals:
            for stretch in range(1, _STRETCHES + 1):
                live.run_until(self.length * stretch // _STRETCHES, lambda: bool(signals))
                live.catch_up()
                self.on_step(1 / _STRETCHES)
        if signals:
            raise KeyboardInterrupt
        live.close()
        return live.reached
