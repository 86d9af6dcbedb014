"""Atomic and coupled models: the classes that users subclass and put together."""

from dwellsim.devs.errors import WiringError
from dwellsim.devs.ports import Port, couple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, TypeVar

    from dwellsim.devs.agenda import AgendaSlot
    from dwellsim.devs.ports import Listener
    from dwellsim.devs.simulator import Simulator

    Bag = dict[Port, list[Any]]
    Outputs = Iterable[tuple[Port, Any]]
    AnyModel = TypeVar("AnyModel", bound="Model")


class Model:
    """What atomic and coupled models share: a name, ports and a place in a tree."""

    #: False for a model whose state lives elsewhere, such as in another process.
    copyable = True

    def __init__(self, name: str) -> None:
        self.name = name
        self._own_ports: list[Port] = []
        self._container: Coupled | None = None
        self._simulator: Simulator | None = None
        self._slot: AgendaSlot | None = None

    @property
    def now(self) -> int:
        """Simulated time in microseconds; 0 until the model joins a simulation."""
        return 0 if self._simulator is None else self._simulator.now

    def full_name(self) -> str:
        """The names from the top model down to this one, joined by dots."""
        names, container = [self.name], self._container
        while container is not None:
            names.append(container.name)
            container = container._container
        return ".".join([str(name) for name in reversed(names)])

    def input_port(self, name: str, store: "Listener | None" = None) -> Port:
        """Add a port on which this model receives.

        `store` is a method for input that never changes when the model is due. It is called with
        each time and value, in place of a transition.
        """
        self._own_ports.append(Port(self, name, True))
        self._own_ports[-1].store = store
        return self._own_ports[-1]

    def output_port(self, name: str) -> Port:
        """Add a port on which this model sends."""
        self._own_ports.append(Port(self, name, False))
        return self._own_ports[-1]


class Atomic(Model):
    """A model with behaviour. By default it waits for ever and ignores its input."""

    def time_advance(self) -> "int | None":
        """Microseconds from the last transition to the next internal one; None: wait for input."""
        return None

    def output(self) -> "Outputs | None":
        """The (port, value) pairs to send, asked for just before `internal` or `confluent`."""
        return None

    def internal(self) -> None:
        """The time advance has run out."""

    def external(self, elapsed: int, bag: "Bag") -> None:
        """Input arrived `elapsed` after the last transition. `bag` holds the ports that got any."""

    def confluent(self, bag: "Bag") -> None:
        """Input arrived just as the time advance ran out."""
        self.internal()
        self.external(0, bag)

    def redraw(self) -> bool:
        """Called on a copy with a new seed: forget whatever was drawn ahead of its time.

        Return True to count as a transition, so that `time_advance` is asked again.
        """
        return False

    def hand_over(self, rows: object) -> None:
        """Give finished rows to the simulator's writer, if it has one."""
        if self._simulator is not None and self._simulator.writer is not None:
            self._simulator.writer(rows)


class Population(Atomic):
    """An atomic model that stands for many things and works out their past in batches."""

    def catch_up(self) -> None:
        """Compute all that happened before `now` and hand it over. The next wake must not move."""
        raise NotImplementedError


class Coupled(Model):
    """A model made of other models and the couplings between their ports."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._parts: list[Model] = []

    def add(self, model: "AnyModel") -> "AnyModel":
        """Make `model` a part of this one, and return it. Works in a running simulation too."""
        if not isinstance(model, Model) or not hasattr(model, "_container"):
            raise WiringError(
                f"{self.full_name()} can only hold instances of Atomic or Coupled whose "
                + f"__init__ has called super().__init__(name), and {model!r} is not one."
            )
        if model._container is not None or model._simulator is not None:
            raise WiringError(f"{model.full_name()} is in use already; make a new instance.")
        ancestor: Coupled | None = self if isinstance(model, Coupled) else None
        while ancestor is not None:
            if ancestor is model:
                raise WiringError(f"{model.full_name()} cannot be a part of itself.")
            ancestor = ancestor._container
        model._container = self
        self._parts.append(model)
        if self._simulator is not None:
            self._simulator._admit(model)
        return model

    def connect(self, source: Port, target: Port) -> None:
        """Couple a part's output, or an own input, to a part's input, or an own output."""
        faults = self._end_faults(source, False) + self._end_faults(target, True)
        if not faults and source.model is self and target.model is self:
            faults = ["a coupled model's input must pass through one of its parts"]
        if faults:
            causes = "; ".join(faults)
            raise WiringError(f"{self.full_name()} cannot connect {source} to {target}: {causes}.")
        couple(source, target)

    def _end_faults(self, port: Port, receives: bool) -> "list[str]":
        if not isinstance(port, Port):
            return [f"{port!r} is not a port"]
        own = port.model is self
        if not own and port.model._container is not self:
            return [f"{port.model.full_name()} is not one of its parts (add it first)"]
        if (port.is_input != own) != receives:
            kind = "an input" if port.is_input else "an output"
            role = "target" if receives else "source"
            return [f"{port} is {kind}, so here it cannot be the {role}"]
        return []


def ports_of(model: Model) -> "list[Port]":
    """A model's own input and output ports, in the order added."""
    return model._own_ports


def family(model: Model) -> "list[Model]":
    """`model` and all that it holds, depth first in the order added."""
    found, ahead = [], [model]
    while ahead:
        model = ahead.pop()
        found.append(model)
        if isinstance(model, Coupled):
            ahead.extend(reversed(model._parts))
    return found
