"""Pairs the marks of a log into activities."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dwellsim.errors import Place, quoted
from dwellsim.runs.logs.cells import BEGIN, DURING, Content
from dwellsim.runs.logs.notes import Notes

#: Whose an activity is if its label does not say.
RESIDENT = "resident"
UNPAIRED = "Marks without a partner, which make no activity"
_NO_ACTIVITY = ("other_activity", "other", "none")


class Activity(NamedTuple):
    agent: str
    activity: str
    start: int
    end: int


def paired(
    rows: Iterable[tuple[int, Content, Place]], people: Sequence[str], notes: Notes
) -> list[Activity]:
    """From the rows that have a label, in order of time.

    An end closes the latest begin. A label with no mark lasts while its agent's rows carry it.
    """
    found: list[Activity] = []
    begun: dict[tuple[str, str], tuple[int, str, str, Place]] = {}
    going: dict[str, Activity] = {}
    for time, content, place in rows:
        for label, mark in content.labels:
            agent, name = _whose(label, content.cause, people)
            key = agent, name.casefold()
            if mark == DURING:
                last = going.get(agent)
                if last and last.activity != name:
                    found.append(last)
                start = last.start if last and last.activity == name else time
                going[agent] = Activity(agent, name, start, time)
            elif mark == BEGIN:
                if key in begun:
                    _never_ends(*begun[key][2:], notes)
                begun[key] = time, name, label, place
            elif key in begun:
                start, name, *_ = begun.pop(key)
                found.append(Activity(agent, name, start, time))
            else:
                notes.add(UNPAIRED, place, f"{quoted(label)} ends, and has not begun.")
    for _, _, label, place in begun.values():
        _never_ends(label, place, notes)
    found = [each for each in (*found, *going.values()) if each[1].casefold() not in _NO_ACTIVITY]
    return sorted(found, key=lambda each: (each.start, -each.end))


def _never_ends(label: str, place: Place, notes: Notes) -> None:
    notes.add(UNPAIRED, place, f"{quoted(label)} begins, and never ends.")


def _whose(label: str, cause: str | None, people: Sequence[str]) -> tuple[str, str]:
    if numbered := re.fullmatch(r"(R\d+)[_.](.+)", label, re.IGNORECASE):
        return numbered[1].upper(), numbered[2]
    if cause:
        return cause, label
    for person in people:
        if label.startswith(f"{person}_"):
            return person, label[len(person) + 1 :]
    return people[0] if len(people) == 1 else RESIDENT, label
