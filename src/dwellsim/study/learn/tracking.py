"""Works out which resident set off each pulse, from their labels and from where they last were."""

import math

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled
from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.evidence.motion import MotionPulses
from dwellsim.study.learn.diaries import FREE, Diary
from dwellsim.study.learn.sensor_map import SensorMap

# Costs are negative log-likelihoods, set by hand and not fitted to any home.
_SAME_SPOT, _NEXT_SPOT, _EACH_MISSED, _MOST_MISSED = 0.6, 1.5, 2.0, 4
_SILENCE_POWER, _SILENCE_S = 1.6, 5.0  # the time between someone's pulses has a power-law tail
_GOING_OUT = 6.0  # the most that a silence costs at an outer door
_HABIT_WEIGHT = 0.5  # pulses in a row are not independent evidence of whose place it is
_RULED_OUT = 100.0
_BEAM = 24
_PASSES, _MANY_PULSES = 3, 150_000  # with plenty of pulses, the first shares are good enough
_AT_A_MARK_S = 5
_IN_SIGHT_M, _RUNNING_M_S, _OFTEN = 4, 2, 0.05


def track(
    pulses: MotionPulses, diaries: list[Diary], sensor_map: SensorMap, told: Integers
) -> Integers:
    """The number of the resident who set off each pulse. `told` has it, or -1, from the log."""
    who = np.zeros(len(pulses.on), np.int64)
    if len(diaries) == 1:
        return who
    contexts = np.array([diary.context_at(pulses.on) for diary in diaries])
    moves = _NEXT_SPOT + _EACH_MISSED * np.minimum(sensor_map.passed, _MOST_MISSED)
    np.fill_diagonal(moves, _SAME_SPOT)
    by_exit = np.any([np.zeros(len(moves), np.bool_), *sensor_map.exits.values()], axis=0)
    shares = _initial_shares(pulses, diaries, contexts, len(moves))
    for _ in range(_PASSES if len(who) < _MANY_PULSES else 1):
        doubt = np.where(contexts == FREE, 0.1, 0.01)  # free time has fewer rules
        costs = np.ascontiguousarray(-_HABIT_WEIGHT * np.log(shares + doubt).T)
        costs[(told[:, None] >= 0) & (told[:, None] != np.arange(len(diaries)))] = _RULED_OUT
        who = _likeliest(pulses, costs, moves, by_exit)
        shares = _shares(pulses, diaries, contexts, np.arange(len(diaries))[:, None] == who)
    return who


def _initial_shares(
    pulses: MotionPulses, diaries: list[Diary], contexts: Integers, sensors: int
) -> Floats:
    """Each resident's share of each pulse, if each activity sets off sensors at steady rates.

    This is expectation-maximisation. It starts from the pulses at which activities begin and end.
    """
    marked = np.full(contexts.shape, 0.05)
    for row, diary in zip(marked, diaries, strict=True):
        marks = np.sort([-math.inf, math.inf, *(t for e in diary.entries for t in e.episode[1:])])
        after = np.searchsorted(marks, pulses.on - _AT_A_MARK_S)
        row[marks[after] < pulses.on + _AT_A_MARK_S] = 1
    shares = _shares(pulses, diaries, contexts, marked)
    # Pulses of one sensor under the same labels are alike, so one stands for them all.
    _, first, kind, counts = np.unique(
        np.vstack([contexts, pulses.sensor]), True, True, True, axis=1
    )
    few, shares = pulses.take(first), shares[:, first]
    for _ in range(200):
        shares = _shares(few, diaries, contexts[:, first], shares * counts)
    return shares[:, kind.ravel()]


def _shares(
    pulses: MotionPulses, diaries: list[Diary], contexts: Integers, parts: Floats | Flags
) -> Floats:
    """New shares, from the rate at which each resident sets off each sensor in each context."""
    rates = np.empty(contexts.shape)
    for number, (diary, context) in enumerate(zip(diaries, contexts, strict=True)):
        cell = pulses.sensor * len(diary.labels) + context
        counts = np.bincount(cell, parts[number])[cell]
        rates[number] = (counts + 1e-3) / (diary.seconds()[context] + 1)
    shares: Floats = rates / rates.sum(axis=0)
    return shares


def _likeliest(pulses: MotionPulses, costs: Floats, moves: Floats, by_exit: Flags) -> Integers:
    (count, people), who = costs.shape, np.empty(len(costs), np.int64)
    latest, totals = np.full((2, _BEAM, people), -1), np.full((2, _BEAM), np.inf)
    offers, trail = np.empty(_BEAM * people), np.zeros((count, _BEAM), np.int16)
    _search(pulses, costs, moves, by_exit, latest, totals, offers, trail, who)
    return who


@compiled
def _search(
    pulses: MotionPulses,
    costs: Floats,
    moves: Floats,
    by_exit: Flags,
    latest: Integers,
    totals: Floats,
    offers: Floats,
    trail: NDArray[np.int16],
    who: Integers,
) -> None:
    """A beam search that fills `who`.

    A guess consists of each person's `latest` pulse, and has its cost in `totals`. Both arrays have
    two rows, for before and after the current pulse, which swap roles at each pulse.
    """
    (count, people), on, off, sensor = costs.shape, pulses.on, pulses.off, pulses.sensor
    totals[0, 0] = 0.0
    for pulse in range(count):
        old, new, here = pulse % 2, 1 - pulse % 2, sensor[pulse]
        for offer in range(len(offers)):
            guess, person = offer // people, offer % people
            last, cost = latest[old, guess, person], _GOING_OUT + _EACH_MISSED * _MOST_MISSED
            if last >= 0:
                cost = _SILENCE_POWER * math.log1p(max(on[pulse] - off[last], 0.0) / _SILENCE_S)
                cost = min(cost, _GOING_OUT) if by_exit[sensor[last]] else cost
                cost += moves[sensor[last], here]
            offers[offer] = totals[old, guess] + cost + costs[pulse, person]
        kept = 0
        while kept < _BEAM:
            best = 0
            for offer in range(len(offers)):
                best = offer if offers[offer] < offers[best] else best
            totals[new, kept], trail[pulse, kept], offers[best] = offers[best], best, math.inf
            for person in range(people):
                latest[new, kept, person] = latest[old, best // people, person]
            latest[new, kept, best % people] = pulse
            # Of guesses that have everyone in the same places, only the best is kept.
            fresh = True
            for other in range(kept):
                same = totals[new, kept] < math.inf
                for person in range(people):
                    a, b = latest[new, kept, person], latest[new, other, person]
                    same = same and (a == b or (min(a, b) >= 0 and sensor[a] == sensor[b]))
                fresh = fresh and not same
            kept += fresh
    guess = 0
    for pulse in range(count - 1, -1, -1):
        guess, who[pulse] = trail[pulse, guess] // people, trail[pulse, guess] % people


def people_seen(pulses: MotionPulses, sensor_map: SensorMap) -> int:
    """Two if pulses often follow one another faster than anyone could walk, and otherwise one."""
    moves = np.diff(pulses.sensor) != 0
    metres = sensor_map.metres[pulses.sensor[:-1], pulses.sensor[1:]]
    too_far = metres > _IN_SIGHT_M + _RUNNING_M_S * np.diff(pulses.on)
    return 1 + int(too_far.sum() > _OFTEN * moves.sum())


def without_echoes(pulses: MotionPulses, sensor_map: SensorMap) -> MotionPulses:
    """The pulses, without those of a sensor that only repeats a narrower one in its view."""
    kept = np.ones(len(pulses.on), np.bool_)
    for shift in (-2, -1, 1, 2):
        own, other = pulses.sensor, np.roll(pulses.sensor, shift)
        wider = sensor_map.overlooks[own, other] & (
            ~sensor_map.overlooks[other, own] | (own > other)
        )
        kept &= ~(wider & (abs(pulses.on - np.roll(pulses.on, shift)) < 0.5))
    return pulses.take(kept)
