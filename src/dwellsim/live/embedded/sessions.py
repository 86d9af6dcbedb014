"""What the broker keeps for one client, within a connection and between connections."""

from asyncio import Future, TimerHandle, get_running_loop
from collections import deque
from typing import Protocol

from dwellsim.live.embedded import packets
from dwellsim.live.embedded.packets import ApplicationMessage, ConnectRequest, OutgoingMessage
from dwellsim.live.embedded.wire import PacketType, ReasonCode

#: The most messages that are sent and not yet acknowledged, unless the client asks for fewer.
_WINDOW = 100
#: A queue is full with this many messages, or this many bytes.
_FULL_MESSAGES, _FULL_BYTES = 1_000, 4_000_000


class SessionConnection(Protocol):
    """The connection that a session has at present."""

    def flush_soon(self) -> None:
        """There is something to send."""

    def resume(self) -> None:
        """It may publish again."""

    def close(self, reason: ReasonCode | None = None) -> None: ...


class ClientSession:
    """A client's subscriptions, its will, and the messages on their way to and from it."""

    def __init__(self, client_id: str) -> None:
        self.client_id = client_id
        self.connection: SessionConnection | None = None
        self.filters: set[str] = set()
        self.expiry_s = 0
        self.will: ApplicationMessage | None = None
        self.will_delay_s = 0
        #: While it has no connection: those that publish its will and that end it.
        self.timers: list[TimerHandle] = []
        #: The identifiers of QoS 2 messages from the client whose PUBREL has not come.
        self.awaiting_release: set[int] = set()
        self.queue: deque[OutgoingMessage] = deque()
        self.queue_bytes = 0
        #: How many messages have been queued, and how many of those are done with.
        self.accepted = self.finished = 0
        #: By packet identifier. None stands for a QoS 2 message that only lacks its PUBCOMP.
        self._unacknowledged: dict[int, OutgoingMessage | None] = {}
        self._to_resend: list[int] = []
        self._last_id = 0
        #: The receipt that is asked for. Once its PUBREL is sent: that packet's identifier, and
        #: the number of messages before it.
        self.receipt: Future[int] | None = None
        self._receipt_id = self._receipt_covers = 0

    def attach(self, connection: SessionConnection, request: ConnectRequest) -> None:
        self.cancel_timers()
        self.connection, self.expiry_s = connection, request.session_expiry_s
        self.will, self.will_delay_s = request.will, request.will_delay_s
        self._to_resend, self._receipt_id = list(self._unacknowledged), 0

    def cancel_timers(self) -> None:
        while self.timers:
            self.timers.pop().cancel()

    def fullness(self) -> float:
        """1 or more if its queue is full. Nobody waits for a client that is not connected."""
        if self.connection is None:
            return 0
        return max(len(self.queue) / _FULL_MESSAGES, self.queue_bytes / _FULL_BYTES)

    def enqueue(self, outgoing: OutgoingMessage) -> None:
        if self.connection is None and outgoing.qos == 0:
            return
        self.queue.append(outgoing)
        self.queue_bytes += outgoing.message.memory_bytes
        self.accepted += 1
        if self.connection:
            self.connection.flush_soon()

    def ask_for_receipt(self) -> Future[int]:
        """A future for the time when the client has read all so far. It gives `accepted` then."""
        self.receipt = get_running_loop().create_future()
        if self.connection:
            self.connection.flush_soon()
        return self.receipt

    def next_packet(self, version_5: bool, request: ConnectRequest) -> bytes | None:
        """The next packet that may be sent now, if any. It is empty for a skipped message."""
        under_way = len(self._unacknowledged) - len(self._to_resend)
        has_room = under_way < min(request.receive_maximum, _WINDOW)
        if resending := bool(self._to_resend):
            if not has_room:
                return None
            packet_id = self._to_resend.pop(0)
            if (outgoing := self._unacknowledged[packet_id]) is None:
                return packets.acknowledgement(version_5, PacketType.PUBREL, packet_id)
        elif self.queue and (has_room or self.queue[0].qos == 0):
            outgoing = self.queue.popleft()
            self.queue_bytes -= outgoing.message.memory_bytes
            packet_id = self._free_id() if outgoing.qos else 0
        elif self.receipt and not (self._receipt_id or self.queue or self._unacknowledged):
            self._receipt_id, self._receipt_covers = self._free_id(), self.accepted
            return packets.acknowledgement(version_5, PacketType.PUBREL, self._receipt_id)
        else:
            return None
        data = packets.publish(version_5, outgoing, packet_id, resending)
        expired = not resending and outgoing.message.has_expired()
        if expired or len(data) > request.maximum_packet_bytes:  # MQTT-3.3.2-5, MQTT-3.1.2-25
            data = b""
        if data and outgoing.qos:
            self._unacknowledged[packet_id] = outgoing
        else:
            self._unacknowledged.pop(packet_id, None)
            self.finished += 1
        return data

    def complete(self, packet_id: int) -> None:
        """The client has sent a PUBACK or a PUBCOMP, or has refused a QoS 2 message."""
        if self._forget(packet_id):
            self.finished += 1
        elif self.receipt and packet_id == self._receipt_id:
            self.receipt.set_result(self._receipt_covers)
            self.receipt, self._receipt_id = None, 0

    def release(self, packet_id: int) -> bool:
        """The client has sent a PUBREC. False if no such message is under way."""
        if known := self._forget(packet_id):
            self._unacknowledged[packet_id] = None  # last, as PUBRELs go in the order of PUBRECs
        return known

    def _forget(self, packet_id: int) -> bool:
        if packet_id not in self._unacknowledged:
            return False
        del self._unacknowledged[packet_id]
        if packet_id in self._to_resend:
            self._to_resend.remove(packet_id)
        return True

    def _free_id(self) -> int:
        while True:
            self._last_id = self._last_id % 0xFFFF + 1
            if self._last_id not in self._unacknowledged:
                return self._last_id
