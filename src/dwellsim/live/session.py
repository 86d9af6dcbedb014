"""A home's time on a broker, from connecting to signing off, and the clock that keeps it alive."""

import time
from collections.abc import Callable
from typing import Any

from dwellsim.devs import Clock
from dwellsim.live.publisher import Publisher

_TENDED_EVERY_S = 0.001


class Session(Clock):
    """As a clock, it lets `pace` do the waiting, and tends the connections meanwhile."""

    def __init__(
        self, publisher: Publisher, wait_s: float, forget: bool, backlog: Callable[[], int]
    ) -> None:
        self.publisher, self.connections = publisher, publisher.connections
        self.wait_s, self.forget, self.backlog = wait_s, forget, backlog
        self.pace = Clock()
        self.on_message: Callable[[str, bytes, bool], object] = lambda *message: None
        self.between_instants: Callable[[], object] = lambda: None
        self.signed_off = False
        self._tend_at = 0.0
        publisher.main.client.on_message = self._hear

    def connect(self) -> None:
        self.connections.connect()
        address, base = self.connections.access.address, self.publisher.topics.base
        first = self.publisher.topics.template.replace("{base}", base).partition("{")[0]
        readings = (
            ""
            if first.startswith(f"{base}/")
            else f", and readings under {first.rpartition('/')[0]}/#".replace(" /#", " #")
        )
        self.connections.notify(f"Publishing on {address}, under {base}/#{readings}")

    def begin(self, pace: Clock | None, stopping: Callable[[], bool]) -> None:
        self.pace, self.connections.stopping = pace or Clock(), stopping
        self.connections.set_prompt(pace is not None or self.publisher.spec.qos > 0)
        self.publisher.attend()
        start = time.monotonic() + self.wait_s
        while time.monotonic() < start and not stopping():
            self.connections.pump(0.01)
            self.publisher.attend()

    def wait(self, now: int, until: int, called: Callable[[], bool]) -> int:
        def tended() -> bool:
            self._tend()
            return called()

        self.between_instants()
        reached = self.pace.wait(now, until, tended)
        self._tend()
        return reached

    def finish(self) -> None:
        self.publisher.sign_off(self.forget)
        for _ in range(2):  # a message can be between two of the embedded broker's queues
            while (before := self.backlog()) and self.connections.wait_for(
                lambda: self.backlog() < before
            ):
                pass
            self.connections.pump(0.02)
        self.signed_off = not self.connections.abandoned

    def summary(self) -> dict[str, Any]:
        return {
            "broker": str(self.connections.access.address),
            "sent": self.connections.sent,
            "reconnects": self.publisher.main.times_up - 1,
        }

    def _tend(self) -> None:
        if (now := time.monotonic()) >= self._tend_at:
            self._tend_at = now + _TENDED_EVERY_S
            self.connections.pump()
            self.publisher.attend()

    def _hear(self, client: object, _: object, message: Any) -> None:
        if not self.publisher.hear(message.topic, message.payload, message.retain):
            self.on_message(message.topic, message.payload, message.retain)
