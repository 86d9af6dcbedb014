"""The polls of end devices, and the packets that parents keep for sleepy ones."""

from dwellsim.compiled import heap, inlined, inner, uniform
from dwellsim.messages.radio import LOST
from dwellsim.radio.medium_state import NONE, MediumState, fresh_key, is_on, standard_of
from dwellsim.radio.mesh import parents
from dwellsim.radio.queues import POLL, enqueue, is_full, packet_at, refuse, spare

#: The share by which each period is longer or shorter at most. Without it, two radios that once
#: poll together would always do so.
_DRIFT = 0.01


@inlined
def poll_when_due(state: MediumState, time: int) -> None:
    """The first of `state.polls` is due."""
    number = heap.pop(state.polls, len(state.polls) - 1)
    radio = state.radios[number]
    drift = _DRIFT * (2 * uniform(fresh_key(state, number), 0) - 1)
    radio["poll_at"] = time + int(radio["poll"] * (1 + drift))
    heap.push(state.polls, len(state.polls) - 1, radio["poll_at"], number)
    if not is_on(state, number, time):
        parents.leave(state, number, time)
    elif parents.has_route(state, number, time):
        radio["fetching"] = True
        poll(state, number, time)
    if radio["held"]:
        _drop_stale(state, number, time)


@inlined
def poll(state: MediumState, number: int, time: int) -> None:
    """Queue a poll, unless one is waiting. It is `over` from the start, so it has no report."""
    packet, standard = packet_at(state, spare(number, POLL)), standard_of(state, number)
    if packet["time"] == NONE:
        packet["time"], packet["station"] = time, number
        packet["size"] = standard["poll_bytes"] - standard["header_bytes"]
        packet["upward"] = packet["over"] = True
        enqueue(state, number, spare(number, POLL), time)


@inner
def hold(state: MediumState, serial: int, time: int) -> None:
    """Keep a packet at the parent of its station. From now on, its `time` is when it got there."""
    packet = packet_at(state, serial)
    child = state.radios[packet["station"]]
    if child["held"] >= state.setup.radios[packet["station"]]["queue"]:
        return refuse(state, packet, LOST, time, NONE)
    packet["time"], packet["holder"] = time, child["next_hop"]
    if child["held"]:
        packet_at(state, child["last_held"])["next"] = serial
    else:
        child["first_held"] = serial
    child["last_held"] = serial
    child["held"] += 1
    return None


@inlined
def _take_held(state: MediumState, number: int) -> int:
    child = state.radios[number]
    serial = int(child["first_held"])
    child["first_held"] = packet_at(state, serial)["next"]
    child["held"] -= 1
    return serial


@inner
def _drop_stale(state: MediumState, number: int, time: int) -> None:
    """Drop what has been kept for too long, or by a parent that the child has left."""
    child = state.radios[number]
    while child["held"]:
        packet = packet_at(state, child["first_held"])
        in_time = time - packet["time"] <= standard_of(state, number)["hold_us"]
        if in_time and packet["holder"] == child["next_hop"]:
            break
        refuse(state, packet_at(state, _take_held(state, number)), LOST, time, NONE)


@inner
def release(state: MediumState, number: int, time: int) -> None:
    """A child's poll has been answered. It stays awake while its parent sends what it has kept."""
    child = state.radios[number]
    child["awake_from"] = time
    _drop_stale(state, number, time)
    while child["held"] and not is_full(state, child["next_hop"]):
        enqueue(state, child["next_hop"], _take_held(state, number), time)
