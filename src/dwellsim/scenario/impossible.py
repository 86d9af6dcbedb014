"""Finds what a scenario declares for a time that its run does not reach."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from dwellsim.core.errors import KeyPath, some
from dwellsim.core.specs import parse_duration
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.world.checking import CheckContext, Finding
from dwellsim.world.declarations import TimedEvent

#: With neither a start nor a duration, what comes later than this was dated for another start.
_YEAR = 366 * DAY
_NAMED = 5


def written_duration(data: Mapping[str, Any]) -> int | None:
    """The duration in a file's data, before any setting. Its faults are reported elsewhere."""
    given, parameters = data.get("duration"), data.get("parameters")
    if isinstance(given, str) and given.startswith("$") and isinstance(parameters, dict):
        given = parameters.get(given[1:])
        given = given.get("default") if isinstance(given, dict) else given
    try:
        return None if given is None else parse_duration(given)
    except ValueError:
        return None


def latest_end(spec: ScenarioSpec, written: int | None, asked: int | None) -> int:
    """The end to judge by: the written one, unless a setting or `asked` makes the run longer."""
    if written is None:
        by_condition = spec.until is not None and not spec.until.by_hand
        written = DAY if by_condition else FOREVER if "start" in spec.model_fields_set else _YEAR
    return max(written, spec.duration or 0, asked or 0)


def too_late(context: CheckContext, end: int, defaults: Collection[KeyPath]) -> Iterator[Finding]:
    """The events that are planned for the `end` or later.

    `defaults` are the values that are a parameter's default. Such a time may be after the end,
    which keeps the event off until the parameter is set.
    """
    spec, calendar = context.spec, context.calendar
    for path, what, time, advice, is_planned in context.declared.timed_events:
        if not is_planned or time < max(end, 1) or path in defaults or (*path, "at") in defaults:
            continue
        late = f"{what} cannot come before {calendar.local(time):%Y-%m-%d %X}"
        if time >= _YEAR and "start" not in spec.model_fields_set:
            start = f"{spec.start:%Y-%m-%d}"
            yield path, f"{late}, and by default the run starts on {start}. Give it a `start`."
        else:
            over = f"the run ends at {calendar.local(end):%Y-%m-%d %X}"
            yield path, f"{late}, and {over}. {advice}, or lengthen `duration`."


def cut_off(events: Iterable[TimedEvent], end: int, still_due: Collection[KeyPath] = ()) -> str:
    """What a run does not come to, in words; or "". `end` is the first instant that is not in it.

    `still_due` has the paths of the events that could have come by then, and have not.
    """
    missed = [event for event in events if event.time >= max(end, 1) or event.path in still_due]
    names = list(dict.fromkeys(event.what for event in sorted(missed, key=lambda e: e.time)))
    return some(names, _NAMED)
