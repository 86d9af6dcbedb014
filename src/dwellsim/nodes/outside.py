"""Follows whether the nodes that run outside the simulation are there."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypedDict

from dwellsim.core.units import SECOND
from dwellsim.core.values import decode, plain
from dwellsim.devs import Population
from dwellsim.messages.home import ActuatorOrder, IntervalMark
from dwellsim.messages.mqtt import Publish, Subscribe
from dwellsim.messages.rows import INTERVALS, Interval
from dwellsim.nodes.blueprints import Blueprint
from dwellsim.world.mqtt_topics import MqttTopics
from dwellsim.world.row_buffer import RowBuffer
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

#: The kind of incident, and the payload of a node's last will.
OFFLINE = "offline"
ONLINE = "online"
#: What came from outside before the run's clock started has this time.
_FIRST_INPUT = 1


class OutsideNodeSummary(TypedDict):
    """Whether a node that runs outside the simulation was there."""

    turned_up: bool
    offline_at_end: bool
    times_offline: int
    offline_s: float


class OutsideNodes(RespondingModel, Population):
    """The model that stands for the real nodes: it drops the actuators of one that dies.

    A node is dead from `offline` on its status topic until `online`. Those come by `from_broker`,
    behind the node's last commands, so that no command switches an actuator back on.

    `inbound` has all messages from outside, and shows when a node first turns up. A program that
    keeps no status counts as there all along, if it ever sends what the node would.
    """

    def __init__(self, name: str, blueprints: Mapping[str, Blueprint], topics: MqttTopics) -> None:
        super().__init__(name)
        self.inbound, self.from_broker = self.input_port("inbound"), self.input_port("packets")
        self.to_broker, self.orders = self.output_port("packets"), self.output_port("orders")
        self.marks = self.output_port("marks")
        self.blueprints, self.zones = blueprints, f"{topics.own('zones')}/"
        self.by_status = {topics.status(node): node for node in blueprints}
        #: For each topic, the nodes that publish on it.
        self.senders: dict[str, list[str]] = {}
        for node, blueprint in blueprints.items():
            commands = [topics.command(actuator) for _, actuator, _ in blueprint.works]
            for topic in commands + [topic for _, topic, _ in blueprint.data["publishes"]]:
                self.senders.setdefault(topic, []).append(node)
        self.unheard = set(blueprints)
        #: The nodes whose status is current, and not a last will left from before the run.
        self.with_status: set[str] = set()
        self.dead_since: dict[str, int] = {}
        self.times_offline = dict.fromkeys(blueprints, 0)
        self.time_offline = dict.fromkeys(blueprints, 0)
        self.rows = RowBuffer(INTERVALS["incidents"], self.hand_over)
        self.outbox += [(self.to_broker, Subscribe(topic)) for topic in self.by_status]

    def external(self, elapsed: int, bag: "Bag") -> None:
        for packet in bag.get(self.inbound, ()):
            if packet.topic in self.by_status:
                self._note_status(self.by_status[packet.topic], packet)
            elif self.unheard and not packet.retain:
                self.unheard.difference_update(self._senders_of(packet))
        for packet in bag.get(self.from_broker, ()):
            node, status = self.by_status[packet.topic], status_in(packet.payload)
            if status == OFFLINE and node in self.with_status and node not in self.dead_since:
                self._die(node)
            elif status == ONLINE and node in self.dead_since:
                self._count(node, self.now - self.dead_since.pop(node))
                self.outbox.append(
                    (self.marks, IntervalMark("incidents", node, OFFLINE, self.now, False))
                )

    def catch_up(self) -> None:
        self.rows.flush()

    def going_on(self, end: int) -> list[Interval]:
        """The absence of each node that has not been heard yet, as if it ended at `end`."""
        starts = {node: self.blueprints[node].installed for node in sorted(self.unheard)}
        return [
            Interval(node, OFFLINE, start, end, detail="has not turned up yet")
            for node, start in starts.items()
            if start < end
        ]

    def finish(self, end: int) -> None:
        for node in sorted(self.unheard):
            self._note_absence(node, end, "never turned up")
        for node, since in self.dead_since.items():
            self._count(node, end - since)
        self.catch_up()

    def summary(self) -> dict[str, OutsideNodeSummary]:
        return {
            node: {
                "turned_up": node not in self.unheard,
                "offline_at_end": node in self.dead_since,
                "times_offline": self.times_offline[node],
                "offline_s": self.time_offline[node] / SECOND,
            }
            for node in self.blueprints
        }

    def _note_status(self, node: str, packet: Publish) -> None:
        status = status_in(packet.payload)
        if status == ONLINE or (status == OFFLINE and not packet.retain):
            is_late = not packet.retain and self.now > _FIRST_INPUT
            if node in self.unheard and status == ONLINE and is_late:
                self._note_absence(node, self.now, "turned up late")
            self.unheard.discard(node)
            self.with_status.add(node)

    def _senders_of(self, packet: Publish) -> list[str]:
        """The nodes of a zone share its topics, and name themselves in the payload."""
        nodes = self.senders.get(packet.topic, [])
        if nodes and packet.topic.startswith(self.zones):
            message = decode(packet.payload)
            return [n for n in nodes if isinstance(message, dict) and message.get("node") == n]
        return nodes

    def _die(self, node: str) -> None:
        self.dead_since[node] = self.now
        self.outbox.append((self.marks, IntervalMark("incidents", node, OFFLINE, self.now, True)))
        self.outbox += [
            (self.orders, ActuatorOrder(name, 0))
            for name in self.blueprints[node].stopped_actuators()
        ]

    def _note_absence(self, node: str, end: int, detail: str) -> None:
        start = self.blueprints[node].installed
        if end > start:
            self._count(node, end - start)
            self.rows.add(Interval(node, OFFLINE, start, end, detail=detail))

    def _count(self, node: str, length: int) -> None:
        self.times_offline[node] += 1
        self.time_offline[node] += length


def status_in(payload: str) -> str:
    return str(plain(decode(payload))).casefold()
