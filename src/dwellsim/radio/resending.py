"""Keeps the readings of stations that resend, so that they arrive in their order."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

import numpy as np

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import HOUR
from dwellsim.messages.radio import ARRIVED
from dwellsim.messages.records import Records
from dwellsim.radio.checks import Radio

_GIVES_UP = HOUR


class Resender:
    """The queues of the stations that resend.

    A station sends its oldest reading until that arrives or is too old, and then the next.
    """

    def __init__(self, radios: Sequence[Radio]) -> None:
        self.gaps = np.array([radio.spec.resend or 0 for radio in radios])
        #: Each reading is an array of one entry.
        self.queues: defaultdict[int, deque[Records]] = defaultdict(deque)
        self.free_from = [0] * len(radios)
        #: (time, station) for each whose oldest is not under way.
        self.due: list[tuple[int, int]] = []

    def next_time(self) -> int:
        return self.due[0][0] if self.due else FOREVER

    def hold(self, entries: Records) -> Records:
        """Queue the entries of stations that resend, and return the others."""
        own = self.gaps[entries["station"]] > 0
        if not np.count_nonzero(own):
            return entries
        for row in np.flatnonzero(own).tolist():
            time, station = entries[["time", "station"]].item(row)
            if not self.queues[station]:
                heappush(self.due, (max(time, self.free_from[station]), station))
            self.queues[station].append(entries[row : row + 1].copy())
        return entries.compress(~own)

    def release(self, until: int) -> Iterator[Records]:
        while self.next_time() < until:
            time, station = heappop(self.due)
            entry = self.queues[station][0].copy()
            entry["time"] = time
            yield entry

    def final(self, settled: Records) -> Records:
        """The settled entries, without the readings that will be sent again."""
        if not self.queues:
            return settled
        final = np.ones(len(settled), np.bool_)
        for row in np.flatnonzero((self.gaps[settled["station"]] > 0) & (settled["item"] >= 0)):
            station, outcome, ended = settled[["station", "outcome", "received"]].item(row)
            queue, again = self.queues[station], ended + int(self.gaps[station])
            if outcome != ARRIVED and again <= queue[0]["time"][0] + _GIVES_UP:
                final[row] = False
                heappush(self.due, (again, station))
            else:
                queue.popleft()
                self.free_from[station] = ended
                if queue:
                    heappush(self.due, (ended, station))
                else:
                    del self.queues[station]
        return settled.compress(final)
