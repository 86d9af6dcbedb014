"""Picks the names of rooms from a drawing's texts, and parts an open space that has several."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, product
from typing import NamedTuple

import shapely
from shapely import LineString, Polygon, STRtree
from shapely.geometry.polygon import orient
from shapely.ops import split

from dwellsim.importers.dxf.sheet import Caption
from dwellsim.importers.dxf.words import layer_role, storey_named
from dwellsim.importers.plans.building_parts import DrawnWall
from dwellsim.importers.plans.shapes import dot_at, line_through, points_of, polygons_in
from dwellsim.importers.plans.vocabulary import has_word, kind_of_room

_SIZE = re.compile(
    r"\([^()]*\d[^()]*\)|[\d.,]+\s*[cm]?m\s*[x\u00d7](?=\s*\d)"
    r"|(\b\w{1,4}\s*[=:]\s*)?[\d.,]+\s*(m\s*\^?[2²]?|qm|mq|sq\.? ?(m|ft)|sf|ft[2²]|[cm]m)(?!\w)"
    r"|[\d.,'\"/ -]+[x\u00d7]\s*\d[\d.,'\"/ -]*|\d+'[\d\"/ -]*|\b\w{1,4}\s*=.*",
    re.I,
)
_NUMBER = re.compile(r"[A-Z]{0,2}[-. ]?\d{1,3}([-./]\d{1,3})?[a-z]?", re.I)
_NOT_NAMES = "up dn down auf ab brh uk ok okff ffl ref dw wh typ min max note notes scale"
_MORE_ROOMS = "room rm zimmer *raum salle sala *rum *kamer util clo wic toil master"
_MOST_WORDS = 4
_SMALLEST_PART = 20_000  # square centimetres
_MOST_PARTS = 12


class RoomName(NamedTuple):
    """A text that may be the name of the room that it stands in."""

    text: str
    at: complex
    layer: str
    height: float
    #: 3 for a known kind of room, 2 if it is lettered like one, 1 for other words, 0 for a number.
    rank: int


def room_names(captions: Sequence[Caption]) -> list[RoomName]:
    """The most likely first."""
    found = []
    for caption in _stacked([c._replace(text=text) for c in captions if (text := _name_in(c))]):
        text, count = caption.text, len(caption.text.split())
        known = kind_of_room(text) not in (None, "roof", "attic") or has_word(text, _MORE_ROOMS)
        if count <= _MOST_WORDS and (storey_named(text) is None or known):
            rank = 3 if known else 0 if _NUMBER.fullmatch(text) else 1
            found.append(RoomName(text, caption.middle, caption.layer, abs(caption.up), rank))
    styles = Counter((name.layer, round(name.height)) for name in found if name.rank == 3)
    usual = {style for style, count in styles.items() if count >= max(styles.values()) / 3}
    ranked = []
    for name in found:
        alike = (name.layer, round(name.height)) in usual
        rank = {3: 3 if alike else 2, 1: 2 if alike or not usual else 1, 0: 0}[name.rank]
        ranked.append(name._replace(rank=rank))
    return sorted(ranked, key=lambda name: (-name.rank, -round(name.height), name.at.real))


def _name_in(caption: Caption) -> str:
    """The text without sizes. It is empty if it is a remark, or the mark of a door or window."""
    if has_word(caption.layer, "door* window* glaz* dim*") and layer_role(caption.layer) != "walls":
        return ""
    lines = [
        " ".join(_SIZE.sub(" ", line).split()).strip(" ,;:-()") for line in caption.text.split("\n")
    ]
    worded = [line for line in lines if re.search(r"[^\W\d_]{2}|[^\W\x00-\u2fff]|\w\.\w\.", line)]
    text = " ".join(worded[:2]) or next(filter(_NUMBER.fullmatch, lines), "")
    return "" if len(worded) > 3 or has_word(text, _NOT_NAMES) or re.match(r"\d{4}", text) else text


def _stacked(captions: list[Caption]) -> Iterator[Caption]:
    """A name may be written as two texts, one under the other."""
    captions = sorted(captions, key=lambda caption: -(caption.middle / caption.up).real)
    tree, used = STRtree([dot_at(caption.middle) for caption in captions]), set()
    for number, caption in enumerate(captions):
        if number in used:
            continue
        for other in sorted(tree.query(tree.geometries[number], "dwithin", 3 * abs(caption.up))):
            below = captions[other]
            seen = (caption.middle - below.middle) / caption.up
            alike = below.layer == caption.layer and abs(below.up / caption.up - 1) < 0.05
            if alike and other not in used and 1 < seen.real < 2.4 and abs(seen.imag) < 2:
                used.add(other)
                caption = caption._replace(text=f"{caption.text} {below.text}")
                break
        yield caption


def is_outdoors(name: str) -> bool:
    return kind_of_room(name) == "balcony" or has_word(name, "porch garden garten jardin courtyard")


def named_parts(
    room: Polygon, names: Sequence[RoomName], walls: Sequence[DrawnWall], openings: STRtree
) -> Iterator[tuple[Polygon, RoomName | None]]:
    """The room with its best name, or its parts if it has the names of several kinds of room."""
    known = list({name.text: name for name in names if name.rank == 3}.values())
    if len(known) == 1:
        style = known[0].layer, known[0].height
        known += [name for name in names if name.rank == 2 and (name.layer, name.height) == style][
            :1
        ]
    parts = []
    if 1 < len(known) <= _MOST_PARTS and not room.interiors:
        straight_on = sorted([*_from_corners(room), *_along(room, walls)], key=lambda c: c.length)
        cuts = chain(straight_on, _halfway(room, known))
        parts = _parted(room, known, (c for c in cuts if not len(openings.query(c, "intersects"))))
    if not parts:
        yield room, next(iter(names), None)
    for part in parts:
        yield from named_parts(
            part, [name for name in names if part.contains(dot_at(name.at))], walls, openings
        )


def _parted(room: Polygon, names: list[RoomName], cuts: Iterable[LineString]) -> list[Polygon]:
    """The two parts that the first cut with names on both its sides gives, or none."""
    spots = shapely.multipoints([dot_at(name.at) for name in names])
    for cut in cuts:
        parts = polygons_in(split(room, cut))
        roomy = all(part.area >= _SMALLEST_PART and part.intersects(spots) for part in parts)
        if len(parts) == 2 and roomy and cut.distance(spots) > 30:
            return parts
    return []


def _from_corners(room: Polygon) -> Iterator[LineString]:
    """The lines that go straight on from each inner corner."""
    ring = points_of(orient(room).exterior.simplify(0))[:-1]
    for n, corner in enumerate(ring):
        ends = ring[n - 1], ring[(n + 1) % len(ring)]
        if ((ends[1] - corner) / (corner - ends[0])).imag < 0:
            for way in ((corner - e) / abs(corner - e) for e in ends if abs(corner - e) > 30):
                yield line_through(corner - way / 100, _wall_ahead(room, corner + 3 * way, way))


def _along(room: Polygon, walls: Sequence[DrawnWall]) -> Iterator[LineString]:
    """The lines across the room along each wall that stands in it."""
    inside = room.buffer(-10)
    for (start, end), *_ in walls:
        middle, way = (start + end) / 2, (end - start) / abs(end - start)
        if inside.contains(dot_at(middle)):
            yield line_through(_wall_ahead(room, middle, way), _wall_ahead(room, middle, -way))


def _halfway(room: Polygon, names: list[RoomName]) -> Iterator[LineString]:
    """The lines across the room, about halfway between two names of different kinds of room."""
    for share, (first, second) in product((0.5, 0.4, 0.6, 0.3, 0.7), combinations(names, 2)):
        kinds = {kind_of_room(name.text) for name in (first, second)}
        apart = second.at - first.at
        middle = first.at + share * apart
        if len(kinds - {None}) == 2 and abs(apart) > 150:
            way = 1j if abs(apart.real) > abs(apart.imag) else 1
            yield line_through(_wall_ahead(room, middle, way), _wall_ahead(room, middle, -way))


def _wall_ahead(room: Polygon, start: complex, way: complex) -> complex:
    """A point just beyond the room's outline."""
    hits = points_of(line_through(start, start + way * room.length) & room.exterior)
    return min(hits, key=lambda hit: abs(hit - start), default=start) + way / 100
