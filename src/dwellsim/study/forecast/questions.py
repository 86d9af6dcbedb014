"""What a forecast is asked: its patterns as bounds on quantities, and when they are checked."""

import numpy as np

from dwellsim.core.errors import InputError, quoted
from dwellsim.core.units import HOUR, SECOND
from dwellsim.scenario import Scenario
from dwellsim.scenario.patterns import ForecastLayer, ForecastTarget
from dwellsim.study.arrays import Flags, Floats
from dwellsim.study.forecast.channels import PEOPLE, Channels, ChannelValues

UNSENSED = -1
_CHECKS = 20  # in a horizon, at least
_NO_PATTERNS = """it names no patterns to forecast. Add some, like these:

forecast:
  horizon: 5min
  interval: 1min
  patterns:
    crowding: {crowded: {in: hall, people: 80}}
    stuffy: {reading: {hall_co2: {above: 1200}}}
    no_bikes: {empty: station}

The example "concourse" shows how."""


class ForecastQuestions:
    """A scenario's patterns in the form that forecasts use.

    A target is one pattern at one place. Its quantity, such as a head count, is checked once every
    `tick`, and the target holds while that lies between `least` and `most`.
    """

    def __init__(self, scenario: Scenario) -> None:
        if scenario.spec.forecast is None:
            raise InputError.at(scenario.file, _NO_PATTERNS)
        self.spec, self.targets = scenario.spec.forecast, scenario.layer(ForecastLayer).targets
        self.horizon, self.interval = self.spec.horizon, self.spec.interval
        self.channels = channels = Channels(scenario)
        if not channels:
            raise InputError.at(
                scenario.file,
                "a forecast goes by readings, and this has no sensor to go by. Add a counter, or "
                "to a fleet's stations a sensor such as {fuses: bike.availability, by: count}.",
            )
        if not self.targets:
            raise InputError.at(scenario.file, "the patterns of its forecast have no places.")
        seconds, longest = self.interval // SECOND, max(self.horizon // SECOND // _CHECKS, 1)
        #: The time between checks.
        self.tick = SECOND * next(n for n in range(longest, 0, -1) if not seconds % n)
        periods = channels.period[channels.period > 0]
        self.stale = self.spec.stale or (3 * int(periods.min()) if len(periods) else HOUR)
        #: How far ahead of the time a reading may claim to be.
        self.leeway = max(self.stale, self.interval)
        counting = {each.station: n for n, each in enumerate(channels)}
        #: For each target, the channel that tells its quantity, or UNSENSED.
        self.sensed = np.array([self._sensing(target, counting) for target in self.targets])
        self.least, self.most = np.transpose(
            [
                channels.bounds(channel if target.reading else None, target.test)
                for target, channel in zip(self.targets, self.sensed.tolist(), strict=True)
            ]
        )
        for number in np.flatnonzero(np.isnan(self.least)):
            pattern, place, *_ = self.targets[number]
            message = f"{quoted(pattern)} can never hold, since {quoted(place)} reads numbers."
            raise InputError.at(scenario.file, f"{message} Give it a limit, as in {{above: 1000}}.")
        names = np.array([target.pattern for target in self.targets], object)
        #: The numbers of each pattern's targets.
        self.patterns = {name: np.flatnonzero(names == name) for name in dict.fromkeys(names)}

    def checks(self, since: int, until: int) -> range:
        return range(since + self.tick, until + 1, self.tick)

    def holds(self, quantities: Floats) -> Flags:
        holding: Flags = (quantities >= self.least) & (quantities <= self.most)
        return holding

    def as_sensed(self, held: Floats, heard: ChannelValues, checks: range) -> Floats:
        """Each target's quantity at each check, by the readings; NaN if no sensor measures it."""
        rows, first = [], 0
        for last in np.searchsorted(heard.time, checks).tolist():
            held, first = heard.part(slice(first, last)).after(held), last
            rows.append(np.append(held, np.nan)[self.sensed])
        return np.reshape(rows, (len(checks), len(self.targets)))

    def _sensing(self, target: ForecastTarget, counting: dict[int | None, int]) -> int:
        if target.reading:
            return self.channels.numbers[target.reading]
        if target.area is None:
            return counting.get(target.station, UNSENSED)
        for number, channel in enumerate(self.channels):
            area = channel.mounted.footprint.interact if channel.mounted else ()
            if channel.kind == PEOPLE and np.array_equal(np.sort(area), target.area):
                return number
        return UNSENSED
