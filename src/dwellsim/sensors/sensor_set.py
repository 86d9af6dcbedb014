"""The state of a set of sensors, and their readings as time goes on."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import Stream
from dwellsim.messages import Command
from dwellsim.messages.air import AirModel, AirValues, Switches
from dwellsim.messages.hazards import Damage
from dwellsim.messages.home import ActuatorLevel, LightLevel, Switch
from dwellsim.messages.movement import Movement, Segments
from dwellsim.messages.rows import Interval
from dwellsim.messages.sharing import shared
from dwellsim.sensors import faults
from dwellsim.sensors.banks import ActiveBank, PassiveBank, PeriodicBank
from dwellsim.sensors.batches import MixedBatch, ReadingBatch, naming_failures
from dwellsim.sensors.fault_injector import FaultInjector
from dwellsim.sensors.gauges import Gauge
from dwellsim.sensors.gauges.sources import (
    Floats,
    GaugeInputs,
    Integers,
    SensorInput,
    SourceContext,
)
from dwellsim.sensors.kinds import PeriodicSensor
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.reporting import GaugeBank
from dwellsim.sensors.timing import SensorClock, SensorClocks
from dwellsim.space.doors import DoorStates
from dwellsim.space.segments import entries_of


class SensorOutput(NamedTuple):
    """What a set of sensors gives for one stretch of time."""

    batches: list[ReadingBatch | MixedBatch]
    #: The episodes of faults that have ended.
    incidents: list[Interval]
    air: AirValues | None


@shared
class _SetMembers(NamedTuple):
    """What never changes about a set's sensors. Each has a place in the set, counted from 0."""

    sensors: list[MountedSensor]
    #: The number of each among all the building's sensors.
    numbers: Integers
    place_of: dict[str, int]
    #: The fixtures whose switching can change a reading.
    fixtures: set[int]
    #: Whether any of those is a door that opens as people pass.
    follows_passages: bool


class SensorSet:
    """Some of a building's sensors, with their state. Each reads the same in whichever set it is.

    `air_step` is the step of the building's climate. The one set that is given the climate itself,
    as `air`, advances it. Any other with gauges of the air is passed its values in `advance`.
    """

    def __init__(
        self,
        numbered: Mapping[int, MountedSensor],
        context: SourceContext,
        air_step: int | None,
        air: AirModel | None,
    ) -> None:
        sensors, (site, seed, _) = list(numbered.values()), context
        frame, agents = site.plan.frame, len(site.agents)
        self.site, self.air = site, air
        self.sees_people = air is not None or any(each.sensor.sees_people() for each in sensors)
        self.clocks = SensorClocks.of(_clock_of(each, context, air_step) for each in sensors)
        passive = PassiveBank(sensors, frame, agents, self.clocks)
        periodic = PeriodicBank(sensors, frame, agents, self.clocks)
        self.active = ActiveBank(sensors)
        self.banks = [bank for bank in (passive, periodic, self.active) if bank.members]
        self.gauges = GaugeBank(sensors, context, self.clocks)
        self.doors = DoorStates(site.doorways)
        fixtures = {number for source in self.gauges.sources for number in source.fixtures()}
        fixtures.update(range(len(site.plan.fixtures)) if air else ())
        place_of = {each.name: place for place, each in enumerate(sensors)}
        passages = not fixtures.isdisjoint(site.doorways.doors.tolist())
        self.members = _SetMembers(sensors, np.array(list(numbered)), place_of, fixtures, passages)
        self.faults, self.injectors = {}, {}
        for place, (name, sensor, _) in enumerate(sensors):
            installed = self.clocks[place].installed
            if sensor.faults or installed:
                self.faults[place] = faults.SensorFaults(
                    sensor.faults, installed, name, seed, site.calendar
                )
                if not isinstance(sensor, Gauge):
                    self.injectors[place] = FaultInjector(place, sensors[place], frame)
        #: How many readings each has made.
        self.counts = np.zeros(len(sensors), np.int64)
        #: (time, fixture, on, cause) of the switches that `advance` has not come to.
        self.switches: list[tuple[int, int, int, int]] = []
        #: The last instant in which each sensor that has been destroyed could report.
        self.destroyed: dict[int, int] = {}
        self.reached = 0

    def input_types(self) -> set[type]:
        """The types of message that can change its readings."""
        types = {Command, Damage, *(kind for each in self.gauges.sources for kind in each.takes)}
        types.update([Movement] if self.sees_people else [])
        types.update([Switch] if self.members.fixtures else [])
        types.update([ActuatorLevel, LightLevel] if self.air else [])
        return types

    def take(self, now: int, message: SensorInput | Damage) -> bool:
        """Note a message. Returns whether it can change a reading."""
        places, matters = self.members.place_of, False
        if isinstance(message, Damage):
            if matters := message.device in places:
                self.destroyed.setdefault(places[message.device], now)
            return matters
        if isinstance(message, Switch):
            if not (matters := message.fixture in self.members.fixtures):
                return False
            cause = self.site.cause_number(message.cause)
            self.switches.append((now, message.fixture, message.on, cause))
        elif isinstance(message, Command) and (matters := message.sensor in places):
            cause = self.site.cause_number(message.cause)
            self.active.obey(now, message.sensor, message.command, cause)
        elif isinstance(message, ActuatorLevel | LightLevel) and self.air:
            self.air.adjust(now, message)
            matters = True
        for source in self.gauges.sources:
            matters |= isinstance(message, source.takes) and source.take(now, message)
        return matters

    def peak_rate(self) -> float:
        """The most readings, and values of the air, in a microsecond while nobody does anything."""
        episodes = (2 / f.every for each in self.faults.values() for f in each.faults if f.every)
        rate = sum(bank.peak_rate() for bank in self.banks) + self.gauges.peak_rate()
        return rate + sum(episodes) + (self.air.rate if self.air else 0)

    def next_look(self, since: int) -> int:
        """When a clock, or a fault that comes or goes, next makes a sensor look at its value."""
        edges = [each.next_edge(since) for each in self.faults.values()]
        return min([self.clocks.next_from(since), *edges])

    def silent_until(self, segments: Segments) -> int:
        """A time before which there is no further reading, unless more input comes."""
        since, start, end = self.reached, segments["start"], segments["end"]
        moves = np.concatenate([start, (start + end) // 2, end])
        times = [
            self.next_look(since),
            self.doors.next_closing(),
            *(switch[0] for switch in self.switches[:1]),
            *(bank.next_change() for bank in self.banks),
            self.gauges.next_change(),
            moves[moves >= since].min(initial=FOREVER),
        ]
        return int(min(times)) if since else 0

    def advance(self, segments: Segments, until: int, air: AirValues | None = None) -> SensorOutput:
        """Work out the readings before `until`."""
        since, self.reached = self.reached, until
        entries = entries_of(segments, self.site.plan.frame, since, until)
        ended: list[Interval] = []
        episodes = {place: each.advance(until, ended) for place, each in self.faults.items()}
        plain = {b.sensor: b for bank in self.banks for b in bank.advance(entries, since, until)}
        were_open, switches = self.doors.are_open(), Switches.taken_from(self.switches, until)
        if self.members.fixtures:
            steps = segments if self.members.follows_passages else segments[:0]
            switches = self.doors.advance(steps, switches, since, until)
        air = self.air.advance(entries, switches, until) if self.air else air
        inputs = GaugeInputs(since, until, segments, entries, switches, were_open, air)
        batches = self.gauges.advance(inputs, episodes)
        for place, injector in self.injectors.items():
            if batch := injector.apply(plain.pop(place, None), episodes[place], since, until):
                batches.append(batch)
        batches += plain.values()
        finished = (self._finished(batch, episodes.get(batch.sensor, [])) for batch in batches)
        given: list[ReadingBatch | MixedBatch] = [batch for batch in finished if len(batch.time)]
        if polled := self.gauges.poll_together(inputs):
            given.append(self._numbered(*polled))
        return SensorOutput(given, ended, air)

    def _numbered(self, place: Integers, time: Integers, value: Floats) -> MixedBatch:
        """Readings that are in order of their sensors' places, as they leave the set."""
        if self.destroyed:
            last = np.full(len(self.counts), FOREVER)
            last[list(self.destroyed)] = list(self.destroyed.values())
            kept = time <= last[place]
            place, time, value = place[kept], time[kept], value[kept]
        seq = self.counts[place] + np.arange(len(place)) - place.searchsorted(place)
        self.counts += np.bincount(place, minlength=len(self.counts))
        return MixedBatch(self.members.numbers[place], time, seq, value)

    def _finished(self, batch: ReadingBatch, episodes: list[faults.FaultPeriods]) -> ReadingBatch:
        """The batch as it leaves the set: numbered, and with its times by the sensor's clock."""
        place = batch.sensor
        if place in self.destroyed:
            with naming_failures(self.members.sensors[place]):
                batch = batch.up_to(self.destroyed[place])
        first_seq = int(self.counts[place])
        self.counts[place] += len(batch.time)
        reported = faults.reported(episodes, batch.time)
        number, (_, time, cause, values, *_) = self.members.numbers.item(place), batch
        return ReadingBatch(number, time, cause, values, reported, first_seq)


def _clock_of(mounted: MountedSensor, context: SourceContext, air_step: int | None) -> SensorClock:
    """A periodic sensor without a clock of its own keeps Linac's timing."""
    sensor: Any = mounted.sensor
    installed = context.site.installed(mounted.name)
    if not sensor.has_own_clock:
        period = sensor.period if isinstance(sensor, PeriodicSensor) else None
        return SensorClock.exact(installed, installed, period, None)
    step = air_step if isinstance(sensor, Gauge) and sensor.polls and sensor.on_change else None
    if sensor.phase is not None:
        return SensorClock.exact(installed, sensor.phase, sensor.period, step)
    stream = Stream(context.seed, mounted.name, "clock")
    return SensorClock.drawn(installed, stream, sensor.period, step)
