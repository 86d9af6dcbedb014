"""Reads dates in any spelling. It never guesses which number is the day and which the month."""

import re
from collections.abc import Iterable
from datetime import date

from dwellsim.core.errors import quoted

DATE_ORDERS = ("dmy", "mdy", "ymd")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,?[ ])?"
_MONTH, _DAY = r"[a-z]{3,9}\.?", r"\d\d?(?:st|nd|rd|th)?"
#: Anything that looks like a date, as a verbose pattern that ignores case.
DATE = rf"""{_WEEKDAY} (?: \d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}} | {_DAY}\.?[- ]{_MONTH},?[- ]\d{{2,4}}
    | {_MONTH}[ ]{_DAY},?[ ]\d{{4}} | \d\d?\.[ ]\d\d?\.[ ]\d{{4}} | \d{{4}}[ ]\d\d?[ ]\d\d?
    | \d{{8}} )"""
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number for number, name in enumerate(_NAMES.split(), 1) for length in (3, 4, 9)
}


class UnclearDate(ValueError):
    """The error for a date, `text`, that two `orders` of day and month read differently."""

    def __init__(self, text: str, orders: Iterable[str], message: str) -> None:
        super().__init__(f"{quoted(text)} {message}")
        self.text, self.orders = text, sorted(orders)


def read_dates(texts: Iterable[str], order: str | None = None) -> dict[str, date]:
    """The date for each text that is one. Raises UnclearDate.

    All texts come from one file and have one order: the given one, or else the only one that fits.
    """
    words = {text: _words(text) for text in texts}
    readings = {
        each: {text: day for text in words if (day := _date(words[text], each))}
        for each in ([order] if order else DATE_ORDERS)
    }
    best = max(readings, key=lambda each: len(readings[each]))
    for other, days in readings.items():
        if lone := next((text for text in days if text not in readings[best]), None):
            message = "has its day and month in another order than other dates."
            raise UnclearDate(lone, (best, other), message)
        if len(days) == len(readings[best]) and days != readings[best]:
            text = next(text for text in days if days[text] != readings[best][text])
            both = (f"{each[text]:%d %B %Y}".lstrip("0") for each in (readings[best], days))
            raise UnclearDate(text, (best, other), f"may be {' or '.join(both)}.")
    return readings[best]


def _words(text: str) -> list[str]:
    text = re.sub(rf"^{_WEEKDAY}|(?<=\d)(st|nd|rd|th)\b", "", text.casefold().strip(" ,."))
    compact = re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:\.0)?", text)
    return list(compact.groups()) if compact else re.split(r"[-/., ]+", text)


def _date(words: list[str], order: str) -> date | None:
    if len(words) != 3:
        return None
    if len(words[0]) == 4 and words[0].isdigit():
        order = "ymd"
    elif words[0] in _MONTHS or words[1] in _MONTHS:
        order = "mdy" if words[0] in _MONTHS else "dmy"
    year, month, day = (words[order.index(letter)] for letter in "ymd")
    month = str(_MONTHS.get(month, month))
    if not re.fullmatch(r"(\d\d){1,2} \d\d? \d\d?", f"{year} {month} {day}", re.ASCII):
        return None
    century = 0 if len(year) == 4 else 2000 if year < "69" else 1900  # as POSIX has it
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None
