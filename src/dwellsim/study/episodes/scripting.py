"""Writes people's tracks as AIL that reads like a diary."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import compress, groupby
from typing import NamedTuple

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import SECOND
from dwellsim.study.episodes.ticks import MarkedEpisode
from dwellsim.study.episodes.viterbi import SpotTrack
from dwellsim.study.episodes.walks import TICK, SpotWalk, walk_between
from dwellsim.study.evidence.spots import Spots
from dwellsim.study.script_writer import ScriptWriter, ail_name, block

_HEAD = """\
// Times are in seconds. A place is named after the sensors that see it, or else its room.
macro(potter, length) { fidget(length, 0, 0.25); } // keeps moving, on the spot
macro(pause, length) { lie_still(length); }
"""
_WIDTH = 64
_SHORTEST_S = 0.05
#: Two walks become one if that passes the same sensors, and is no more than this much quicker.
_SHORTCUT_S = 0.15


class _Act(NamedTuple):
    #: The command, or None for a walk.
    name: str | None
    until: float
    walk: SpotWalk | None = None


class _MacroCall(NamedTuple):
    text: str
    at: float
    activity: str | None
    #: Where it ends.
    spot: int


def script(
    title: str,
    spots: Spots,
    tracks: Mapping[str, SpotTrack],
    labels: Mapping[str, Sequence[MarkedEpisode]],
    start: datetime,
    seconds: float,
) -> str:
    writer = ScriptWriter()
    writer.lines += [f"// {title}", _HEAD]
    places = _Places(spots, writer)
    for name, track in tracks.items():
        calls = _calls(_acts(track, spots, seconds), track.start, labels[name], places)
        body = _body(list(calls), places, Calendar(start))
        writer.lines += [block(f"agent({ail_name(name)})", body), ""]
    for spot, name in sorted(places.names.items(), key=lambda item: item[1]):
        floor, column, row = spots.plan.frame.address(int(spots.tiles[spot]))
        writer.define(name, [f"goto({column}, {row}, {floor});"])
    return writer.text()


class _Places:
    """Names a macro for each spot that is walked to."""

    def __init__(self, spots: Spots, writer: ScriptWriter) -> None:
        self.spots, self.writer, self.names = spots, writer, dict[int, str]()

    def room(self, spot: int) -> str:
        return self.spots.plan.layout.room_name(self.spots.tiles[spot]) or ""

    def macro(self, spot: int) -> str:
        if spot not in self.names:
            seen_by = [s.name for s in compress(self.spots.sensors, self.spots.watched[:, spot])]
            words = "_".join(seen_by or [self.room(spot) or "corner"])
            self.names[spot] = self.writer.name(f"to_{words}")
        return self.names[spot]


def _acts(track: SpotTrack, spots: Spots, seconds: float) -> list[_Act]:
    acts = [_Act("pause", 0)]
    for tick, walk in track.walks:
        if tick * TICK > acts[-1].until:
            acts.append(_Act("pause", tick * TICK))
        until, last = (tick + len(walk.seen)) * TICK, acts[-1]
        if walk.start == walk.goal:
            acts[len(acts) - (last.name == "potter") :] = [_Act("potter", until)]
        elif last.walk and (joined := _joined(last.walk, walk, spots)):
            acts[-1] = _Act(None, until, joined)
        else:
            acts.append(_Act(None, until, walk))
    return [*acts, _Act("pause", seconds)]


def _joined(first: SpotWalk, second: SpotWalk, spots: Spots) -> SpotWalk | None:
    direct = walk_between(spots, first.start, second.goal) if first.start != second.goal else None
    if direct is None or direct.seconds < first.seconds + second.seconds - _SHORTCUT_S:
        return None
    same = (direct.seen.any(0) == first.seen.any(0) | second.seen.any(0)).all()
    return direct if same else None


def _calls(
    acts: list[_Act], spot: int, labels: Sequence[MarkedEpisode], places: _Places
) -> Iterator[_MacroCall]:
    """The acts as calls. A walk has a fixed length, so the next wait absorbs any difference."""
    latest = sum(act.walk.seconds for act in acts if act.walk) + _SHORTEST_S
    latest += max((act.until for act in acts), default=0) + 1
    labels = [each for each in labels if each.end > 0 and each.start * TICK <= latest]
    edges, now = sorted(edge * TICK for each in labels for edge in each[1:3]), 0.0

    def doing() -> str | None:
        tick = (now + _SHORTEST_S) / TICK
        return next((e.activity for e in reversed(labels) if e.start <= tick < e.end), None)

    for act in acts:
        if act.walk:
            if (early := round(act.until - act.walk.seconds - now, 1)) >= TICK:
                yield _MacroCall(f"pause({early:g});", now, doing(), spot)
                now += early
            spot = act.walk.goal
            yield _MacroCall(f"{places.macro(spot)}();", now, doing(), spot)
            now += act.walk.seconds
            continue
        for until in (*(edge for edge in edges if now < edge < act.until), act.until):
            if (length := round(until - now, 1)) >= _SHORTEST_S:
                yield _MacroCall(f"{act.name}({length:g});", now, doing(), spot)
                now += length


def _body(calls: list[_MacroCall], places: _Places, calendar: Calendar) -> Iterator[str]:
    for activity, part in groupby(calls, lambda call: call.activity):
        lines = _lines(list(part), places, calendar)
        yield from [block(f"activity({ail_name(activity)})", lines)] if activity else lines


def _lines(calls: list[_MacroCall], places: _Places, calendar: Calendar) -> Iterator[str]:
    """Lines of calls. Each stays in one room, and a comment gives its time and the room."""
    for room, part in groupby(calls, lambda call: places.room(call.spot)):
        lines: list[tuple[float, str]] = []
        for call in part:
            if lines and len(lines[-1][1]) + len(call.text) < _WIDTH:
                lines[-1] = lines[-1][0], f"{lines[-1][1]} {call.text}"
            else:
                lines.append((call.at, call.text))
        for at, text in lines:
            yield f"{text:{_WIDTH}} // {calendar.local(round(at * SECOND)):%X} {room}".rstrip()
