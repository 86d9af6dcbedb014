"""Keeps the days on which a person is ill or away."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY, HOUR
from dwellsim.devs import Stream
from dwellsim.people.spec import Spell

_USUAL_DAYS = 3
#: The local times between which a trip starts on its first day, and ends on its last.
_DEPARTURE, _RETURN = (9 * HOUR, 11 * HOUR), (15 * HOUR, 19 * HOUR)


class SpellDays(NamedTuple):
    """The days of one spell, and when a trip on those days would start and end."""

    first: date
    last: date
    start: int
    end: int


class SpellSchedule:
    """The spells of one kind. Those who have the same `owner` and spells get the same days."""

    def __init__(
        self, spells: Sequence[Spell], seed: int, owner: str, kind: str, calendar: Calendar
    ) -> None:
        self.spells, self.calendar = tuple(spells), calendar
        self.streams = [Stream(seed, owner, f"{kind} {n}") for n in range(len(spells))]
        self.due = [
            spell.first(calendar, stream.exponential)
            for spell, stream in zip(spells, self.streams, strict=True)
        ]
        self.latest: SpellDays | None = None

    def on(self, day: date) -> SpellDays | None:
        """The spell that covers the day. Ask for each day in turn."""
        if self.latest and day <= self.latest.last:
            return self.latest
        calendar = self.calendar
        for number, (spell, stream) in enumerate(zip(self.spells, self.streams, strict=True)):
            if self.due[number] < min(calendar.at(day, DAY), FOREVER):
                last = day + timedelta((spell.lasts or _USUAL_DAYS * DAY) // DAY - 1)
                start = calendar.at(day, round(stream.uniform(*_DEPARTURE)))
                end = calendar.at(last, round(stream.uniform(*_RETURN)))
                self.due[number] = spell.after(calendar.at(last, DAY), stream.exponential)
                self.latest = SpellDays(day, last, start, end)
                return self.latest
        return None
