"""Scores a model that is trained on generated homes in three real ones.

`python -m benchmarks.transfer CORPUS…` prints the table of docs/explanation/validation.md.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

import dwellsim
from benchmarks.needs import samples

REAL_HOMES = ("casas-al", "ordonez-b", "kasteren-c")
CLASSES = ["sleep", "hygiene", "meal", "leisure", "out"]
SIMULATED_MINUTES = 150_000
#: Beside the corpus, each minute of the real day counts this many times.
REAL_WEIGHT = 20


def labelled(source):
    minutes = source.features().to_pandas().replace({"label": {"work": "leisure"}})
    return minutes[minutes.label.isin(CLASSES)]


def real_home(name):
    with tempfile.TemporaryDirectory() as folder:
        return labelled(dwellsim.import_([samples("homes") / name], Path(folder, "run")))


def trained(minutes):
    forest = RandomForestClassifier(30, min_samples_leaf=5, class_weight="balanced", random_state=0)
    return forest.fit(minutes.filter(like=":"), minutes.label)


def score(forest, minutes):
    guesses = forest.predict(minutes.filter(like=":"))
    return f1_score(minutes.label, guesses, labels=minutes.label.unique(), average="macro")


def first_whole_day(minutes):
    """The first day that has every class, and all the other minutes."""
    days = minutes.start.dt.date
    chosen = days == minutes.groupby(days).label.nunique().idxmax()
    return minutes[chosen], minutes[~chosen]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", help="made with --count 100 --residents 1 --for 14d")
    splits = [first_whole_day(real_home(name)) for name in REAL_HOMES]
    rows = {"One real day": [[score(trained(day), rest) for day, rest in splits]]}
    for folder in parser.parse_args().corpora:
        simulated = labelled(dwellsim.open_corpus(folder)).sample(SIMULATED_MINUTES, random_state=0)
        forest = trained(simulated)
        rows.setdefault("The corpus", []).append([score(forest, rest) for _, rest in splits])
        both = [(pd.concat([simulated, *[day] * REAL_WEIGHT]), rest) for day, rest in splits]
        rows.setdefault("Both", []).append([score(trained(mixed), rest) for mixed, rest in both])
    print("| Trained on |", " | ".join(REAL_HOMES), "| Mean | Range over the corpora |")
    print("|---" * 6 + "|")
    for name, scores in rows.items():
        cells, means = (np.mean(scores, axis=axis) for axis in (0, 1))
        figures = " | ".join(f"{each:.2f}" for each in (*cells, means.mean()))
        print(f"| {name} | {figures} | {means.min():.2f} to {means.max():.2f} |")


if __name__ == "__main__":
    main()
