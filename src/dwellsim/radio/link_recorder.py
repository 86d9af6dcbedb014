"""What a medium reports besides packets: connections, routes, scans and flat batteries."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.units import MILLISECOND
from dwellsim.messages.radio import FLAT, JOINED, PARTED, ROUTED, SCANNED, RadioSummary
from dwellsim.messages.records import Records, joined
from dwellsim.messages.rows import NEVER, NOTHING, Interval, Labels, Rows
from dwellsim.radio.checks import CheckedRadios


class LinkRecorder:
    """The recorder of connections, routes, scans and flat batteries, from a medium's reports."""

    def __init__(self, checked: CheckedRadios) -> None:
        self.checked = checked
        self.names = [radio.name for radio in checked.radios]
        self.sleepy = np.array([radio.mesh_role == "sleepy" for radio in checked.radios])
        self.held: list[Records] = []
        self.rows_held = 0
        self.connected = np.zeros(len(self.names), np.bool_)
        #: The radios whose link has changed since this was last cleared.
        self.changed: set[int] = set()
        self.scans, self.disconnections = np.zeros((2, len(self.names)), np.int64)
        self.flat_since: dict[str, int] = {}

    def take(self, reports: Records) -> None:
        reports = reports.compress(reports["kind"] >= JOINED)
        if len(reports):
            self.held.append(reports)
            self.rows_held += len(reports)
            links = reports.compress(reports["kind"] <= PARTED)
            self.connected[links["radio"]] = links["kind"] == JOINED
            self.changed.update(links["radio"].tolist())

    def rows(self) -> Iterator[Rows]:
        if not self.held:
            return
        reports, self.held, self.rows_held = joined(self.held), [], 0
        reports = reports.take(reports["time"].argsort(kind="stable"))
        for time, radio in reports[reports["kind"] == FLAT][["time", "radio"]].tolist():
            self.flat_since[self.names[radio]] = time
        if len(links := reports.compress(reports["kind"] <= PARTED)):
            parted = links["kind"] == PARTED
            self.disconnections += np.bincount(links["radio"][parted], minlength=len(self.names))
            columns: dict[str, Any] = {
                "time": links["time"],
                "radio": Labels(links["radio"], self.names),
                "hub": Labels(links["other"], self.names),
                "event": Labels(parted.astype(np.int64), ["connected", "disconnected"]),
                "rssi": links["rssi"].round(1),
            }
            yield Rows("links", columns)
        if len(routes := reports.compress(reports["kind"] == ROUTED)):
            yield self._routes(routes)
        if len(scans := reports.compress(reports["kind"] == SCANNED)):
            yield self._readings(scans)

    def flat_until(self, end: int) -> list[Interval]:
        return [Interval(name, "flat_battery", t, end) for name, t in self.flat_since.items()]

    def scan_counts(self) -> dict[str, int]:
        pairs = zip(self.checked.radios, self.scans.tolist(), strict=True)
        return {radio.name: count for radio, count in pairs if radio.spec.scan}

    def summary(self, counts: Records, charge_left: NDArray[np.float64]) -> dict[str, RadioSummary]:
        """A summary for each entry of the scenario's `radios`."""
        members: dict[str, list[int]] = {}
        for number, radio in enumerate(self.checked.radios):
            members.setdefault(radio.group, []).append(number)
        found: dict[str, RadioSummary] = {}
        for group, numbers in members.items():
            spec, own = self.checked.radios[numbers[0]].spec, counts[numbers]
            arrived, delay = int(own["arrived"].sum()), int(own["delay"].sum())
            found[group] = {
                "type": spec.type,
                "hub": spec.hub,
                "count": len(numbers),
                "sent": int(own["sent"].sum()),
                "received": arrived,
                "mean_delay_ms": round(delay / arrived / MILLISECOND, 3) if arrived else None,
                "disconnections": int(self.disconnections[numbers].sum()),
                "battery_left": round(float(charge_left[numbers].min()), 6)
                if spec.battery
                else None,
            }
        return found

    def _routes(self, routes: Records) -> Rows:
        has_route = routes["other"] != NOTHING
        role = np.where(self.sleepy[routes["radio"]], 2, routes["tries"])
        columns: dict[str, Any] = {
            "time": routes["time"],
            "radio": Labels(routes["radio"], self.names),
            "next_hop": Labels(routes["other"], self.names),
            "role": Labels(np.where(has_route, role, NOTHING), ["end_device", "router", "sleepy"]),
            "cost": np.where(has_route, routes["tag"], NEVER),
            "hops": np.where(has_route, routes["hops"], NEVER),
            "rssi": routes["rssi"].round(1),
        }
        return Rows("routes", columns)

    def _readings(self, scans: Records) -> Rows:
        """Each radio that is heard is a reading, with that radio as its cause."""
        listener = scans["radio"]
        order, counts = (
            listener.argsort(kind="stable"),
            np.bincount(listener, None, len(self.scans)),
        )
        seq = np.empty(len(scans), np.int64)
        seq[order] = np.arange(len(scans)) + np.repeat(
            self.scans - counts.cumsum() + counts, counts
        )
        self.scans += counts
        columns: dict[str, Any] = {
            **dict.fromkeys(("time", "reported", "received"), scans["time"]),
            "sensor": Labels(listener, self.names),
            "seq": seq,
            "property": Labels(np.zeros(len(scans), np.int64), ["rssi"]),
            "value": scans["rssi"].round(),
            "cause": Labels(scans["other"], self.names),
        }
        return Rows("readings", columns)
