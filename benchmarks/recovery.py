"""How well a twin has the routine and the plan of the run that it was learned from."""

from typing import NamedTuple

import numpy as np

import dwellsim
from dwellsim.runs.logs import Log
from dwellsim.study.learn.sensor_map import SensorMap
from dwellsim.study.learn.sources import home_log_of, plan_from_log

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


class PlanLikeness(NamedTuple):
    sensors: int
    #: Pearson's r of the walks between any two motion sensors, on the true plan and the found one.
    correlation: float
    #: Whether the contact on the outer door is on the outer door.
    exit_found: bool


def plan_recovered(scenario, run):
    """How like the true plan one is that is found from the run's readings, with no rooms told."""
    types = {name: sensor["type"] for name, sensor in run.info["sensors"].items()}
    log = Log(run.readings, run.activities[:0], types, [], run.timezone)
    plans = dwellsim.load(scenario), plan_from_log(log, home_log_of(log, []), [])
    names = sorted(name for name, each in plans[1].spec.sensors.items() if each.type == "motion")
    metres, exits = [], []
    for plan in plans:
        mounted = {each.name: each for each in plan.sensors}
        sensor_map = SensorMap(plan, [mounted[name] for name in names])
        metres.append(sensor_map.metres[np.triu_indices(len(names), 1)])
        exits.append({name for name in mounted if mounted[name].sensor.door in sensor_map.exits})
    correlation = round(float(np.corrcoef(metres)[0, 1]), 2)
    return PlanLikeness(len(names), correlation, bool(exits[0] & exits[1]))
