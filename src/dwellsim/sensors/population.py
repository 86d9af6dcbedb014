"""The sensors of a building as atomic models: one that records them, one that announces some."""

from collections import deque
from collections.abc import Mapping
from copy import deepcopy
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import numpy as np

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import DAY, MINUTE
from dwellsim.messages import Reading
from dwellsim.messages.home import IntervalMark
from dwellsim.messages.movement import Itineraries
from dwellsim.messages.rows import NOTHING, Interval, Rows, interval_rows, readings_in, taken
from dwellsim.sensors.gauges import AirGauge
from dwellsim.sensors.sensor_set import SensorSet
from dwellsim.world.waking import SteppedPopulation

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs


class _Sensing(SteppedPopulation):
    """A model that stores what happens around some sensors, and wakes before readings pile up."""

    def __init__(self, name: str, instruments: SensorSet, readings: int, longest: int) -> None:
        super().__init__(name)
        self.movement, self.commands = self.input_port("movement"), self.input_port("commands")
        self.switches, self.levels = self.input_port("switches"), self.input_port("levels")
        self.damage, self.marks = self.input_port("damage"), self.input_port("marks")
        self.instruments = instruments
        self.itineraries = Itineraries(len(instruments.site.agents))
        rate = instruments.peak_rate()
        self.stride = max(1, int(min(longest, readings / rate))) if rate else longest
        self.horizon = 0
        self.fixtures = instruments.fixtures_followed()

    def _take_in(self, bag: "Bag") -> None:
        now, instruments, number = self.now, self.instruments, self.instruments.site.agent_numbers
        consumption = instruments.consumption
        for movement in bag.get(self.movement, ()):
            self.itineraries.add(now, movement)
        for sensor, command, cause in bag.get(self.commands, ()):
            self._obey(sensor, command, number.get(cause, NOTHING))
            if consumption:
                consumption.obey(now, sensor, command, number.get(cause, NOTHING))
        for fixture, on, cause in bag.get(self.switches, ()):
            instruments.switches.append((now, fixture, on, number.get(cause, NOTHING)))
            if consumption:
                consumption.switch(now, fixture, on, number.get(cause, NOTHING))
        for mark in self._detected(bag):
            instruments.signals.notice(mark, number[mark.subject])
        for (device,) in bag.get(self.damage, ()):
            instruments.destroyed.setdefault(device, now)
        for level in bag.get(self.levels, ()):
            for follower in (instruments.air, consumption):
                if follower:
                    follower.adjust(now, level)

    def _obey(self, sensor: str, command: str, cause: int) -> None:
        self.instruments.active.obey(self.now, sensor, command, cause)

    def _detected(self, bag: "Bag") -> list[IntervalMark]:
        worn = self.instruments.signals.wiring.worn
        return [mark for mark in bag.get(self.marks, ()) if (mark.subject, mark.name) in worn]

    def _redraw_faults(self) -> None:
        for faults in self.instruments.faults.values():
            faults.redraw(self.now)


class SensorRecorder(_Sensing):
    """Hands over the `readings` table, and the sensors' rows of `incidents`."""

    def __init__(self, name: str, instruments: SensorSet) -> None:
        super().__init__(name, instruments, readings=100_000, longest=30 * DAY)
        self.by_radio: Mapping[str, int] = {}
        self.kept_back: list[Rows] = []
        self.silent_until = 0

    def divert(self, sensors: Mapping[str, int]) -> None:
        self.by_radio = sensors

    def diverted(self) -> list[Rows]:
        # A radio asks each millisecond while a packet is awaited, and mostly there is nothing.
        if self.now > self.silent_until:
            self.catch_up()
            self.silent_until = self.instruments.silent_until(self.itineraries)
        rows, self.kept_back = self.kept_back, []
        return rows

    def external(self, elapsed: int, bag: "Bag") -> None:
        self._take_in(bag)
        self.silent_until = 0
        if self.itineraries.piling_up():
            self.internal()

    def redraw(self) -> bool:
        self._redraw_faults()
        self.silent_until = 0
        return False

    def catch_up(self) -> None:
        if self.now > self.instruments.reached:
            rows, ended = self.instruments.advance(self.itineraries, self.now)
            self.itineraries.forget(self.now)
            if rows and self.by_radio:
                rows = self._keep_back(rows)
            if rows:
                self.hand_over(rows)
            self._hand_over_faults(ended)

    def going_on(self, end: int) -> list[Interval]:
        """The faults that are still there, as if they ended at `end`."""
        faulty = self.instruments.faults.values()
        return [interval for faults in faulty for interval in faults.going_on(end)]

    def finish(self, end: int) -> None:
        self._hand_over_faults(self.going_on(end))

    def counts(self) -> dict[str, int]:
        """How many readings of each sensor have been handed over."""
        names = [each.name for each in self.instruments.sensors]
        return dict(zip(names, self.instruments.seq.tolist(), strict=True))

    def _keep_back(self, rows: Rows) -> Rows | None:
        """Returns the rest."""
        sensor: Any = rows.columns["sensor"]
        since = np.array([self.by_radio.get(name, FOREVER) for name in sensor.words])
        kept = since[sensor.codes] <= rows.columns["time"]
        if kept.any():
            self.kept_back.append(taken(rows, kept))
        return None if kept.all() else taken(rows, ~kept)

    def _hand_over_faults(self, intervals: list[Interval]) -> None:
        if intervals:
            self.hand_over(interval_rows("incidents", sorted(intervals, key=lambda i: i.end)))


class LiveReadings(_Sensing):
    """Sends each reading at its own instant, from twins of the sensors that someone listens to.

    It looks ahead on a copy of their state, afresh after every input.
    """

    def __init__(self, name: str, instruments: SensorSet) -> None:
        super().__init__(name, instruments, readings=1_000, longest=30 * MINUTE)
        self.readings = self.output_port("readings")
        self.next_seq = {each.name: 0 for each in instruments.sensors}
        self.upcoming: deque[Reading] = deque()
        self.reach = self.stride  # short while a controller keeps spoiling the view
        #: Their state at the horizon, which holds unless an input comes first.
        self.foreseen: SensorSet | None = None
        self.only_air = all(isinstance(each.sensor, AirGauge) for each in instruments.sensors)
        self.on_change = any(gauge.on_change for *_, gauge in instruments.gauges.members)

    def time_advance(self) -> int:
        return (self.upcoming[0].time if self.upcoming else self.horizon) - self.now

    def output(self) -> "Outputs":
        now = self.now
        return [(self.readings, r) for r in takewhile(lambda r: r.time == now, self.upcoming)]

    def internal(self) -> None:
        while self.upcoming and self.upcoming[0].time == self.now:
            reading = self.upcoming.popleft()
            self.next_seq[reading.sensor] = reading.seq + 1
        if self.now == self.horizon:
            if self.foreseen:
                self.instruments = self.foreseen
                self.itineraries.forget(self.now)
            self._look_ahead()

    def external(self, elapsed: int, bag: "Bag") -> None:
        consumption = self.instruments.consumption
        metered = consumption.consumers.commanded if consumption else {}
        commands = bag.get(self.commands, ())
        bag = bag | {
            self.commands: [c for c in commands if c.sensor in self.next_seq or c[:2] in metered],
            self.switches: [s for s in bag.get(self.switches, ()) if s.fixture in self.fixtures],
            self.marks: self._detected(bag),
        }
        if not any(bag.values()):
            return
        self._take_in(bag)
        air, self.foreseen = self.instruments.air, None
        if air and self.only_air and self.damage not in bag:
            # Nothing of this shows before the next step of the air, nor before a sensor looks.
            step = self.now - self.now % air.step + air.step
            looks = step if self.on_change else self.instruments.clocks.next_from(step)
            self.horizon = min(self.horizon, looks)
            self.reach = min(self.stride, looks - self.now) if self.levels in bag else self.reach
            while self.upcoming and self.upcoming[-1].time >= self.horizon:
                self.upcoming.pop()
        else:
            self._look_ahead()

    def redraw(self) -> bool:
        self._redraw_faults()
        self._look_ahead()
        return True

    def catch_up(self) -> None:
        if self.now > self.instruments.reached:
            self.instruments.advance(self.itineraries, self.now)
            self.itineraries.forget(self.now)

    def _obey(self, sensor: str, command: str, cause: int) -> None:
        if sensor in self.next_seq:  # any other's command matters only to a meter
            super()._obey(sensor, command, cause)

    def _look_ahead(self) -> None:
        self.catch_up()
        self.horizon, self.reach = self.now + self.reach, min(self.stride, 4 * self.reach)
        self.foreseen = deepcopy(self.instruments)
        rows, _ = self.foreseen.advance(self.itineraries, self.horizon)
        ahead = readings_in(rows) if rows else ()
        self.upcoming = deque(r for _, r in ahead if r.seq >= self.next_seq[r.sensor])
