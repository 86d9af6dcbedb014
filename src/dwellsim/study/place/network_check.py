"""Checks a network by simulating it: with all its radios, and then with each one failed in turn.

It uses nothing of the search. Rooms are judged by a run's table `coverage`, and devices by the
test packets that arrive.
"""

import json
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from dwellsim.core.interrupts import deferring_signals
from dwellsim.core.units import MILLISECOND, MINUTE, SECOND
from dwellsim.engine.live_run import LiveRun
from dwellsim.examples import SCENARIO_FILE
from dwellsim.messages.rows import NEVER, Rows
from dwellsim.radio import RadioStandard
from dwellsim.radio.checks import Radio
from dwellsim.radio.layer import RadioLayer
from dwellsim.radio.planning_report import WELL_DELIVERED
from dwellsim.radio.room_coverage import coverage_rows
from dwellsim.radio.sections import RadioSections
from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import load_draft
from dwellsim.scenario.parameters import escape
from dwellsim.study.arrays import Floats
from dwellsim.study.place.needs import Flags
from dwellsim.study.place.network_task import NetworkTarget

#: Each device sends this many test packets for each case.
PACKETS = 40
_HEALING, _MOST_IDLE = 5 * MINUTE, 16
_FRAME_BITS, _MOST_LOAD, _LEAST_SENDERS = 320, 1 / 400, 5
#: The keys of a radio that have no place in the check.
_LEFT_OUT = {"sensors", "node", "resend", "send", "scan", "battery", "poll", "outages", "installed"}


class NetworkCheckResult(NamedTuple):
    """What a check found. Each array has a row for each case; in the first, nothing has failed."""

    seed: int
    #: The radio that has failed in each case.
    failed: list[str | None]
    rooms: list[str]
    covered: Floats
    devices: list[str]
    delivered: Floats
    #: The hubs and routers that serve others while nothing has failed.
    serving: list[str]
    #: Whether a mesh had as many routers as it may in any case.
    at_limit: bool

    def uncovered(self, share: float) -> Any:
        return self.covered < share - 1e-9

    def cut_off(self) -> Any:
        return self.delivered < WELL_DELIVERED  # a device that is itself the failed one has NaN


class _Case(NamedTuple):
    """The share of each device's packets that arrive; and which radios give coverage, and route."""

    delivered: Floats
    serves: Flags
    relays: Flags


class NetworkCheck:
    """The check of one standard's fixed radios, alone in the building."""

    def __init__(
        self,
        scenario: Scenario,
        standard: type[RadioStandard],
        devices: Sequence[str],
        target: NetworkTarget,
        spares: Collection[str],
    ) -> None:
        """Of the `spares`, it fails those that route, and only a few of those that stand by."""
        layer = scenario.layer(RadioLayer)
        radios = layer.radios.radios if layer.radios else []
        self.radios = [radio for radio in radios if radio.spot and radio.spec.standard is standard]
        self.devices, self.target, self.spares = list(devices), target, set(spares)
        self.mesh = standard.mesh
        on_air = _FRAME_BITS / standard.rates[0].mbps
        every = max(on_air * max(len(devices), _LEAST_SENDERS) / _MOST_LOAD, 2 * SECOND)
        self.every = int(every // SECOND) * SECOND
        self.healing = self.every * max(-(-_HEALING // self.every) if standard.mesh else 0, 3)
        self.window = self.healing + (PACKETS + 1) * self.every
        self.scenario = self._alone(scenario, {standard.name: layer.thresholds[standard.name]})
        self._coverages: dict[bytes, dict[str, float]] = {}

    def run(self, seed: int) -> NetworkCheckResult:
        start = LiveRun(self.scenario, seed, None)
        first = self._case(start, 0, None)
        serving, routing = (
            [radio.name for radio, own in zip(self.radios, flags, strict=True) if own]
            for flags in (first.serves, first.relays)
        )
        idle = [name for name in serving if name in self.spares and name not in routing]
        spared = set(idle) - set(idle[:: 1 + len(idle) // _MOST_IDLE])
        spared |= {r.name for r in self.radios if r.spec.hub and self.target.spares_hubs}
        failed = [name for name in serving if self.target.redundant and name not in spared]
        cases = [first, *(self._case(start.copy(), self.window, name) for name in failed)]
        coverages = [self._coverage(case.serves) if self.target.rooms else {} for case in cases]
        return NetworkCheckResult(
            seed,
            [None, *failed],
            list(coverages[0]),
            np.array([list(each.values()) for each in coverages]),
            self.devices,
            np.array([case.delivered for case in cases]),
            serving,
            bool(self.mesh and max(case.relays.sum() for case in cases) >= self.mesh.most_routers),
        )

    def _case(self, live: LiveRun, since: int, failed: str | None) -> _Case:
        network, names = live.world.models(RadioLayer), [radio.name for radio in self.radios]
        assert network is not None
        if failed:
            network.outages.damage(names.index(failed), network.reached)
        arrived, first = np.zeros(len(names)), since + self.healing

        def count(rows: Rows) -> None:
            if rows.table == "packets":
                columns: Any = rows.columns
                counts = (columns["time"] >= first) & (columns["received"] != NEVER)
                counts &= columns["time"] < first + PACKETS * self.every
                np.add.at(arrived, columns["source"].codes[counts], 1)

        live.row_listeners[:] = [count]
        with deferring_signals(live.pause) as signals:
            live.run_until(since + self.window, lambda: bool(signals))
            live.catch_up()
        if signals:
            raise KeyboardInterrupt
        live.row_listeners.clear()
        shares = dict(zip(names, arrived / PACKETS, strict=True)) | {failed or "": np.nan}
        delivered = np.array([shares[name] for name in self.devices])
        relays = network.medium.state.radios["relays"].copy()
        return _Case(delivered, network.gives_coverage(live.now), relays)

    def _coverage(self, serves: Flags) -> dict[str, float]:
        if (key := serves.tobytes()) not in self._coverages:
            layer, found = self.scenario.layer(RadioLayer), dict[str, float]()
            assert layer.radios
            given = layer.radios, serves, layer.plan, layer.areas_m2, layer.thresholds
            for rows in coverage_rows(*given):
                columns: Any = rows.columns
                codes, rooms = columns["room"]
                found |= zip(np.array(rooms)[codes].tolist(), columns["covered"], strict=True)
            self._coverages[key] = found
        return self._coverages[key]

    def _alone(self, scenario: Scenario, thresholds: dict[str, float]) -> Scenario:
        """The building and these radios, with nobody in it."""
        keys = {"plan", *RadioSections.model_fields} - {"radios", "drones"}
        data = scenario.spec.model_dump(
            mode="json", by_alias=True, exclude_none=True, exclude_unset=True, include=keys
        )
        for each in data["plan"].get("objects", {}).values():
            each.pop("owner", None)
        data["propagation"] = data.get("propagation", {}) | {"coverage": thresholds}
        data["radios"] = {radio.name: self._entry(radio) for radio in self.radios}
        file, text = scenario.source.file.with_name(SCENARIO_FILE), json.dumps(escape(data))
        alone, problems = load_draft(file, text, kinds=scenario.kinds, strict=False)
        problems.raise_any()
        return alone

    def _entry(self, radio: Radio) -> dict[str, Any]:
        assert radio.spot
        entry = radio.spec.model_dump(mode="json", exclude_unset=True, exclude=_LEFT_OUT)
        entry |= {"at": radio.spot[1:], "floor": radio.spot.floor}
        if radio.mesh_role:
            entry["role"] = "router" if radio.mesh_role == "router" else "end_device"
        if radio.name in self.devices:
            entry["send"] = {"every": f"{self.every // MILLISECOND}ms", "size": 10}
        return entry
