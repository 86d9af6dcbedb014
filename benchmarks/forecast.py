"""The skill and cost of forecasts on `concourse`, and what its countermeasure does.

Usage: python -m benchmarks.forecast [SEEDS [CLOSED_LOOPS]]

The scores are worked out here in SQL, from the forecasts and from each run's true positions.
Nothing was tuned on the seeds from 2000 up.
"""

import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np

import dwellsim
from benchmarks.table import Row, at_most
from dwellsim.devs import MINUTE
from dwellsim.study.forecast.ensemble import Ensemble
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.sources import SimulatedSource

FIRST_SEED, LESSONS = 2000, 40
# Fewer copies and forecasts than the example has, to make time for more seeds.
THRIFT = {"forecast.copies": 10, "forecast.interval": "100s"}
# For each forecast: whether it was crowded then, at a check within 5 min, and after just 5 min.
CASES = """
WITH counts AS (SELECT time, count(*) >= 80 AS crowded FROM '{run}/positions/*.parquet'
    WHERE x > 100 AND NOT away AND epoch_us(time) % 10000000 = 0 GROUP BY time),
made AS (SELECT * REPLACE (time::TIMESTAMPTZ AS time) FROM '{out}/forecasts.csv'),
hits AS (SELECT made.time, epoch(counts.time) - epoch(made.time) AS later FROM made, counts
    WHERE crowded)
SELECT copies_within, copies_at_end, learned_within, learned_at_end,
    climatology_within, climatology_at_end,
    time IN (SELECT time FROM hits WHERE later = 0) AS held,
    time IN (SELECT time FROM hits WHERE later > 0 AND later <= 300) AS within,
    time IN (SELECT time FROM hits WHERE later = 300) AS at_end
FROM made ORDER BY time
"""


def briers(cases, when):
    """`cases` has, for each column, a row for each seed and an item for each forecast."""
    happened, held = cases[when], cases["held"]
    given = {name: cases[f"{name}_{when}"] for name in ("copies", "learned", "climatology")}
    given["the rate at that time, in hindsight"] = happened.mean(axis=0)
    rates = [happened[held == state].mean() if (held == state).any() else 0 for state in (0, 1)]
    given["persistence, calibrated in hindsight"] = np.where(held, rates[1], rates[0])
    given |= {"persistence": held, "base rate": happened.mean()}
    return {name: ((chance - happened) ** 2).mean() for name, chance in given.items()}


def skills(cases, when):
    scores = briers(cases, when)
    better = min(scores["persistence"], scores["base rate"])
    return {name: 1 - score / better for name, score in scores.items()}


def skill(folder, seeds):
    found, how = [], {"learn_seeds": LESSONS}
    for seed in seeds:
        run = dwellsim.run("concourse", seed=seed, duration="36min", out=folder / f"run-{seed}")
        out = folder / f"open-{seed}"
        dwellsim.forecast(
            "concourse", source=run.path, duration="30min", settings=THRIFT, out=out, **how
        )
        how = {"predictor": folder / f"open-{seeds[0]}"}
        found.append(duckdb.sql(CASES.format(run=run.path, out=out)).fetchnumpy())
    report(found)


def report(found):
    cases = {key: np.array([each[key] for each in found], float) for key in found[0]}
    picks = np.random.default_rng(0).integers(len(found), size=(1000, len(found)))
    for when in ("within", "at_end"):
        print(f"\n{when}: {cases[when].size} forecasts, true after {cases[when].mean():.0%}")
        again = [skills({k: v[pick] for k, v in cases.items()}, when) for pick in picks]
        for name, score in briers(cases, when).items():
            low, high = np.nanpercentile([each[name] for each in again], [2.5, 97.5])
            figures = f"{score:.3f} | {skills(cases, when)[name]:.2f} ({low:.2f} to {high:.2f})"
            print(f"| {name} | {figures} |", flush=True)


def effect(folder, seeds):
    for seed in seeds:
        found = dwellsim.forecast(
            "concourse", seed=seed, settings=THRIFT, out=folder / f"closed-{seed}"
        )
        table = found.findings.tables[0]
        print(seed, dict(zip(table.columns, table.rows[0], strict=True)), flush=True)


def rows(copies=100):
    """The cost of taking in the readings of the sixth minute, and looking ahead from there."""
    scenario = dwellsim.load("concourse")
    questions = ForecastQuestions(scenario)
    *earlier, last = (
        each for each, _ in SimulatedSource(questions, scenario, FIRST_SEED, 6 * MINUTE).windows()
    )
    ensemble = Ensemble(questions, scenario, copies, 0, lambda: None)
    for window in earlier:
        ensemble.take(window)
    began = time.process_time()
    ensemble.take(last)
    ensemble.look_ahead()
    seconds = time.process_time() - began
    share = at_most(10, 100 * seconds / 300, "% of its horizon")
    yield Row(f"A forecast of `concourse`, {copies} copies", f"{seconds:.1f} s", share)


def main(seeds=8, closed_loops=3):
    with tempfile.TemporaryDirectory() as folder:
        skill(Path(folder), range(FIRST_SEED, FIRST_SEED + seeds))
        effect(Path(folder), range(FIRST_SEED, FIRST_SEED + closed_loops))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
