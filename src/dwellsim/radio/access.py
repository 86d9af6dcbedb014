"""How each radio gets its frames onto the air: queues, contention, acknowledgements and retries."""

import math
from typing import Any

import numpy as np

from dwellsim.compiled import inner, uniform
from dwellsim.messages.radio import ARRIVED, BACKBONE, BLE, IEEE_802_15_4, LOST, UNSENT, WIFI, WIRED
from dwellsim.radio import links, standards
from dwellsim.radio.medium_state import (
    NONE,
    MediumState,
    dbm_of,
    frame_at,
    is_on,
    luck,
    mean_dbm,
    oldest_since,
    reception,
    report,
    senses,
    spend,
)
from dwellsim.radio.standards import DIFS, PREAMBLE, SIFS, SLOT

#: A radio's phase, named for what happens at its end.
IDLE, BEGIN, ASSESS, SEND, SENT, ANSWER, ANSWERED, TIME_OUT, CARRIED = range(9)


@inner
def packet_at(ether: MediumState, serial: int) -> Any:
    return ether.packets[serial - ether.clock[0]["first_packet"]]


@inner
def offer(ether: MediumState, serial: int) -> None:
    """Put a packet in the queue of the radio that is to send it."""
    packet = packet_at(ether, serial)
    station, time = packet["station"], packet["time"]
    kind, sender = ether.air.radios[station]["type"], station
    if not is_on(ether, station, time):
        return _refuse(ether, packet, UNSENT, NONE)
    if kind != WIRED and not packet["upward"]:
        sender = _hub_for(ether, station, time)
    if sender == NONE or ether.radios[sender]["queued"] >= ether.air.radios[sender]["queue"]:
        return _refuse(
            ether, packet, LOST, ether.radios[station]["hub"] if sender == station else sender
        )
    radio = ether.radios[sender]
    packet["next"] = NONE
    if radio["queued"]:
        packet_at(ether, radio["tail"])["next"] = serial
    else:
        radio["head"] = serial
    radio["tail"] = serial
    radio["queued"] += 1
    if radio["phase"] == IDLE:
        ether.busy[ether.clock[0]["busy"]] = sender
        ether.clock[0]["busy"] += 1
        _begin(ether, sender, time, True)
    return None


@inner
def _refuse(ether: MediumState, packet: Any, kind: int, hub: int) -> None:
    _close(ether, packet, kind, packet["time"], hub, 0, np.nan)
    packet["time"] = NONE


@inner
def _hub_for(ether: MediumState, station: int, time: int) -> int:
    if ether.air.radios[station]["type"] == WIFI:
        return int(ether.radios[station]["hub"])
    return links.best_hub(ether, station, time)[0]


@inner
def _close(
    ether: MediumState, packet: Any, kind: int, time: int, hub: int, tries: int, rssi: float
) -> None:
    if not packet["over"]:
        packet["over"] = True
        report(ether, time, kind, packet["station"], hub, packet["tag"], tries, rssi)


@inner
def _hub_of(ether: MediumState, number: int) -> int:
    """Of the exchange that this radio leads."""
    return number if ether.air.radios[number]["hub"] else int(ether.radios[number]["peer"])


@inner
def _drop(ether: MediumState, number: int, time: int) -> None:
    """Be done with the first packet in the queue, which is lost unless it has arrived."""
    radio = ether.radios[number]
    packet = packet_at(ether, radio["head"])
    _close(ether, packet, LOST, time, _hub_of(ether, number), radio["tries"], np.nan)
    packet["time"] = NONE
    radio["head"], radio["tries"] = packet["next"], 0
    radio["queued"] -= 1


@inner
def _begin(ether: MediumState, number: int, time: int, fresh: bool) -> None:
    """Start a try at the first packet that can still be sent. `fresh`: the radio was idle."""
    radio, setup = ether.radios[number], ether.air.radios[number]
    kind = setup["type"]
    while radio["queued"]:
        packet = packet_at(ether, radio["head"])
        if kind in (BLE, WIRED):
            radio["peer"] = BACKBONE
        elif setup["hub"]:
            radio["peer"] = packet["station"]
        else:
            radio["peer"] = _hub_for(ether, number, time)
        stale = kind == WIFI and time - packet["time"] > standards.LIFETIME
        alone = radio["peer"] == NONE and kind in (WIFI, IEEE_802_15_4)
        if is_on(ether, number, time) and not stale and not alone:
            break
        if alone:
            links.link(ether, number, NONE, time, np.nan)
        _drop(ether, number, time)
    if not radio["queued"]:
        radio["phase"] = IDLE
    elif kind == WIFI:
        _contend(ether, number, time, fresh)
    elif kind == IEEE_802_15_4:
        if not setup["hub"]:
            radio["channel"] = ether.radios[radio["peer"]]["channel"]
        radio["backoffs"] = 0
        _back_off(ether, number, time)
    elif kind == BLE:
        delay = int(uniform(luck(ether, number), 0) * standards.ADVERTISING_DELAY)
        radio["channel"], radio["phase"], radio["due"] = 0, SEND, time + delay
    else:
        bits = 8 * packet_at(ether, radio["head"])["size"]
        radio["phase"], radio["due"] = CARRIED, time + math.ceil(bits / setup["rate"])


@inner
def _contend(ether: MediumState, number: int, time: int, fresh: bool) -> None:
    """Wi-Fi: wait until the channel has been idle for DIFS, and then for the back-off."""
    radio, busy_until = ether.radios[number], time
    for serial in range(oldest_since(ether, time), ether.clock[0]["frames"]):
        frame = frame_at(ether, serial)
        if frame["end"] > time and senses(ether, frame, number):
            busy_until, radio["sensed"] = max(busy_until, frame["end"]), serial
    window = min((standards.CW_LEAST + 1 << radio["failures"]) - 1, standards.CW_MOST)
    slots = int(uniform(luck(ether, number), 0) * (window + 1))
    radio["backoff"] = 0 if fresh and busy_until == time else slots
    radio["idle_from"] = busy_until + DIFS
    radio["phase"], radio["due"] = SEND, radio["idle_from"] + SLOT * radio["backoff"]


@inner
def _back_off(ether: MediumState, number: int, time: int) -> None:
    """802.15.4: wait a random time, and then listen for a moment."""
    radio = ether.radios[number]
    exponent = min(standards.BE_LEAST + radio["backoffs"], standards.BE_MOST)
    units = int(uniform(luck(ether, number), 0) * 2**exponent)
    radio["phase"], radio["due"] = ASSESS, time + units * standards.BACKOFF_UNIT + standards.CCA


@inner
def _transmit(
    ether: MediumState, number: int, time: int, payload: int, rate: int, answers: int
) -> int:
    """Put a frame on the air, and hold back the Wi-Fi radios that sense it. Returns its serial."""
    clock, setup = ether.clock[0], ether.air.radios[number]
    serial = clock["frames"]
    frame = frame_at(ether, serial)
    frame["sender"], frame["type"], frame["key"] = number, setup["type"], luck(ether, number)
    frame["channel"] = ether.radios[number]["channel"]
    frame["size"], frame["rate"] = standards.frame_bytes(setup["type"], payload), rate
    lasts = standards.airtime(setup["type"], frame["size"], rate)
    frame["start"], frame["end"], frame["answers"] = time, time + lasts, answers
    clock["frames"], clock["longest"] = serial + 1, max(clock["longest"], lasts)
    spend(ether, number, setup["sending"], lasts, time)
    for other in ether.busy[: clock["busy"]]:
        radio = ether.radios[other]
        waits = radio["phase"] == SEND and ether.air.radios[other]["type"] == WIFI
        if not waits or (radio["due"] <= time + PREAMBLE and other != number):
            continue
        # Whoever heard a frame keeps quiet for its acknowledgement too.
        if (answers != NONE and radio["sensed"] == answers) or senses(ether, frame, other):
            counted = max(time + PREAMBLE - radio["idle_from"], 0) // SLOT
            radio["backoff"], radio["sensed"] = max(radio["backoff"] - counted, 0), serial
            radio["idle_from"] = max(radio["idle_from"], frame["end"] + DIFS)
            radio["due"] = radio["idle_from"] + SLOT * radio["backoff"]
    return int(serial)


@inner
def proceed(ether: MediumState, number: int) -> None:
    """A radio's phase is over."""
    radio, setup = ether.radios[number], ether.air.radios[number]
    phase, time = radio["phase"], radio["due"]
    if phase == BEGIN:
        _begin(ether, number, time, False)
    elif phase == ASSESS:
        _assess(ether, number, time)
    elif phase == SEND:
        _send(ether, number, time)
    elif phase == SENT and setup["type"] == BLE:
        _advertised(ether, number, time)
    elif phase == SENT:
        _sent(ether, number, time)
    elif phase == ANSWER:
        rate = standards.ack_rate(frame_at(ether, radio["frame"])["rate"])
        radio["frame"] = _transmit(ether, radio["peer"], time, NONE, rate, radio["frame"])
        radio["phase"], radio["due"] = ANSWERED, frame_at(ether, radio["frame"])["end"]
    elif phase == ANSWERED:
        _answered(ether, number, time)
    elif phase == TIME_OUT:
        _failed(ether, number, time)
        _begin(ether, number, time, False)
    else:
        radio["tries"] = 1
        if is_on(ether, number, time) and uniform(luck(ether, number), 0) >= setup["loss"]:
            packet = packet_at(ether, radio["head"])
            _close(ether, packet, ARRIVED, time + setup["latency"], BACKBONE, 1, np.nan)
        _drop(ether, number, time)
        _begin(ether, number, time, False)


@inner
def _assess(ether: MediumState, number: int, time: int) -> None:
    radio, since = ether.radios[number], time - standards.CCA
    spend(ether, number, ether.air.radios[number]["receiving"], standards.CCA, time)
    busy = False
    for serial in range(oldest_since(ether, since), ether.clock[0]["frames"]):
        frame = frame_at(ether, serial)
        busy = busy or (frame["end"] > since and senses(ether, frame, number))
    if not busy:
        radio["phase"], radio["due"] = SEND, time + standards.TURNAROUND
    elif radio["backoffs"] < standards.BACKOFFS:
        radio["backoffs"] += 1
        _back_off(ether, number, time)
    else:
        _drop(ether, number, time)
        _begin(ether, number, time, False)


@inner
def _send(ether: MediumState, number: int, time: int) -> None:
    radio, setup, rate = ether.radios[number], ether.air.radios[number], 0
    if not is_on(ether, number, time):
        return _begin(ether, number, time, False)
    if setup["type"] == WIFI:
        noise = standards.noise_dbm(WIFI, ether.air.radios[radio["peer"]]["sensitivity"])
        snr = 0.0 if setup["rate"] else mean_dbm(ether, number, radio["peer"], time) - noise
        rate = standards.rate_for(setup["rate"], snr, radio["tries"])
    radio["tries"] += setup["type"] != BLE or radio["channel"] == 0
    radio["phase"] = SENT
    size = packet_at(ether, radio["head"])["size"]
    radio["frame"] = _transmit(ether, number, time, size, rate, NONE)
    radio["due"] = frame_at(ether, radio["frame"])["end"]
    return None


@inner
def _sent(ether: MediumState, number: int, time: int) -> None:
    radio, setup = ether.radios[number], ether.air.radios[number]
    frame, peer = frame_at(ether, radio["frame"]), radio["peer"]
    wifi, hub = setup["type"] == WIFI, _hub_of(ether, number)
    if not wifi and ether.radios[peer]["phase"] == IDLE:
        ether.radios[peer]["channel"] = ether.radios[hub]["channel"]
    tuned = ether.radios[peer]["channel"] == frame["channel"]
    power = reception(ether, radio["frame"], peer) if tuned else 0.0
    wait = SIFS + SLOT + 20 if wifi else standards.ACK_WAIT
    spend(ether, number, setup["receiving"], wait, time)
    if power:
        spend(ether, peer, ether.air.radios[peer]["receiving"], time - frame["start"], time)
        packet = packet_at(ether, radio["head"])
        _close(ether, packet, ARRIVED, time, hub, radio["tries"], dbm_of(power))
        radio["phase"], radio["due"] = ANSWER, time + (SIFS if wifi else standards.TURNAROUND)
    else:
        radio["phase"], radio["due"] = TIME_OUT, time + wait


@inner
def _answered(ether: MediumState, number: int, time: int) -> None:
    radio, setup = ether.radios[number], ether.air.radios[number]
    wifi, power = setup["type"] == WIFI, reception(ether, radio["frame"], number)
    if power:
        radio["failures"] = 0
        if not wifi and not setup["hub"]:
            links.link(ether, number, radio["peer"], time, dbm_of(power))
        _drop(ether, number, time)
        radio["phase"], radio["due"] = BEGIN, time + (0 if wifi else standards.LIFS)
    else:
        asked = frame_at(ether, radio["frame"])["start"] - standards.TURNAROUND
        radio["phase"], radio["due"] = TIME_OUT, time if wifi else asked + standards.ACK_WAIT


@inner
def _failed(ether: MediumState, number: int, time: int) -> None:
    """Wi-Fi counts failed tries, even across a packet that went stale; 802.15.4 failed packets."""
    radio = ether.radios[number]
    if ether.air.radios[number]["type"] == WIFI:
        radio["failures"] = (radio["failures"] + 1) % standards.WIFI_TRIES
        if not radio["failures"]:
            _drop(ether, number, time)
    elif radio["tries"] >= standards.LOW_RATE_TRIES:
        _drop(ether, number, time)
        radio["failures"] += 1
        if radio["failures"] >= standards.FAILURES_TO_PART:  # with no beacons, its only sign
            links.link(ether, number, NONE, time, np.nan)


@inner
def _advertised(ether: MediumState, number: int, time: int) -> None:
    """It goes out on three channels in turn, and each scanner listens to one at a time."""
    radio, best, strongest = ether.radios[number], NONE, 0.0
    for hub in ether.hubs:
        listens = (time // standards.SCAN_WINDOW + hub) % 3 == radio["channel"]
        if listens and ether.air.radios[hub]["type"] == BLE:
            power = reception(ether, radio["frame"], hub)
            if power > strongest:
                best, strongest = hub, power
    if best != NONE:
        _close(ether, packet_at(ether, radio["head"]), ARRIVED, time, best, 1, dbm_of(strongest))
    if radio["channel"] < 2:
        radio["channel"] += 1
        radio["phase"], radio["due"] = SEND, time + standards.ADVERTISING_GAP
    else:
        _drop(ether, number, time)
        _begin(ether, number, time, False)
