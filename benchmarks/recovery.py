"""How well a twin has the routine of the run that it was learned from."""

from typing import NamedTuple

# The day turns at 04:00. An episode that the run cuts off is left out.
_MEANS = """
WITH ends AS (SELECT min(start_time) AS first, max(end_time) AS last FROM activities)
SELECT agent, activity, count(*), count(DISTINCT (start_time - INTERVAL 4 HOUR)::DATE),
    avg(epoch((start_time - INTERVAL 4 HOUR)::TIMESTAMP::TIME)) / 60,
    avg(epoch(end_time - start_time))
FROM activities, ends WHERE depth = 0 AND start_time > first AND end_time < last
    AND activity <> 'queue' GROUP BY ALL ORDER BY ALL
"""
_FEWEST = 4


class Miss(NamedTuple):
    agent: str
    activity: str
    #: Of its mean start, and its mean length. Both are infinite if the twin never does it.
    late_min: float
    longer: float


def recovered(home, twin):
    """For each main activity that `home` has at most once a day, and four times in all."""
    real, made = (
        {row[:2]: row[2:] for row in zip(*run.sql(_MEANS).to_pydict().values(), strict=True)}
        for run in (home, twin)
    )
    found = []
    for key, (count, days, start, length) in real.items():
        if count == days >= _FEWEST:
            *_, made_start, made_length = made.get(key, [float("inf")] * 2)
            found.append(Miss(*key, made_start - start, made_length / length - 1))
    return found
