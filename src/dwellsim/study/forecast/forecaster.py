"""The work of each interval: read, estimate, look ahead, warn, act and score."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from dwellsim.study.arrays import Floats
from dwellsim.study.forecast.alerts import Forecast, ForecastAlerter
from dwellsim.study.forecast.ensemble import Climatology, Ensemble
from dwellsim.study.forecast.inbox import ReadingInterval
from dwellsim.study.forecast.log import ForecastLog
from dwellsim.study.forecast.predictor import Memory, Predictor
from dwellsim.study.forecast.scores import CLIMATOLOGY, COPIES, LEARNED, ForecastOutcome, Hindsight
from dwellsim.study.forecast.sources import ForecastSource, SimulatedSource


@dataclass
class Forecaster:
    """Makes a forecast after each interval of a source, and acts on it."""

    source: ForecastSource
    ensemble: Ensemble
    climatology: Climatology
    predictor: Predictor | None
    herald: ForecastAlerter
    logbook: ForecastLog
    #: Whether countermeasures are sent.
    acts: bool
    #: The same twin again, without countermeasures.
    control: SimulatedSource | None

    def follow(self, on_forecast: Callable[[float | None, str], object]) -> None:
        source, logbook, brief = self.source, self.logbook, self.source.brief
        memory, hindsight = Memory(brief, logbook.calendar), Hindsight(brief)
        untreated = self.control.windows() if self.control else None
        skipped = 0
        for window, quantities in source.windows():
            logbook.note_input(window, quantities)
            if untreated and logbook.untreated:
                logbook.untreated.take(*next(untreated))
            if outcome := hindsight.take(quantities):
                logbook.settle(window.until - brief.horizon, outcome)
            began = time.process_time()
            self.ensemble.take(window)
            memory.take(window)
            # To catch up it leaves forecasts out, but not for more than a horizon.
            skipped += brief.interval
            if source.is_ahead() and skipped < brief.horizon:
                logbook.skipped += 1
                continue
            skipped = 0
            forecast = self._forecast(window, memory, began)
            self._act(forecast, quantities[-1])
            span = source.end and source.end - source.start
            on_forecast(span and (window.until - source.start) / span, self.herald.words(forecast))

    def _forecast(self, window: ReadingInterval, memory: Memory, began: float) -> Forecast:
        outlook = self.ensemble.look_ahead()
        cpu_s, chances = time.process_time() - began, {COPIES: outlook.chances}
        if self.predictor:
            chances[LEARNED] = self.predictor.chances(memory)
        chances[CLIMATOLOGY] = self.climatology.chances(window.until)
        forecast = Forecast(window.until, chances, outlook.wait, window.stale)
        self.logbook.note(forecast, cpu_s)
        return forecast

    def _act(self, forecast: Forecast, present: Floats) -> None:
        if (later := self.source.foresight()) is not None:
            self.logbook.settle(
                forecast.time, ForecastOutcome.of(self.source.brief, present, later)
            )
        measures = self.herald.announce(forecast)
        if self.acts:
            self.source.send(measures)
            self.logbook.sent += len(measures)
            for packet in measures:
                self.ensemble.tell(packet)
