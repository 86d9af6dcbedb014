"""Estimates the present with copies of the simulation, and runs them ahead: a particle filter.

It sees only the scenario and the readings. Its seeds are its own, and the same every time.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from dwellsim.devs import Stream
from dwellsim.messages.mqtt import Publish
from dwellsim.scenario import Scenario
from dwellsim.sensors.layer import SensorsLayer
from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.forecast.channels import THINGS
from dwellsim.study.forecast.inbox import ReadingInterval
from dwellsim.study.forecast.nudging import nudge
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.replica import Replica
from dwellsim.world.ending import EndingLayer

_SURVIVING = 0.2  # the least effective share of the copies, after one interval
_TAILS = 4  # degrees of freedom: heavy tails keep one wild reading from deciding


class EnsemblePrediction(NamedTuple):
    """What the copies predict for each target."""

    #: The chances that it holds at some check within the horizon, and at the last.
    chances: Floats
    #: The median time until it first holds, in the copies in which it does; or NaN.
    wait: Floats


def chances_of(holding: Flags) -> Floats:
    """The chances within the horizon and at its end. `holding` is by copy, check and target."""
    return np.array([holding.any(axis=1).mean(axis=0), holding[:, -1].mean(axis=0)])


class Ensemble:
    """Copies of the simulation that are kept in line with the readings.

    `poll` is called between copies, to serve the broker and to notice a request to stop.
    """

    def __init__(
        self,
        questions: ForecastQuestions,
        scenario: Scenario,
        copies: int,
        start: int,
        poll: Callable[[], object],
    ) -> None:
        self.questions, self.poll = questions, poll
        self.seeds = Stream(0, "forecast", "copies")
        self.rng = np.random.default_rng(self.seeds.bits())
        self.copies = list(_new_copies(questions, scenario, copies, start, self.seeds, poll))

    def take(self, window: ReadingInterval) -> None:
        """Run through an interval, keep the copies that fit its readings, and correct them."""
        channels, summaries = self.questions.channels, []
        # A count is set beside the copy's count of the same moment.
        timely = ~channels.on_change & (window.newest >= window.since)
        upto = np.where(timely, window.newest, window.until)
        for copy in self.copies:
            self.poll()
            held, heard = copy.held, copy.read_until(window.until)
            heard = heard.part(heard.time <= upto[heard.channel])
            summaries.append(channels.summary(held, heard, window.since, window.until))
        own = np.array(summaries)
        # Stations are corrected directly, so their errors do not count against a copy.
        informative = window.usable & (channels.kind != THINGS) & ~np.isnan(own).any(axis=0)
        weights = weigh(
            own[:, informative], window.summary[informative], channels.slack[informative]
        )
        parents = _resample(weights, self.rng)
        for parent in np.unique(parents):
            self.poll()
            nudge(self.copies[parent], window, own[parent], self.rng)
        self.copies = [self.copies[parent].copy(self.seeds.bits()) for parent in parents]

    def tell(self, packet: Publish) -> None:
        """Send the copies a message that the forecaster has sent to the building."""
        for copy in self.copies:
            copy.send(packet)

    def look_ahead(self) -> EnsemblePrediction:
        """Predict the coming horizon, given that nothing more is done."""
        questions, futures = self.questions, []
        for copy in self.copies:
            self.poll()
            futures.append(questions.holds(copy.look_ahead()))
        holding = np.array(futures)
        first = np.sort(np.where(holding.any(axis=1), holding.argmax(axis=1) + 1, np.nan), axis=0)
        middle = holding.any(axis=1).sum(axis=0) // 2
        return EnsemblePrediction(
            chances_of(holding), first[middle, np.arange(len(middle))] * questions.tick
        )


class Climatology:
    """A baseline from the scenario and the time alone: copies that see no readings."""

    def __init__(
        self,
        questions: ForecastQuestions,
        scenario: Scenario,
        copies: int,
        start: int,
        poll: Callable[[], object],
    ) -> None:
        self.questions, self.poll = questions, poll
        seeds = Stream(0, "forecast", "climatology")
        self.copies = list(_new_copies(questions, scenario, copies, start, seeds, poll))
        self.holding = np.empty((copies, 0, len(questions.targets)), np.bool_)

    def chances(self, now: int) -> Floats:
        questions, later = self.questions, []
        for copy in self.copies:
            self.poll()
            if copy.live.now < now:
                copy.read_until(now)
            later.append(questions.holds(copy.measure_until(now + questions.horizon)[1]))
        checks = questions.horizon // questions.tick
        self.holding = np.concatenate([self.holding, np.array(later)], axis=1)[:, -checks:]
        return chances_of(self.holding)


def weigh(own: Floats, real: Floats, slack: Floats) -> Floats:
    """The copies' weights, by Student's t of their errors, flattened until enough survive."""
    misses = (own - real) / (own.std(axis=0) / 2 + slack)
    fit = -(_TAILS + 1) / 2 * np.log1p(misses**2 / _TAILS).sum(axis=1)
    weights: Floats = np.exp(fit - fit.max())
    power = 1.0
    while weights.sum() ** 2 / (weights**2).sum() < _SURVIVING * len(own):
        power *= 0.8
        weights = np.exp(power * (fit - fit.max()))
    return weights / float(weights.sum())


def _resample(weights: Floats, rng: np.random.Generator) -> Integers:
    """Systematic resampling, so that with equal weights each copy is kept once."""
    points = (np.arange(len(weights)) + rng.random()) / len(weights)
    return np.searchsorted(weights.cumsum(), points).clip(max=len(weights) - 1)


def _new_copies(
    questions: ForecastQuestions,
    scenario: Scenario,
    count: int,
    start: int,
    seeds: Stream,
    poll: Callable[[], object],
) -> Iterator[Replica]:
    """New copies that have run to `start`, without sensor faults or end conditions."""
    model = scenario.without(EndingLayer).with_layer(scenario.layer(SensorsLayer).without_faults())
    for _ in range(count):
        poll()
        replica = Replica.new(questions, model, seeds.bits())
        if start:
            replica.read_until(start)
        yield replica
