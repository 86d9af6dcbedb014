"""Keeps a board on its broker. As the wall of a paced clock, it listens whenever it would sleep."""

from dwellsim.devs.clocks import Wall
from dwellsim.live.board.transport import KEEP_ALIVE_S, Transport
from dwellsim.messages.mqtt import Publish, Subscribe
from dwellsim.units import SECOND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_AT_ONCE = 4  # packets
_LONGEST_PAUSE = 16 * SECOND


class Uplink(Wall):
    """While it is down the node goes on, and what it publishes is lost."""

    def __init__(self, broker: "dict[str, Any]", status: str, online: "Callable[[], bool]") -> None:
        super().__init__()
        self.broker, self.status, self.online = broker, status, online
        self.on_message: Callable[[Publish], object] = lambda packet: None
        self.filters: list[str] = []
        self.transport: Transport | None = None
        self.retry_at = self.heard_at = self.pinged_at = 0
        self.pause = SECOND // 2

    def send(self, time: int, packet: "Publish | Subscribe") -> None:
        if isinstance(packet, Subscribe):
            if packet.topic in self.filters:
                return
            self.filters.append(packet.topic)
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
        self.transport = Transport(self.broker, self.status, (self.status, "offline"))
        for topic in self.filters:
            self.transport.subscribe(topic)
        self.transport.publish(self.status, "online", True)
        self.heard_at = self.pinged_at = self.read()
        self.pause = SECOND // 2
        print("mqtt: connected")

    def _listen(self, transport: Transport, duration_us: int) -> None:
        for _ in range(_AT_ONCE):
            if not transport.ready((duration_us + 999) // 1_000):
                break
            message, duration_us = transport.receive(), 0
            self.heard_at = self.read()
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
