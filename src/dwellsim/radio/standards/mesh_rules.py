"""The constants by which the radios of a mesh choose their routes. Times are in microseconds."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Annotated

import numpy as np
from pydantic import Field

from dwellsim.messages.records import Records
from dwellsim.radio.standards.access_methods import (
    Bytes,
    Decibels,
    Microseconds,
    PositiveMicroseconds,
)

_Count = Annotated[int, Field(ge=1, le=100_000)]
_MOST_LEVELS = 8


@dataclass(frozen=True, kw_only=True)
class MeshRules:
    """The rules of a mesh: what a link costs, how large the mesh may be, and how it heals."""

    #: For each cost, the least margin over the sensitivity. A weaker link is not used.
    link_costs: Annotated[Mapping[_Count, Decibels], Field(min_length=1, max_length=_MOST_LEVELS)]
    #: The most that a router's route may cost, and a child's link to its parent.
    most_cost: _Count
    most_parent_cost: _Count
    most_hops: _Count
    #: All that can route do so, up to `usual_routers`. More do so only where that helps, up to
    #: `most_routers`. Both count the hubs.
    usual_routers: _Count
    most_routers: _Count
    #: The default of the key `children`.
    most_children: _Count
    #: Whether each hub has a network of its own, which a radio never leaves once it has joined.
    keeps_to_hub: bool = False

    #: From a router's failure until the others route round it, unless they lose frames sooner.
    timeout_us: PositiveMicroseconds
    #: From a router's return until it routes again.
    rejoin_us: PositiveMicroseconds
    #: How long it takes to look for a new parent or route.
    search_us: PositiveMicroseconds
    #: The default of the key `poll`, and the size of a poll with all its headers.
    poll_us: PositiveMicroseconds
    poll_bytes: Bytes
    #: How long a parent keeps a packet for a sleepy child.
    hold_us: Microseconds

    def as_record(self) -> Records:
        """An array of one MESH_RULES record."""
        found = np.zeros(1, MESH_RULES)
        for name in _WHOLE:
            found[name] = getattr(self, name)
        costs = sorted(self.link_costs)
        found["levels"] = len(costs)
        found["level_costs"][0, : len(costs)] = costs
        found["level_margins_db"][0, : len(costs)] = [self.link_costs[cost] for cost in costs]
        return found


_WHOLE = [field.name for field in fields(MeshRules) if field.name != "link_costs"]
#: MeshRules for compiled loops. The first `levels` costs are those of links, the lowest first.
MESH_RULES = np.dtype(
    [
        *((name, np.int64) for name in ("levels", *_WHOLE)),
        ("level_costs", np.int64, _MOST_LEVELS),
        ("level_margins_db", np.float64, _MOST_LEVELS),
    ],
    align=True,
)
