"""Arranges the cells of one room in a rectangle, so that linked cells lie side by side."""

import math
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Floats, Integers

_STARTS, _KEPT = 16, 10
#: In shares of the room's links: what an empty cell costs, and each cell of length over width.
_EMPTY, _OBLONG = 0.01, 0.005
#: What the errors in all distances cost, beside the lengths of the links.
_STRESS = 2.0
_STRONG = 0.4
_BIG_ROOM = 30  # beyond which the search is too slow to repeat


class RoomArrangements(NamedTuple):
    """Several good ways to arrange the cells of one room."""

    #: For each way and cell, its column and row. The least of each is 0.
    places: Integers
    costs: Floats


def walk_cost(steps: Floats | Integers) -> Floats:
    """The cost of a link between cells that are so many columns and rows apart.

    The log says that nobody is seen between them, so it rises faster than the distance.
    """
    cost: Floats = np.hypot(steps[..., 0], steps[..., 1]) ** 1.5
    return cost


def arrangements(links: Floats, outward: Floats) -> RoomArrangements:
    """The best few, each in all eight orientations. `outward` is each cell's links to other rooms.

    It is a quadratic assignment problem, solved by swapping pairs of cells from random starts.
    """
    count, total = len(links), links.sum() / 2 + outward.sum() + 1
    wanted, weight = wanted_distances(links, _STRESS * (links.sum(axis=0) + outward))
    # The square of each error, multiplied out, so that each term is a weight times a cost.
    terms = np.array([links, weight, -2 * weight * wanted, weight * wanted**2])
    random, found = np.random.default_rng(0), {}
    # Cells that nobody walks to only give a room its size, and should not make a corridor of it.
    is_padded = 2 * np.count_nonzero(links.sum(axis=0) + outward) <= count
    narrowest = math.isqrt(count) if is_padded or count > _BIG_ROOM else 1
    for width in range(narrowest, math.isqrt(count) + 2):
        size = np.array([width, math.ceil(count / width)])
        grid = np.argwhere(np.ones(size))
        apart, empty = np.hypot(*(grid[:, None] - grid).T), len(grid) - count
        inside = np.minimum(grid, size - 1 - grid).min(axis=1).astype(float)
        weights = np.pad(terms, ((0, 0), (0, empty), (0, empty)))
        costs = np.array([walk_cost(grid[:, None] - grid), apart**2, apart, apart > 0])
        placing = np.outer(np.pad(outward, (0, empty)), inside)
        for _ in range(min(_STARTS, count) if count <= _BIG_ROOM else 1):
            slots, cost = _improved(random.permutation(len(grid)), weights, costs, placing)
            places = grid[slots[:count]] - grid[slots[:count]].min(axis=0)
            used = places.max(axis=0) + 1
            cost += total * (_EMPTY * (used.prod() - count) + _OBLONG * np.ptp(used))
            found[round(cost, 6)] = places
    best = sorted(found)[:_KEPT]
    turned = [
        (mirrored := found[cost][:, ::order] * (across, down)) - mirrored.min(axis=0)
        for cost in best
        for order in (1, -1)
        for across in (1, -1)
        for down in (1, -1)
    ]
    places, first = np.unique(turned, axis=0, return_index=True)
    return RoomArrangements(places, np.repeat(best, 8)[first])


def shortest(steps: Floats) -> Floats:
    """The shortest way between any two cells, given the direct ones (Floyd and Warshall)."""
    steps = np.where(np.eye(len(steps)), 0, steps)
    for through in range(len(steps)):
        steps = np.minimum(steps, steps[:, [through]] + steps[through])
    return steps


def wanted_distances(links: Floats, busyness: Floats) -> tuple[Floats, Floats]:
    """How many cells apart any two seem to be, and the weight of an error in that, squared.

    A weak link is a diagonal one. Without this, people would cut corners that they cannot.
    """
    strongest = links.max(axis=0)
    strong = links >= _STRONG * np.minimum(strongest, strongest[:, None])
    steps = shortest(np.where(links > 0, np.where(strong, 1, math.sqrt(2)), np.inf))
    known = np.isfinite(steps) & (steps > 0)
    steps = np.where(known, steps, 1)
    return steps, known * np.minimum(busyness, busyness[:, None]) / steps**2


def _improved(
    slots: Integers, weights: Floats, costs: Floats, placing: Floats
) -> tuple[Integers, float]:
    """Swap the slots of the two cells that gain most by it, until no two do.

    Each term of the cost has `weights` for two cells, and `costs` for two slots. `placing` is the
    cost of a cell in a slot.
    """
    while True:
        between = costs[:, slots][:, :, slots]
        # What the first cell would cost in the slot of the second.
        there = (weights @ between).sum(axis=0) + placing[:, slots]
        now, pairs = there.diagonal(), (weights * between).sum(axis=0)
        change = there + there.T - now - now[:, None] + 2 * pairs
        a, b = np.unravel_index(change.argmin(), change.shape)
        if change[a, b] > -1e-6:
            return slots, float(now.sum() - pairs.sum() / 2)
        slots[a], slots[b] = slots[b], slots[a]
