"""The queue of packets that each radio has, and the phases that it goes through to send one."""

from typing import Any

import numpy as np

from dwellsim.compiled import inlined
from dwellsim.radio.medium_state import NONE, MediumState, report

#: A radio's phase, named for what happens at its end.
IDLE, BEGIN, ASSESS, SEND, SENT, ANSWER, ANSWERED, TIME_OUT, CARRIED = range(9)
#: Each radio's two spare packets: a poll, and a copy of one that its next hop has taken over.
POLL, COPY = range(2)


@inlined
def spare(number: int, purpose: int) -> int:
    """The serial of one of a radio's spare packets. These count down from below NONE."""
    return NONE - 1 - 2 * number - purpose


@inlined
def packet_at(state: MediumState, serial: int) -> Any:
    if serial < NONE:
        return state.spares[NONE - 1 - serial]
    return state.packets[serial - state.clock[0]["first_packet"]]


@inlined
def enqueue(state: MediumState, number: int, serial: int, time: int) -> bool:
    """Put a packet last in a radio's queue. Returns whether the radio was idle."""
    radio = state.radios[number]
    packet_at(state, serial)["next"] = NONE
    if radio["queued"]:
        packet_at(state, radio["tail"])["next"] = serial
    else:
        radio["head"] = serial
    radio["tail"] = serial
    radio["queued"] += 1
    if radio["phase"] != IDLE:
        return False
    state.busy[state.clock[0]["busy"]] = number
    state.clock[0]["busy"] += 1
    radio["phase"], radio["due"] = BEGIN, time
    return True


@inlined
def is_full(state: MediumState, number: int) -> bool:
    return bool(state.radios[number]["queued"] >= state.setup.radios[number]["queue"])


@inlined
def close(
    state: MediumState, packet: Any, kind: int, time: int, hub: int, tries: int, rssi: float
) -> None:
    """Report a packet's outcome, unless that has been done. `tries` are those of its last hop."""
    if not packet["over"]:
        packet["over"] = True
        station, tries = packet["station"], packet["tries"] + tries
        hub = packet["hub"] if state.radios[station]["meshed"] else hub
        report(state, time, kind, station, hub, packet["tag"], tries, rssi)
        state.reports[state.clock[0]["reports"] - 1]["hops"] = packet["hops"] + 1


@inlined
def refuse(state: MediumState, packet: Any, kind: int, time: int, hub: int) -> None:
    """Give up a packet that is in no queue."""
    close(state, packet, kind, time, hub, 0, np.nan)
    packet["time"] = NONE
