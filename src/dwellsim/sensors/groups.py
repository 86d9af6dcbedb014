"""Groups of sensors that catch up together, and look ahead for the same reasons."""

from bisect import bisect_left
from collections.abc import Sequence

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import HOUR, MINUTE, SECOND
from dwellsim.messages import Reading
from dwellsim.messages.air import AirValues
from dwellsim.messages.hazards import Damage
from dwellsim.messages.movement import Movement, Segments
from dwellsim.messages.rows import readings_in
from dwellsim.sensors.batches import to_rows
from dwellsim.sensors.gauges.sources import SensorInput
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.near_itineraries import NearItineraries
from dwellsim.sensors.sensor_set import SensorOutput, SensorSet
from dwellsim.sensors.state_copy import copy_state

_READINGS_AHEAD, _USUAL_AHEAD, _LONGEST_AHEAD = 1_000, 30 * MINUTE, 8 * HOUR
#: A value of the air takes about this share of the work of a reading.
_COST_OF_AIR = 0.02
_OUTPUTS_HELD = 500
#: If input spoils more readings than this, the next look ahead is shorter.
_MOST_WASTED = 100
#: A crowd announces its movement this often, and so spoils any longer look ahead.
_CROWD_STEP = SECOND
_LOOKS_FROM_ONE_STATE, _FEW_READINGS, _FEW_SEGMENTS = 4, 20, 1_000


def time_for(readings: int, rate: float, longest: int) -> int:
    """The microseconds in which that many readings come at this rate, but `longest` at most."""
    return max(1, int(min(longest, readings / rate))) if rate else longest


class SensorGroup:
    """A set of sensors, with the movement that it has yet to see and the output not yet taken."""

    def __init__(self, sensors: SensorSet) -> None:
        self.sensors = sensors
        self.itineraries = NearItineraries(len(sensors.site.agents))
        self.output: list[SensorOutput] = []

    def take(self, now: int, message: Movement | SensorInput | Damage) -> bool:
        """Note a message. Returns whether it can change a reading."""
        if not isinstance(message, Movement):
            return self.sensors.take(now, message)
        if matters := self.sensors.sees_people and len(message.segments) > 0:
            self.itineraries.add(now, message)
        return matters

    def piling_up(self) -> bool:
        """Whether it should catch up and have its output taken, to keep its memory bounded."""
        return self.itineraries.piling_up() or len(self.output) > _OUTPUTS_HELD

    def catch_up(self, now: int, air: AirValues | None = None) -> None:
        if now > self.sensors.reached:
            self.output.append(self.sensors.advance(self._segments(now), now, air))
            self.itineraries.forget(now)

    def silent_until(self) -> int:
        """A time before which it has no further output, unless more input comes."""
        return self._silent_until(self.sensors)

    def redraw(self, now: int) -> None:
        for faults in self.sensors.faults.values():
            faults.redraw(now)

    def _segments(self, until: int) -> Segments:
        return self.itineraries.needed(self.sensors.reached, until)

    def _silent_until(self, sensors: SensorSet) -> int:
        return min(sensors.silent_until(self.itineraries.near.current()), self.itineraries.edge)


class LiveSensorGroup(SensorGroup):
    """A group of sensors that are listened to. It looks ahead on a copy of their state.

    A pass costs about the same however short it is. So the copy mostly starts from an earlier
    state, which spares the pass that would catch up first.

    `all_sensors` are those of the building, by number.
    """

    def __init__(
        self, sensors: SensorSet, all_sensors: Sequence[MountedSensor], has_crowd: bool = False
    ) -> None:
        super().__init__(sensors)
        self.all_sensors, self.follows_crowd = all_sensors, has_crowd and not sensors.air
        rate = sensors.peak_rate()
        #: How far it looks ahead: at the most after any input, and the next time.
        self.stride = time_for(_READINGS_AHEAD, rate, _USUAL_AHEAD)
        rate -= (1 - _COST_OF_AIR) * sensors.air.rate if sensors.air else 0
        #: How far it comes to look ahead while there is no input.
        self.longest = time_for(_READINGS_AHEAD, rate, _LONGEST_AHEAD)
        if sensors.air:  # no input can spoil the rest of a step
            self.stride = min(max(self.stride, sensors.air.step), self.longest)
        self.reach = self.stride
        #: The readings of the latest look ahead. There are no others before `horizon`.
        self.upcoming: list[tuple[int, Reading]] = []
        self.horizon = 0
        #: The state at the end of that look ahead, and its output, while no input has spoilt them.
        self.foreseen: tuple[SensorSet, SensorOutput] | None = None
        #: When it last looked ahead, and when the first input came after that.
        self.looked_at, self.input_at = 0, FOREVER
        #: How often it has looked ahead from the state that it has.
        self.looks = 0

    def take(self, now: int, message: Movement | SensorInput | Damage) -> bool:
        if self.foreseen:
            self._adopt_foreseen(now)
        if matters := super().take(now, message):
            if self.input_at == FOREVER:
                self.foreseen, self.reach, self.input_at = None, min(self.reach, self.stride), now
                self.horizon = min(self.horizon, self._first_effect(now))
                if (last := self._count_before(self.horizon) + _MOST_WASTED) < len(self.upcoming):
                    self.reach = min(self.reach, self.upcoming[last][0] + 1 - now)
            if isinstance(message, Damage):
                self.horizon = min(self.horizon, now)
            elif self.follows_crowd and now % _CROWD_STEP == 0 and isinstance(message, Movement):
                self.reach = min(self.reach, _CROWD_STEP)
        return matters

    def catch_up(self, now: int, air: AirValues | None = None) -> None:
        self._adopt_foreseen(now)
        if now > self.sensors.reached:
            self.foreseen = None  # its output would now hold some readings a second time
            self.looks = 0
            super().catch_up(now, air)

    def give_output(self, now: int) -> None:
        """Put all that comes before `now` in `output`. Its state may stay behind."""
        self._adopt_foreseen(now)
        if self._foreseen_silence() < now:
            self.catch_up(now)

    def silent_until(self) -> int:
        known = self._foreseen_silence()
        return known if known > self.sensors.reached else super().silent_until()

    def redraw(self, now: int) -> None:
        super().redraw(now)
        self.foreseen, self.horizon = None, now

    def look_ahead(self, now: int) -> None:
        """Make sure that its horizon lies after `now`."""
        if self.horizon > now:
            return
        self._adopt_foreseen(now)
        if self._is_far_behind(now):
            self.catch_up(now)
        until, copy = self._end_of_look(now), copy_state(self.sensors)
        output = copy.advance(self._segments(until), until)
        self.foreseen, agents = (copy, output), copy.site.agents
        self.horizon = copy.next_look(until) if copy.air else until
        if self.follows_crowd and until % _CROWD_STEP == 0:  # so as not to wake before the crowd
            self.horizon = max(until, min(until + 1, self._silent_until(copy)))
        self.looked_at, self.input_at, self.looks = now, FOREVER, self.looks + 1
        self.reach = min(self.longest, 4 * self.reach)
        rows = to_rows(output.batches, self.all_sensors, agents) if output.batches else None
        self.upcoming = list(readings_in(rows)) if rows else []

    def readings_between(self, since: int, until: int) -> list[tuple[int, Reading]]:
        return self.upcoming[self._count_before(since) : self._count_before(until)]

    def _count_before(self, time: int) -> int:
        return bisect_left(self.upcoming, (time,))

    def _adopt_foreseen(self, now: int) -> None:
        """Take the state and the output of the latest look ahead, if all of that has come true."""
        if self.foreseen and now >= self.foreseen[0].reached:
            (self.sensors, output), self.foreseen, self.looks = self.foreseen, None, 0
            self.output.append(output)
            self.itineraries.forget(self.sensors.reached)

    def _foreseen_silence(self) -> int:
        """A time before which it has no further reading or step of the air, by its look ahead."""
        reached, air, silence = self.sensors.reached, self.sensors.air, self.horizon
        if (place := self._count_before(reached)) < len(self.upcoming):
            silence = min(silence, self.upcoming[place][0])
        return min(silence, reached + -reached % air.step) if air else silence

    def _is_far_behind(self, now: int) -> bool:
        """Whether catching up costs less than going through the same past again."""
        reached = self.sensors.reached
        return (
            self.looks >= _LOOKS_FROM_ONE_STATE
            or 2 * (now - reached) > self.stride
            or self._count_before(now) - self._count_before(reached) > _FEW_READINGS
            or len(self.itineraries.near.current()) > _FEW_SEGMENTS
        )

    def _end_of_look(self, now: int) -> int:
        """If input is likely to spoil the air again, it looks only as far as none can."""
        if air := self.sensors.air:
            step = now - now % air.step + air.step
            if self.input_at - self.looked_at < self._first_effect(now) - now:
                return step if self.sensors.clocks.next_from(now + 1) < step else now + 1
        return now + self.reach

    def _first_effect(self, now: int) -> int:
        """The earliest time at which an input, other than damage, can change a reading."""
        air = self.sensors.air
        if air is None:
            return now
        # Nothing shows before the next step of the air, nor before a gauge looks at it.
        step = now - now % air.step + air.step
        return step if self.sensors.gauges.any_on_change else self.sensors.clocks.next_from(step)
