"""Durations as people write them: 90s, 15min, 1h 30min, 7d."""

import re
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, PlainSerializer, WithJsonSchema

from dwellsim.core import limits
from dwellsim.core.errors import quoted
from dwellsim.core.units import DAY, HOUR, MILLISECOND, MINUTE, SECOND

LONGEST = limits.YEARS * 36525 * DAY // 100

_UNITS = {
    spelling: length
    for length, spellings in {
        1: "us µs microsecond microseconds",
        MILLISECOND: "ms millisecond milliseconds",
        SECOND: "s sec secs second seconds",
        MINUTE: "min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
        7 * DAY: "w week weeks",
    }.items()
    for spelling in spellings.split()
}
_NUMBER = r"(?>(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]{1,2})?)"
_TERM = rf"({_NUMBER}) *([a-zµ]+) *"


def parse_duration(given: object, bare_unit: str | None = None) -> int:
    """Microseconds. A number without a unit is refused, unless `bare_unit` supplies one."""
    written = f"{given // timedelta(microseconds=1)}us" if isinstance(given, timedelta) else given
    text = str(written).strip().lower()
    short = len(text) <= limits.NAME_LENGTH
    if short and re.fullmatch(_NUMBER, text):
        if bare_unit is None and Decimal(text):
            raise ValueError(f"the duration {text} needs a unit, such as {text}s or {text}d.")
        text += bare_unit or "s"
    terms = re.findall(_TERM, text) if short and re.fullmatch(f"(?:{_TERM})+", text) else []
    if not terms or any(unit not in _UNITS for _, unit in terms):
        raise ValueError(
            f"{quoted(given)} is not a duration. Write it like 0.5s, 15min, 1h 30min or 7d."
        )
    duration = round(sum(Decimal(number) * _UNITS[unit] for number, unit in terms))
    if duration > LONGEST:
        raise ValueError(f"{quoted(given)} is longer than the limit of {limits.YEARS} years.")
    return duration


def format_duration(duration: int) -> str:
    """Exact, and in the form that `parse_duration` reads."""
    terms = []
    for unit in ("d", "h", "min"):
        count, duration = divmod(duration, _UNITS[unit])
        if count:
            terms.append(f"{count}{unit}")
    if duration or not terms:
        terms.append(f"{duration / SECOND:.6f}".rstrip("0").rstrip(".") + "s")
    return " ".join(terms)


#: A field that is written as text and held as microseconds.
Duration = Annotated[
    int,
    BeforeValidator(lambda given: parse_duration(given)),
    PlainSerializer(format_duration),
    WithJsonSchema({"type": "string", "examples": ["90s", "7d"]}),
]


def _check_period(period: int) -> int:
    if period < MILLISECOND:
        raise ValueError("the shortest period is 1ms.")
    return period


PERIOD_CHECK = AfterValidator(_check_period)
Period = Annotated[Duration, PERIOD_CHECK]


def rough_duration(seconds: float) -> str:
    """The two largest units."""
    return " ".join(format_duration(round(seconds) * SECOND).split()[:2])
