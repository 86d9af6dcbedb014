"""Fits a resident's time pulse by pulse, for a home with few motion sensors or none.

A turn is one act, such as a movement or the opening of a cupboard, and the pause after it. A visit
is a row of turns under one motion sensor, or at the objects of one room.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.learn.bands import HOURS, hour_of
from dwellsim.study.learn.diaries import FREE, UNWATCHED
from dwellsim.study.learn.lengths import FittedLength, mixture
from dwellsim.study.learn.stays import OUT, ResidentTrack

#: Stands for a zone while someone stays wherever they are, and sets off nothing.
STILL = -2
#: A pulse may belong to a walk if it is shorter than this, and this little out of the way.
_WALK_S, _DETOUR_M = 15, 1.5
#: An object is left open if it stays so this long after the resident is seen to do something else.
_LEFT_S = 60
_LONGEST_VISIT_S, _MOST_USES = 1800, 20
#: A visit is calm if its turns take longer than this on average.
_CALM_TURN_S = 40
_SHORTEST_STILL_S, _LONG_ABSENCES_S = 10, (3600, 4 * 3600)


@dataclass
class TurnAct:
    """One way to set off a sensor."""

    spot: int
    weight: float
    #: How long the sensor stays ON. None if the object is left open or on.
    length: FittedLength | None


@dataclass
class VisitTurns:
    """What someone does on one sort of visit."""

    acts: list[TurnAct]
    #: The time from the end of an act to the next, with the weight of each sort.
    pauses: list[tuple[int, FittedLength]]
    #: How many turns a visit has.
    count: FittedLength


class FittedVisits(NamedTuple):
    """The visits of one sort in one context."""

    context: int
    zone: int
    calm: bool
    start: Floats
    end: Floats
    #: None for outings.
    turns: VisitTurns | None

    def hourly(self) -> Floats:
        """Their time, by the hour of the day in which they begin."""
        seconds = np.maximum(self.end - self.start, 0.5).mean()
        return np.bincount(hour_of(self.start), minlength=HOURS).astype(np.float64) * float(seconds)


class _Turns(NamedTuple):
    """A resident's turns in order of time. One that is STILL or OUT has no act."""

    start: Floats
    act: Floats
    pause: Floats
    spot: Integers
    zone: Integers
    context: Integers
    left: Flags

    def take(self, which: Flags | Integers) -> "_Turns":
        return _Turns._make(column[which] for column in self)


def turn_visits(track: ResidentTrack, zones: Integers) -> list[FittedVisits]:
    if not len(track.pulses.on):
        return []
    turns = _turns(track, zones)
    number = _visit_numbers(turns, track.sensor_map.is_motion)
    first = np.flatnonzero(np.diff(number, prepend=-1))
    counts, seconds = np.bincount(number), np.bincount(number, turns.act + turns.pause)
    zone = turns.zone[first]
    calm = (seconds > _CALM_TURN_S * counts) | (zone < 0)
    # Long absences begin at other times of day than short ones do.
    long = np.searchsorted(_LONG_ABSENCES_S, seconds) * (zone < 0)
    keys = np.array([turns.context[first], zone, calm, long])
    sorts, sort_of = np.unique(keys, axis=1, return_inverse=True)
    found = []
    for sort, (context, where, is_calm, _) in enumerate(sorts.T.tolist()):
        own, start = sort_of.ravel() == sort, turns.start[first]
        fitted = None if where == OUT else _fitted(turns.take(own[number]), counts[own])
        ends = (start + seconds)[own]
        found.append(FittedVisits(context, where, bool(is_calm), start[own], ends, fitted))
    return found


def _fitted(turns: _Turns, counts: Integers) -> VisitTurns:
    acts = []
    for spot in np.unique(turns.spot[turns.spot >= 0]).tolist():
        own = turns.take(turns.spot == spot)
        if (~own.left).any():
            acts += [TurnAct(spot, *sort) for sort in mixture(own.act[~own.left])]
        if own.left.any():
            acts.append(TurnAct(spot, int(own.left.sum()), None))
    return VisitTurns(acts, mixture(turns.pause), FittedLength.of(counts.astype(float), 0.8))


def _turns(track: ResidentTrack, zones: Integers) -> _Turns:
    """Cut all of the resident's time into turns, without the pulses that their walks will make."""
    sensor_map, diary, (on, off, spot) = track.sensor_map, track.diary, track.pulses[:3]
    following = np.append(on[1:], diary.edges[-1])
    left = (off > following + _LEFT_S) & ~sensor_map.is_motion[spot] & ~sensor_map.is_mat[spot]
    done = np.where(left, on, np.minimum(off, following))
    back = track.outings()[1]
    goes = np.append(back[1:], False)
    walking_s = sensor_map.metres[spot, np.roll(spot, -1)]
    pause = np.maximum(following - done - walking_s, 0)
    # A pause that reaches into another activity goes on there as a turn of its own.
    edges = diary.edges[np.diff(diary.contexts, prepend=-2, append=-2) != 0]
    limit = np.append(edges, np.inf)[np.searchsorted(edges, (on + done) / 2, "right")]
    # After the last pulse of a motion sensor, they are out of its sight.
    gone = goes | (sensor_map.is_motion[spot] & (spot != np.roll(spot, -1)))
    pause = np.where(gone, 0, np.minimum(pause, np.maximum(limit - done, 0)))
    acts = _Turns(on, done - on, pause, spot, zones[spot], diary.context_at((on + done) / 2), left)
    at_the_door = (goes | back) & sensor_map.on_exit[spot]
    acts = acts.take(~(gone & _could_be_a_walk(track, done - on)) & ~at_the_door)

    begins = np.union1d(edges[:-1], done[gone])
    last = np.searchsorted(on, begins, "right") - 1
    start = np.maximum(begins, np.append(done, -np.inf)[last])
    following_edge = np.append(edges, np.inf)[np.searchsorted(edges, begins, "right")]
    end = np.minimum(np.append(on, edges[-1])[last + 1], following_edge)
    context = diary.context_at(begins)
    # A short silence at the door during a meal, say, is no outing.
    free = [FREE, *(n for n in range(len(diary.labels)) if diary.category(n) == "out")]
    may_go = np.isin(context, free) | (end - start > _LONGEST_VISIT_S)
    where = np.where(np.append(goes, False)[last] & may_go, OUT, STILL)
    none = np.zeros(len(start))
    others = _Turns(start, none, end - start, where, where, context, none > 0)
    others = others.take(others.pause >= _SHORTEST_STILL_S)
    turns = _Turns._make(np.concatenate(pair) for pair in zip(acts, others, strict=True))
    return _in_pieces(turns.take(turns.context != UNWATCHED))


def _in_pieces(turns: _Turns) -> _Turns:
    """In order, with each long pause of free time cut up, so that the time of day has its say."""
    cut = (turns.context == FREE) & (turns.zone != OUT)
    pieces = np.where(cut, turns.pause // _LONGEST_VISIT_S + 1, 1).astype(np.int64)
    turns = turns._replace(pause=turns.pause / pieces).take(np.repeat(np.arange(len(cut)), pieces))
    nth = np.arange(pieces.sum()) - np.repeat(pieces.cumsum() - pieces, pieces)
    turns = turns._replace(
        start=turns.start + nth * turns.pause + turns.act * (nth > 0),
        act=turns.act * (nth == 0),
        spot=np.where(nth, STILL, turns.spot),
        zone=np.where(nth, STILL, turns.zone),
    )
    return turns.take(turns.start.argsort(kind="stable"))


def _could_be_a_walk(track: ResidentTrack, seconds: Floats) -> Flags:
    """Which pulses may come from walking past a motion sensor, or setting out from under it."""
    sensor_map, spot = track.sensor_map, track.pulses.sensor
    metres, before, after = sensor_map.metres, np.roll(spot, 1), np.roll(spot, -1)
    detour_m = metres[before, spot] + metres[spot, after] - metres[before, after]
    walks: Flags = sensor_map.is_motion[spot] & (seconds < _WALK_S) & (detour_m < _DETOUR_M)
    return walks


def _visit_numbers(turns: _Turns, is_motion: Flags) -> Integers:
    """Number the visits. A long one is cut up, so that the time of day can have its say."""
    begins = (np.diff(turns.zone, prepend=OUT) != 0) | (np.diff(turns.context, prepend=-2) != 0)
    begins |= turns.zone < 0
    first = np.flatnonzero(begins)[begins.cumsum() - 1]
    begins |= np.diff((turns.start - turns.start[first]) // _LONGEST_VISIT_S, prepend=0) > 0
    # The end of an activity does not stop a row of uses, so that must be short.
    begins |= ((np.arange(len(first)) - first) % _MOST_USES == 0) & ~is_motion[turns.spot.clip(0)]
    return np.asarray(begins.cumsum() - 1)
