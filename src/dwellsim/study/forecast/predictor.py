"""A learned predictor: a forest of trees for each pattern, held as plain numbers."""

import math
from collections import deque
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError, model_validator

from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.core.specs.calendar import Calendar
from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.forecast.channels import PEOPLE, THINGS
from dwellsim.study.forecast.inbox import ReadingInterval
from dwellsim.study.forecast.questions import ForecastQuestions

PREDICTOR_FILE = "predictor.json"
LEAF = -1
_INTERVALS_KEPT = 4  # intervals
_UNKNOWN = -1e15
Features = NDArray[np.float32]
Chance = Annotated[float, Field(ge=0, le=1)]


class RecentReadings:
    """The latest intervals of readings, from which a predictor's features are made."""

    def __init__(self, questions: ForecastQuestions, calendar: Calendar) -> None:
        self.questions, self.calendar = questions, calendar
        self.summaries: deque[Floats] = deque(maxlen=_INTERVALS_KEPT)
        self.now = 0

    def take(self, window: ReadingInterval) -> None:
        kind, summary = self.questions.channels.kind, window.summary
        everyone = np.nansum(summary[kind == PEOPLE])
        summary = np.append(summary, [everyone, np.nan])  # the last is for UNSENSED
        self.summaries.extend([summary] * (1 if self.summaries else _INTERVALS_KEPT))
        self.now = window.until

    def features(self, targets: Integers) -> Features:
        """A row for each target: the building's sensors and its own, with their changes."""
        questions, recent, local = (
            self.questions,
            np.array(self.summaries),
            self.calendar.local(self.now),
        )
        table = np.concatenate([recent[-1:], np.diff(recent, axis=0)])
        building = table[:, :-1][:, np.append(questions.channels.kind != THINGS, True)].ravel()
        shared = [*building, local.hour + local.minute / 60, local.weekday()]
        limit = np.where(
            abs(questions.most) < abs(questions.least), questions.most, questions.least
        )[targets]
        own = table[:, questions.sensed[targets]].T
        columns = own, own[:, 0] - limit, targets, np.tile(shared, (len(targets), 1))
        return np.array(np.nan_to_num(np.column_stack(columns), nan=_UNKNOWN), np.float32)


class Tree(BaseModel):
    """A decision tree, as lists with an item for each node. Up to the threshold, go left."""

    feature: list[Annotated[int, Field(ge=0, lt=2**31)]]
    threshold: list[float]
    left: list[int]
    right: list[int]
    #: The chances that the target holds within the horizon, and at its end.
    chances: list[tuple[Chance, Chance]]

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        nodes = len(self.left)
        if {len(column) for _, column in self} != {nodes} or not nodes:
            raise ValueError
        for node, children in enumerate(zip(self.left, self.right, strict=True)):
            if children != (LEAF, LEAF) and not node < min(children) <= max(children) < nodes:
                raise ValueError
        return self

    def predict(self, features: Features) -> Floats:
        found = []
        for row in features.tolist():
            node = 0
            while self.left[node] != LEAF:
                goes_left = row[self.feature[node]] <= self.threshold[node]
                node = self.left[node] if goes_left else self.right[node]
            found.append(self.chances[node])
        return np.transpose(found)


class Predictor(BaseModel):
    """A learned predictor as it is stored, with a forest for each pattern."""

    format: Literal[1] = 1
    #: What it was learned for.
    task: dict[str, str]
    runs: int
    seeds: list[int]
    examples: int
    forests: dict[str, Annotated[list[Tree], Field(min_length=1)]]

    def chances(self, history: RecentReadings) -> Floats:
        found = np.full((2, len(history.questions.targets)), math.nan)
        for name, targets in history.questions.patterns.items():
            features = history.features(targets)
            found[:, targets] = np.mean([t.predict(features) for t in self.forests[name]], axis=0)
        return found


def task_of(questions: ForecastQuestions) -> dict[str, str]:
    """What a forecast must share with the one that a predictor was learned for."""
    return {
        "horizon": str(questions.horizon),
        "interval": str(questions.interval),
        "sensors": ", ".join(f"{c.sensor}.{c.property} {c.kind}" for c in questions.channels),
        "patterns": ", ".join(f"{t.pattern} at {t.place} {t.test}" for t in questions.targets),
    }


def read_predictor(path: Path, questions: ForecastQuestions) -> Predictor:
    """Read a predictor from its file, or from the folder of the forecast that learned it."""
    file = path / PREDICTOR_FILE if path.is_dir() else path
    try:
        with file.open("rb") as stream:
            data = stream.read(limits.PREDICTOR_BYTES + 1)
    except OSError as error:
        raise InputError.at(str(file), f"cannot read this file: {error.strerror}.") from None
    if len(data) > limits.PREDICTOR_BYTES:
        raise InputError.at(str(file), f"it is past the limit of {limits.PREDICTOR_BYTES:,} bytes.")
    damaged = InputError.at(
        str(file), "this is not a predictor, or it is damaged. Learn one again."
    )
    try:
        predictor = Predictor.model_validate_json(data)
    except ValidationError:
        raise damaged from None
    if other := [
        key for key, value in task_of(questions).items() if predictor.task.get(key) != value
    ]:
        message = f"it was learned for a forecast that differs in its {' and '.join(other)}."
        raise InputError.at(str(file), f"{message} Learn one again.")
    # Each of the building's channels, their sum and the target's own; and four more.
    width = _INTERVALS_KEPT * (int((questions.channels.kind != THINGS).sum()) + 2) + 4
    trees = (tree for forest in predictor.forests.values() for tree in forest)
    if set(predictor.forests) != set(questions.patterns) or any(
        max(t.feature) >= width for t in trees
    ):
        raise damaged
    return predictor
