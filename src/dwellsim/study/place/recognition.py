"""Estimates how much movement some fields of view see, and how well they tell activities apart."""

from collections.abc import Sequence

import numpy as np

from dwellsim.compiled import compiled
from dwellsim.study.arrays import Floats, Integers


class RecognitionEstimate:
    """The benefit of motion sensors.

    Their fields of view cut the floor into cells. Each cell that is seen is taken to mean its
    commonest activity.
    """

    def __init__(
        self, fields: Sequence[Integers], staying: Sequence[Integers], seen: Floats, told: Floats
    ) -> None:
        """A field lists tiles by their index in `seen` and `told`.

        `seen` has the worth of seeing each tile, and `told` that of naming each activity there.
        """
        self.fields, self.seen, self.told = fields, seen, told
        self.tiles = np.concatenate(fields)
        self.starts = np.cumsum([0, *map(len, fields)])
        self.given = _cut(np.zeros(len(seen), np.int64), staying)

    def value(self, chosen: Sequence[int]) -> float:
        cell, totals = self._cells(chosen)
        return float(self.seen[cell > 0].sum() + totals[1:].max(axis=1).sum())

    def gains(self, chosen: Sequence[int]) -> Floats:
        return _gains(self.tiles, self.starts, *self._cells(chosen), self.seen, self.told)

    def _cells(self, chosen: Sequence[int]) -> tuple[Integers, Floats]:
        cell = _cut(self.given, [self.fields[number] for number in chosen])
        totals = [np.bincount(cell, activity, 1) for activity in self.told.T]
        return cell, np.column_stack(totals)


def _cut(cell: Integers, fields: Sequence[Integers]) -> Integers:
    """Split the cells by these fields of view. Cell 0 remains the one that nothing sees."""
    cell, count = cell.copy(), cell.max(initial=0) + 1
    for field in fields:
        parts, part = np.unique(cell[field], return_inverse=True)
        cell[field], count = count + part, count + len(parts)
    return cell


@compiled
def _gains(
    tiles: Integers, starts: Integers, cell: Integers, totals: Floats, seen: Floats, told: Floats
) -> Floats:
    gains, inside = np.zeros(len(starts) - 1), np.zeros(totals.shape)
    touched = np.zeros(len(totals), np.bool_)
    for candidate in range(len(gains)):
        field = tiles[starts[candidate] : starts[candidate + 1]]
        for tile in field:
            touched[cell[tile]] = True
            gains[candidate] += seen[tile] if cell[tile] == 0 else 0.0
            for activity in range(told.shape[1]):
                inside[cell[tile], activity] += told[tile, activity]
        for tile in field:
            own = cell[tile]
            if touched[own]:
                touched[own] = False
                within = without = before = 0.0
                for activity in range(told.shape[1]):
                    within = max(within, inside[own, activity])
                    without = max(without, totals[own, activity] - inside[own, activity])
                    before = max(before, totals[own, activity])
                    inside[own, activity] = 0.0
                gains[candidate] += within + (without - before if own else 0.0)
    return gains
