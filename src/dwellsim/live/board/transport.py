"""MQTT 3.1.1 at QoS 0 over one socket, for MicroPython.

The ESP32's firmware has umqtt.simple, but the Unix port lacks it. With this on both, the code that
is tested against Mosquitto is the code that goes on the board.
"""

import select
import socket
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEEP_ALIVE_S = 20
_ANSWER_S = 3
_LARGEST = 512  # bytes of a packet; a larger one is read past, since memory is short
_REFUSALS = {4: "bad user name or password", 5: "not authorized"}


class Closed(OSError):
    """The broker has closed the connection."""


def _field(text: str) -> bytes:
    data = text.encode()
    return struct.pack("!H", len(data)) + data


class Transport:
    """One MQTT connection. Every method raises OSError once it is broken.

    If `retains` is false, it asks the broker to retain nothing, not even its will.
    """

    def __init__(
        self, broker: "dict[str, Any]", client: str, will: "tuple[str, str]", retains: bool
    ) -> None:
        self.retains = retains
        family, kind, protocol, _, address = socket.getaddrinfo(
            broker["host"], broker["port"], 0, socket.SOCK_STREAM
        )[0]
        raw = socket.socket(family, kind, protocol)
        self.stream: Any = raw
        try:
            raw.settimeout(_ANSWER_S)
            raw.connect(address)
            if broker["tls"]:
                self.stream = _secured(raw, broker)
            self._log_in(broker, client, will)
        except Exception:
            raw.close()
            raise
        self.poller: Any = select.poll()  # type: ignore[attr-defined, unused-ignore]
        self.poller.register(self.stream, select.POLLIN)  # type: ignore[attr-defined, unused-ignore]

    def close(self) -> None:
        self.stream.close()

    def subscribe(self, topic: str) -> None:
        self._send(0x82, b"\x00\x01" + _field(topic) + b"\x00")

    def publish(self, topic: str, payload: str, retain: bool) -> None:
        self._send(0x30 | (retain and self.retains), _field(topic) + payload.encode())

    def ping(self) -> None:
        self._send(0xC0, b"")

    def ready(self, milliseconds: int) -> bool:
        """Whether a packet begins to arrive in that time."""
        return any(True for _ in self.poller.ipoll(milliseconds))

    def receive(self) -> "tuple[str, str, bool] | None":
        """(topic, payload, retained), if the next packet is a message in text."""
        head, body = self._packet()
        if head & 0xF0 != 0x30 or not body:
            return None
        end = 2 + struct.unpack("!H", body[:2])[0]
        try:
            return body[2:end].decode(), body[end:].decode(), bool(head & 1)
        except UnicodeError:
            return None

    def _log_in(self, broker: "dict[str, Any]", client: str, will: "tuple[str, str]") -> None:
        flags = 0x06 | self.retains << 5  # a clean session, and a will
        fields = [client, will[0], will[1]]
        for flag, key in ((0x80, "user"), (0x40, "password")):
            if broker.get(key):
                flags |= flag
                fields.append(broker[key])
        header = _field("MQTT") + struct.pack("!BBH", 4, flags, KEEP_ALIVE_S)
        self._send(0x10, header + b"".join([_field(field) for field in fields]))
        head, body = self._packet()
        if head != 0x20 or len(body) != 2:
            raise OSError("this is not an MQTT broker")
        if body[1]:
            raise OSError("refused: " + _REFUSALS.get(body[1], str(body[1])))

    def _send(self, head: int, body: bytes) -> None:
        packet, length = bytearray([head]), len(body)
        while length > 0x7F:
            packet.append(length & 0x7F | 0x80)
            length >>= 7
        packet.append(length)
        if self.stream.write(packet + body) != len(packet) + len(body):
            raise OSError("the broker takes no more")

    def _packet(self) -> "tuple[int, bytes]":
        head, length = self._read(1)[0], 0
        for shift in (0, 7, 14, 21):
            byte = self._read(1)[0]
            length |= (byte & 0x7F) << shift
            if byte < 0x80:
                break
        if length <= _LARGEST:
            return head, self._read(length)
        while length:
            length -= len(self._read(min(length, 256)))
        return head, b""

    def _read(self, count: int) -> bytes:
        data: bytes = self.stream.read(count) if count else b""
        if data is None or len(data) != count:
            raise Closed("the connection is closed")
        return data


def _secured(raw: "Any", broker: "dict[str, Any]") -> "Any":
    tls: Any = __import__("tls")
    context = tls.SSLContext(tls.PROTOCOL_TLS_CLIENT)
    context.verify_mode = tls.CERT_REQUIRED
    context.load_verify_locations(_contents(broker["ca_file"]))
    if broker["cert_file"]:
        context.load_cert_chain(_contents(broker["cert_file"]), _contents(broker["key_file"]))
    return context.wrap_socket(raw, server_hostname=broker["host"])


def _contents(name: str) -> bytes:
    with open(name, "rb") as file:
        return file.read()
