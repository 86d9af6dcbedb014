"""Sentences on alerts that `check`, a run's summary and the report share."""

from datetime import datetime

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import SECOND


def raised_when(start: datetime, seconds: float) -> str:
    """The seconds from the start of the run, or the clock's time if they are many."""
    clock = Calendar(start).local(round(seconds * SECOND))
    return f"after {seconds:.1f} s" if seconds < 600 else f"at {clock:%Y-%m-%d %X}"


def nobody_reacts(name: str) -> str:
    """The warning for an alert that nobody has a reaction to."""
    return (
        f"Nobody reacts to the alert {name}. For people to leave at it, add `on({name}) "
        f"{{ leave(); wait(10min); }}` to the script, or give a crowd `on: {{{name}: "
        "{movement: leave}}`."
    )
