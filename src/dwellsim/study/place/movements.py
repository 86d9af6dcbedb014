"""The movement in trial runs, and the worth of seeing it and of naming its activity."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dwellsim.messages.rows import NOTHING
from dwellsim.space import Layout, Tiles
from dwellsim.space.layout import NO_ROOM
from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.place.sampling import spread
from dwellsim.study.place.traces import Trace

ACTIVITIES, ROOMS = "activities", "rooms"
_MOST_LABELS = 64
_FULL_WEIGHT_S = 60  # a class with less movement counts for less, so that chance does not rule
_BLUR, _BLUR_TILES = 0.02, 5_000


class Labelling(NamedTuple):
    """What the sensors are to tell apart: ACTIVITIES, ROOMS, or nothing."""

    what: str | None
    names: list[str]


class Movements(NamedTuple):
    """People's steps and small movements, each with its label and its worth."""

    time: Integers
    tile: Tiles
    label: Integers
    #: The worth of seeing it, and of telling its label. Each adds up to 1. Walks and small
    #: movements have equal totals in `seen`, and all labels have equal totals in `told`.
    seen: Floats
    told: Floats
    walks: Flags


def labelling_of(traces: Sequence[Trace], layout: Layout) -> Labelling:
    for what in (ACTIVITIES, ROOMS):
        seconds: Counter[str] = Counter()
        for trace in traces:
            codes, names = _labels(trace, layout, what)
            sums = np.bincount(codes + 1, trace.moves["seconds"], len(names) + 1)[1:]
            seconds.update({name: s for name, s in zip(names, sums, strict=True) if s})
        if len(seconds) > 1:
            return Labelling(what, [name for name, _ in seconds.most_common(_MOST_LABELS)])
    return Labelling(None, [])


def movements_of(trace: Trace, layout: Layout, labelling: Labelling) -> Movements:
    codes, names = _labels(trace, layout, labelling.what)
    numbers = {name: number for number, name in enumerate(labelling.names)}
    label = np.array([*(numbers.get(name, NOTHING) for name in names), NOTHING])[codes]
    seconds = trace.moves["seconds"]
    of_label = np.bincount(label + 1, seconds)[label + 1]
    told = (label != NOTHING) * seconds / np.maximum(of_label, _FULL_WEIGHT_S)
    # By time alone, an evening of stirring on the sofa would outweigh every walk of the day.
    walks = trace.moves["walks"].astype(np.int64)
    seen = seconds / np.maximum(np.bincount(walks, seconds)[walks], _FULL_WEIGHT_S)
    seen, told = (weights / (weights.sum() or 1) for weights in (seen, told))
    return Movements(
        trace.moves["time"], trace.moves["tile"], label, seen, told, trace.moves["walks"]
    )


def blurred(layout: Layout, tiles: Tiles, worth: Floats) -> tuple[Tiles, Floats]:
    """More tiles, with a little of each room's `worth` spread over the room's whole floor.

    `worth` has a row for each tile. On other seeds, people also step where they have not so far.
    """
    wider = np.union1d(tiles, spread(layout, _BLUR_TILES))
    _, room, sizes = np.unique(layout.room_of[wider], return_inverse=True, return_counts=True)
    own, of_room = np.searchsorted(wider, tiles), np.zeros((len(sizes), worth.shape[1]))
    np.add.at(of_room, room[own], worth)
    found = (_BLUR * of_room / sizes[:, None])[room]
    found[own] += (1 - _BLUR) * worth
    return wider, found


def _labels(trace: Trace, layout: Layout, what: str | None) -> tuple[Integers, list[str]]:
    if what == ACTIVITIES:
        return trace.activities()
    room = layout.room_of[trace.moves["tile"]].astype(np.int64)
    return np.where(room == NO_ROOM, NOTHING, room), list(layout.rooms)
