"""The state of the medium, and what each radio hears of the frames on the air."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import draw, inner, uniform
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.movement import AWAY, Segments
from dwellsim.messages.radio import FIXED, RadioSetup
from dwellsim.messages.records import Records, record
from dwellsim.radio.frames import errors_per_byte
from dwellsim.radio.propagation import Position, fade, place_loss
from dwellsim.radio.standards.access_methods import DCF
from dwellsim.radio.standards.base import RadioBand
from dwellsim.radio.standards.tables import StandardTables

NONE = -1

#: A radio as it runs. Its queue is linked from `head` to `tail`. At `due`, its `phase` ends.
#: With DCF it counts `backoff` slots down from `idle_from`. `used` is charge beyond idling.
#: `standard` and `channel`, here and in a frame, are rows of the tables.
TRANSCEIVER = record(
    int64="standard off hub channel head tail queued phase due peer frame tries backoff backoffs "
    "idle_from sensed draws beacon check_at checked failures scan_at flat_at off_since",
    uint64="key",
    float64="used checked_dbm",
)
#: It is `over` once it has been reported, and its `time` is NONE once it has left its queue.
PACKET = record(int64="time station size tag next", bool="upward over")
#: `rate` is a row of the tables. `answers` is the frame that it acknowledges.
FRAME = record(int64="start end sender channel size rate answers", uint64="key")
#: `first_packet` is the serial number of packets[0], and `frames` counts all there have been.
CLOCK = record(
    int64="frames longest first_packet offered busy reports next_tick toggled moved altered"
)


class MediumState(NamedTuple):
    air: RadioSetup
    tables: StandardTables
    radios: Records
    #: The latest segment of each agent.
    moves: Segments
    packets: Records
    #: The latest frames, in a ring.
    frames: Records
    #: The radios that have something to send, as far as clock["busy"].
    busy: NDArray[np.int64]
    hubs: NDArray[np.int64]
    reports: Records
    clock: Records
    shadow_key: np.uint64


@inner
def standard_of(ether: MediumState, number: int) -> Any:
    """The constants of a radio's standard."""
    return ether.tables.standards[ether.radios[number]["standard"]]


@inner
def same_standard(ether: MediumState, number: int, other: int) -> bool:
    return bool(ether.radios[number]["standard"] == ether.radios[other]["standard"])


@inner
def noise_dbm(ether: MediumState, number: int) -> float:
    margin_db = standard_of(ether, number)["noise_margin_db"]
    return float(ether.air.radios[number]["sensitivity"] - margin_db)


@inner
def report(
    ether: MediumState,
    time: int,
    kind: int,
    radio: int,
    other: int,
    tag: int,
    tries: int,
    rssi: float,
) -> None:
    entry = ether.reports[ether.clock[0]["reports"]]
    entry["time"], entry["kind"], entry["radio"], entry["other"] = time, kind, radio, other
    entry["tag"], entry["tries"], entry["rssi"] = tag, tries, rssi
    ether.clock[0]["reports"] += 1


@inner
def luck(ether: MediumState, number: int) -> np.uint64:
    """A fresh key from a radio's own stream."""
    radio = ether.radios[number]
    radio["draws"] += 1
    return draw(radio["key"], radio["draws"])


@inner
def position(ether: MediumState, number: int, time: int) -> Position:
    setup = ether.air.radios[number]
    if setup["agent"] == FIXED:
        return setup["floor"], setup["x"], setup["y"]
    move = ether.moves[setup["agent"]]
    share = 1.0
    if time < move["end"]:
        share = max(time - move["start"], 0) / max(move["end"] - move["start"], 1)
    return (
        np.int64(move["to_floor"] if share >= 0.5 else move["from_floor"]),  # type: ignore[return-value]
        move["from_x"] + (move["to_x"] - move["from_x"]) * share,
        move["from_y"] + (move["to_y"] - move["from_y"]) * share,
    )


@inner
def is_on(ether: MediumState, number: int, time: int) -> bool:
    return bool(ether.radios[number]["off"] == 0 and position(ether, number, time)[0] != AWAY)


@inner
def mean_dbm(ether: MediumState, sender: int, receiver: int, time: int) -> float:
    here, there = position(ether, sender, time), position(ether, receiver, time)
    if here[0] == AWAY or there[0] == AWAY:
        return -300.0
    power: float = ether.air.radios[sender]["power"]
    standard = standard_of(ether, sender)
    band = RadioBand(standard["loss_at_one_metre_db"], standard["obstacle_factor"])
    return power - place_loss(ether.air, band, ether.shadow_key, here, there)


@inner
def milliwatts(dbm: float) -> float:
    return math.exp(dbm * (math.log(10) / 10))


@inner
def dbm_of(power: float) -> float:
    return 10 * math.log10(power)


@inner
def frame_at(ether: MediumState, serial: int) -> Any:
    return ether.frames[serial % len(ether.frames)]


@inner
def oldest_since(ether: MediumState, time: int) -> int:
    """No frame with a lower serial number ends after `time`."""
    clock = ether.clock[0]
    serial, least = clock["frames"], max(clock["frames"] - len(ether.frames), 0)
    while serial > least and frame_at(ether, serial - 1)["start"] + clock["longest"] > time:
        serial -= 1
    return int(serial)


@inner
def power_in_band(ether: MediumState, frame: Any, number: int, channel: int) -> float:
    """The milliwatts of a frame that reach a radio on a channel."""
    own, its = ether.tables.channels[channel], ether.tables.channels[frame["channel"]]
    width, its_width = own["width_mhz"], its["width_mhz"]
    shared = min((width + its_width) / 2 - abs(own["mhz"] - its["mhz"]), width, its_width)
    if shared <= 0:
        return 0.0
    mean = milliwatts(mean_dbm(ether, frame["sender"], number, frame["start"]))
    return float(mean * fade(ether.air, frame["key"], number) * shared / its_width)


@inner
def notices(ether: MediumState, frame: Any, number: int, channel: int, power: float) -> bool:
    """Whether a radio can lock on to a frame of this power."""
    if frame["channel"] != channel:  # each standard has channels of its own
        return False
    margin_db = standard_of(ether, number)["lock_margin_db"]
    return power >= milliwatts(ether.air.radios[number]["sensitivity"] - margin_db)


@inner
def senses(ether: MediumState, frame: Any, number: int) -> bool:
    """Whether a frame makes the channel busy for a radio."""
    if frame["sender"] == number:
        return True
    setup, channel = ether.air.radios[number], ether.radios[number]["channel"]
    power = power_in_band(ether, frame, number, channel)
    standard = standard_of(ether, number)
    relative_dbm = setup["sensitivity"] + standard["busy_margin_db"]
    busy_dbm = standard["busy_dbm"] if standard["access"] == DCF else relative_dbm
    return notices(ether, frame, number, channel, power) or power >= milliwatts(busy_dbm)


@inner
def reception(ether: MediumState, serial: int, number: int) -> float:
    """The milliwatts with which a radio got a frame that has just ended, or 0 if it did not."""
    frame, standard = frame_at(ether, serial), standard_of(ether, number)
    channel, start, end, rate = frame["channel"], frame["start"], frame["end"], frame["rate"]
    power = power_in_band(ether, frame, number, channel)
    if not is_on(ether, number, end) or not notices(ether, frame, number, channel, power):
        return 0.0
    noise = milliwatts(noise_dbm(ether, number))
    at_first = in_all = overlap = 0.0
    # With DCF, frames that begin within the detection time compete. Otherwise the first one wins.
    detects, grace = standard["access"] == DCF, standard["detection_us"]
    for other_serial in range(oldest_since(ether, start), ether.clock[0]["frames"]):
        other = frame_at(ether, other_serial)
        if other_serial == serial or other["end"] <= start or other["start"] >= end:
            continue
        if other["sender"] == number:
            return 0.0
        stray = power_in_band(ether, other, number, channel)
        earlier = other["start"] < start - grace or (not detects and other_serial < serial)
        if earlier and notices(ether, other, number, channel, stray):
            return 0.0  # it is busy with that one
        in_all += stray
        at_first += stray if other["start"] <= start + grace else 0.0
        if stray > noise / 10:
            overlap = max(overlap, min(end, other["end"]) - max(start, other["start"]))
    if detects and power < (noise + at_first) * milliwatts(standard["detection_db"]):
        return 0.0
    share = overlap / (end - start)
    errors = (1 - share) * errors_per_byte(ether.tables, rate, power / noise)
    if share:
        errors += share * errors_per_byte(ether.tables, rate, power / (noise + in_all))
    return power if uniform(frame["key"], -1 - number) < math.exp(-errors * frame["size"]) else 0.0


@inner
def switch(ether: MediumState, number: int, change: int, time: int) -> None:
    """While it is switched off, a radio draws nothing."""
    radio = ether.radios[number]
    radio["off"] += change
    if change > 0 and radio["off"] == 1:
        radio["off_since"], radio["flat_at"] = time, FOREVER
    elif not radio["off"]:
        radio["used"] -= ether.air.radios[number]["idle"] * (time - radio["off_since"])
        spend(ether, number, 0.0, 0, time)


@inner
def spend(ether: MediumState, number: int, current: float, lasts: int, time: int) -> None:
    """Draw a current in place of the idle one, and work out when the battery will be flat."""
    setup, radio = ether.air.radios[number], ether.radios[number]
    if setup["battery"] and radio["flat_at"] != NONE and not radio["off"]:
        radio["used"] += max(current - setup["idle"], 0.0) * lasts
        lasts_until = (setup["battery"] - radio["used"]) / max(setup["idle"], 1e-9)
        radio["flat_at"] = max(int(min(lasts_until, FOREVER)), time)
        ether.clock[0]["next_tick"] = min(ether.clock[0]["next_tick"], radio["flat_at"])
