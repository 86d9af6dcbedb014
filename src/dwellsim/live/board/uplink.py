"""Keeps a board connected to its broker. It listens whenever the node's clock would sleep."""

from dwellsim.core.units import SECOND
from dwellsim.devs.clocks import WallClock
from dwellsim.live.board.transport import KEEP_ALIVE_S, Closed, Transport
from dwellsim.messages.mqtt import Publish, Subscribe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_AT_ONCE = 4  # packets
_LONGEST_PAUSE = 16 * SECOND


class Uplink(WallClock):
    """The node's connection. While it is down the node goes on, and what it publishes is lost.

    The latest payload on each of the topics in `repeated` is sent again when it is back, and when a
    run says `online` on `run_status`.
    """

    def __init__(
        self,
        broker: "dict[str, Any]",
        status: str,
        online: "Callable[[], bool]",
        repeated: "list[str]",
        run_status: str,
    ) -> None:
        super().__init__()
        self.latest = dict.fromkeys(repeated, "")
        self.broker, self.status, self.online = broker, status, online
        self.on_message: Callable[[Publish], object] = lambda packet: None
        self.run_status = run_status
        self.filters = [run_status] if repeated else []
        self.transport: Transport | None = None
        self.retry_at = self.heard_at = self.pinged_at = 0
        self.pause = SECOND // 2

    def send(self, time: int, packet: "Publish | Subscribe") -> None:
        if isinstance(packet, Subscribe):
            if packet.topic in self.filters:
                return
            self.filters.append(packet.topic)
        elif packet.topic in self.latest:
            self.latest[packet.topic] = packet.payload
        try:
            if self.transport and isinstance(packet, Subscribe):
                self.transport.subscribe(packet.topic)
            elif self.transport and isinstance(packet, Publish):
                self.transport.publish(*packet)
        except OSError as error:
            self._lose(error)

    def sleep(self, duration_us: int) -> None:
        try:
            if self.transport:
                self._listen(self.transport, duration_us)
            elif self.read() >= self.retry_at and self.online():
                self._connect()
            else:
                super().sleep(duration_us)
        except (OSError, ValueError) as error:  # the second is for a bad certificate
            self._lose(error)

    def _connect(self) -> None:
        will = self.status, "offline"
        try:
            self.transport = Transport(self.broker, self.status, will, True)
        except Closed:  # as a broker that retains nothing does, when the will is to be retained
            self.transport = Transport(self.broker, self.status, will, False)
        for topic in self.filters:
            self.transport.subscribe(topic)
        self.transport.publish(self.status, "online", True)
        self._repeat(self.transport)
        self.heard_at = self.pinged_at = self.read()
        self.pause = SECOND // 2
        print("mqtt: connected")

    def _repeat(self, transport: Transport) -> None:
        for topic, payload in self.latest.items():
            if payload:
                transport.publish(topic, payload, False)

    def _listen(self, transport: Transport, duration_us: int) -> None:
        for _ in range(_AT_ONCE):
            if not transport.ready((duration_us + 999) // 1_000):
                break
            message, duration_us = transport.receive(), 0
            self.heard_at = self.read()
            if message == (self.run_status, "online", False):
                self._repeat(transport)
            if message:
                self.on_message(Publish(*message))
        now = self.read()
        if now - self.heard_at > KEEP_ALIVE_S * SECOND:
            raise OSError("the broker is silent")
        if now - self.pinged_at > KEEP_ALIVE_S * SECOND // 4:
            self.pinged_at = now
            transport.ping()

    def _lose(self, error: Exception) -> None:
        print("mqtt: no connection:", error)
        if self.transport:
            self.transport.close()
        self.transport, self.retry_at = None, self.read() + self.pause
        self.pause = min(2 * self.pause, _LONGEST_PAUSE)
