"""Makes a fleet's rows of `packets` and `devices`, and sums up its radios."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.units import HOUR, MILLISECOND
from dwellsim.fleet.checks import CheckedFleet
from dwellsim.fleet.register import EntityRegister
from dwellsim.fleet.state import RETIRED, FleetState
from dwellsim.lorawan.network import LorawanNetwork
from dwellsim.messages.radio import UNSENT, RadioSummary
from dwellsim.messages.records import Records
from dwellsim.messages.rows import NEVER, NOTHING, Labels, Rows
from dwellsim.world.device_figures import DelayHistograms, battery_columns, traffic_columns

Integers = NDArray[np.int64]


class FleetRadioRecorder:
    """The recorder of a fleet's packets and batteries. A device has the name of its owner."""

    def __init__(
        self,
        fleet: CheckedFleet,
        register: EntityRegister,
        network: LorawanNetwork,
        appears: Integers,
    ) -> None:
        self.fleet, self.register, self.network, self.appears = fleet, register, network, appears
        self.sent, self.arrived, self.total_delay = np.zeros((3, len(appears)), np.int64)
        self.delays = DelayHistograms()

    def packet_rows(self, packets: Records, received: Integers) -> Iterator[Rows]:
        """A packet whose radio had stopped has no row."""
        if (unsent := packets["outcome"] == UNSENT).any():
            packets, received = packets.compress(~unsent), received[~unsent]
        if not len(packets):
            return
        time, arrived = packets["time"].copy(), received != NEVER
        station, count = packets["station"].astype(np.int64), len(self.sent)
        senders, delay = station[arrived], (received - time)[arrived]
        self.sent += np.bincount(station, minlength=count)
        self.arrived += np.bincount(senders, minlength=count)
        self.total_delay += np.bincount(senders, delay, count).astype(np.int64)
        self.delays.add(senders, delay)
        columns: dict[str, Any] = {
            "time": time,
            "source": Labels(station, self.register.radios),
            "target": Labels(np.where(arrived, packets["hub"], NOTHING), self.register.radios),
            "size": packets["size"].astype(np.int64),
            "payload": Labels(packets["sensor"].copy(), self.register.sensors),
            "received": received,
            "tries": packets["tries"].astype(np.int64),
            "hops": np.where(arrived, 1, NEVER),
            "rssi": np.where(arrived, packets["rssi"].round(1), np.nan),
        }
        yield Rows("packets", columns)

    def flat_rows(self, end: int) -> Iterator[Rows]:
        flat_at = self.network.state.radios["flat_at"]
        if len(flat := np.flatnonzero(flat_at < end)):
            columns: dict[str, Any] = {
                "kind": Labels(np.zeros(len(flat), np.int64), ["flat_battery"]),
                "subject": Labels(flat, self.register.radios),
                "start_time": flat_at[flat],
                "end_time": np.full(len(flat), end),
            }
            yield Rows("incidents", columns)

    def device_rows(self, state: FleetState, off: set[str], end: int) -> Rows:
        """A battery is in use from when its thing appears, until it is flat or that retires."""
        radios, groups = self.network.state.radios, self._groups()
        stops, group_of = np.minimum(radios["flat_at"], end), np.zeros(len(radios), np.int64)
        for number, own in enumerate(groups.values()):
            group_of[own] = number
        for owners, _, own in self.fleet.device_groups:
            if owners.level == "thing":
                things = state.things[owners.members.start : owners.members.stop]
                retired = np.where(things["state"] == RETIRED, things["retires"], end)
                stops[own] = np.minimum(stops[own], retired)
        capacity = np.where(radios["battery"], radios["battery"] / HOUR, np.nan)
        used = capacity * (1 - self.network.charge_left(end))
        works = np.zeros(len(radios), np.bool_)
        works[: len(self.fleet.masts)] = [each.name not in off for each in self.fleet.masts]
        columns: dict[str, Any] = {
            "device": Labels(np.arange(len(radios)), self.register.radios),
            "group_name": Labels(group_of, list(groups)),
            "type": Labels(np.zeros(len(radios), np.int64), ["lorawan"]),
            "hub": np.arange(len(radios)) < len(self.fleet.masts),
            "gives_coverage": works,
        }
        columns |= traffic_columns(self.sent, self.arrived, self.delays)
        return Rows("devices", columns | battery_columns(capacity, used, stops - self.appears))

    def summary(self, now: int) -> dict[str, RadioSummary]:
        found, charge_left = {}, self.network.charge_left(now)
        for name, own in self._groups().items():
            arrived, delay = int(self.arrived[own].sum()), int(self.total_delay[own].sum())
            least = float(charge_left[own].min()) if own.stop > own.start else np.nan
            found[name] = RadioSummary(
                type="lorawan",
                hub=own.start < len(self.fleet.masts),
                count=own.stop - own.start,
                sent=int(self.sent[own].sum()),
                received=arrived,
                mean_delay_ms=round(delay / arrived / MILLISECOND, 3) if arrived else None,
                disconnections=0,
                battery_left=None if np.isnan(least) else round(least, 6),
            )
        return found

    def _groups(self) -> dict[str, slice]:
        """The radios of each entry of the scenario."""
        found: dict[str, slice] = {}
        for number, each in enumerate(self.fleet.masts):
            found[each.group] = slice(found.get(each.group, slice(number, 0)).start, number + 1)
        return found | {group.owners.name: group.radios for group in self.fleet.device_groups}
