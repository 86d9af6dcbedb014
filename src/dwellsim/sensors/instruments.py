"""The state of a set of sensors, and their readings as time goes on."""

from collections.abc import Sequence

import numpy as np

from dwellsim.messages.air import AirModel, Switches
from dwellsim.messages.movement import Itineraries
from dwellsim.messages.rows import Interval, Rows
from dwellsim.sensors import faults
from dwellsim.sensors.banks import ActiveBank, PassiveBank, PeriodicBank
from dwellsim.sensors.batches import to_rows
from dwellsim.sensors.gauges import Gauge
from dwellsim.sensors.mangling import Mangler
from dwellsim.sensors.mounting import Mounted
from dwellsim.sensors.occupancy import entries_of
from dwellsim.sensors.reporting import GaugeBank
from dwellsim.sensors.signals import Happenings, Signals
from dwellsim.space import Plan
from dwellsim.specs.calendar import Calendar


class Instruments:
    """A sensor's readings are the same whichever others are in the set."""

    def __init__(
        self,
        sensors: Sequence[Mounted],
        plan: Plan,
        agents: Sequence[str],
        seed: int,
        calendar: Calendar,
        air: AirModel | None,
    ) -> None:
        self.sensors, self.plan, self.agents = tuple(sensors), plan, tuple(agents)
        self.air = air
        self.passive = PassiveBank(sensors, plan.frame, len(agents))
        self.periodic = PeriodicBank(sensors, plan.frame, len(agents))
        self.active = ActiveBank(sensors)
        self.gauges = GaugeBank(sensors, Signals(self.sensors, plan, len(agents), seed, air))
        self.faults, self.manglers = {}, {}
        for number, mounted in enumerate(sensors):
            if mounted.sensor.faults:
                self.faults[number] = faults.Faults(
                    mounted.sensor.faults, mounted.name, seed, calendar
                )
                if not isinstance(mounted.sensor, Gauge):
                    self.manglers[number] = Mangler(number, mounted, plan.frame)
        self.seq = np.zeros(len(sensors), np.int64)
        #: (time, fixture, on, cause) of those that have not been taken in.
        self.switches: list[tuple[int, int, int, int]] = []
        self.reached = 0

    def peak_rate(self) -> float:
        """Readings in a microsecond while nobody does anything, at the most."""
        banks = self.passive, self.periodic, self.gauges
        episodes = (2 / f.every for each in self.faults.values() for f in each.faults if f.every)
        return sum(bank.peak_rate() for bank in banks) + sum(episodes)

    def advance(self, itineraries: Itineraries, until: int) -> tuple[Rows | None, list[Interval]]:
        """The readings before `until`, and the episodes of faults that have ended."""
        since, self.reached, segments = self.reached, until, itineraries.current()
        switched = np.array([s for s in self.switches if s[0] < until], np.int64).reshape(-1, 4)
        del self.switches[: len(switched)]
        entries = entries_of(segments, self.plan.frame, since, until)
        ended: list[Interval] = []
        spells = {number: each.advance(until, ended) for number, each in self.faults.items()}
        plain = {
            batch.sensor: batch
            for bank in (self.passive, self.periodic, self.active)
            if bank.members
            for batch in bank.advance(entries, since, until)
        }
        what = Happenings(since, until, segments, entries, Switches(*switched.T.copy()))
        batches = self.gauges.advance(what, spells)
        for number, mangler in self.manglers.items():
            if batch := mangler.mangle(plain.pop(number, None), spells[number], since):
                batches.append(batch)
        batches = [
            batch._replace(reported=faults.reported(spells.get(batch.sensor, []), batch.time))
            for batch in (*batches, *plain.values())
        ]
        return to_rows(batches, self.sensors, self.agents, self.seq) if batches else None, ended
