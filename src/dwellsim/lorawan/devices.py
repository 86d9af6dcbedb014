"""The cycle of a class A device: wait for its turn, send, and open two receive windows.

Whoever knows where the radios are runs this loop:

    1. `next_sender` gives a device, or else the loop is over.
    2. Fill in `state.gains` for that device.
    3. `send`
"""

import math
from typing import Any

from dwellsim.compiled import heap, inlined, inner, uniform
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.lorawan import gateways, phy, queues
from dwellsim.lorawan.phy import DEFAULT_CHANNELS, FASTEST, SLOWEST
from dwellsim.lorawan.state import (
    DOWN,
    NONE,
    UP,
    LorawanState,
    draw_current,
    fade,
    fresh_key,
    is_on,
    spend_air_time,
    sub_band,
    switch,
)
from dwellsim.messages.radio import ARRIVED, LOST, UNSENT
from dwellsim.messages.records import Records

#: What `next_sender` gives in place of a device: it is done, or `uplinks` needs more rows.
REACHED, NEEDS_ROOM = -1, -2
#: A device's phase, named for what happens at its end.
IDLE, SEND, SENT, FIRST_WINDOW, SECOND_WINDOW, CLOSED = range(6)


@inlined
def next_sender(state: LorawanState, until: int) -> int:
    """Take the events before `until`, as far as one at which a device begins to send.

    Within an instant come switches, then the devices' steps, then new packets.
    """
    counters, packets, toggles = state.counters[0], state.packets, state.toggles
    while counters["on_air"] < len(state.uplinks):
        packet, toggle = counters["offered"], counters["toggled"]
        due = state.heap[0, 0] if counters["waiting"] else FOREVER
        offered = packets[packet]["time"] if packet < len(packets) else FOREVER
        toggled = toggles[toggle]["time"] if toggle < len(toggles) else FOREVER
        counters["now"] = time = min(due, offered, toggled, until)
        if time == until:
            return REACHED
        if time == toggled:
            switch(state.radios[toggles[toggle]["radio"]], toggles[toggle]["change"], time)
            counters["toggled"] += 1
            continue
        if time == due:
            counters["waiting"] -= 1
            number = heap.pop(state.heap, counters["waiting"])
            if state.radios[number]["phase"] == SEND:
                return number
            _proceed(state, number, time)
        else:
            number = packets[packet]["station"]
            counters["overflows"] += not queues.take_in(state.radios, packets, packet)
            counters["offered"] += 1
        device = state.radios[number]
        if device["phase"] == IDLE and device["queued"][UP]:
            _schedule(state, number, SEND, _next_turn(state, device, time))
    return NEEDS_ROOM


@inlined
def _next_turn(state: LorawanState, device: Any, time: int) -> int:
    """A device that has to wait adds a random time, or two that collide would do so for ever."""
    free_at = device["free_at"][0]
    if state.settings.channels > DEFAULT_CHANNELS:
        free_at = min(free_at, device["free_at"][1])
    turn: int = max(device["ready_at"], free_at)
    return time if turn <= time else turn + int(2 * SECOND * uniform(fresh_key(device), 0))


@inlined
def send(state: LorawanState, number: int, is_there: bool) -> None:
    """Begin an uplink. A device that is off or away loses its queue instead."""
    device, time, channels = state.radios[number], state.counters[0]["now"], state.settings.channels
    if not is_there or not is_on(device, time):
        while device["queued"][UP]:
            is_new = state.packets[device["head"][UP]]["time"] == time
            queues.remove_first(device, state.packets, UP, UNSENT if is_new else LOST, time)
        device["phase"], device["tries"], device["heard"] = IDLE, 0, False
        return
    first = 0 if device["free_at"][0] <= time else DEFAULT_CHANNELS
    last = channels if device["free_at"][1] <= time else min(channels, DEFAULT_CHANNELS)
    device["channel"] = first + int(uniform(fresh_key(device), 0) * (last - first))
    device["factor"] = device["fixed_factor"] or gateways.adapted_factor(state, device, time)
    packet = state.packets[device["head"][UP]]
    device["piece"] = min(packet["left"], phy.PAYLOAD_BYTES[device["factor"] - FASTEST])
    device["tries"] += 1
    packet["tries"] += packet["outcome"] == NONE
    lasts = phy.frame_us(device["piece"] + phy.HEADER_BYTES, device["factor"], True)
    spend_air_time(state.settings, device, sub_band(device["channel"]), time, lasts)
    gateways.begin_uplink(state, number, time, time + lasts)
    _schedule(state, number, SENT, time + lasts)


@inlined
def _schedule(state: LorawanState, number: int, phase: int, due: int) -> None:
    state.radios[number]["phase"] = phase
    heap.push(state.heap, state.counters[0]["waiting"], due, number)
    state.counters[0]["waiting"] += 1


@inlined
def _proceed(state: LorawanState, number: int, time: int) -> None:
    device = state.radios[number]
    if device["phase"] == SENT:
        phase, due = _sent(state, number, time)
    elif device["phase"] == CLOSED:
        phase, due = IDLE, time
        if device["confirmed"] and (device["answered"] or device["tries"] >= state.settings.tries):
            _end_piece(device, state.packets, time)
        elif device["confirmed"]:
            due += SECOND  # with the random wait, the standard's 1 to 3 s
    else:
        phase, due = _open_window(state, device, time)
    if phase == IDLE:
        device["phase"], device["ready_at"] = IDLE, due
    else:
        _schedule(state, number, phase, due)


@inlined
def _sent(state: LorawanState, number: int, time: int) -> tuple[int, int]:
    """An uplink has ended. Returns the next phase, and when that ends."""
    device, power = state.radios[number], gateways.end_uplink(state, number, time)
    packet = state.packets[device["head"][UP]]
    device["answered"] = False
    if power and packet["outcome"] == NONE:
        device["heard"] = True
        packet["hub"], packet["rssi"] = state.gateways[device["hub"]], 10 * math.log10(power)
        if device["piece"] == packet["left"] and not packet["spoilt"]:
            queues.close(packet, ARRIVED, time)
    if not device["confirmed"]:
        _end_piece(device, state.packets, time)
    if device["confirmed"] or (power and device["queued"][DOWN]):
        return FIRST_WINDOW, time + phy.WINDOW_DELAY
    # Both windows will be empty, so they need no events.
    draw_current(device, device["receiving"], _window(device["factor"]) + _window(SLOWEST), time)
    return IDLE, time + 2 * phy.WINDOW_DELAY + _window(SLOWEST)


@inner
def _end_piece(device: Any, packets: Records, time: int) -> None:
    """The device is done with one frame's part of its first packet."""
    packet = packets[device["head"][UP]]
    packet["left"] -= device["piece"]
    packet["spoilt"] |= not device["heard"]
    device["tries"], device["heard"] = 0, False
    if not packet["left"]:
        queues.remove_first(device, packets, UP, LOST, time)


@inlined
def _open_window(state: LorawanState, device: Any, time: int) -> tuple[int, int]:
    """The gateway that heard the uplink best answers in the first window in which it can."""
    is_first, hub, packets = device["phase"] == FIRST_WINDOW, device["hub"], state.packets
    factor = device["factor"] if is_first else SLOWEST
    band = sub_band(device["channel"]) if is_first else phy.SECOND_WINDOW_BAND
    queues.expire(device, packets, time)
    piece = packets[device["head"][DOWN]]["left"] if device["queued"][DOWN] else 0
    piece = min(piece, phy.PAYLOAD_BYTES[factor - FASTEST])
    lasts = phy.frame_us(piece + phy.HEADER_BYTES if piece else phy.ACK_BYTES, factor, False)
    has_answer = hub != NONE and (piece > 0 or device["confirmed"])
    if has_answer and gateways.send_downlink(state, hub, band, time, lasts):
        power = state.radios[state.gateways[hub]]["power_mw"] * device["gain"]
        power *= fade(state.settings, fresh_key(device), 0)
        needed = device["least_mw"] * phy.DEVICE_NEEDS[factor - FASTEST]
        device["hub"], device["answered"] = NONE, power >= needed and is_on(device, time)
        if piece:
            packet = packets[device["head"][DOWN]]
            packet["left"] -= piece
            packet["tries"] += 1
            packet["hub"] = state.gateways[hub]
            packet["rssi"] = 10 * math.log10(power) if device["answered"] else math.nan
            if not device["answered"] or not packet["left"]:
                outcome = ARRIVED if device["answered"] else LOST
                queues.remove_first(device, packets, DOWN, outcome, time + lasts)
    listens = lasts if device["answered"] else _window(factor)
    draw_current(device, device["receiving"], listens, time)
    if is_first and not device["answered"]:
        return SECOND_WINDOW, time + phy.WINDOW_DELAY
    return CLOSED, time + listens


@inner
def _window(factor: int) -> int:
    return phy.WINDOW_SYMBOLS * phy.symbol_us(factor, phy.BANDWIDTH_HZ)
