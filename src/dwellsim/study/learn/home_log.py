"""A home's log or run on the local clock, from which a twin is learned."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dwellsim.core.categories import Category, category_of
from dwellsim.core.units import SECOND
from dwellsim.export.coded import coded
from dwellsim.runs.logs.coded_readings import rows_by_group
from dwellsim.runs.logs.sensor_types import MOTION
from dwellsim.runs.tables import numpy_numbers
from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.evidence.labels import LabelledEpisode, episodes_by_agent
from dwellsim.study.evidence.motion import MotionEvents, MotionPulses
from dwellsim.study.evidence.readings import DAY_S, numbers_of

_USUAL_PULSE_S = 3.0  # for an ON whose OFF is missing
_A_USE_S = 1800
_NO_ROWS = np.zeros(0, np.int64)


class HomeLog:
    """The readings and labels of a home. Times are local seconds from its first midnight."""

    def __init__(self, readings: pa.Table, activities: pa.Table) -> None:
        """`readings` must have at least one row, and be in order of time."""
        self.readings, self.activities = readings, activities
        #: The commonest category of each label.
        self.categories = _categories(activities)
        self.numbers = numbers_of(readings)
        self._values, sensor = numpy_numbers(readings["value"], np.nan), coded(readings["sensor"])
        names = sensor.words[:-1].to_pylist()
        self._events = MotionEvents.of(readings, names)
        self._rows = _rows_by_name(sensor.codes, names)
        self._event_rows = _rows_by_name(self._events.sensor, names)
        local = _local_seconds(readings["time"])
        self._midnight = local[0] // DAY_S * DAY_S
        self.first_day = date(1970, 1, 1) + timedelta(seconds=self._midnight)
        self.time = local - self._midnight
        self.start, self.end = float(self.time.min()), float(self.time.max())
        #: For each day, whether the log has anything on it.
        self.covered: Flags = np.bincount((self.time // DAY_S).astype(np.int64)) > 0

    def watched(self, times: Floats) -> Flags:
        """For each time, whether the log covers it."""
        day = np.clip(times // DAY_S, 0, len(self.covered) - 1).astype(np.int64)
        watched: Flags = (times >= self.start) & (times <= self.end) & self.covered[day]
        return watched

    @property
    def days(self) -> float:
        return (self.end - self.start) / DAY_S - int((~self.covered).sum())

    def pulses(self, names: list[str]) -> MotionPulses:
        """The pulses of these motion sensors whose ON is in the log."""
        own = [self._event_rows.get(name, _NO_ROWS) for name in dict.fromkeys(names)]
        events = self._events.take(np.sort(np.concatenate([_NO_ROWS, *own])))
        events = events.renumbered(names, {name: name for name in names})
        pulses = events._replace(time=self.time[events.row]).pulses()
        off = np.where(pulses.ended, pulses.off, pulses.on + _USUAL_PULSE_S)
        return pulses._replace(off=off).take(pulses.begun)

    def causes(self, pulses: MotionPulses, people: Sequence[str]) -> Integers:
        """For each pulse, the number in `people` of who set it off, or -1 if unknown."""
        found = pc.index_in(self.readings["cause"].take(pulses.row), pa.array(people, pa.string()))
        return np.array(found.fill_null(-1), np.int64)

    def uses(self, sensor: str, kind: str, as_reported: bool = False) -> MotionPulses:
        """The pulses of a sensor of any type: the times for which it was not at rest.

        With `as_reported`, they are the times for which it was ON or OPEN, however long.
        """
        if kind == MOTION:
            return self.pulses([sensor])
        rows = self._changes(sensor)[int(not as_reported and self.rests_active(sensor, kind)) :]
        first, last = rows[:-1:2], rows[1::2]
        whole = np.ones(len(first), np.bool_)
        return MotionPulses(self.time[first], self.time[last], 0 * first, whole, whole, first)

    def rests_active(self, sensor: str, kind: str) -> bool:
        """Whether it is mostly ON or OPEN, as is a door that is shut only while someone is inside.

        A mat or a light never counts as such, since some are in use for most of the day.
        """
        lengths = np.diff(self.time[self._changes(sensor)], append=self.end)
        mostly = lengths[::2].sum() > (self.end - self.start) / 2
        briefly = len(lengths) > 2 and np.median(lengths[1::2]) < _A_USE_S
        return bool(mostly and briefly and kind not in (MOTION, "pressure", "light"))

    def _changes(self, sensor: str) -> Integers:
        """The rows at which a switch, contact, tag or meter becomes active and inactive in turn."""
        rows = self._rows_of(sensor)
        active, values = self.numbers[rows] == 1, self._values[rows]
        if len(known := values[~np.isnan(values)]):
            high = values > known.min() + (known.max() - known.min()) / 4
            active = np.where(np.isnan(values), active, high)
        return np.compress(np.diff(active, prepend=False), rows)

    def episodes(self) -> dict[str, list[LabelledEpisode]]:
        """Each agent's episodes in order of their starts. Each lasts at least a second."""
        found = episodes_by_agent(self.activities, lambda t: _local_seconds(t) - self._midnight)
        return {
            agent: [each._replace(end=max(each.end, each.start + 1)) for each in episodes]
            for agent, episodes in found.items()
        }

    def has_two_states(self, sensor: str) -> bool:
        """Whether the sensor reports ON and then OFF, in any words, and no other values."""
        only_states = np.isin(self.numbers[self._rows_of(sensor)], (0, 1)).all()
        return bool(only_states and self.pulses([sensor]).ended.any())

    def _rows_of(self, sensor: str) -> Integers:
        """The sensor's rows that hold a number or a state."""
        own = self._rows.get(sensor, _NO_ROWS)
        return np.asarray(own[~np.isnan(self.numbers[own])])


def _rows_by_name(codes: Integers, names: list[str]) -> dict[str, Integers]:
    groups = rows_by_group(codes, np.arange(len(names)))
    return {names[number]: rows.astype(np.int64) for number, rows in groups}


def _categories(activities: pa.Table) -> dict[str, Category]:
    columns = ["activity", "category"] if "category" in activities.column_names else ["activity"]
    counts = activities.group_by(columns).aggregate([([], "count_all")]).to_pylist()
    return {
        row["activity"]: row.get("category") or category_of(row["activity"])
        for row in sorted(counts, key=lambda row: (row["count_all"], row.get("category") or ""))
    }


def _local_seconds(times: pa.ChunkedArray) -> Floats:
    """The times on the local clock, which never runs backwards here.

    When summer time ends, one hour comes twice. Each pass is squeezed into half of that hour.
    """
    local = pc.local_timestamp(times)
    clock, actual = local.cast(pa.int64()).to_numpy(), times.cast(pa.int64()).to_numpy()
    first, second = (
        pc.assume_timezone(local, times.type.tz, ambiguous=which).cast(pa.int64()).to_numpy()
        for which in ("earliest", "latest")
    )
    seconds: Floats = clock / SECOND
    twice = np.flatnonzero(first != second)
    into_hour = clock[twice] % (second - first)[twice]
    seconds[twice] += ((actual - first)[twice] - into_hour) / 2 / SECOND
    return seconds
