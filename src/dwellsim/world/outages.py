"""When radios go off and come on again."""

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from typing import Protocol

import numpy as np

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import Stream
from dwellsim.messages.radio import TOGGLE
from dwellsim.messages.records import Records
from dwellsim.messages.rows import Interval
from dwellsim.world.radio_specs import Outage

_OFF, _ON = -2, -1  # in place of an outage's number: damage, and the wait to be installed
_NO_TOGGLES = np.empty(0, TOGGLE)


class _HasOutages(Protocol):
    @property
    def outages(self) -> Sequence[Outage]: ...


class SwitchedRadio(Protocol):
    """A radio, as far as its outages need to know it."""

    @property
    def name(self) -> str: ...
    @property
    def spec(self) -> _HasOutages: ...
    @property
    def installed(self) -> int: ...


class Outages:
    """The schedule by which radios go off and on: outages, damage and late installation."""

    def __init__(self, radios: Sequence[SwitchedRadio], seed: int, calendar: Calendar) -> None:
        self.calendar = calendar
        self.outages = {
            (number, nth): (radio.name, outage, Stream(seed, radio.name, f"outage {nth}"))
            for number, radio in enumerate(radios)
            for nth, outage in enumerate(radio.spec.outages)
            if outage.lasts != 0
        }
        #: When each began that is going on.
        self.begun: dict[tuple[int, int], int] = {}
        #: (time, radio, outage) of the next start or end of each.
        self.edges = [
            (outage.first(calendar, stream.exponential), *key)
            for key, (_, outage, stream) in self.outages.items()
        ]
        for number, radio in enumerate(radios):
            if radio.installed:
                self.edges += [(0, number, _OFF), (radio.installed, number, _ON)]
        heapify(self.edges)

    def rate(self) -> float:
        """How many changes there are in a microsecond, on average."""
        return sum(2 / outage.every for _, outage, _ in self.outages.values() if outage.every)

    def damage(self, radio: int, now: int) -> None:
        heappush(self.edges, (now, radio, _OFF))

    def advance(self, until: int, ended: list[Interval]) -> Records:
        toggles = []
        while self.edges and self.edges[0][0] < until:
            time, radio, nth = heappop(self.edges)
            toggles.append((time, radio, -1 if nth == _ON or (radio, nth) in self.begun else 1))
            if nth in (_OFF, _ON):
                continue
            name, outage, stream = self.outages[radio, nth]
            if (radio, nth) in self.begun:
                ended.append(Interval(name, "outage", self.begun.pop((radio, nth)), time))
                due = outage.after(time, stream.exponential)
            else:
                self.begun[radio, nth], due = time, time + (outage.lasts or FOREVER)
            heappush(self.edges, (due, radio, nth))
        return np.array(toggles, TOGGLE) if toggles else _NO_TOGGLES

    def going_on(self, end: int) -> list[Interval]:
        return [Interval(self.outages[key][0], "outage", t, end) for key, t in self.begun.items()]

    def redraw(self, now: int) -> None:
        for place, (_, radio, nth) in enumerate(self.edges):
            if nth not in (_OFF, _ON) and (radio, nth) not in self.begun:
                _, outage, stream = self.outages[radio, nth]
                if outage.every:
                    self.edges[place] = (
                        outage.first(self.calendar, stream.exponential, now),
                        radio,
                        nth,
                    )
        heapify(self.edges)
