"""Keeps the times of a person's anomalies."""

from collections.abc import Sequence

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import HOUR, MINUTE
from dwellsim.devs import Stream
from dwellsim.people.spec import Anomaly

_USUAL_LENGTH = {
    "fall": 30 * MINUTE,
    "night_wandering": 30 * MINUTE,
    "stove_left_on": HOUR,
    "skipped_meal": 0,
}


class AnomalySchedule:
    """When each of a person's anomalies is next due."""

    def __init__(
        self, anomalies: Sequence[Anomaly], seed: int, person: str, calendar: Calendar
    ) -> None:
        self.anomalies, self.calendar = tuple(anomalies), calendar
        self.streams = [Stream(seed, person, f"anomaly {n}") for n in range(len(anomalies))]
        self.due = [
            a.first(calendar, s.exponential) for a, s in zip(anomalies, self.streams, strict=True)
        ]
        self._note_next_interruption()

    def _note_next_interruption(self) -> None:
        #: No anomaly that interrupts is due before this.
        self.next_interruption = min(self.next_of("fall"), self.next_of("night_wandering"))

    def redraw(self, now: int) -> None:
        """Draw new times for the random anomalies that are not yet due.

        That is sound because their gaps are exponential, and so have no memory.
        """
        for number, anomaly in enumerate(self.anomalies):
            if anomaly.every and self.due[number] > now:
                self.due[number] = anomaly.first(
                    self.calendar, self.streams[number].exponential, now
                )
        self._note_next_interruption()

    def not_yet_come(self) -> list[int]:
        """The indexes of the one-off anomalies that have not happened yet."""
        pairs = enumerate(zip(self.anomalies, self.due, strict=True))
        return [number for number, (each, due) in pairs if not each.every and due < FOREVER]

    def next_of(self, kind: str) -> int:
        pairs = zip(self.anomalies, self.due, strict=True)
        return min((due for anomaly, due in pairs if anomaly.type == kind), default=FOREVER)

    def take(self, kind: str, now: int) -> int:
        """Start an anomaly of that kind if one is due. Returns its length, or 0 if none is."""
        for number, anomaly in enumerate(self.anomalies):
            if anomaly.type == kind and self.due[number] <= now:
                length = anomaly.lasts or _USUAL_LENGTH[kind] or 1
                self.due[number] = anomaly.after(now + length, self.streams[number].exponential)
                self._note_next_interruption()
                return length
        return 0
