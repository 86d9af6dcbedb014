"""Estimates the present with copies of the simulation, and runs them ahead: a particle filter.

It is given the scenario and readings. Its seeds are its own, and the same every time.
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


class Outlook(NamedTuple):
    """For each target."""

    #: The chances that it holds at some check within the horizon, and at the last.
    chances: Floats
    #: The median time until it first holds, in the copies in which it does; or NaN.
    wait: Floats


def chances_of(holding: Flags) -> Floats:
    """From whether each target holds in each copy at each check."""
    return np.array([holding.any(axis=1).mean(axis=0), holding[:, -1].mean(axis=0)])


class Ensemble:
    """`tend` is called between copies, for whatever cannot wait."""

    def __init__(
        self,
        brief: ForecastQuestions,
        scenario: Scenario,
        copies: int,
        start: int,
        tend: Callable[[], object],
    ) -> None:
        self.brief, self.tend = brief, tend
        self.seeds = Stream(0, "forecast", "copies")
        self.luck = np.random.default_rng(self.seeds.bits())
        self.copies = list(_unaware(brief, scenario, copies, start, self.seeds, tend))

    def take(self, window: ReadingInterval) -> None:
        """Go through an interval, keep the copies that fit its readings, and nudge them."""
        channels, summaries = self.brief.channels, []
        # A count is set beside the copy's count of the same moment.
        timely = ~channels.on_change & (window.newest >= window.since)
        upto = np.where(timely, window.newest, window.until)
        for copy in self.copies:
            self.tend()
            held, heard = copy.held, copy.listen(window.until)
            heard = heard.part(heard.time <= upto[heard.channel])
            summaries.append(channels.summary(held, heard, window.since, window.until))
        own = np.array(summaries)
        # How a station was off says nothing of what nudging does not put right.
        telling = window.usable & (channels.kind != THINGS) & ~np.isnan(own).any(axis=0)
        weights = weigh(own[:, telling], window.summary[telling], channels.slack[telling])
        parents = _resample(weights, self.luck)
        for parent in np.unique(parents):
            self.tend()
            nudge(self.copies[parent], window, own[parent], self.luck)
        self.copies = [self.copies[parent].copy(self.seeds.bits()) for parent in parents]

    def tell(self, packet: Publish) -> None:
        """The forecaster has sent this to the building."""
        for copy in self.copies:
            copy.send(packet)

    def look_ahead(self) -> Outlook:
        """If nothing more is done."""
        brief, futures = self.brief, []
        for copy in self.copies:
            self.tend()
            futures.append(brief.holds(copy.foresee()))
        holding = np.array(futures)
        first = np.sort(np.where(holding.any(axis=1), holding.argmax(axis=1) + 1, np.nan), axis=0)
        middle = holding.any(axis=1).sum(axis=0) // 2
        return Outlook(chances_of(holding), first[middle, np.arange(len(middle))] * brief.tick)


class Climatology:
    """What the scenario and the time alone foretell: copies that are shown no reading."""

    def __init__(
        self,
        brief: ForecastQuestions,
        scenario: Scenario,
        copies: int,
        start: int,
        tend: Callable[[], object],
    ) -> None:
        self.brief, self.tend = brief, tend
        seeds = Stream(0, "forecast", "climatology")
        self.copies = list(_unaware(brief, scenario, copies, start, seeds, tend))
        self.holding = np.empty((copies, 0, len(brief.targets)), np.bool_)

    def chances(self, now: int) -> Floats:
        brief, later = self.brief, []
        for copy in self.copies:
            self.tend()
            if copy.live.now < now:
                copy.listen(now)
            later.append(brief.holds(copy.watch(now + brief.horizon)[1]))
        checks = brief.horizon // brief.tick
        self.holding = np.concatenate([self.holding, np.array(later)], axis=1)[:, -checks:]
        return chances_of(self.holding)


def weigh(own: Floats, real: Floats, slack: Floats) -> Floats:
    """Student's t of each copy's misses, flattened as far as it takes for enough to survive."""
    misses = (own - real) / (own.std(axis=0) / 2 + slack)
    fit = -(_TAILS + 1) / 2 * np.log1p(misses**2 / _TAILS).sum(axis=1)
    weights: Floats = np.exp(fit - fit.max())
    power = 1.0
    while weights.sum() ** 2 / (weights**2).sum() < _SURVIVING * len(own):
        power *= 0.8
        weights = np.exp(power * (fit - fit.max()))
    return weights / float(weights.sum())


def _resample(weights: Floats, luck: np.random.Generator) -> Integers:
    """Systematically, so that with equal weights each is kept once."""
    points = (np.arange(len(weights)) + luck.random()) / len(weights)
    return np.searchsorted(weights.cumsum(), points).clip(max=len(weights) - 1)


def _unaware(
    brief: ForecastQuestions,
    scenario: Scenario,
    count: int,
    start: int,
    seeds: Stream,
    tend: Callable[[], object],
) -> Iterator[Replica]:
    """Runs up to `start`, with sensors that have no faults and with nothing to end them."""
    model = scenario.without(EndingLayer).with_layer(scenario.layer(SensorsLayer).without_faults())
    for _ in range(count):
        tend()
        replica = Replica.new(brief, model, seeds.bits())
        if start:
            replica.listen(start)
        yield replica
