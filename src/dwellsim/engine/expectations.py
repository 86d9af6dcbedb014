"""The error for a complete run in which something that its scenario expects did not happen."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from dwellsim.core.errors import RunError, counted, quoted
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
    unmet = {
        name: verdict
        for name, verdict in run.summary.get("expectations", {}).items()
        if verdict["missed"] or not (verdict["met"] or cut_short)
    }
    lines = [explained(name, verdict, run.start) for name, verdict in unmet.items()]
    if unpaced_link and any(verdict["missed"] for verdict in unmet.values()):
        lines.append(
            "At full speed, a program outside has no time to answer. "
            f"Add {Option.LOCKSTEP}, or give a {Option.SPEED}."
        )
    if lines:
        raise ExpectationError(run, "\n".join(lines))


def explained(name: str, verdict: Mapping[str, Any], start: datetime) -> str:
    """Why an expectation is unmet, from its entry in the summary."""
    if not verdict["missed"]:
        return f"Unmet: {quoted(name)} {_too_few_checks(verdict)}"
    first = Calendar(start).local(round(verdict["first_miss_s"] * SECOND))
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


def _too_few_checks(verdict: Mapping[str, Any]) -> str:
    needs = f"needs {counted(verdict['at_least'], 'check')}"
    late = " One trigger came too close to the end to judge." if verdict["waiting"] else ""
    if verdict["checked"]:
        return (
            f"passed {counted(verdict['checked'], 'check')} and missed none, but {needs}.{late} "
            "Run for longer, or lower at_least."
        )
    cause = late or " What it names had no value, or never happened while it was in force."
    return f"was never checked, and {needs}.{cause}"
