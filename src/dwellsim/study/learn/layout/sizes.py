"""The usual sizes of rooms and furniture, which a log does not tell."""

from collections.abc import Sequence

import numpy as np

from dwellsim.study.arrays import Flags, Floats

#: The least floor of a room of each kind in square metres, as in an ordinary flat.
ROOM_M2 = {"living": 18, "bedroom": 12, "kitchen": 9, "dining": 9, "study": 6}
#: The longer and the shorter side in metres. Any other object stays as small as it is.
FURNITURE_M = {
    "bed": (2, 1.5),
    "sofa": (2, 0.75),
    "table": (1.25, 0.75),
    "desk": (1.25, 0.5),
    "wardrobe": (1.25, 0.5),
    "shower": (1, 0.75),
    "tv": (1, 0.5),
    "toilet": (0.75, 0.5),
}
_SIDES = np.diag([-1, -1, 1, 1])


def grown(
    boxes: Floats, kinds: Sequence[str | None], room: Floats, kept_free: Floats, tile_m: float
) -> Floats:
    """The boxes of one room's objects, each grown towards its usual size where there is space.

    A box is its left, top, right and bottom. They grow in turn, a tile at a time. Each leaves a
    way past itself, and stays out of the boxes that are `kept_free`.
    """
    boxes = boxes.copy()

    def fits(number: int, box: Floats, usual: tuple[float, float]) -> bool:
        size, others = box[2:] - box[:2], np.delete(boxes, number, axis=0)
        walls = (room - box) * _SIDES.diagonal()
        was_clear = ~_overlapping(boxes[number], kept_free)
        return bool(
            (np.sort(size)[::-1] <= usual).all()
            and walls.min() >= 0
            and np.maximum(walls[:2], walls[2:]).min() >= 2 * tile_m
            and not _overlapping(box + tile_m * _SIDES.diagonal(), others).any()
            and not _overlapping(box, kept_free)[was_clear].any()
        )

    spare = (room[2:] - room[:2]) / 100  # if all else is equal, along the longer wall
    growing = {n: FURNITURE_M[kind] for n, kind in enumerate(kinds) if kind in FURNITURE_M}
    while growing:
        for number, usual in list(growing.items()):
            offers = [box for box in boxes[number] + tile_m * _SIDES if fits(number, box, usual)]
            if offers:  # the longer side first, or it would end as a square
                boxes[number] = max(offers, key=lambda box: (box[2:] - box[:2] + spare).max())
            else:
                del growing[number]
    return boxes


def _overlapping(box: Floats, others: Floats) -> Flags:
    return np.asarray(((box[:2] < others[:, 2:]) & (box[2:] > others[:, :2])).all(axis=1))
