"""The steps by which a person leaves the building, and comes back in."""

from dataclasses import dataclass

from dwellsim.core.distributions import LOGNORMAL, Distribution
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.messages.fixtures import DoorPassage
from dwellsim.people.blocks import Actor, CallFrame, Step, StepBlock
from dwellsim.people.legs import STIR_GAPS, legs_of, resting
from dwellsim.people.steps import InFull, Labelled, Light, StepWithBody, WalkPlan

LEAVE_HOME, ENTER_HOME = "leave_home", "enter_home"


def _moving_about(mean_s: float, deviation_s: float) -> Step:
    length = Distribution(LOGNORMAL, mean_s * SECOND, deviation_s * SECOND)
    return InFull(StepBlock("", [WalkPlan(legs_of([resting(length, STIR_GAPS["wander"] / 3)]))]))


#: Someone who has door habits deals with shoes and a coat, and holds the door for a while.
_AT_THE_COAT_RACK, _IN_THE_DOORWAY = _moving_about(35, 25), _moving_about(4, 7)


@dataclass(eq=False)
class Leave(StepWithBody):
    """A step that leaves the building by a door. `body` is the walk to it."""

    door: int

    def start(self, who: Actor) -> None:
        if who.left_by is None:
            ready = [_AT_THE_COAT_RACK] if who.is_unhurried() else []
            steps = [self.body, *ready, Light(False), _Pass(self.door, True)]
            _run(who, steps, LEAVE_HOME)


class ComeHome(Step):
    """A step that comes back in by the door that the person left by, if they are out."""

    def start(self, who: Actor) -> None:
        if who.left_by is not None and who.body.is_on_a_blocked_tile():
            who.enter(StepBlock(), self)
        elif who.left_by is not None:
            settle = [_AT_THE_COAT_RACK] if who.is_unhurried() else []
            _run(who, [_Pass(who.left_by, False), *settle], ENTER_HOME)

    def again(self, who: Actor, frame: CallFrame) -> bool:
        """Wait outside while a hazard blocks the doorway."""
        if who.left_by is None:
            return False
        if who.body.is_on_a_blocked_tile():
            who.rest_until(who.now + MINUTE)
        else:
            frame.block = StepBlock("", [self])
        return True


def _run(who: Actor, steps: list[Step], label: str) -> None:
    block = StepBlock("", steps)
    if not who.labels_doors:
        who.enter(block)
    else:
        Labelled(block, "activities", label, is_a_part=True).start(who)


@dataclass(eq=False)
class _Pass(Step):
    """Steps through an outer door. A shut one is opened for that, and closed again."""

    door: int
    outwards: bool

    def start(self, who: Actor) -> None:
        lingers = [_IN_THE_DOORWAY] if who.is_unhurried() else []
        steps = [_Hold(self.door, True), _Cross(self.door, self.outwards), *lingers]
        who.enter(StepBlock("", [*steps, _Hold(self.door, False)])).shielded = True


@dataclass(eq=False)
class _Hold(Step):
    """Begins or ends holding an outer door open."""

    door: int
    begins: bool

    def start(self, who: Actor) -> None:
        who.act(who.requests, DoorPassage(self.door, self.begins, who.name, who.name))


class _Cross(_Pass):
    def start(self, who: Actor) -> None:
        who.cross(self.door, self.outwards)
