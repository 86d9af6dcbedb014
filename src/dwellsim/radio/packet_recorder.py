"""Follows each packet from its sending until it has arrived or is lost, and then makes its row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, uniform
from dwellsim.messages.radio import ARRIVED, BACKBONE, HANDLING_TIME, LOST, OFFER, UNSENT
from dwellsim.messages.records import Records, joined, record
from dwellsim.messages.rows import NEVER, NOTHING, Labels, Rows
from dwellsim.world.device_figures import DelayHistograms

#: A packet under way. `frames` counts its frames with no outcome yet. `label` is an index into the
#: recorder's `words`. `item` is the sender's own number for it, or NOTHING for periodic traffic.
ENTRY = record(
    int64="time station size label item frames outcome received hub tries hops",
    float64="rssi",
    bool="upward",
)
#: A radio's periodic traffic.
TRAFFIC = record(int64="station every size", uint64="key")
#: What has been counted for each station.
COUNTS = record(int64="sent arrived delay")
_SPARE = 1_000
_NO_OFFERS = np.empty(0, OFFER)


def new_entry(
    time: int, station: int, size: int, label: int, item: int, upward: bool
) -> tuple[float, ...]:
    """The fields of an ENTRY for a packet that has not been sent."""
    return time, station, size, label, item, 0, 0, 0, 0, 0, 0, 0.0, upward


class PacketRecorder:
    """The recorder of `packets`, which follows each packet until its outcome is known.

    A packet that is too large for one frame goes in several, and is lost if one of them is.
    """

    def __init__(self, names: Sequence[str], payloads: NDArray[np.int64]) -> None:
        self.names, self.payloads = [*names, "backbone"], payloads
        #: The entries, with room after them for more.
        self.room, self.count = np.empty(0, ENTRY), 0
        self.first = 0  # the tag of entries[0]
        self.words: dict[str, int] = {}
        self.counts = np.zeros(len(names), COUNTS)
        self.delays = DelayHistograms()

    @property
    def entries(self) -> Records:
        return self.room[: self.count]

    def label(self, word: str) -> int:
        return self.words.setdefault(word, len(self.words))

    def enter(self, batches: list[Records]) -> Records:
        """Take in new packets, and give the frames for them in order of time."""
        if not (batches := [batch for batch in batches if len(batch)]):
            return _NO_OFFERS
        new = joined(batches) if len(batches) > 1 else batches[0]
        if len(new) > 1:
            new = new.take(np.lexsort((new["station"], new["time"])))
        offers = _frames_of(new, self.payloads, self.first + self.count)
        start, self.count = self.count, self.count + len(new)
        if self.count > len(self.room):
            self.room = joined([self.room[:start], new, np.zeros(min(start, _SPARE), ENTRY)])
        else:
            self.room[start : self.count].view(np.uint8)[:] = new.view(np.uint8)
        return offers

    def settle(self, reports: Records) -> Records:
        """Take in reports. Returns the packets with an item number whose outcome is now known."""
        return self.room.take(_settle(self.room, reports, self.first))

    def close(self, now: int, last: bool) -> Rows | None:
        """The rows up to the first packet that is under way, or all of them if this is `last`."""
        arriving = (self.entries["outcome"] == ARRIVED) & (self.entries["received"] > now)
        waiting = np.flatnonzero((self.entries["frames"] > 0) | arriving)
        count = int(waiting[0]) if len(waiting) and not last else len(self.entries)
        done, self.room = self.entries[:count], self.entries[count:].copy()
        self.first, self.count = self.first + count, self.count - count
        done = done.compress(done["outcome"] != UNSENT)
        if not len(done):
            return None
        arrived = (done["outcome"] == ARRIVED) & (done["frames"] == 0) & (done["received"] <= now)
        station, size = done["station"], len(self.counts)
        delay = (done["received"] - done["time"]) * arrived
        for name, weights in (("sent", None), ("arrived", arrived), ("delay", delay)):
            self.counts[name] += np.bincount(station, weights, size).astype(np.int64)
        self.delays.add(station[arrived], delay[arrived])
        hub = np.where(done["hub"] == BACKBONE, np.where(arrived, size, NOTHING), done["hub"])
        columns: dict[str, Any] = {
            "time": done["time"],
            "source": Labels(np.where(done["upward"], station, hub), self.names),
            "target": Labels(np.where(done["upward"], hub, station), self.names),
            "size": done["size"],
            "payload": Labels(done["label"], list(self.words)),
            "received": np.where(arrived, done["received"], NEVER),
            "tries": done["tries"],
            "rssi": done["rssi"].round(1),
            "hops": np.where(arrived, done["hops"], NEVER),
        }
        return Rows("packets", columns)


@compiled
def periodic(traffic: Records, since: int, until: int) -> Records:
    """The packets of all periodic traffic in a stretch of time."""
    most = 0
    for number in range(len(traffic)):
        most += (until - 1) // traffic[number]["every"] - since // traffic[number]["every"] + 1
    entries, count = np.zeros(most, ENTRY), 0
    for number in range(len(traffic)):
        sender = traffic[number]
        for period in range(since // sender["every"], (until - 1) // sender["every"] + 1):
            time = period * sender["every"] + int(uniform(sender["key"], period) * sender["every"])
            if since <= time < until:
                entry, count = entries[count], count + 1
                entry["time"], entry["station"], entry["size"] = (
                    time,
                    sender["station"],
                    sender["size"],
                )
                entry["label"], entry["item"], entry["upward"] = NOTHING, NOTHING, True
    return entries[:count]


@compiled
def _frames_of(entries: Records, payloads: NDArray[np.int64], first_tag: int) -> Records:
    total = 0
    for number in range(len(entries)):
        entry = entries[number]
        entry["frames"] = -(-entry["size"] // payloads[entry["station"]])
        entry["outcome"], entry["hub"], entry["rssi"] = ARRIVED, BACKBONE, np.nan
        total += entry["frames"]
    offers, count = np.zeros(total, OFFER), 0
    for number in range(len(entries)):
        entry = entries[number]
        most = payloads[entry["station"]]
        for sent in range(0, entry["size"], most):
            offer, count = offers[count], count + 1
            offer["time"], offer["station"] = entry["time"], entry["station"]
            offer["size"], offer["upward"] = min(most, entry["size"] - sent), entry["upward"]
            offer["tag"] = first_tag + number
    return offers


@compiled
def _settle(entries: Records, reports: Records, first_tag: int) -> NDArray[np.int64]:
    settled, count = np.empty(len(reports), np.int64), 0
    for number in range(len(reports)):
        report = reports[number]
        if report["kind"] in (ARRIVED, LOST, UNSENT):
            entry = entries[report["tag"] - first_tag]
            entry["frames"] -= 1
            entry["tries"] += report["tries"]
            entry["hops"] = max(entry["hops"], report["hops"], 1)
            entry["outcome"] = max(entry["outcome"], report["kind"])
            entry["received"] = max(entry["received"], report["time"] + HANDLING_TIME)
            entry["hub"], entry["rssi"] = report["other"], report["rssi"]
            if entry["frames"] == 0 and entry["item"] != NOTHING:
                settled[count], count = report["tag"] - first_tag, count + 1
    return settled[:count]
