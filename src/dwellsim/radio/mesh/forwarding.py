"""How a packet goes from hop to hop, up to a hub or down to a station."""

from typing import Any

from dwellsim.compiled import inlined, inner
from dwellsim.messages.radio import ARRIVED, LOST
from dwellsim.radio.frames import airtime_us
from dwellsim.radio.medium_state import (
    NONE,
    MediumState,
    dbm_of,
    draw_current,
    frame_at,
    standard_of,
)
from dwellsim.radio.mesh import parents, polls
from dwellsim.radio.queues import (
    ASSESS,
    BEGIN,
    COPY,
    POLL,
    SEND,
    close,
    enqueue,
    is_full,
    packet_at,
    refuse,
    spare,
)


@inner
def send_off(state: MediumState, serial: int) -> None:
    """Give a new packet to its station, or to that station's hub."""
    packet = packet_at(state, serial)
    station, time = packet["station"], packet["time"]
    if parents.has_route(state, station, time):
        packet["hub"] = state.radios[station]["hub"]
        _pass_to(state, station if packet["upward"] else packet["hub"], serial, time)
    else:
        refuse(state, packet, LOST, time, NONE)


@inlined
def _pass_to(state: MediumState, number: int, serial: int, time: int) -> None:
    packet = packet_at(state, serial)
    station = state.radios[packet["station"]]
    if not packet["upward"] and station["sleepy"] and station["next_hop"] == number:
        polls.hold(state, serial, time)
    elif is_full(state, number):
        refuse(state, packet, LOST, time, NONE)
    else:
        enqueue(state, number, serial, time)


@inlined
def next_hop(state: MediumState, number: int, packet: Any, time: int) -> int:
    """Where a radio sends a packet, or NONE. The way down is the way up, reversed."""
    if packet["upward"]:
        parents.has_route(state, number, time)
        return int(state.radios[number]["next_hop"])
    below = packet["station"]
    while below != NONE and state.radios[below]["next_hop"] != number:
        below = state.radios[below]["next_hop"]
    return int(below)


@inlined
def keep_awake(state: MediumState, number: int) -> None:
    """A radio has begun a frame. If that is for a sleepy child, the child has waited for it."""
    radio = state.radios[number]
    child, frame = state.radios[radio["peer"]], frame_at(state, radio["frame"])
    if child["sleepy"]:
        current, start = state.setup.radios[radio["peer"]]["receiving"], frame["start"]
        draw_current(state, radio["peer"], current, start - child["awake_from"], start)
        child["awake_from"] = frame["end"]


@inlined
def received(state: MediumState, number: int, time: int, power: float) -> None:
    """The peer of a radio has got its frame. The peer passes it on once it has answered."""
    radio, standard = state.radios[number], standard_of(state, number)
    serial, peer = radio["head"], radio["peer"]
    packet, receiver = packet_at(state, serial), state.radios[peer]
    if packet["over"]:  # a poll, or a repeat after a lost acknowledgement
        pass
    elif state.setup.radios[peer]["hub"] if packet["upward"] else peer == packet["station"]:
        packet["hub"] = peer if packet["upward"] else packet["hub"]
        close(state, packet, ARRIVED, time, NONE, radio["tries"], dbm_of(power))
    else:
        # The sender may have to try again, and keeps a copy for that.
        copy, radio["head"] = packet_at(state, spare(number, COPY)), spare(number, COPY)
        copy["time"], copy["station"], copy["size"] = time, packet["station"], packet["size"]
        copy["next"], copy["upward"], copy["over"] = packet["next"], packet["upward"], True
        if radio["tail"] == serial:
            radio["tail"] = radio["head"]
        packet["tries"] += radio["tries"]
        packet["hops"] += 1
        _pass_to(state, peer, serial, time)
    if receiver["phase"] == BEGIN or receiver["phase"] == ASSESS or receiver["phase"] == SEND:
        rate = state.tables.rates[frame_at(state, radio["frame"])["rate"]]["ack_rate"]
        answer = airtime_us(standard, standard["ack_bytes"], state.tables.rates[rate]["mbps"])
        receiver["phase"], receiver["due"] = BEGIN, time + standard["turnaround_us"] + answer


@inlined
def acknowledged(state: MediumState, number: int, time: int) -> None:
    radio = state.radios[number]
    if radio["fetching"] and radio["head"] == spare(number, POLL):
        radio["fetching"] = False
        if radio["held"]:
            polls.release(state, number, time)


@inner
def failed(state: MediumState, number: int, time: int) -> None:
    """A radio has given a frame up. If it polls, it does so at once, to try its parent."""
    radio = state.radios[number]
    if radio["peer"] == radio["next_hop"]:
        radio["failures"] += 1
        if radio["failures"] >= standard_of(state, number)["failures_to_disconnect"]:
            parents.give_up_next_hop(state, number, time)
        elif radio["poll"]:
            polls.poll(state, number, time)
