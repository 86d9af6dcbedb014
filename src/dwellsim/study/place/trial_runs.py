"""Runs scenarios in memory, for those who want only some of their rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from dwellsim.core.errors import RunError
from dwellsim.core.interrupts import deferring_signals
from dwellsim.devs import Simulator, StallError
from dwellsim.messages.rows import Rows
from dwellsim.scenario import Scenario, World

_STRETCHES = 20


class TrialObserver(Protocol):
    def begin(self, world: World, simulator: Simulator) -> None: ...

    def take(self, rows: Rows) -> None: ...


@dataclass(frozen=True)
class TrialRuns:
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
        """Returns the time at which it ended."""
        world = World(scenario, seed)
        simulator, ends = Simulator(world), [self.length]
        awaited = [each for each in world.residents if each.person.comes_to_an_end]

        def end(now: int, _: object) -> None:
            ends.append(now)
            simulator.pause()

        def end_if_last(now: int, person: object) -> None:
            awaited.pop()
            if not awaited:
                end(now, person)

        def take(rows: Rows) -> None:
            for observer in observers:
                observer.take(rows)

        simulator.writer = take
        simulator.listen(world.ended, end)
        if self.ends_with_scripts:
            simulator.listen(world.finished, end_if_last)
        for observer in observers:
            observer.begin(world, simulator)
        with deferring_signals(simulator.pause) as signals:
            for stretch in range(1, _STRETCHES + 1):
                if len(ends) == 1 and not signals:
                    try:
                        simulator.run(self.length * stretch // _STRETCHES)
                    except StallError as error:
                        raise RunError(str(error)) from None
                self.on_step(1 / _STRETCHES)
        if signals:
            raise KeyboardInterrupt
        world.finish(min(ends))
        return min(ends)
