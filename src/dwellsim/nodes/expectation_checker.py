"""Checks a scenario's expectations as it runs."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, TypedDict

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.devs import Population
from dwellsim.messages.rows import INTERVALS, Interval
from dwellsim.nodes.expectations import Expectation, ExpectedValue
from dwellsim.world.row_buffer import RowBuffer

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

Key = tuple[str, str | None]
Values = dict[Key, object]
#: A trigger this close to the end of a run is never held against an automation.
_LAST_MOMENT = SECOND


class ExpectationSummary(TypedDict):
    """Whether an expectation was met. `waiting` is for a trigger that came too late to judge."""

    met: bool
    waiting: bool
    wanted: str
    checked: int
    at_least: int
    missed: int
    first_miss_s: float | None
    unanswered_s: float | None


class ExpectationChecker(Population):
    """The model that checks expectations. Each miss is a row of `incidents`.

    It checks an instant once that is over, so a state that lasts no time does not count. The values
    of `pulsing` sensors hold for their instant only.
    """

    def __init__(
        self, name: str, expectations: Sequence[Expectation], pulsing: Collection[str]
    ) -> None:
        super().__init__(name)
        self.readings, self.signals = self.input_port("readings"), self.input_port("signals")
        self.misses = RowBuffer(INTERVALS["incidents"], self.hand_over)
        self.states, self.pulsing = (
            [_ExpectationState(each, self.misses) for each in expectations],
            pulsing,
        )
        self.values: Values = {c.key: c.initial for e in expectations for c in e.when + e.then}
        self.changed: set[Key] = set()

    def time_advance(self) -> int | None:
        due = self.now if self.changed else min(state.next_time() for state in self.states)
        return None if due >= FOREVER else due + 1 - self.now

    def internal(self) -> None:
        self._check_instant(self.now - 1)

    def external(self, elapsed: int, bag: "Bag") -> None:
        new_values: list[tuple[Key, object]] = [
            ((n, None), v) for n, v in bag.get(self.signals, ())
        ]
        for reading in bag.get(self.readings, ()):
            new_values += [
                ((reading.sensor, name), value) for name, value in reading.values.items()
            ]
        for key, value in new_values:
            if key in self.values:
                self.values[key] = value
                self.changed.add(key)

    def _check_instant(self, instant: int) -> None:
        for state in self.states:
            state.check(instant, self.values, self.changed)
        for key in self.changed:
            if key[0] in self.pulsing:
                self.values[key] = None
        for state in self.states:
            state.holding &= _all_pass(state.expectation.when, self.values)
        self.changed = set()

    def catch_up(self) -> None:
        self.misses.flush()

    def finish(self, end: int) -> None:
        self._check_instant(end - 1 if self.now == end else end)
        for state in self.states:
            state.finish(end)
        self.catch_up()

    def going_on(self, end: int) -> list[Interval]:
        """The `always` expectations that are broken now, as if that ended at `end`."""
        broken = ((state, state.broken_at) for state in self.states)
        return [state.incident(since, end) for state, since in broken if since is not None]

    def summaries(self) -> dict[str, ExpectationSummary]:
        return {state.expectation.name: state.summary() for state in self.states}


class _ExpectationState:
    """How one expectation stands: its trigger, its deadline and its misses so far."""

    def __init__(self, expectation: Expectation, misses: RowBuffer) -> None:
        self.expectation, self.spec = expectation, expectation.spec
        self.keys = {each.key for each in expectation.when or expectation.then}
        self.starts = self.spec.after or 0
        self.begun = False
        self.holding = False
        self.triggers_at = self.deadline = FOREVER
        self.triggered_at = 0
        self.broken_at: int | None = None
        self.checked = self.missed = self.slowest_answer = 0
        #: How long the last trigger had waited, if the run ended with no answer to it.
        self.unanswered: int | None = None
        self.first_miss: int | None = None
        self.misses = misses

    def next_time(self) -> int:
        return min(self.triggers_at, self.deadline) if self.begun else self.starts

    def check(self, now: int, values: Values, changed: set[Key]) -> None:
        if now < self.starts:
            return
        fresh, self.begun = not self.begun or bool(changed & self.keys), True
        if self.spec.always:
            if fresh:
                self._check_always(now, values)
            return
        holds = _all_pass(self.expectation.when, values)
        if not holds:
            self.triggers_at = FOREVER
        elif fresh and not self.holding:
            self.triggers_at = now + (self.spec.held or 0)
        self.holding = holds
        if now >= self.triggers_at:
            self.triggers_at = FOREVER
            if self.deadline == FOREVER:  # one that is waiting already answers for this too
                self.triggered_at, self.deadline = now, now + (self.spec.within or 0)
        if self.deadline < FOREVER and _all_pass(self.expectation.then, values):
            self.slowest_answer = max(self.slowest_answer, now - self.triggered_at)
            self.checked, self.deadline = self.checked + 1, FOREVER
        elif now >= self.deadline:
            self.miss(self.triggered_at, self.deadline)
            self.checked, self.deadline = self.checked + 1, FOREVER

    def finish(self, end: int) -> None:
        """A trigger that is still unanswered is a miss, unless no answer was to be expected yet."""
        if self.broken_at is not None:
            self.miss(self.broken_at, end)
        waited = end - self.triggered_at
        if self.deadline < FOREVER and waited > max(_LAST_MOMENT, 2 * self.slowest_answer):
            self.miss(self.triggered_at, end)
            self.checked, self.deadline, self.unanswered = self.checked + 1, FOREVER, waited

    def _check_always(self, now: int, values: Values) -> None:
        known = [check for check in self.expectation.then if values[check.key] is not None]
        self.checked += len(known) == len(self.expectation.then)
        if not _all_pass(known, values):
            self.broken_at = now if self.broken_at is None else self.broken_at
        elif self.broken_at is not None:
            if now > self.broken_at:
                self.miss(self.broken_at, now)
            self.broken_at = None

    def miss(self, start: int, end: int) -> None:
        self.missed += 1
        self.first_miss = start if self.first_miss is None else self.first_miss
        self.misses.add(self.incident(start, end))

    def incident(self, start: int, end: int) -> Interval:
        name, wanted = self.expectation.name, self.expectation.wanted()
        return Interval(name, "unmet_expectation", start, end, detail=wanted)

    def summary(self) -> ExpectationSummary:
        # What must always hold does not, if it never has a value.
        at_least = max(self.spec.at_least, bool(self.spec.always) and self.begun)
        return {
            "met": not self.missed and self.checked >= at_least,
            "waiting": self.deadline < FOREVER,
            "wanted": self.expectation.wanted(),
            "checked": max(self.checked, self.missed),
            "at_least": int(at_least),
            "missed": self.missed,
            "first_miss_s": None if self.first_miss is None else self.first_miss / 1e6,
            "unanswered_s": None if self.unanswered is None else self.unanswered / 1e6,
        }


def _all_pass(checks: Sequence[ExpectedValue], values: Values) -> bool:
    return all(check.test.passes(values[check.key]) for check in checks)
