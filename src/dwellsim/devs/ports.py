"""Ports, the couplings between them, and the flat routes that follow from those."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from dwellsim.devs.agenda import AgendaSlot
    from dwellsim.devs.models import Model

    Listener = Callable[[int, Any], object]


class Port:
    """A named place where values leave or enter a model."""

    __slots__ = (
        "is_input",
        "listeners",
        "model",
        "name",
        "route",
        "sender",
        "sources",
        "store",
        "taps",
        "targets",
    )

    def __init__(self, model: "Model", name: str, is_input: bool) -> None:
        self.model = model
        self.name = name
        self.is_input = is_input
        #: The model's own method that takes each input at once, in place of a transition.
        self.store: Listener | None = None
        # Most stay empty, and on a board five lists would be most of a port's memory.
        self.sources: Sequence[Port] = ()
        self.targets: Sequence[Port] = ()
        self.listeners: Sequence[Listener] = ()
        # The flat view: the atomic inputs and the listeners that a value sent here reaches.
        # `sender` is set only while that view is current, so one test guards the hot path.
        self.sender: Model | None = None
        self.route: Sequence[tuple[AgendaSlot, Port]] = ()
        self.taps: Sequence[Listener] = ()

    def __repr__(self) -> str:
        return f"{self.model.full_name()}.{self.name}"


def couple(source: Port, target: Port) -> None:
    """Let values flow from `source` to `target`. Couplings are a set: a repeat changes nothing."""
    few_targets = len(source.targets) < len(target.sources)
    if target in source.targets if few_targets else source in target.sources:
        return
    source.targets = grown(source.targets, target)
    target.sources = grown(target.sources, source)
    outdate_routes(source)


def grown(items: "Any", item: object) -> "Any":
    """Append to a sequence. One item is kept in a tuple, which saves memory on a board."""
    if not items:
        return (item,)
    items = items if isinstance(items, list) else list(items)
    items.append(item)
    return items


def outdate_routes(port: Port) -> None:
    """Mark every route through `port` as out of date, to be flattened before its next use."""
    upstream = [port]
    while upstream:
        port = upstream.pop()
        port.sender = None
        upstream.extend(port.sources)


def flatten(origin: Port) -> None:
    """Follow the couplings from an atomic model's output, depth first in the order made."""
    route: list[tuple[AgendaSlot, Port]] = []
    taps: list[Listener] = []
    ahead = [origin]
    while ahead:
        port = ahead.pop()
        taps.extend(port.listeners)
        slot = port.model._slot
        if port.store is not None:
            taps.append(port.store)
        elif port.is_input and slot is not None:
            route.append((slot, port))
        ahead.extend(reversed(port.targets))
    origin.route, origin.taps, origin.sender = tuple(route), tuple(taps), origin.model
