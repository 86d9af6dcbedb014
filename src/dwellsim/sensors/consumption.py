"""What each appliance, light, actuator and active sensor draws, for the meters to add up."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.air import Switches
from dwellsim.messages.home import ActuatorLevel, LightLevel
from dwellsim.messages.rows import NOTHING
from dwellsim.messages.sharing import shared
from dwellsim.sensors.kinds import ActiveSensor, Draw
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space import Plan
from dwellsim.space.actuators import ActuatorSpec, light_name
from dwellsim.space.fixtures import Fixture
from dwellsim.space.footprints import room_holding
from dwellsim.space.furniture import kind_of
from dwellsim.space.load_patterns import LOAD_PATTERNS
from dwellsim.space.loads import MILLI, ApplianceLoads

Integers = NDArray[np.int64]
Supply = Literal["power", "water"]

_SWITCHED, _COMMANDED = range(2)
#: A consumer's new draw: the time, the consumer, the way (_SWITCHED or _COMMANDED), the power and
#: the water in thousandths, the cause, and whether a fixture is now on. NumPy reads plain tuples
#: several times faster than named ones.
_DrawEvent = tuple[int, int, int, int, int, int, bool]
_EVENT_COLUMNS = 7
_TIME = itemgetter(0)


class DrawChanges(NamedTuple):
    """Changes of what consumers draw, in order of time, in thousandths of W and of l/min."""

    time: Integers
    consumer: Integers
    power: Integers
    water: Integers
    cause: Integers


class ConsumerInfo(NamedTuple):
    """A consumer's name, its kind of object or type of actuator, and its room."""

    name: str | None
    kind: str | None
    room: str | None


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
        kinds = [each.kind or each.family for each in fixtures]
        kinds += [each.type for each in self.actuators]
        self.described = [
            ConsumerInfo(name, kind, room) for (name, room), kind in zip(places, kinds, strict=True)
        ]
        #: For each fixture, whether switching it can change what it draws.
        self.may_draw = [
            each.kind in LOAD_PATTERNS or each.draws.power != each.draws.standby
            for each in fixtures
        ]
        #: For each fixture, its power and water in thousandths while it is off, and fully on.
        self.switched = [
            [_thousandths(self.of_fixture(number, on)) for on in (False, True)]
            for number in range(len(fixtures))
        ]
        #: The consumer and its draw after each (sensor, command).
        self.commanded: dict[tuple[str, str], tuple[int, Draw]] = {}
        for name, sensor, footprint in sensors:
            if not isinstance(sensor, ActiveSensor) or not (draws := sensor.draws()):
                continue
            number = fixtures.numbers.get(("object", sensor.object or ""), len(places))
            if number == len(places):
                places.append((None, room_names.get(room_holding(plan.layout, footprint))))
                self.described.append(ConsumerInfo(name, kind_of(sensor.type, None), places[-1][1]))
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

    def of_fixture(self, fixture: int, on: bool, level: float = 1) -> Draw:
        """`level` is a light's brightness, from 0 to 1."""
        draws = self.fixtures[fixture].draws
        power = draws.power - (1 - level) * (draws.power - draws.standby)
        return Draw(power, draws.water) if on else Draw(draws.standby)

    def can_draw(self, circuit: Sequence[int], supply: Supply) -> bool:
        """Whether any of these consumers ever draws power, or water."""
        first_actuator = len(self.fixtures)
        draws = [draw for number, draw in self.commanded.values() if number in circuit]
        draws += [self.of_fixture(number, True) for number in circuit if number < first_actuator]
        actuators = enumerate(self.actuators, first_actuator)
        draws += [Draw(each.electric_w) for number, each in actuators if number in circuit]
        return any(getattr(draw, supply) for draw in draws)


class ConsumerStates:
    """The state of what each consumer draws. It stores events, and works them out in batches.

    Only the `metered` fixtures follow their load patterns.
    """

    def __init__(self, consumers: Consumers, metered: Iterable[int], seed: int) -> None:
        self.consumers = consumers
        self.loads = ApplianceLoads(consumers.fixtures, metered, seed)
        #: The fixtures that are on, and the level of each light that has been dimmed.
        self.on = {number for number, each in enumerate(consumers.fixtures) if each.starts_on}
        self.light_levels: dict[int, float] = {}
        #: In order of time and arrival.
        self.waiting: list[_DrawEvent] = []
        #: The latest power and water of each consumer, by _SWITCHED and _COMMANDED.
        self.power, self.water = np.zeros((2, consumers.count, 2), np.int64)
        for number, fixture in enumerate(consumers.fixtures):
            draw = consumers.switched[number][fixture.starts_on]
            self.power[number, _SWITCHED], self.water[number, _SWITCHED] = draw
        levels = self.loads.at_start()
        self.power[levels.fixture, _SWITCHED] = levels.power

    def total(self, circuit: Integers, supply: Supply) -> int:
        """What these consumers draw, in thousandths."""
        return int(getattr(self, supply)[circuit].max(axis=1).sum())

    def switch(self, time: int, fixture: int, on: bool, cause: int) -> None:
        (self.on.add if on else self.on.discard)(fixture)
        draw = self.consumers.switched[fixture][on]
        if fixture in self.light_levels:
            draw = _thousandths(self.consumers.of_fixture(fixture, on, self.light_levels[fixture]))
        self._add(time, fixture, _SWITCHED, draw, cause, on)

    def dim(self, time: int, light: LightLevel) -> None:
        self.light_levels[light.fixture] = light.level
        if light.fixture in self.on:
            self.switch(time, light.fixture, True, NOTHING)

    def adjust(self, time: int, level: ActuatorLevel) -> None:
        consumer = len(self.consumers.fixtures) + level.actuator
        power = self.consumers.actuators[level.actuator].electric_w * level.level
        self._add(time, consumer, _SWITCHED, _thousandths(Draw(power)), NOTHING)

    def obey(self, time: int, sensor: str, command: str, cause: int) -> bool:
        """Returns whether the command changes what anything draws."""
        if changes_draw := (sensor, command) in self.consumers.commanded:
            consumer, draw = self.consumers.commanded[sensor, command]
            if draw.lasts is not None:
                # Given again before it is over, it goes on for that much longer.
                ends = [e for e in self.waiting if e[1:3] == (consumer, _COMMANDED) and e[0] > time]
                self.waiting = [event for event in self.waiting if event not in ends]
                end = (ends[-1][0] if ends else time) + draw.lasts
                self._add(end, consumer, _COMMANDED, (0, 0), cause)
            self._add(time, consumer, _COMMANDED, _thousandths(draw), cause)
        return changes_draw

    def next_change(self) -> int:
        return min(self.waiting[0][0] if self.waiting else FOREVER, self.loads.next_change)

    def advance(self, until: int) -> DrawChanges:
        count = bisect_left(self.waiting, until, key=_TIME)
        events = np.array(self.waiting[:count], np.int64).reshape(-1, _EVENT_COLUMNS).T
        del self.waiting[:count]
        time, consumer, way, power, water, cause, _ = self._with_load_patterns(events, until)
        more_power = _changes(self.power, consumer, way, power)
        more_water = _changes(self.water, consumer, way, water)
        return DrawChanges(time, consumer, more_power, more_water, cause)

    def _with_load_patterns(self, events: Integers, until: int) -> Integers:
        """The columns of the events, with the levels that appliances take and their own changes."""
        time, consumer, way, power, water, cause, on = events
        own = np.flatnonzero((way == _SWITCHED) & (consumer < len(self.consumers.fixtures)))
        own = own[self.loads.includes(consumer[own])]
        switches = Switches(time[own], consumer[own], on[own], cause[own])
        switched, more = self.loads.advance(switches, until)
        power[own], water[own] = switched.power, switched.water
        ways, causes = (np.full(len(more.time), each) for each in (_SWITCHED, NOTHING))
        added = more.time, more.fixture, ways, more.power, more.water, causes, np.zeros_like(ways)
        events = np.hstack([added, events])
        return np.ascontiguousarray(events[:, events[0].argsort(kind="stable")])

    def _add(
        self,
        time: int,
        consumer: int,
        way: int,
        draw: tuple[int, int],
        cause: int,
        on: bool = False,
    ) -> None:
        event = time, consumer, way, draw[0], draw[1], cause, on
        if self.waiting and self.waiting[-1][0] > time:
            insort(self.waiting, event, key=_TIME)
        else:
            self.waiting.append(event)


@compiled
def _changes(latest: Integers, consumer: Integers, way: Integers, amount: Integers) -> Integers:
    """How each event changes its consumer's draw, which is the greater of its two ways."""
    changes = np.empty(len(consumer), np.int64)
    for row in range(len(consumer)):
        ways = latest[consumer[row]]
        before, ways[way[row]] = max(ways[_SWITCHED], ways[_COMMANDED]), amount[row]
        changes[row] = max(ways[_SWITCHED], ways[_COMMANDED]) - before
    return changes


def _metered_name(fixture: Fixture) -> str | None:
    if fixture.family == "light":
        return light_name(fixture.name)
    return fixture.name if fixture.family == "object" else None


def _thousandths(draw: Draw) -> tuple[int, int]:
    return round(draw.power * MILLI), round(draw.water * MILLI)
