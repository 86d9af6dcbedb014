"""Takes appliances through their phases. The meters, the air and the fixtures all go by this."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, inner, normal, uniform
from dwellsim.compiled.randomness import draw
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import HOUR, SECOND
from dwellsim.devs import Stream
from dwellsim.devs.streams import stream_key
from dwellsim.messages.air import Switches
from dwellsim.messages.records import Records, record
from dwellsim.messages.sharing import shared
from dwellsim.space.fixtures import Fixture
from dwellsim.space.load_patterns import LOAD_PATTERNS, LoadCourse

Integers = NDArray[np.int64]

#: Loads are counted in thousandths, since whole numbers add up without drifting.
MILLI = 1_000
#: The levels, and the lengths, of one appliance differ from its kind's by up to this share.
_MOST_UNLIKE = 0.08
#: An appliance has been plugged in for up to this long at the start, so each has its own phase.
_LONGEST_HEAD_START = 8 * HOUR
_MOST_DEVIATIONS = 2.5
_NONE = -1

#: `next` is the phase that follows. It is _NONE if this one goes on.
_PHASE = record(float64="seconds power water vapour length_spread level_spread", int64="next")
_COURSE = record(float64="chance length_spread level_spread", int64="first")
#: `on` and `off` are its first courses. A `steady` amount is one that the scenario gives, or _NONE.
_APPLIANCE = record(
    int64="fixture on off steady_power steady_standby steady_water steady_vapour",
    uint64="name",
    float64="size pace",
)
#: `level` and `tempo` scale this use, and `wobble` this phase. `count` counts the draws of `key`.
_USE = record(int64="on phase ends count", uint64="key", float64="level tempo wobble")


class LoadLevels(NamedTuple):
    """What appliances draw from each time on, in thousandths of W, l/min and g/h."""

    time: Integers
    fixture: Integers
    power: Integers
    water: Integers
    vapour: Integers


@shared
class _LoadTables(NamedTuple):
    """The patterns of all kinds, and the lasting traits of some appliances. Read-only."""

    phases: Records
    courses: Records
    appliances: Records
    #: For each fixture of the plan, its place in `appliances`, or _NONE.
    place_of: Integers


class ApplianceLoads:
    """The state of the appliances that have a load pattern, among some of a plan's fixtures.

    What one draws depends only on the seed, its name and the times at which it is switched. So
    each layer keeps an object of its own, and they all agree.
    """

    def __init__(self, fixtures: Sequence[Fixture], among: Iterable[int], seed: int) -> None:
        numbers = np.array([n for n in among if fixtures[n].kind in LOAD_PATTERNS], np.int64)
        place_of = np.full(len(fixtures), _NONE)
        place_of[numbers] = np.arange(len(numbers))
        drawn = [_appliance(number, fixtures[number], seed) for number in numbers.tolist()]
        appliances = np.array([row for row, _ in drawn], _APPLIANCE)
        phases, courses, _ = _patterns()
        self.tables = _LoadTables(phases, courses, appliances, place_of)
        #: An appliance's name is mixed into its key. A copy with a new seed has another.
        self.stream = Stream(seed, "appliances", "uses")
        self.uses = np.zeros(len(numbers), _USE)
        self.uses["on"], self.uses["ends"] = _NONE, FOREVER
        #: The next time at which one changes by itself.
        self.next_change = FOREVER
        plugged_in, off = np.array([time for _, time in drawn], np.int64), np.zeros_like(numbers)
        self.advance(Switches(plugged_in, numbers, off, off), 0)

    def __len__(self) -> int:
        return len(self.uses)

    def includes(self, fixtures: Integers) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = self.tables.place_of[fixtures] != _NONE
        return found

    def at_start(self) -> LoadLevels:
        """What each draws. Ask before the first `advance`."""
        numbers = self.tables.appliances["fixture"].copy()
        off = np.zeros_like(numbers)
        return self.advance(Switches(off, numbers, off, off), 0)[0]

    def advance(self, switches: Switches, until: int) -> tuple[LoadLevels, LoadLevels]:
        """The levels after each switch, and those that they take by themselves before `until`.

        The switches must be of appliances that it `includes`. Within an instant, they come last.
        """
        if not len(switches.time) and self.next_change >= until:
            return _NO_LEVELS, _NO_LEVELS
        switched, own = _run(self.tables, self.uses, np.uint64(self.stream.key), switches, until)
        self.next_change = int(self.uses["ends"].min())
        return LoadLevels(*switched), LoadLevels(*own.take(np.lexsort((own[1], own[0])), axis=1))

    def programme_length(self, fixture: int, start: int) -> int:
        """The microseconds for which a programme runs, if it is started at that time."""
        appliance = self.tables.place_of[fixture]
        return _length(self.tables, appliance, np.zeros(1, _USE), np.uint64(self.stream.key), start)


_NO_LEVELS = LoadLevels(*np.empty((5, 0), np.int64))


@cache
def _patterns() -> tuple[Records, Records, dict[str, tuple[int, int]]]:
    """All phases and courses; and for each kind, its first course when on and when off."""
    phases: list[tuple[float, ...]] = []
    courses: list[tuple[float, ...]] = []

    def add(choices: Sequence[LoadCourse]) -> int:
        left = sum(course.chance for course in choices)
        for course in choices:
            first, own = len(phases), [*course.once, *course.repeated]
            back = first + len(course.once) if course.repeated else _NONE
            following = [*range(first + 1, first + len(own)), back]
            phases.extend((*phase, after) for phase, after in zip(own, following, strict=True))
            # The chance is that of this course, if none before it was chosen.
            chance = 1 if course is choices[-1] else course.chance / left
            courses.append((chance, course.length_spread, course.level_spread, first))
            left -= course.chance
        return len(courses) - len(choices)

    firsts = {}
    for kind, pattern in LOAD_PATTERNS.items():
        on = add(pattern.on)
        firsts[kind] = on, on if pattern.off is pattern.on else add(pattern.off)
    return np.array(phases, _PHASE), np.array(courses, _COURSE), firsts


def _appliance(number: int, fixture: Fixture, seed: int) -> tuple[tuple[float, ...], int]:
    """Its record of the type _APPLIANCE, and the time at which it was plugged in."""
    stream = Stream(seed, fixture.name, "appliance")
    size, pace = (stream.uniform(1 - _MOST_UNLIKE, 1 + _MOST_UNLIKE) for _ in range(2))
    steady = (
        round(amount * MILLI) if key in fixture.steady else _NONE
        for key, amount in fixture.draws._asdict().items()
    )
    courses, name = _patterns()[2][str(fixture.kind)], stream_key(0, fixture.name, "uses")
    return (number, *courses, *steady, name, size, pace), -1 - stream.below(_LONGEST_HEAD_START)


@compiled
def _run(
    tables: _LoadTables, uses: Records, key: np.uint64, switches: Switches, until: int
) -> tuple[Integers, Integers]:
    """The columns of LoadLevels for the switches, and for the other changes in no order."""
    switched, own = [(0, 0, 0, 0, 0)][:0], [(0, 0, 0, 0, 0)][:0]
    count = len(switches.time)
    # Bring an appliance up to each of its switches, and at last bring them all up to `until`.
    for step in range(count + len(uses)):
        place = tables.place_of[switches.fixture[step]] if step < count else step - count
        time = switches.time[step] if step < count else until - 1
        appliance, use = tables.appliances[place], uses[place]
        while use["ends"] <= time:
            change, before = use["ends"], _levels(tables, appliance, use, use["ends"])
            following = tables.phases[use["phase"]]["next"]
            if following <= use["phase"]:  # so that a copy with a new seed goes its own way
                use["key"], use["count"] = draw(key ^ appliance["name"], change), 1
            _enter(tables, use, following, change)
            after = _levels(tables, appliance, use, change)
            if after[2] != before[2] or after[3] != before[3] or after[4] != before[4]:
                own.append(after)
        if step < count:
            was_on, use["on"] = use["on"], switches.on[step]
            if was_on == _NONE or (was_on != use["on"] and appliance["on"] != appliance["off"]):
                _begin(tables, appliance, use, key, time)
            switched.append(_levels(tables, appliance, use, time))
    return _columns(switched), _columns(own)


@compiled
def _length(tables: _LoadTables, place: int, scratch: Records, key: np.uint64, start: int) -> int:
    use = scratch[0]
    use["on"], end = 1, start
    _begin(tables, tables.appliances[place], use, key, start)
    while use["ends"] != FOREVER:
        end = use["ends"]
        _enter(tables, use, tables.phases[use["phase"]]["next"], end)
    return int(end - start + round(tables.phases[use["phase"]]["seconds"] * use["tempo"] * SECOND))


@compiled
def _columns(rows: list[tuple[int, int, int, int, int]]) -> Integers:
    columns = np.empty((5, len(rows)), np.int64)
    for row in range(len(rows)):
        for column in range(5):
            columns[column, row] = rows[row][column]
    return columns


@inner
def _begin(tables: _LoadTables, appliance: Any, use: Any, key: np.uint64, time: int) -> None:
    """Choose a course, and enter its first phase."""
    use["key"], use["count"] = draw(key ^ appliance["name"], time), 1
    number = appliance["on"] if use["on"] else appliance["off"]
    while (
        uniform(draw(use["key"], 0), number - appliance["on"]) >= tables.courses[number]["chance"]
    ):
        number += 1
    course = tables.courses[number]
    use["level"] = appliance["size"] * _factor(use, course["level_spread"])
    use["tempo"] = appliance["pace"] * _factor(use, course["length_spread"])
    _enter(tables, use, course["first"], time)


@inner
def _enter(tables: _LoadTables, use: Any, number: int, time: int) -> None:
    phase = tables.phases[number]
    use["phase"], use["wobble"] = number, _factor(use, phase["level_spread"])
    length = phase["seconds"] * use["tempo"] * _factor(use, phase["length_spread"])
    use["ends"] = FOREVER if phase["next"] == _NONE else time + round(length * SECOND)


@inner
def _factor(use: Any, spread: float) -> float:
    """The next draw of a use: log-normal, with a mean of 1."""
    use["count"] += 1
    if not spread:
        return 1.0
    deviations = min(max(normal(use["key"], use["count"]), -_MOST_DEVIATIONS), _MOST_DEVIATIONS)
    return math.exp(spread * deviations - spread**2 / 2)


@inner
def _levels(
    tables: _LoadTables, appliance: Any, use: Any, time: int
) -> tuple[int, int, int, int, int]:
    """A row of LoadLevels."""
    phase, scale = tables.phases[use["phase"]], use["level"] * use["wobble"] * MILLI
    power = appliance["steady_power"] if use["on"] else appliance["steady_standby"]
    water = appliance["steady_water"] if use["on"] else 0
    vapour = appliance["steady_vapour"] if use["on"] else 0
    return (
        time,
        appliance["fixture"],
        round(phase["power"] * scale) if power == _NONE else power,
        round(phase["water"] * scale) if water == _NONE else water,
        round(phase["vapour"] * scale) if vapour == _NONE else vapour,
    )
