"""Turns the rows of `readings` into what a caller asks for: a table, latest values or calls."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from dwellsim.core.conditions import split_name
from dwellsim.core.errors import InputError, unknown
from dwellsim.messages import Reading
from dwellsim.messages.rows import NEVER, Rows, readings_in, taken
from dwellsim.runs.tables import FEW_ROWS, row_count, schema, to_tables


def readings_table(batches: Sequence[Rows], start: datetime) -> pa.Table:
    """The rows as one table, in order of time."""
    if not batches:
        return pa.Table.from_batches([], schema("readings", str(start.tzinfo)))
    table = to_tables(batches, start)["readings"]
    if table.num_rows > 1:
        times = np.concatenate([rows.columns["time"] for rows in batches])
        if np.count_nonzero(times[1:] < times[:-1]):
            return table.sort_by("time")
    return table


def report_readings(
    rows: Rows, on_reading: Callable[[Reading], object], skipped: Collection[str]
) -> None:
    """Call `on_reading` for each reading in order of time, but for those of `skipped` sensors."""
    if rows.table != "readings":
        return
    columns: Any = rows.columns
    codes, names = columns["sensor"]
    wanted = [code for code in np.unique(codes).tolist() if names[code] not in skipped]
    order = np.lexsort((columns["seq"], codes, columns["time"]))
    for _, reading in readings_in(taken(rows, order[np.isin(codes[order], wanted)])):
        on_reading(reading)


def _last_of_each(rows: Rows) -> Rows:
    """The last row that was received of each property of each sensor."""
    columns: Any = rows.columns
    sensors, properties = columns["sensor"], columns["property"]
    order = columns["time"].argsort(kind="stable")
    order = order[columns["received"][order] != NEVER]
    channels = sensors.codes.astype(np.int64) * len(properties.words) + properties.codes
    last = dict(zip(channels[order].tolist(), order.tolist(), strict=True))
    return taken(rows, np.fromiter(last.values(), np.int64))


class LatestValues:
    """The latest value of each property of each sensor. A reading that was lost does not count."""

    def __init__(self) -> None:
        #: The time and the value, by sensor and property.
        self._known: dict[tuple[str, str], tuple[int, object]] = {}

    def add(self, rows: Rows) -> None:
        few = rows if row_count(rows) <= FEW_ROWS else _last_of_each(rows)
        for received, reading in readings_in(few):
            for name, value in reading.values.items() if received != NEVER else ():
                if reading.time >= self._known.get((reading.sensor, name), (0,))[0]:
                    self._known[reading.sensor, name] = reading.time, value

    def of(self, sensor: str) -> dict[str, object]:
        """Its values by property, if it has reported."""
        return {name: value for (own, name), (_, value) in self._known.items() if own == sensor}

    def copy(self) -> "LatestValues":
        twin = LatestValues()
        twin._known = dict(self._known)
        return twin

    def value(
        self,
        name: str,
        sensors: Mapping[str, Mapping[str, Any]],
        states: Callable[[], Mapping[str, object]],
    ) -> object:
        """`sensors` are as run.json describes them. Other names are looked up in `states()`."""
        sensor, wanted = split_name(name, sensors)
        # A light and its sensor can have one name, and then LIGHT.brightness is the light's.
        if sensor not in sensors or (wanted == "brightness" and name in states()):
            if name in (others := states()):
                return others[name]
            known = [*sensors, *others]
            raise InputError.at("name", unknown("sensor or actuator", name, known))
        initial = sensors[sensor]["initial"]
        wanted = next(iter(initial)) if wanted is None else wanted
        if wanted not in initial:
            raise InputError.at("name", unknown(f"property of {sensor}", wanted, initial))
        return self._known.get((sensor, wanted), (0, initial[wanted]))[1]
