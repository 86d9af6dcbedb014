"""The packets that wait: a device's for its turn to send, and the network's for an uplink."""

from typing import Any

import numpy as np

from dwellsim.compiled import bare, inlined, inner
from dwellsim.core.units import DAY
from dwellsim.lorawan.state import DOWN, NONE, UP, is_on
from dwellsim.messages.radio import LOST, UNSENT
from dwellsim.messages.records import Records

#: The network drops a downlink that has waited this long.
_DOWNLINK_LIFETIME = DAY


@inlined
def take_in(radios: Records, packets: Records, number: int) -> bool:
    """Queue a new packet, or refuse it. Returns False if that is because the queue is full."""
    packet = packets[number]
    device, time = radios[packet["station"]], packet["time"]
    packet["left"], packet["outcome"] = packet["size"], NONE
    packet["hub"], packet["rssi"] = NONE, np.nan
    expire(device, packets, time)
    if not is_on(device, time):
        close(packet, UNSENT, time)
    elif device["queued"][_way(packet)] >= device["queue"]:
        close(packet, LOST, time)
        return False
    else:
        _append(device, packets, number)
    return True


@inlined
def close(packet: Any, outcome: int, time: int) -> None:
    """Give a packet its outcome, unless it has one."""
    if packet["outcome"] == NONE:
        packet["outcome"], packet["ended"] = outcome, time


@inner
def remove_first(device: Any, packets: Records, way: int, outcome: int, time: int) -> None:
    packet = packets[device["head"][way]]
    close(packet, outcome, time)
    packet["queued"], device["head"][way] = False, packet["next"]
    device["queued"][way] -= 1


@inlined
def expire(device: Any, packets: Records, time: int) -> None:
    while device["queued"][DOWN]:
        limit = packets[device["head"][DOWN]]["time"] + _DOWNLINK_LIFETIME
        if limit >= time:
            break
        remove_first(device, packets, DOWN, LOST, limit)


@bare
def link_again(radios: Records, packets: Records, time: int) -> None:
    """Rebuild the queues, after packets that had left them were taken out of the array."""
    for number in range(len(packets)):
        radios[packets[number]["station"]]["queued"][_way(packets[number])] = 0
    for number in range(len(packets)):
        if packets[number]["queued"]:
            _append(radios[packets[number]["station"]], packets, number)
    for number in range(len(packets)):
        expire(radios[packets[number]["station"]], packets, time)


@inlined
def _way(packet: Any) -> int:
    return UP if packet["upward"] else DOWN


@inlined
def _append(device: Any, packets: Records, number: int) -> None:
    way = _way(packets[number])
    if device["queued"][way]:
        packets[device["tail"][way]]["next"] = number
    else:
        device["head"][way] = number
    packets[number]["queued"], device["tail"][way] = True, number
    device["queued"][way] += 1
