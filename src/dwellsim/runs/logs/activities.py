"""Makes activities of the labels on a log's rows."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.categories import UNLABELLED, UNNAMED_RESIDENT
from dwellsim.core.errors import SourceLocation, quoted
from dwellsim.core.portions import portions
from dwellsim.runs.logs.cells import BEGIN, END, RowContent
from dwellsim.runs.logs.coded_readings import grouped
from dwellsim.runs.logs.notes import LogNotes

UNPAIRED = "Marks without a partner, which make no activity"
UNMARKED_LABELS = "Labels that are neither a begin nor an end, which make no activity"
_NO_ACTIVITY = ("other_activity", "other", "none", UNLABELLED)
#: In place of the agent of a row that concerns several, and of an effect that each row has anew.
_SEVERAL = _UNLIKE = -1
_NUMBERED = re.compile(r"(R\d+)[_. ](.+)", re.IGNORECASE)


class LabelledActivity(NamedTuple):
    """An activity that a log's labels give. Its times are in Unix microseconds."""

    agent: str
    activity: str
    start: int
    end: int


def activities_from_marks(
    rows: Iterable[tuple[int, RowContent, SourceLocation]], people: Sequence[str], notes: LogNotes
) -> list[LabelledActivity]:
    """The activities of a log with begin and end marks. An end closes the latest begin.

    `rows` are those that have a label, in order of time.
    """
    found: list[LabelledActivity] = []
    begun: dict[tuple[str, str], tuple[int, str, str, SourceLocation]] = {}
    for time, content, place in rows:
        for label, mark in content.labels:
            agent, name = agent_and_activity(label, content.cause, people)
            key = agent, name.casefold()
            if mark == BEGIN:
                if key in begun:
                    _never_ends(*begun[key][2:], notes)
                begun[key] = time, name, label, place
            elif mark == END and key in begun:
                start, name, *_ = begun.pop(key)
                found.append(LabelledActivity(agent, name, start, time))
            elif mark == END:
                notes.add(UNPAIRED, place, f"{quoted(label)} ends, and has not begun.")
            elif key not in begun and is_activity(name):
                notes.add(UNMARKED_LABELS, place, quoted(label))
    for _, _, label, place in begun.values():
        _never_ends(label, place, notes)
    return [each for each in found if each.activity != UNLABELLED]


def activities_from_labels(
    rows: Iterable[tuple[int, RowContent]], people: Sequence[str]
) -> list[LabelledActivity]:
    """The activities of a log that labels each row. One lasts while its agent's rows carry it.

    A row with no label ends the activity of its cause. If it has no cause, it ends everyone's.
    """
    found: list[LabelledActivity] = []
    going: dict[str, LabelledActivity] = {}
    spelled: dict[str, str] = {}
    for time, content in rows:
        if not content.labels:
            over = list(going) if content.cause is None else [content.cause]
            found += [going.pop(agent) for agent in over if agent in going]
        for label, _ in content.labels:
            agent, name = agent_and_activity(label, content.cause, people)
            name = spelled.setdefault(name.casefold(), name)
            if agent in going and going[agent].activity != name:
                found.append(going.pop(agent))
            going[agent] = LabelledActivity(
                agent, name, going[agent].start if agent in going else time, time
            )
    return [each for each in (*found, *going.values()) if is_activity(each.activity)]


def deciding_rows(
    codes: NDArray[np.int32],
    is_wanted: NDArray[np.bool_],
    contents: Sequence[RowContent],
    people: Sequence[str],
) -> NDArray[np.intp]:
    """The rows that `activities_from_labels` needs: the first and last of each run of like ones.

    `codes` has each row's position in `contents`. Only those that `is_wanted` marks count.
    Other agents' rows do not end an agent's run.
    """
    effects: dict[tuple[object, ...], tuple[int, int]] = {}
    agents: dict[str, int] = {}
    for labels, cause in dict.fromkeys((each.labels, each.cause) for each in contents):
        own = [agent_and_activity(label, cause, people)[0] for label, _ in labels]
        own = own or ([] if cause is None else [cause])
        agent = agents.setdefault(own[0], len(agents)) if len(own) == 1 else _SEVERAL
        effects[labels, cause] = len(effects) if len(set(own)) == len(own) else _UNLIKE, agent
    effect_of, agent_of = np.array([effects[e.labels, e.cause] for e in contents], np.int32).T
    found = []
    for part in portions(len(codes)):
        rows = np.flatnonzero(is_wanted.take(codes[part])) + part.start
        found.append(rows[_is_first_or_last(effect_of[codes[rows]], agent_of[codes[rows]])])
    return np.concatenate(found)


def _is_first_or_last(effects: NDArray[np.int32], whose: NDArray[np.int32]) -> NDArray[np.bool_]:
    order, is_shared = grouped(whose), whose == _SEVERAL
    shared = is_shared.cumsum(dtype=np.int32)
    breaks = np.where(is_shared, np.arange(len(whose), dtype=np.int32) - shared, shared)
    effect = effects[order]
    alike = (np.diff(effect) == 0) & (np.diff(breaks[order]) == 0) & (effect[1:] != _UNLIKE)
    is_needed = np.ones(len(whose), np.bool_)
    is_needed[order[1:-1]] = ~(alike[1:] & alike[:-1])
    return is_needed


def is_activity(label: str) -> bool:
    """Whether a row's label names an activity. CASAS puts Other_Activity on all other rows."""
    return label.casefold() not in _NO_ACTIVITY


def _never_ends(label: str, place: SourceLocation, notes: LogNotes) -> None:
    notes.add(UNPAIRED, place, f"{quoted(label)} begins, and never ends.")


def agent_and_activity(label: str, cause: str | None, people: Sequence[str]) -> tuple[str, str]:
    if numbered := _NUMBERED.fullmatch(label):
        return numbered[1].upper(), numbered[2]
    if cause:
        return cause, label
    for person in people:
        if label.startswith(f"{person}_"):
            return person, label[len(person) + 1 :]
    return people[0] if len(people) == 1 else UNNAMED_RESIDENT, label
