"""The walls and furniture of a plan, as the lines that weaken a signal."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from dwellsim.messages.radio import OBSTACLE
from dwellsim.messages.records import Records
from dwellsim.space import PlanSpec
from dwellsim.space.openings import WallArrays
from dwellsim.space.site import Site
from dwellsim.space.tiles import TOUCH_M

#: Drywall and brick are the light and heavy walls of COST 231. Glass, wood and concrete follow
#: 3GPP TR 38.901 at 2.4 GHz. Metal is an assumption.
MATERIAL_DB = {
    "glass": 2.5,
    "drywall": 3.4,
    "wood": 5.1,
    "brick": 6.9,
    "concrete": 14.6,
    "coated_glass": 23.7,
    "metal": 30.0,
}
#: What each further GHz adds, in dB. Glass, wood and concrete follow 3GPP TR 38.901. Drywall and
#: brick are the absorption of 25 mm of plasterboard and 20 cm of brick, by ITU-R P.2040.
_DB_PER_GHZ = {
    "glass": 0.2,
    "drywall": 0.18,
    "wood": 0.12,
    "brick": 0.21,
    "concrete": 4.0,
    "coated_glass": 0.3,
}
_GROWTH = {name: _DB_PER_GHZ.get(name, 0) / loss for name, loss in MATERIAL_DB.items()}
#: Of the kinds of object that are tall enough to be in the way. Assumptions.
FURNITURE_DB = {"wardrobe": 5.1, "cabinet": 5.1, "fridge": 15.0}

_Line = tuple[int, float, float, float, float, float, float]


def obstacles_in(spec: PlanSpec, site: Site) -> Records:
    if not spec.is_drawn():
        return np.empty(0, OBSTACLE)
    return np.array([*_walls(site), *_mapped_walls(site), *_furniture(spec, site)], OBSTACLE)


def openings_in(spec: PlanSpec, site: Site) -> dict[int, list[tuple[int, float]]]:
    """By the fixture of each door and window: its obstacles' numbers, and their loss when shut."""
    return _openings(site) if spec.is_drawn() else {}


def _openings(site: Site) -> dict[int, list[tuple[int, float]]]:
    """The obstacles of each door and window. In a wall with two faces, each takes half the loss."""
    walls, pieces = site.plan.layout.walls, defaultdict(list)
    for number, wall in enumerate(walls):
        if (fixture := site.plan.fixtures.numbers.get((wall.kind, str(wall.name)))) is not None:
            pieces[fixture].append(number)
    found = {}
    for fixture, numbers in pieces.items():
        faces = WallArrays.of([walls[number] for number in numbers])
        _, aside = faces.measure(*faces.start[0])
        loss = MATERIAL_DB[walls[numbers[0]].material] / (2 if abs(aside).max() > TOUCH_M else 1)
        found[fixture] = [(number, loss) for number in numbers]
    return found


def _walls(site: Site) -> Iterator[_Line]:
    """A door or window that starts open has no loss."""
    losses = {
        number: 0.0 if site.plan.fixtures[fixture].starts_on else loss
        for fixture, pieces in _openings(site).items()
        for number, loss in pieces
    }
    for number, wall in enumerate(site.plan.layout.walls):
        loss = MATERIAL_DB[wall.material] * site.plan.layout.share_of(wall)
        yield wall.floor, *wall.start, *wall.end, losses.get(number, loss), _GROWTH[wall.material]


def _mapped_walls(site: Site) -> Iterator[_Line]:
    """Wall tiles are brick, and each of their two faces takes half."""
    layout, frame = site.plan.layout, site.plan.frame
    floors = layout.is_floor.reshape(frame.floors, frame.rows, frame.columns)
    for floor in layout.mapped_floors:
        is_floor = np.pad(floors[floor - frame.lowest], 1)
        for upright in (False, True):
            faces = np.diff(is_floor.T if upright else is_floor, axis=0)
            lines, ends = np.nonzero(np.diff(faces, axis=1))
            for line, first, last in zip(lines[::2], ends[::2], ends[1::2], strict=True):
                corners = np.array([[first, line], [last, line]])[:, :: -1 if upright else 1]
                x0, y0, x1, y1 = (
                    (corners + np.array([frame.left, frame.top])) * frame.tile_m
                ).ravel()
                yield floor, x0, y0, x1, y1, MATERIAL_DB["brick"] / 2, _GROWTH["brick"]


def _furniture(spec: PlanSpec, site: Site) -> Iterator[_Line]:
    """A box round each piece of furniture. Each side takes half of its loss."""
    frame = site.plan.frame
    for fixture in site.plan.fixtures:
        if fixture.family == "object" and len(tiles := fixture.footprint.physical):
            given = spec.objects[fixture.name].loss
            if loss := FURNITURE_DB.get(fixture.kind or "", 0) if given is None else given:
                (x, y), half = frame.centre(tiles), frame.tile_m / 2
                left, right, top, bottom = (
                    x.min() - half,
                    x.max() + half,
                    y.min() - half,
                    y.max() + half,
                )
                corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
                for start, end in zip(corners, [*corners[1:], corners[0]], strict=True):
                    yield int(frame.address(tiles[0])[0]), *start, *end, loss / 2, 0.0
