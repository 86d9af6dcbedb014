"""What each appliance, light, actuator and active sensor draws, for the meters to add up."""

from bisect import bisect_left, insort
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.home import ActuatorLevel
from dwellsim.messages.rows import NOTHING
from dwellsim.messages.sharing import shared
from dwellsim.sensors.kinds import ActiveSensor, Draw
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space import Plan
from dwellsim.space.actuators import ActuatorSpec, light_name
from dwellsim.space.fixtures import Fixture
from dwellsim.space.footprints import room_holding

Integers = NDArray[np.int64]
Supply = Literal["power", "water"]

#: Meters count in thousandths, since whole numbers add up without drifting.
MILLI = 1_000
_SWITCHED, _COMMANDED = range(2)


class DrawChanges(NamedTuple):
    """Changes of what consumers draw, in order of time, in thousandths of W and of l/min."""

    time: Integers
    consumer: Integers
    power: Integers
    water: Integers
    cause: Integers


@shared
class Consumers:
    """Everything that draws power or water, numbered: fixtures, actuators, then active sensors.

    An active sensor that stands on an object has that object's number, so the two count once.
    """

    def __init__(
        self, plan: Plan, actuators: Mapping[str, ActuatorSpec], sensors: Sequence[MountedSensor]
    ) -> None:
        fixtures = plan.fixtures
        room_names = dict(enumerate(plan.layout.rooms))
        self.fixtures, self.actuators = fixtures, list(actuators.values())
        # For each consumer: the `object` by which a meter names it, and its room.
        places = [(_metered_name(each), room_names.get(max(each.rooms))) for each in fixtures]
        places += [(name, actuator.room) for name, actuator in actuators.items()]
        #: The consumer and its draw after each (sensor, command).
        self.commanded: dict[tuple[str, str], tuple[int, Draw]] = {}
        for name, sensor, footprint in sensors:
            if not isinstance(sensor, ActiveSensor) or not (draws := sensor.draws()):
                continue
            number = fixtures.numbers.get(("object", sensor.object or ""), len(places))
            if number == len(places):
                places.append((None, room_names.get(room_holding(plan.layout, footprint))))
            own_power = fixtures[number].draws.power if sensor.object else 0
            for command, draw in draws.items():
                power = draw.power and (own_power or draw.power)
                self.commanded[name, command] = number, draw._replace(power=power)
        self.count = len(places)
        #: The consumers behind a meter, by its `object` and its `room`.
        self.circuits: dict[tuple[str | None, str | None], list[int]] = {}
        for number, (called, room) in enumerate(places):
            for circuit in {(called, None), (None, room), (None, None)}:
                self.circuits.setdefault(circuit, []).append(number)

    def behind(self, object: str | None, room: str | None) -> list[int]:
        """The consumers, in order, that a meter with this `object` and `room` counts."""
        return self.circuits.get((object, room), [])

    def of_fixture(self, fixture: int, on: bool) -> Draw:
        draws = self.fixtures[fixture].draws
        return Draw(draws.power, draws.water) if on else Draw(draws.standby)

    def can_draw(self, circuit: Sequence[int], supply: Supply) -> bool:
        """Whether any of these consumers ever draws power, or water."""
        first_actuator = len(self.fixtures)
        draws = [draw for number, draw in self.commanded.values() if number in circuit]
        draws += [self.of_fixture(number, True) for number in circuit if number < first_actuator]
        actuators = enumerate(self.actuators, first_actuator)
        draws += [Draw(each.electric_w) for number, each in actuators if number in circuit]
        return any(getattr(draw, supply) for draw in draws)

    def at_start(self, circuit: Sequence[int], supply: Supply) -> int:
        """What these consumers draw before anything happens, in thousandths."""
        fixtures = (number for number in circuit if number < len(self.fixtures))
        draws = (self.of_fixture(n, self.fixtures[n].starts_on) for n in fixtures)
        return sum(round(getattr(draw, supply) * MILLI) for draw in draws)


class ConsumerStates:
    """The state of what each consumer draws. It stores events, and works them out in batches."""

    def __init__(self, consumers: Consumers) -> None:
        self.consumers = consumers
        #: (time, consumer, _SWITCHED or _COMMANDED, draw, cause), in order of time and arrival.
        self.waiting: list[tuple[int, int, int, Draw, int]] = []
        #: The latest draw of each consumer that has changed, by its switch and by commands.
        self.latest: dict[int, list[tuple[int, int]]] = {}

    def switch(self, time: int, fixture: int, on: bool, cause: int) -> None:
        self._add(time, fixture, _SWITCHED, self.consumers.of_fixture(fixture, on), cause)

    def adjust(self, time: int, level: ActuatorLevel) -> None:
        consumer = len(self.consumers.fixtures) + level.actuator
        power = self.consumers.actuators[level.actuator].electric_w * level.level
        self._add(time, consumer, _SWITCHED, Draw(power), NOTHING)

    def obey(self, time: int, sensor: str, command: str, cause: int) -> bool:
        """Returns whether the command changes what anything draws."""
        if changes_draw := (sensor, command) in self.consumers.commanded:
            consumer, draw = self.consumers.commanded[sensor, command]
            if draw.lasts is not None:
                # Given again before it is over, it goes on for that much longer.
                ends = [e for e in self.waiting if e[1:3] == (consumer, _COMMANDED) and e[0] > time]
                self.waiting = [event for event in self.waiting if event not in ends]
                end = (ends[-1][0] if ends else time) + draw.lasts
                self._add(end, consumer, _COMMANDED, Draw(), cause)
            self._add(time, consumer, _COMMANDED, draw, cause)
        return changes_draw

    def next_change(self) -> int:
        return self.waiting[0][0] if self.waiting else FOREVER

    def advance(self, until: int) -> DrawChanges:
        count, changes = bisect_left(self.waiting, until, key=itemgetter(0)), []
        for time, consumer, way, draw, cause in self.waiting[:count]:
            if consumer not in self.latest:
                self.latest[consumer] = [self._at_start(consumer), (0, 0)]
            ways = self.latest[consumer]
            power, water = map(max, *ways)
            ways[way] = _thousandths(draw)
            new_power, new_water = map(max, *ways)
            changes.append((time, consumer, new_power - power, new_water - water, cause))
        del self.waiting[:count]
        return DrawChanges(*np.array(changes, np.int64).reshape(-1, 5).T)

    def _add(self, time: int, consumer: int, way: int, draw: Draw, cause: int) -> None:
        insort(self.waiting, (time, consumer, way, draw, cause), key=itemgetter(0))

    def _at_start(self, consumer: int) -> tuple[int, int]:
        fixtures = self.consumers.fixtures
        if consumer >= len(fixtures):
            return 0, 0
        return _thousandths(self.consumers.of_fixture(consumer, fixtures[consumer].starts_on))


def _metered_name(fixture: Fixture) -> str | None:
    if fixture.family == "light":
        return light_name(fixture.name)
    return fixture.name if fixture.family == "object" else None


def _thousandths(draw: Draw) -> tuple[int, int]:
    return round(draw.power * MILLI), round(draw.water * MILLI)
