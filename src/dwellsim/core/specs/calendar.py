"""Converts between a run's microseconds and the local clock, across summer-time changes."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from dwellsim.core.errors import quoted
from dwellsim.core.units import DAY, HOUR, MINUTE, SECOND

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)

_MICROSECOND = timedelta(microseconds=1)
_CLOCK = re.compile(
    r"([0-9]{1,2})[:.]([0-5][0-9])(?:[:.]([0-5][0-9])(?:[.,]([0-9]+))?)?(?:\s*([ap])\.?m\.?)?",
    re.IGNORECASE,
)


def from_unix_time(seconds: float, zone: tzinfo | None) -> datetime:
    """As `datetime.fromtimestamp`, which on Windows fails before 1970."""
    if seconds >= 0:
        return datetime.fromtimestamp(seconds, zone)
    return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)).astimezone(zone)


class Calendar(NamedTuple):
    """The start of a run, from which local dates and clock times follow."""

    #: In its time zone.
    start: datetime

    def offset_of(self, moment: datetime) -> int:
        """The run's time at a moment, which is local if it has no zone.

        A moment that the clocks skip counts as an hour later.
        """
        aware = moment if moment.tzinfo else moment.replace(tzinfo=self.start.tzinfo)
        return (aware.astimezone(UTC) - self.start.astimezone(UTC)) // _MICROSECOND

    def local(self, now: int) -> datetime:
        return (self.start.astimezone(UTC) + now * _MICROSECOND).astimezone(self.start.tzinfo)

    def clock(self, now: int) -> int:
        """The local time of day, in microseconds from midnight."""
        local = self.local(now)
        return local.hour * HOUR + local.minute * MINUTE + local.second * SECOND + local.microsecond

    def at(self, day: date, clock: int) -> int:
        """When the local clock shows `clock` on that day; past 24 hours it is the next day."""
        return self.offset_of(datetime.combine(day, time()) + clock * _MICROSECOND)

    def next_at(self, now: int, clock: int) -> int:
        """The first time from `now` on at which the local clock shows `clock`."""
        today = self.local(now).date()
        due = self.at(today, clock)
        return due if due >= now else self.at(today, clock + DAY)


def parse_clock(given: object, latest: int = DAY) -> int:
    """A time of day, in microseconds from midnight. Raises ValueError."""
    if found := _CLOCK.fullmatch(str(given).strip()):
        hour, minute, second, fraction, half = found.groups("0")
        hours = int(hour)
        if half != "0" and hours <= 12:
            hours = hours % 12 + 12 * (half in "pP")
        clock = hours * HOUR + int(minute) * MINUTE + int(second) * SECOND
        if (clock := clock + int(fraction[:6].ljust(6, "0"))) <= latest:
            return clock
    raise ValueError(f"{quoted(given)} is not a time of day. Write it like 07:30 or 22:00.")


def format_clock(clock: int) -> str:
    text = f"{clock // HOUR:02}:{clock // MINUTE % 60:02}:{clock // SECOND % 60:02}"
    return f"{text}.{clock % SECOND:06}" if clock % SECOND else text.removesuffix(":00")


Clock = Annotated[
    int,
    BeforeValidator(parse_clock),
    PlainSerializer(format_clock),
    WithJsonSchema({"type": "string", "examples": ["07:30"]}),
]
