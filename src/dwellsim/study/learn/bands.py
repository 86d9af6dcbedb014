"""Cuts the day into the parts for which free time is fitted."""

import numpy as np

from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.evidence.readings import DAY_S

HOURS, HOUR_S = 24, 3600
#: The number of parts, and the fewest hours in one. A few days say little about a single hour.
_FEW_DAYS, _A_WEEK, _LONGEST = (9, 2), (14, 1), 4
_NEIGHBOUR_SHARE = 0.1

#: The hours of one part of the day, in order. It may cross midnight.
Band = list[int]


def hour_of(times: Floats) -> Integers:
    return (times % DAY_S // HOUR_S).astype(np.int64)


def by_hour(starts: Floats, ends: Floats) -> Floats:
    """The seconds of these spans that fall in each hour of the day."""

    def so_far(times: Floats) -> Floats:
        days, clock = np.divmod(times[:, None], DAY_S)
        today = np.clip(clock - HOUR_S * np.arange(HOURS), 0, HOUR_S)
        spent: Floats = (days * HOUR_S + today).sum(axis=0)
        return spent

    return np.maximum(so_far(ends) - so_far(starts), 0)


def smoothed(hourly: Floats) -> Floats:
    lent = _NEIGHBOUR_SHARE * (np.roll(hourly, 1) + np.roll(hourly, -1))
    return (1 - 2 * _NEIGHBOUR_SHARE) * hourly + lent


def fit_bands(times: Floats, days: float) -> list[Band]:
    """Cut the day so that the hours of each band are about equally busy, on a log scale."""
    counts = np.bincount(hour_of(times), minlength=HOURS)
    level = np.log(counts + counts.mean() / 10)
    (count, shortest), cuts = _A_WEEK if round(days) >= 7 else _FEW_DAYS, []
    for first in range(_LONGEST):
        best: dict[int, tuple[float, list[Band]]] = {first: (0, [])}  # by the hour reached
        for _ in range(count):
            before, best = best, {}
            for hour, (cost, bands) in before.items():
                for end in range(hour + shortest, hour + _LONGEST + 1):
                    band = [each % HOURS for each in range(hour, end)]
                    offer = cost + float(level[band].var()) * len(band), [*bands, band]
                    best[end] = min(best.get(end, offer), offer)
        cuts.append(best[first + HOURS])
    return min(cuts)[1]
