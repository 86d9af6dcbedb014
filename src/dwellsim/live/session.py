"""A run's connection to a broker, from connecting to saying `offline`."""

import time
from collections.abc import Callable
from typing import Any

from dwellsim.devs import Clock, PacedClock
from dwellsim.engine.pacing import AdjustableClock
from dwellsim.live.publisher import Publisher

_SERVED_EVERY_S = 0.001


class BrokerSession(Clock):
    """The connection to a broker, which also acts as the run's clock.

    `pace` does the waiting, and the session serves the connections meanwhile.
    """

    def __init__(self, publisher: Publisher, wait_s: float, forget: bool) -> None:
        self.publisher, self.connections = publisher, publisher.connections
        self.wait_s, self.forget = wait_s, forget
        self.pace = Clock()
        self.on_message: Callable[[str, bytes, bool], object] = lambda *message: None
        self.between_instants: Callable[[], object] = lambda: None
        self.on_served: Callable[[], object] = lambda: None
        self.signed_off = False
        #: False if other homes share its connections. Their SharedLink then waits for the broker.
        self.is_alone = True
        #: Whether the run waits for answers to its messages, so that each must leave at once.
        self.awaits_answers = False
        publisher.main.on_message = self._receive
        self.connections.rate.is_paced = self._is_paced

    def connect(self, remark: str = "") -> None:
        self.connections.connect()
        self.publisher.check_sizes()
        address, base = self.connections.access.address, self.publisher.topics.base
        first = self.publisher.topics.template.replace("{base}", base).partition("{")[0]
        readings = (
            ""
            if first.startswith(f"{base}/")
            else f", and readings under {first.rpartition('/')[0]}/#".replace(" /#", " #")
        )
        if (spec := self.publisher.spec).zigbee2mqtt:
            readings = f", and devices under {spec.zigbee_base(self.publisher.topics.scenario)}/#"
        self.connections.notify(f"Publishing on {address}, under {base}/#{readings}{remark}")
        for note in spec.zigbee_notes():
            self.connections.notify(note)

    def begin(self, pace: Clock | None, stopping: Callable[[], bool]) -> None:
        """Announce the home, and wait `wait_s` for subscribers."""
        self.pace, self.connections.stopping = pace or Clock(), stopping
        connections = self.connections
        is_bulk = pace is None and not connections.rate.applies() and connections.features.announced
        is_bulk &= not self.awaits_answers
        # Only the main client's messages are pushed out in time for their acknowledgements.
        can_gather = self.publisher.spec.qos == 0 or not self.publisher.sensor_clients
        connections.set_no_delay(not (is_bulk and can_gather and self.is_alone))
        self.publisher.send_pending()
        start = time.monotonic() + self.wait_s
        while time.monotonic() < start and not stopping():
            self.connections.pump(0.01)
            self.publisher.send_pending()
        if self.wait_s and not connections.features.retain:  # for those who came meanwhile
            self.publisher.repeat_states()

    def wait(self, now: int, until: int, called: Callable[[], bool]) -> int:
        def serve_and_ask() -> bool:
            self._serve()
            return called()

        self.between_instants()
        reached = self.pace.wait(now, until, serve_and_ask)
        self._serve()
        return reached

    def finish(self) -> None:
        connections = self.connections
        if self.is_alone or self.publisher.sensor_clients:  # so that `offline` comes last
            connections.drain()
        self.publisher.sign_off(self.forget)
        if self.is_alone:
            connections.deliver()
            self.signed_off = not connections.abandoned

    def summary(self) -> dict[str, Any]:
        clients = self.publisher.main, *self.publisher.sensor_clients.values()
        return {
            "broker": str(self.connections.access.address),
            "sent": sum(each.sent for each in clients),
            "reconnects": self.publisher.main.times_up - 1,
            "held_back_s": round(self.connections.rate.held_back_s, 3),
        }

    def notes(self) -> list[str]:
        """Sentences for the summary on how the messages went."""
        connections = self.connections
        return connections.notes + connections.rate.notes() + self.publisher.spec.zigbee_notes()

    def _is_paced(self) -> bool:
        """Whether the run has a speed now. That of a steered run can change."""
        if isinstance(self.pace, AdjustableClock):
            return self.pace.speed is not None
        return isinstance(self.pace, PacedClock)

    def _serve(self) -> None:
        if (now := time.monotonic()) >= self.connections.serve_at:
            self.connections.serve_at = now + _SERVED_EVERY_S
            self.connections.pump()
            self.publisher.send_pending()
            self.on_served()

    def _receive(self, topic: str, payload: bytes, retained: bool) -> None:
        if not self.publisher.receive(topic, payload, retained):
            self.on_message(topic, payload, retained)
