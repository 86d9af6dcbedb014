"""How real a learned twin is. Usage: python -m benchmarks.twin [KYOTO [HOME ...]]

KYOTO is the folder of the Kyoto log's files, and each HOME that of another home's data set.
Without them it only learns from simulated homes.
"""

import dataclasses
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import dwellsim
from benchmarks.needs import samples
from benchmarks.processes import measure
from benchmarks.recovery import plan_recovered, recovered
from benchmarks.table import Row, at_most
from dwellsim.core.categories import OUT
from dwellsim.runs.logs import read_logs
from dwellsim.study.compare.measures import LikenessMeasures, measures
from dwellsim.study.evidence.motion import TWO_STATES, motion_events
from dwellsim.study.evidence.readings import DAY_S

SEEDS = range(10)
HALVES = {"days 1-2": (0, 2), "days 3-4": (2, 4)}
WINDOW_S, MEMORY = 30, 10  # a window's features are its own counts, and those of the last ten
NO_LABEL = "none"


def simulate(scenario, seed, days, folder):
    out = Path(folder, str(len(list(Path(folder).iterdir()))))
    return dwellsim.run(scenario, seed=seed, duration=f"{days}d", out=out)


def days_of(log, first, last):
    """The readings of those days, and the activities that lie wholly within them."""
    midnight = pc.floor_temporal(log.readings["time"][0], unit="day")
    since, until = (pc.add(midnight, pa.scalar(n * DAY_S, "duration[s]")) for n in (first, last))
    return dataclasses.replace(
        log,
        readings=log.readings.filter((pc.field("time") >= since) & (pc.field("time") < until)),
        activities=log.activities.filter(
            (pc.field("start_time") >= since) & (pc.field("end_time") < until)
        ),
    )


def row(title, found):
    """The mean of each measure, and its range if there are several."""
    cells = [
        f"{np.mean(each):.2f}" + (f" ({min(each):.2f} to {max(each):.2f})" if found[1:] else "")
        for each in zip(*found, strict=True)
    ]
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def fidelity(log, folder):
    """Returns the twin of each half."""

    def scored(title, known, real, plan="kyoto"):
        began = time.process_time()
        twin = dwellsim.learn(known, plan=plan).scenario
        title += f" ({time.process_time() - began:.0f} CPU s)"
        runs = [motion_events(simulate(twin, seed, 8, folder)) for seed in SEEDS]
        real, known = motion_events(real), motion_events(known)
        row(title, [measures(r, real)._replace(novelty=measures(r, known).novelty) for r in runs])
        return twin

    print(f"| | {' | '.join(LikenessMeasures._fields)} |\n|{'---|' * 8}")
    scored("Twin of all, against all", log, log)
    scored("The same with no plan", log, log, None)
    scored(
        "With the plan, and no labels", dataclasses.replace(log, activities=log.activities[:0]), log
    )
    twins = {}
    for known, unseen in (list(HALVES), list(HALVES)[::-1]):
        logs = days_of(log, *HALVES[known]), days_of(log, *HALVES[unseen])
        twins[known] = scored(f"Twin of {known}, against {unseen}", *logs)
        scored("The same with no plan", *logs, None)
        row(f"Real {known}, against {unseen}", [measures(*map(motion_events, logs))])
    return twins


def unseen_half(name, log, folder, seeds=SEEDS):
    """A twin of the first half of the whole days, with no plan, against the second half."""
    half = (round(motion_events(log).days) - 1) // 2
    known, real = days_of(log, 1, 1 + half), days_of(log, 1 + half, 1 + 2 * half)
    twin = dwellsim.learn(known)
    runs = [simulate(twin.scenario, seed, half, folder) for seed in seeds]
    for title, types in (("motion", ["motion"]), ("all", TWO_STATES)):
        first, second, *made = (motion_events(each, None, types) for each in (known, real, *runs))
        found = [
            measures(each, second)._replace(novelty=measures(each, first).novelty) for each in made
        ]
        row(f"{name}, {title} | Twin", found)
        row(" | First half", [measures(first, second)])


def windows(source, sensors, people, left_out):
    """Features from the motion sensors and the clock, and each person's innermost label."""
    stream = motion_events(source)
    start = stream.start // WINDOW_S * WINDOW_S
    count = int((stream.end - start) // WINDOW_S) + 1
    column = np.array([sensors.index(name) for name in stream.names])[stream.sensor[stream.on]]
    counts = np.zeros((count, len(sensors)))
    np.add.at(counts, (((stream.second[stream.on] - start) // WINDOW_S).astype(int), column), 1)
    so_far = counts.cumsum(axis=0)
    lately = so_far - np.vstack([np.zeros((MEMORY, len(sensors))), so_far[:-MEMORY]])
    middle = start + (np.arange(count) + 0.5) * WINDOW_S
    hour = (middle / 3600 + stream.hour[0] - stream.second[0] // 3600) % 24
    labels = np.full((len(people), count), NO_LABEL, object)
    episodes = [each for each in source.activities.to_pylist() if each["activity"] not in left_out]
    for each in sorted(episodes, key=lambda each: each["start_time"] - each["end_time"]):
        inside = (middle >= each["start_time"].timestamp()) & (
            middle < each["end_time"].timestamp()
        )
        labels[people.index(each["agent"]), inside] = each["activity"]
    return np.column_stack([hour, counts, lately]), labels


def classifier(log, twins, folder, left_out=()):
    """Each half's twin, and each of its days, is tested on the other half, but for some labels."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.metrics import accuracy_score, f1_score

    sensors, people = motion_events(log).names, sorted(set(log.activities["agent"].to_pylist()))
    features, labels = windows(log, sensors, people, left_out)
    day = np.arange(len(features)) * WINDOW_S // DAY_S
    scores = {}
    for known, (first, last) in HALVES.items():
        made, made_labels = windows(simulate(twins[known], 0, 8, folder), sensors, people, left_out)
        unseen = (day < first) | (day >= last)
        for real_day in range(first, last):
            for truth, made_truth in zip(labels, made_labels, strict=True):
                real, twin = (features[day == real_day], truth[day == real_day]), (made, made_truth)
                both = [np.concatenate(pair) for pair in zip(real, twin, strict=True)]
                trained = {"One real day": real, "Both": both}
                trained = ({"The twin alone": twin} if real_day == first else {}) | trained
                for title, (x, y) in trained.items():
                    forest = RandomForestClassifier(
                        40, min_samples_leaf=3, class_weight="balanced", random_state=0
                    )
                    said, right = forest.fit(x, y).predict(features[unseen]), truth[unseen]
                    kinds, labelled = sorted(set(right)), right != NO_LABEL
                    scores.setdefault(title, []).append(
                        (
                            accuracy_score(right, said),
                            accuracy_score(right[labelled], said[labelled]),
                            f1_score(right, said, labels=kinds, average="macro", zero_division=0),
                        )
                    )
    print("| Trained on | Accuracy | In labelled windows | Macro F1 |\n|---|---|---|---|")
    for title, found in scores.items():
        row(title, found)
    print(f"Always saying {NO_LABEL}: accuracy {(labels == NO_LABEL).mean():.2f}")


def recovery(folder, days):
    home = simulate("apartment", 0, days, folder)
    twin = dwellsim.learn(home, plan="apartment").scenario
    again = simulate(twin, 1, 56, folder)
    found = recovered(home, again)
    print(f"\nFrom {days} days of apartment, {len(found)} daily activities:")
    for each in found:
        print(f"  {each.agent} {each.activity}: {each.late_min:+.0f} min, {each.longer:+.0%}")
    late, longer = (max(abs(each[n]) for each in found) for n in (2, 3))
    print(f"At most {late:.0f} minutes and {longer:.0%} off")
    row("Its motion", [measures(motion_events(again), motion_events(home))])


def rows():
    words = "learn", *sorted(samples("casas").glob("*.csv")), "--plan", "kyoto", "--out", "t.yaml"
    cost = measure(*words)
    yield Row(
        "`learn` from the Kyoto log",
        f"{cost.cpu_seconds:.1f} CPU s",
        at_most(30, cost.seconds, "s"),
    )


def main(casas=None, *homes):
    with TemporaryDirectory() as folder:
        if casas:
            log = read_logs(sorted(casas.glob("*.csv")), timezone="America/Los_Angeles")
            twins = fidelity(log, folder)
            print()
            classifier(log, twins, folder)
            print("\nWithout the label `out`, which importing adds:")
            classifier(log, twins, folder, [OUT])
        print()
        for home in homes:
            unseen_half(home.name, read_logs([home]), folder)
        for example in ("kyoto", "apartment", "family"):
            found = plan_recovered(example, simulate(example, 0, 4, folder))
            print(f"{example}: {found}")
        for days in (7, 28):
            recovery(folder, days)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
