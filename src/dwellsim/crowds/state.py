"""The arrays that the compiled loops of a crowd work on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.distributions import DISTRIBUTION
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.messages.records import Records, record
from dwellsim.messages.sharing import shared
from dwellsim.space.paths import PathGrid, PathSearch
from dwellsim.space.raster import Moves

STEP = SECOND
NONE = -1
STAND, WAYPOINT, GO, LEAVE = range(4)
COMING, INSIDE, GONE = range(3)
ADOPTS, COMES_IN, GOES_OUT, IS_OVERCOME, HEARS, IS_REMOVED = range(6)


#: Their latest move was from `origin` at `start` to `tile`, where they are `ready` for the next.
#: They follow the field numbered `target`; or, within it, make for `goal` by way of `aim`.
MEMBER = record(
    int64="start ready next_at rests_until group presence conduct next_conduct origin tile target "
    "goal aim flight scorched",
    uint64="key",
    float64="speed",
    bool="aware alarmed",
)
#: When the latest person arrived, set out again, and got to their next tile; when someone may next
#: go out or take the stairs here; and until when each diagonal to its lower right is in use.
TILE = record(int64="entered left cleared opens falling rising occupant")
#: `message` is what brings it about. `target` is of `waypoint` and `go`.
CONDUCT = np.dtype(
    [
        *((name, np.int64) for name in ("movement", "target", "message")),
        *(
            ("after", DISTRIBUTION),
            ("pause", DISTRIBUTION),
            ("tell", np.float64),
            ("guided", np.bool_),
        ),
    ],
    align=True,
)
#: `what` is a conduct, the tile of coming in, the target of going out, or a message from `source`.
EVENT = record(int64="time member kind what source")


@shared
class CrowdRules(NamedTuple):
    """What does not change in a run. Targets are the areas that people make for."""

    grid: PathGrid
    unfurnished: Moves
    region: NDArray[np.int32]
    headways: Records
    flights: Records
    in_door: NDArray[np.bool_]
    conducts: Records
    #: For each group and message, a conduct or NONE.
    reactions: NDArray[np.int64]
    #: For each conduct and target, whether one may leave by it.
    ways_out: NDArray[np.bool_]
    #: The tiles of target n are tiles[first[n] : first[n + 1]]. So many a second can leave by it.
    first: NDArray[np.int64]
    tiles: NDArray[np.int64]
    flows: NDArray[np.float64]
    #: For each target and tile, the distance with no hazard.
    fields: NDArray[np.float32]
    #: The number of the first member among all agents.
    first_agent: int


class CrowdState(NamedTuple):
    members: Records
    tiles: Records
    on_flight: NDArray[np.int64]
    #: For each member and message, whether they have had it.
    heard: NDArray[np.bool_]
    pace: NDArray[np.float32]
    #: The fields of those who know of the hazards.
    safe_fields: NDArray[np.float32]
    search: PathSearch


class CrowdLog(NamedTuple):
    """What a step yields. `filled` counts the segments, and then the events."""

    segments: Records
    events: Records
    filled: NDArray[np.int64]


def blank_members(count: int) -> Records:
    members = np.zeros(count, MEMBER)
    for name in ("conduct", "next_conduct", "target", "goal", "aim", "flight"):
        members[name] = NONE
    members["next_at"] = FOREVER
    return members


def put(state: CrowdState, number: int, tile: int, time: int) -> None:
    """Have a member who holds no tile turn up on this one."""
    member, there = state.members[number], state.tiles[tile]
    there["occupant"], there["entered"] = number, time + 1
    member["presence"], member["origin"], member["tile"] = INSIDE, tile, tile
    member["start"], member["ready"] = time, time + 1
    member["goal"] = member["aim"] = NONE
    if member["rests_until"] == FOREVER:  # they look again whether this is where they went
        member["rests_until"] = time


def blank_tiles(count: int) -> Records:
    tiles = np.zeros(count, TILE)
    tiles["occupant"], tiles["entered"] = NONE, -FOREVER
    return tiles
