"""A person who is ready to run, and what all of those have in common."""

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from dwellsim.core.specs.calendar import Calendar
from dwellsim.messages.sharing import shared
from dwellsim.people.agenda import JointParts
from dwellsim.people.blocks import StepBlock
from dwellsim.people.conditions import Condition, Key
from dwellsim.people.days import PersonRoutines
from dwellsim.people.groups import Member
from dwellsim.people.known_places import ScriptNeeds
from dwellsim.people.personas import Persona
from dwellsim.people.sizes import ScriptSize
from dwellsim.people.spec import Anomaly, HouseholdRole
from dwellsim.space import Plan, Tiles
from dwellsim.space.bottlenecks import Bottlenecks
from dwellsim.space.tiles import OUTSIDE
from dwellsim.world.relocations import Relocation


@shared
class Person(NamedTuple):
    """A resident's compiled scripts and schedule. Every copy of a simulation shares it."""

    name: str
    member: Member
    start: int
    main: StepBlock
    size: ScriptSize
    #: The array of tiles that their legs refer to.
    tiles: Tiles
    #: Each with the message or the condition that sets it off.
    handlers: list[tuple[str | Condition, StepBlock]]
    #: What their conditions test, each with its value at the start.
    keys: dict[Key, object]
    anomalies: Sequence[Anomaly]
    #: What the anomalies that interrupt make them do, by type.
    anomaly_blocks: dict[str, StepBlock]
    #: For each stove that they may leave on, how they go back and switch it off.
    stoves: dict[int, StepBlock]
    needs: ScriptNeeds
    #: None for someone who is there from the start.
    joins: int | None = None
    #: In order of time, from their joining on.
    displacements: Sequence[Relocation] = ()
    #: For each anomaly, a time before which it cannot come. FOREVER if it never can.
    chances: Sequence[int] = ()
    #: Their script, and the macros of their routines.
    blocks: Sequence[StepBlock] = ()
    routines: PersonRoutines | None = None
    persona: Persona | None = None
    role: HouseholdRole = "resident"
    #: Whether their leaving and coming home are labelled.
    labels_doors: bool = False
    comes_when_called: bool = False
    joint_parts: JointParts = MappingProxyType({})
    #: The door by which they are out at the start, if they are.
    out_by: int | None = None

    @property
    def is_idle(self) -> bool:
        """Whether the person has nothing to do, so that a simulator may move them."""
        return not (self.size.steps or self.handlers or self.anomalies or self.displacements)

    @property
    def comes_to_an_end(self) -> bool:
        """Whether their script ends, or they are removed."""
        removed = any(each.tile == OUTSIDE for each in self.displacements)
        return removed or not math.isinf(self.size.steps)


@shared
class Surroundings(NamedTuple):
    """The building and the calendar, as every resident needs them."""

    plan: Plan
    calendar: Calendar
    path_noise: float
    bottlenecks: Bottlenecks
    #: Whether there is anyone to queue behind at those.
    has_queues: bool
    #: The doors that people leave open or shut by habit: by room, and all of them.
    doors_by_room: Mapping[int, Sequence[int]]
    habit_doors: frozenset[int]
    #: The furniture that several people use from the start.
    shared_seats: frozenset[int]
