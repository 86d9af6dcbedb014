"""Finds the walls that have two faces: the sides of rooms that are drawn a little apart."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dwellsim.space.openings import ASKEW, WallArrays
from dwellsim.space.spec import PlanSpec
from dwellsim.space.tiles import TOUCH_M, Numbers, contains
from dwellsim.space.walls import Wall

_SHORTEST_M = 0.02
_BEHIND_M = 0.02  # far enough into a room that a slanted side cannot leave the point out
_AT_ONCE = 200

#: For each face, the numbers of the rooms on the two sides of its wall, as in `rooms_beside`.
Faces = dict[Wall, tuple[int, ...]]


class _Facing(NamedTuple):
    """A stretch of a face, in metres along it, opposite which there is another face."""

    low: float
    high: float
    rooms: tuple[int, ...]


def split_faces(walls: list[Wall], spec: PlanSpec) -> tuple[list[Wall], Faces]:
    """The walls, split wherever the room beyond a face changes; and which of them are faces."""
    arrays, found = WallArrays.of(walls), defaultdict(list)
    for floor, (wall, low, high, gap) in _opposites(arrays, spec.thickest_wall):
        along = arrays.direction[wall]
        middle = arrays.start[wall] + along * ((low + high) / 2)[:, None]
        asides = [gap.clip(min=0) + _BEHIND_M, gap.clip(max=0) - _BEHIND_M]
        asides += [gap * share for share in (0.2, 0.5, 0.8)]
        points = middle + np.array(asides)[..., None] * (along[:, ::-1] * (-1, 1))
        left, right, *between = _rooms_at(spec, floor, points)
        for n in np.flatnonzero((left >= 0) & (right >= 0) & (np.max(between, axis=0) < 0)):
            sides = int(left[n]), int(right[n])
            found[int(wall[n])].append(_Facing(float(low[n]), float(high[n]), sides))
    pieces, faces = [], Faces()
    for number, whole in enumerate(walls):
        facings = sorted(found.get(number, ()))
        for piece, rooms in _pieces(whole, number, arrays, facings, spec.thickest_wall):
            pieces.append(piece)
            if rooms:
                faces[piece] = rooms
    return pieces, faces


def _rooms_at(spec: PlanSpec, floor: int, points: Numbers) -> Numbers:
    """The number of the room that holds each point, or -1."""
    found = np.full(points.shape[:-1], -1)
    for number, room in enumerate(spec.rooms.values()):
        if room.floor == floor and (corners := room.corners()):
            boxed = ((np.min(corners, 0) < points) & (points < np.max(corners, 0))).all(axis=-1)
            if room.polygon and boxed.any():
                boxed[boxed.copy()] = contains(corners, *points[boxed].T)
            found[boxed] = number
    return found


def _opposites(arrays: WallArrays, thickest_m: float) -> Iterator[tuple[int, tuple[Numbers, ...]]]:
    """In batches: a floor; and walls, a stretch of each that another runs beside, and how far."""
    for floor in np.unique(arrays.floor).tolist():
        numbers = np.flatnonzero(arrays.floor == floor)
        here = arrays.part(numbers)
        ends = here.start + here.direction * here.length[:, None]
        for first in range(0, len(numbers), _AT_ONCE):
            rows = slice(first, first + _AT_ONCE)
            (along0, aside0), (along1, aside1) = (
                here.measure(points[rows, :1], points[rows, 1:]) for points in (here.start, ends)
            )
            low = np.maximum(np.minimum(along0, along1), 0)
            high = np.minimum(np.maximum(along0, along1), here.length)
            run = along1 - along0
            slope = (aside1 - aside0) / np.where(abs(run) > TOUCH_M, run, TOUCH_M)
            gap = aside0 + slope * ((low + high) / 2 - along0)
            facing = (high - low > _SHORTEST_M) & (abs(slope) < ASKEW)
            facing &= (abs(gap) > 1e-3) & (abs(gap) <= thickest_m + TOUCH_M)
            if facing.any():
                yield floor, (numbers[facing.nonzero()[1]], low[facing], high[facing], gap[facing])


def _pieces(
    whole: Wall, number: int, arrays: WallArrays, facings: list[_Facing], thickest_m: float
) -> Iterator[tuple[Wall, tuple[int, ...]]]:
    """The end of a wall that abuts from the far side goes with the stretch next to it."""
    length = float(arrays.length[number])
    if not facings or whole.kind != "wall":
        yield whole, next((f.rooms for f in facings if f.low <= length / 2 <= f.high), ())
        return
    marks: list[tuple[float, tuple[int, ...]]] = []
    reached = 0.0
    for low, high, rooms in facings:
        if low - reached > thickest_m:
            marks += [(reached, ()), (low, rooms)]
        elif not marks or (marks[-1][1] != rooms and high > reached + _SHORTEST_M):
            marks.append((reached, rooms))
        reached = max(reached, high)
    marks += [(reached, ())] if length - reached > thickest_m else []
    for (low, rooms), (high, _) in pairwise([*marks, (length, ())]):
        start = arrays.point(number, low) if low else whole.start
        end = arrays.point(number, high) if high < length else whole.end
        yield whole._replace(start=start, end=end), rooms
