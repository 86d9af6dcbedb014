"""Gathers the readings of many sensors into rows of the `readings` table."""

import math
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import RunError, quoted
from dwellsim.messages.rows import NOTHING, Labels, Rows
from dwellsim.sensors.kinds import Values
from dwellsim.sensors.mounting import MountedSensor

FALSE_TRIGGER = -2  # as a cause
_FEW_TO_SORT = 300


class ReadingBatch(NamedTuple):
    """Readings of one sensor, in order of time. `cause` holds numbers of agents, or NOTHING."""

    sensor: int
    time: NDArray[np.int64]
    cause: NDArray[np.int64]
    values: Values
    #: By the sensor's own clock; by default, `time`.
    reported: NDArray[np.int64] | None = None
    #: The `seq` of the first.
    first_seq: int = 0

    def up_to(self, last: int) -> "ReadingBatch":
        """Those at the time `last` or before."""
        count = int(self.time.searchsorted(last, "right"))
        values = {name: _first(count, column) for name, column in self.values.items()}
        return ReadingBatch(self.sensor, self.time[:count], self.cause[:count], values)


class MixedBatch(NamedTuple):
    """Readings of many sensors, each a number with no cause. Those of one sensor are in order."""

    sensors: NDArray[np.int64]
    time: NDArray[np.int64]
    seq: NDArray[np.int64]
    value: NDArray[np.float64]


def time_order(time: NDArray[np.int64], *others: NDArray[Any]) -> NDArray[np.intp]:
    """The stable order by time, and within an instant by each of the other columns in turn."""
    if len(time) < _FEW_TO_SORT:
        return np.lexsort((*others[::-1], time))
    # Times are mostly in order already and seldom equal, and sorting by the others is slow.
    order = time.argsort(kind="stable")
    ordered, is_tied = time[order], np.zeros(len(time), np.bool_)
    is_tied[1:] = ordered[1:] == ordered[:-1]
    is_tied[:-1] |= is_tied[1:]
    tied = order[is_tied]
    order[is_tied] = tied[np.lexsort([column[tied] for column in (*others[::-1], time)])]
    return order


def _first(count: int, values: Any) -> Any:
    if isinstance(values, Labels):
        return Labels(values.codes[:count], values.words)
    return values if np.ndim(values) == 0 else values[:count]


@contextmanager
def naming_failures(mounted: MountedSensor) -> Iterator[None]:
    """Turn a fault in the code of a kind of sensor into a message that names it."""
    try:
        yield
    except Exception as error:
        kind = type(mounted.sensor)
        frames = traceback.extract_tb(error.__traceback__)[2:]
        own = [frame for frame in frames if frame.name in vars(kind)]
        place = f"{own[0].filename}:{own[0].lineno}: " if own else ""
        raise RunError(
            f"{place}the sensor {quoted(mounted.name)}, a {kind.__name__}, failed: "
            f"{type(error).__name__}: {error}"
        ) from error


def to_rows(
    given_batches: Sequence[ReadingBatch | MixedBatch],
    sensors: Sequence[MountedSensor],
    agents: Sequence[str],
) -> Rows:
    """One row for each property, ordered by time and sensor."""
    batches = [batch for batch in given_batches if isinstance(batch, ReadingBatch)]
    batches.sort(key=lambda batch: batch.sensor)
    mixed = [batch for batch in given_batches if isinstance(batch, MixedBatch)]
    size = sum(len(batch.time) * len(sensors[batch.sensor].sensor.properties) for batch in batches)
    size += sum(len(batch.time) for batch in mixed)
    time, number, reported = np.empty((3, size), np.int64)
    sensor, cause, name, text = np.empty((4, size), np.int32)
    value = np.empty(size)
    names: dict[str, int] = {}
    codes: dict[str, int] = {}
    words: list[str] = []
    has_own_times = any(b.reported is not None and b.reported is not b.time for b in batches)
    start = 0
    for batch in batches:
        properties, count = sensors[batch.sensor].sensor.properties, len(batch.time)
        stop = start + count * len(properties)
        sensor[start:stop] = codes.setdefault(sensors[batch.sensor].name, len(codes))
        numbers = np.arange(batch.first_seq, batch.first_seq + count)
        with naming_failures(sensors[batch.sensor]):
            given = list(batch.values) if isinstance(batch.values, Mapping) else batch.values
            if not isinstance(given, list) or set(given) != set(properties):
                raise ValueError(f"it gave {given}, not a value for each of {list(properties)}")
            for offset, prop in enumerate(properties):
                rows = slice(start + offset, stop, len(properties))
                time[rows], number[rows], cause[rows] = batch.time, numbers, batch.cause
                if has_own_times:
                    reported[rows] = batch.time if batch.reported is None else batch.reported
                name[rows] = names.setdefault(prop, len(names))
                value[rows], text[rows] = _split(batch.values[prop], words)
        start = stop
    if mixed:
        owners, time[start:], number[start:], value[start:] = map(
            np.concatenate, zip(*mixed, strict=True)
        )
        reported[start:], cause[start:], text[start:] = time[start:], NOTHING, NOTHING
        is_owner = np.bincount(owners) > 0
        distinct, which = is_owner.nonzero()[0], (is_owner.cumsum() - 1)[owners]
        numbered = {sensors[batch.sensor].name: batch.sensor for batch in batches}
        numbered |= {sensors[owner].name: owner for owner in distinct.tolist()}
        mounted = [sensors[owner] for owner in distinct.tolist()]
        sensor[start:] = _codes((each.name for each in mounted), codes)[which]
        name[start:] = _codes((p for each in mounted for p in each.sensor.properties), names)[which]
        order = time_order(time, np.array(list(numbered.values()), np.int64)[sensor])
    else:
        order = time.argsort(kind="stable")
    cause[cause == FALSE_TRIGGER] = len(agents)
    time = time[order]
    return Rows(
        "readings",
        {
            "time": time,
            "sensor": Labels(sensor[order], list(codes)),
            "seq": number[order],
            "property": Labels(name[order], list(names)),
            "value": value[order],
            "text": Labels(text[order], words),
            "cause": Labels(cause[order], [*agents, "false_trigger"]),
            "reported": reported[order] if has_own_times else time,
            "received": time,
        },
    )


def _codes(words: Iterable[str], codes: dict[str, int]) -> NDArray[np.int64]:
    """The code of each word. New ones are added to `codes`."""
    return np.array([codes.setdefault(word, len(codes)) for word in words], np.int64)


def _split(values: Any, words: list[str]) -> tuple[Any, Any]:
    """A property's part of the `value` and `text` columns. New texts are added to `words`."""
    first = len(words)
    if isinstance(values, Labels):
        words += values.words
        return math.nan, np.where(values.codes == NOTHING, NOTHING, values.codes + first)
    if isinstance(values, str):
        words.append(values)
        return math.nan, first
    if np.asarray(values).dtype.kind in "biuf":
        return values, NOTHING
    texts: dict[str, int] = {}
    codes = [
        first + texts.setdefault(v, len(texts)) if isinstance(v, str) else NOTHING for v in values
    ]
    words += map(str, texts)
    return [math.nan if v is None or isinstance(v, str) else float(v) for v in values], codes
