"""The events of a trace, for debugging: `Simulator(top, trace=print)`."""

from dwellsim.devs.agenda import IMMINENT, AgendaSlot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dwellsim.devs.models import Atomic
    from dwellsim.devs.ports import Port


class Event:
    """One value sent or one transition made.

    `kind` is output, internal, external or confluent. `values` holds the (port, value) pairs
    sent or received, in the order in which the ports were made.
    """

    def __init__(
        self, time: int, model: "Atomic", kind: str, values: "list[tuple[Port, Any]]"
    ) -> None:
        self.time = time
        self.model = model
        self.kind = kind
        self.values = values

    def __repr__(self) -> str:
        seconds, micro = divmod(self.time, 1_000_000)
        values = "".join([f" {port.name}={value!r}" for port, value in self.values])
        return f"{seconds}.{micro:06d} {self.model.full_name()} {self.kind}{values}"


def transition_event(time: int, slot: AgendaSlot) -> Event:
    """The transition that `slot` is about to make."""
    if slot.inlet is None:
        return Event(time, slot.model, "internal", [])
    bag = slot.bag or {slot.inlet: [slot.value]}
    values = [(port, value) for port in slot.model._own_ports for value in bag.get(port, ())]
    return Event(time, slot.model, "confluent" if slot.due == IMMINENT else "external", values)
