"""Replays of a real log's episodes, scored by the correlation of Linac's paper.

Usage: python -m benchmarks.episodes FOLDER [PLAN]
FOLDER holds the CASAS Kyoto log as *.csv. PLAN is by default the example kyoto.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import dwellsim
from dwellsim.export.formats import export
from dwellsim.runs.logs.importing import import_logs
from dwellsim.study.compare.episode_spans import episodes
from dwellsim.study.compare.measures import aligned
from dwellsim.study.compare.minutes import by_minute, correlation
from dwellsim.study.episodes import write_episode
from dwellsim.study.evidence.motion import motion_events

SEEDS = 20
ACTIVITIES = ("Meal_Preparation", "Bed_Toilet_Transition")


def replays(log, activity, number, folder, seeds):
    written = write_episode(log, folder, activity=activity, number=number)
    scenario = dwellsim.load(written.files[0])
    return [dwellsim.run(scenario, seed=seed, out=folder / str(seed)) for seed in range(seeds)]


def counts(real, run, stretch):
    return [by_minute(each, *stretch[:2]) for each in aligned(real, motion_events(run))]


def real_episodes(log, folder):
    print("| Episode | Lasts | Sensors | Events | Sensors, replay | Events, replay | r | Range |")
    print("|---|---|---|---|---|---|---|---|")
    real = motion_events(log)
    found = [(a, n, each) for a in ACTIVITIES for n, each in enumerate(episodes(log, a), 1)]
    for activity, number, stretch in sorted(found, key=lambda row: row[2].start - row[2].end):
        runs = replays(log, activity, number, folder / f"{activity}{number}", SEEDS)
        pairs = [counts(real, run, stretch) for run in runs]
        scores = np.array([correlation(*pair) for pair in pairs])
        sizes = np.mean([[(each.any(1).sum(), each.sum()) for each in pair] for pair in pairs], 0)
        r = f"{scores.mean():.3f} | {scores.min():.3f} to {scores.max():.3f}"
        minutes, seconds = divmod(stretch.end - stretch.start, 60)
        print(
            f"| {activity} {number} | {minutes}:{seconds:02} | "
            + "".join(f"{size:.0f} | " for size in sizes.flat)
            + f"{'not defined | ' if np.isnan(scores).all() else r} |",
            flush=True,
        )


def first_of_each(log):
    """Each activity's first episode that lasts from 3 to 15 minutes."""
    names = log.sql("SELECT DISTINCT activity FROM activities ORDER BY 1")["activity"].to_pylist()
    for activity in names:
        lasting = (180 <= each.end - each.start <= 900 for each in episodes(log, activity))
        if number := next((n for n, fits in enumerate(lasting, 1) if fits), None):
            yield activity, number, episodes(log, activity)[number - 1]


def other_activities(log, folder):
    """The tracker's constants were chosen without a look at these."""
    real = motion_events(log)
    for activity, number, stretch in first_of_each(log):
        if activity not in ACTIVITIES:
            runs = replays(log, activity, number, folder / activity, 3)
            r = np.mean([correlation(*counts(real, run, stretch)) for run in runs])
            print(f"{activity} {number}: {r:.3f}", flush=True)


def whereabouts(run, agent, seconds):
    """Floor, x and y at those Unix times; NaN while they are out."""
    rows = run.sql(
        f"SELECT epoch(time), floor, x, y, away::INT FROM positions WHERE agent = '{agent}' "
        "ORDER BY time"
    )
    time, *columns = (column.to_numpy() for column in rows.columns)
    *place, away = (np.interp(seconds, time, column) for column in columns)
    return np.where(away > 0, np.nan, place)


def known_truth(plan, folder):
    """A simulated log, stripped to what CASAS records, says how well people are told apart."""
    truth = dwellsim.run(plan, out=folder / "truth")
    log = import_logs([export(truth, "casas", folder / "log.txt")], folder / "log", plan=plan)
    near = []
    for activity, number, stretch in first_of_each(log):
        (run,) = replays(log, activity, number, folder / f"known-{activity}", 1)
        seconds = np.arange(*stretch[:2])
        for agent in run.summary["people"]:
            floor, x, y = whereabouts(run, agent, seconds) - whereabouts(truth, agent, seconds)
            near.append(((abs(floor) < 0.5) & (np.hypot(x, y) <= 1))[~np.isnan(x)])
    share = np.concatenate(near).mean()
    count = len(near) // len(truth.summary["people"])
    print(f"In {count} simulated episodes, people are right to 1 m for {share:.0%} of the time.")


def main(logs, plan="kyoto"):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log = import_logs(sorted(Path(logs).glob("*.csv")), folder / "real", plan=plan)
        real_episodes(log, folder)
        print()
        other_activities(log, folder)
        print()
        known_truth(plan, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
