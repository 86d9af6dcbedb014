"""Says when something happens: at a set time, or at random. Faults and anomalies share this."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, ClassVar, Self

from pydantic import Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from dwellsim.core.specs.base import Spec
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.durations import Duration, format_duration, parse_duration
from dwellsim.core.specs.moments import parse_moment
from dwellsim.core.units import SECOND

FOREVER = 2**61


def parse_when(given: object) -> int | datetime:
    """A duration from the start of the run, or a date and time. Raises ValueError."""
    try:
        return parse_duration(given)
    except ValueError as not_a_duration:
        try:
            return parse_moment(given)
        except ValueError as not_a_moment:
            dated = sum(str(given).count(mark) for mark in "-/:") > 0
            raise (not_a_moment if dated else not_a_duration) from None


#: A duration from the start of the run, or a local date and time.
When = Annotated[
    int | datetime,
    PlainValidator(parse_when),
    PlainSerializer(lambda w: format_duration(w) if isinstance(w, int) else w.isoformat(" ")),
    WithJsonSchema({"type": "string", "examples": ["3d", "2025-03-05 14:00"]}),
]


Installed = Annotated[
    When | None, Field(description="When it is installed. Until then, it does nothing.")
]


def offset_of(when: int | datetime, calendar: Calendar) -> int:
    """The run's time for a `When`, in microseconds."""
    return when if isinstance(when, int) else calendar.offset_of(when)


class Episodic(Spec):
    """Something that happens once at a set time, or repeatedly at random, and lasts a while."""

    may_take_no_time: ClassVar[bool] = False

    at: When | None = Field(
        None, description="When: a date and time, or a duration from the start, such as 3d."
    )
    every: Duration | None = Field(
        None,
        description="Makes it recur at random, with this mean gap. If `at` is given, that starts "
        "then.",
    )
    lasts: Duration | None = Field(None, description="How long it lasts each time.")

    @model_validator(mode="after")
    def _is_not_too_brief(self) -> Self:
        if self.every is not None and self.every < SECOND:
            raise ValueError("every must be at least 1s.")
        if self.lasts == 0 and not self.may_take_no_time:
            raise ValueError("lasts must be more than 0.")
        return self

    def first(self, calendar: Calendar, exponential: Callable[[float], float], now: int = 0) -> int:
        """The start of the first episode. `exponential` draws a gap with a given mean."""
        start = offset_of(self.at or 0, calendar)
        return start if self.every is None else self.after(max(start, now), exponential)

    def after(self, end: int, exponential: Callable[[float], float]) -> int:
        """The start of the next episode, after one that ended at `end`."""
        return FOREVER if self.every is None else end + 1 + round(exponential(self.every))

    def too_early(self, calendar: Calendar) -> str | None:
        """The message for the user if `at` is before the run starts, or else None."""
        if offset_of(self.at or 0, calendar) < 0:
            return f"{self.at} is before the run starts, at {calendar.start:%Y-%m-%d %H:%M}."
        return None
