"""The state of a set of sensors, and their readings as time goes on."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import Stream
from dwellsim.messages.air import AirModel, Switches
from dwellsim.messages.movement import Itineraries
from dwellsim.messages.rows import Interval, Rows, taken
from dwellsim.sensors import faults
from dwellsim.sensors.banks import ActiveBank, PassiveBank, PeriodicBank
from dwellsim.sensors.batches import ReadingBatch, to_rows
from dwellsim.sensors.consumption import NO_CHANGES, Consumers, Consumption
from dwellsim.sensors.counter import CounterSensor
from dwellsim.sensors.fault_injector import FaultInjector
from dwellsim.sensors.gauges import AirGauge, FixtureGauge, Gauge, Meter, WearableSensor
from dwellsim.sensors.kinds import ActiveSensor, PeriodicSensor, Sensor
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.reporting import GaugeBank
from dwellsim.sensors.timing import SensorClock, SensorClocks
from dwellsim.sensors.true_values import GaugeInputs, TrueValues
from dwellsim.space.doors import DoorStates
from dwellsim.space.segments import entries_of
from dwellsim.space.site import Site


def sees_people(sensor: Sensor) -> bool:
    """Whether its readings can depend on where anyone is."""
    if isinstance(sensor, FixtureGauge):
        return sensor.door is not None
    return not isinstance(sensor, ActiveSensor | WearableSensor | Meter)


def _clock_of(mounted: MountedSensor, site: Site, seed: int, air: AirModel | None) -> SensorClock:
    """Gauges and counters have clocks of their own. Other periodic sensors keep Linac's timing."""
    sensor, installed = mounted.sensor, site.installed(mounted.name)
    if not isinstance(sensor, Gauge | CounterSensor):
        period = sensor.period if isinstance(sensor, PeriodicSensor) else None
        return SensorClock.exact(installed, installed, period, None)
    step = air.step if air and isinstance(sensor, AirGauge) and sensor.on_change else None
    if sensor.phase is not None:
        return SensorClock.exact(installed, sensor.phase, sensor.period, step)
    return SensorClock.drawn(installed, Stream(seed, mounted.name, "clock"), sensor.period, step)


class SensorSet:
    """A set of sensors, with their state. A sensor reads the same whichever others are in it."""

    def __init__(
        self,
        sensors: Sequence[MountedSensor],
        site: Site,
        seed: int,
        air: AirModel | None,
        consumers: Consumers,
    ) -> None:
        plan, agents, calendar = site.plan, site.agents, site.calendar
        self.sensors, self.site, self.air = tuple(sensors), site, air
        self.sees_people = any(sees_people(each.sensor) for each in sensors)
        self.clocks = SensorClocks.of(_clock_of(each, site, seed, air) for each in sensors)
        self.passive = PassiveBank(sensors, plan.frame, len(agents), self.clocks)
        self.periodic = PeriodicBank(sensors, plan.frame, len(agents), self.clocks)
        self.active = ActiveBank(sensors)
        self.signals = TrueValues(self.sensors, plan, len(agents), seed, air, consumers)
        self.gauges = GaugeBank(sensors, self.signals, self.clocks)
        self.doors = DoorStates(site.doorways)
        self.consumption = Consumption(consumers) if self.signals.wiring.meters else None
        self.faults, self.manglers = {}, {}
        for number, mounted in enumerate(sensors):
            installed = self.clocks[number].installed
            if mounted.sensor.faults or installed:
                self.faults[number] = faults.SensorFaults(
                    mounted.sensor.faults, installed, mounted.name, seed, calendar
                )
                if not isinstance(mounted.sensor, Gauge):
                    self.manglers[number] = FaultInjector(number, mounted, plan.frame)
        self.seq = np.zeros(len(sensors), np.int64)
        #: (time, fixture, on, cause) of those that have not been taken in.
        self.switches: list[tuple[int, int, int, int]] = []
        self.reached = 0
        #: The last instant in which each sensor that has been destroyed could report.
        self.destroyed: dict[str, int] = {}

    def fixtures_followed(self) -> frozenset[int]:
        """Those whose switching can change a reading."""
        wiring, fixtures = self.signals.wiring, range(len(self.site.plan.fixtures))
        if self.air:
            return frozenset(fixtures)
        metered = np.flatnonzero(np.diff(wiring.metering.first)[: len(fixtures)]).tolist()
        return frozenset([*wiring.fixtures.values(), *self.signals.motion.doors(), *metered])

    def peak_rate(self) -> float:
        """Readings in a microsecond while nobody does anything, at the most."""
        banks = self.passive, self.periodic, self.gauges
        episodes = (2 / f.every for each in self.faults.values() for f in each.faults if f.every)
        return sum(bank.peak_rate() for bank in banks) + sum(episodes)

    def silent_until(self, itineraries: Itineraries) -> int:
        """A time before which there is no further reading, unless more input comes."""
        since, segments, occupancy = self.reached, itineraries.current(), self.passive.occupancy
        start, end = segments["start"], segments["end"]
        moves = np.concatenate([start, (start + end) // 2, end])
        times = [
            self.clocks.next_from(since),
            self.doors.next_closing(),
            self.consumption.next_change() if self.consumption else FOREVER,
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
        entries = entries_of(segments, self.site.plan.frame, since, until)
        ended: list[Interval] = []
        spells = {number: each.advance(until, ended) for number, each in self.faults.items()}
        plain = {
            batch.sensor: batch
            for bank in (self.passive, self.periodic, self.active)
            if bank.members
            for batch in bank.advance(entries, since, until)
        }
        were_open, switches = self.doors.are_open(), Switches.taken_from(self.switches, until)
        switches = self.doors.advance(segments, switches, since, until)
        draws = self.consumption.advance(until) if self.consumption else NO_CHANGES
        what = GaugeInputs(since, until, segments, entries, switches, were_open, draws)
        batches = self.gauges.advance(what, spells)
        for number, mangler in self.manglers.items():
            if batch := mangler.mangle(plain.pop(number, None), spells[number], since, until):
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

    def _before_destruction(self, rows: Rows, batches: list[ReadingBatch]) -> Rows:
        for batch in batches:
            self.seq[batch.sensor] -= np.count_nonzero(batch.time > self._works_at(batch.sensor))
        columns: Any = rows.columns
        codes, names = columns["sensor"]
        last = np.array([self.destroyed.get(name, FOREVER) for name in names])
        return taken(rows, columns["time"] <= last[codes])
