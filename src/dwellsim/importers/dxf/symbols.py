"""Makes doors, windows, stairs and furniture of the lines that show them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import shapely
from shapely import STRtree
from shapely.geometry.base import BaseGeometry

from dwellsim.importers.dxf.sheet import BlockUse, Stroke, segments_of
from dwellsim.importers.dxf.words import furniture_kind
from dwellsim.importers.plans.building_parts import Piece, Role
from dwellsim.importers.plans.gaps import DOORWAY, FACES_APART
from dwellsim.importers.plans.shapes import dot_at, joined, line_through, points_of, polygons_in

_NARROWEST = 35  # of a door or window
_DEEPEST = 70  # of a window with its sills
_LARGEST_PIECE = 400
_STEP = 40


def boxed(role: Role, strokes: Sequence[Stroke]) -> Piece:
    """The box round the strokes, with its width along their longest line or across it."""
    sides = segments_of(strokes)
    steps = sides[:, 1] - sides[:, 0]
    way = complex(steps[np.abs(steps).argmax()])
    way /= abs(way)
    seen = sides.ravel() / way
    low, high = complex(seen.real.min(), seen.imag.min()), complex(seen.real.max(), seen.imag.max())
    centre, size = (low + high) / 2 * way, high - low
    if size.imag > size.real:
        return Piece(role, "", centre, way * 1j, size.imag, max(size.real, 1))
    return Piece(role, "", centre, way, size.real, max(size.imag, 1))


def _groups(strokes: Sequence[Stroke], apart: float) -> list[list[Stroke]]:
    """The strokes that lie together, and those of one block."""
    blocks: dict[object, list[Stroke]] = defaultdict(list)
    for stroke in strokes:
        blocks[stroke.block].append(stroke)
    loose = blocks.pop(None, [])
    shapes = STRtree([stroke.shape() for stroke in loose])
    heaps = polygons_in(joined(shapely.buffer(shapes.geometries, apart / 2, quad_segs=1)))
    found = ([loose[n] for n in sorted(shapes.query(heap, "intersects"))] for heap in heaps)
    return [group for group in (*blocks.values(), *found) if group]


def openings_of(role: str, strokes: Sequence[Stroke], walls: STRtree) -> Iterator[Piece]:
    """The doors and windows that the strokes show. `role` is `openings` if they may be either."""
    for group in _groups(strokes, 16 if role == "doors" else 24):
        piece = boxed("door", group)
        if piece.width < _NARROWEST:
            continue
        if role == "windows" and piece.depth > _DEEPEST:
            yield from _panes(group)
        elif role == "windows" or (role == "openings" and _is_glazed(piece, group, walls)):
            yield piece._replace(role="window")
        else:
            yield _in_wall(piece, group, walls) if piece.depth > FACES_APART / 2 else piece


def _is_glazed(piece: Piece, strokes: list[Stroke], walls: STRtree) -> bool:
    """A window has lines from jamb to jamb. The leaves of a sliding door reach only part way."""
    sides = segments_of(strokes)
    spans = np.abs(((sides[:, 1] - sides[:, 0]) / piece.direction).real) / piece.width
    whole, part = (spans > 0.85).sum(), ((spans > 0.3) & (spans <= 0.85)).sum()
    ends = [dot_at(piece.point(way * piece.width / 2, 0)) for way in (-1, 1)]
    in_wall = all(len(walls.query(end, "dwithin", max(piece.depth, 15))) for end in ends)
    return bool(in_wall and piece.depth <= _DEEPEST and whole >= (3 if part else 2))


def _panes(strokes: list[Stroke]) -> Iterator[Piece]:
    """The straight parts of a window that goes round a corner."""
    found: list[Piece] = []
    for start, end in sorted(
        segments_of(strokes).tolist(), key=lambda ends: -abs(ends[1] - ends[0])
    ):
        width, centre = abs(end - start), (start + end) / 2
        if width > _DEEPEST and not any(p.outline().distance(dot_at(centre)) < 25 for p in found):
            found.append(Piece("window", "", centre, (end - start) / width, width, 10))
    yield from found


def _in_wall(door: Piece, strokes: list[Stroke], walls: STRtree) -> Piece:
    """A door that is drawn open is the side of its outline that goes from wall to wall."""

    def is_near(point: complex, distance: float) -> bool:
        return bool(len(walls.query(dot_at(point), "dwithin", distance)))

    hull = points_of(joined(stroke.shape() for stroke in strokes).convex_hull.simplify(2))
    sides = [
        (a, b)
        for a, b in pairwise(hull)
        if abs(b - a) > 0.55 * door.width and is_near(a, 12) and is_near(b, 12)
    ]
    if not sides:
        return door
    a, b = min(sides, key=lambda ends: (is_near(sum(ends) / 2, 15), abs(ends[1] - ends[0])))
    return Piece("door", "", (a + b) / 2, (b - a) / abs(b - a), abs(b - a), 4)


def glazing(
    walls: Sequence[Stroke], others: Sequence[Stroke], outline: BaseGeometry
) -> list[Piece]:
    """Windows that no layer or block names: lines side by side in the building's `outline`.

    Two lines on another layer are enough. On a layer of walls, two are the wall's own faces.
    """
    band = outline.buffer(FACES_APART + 10)
    shapely.prepare(band)
    sides = np.concatenate([segments_of(walls), segments_of(others)])
    weights = np.where(np.arange(len(sides)) < len(segments_of(walls)), 2, 3)
    lengths, middles = np.abs(sides[:, 1] - sides[:, 0]), sides.mean(axis=1)
    fit = (lengths > 45) & (lengths < 500) & shapely.contains_xy(band, middles.real, middles.imag)
    sides, weights, lengths, middles = sides[fit], weights[fit], lengths[fit], middles[fit]
    ways, free, found = (sides[:, 1] - sides[:, 0]) / lengths, np.ones(len(sides), bool), []
    for n in np.argsort(-weights, kind="stable"):
        seen = (middles - middles[n]) / ways[n]
        beside = free & (np.abs(seen.real) < 6) & (np.abs(seen.imag) < FACES_APART)
        beside &= (np.abs(lengths - lengths[n]) < 16) & (np.abs((ways / ways[n]).imag) < 0.05)
        _, apart = np.unique(seen.imag[beside].round(), return_index=True)
        if free[n] and weights[beside][apart].sum() >= 6:
            free &= ~beside
            centre, depth = complex(middles[beside].mean()), float(np.ptp(seen.imag[beside]))
            found.append(Piece("window", "", centre, complex(ways[n]), float(lengths[n]), depth))
    found = [p for p in found if outline.distance(line_through(p.point(0, -9), p.point(0, 9))) < 25]
    # Lines all the way round are the leaves of a cavity wall.
    return found if sum(piece.width for piece in found) < 0.55 * outline.length else []


def tick_marks(walls: Sequence[Stroke]) -> tuple[set[tuple[complex, complex]], list[Piece]]:
    """The short lines across walls of a single line, and the doorways that pairs of them mark."""
    sides = segments_of(walls).tolist()
    long = [(a, b) for a, b in sides if abs(b - a) > 2 * _NARROWEST]
    tree, ticks, marks = STRtree([line_through(*ends) for ends in long]), set(), defaultdict(list)
    for a, b in ((a, b) for a, b in sides if 4 < abs(b - a) < 25):
        for n in tree.query(line_through(a + (b - a) / 4, b - (b - a) / 4), "crosses"):
            start, end = long[n]
            along = ((a + b) / 2 - start) / (end - start) * abs(end - start)
            if abs(((b - a) / (end - start)).real * abs(end - start)) < 2:
                ticks.add((a, b))
                marks[start, (end - start) / abs(end - start)].append(along.real)
    doorways = [
        Piece("door", "", start + way * (low + high) / 2, way, high - low, 4, bare=True)
        for (start, way), places in marks.items()
        for ordered in [sorted(set(np.round(places).tolist()))]
        for low, high in zip(ordered[::2], ordered[1::2], strict=False)
        if 50 <= high - low <= DOORWAY
    ]
    return ticks, doorways


def stairs_of(strokes: Sequence[Stroke]) -> list[Piece]:
    """Each staircase, by its middle and its width. A drawing does not say where it starts."""
    boxes = (boxed("stairs", group) for group in _groups(strokes, _STEP))
    return [
        box._replace(width=min(box.depth, 200))
        for box in boxes
        if box.depth >= 50 and box.width >= 120
    ]


def furniture_of(strokes: Sequence[Stroke]) -> list[Piece]:
    """The blocks whose names say what they are."""
    blocks: dict[BlockUse, list[Stroke]] = defaultdict(list)
    for stroke in strokes:
        if stroke.block and furniture_kind(stroke.block.name):
            blocks[stroke.block].append(stroke)
    pieces = (
        boxed("furniture", group)._replace(name=kind, kind=kind, height=80)
        for block, group in blocks.items()
        if (kind := furniture_kind(block.name))
    )
    return [piece for piece in pieces if piece.depth >= 15 and piece.width <= _LARGEST_PIECE]
