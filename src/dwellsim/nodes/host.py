"""A node in a simulation: it runs on a simulator of its own, as it would on its board."""

from collections.abc import Collection, Mapping
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from dwellsim.core import plugins
from dwellsim.core.errors import RunError, quoted
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devices.node import Node
from dwellsim.devs import Simulator, Stream
from dwellsim.messages.home import ActuatorOrder, SensorInfo, Signal
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.blueprints import Blueprint, PortAddress
from dwellsim.nodes.faults import NodeFaults
from dwellsim.world.signal_log import SignalLogger
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class NodeHost(RespondingModel, SignalLogger):
    """The model that runs one node on an inner simulator.

    A crash discards that simulator, and the node restarts on a new one. `signals` carries the
    outputs that are `watched`.
    """

    def __init__(
        self,
        blueprint: Blueprint,
        sensors: Mapping[str, SensorInfo],
        watched: Collection[PortAddress],
        seed: int,
        calendar: Calendar,
    ) -> None:
        super().__init__(blueprint.data["name"])
        self.readings, self.from_broker = self.input_port("readings"), self.input_port("packets")
        self.to_broker, self.orders = self.output_port("packets"), self.output_port("orders")
        self.marks, self.signals = self.output_port("marks"), self.output_port("signals")
        self.blueprint, self.watched = blueprint, watched
        self.seed = _Seed(seed)
        self.faults = NodeFaults(blueprint.faults, self.name, seed, calendar)
        self.latest = {(s, p): sensors[s].properties[p] for s, p, _ in blueprint.senses}
        self.targets: dict[tuple[str, str], list[PortAddress]] = {key: [] for key in self.latest}
        for sensor, name, target in blueprint.senses:
            self.targets[sensor, name].append(target)
        self.pulsing = {sensor for sensor, *_ in blueprint.senses if sensors[sensor].pulses}
        self.inner: Simulator | None = None
        self.due = 0
        self.new_values: list[tuple[tuple[str, str], object]] = []
        self.packets: list[Publish] = []
        #: Orders that are held back until a `stick` fault ends.
        self.withheld: dict[str, object] = {}
        self.ignored = 0

    def time_advance(self) -> int | None:
        if self.outbox:
            return 0
        due = min(self.due, self.faults.next_change)
        return None if due >= FOREVER else due - self.now

    def internal(self) -> None:
        self.outbox = []
        self._do_what_is_due(self.now)

    def external(self, elapsed: int, bag: "Bag") -> None:
        """Input counts from the next microsecond, so its order within an instant cannot matter."""
        now = self.now
        self._do_what_is_due(now)
        for reading in bag.get(self.readings, ()):
            for name, value in reading.values.items():
                if (reading.sensor, name) in self.latest:
                    self.new_values.append(((reading.sensor, name), value))
        self.packets += bag.get(self.from_broker, ())
        if self.new_values or self.packets:
            self.due = now + 1

    def redraw(self) -> bool:
        self.faults.redraw(self.now)
        return True

    def _do_what_is_due(self, now: int) -> None:
        try:
            if self.faults.next_change <= now:
                self._update_faults()
            if self.due <= now:
                self._run(now)
        except Exception as error:
            place = plugins.place_of(error)
            cause = f"{type(error).__name__}: {error}"
            raise RunError(f"{place}the node {quoted(self.name)} failed: {cause}") from error

    def _run(self, now: int) -> None:
        new_values, packets = self.new_values, self.packets
        self.new_values, self.packets, self.due = [], [], FOREVER
        if new_values:
            new_values.sort(key=itemgetter(0))
            self.latest.update(new_values)
        if now < self.blueprint.installed:
            self.due = self.blueprint.installed
            return
        if self.inner is None:
            if self.faults.has("crash"):
                return
            node = Node(self.blueprint.data, self.blueprint.kinds, self.seed.value, None)
            self.inner = Simulator(node, start=now)
            new_values = [item for item in self.latest.items() if item[0][0] not in self.pulsing]
        inner: Any = self.inner
        node = inner.top
        if not node.client.to_broker.listeners:  # it is new, or a copy
            self._listen(inner, node)
        for key, value in new_values:
            for target in self.targets[key] if value is not None else ():
                inner.inject(node.port(target, True), value, now)
        for packet in packets:
            inner.inject(node.client.from_broker, packet, now)
        inner.run(now + 1, catch_up=False)
        due = inner.next_time
        self.due = FOREVER if due is None else due

    def _update_faults(self) -> None:
        self.outbox += [(self.marks, mark) for mark in self.faults.update(self.now)]
        self.due = self.now
        if self.inner is not None and self.faults.has("crash"):
            self.inner = None
            self.withheld = dict.fromkeys(self.blueprint.stopped_actuators(), 0)
            for end in self.watched:
                self._signal(".".join((self.name, *end)), self.now, "crashed")
        if self.inner is None or not self.faults.has("stick"):
            self.outbox += [(self.orders, ActuatorOrder(*order)) for order in self.withheld.items()]
            self.withheld = {}

    def _listen(self, inner: Simulator, node: Node) -> None:
        inner.listen(node.client.to_broker, self._send)
        inner.listen(node.client.ignored, self._count)
        for end in self.blueprint.data["logged"]:
            inner.listen(node.port(end, False), partial(self._log, f"{self.name}.{end[0]}", end[1]))
        for end in self.watched:
            inner.listen(node.port(end, False), partial(self._signal, ".".join((self.name, *end))))
        for end, actuator, _ in self.blueprint.works:
            inner.listen(node.port(end, False), partial(self._order, actuator))

    def _send(self, time: int, packet: object) -> None:
        sent = self.faults.apply_to(packet) if isinstance(packet, Publish) else packet
        self.outbox.append((self.to_broker, sent))

    def _count(self, time: int, count: int) -> None:
        self.ignored += 1

    def _log(self, model: str, port: str, time: int, value: object) -> None:
        self.log(self.name, model, port, value)

    def _signal(self, name: str, time: int, value: object) -> None:
        self.outbox.append((self.signals, Signal(name, value)))

    def _order(self, actuator: str, time: int, value: object) -> None:
        if self.faults.has("stick"):
            self.withheld[actuator] = value
        else:
            self.outbox.append((self.orders, ActuatorOrder(actuator, value)))


class _Seed(Stream):
    """The seed that a node boots with. As a Stream, it changes in a copy with a new seed."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed, "", "")

    def reseed(self, seed: int) -> None:
        self.value = seed
