"""The interface of whatever makes readings, and the model that sends them at their instants."""

from collections import deque
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from dwellsim.devs import Population
from dwellsim.messages import Reading
from dwellsim.messages.rows import Rows

if TYPE_CHECKING:
    from dwellsim.devs.models import Outputs


class ReadingOutlook(NamedTuple):
    """The readings that will come before `until`, unless some input changes them."""

    #: Each with the time at which it is due, in order of that time.
    readings: list[tuple[int, Reading]]
    until: int


class ReadingSource(Protocol):
    """Something that makes readings in batches: a building's sensors, or a fleet.

    Its rows do not depend on how time is cut into calls, nor on whether anyone peeks.
    """

    #: The longest time for which its rows fit in memory.
    stride: int

    def listen_to(self, sensors: Collection[str]) -> None:
        """Have `peek` give the readings of these sensors. Call it once, before the run."""

    def advance(self, until: int) -> Iterable[Rows]:
        """The rows before `until` that it has not given yet. All input before then is known."""

    def peek(self, now: int, until: int) -> ReadingOutlook:
        """The readings from `now` on of the sensors that are listened to.

        The outlook ends after `now`, and at `until` at the latest.
        """


class ReadingStage(Protocol):
    """A model between a source and the writer, through which all the source's rows pass."""

    def attach(self, source: ReadingSource) -> None:
        """Take the rows of this source from now on. Call it before the run."""


Source = TypeVar("Source", bound=ReadingSource)


class LiveReadings(Population, Generic[Source]):
    """The model that runs a ReadingSource, and sends each awaited reading at its own instant.

    A subclass passes its input to the source, and then calls `look_ahead` or `cut_outlook`.
    """

    def __init__(self, name: str, source: Source) -> None:
        super().__init__(name)
        self.readings = self.output_port("readings")
        self.source = source
        #: Whether it gives the source's rows to the writer itself.
        self.records = True
        self.upcoming: deque[tuple[int, Reading]] = deque()
        #: When the outlook ends, and when the source must next catch up.
        self.horizon = self.next_catch_up = 0
        #: The latest instant in which readings were sent, and those readings.
        self.sent_at = -1
        self.sent: list[Reading] = []

    def pass_rows_to(self, stage: ReadingStage) -> None:
        """Leave the source's rows to a stage, such as the radios."""
        self.records = False
        stage.attach(self.source)

    def time_advance(self) -> int:
        return (self.upcoming[0][0] if self.upcoming else self.horizon) - self.now

    def output(self) -> "Outputs":
        now, due = self.now, []
        for time, reading in self.upcoming:
            if time != now:
                break
            due.append((self.readings, reading))
        return due

    def internal(self) -> None:
        now, upcoming = self.now, self.upcoming
        if self.sent_at != now:
            self.sent_at, self.sent = now, []
        while upcoming and upcoming[0][0] == now:
            self.sent.append(upcoming.popleft()[1])
        if now == self.horizon:
            if now == self.next_catch_up:
                self.catch_up()
                self.next_catch_up = now + self.source.stride
            self.look_ahead()

    def catch_up(self) -> None:
        if self.records:
            for rows in self.source.advance(self.now):
                self.hand_over(rows)

    def look_ahead(self) -> None:
        """Ask the source what comes next. What has been sent in this instant is not sent again."""
        if self.now < self.next_catch_up:  # otherwise it is about to wake, and looks then
            readings, self.horizon = self.source.peek(self.now, self.next_catch_up)
            if self.sent_at == self.now and self.sent:
                sent = {(reading.sensor, reading.seq) for reading in self.sent}
                readings = [each for each in readings if (each[1].sensor, each[1].seq) not in sent]
            self.upcoming = deque(readings)

    def cut_outlook(self, until: int) -> None:
        """Forget what was foreseen from `until` on, and look ahead again at that time."""
        self.horizon = min(self.horizon, until)
        while self.upcoming and self.upcoming[-1][0] >= self.horizon:
            self.upcoming.pop()
