"""What a network has to serve, as sets of bits, and how far some radios fall short of that."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.study.arrays import Floats, Integers

Bits = NDArray[np.uint64]
Flags = NDArray[np.bool_]

_WORD = 64
#: What a need counts for while it is unmet at all, beside the share of it that is unmet.
_UNMET = 0.5


class PointGroups:
    """Groups of points, such as the tiles of each room. A point is a bit, in words of 64."""

    def __init__(self, sizes: Integers) -> None:
        self.sizes, self.words = sizes, -(-sizes // _WORD)
        self.starts = np.cumsum(self.words) - self.words
        shift = _WORD * self.starts - (np.cumsum(sizes) - sizes)
        self._bits = np.arange(sizes.sum()) + np.repeat(shift, sizes)
        self.everything = self.packed(np.ones(sizes.sum(), np.bool_))

    def packed(self, flags: Flags) -> Bits:
        """The last axis of `flags` has the points of each group in turn."""
        padded = np.zeros((*flags.shape[:-1], _WORD * self.words.sum()), np.bool_)
        padded[..., self._bits] = flags
        return np.packbits(padded, axis=-1).view(np.uint64)

    def counts(self, bits: Bits) -> Integers:
        """How many of each group's bits are set, along the last axis."""
        return _counts(bits, self.starts)


class Shortfall(NamedTuple):
    """How far some radios are from meeting the needs. Row 1 is with the worst one failed."""

    #: For each group, how many more of its points have to be served.
    excess: Integers
    #: The points that are not served.
    unserved: Bits


class Needs:
    """Groups of points, of which all but `allowed` must be served by some of the possible radios.

    `serves` has a row of bits for each possible radio. `allowed` has a column for each group. If it
    has a second row, that must hold whichever one radio fails.
    """

    def __init__(self, groups: PointGroups, serves: Bits, allowed: Integers) -> None:
        self.groups, self.serves, self.allowed = groups, serves, allowed

    @property
    def depth(self) -> int:
        """How many radios a point needs: 1, or 2 to outlast a failure."""
        return len(self.allowed)

    def shortfall(self, radios: Integers) -> Shortfall:
        groups, rows = self.groups, self.serves[radios]
        once, twice = served(rows, 2)
        unserved = [groups.everything & ~once]
        if self.depth > 1:
            alone = np.vstack([rows & ~twice, np.zeros_like(once)])
            worst = np.repeat(groups.counts(alone).argmax(axis=0), groups.words)
            unserved.append(unserved[0] | alone[worst, np.arange(len(once))])
        bits = np.array(unserved)
        return Shortfall(np.maximum(groups.counts(bits) - self.allowed, 0), bits)

    def cost(self, excess: Integers, weights: Floats | float = 1.0) -> Any:
        """The weighted sum of how far each group, on the last axis, is from its need."""
        unmet = np.minimum(excess / self.groups.sizes, 1) + _UNMET * (excess > 0)
        return (unmet * weights).sum(-1)

    def gains(self, short: Shortfall, weights: Floats) -> Floats:
        """About how much each possible radio would lower the cost."""
        groups, gains = self.groups, np.zeros(len(self.serves))
        for excess, unserved in zip(*short, strict=True):
            if (unmet := excess > 0).any():
                columns, words = np.repeat(unmet, groups.words), groups.words[unmet]
                new = _counts(self.serves[:, columns] & unserved[columns], np.cumsum(words) - words)
                share = np.minimum(new, excess[unmet]) / groups.sizes[unmet]
                gains += (share + _UNMET * (new >= excess[unmet])) @ weights[unmet]
        return gains

    def costs_without(self, radios: Integers, short: Shortfall, weights: Floats) -> Floats:
        """About what the cost would be without each of these radios."""
        rows, counts = self.serves[radios], self.groups.counts
        masks = served(rows, self.depth + 1)[1:]
        excess = counts(short.unserved) - self.allowed
        total: Floats = np.sum(
            [
                self.cost(np.maximum(own + counts(rows & ~safe), 0), weights)
                for own, safe in zip(excess, masks, strict=True)
            ],
            axis=0,
        )
        return total


def served(rows: Bits, most: int) -> list[Bits]:
    """The bits that are set in at least 1, 2, … `most` of the rows."""
    found, within = [], rows
    for depth in range(1, most + 1):
        found.append(np.bitwise_or.reduce(within, axis=0))
        within = rows[depth:] & np.bitwise_or.accumulate(within, axis=0)[:-1]
    return found


def _counts(bits: Bits, starts: Integers) -> Integers:
    return np.add.reduceat(np.bitwise_count(bits), starts, axis=-1, dtype=np.int64)
