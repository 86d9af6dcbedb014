"""The simulator: takes a model through time, one Parallel DEVS step after another."""

from heapq import heappop

from dwellsim.devs.agenda import IMMINENT, NEVER, Agenda, AgendaSlot, microseconds
from dwellsim.devs.errors import KernelError, WiringError
from dwellsim.devs.input_queue import InputQueue
from dwellsim.devs.models import Atomic, Model, Population, family
from dwellsim.devs.ports import Port, flatten, grown, outdate_routes
from dwellsim.devs.trace import Event, transition_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from dwellsim.devs.clocks import Clock
    from dwellsim.devs.ports import Listener
    from dwellsim.devs.stall import StallDetector

#: An instant may be endless once its steps outnumber the models by this much.
SPARE_STEPS = 1_000


class Simulator:
    """The simulator, which runs `top` from `start`.

    Only `inject` and `pause` may be called from another thread. The hooks are attributes that may
    be swapped between steps, and a copy has none of them: `clock` paces the run, `trace` gets every
    Event, `writer` gets the rows that models hand over, and `on_input` gets (time, port, value) for
    each outside input as it is stamped.
    """

    def __init__(
        self,
        top: Model,
        clock: "Clock | None" = None,
        trace: "Callable[[Event], object] | None" = None,
        writer: "Callable[[Any], object] | None" = None,
        on_input: "Callable[[int, Port, Any], object] | None" = None,
        start: int = 0,
    ) -> None:
        if top._simulator is not None or top._container is not None:
            raise WiringError(f"{top.full_name()} is in use already; make a new instance.")
        self.top = top
        self.now = microseconds(start, "start")
        self.clock = clock
        self.trace = trace
        self.writer = writer
        self.on_input = on_input
        self._agenda = Agenda()
        self._populations: list[Population] = []
        self._joined: list[AgendaSlot] = []
        self._arrivals: list[tuple[int | None, Port, Any]] = []
        self._wants_attention = False  # a model has joined, input has come, or a pause is due
        self._pausing = False
        self._mid_step = False
        self._instant = -1  # the time of the latest step
        self._depth = 0  # how many steps have followed the first at that time
        self._stall_detector: StallDetector | None = None
        self._input_queue = InputQueue()
        self._admit(self._input_queue)
        self._admit(top)

    @property
    def next_time(self) -> "int | None":
        """When the next step is due; None if every model waits for input."""
        self._between_steps()
        due = self._agenda.next_time()
        return None if due == NEVER else due

    def step(self) -> bool:
        """Take the next step at once, whatever the clock says. False if there is none."""
        due = self.next_time
        if due is not None:
            self._take_steps(0)
        return due is not None

    def run(self, until: "int | None" = None, catch_up: bool = True) -> None:
        """Take every step before `until`, or with None until idle; then populations catch up."""
        end = NEVER if until is None else microseconds(until, "until")
        if end < self.now:
            raise KernelError(f"Cannot run until {end}: the time is {self.now} already.")
        while True:
            self._between_steps()
            due = self._agenda.next_time()
            if due != self._instant:
                if self._pausing:
                    self.now = min(end, self._first_untouched())
                    break
                if not self._wait(min(due, end)):
                    continue
            if due >= end:
                self.now = self.now if until is None else end
                break
            self._take_steps(end if self.clock is None else min(end, due + 1))
        self._pausing = False
        if catch_up:
            self.catch_up()

    def pause(self) -> None:
        """Make `run` return as soon as the current instant is complete."""
        self._pausing = self._wants_attention = True

    def catch_up(self) -> None:
        """Have every population compute what happened before `now`, and hand it over."""
        for population in self._populations:
            population.catch_up()

    def inject(self, port: Port, value: object, at: "int | None" = None) -> None:
        """Send `value` to an input port from outside: as soon as possible, or `at` a time."""
        if not port.is_input or port.model._simulator is not self:
            raise WiringError(f"{port} is not an input port in this simulation.")
        if at is not None:
            at = microseconds(at, "at")
            if at < self._first_untouched():
                raise KernelError(f"Input for {port} at {at} is too late: that time has begun.")
        self._arrivals.append((at, port, value))
        self._wants_attention = True

    def listen(self, port: Port, listener: "Listener") -> None:
        """Call `listener(time, value)` for each value that passes through `port`."""
        if port.model._simulator is not self:
            raise WiringError(f"{port} is not a port in this simulation.")
        port.listeners = grown(port.listeners, listener)
        outdate_routes(port)

    def find(self, full_name: str) -> Model:
        """The model with that full name, such as "top.a": the way into a copy."""
        for model in family(self.top):
            if model.full_name() == full_name:
                return model
        raise KeyError(full_name)

    def copy(self, seed: "int | None" = None) -> "Simulator":
        """An independent simulation in the same state; with a `seed`, its future draws differ."""
        from dwellsim.devs.copying import copy_simulation  # a board has no `copy` module

        self._between_steps()
        self.catch_up()
        return copy_simulation(self, seed)

    def _admit(self, joining: Model) -> None:
        slots = self._agenda.slots
        for model in family(joining):
            model._simulator = self
            if isinstance(model, Atomic):
                model._slot = AgendaSlot(model, len(slots), self.now)
                slots.append(model._slot)
                self._joined.append(model._slot)
            if isinstance(model, Population):
                self._populations.append(model)
        self._wants_attention = True

    def _first_untouched(self) -> int:
        """The earliest time at which no step has been taken.

        Live input is stamped with it, so that a replay meets the models in the same state.
        """
        return max(self.now, self._instant + 1)

    def _between_steps(self) -> None:
        """Schedule the models that have joined, and stamp outside input."""
        if self._mid_step:
            raise KernelError("The simulation is in the middle of a step, or a step has failed.")
        if not self._wants_attention:
            return
        self._mid_step = True  # and so it stays, if a model or a hook fails here
        self._wants_attention = self._pausing
        changed, self._joined = self._joined, []
        for slot in changed:
            for port in slot.model._own_ports:
                if not port.is_input:
                    flatten(port)
        count = len(self._arrivals)  # another thread may be appending
        for at, port, value in self._arrivals[:count]:
            time = max(at or 0, self._first_untouched())
            self._input_queue.expect(time, port, value)
            if self.on_input is not None:
                self.on_input(time, port, value)
        if count:
            del self._arrivals[:count]
            changed.append(self._agenda.slots[0])
        self._agenda.schedule(changed, self.now)
        self._mid_step = False

    def _wait(self, until: int) -> bool:
        """Let the clock run to `until`. False if something came up on the way."""
        if self.clock is None or until == NEVER:
            return True
        self.now = self.clock.wait(self.now, until, lambda: self._wants_attention)
        return self.now == until and not self._wants_attention

    def _check_for_stall(self, now: int, imminent: "list[AgendaSlot]") -> None:
        from dwellsim.devs.stall import StallDetector  # only now, to spare a board's memory

        self._stall_detector = self._stall_detector or StallDetector()
        self._stall_detector.observe(now, imminent)

    def _take_steps(self, end: int) -> None:
        """Take the next step, then those before `end` for as long as nothing wants attention.

        In a step all imminent models send, then they and all receivers make their transitions.
        This is the hot path, so it is one function.
        """
        agenda, trace = self._agenda, self.trace
        times, booked, schedule = agenda.times, agenda.booked, agenda.schedule
        receivers: list[AgendaSlot] = []
        self._mid_step = True
        while True:
            now = heappop(times)
            active = booked.pop(now)
            if len(active) > 1 or active[0].due != now:
                active = agenda.sift(active, now)
            if now == self._instant:
                self._depth += 1
                if self._depth > len(agenda.slots) + SPARE_STEPS:
                    self._check_for_stall(now, active)
            elif active:
                self.now = self._instant = now
                self._depth = 0

            for slot in active:
                slot.due = IMMINENT
                model = slot.model
                outputs = model.output()
                if not outputs:
                    continue
                for port, value in outputs:
                    if port.sender is not model:
                        _open_route(model, port)
                    if trace is not None:
                        trace(Event(now, model, "output", [(port, value)]))
                    for target, inlet in port.route:
                        if target.inlet is None:
                            target.inlet = inlet
                            target.value = value
                            if target.due != now and target.due != IMMINENT:
                                receivers.append(target)
                        else:
                            target.receive_more(inlet, value)
                    if port.taps:
                        for listener in port.taps:
                            listener(now, value)

            if receivers:
                active += receivers
                receivers.clear()
            for slot in active:
                if trace is not None:
                    trace(transition_event(now, slot))
                if slot.inlet is None:
                    slot.model.internal()
                    continue
                bag = slot.bag or {slot.inlet: [slot.value]}
                slot.inlet = slot.value = slot.bag = None
                if slot.due == IMMINENT:
                    slot.model.confluent(bag)
                else:
                    slot.model.external(now - slot.last, bag)
            schedule(active, now)
            if self._wants_attention or not times or times[0] >= end:
                break
        self._mid_step = False


def _open_route(model: Atomic, port: Port) -> None:
    if port.model is not model or port.is_input:
        raise WiringError(f"{model.full_name()} sent on {port}, which is not an output of its own.")
    flatten(port)
