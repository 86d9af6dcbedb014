"""What a compiled script is made of, and what its steps may do to the person who runs it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from dwellsim.core.categories import Category
from dwellsim.core.distributions import Distribution
from dwellsim.core.specs.calendar import Calendar
from dwellsim.devs import Port, Stream
from dwellsim.messages.sharing import shared
from dwellsim.people.anomalies import AnomalySchedule
from dwellsim.people.body import Body
from dwellsim.people.conditions import Condition
from dwellsim.people.item_tracker import Found, Seek
from dwellsim.people.traits import Traits
from dwellsim.people.walking import Legs, Span
from dwellsim.space import Plan

#: The name of an activity, and its category if that was given.
Label = tuple[str, Category | None]


@shared
class Step:
    """One instruction of a compiled script.

    A step is read-only, so every copy of a simulation shares it. What changes is in a CallFrame.
    """

    def start(self, who: "Actor") -> None:
        raise NotImplementedError

    def again(self, who: "Actor", frame: "CallFrame") -> bool:
        """Called when the block that `start` entered is over. True runs it once more."""
        return False

    def bodies(self) -> "Sequence[tuple[StepBlock, float]]":
        """The blocks that it may run, each with the least number of times."""
        return ()


@dataclass(eq=False, repr=False)
class StepBlock(Step):
    """A sequence of steps. As a step itself, it is a call."""

    #: What and where it is, for messages.
    label: str = ""
    steps: list[Step] = field(default_factory=list)

    def start(self, who: "Actor") -> None:
        if self.steps:
            who.enter(self)

    def bodies(self) -> "Sequence[tuple[StepBlock, float]]":
        return [(self, 1)]


@dataclass(slots=True)
class CallFrame:
    """A position in a running block. It is plain data, so that a running script can be copied."""

    block: StepBlock
    owner: Step | None
    span: Span
    shielded: bool  # from interruptions
    index: int = 0
    count: int = 0
    #: Whether an activity that begins here interrupts the current ones, and is no part of them.
    apart: bool = False
    #: The activities that are interrupted until this frame ends.
    paused: Sequence[Label] = ()


class Actor(Protocol):
    """The person who runs a step, as the step sees them. `Resident` implements it."""

    name: str
    plan: Plan
    calendar: Calendar
    body: Body
    choices: Stream
    anomaly_schedule: AnomalySchedule
    traits: Traits
    #: An `agenda.PersonAgenda`, which itself holds steps; or None if they have no routine.
    agenda: Any
    #: The step that brings them back in, if they are out.
    way_in: Step
    labels: list[Label]
    #: Interrupted activities, which go on once the person is back in the building.
    paused: Sequence[Label]
    labels_doors: bool
    present: bool
    seat: int | None
    offered_place: int | None
    #: The furniture that several people use.
    shared_seats: frozenset[int]
    frames: list[CallFrame]
    caller: str | None
    found: Found | None
    left_by: int | None
    asleep_since: int
    acted_at: int
    waited_for: int
    commands: Port
    errands: Port
    notices: Port
    requests: Port
    replies: Port
    seat_requests: Port

    @property
    def now(self) -> int: ...
    @property
    def span(self) -> Span: ...
    def enter(self, block: StepBlock, owner: Step | None = None) -> CallFrame: ...
    def sample(self, distribution: Distribution) -> float: ...
    def knows(self, weather: str) -> bool: ...
    def consider(self, condition: Condition) -> object: ...
    def act(self, port: Port, message: object) -> None: ...
    def say(self, port: Port, message: object) -> None: ...
    def mark(
        self, table: str, name: str, starts: bool, category: Category | None = None
    ) -> None: ...
    def resume_labels(self) -> None: ...
    def is_asleep(self) -> bool: ...
    def is_shielded(self) -> bool: ...
    def is_unhurried(self) -> bool: ...
    def end_waits(self, depth: int) -> None: ...
    def ask_for_place(self, places: Sequence[int], share: bool) -> None: ...
    def take_seat(self, tile: int | None) -> None: ...
    def shut_doors(self) -> None: ...
    def set_out(self, legs: Legs) -> None: ...
    def rest_until(self, time: int) -> None: ...
    def cross(self, door: int, outwards: bool) -> None: ...
    def claim(self, fixture: int, wanted: bool) -> None: ...
    def ask(self, seek: Seek) -> None: ...
    def switch(self, fixture: int, on: bool) -> None: ...
    def keep_lit(self, light: int | None) -> None: ...
