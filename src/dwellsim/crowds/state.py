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


#: A member's latest move left `origin` at the time `start`, and reaches `tile` at the time `ready`.
#: They follow the distance field of `target`. Inside that area they walk to the tile `goal`, in
#: straight lines, of which the current one ends at `aim`. `next_behaviour` begins at `next_at`.
MEMBER = record(
    int64="start ready next_at rests_until group presence behaviour next_behaviour origin tile "
    "target goal aim flight blocked_steps",
    uint64="key",
    float64="speed",
    bool="aware alarmed",
)
#: A tile's times: its latest occupant `entered` it, `left` it, and had `cleared` it on reaching the
#: next. From `opens` on, someone may go out or take the stairs here. The two diagonals at its lower
#: right corner are in use until `falling` and `rising`.
TILE = record(int64="entered left cleared opens falling rising occupant")
#: What members do. `message` is the one that causes it. Only `waypoint` and `go` have a `target`.
BEHAVIOUR = np.dtype(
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
#: By its `kind`, `what` is a behaviour, the tile entered by, the exit, or a message from `source`.
EVENT = record(int64="time member kind what source")


@shared
class CrowdRules(NamedTuple):
    """What does not change during a run. A target is an area that people walk to."""

    grid: PathGrid
    unfurnished: Moves
    region: NDArray[np.int32]
    headways: Records
    flights: Records
    in_door: NDArray[np.bool_]
    behaviours: Records
    #: For each group and message, a behaviour or NONE.
    reactions: NDArray[np.int64]
    #: For each behaviour and target, whether one may leave by it.
    ways_out: NDArray[np.bool_]
    #: The tiles of target n are tiles[first[n] : first[n + 1]].
    first: NDArray[np.int64]
    tiles: NDArray[np.int64]
    #: For each target, the people a second who can leave by it; 0 if it is not an exit.
    flows: NDArray[np.float64]
    #: For each target and tile, the distance with no hazard.
    fields: NDArray[np.float32]
    #: The number of the first member among all agents.
    first_agent: int


class CrowdState(NamedTuple):
    """What changes as a crowd moves."""

    members: Records
    tiles: Records
    on_flight: NDArray[np.int64]
    #: For each member and message, whether they have had it.
    heard: NDArray[np.bool_]
    #: For each tile, the share of their speed at which people cross it; 0 if it is blocked.
    pace: NDArray[np.float32]
    #: The distance fields that go round the hazards, for those who know of them.
    safe_fields: NDArray[np.float32]
    search: PathSearch


class CrowdLog(NamedTuple):
    """The moves and events of one step. `filled` has the number of each."""

    segments: Records
    events: Records
    filled: NDArray[np.int64]


def blank_members(count: int) -> Records:
    members = np.zeros(count, MEMBER)
    for name in ("behaviour", "next_behaviour", "target", "goal", "aim", "flight"):
        members[name] = NONE
    members["next_at"] = FOREVER
    return members


def put(state: CrowdState, number: int, tile: int, time: int) -> None:
    """Put a member who holds no tile on this one."""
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
