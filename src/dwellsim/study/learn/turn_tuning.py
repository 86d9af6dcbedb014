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
    # What the twin lacks once each context has its rate, since its days are not as full.
    expected = (pulses / (sizes[:, None] + 1e-9)).sum(axis=0) * scale
    boost = resident.boost * correction(pulses.sum(axis=0), expected * resident.boost, step / 2)
    resident.boost = boost = np.clip(boost, *_BOOSTS)
    member = np.eye(len(zones))[zones]
    for context, (pattern, size) in enumerate(zip(resident.patterns, sizes, strict=True)):
        if tried_spent[context] < spent[context] / 4:
            continue
        wanted, got = boost * pulses[context], size * got_pulses[context]
        in_all, by_spot = (
            float(correction(wanted.sum(), got.sum(), step)),
            correction(wanted, got, step),
        )
        by_zone = correction(wanted @ member, got @ member, step)
        arrivals = correction(visits[context], size * got_visits[context], step / 2)
        for visit in pattern.visits:
            if not (turns := visit.turns):
                continue
            lengths = [each for _, each in turns.pauses]
            for act in turns.acts:
                act.weight *= by_spot[act.spot] / by_zone[visit.zone]
                lengths += (
                    [act.length] if act.length and household.sensor_map.is_mat[act.spot] else []
                )
            for length in lengths:
                length.stretch(in_all ** -min(length.mean / length.stretched / _LONG_S, 1))
            if turns.acts:
                before = turns.count.mean
                turns.count.stretch(max(by_zone[visit.zone] / arrivals[visit.zone], 1 / before))
                visit.seconds *= by_zone[visit.zone] / in_all * before / turns.count.mean


def _counts(track: ResidentTrack, zones: Integers) -> Floats:
    """By context: the pulses of each spot, and the arrivals in each zone."""
    counts, spot = np.zeros((2, len(track.diary.labels), len(zones))), track.pulses.sensor
    context = track.diary.context_at(
        np.minimum(track.pulses.on + 60, (track.pulses.on + track.pulses.off) / 2)
    )
    np.add.at(counts[0], (context, spot), 1)
    np.add.at(counts[1], (context, zones[spot]), np.diff(zones[spot], prepend=-1) != 0)
    return counts


def tune_holds(household: FittedHousehold, tracks: list[ResidentTrack], step: float) -> None:
    """Match the usual length of each motion sensor's pulses, as far as walks make them."""
    real = MotionPulses.merged(each.track.pulses for each in household.residents)
    twin = MotionPulses.merged(each.pulses for each in tracks)
    for spot, sensor in enumerate(household.sensor_map.sensors):
        own = [each.take((each.sensor == spot) & each.ended) for each in (real, twin)]
        if sensor.name in household.holds and min(len(each.on) for each in own) >= _ENOUGH:
            lengths = [np.sort(each.off - each.on) for each in own]
            wanted, got = (each[: len(each) // 2].mean() for each in lengths)
            longest = float(lengths[0][: len(lengths[0]) // 10].mean())
            hold_s = household.holds[sensor.name] + step * (wanted - got) / 2
            household.holds[sensor.name] = max(min(float(hold_s), longest), 0.1)
