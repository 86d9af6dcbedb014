"""Fits how a resident spends the time of each activity: visits to zones, and stops within them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from dwellsim.core.categories import UNLABELLED
from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.learn.bands import HOURS, by_hour
from dwellsim.study.learn.diaries import FREE
from dwellsim.study.learn.lengths import FittedLength
from dwellsim.study.learn.stays import OUT, ResidentTrack, Stays
from dwellsim.study.learn.turns import FittedVisits, VisitTurns, turn_visits
from dwellsim.study.learn.uses import ObjectUse

_SHORTEST_VISIT_S = 6.0
#: A long stay in free time is several such visits, so that the time of day can have its say.
_LONGEST_VISIT_S, _LONGEST_USE_S = 1500.0, 600.0
#: The most by which the logarithm of each length may scatter.
_PART_SPREAD, _VISIT_SPREAD, _STAY_SPREAD, _PAUSE_SPREAD = 0.6, 1.0, 1.6, 1.8
#: A stop or visit with less than this share of both the time and the moves is left out.
_RARE_STOP, _RARE_IN_ACTIVITY, _RARE_IN_FREE_TIME = 0.005, 0.04, 0.002
_MOSTLY, _SOME = 0.7, 0.15
#: A pulse shows that someone is in for so long, and a light may go on so long before it.
_SEEN_S, _REACH_S = 120, 10


@dataclass
class Stop:
    """A spot at which someone stays during a visit to its zone."""

    spot: int
    #: How often it is chosen, relative to the other stops of its visit.
    weight: float
    stay: FittedLength
    #: The time between small movements.
    pause: FittedLength


@dataclass(eq=False)
class ZoneVisit:
    """A way to spend a while: at the stops of a zone, in turns, using an object, or else out."""

    length: FittedLength
    #: How much time goes to it, in each hour of the day.
    seconds: Floats
    calm: bool = False
    zone: int = OUT
    stops: list[Stop] = field(default_factory=list)
    use: ObjectUse | None = None
    turns: VisitTurns | None = None
    #: The chance that they switch on the room's light, if the log has that light.
    lit: float | None = None

    @property
    def is_out(self) -> bool:
        return not (self.stops or self.use or self.turns)


@dataclass
class ActivityPattern:
    """How a resident spends the time of one activity, or their free time."""

    visits: list[ZoneVisit]
    #: What is on or open from start to end.
    throughout: list[ObjectUse] = field(default_factory=list)
    #: For each part of the home, such as a floor, how long they are up and about there at a time.
    parts: dict[int, FittedLength] = field(default_factory=dict)


def fit_patterns(
    track: ResidentTrack,
    zones: Integers,
    uses: list[ObjectUse],
    hold_s: float,
    lights: Mapping[int, Floats],
) -> list[ActivityPattern]:
    """A pattern for each context of the resident's diary.

    `lights` has, for each spot whose room's light is in the log, the times that it went on.
    """
    stays, patterns, in_turns = track.stays(), [], not track.sensor_map.is_dense
    by_turns = turn_visits(track, zones) if in_turns else []
    for context, seconds in enumerate(track.diary.seconds()):
        if in_turns:
            found = [_in_turns(each, lights) for each in by_turns if each.context == context]
        else:
            found = _zone_visits(track, stays.take(stays.context == context), zones, hold_s)
        patterns.append(pattern := ActivityPattern(found))
        if context == FREE and not in_turns:
            pattern.parts = _parts(stays.take(stays.context == FREE), track.sensor_map.parts)
        if context != FREE and _is_an_outing(track, context, found):
            pattern.visits = [ZoneVisit(FittedLength(seconds, 0), np.zeros(HOURS))]
            continue
        if track.diary.labels[context] != UNLABELLED and not in_turns:
            fidgets = (track.context == context) & track.calm & ~track.arrives
            pattern.visits = _supported(pattern.visits, zones[track.pulses.sensor[fidgets]])
        # An episode's end cuts its last visit short, so the twin chooses about half a visit more
        # in each than the log shows. Uses are made that much rarer, to keep their number.
        visits = sum(visit.seconds.sum() / visit.length.mean for visit in pattern.visits)
        episodes = np.count_nonzero(track.diary.contexts == context) * (context != FREE)
        for use in uses:
            own = track.diary.context_at(use.start + 0.5) == context
            lengths = (use.end - use.start)[own]
            if context != FREE and lengths.sum() > _MOSTLY * seconds:
                pattern.throughout.append(use)
            elif own.any() and pattern.visits:
                lengths = use.attended()[own]
                lengths = np.clip(lengths, 1, _LONGEST_USE_S)
                spent = by_hour(use.start[own], use.start[own] + lengths)
                spent = spent * visits / (visits + episodes / 2)
                pattern.visits.append(ZoneVisit(FittedLength.of(lengths, 0.6), spent, use=use))
    return patterns


def _is_an_outing(track: ResidentTrack, context: int, visits: list[ZoneVisit]) -> bool:
    """Whether they were mostly out; or the label says so, and they were mostly not seen."""
    diary, seconds = track.diary, track.diary.seconds()[context]
    if diary.category(context) == "out" and track.sensor_map.exits:
        seen = np.unique(track.pulses.on[track.context == context] // _SEEN_S)
        return bool(len(seen) * _SEEN_S < _MOSTLY * seconds and seconds > _SEEN_S)
    return bool(sum(visit.seconds.sum() for visit in visits if visit.is_out) > _MOSTLY * seconds)


def _in_turns(visits: FittedVisits, lights: Mapping[int, Floats]) -> ZoneVisit:
    length = FittedLength.of(visits.end - visits.start, _VISIT_SPREAD)
    visit = ZoneVisit(length, visits.hourly(), visits.calm, visits.zone, turns=visits.turns)
    if (times := lights.get(visits.zone)) is not None:
        first, last = (
            np.searchsorted(times, edge) for edge in (visits.start - _REACH_S, visits.end)
        )
        visit.lit = float((last > first).mean())
    return visit


def _zone_visits(
    track: ResidentTrack, stays: Stays, zones: Integers, hold_s: float
) -> list[ZoneVisit]:
    if not len(stays.start):
        return []
    lengths, kind = stays.end - stays.start, 2 * np.append(zones, OUT)[stays.spot] + stays.calm
    number = _visit_numbers(stays, kind)
    lasting = np.bincount(number, lengths)[number]
    kept = lasting >= min(_SHORTEST_VISIT_S, lasting.max())
    stays, kind, lengths = stays.take(kept), kind[kept], lengths[kept]
    number = _visit_numbers(stays, kind)
    rare = _RARE_IN_FREE_TIME if stays.context[0] == FREE else _RARE_IN_ACTIVITY
    visits = []
    for each in np.unique(kind).tolist():
        own = stays.take(kind == each)
        if (own.end - own.start).sum() < rare * lengths.sum() and len(own.end) < rare * len(kind):
            continue
        firsts = np.flatnonzero(np.diff(number[kind == each], prepend=-1))
        starts, ends = own.start[firsts], np.maximum.reduceat(own.end, firsts)
        length = FittedLength.of(ends - starts, _VISIT_SPREAD)
        if length.mean > _LONGEST_VISIT_S and stays.context[0] == FREE:
            length = FittedLength(_LONGEST_VISIT_S, _VISIT_SPREAD / 2)
        zone, calm = divmod(each, 2)
        stops = [] if zone == OUT else _stops(track, own, hold_s)
        visits.append(ZoneVisit(length, by_hour(starts, ends), bool(calm), zone, stops))
    return sorted(visits, key=lambda visit: -visit.seconds.sum())


def _supported(visits: list[ZoneVisit], fidgeted_in: Integers) -> list[ZoneVisit]:
    """The visits, without calm ones for which silence is the only evidence.

    `fidgeted_in` has the zone of each calm movement. When two people are under one sensor, one of
    them wrongly seems to have stayed behind, or to have gone out.
    """
    busy = [
        h for h in visits if h.stops and (fidgeted_in == h.zone).sum() >= _SOME * len(fidgeted_in)
    ]
    return [visit for visit in visits if not visit.calm or visit in busy] or visits


def _parts(stays: Stays, part_of: Integers) -> dict[int, FittedLength]:
    stays = stays.take(~stays.calm)
    part = part_of[stays.spot]
    if len(np.unique(part)) < 2:
        return {}
    firsts = np.flatnonzero(np.diff(part, prepend=part[0] - 1))
    lengths = np.add.reduceat(stays.end - stays.start, firsts)
    return {
        each: FittedLength.of(lengths[part[firsts] == each], _PART_SPREAD)
        for each in np.unique(part).tolist()
    }


def _visit_numbers(stays: Stays, kind: Integers) -> Integers:
    """Number the visits: runs of stays of one kind, with no break of over a minute."""
    breaks = (np.diff(kind) != 0) | (stays.start[1:] - stays.end[:-1] > 60)
    return np.concatenate([[0], breaks.cumsum()])


def _stops(track: ResidentTrack, stays: Stays, hold_s: float) -> list[Stop]:
    on, sensor = track.pulses.on, track.pulses.sensor
    within = np.searchsorted(stays.start, on) - 1
    repeats = ~track.arrives & (within >= 0) & (on <= stays.end[within])
    pauses, paused_at = track.silence[repeats] + hold_s, sensor[repeats]
    lengths, stops = stays.end - stays.start, []
    for spot in np.unique(stays.spot).tolist():
        own, its_pauses = lengths[stays.spot == spot], pauses[paused_at == spot]
        if len(own) >= _RARE_STOP * len(lengths) or own.sum() >= _RARE_STOP * lengths.sum():
            pause = FittedLength.of(its_pauses if len(its_pauses) else own + 10, _PAUSE_SPREAD)
            stops.append(Stop(spot, len(own), FittedLength.of(own, _STAY_SPREAD), pause))
    return sorted(stops, key=lambda stop: -stop.weight)
