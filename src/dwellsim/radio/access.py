"""How each radio gets its frames onto the air: queues, contention, acknowledgements and retries."""

import math
from typing import Any

import numpy as np

from dwellsim.compiled import inner, uniform
from dwellsim.messages.radio import ARRIVED, BACKBONE, LOST, UNSENT
from dwellsim.radio import links
from dwellsim.radio.frames import airtime_us, rate_for
from dwellsim.radio.medium_state import (
    NONE,
    MediumState,
    dbm_of,
    frame_at,
    is_on,
    luck,
    mean_dbm,
    noise_dbm,
    oldest_since,
    reception,
    report,
    same_standard,
    senses,
    spend,
    standard_of,
)
from dwellsim.radio.standards.access_methods import ADVERTISING, CSMA, DCF, WIRE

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
    sender = station
    if not is_on(ether, station, time):
        return _refuse(ether, packet, UNSENT, NONE)
    if standard_of(ether, station)["access"] != WIRE and not packet["upward"]:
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
    if standard_of(ether, station)["access"] == DCF:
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
    standard = standard_of(ether, number)
    method = standard["access"]
    while radio["queued"]:
        packet = packet_at(ether, radio["head"])
        if method in (ADVERTISING, WIRE):
            radio["peer"] = BACKBONE
        elif setup["hub"]:
            radio["peer"] = packet["station"]
        else:
            radio["peer"] = _hub_for(ether, number, time)
        stale = method == DCF and time - packet["time"] > standard["lifetime_us"]
        alone = radio["peer"] == NONE and method in (DCF, CSMA)
        if is_on(ether, number, time) and not stale and not alone:
            break
        if alone:
            links.link(ether, number, NONE, time, np.nan)
        _drop(ether, number, time)
    if not radio["queued"]:
        radio["phase"] = IDLE
    elif method == DCF:
        _contend(ether, number, time, fresh)
    elif method == CSMA:
        if not setup["hub"]:
            radio["channel"] = ether.radios[radio["peer"]]["channel"]
        radio["backoffs"] = 0
        _back_off(ether, number, time)
    elif method == ADVERTISING:
        delay = int(uniform(luck(ether, number), 0) * standard["delay_us"])
        radio["channel"], radio["phase"], radio["due"] = (
            standard["first_channel"],
            SEND,
            time + delay,
        )
    else:
        bits = 8 * packet_at(ether, radio["head"])["size"]
        radio["phase"], radio["due"] = CARRIED, time + math.ceil(bits / setup["rate"])


@inner
def _contend(ether: MediumState, number: int, time: int, fresh: bool) -> None:
    """DCF: wait until the channel has been idle for DIFS, and then for the back-off."""
    radio, standard, busy_until = ether.radios[number], standard_of(ether, number), time
    for serial in range(oldest_since(ether, time), ether.clock[0]["frames"]):
        frame = frame_at(ether, serial)
        if frame["end"] > time and senses(ether, frame, number):
            busy_until, radio["sensed"] = max(busy_until, frame["end"]), serial
    window = min((standard["least_window"] + 1 << radio["failures"]) - 1, standard["most_window"])
    slots = int(uniform(luck(ether, number), 0) * (window + 1))
    radio["backoff"] = 0 if fresh and busy_until == time else slots
    radio["idle_from"] = busy_until + standard["difs_us"]
    radio["phase"], radio["due"] = SEND, radio["idle_from"] + standard["slot_us"] * radio["backoff"]


@inner
def _back_off(ether: MediumState, number: int, time: int) -> None:
    """CSMA: wait a random time, and then listen for a moment."""
    radio, standard = ether.radios[number], standard_of(ether, number)
    exponent = min(standard["least_exponent"] + radio["backoffs"], standard["most_exponent"])
    units = int(uniform(luck(ether, number), 0) * 2**exponent)
    wait = units * standard["backoff_unit_us"] + standard["assessment_us"]
    radio["phase"], radio["due"] = ASSESS, time + wait


@inner
def _transmit(
    ether: MediumState, number: int, time: int, size: int, rate: int, answers: int
) -> int:
    """Put a frame on the air, and hold back the DCF radios that sense it. Returns its serial."""
    clock, setup = ether.clock[0], ether.air.radios[number]
    serial = clock["frames"]
    frame = frame_at(ether, serial)
    frame["sender"], frame["key"] = number, luck(ether, number)
    frame["channel"] = ether.radios[number]["channel"]
    frame["size"], frame["rate"] = size, rate
    lasts = airtime_us(standard_of(ether, number), size, ether.tables.rates[rate]["mbps"])
    frame["start"], frame["end"], frame["answers"] = time, time + lasts, answers
    clock["frames"], clock["longest"] = serial + 1, max(clock["longest"], lasts)
    spend(ether, number, setup["sending"], lasts, time)
    for other in ether.busy[: clock["busy"]]:
        radio, its = ether.radios[other], standard_of(ether, other)
        waits, noticed = radio["phase"] == SEND and its["access"] == DCF, time + its["detection_us"]
        if not waits or (radio["due"] <= noticed and other != number):
            continue
        # Whoever heard a frame keeps quiet for its acknowledgement too.
        if (answers != NONE and radio["sensed"] == answers) or senses(ether, frame, other):
            counted = max(noticed - radio["idle_from"], 0) // its["slot_us"]
            radio["backoff"], radio["sensed"] = max(radio["backoff"] - counted, 0), serial
            radio["idle_from"] = max(radio["idle_from"], frame["end"] + its["difs_us"])
            radio["due"] = radio["idle_from"] + its["slot_us"] * radio["backoff"]
    return int(serial)


@inner
def proceed(ether: MediumState, number: int) -> None:
    """A radio's phase is over."""
    radio, setup = ether.radios[number], ether.air.radios[number]
    phase, time, standard = radio["phase"], radio["due"], standard_of(ether, number)
    if phase == BEGIN:
        _begin(ether, number, time, False)
    elif phase == ASSESS:
        _assess(ether, number, time)
    elif phase == SEND:
        _send(ether, number, time)
    elif phase == SENT and standard["access"] == ADVERTISING:
        _advertised(ether, number, time)
    elif phase == SENT:
        _sent(ether, number, time)
    elif phase == ANSWER:
        rate = ether.tables.rates[frame_at(ether, radio["frame"])["rate"]]["ack_rate"]
        size = standard["ack_bytes"]
        radio["frame"] = _transmit(ether, radio["peer"], time, size, rate, radio["frame"])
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
    radio, standard = ether.radios[number], standard_of(ether, number)
    since = time - standard["assessment_us"]
    spend(ether, number, ether.air.radios[number]["receiving"], time - since, time)
    busy = False
    for serial in range(oldest_since(ether, since), ether.clock[0]["frames"]):
        frame = frame_at(ether, serial)
        busy = busy or (frame["end"] > since and senses(ether, frame, number))
    if not busy:
        radio["phase"], radio["due"] = SEND, time + standard["turnaround_us"]
    elif radio["backoffs"] < standard["backoffs"]:
        radio["backoffs"] += 1
        _back_off(ether, number, time)
    else:
        _drop(ether, number, time)
        _begin(ether, number, time, False)


@inner
def _send(ether: MediumState, number: int, time: int) -> None:
    radio, standard = ether.radios[number], standard_of(ether, number)
    if not is_on(ether, number, time):
        return _begin(ether, number, time, False)
    advertises = standard["access"] == ADVERTISING
    mbps, snr_db = ether.air.radios[number]["rate"], -np.inf
    if standard["rates"] > 1 and not mbps and not advertises:
        snr_db = mean_dbm(ether, number, radio["peer"], time) - noise_dbm(ether, radio["peer"])
    rate = rate_for(ether.tables, standard, mbps, snr_db, radio["tries"])
    radio["tries"] += not advertises or radio["channel"] == standard["first_channel"]
    radio["phase"] = SENT
    size = packet_at(ether, radio["head"])["size"] + standard["header_bytes"]
    radio["frame"] = _transmit(ether, number, time, size, rate, NONE)
    radio["due"] = frame_at(ether, radio["frame"])["end"]
    return None


@inner
def _sent(ether: MediumState, number: int, time: int) -> None:
    """A data frame has ended. If its receiver got it, an acknowledgement follows."""
    radio, standard = ether.radios[number], standard_of(ether, number)
    frame, peer, hub = frame_at(ether, radio["frame"]), radio["peer"], _hub_of(ether, number)
    if standard["access"] == CSMA and ether.radios[peer]["phase"] == IDLE:
        ether.radios[peer]["channel"] = ether.radios[hub]["channel"]
    tuned = ether.radios[peer]["channel"] == frame["channel"]
    power = reception(ether, radio["frame"], peer) if tuned else 0.0
    spend(ether, number, ether.air.radios[number]["receiving"], standard["ack_wait_us"], time)
    if power:
        spend(ether, peer, ether.air.radios[peer]["receiving"], time - frame["start"], time)
        packet = packet_at(ether, radio["head"])
        _close(ether, packet, ARRIVED, time, hub, radio["tries"], dbm_of(power))
        radio["phase"], radio["due"] = ANSWER, time + standard["turnaround_us"]
    else:
        radio["phase"], radio["due"] = TIME_OUT, time + standard["ack_wait_us"]


@inner
def _answered(ether: MediumState, number: int, time: int) -> None:
    """An acknowledgement has ended. If it was lost, CSMA waits out its time before a retry."""
    radio, standard = ether.radios[number], standard_of(ether, number)
    csma, power = standard["access"] == CSMA, reception(ether, radio["frame"], number)
    if power:
        radio["failures"] = 0
        if csma and not ether.air.radios[number]["hub"]:
            links.link(ether, number, radio["peer"], time, dbm_of(power))
        _drop(ether, number, time)
        radio["phase"], radio["due"] = BEGIN, time + standard["gap_us"]
    else:
        sent = frame_at(ether, radio["frame"])["start"] - standard["turnaround_us"]
        radio["phase"] = TIME_OUT
        radio["due"] = max(sent + standard["ack_wait_us"], time) if csma else time


@inner
def _failed(ether: MediumState, number: int, time: int) -> None:
    """`failures` counts tries with DCF, even across a stale packet, and packets with CSMA."""
    radio, standard = ether.radios[number], standard_of(ether, number)
    if standard["access"] == DCF:
        radio["failures"] = (radio["failures"] + 1) % standard["tries"]
        if not radio["failures"]:
            _drop(ether, number, time)
    elif radio["tries"] >= standard["tries"]:
        _drop(ether, number, time)
        radio["failures"] += 1
        if radio["failures"] >= standard["failures_to_disconnect"]:
            links.link(ether, number, NONE, time, np.nan)


@inner
def _advertised(ether: MediumState, number: int, time: int) -> None:
    """An advertisement has ended on one channel. Each hub listens to one channel at a time."""
    radio, standard, best, strongest = ether.radios[number], standard_of(ether, number), NONE, 0.0
    nth_channel = radio["channel"] - standard["first_channel"]
    for hub in ether.hubs:
        listens = (time // standard["scan_window_us"] + hub) % standard["channels"] == nth_channel
        if listens and same_standard(ether, hub, number):
            power = reception(ether, radio["frame"], hub)
            if power > strongest:
                best, strongest = hub, power
    if best != NONE:
        _close(ether, packet_at(ether, radio["head"]), ARRIVED, time, best, 1, dbm_of(strongest))
    if nth_channel + 1 < standard["channels"]:
        radio["channel"] += 1
        radio["phase"], radio["due"] = SEND, time + standard["gap_us"]
    else:
        _drop(ether, number, time)
        _begin(ether, number, time, False)
