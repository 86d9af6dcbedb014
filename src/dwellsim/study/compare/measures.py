"""Seven measures of how alike two streams of motion events are."""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dwellsim.runs.logs import sensor_key
from dwellsim.study.arrays import Integers
from dwellsim.study.evidence.motion import MotionEvents

#: The length of the runs of ON events that novelty looks for.
RUN = 20


class LikenessMeasures(NamedTuple):
    """How one stream of motion events differs from another. With too few, a measure is NaN."""

    #: The first's events a day over the second's.
    volume: float
    #: Kolmogorov-Smirnov distances: of how long ON lasts, and of the time between events.
    pulse: float
    gap: float
    #: Total variation distances of ON counts: by sensor, by hour, and by consecutive sensors.
    sensor: float
    hour: float
    pair: float
    #: The share of the first's runs of ON events that the second does not hold.
    novelty: float


def measures(first: MotionEvents, second: MotionEvents) -> LikenessMeasures:
    """Measure `first` against `second`, such as a twin against a real log."""
    first, second = aligned(first, second)
    a, b = first.sensor[first.on], second.sensor[second.on]
    width = len(first.names)
    return LikenessMeasures(
        volume=_ratio(events_a_day(first), events_a_day(second)),
        pulse=ks_distance(pulses(first), pulses(second)),
        gap=ks_distance(gaps(first), gaps(second)),
        sensor=total_variation(a, b),
        hour=total_variation(first.hour[first.on], second.hour[second.on]),
        pair=total_variation(a[:-1] * width + a[1:], b[:-1] * width + b[1:]),
        novelty=novelty(a, b),
    )


def aligned(first: MotionEvents, second: MotionEvents) -> tuple[MotionEvents, MotionEvents]:
    """Both, with one list of sensor names, in which M46 and M046 are the same."""
    spelled = {sensor_key(name): name for name in (*second.names, *first.names)}
    spelling = {name: spelled[sensor_key(name)] for name in (*first.names, *second.names)}
    names = sorted(spelled.values())
    return first.renumbered(names, spelling), second.renumbered(names, spelling)


def events_a_day(stream: MotionEvents) -> float:
    return _ratio(len(stream.time), stream.days)


def pulses(stream: MotionEvents) -> Integers:
    """The seconds from each ON to its sensor's next event, where that is an OFF. By sensor."""
    begins, ends = stream.pairs()
    return (np.floor(stream.time[ends]) - np.floor(stream.time[begins])).astype(np.int64)


def gaps(stream: MotionEvents) -> Integers:
    return np.diff(stream.second)


def ks_distance(a: Integers, b: Integers) -> float:
    """The Kolmogorov-Smirnov distance: the largest gap between the cumulative distributions."""
    if not len(a) or not len(b):
        return np.nan
    below_a, below_b = _counts(a, b).cumsum(axis=1) / [[len(a)], [len(b)]]
    return float(np.abs(below_a - below_b).max())


def total_variation(a: NDArray[Any], b: NDArray[Any]) -> float:
    """The share of `a`'s items that would have to change for it to be distributed like `b`."""
    if not len(a) or not len(b):
        return np.nan
    share_a, share_b = _counts(a, b) / [[len(a)], [len(b)]]
    return float(np.abs(share_a - share_b).sum() / 2)


def _counts(*samples: NDArray[Any]) -> Integers:
    """For each sample, how often it has each of the values that any has, in their order."""
    found = [np.unique(each, return_counts=True) for each in samples]
    values = np.unique(np.concatenate([own for own, _ in found]))
    counts = np.zeros((len(samples), len(values)), np.int64)
    for row, (own, often) in zip(counts, found, strict=True):
        row[values.searchsorted(own)] = often
    return counts


def novelty(new: Integers, known: Integers) -> float:
    """The share of `new`'s runs that `known` lacks. Both list the sensors of ON events."""
    runs, others = np.sort(_runs(new)), np.sort(_runs(known))
    is_known = others.searchsorted(runs, "right") > others.searchsorted(runs)
    return float(1 - is_known.mean()) if len(runs) else np.nan


def _runs(sensors: Integers) -> NDArray[np.uint64]:
    """A 64-bit hash of each run, with repeats merged. The runs themselves would fill the memory."""
    merged = sensors[np.diff(sensors, prepend=-1) != 0].astype(np.uint64)
    if len(merged) < RUN:
        return np.empty(0, np.uint64)
    weights = np.random.default_rng(0).integers(2**64, size=RUN, dtype=np.uint64)
    hashes: NDArray[np.uint64] = sliding_window_view(merged, RUN) @ weights
    return hashes


def _ratio(above: float, below: float) -> float:
    return float(above / below) if below > 0 else np.nan
