"""Works out who walked where and when, for all residents together."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Flags
from dwellsim.study.episodes.merging import merged
from dwellsim.study.episodes.scoring import PulseScores
from dwellsim.study.episodes.ticks import MarkedEpisode
from dwellsim.study.episodes.viterbi import Scores, SpotTrack, TrackFinder
from dwellsim.study.evidence.spots import Spots
from dwellsim.study.findings import OnProgress

ROUNDS = 8
#: The reward, in pulses, for being at the sensor of one's own label, and the ticks of leeway.
_MARK, _PUNCTUAL = 10, 8
#: During an activity, what is more than so many seconds' walk from its marks earns only a share.
_NEARBY_S, _FAR_SHARE = 3, 0.5
#: The cost of each second's walk from the last label before the episode, or to the next after it.
_ASTRAY = 0.05
_LONGEST_WALK_S = 60


class LabelHints(NamedTuple):
    """What someone's labels say of where they were.

    `factor` multiplies their rewards and `bonus` is added, by tick and sensor. `first` and `last`
    are the rewards for starting and for ending at each spot.
    """

    factor: Scores
    bonus: Scores
    first: Scores
    last: Scores


def track(
    spots: Spots,
    scores: PulseScores,
    people: Mapping[str, Sequence[MarkedEpisode]],
    on_progress: OnProgress | None = None,
) -> tuple[dict[str, SpotTrack], int]:
    """Everyone's track, and the number of pulses that the tracks miss or add.

    Each person in turn explains the pulses that the others leave. After each round, what is still
    wrong weighs more. Of each new track, only the stretches that come closer to the log are kept.
    """
    finder, shape = TrackFinder(spots), scores.rewards.shape
    hints = {name: _hints(labels, spots, finder, shape) for name, labels in people.items()}
    tracks: dict[str, SpotTrack] = {}
    for done in range(ROUNDS):
        if on_progress:
            on_progress(done / ROUNDS, "working out who went where")
        for name in sorted(people, key=lambda name: -hints[name].bonus.sum()):
            factor, bonus, first, last = hints[name]
            others = _seen([each for other, each in tracks.items() if other != name], shape)
            rewards = scores.left_by(others)
            rewards = np.where(rewards > 0, rewards * factor, rewards)
            rewards += bonus if done else bonus * _MARK
            new = finder.best(rewards, first, last)
            losses = partial(_losses, scores, others, bonus)
            tracks[name] = merged(tracks[name], new, losses) if done else new
        faults = list(scores.faults(_seen(tracks.values(), shape)))
        if not faults:
            break
        scores.reweight(faults)
    return {name: tracks[name] for name in people}, sum(fault.loss == 1 for fault in faults)


def _seen(tracks: Iterable[SpotTrack], shape: tuple[int, ...]) -> Flags:
    seen = np.zeros(shape, np.bool_)
    for tick, walk in (each for track in tracks for each in track.walks):
        seen[tick : tick + len(walk.seen)] |= walk.seen
    return seen


def _losses(scores: PulseScores, others: Flags, marks: Scores, track: SpotTrack) -> Scores:
    """The track's loss at each tick."""
    seen = _seen([track], others.shape)
    losses = np.zeros(len(seen), np.float32)
    for tick, sensor in np.argwhere(marks):
        losses[tick] += _MARK * ~seen[max(tick - _PUNCTUAL, 0) : tick + _PUNCTUAL, sensor].any()
    for fault in scores.faults(seen | others):
        tick = min(max((fault.start + fault.end) // 2, 0), len(losses) - 1)
        losses[tick] += fault.loss * scores.weights[fault.sensor]
    return losses


def _hints(
    labels: Sequence[MarkedEpisode], spots: Spots, finder: TrackFinder, shape: tuple[int, ...]
) -> LabelHints:
    ticks, under = shape[0], [np.flatnonzero(seen).tolist() for seen in spots.watched]

    def seconds_from(*marked: int | None) -> Scores:
        starts = [spot for sensor in marked if sensor is not None for spot in under[sensor]]
        seconds = finder.seconds_from(starts) if starts else np.zeros(finder.count, np.float32)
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
    return LabelHints(
        factor, bonus, -_ASTRAY * seconds_from(*before), -_ASTRAY * seconds_from(*after)
    )
