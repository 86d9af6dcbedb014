"""Pads steps with spaces when TCP holds small messages back, as it does with a stock Mosquitto.

With Nagle's algorithm, a broker keeps a step until the reading before it is acknowledged, and a
program keeps its answer until its command is. Linux sends those acknowledgements up to 40 ms late.
A message that fills a whole segment is neither kept nor acknowledged late.
"""

import secrets
import selectors
import time
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from dwellsim.live.access import ANSWER_S
from dwellsim.live.client import BrokerConnection
from dwellsim.live.connections import BrokerConnections
from dwellsim.live.features import BrokerFeatures

#: Just over the largest segment of the loopback interface.
PADDING = " " * 66_000
#: A step that takes this long has probably waited for an acknowledgement.
_DELAYED_S = 0.035
#: A judgement is made after this many such steps, if they are over this share of all.
_ENOUGH_STEPS, _SHARE = 100, 0.05
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class StepPadding:
    """The decision on whether steps are padded.

    They are padded once many were delayed, if the broker is on this machine and a first padded step
    is answered. That ends for good if as many are delayed with the padding.
    """

    def __init__(self, connections: BrokerConnections, answers: str) -> None:
        self.connections, self.answers = connections, answers
        self.state: Literal["unneeded", "on trial", "on", "no use"] = "unneeded"
        self._steps = self._delayed = 0
        self._share_before = 0.0

    def count_step(self, took_s: float, may_pad: bool) -> None:
        if self.state == "no use" or self.connections.embedded:
            return
        self._steps, self._delayed = self._steps + 1, self._delayed + (took_s > _DELAYED_S)
        if self._delayed < _ENOUGH_STEPS:
            return
        share, self._steps, self._delayed = self._delayed / self._steps, 0, 0
        if self.state == "unneeded" and share > _SHARE:
            self._share_before = share
            self.state = "on trial" if may_pad and self._suits_broker() else "no use"
        elif self.state == "on" and share > self._share_before / 2:
            self.state = "no use"

    def notes(self) -> list[str]:
        """Sentences for the run's summary."""
        advice = (
            "set TCP_NODELAY in the program and the broker (in Mosquitto, set_tcp_nodelay true)"
        )
        if self.state == "on":
            return [f"TCP held small steps back, so they were padded to 66 kB. Or {advice}."]
        if self.state == "unneeded":
            return []
        return [f"Many steps took over 35 ms. If your program is quicker than that, {advice}."]

    def _suits_broker(self) -> bool:
        features, host = self.connections.features, self.connections.access.address.host
        has_room = not features.packet_bytes or features.packet_bytes > 2 * len(PADDING)
        return host in _LOOPBACK and features.announced and has_room and self._passes_broker()

    def _passes_broker(self) -> bool:
        """Try the size on a late answer, from a client of its own, which the broker may drop."""
        connections = self.connections
        with selectors.DefaultSelector() as selector:
            trial = BrokerConnection(f"dwellsim{secrets.token_hex(4)}", selector)
            trial.reset(replace(connections.access, version="5"), connections.tls, BrokerFeatures())
            deadline, is_sent = time.monotonic() + ANSWER_S, False
            with suppress(OSError):
                trial.reconnect()
            while trial.client.socket() and time.monotonic() < deadline:
                if trial.up and not is_sent:
                    trial.send(self.answers, '{"step": 1}' + PADDING + " " * 100, 1, False)
                    is_sent = True
                elif is_sent and not trial.in_flight:
                    break
                selector.select(0.01)
                trial.read_and_answer()
            has_passed = is_sent and trial.up and not (trial.in_flight or trial.refusal)
            trial.close(politely=True)
        return has_passed
