"""Scores a model that is trained on generated homes in three real ones.

`python -m benchmarks.transfer CORPUS` prints the table of docs/explanation/validation.md.
"""

import argparse
import tempfile
from pathlib import Path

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
    """The first day that has the most classes, and all the other minutes."""
    days = minutes.start.dt.date
    chosen = days == minutes.groupby(days).label.nunique().idxmax()
    return minutes[chosen], minutes[~chosen]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="made with --count 100 --residents 1 --for 14d")
    corpus = dwellsim.open_corpus(parser.parse_args().corpus)
    splits = [first_whole_day(real_home(name)) for name in REAL_HOMES]
    simulated = labelled(corpus).sample(SIMULATED_MINUTES, random_state=0)
    forest = trained(simulated)
    rows = {
        "The corpus": [score(forest, rest) for _, rest in splits],
        "One real day": [score(trained(day), rest) for day, rest in splits],
        "Both": [
            score(trained(pd.concat([simulated, *[day] * REAL_WEIGHT])), rest)
            for day, rest in splits
        ],
    }
    print("| Trained on |", " | ".join(REAL_HOMES), "| Mean |")
    print("|---" * 5 + "|")
    for name, scores in rows.items():
        figures = " | ".join(f"{each:.2f}" for each in (*scores, sum(scores) / len(scores)))
        print(f"| {name} | {figures} |")


if __name__ == "__main__":
    main()
