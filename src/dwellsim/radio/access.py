"""How each radio gets its frames onto the air: queues, contention, acknowledgements and retries."""

import math

import numpy as np

from dwellsim.compiled import inlined, inner, uniform
from dwellsim.messages.radio import ARRIVED, BACKBONE, LOST, UNSENT
from dwellsim.radio import links
from dwellsim.radio.frames import airtime_us, rate_for
from dwellsim.radio.medium_state import (
    NONE,
    MediumState,
    dbm_of,
    draw_current,
    frame_at,
    fresh_key,
    is_on,
    mean_dbm,
    oldest_since,
    reception,
    same_standard,
    senses,
    standard_of,
)
from dwellsim.radio.mesh import forwarding
from dwellsim.radio.queues import (
    ANSWER,
    ANSWERED,
    ASSESS,
    BEGIN,
    CARRIED,
    IDLE,
    SEND,
    SENT,
    TIME_OUT,
    close,
    enqueue,
    is_full,
    packet_at,
    refuse,
)
from dwellsim.radio.standards.access_methods import ADVERTISING, CSMA, DCF, WIRE


@inlined
def offer(state: MediumState, serial: int) -> None:
    """Put a packet in the queue of the radio that is to send it."""
    packet = packet_at(state, serial)
    station, time = packet["station"], packet["time"]
    sender = station
    if not is_on(state, station, time):
        return refuse(state, packet, UNSENT, time, NONE)
    if state.radios[station]["meshed"]:
        return forwarding.send_off(state, serial)
    if standard_of(state, station)["access"] != WIRE and not packet["upward"]:
        sender = _hub_for(state, station, time)
    if sender == NONE or is_full(state, sender):
        hub = state.radios[station]["hub"] if sender == station else sender
        return refuse(state, packet, LOST, time, hub)
    if enqueue(state, sender, serial, time):
        _begin(state, sender, time, True)
    return None


@inlined
def _hub_for(state: MediumState, station: int, time: int) -> int:
    """The hub that a station's frames go to and come from, or NONE."""
    if standard_of(state, station)["access"] == DCF:
        return int(state.radios[station]["hub"])
    return links.best_hub(state, station, time)[0]


@inlined
def _hub_of(state: MediumState, number: int) -> int:
    """The hub in the exchange that this radio has begun."""
    return number if state.setup.radios[number]["hub"] else int(state.radios[number]["peer"])


@inner
def _drop(state: MediumState, number: int, time: int) -> None:
    """Take the first packet off the queue. It is lost unless it has arrived."""
    radio = state.radios[number]
    packet = packet_at(state, radio["head"])
    close(state, packet, LOST, time, _hub_of(state, number), radio["tries"], np.nan)
    packet["time"] = NONE
    radio["head"], radio["tries"] = packet["next"], 0
    radio["queued"] -= 1


@inner
def _begin(state: MediumState, number: int, time: int, fresh: bool) -> None:
    """Start a try at the first packet that can still be sent. `fresh`: the radio was idle."""
    radio, settings = state.radios[number], state.setup.radios[number]
    standard = standard_of(state, number)
    method = standard["access"]
    while radio["queued"]:
        packet = packet_at(state, radio["head"])
        if method in (ADVERTISING, WIRE):
            radio["peer"] = BACKBONE
        elif radio["meshed"]:
            radio["peer"] = forwarding.next_hop(state, number, packet, time)
        elif settings["hub"]:
            radio["peer"] = packet["station"]
        else:
            radio["peer"] = _hub_for(state, number, time)
        stale = method == DCF and time - packet["time"] > standard["lifetime_us"]
        alone = radio["peer"] == NONE and method in (DCF, CSMA)
        if is_on(state, number, time) and not stale and not alone:
            break
        if alone and not radio["meshed"]:
            links.link(state, number, NONE, time, np.nan)
        _drop(state, number, time)
    if not radio["queued"]:
        radio["phase"] = IDLE
    elif method == DCF:
        _contend(state, number, time, fresh)
    elif method == CSMA:
        if not settings["hub"]:
            radio["channel"] = state.radios[radio["peer"]]["channel"]
        radio["backoffs"] = 0
        _back_off(state, number, time)
    elif method == ADVERTISING:
        delay = int(uniform(fresh_key(state, number), 0) * standard["delay_us"])
        radio["channel"], radio["phase"], radio["due"] = (
            standard["first_channel"],
            SEND,
            time + delay,
        )
    else:
        bits = 8 * packet_at(state, radio["head"])["size"]
        radio["phase"], radio["due"] = CARRIED, time + math.ceil(bits / settings["rate"])


@inlined
def _contend(state: MediumState, number: int, time: int, fresh: bool) -> None:
    """DCF: wait until the channel has been idle for DIFS, and then for the back-off."""
    radio, standard, busy_until = state.radios[number], standard_of(state, number), time
    for serial in range(oldest_since(state, time), state.clock[0]["frames"]):
        frame = frame_at(state, serial)
        if frame["end"] > time and senses(state, frame, number):
            busy_until, radio["sensed"] = max(busy_until, frame["end"]), serial
    window = min((standard["least_window"] + 1 << radio["failures"]) - 1, standard["most_window"])
    slots = int(uniform(fresh_key(state, number), 0) * (window + 1))
    radio["backoff"] = 0 if fresh and busy_until == time else slots
    radio["idle_from"] = busy_until + standard["difs_us"]
    radio["phase"], radio["due"] = SEND, radio["idle_from"] + standard["slot_us"] * radio["backoff"]


@inner
def _back_off(state: MediumState, number: int, time: int) -> None:
    """CSMA: wait a random time, and then listen for a moment."""
    radio, standard = state.radios[number], standard_of(state, number)
    exponent = min(standard["least_exponent"] + radio["backoffs"], standard["most_exponent"])
    units = int(uniform(fresh_key(state, number), 0) * 2**exponent)
    wait = units * standard["backoff_unit_us"] + standard["assessment_us"]
    radio["phase"], radio["due"] = ASSESS, time + wait


@inlined
def _transmit(
    state: MediumState, number: int, time: int, size: int, rate: int, answers: int
) -> int:
    """Put a frame on the air, and hold back the DCF radios that sense it. Returns its serial."""
    clock, settings = state.clock[0], state.setup.radios[number]
    serial = clock["frames"]
    frame = frame_at(state, serial)
    frame["sender"], frame["key"] = number, fresh_key(state, number)
    frame["channel"] = state.radios[number]["channel"]
    frame["size"], frame["rate"] = size, rate
    lasts = airtime_us(standard_of(state, number), size, state.tables.rates[rate]["mbps"])
    frame["start"], frame["end"], frame["answers"] = time, time + lasts, answers
    clock["frames"], clock["longest"] = serial + 1, max(clock["longest"], lasts)
    draw_current(state, number, settings["sending"], lasts, time)
    for other in state.busy[: clock["busy"]]:
        radio, its = state.radios[other], standard_of(state, other)
        waits, noticed = radio["phase"] == SEND and its["access"] == DCF, time + its["detection_us"]
        if not waits or (radio["due"] <= noticed and other != number):
            continue
        # Whoever heard a frame keeps quiet for its acknowledgement too.
        if (answers != NONE and radio["sensed"] == answers) or senses(state, frame, other):
            counted = max(noticed - radio["idle_from"], 0) // its["slot_us"]
            radio["backoff"], radio["sensed"] = max(radio["backoff"] - counted, 0), serial
            radio["idle_from"] = max(radio["idle_from"], frame["end"] + its["difs_us"])
            radio["due"] = radio["idle_from"] + its["slot_us"] * radio["backoff"]
    return int(serial)


@inlined
def proceed(state: MediumState, number: int) -> None:
    """Take a radio's next step, now that its phase is over."""
    radio, settings = state.radios[number], state.setup.radios[number]
    phase, time, standard = radio["phase"], radio["due"], standard_of(state, number)
    if phase == BEGIN:
        _begin(state, number, time, False)
    elif phase == ASSESS:
        _assess(state, number, time)
    elif phase == SEND:
        _send(state, number, time)
    elif phase == SENT and standard["access"] == ADVERTISING:
        _advertised(state, number, time)
    elif phase == SENT:
        _sent(state, number, time)
    elif phase == ANSWER:
        rate = state.tables.rates[frame_at(state, radio["frame"])["rate"]]["ack_rate"]
        size = standard["ack_bytes"]
        radio["frame"] = _transmit(state, radio["peer"], time, size, rate, radio["frame"])
        radio["phase"], radio["due"] = ANSWERED, frame_at(state, radio["frame"])["end"]
    elif phase == ANSWERED:
        _answered(state, number, time)
    elif phase == TIME_OUT:
        _failed(state, number, time)
        _begin(state, number, time, False)
    else:
        radio["tries"] = 1
        if is_on(state, number, time) and uniform(fresh_key(state, number), 0) >= settings["loss"]:
            packet = packet_at(state, radio["head"])
            close(state, packet, ARRIVED, time + settings["latency"], BACKBONE, 1, np.nan)
        _drop(state, number, time)
        _begin(state, number, time, False)


@inlined
def _assess(state: MediumState, number: int, time: int) -> None:
    """CSMA: send if the channel was clear, and otherwise back off again or give up."""
    radio, standard = state.radios[number], standard_of(state, number)
    since = time - standard["assessment_us"]
    draw_current(state, number, state.setup.radios[number]["receiving"], time - since, time)
    busy = False
    for serial in range(oldest_since(state, since), state.clock[0]["frames"]):
        frame = frame_at(state, serial)
        busy = busy or (frame["end"] > since and senses(state, frame, number))
    if not busy:
        radio["phase"], radio["due"] = SEND, time + standard["turnaround_us"]
    elif radio["backoffs"] < standard["backoffs"]:
        radio["backoffs"] += 1
        _back_off(state, number, time)
    else:
        _drop(state, number, time)
        _begin(state, number, time, False)


@inlined
def _send(state: MediumState, number: int, time: int) -> None:
    radio, standard = state.radios[number], standard_of(state, number)
    if not is_on(state, number, time):
        return _begin(state, number, time, False)
    advertises = standard["access"] == ADVERTISING
    mbps, snr_db = state.setup.radios[number]["rate"], -np.inf
    if standard["rates"] > 1 and not mbps and not advertises:
        snr_db = (
            mean_dbm(state, number, radio["peer"], time) - state.radios[radio["peer"]]["noise_dbm"]
        )
    rate = rate_for(state.tables, standard, mbps, snr_db, radio["tries"])
    radio["tries"] += not advertises or radio["channel"] == standard["first_channel"]
    radio["phase"] = SENT
    size = packet_at(state, radio["head"])["size"] + standard["header_bytes"]
    radio["frame"] = _transmit(state, number, time, size, rate, NONE)
    radio["due"] = frame_at(state, radio["frame"])["end"]
    if radio["meshed"]:
        forwarding.keep_awake(state, number)
    return None


@inlined
def _sent(state: MediumState, number: int, time: int) -> None:
    """A data frame has ended. If its receiver got it, an acknowledgement follows."""
    radio, standard = state.radios[number], standard_of(state, number)
    frame, peer, hub = frame_at(state, radio["frame"]), radio["peer"], _hub_of(state, number)
    if standard["access"] == CSMA and state.radios[peer]["phase"] == IDLE:
        state.radios[peer]["channel"] = state.radios[hub]["channel"]
    tuned = state.radios[peer]["channel"] == frame["channel"]
    power = reception(state, radio["frame"], peer) if tuned else 0.0
    draw_current(
        state, number, state.setup.radios[number]["receiving"], standard["ack_wait_us"], time
    )
    if power:
        draw_current(
            state, peer, state.setup.radios[peer]["receiving"], time - frame["start"], time
        )
        if radio["meshed"]:
            forwarding.received(state, number, time, power)
        else:
            packet = packet_at(state, radio["head"])
            close(state, packet, ARRIVED, time, hub, radio["tries"], dbm_of(power))
        radio["phase"], radio["due"] = ANSWER, time + standard["turnaround_us"]
    else:
        radio["phase"], radio["due"] = TIME_OUT, time + standard["ack_wait_us"]


@inlined
def _answered(state: MediumState, number: int, time: int) -> None:
    """An acknowledgement has ended. If it was lost, CSMA waits out its time before a retry."""
    radio, standard = state.radios[number], standard_of(state, number)
    csma, power = standard["access"] == CSMA, reception(state, radio["frame"], number)
    if power:
        radio["failures"] = 0
        if radio["meshed"]:
            forwarding.acknowledged(state, number, time)
        elif csma and not state.setup.radios[number]["hub"]:
            links.link(state, number, radio["peer"], time, dbm_of(power))
        _drop(state, number, time)
        radio["phase"], radio["due"] = BEGIN, time + standard["gap_us"]
    else:
        sent = frame_at(state, radio["frame"])["start"] - standard["turnaround_us"]
        radio["phase"] = TIME_OUT
        radio["due"] = max(sent + standard["ack_wait_us"], time) if csma else time


@inner
def _failed(state: MediumState, number: int, time: int) -> None:
    """`failures` counts tries with DCF, even across a stale packet, and packets with CSMA."""
    radio, standard = state.radios[number], standard_of(state, number)
    if standard["access"] == DCF:
        radio["failures"] = (radio["failures"] + 1) % standard["tries"]
        if not radio["failures"]:
            _drop(state, number, time)
    elif radio["tries"] >= standard["tries"] and radio["meshed"]:
        _drop(state, number, time)
        forwarding.failed(state, number, time)
    elif radio["tries"] >= standard["tries"]:
        _drop(state, number, time)
        radio["failures"] += 1
        if radio["failures"] >= standard["failures_to_disconnect"]:
            links.link(state, number, NONE, time, np.nan)


@inner
def _advertised(state: MediumState, number: int, time: int) -> None:
    """An advertisement has ended on one channel. Each hub listens to one channel at a time."""
    radio, standard, best, strongest = state.radios[number], standard_of(state, number), NONE, 0.0
    nth_channel = radio["channel"] - standard["first_channel"]
    for hub in state.hubs:
        listens = (time // standard["scan_window_us"] + hub) % standard["channels"] == nth_channel
        if listens and same_standard(state, hub, number):
            power = reception(state, radio["frame"], hub)
            if power > strongest:
                best, strongest = hub, power
    if best != NONE:
        close(state, packet_at(state, radio["head"]), ARRIVED, time, best, 1, dbm_of(strongest))
    if nth_channel + 1 < standard["channels"]:
        radio["channel"] += 1
        radio["phase"], radio["due"] = SEND, time + standard["gap_us"]
    else:
        _drop(state, number, time)
        _begin(state, number, time, False)
