"""Puts rooms side by side, so that each has a door where the log shows people to go in."""

import math
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.learn.layout.arranging import (
    RoomArrangements,
    arrangements,
    shortest,
    walk_cost,
    wanted_distances,
)
from dwellsim.study.learn.layout.rooms import FEWEST_WALKS, RoomTree

_SIDES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
_BEAM, _OFFERS, _DOORS_TRIED, _JUDGED = 60, 12, 30, 10
#: With more cells the beam is narrower, so that the search takes about as long.
_MANY_CELLS = 60
#: In shares of all links: what each cell of the home's width and depth costs.
_SPRAWL = 0.0007
#: What a link to a third room costs if its cells do not touch, so that there can be no door.
_NO_DOOR = 5
#: Two more cells get a door if their link is this share of the links of one of them.
_OWN_DOOR = 0.15
#: By how much a further room must lower the error.
_EACH_ROOM = 0.003


class PlacedRooms(NamedTuple):
    """Where the cells and rooms of a home are, or those that have been placed so far."""

    cost: float
    #: The column and row of each cell. The last cell is the one outside the outer door.
    places: Integers
    #: For each room: its first column and row, and those just beyond it.
    boxes: Integers
    #: For each room but the first, the cells outside and inside its door; then any further doors.
    doors: list[tuple[int, int]]


def best_placed(trees: list[RoomTree], exit_cell: int) -> tuple[RoomTree, PlacedRooms]:
    """The division into rooms whose distances are most like those of the log, and its places."""
    offers = [(tree, placed) for tree in trees for placed in _placed(tree, exit_cell)]
    return min(offers, key=lambda offer: _error(*offer) + _EACH_ROOM * len(offer[0].names))


def _error(tree: RoomTree, placed: PlacedRooms) -> float:
    """The mean error of the walks between cells, through the doors."""
    places, same = placed.places[:-1], tree.room_of[:, None] == tree.room_of
    steps = np.where(same, np.hypot(*(places[:, None] - places).T), np.inf)
    for outer, inner in placed.doors:
        if inner < len(steps):
            steps[outer, inner] = steps[inner, outer] = 1
    steps = shortest(steps)
    wanted, weight = wanted_distances(tree.links, tree.links.sum(axis=0))
    shares = weight / max(weight.sum(), 1) + tree.links / max(tree.links.sum(), 1)
    return float((shares * np.abs(steps - wanted)).sum())


def _placed(tree: RoomTree, exit_cell: int) -> list[PlacedRooms]:
    """A beam search that adds one room at a time. The outdoors count as a room of one cell."""
    outdoors, links = len(tree.names), np.pad(tree.links, (0, 1))
    links[-1, exit_cell] = links[exit_cell, -1] = tree.links.max() + 1
    room_of, order = np.append(tree.room_of, outdoors), list(tree.order)
    hall = int(room_of[exit_cell])
    order.insert([room for room, _ in order].index(hall) + 1, (outdoors, hall))
    placed, beam = np.zeros(len(room_of), np.bool_), list[PlacedRooms]()
    distances = wanted_distances(links, np.append(tree.links.sum(axis=0), 0))
    for room, parent in order:
        own = room_of == room
        ways = arrangements(links[np.ix_(own, own)], links[np.ix_(own, ~own)].sum(axis=1))
        if beam:
            step = _RoomStep(room, own, placed, links, distances, ways)
            beam = step.best(beam, room_of == parent) or step.best(
                beam, placed & (room_of < outdoors)
            )
        else:
            places, boxes = np.zeros((len(own), 2), np.int64), np.zeros((outdoors + 1, 4), np.int64)
            empty = PlacedRooms(0, places, boxes, [])
            beam = [_added(empty, room, own, *way) for way in zip(*ways, strict=True)]
        placed = placed | own
        beam = [_with_way_out(each) for each in beam] if room == outdoors else beam
    return [_finished(each, room_of, links) for each in beam[:_JUDGED]]


def _with_way_out(found: PlacedRooms) -> PlacedRooms:
    """Keep the strip in front of the outer door free, so that it does not open onto a yard."""
    inside, outside = found.places[list(found.doors[-1])]
    far = outside + len(found.places) * (outside - inside)
    found.boxes[-1] = [*np.minimum(outside, far), *np.maximum(outside, far) + 1]
    return found


def _finished(found: PlacedRooms, room_of: Integers, links: Floats) -> PlacedRooms:
    corner = found.boxes[:-1, :2].min(axis=0)
    doors = found.doors + _further_doors(found, room_of, links)
    return PlacedRooms(found.cost, found.places - corner, found.boxes - np.tile(corner, 2), doors)


def _added(
    before: PlacedRooms,
    room: int,
    own: Flags,
    places: Integers,
    cost: float,
    *door: tuple[int, int],
) -> PlacedRooms:
    after = PlacedRooms(
        before.cost + cost, before.places.copy(), before.boxes.copy(), [*before.doors, *door]
    )
    after.places[own], after.boxes[room] = places, [*places.min(axis=0), *places.max(axis=0) + 1]
    return after


class _RoomStep(NamedTuple):
    """The adding of one room. `own` are its cells."""

    room: int
    own: Flags
    placed: Flags
    links: Floats
    distances: tuple[Floats, Floats]
    ways: RoomArrangements

    def best(self, beam: list[PlacedRooms], beside: Flags) -> list[PlacedRooms]:
        """The best ways to add it with a door to one of the cells `beside`. There may be none."""
        offers = [each for before in beam for each in self._offers(before, beside)]
        distinct = {round(each.cost, 6): each for each in offers}  # equal costs are mirror images
        width = math.ceil(_BEAM * min(_MANY_CELLS / len(self.own), 1) ** 3)
        return [distinct[cost] for cost in sorted(distinct)[:width]]

    def _offers(self, before: PlacedRooms, beside: Flags) -> list[PlacedRooms]:
        outer, inner, ways = np.flatnonzero(beside), np.flatnonzero(self.own), self.ways.places
        way, out, door, side = self._fitting(before, outer)
        walks = self.links[np.ix_(outer, inner)]
        to_door = walks.sum(axis=1) @ walk_cost(before.places[outer, None] - before.places[outer])
        from_door = walks.sum(axis=0) @ walk_cost(ways[:, :, None] - ways[:, None])
        cost = self.ways.costs[way] + 2 * (to_door[out] + from_door[way, door])
        some = cost.argsort(kind="stable")[: _DOORS_TRIED * _OFFERS]
        way, out, door, side, cost = (each[some] for each in (way, out, door, side, cost))
        places = ways[way] + (before.places[outer[out]] + _SIDES[side] - ways[way, door])[:, None]
        third = self.placed & ~beside
        far = walk_cost(places[:, :, None] - before.places[third])
        far = np.where(far == 1, 1, _NO_DOOR + far / 100)
        cost += (far * self.links[np.ix_(inner, third)]).sum(axis=(1, 2))
        cost += self._stretched(before, places) + self._walled_in(before, places)
        low, high = before.places[self.placed].min(axis=0), before.places[self.placed].max(axis=0)
        size = np.maximum(places.max(axis=1), high) - np.minimum(places.min(axis=1), low)
        cost += _SPRAWL * self.links.sum() * (np.hypot(*size.T) - np.hypot(*(high - low)))
        return [
            _added(before, self.room, self.own, places[n], cost[n], (outer[out[n]], inner[door[n]]))
            for n in cost.argsort(kind="stable")[:_OFFERS]
        ]

    def _stretched(self, before: PlacedRooms, places: Integers) -> Floats:
        """The cost of cells that are farther apart than the walk between them should be."""
        wanted, weight = (each[np.ix_(self.own, self.placed)] for each in self.distances)
        apart = np.abs(places[:, :, None] - before.places[self.placed])
        too_far = np.maximum(np.hypot(apart[..., 0], apart[..., 1]) - wanted, 0)
        cost: Floats = (weight * too_far**2).sum(axis=(1, 2))
        return cost

    def _walled_in(self, before: PlacedRooms, places: Integers) -> Floats:
        """The cost of cells that have no side left for a door to a room that is still to come."""
        there = self.placed | self.own
        to_come = self.links[:, ~there].sum(axis=1) * there
        every = np.repeat(before.places[None], len(places), axis=0)
        every[:, self.own] = places
        sides = every[:, to_come > 0, None] + _SIDES
        low, high = (each[:, None, None] for each in (places.min(axis=1), places.max(axis=1)))
        taken = ((sides >= low) & (sides <= high)).all(axis=-1) | _overlaps(
            before, sides, sides + 1
        )
        cost: Floats = _NO_DOOR * taken.all(axis=-1) @ to_come[to_come > 0]
        return cost

    def _fitting(self, before: PlacedRooms, outer: Integers) -> tuple[Integers, ...]:
        """Each arrangement, outer cell, inner cell and side at which it overlaps no other room."""
        ways = self.ways.places
        low = before.places[outer][:, None, None] + _SIDES - ways[:, None, :, None]
        high = low + ways.max(axis=1)[:, None, None, None] + 1
        return np.nonzero(~_overlaps(before, low, high))


def _overlaps(rooms: PlacedRooms, low: Integers, high: Integers) -> Flags:
    """For each box, given by its corners, whether it overlaps a room."""
    found = np.zeros(low.shape[:-1], np.bool_)
    for left, top, right, bottom in rooms.boxes[rooms.boxes[:, 2] > rooms.boxes[:, 0]]:
        across = (low[..., 0] < right) & (high[..., 0] > left)
        found |= across & (low[..., 1] < bottom) & (high[..., 1] > top)
    return found


def _further_doors(found: PlacedRooms, room_of: Integers, links: Floats) -> list[tuple[int, int]]:
    """Doors between neighbouring rooms that have none yet, where people often go across."""
    touch = np.abs(found.places[:, None] - found.places).sum(axis=2) == 1
    total = links.sum(axis=0)
    often = links >= np.maximum(_OWN_DOOR * np.minimum(total, total[:, None]), FEWEST_WALKS)
    joined, doors = {frozenset(room_of[list(door)]) for door in found.doors}, []
    for a, b in sorted(np.argwhere(touch & often).tolist(), key=lambda pair: -links[*pair]):
        if len(rooms := frozenset(room_of[[a, b]])) == 2 and rooms not in joined:
            joined.add(rooms)
            doors.append((a, b))
    return doors
