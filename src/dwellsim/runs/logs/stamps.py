"""The dates and times of a log, down to the minute: a log has far fewer minutes than rows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dwellsim.errors import InputError, quoted
from dwellsim.specs.moments import parse_clock, parse_moment

DATE_ORDERS = ("dmy", "mdy", "ymd")
_MONTH = r"[A-Za-z]{3,9}\.?"
_DATE = rf"""\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}} | \d\d?\.?[- ]{_MONTH}[- ]\d{{2,4}}
    | {_MONTH}[ ]\d\d?,?[ ]\d{{4}} | \d{{8}}"""
#: The date, the hour and minute, the seconds, and what follows them: AM, PM or an offset.
STAMP = re.compile(
    rf"""[\s"]* ({_DATE}) [T\s",;|]+ (\d\d?[:.]\d\d)
    (?: [:.] (\d\d (?:\.\d+|,\d+(?=[\s";|]|$))?) )?
    ( (?:[ \t\u00a0\u202f]*[AaPp]\.?[Mm]\.?)? (?:Z|[ ]?UTC)? (?:[ ]?[+-]\d\d(?::?\d\d)?)? )
    (?=[\s",;|]|$) "?""",
    re.VERBOSE | re.ASCII,
)
UNIX = re.compile(r"""[\s"]*(\d{9,10}(?:\.\d+)?|\d{12,13})(?=[\s",;|]|$)"?""", re.ASCII)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = timedelta(seconds=1)

#: As written: the date, the hour and minute, and what follows the seconds.
Minute = tuple[str, str, str]


class Instant(NamedTuple):
    """In Unix seconds. The two differ only in the hour that the clocks pass twice."""

    early: int
    late: int


def unix_minute(text: str) -> tuple[Minute, float]:
    """A Unix time in seconds or milliseconds, as its minute and the seconds after that."""
    whole, _, fraction = text.partition(".")
    if len(whole) > 10:
        whole, fraction = whole[:-3], whole[-3:]
    moment = _EPOCH + int(whole) * _SECOND
    return (f"{moment:%Y-%m-%d}", f"{moment:%H:%M}", "Z"), float(f"{moment.second}.{fraction}")


def instants(
    minutes: Sequence[Minute], file: str, date_order: str | None, zone: ZoneInfo
) -> list[Instant | str]:
    """For each minute its instant, or else what is wrong with it."""
    days = _days(list(dict.fromkeys(minute[0] for minute in minutes)), file, date_order)
    clock_of = cache(parse_clock)
    found: list[Instant | str] = []
    for day, clock, suffix in minutes:
        try:
            if day not in days:
                order = f" in the order {date_order}" if date_order else ""
                raise ValueError(f"{quoted(day)} is not a date{order}.")
            time = clock_of(" ".join((clock + suffix.replace(".", "")).split()))
            found.append(_instant(datetime.combine(days[day], time), zone))
        except ValueError as error:
            found.append(str(error))
    return found


def _instant(moment: datetime, zone: ZoneInfo) -> Instant:
    if moment.tzinfo:
        return Instant(*[(moment - _EPOCH) // _SECOND] * 2)
    early, late = (int(moment.replace(tzinfo=zone, fold=fold).timestamp()) for fold in (0, 1))
    if early > late:
        raise ValueError(f"the clocks skip {moment:%Y-%m-%d %H:%M} in {zone}. Check --timezone.")
    return Instant(early, late)


def _days(texts: list[str], file: str, date_order: str | None) -> dict[str, date]:
    """A file has one order of day and month: the only one that fits all its dates."""
    readings = {
        order: {text: day for text in texts if (day := _day(text, order))}
        for order in ([date_order] if date_order else DATE_ORDERS)
    }
    best = max(readings, key=lambda order: len(readings[order]))
    for order, days in readings.items():
        if days == readings[best]:
            continue
        advice = f"Settle it with --date-order {' or --date-order '.join(sorted((best, order)))}."
        if lone := next((text for text in days if text not in readings[best]), None):
            message = f"{quoted(lone)} has its day and month in another order than other dates."
            raise InputError.at(file, f"{message} {advice}")
        if len(days) == len(readings[best]):
            text = next(text for text in days if days[text] != readings[best][text])
            first, second = (
                f"{each[text]:%d %B %Y}".lstrip("0") for each in (readings[best], days)
            )
            raise InputError.at(file, f"{quoted(text)} may be {first} or {second}. {advice}")
    return readings[best]


def _day(text: str, order: str) -> date | None:
    parts = re.split(r"[-/.]", text)
    if text.isdigit():
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    elif len(parts) == 3 and all(map(str.isdigit, parts)) and len(parts[0]) < 3:
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        text = f"{_full_year(year)}-{month}-{day}"
    elif short := re.fullmatch(r"(.*[A-Za-z]\.?[- ])(\d\d)", text):
        text = short[1] + _full_year(short[2])
    with suppress(ValueError):
        return parse_moment(text).date()
    return None


def _full_year(year: str) -> str:
    return str(datetime.strptime(year, "%y").year) if len(year) == 2 else year
