"""Speaks MQTT with one client, over one TCP connection."""

import asyncio
import secrets
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from dwellsim.core.errors import quoted
from dwellsim.core.system import acknowledge_at_once
from dwellsim.live.embedded import packets
from dwellsim.live.embedded.packets import ConnectRequest
from dwellsim.live.embedded.router import MessageRouter
from dwellsim.live.embedded.sessions import ClientSession
from dwellsim.live.embedded.wire import (
    PacketReader,
    PacketType,
    ProtocolError,
    ReasonCode,
    packet,
    read_variable_integer,
)

#: Bytes in one write, and in the system's send buffer. With so few, messages wait in the session's
#: queue, where the broker can see that a subscriber is behind, and that it is still reading.
_WRITE_BYTES = 16_384
#: How long a client gets to read the last few bytes of a connection that is being closed.
_CLOSING_S = 1.0
#: A client whose socket is full gets this many times `stall_s`: if it is silent, and if it is not.
_IF_SILENT, _IF_SLOW = 3, 10


class ClientConnection(asyncio.Protocol):
    """The broker's end of a connection. It is in `connections` while its socket is open."""

    transport: asyncio.Transport
    #: These two are set once `connected` is true.
    request: ConnectRequest
    session: ClientSession

    def __init__(self, router: MessageRouter, connections: set["ClientConnection"]) -> None:
        self.router, self.connections, self.loop = router, connections, asyncio.get_running_loop()
        self.version_5 = self.connected = self.closing = False
        self._received, self._replies = bytearray(), bytearray()
        self._flush_is_due = self._socket_is_full = self._was_full = False
        #: The size of all messages that were sent at QoS 0.
        self._unacknowledged_bytes = 0
        self._heard_at = self._progressed_at = time.monotonic()
        #: At the last check: the messages that were done with, and the bytes not yet written.
        self._finished = self._unwritten = 0
        self._reading_s = 0.0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(0)
        self.connections.add(self)
        with suppress(OSError):  # the client may have gone already
            sock = transport.get_extra_info("socket")
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _WRITE_BYTES)

    def data_received(self, data: bytes) -> None:
        self._heard_at = time.monotonic()
        if self.router.acknowledges_at_once:
            acknowledge_at_once(self.transport.get_extra_info("socket"))
        if not self.closing:
            self._received += data
            self._read_packets()

    def connection_lost(self, error: Exception | None) -> None:
        self.connections.discard(self)
        self._read_packets(even_if_paused=True)
        self.close()

    def pause_writing(self) -> None:
        self._socket_is_full = self._was_full = True

    def resume_writing(self) -> None:
        self._socket_is_full = False
        self.flush_soon()

    def flush_soon(self) -> None:
        if not self._flush_is_due:
            self._flush_is_due = True
            self.loop.call_soon(self._flush)

    def resume(self) -> None:
        self._heard_at = time.monotonic()
        self.loop.call_soon(self._read_packets)

    def close(self, reason: ReasonCode | None = None) -> None:
        """Ends the connection, and tells the client the reason if there is one."""
        if self.closing:
            return
        self.closing, self._progressed_at = True, time.monotonic()
        if reason is not None:
            self._replies += packets.refusal(self.version_5, self.connected, reason)
        if not self.transport.is_closing():
            # Closing both directions now would discard what the client has not read, as soon as it
            # sends anything. So the client closes, or `check` does.
            self.transport.write(bytes(self._replies))
            self.transport.resume_reading()
            with suppress(OSError):
                self.transport.write_eof()
        if self.connected:
            self.router.disconnect(self.session)

    def shut_down(self) -> None:
        """Closes without a will. A client may still be reading what it was sent at QoS 0.

        That cannot be seen, so it gets time to do so, and more if it has been slow before.
        """
        if self.connected and not self.closing:
            self.session.will = None
            if self._unacknowledged_bytes > _WRITE_BYTES:
                self._reading_s = self.router.limits.stall_s * (_IF_SLOW if self._was_full else 1)
        self.close(ReasonCode.SERVER_SHUTTING_DOWN if self.connected else None)

    def check(self, waited_for: bool) -> None:
        """Closes the connection if the client has been silent, or taken nothing, for too long."""
        now, limits = time.monotonic(), self.router.limits
        finished = self.session.finished if self.connected else 0
        unwritten = self.transport.get_write_buffer_size()
        progressed = finished > self._finished or unwritten < self._unwritten
        self._finished, self._unwritten = finished, unwritten
        if progressed or not (self.closing or waited_for) or self._is_paused():
            self._progressed_at = now
        stalled_s = now - self._progressed_at
        silent_s = 0 if self._is_paused() else now - self._heard_at
        if self.closing:
            if stalled_s > (self._reading_s or _CLOSING_S):
                if self._reading_s:
                    self.router.note(
                        f"stopped waiting for {quoted(self.session.client_id)} to read its last "
                        f"messages after {self._reading_s:g} s. It may have missed some"
                    )
                self.transport.abort()
        elif not self.connected:
            if silent_s > limits.connect_s:
                self.close()
        elif 0 < 1.5 * self.request.keep_alive_s < silent_s:
            if waited_for:
                self._note_stall()
            self.close(ReasonCode.KEEP_ALIVE_TIMEOUT)
        elif self._has_stalled(stalled_s, silent_s) or unwritten > limits.queue_bytes:
            self._note_stall()
            self.close(ReasonCode.QUOTA_EXCEEDED)

    def _has_stalled(self, stalled_s: float, silent_s: float) -> bool:
        """Whether the client has stopped taking messages.

        A full socket gets room only after some 100 kB have been read, which can take a slow
        subscriber minutes. Meanwhile only its pings show that it is alive.
        """
        stall_s = self.router.limits.stall_s
        if not self._socket_is_full:
            return stalled_s > stall_s
        return stalled_s > _IF_SLOW * stall_s or min(stalled_s, silent_s) > _IF_SILENT * stall_s

    def _note_stall(self) -> None:
        self.router.note(
            f"disconnected {quoted(self.session.client_id)}, which had stopped taking messages. "
            "It has missed those that came after"
        )

    def _is_paused(self) -> bool:
        return self.connected and not self.closing and self.session in self.router.paused

    def _read_packets(self, even_if_paused: bool = False) -> None:
        data, start = self._received, 0
        try:
            while not self.closing and (even_if_paused or not self._is_paused()):
                if (header := read_variable_integer(data, start + 1)) is None:
                    break
                length, body_start = header
                end = body_start + length
                if end - start > (most := self.router.limits.packet_bytes):
                    self.router.note(f"disconnected a client for a packet of over {most:,} bytes")
                    raise ProtocolError(ReasonCode.PACKET_TOO_LARGE)
                if not self.connected and data[start] != PacketType.CONNECT.first_byte:
                    raise ProtocolError
                if end > len(data):
                    break
                self._handle(data[start], PacketReader(bytes(data[body_start:end]), self.version_5))
                start = end
        except ProtocolError as error:
            self.close(error.reason)
        del data[:start]
        if self._is_paused():
            self.transport.pause_reading()
        else:
            self.transport.resume_reading()

    def _handle(self, first_byte: int, reader: PacketReader) -> None:
        if not self.connected:
            self._on_connect(reader)
        elif first_byte >> 4 == PacketType.PUBLISH:
            self._on_publish(first_byte, reader)
        elif handler := _HANDLERS.get(first_byte):
            handler(self, reader)
        elif first_byte in (each.first_byte for each in PacketType):
            raise ProtocolError(ReasonCode.PROTOCOL_ERROR)
        else:
            raise ProtocolError

    def _on_connect(self, reader: PacketReader) -> None:
        self.version_5 = reader.version_5 = packets.read_is_version_5(reader)
        request = packets.read_connect(reader)
        assigned = None if request.client_id else f"auto{secrets.token_hex(8)}"
        self.request = request._replace(client_id=assigned or request.client_id)
        self.session, present = self.router.connect(self, self.request)
        self.connected = True
        most = self.router.limits.packet_bytes
        self._reply(packets.connack(self.version_5, present, most, assigned))

    def _on_publish(self, first_byte: int, reader: PacketReader) -> None:
        message, packet_id = packets.read_publish(first_byte, reader)
        reason = ReasonCode.SUCCESS
        if message.qos < 2 or packet_id not in self.session.awaiting_release:
            reason = self.router.publish(self.session, message)
        if reason == ReasonCode.QUOTA_EXCEEDED and not (self.version_5 and message.qos):
            raise ProtocolError(reason)  # there is no acknowledgement that could say so
        if message.qos == 1:
            self._acknowledge(PacketType.PUBACK, packet_id, reason)
        elif message.qos == 2:
            if reason == ReasonCode.SUCCESS or not self.version_5:
                self.session.awaiting_release.add(packet_id)
            self._acknowledge(PacketType.PUBREC, packet_id, reason)

    def _on_puback_or_pubcomp(self, reader: PacketReader) -> None:
        self.session.complete(packets.read_acknowledgement(reader)[0])
        self.flush_soon()

    def _on_pubrec(self, reader: PacketReader) -> None:
        packet_id, reason = packets.read_acknowledgement(reader)
        if reason >= ReasonCode.UNSPECIFIED_ERROR:
            self.session.complete(packet_id)
            self.flush_soon()
        else:
            self._acknowledge(PacketType.PUBREL, packet_id, _found(self.session.release(packet_id)))

    def _on_pubrel(self, reader: PacketReader) -> None:
        packet_id, awaited = packets.read_acknowledgement(reader)[0], self.session.awaiting_release
        self._acknowledge(PacketType.PUBCOMP, packet_id, _found(packet_id in awaited))
        awaited.discard(packet_id)

    def _on_subscribe(self, reader: PacketReader) -> None:
        packet_id, wanted = packets.read_subscribe(reader)
        reasons: list[int] = []
        for topic_filter, options in wanted:
            if not topic_filter.startswith("$share/"):
                reasons.append(self.router.subscribe(self.session, topic_filter, options))
                continue
            self.router.note(f"has no shared subscriptions, and refused {quoted(topic_filter)}")
            if self.version_5:
                raise ProtocolError(ReasonCode.SHARED_SUBSCRIPTIONS_NOT_SUPPORTED)
            reasons.append(ReasonCode.UNSPECIFIED_ERROR)
        self._reply(packets.suback(self.version_5, packet_id, reasons))

    def _on_unsubscribe(self, reader: PacketReader) -> None:
        packet_id, filters = packets.read_unsubscribe(reader)
        reasons: list[int] = [self.router.unsubscribe(self.session, each) for each in filters]
        self._reply(packets.unsuback(self.version_5, packet_id, reasons))

    def _on_pingreq(self, reader: PacketReader) -> None:
        reader.expect_end()
        self._reply(packet(PacketType.PINGRESP.first_byte))

    def _on_disconnect(self, reader: PacketReader) -> None:
        reason, expiry_s = packets.read_disconnect(reader)
        if expiry_s and not self.session.expiry_s:
            raise ProtocolError(ReasonCode.PROTOCOL_ERROR)
        if expiry_s is not None:
            self.session.expiry_s = expiry_s
        if reason == ReasonCode.SUCCESS:
            self.session.will = None
        self.close()

    def _acknowledge(self, kind: PacketType, packet_id: int, reason: ReasonCode) -> None:
        self._reply(packets.acknowledgement(self.version_5, kind, packet_id, reason))

    def _reply(self, data: bytes) -> None:
        self._replies += data
        self.flush_soon()

    def _flush(self) -> None:
        """Writes the replies, and then as many messages as the client and its socket will take."""
        self._flush_is_due = False
        if self.closing or self.transport.is_closing():
            return
        data, self._replies = self._replies, bytearray()
        while not self._socket_is_full:
            if len(data) >= _WRITE_BYTES:
                self.flush_soon()
                break
            if (more := self.session.next_packet(self.version_5, self.request)) is None:
                break
            data += more
            if more and more[0] & 0xF6 == PacketType.PUBLISH.first_byte:
                self._unacknowledged_bytes += len(more)
        self.transport.write(data)
        self.router.update_flow_control(self.session)


def _found(known: bool) -> ReasonCode:
    return ReasonCode.SUCCESS if known else ReasonCode.PACKET_IDENTIFIER_NOT_FOUND


#: By the first byte, so a packet with the wrong flags has no handler.
_HANDLERS: dict[int, Callable[[ClientConnection, PacketReader], None]] = {
    PacketType.PUBACK.first_byte: ClientConnection._on_puback_or_pubcomp,
    PacketType.PUBCOMP.first_byte: ClientConnection._on_puback_or_pubcomp,
    PacketType.PUBREC.first_byte: ClientConnection._on_pubrec,
    PacketType.PUBREL.first_byte: ClientConnection._on_pubrel,
    PacketType.SUBSCRIBE.first_byte: ClientConnection._on_subscribe,
    PacketType.UNSUBSCRIBE.first_byte: ClientConnection._on_unsubscribe,
    PacketType.PINGREQ.first_byte: ClientConnection._on_pingreq,
    PacketType.DISCONNECT.first_byte: ClientConnection._on_disconnect,
}
