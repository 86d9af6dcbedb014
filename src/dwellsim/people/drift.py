"""Which days a drift covers, and the model that notes them in `incidents`."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import offset_of
from dwellsim.devs import DAY, Atomic
from dwellsim.messages.home import IntervalMark
from dwellsim.people.spec import Drift

if TYPE_CHECKING:
    from dwellsim.devs.models import Outputs


def days_into(drift: Drift, day: date, calendar: Calendar) -> int:
    """How many days of the drift came before `day`. It is negative before the drift begins.

    A recurring drift counts from 0 each time.
    """
    eve = calendar.local(offset_of(drift.at, calendar) - 1).date()
    days = (day - eve).days - 1
    return days % (drift.every // DAY) if drift.every and days >= 0 else days


class DriftRecorder(Atomic):
    """The model that records one person's drifts as incidents. It wakes each midnight."""

    def __init__(self, person: str, drifts: Sequence[Drift], calendar: Calendar) -> None:
        super().__init__(f"{person} drift")
        self.marks = self.output_port("marks")
        self.person, self.drifts, self.calendar = person, tuple(drifts), calendar
        self.day = calendar.local(-1).date() + timedelta(days=1)

    def time_advance(self) -> int:
        return self.calendar.at(self.day, 0) - self.now

    def output(self) -> "Outputs":
        before, after = self._going_on(self.day - timedelta(days=1)), self._going_on(self.day)
        return [
            (
                self.marks,
                IntervalMark(
                    "incidents", self.person, f"{d.type}_drift", self.now, n in after, d.to
                ),
            )
            for n, d in enumerate(self.drifts)
            if (n in before) != (n in after)
        ]

    def internal(self) -> None:
        self.day += timedelta(days=1)

    def _going_on(self, day: date) -> set[int]:
        """The drifts of that day. A sudden one lasts until a later one has fully replaced it."""
        going: set[int] = set()
        for number, drift in enumerate(self.drifts):
            nth, days = days_into(drift, day, self.calendar), (drift.lasts or 0) // DAY
            if nth >= days and drift.type != "recurring":
                going = {n for n in going if self.drifts[n].type != "sudden"}
            if nth >= 0 and (drift.type == "sudden" or nth < days):
                going.add(number)
        return going
