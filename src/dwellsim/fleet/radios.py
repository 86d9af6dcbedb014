"""A fleet's LoRaWAN radios. They hold each reading's row until it has arrived or is lost."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from dwellsim.compiled import draws
from dwellsim.core.units import HOUR
from dwellsim.devs import Stream
from dwellsim.fleet import sending
from dwellsim.fleet.checks import CheckedFleet
from dwellsim.fleet.outdoor_loss import outdoor_paths
from dwellsim.fleet.place_index import NONE
from dwellsim.fleet.radio_recorder import FleetRadioRecorder
from dwellsim.fleet.register import EntityRegister
from dwellsim.fleet.state import FleetReadings, FleetState
from dwellsim.lorawan import phy
from dwellsim.lorawan.network import LorawanNetwork
from dwellsim.lorawan.state import LORA_RADIO
from dwellsim.messages.radio import ARRIVED, HANDLING_TIME
from dwellsim.messages.records import Records, joined
from dwellsim.messages.rows import NEVER, Interval, Rows, interval_rows
from dwellsim.world.outages import Outages


class FleetRadios:
    """The gateways and devices of a fleet. They follow its stepper window by window."""

    def __init__(self, fleet: CheckedFleet, register: EntityRegister, seed: int) -> None:
        spec, masts, groups = fleet.spec.lorawan, fleet.masts, fleet.device_groups
        assert spec is not None
        self.fleet, self.register = fleet, register
        count = groups[-1].radios.stop if groups else len(masts)
        self.owners = np.full(count, NONE, sending.RADIO_OWNER)
        appears = np.zeros(count, np.int64)
        for group in groups:
            own, members = self.owners[group.radios], group.owners.members
            numbers = np.arange(members.start, members.stop)
            own["thing" if group.owners.level == "thing" else "place"] = numbers
            own["loss_db"] = group.spec.loss
            if group.owners.level == "thing":
                appears[group.radios] = register.appearances.things[numbers]
        radios = _settings(fleet, count)
        radios["used"] = -radios["idle"] * appears  # a battery is fresh when its thing appears
        self.network = LorawanNetwork(
            spec, spec.fading, radios, np.arange(len(masts)), sending.READING_PACKET
        )
        self.paths, self.links = outdoor_paths(spec, masts, seed), _sensor_links(fleet)
        self.outages = Outages(masts, seed, fleet.calendar)
        self.recorder = FleetRadioRecorder(fleet, register, self.network, appears)
        self.streams = [Stream(seed, group.owners.name, "radios") for group in groups]
        #: The packets that have not been handed to their radios yet.
        self.coming = [np.empty(0, sending.READING_PACKET)]
        self.draw_keys()

    def draw_keys(self) -> None:
        for group, stream in zip(self.fleet.device_groups, self.streams, strict=True):
            keys = draws(np.uint64(stream.key), len(group.owners.members))
            self.network.state.radios["key"][group.radios] = keys

    def take(self, readings: FleetReadings, state: FleetState) -> FleetReadings:
        """Keep the readings that go by radio, and return the others."""
        radios = self.network.state.radios
        packets, direct = sending.packets_of(readings, state.sensors, self.links, radios)
        self.coming.append(packets)
        return readings.part(direct)

    def follow_log(self, state: FleetState) -> None:
        """Note each thing's first event, while the window is still open."""
        things = self.owners["thing"]
        self.owners["event"][things != NONE] = state.things["first_event"][things[things != NONE]]

    def advance(self, until: int, state: FleetState, log: Records) -> Iterator[Rows]:
        """The rows of all that is received, or known to be lost, before `until`."""
        coming, ended = joined(self.coming), list[Interval]()
        due = np.flatnonzero(coming["time"] < until)
        offers = coming.take(due[np.lexsort((coming["sensor"][due], coming["time"][due]))])
        self.coming = [coming.compress(coming["time"] >= until)]
        loop = partial(sending.run, self.fleet.rules, state, log, self.paths, self.owners, until)
        self.network.advance(until, offers, self.outages.advance(until, ended), loop)
        settled = self.network.take_settled(until - HANDLING_TIME)
        received = np.where(settled["outcome"] == ARRIVED, settled["ended"] + HANDLING_TIME, NEVER)
        yield from self.register.reading_rows(sending.readings_of(settled, received))
        yield from self.recorder.packet_rows(settled, received)
        if ended:
            yield interval_rows("incidents", ended)

    def finish(self, end: int) -> Iterator[Rows]:
        """What is still under way counts as not received."""
        under_way = self.network.under_way()
        unsettled = joined([under_way, *self.coming])
        received = np.full(len(unsettled), NEVER)
        yield from self.register.reading_rows(sending.readings_of(unsettled, received))
        yield from self.recorder.packet_rows(under_way, received[: len(under_way)])
        yield from self.going_on(end)

    def going_on(self, end: int) -> Iterator[Rows]:
        """The outages and flat batteries that there are now, as if they ended at `end`."""
        if outages := self.outages.going_on(end):
            yield interval_rows("incidents", outages)
        yield from self.recorder.flat_rows(end)


def _settings(fleet: CheckedFleet, count: int) -> Records:
    radios = np.zeros(count, LORA_RADIO)
    gateways = radios[: len(fleet.masts)]
    gateways["power_mw"] = [10 ** (each.spec.power / 10) for each in fleet.masts]
    gateways["least_mw"] = [10 ** (each.spec.sensitivity / 10) for each in fleet.masts]
    usual = {"sending": phy.SENDING_MA, "receiving": phy.RECEIVING_MA, "idle": phy.IDLE_MA}
    for _, spec, numbers in fleet.device_groups:
        own = radios[numbers]
        own["power_mw"], own["least_mw"] = 10 ** (spec.power / 10), 10 ** (phy.DEVICE_DBM[-1] / 10)
        own["fixed_factor"], own["confirmed"] = spec.spreading_factor or 0, spec.confirmed
        own["queue"] = spec.queue
        if spec.battery:
            own["battery"] = spec.battery.capacity * HOUR
            for key, current in (usual | spec.battery.model_dump(exclude_none=True)).items():
                if key in usual:
                    own[key] = current
    return radios


def _sensor_links(fleet: CheckedFleet) -> Records:
    links: list[tuple[Any, ...]] = []
    for sensors in fleet.sensors:
        group = next((g for g in fleet.device_groups if g.owners is sensors.owners), None)
        if group is None:
            links.append((0, 0, False))
        else:
            spread = sensors.spec.period if group.spec.spread is None else group.spec.spread
            links.append((group.radios.start - sensors.members.start, spread, True))
    return np.array(links, sending.SENSOR_LINK)
