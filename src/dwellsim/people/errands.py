"""The steps that concern something that moves: going to it, taking it, or helping it up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dwellsim.people.blocks import Actor, CallFrame, Step, StepBlock
from dwellsim.people.item_tracker import Help, Put, Seek, Take
from dwellsim.people.legs import going_to
from dwellsim.people.outer_doors import ComeHome
from dwellsim.space import Plan
from dwellsim.space.tiles import MOVES

_MOST_WALKS = 50  # after someone who keeps walking on


@dataclass(eq=False)
class Approach(Step):
    """A step that walks up to the nearest of `names`, or with None to the caller, and does
    `command`.
    """

    names: Sequence[str] | None
    command: str

    def start(self, who: Actor) -> None:
        round_trip = StepBlock("", [ComeHome(), _Ask(self), _CloseIn(self.command)])
        who.enter(round_trip, self).count = _MOST_WALKS

    def again(self, who: Actor, frame: CallFrame) -> bool:
        frame.count -= 1
        return frame.count > 0


@dataclass(eq=False)
class _Ask(Step):
    """Asks the item tracker where the target is."""

    approach: Approach

    def start(self, who: Actor) -> None:
        names = self.approach.names or ([who.caller] if who.caller else [])
        who.ask(Seek(who.name, names, self.approach.command == "take"))


@dataclass(eq=False)
class _CloseIn(Step):
    """Walks towards what was found, or acts on it when it is within reach."""

    command: str

    def start(self, who: Actor) -> None:
        found, here, frame = who.found, who.body.tile, who.frames[-1]
        goal = None if found is None or found.held else _beside(who.plan, found.tile, here)
        if found is None or goal is None:
            frame.count = 0
        elif goal != here:
            # Half-way at a time, or two who seek each other would change places for ever.
            who.set_out(going_to(goal if self.command == "take" else who.body.half_way_to(goal)))
        elif self.command == "take":  # and ask once more, as someone may have been quicker
            who.act(who.errands, Take(who.name, found.name))
        else:
            frame.count = 0
            if self.command == "help_up":
                who.act(who.errands, Help(who.name, found.name))


@dataclass(eq=False)
class PutDown(Step):
    """A step that puts down any of these items that the person carries."""

    things: Sequence[str]

    def start(self, who: Actor) -> None:
        who.act(who.errands, Put(who.name, self.things))


def _beside(plan: Plan, tile: int, here: int) -> int | None:
    """Where to stand at `tile`, coming from `here`. None if no way leads there."""
    moves = (move for move in range(len(MOVES)) if plan.grid.moves[tile] >> move & 1)
    near = np.array([tile + plan.frame.offset(move) for move in moves], np.int64)
    if here == tile or here in near:
        return here
    region = plan.home_region(np.array([here]))
    for tiles in (near[plan.grid.free[near]], np.array([tile])):
        if len(within_reach := plan.reachable(region, tiles)):
            (x, y), (own_x, own_y) = plan.frame.centre(within_reach), plan.frame.centre(here)
            return int(within_reach[np.hypot(x - own_x, y - own_y).round(6).argmin()])
    return None
