"""Groups of sensors that catch up together, and look ahead for the same reasons."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import itemgetter

from dwellsim.devs import HOUR, MINUTE
from dwellsim.messages import Reading
from dwellsim.messages.air import AirValues
from dwellsim.messages.hazards import Damage
from dwellsim.messages.home import ActuatorLevel
from dwellsim.messages.movement import Itineraries, Movement
from dwellsim.messages.rows import readings_in
from dwellsim.sensors.batches import to_rows
from dwellsim.sensors.gauges.sources import SensorInput
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.sensor_set import SensorOutput, SensorSet
from dwellsim.sensors.state_copy import copy_state

_READINGS_AHEAD, _USUAL_AHEAD, _LONGEST_AHEAD = 1_000, 30 * MINUTE, 8 * HOUR
#: A value of the air takes about this share of the work of a reading.
_COST_OF_AIR = 0.02
_OUTPUTS_HELD = 500


def time_for(readings: int, rate: float, longest: int) -> int:
    """The microseconds in which that many readings come at this rate, but `longest` at most."""
    return max(1, int(min(longest, readings / rate))) if rate else longest


class SensorGroup:
    """A set of sensors, with the movement that it has yet to see and the output not yet taken."""

    def __init__(self, sensors: SensorSet) -> None:
        self.sensors = sensors
        self.itineraries = Itineraries(len(sensors.site.agents))
        self.output: list[SensorOutput] = []

    def take(self, now: int, message: Movement | SensorInput | Damage) -> bool:
        """Note a message. Returns whether it can change a reading."""
        if not isinstance(message, Movement):
            return self.sensors.take(now, message)
        if self.sensors.sees_people:
            self.itineraries.add(now, message)
        return self.sensors.sees_people

    def piling_up(self) -> bool:
        """Whether it should catch up and have its output taken, to keep its memory bounded."""
        return self.itineraries.piling_up() or len(self.output) > _OUTPUTS_HELD

    def catch_up(self, now: int, air: AirValues | None = None) -> None:
        if now > self.sensors.reached:
            self.output.append(self.sensors.advance(self.itineraries.current(), now, air))
            self.itineraries.forget(now)

    def silent_until(self) -> int:
        """A time before which it has no further output, unless more input comes."""
        return self.sensors.silent_until(self.itineraries.current())

    def redraw(self, now: int) -> None:
        for faults in self.sensors.faults.values():
            faults.redraw(now)


class LiveSensorGroup(SensorGroup):
    """A group of sensors that are listened to. It looks ahead on a copy of their state.

    `all_sensors` are those of the building, by number.
    """

    def __init__(self, sensors: SensorSet, all_sensors: Sequence[MountedSensor]) -> None:
        super().__init__(sensors)
        self.all_sensors = all_sensors
        rate = sensors.peak_rate()
        #: How far it looks ahead: at the most after any input, and the next time.
        self.stride = time_for(_READINGS_AHEAD, rate, _USUAL_AHEAD)
        rate -= (1 - _COST_OF_AIR) * sensors.air.rate if sensors.air else 0
        #: How far it comes to look ahead while there is no input.
        self.longest = time_for(_READINGS_AHEAD, rate, _LONGEST_AHEAD)
        if sensors.air:  # no input can spoil the rest of a step
            self.stride = min(max(self.stride, sensors.air.step), self.longest)
        self.reach = self.stride
        #: The latest look ahead, which holds before `horizon`.
        self.upcoming: list[tuple[int, Reading]] = []
        self.horizon = 0
        #: The state at the horizon, and the output up to it, while no input has come since.
        self.foreseen: tuple[SensorSet, SensorOutput] | None = None

    def take(self, now: int, message: Movement | SensorInput | Damage) -> bool:
        if matters := super().take(now, message):
            self.foreseen, self.reach = None, min(self.reach, self.stride)
            self.horizon = min(self.horizon, self._first_effect(now, message))
        return matters

    def catch_up(self, now: int, air: AirValues | None = None) -> None:
        if self.foreseen and now == self.horizon:
            (self.sensors, output), self.foreseen = self.foreseen, None
            self.output.append(output)
            self.itineraries.forget(now)
        elif now > self.sensors.reached:
            self.foreseen = None  # its output would now hold some readings a second time
            super().catch_up(now, air)

    def silent_until(self) -> int:
        known = self.foreseen_silence()
        return known if known > self.sensors.reached else super().silent_until()

    def foreseen_silence(self) -> int:
        """A time before which it has no further reading or step of the air, by its look ahead."""
        reached, air = self.sensors.reached, self.sensors.air
        place = bisect_left(self.upcoming, reached, key=itemgetter(0))
        times = [self.horizon, *(time for time, _ in self.upcoming[place : place + 1])]
        return min(*times, reached + -reached % air.step if air else self.horizon)

    def redraw(self, now: int) -> None:
        super().redraw(now)
        self.foreseen, self.horizon = None, now

    def look_ahead(self, now: int) -> None:
        """Make sure that its horizon lies after `now`."""
        if self.horizon > now:
            return
        self.catch_up(now)
        self.horizon, self.reach = now + self.reach, min(self.longest, 4 * self.reach)
        copy = copy_state(self.sensors)
        output = copy.advance(self.itineraries.current(), self.horizon)
        self.foreseen, agents = (copy, output), copy.site.agents
        rows = to_rows(output.batches, self.all_sensors, agents) if output.batches else None
        self.upcoming = list(readings_in(rows)) if rows else []

    def readings_between(self, since: int, until: int) -> list[tuple[int, Reading]]:
        first, last = (bisect_left(self.upcoming, t, key=itemgetter(0)) for t in (since, until))
        return self.upcoming[first:last]

    def _first_effect(self, now: int, message: object) -> int:
        """The earliest time at which a message can change a reading."""
        air = self.sensors.air
        if air is None or isinstance(message, Damage):
            return now
        # Nothing shows before the next step of the air, nor before a gauge looks at it.
        step = now - now % air.step + air.step
        look = step if self.sensors.gauges.any_on_change else self.sensors.clocks.next_from(step)
        if isinstance(message, ActuatorLevel):  # a controller keeps spoiling a long look ahead
            self.reach = min(self.stride, look - now)
        return look
