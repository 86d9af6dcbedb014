"""Reads a date with its time, and a time zone, as people write them."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

from dwellsim.core.errors import nearest, quoted
from dwellsim.core.specs.calendar import parse_clock
from dwellsim.core.specs.dates import UnclearDate, read_dates

_FORM = "Write it like 2025-03-04 06:00, and the zone under timezone."
#: What follows the date.
_TIME = re.compile(r"[T ](\d\d?[:.]\d\d(?!\d|\.\d{4})[^ ]*(?: [-+a-z][^ ]*){0,3})$", re.I)
_OFFSET = re.compile(r"(.*?)\s*(Z|UTC|GMT)?\s*(?:([+-])(\d\d?):?(\d\d)?)?", re.IGNORECASE)


def check_timezone(name: str) -> str:
    """The official spelling of a time zone's name. Raises ValueError."""
    listed = files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()
    if name in listed and name != "Factory":
        return name  # `available_timezones` is slow, since it opens each of the system's files
    known = available_timezones() - {"localtime", "Factory"}
    for zone in known:
        if zone.casefold() == name.casefold():
            return zone
    by_city = (zone for zone in sorted(known) if zone.rpartition("/")[2] == name.title())
    close = next(by_city, None) or nearest(name, (zone for zone in known if "/" in zone))
    advice = f"Did you mean {quoted(close)}?" if close else "Write it like Europe/Copenhagen."
    raise ValueError(f"there is no time zone named {quoted(name)}. {advice}")


def parse_moment(given: object) -> datetime:
    """An unambiguous date, with an optional time and offset. Raises ValueError."""
    text = " ".join(str(given)[:100].split())
    clock = _TIME.search(text)
    day = text[: clock.start()] if clock else text
    try:
        days = read_dates([day])
    except UnclearDate as error:
        raise ValueError(f"{error} {_FORM}") from None
    if not days:
        raise ValueError(f"{quoted(text)} is not a date, or a date and time. {_FORM}")
    return on_day(days[day], clock[1] if clock else "00:00")


def on_day(day: date, clock: str) -> datetime:
    """The moment at `clock` on that day. `clock` may have AM or PM, and an offset."""
    if not 1800 <= day.year <= 2150:
        raise ValueError(f"the year must be from 1800 to 2150, not {day.year}.")
    midnight, since = _time(clock)
    return datetime.combine(day, midnight) + since


@lru_cache(4_096)
def _time(text: str) -> tuple[time, timedelta]:
    parts = _OFFSET.fullmatch(" ".join(text.split()))
    assert parts is not None
    clock, utc, sign, hours, minutes = parts.groups("")
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    if offset.days:
        raise ValueError(f"{quoted(text)} is not a time of day: its offset is a day or more.")
    zone = timezone(-offset if sign == "-" else offset) if sign or utc else None
    return time(tzinfo=zone), timedelta(microseconds=parse_clock(clock))


def localise(moment: datetime, name: str) -> datetime:
    """The moment in the named time zone. One that the clocks skip or repeat is refused."""
    zone = ZoneInfo(name)
    if moment.tzinfo is not None:
        return moment.astimezone(zone)
    early, late = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if early.utcoffset() == late.utcoffset():
        return early
    if early.astimezone(UTC) > late.astimezone(UTC):
        raise ValueError(f"{moment} does not exist in {name}: the clocks skip that hour.")
    choices = f"{early.isoformat(' ')} or {late.isoformat(' ')}"
    raise ValueError(f"{moment} comes twice in {name}. Write {choices}.")


def format_moment(moment: datetime) -> str:
    """The moment in local time. It has an offset only in the hour that the clocks repeat."""
    ambiguous = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    return (moment if ambiguous else moment.replace(tzinfo=None)).isoformat(" ")
