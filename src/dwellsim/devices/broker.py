"""The simulated MQTT broker: a queue in, the broker itself, and a queue out."""

from collections import deque

from dwellsim.devices.device import Device
from dwellsim.devices.topics import topic_matches
from dwellsim.devs import Atomic, Coupled, Stream
from dwellsim.messages.mqtt import Publish, Subscribe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from dwellsim.devs import Port
    from dwellsim.devs.models import Bag, Outputs

#: Packets that wait in one buffer. More are lost, as in a real broker.
QUEUE = 100_000
_TOPICS_REMEMBERED = 10_000


class Broker(Coupled):
    """A simulated MQTT broker. `published` carries (client, Publish) for every message."""

    def __init__(self, name: str, delay: int, seed: int) -> None:
        super().__init__(name)
        self.receiving = self.add(_Receiving("receiving", delay, Stream(seed, name, "receiving")))
        self.core = self.add(_Core("core"))
        self.sending = self.add(_Sending("sending", delay, Stream(seed, name, "sending")))
        self.published = self.output_port("published")
        self.connect(self.receiving.packets, self.core.packets)
        self.connect(self.core.deliveries, self.sending.deliveries)
        self.connect(self.core.published, self.published)

    def attach(self, client: str, filters: "Iterable[str]" = ()) -> "tuple[Port, Port]":
        """The ports to and from the broker for a new client, which has a name of its own.

        It is subscribed to `filters` from the start, with no packet that would delay others.
        """
        self.core.subscriptions.update([(client, pattern) for pattern in filters])
        inlet, outlet = self.input_port(client), self.output_port(client)
        self.sending.outlets[client] = self.sending.output_port(client)
        self.connect(inlet, self.receiving.input_port(client))
        self.connect(self.sending.outlets[client], outlet)
        return inlet, outlet


class _Buffer(Atomic):
    """A first-in, first-out queue. The packet at its head leaves after an exponential time."""

    def __init__(self, name: str, delay: int, stream: Stream) -> None:
        super().__init__(name)
        self.delay, self.stream = delay, stream
        self.queue: deque[tuple[Any, Any]] = deque(maxlen=QUEUE)
        self.leaves_at = 0

    def time_advance(self) -> "int | None":
        return self.leaves_at - self.now if self.queue else None

    def internal(self) -> None:
        self.queue.popleft()
        if self.queue:
            self._serve()

    def join(self, item: "tuple[Any, Any]") -> None:
        if not self.queue:
            self._serve()
        if len(self.queue) < QUEUE:
            self.queue.append(item)

    def _serve(self) -> None:
        self.leaves_at = self.now + round(self.stream.exponential(self.delay))


class _Receiving(_Buffer):
    def __init__(self, name: str, delay: int, stream: Stream) -> None:
        super().__init__(name, delay, stream)
        self.packets = self.output_port("packets")

    def output(self) -> "Outputs":
        return [(self.packets, self.queue[0])]

    def external(self, elapsed: int, bag: "Bag") -> None:
        for port in sorted(bag, key=lambda port: port.name):
            for packet in bag[port]:
                self.join((port.name, packet))


class _Sending(_Buffer):
    def __init__(self, name: str, delay: int, stream: Stream) -> None:
        super().__init__(name, delay, stream)
        self.deliveries = self.input_port("deliveries")
        self.outlets: dict[str, Port] = {}

    def output(self) -> "Outputs":
        clients, packet = self.queue[0]
        return [(self.outlets[client], packet) for client in clients]

    def external(self, elapsed: int, bag: "Bag") -> None:
        for delivery in bag[self.deliveries]:
            self.join(delivery)


class _Core(Device):
    """The broker's routing. A client gets a message once, however many of its filters match."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.packets = self.input_port("packets")
        self.deliveries = self.output_port("deliveries")
        self.published = self.output_port("published")
        self.subscriptions: set[tuple[str, str]] = set()
        self.retained: dict[str, Publish] = {}
        self.subscribers_of: dict[str, list[str]] = {}

    def receive(self, bag: "Bag") -> None:
        for client, packet in bag[self.packets]:
            if isinstance(packet, Subscribe):
                self._subscribe(client, packet.topic)
            else:
                self._publish(client, packet)

    def _subscribe(self, client: str, pattern: str) -> None:
        self.subscriptions.add((client, pattern))
        self.subscribers_of = {}
        for topic in sorted(self.retained):
            if topic_matches(pattern, topic):
                self.send(self.deliveries, ([client], self.retained[topic]))

    def _publish(self, client: str, packet: Publish) -> None:
        topic = packet.topic
        self.send(self.published, (client, packet))
        if packet.retain:
            self.retained[topic] = packet
            if not packet.payload:
                del self.retained[topic]
        if topic not in self.subscribers_of:
            if len(self.subscribers_of) >= _TOPICS_REMEMBERED:
                self.subscribers_of = {}
            found = {who for who, pattern in self.subscriptions if topic_matches(pattern, topic)}
            self.subscribers_of[topic] = sorted(found)
        if self.subscribers_of[topic]:
            self.send(
                self.deliveries, (self.subscribers_of[topic], Publish(topic, packet.payload, False))
            )
