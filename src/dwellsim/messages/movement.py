"""The one message for movement, and the record that its receivers keep of it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled
from dwellsim.messages.records import joined

#: A straight move at constant speed, in metres and microseconds: one step, one flight of
#: stairs, or a small movement on the spot. The agent counts as on the first tile until half-way,
#: and stays where it ends.
SEGMENT = np.dtype(
    [
        ("start", np.int64),
        ("end", np.int64),
        ("from_x", np.float64),
        ("from_y", np.float64),
        ("to_x", np.float64),
        ("to_y", np.float64),
        ("agent", np.int32),
        ("from_floor", np.int16),
        ("to_floor", np.int16),
        ("turns", np.bool_),  # a move starts or changes direction at its start
        ("stops", np.bool_),  # a move ends at its end
    ],
    align=True,
)
Segments = NDArray[Any]
#: The floor of someone who is out of the building.
AWAY = -32768

_BACKLOG = 30_000  # segments; enough that a catch-up is worth its fixed cost


class Movement(NamedTuple):
    """Segments from now on, for any agents, in order of time for each.

    They replace those of the same agents that have not begun. One that has begun is always
    completed, so the next must not start before its end. A segment that takes no time puts an
    agent somewhere, or keeps it there.
    """

    segments: Segments


class Passage(NamedTuple):
    """A message that a resident takes a turn at a door or stairs, which is then lost to others."""

    #: The tiles from which it is entered.
    tiles: NDArray[np.int64]
    #: The length of the turn, in microseconds.
    headway: int


class TileEntries(NamedTuple):
    """Agents entering tiles, in order of time."""

    time: NDArray[np.int64]
    agent: NDArray[np.int64]
    tile: NDArray[np.int64]


class Itineraries:
    """The segments that have been announced and are not yet over."""

    def __init__(self, agents: int) -> None:
        self.agents = agents
        self.batches: list[Segments] = [np.empty(0, SEGMENT)]
        self.sent = [0]
        self.added = 0

    def add(self, now: int, movement: Movement) -> None:
        self.batches.append(segments := movement.segments)
        self.sent.append(now)
        self.added += len(segments)

    def piling_up(self) -> bool:
        """Whether the receiver should catch up, to keep its memory bounded."""
        return self.added > _BACKLOG and self.added > len(self.batches[0])

    def current(self) -> Segments:
        """All segments that still hold."""
        if len(self.batches) > 1:
            segments = joined(self.batches)
            sizes = np.array([len(batch) for batch in self.batches])
            kept = _not_replaced(segments, sizes, np.array(self.sent), self.agents)
            self._keep(segments if kept.all() else segments.compress(kept))
        return self.batches[0]

    def starting(self, since: int, until: int) -> Segments:
        """The segments that begin from `since` up to, but not including, `until`."""
        segments = self.current()
        return segments.compress((segments["start"] >= since) & (segments["start"] < until))

    def forget(self, before: int) -> None:
        segments = self.current()
        self._keep(segments.compress(segments["end"] >= before))  # faster than a mask on records

    def _keep(self, segments: Segments) -> None:
        self.batches, self.sent, self.added = [segments], [0], 0


@compiled
def _not_replaced(
    segments: Segments, sizes: NDArray[np.int64], sent: NDArray[np.int64], agents: int
) -> NDArray[np.bool_]:
    kept = np.empty(len(segments), np.bool_)
    replaced_from = np.full(agents, 2**62)
    stop = len(segments)
    for batch in range(len(sizes) - 1, -1, -1):
        first = stop - sizes[batch]
        for index in range(first, stop):
            segment = segments[index]
            cut = replaced_from[segment["agent"]]
            kept[index] = segment["start"] < cut or segment["end"] <= cut
        for index in range(first, stop):
            replaced_from[segments[index]["agent"]] = sent[batch]
        stop = first
    return kept
