"""A scenario's start and time zone, as people write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo, available_timezones

from dwellsim.errors import nearest, quoted

_FORM = "Write it like 2025-03-04 06:00, and the zone under timezone."
_CLOCK = re.compile(
    r"""[T ](?P<hour>\d\d?) [:.] (?P<minute>\d\d)
    (?: [:.] (?P<second>\d\d) (?:[.,](?P<fraction>\d+))? )?
    [ ]? (?P<half>am|pm)? [ ]? (?P<utc>Z|UTC|GMT)?
    (?: (?P<sign>[+-]) (?P<hours>\d\d?) (?: :? (?P<minutes>\d\d))? )? $""",
    re.VERBOSE | re.IGNORECASE,
)


def check_timezone(name: str) -> str:
    """The zone's own spelling."""
    if name == "UTC":
        return name
    known = available_timezones() - {"localtime", "Factory"}
    for zone in known:
        if zone.casefold() == name.casefold():
            return zone
    by_city = (zone for zone in sorted(known) if zone.rpartition("/")[2] == name.title())
    close = next(by_city, None) or nearest(name, (zone for zone in known if "/" in zone))
    advice = f"Did you mean {quoted(close)}?" if close else "Write it like Europe/Copenhagen."
    raise ValueError(f"there is no time zone named {quoted(name)}. {advice}")


def parse_moment(given: object) -> datetime:
    """A date in any spelling that can mean only one, then perhaps a time and an offset."""
    text = " ".join(str(given)[:100].split())
    clock = _CLOCK.search(text)
    dates = _dates(text[: clock.start()] if clock else text)
    if len(dates) > 1:
        first, second = sorted(dates)
        raise ValueError(f"{quoted(text)} may be {first:%B %d} or {second:%B %d}. {_FORM}")
    try:
        (moment,) = dates
        if clock:
            moment = datetime.combine(moment, _time(clock))
    except ValueError:
        raise ValueError(f"{quoted(text)} is not a date, or a date and time. {_FORM}") from None
    if not 1800 <= moment.year <= 2150:
        raise ValueError(f"the year must be from 1800 to 2150, not {moment.year}.")
    return moment


def parse_clock(text: str) -> time:
    """A time of day, perhaps with AM or PM and an offset."""
    with suppress(ValueError):
        if clock := _CLOCK.match(f" {text}"):
            return _time(clock)
    raise ValueError(f"{quoted(text)} is not a time of day.")


def _dates(text: str) -> set[datetime]:
    words, dates = " ".join(re.split(r"[-/., ]+", text.strip(" ,."))), set()
    for form in (
        "%Y %m %d",
        "%d %m %Y",
        "%m %d %Y",
        "%d %B %Y",
        "%d %b %Y",
        "%B %d %Y",
        "%b %d %Y",
    ):
        with suppress(ValueError):
            dates.add(datetime.strptime(words, form))
    return dates


def _time(clock: re.Match[str]) -> time:
    hour, zone = int(clock["hour"]), None
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"].lower() == "pm")
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(offset if clock["sign"] == "+" else -offset)
    elif clock["utc"]:
        zone = UTC
    microsecond = int(f"{clock['fraction'] or ''}000000"[:6])
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microsecond, zone)


def localise(moment: datetime, name: str) -> datetime:
    """The moment in the time zone. One that the clocks skip or pass twice is refused."""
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
    """In local time, with the offset only where that is ambiguous."""
    ambiguous = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    return (moment if ambiguous else moment.replace(tzinfo=None)).isoformat(" ")
