"""Keeps track of the programs that a run in lock-step waits for, and of their timers."""

from collections import Counter
from contextlib import suppress

from dwellsim.core.errors import counted, quoted, some
from dwellsim.core.options import Option, spelled
from dwellsim.core.specs.calendar import Calendar
from dwellsim.live.lockstep.protocol import StepAnswer, read_answer, read_wake

FIRST_STEP = 1
_MOST_PROGRAMS = 1_000


class ProgramRoster:
    """The programs that answer a run's steps.

    A program is known by the `program` in its answers, or else by its client identifier, which only
    the embedded broker tells. Other answers can only be counted: there are as many unnamed programs
    as `expected` leaves room for, and by default one.
    """

    def __init__(self, expected: int | None, calendar: Calendar) -> None:
        self.expected, self.calendar = expected, calendar
        self.step, self.time = FIRST_STEP - 1, 0
        self.named: set[str] = set()
        self.unnamed = 0
        #: The client identifiers of the programs, where those are known.
        self.clients: set[str] = set()
        #: The step at which each program joined, if that was not the first.
        self.joined_late: dict[str, int] = {}
        self._answered: set[str] = set()
        self._unnamed_answers = 0
        self._wakes: dict[str | int | None, int] = {}
        self._ignored: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self.named) + self.unnamed

    def open_step(self, time: int) -> None:
        self.step, self.time = self.step + 1, time
        self._answered, self._unnamed_answers = set(), 0
        self._wakes = {who: wake for who, wake in self._wakes.items() if wake > time}

    def repeat_step(self) -> None:
        """Every program will answer again, so unnamed ones are counted afresh."""
        self._unnamed_answers = 0

    def take(self, payload: bytes, client: str | None = None) -> None:
        """Note an answer. `client` is its sender, if that is known and subscribes to the steps."""
        answer = read_answer(payload)
        if answer is None or not FIRST_STEP <= answer.step <= self.step:
            self._ignored["malformed"] += 1
            return None
        name, is_current = answer.program or client, answer.step == self.step
        may_join = is_current and (self.step == FIRST_STEP or not self)
        if name is None:
            return self._take_unnamed(answer, may_join)
        if (may_join or answer.program) and len(self) < _MOST_PROGRAMS:
            if name not in self.named and self.step > FIRST_STEP:
                self.joined_late[name] = self.step
            self.named.add(name)
            self.clients.update([client] if client else ())
        if is_current and name not in self._answered:
            self._answered.add(name)
            self._set_wake(name, answer)
        return None

    def is_answered(self) -> bool:
        return self.named <= self._answered and self._unnamed_answers >= self.unnamed

    def silent(self) -> list[str]:
        """Those who have not answered this step, in words."""
        names = [f"the program {quoted(name)}" for name in sorted(self.named - self._answered)]
        if (missing := self.unnamed - self._unnamed_answers) > 0:
            several = f"{missing} of the {self.unnamed} programs that give no name"
            names.append("the program that gives no name" if self.unnamed == 1 else several)
        return names

    def next_wake(self) -> int | None:
        return min(self._wakes.values(), default=None)

    def notes(self) -> list[str]:
        """Sentences for the run's summary."""
        notes = []
        if late := [f"{quoted(name)} at step {n:,}" for name, n in self.joined_late.items()]:
            notes.append(
                f"A program joined after the start ({some(late)}), so another run may differ. "
                f"Say how many programs to wait for ({Option.PROGRAMS})."
            )
        if count := self._ignored["surplus"]:
            notes.append(
                f"Ignored {counted(count, 'repeated answer')} with no name. If several programs "
                'answer, add "program": NAME to their answers, or say how many there are '
                f"({Option.PROGRAMS})."
            )
        if count := self._ignored["malformed"]:
            notes.append(
                f'Ignored {counted(count, "answer")} that did not have the form {{"step": N}} '
                "with the number of a step so far."
            )
        if count := self._ignored["wake"]:
            notes.append(
                f'Ignored the "wake" of {counted(count, "answer")}. It must be later than the '
                "step, and an ISO 8601 time or seconds since 1970."
            )
        return [spelled(note) for note in notes]

    def _take_unnamed(self, answer: StepAnswer, may_join: bool) -> None:
        is_current = answer.step == self.step
        self._unnamed_answers += is_current
        if may_join:
            room = max((self.expected or 0) - len(self.named), 1)
            self.unnamed = max(self.unnamed, min(self._unnamed_answers, room))
        if is_current and self._unnamed_answers <= self.unnamed:
            self._set_wake(None, answer)
        elif answer.step > FIRST_STEP:
            self._ignored["surplus"] += 1

    def _set_wake(self, name: str | None, answer: StepAnswer) -> None:
        if not answer.has_wake:
            return
        if answer.wake is None:
            self._wakes.pop(name, None)
            return
        wake = self.time
        if moment := read_wake(answer.wake):
            with suppress(OverflowError):
                wake = self.calendar.offset_of(moment)
        if wake <= self.time:
            self._ignored["wake"] += 1
        else:  # one unnamed program must not replace the timer of another
            self._wakes[wake if name is None and self.unnamed > 1 else name] = wake
