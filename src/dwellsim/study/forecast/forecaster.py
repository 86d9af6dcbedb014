"""The work of each interval: read, estimate, look ahead, warn, act and score."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from dwellsim.study.arrays import Floats
from dwellsim.study.forecast.alerts import Forecast, ForecastAlerter
from dwellsim.study.forecast.ensemble import Climatology, Ensemble
from dwellsim.study.forecast.inbox import ReadingInterval
from dwellsim.study.forecast.log import ForecastLog
from dwellsim.study.forecast.predictor import Predictor, RecentReadings
from dwellsim.study.forecast.scores import (
    CLIMATOLOGY,
    COPIES,
    LEARNED,
    ForecastOutcome,
    OutcomeTracker,
)
from dwellsim.study.forecast.sources import ForecastSource, SimulatedSource


@dataclass
class Forecaster:
    """The loop that makes a forecast after each interval of a source, and acts on it."""

    source: ForecastSource
    ensemble: Ensemble
    climatology: Climatology
    predictor: Predictor | None
    alerter: ForecastAlerter
    log: ForecastLog
    #: Whether countermeasures are sent.
    acts: bool
    #: The same twin again, without countermeasures.
    control: SimulatedSource | None

    def follow(self, on_forecast: Callable[[float | None, str], object]) -> None:
        source, log, questions = self.source, self.log, self.source.questions
        history, outcomes = RecentReadings(questions, log.calendar), OutcomeTracker(questions)
        untreated = self.control.windows() if self.control else None
        skipped = 0
        for window, quantities in source.windows():
            log.note_input(window, quantities)
            if untreated and log.untreated:
                log.untreated.take(*next(untreated))
            if outcome := outcomes.take(quantities):
                log.settle(window.until - questions.horizon, outcome)
            began = time.process_time()
            self.ensemble.take(window)
            history.take(window)
            # To catch up it leaves forecasts out, but not for more than a horizon.
            skipped += questions.interval
            if source.is_ahead() and skipped < questions.horizon:
                log.skipped += 1
                continue
            skipped = 0
            forecast = self._forecast(window, history, began)
            self._act(forecast, quantities[-1])
            span = source.end and source.end - source.start
            on_forecast(span and (window.until - source.start) / span, self.alerter.words(forecast))

    def _forecast(self, window: ReadingInterval, history: RecentReadings, began: float) -> Forecast:
        prediction = self.ensemble.look_ahead()
        cpu_s, chances = time.process_time() - began, {COPIES: prediction.chances}
        if self.predictor:
            chances[LEARNED] = self.predictor.chances(history)
        chances[CLIMATOLOGY] = self.climatology.chances(window.until)
        forecast = Forecast(window.until, chances, prediction.wait, window.stale)
        self.log.note(forecast, cpu_s)
        return forecast

    def _act(self, forecast: Forecast, present: Floats) -> None:
        if (later := self.source.true_future()) is not None:
            self.log.settle(
                forecast.time, ForecastOutcome.of(self.source.questions, present, later)
            )
        measures = self.alerter.announce(forecast)
        if self.acts:
            self.source.send(measures)
            self.log.sent += len(measures)
            for packet in measures:
                self.ensemble.tell(packet)
