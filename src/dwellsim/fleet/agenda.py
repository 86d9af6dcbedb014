"""A calendar queue (Brown 1988) of the things' next events.

Each bucket of time is a linked list of things. Only the current bucket is sorted, in a small heap,
so an event costs the same in a fleet of any size.
"""

from dwellsim.compiled import inlined, inner
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.fleet.place_index import NONE
from dwellsim.fleet.state import FleetState


@inlined
def schedule(state: FleetState, thing: int, due: int) -> None:
    agenda = state.agenda[0]
    state.things[thing]["due"] = due
    if due >= FOREVER:
        return
    bucket = due >> agenda["width"]
    if bucket <= agenda["bucket"]:
        _push(state, due, thing)
    else:
        place = bucket & (len(state.buckets) - 1)
        state.things[thing]["link"], state.buckets[place] = state.buckets[place], thing


@inlined
def next_before(state: FleetState, until: int) -> int:
    """Take out the thing whose event is first, or return NONE. In a tie, the lowest number wins."""
    agenda = state.agenda[0]
    while not agenda["waiting"] and (agenda["bucket"] + 1) << agenda["width"] < until:
        agenda["bucket"] += 1
        place = agenda["bucket"] & (len(state.buckets) - 1)
        thing, state.buckets[place] = state.buckets[place], NONE
        while thing != NONE:
            after = state.things[thing]["link"]
            schedule(state, thing, state.things[thing]["due"])
            thing = after
    return _pop(state) if agenda["waiting"] and state.heap[0, 0] < until else NONE


@inner
def reschedule_all(state: FleetState) -> None:
    """Build the queue again, after some thing's `due` has been changed directly."""
    state.agenda[0]["waiting"] = 0
    for place in range(len(state.buckets)):
        state.buckets[place] = NONE
    for thing in range(len(state.things)):
        schedule(state, thing, state.things[thing]["due"])


@inlined
def _push(state: FleetState, due: int, thing: int) -> None:
    heap, place = state.heap, state.agenda[0]["waiting"]
    state.agenda[0]["waiting"] += 1
    while place and _sooner(due, thing, heap[(place - 1) // 2, 0], heap[(place - 1) // 2, 1]):
        heap[place, 0], heap[place, 1] = heap[(place - 1) // 2, 0], heap[(place - 1) // 2, 1]
        place = (place - 1) // 2
    heap[place, 0], heap[place, 1] = due, thing


@inlined
def _pop(state: FleetState) -> int:
    heap, first = state.heap, state.heap[0, 1]
    state.agenda[0]["waiting"] = size = state.agenda[0]["waiting"] - 1
    due, thing, place = heap[size, 0], heap[size, 1], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        other = min(child + 1, size - 1)
        if _sooner(heap[other, 0], heap[other, 1], heap[child, 0], heap[child, 1]):
            child = other
        if not _sooner(heap[child, 0], heap[child, 1], due, thing):
            break
        heap[place, 0], heap[place, 1] = heap[child, 0], heap[child, 1]
        place = child
    heap[place, 0], heap[place, 1] = due, thing
    return int(first)


@inlined
def _sooner(due: int, thing: int, other_due: int, other: int) -> bool:
    return due < other_due or (due == other_due and thing < other)
