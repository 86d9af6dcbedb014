"""A person as an atomic model: follows a script, and announces each walk before making it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from dwellsim.devs import Atomic, Port, Stream
from dwellsim.messages import Command
from dwellsim.messages.movement import Movement
from dwellsim.people.cast import Person
from dwellsim.people.program import Routine, Stretch
from dwellsim.people.walking import ARRIVAL, LEG, Gait, walk
from dwellsim.space import Plan

if TYPE_CHECKING:
    from dwellsim.devs.models import Outputs

_NO_STRETCH = Stretch(np.empty(0, LEG), None)


class Resident(Atomic):
    """Wakes only where its script does something to the world, or has to be read further.

    The gotos and waits in between go out as one Movement. That is a look ahead: the place in
    the script moves on only when they are over, so they can be cut short with nothing to undo.
    """

    def __init__(self, person: Person, agent: int, plan: Plan, noise: float, seed: int) -> None:
        super().__init__(person.name)
        self.movement = self.output_port("movement")
        self.commands = self.output_port("commands")
        self.finished = self.output_port("finished")
        self.person, self.plan = person, plan
        self.gait = Gait(agent, person.speed, noise)
        self.stream = Stream(seed, person.name, "walks")  # its counter counts the legs done
        self.calls: list[tuple[Routine, int]] = [(person.routine, 0)]  # with the next step of each
        self.stretch = _NO_STRETCH  # what is left of the current one
        self.origin: Any = (person.start, 0, 0)  # the latest arrival
        self.arrivals = np.empty(0, ARRIVAL)  # those announced
        self.wake = 0
        self.ended: int | None = None  # when the script did
        self.outbox: list[tuple[Port, Any]] = []
        self.must_speak = True  # even if the person stays put
        # With no legs yet this only says where the person is: their first row of `positions`.
        self._set_out().segments["stops"] = True

    def time_advance(self) -> int | None:
        if self.outbox:
            return 0
        return self.wake - self.now if self.ended is None else None

    def output(self) -> "Outputs":
        return self.outbox

    def internal(self) -> None:
        self.outbox = []
        if self.wake == self.now and self.ended is None:
            self._arrive()
            if len(self.stretch.legs) or self._read_on():
                self._set_out()
            else:
                self.ended = self.now
                self.outbox.append((self.finished, self.name))

    def redraw(self) -> bool:
        """Finish the leg in hand, and plan the rest afresh."""
        if self.ended is not None or not len(self.arrivals):
            return False
        self.arrivals = self.arrivals[: np.searchsorted(self.arrivals["time"], self.now) + 1]
        self.wake = int(self.arrivals[-1]["time"])
        self.must_speak = True  # to withdraw the rest of what was announced
        return True

    def share_done(self) -> float:
        """How much of the script is behind, from 0 to 1."""
        done = self.stream.counter + int(np.searchsorted(self.arrivals["time"], self.now))
        return done / max(self.person.routine.legs, 1) if self.ended is None else 1.0

    def _arrive(self) -> None:
        legs, command = self.stretch
        if done := len(self.arrivals):
            self.origin = self.arrivals.item(-1)
            self.stream.counter += done
            self.stretch = Stretch(legs[done:], command)
            if command and done == len(legs):
                self.outbox.append((self.commands, Command(*command, self.name)))

    def _read_on(self) -> bool:
        """Move on to the script's next stretch; False at its end."""
        while self.calls:
            routine, index = self.calls.pop()
            if index < len(routine.steps):
                self.calls.append((routine, index + 1))
                step = routine.steps[index]
                if isinstance(step, Stretch):
                    self.stretch = step
                    return True
                self.calls.append((step, 0))
        return False

    def _set_out(self) -> Movement:
        segments, self.arrivals = walk(
            self.plan.grid,
            self.plan.search,
            self.person.tiles,
            self.stretch.legs,
            self.gait,
            self.origin,
            np.uint64(self.stream.key),
            self.stream.counter,
        )
        movement = Movement(segments)
        if len(segments) > 1 or self.must_speak:
            self.outbox.append((self.movement, movement))
        self.must_speak = False
        if len(self.arrivals):
            self.wake = self.arrivals["time"].item(-1)
        return movement
