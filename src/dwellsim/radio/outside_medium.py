"""An outside network simulator, such as ns-3, as the medium for Wi-Fi and 802.15.4."""

from typing import Any

import numpy as np

from dwellsim.core.units import SECOND
from dwellsim.messages.radio import BACKBONE, FLAT, JOINED, REPORT, RadioChanges
from dwellsim.messages.records import Records
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.standards.base import RadioStandard
from dwellsim.radio.standards.ieee_802_15_4 import Ieee802154Standard
from dwellsim.radio.standards.wifi_5ghz import Wifi5GhzStandard
from dwellsim.world.outside import PROTOCOL, OutsideSimulator

_MOVE = ["start", "agent", "end", "from_floor", "from_x", "from_y", "to_floor", "to_x", "to_y"]
_COLUMNS = len(REPORT.names or ())
_ROUTE = ["time", "radio", "other"]
_NO_MESHES = "it does not say that it carries meshes. Use the type 802.15.4, which is a star"


class OutsideMedium:
    """A medium that is another program.

    It is sent each stretch of time's input as one update, and then steps to that stretch's end.
    """

    def __init__(
        self, checked: CheckedRadios, seed: int, shadow_key: int, simulator: OutsideSimulator
    ) -> None:
        setup, self.meshes = checked.setup, _meshes(checked)
        self.setup, self.seed, self.shadow_key, self.simulator = setup, seed, shadow_key, simulator
        self.reached = 0
        #: For each tag, how many of its frames have not been reported.
        self.unreported: dict[int, int] = {}

    def advance(
        self, until: int, offers: Records, changes: RadioChanges, routes: Records
    ) -> Records:
        if not self.reached:
            settings = {
                "radios": _objects(self.setup.radios),
                "obstacles": _objects(self.setup.obstacles),
                "band_5ghz": Wifi5GhzStandard.band()._asdict(),
                "meshes": self.meshes,
                "shadow_key": self.shadow_key,
                **self.setup.propagation._asdict(),
            }
            name = self.simulator.name
            answer = self.simulator.ask(
                "start", 0, protocol=PROTOCOL, name=name, seed=self.seed, settings=settings
            )
            if self.meshes and answer.get("meshes") is not True:
                raise self.simulator.fault(_NO_MESHES)
        tables = {"moves": changes.segments[_MOVE], "losses": changes.losses}
        tables |= {"toggles": changes.toggles, "routes": routes[_ROUTE], "frames": offers}
        if inputs := [
            {"type": n, "rows": rows.tolist()} for n, rows in tables.items() if len(rows)
        ]:
            self.simulator.ask("update", self.reached, inputs=inputs)
        for tag in offers["tag"].tolist():
            self.unreported[tag] = self.unreported.get(tag, 0) + 1
        reports = self._checked(self.simulator.ask("step", until))
        self.reached = until
        return reports

    def finish(self, end: int) -> None:
        if self.reached:
            self.simulator.ask("finish", end)

    def _checked(self, answer: Any) -> Records:
        try:
            rows = [tuple(row) for output in answer["outputs"] for row in output["rows"]]
            rows = [(*row, 1) if len(row) == _COLUMNS - 1 else row for row in rows]  # one hop
            reports = np.array(rows, REPORT)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise self.simulator.fault("its answer to step does not hold rows of reports") from None
        if (early := reports["time"].min(initial=self.reached)) < self.reached:
            raise self.simulator.fault(f"it sent an event into the past, at {early / SECOND:g} s")
        kind, count = reports["kind"], len(self.setup.radios)
        valid = (kind >= 0) & (kind < FLAT) & (reports["radio"] >= 0) & (reports["radio"] < count)
        valid &= (reports["other"] >= BACKBONE) & (reports["other"] < count)
        if not valid.all():
            raise self.simulator.fault(f"the report {reports[~valid][0]} makes no sense")
        for tag in reports["tag"][kind < JOINED].tolist():
            if (left := self.unreported.pop(tag, 0) - 1) < 0:
                raise self.simulator.fault(
                    f"it reported on the frame {tag}, which is not under way"
                )
            if left:
                self.unreported[tag] = left
        return reports


def _meshes(checked: CheckedRadios) -> list[dict[str, Any]]:
    """The radios of each mesh, and how its frames differ from plain 802.15.4's."""
    members: dict[type[RadioStandard], list[int]] = {}
    for number, radio in enumerate(checked.radios):
        if radio.spec.standard.mesh and radio.spec.standard.carried_outside():
            members.setdefault(radio.spec.standard, []).append(number)
    return [
        {
            "radios": numbers,
            "tries": standard.access.most_tries(),
            "further_bytes": standard.header_bytes - Ieee802154Standard.header_bytes,
        }
        for standard, numbers in members.items()
    ]


def _objects(records: Records) -> list[dict[str, Any]]:
    return [dict(zip(records.dtype.names or (), row, strict=True)) for row in records.tolist()]
