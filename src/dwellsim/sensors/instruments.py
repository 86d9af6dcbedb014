"""The state of a set of sensors, and their readings as time goes on."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dwellsim.messages.air import AirModel, Switches
from dwellsim.messages.movement import Itineraries
from dwellsim.messages.rows import Interval, Rows, taken
from dwellsim.sensors import faults
from dwellsim.sensors.banks import ActiveBank, PassiveBank, PeriodicBank
from dwellsim.sensors.batches import Batch, to_rows
from dwellsim.sensors.gauges import AirGauge, FixtureGauge, Gauge, Meter, WearableSensor
from dwellsim.sensors.kinds import ActiveSensor, Sensor
from dwellsim.sensors.mangling import Mangler
from dwellsim.sensors.mounting import Mounted
from dwellsim.sensors.reporting import GaugeBank
from dwellsim.sensors.signals import Happenings, Signals
from dwellsim.space.site import Site
from dwellsim.space.whereabouts import entries_of
from dwellsim.specs.episodes import FOREVER, offset_of


def sees_people(sensor: Sensor) -> bool:
    """Whether its readings can depend on where anyone is."""
    if isinstance(sensor, FixtureGauge):
        return sensor.door is not None
    return not isinstance(sensor, ActiveSensor | WearableSensor | Meter)


class Instruments:
    """A sensor's readings are the same whichever others are in the set."""

    def __init__(
        self, sensors: Sequence[Mounted], site: Site, seed: int, air: AirModel | None
    ) -> None:
        plan, agents, calendar = site.plan, site.agents, site.calendar
        self.sensors, self.site, self.air = tuple(sensors), site, air
        self.sees_people = any(sees_people(each.sensor) for each in sensors)
        self.passive = PassiveBank(sensors, plan.frame, len(agents))
        self.periodic = PeriodicBank(sensors, plan.frame, len(agents))
        self.active = ActiveBank(sensors)
        self.signals = Signals(self.sensors, plan, len(agents), seed, air)
        self.gauges = GaugeBank(sensors, self.signals)
        timed = (*self.periodic.members, *self.gauges.members)
        #: Of the readings that come by the clock, and of the air's steps.
        self.periods = {each.period for *_, each in timed if each.period}
        if air and any(isinstance(each, AirGauge) and each.on_change for *_, each in timed):
            self.periods.add(air.step)
        self.faults, self.manglers = {}, {}
        for number, mounted in enumerate(sensors):
            installed = offset_of(mounted.sensor.installed or 0, calendar)
            if mounted.sensor.faults or installed:
                self.faults[number] = faults.Faults(
                    mounted.sensor.faults, installed, mounted.name, seed, calendar
                )
                if not isinstance(mounted.sensor, Gauge):
                    self.manglers[number] = Mangler(number, mounted, plan.frame)
        self.seq = np.zeros(len(sensors), np.int64)
        #: (time, fixture, on, cause) of those that have not been taken in.
        self.switches: list[tuple[int, int, int, int]] = []
        self.reached = 0
        #: The last instant in which each sensor that has been destroyed could report.
        self.destroyed: dict[str, int] = {}

    def peak_rate(self) -> float:
        """Readings in a microsecond while nobody does anything, at the most."""
        banks = self.passive, self.periodic, self.gauges
        episodes = (2 / f.every for each in self.faults.values() for f in each.faults if f.every)
        return sum(bank.peak_rate() for bank in banks) + sum(episodes)

    def silent_until(self, itineraries: Itineraries) -> int:
        """A time before which there is no further reading, unless more input comes."""
        since, segments, occupancy = self.reached, itineraries.current(), self.passive.occupancy
        moves = np.concatenate([segments["start"], (segments["start"] + segments["end"]) // 2])
        times = [
            *(since + -since % period for period in self.periods),
            *(each[0] for each in (*self.switches, *self.active.waiting)),
            *(rows[0, 0] for rows in self.signals.releases.values()),
            *(each.next_edge(since) for each in self.faults.values()),
            moves[moves >= since].min(initial=FOREVER),
            occupancy.ready[occupancy.people > 0].min(initial=FOREVER),
        ]
        return int(min(times)) if since else 0

    def advance(self, itineraries: Itineraries, until: int) -> tuple[Rows | None, list[Interval]]:
        """The readings before `until`, and the episodes of faults that have ended."""
        since, self.reached, segments = self.reached, until, itineraries.current()
        switched = np.array([s for s in self.switches if s[0] < until], np.int64).reshape(-1, 4)
        del self.switches[: len(switched)]
        entries = entries_of(segments, self.site.plan.frame, since, until)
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
        batches = [batch for batch in batches if self._works_at(batch.sensor) >= batch.time[0]]
        rows = to_rows(batches, self.sensors, self.site.agents, self.seq) if batches else None
        return self._before_destruction(rows, batches) if rows and self.destroyed else rows, ended

    def _works_at(self, sensor: int) -> int:
        return self.destroyed.get(self.sensors[sensor].name, FOREVER)

    def _before_destruction(self, rows: Rows, batches: list[Batch]) -> Rows:
        for batch in batches:
            self.seq[batch.sensor] -= np.count_nonzero(batch.time > self._works_at(batch.sensor))
        columns: Any = rows.columns
        codes, names = columns["sensor"]
        last = np.array([self.destroyed.get(name, FOREVER) for name in names])
        return taken(rows, columns["time"] <= last[codes])
