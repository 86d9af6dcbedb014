"""A calendar queue (Brown 1988) of the things' next events.

Each bucket of time is a linked list of things. Only the current bucket is sorted, in a small heap,
so an event costs the same in a fleet of any size.
"""

from dwellsim.compiled import heap, inlined, inner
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
        heap.push(state.heap, agenda["waiting"], due, thing)
        agenda["waiting"] += 1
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
    if not agenda["waiting"] or state.heap[0, 0] >= until:
        return NONE
    agenda["waiting"] -= 1
    return heap.pop(state.heap, agenda["waiting"])


@inner
def reschedule_all(state: FleetState) -> None:
    """Build the queue again, after some thing's `due` has been changed directly."""
    state.agenda[0]["waiting"] = 0
    for place in range(len(state.buckets)):
        state.buckets[place] = NONE
    for thing in range(len(state.things)):
        schedule(state, thing, state.things[thing]["due"])
