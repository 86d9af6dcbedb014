"""Finds the time away in a log whose labels mark only the leaving and the coming back."""

from collections import defaultdict
from collections.abc import Iterable

from dwellsim.core.categories import OUT
from dwellsim.runs.logs.activities import LabelledActivity
from dwellsim.runs.logs.words import words_of

_LEAVING = {"leave", "leaving", "left", "exit"}
_RETURNING = {"enter", "entering", "come", "arrive", "arriving", "return", "returning"}
_HOMES = {"home", "house"}


def outings(activities: Iterable[LabelledActivity]) -> tuple[list[LabelledActivity], int]:
    """An activity for each time between someone's Leave_Home and an Enter_Home that comes next.

    It also returns how many leavings have no such return, in a log that has returns.
    """
    own = defaultdict(list)
    for each in sorted(activities, key=lambda each: (each.start, -each.end)):
        own[each.agent].append(each)
    labels = {each.activity for episodes in own.values() for each in episodes}
    leaving, returning = ({a for a in labels if _says(a, w)} for w in (_LEAVING, _RETURNING))
    if not returning or OUT in labels:
        return [], 0
    found, unanswered = [], 0
    for agent, episodes in own.items():
        for left, back in zip(episodes, [*episodes[1:], None], strict=True):
            if left.activity not in leaving:
                continue
            if back is None or back.activity not in returning:
                unanswered += 1
            elif back.start > left.end:
                found.append(LabelledActivity(agent, OUT, left.end, back.start))
    return found, unanswered


def _says(label: str, verbs: set[str]) -> bool:
    words = words_of(label)
    return len(words) > 1 and words[0] in verbs and words[-1] in _HOMES
