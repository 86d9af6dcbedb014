"""A routine that is ready to run: its activities as steps, and their times as numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dwellsim.core.categories import Category, category_of
from dwellsim.core.specs.calendar import WEEKDAYS
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY, MINUTE
from dwellsim.messages.sharing import shared
from dwellsim.people.blocks import Actor, Step, StepBlock
from dwellsim.people.outer_doors import ComeHome, Leave
from dwellsim.people.routine_fit import DAWN, window
from dwellsim.people.seat_steps import UseNearest
from dwellsim.people.spec import Habit
from dwellsim.people.steps import Labelled, Rest, UseFixture
from dwellsim.people.walking import Span

NO_GAP = 2 * MINUTE  # a shorter one is not filled: the next activity starts early


def spend(who: Actor, step: Step, end: int, cut_off: int) -> None:
    """Run a step, in which `rest` is the time until `end`."""
    who.enter(StepBlock("", [step])).span = Span(end, end - who.now, cut_off)


def top_steps(block: StepBlock) -> Iterator[Step]:
    """The steps that a block takes whatever happens, with its calls spelled out."""
    ahead: list[Step] = [block]
    while ahead:
        if isinstance(step := ahead.pop(), StepBlock):
            ahead += reversed(step.steps)
        else:
            yield step


class RoutineActivity(Step):
    """A routine's activity: its macro, a wait for the rest of its time, and coming home.

    If the whole macro is one `use`, the activity and its time begin only after the queueing.
    """

    def __init__(
        self,
        label: str,
        macro: StepBlock,
        is_sleep: bool = False,
        category: Category | None = None,
        last: Sequence[Step] = (),
    ) -> None:
        self.label, self.macro, self.is_sleep = label, macro, is_sleep
        self.category = category or category_of(label)
        #: Whether the person is out of the building for it.
        self.leaves = any(isinstance(step, Leave) for step in top_steps(macro))
        self.suits_the_ill = not self.leaves and self.category not in ("work", "chores", "out")
        self._category = category or ("sleep" if is_sleep else None)
        self._last = last
        use = macro.steps[0] if len(macro.steps) == 1 else None
        self.step: Step
        if isinstance(use, UseNearest):
            self.step = UseNearest([self._once_free(each) for each in use.options], use.tiles)
        elif isinstance(use, UseFixture):
            self.step = self._once_free(use)
        else:
            self.step = self._labelled(macro)

    def start(self, who: Actor) -> None:
        self.step.start(who)

    def _labelled(self, body: StepBlock) -> Labelled:
        steps: list[Step] = [body, Rest(), ComeHome(), *self._last]
        if self.is_sleep and self.label.casefold() != "sleep":  # Resident.mark handles that label
            steps = [_Asleep(True), *steps, _Asleep(False)]
        return Labelled(
            StepBlock(self.macro.label, steps), "activities", self.label, self._category
        )

    def _once_free(self, use: UseFixture) -> UseFixture:
        return UseFixture(StepBlock("", [_RestartTime(self._labelled(use.body))]), use.fixture)


@dataclass(eq=False)
class _Asleep(Step):
    """Notes that the night's sleep begins or ends, for night wandering."""

    begins: bool

    def start(self, who: Actor) -> None:
        who.asleep_since = who.now if self.begins else FOREVER


@dataclass(eq=False)
class _RestartTime(Step):
    """Runs a step with the activity's full length counted from now, after queueing."""

    step: Step

    def start(self, who: Actor) -> None:
        spend(who, self.step, who.now + who.span.length, who.span.cut_off)


@shared
class CompiledHabit(NamedTuple):
    """A habit in numbers, ready to be drawn or blended. Times count from midnight."""

    name: str
    step: RoutineActivity
    habit: Habit
    start: tuple[float, float]
    #: Of `until` if it has that, else of `lasts`.
    end: tuple[float, float]
    #: For each weekday.
    chances: tuple[float, ...]
    #: Whether the person's rhythm moves its times.
    shifts: bool = False
    #: Whether the scenario has written its times into a persona's routine.
    has_given_times: bool = False
    instead: RoutineActivity | None = None

    @classmethod
    def of(cls, name: str, step: RoutineActivity, habit: Habit) -> "CompiledHabit":
        start = window(habit.start) if habit.start else (DAWN, DAWN + DAY)
        end = habit.lasts or window(habit.until or (0, 0), start[0] + 1)
        chances = tuple(habit.chance * (day in habit.days) for day in WEEKDAYS)
        return cls(name, step, habit, start, end, chances)


@shared
class CompiledRoutine(NamedTuple):
    """A routine that is ready to run: its habits, and what fills the gaps between them."""

    name: str
    between: RoutineActivity
    compiled_habits: Sequence[CompiledHabit]
    pastimes: Sequence[CompiledHabit] = ()
    cycle: int = 1
    #: By how many hours the mornings of the weekend are later.
    weekend_h: float = 0.0
    #: If `between` is only to go out and wait, the step that leaves.
    goes_out: Leave | None = None
