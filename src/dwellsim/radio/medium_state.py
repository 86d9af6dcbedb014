"""The state of the medium, and what each radio hears of the frames on the air."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import inlined, inner, uniform
from dwellsim.compiled.randomness import draw
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.movement import AWAY, Segments
from dwellsim.messages.radio import FIXED, RadioSetup
from dwellsim.messages.records import Records, record
from dwellsim.radio.frames import errors_per_byte
from dwellsim.radio.paths import KnownPaths, fixed_loss, place_of
from dwellsim.radio.propagation import Position, fade, place_loss
from dwellsim.radio.standards.access_methods import DCF
from dwellsim.radio.standards.base import RadioBand
from dwellsim.radio.standards.tables import StandardTables

NONE = -1

#: A radio as it runs. Its queue is linked from `head` to `tail`. At `due`, its `phase` ends.
#: With DCF it counts `backoff` slots down from `idle_from`. `used` is charge beyond idling.
#: `standard` and `channel`, here and in a frame, are rows of the tables.
#: It locks on to a frame from `lock_mw` up, and finds the channel busy from `busy_mw` up.
#: In a mesh it has the fields of a ROUTE, and `room` for so many more children. Its parent keeps
#: `held` packets for it, linked from `first_held`. It is `fetching` them from when a poll is
#: due until one is answered. `weakened` is a next hop behind a shut door.
#: It last `checked` its hub's beacons at that floor, x and y, after so many `door_moves`.
TRANSCEIVER = record(
    int64="standard off hub channel head tail queued phase due peer frame tries backoff backoffs "
    "idle_from sensed draws beacon check_at checked failures scan_at flat_at off_since "
    "next_hop cost hops joined link_cost room weakened rejoin_at search_at search_gap poll "
    "poll_at held first_held last_held awake_from checked_floor door_moves",
    bool="meshed relays sleepy fetching",
    uint64="key",
    float64="used checked_dbm checked_x checked_y noise_dbm noise_mw lock_mw busy_mw",
)
#: A queued packet. It is `over` once reported, and its `time` is NONE once it has left its queue.
#: In a mesh, it has made `hops` with `tries` so far, to or from `hub`, and may wait at a `holder`.
PACKET = record(int64="time station size tag next hops tries hub holder", bool="upward over")
#: A frame on the air. `rate` is a row of the tables. `answers` is the frame that it acknowledges.
FRAME = record(int64="start end sender channel size rate answers", uint64="key")
#: The medium's counters. `first_packet` is the serial number of packets[0], and `frames`
#: counts all that have been sent. The loop sets `rerouting` when it stops at `reroute_at`.
#: `some_away` is set while a station may be waiting for its carrier to come in.
CLOCK = record(
    int64="frames longest first_packet offered busy reports next_timer toggled moved altered "
    "reroute_at rerouting door_moves some_away"
)


class MediumState(NamedTuple):
    """All the arrays that the medium's compiled loop reads and changes."""

    setup: RadioSetup
    tables: StandardTables
    radios: Records
    #: The latest segment of each agent.
    moves: Segments
    packets: Records
    #: Two for each radio of a mesh: see `queues.spare`.
    spares: Records
    #: When each radio next polls, as a heap.
    polls: NDArray[np.int64]
    #: The latest frames, in a ring whose size is a power of two.
    frames: Records
    #: The radios that have something to send, as far as clock["busy"].
    busy: NDArray[np.int64]
    hubs: NDArray[np.int64]
    reports: Records
    clock: Records
    shadow_key: np.uint64
    known: KnownPaths


@inlined
def standard_of(state: MediumState, number: int) -> Any:
    """The constants of a radio's standard."""
    return state.tables.standards[state.radios[number]["standard"]]


@inlined
def same_standard(state: MediumState, number: int, other: int) -> bool:
    return bool(state.radios[number]["standard"] == state.radios[other]["standard"])


@inner
def report(
    state: MediumState,
    time: int,
    kind: int,
    radio: int,
    other: int,
    tag: int,
    tries: int,
    rssi: float,
) -> None:
    entry = state.reports[state.clock[0]["reports"]]
    entry["time"], entry["kind"], entry["radio"], entry["other"] = time, kind, radio, other
    entry["tag"], entry["tries"], entry["rssi"], entry["hops"] = tag, tries, rssi, 0
    state.clock[0]["reports"] += 1


@inlined
def fresh_key(state: MediumState, number: int) -> np.uint64:
    """A fresh key from a radio's own stream."""
    radio = state.radios[number]
    radio["draws"] += 1
    return draw(radio["key"], radio["draws"])


@inlined
def position(state: MediumState, number: int, time: int) -> Position:
    settings = state.setup.radios[number]
    if settings["agent"] == FIXED:
        return place_of(state.setup, number)
    move = state.moves[settings["agent"]]
    share = 1.0
    if time < move["end"]:
        share = max(time - move["start"], 0) / max(move["end"] - move["start"], 1)
    return (
        np.int64(move["to_floor"] if share >= 0.5 else move["from_floor"]),  # type: ignore[return-value]
        move["from_x"] + (move["to_x"] - move["from_x"]) * share,
        move["from_y"] + (move["to_y"] - move["from_y"]) * share,
    )


@inlined
def is_on(state: MediumState, number: int, time: int) -> bool:
    return bool(state.radios[number]["off"] == 0 and position(state, number, time)[0] != AWAY)


@inlined
def mean_dbm(state: MediumState, sender: int, receiver: int, time: int) -> float:
    power: float = state.setup.radios[sender]["power"]
    standard = standard_of(state, sender)
    band = RadioBand(
        standard["loss_at_one_metre_db"],
        standard["obstacle_factor"],
        standard["ghz_above"],
        standard["floor_factor"],
    )
    if state.setup.radios[sender]["agent"] == state.setup.radios[receiver]["agent"] == FIXED:
        return power - fixed_loss(
            state.known, state.setup, band, state.shadow_key, sender, receiver
        )
    here, there = position(state, sender, time), position(state, receiver, time)
    if here[0] == AWAY or there[0] == AWAY:
        return -300.0
    return power - place_loss(state.setup, band, state.shadow_key, here, there)


@inner
def milliwatts(dbm: float) -> float:
    return math.exp(dbm * (math.log(10) / 10))


@inner
def dbm_of(power: float) -> float:
    return 10 * math.log10(power)


@inlined
def frame_at(state: MediumState, serial: int) -> Any:
    return state.frames[serial & (len(state.frames) - 1)]


@inlined
def oldest_since(state: MediumState, time: int) -> int:
    """The serial number of the oldest frame that may end after `time`."""
    clock = state.clock[0]
    serial, least = clock["frames"], max(clock["frames"] - len(state.frames), 0)
    while serial > least and frame_at(state, serial - 1)["start"] + clock["longest"] > time:
        serial -= 1
    return int(serial)


@inlined
def power_in_band(state: MediumState, frame: Any, number: int, channel: int) -> float:
    """The milliwatts of a frame that reach a radio on a channel."""
    own, its = state.tables.channels[channel], state.tables.channels[frame["channel"]]
    width, its_width = own["width_mhz"], its["width_mhz"]
    shared = min((width + its_width) / 2 - abs(own["mhz"] - its["mhz"]), width, its_width)
    if shared <= 0:
        return 0.0
    mean = milliwatts(mean_dbm(state, frame["sender"], number, frame["start"]))
    return float(mean * fade(state.setup, frame["key"], number) * shared / its_width)


@inlined
def notices(state: MediumState, frame: Any, number: int, channel: int, power: float) -> bool:
    """Whether a radio can lock on to a frame of this power."""
    # Each standard has channels of its own.
    return bool(frame["channel"] == channel and power >= state.radios[number]["lock_mw"])


@inner
def is_free_for(state: MediumState, wanted: Any, number: int) -> bool:
    """Whether a radio was neither sending nor locked on to another frame when this one began.

    It is worked out only in a mesh, whose routers are often busy. Other radios count as free.
    """
    free_from, start = 0, wanted["start"]
    for serial in range(
        oldest_since(state, start - state.clock[0]["longest"]), state.clock[0]["frames"]
    ):
        frame = frame_at(state, serial)
        if frame["start"] >= start:
            break
        if frame["sender"] == number:
            free_from = frame["end"] + standard_of(state, number)["turnaround_us"]
        elif frame["start"] >= free_from:
            power = power_in_band(state, frame, number, wanted["channel"])
            if notices(state, frame, number, wanted["channel"], power):
                free_from = frame["end"]
    return bool(start >= free_from)


@inlined
def locks_on(state: MediumState, frame: Any, number: int, channel: int, power: float) -> bool:
    noticed = notices(state, frame, number, channel, power)
    return noticed and (not state.radios[number]["meshed"] or is_free_for(state, frame, number))


@inlined
def senses(state: MediumState, frame: Any, number: int) -> bool:
    """Whether a frame makes the channel busy for a radio."""
    if frame["sender"] == number:
        return True
    radio = state.radios[number]
    power = power_in_band(state, frame, number, radio["channel"])
    return power >= radio["busy_mw"] or locks_on(state, frame, number, radio["channel"], power)


@inlined
def reception(state: MediumState, serial: int, number: int) -> float:
    """The milliwatts with which a radio got a frame that has just ended, or 0 if it did not."""
    frame, standard = frame_at(state, serial), standard_of(state, number)
    channel, start, end, rate = frame["channel"], frame["start"], frame["end"], frame["rate"]
    power = power_in_band(state, frame, number, channel)
    if not is_on(state, number, end) or not notices(state, frame, number, channel, power):
        return 0.0
    noise = state.radios[number]["noise_mw"]
    at_first = in_all = overlap = 0.0
    # With DCF, frames that begin within the detection time compete. Otherwise the first one wins.
    detects, grace = standard["access"] == DCF, standard["detection_us"]
    for other_serial in range(oldest_since(state, start), state.clock[0]["frames"]):
        other = frame_at(state, other_serial)
        if other_serial == serial or other["end"] <= start or other["start"] >= end:
            continue
        if other["sender"] == number:
            return 0.0
        stray = power_in_band(state, other, number, channel)
        earlier = other["start"] < start - grace or (not detects and other_serial < serial)
        if earlier and locks_on(state, other, number, channel, stray):
            return 0.0  # it is busy with that one
        in_all += stray
        at_first += stray if other["start"] <= start + grace else 0.0
        if stray > noise / 10:
            overlap = max(overlap, min(end, other["end"]) - max(start, other["start"]))
    if detects and power < (noise + at_first) * milliwatts(standard["detection_db"]):
        return 0.0
    share = overlap / (end - start)
    errors = (1 - share) * errors_per_byte(state.tables, rate, power / noise)
    if share:
        errors += share * errors_per_byte(state.tables, rate, power / (noise + in_all))
    return power if uniform(frame["key"], -1 - number) < math.exp(-errors * frame["size"]) else 0.0


@inner
def switch(state: MediumState, number: int, change: int, time: int) -> None:
    """Add (1) or remove (-1) a reason for a radio to be off. While off, it draws nothing."""
    radio = state.radios[number]
    radio["off"] += change
    if change > 0 and radio["off"] == 1:
        radio["off_since"], radio["flat_at"] = time, FOREVER
    elif not radio["off"]:
        radio["used"] -= state.setup.radios[number]["idle"] * (time - radio["off_since"])
        draw_current(state, number, 0.0, 0, time)


@inlined
def draw_current(state: MediumState, number: int, current: float, lasts: int, time: int) -> None:
    """Draw a current in place of the idle one, and work out when the battery will be flat."""
    settings, radio = state.setup.radios[number], state.radios[number]
    if settings["battery"] and radio["flat_at"] != NONE and not radio["off"]:
        radio["used"] += max(current - settings["idle"], 0.0) * lasts
        lasts_until = (settings["battery"] - radio["used"]) / max(settings["idle"], 1e-9)
        radio["flat_at"] = max(int(min(lasts_until, FOREVER)), time)
        state.clock[0]["next_timer"] = min(state.clock[0]["next_timer"], radio["flat_at"])
