"""Makes the table `queues` from each person's waits at doors and stairs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.units import HOUR, SECOND
from dwellsim.messages.records import Records, joined, record
from dwellsim.messages.rows import Rows, labels
from dwellsim.space import Plan

#: Someone stood in the queue of a bottleneck from `since` until their turn.
WAIT = record(int64="bottleneck since until")
_QUEUE = record(int64="bottleneck start end people most peak longest total")
#: A queue counts if someone stood in it for this long.
_SHORTEST_WAIT = 2 * SECOND
_MOST_QUEUES, _WAITS_HELD = 1_000, 20_000
#: Nobody is expected to tell of a wait that began longer ago than this.
_LONGEST_WAIT = 2 * HOUR


class QueueRecorder:
    """The recorder of the worst queues. A queue lasts for as long as anyone waits in it.

    The layers that move people tell it of each wait when that is over.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.waits: list[tuple[int, int, int]] = []
        self.worst = np.empty(0, _QUEUE)
        self.close_at = _WAITS_HELD

    def add(self, bottleneck: int, since: int, until: int) -> None:
        """`bottleneck` is a number of the plan's Bottlenecks."""
        self.waits.append((bottleneck, since, until))
        if len(self.waits) > self.close_at:
            self._close(np.array(self.waits, WAIT), until - _LONGEST_WAIT)
            self.close_at = _WAITS_HELD + 2 * len(self.waits)

    def totals(self, end: int) -> Iterator[Rows]:
        waits = np.array(self.waits, WAIT)
        waits["until"] = np.minimum(waits["until"], end)
        self._close(waits[waits["since"] < waits["until"]], end)
        if len(queues := self.worst):
            places = [self._place(number) for number in queues["bottleneck"].tolist()]
            names, kinds, tiles = zip(*places, strict=True)
            frame, where = self.plan.frame, np.array(tiles)
            columns: dict[str, Any] = {
                "place": labels(names),
                "kind": labels(kinds),
                "floor": frame.address(where)[0],
                **dict(zip("xy", frame.centre(where), strict=True)),
                **{f"{name}_time": queues[name] for name in ("start", "end", "peak")},
                "people": queues["people"],
                "most_people": queues["most"],
                "mean_wait_s": (queues["total"] / queues["people"] / SECOND).round(1),
                "longest_wait_s": (queues["longest"] / SECOND).round(1),
            }
            yield Rows("queues", columns)

    def _close(self, waits: Records, before: int) -> None:
        """Sum up the queues that were over by that time, and keep the other waits."""
        if not len(waits):
            return
        waits = waits[np.lexsort((waits["since"], waits["bottleneck"]))]
        queues, which = _queues_of(waits)
        over = queues["end"] <= before
        self.waits = waits[~over[which]].tolist()
        found = joined([self.worst, queues[over & (queues["longest"] >= _SHORTEST_WAIT)]])
        self.worst = found[np.argsort(-found["total"], kind="stable")[:_MOST_QUEUES]]

    def _place(self, bottleneck: int) -> tuple[str, str, int]:
        """Its name, its kind, and a tile from which it is entered."""
        fixtures, layout = self.plan.fixtures, self.plan.layout
        if bottleneck < len(fixtures):
            door = fixtures[bottleneck]
            tiles = layout.doors[door.name]
            return door.name, "exit" if door.kind == "exit" else "door", int(tiles[len(tiles) // 2])
        number, backwards = divmod(bottleneck - len(fixtures), 2)
        name, flight = list(layout.stairs.items())[number]
        return name, "stairs", flight.second if backwards else flight.first


def _queues_of(waits: Records) -> tuple[Records, NDArray[np.int64]]:
    """The queues, and the one that each wait is in. The waits are by bottleneck and start."""
    count = len(waits)
    time, change = np.concatenate([waits["since"], waits["until"]]), np.repeat([1, -1], count)
    order = np.lexsort((change, time, np.tile(waits["bottleneck"], 2)))
    waiting = change[order].cumsum()
    last = np.flatnonzero(waiting == 0)
    first = np.concatenate([[0], last[:-1] + 1])
    queues, firsts = np.zeros(len(last), _QUEUE), first // 2
    queues["bottleneck"], queues["people"] = waits["bottleneck"][firsts], (last + 1 - first) // 2
    queues["start"], queues["end"] = time[order[first]], time[order[last]]
    queues["most"] = np.maximum.reduceat(waiting, first)
    at_peak = np.flatnonzero(waiting == np.repeat(queues["most"], 2 * queues["people"]))
    queues["peak"] = time[order[at_peak[at_peak.searchsorted(first)]]]
    lengths = waits["until"] - waits["since"]
    queues["longest"] = np.maximum.reduceat(lengths, firsts)
    queues["total"] = np.add.reduceat(lengths, firsts)
    return queues, np.repeat(np.arange(len(queues)), queues["people"])
