"""The things' next events, in a calendar queue (Brown 1988): a step costs the same for any fleet.

Each bucket is a list of things. Only the bucket in hand is sorted, in a small heap.
"""

from dwellsim.compiled import inlined, inner
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.fleet.place_index import NONE
from dwellsim.fleet.state import FleetState


@inlined
def book(state: FleetState, thing: int, due: int) -> None:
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
    """Take the thing whose event comes first, the lowest number among equals; or NONE."""
    agenda = state.agenda[0]
    while not agenda["waiting"] and (agenda["bucket"] + 1) << agenda["width"] < until:
        agenda["bucket"] += 1
        place = agenda["bucket"] & (len(state.buckets) - 1)
        thing, state.buckets[place] = state.buckets[place], NONE
        while thing != NONE:
            after = state.things[thing]["link"]
            book(state, thing, state.things[thing]["due"])
            thing = after
    return _pop(state) if agenda["waiting"] and state.heap[0, 0] < until else NONE


@inner
def rebook_all(state: FleetState) -> None:
    """After `due` has been changed by hand."""
    state.agenda[0]["waiting"] = 0
    for place in range(len(state.buckets)):
        state.buckets[place] = NONE
    for thing in range(len(state.things)):
        book(state, thing, state.things[thing]["due"])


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
