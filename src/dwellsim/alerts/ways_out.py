"""Finds the rooms from which nobody could leave the building."""

import numpy as np

from dwellsim.space import Plan


def rooms_with_no_way_out(plan: Plan) -> list[str]:
    """The rooms from which no exit can be reached. A plan with no exit at all has none."""
    exits = [each.footprint.interact for each in plan.fixtures if each.kind == "exit"]
    if not exits:
        return []
    at_exits, free = np.concatenate(exits), plan.grid.free
    served = free & np.isin(plan.region, plan.region[at_exits[free[at_exits]]])
    rooms = plan.layout.rooms.items()
    return [name for name, tiles in rooms if free[tiles].any() and not served[tiles].any()]
