"""A calendar queue (Brown 1988) of the things' next events.

Each bucket of time is a linked list of things. Only the current bucket is sorted, in a small heap,
so an event costs the same in a fleet of any size.
"""

from dwellsim.compiled import heap, inlined, inner
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.fleet.place_index import NONE
from dwellsim.fleet.state import READ_AHEAD, FleetState

_FIT_IN_CACHE = 20_000  # things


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
        if place % READ_AHEAD == 0 and len(state.things) > _FIT_IN_CACHE:
            _read_ahead(state, place)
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
def _read_ahead(state: FleetState, first: int) -> None:
    """Bring the things of the next buckets into the processor's cache. It changes no result.

    It follows all their lists side by side, so that the waits for memory overlap.
    """
    ahead, checksum = state.agenda[0]["ahead"], 0
    for nth in range(READ_AHEAD):
        ahead[nth] = state.buckets[first + nth]
    for _ in range(4):  # few buckets hold more
        for nth in range(READ_AHEAD):
            thing = state.things[max(ahead[nth], 0)]
            checksum += thing["due"] + thing["state"]  # both ends of the record
            ahead[nth] = thing["link"] | (ahead[nth] >> 31)  # NONE stays so, with no branch
    state.agenda[0]["checksum"] = checksum  # or the compiler would drop the reads


@inner
def reschedule_all(state: FleetState) -> None:
    """Build the queue again, after some thing's `due` has been changed directly."""
    state.agenda[0]["waiting"] = 0
    for place in range(len(state.buckets)):
        state.buckets[place] = NONE
    for thing in range(len(state.things)):
        schedule(state, thing, state.things[thing]["due"])
