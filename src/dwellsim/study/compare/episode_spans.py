"""Picks an episode out of a run: by its activity and number, or by times."""

import math
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dwellsim.core.errors import InputError, quoted, unknown
from dwellsim.core.options import Option
from dwellsim.core.specs.calendar import from_unix_time
from dwellsim.core.specs.moments import format_moment, localise, parse_moment
from dwellsim.core.units import SECOND
from dwellsim.runs import Run

_LISTED = 30


class EpisodeSpan(NamedTuple):
    """The stretch of an episode, in whole Unix seconds. It includes `start`, and not `end`."""

    start: int
    end: int
    timezone: str
    #: Such as "R1's Sleep", if it is an activity.
    what: str = ""

    def moments(self) -> tuple[str, str]:
        """Its start and end as text, in the form that the options take."""
        start, end = (from_unix_time(edge, ZoneInfo(self.timezone)) for edge in self[:2])
        return format_moment(start), format_moment(end)

    def __str__(self) -> str:
        start, end = self.moments()
        times = f"{start} to {end.removeprefix(start[:11])}"
        return f"{self.what}, {times}" if self.what else times


class EpisodeChoice(NamedTuple):
    """The options that pick an episode."""

    activity: str | None = None
    number: int | None = None
    start: str | None = None
    end: str | None = None

    def of(self, run: Run) -> EpisodeSpan | None:
        """The episode of the run that the options pick, or None if no option is given."""
        if self.activity is not None and (self.start or self.end):
            raise InputError.at(
                Option.ACTIVITY, f"give either this, or {Option.START} and {Option.END}."
            )
        if self.activity is not None:
            return _numbered(run, self.activity, self.number)
        if self.number is not None:
            raise InputError.at(
                Option.NUMBER, f"this counts the episodes of an {Option.ACTIVITY}. Name one."
            )
        return _between(run, self.start, self.end) if self.start or self.end else None


def whole(run: Run) -> EpisodeSpan:
    return EpisodeSpan(
        math.floor(run.start.timestamp()), math.ceil(run.end.timestamp()), run.timezone
    )


def episodes(run: Run, activity: str) -> list[EpisodeSpan]:
    """The run's episodes of an activity, in order. Each includes its last second.

    Letter case does not matter. With a prefix such as `R1_`, only that agent's are found.
    """
    rows = run.sql(
        "SELECT agent, activity, epoch_us(start_time) AS since, epoch_us(end_time) AS until "
        "FROM activities ORDER BY since, agent, depth"
    )
    found = [
        EpisodeSpan(since // SECOND, until // SECOND + 1, run.timezone, f"{agent}'s {name}")
        for agent, name, since, until in zip(*rows.to_pydict().values(), strict=True)
        if activity.casefold() in (name.casefold(), f"{agent}_{name}".casefold())
    ]
    if not found:
        known = sorted(set(rows["activity"].to_pylist()))
        advice = "" if known else f" It has no labels: use {Option.START} and {Option.END}."
        message = f"in {run.name}, {unknown('activity', activity, known)}{advice}"
        raise InputError.at(Option.ACTIVITY, message)
    return found


def _numbered(run: Run, activity: str, number: int | None) -> EpisodeSpan:
    found = episodes(run, activity)
    if number is None and len(found) == 1:
        return found[0]
    if number is None or not 1 <= number <= len(found):
        lines = [f"{n:4}  {each}" for n, each in enumerate(found[:_LISTED], 1)]
        message = f"{run.name} has {len(found):,} of {quoted(activity)}. Choose one:"
        more = ["   …"] * (len(found) > _LISTED)
        raise InputError.at(Option.NUMBER, "\n".join([message, *lines, *more]))
    return found[number - 1]


def _between(run: Run, start: str | None, end: str | None) -> EpisodeSpan:
    span, edges = whole(run), []
    for option, text, default in ((Option.START, start, span.start), (Option.END, end, span.end)):
        try:
            moment = localise(parse_moment(text), run.timezone) if text else None
        except ValueError as error:
            message = str(error).replace(", and the zone under timezone", "")
            raise InputError.at(option, message) from None
        edges.append(math.floor(moment.timestamp()) if moment else default)
        if not span.start <= edges[-1] <= span.end:
            raise InputError.at(option, f"this is outside {run.name}, which goes from {span}.")
    if edges[0] >= edges[1]:
        raise InputError.at(Option.END, f"this must be later than {Option.START}.")
    return EpisodeSpan(edges[0], edges[1], run.timezone)
