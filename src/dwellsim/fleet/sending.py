"""The compiled loops that turn a fleet's readings into LoRaWAN packets, and send them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, compiled, uniform
from dwellsim.compiled.randomness import draw
from dwellsim.fleet.outdoor_loss import OutdoorPaths, fill_in_gains
from dwellsim.fleet.place_index import NONE
from dwellsim.fleet.sensing import position_of
from dwellsim.fleet.state import FleetReadings, FleetRules, FleetState
from dwellsim.lorawan import devices
from dwellsim.lorawan.network import packet_type
from dwellsim.lorawan.state import LorawanState
from dwellsim.messages.radio import PROPERTY_BYTES, READING_BYTES
from dwellsim.messages.records import Records, record
from dwellsim.messages.rows import NEVER

#: A packet with its reading, which was taken at `sensed`. Only a GPS has a `second` value.
READING_PACKET = packet_type(
    record(int64="sensed seq", float64="value second", int32="sensor property")
)
#: Whom a radio belongs to. `event` is that thing's next in the log, as far as the radio has sent.
RADIO_OWNER = record(int32="thing place event", float32="loss_db")
#: For each group of sensors: whether they go by radio, what to add to a sensor's number to get
#: its radio's, and the longest that a reading waits.
SENSOR_LINK = record(int64="offset spread", bool="carried")


@compiled
def packets_of(
    readings: FleetReadings, sensors: Records, links: Records, radios: Records
) -> tuple[Records, NDArray[np.bool_]]:
    """The packets for these rows, and which rows need none. A row is ready at its `received`."""
    packets, count = np.zeros(len(readings.time), READING_PACKET), 0
    direct = np.zeros(len(readings.time), np.bool_)
    for row in range(len(readings.time)):
        sensor, seq = readings.sensor[row], readings.seq[row]
        kind = sensors[sensor]["kind"]
        link = links[kind]
        if not link["carried"] or readings.received[row] == NEVER:
            direct[row] = True
        elif row and sensor == readings.sensor[row - 1] and seq == readings.seq[row - 1]:
            packets[count - 1]["second"] = readings.value[row]
            packets[count - 1]["size"] += PROPERTY_BYTES
        else:
            packet, count = packets[count], count + 1
            packet["station"], packet["upward"] = sensor + link["offset"], True
            share = uniform(draw(radios[packet["station"]]["key"], -1 - kind), seq)
            packet["time"] = readings.received[row] + int(share * link["spread"])
            packet["sensed"], packet["sensor"], packet["seq"] = readings.time[row], sensor, seq
            packet["property"], packet["value"] = readings.property[row], readings.value[row]
            packet["size"] = READING_BYTES + PROPERTY_BYTES
    return packets[:count], direct


def readings_of(packets: Records, received: NDArray[np.int64]) -> FleetReadings:
    """The opposite of `packets_of`."""
    counts = (packets["size"] - READING_BYTES) // PROPERTY_BYTES
    columns: list[Any] = [packets[key] for key in ("sensed", "sensor", "seq", "property", "value")]
    rows = FleetReadings._make(column.repeat(counts) for column in (*columns, received))
    seconds = counts.cumsum()[counts > 1] - 1
    rows.property[seconds] += 1
    rows.value[seconds] = packets["second"][counts > 1]
    return rows


@bare
def run(
    rules: FleetRules,
    fleet: FleetState,
    log: Records,
    paths: OutdoorPaths,
    owners: Records,
    until: int,
    state: LorawanState,
) -> bool:
    """Take the network up to `until`, the end of the window whose events are in the log."""
    while True:
        number = devices.next_sender(state, until)
        if number < 0:
            return number == devices.REACHED
        owner, time = owners[number], state.counters[0]["now"]
        while owner["event"] != NONE and log[owner["event"]]["time"] <= time:
            owner["event"] = log[owner["event"]]["link"]
        latitude, longitude = position_of(rules, fleet, log, owner, owner["event"], time)
        fill_in_gains(paths, latitude, longitude, owner["loss_db"], state.gains)
        devices.send(state, number, True)
