"""Finds the meals that residents have together."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Flags, Floats
from dwellsim.study.evidence.readings import DAY_S
from dwellsim.study.learn.diaries import Diary
from dwellsim.study.learn.habits import FittedHabit

#: A habit is shared if this share of its episodes, and at least so many, are spent in company.
_MOSTLY, _FEWEST = 0.5, 2


class SharedMeal(NamedTuple):
    """A meal that several residents have at the same time."""

    label: str
    #: For each of them, the number of their own habit for it. The first sets its times.
    habits: dict[str, int]


def shared_meals(
    diaries: Mapping[str, Diary], habits: Mapping[str, list[FittedHabit]]
) -> list[SharedMeal]:
    """Each set of habits with one label whose episodes mostly overlap."""
    meals = {
        (name, number): _spans(diary, habit)
        for name, diary in diaries.items()
        for number, habit in enumerate(habits[name])
        if diary.categories.get(habit.label) == "meal" and not habit.by_the_clock
    }
    found = []
    while meals:
        name, number = max(meals, key=lambda key: len(meals[key]))
        spans, label = meals.pop((name, number)), habits[name][number].label
        members = {name: number}
        for other, theirs in list(meals):
            if other not in members and habits[other][theirs].label == label:
                shared = _in_company(spans, meals[other, theirs])
                if shared.sum() >= max(_MOSTLY * len(spans), _FEWEST):
                    members[other] = theirs
                    del meals[other, theirs]
        found += [SharedMeal(label, members)] * (len(members) > 1)
    return found


def _spans(diary: Diary, habit: FittedHabit) -> Floats:
    """The start and end of each episode that fits the habit."""
    own = [entry.episode[1:] for entry in diary.entries if entry.episode.label == habit.label]
    spans = np.array(own).reshape(-1, 2)
    inside = (spans[:, 0] - habit.start[0]) % DAY_S <= habit.start[1] - habit.start[0]
    return np.compress(inside, spans, axis=0)


def _in_company(spans: Floats, others: Floats) -> Flags:
    """For each span, whether one of the others covers most of it."""
    start, end = spans.T[:, :, None]
    shared = np.minimum(end, others[:, 1]) - np.maximum(start, others[:, 0])
    return np.asarray((shared > _MOSTLY * (end - start)).any(axis=1))
