"""Keeps the times of a person's anomalies."""

import math
from collections.abc import Sequence

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY, HOUR, MINUTE
from dwellsim.devs import Stream
from dwellsim.people.spec import Anomaly

_USUAL_LENGTH = {
    "fall": 30 * MINUTE,
    "night_wandering": 30 * MINUTE,
    "stove_left_on": HOUR,
    "skipped_meal": 0,
}
#: The length of a random one is log-normal. These are its median, as a share of the usual length,
#: and the deviation of its logarithm. Most who fall get up soon, and a few lie for hours.
_RANDOM_LENGTH = {"fall": (0.4, 1.1), "night_wandering": (0.8, 0.6), "stove_left_on": (0.8, 0.7)}
_MOST_DEVIATIONS = 2.5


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
        #: By how much each has been put off, which the next gap makes up for.
        self.late = [0] * len(anomalies)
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

    def put_off_falls(self, now: int, due_by: int) -> None:
        """Move the random falls that were due by then to a random time of the next day.

        So those that fall due during sleep or an outing are spread over the time at home.
        """
        for number, anomaly in enumerate(self.anomalies):
            if anomaly.type == "fall" and anomaly.every and self.due[number] <= due_by:
                later = now + 1 + round(self.streams[number].uniform(0, min(anomaly.every, DAY)))
                self.late[number] += later - self.due[number]
                self.due[number] = later
        self._note_next_interruption()

    def take(self, kind: str, now: int) -> int:
        """Start an anomaly of that kind if one is due. Returns its length, or 0 if none is."""
        for number, anomaly in enumerate(self.anomalies):
            if anomaly.type == kind and self.due[number] <= now:
                stream, length = self.streams[number], anomaly.lasts or _USUAL_LENGTH[kind] or 1
                if anomaly.every and not anomaly.lasts and kind in _RANDOM_LENGTH:
                    median, spread = _RANDOM_LENGTH[kind]
                    deviation = max(-_MOST_DEVIATIONS, min(stream.normal(), _MOST_DEVIATIONS))
                    length = round(length * median * math.exp(spread * deviation))
                self.due[number] = anomaly.after(now + length, stream.exponential)
                if anomaly.every and self.late[number]:
                    kept = 1 - min(self.late[number] / anomaly.every, 0.9)
                    gap, self.late[number] = self.due[number] - now - length, 0
                    self.due[number] = now + length + 1 + round(gap * kept)
                self._note_next_interruption()
                return length
        return 0
