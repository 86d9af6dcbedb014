"""Scores forecasts against what then happened, and against baselines that take no skill."""

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.forecast.questions import ForecastQuestions

COPIES, LEARNED, CLIMATOLOGY = "copies", "learned", "climatology"
PERSISTENCE, BASE_RATE = "persistence", "base rate"


class ForecastOutcome(NamedTuple):
    """What happened after one forecast, for each target."""

    known: Flags
    #: Whether it held when the forecast was made.
    held: Flags
    #: 1 or 0: whether it held within the horizon, and whether at its end.
    happened: Floats

    @classmethod
    def of(cls, questions: ForecastQuestions, then: Floats, later: Floats) -> "ForecastOutcome":
        known, holding = ~np.isnan(then + later.sum(axis=0)), questions.holds(later)
        return cls(
            known, questions.holds(then), np.array([holding.any(axis=0), holding[-1]], float)
        )


class OutcomeTracker:
    """A record of the last horizon's quantities, which give earlier forecasts' outcomes."""

    def __init__(self, questions: ForecastQuestions) -> None:
        self.questions = questions
        self.recent: deque[Floats] = deque(maxlen=questions.horizon // questions.tick + 1)

    def take(self, quantities: Floats) -> ForecastOutcome | None:
        """Add an interval's quantities. Return the outcome of the forecast one horizon earlier."""
        self.recent.extend(quantities)
        if len(self.recent) != self.recent.maxlen:
            return None
        recent = np.array(self.recent)
        return ForecastOutcome.of(self.questions, recent[0], recent[1:])


class Scores:
    """Running scores for each target. Each is a pair: within the horizon, and at its end."""

    def __init__(self, targets: int) -> None:
        self.count, self.happened = np.zeros(targets, np.int64), np.zeros((2, targets))
        self.squares: dict[str, Floats] = {}

    def add(self, chances: Mapping[str, Floats], outcome: ForecastOutcome) -> None:
        self.count += outcome.known
        self.happened += outcome.happened * outcome.known
        for name, chance in {**chances, PERSISTENCE: outcome.held.astype(np.float64)}.items():
            square = (chance - outcome.happened) ** 2 * outcome.known
            self.squares[name] = self.squares.get(name, 0) + square

    def rate(self, targets: Integers) -> Floats:
        return self._mean(self.happened, targets)

    def brier(self, targets: Integers) -> dict[str, Floats]:
        """The Brier score of each predictor and baseline.

        The base rate is that of these very forecasts, which no forecaster could have known. Each
        place has its own, or telling a busy place from a quiet one would count as skill.
        """
        misses = self.happened * (1 - self.happened / self.count.clip(1))
        means = {name: self._mean(squares, targets) for name, squares in self.squares.items()}
        return means | {BASE_RATE: self._mean(misses, targets)}

    def skill(self, targets: Integers) -> dict[str, Floats]:
        """Each one's skill over the better of the two baselines; NaN if that made no mistake."""
        brier = self.brier(targets)
        better = np.minimum(brier[PERSISTENCE], brier[BASE_RATE])
        return {n: 1 - score / np.where(better > 0, better, np.nan) for n, score in brier.items()}

    def _mean(self, sums: Floats, targets: Integers) -> Floats:
        mean: Floats = sums[:, targets].sum(axis=1) / max(self.count[targets].sum(), 1)
        return mean
