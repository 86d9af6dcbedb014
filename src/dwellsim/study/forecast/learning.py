"""Learns a predictor from past runs, with scikit-learn."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dwellsim.core import limits
from dwellsim.core.errors import InputError, quoted
from dwellsim.core.options import Option
from dwellsim.core.specs.calendar import Calendar
from dwellsim.runs import Run, open_run
from dwellsim.runs.folder import INFO_FILE
from dwellsim.study.arrays import Floats
from dwellsim.study.forecast.predictor import Features, Predictor, RecentReadings, Tree, task_of
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.scores import OutcomeTracker
from dwellsim.study.forecast.sources import ForecastSource


def runs_in(folders: Iterable[str | Path]) -> list[Run]:
    """The runs in these folders. Each is a run folder, or holds some, as a batch does."""
    runs = []
    for folder in map(Path, folders):
        inner = [*folder.glob(f"[!.]*/{INFO_FILE}"), *folder.glob(f"[!.]*/[!.]*/{INFO_FILE}")]
        alone = (folder / INFO_FILE).exists() or not inner
        runs += [open_run(folder)] if alone else [open_run(file.parent) for file in sorted(inner)]
    return runs


def learn(
    questions: ForecastQuestions,
    sources: Iterable[tuple[ForecastSource, Calendar]],
    poll: Callable[[], object],
) -> Predictor:
    """Learn a predictor from the sources, stopping early at the limit on examples."""
    examples: dict[str, list[tuple[Features, Floats]]] = {name: [] for name in questions.patterns}
    seeds, values = [], 0
    for source, calendar in sources:
        seeds.append(source.seed)
        history, outcomes = RecentReadings(questions, calendar), OutcomeTracker(questions)
        waiting: deque[dict[str, Features]] = deque()
        for window, quantities in source.windows():
            poll()
            history.take(window)
            waiting.append(
                {name: history.features(own) for name, own in questions.patterns.items()}
            )
            if outcome := outcomes.take(quantities):
                for name, features in waiting.popleft().items():
                    own = questions.patterns[name]
                    known = outcome.known[own]
                    examples[name].append((features[known], outcome.happened.T[own][known]))
                    values += features.size
            if values > limits.LEARNED_VALUES:
                break
        if values > limits.LEARNED_VALUES:
            break
    return Predictor(
        task=task_of(questions),
        runs=len(seeds),
        seeds=[seed for seed in seeds if seed is not None],
        examples=sum(len(rows) for found in examples.values() for rows, _ in found),
        forests={name: _forest(name, found) for name, found in examples.items()},
    )


def _forest(name: str, examples: Sequence[tuple[Features, Floats]]) -> list[Tree]:
    if not any(len(features) for features, _ in examples):
        raise InputError.at(
            Option.LEARN,
            f"these runs never tell whether {quoted(name)} happened. They must be longer than "
            "the horizon, and hold positions or a sensor of what the pattern is about.",
        )
    return trees_of(fitted(*map(np.concatenate, zip(*examples, strict=True))))


def fitted(features: Features, happened: Floats) -> Any:
    """A forest that is fitted by regression on 0 and 1, which minimises the Brier score."""
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(
        100,
        min_samples_leaf=5,
        max_leaf_nodes=300,
        max_features=0.33,
        max_samples=min(len(features), 20_000),
        random_state=0,
    )
    return forest.fit(features, happened)


def trees_of(forest: Any) -> list[Tree]:
    return [
        Tree(
            feature=tree.feature.clip(0).tolist(),
            threshold=tree.threshold.tolist(),
            left=tree.children_left.tolist(),
            right=tree.children_right.tolist(),
            chances=tree.value[:, :, 0].clip(0, 1).round(4).tolist(),
        )
        for tree in (estimator.tree_ for estimator in forest.estimators_)
    ]
