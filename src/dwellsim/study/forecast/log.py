"""Writes each forecast and each outcome to the folder as it comes, and keeps only sums."""

import csv
from collections import Counter, deque
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.textfiles.drafts import naming_errors, write_new_files
from dwellsim.core.textfiles.formulas import escape_formula
from dwellsim.study.arrays import Floats
from dwellsim.study.forecast.alerts import Forecast
from dwellsim.study.forecast.inbox import ReadingInterval
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.scores import CLIMATOLOGY, COPIES, LEARNED, ForecastOutcome, Scores

FORECASTS_FILE, OUTCOMES_FILE = "forecasts.csv", "outcomes.csv"
_PREDICTORS = COPIES, LEARNED, CLIMATOLOGY
_DRAWN, _VALUES_KEPT = 500, 1_000_000  # intervals in a picture, unless there are many places


class Exposure:
    """A record of how long each target has held, with its peak and its latest quantities."""

    def __init__(self, questions: ForecastQuestions) -> None:
        self.questions, checks = questions, questions.interval // questions.tick
        self.held = np.zeros(len(questions.targets), np.int64)
        self.peak = np.full(len(questions.targets), np.nan)
        self.span = min(_DRAWN, _VALUES_KEPT // (checks * len(questions.targets)) + 1)
        self.recent: deque[tuple[range, Floats]] = deque(maxlen=self.span)

    def take(self, window: ReadingInterval, quantities: Floats) -> None:
        self.held += self.questions.holds(quantities).sum(axis=0) * self.questions.tick
        self.peak = np.fmax(self.peak, np.fmax.reduce(quantities))
        self.recent.append((self.questions.checks(window.since, window.until), quantities))


class ForecastLog:
    """The files of forecasts and outcomes, and the totals from which the report is made."""

    def __init__(self, questions: ForecastQuestions, calendar: Calendar, folder: Path) -> None:
        self.questions, self.calendar, self.folder = questions, calendar, folder
        self.scores, self.exposure = Scores(len(questions.targets)), Exposure(questions)
        #: The exposure of the same twin without countermeasures.
        self.untreated: Exposure | None = None
        self.recent: deque[Forecast] = deque(maxlen=self.exposure.span)
        self.unsettled: dict[int, Forecast] = {}
        self.made = self.stale = self.skipped = self.sent = 0
        self.first_stale: int | None = None
        #: The intervals in which each sensor was overdue, while others were not.
        self.silent: Counter[str] = Counter()
        #: The CPU time of all estimates and looks ahead, and of the slowest.
        self.cpu_s = self.slowest_s = 0.0
        self.names = [
            (escape_formula(each.pattern), escape_formula(each.place)) for each in questions.targets
        ]
        key = "time", "pattern", "place"
        chances = [f"{name}_{when}" for name in _PREDICTORS for when in ("within", "at_end")]
        # Of two forecasts that are given one folder, only one gets these files.
        write_new_files(folder, dict.fromkeys((FORECASTS_FILE, OUTCOMES_FILE), ""))
        self._append(FORECASTS_FILE, [(*key, "expected", "stale", *chances)])
        self._append(OUTCOMES_FILE, [(*key, "held", "within", "at_end")])

    def note_input(self, window: ReadingInterval, quantities: Floats) -> None:
        self.exposure.take(window, quantities)
        if window.stale:
            self.stale += 1
            self.first_stale = self.first_stale or window.until
        else:
            self.silent.update(
                {self.questions.channels[n].sensor for n in np.flatnonzero(window.silent)}
            )

    def note(self, forecast: Forecast, cpu_s: float) -> None:
        self.made += 1
        self.cpu_s, self.slowest_s = self.cpu_s + cpu_s, max(self.slowest_s, cpu_s)
        self.recent.append(forecast)
        self.unsettled[forecast.time] = forecast
        time, rows = self.calendar.local(forecast.time).isoformat(), []
        blank = np.full((2, len(self.names)), np.nan)
        chances = np.concatenate([forecast.chances.get(name, blank) for name in _PREDICTORS])
        for target, names in enumerate(self.names):
            expected = forecast.expected(target, self.calendar)
            cells = ["" if np.isnan(chance) else f"{chance:.4g}" for chance in chances[:, target]]
            rows.append(
                (time, *names, expected and expected.isoformat(), int(forecast.stale), *cells)
            )
        self._append(FORECASTS_FILE, rows)

    def settle(self, time: int, outcome: ForecastOutcome) -> None:
        """Score the forecast that was made at `time`, unless there is none or it is scored."""
        if forecast := self.unsettled.pop(time, None):
            self.scores.add(forecast.chances, outcome)
            stamp, facts = self.calendar.local(time).isoformat(), np.vstack(outcome[1:]).astype(int)
            known = np.flatnonzero(outcome.known)
            self._append(OUTCOMES_FILE, ((stamp, *self.names[n], *facts[:, n]) for n in known))

    def _append(self, name: str, rows: Iterable[Iterable[object]]) -> None:
        path = self.folder / name
        with naming_errors(path), path.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
