"""Adjusts visits that are fitted turn by turn, by how a trial run differs from the log."""

import numpy as np

from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.evidence.motion import MotionPulses
from dwellsim.study.learn.counts import correction
from dwellsim.study.learn.diaries import FREE
from dwellsim.study.learn.household import FittedHousehold, FittedResident
from dwellsim.study.learn.stays import ResidentTrack

#: Lengths from here on are stretched in full to set the rate of pulses, and shorter ones less.
_LONG_S = 60
_BOOSTS = 0.6, 1.6
_ENOUGH = 30
#: The bounds between sorts of pulse.
_SORTS_S = np.array([1.6, 2.6, 4.5, 10.5])


def tune_turns(
    household: FittedHousehold,
    resident: FittedResident,
    tried: ResidentTrack,
    scale: float,
    step: float,
) -> None:
    """In each context, match the pulses in all, the visits to each zone, and their pulses."""
    zones = household.zones
    (pulses, visits), (got_pulses, got_visits) = (
        _counts(t, zones) for t in (resident.track, tried)
    )
    spent, tried_spent = resident.track.diary.seconds(), tried.diary.seconds()
    sizes = spent / np.maximum(tried_spent, 1)
    sizes[FREE] = scale
    # The twin's days are not as full as the log's, and it walks more. This makes up for both.
    boost = resident.boost * correction(
        pulses.sum(axis=0), scale * got_pulses.sum(axis=0), step / 2
    )
    resident.boost = boost = np.clip(boost, *_BOOSTS)
    member = np.eye(len(zones))[zones]
    for context, (pattern, size) in enumerate(zip(resident.patterns, sizes, strict=True)):
        own = [visit for visit in pattern.visits if visit.turns]
        if not own or tried_spent[context] < spent[context] / 4:
            continue
        wanted, got = boost * pulses[context], size * got_pulses[context]
        by_spot, by_zone = (
            correction(wanted, got, step),
            correction(wanted @ member, got @ member, step),
        )
        arrivals = correction(visits[context], size * got_visits[context], step / 2)
        more = [by_zone[visit.zone] if visit.zone >= 0 else 1 for visit in own]
        # More turns fit into the same time only if the long ones get shorter.
        shorter = float(np.average(more, weights=[visit.seconds.sum() for visit in own]))
        for visit, factor in zip(own, more, strict=True):
            turns = visit.turns
            assert turns
            lengths = [each for _, each in turns.pauses]
            for act in turns.acts:
                act.weight *= by_spot[act.spot] / factor
                lengths += (
                    [act.length] if act.length and household.sensor_map.is_mat[act.spot] else []
                )
            for length in lengths:
                length.stretch(shorter ** -min(length.mean / length.stretched / _LONG_S, 1))
            if turns.acts:
                before = turns.count.mean
                turns.count.stretch(max(factor / arrivals[visit.zone], 1 / before))
                visit.seconds *= factor
                visit.length.mean *= turns.count.mean / before


def _counts(track: ResidentTrack, zones: Integers) -> Floats:
    """By context: the pulses of each spot, and the arrivals in each zone."""
    counts, spot = np.zeros((2, len(track.diary.labels), len(zones))), track.pulses.sensor
    context = track.diary.context_at(
        np.minimum(track.pulses.on + 60, (track.pulses.on + track.pulses.off) / 2)
    )
    np.add.at(counts[0], (context, spot), 1)
    np.add.at(counts[1], (context, zones[spot]), np.diff(zones[spot], prepend=-1) != 0)
    return counts


def tune_lengths(household: FittedHousehold, tracks: list[ResidentTrack], step: float) -> None:
    """Match the lengths of each sensor's pulses.

    A motion sensor's hold sets those that walks make. The choice of acts makes up for the rest.
    """
    real = MotionPulses.merged(each.track.pulses for each in household.residents)
    twin = MotionPulses.merged(each.pulses for each in tracks)
    factors = {}
    for spot, sensor in enumerate(household.sensor_map.sensors):
        own = [each.take((each.sensor == spot) & each.ended) for each in (real, twin)]
        if min(len(each.on) for each in own) < _ENOUGH:
            continue
        wanted, got = (np.sort(each.off - each.on) for each in own)
        if sensor.name in household.holds:
            longer_s = wanted[: len(wanted) // 2].mean() - got[: len(got) // 2].mean()
            hold_s = household.holds[sensor.name] + step * longer_s
            household.holds[sensor.name] = float(max(min(hold_s, wanted[len(wanted) // 10]), 0.1))
        factors[spot] = correction(_by_sort(wanted), _by_sort(got) * len(wanted) / len(got), step)
    patterns = (pattern for resident in household.residents for pattern in resident.patterns)
    for turns in (visit.turns for each in patterns for visit in each.visits if visit.turns):
        for spot, factor in factors.items():
            acts = [(act, act.length.mean) for act in turns.acts if act.spot == spot and act.length]
            before = sum(act.weight for act, _ in acts)
            for act, seconds in acts:
                act.weight *= factor[_SORTS_S.searchsorted(seconds)]
            after = sum(act.weight for act, _ in acts)
            for act, _ in acts:
                act.weight *= before / after


def _by_sort(lengths: Floats) -> Floats:
    return np.bincount(_SORTS_S.searchsorted(lengths), minlength=len(_SORTS_S) + 1).astype(float)
