"""Where readings come from, and what is known of what really happened."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import DAY, HOUR
from dwellsim.messages.mqtt import Publish
from dwellsim.scenario import Scenario
from dwellsim.study.arrays import Floats
from dwellsim.study.forecast.inbox import Inbox, ReadingInterval
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.replica import Replica


def later_start(scenario: Scenario, first: datetime) -> datetime | None:
    """The scenario's start, moved by whole days to `first`. None if `first` is within its time."""
    start = scenario.spec.start
    if -HOUR < Calendar(start).offset_of(first) < max(scenario.spec.duration or 0, DAY):
        return None
    moved = datetime.combine(first.astimezone(start.tzinfo).date(), start.timetz())
    return moved if moved <= first else moved - timedelta(days=1)


class ForecastSource:
    """A source of readings. Predictors see only its intervals: all else is for the scores."""

    #: For the report.
    title: str
    seed: int | None = None

    def __init__(self, questions: ForecastQuestions, start: int, end: int | None) -> None:
        self.questions, self.start, self.end = questions, start - start % questions.interval, end
        self.inbox = Inbox(questions, self.start)

    def windows(self) -> Iterator[tuple[ReadingInterval, Floats]]:
        """Each interval, with the true quantities at its checks, as far as they are known."""
        while self.end is None or self.inbox.now + self.questions.interval <= self.end:
            if not self.fill(self.inbox.now + self.questions.interval):
                return
            window = self.inbox.close()
            yield window, self.truth(window)

    def fill(self, until: int) -> bool:
        """Put the readings that arrive before `until` in the inbox. Return False at the end."""
        raise NotImplementedError

    def truth(self, window: ReadingInterval) -> Floats:
        return window.quantities

    def true_future(self) -> Floats | None:
        """The quantities in the coming horizon if nothing more is done; None if unknown."""
        return None

    def is_ahead(self) -> bool:
        """Whether the next interval is over already, so that a forecast now would be old."""
        return False

    def send(self, packets: Sequence[Publish]) -> None:
        raise NotImplementedError


class SimulatedSource(ForecastSource):
    """A source in which a simulation stands in for the building."""

    def __init__(
        self, questions: ForecastQuestions, scenario: Scenario, seed: int, end: int
    ) -> None:
        super().__init__(questions, 0, end)
        self.title, self.seed = f"a simulated twin with the seed {seed}", seed
        self.building = Replica.new(questions, scenario, seed)

    def fill(self, until: int) -> bool:
        heard, self.quantities = self.building.measure_until(until)
        self.inbox.extend(heard)
        return True

    def truth(self, window: ReadingInterval) -> Floats:
        return self.quantities

    def true_future(self) -> Floats:
        return self.building.look_ahead()

    def send(self, packets: Sequence[Publish]) -> None:
        for packet in packets:
            self.building.send(packet)
