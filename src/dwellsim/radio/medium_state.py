"""The state of the medium, and what each radio hears of the frames on the air."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import draw, inner, uniform
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.movement import AWAY, Segments
from dwellsim.messages.radio import FIXED, WIFI, RadioSetup
from dwellsim.messages.records import Records, record
from dwellsim.radio import standards
from dwellsim.radio.propagation import Position, fade, place_loss

NONE = -1

#: A radio as it runs. Its queue is linked from `head` to `tail`. At `due`, its `phase` ends.
#: A Wi-Fi radio counts `backoff` slots down from `idle_from`. `used` is charge beyond idling.
TRANSCEIVER = record(
    int64="off hub channel head tail queued phase due peer frame tries backoff backoffs idle_from "
    "sensed draws beacon check_at checked failures scan_at flat_at off_since",
    uint64="key",
    float64="used checked_dbm",
)
#: It is `over` once it has been reported, and its `time` is NONE once it has left its queue.
PACKET = record(int64="time station size tag next", bool="upward over")
#: `channel` is 0 to 2 for BLE. `answers` is the frame that it acknowledges.
FRAME = record(int64="start end sender type channel size rate answers", uint64="key")
#: `first_packet` is the serial number of packets[0], and `frames` counts all there have been.
CLOCK = record(
    int64="frames longest first_packet offered busy reports next_tick toggled moved altered"
)


class MediumState(NamedTuple):
    air: RadioSetup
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
    return power - place_loss(ether.air, ether.shadow_key, here, there)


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
    middle, width = standards.band(ether.air.radios[number]["type"], channel)
    its_middle, its_width = standards.band(frame["type"], frame["channel"])
    shared = min((width + its_width) / 2 - abs(middle - its_middle), width, its_width)
    if shared <= 0:
        return 0.0
    mean = milliwatts(mean_dbm(ether, frame["sender"], number, frame["start"]))
    return mean * fade(ether.air, frame["key"], number) * shared / its_width


@inner
def notices(ether: MediumState, frame: Any, number: int, channel: int, power: float) -> bool:
    """Whether a radio can lock on to a frame of this power."""
    setup = ether.air.radios[number]
    if frame["type"] != setup["type"] or frame["channel"] != channel:
        return False
    # Only Wi-Fi needs more than the noise to begin; the others try, and then make errors.
    return power >= milliwatts(setup["sensitivity"] - (0.0 if setup["type"] == WIFI else 5.0))


@inner
def senses(ether: MediumState, frame: Any, number: int) -> bool:
    """Whether a frame makes the channel busy for a radio."""
    if frame["sender"] == number:
        return True
    setup, channel = ether.air.radios[number], ether.radios[number]["channel"]
    power = power_in_band(ether, frame, number, channel)
    energy = standards.ENERGY_DBM if setup["type"] == WIFI else setup["sensitivity"] + 10
    return notices(ether, frame, number, channel, power) or power >= milliwatts(energy)


@inner
def reception(ether: MediumState, serial: int, number: int) -> float:
    """The milliwatts with which a radio got a frame that has just ended, or 0 if it did not."""
    frame, setup = frame_at(ether, serial), ether.air.radios[number]
    kind, channel, start, end = frame["type"], frame["channel"], frame["start"], frame["end"]
    power = power_in_band(ether, frame, number, channel)
    if not is_on(ether, number, end) or not notices(ether, frame, number, channel, power):
        return 0.0
    noise = milliwatts(standards.noise_dbm(kind, setup["sensitivity"]))
    at_first = in_all = overlap = 0.0
    grace = standards.PREAMBLE if kind == WIFI else 0
    for other_serial in range(oldest_since(ether, start), ether.clock[0]["frames"]):
        other = frame_at(ether, other_serial)
        if other_serial == serial or other["end"] <= start or other["start"] >= end:
            continue
        if other["sender"] == number:
            return 0.0
        stray = power_in_band(ether, other, number, channel)
        earlier = other["start"] < start - grace or (kind != WIFI and other_serial < serial)
        if earlier and notices(ether, other, number, channel, stray):
            return 0.0  # it is busy with that one
        in_all += stray
        at_first += stray if other["start"] <= start + grace else 0.0
        if stray > noise / 10:
            overlap = max(overlap, min(end, other["end"]) - max(start, other["start"]))
    if kind == WIFI and power < (noise + at_first) * milliwatts(standards.DETECTS_DB):
        return 0.0
    share = overlap / (end - start)
    errors = (1 - share) * standards.errors_per_byte(kind, frame["rate"], power / noise)
    if share:
        errors += share * standards.errors_per_byte(kind, frame["rate"], power / (noise + in_all))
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
