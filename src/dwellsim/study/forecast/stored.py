"""A stored run or an imported log as the source, with its readings as they arrived."""

from collections.abc import Iterator
from typing import Any

import duckdb
import numpy as np

from dwellsim.core.errors import InputError
from dwellsim.core.specs.calendar import Calendar
from dwellsim.messages.movement import AWAY, SEGMENT
from dwellsim.runs import Run
from dwellsim.scenario import Scenario
from dwellsim.space import Tiles
from dwellsim.space.segments import points_at
from dwellsim.study.arrays import Floats
from dwellsim.study.forecast.channels import ChannelValues
from dwellsim.study.forecast.inbox import ReadingInterval
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.replica import headcounts
from dwellsim.study.forecast.sources import ForecastSource

# The first column is when a row becomes known.
_READINGS = """SELECT epoch_us(received) - $zero, epoch_us(coalesce(reported, time)) - $zero,
    sensor, property, coalesce(value, 'nan'), text FROM readings
    WHERE received IS NOT NULL AND sensor IN (SELECT unnest($names)) ORDER BY 1, sensor, seq"""
_LONE = """SELECT sensor, min(property) FROM readings WHERE sensor IN (SELECT unnest($names))
    GROUP BY sensor HAVING min(property) = max(property)"""
# Each row of a person with their next row, as the fields of a segment.
_POSITIONS = """SELECT epoch_us(time) - $zero - 1, epoch_us(time) - $zero,
    epoch_us(lead(time, 1, time) OVER own) - $zero, dense_rank() OVER (ORDER BY agent) - 1,
    if(away, $away, floor), x, y,
    if(away, $away, lead(floor, 1, floor) OVER own), lead(x, 1, x) OVER own, lead(y, 1, y) OVER own
    FROM positions WHERE agent NOT IN (SELECT unnest($others::TEXT[]))
    WINDOW own AS (PARTITION BY agent ORDER BY time, away) ORDER BY 1, away"""
_FIELDS = "start", "end", "agent", "from_floor", "from_x", "from_y", "to_floor", "to_x", "to_y"
_THINGS = """SELECT epoch_us(time) - $zero, list_position($names, space) - 1,
    if(event = 'arrival', 1, -1) FROM things WHERE sensor IS NULL
    AND event IN ('arrival', 'departure', 'retirement') AND space IN (SELECT unnest($names))
    ORDER BY 1"""


class StoredSource(ForecastSource):
    """A source of readings from a stored run, whose tables are in `database`.

    The run's positions and things are read only for the scores.
    """

    def __init__(
        self,
        questions: ForecastQuestions,
        scenario: Scenario,
        run: Run,
        database: duckdb.DuckDBPyConnection,
        duration: int | None = None,
    ) -> None:
        start, end = map(Calendar(scenario.spec.start).offset_of, (run.start, run.end))
        super().__init__(questions, max(start, 0), min(end, start + duration) if duration else end)
        self.title = f"the run {run.path.name}"
        self.seed, self.frame = run.seed, scenario.plan.frame
        if "imported" in run.info:  # a log has no seed, and is known again by its start
            self.seed = int(run.start.timestamp())
        zero = round(scenario.spec.start.timestamp() * 1_000_000)
        sensors = sorted(questions.channels.sensors)
        # An importer only guesses what a sensor measures, so a lone property may have any name.
        firsts = {each.sensor: n for n, each in reversed(list(enumerate(questions.channels)))}
        lone = database.sql(_LONE, params={"names": sensors}).fetchall()
        self.numbers = {pair: firsts[pair[0]] for pair in lone} | questions.channels.numbers
        self.readings = _StoredRows(database, _READINGS, zero=zero, names=sensors)
        if self.readings.batch is None:
            message = (
                f"the run {run.path.name} has no reading from any sensor that {scenario.name} "
                "goes by. Choose a run of that building."
            )
            raise InputError.at(str(run.path), message)
        self.positions = self.things = None
        if run.parts("positions") and any(target.area is not None for target in questions.targets):
            registry = scenario.declared.agents
            others = list(registry.names[len(registry.people) :])
            self.positions = _StoredRows(database, _POSITIONS, zero=zero, away=AWAY, others=others)
            agents = database.sql("SELECT count(DISTINCT agent) FROM positions").fetchall()[0][0]
            #: Each person's move from their latest row to their next.
            self.moves = np.zeros(agents, SEGMENT)
            self.moves["to_floor"] = AWAY
        stations = {n: t.place for n, t in enumerate(questions.targets) if t.station is not None}
        if run.parts("things") and stations:
            names, self.place_of = np.unique(list(stations.values()), return_inverse=True)
            self.things = _StoredRows(database, _THINGS, zero=zero, names=names.tolist())
            self.stations, self.seated = list(stations), np.zeros(len(names))

    def fill(self, until: int) -> bool:
        channels = self.questions.channels
        for columns in self.readings.before(until):
            rows = zip(*(column.tolist() for column in columns), strict=True)
            found = [
                (time, channel, channels.encode(channel, value if text is None else text))
                for time, sensor, quantity, value, text in rows
                if (channel := self.numbers.get((sensor, quantity))) is not None
            ]
            if found:
                self.inbox.extend(ChannelValues._make(map(np.array, zip(*found, strict=True))))
        return True

    def truth(self, window: ReadingInterval) -> Floats:
        quantities = window.quantities.copy()
        for row, check in zip(quantities, self.questions.checks(*window[:2]), strict=True):
            if self.positions:
                counts = headcounts(self.questions, self._tiles_at(check, self.positions))
                row[list(counts)] = list(counts.values())
            if self.things:
                for place, change in self.things.before(check):
                    np.add.at(self.seated, place, change)
                row[self.stations] = self.seated[self.place_of]
        return quantities

    def _tiles_at(self, time: int, positions: "_StoredRows") -> Tiles:
        for columns in positions.before(time):
            fields = dict(zip(_FIELDS, columns, strict=True))
            for name, column in fields.items():
                self.moves[name][fields["agent"]] = column  # of several rows, the last stays
        _, floor, x, y = points_at(self.moves, time)
        tiles: Tiles = self.frame.under(floor.astype(np.int64), x, y)
        return tiles


class _StoredRows:
    """The rows of a query that is ordered by its first column, a time. It reads them in batches."""

    def __init__(self, database: duckdb.DuckDBPyConnection, query: str, **given: object) -> None:
        self.cursor = database.cursor()
        self.batches = iter(self.cursor.sql(query, params=given).to_arrow_reader(20_000))
        self.batch = self._next()

    def before(self, time: int) -> Iterator[list[Any]]:
        """The rows from before `time` that are still unread, without their first column."""
        while self.batch is not None:
            batch, cut = self.batch, np.searchsorted(self.batch[0], time)
            whole = cut == len(batch[0])
            self.batch = self._next() if whole else [column[cut:] for column in batch]
            yield [column[:cut] for column in batch[1:]]
            if not whole:
                return

    def _next(self) -> list[Any] | None:
        batch = next(self.batches, None)
        return None if batch is None else [c.to_numpy(zero_copy_only=False) for c in batch.columns]
