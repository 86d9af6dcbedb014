"""The true value that each gauge follows, from what people do and from the air."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.air import AirModel, Switches
from dwellsim.messages.home import IntervalMark
from dwellsim.messages.movement import Segments, TileEntries
from dwellsim.messages.rows import NOTHING
from dwellsim.messages.sharing import shared
from dwellsim.sensors import gauges
from dwellsim.sensors.consumption import MILLI, Consumers, DrawChanges
from dwellsim.sensors.motion import MotionDetection
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.occupancy import TileSensorIndex
from dwellsim.space import Plan
from dwellsim.space.footprints import room_holding
from dwellsim.space.tiles import OUTSIDE

Integers = NDArray[np.int64]

_NONE = np.empty((3, 0), np.int64)
_STILL = np.empty(0, np.int64), np.empty(0), np.empty(0, np.int64), np.empty(0, np.bool_)


class GaugeInputs(NamedTuple):
    """All that sensors learn of the time from `since` up to `until`."""

    since: int
    until: int
    segments: Segments
    entries: TileEntries
    switches: Switches
    #: The state of each fixture before those switches.
    were_open: NDArray[np.bool_]
    draws: DrawChanges


class TrueValue(NamedTuple):
    """A step function: the value before the first step, and the steps."""

    before: float
    time: Integers
    value: NDArray[np.float64]
    cause: Integers
    #: Whether each step was known before its instant, and so comes before a periodic reading.
    foreseen: NDArray[np.bool_]


@shared
class _GaugeSources(NamedTuple):
    """What each gauge is tied to, by its number among all sensors. Read-only."""

    mats: TileSensorIndex
    fixtures: dict[int, int]
    meters: set[int]
    metering: TileSensorIndex  # the meters that count each consumer, which here stands for a tile
    rooms: dict[int, int]
    worn: dict[tuple[str, str], list[int]]  # by wearer and what they detect
    sensors: Sequence[MountedSensor]


class TrueValues:
    """Every gauge but those of the air follows a count, which events move up and down."""

    def __init__(
        self,
        sensors: Sequence[MountedSensor],
        plan: Plan,
        agents: int,
        seed: int,
        air: AirModel | None,
        consumers: Consumers,
    ) -> None:
        self.air, self.motion = air, MotionDetection(sensors, plan.frame, seed)
        self.tile_of = np.full(agents, OUTSIDE)
        self.level = {n: 0 for n, s in enumerate(sensors) if isinstance(s.sensor, gauges.Gauge)}
        self.last_air: dict[int, float] = {}
        #: Rows of times, changes and causes that are known but still to come.
        self.releases: dict[int, Integers] = {}
        mats = [
            s.footprint.interact[: None if isinstance(s.sensor, gauges.PressureSensor) else 0]
            for s in sensors
        ]
        behind = [
            np.array(consumers.behind(s.sensor) if isinstance(s.sensor, gauges.Meter) else [], int)
            for s in sensors
        ]
        on_mats, metering = (
            TileSensorIndex.of(mats, [], plan.frame.size),
            TileSensorIndex.of(behind, [], consumers.count),
        )
        self.wiring = wiring = _GaugeSources(on_mats, {}, set(), metering, {}, {}, sensors)
        for number in self.level:
            sensor, footprint = sensors[number].sensor, sensors[number].footprint
            if isinstance(sensor, gauges.AirGauge):
                wiring.rooms[number] = room_holding(plan.layout, footprint)
            elif isinstance(sensor, gauges.WearableSensor):
                for label in set(sensor.detects):
                    wiring.worn.setdefault((sensor.wearer, label), []).append(number)
            elif isinstance(sensor, gauges.FixtureGauge):
                wiring.fixtures[number] = tied_to(sensor, plan)
                self.level[number] = int(plan.fixtures[wiring.fixtures[number]].starts_on)
            elif isinstance(sensor, gauges.Meter):
                wiring.meters.add(number)
                self.level[number] = consumers.at_start(sensor)

    def notice(self, mark: IntervalMark, agent: int) -> None:
        """What someone begins or ends shows in their wearables after a delay."""
        for number in self.wiring.worn[mark.subject, mark.name]:
            sensor: Any = self.wiring.sensors[number].sensor
            step = np.array([[mark.time + sensor.delay], [1 if mark.starts else -1], [agent]])
            self.releases[number] = np.hstack([self.releases.get(number, _NONE), step])

    def advance(self, what: GaugeInputs) -> Iterator[tuple[int, TrueValue]]:
        wiring = self.wiring
        events: dict[int, list[Integers]] = {}
        seen = self.motion.advance(
            what.segments, what.switches, what.were_open, what.since, what.until
        )
        for number, rows in (*seen, *self._weight(what)):
            events.setdefault(number, []).append(rows)
        air = self.air.advance(what.entries, what.switches, what.until) if self.air else None
        switched = set(what.switches.fixture.tolist())
        changes = wiring.metering.watchers(what.draws.consumer) if len(what.draws.time) else {}
        for number, level in self.level.items():
            releases = self.releases.get(number, _NONE)
            if air and number in wiring.rooms:
                quantity = next(iter(wiring.sensors[number].sensor.properties))
                values = getattr(air, quantity)[:, wiring.rooms[number]]
                before = self.last_air.get(number, np.nan)
                self.last_air[number] = values[-1] if len(values) else before
                causes, foreseen = np.full(len(values), NOTHING), np.ones(len(values), np.bool_)
                yield number, TrueValue(before, air.time, values, causes, foreseen)
            elif number in changes:
                yield number, self._metered(number, what.draws, changes[number])
            elif wiring.fixtures.get(number) in switched:
                yield number, self._switched(number, what.switches)
            elif number in events or (releases.size and releases[0, 0] < what.until):
                yield number, self._held(number, events.get(number, []), what.until)
            else:  # as most are, when a listener makes the stretches short
                value = level / MILLI if number in wiring.meters else float(level > 0)
                yield number, TrueValue(value, *_STILL)

    def _metered(self, number: int, draws: DrawChanges, own: Integers) -> TrueValue:
        electric = isinstance(self.wiring.sensors[number].sensor, gauges.PowerSensor)
        rows = np.array([draws.time, draws.power if electric else draws.water, draws.cause])[:, own]
        return self._count(number, rows, np.zeros(rows.shape[1], np.bool_))

    def _switched(self, number: int, switches: Switches) -> TrueValue:
        own = switches.fixture == self.wiring.fixtures[number]
        rows = np.array([switches.time, 2 * switches.on - 1, switches.cause])[:, own]
        return self._count(number, rows, np.zeros(rows.shape[1], np.bool_))

    def _held(self, number: int, events: list[Integers], until: int) -> TrueValue:
        rows = np.concatenate([self.releases.pop(number, _NONE), *events], axis=1)
        # A release comes first, and then in order of cause, however the time was cut up.
        rows = rows[:, np.lexsort((rows[2], rows[1], rows[0]))]
        due = np.searchsorted(rows[0], until)
        if due < rows.shape[1]:
            self.releases[number] = rows[:, due:].copy()
        return self._count(number, rows[:, :due], rows[1, :due] < 0)

    def _count(self, number: int, rows: Integers, foreseen: NDArray[np.bool_]) -> TrueValue:
        """From rows of times, changes and causes, in order."""
        levels = np.concatenate([[self.level[number]], rows[1]]).cumsum()
        self.level[number] = int(levels[-1])
        values = levels / MILLI if number in self.wiring.meters else (levels > 0).astype(np.float64)
        steps = values[1:] != values[:-1]
        return TrueValue(
            values[0], rows[0, steps], values[1:][steps], rows[2, steps], foreseen[steps]
        )

    def _weight(self, what: GaugeInputs) -> Iterator[tuple[int, Integers]]:
        """Steps onto and off mats."""
        if not len(self.wiring.mats.sensors):
            return
        time, agent, tile = what.entries
        order = agent.argsort(kind="stable")
        first = np.diff(agent[order], prepend=-1) != 0
        before = np.empty_like(tile)
        before[order] = np.where(first, self.tile_of[agent[order]], np.roll(tile[order], 1))
        last = order[np.roll(first, -1)]
        self.tile_of[agent[last]] = tile[last]
        onto, off = self.wiring.mats.watchers(tile), self.wiring.mats.watchers(before)
        for number in onto | off:
            up, down = onto.get(number, _NONE[0]), off.get(number, _NONE[0])
            for change, steps in ((1, np.setdiff1d(up, down)), (-1, np.setdiff1d(down, up))):
                yield number, np.array([time[steps], np.full(len(steps), change), agent[steps]])


def tied_to(sensor: gauges.FixtureGauge, plan: Plan) -> int:
    """The fixture that a gauge follows."""
    way = str(sensor.way())
    opened = isinstance(sensor, gauges.ContactSensor | gauges.ItemSensor)
    family = {"room": "light", "object": "lid" if opened else "object"}.get(way, way)
    return plan.fixtures.numbers[family, getattr(sensor, way)]
