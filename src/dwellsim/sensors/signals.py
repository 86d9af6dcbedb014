"""The true value that each gauge follows, from what people do and from the air."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import normals, uniforms
from dwellsim.devs import SECOND, Stream
from dwellsim.messages.air import AirModel, Switches
from dwellsim.messages.home import Mark
from dwellsim.messages.movement import Entries, Segments
from dwellsim.messages.rows import NOTHING
from dwellsim.messages.sharing import shared
from dwellsim.sensors import gauges
from dwellsim.sensors.mounting import Mounted
from dwellsim.sensors.occupancy import Index
from dwellsim.space import Plan
from dwellsim.space.footprints import room_holding
from dwellsim.space.frame import OUTSIDE

Integers = NDArray[np.int64]

_SWING = 2 * SECOND  # a door closes this long after someone is through
_SAME_HOLD = 5 * SECOND  # a hold that varies is drawn anew this often
_MILLI = 1_000  # meters count in thousandths, since whole numbers add up without drifting
_NONE = np.empty((3, 0), np.int64)
_STILL = np.empty(0, np.int64), np.empty(0), np.empty(0, np.int64), np.empty(0, np.bool_)


class Happenings(NamedTuple):
    """All that sensors learn of the time from `since` up to `until`."""

    since: int
    until: int
    segments: Segments
    entries: Entries
    switches: Switches


class Signal(NamedTuple):
    """A step function: the value before the first step, and the steps."""

    before: float
    time: Integers
    value: NDArray[np.float64]
    cause: Integers
    #: Whether each step was known before its instant, and so comes before a periodic reading.
    foreseen: NDArray[np.bool_]


@shared
class _Wiring(NamedTuple):
    """What each gauge is tied to, by its number among all sensors. Read-only."""

    motion: Index
    mats: Index
    doors: Index
    weights: dict[int, tuple[Integers, Integers]]  # fixtures, and what each adds while on
    rooms: dict[int, int]
    worn: dict[tuple[str, str], list[int]]  # by wearer and what they detect
    sensors: Sequence[Mounted]


class Signals:
    """Every gauge but those of the air follows a count, which events move up and down."""

    def __init__(
        self, sensors: Sequence[Mounted], plan: Plan, agents: int, seed: int, air: AirModel | None
    ) -> None:
        self.plan, self.air = plan, air
        self.tile_of = np.full(agents, OUTSIDE)
        self.level = {n: 0 for n, s in enumerate(sensors) if isinstance(s.sensor, gauges.Gauge)}
        self.last_air: dict[int, float] = {}
        #: Rows of times, changes and causes that are known but still to come.
        self.releases: dict[int, Integers] = {}
        self.blinks = {
            n: Stream(seed, each.name, "sensitivity")
            for n, each in enumerate(sensors)
            if isinstance(each.sensor, gauges.MotionSensor)
        }
        weights, rooms = {}, {}
        worn: dict[tuple[str, str], list[int]] = {}
        for number in self.level:
            sensor, footprint = sensors[number].sensor, sensors[number].footprint
            if isinstance(sensor, gauges.AirGauge):
                rooms[number] = room_holding(plan.layout, footprint)
            elif isinstance(sensor, gauges.WearableSensor):
                for label in set(sensor.detects):
                    worn.setdefault((sensor.wearer, label), []).append(number)
            elif isinstance(sensor, gauges.FixtureGauge | gauges.Meter):
                tied = tied_to(sensor, plan)
                self.level[number] = sum(
                    off + on * plan.fixtures[f].starts_on for f, (off, on) in tied.items()
                )
                weights[number] = (
                    np.array(list(tied), np.int64),
                    np.array([on for _, on in tied.values()], np.int64),
                )

        def index(wanted: Any) -> Index:
            areas = [s.footprint.interact[: None if wanted(s.sensor) else 0] for s in sensors]
            return Index.of(areas, [], plan.frame)

        self.wiring = _Wiring(
            index(lambda sensor: isinstance(sensor, gauges.MotionSensor)),
            index(lambda sensor: isinstance(sensor, gauges.PressureSensor)),
            index(lambda sensor: isinstance(sensor, gauges.ContactSensor) and sensor.door),
            weights,
            rooms,
            worn,
            sensors,
        )

    def notice(self, mark: Mark, agent: int) -> None:
        """What someone begins or ends shows in their wearables after a delay."""
        for number in self.wiring.worn[mark.subject, mark.name]:
            sensor: Any = self.wiring.sensors[number].sensor
            step = np.array([[mark.time + sensor.delay], [1 if mark.starts else -1], [agent]])
            self.releases[number] = np.hstack([self.releases.get(number, _NONE), step])

    def advance(self, what: Happenings) -> Iterator[tuple[int, Signal]]:
        wiring = self.wiring
        events: dict[int, list[Integers]] = {}
        for number, rows in (*self._movements(what), *self._passages(what), *self._weight(what)):
            events.setdefault(number, []).append(rows)
        air = self.air.advance(what.entries, what.switches, what.until) if self.air else None
        switched = set(what.switches.fixture.tolist())
        for number in self.level:
            sensor = wiring.sensors[number].sensor
            if air and number in wiring.rooms:
                values = getattr(air, next(iter(sensor.properties)))[:, wiring.rooms[number]]
                before = self.last_air.get(number, np.nan)
                self.last_air[number] = values[-1] if len(values) else before
                causes, foreseen = np.full(len(values), NOTHING), np.ones(len(values), np.bool_)
                yield number, Signal(before, air.time, values, causes, foreseen)
            else:
                meter = isinstance(sensor, gauges.Meter)
                if number in events or self._stirs(number, switched, what.until):
                    yield number, self._count(number, events.get(number, []), what, meter)
                else:  # as most are, when a listener makes the stretches short
                    level = self.level[number]
                    yield number, Signal(level / _MILLI if meter else float(level > 0), *_STILL)

    def _stirs(self, number: int, switched: set[int], until: int) -> bool:
        releases, tied = self.releases.get(number, _NONE), self.wiring.weights.get(number)
        if releases.size and releases[0, 0] < until:
            return True
        return bool(tied and switched and not switched.isdisjoint(tied[0].tolist()))

    def _count(self, number: int, events: list[Integers], what: Happenings, meter: bool) -> Signal:
        rows = np.concatenate([self.releases.get(number, _NONE), *events], axis=1)
        # A release comes first, and then in order of cause, however the time was cut up.
        rows = rows[:, np.lexsort((rows[2], rows[1], rows[0]))]
        due = np.searchsorted(rows[0], what.until)
        rows, self.releases[number] = rows[:, :due], rows[:, due:].copy()
        if not self.releases[number].size:
            del self.releases[number]
        foreseen = rows[1] < 0
        if number in self.wiring.weights and len(what.switches.time):
            fixtures, weights = self.wiring.weights[number]
            time, fixture, on, cause = (
                column[np.isin(what.switches.fixture, fixtures)] for column in what.switches
            )
            switched = [time, weights[np.searchsorted(fixtures, fixture)] * (2 * on - 1), cause]
            order = np.concatenate([rows[0], time]).argsort(kind="stable")
            rows = np.concatenate([rows, switched], axis=1)[:, order]
            foreseen = np.concatenate([foreseen, np.zeros(len(time), np.bool_)])[order]
        levels = np.concatenate([[self.level[number]], rows[1]]).cumsum()
        self.level[number] = int(levels[-1])
        values = levels / _MILLI if meter else (levels > 0).astype(np.float64)
        steps = values[1:] != values[:-1]
        return Signal(values[0], rows[0, steps], values[1:][steps], rows[2, steps], foreseen[steps])

    def _movements(self, what: Happenings) -> Iterator[tuple[int, Integers]]:
        """Each half of a segment is movement on one tile."""
        if not self.blinks:
            return
        segments = what.segments.compress(what.segments["end"] > what.segments["start"])
        origin, target = (self._tiles(segments, end) for end in ("from", "to"))
        start, end, small = segments["start"], segments["end"], origin == target
        half_way = np.where(small, end, (start + end) // 2)
        begin, finish = np.concatenate([start, half_way]), np.concatenate([half_way, end])
        tiles = np.concatenate([origin, np.where(small, OUTSIDE, target)])
        tiles[(begin < what.since) | (begin >= what.until)] = OUTSIDE
        agent, small = np.tile(segments["agent"].astype(np.int64), 2), np.tile(small, 2)
        for number, seen in self.wiring.motion.watchers(tiles).items():
            sensor: Any = self.wiring.sensors[number].sensor
            key = np.uint64(self.blinks[number].key)
            luck = uniforms(key, begin[seen])
            seen = seen[~small[seen] | (luck < sensor.sensitivity)]
            hold = sensor.hold
            if sensor.hold_spread:
                # Negative counters are free, and the steps of one passing mostly share a draw.
                luck = normals(key, -1 - finish[seen] // _SAME_HOLD)
                hold = (hold * np.exp(sensor.hold_spread * luck.clip(-2, 2))).astype(np.int64)
            yield number, _spells(begin[seen], finish[seen] + hold, agent[seen])

    def _passages(self, what: Happenings) -> Iterator[tuple[int, Integers]]:
        """Steps from one side of a door to the other."""
        if not len(self.wiring.doors.sensors):
            return
        segments = what.segments.compress(what.segments["start"] >= what.since)
        origin, target = (self._tiles(segments, end) for end in ("from", "to"))
        room_of = self.plan.layout.room_of
        crosses = (room_of[origin] != room_of[target]) & (segments["start"] < what.until)
        for number, near in self.wiring.doors.watchers(np.where(crosses, origin, OUTSIDE)).items():
            near = near[np.isin(target[near], self.wiring.sensors[number].footprint.interact)]
            start, end, agent = (segments[name][near] for name in ("start", "end", "agent"))
            yield number, _spells(start, end + _SWING, agent)

    def _weight(self, what: Happenings) -> Iterator[tuple[int, Integers]]:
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

    def _tiles(self, segments: Segments, end: str) -> Any:
        floor = segments[f"{end}_floor"].astype(np.int64)
        return self.plan.frame.under(floor, segments[f"{end}_x"], segments[f"{end}_y"])


def _spells(start: Integers, end: Integers, agent: Integers) -> Integers:
    changes = np.repeat([1, -1], len(start))
    return np.array([np.concatenate([start, end]), changes, np.tile(agent, 2)], np.int64)


def tied_to(sensor: gauges.Gauge, plan: Plan) -> dict[int, tuple[int, int]]:
    """The fixtures that a gauge follows, each with what it counts while off, and adds while on."""
    fixtures, rooms = plan.fixtures, list(plan.layout.rooms)
    way = sensor.way()
    if not isinstance(sensor, gauges.Meter):
        opened = isinstance(sensor, gauges.ContactSensor | gauges.ItemSensor)
        family = {"room": "light", "object": "lid" if opened else "object"}.get(str(way), str(way))
        return {fixtures.numbers[family, getattr(sensor, str(way))]: (0, 1)}
    if sensor.object is not None:
        numbers = [fixtures.numbers["object", sensor.object]]
    else:
        room = None if sensor.room is None else (rooms.index(sensor.room),)
        numbers = [n for n, fixture in enumerate(fixtures) if room in (None, fixture.rooms)]
    tied = {}
    for number in numbers:
        draws = fixtures[number].draws
        off, on = (
            (draws.standby, draws.power)
            if isinstance(sensor, gauges.PowerSensor)
            else (0, draws.water)
        )
        tied[number] = round(off * _MILLI), round(on * _MILLI) - round(off * _MILLI)
    return tied
