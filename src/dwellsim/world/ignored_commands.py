"""Counts the commands that were not obeyed, by topic and reason, for a run's summary."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict

from dwellsim.core.errors import counted, quoted

#: A summary lists this many different reasons of each model.
REASONS_KEPT = 20
_REASONS_SHOWN = 8


class IgnoredCommand(NamedTuple):
    """A message that was not obeyed, or not wholly, with a sentence on each cause."""

    topic: str
    reason: str


class IgnoredEntry(TypedDict):
    """How many messages on a topic were ignored for one reason."""

    topic: str
    reason: str
    count: int


class IgnoredSummary(TypedDict, total=False):
    """The part of a summary that lists ignored commands. It is empty if there were none."""

    ignored_commands: list[IgnoredEntry]


class IgnoredTally:
    """The number of ignored commands in all, and for each of the first reasons."""

    def __init__(self) -> None:
        self.count = 0
        self.reasons: Counter[IgnoredCommand] = Counter()

    def add(self, ignored: IgnoredCommand) -> None:
        self.count += 1
        if ignored in self.reasons or len(self.reasons) < REASONS_KEPT:
            self.reasons[ignored] += 1

    def summary(self) -> IgnoredSummary:
        entries = [
            IgnoredEntry(topic=topic, reason=reason, count=count)
            for (topic, reason), count in self.reasons.items()
        ]
        return {"ignored_commands": entries} if entries else {}


def ignored_entries(summary: Mapping[str, Any]) -> list[IgnoredEntry]:
    """Those of the simulation, and then those that never reached it."""
    parts = summary, summary.get("mqtt", {})
    return [entry for part in parts for entry in part.get("ignored_commands", ())]


def ignored_lines(summary: Mapping[str, Any]) -> str:
    """What a run's summary says of ignored messages: their number, and a line for each reason."""
    if not (count := summary.get("ignored", 0) + summary.get("mqtt", {}).get("dropped", 0)):
        return ""
    shown = ignored_entries(summary)[:_REASONS_SHOWN]
    lines = [f"{each['count']:,} on {quoted(each['topic'])}: {each['reason']}" for each in shown]
    if shown and (rest := count - sum(each["count"] for each in shown)):
        lines.append(f"and {rest:,} more; the table signals has rows with the port ignored")
    return "\n".join([f"{counted(count, 'message')}, wholly or in part", *lines])
