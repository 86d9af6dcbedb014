"""The medium of a building's LoRaWAN radios. It gives the network the losses through the walls."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dwellsim.compiled import bare, inlined
from dwellsim.core.units import SECOND
from dwellsim.devs import Stream
from dwellsim.lorawan import devices
from dwellsim.lorawan.network import LorawanNetwork, packet_type
from dwellsim.lorawan.state import LORA_RADIO, LorawanState
from dwellsim.messages.movement import AWAY, SEGMENT, Segments
from dwellsim.messages.radio import FLAT, HANDLING_TIME, REPORT, RadioChanges, RadioSetup
from dwellsim.messages.records import Records, record
from dwellsim.messages.rows import NOTHING
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.medium import shadow_key
from dwellsim.radio.medium_state import milliwatts, position
from dwellsim.radio.propagation import place_loss
from dwellsim.radio.spec import RadioSpec
from dwellsim.radio.standards.base import RadioBand
from dwellsim.radio.standards.lorawan import LorawanAccess

_PACKET = packet_type(record(int64="tag"))
_APPLIED = record(int64="segments losses")


class _Building(NamedTuple):
    """Where the radios are, and what stands between them."""

    setup: RadioSetup
    band: RadioBand
    shadow_key: np.uint64
    #: The latest segment of each agent.
    moves: Segments
    #: How many of the present changes have been applied.
    applied: Records


class LorawanMedium:
    """The medium of all the LoRaWAN radios of a building. It numbers radios as the others do."""

    @staticmethod
    def takes(spec: RadioSpec) -> bool:
        return isinstance(spec.standard.access, LorawanAccess)

    @classmethod
    def if_needed(cls, checked: CheckedRadios, seed: int) -> "LorawanMedium | None":
        return cls(checked, seed) if any(cls.takes(r.spec) for r in checked.radios) else None

    def __init__(self, checked: CheckedRadios, seed: int) -> None:
        setup, specs = checked.setup, [radio.spec for radio in checked.radios]
        self.carries = np.array([self.takes(spec) for spec in specs])
        self.streams = [Stream(seed, radio.name, "radio") for radio in checked.radios]
        radios = np.zeros(len(specs), LORA_RADIO)
        for key in ("battery", "sending", "receiving", "idle", "queue"):
            radios[key] = setup.radios[key] * self.carries
        radios["power_mw"] = 10 ** (setup.radios["power"] / 10)
        radios["least_mw"] = 10 ** (setup.radios["sensitivity"] / 10)
        radios["fixed_factor"] = [spec.spreading_factor or 0 for spec in specs]
        radios["confirmed"] = [spec.confirmed for spec in specs]
        gateways = np.flatnonzero(self.carries & setup.radios["hub"])
        self.network = LorawanNetwork(
            checked.lorawan, setup.propagation.fading, radios, gateways, _PACKET
        )
        moves = np.zeros(len(checked.carriers), SEGMENT)
        moves["from_floor"] = moves["to_floor"] = AWAY
        self.building = _Building(
            setup._replace(obstacles=setup.obstacles.copy()),  # their losses change
            specs[self.carries.argmax()].standard.band(),
            np.uint64(shadow_key(seed)),
            moves,
            np.zeros(1, _APPLIED),
        )
        self.redraw()

    def redraw(self) -> None:
        self.network.state.radios["key"] = [stream.key for stream in self.streams]

    def quiet_until(self, now: int) -> int:
        """No packet that it holds can arrive before this, whatever else is sent meanwhile.

        A new uplink may fetch a downlink, but that takes more than a second.
        """
        return min(self.network.next_event() + HANDLING_TIME, now + SECOND)

    def advance(self, until: int, offers: Records, changes: RadioChanges) -> Records:
        network, settled = self.network, np.empty(0, _PACKET)
        if len(offers) or any(map(len, changes)) or network.next_event() < until:
            packets = np.zeros(len(offers), _PACKET)
            for key in offers.dtype.names or ():
                packets[key] = offers[key]
            self.building.applied[0] = 0, 0
            loop = partial(_run, self.building, changes, until)
            network.advance(until, packets, changes.toggles, loop)
            settled = network.take_settled()
        flat = network.take_flat(until)
        reports = np.zeros(len(settled) + len(flat), REPORT)
        own, last = reports[: len(settled)], reports[len(settled) :]
        own["time"], own["kind"] = settled["ended"], settled["outcome"]
        own["radio"], own["other"] = settled["station"], settled["hub"]
        own["tag"], own["tries"], own["rssi"] = settled["tag"], settled["tries"], settled["rssi"]
        last["time"], last["kind"] = network.state.radios["flat_at"][flat], FLAT
        last["radio"], last["other"], last["tag"] = flat, NOTHING, NOTHING
        return reports.take(reports["time"].argsort(kind="stable"))


@bare
def _run(building: Any, changes: RadioChanges, until: int, state: LorawanState) -> bool:
    while True:
        number = devices.next_sender(state, until)
        time = state.counters[0]["now"]
        _apply(building, changes, time)
        if number < 0:
            return number == devices.REACHED
        here = position(building, number, time)
        for nth in range(len(state.gateways)):
            there, state.gains[nth] = position(building, state.gateways[nth], time), 0.0
            if here[0] != AWAY and there[0] != AWAY:
                loss = place_loss(building.setup, building.band, building.shadow_key, here, there)
                state.gains[nth] = milliwatts(-loss)
        devices.send(state, number, here[0] != AWAY)


@inlined
def _apply(building: _Building, changes: RadioChanges, time: int) -> None:
    """Take in the moves, and the doors that have opened or closed, up to a time."""
    applied, segments, losses = building.applied[0], changes.segments, changes.losses
    while applied["segments"] < len(segments) and segments[applied["segments"]]["start"] <= time:
        building.moves[segments[applied["segments"]]["agent"]] = segments[applied["segments"]]
        applied["segments"] += 1
    while applied["losses"] < len(losses) and losses[applied["losses"]]["time"] <= time:
        change = losses[applied["losses"]]
        building.setup.obstacles[change["obstacle"]]["loss"] = change["loss"]
        applied["losses"] += 1
