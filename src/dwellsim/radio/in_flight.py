"""Holds sensors' readings while they travel, so that each row can say when it was received."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.radio import ARRIVED, PROPERTY_BYTES, READING_BYTES
from dwellsim.messages.records import Records
from dwellsim.messages.rows import NEVER, Rows, taken
from dwellsim.radio.packet_recorder import ENTRY, PacketRecorder

_OPEN = NEVER + 1


class _HeldReadings(NamedTuple):
    rows: Rows
    #: For each row, its reading's item number.
    items: NDArray[np.int64]


class ReadingsInFlight:
    """The readings that are under way, each as one packet. Their item numbers count from 0."""

    def __init__(self, radio_of: Mapping[str, int]) -> None:
        self.radio_of = radio_of
        self.held: list[_HeldReadings] = []
        self.first = 0  # the item of received[0]
        self.received = np.empty(0, np.int64)

    def take(
        self, rows: Rows, packet_recorder: PacketRecorder
    ) -> tuple[Records, NDArray[np.int64]]:
        """The packets for these rows, and the row at which each reading starts."""
        columns: Any = rows.columns
        (sensor, names), seq = columns["sensor"], columns["seq"]
        starts = np.ones(len(seq) + 1, np.bool_)
        starts[1:-1] = (sensor[1:] != sensor[:-1]) | (seq[1:] != seq[:-1])
        edges, item = starts.nonzero()[0], self.first + len(self.received)
        first = edges[:-1]
        entries = np.zeros(len(first), ENTRY)
        entries["time"], entries["upward"] = columns["time"][first], True
        entries["station"] = np.array([self.radio_of.get(name, 0) for name in names])[sensor[first]]
        entries["label"] = np.array([packet_recorder.label(name) for name in names])[sensor[first]]
        entries["size"] = READING_BYTES + PROPERTY_BYTES * (edges[1:] - first)
        entries["item"] = np.arange(item, item + len(first))
        self.held.append(_HeldReadings(rows, starts[:-1].cumsum() + (item - 1)))
        self.received = np.concatenate([self.received, np.full(len(first), _OPEN)])
        return entries, first

    def settle(self, entries: Records) -> None:
        arrived = entries["outcome"] == ARRIVED
        self.received[entries["item"] - self.first] = np.where(arrived, entries["received"], NEVER)

    def close(self, now: int, all_of_them: bool) -> Iterator[Rows]:
        """The rows that have arrived or are lost."""
        waiting = (self.received == _OPEN) | (self.received > now)
        if all_of_them:
            self.received[waiting], waiting[:] = NEVER, False
        held, self.held = self.held, []
        for rows, items in held:
            waits = waiting[items - self.first]
            if waits.any():
                self.held.append(_HeldReadings(taken(rows, waits), items[waits]))
                rows, items = taken(rows, ~waits), items[~waits]
            if len(items):
                received = self.received[items - self.first]
                yield Rows("readings", rows.columns | {"received": received})
        count = int(waiting.argmax()) if waiting.any() else len(waiting)
        self.received, self.first = self.received[count:], self.first + count
