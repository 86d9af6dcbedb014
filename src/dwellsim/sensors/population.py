"""All the sensors of a building as one atomic model."""

from collections import deque
from collections.abc import Collection, Sequence
from copy import deepcopy
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np

from dwellsim.devs import DAY, MINUTE, Population
from dwellsim.messages import Reading
from dwellsim.messages.air import AirModel, Switches
from dwellsim.messages.movement import Itineraries
from dwellsim.messages.rows import NOTHING, Interval, Rows, interval_rows
from dwellsim.sensors import faults
from dwellsim.sensors.banks import ActiveBank, PassiveBank, PeriodicBank
from dwellsim.sensors.batches import to_messages, to_rows
from dwellsim.sensors.gauges import Gauge
from dwellsim.sensors.mangling import Mangler
from dwellsim.sensors.mounting import Mounted
from dwellsim.sensors.occupancy import entries_of
from dwellsim.sensors.reporting import GaugeBank
from dwellsim.sensors.signals import Happenings, Signals
from dwellsim.space import Plan
from dwellsim.specs.calendar import Calendar

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs

# It wakes before more readings than this can have piled up, which bounds its memory.
_READINGS_A_WAKE = 100_000
_READINGS_A_LOOK_AHEAD = 1_000


class _Instruments:
    """All that changes as the sensors advance: what a look ahead works on a copy of."""

    def __init__(
        self,
        sensors: Sequence[Mounted],
        plan: Plan,
        agents: int,
        seed: int,
        calendar: Calendar,
        air: AirModel | None,
    ) -> None:
        self.passive = PassiveBank(sensors, plan.frame, agents)
        self.periodic = PeriodicBank(sensors, plan.frame, agents)
        self.active = ActiveBank(sensors)
        self.gauges = GaugeBank(sensors, Signals(sensors, plan, agents, seed, air))
        faulty = {number: each for number, each in enumerate(sensors) if each.sensor.faults}
        self.faults = {
            n: faults.Faults(s.sensor.faults, s.name, seed, calendar) for n, s in faulty.items()
        }
        self.manglers = {
            n: Mangler(n, s, plan.frame)
            for n, s in faulty.items()
            if not isinstance(s.sensor, Gauge)
        }
        self.seq = np.zeros(len(sensors), np.int64)

    def peak_rate(self) -> float:
        episodes = sum(2 / f.every for each in self.faults.values() for f in each.faults if f.every)
        return (
            self.passive.peak_rate()
            + self.periodic.peak_rate()
            + self.gauges.peak_rate()
            + episodes
        )


class Sensors(Population):
    """Takes Movement, Command and Switch messages, and hands over the `readings` table.

    Readings of the sensors in `announced` also leave by the port `readings`, each at its own
    instant. For those it looks ahead on a copy of its state, afresh after every input.
    """

    def __init__(
        self,
        name: str,
        sensors: Sequence[Mounted],
        plan: Plan,
        agents: Sequence[str],
        *,
        seed: int,
        calendar: Calendar,
        air: AirModel | None,
        announced: Collection[str] = (),
    ) -> None:
        super().__init__(name)
        self.movement, self.commands = self.input_port("movement"), self.input_port("commands")
        self.switches, self.readings = self.input_port("switches"), self.output_port("readings")
        self.sensors, self.frame, self.agents = tuple(sensors), plan.frame, tuple(agents)
        self.agent_number = {agent: number for number, agent in enumerate(agents)}
        self.itineraries = Itineraries(len(agents))
        self.switched: list[tuple[int, int, int, int]] = []
        self.instruments = _Instruments(self.sensors, plan, len(agents), seed, calendar, air)
        self.caught_up = self.horizon = 0
        self.next_announced = dict.fromkeys(announced, 0)  # a seq for each
        self.announced = {n for n, each in enumerate(sensors) if each.name in self.next_announced}
        self.upcoming: deque[Reading] = deque()
        most, longest = (
            (_READINGS_A_LOOK_AHEAD, 30 * MINUTE) if announced else (_READINGS_A_WAKE, 30 * DAY)
        )
        rate = self.instruments.peak_rate()
        self.stride = max(1, int(min(longest, most / rate))) if rate else longest

    def time_advance(self) -> int:
        return (self.upcoming[0].time if self.upcoming else self.horizon) - self.now

    def output(self) -> "Outputs":
        now = self.now
        return [(self.readings, r) for r in takewhile(lambda r: r.time == now, self.upcoming)]

    def internal(self) -> None:
        now = self.now
        while self.upcoming and self.upcoming[0].time == now:
            reading = self.upcoming.popleft()
            self.next_announced[reading.sensor] = reading.seq + 1
        if now == self.horizon:
            self._refresh()

    def external(self, elapsed: int, bag: "Bag") -> None:
        now, number = self.now, self.agent_number
        for movement in bag.get(self.movement, ()):
            self.itineraries.add(now, movement)
        for sensor, command, cause in bag.get(self.commands, ()):
            self.instruments.active.obey(now, sensor, command, number.get(cause, NOTHING))
        for fixture, on, cause in bag.get(self.switches, ()):
            self.switched.append((now, fixture, on, number.get(cause, NOTHING)))
        if self.announced or self.itineraries.piling_up():
            self._refresh()

    def redraw(self) -> bool:
        self._refresh()
        return True

    def catch_up(self) -> None:
        if self.now > self.caught_up:
            ended: list[Interval] = []
            if rows := self._advance(self.instruments, self.now, range(len(self.sensors)), ended):
                self.hand_over(rows)
            self._hand_over_faults(ended)
            self.itineraries.forget(self.now)
            self.switched = [switch for switch in self.switched if switch[0] >= self.now]
            self.caught_up = self.now

    def finish(self, end: int) -> None:
        """Close the faults that are still there when the run ends."""
        self._hand_over_faults(
            [i for each in self.instruments.faults.values() for i in each.going_on(end)]
        )

    def counts(self) -> dict[str, int]:
        """How many readings of each sensor have been handed over."""
        names = [each.name for each in self.sensors]
        return dict(zip(names, self.instruments.seq.tolist(), strict=True))

    def _hand_over_faults(self, intervals: list[Interval]) -> None:
        if intervals:
            self.hand_over(interval_rows("incidents", sorted(intervals, key=lambda i: i.end)))

    def _refresh(self) -> None:
        self.catch_up()
        self.horizon = self.now + self.stride
        if wanted := self.next_announced:
            rows = self._advance(deepcopy(self.instruments), self.horizon, self.announced, [])
            self.upcoming = deque(
                r for r in (to_messages(rows) if rows else ()) if r.seq >= wanted[r.sensor]
            )

    def _advance(
        self, instruments: _Instruments, until: int, wanted: Collection[int], ended: list[Interval]
    ) -> Rows | None:
        since, segments = self.caught_up, self.itineraries.current()
        switched = np.array([s for s in self.switched if s[0] < until], np.int64).reshape(-1, 4)
        entries = entries_of(segments, self.frame, since, until)
        what = Happenings(since, until, segments, entries, Switches(*switched.T.copy()))
        spells = {
            n: each.advance(until, ended) for n, each in instruments.faults.items() if n in wanted
        }
        plain = {
            batch.sensor: batch
            for bank in (instruments.passive, instruments.periodic, instruments.active)
            if any(number in wanted for number, *_ in bank.members)
            for batch in bank.advance(entries, since, until)
            if batch.sensor in wanted
        }
        batches = instruments.gauges.advance(what, wanted, spells)
        for number, mangler in instruments.manglers.items():
            if number in wanted and (
                batch := mangler.mangle(plain.pop(number, None), spells[number], since)
            ):
                batches.append(batch)
        batches = [
            batch._replace(reported=faults.reported(spells.get(batch.sensor, []), batch.time))
            for batch in (*batches, *plain.values())
        ]
        return to_rows(batches, self.sensors, self.agents, instruments.seq) if batches else None
