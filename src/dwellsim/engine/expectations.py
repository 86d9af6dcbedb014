"""The error for a complete run in which something that its scenario expects did not happen."""

from collections.abc import Mapping
from typing import Any

from dwellsim.core.errors import RunError, quoted
from dwellsim.core.options import Option
from dwellsim.core.specs import format_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import SECOND
from dwellsim.runs.folder import Run


class ExpectationError(RunError):
    """An expectation of the scenario was not met. `run` is the run, which is complete."""

    def __init__(self, run: Run, message: str) -> None:
        super().__init__(message)
        self.run = run


def check_expectations(run: Run, *, cut_short: bool = False, unpaced_link: bool = False) -> None:
    """Raise ExpectationError if one is unmet. In a run that was `cut_short`, only misses count."""
    lines = [
        _explained(name, verdict, run)
        for name, verdict in run.summary.get("expectations", {}).items()
        if verdict["missed"] or not (verdict["met"] or cut_short)
    ]
    if lines and unpaced_link:
        lines.append(
            f"At full speed (without {Option.SPEED}), a program outside has no time to answer."
        )
    if lines:
        raise ExpectationError(run, "\n".join(lines))


def _explained(name: str, verdict: Mapping[str, Any], run: Run) -> str:
    if not verdict["missed"]:
        return (
            f"Unmet: {quoted(name)} could be checked {verdict['checked']:,} times, and "
            f"needs {verdict['at_least']:,}. What it names had no value, or never happened."
        )
    first = Calendar(run.start).local(round(verdict["first_miss_s"] * SECOND))
    line = (
        f"Unmet: {quoted(name)} wants {verdict['wanted']}. It missed "
        f"{verdict['missed']:,} of {verdict['checked']:,}, first at {first:%Y-%m-%d %X}."
    )
    if waited_s := verdict["unanswered_s"]:
        line += (
            " The last trigger was still unanswered when the run ended, "
            f"{format_duration(round(waited_s) * SECOND)} later. If its answer is "
            "only slow, run for longer."
        )
    return line
