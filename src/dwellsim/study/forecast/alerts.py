"""Turns forecasts into alerts, countermeasures and words."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from dwellsim.core.specs import format_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import SECOND
from dwellsim.live.payloads import as_json
from dwellsim.messages.mqtt import Publish
from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.scores import COPIES, LEARNED
from dwellsim.world.mqtt_topics import MqttTopics

_PLACES_SAID, _ALERTS_KEPT = 10, 200
#: An alert clears below this share of the threshold. Otherwise noise would make it flicker.
_CLEARS_BELOW = 0.5


class Forecast(NamedTuple):
    """One forecast: the chances of each target, as estimated at `time`."""

    time: int
    #: By predictor: for each target, within the horizon and at its end.
    chances: Mapping[str, Floats]
    #: For each target, the expected time until it first holds, or NaN.
    wait: Floats
    stale: bool

    @property
    def probability(self) -> Floats:
        within: Floats = self.chances[COPIES][0]
        return within

    def expected(self, target: int, calendar: Calendar) -> datetime | None:
        wait = self.wait[target]
        return None if np.isnan(wait) else calendar.local(self.time + round(wait / SECOND) * SECOND)


class ForecastAlerter:
    """The publisher of forecasts and alerts. It calls `publish` with a topic and a text."""

    def __init__(
        self,
        questions: ForecastQuestions,
        topics: MqttTopics,
        calendar: Calendar,
        publish: Callable[[str, str], object],
    ) -> None:
        self.questions, self.topics, self.calendar, self.publish = (
            questions,
            topics,
            calendar,
            publish,
        )
        self.alerted = np.zeros(len(questions.targets), np.bool_)
        #: How many alerts each target has had; and the latest of all, as they were published.
        self.counts = np.zeros(len(questions.targets), np.int64)
        self.latest: deque[dict[str, Any]] = deque(maxlen=_ALERTS_KEPT)
        self.stale: bool | None = None

    def announce(self, forecast: Forecast) -> list[Publish]:
        """Publish a forecast, and return the countermeasures that are due.

        A forecast from stale input changes no alert, and has no countermeasures.
        """
        if forecast.stale != self.stale:
            self.stale = forecast.stale
            self.publish(self.topics.own("forecasts"), "stale" if self.stale else "fresh")
        before = self.alerted
        if not forecast.stale:
            needed = self.questions.spec.threshold * np.where(before, _CLEARS_BELOW, 1)
            self.alerted = forecast.probability >= needed
        self.counts += self.alerted & ~before
        for name, targets in self.questions.patterns.items():
            places = [self._about(forecast, n) for n in self._likeliest(forecast, targets)]
            said = self._heading(forecast, name) | places[0] | {"places": places}
            self.publish(self.topics.own("forecasts", name), as_json(said))
        for target in np.flatnonzero(self.alerted != before).tolist():
            name, begins = self.questions.targets[target].pattern, bool(self.alerted[target])
            said = self._heading(forecast, name) | self._about(forecast, target)
            self.latest.extend([said] * begins)
            text = as_json(said | {"state": "alert" if begins else "clear"})
            self.publish(self.topics.own("forecasts", name, "alert"), text)
        return [] if forecast.stale else list(self._measures(before))

    def words(self, forecast: Forecast) -> str:
        target = int(forecast.probability.argmax())
        pattern, place, *_ = self.questions.targets[target]
        expected = forecast.expected(target, self.calendar)
        return "".join(
            [
                f"{self.calendar.local(forecast.time):%X} ",
                "STALE INPUT " if forecast.stale else "ALERT " if self.alerted[target] else "",
                f"{pattern} at {place}: {forecast.probability[target]:.0%} within ",
                format_duration(self.questions.horizon),
                f", from about {expected:%X}" if expected else "",
            ]
        )

    def _measures(self, before: Any) -> Iterator[Publish]:
        for name, targets in self.questions.patterns.items():
            pattern = self.questions.spec.patterns[name]
            eased = pattern.all_clear if before[targets].any() else []
            for measure in pattern.countermeasure if self.alerted[targets].any() else eased:
                yield Publish(self.topics.given(measure.topic), measure.payload, False)

    def _likeliest(self, forecast: Forecast, targets: Integers) -> list[int]:
        order = (-forecast.probability[targets]).argsort(kind="stable")
        return list(targets[order[:_PLACES_SAID]].tolist())

    def _heading(self, forecast: Forecast, pattern: str) -> dict[str, Any]:
        time, horizon = (
            self.calendar.local(forecast.time).isoformat(),
            self.questions.horizon // SECOND,
        )
        return {"time": time, "pattern": pattern, "horizon_s": horizon, "stale": forecast.stale}

    def _about(self, forecast: Forecast, target: int) -> dict[str, Any]:
        expected, learned = forecast.expected(target, self.calendar), forecast.chances.get(LEARNED)
        return {
            "place": self.questions.targets[target].place,
            "probability": round(float(forecast.probability[target]), 4),
            "expected": expected and expected.isoformat(),
            "learned": None if learned is None else round(float(learned[0, target]), 4),
        }
