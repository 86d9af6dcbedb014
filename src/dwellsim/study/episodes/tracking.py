"""Works out who walked where and when, for all residents together."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Flags
from dwellsim.study.episodes.merging import merged
from dwellsim.study.episodes.scoring import PulseScores
from dwellsim.study.episodes.ticks import MarkedEpisode
from dwellsim.study.episodes.viterbi import Scores, SpotTrack, Tracker
from dwellsim.study.evidence.spots import Spots
from dwellsim.study.findings import OnProgress

ROUNDS = 8
#: What it is worth, in pulses, to be at the sensor that bears one's own mark within so many ticks.
_MARK, _PUNCTUAL = 10, 8
#: During an activity, what is more than so many seconds' walk from its marks earns only a share.
_NEARBY_S, _FAR_SHARE = 3, 0.5
#: What each second's walk costs from the latest mark before the episode, and to the next after.
_ASTRAY = 0.05
_LONGEST_WALK_S = 60


class Clues(NamedTuple):
    """What someone's labels say of where they were."""

    factor: Scores
    bonus: Scores
    first: Scores
    last: Scores


def track(
    spots: Spots,
    evidence: PulseScores,
    people: Mapping[str, Sequence[MarkedEpisode]],
    on_progress: OnProgress | None = None,
) -> tuple[dict[str, SpotTrack], int]:
    """Everyone's track, and how many pulses those miss or add.

    Each in turn explains what the others leave. After each round what is still wrong weighs more,
    and of each new track the stretches are kept that come closer to the log.
    """
    tracker, shape = Tracker(spots), evidence.earnings.shape
    clues = {name: _clues(labels, spots, tracker, shape) for name, labels in people.items()}
    tracks: dict[str, SpotTrack] = {}
    for done in range(ROUNDS):
        if on_progress:
            on_progress(done / ROUNDS, "working out who went where")
        for name in sorted(people, key=lambda name: -clues[name].bonus.sum()):
            factor, bonus, first, last = clues[name]
            others = _seen([each for other, each in tracks.items() if other != name], shape)
            earnings = evidence.left_by(others)
            earnings = np.where(earnings > 0, earnings * factor, earnings)
            earnings += bonus if done else bonus * _MARK
            new = tracker.best(earnings, first, last)
            losses = partial(_losses, evidence, others, bonus)
            tracks[name] = merged(tracks[name], new, losses) if done else new
        faults = list(evidence.faults(_seen(tracks.values(), shape)))
        if not faults:
            break
        evidence.insist(faults)
    return {name: tracks[name] for name in people}, sum(fault.loss == 1 for fault in faults)


def _seen(tracks: Iterable[SpotTrack], shape: tuple[int, ...]) -> Flags:
    seen = np.zeros(shape, np.bool_)
    for tick, walk in (each for track in tracks for each in track.walks):
        seen[tick : tick + len(walk.seen)] |= walk.seen
    return seen


def _losses(evidence: PulseScores, others: Flags, marks: Scores, track: SpotTrack) -> Scores:
    """For each tick."""
    seen = _seen([track], others.shape)
    losses = np.zeros(len(seen), np.float32)
    for tick, sensor in np.argwhere(marks):
        losses[tick] += _MARK * ~seen[max(tick - _PUNCTUAL, 0) : tick + _PUNCTUAL, sensor].any()
    for fault in evidence.faults(seen | others):
        tick = min(max((fault.start + fault.end) // 2, 0), len(losses) - 1)
        losses[tick] += fault.loss * evidence.weights[fault.sensor]
    return losses


def _clues(
    labels: Sequence[MarkedEpisode], spots: Spots, tracker: Tracker, shape: tuple[int, ...]
) -> Clues:
    ticks, under = shape[0], [np.flatnonzero(seen).tolist() for seen in spots.watched]

    def seconds_from(*marked: int | None) -> Scores:
        starts = [spot for sensor in marked if sensor is not None for spot in under[sensor]]
        seconds = tracker.seconds_from(starts) if starts else np.zeros(tracker.count, np.float32)
        return np.minimum(seconds, _LONGEST_WALK_S)

    factor, bonus = np.ones(shape, np.float32), np.zeros(shape, np.float32)
    for label in (each for each in labels if each.end > 0 and each.start < ticks):
        seconds = seconds_from(label.begun_at, label.ended_at)
        near = [seconds[each].min(initial=np.inf) <= _NEARBY_S for each in under]
        factor[max(label.start, 0) : label.end] = np.where(near, 1, _FAR_SHARE)
    marks = [(e.start, e.begun_at) for e in labels] + [(e.end, e.ended_at) for e in labels]
    placed = sorted((tick, sensor) for tick, sensor in marks if sensor is not None)
    for tick, sensor in (mark for mark in placed if 0 <= mark[0] < ticks):
        bonus[tick, sensor] = 1
    before = [sensor for tick, sensor in placed if tick < 0][-1:]
    after = [sensor for tick, sensor in placed if tick >= ticks][:1]
    return Clues(factor, bonus, -_ASTRAY * seconds_from(*before), -_ASTRAY * seconds_from(*after))
