"""A scenario's start and time zone, as people write them."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, available_timezones

from dwellsim.errors import nearest, quoted

_FORM = "Write it like 2025-03-04 06:00."


def check_timezone(name: str) -> str:
    """The zone's own spelling."""
    if name == "UTC":
        return name
    known = available_timezones() - {"localtime", "Factory"}
    for zone in known:
        if zone.casefold() == name.casefold():
            return zone
    by_city = (zone for zone in sorted(known) if zone.rpartition("/")[2] == name.title())
    close = next(by_city, None) or nearest(name, known)
    advice = f"Did you mean {quoted(close)}?" if close else "Write it like Europe/Copenhagen."
    raise ValueError(f"there is no time zone named {quoted(name)}. {advice}")


def parse_moment(given: object) -> datetime:
    """ISO 8601, or any other spelling that can only mean one moment."""
    text = str(given).strip()
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _parse_freely(text[:100])
    if not 1800 <= moment.year <= 2150:
        raise ValueError(f"the year must be from 1800 to 2150, not {moment.year}.")
    return moment


def _parse_freely(text: str) -> datetime:
    from dateutil.parser import parse

    def zone(name: str | None, offset: int | None) -> int | None:
        if name and name not in ("UTC", "GMT"):
            raise ValueError(name)
        return offset

    # With two different defaults, a part that was left out shows as a disagreement.
    defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
    orders = (False,) if re.match(r"\d{4}\D", text) else (False, True)
    try:
        readings = [
            {parse(text, default=default, dayfirst=order, tzinfos=zone) for default in defaults}
            for order in orders
        ]
    except (ValueError, OverflowError):
        readings = []
    if not readings or len(readings[0]) > 1 or not re.search(r"\d{4}", text):
        raise ValueError(f"{quoted(text)} is not a whole date. {_FORM}")
    first, last = readings[0].pop(), readings[-1].pop() if len(readings) > 1 else None
    if last is not None and first != last:
        raise ValueError(f"{quoted(text)} may be {first:%B %d} or {last:%B %d}. {_FORM}")
    return first


def localise(moment: datetime, timezone: str) -> datetime:
    """The moment in the time zone. One that the clocks skip or pass twice is refused."""
    zone = ZoneInfo(timezone)
    if moment.tzinfo is not None:
        return moment.astimezone(zone)
    early, late = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if early.utcoffset() == late.utcoffset():
        return early
    if early.astimezone(UTC) > late.astimezone(UTC):
        raise ValueError(f"{moment} does not exist in {timezone}: the clocks skip that hour.")
    choices = f"{early.isoformat(' ')} or {late.isoformat(' ')}"
    raise ValueError(f"{moment} comes twice in {timezone}. Write {choices}.")


def format_moment(moment: datetime) -> str:
    """In local time, with the offset only where that is ambiguous."""
    ambiguous = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    return (moment if ambiguous else moment.replace(tzinfo=None)).isoformat(" ")
