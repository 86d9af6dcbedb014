"""A home's time on a broker, from connecting to signing off, and the clock that keeps it alive."""

import time
from collections.abc import Callable
from typing import Any

from dwellsim.devs import Clock, PacedClock
from dwellsim.engine.pacing import Throttle
from dwellsim.live.publisher import Publisher

_TENDED_EVERY_S = 0.001


class BrokerSession(Clock):
    """As a clock, it lets `pace` do the waiting, and tends the connections meanwhile."""

    def __init__(self, publisher: Publisher, wait_s: float, forget: bool) -> None:
        self.publisher, self.connections = publisher, publisher.connections
        self.wait_s, self.forget = wait_s, forget
        self.pace = Clock()
        self.on_message: Callable[[str, bytes, bool], object] = lambda *message: None
        self.between_instants: Callable[[], object] = lambda: None
        self.on_tended: Callable[[], object] = lambda: None
        self.signed_off = False
        self._tend_at = 0.0
        publisher.main.on_message = self._hear
        self.connections.rate.is_paced = self._is_paced

    def connect(self) -> None:
        self.connections.connect()
        self.publisher.check_sizes()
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
        connections = self.connections
        is_bulk = pace is None and not connections.rate.applies() and connections.features.announced
        # Only the main client's messages are pushed out in time for their acknowledgements.
        can_gather = self.publisher.spec.qos == 0 or not self.publisher.own
        connections.set_prompt(not (is_bulk and can_gather))
        self.publisher.attend()
        start = time.monotonic() + self.wait_s
        while time.monotonic() < start and not stopping():
            self.connections.pump(0.01)
            self.publisher.attend()
        if self.wait_s and not connections.features.retain:  # for those who came meanwhile
            self.publisher.repeat_states()

    def wait(self, now: int, until: int, called: Callable[[], bool]) -> int:
        def tended() -> bool:
            self._tend()
            return called()

        self.between_instants()
        reached = self.pace.wait(now, until, tended)
        self._tend()
        return reached

    def finish(self) -> None:
        connections = self.connections
        self.publisher.sign_off(self.forget)
        if connections.embedded:
            connections.wait_for(connections.embedded.deliver().done, patient=True)
            connections.relay_notes()
        self.signed_off = not connections.abandoned

    def summary(self) -> dict[str, Any]:
        return {
            "broker": str(self.connections.access.address),
            "sent": self.connections.sent,
            "reconnects": self.publisher.main.times_up - 1,
            "held_back_s": round(self.connections.rate.held_back_s, 3),
        }

    def notes(self) -> list[str]:
        """What the user should know of how the messages went, in sentences."""
        return self.connections.notes + self.connections.rate.notes()

    def _is_paced(self) -> bool:
        """A steered run's speed can change, and can be "as fast as possible"."""
        if isinstance(self.pace, Throttle):
            return self.pace.speed is not None
        return isinstance(self.pace, PacedClock)

    def _tend(self) -> None:
        if (now := time.monotonic()) >= self._tend_at:
            self._tend_at = now + _TENDED_EVERY_S
            self.connections.pump()
            self.publisher.attend()
            self.on_tended()

    def _hear(self, topic: str, payload: bytes, retained: bool) -> None:
        if not self.publisher.hear(topic, payload, retained):
            self.on_message(topic, payload, retained)
