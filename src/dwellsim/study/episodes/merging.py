"""Joins the better stretches of two tracks of one person."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from dwellsim.study.arrays import Integers
from dwellsim.study.episodes.viterbi import Scores, SpotTrack

_UNDER_WAY = -1
#: Ticks for which two tracks must agree, so that the sensors have forgotten how they differed.
_AGREED = 8


def merged(old: SpotTrack, new: SpotTrack, losses: Callable[[SpotTrack], Scores]) -> SpotTrack:
    """Take each stretch from the track with the lower `losses`. It is never worse than `old`."""
    before, after = losses(old), losses(new)
    here, there = _spots(old, len(before)), _spots(new, len(before))
    edges = np.diff((here == there) & (here != _UNDER_WAY), prepend=False, append=False)
    agreed = np.flatnonzero(edges).reshape(-1, 2)
    cuts = agreed[np.diff(agreed)[:, 0] >= _AGREED].sum(axis=1) // 2
    taken = np.zeros(len(before), np.bool_)
    for start, end in pairwise([0, *cuts, len(before)]):
        taken[start:end] = after[start:end].sum() < before[start:end].sum()
    walks = [each for each in old.walks if not taken[each[0]]]
    walks += [each for each in new.walks if taken[each[0]]]
    joined = SpotTrack((new if taken[0] else old).start, sorted(walks, key=lambda each: each[0]))
    return joined if losses(joined).sum() < before.sum() else old


def _spots(track: SpotTrack, ticks: int) -> Integers:
    """The spot that the person is on as each tick begins, or _UNDER_WAY."""
    spots, since, spot = np.empty(ticks, np.int64), 0, track.start
    for tick, walk in track.walks:
        spots[since : tick + 1] = spot
        since, spot = tick + len(walk.seen), walk.goal
        spots[tick + 1 : since] = _UNDER_WAY
    spots[since:] = spot
    return spots
