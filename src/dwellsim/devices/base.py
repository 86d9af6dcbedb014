"""Fuses a node's sensors, then agrees with the other nodes of its zone, round by round."""

from dwellsim.core.values import clamp, is_number
from dwellsim.devices.device import Device
from dwellsim.devices.fusion import fuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dwellsim.devs.models import Bag


class Base(Device):
    """The model that fuses one quantity, and agrees on it with other nodes.

    `members` are all the nodes that agree on it, including this `node`. They share no clock: the
    first to have its samples opens a poll, and the others join.
    """

    def __init__(
        self,
        name: str,
        node: str,
        members: "list[str]",
        quantity: str,
        sensors: int,
        faulty_sensors: int,
        faulty_nodes: int,
        method: str,
        period: int,
        rounds: int,
        spacing: int,
        timeout: int,
    ) -> None:
        super().__init__(name)
        self.input, self.peers = self.input_port("input"), self.input_port("peers")
        self.agreed, self.undecided = self.output_port("agreed"), self.output_port("undecided")
        self.low, self.high = self.output_port("low"), self.output_port("high")
        self.fused, self.estimate = self.output_port("fused"), self.output_port("estimate")
        self.to_peers, self.result = self.output_port("to_peers"), self.output_port("result")
        self.node, self.members, self.quantity, self.method = node, members, quantity, method
        self.sensors, self.faulty_sensors, self.faulty_nodes = sensors, faulty_sensors, faulty_nodes
        self.period, self.rounds, self.spacing, self.timeout = period, rounds, spacing, timeout

        self.samples: dict[str, tuple[float, float]] = {}
        self.samples_until: int | None = None  # when it stops waiting for the rest of them
        self.own: tuple[float, float] | None = None  # (value, half-width) from its own sensors
        self.sampled_at = self.opened_at = self.round_at = -2 * period
        self.join_at: int | None = None
        self.round: int | None = None  # None between polls
        self.heard: dict[int, dict[str, tuple[float, float] | None]] = {}
        self.awaited: list[str] = []
        self.value: float | None = None
        self.bound: tuple[float, float] | None = None
        self.half_width = 0.0

    def receive(self, bag: "Bag") -> None:
        for origin, low, high in bag.get(self.input, ()):
            self.samples[origin] = low, high
            self.samples_until = self.samples_until or self.now + self.spacing
        for message in bag.get(self.peers, ()):
            self._hear(message)
        self.wake()

    def wake(self) -> None:
        now = self.now
        if self.samples_until and (now >= self.samples_until or len(self.samples) == self.sensors):
            self._fuse_samples()
        if self.join_at is not None and now >= self.join_at:
            self._open()
        if self.round is not None and now >= self._round_ends():
            self._end_round(self.round)
        times = self.samples_until, self.join_at, None if self.round is None else self._round_ends()
        self.alarm = min([time for time in times if time is not None], default=None)

    def _fuse_samples(self) -> None:
        samples = list(self.samples.values())
        self.samples, self.samples_until, self.sampled_at = {}, None, self.now
        fused = fuse(self.method, samples, self.faulty_sensors)
        self.own = None
        if fused:
            value, low, high = fused
            tolerance = min([(end - start) / 2 for start, end in samples])
            # Wide enough to hold the whole bound, and with it the true value.
            self.own = value, max(tolerance, value - low, high - value)
            self.send(self.fused, value)
        if len(self.members) == 1:
            self.value, self.bound = fused and fused[0], fused and fused[1:]
            self._close()
        elif (
            self.join_at is not None or self.now - self.opened_at >= self.period - self.timeout // 2
        ):
            self._open()

    def _hear(self, message: "dict[str, Any]") -> None:
        node, number = message.get("node"), message.get("round")
        low, high = message.get("low"), message.get("high")
        ours = message.get("quantity") == self.quantity and node in self.members
        if not ours or node == self.node or type(number) is not int:
            return
        now = self.now
        if self.round is None and self.join_at is None:
            if number or now - self.opened_at < self.period // 2:
                return  # a straggler from the last poll
            # If its own samples are due soon, it waits for them. Otherwise it uses the last ones.
            soon = not 0 <= now - self.sampled_at < self.period - self.timeout // 2
            self.join_at = now + self.timeout // 2 if soon else now
        if (self.round or 0) <= number < self.rounds:
            is_valid = is_number(low) and is_number(high) and low <= high  # type: ignore[operator]
            interval: Any = (low, high) if is_valid else None
            self.heard.setdefault(number, {}).setdefault(str(node), interval)

    def _open(self) -> None:
        if self.round is not None:
            self._close()
        self.opened_at, self.join_at, self.awaited, self.bound = self.now, None, self.members, None
        own = self.own if self.now - self.sampled_at <= self.period else None
        self.value, self.half_width = own or (None, 0.0)
        self._begin_round(0)

    def _begin_round(self, number: int) -> None:
        self.round, self.round_at = number, self.now
        message = {"node": self.node, "quantity": self.quantity, "round": number}
        interval = None
        if self.value is not None:
            interval = self.value - self.half_width, self.value + self.half_width
            message["low"], message["high"] = interval
            self.send(self.estimate, self.value)
        self.heard.setdefault(number, {})[self.node] = interval
        self.send(self.to_peers, message)

    def _round_ends(self) -> int:
        heard = self.heard[self.round or 0]
        missing = len(heard) < len(self.awaited) or any(node not in heard for node in self.awaited)
        return self.round_at + (self.timeout if missing else self.spacing)

    def _end_round(self, number: int) -> None:
        heard = self.heard.pop(number)
        self.awaited = list(heard)  # a node that has fallen silent costs one time-out a poll
        fused = fuse(self.method, [each for each in heard.values() if each], self.faulty_nodes)
        if fused:
            # The first bound holds the true value. Without it, a liar could drag each round on.
            low, high = self.bound = self.bound or fused[1:]
            self.value = clamp(fused[0], low, high)
            self.half_width = self.half_width or (high - low) / 2
        if fused and number + 1 < self.rounds:
            self._begin_round(number + 1)
            return
        if fused:
            self.send(self.estimate, self.value)
        self._close()

    def _close(self) -> None:
        self.round, self.heard = None, {}
        if self.bound is None:
            self.send(self.undecided, "too few agree")
            return
        self.send(self.agreed, self.value)
        self.send(self.low, self.bound[0])
        self.send(self.high, self.bound[1])
        self.send(self.result, {"node": self.node, "value": self.value})
