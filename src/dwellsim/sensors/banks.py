"""The state of each family of sensors, and how it yields batches of readings."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from dwellsim.core.errors import RunError, quoted, unknown
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.messages.movement import TileEntries
from dwellsim.messages.rows import NOTHING
from dwellsim.messages.sharing import shared
from dwellsim.sensors.batches import ReadingBatch, naming_failures
from dwellsim.sensors.kinds import ActiveSensor, PassiveSensor, PeriodicSensor, State
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.passive_firing import SERIES, Occupancy, find_series, most_series
from dwellsim.sensors.tile_index import TileSensorIndex
from dwellsim.sensors.timing import SensorClocks
from dwellsim.sensors.views import Pulses, Samples
from dwellsim.space import TileGrid
from dwellsim.space.tiles import OUTSIDE, union


@shared
class BankMembers(tuple[tuple[int, MountedSensor, Any], ...]):
    """The sensors of one family, as (number, mounted, sensor). Read-only, so copies share it."""

    @classmethod
    def of(cls, sensors: Sequence[MountedSensor], family: type) -> "BankMembers":
        return cls((n, s, s.sensor) for n, s in enumerate(sensors) if isinstance(s.sensor, family))


class PassiveBank:
    """The passive sensors of a set, which fire while someone is in their area."""

    def __init__(
        self, sensors: Sequence[MountedSensor], frame: TileGrid, agents: int, clocks: SensorClocks
    ) -> None:
        self.frame = frame
        self.members = BankMembers.of(sensors, PassiveSensor)
        areas = [mounted.footprint.interact for _, mounted, _ in self.members]
        self.index = TileSensorIndex.of(dict(enumerate(areas)), frame.size)
        periods = [sensor.period for *_, sensor in self.members]
        installed = [clocks[number].installed for number, *_ in self.members]
        self.occupancy = Occupancy.empty(agents, periods, installed)

    def peak_rate(self) -> float:
        """The most readings in a microsecond while nobody moves."""
        rates = 1 / self.occupancy.period
        so_far = np.concatenate([[0], rates[self.index.sensors].cumsum()])
        busiest_tile = np.diff(so_far[self.index.first]).max()
        return float(min(rates.sum(), busiest_tile * len(self.occupancy.tile_of)))

    def next_change(self) -> int:
        """When one next fires, if nobody moves."""
        return int(self.occupancy.ready[self.occupancy.people > 0].min(initial=FOREVER))

    def advance(self, entries: TileEntries, since: int, until: int) -> list[ReadingBatch]:
        if not len(entries.time) and not self.occupancy.people.any():
            return []
        series = np.empty(most_series(self.index, entries, self.occupancy), SERIES)
        series = series[: find_series(self.index, self.occupancy, entries, until, series)]
        order = series["sensor"].argsort(kind="stable")
        counts = series["count"][order]
        series_of = np.repeat(order, counts)
        member, agent, tile, people = (
            series[n][series_of] for n in ("sensor", "agent", "tile", "people")
        )
        nth = np.arange(len(series_of)) - np.repeat(counts.cumsum() - counts, counts)
        time = series["first"][series_of] + nth * self.occupancy.period[member]
        batches = []
        for start, stop in pairwise(
            np.flatnonzero(np.diff(member, prepend=-1, append=-1)).tolist()
        ):
            number, mounted, sensor = self.members[member[start]]
            own = slice(start, stop)
            pulses = Pulses(self.frame, mounted.footprint, time[own], tile[own], people[own])
            with naming_failures(mounted):
                batches.append(ReadingBatch(number, time[own], agent[own], sensor.read(pulses)))
        return batches


class PeriodicBank:
    """The periodic sensors of a set, which read everyone's position by their clocks."""

    def __init__(
        self, sensors: Sequence[MountedSensor], frame: TileGrid, agents: int, clocks: SensorClocks
    ) -> None:
        self.frame, self.clocks = frame, clocks
        self.members = BankMembers.of(sensors, PeriodicSensor)
        self.tile_of = np.full(agents, OUTSIDE)

    def peak_rate(self) -> float:
        """Readings in a microsecond, each counted once for every agent that it looks at."""
        return float(
            sum(1 / sensor.period for *_, sensor in self.members) * (1 + len(self.tile_of))
        )

    def next_change(self) -> int:
        """Never: their clocks alone say when they report."""
        return FOREVER

    def advance(self, entries: TileEntries, since: int, until: int) -> list[ReadingBatch]:
        due = [
            (number, mounted, sensor, ticks.between(since, until))
            for number, mounted, sensor in self.members
            if (ticks := self.clocks[number].reports).next_from(since) < until
        ]
        all_times = union([*(time for *_, time in due), np.array([until])])
        all_tiles = self._tiles_at(all_times, entries)
        self.tile_of = all_tiles[-1].copy()
        batches = []
        for number, mounted, sensor, time in due:
            tiles = all_tiles[np.searchsorted(all_times, time)]
            with naming_failures(mounted):
                values = sensor.read(Samples(self.frame, mounted.footprint, time, tiles))
            batches.append(ReadingBatch(number, time, np.full(len(time), NOTHING), values))
        return batches

    def _tiles_at(self, times: Any, entries: TileEntries) -> Any:
        """Each agent's tile at each time: that of their latest entry, or else the one they had."""
        agents = len(self.tile_of)
        latest = np.tile(np.arange(agents), (len(times) + 1, 1))
        first_seen = np.searchsorted(times, entries.time)
        np.maximum.at(latest, (first_seen, entries.agent), agents + np.arange(len(entries.time)))
        return np.concatenate([self.tile_of, entries.tile])[np.maximum.accumulate(latest[:-1])]


class ActiveBank:
    """The active sensors of a set, which report when a command changes their state."""

    def __init__(self, sensors: Sequence[MountedSensor]) -> None:
        self.members = BankMembers.of(sensors, ActiveSensor)
        self.by_name = {mounted.name: member for member, (_, mounted, _) in enumerate(self.members)}
        self.states: list[State] = []
        for _, mounted, sensor in self.members:
            with naming_failures(mounted):
                self.states.append(dict(sensor.initial_state()))
        #: (time, member, cause, values) of the readings that have not been handed over.
        self.waiting: list[tuple[int, int, int, list[Any]]] = []

    def obey(self, now: int, name: str, command: str, cause: int) -> None:
        member = self.by_name[name]
        (_, mounted, sensor), state = self.members[member], self.states[member]
        if command not in sensor.commands:
            raise RunError(f"{quoted(name)} says: {unknown('command', command, sensor.commands)}")
        with naming_failures(mounted):
            before = [state[prop] for prop in sensor.properties]
            if sensor.obey(state, command, now / SECOND) is not None:
                raise TypeError("obey must change `state` in place, and return nothing")
            after = [state[prop] for prop in sensor.properties]
            if not all(value is None or np.isscalar(value) for value in after):
                raise TypeError(f"each property must be a number or text, not {after}")
        if after != before:
            self.waiting.append((now, member, cause, after))

    def peak_rate(self) -> float:
        return 0

    def next_change(self) -> int:
        """The time of the first reading that has not been handed over."""
        return self.waiting[0][0] if self.waiting else FOREVER

    def advance(self, entries: TileEntries, since: int, until: int) -> list[ReadingBatch]:
        by_member: dict[int, list[tuple[int, int, list[Any]]]] = {}
        for time, member, cause, values in self.waiting:
            if time < until:
                by_member.setdefault(member, []).append((time, cause, values))
        self.waiting = [reading for reading in self.waiting if reading[0] >= until]
        batches = []
        for member, readings in by_member.items():
            number, _, sensor = self.members[member]
            times, causes, states = zip(*readings, strict=True)
            columns = dict(zip(sensor.properties, zip(*states, strict=True), strict=True))
            batches.append(ReadingBatch(number, np.array(times), np.array(causes), columns))
        return batches
