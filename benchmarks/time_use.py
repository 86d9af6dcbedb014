"""Compares four personas with their groups in the American Time Use Survey.

`python -m benchmarks.time_use` prints the table of docs/explanation/validation.md.
"""

import argparse
import csv
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import dwellsim
from benchmarks.flats import COMFORTS, FURNITURE, block
from benchmarks.needs import samples

GROUPS = {"O1": "office_worker", "O2": "retiree", "O3": "parent", "O4": "unemployed"}
#: Our labels for the survey's categories. It counts a night's trip to the toilet as sleep.
LABELS = {
    "sleeping": ("sleep", "nap"),
    "tv": ("watch_tv",),
    "eating": ("eat",),
    "food_prep": ("cook", "prepare"),
}
DAY_TYPES = {"weekday": 5, "weekend": 2}
MOST_POINTS, MOST_SHARE, MOST_HOURS = 12, 0.2, 0.25

_DAY_TYPE = "CASE WHEN isodow({0}) > 5 THEN 'weekend' ELSE 'weekday' END"
_ASLEEP = f"""
SELECT {_DAY_TYPE.format("moment")}, hour(moment), count(*)
FROM (SELECT min(start_time) + INTERVAL 30 MINUTE AS first FROM activities),
    unnest(range(first, first + INTERVAL 7 DAY, INTERVAL 1 HOUR)) AS moments(moment)
    JOIN activities ON start_time <= moment AND moment < end_time
WHERE activity IN {LABELS["sleeping"]} GROUP BY ALL
"""
_HOURS = f"""
SELECT {_DAY_TYPE.format("day")}, activity,
    sum(epoch(least(end_time, day + INTERVAL 1 DAY)) - epoch(greatest(start_time, day))) / 3600
FROM activities, unnest(range(date_trunc('day', start_time), end_time, INTERVAL 1 DAY)) AS days(day)
GROUP BY ALL
"""


def surveyed(folder):
    """For each group, kind of day and category, the percentage of people at half past each hour."""
    found = defaultdict(lambda: [0.0] * 24)
    with (folder / "time_at_activity.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            key = row["stratum"], row["day_type"], row["category"]
            found[key][int(row["hour"])] = float(row["weighted_pct"])
    return found


def simulated(persona, count, seed=0):
    """For each kind of day: the percentage asleep at half past each hour, and hours by category."""
    with tempfile.TemporaryDirectory() as folder:
        scenario = block(count, persona, FURNITURE | COMFORTS)
        run = dwellsim.run(scenario, seed=seed, out=Path(folder, "run"))
        asleep, hours = (
            {(day_type, key): value / count / DAY_TYPES[day_type] for day_type, key, value in rows}
            for rows in (
                zip(*run.sql(sql).to_pydict().values(), strict=True) for sql in (_ASLEEP, _HOURS)
            )
        )
    return {
        day_type: (
            [100 * asleep.get((day_type, hour), 0) for hour in range(24)],
            {
                name: sum(hours.get((day_type, each), 0) for each in own)
                for name, own in LABELS.items()
            },
        )
        for day_type in DAY_TYPES
    }


def is_near(ours, theirs):
    return abs(ours - theirs) <= max(MOST_SHARE * theirs, MOST_HOURS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    asked, survey, misses = parser.parse_args(), surveyed(samples("time-use")), 0
    print("| Persona | Days | Asleep, most points off | Sleep | TV | Eating | Cooking |")
    print("|---" * 7 + "|")
    for group, persona in GROUPS.items():
        for day_type, (asleep, hours) in simulated(persona, asked.people, asked.seed).items():
            real = {name: sum(survey[group, day_type, name]) / 100 for name in LABELS}
            pairs = zip(asleep, survey[group, day_type, "sleeping"], strict=True)
            off = max(abs(ours - theirs) for ours, theirs in pairs)
            misses += (off > MOST_POINTS) + sum(not is_near(hours[n], real[n]) for n in LABELS)
            cells = " | ".join(f"{hours[name]:.2f} ({real[name]:.2f})" for name in LABELS)
            print(f"| `{persona}` | {day_type} | {off:.1f} | {cells} |", flush=True)
    print(f"\n{misses} figures miss their targets.")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
