"""The columns that one window of time yields, and what has to wait for a later one."""

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled
from dwellsim.fleet.place_index import NONE
from dwellsim.fleet.state import (
    APPEARANCE,
    EVENT,
    OPEN,
    RETIREMENT,
    FleetEvents,
    FleetReadings,
    FleetState,
)
from dwellsim.messages.records import Records


def blank_readings(size: int) -> FleetReadings:
    """Empty columns in one block of memory, which the allocator can reuse for the next window."""
    time, seq, value, received, codes = np.empty((5, size), np.int64)
    sensor, name = codes.view(np.int32).reshape(2, size)
    return FleetReadings(time, sensor, seq, name, value.view(np.float64), received)


@compiled
def close_window(
    state: FleetState, log: Records, thing_events: int, owners: NDArray[np.int32]
) -> NDArray[np.int64]:
    """When each of these things came back online in this window, or OPEN if it did not."""
    back = np.full(len(owners), OPEN)
    for nth in range(len(owners)):
        first = state.things[owners[nth]]["first_event"]
        back[nth] = OPEN if first == NONE else log[first]["back"]
    for serial in range(thing_events):
        if log[serial]["linked"]:
            state.things[log[serial]["thing"]]["first_event"] = NONE
    return back


def split_by_receipt(
    held: Records, log: Records, counts: NDArray[np.int64]
) -> tuple[FleetEvents, Records]:
    """The events whose time of receipt is known, and the rest. Those of the log are counted."""
    size = len(held) + len(log)
    time, received = np.empty((2, size), np.int64)
    columns = FleetEvents(time, *np.empty((6, size), np.int32), received)  # type: ignore[call-arg]
    ready, rest = _split_into(columns, held, log, counts)
    return FleetEvents._make(column[:ready] for column in columns), rest


@compiled
def _split_into(
    out: FleetEvents, held: Records, log: Records, counts: NDArray[np.int64]
) -> tuple[int, Records]:
    time, thing, event, space, via, sensor, state, received = out
    ready, waiting = 0, [0][:0]
    for serial in range(len(time)):
        entry = held[serial] if serial < len(held) else log[serial - len(held)]
        counts[entry["kind"]] += serial >= len(held)
        # A thing's appearance and retirement are known at once, even while it is offline.
        registered = entry["sensor"] == NONE and (
            entry["time"] == 0 or entry["kind"] == APPEARANCE or entry["kind"] == RETIREMENT
        )
        received[ready] = entry["time"] if entry["was_online"] or registered else entry["back"]
        if received[ready] == OPEN:
            waiting.append(serial)
            continue
        time[ready], thing[ready], event[ready] = entry["time"], entry["thing"], entry["kind"]
        space[ready], via[ready] = entry["place"], entry["via"]
        sensor[ready], state[ready] = entry["sensor"], entry["state"]
        ready += 1
    rest = np.empty(len(waiting), EVENT)
    for nth, serial in enumerate(waiting):
        rest[nth] = held[serial] if serial < len(held) else log[serial - len(held)]
    return ready, rest
