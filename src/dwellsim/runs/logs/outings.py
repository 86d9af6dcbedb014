"""Finds the time away in a log: by labels for leaving and coming back, or by the outer doors."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.categories import LEAVING, OUT, RETURNING, category_of, says_of_home
from dwellsim.core.units import HOUR, MINUTE
from dwellsim.core.words import words_of
from dwellsim.runs.logs.activities import LabelledActivity

_AT_THE_DOOR, _SHORTEST_SPELL = MINUTE, 15 * MINUTE


def outings(activities: Iterable[LabelledActivity]) -> tuple[list[LabelledActivity], int]:
    """An activity for each time between someone's Leave_Home and an Enter_Home that comes next.

    It also returns how many leavings have no such return, in a log that has returns.
    """
    own = defaultdict(list)
    for each in sorted(activities, key=lambda each: (each.start, -each.end)):
        own[each.agent].append(each)
    labels = {each.activity for episodes in own.values() for each in episodes}
    leaving, returning = ({a for a in labels if says_of_home(a, w)} for w in (LEAVING, RETURNING))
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


def empty_spells(
    doors: NDArray[np.int64], indoors: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The starts and ends of the times in which nobody seems to be in.

    They lie between two readings of an outer door. `indoors` has the times at which any other
    sensor notices someone, and a false trigger now and then does not count.
    """
    start, end = doors[:-1], doors[1:]
    noticed = indoors.searchsorted(end - _AT_THE_DOOR) - indoors.searchsorted(start + _AT_THE_DOOR)
    is_empty = (end - start >= _SHORTEST_SPELL) & (noticed <= (end - start) // HOUR)
    return start[is_empty], end[is_empty]


@lru_cache(4_096)
def _may_be_elsewhere(label: str) -> bool:
    return category_of(label) == "work" or "exercise" in words_of(label)


def is_done_elsewhere(
    activity: LabelledActivity, spells: tuple[NDArray[np.int64], NDArray[np.int64]]
) -> bool:
    """Whether it is work, school or exercise, and mostly made up of these `empty_spells`."""
    label, (starts, ends) = activity.activity, spells
    if not _may_be_elsewhere(label):
        return False
    within = slice(starts.searchsorted(activity.start), ends.searchsorted(activity.end, "right"))
    return bool(2 * (ends[within] - starts[within]).sum() > activity.end - activity.start)
