"""Sorts a resident's labelled episodes into main ones and their parts, on one line of time."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dwellsim.core.categories import UNLABELLED, Category
from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.evidence.labels import LabelledEpisode
from dwellsim.study.evidence.readings import DAY_S
from dwellsim.study.learn.home_log import HomeLog

#: The context of time that has no label, and of the days that the log leaves out.
FREE, UNWATCHED = 0, -1
_FULLY_LABELLED = 0.98
_FILLS_A_DAY = 3
_SAME_EPISODE_S = {"sleep": 1200, "out": 120}
_OWN_ACTIVITY_S = 1200


class DiaryEntry(NamedTuple):
    """A main episode, and the episodes that lie inside it."""

    episode: LabelledEpisode
    #: Only one level deep: an episode inside a part is left out.
    parts: list[LabelledEpisode]


class Diary(NamedTuple):
    """One resident's episodes, and their context at each time.

    A context is the number of a label: that of the innermost activity, or FREE.
    """

    entries: list[DiaryEntry]
    #: The label of each context. The first is that of free time.
    labels: list[str]
    #: The context is contexts[n] from edges[n] up to edges[n + 1].
    edges: Floats
    contexts: Integers
    #: The category of each label, as the log gives it.
    categories: Mapping[str, Category]

    def category(self, context: int) -> Category:
        return self.categories.get(self.labels[context], "other")

    def context_at(self, times: Floats) -> Integers:
        return self.contexts[np.searchsorted(self.edges[1:-1], times, "right")]

    def seconds(self) -> Floats:
        """The time spent in each context."""
        known = self.contexts != UNWATCHED
        spent = np.bincount(self.contexts[known], np.diff(self.edges)[known], len(self.labels))
        return spent.astype(np.float64)


def diary_of(
    episodes: list[LabelledEpisode], home_log: HomeLog, labels: list[str] | None = None
) -> Diary:
    """Pass the `labels` of another diary to number the contexts as that one does."""
    episodes = _joined(episodes, home_log.categories)
    free = labels[FREE] if labels else _gap_label(_nested(episodes), home_log)
    entries = _nested([each for each in episodes if each.label != free])
    painted = [entry.episode for entry in entries] + [p for entry in entries for p in entry.parts]
    labels = labels or [free, *dict.fromkeys(each.label for each in painted)]
    midnights = np.arange(len(home_log.covered)) * DAY_S
    marks = [home_log.end, *midnights, *(time for each in painted for time in each[1:])]
    edges = np.unique(np.clip(marks, home_log.start, home_log.end))
    contexts = np.full(len(edges) - 1, FREE)
    for label, start, end in painted:
        contexts[slice(*np.searchsorted(edges, [start, end]))] = labels.index(label)
    contexts[~home_log.watched(edges[:-1])] = UNWATCHED
    return Diary(entries, labels, edges, contexts, home_log.categories)


def _joined(
    episodes: list[LabelledEpisode], categories: Mapping[str, Category]
) -> list[LabelledEpisode]:
    """Make one episode of each night and each outing, under the label that fills most of it.

    What else lies within, such as waking up or entering the home, then becomes its parts.
    """
    for category, gap_s in _SAME_EPISODE_S.items():
        chains: list[list[LabelledEpisode]] = []
        reached = -math.inf
        for each in (each for each in episodes if categories.get(each.label) == category):
            is_new = each.start > reached + gap_s or _is_another_activity(each, chains[-1])
            chains += [[]] if is_new else []
            chains[-1].append(each)
            reached = max(reached, each.end)
        episodes = [each for each in episodes if categories.get(each.label) != category]
        for chain in chains:
            longest = max(chain, key=lambda each: each.length)
            if longest.length > gap_s:
                whole = longest._replace(start=chain[0].start, end=max(each.end for each in chain))
                chain[:] = [whole, *(each for each in chain if each.label != whole.label)]
            episodes += chain
        episodes.sort(key=lambda each: (each.start, -each.end, each.label))
    return episodes


def _is_another_activity(episode: LabelledEpisode, chain: list[LabelledEpisode]) -> bool:
    """Whether it is long, and follows a long one with another label, as shopping may a walk."""
    return episode.length > _OWN_ACTIVITY_S and any(
        each.label != episode.label and each.length > _OWN_ACTIVITY_S
        for each in chain
        if episode.end > each.end
    )


def _nested(episodes: list[LabelledEpisode]) -> list[DiaryEntry]:
    entries: list[DiaryEntry] = []
    for episode in episodes:
        middle = episode.start + episode.length / 2
        if not entries or middle >= entries[-1].episode.end:
            entries.append(DiaryEntry(episode, []))
            continue
        whole, parts = entries[-1]
        if episode.label != whole.label and not (parts and middle < parts[-1].end):
            parts.append(episode._replace(end=min(episode.end, whole.end)))
    return entries


def _gap_label(entries: list[DiaryEntry], home_log: HomeLog) -> str:
    """The label of free time. In a log that labels every moment, it is the commonest one."""
    if sum(entry.episode.length for entry in entries) > _FULLY_LABELLED * home_log.days * DAY_S:
        ((label, count),) = Counter(entry.episode.label for entry in entries).most_common(1)
        if count >= _FILLS_A_DAY * max(home_log.days, 1):
            return label
    return UNLABELLED
