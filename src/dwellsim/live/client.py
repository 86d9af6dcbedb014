"""One client of a broker, on top of paho."""

import selectors
import socket
import ssl
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion

from dwellsim.core.options import Option
from dwellsim.core.system import acknowledge_at_once
from dwellsim.live.access import ANSWER_S, PASSWORD_VARIABLE, BrokerAccess
from dwellsim.live.features import BrokerFeatures

#: Why a broker may end the connection at a message, when it does not say.
TWO_CAUSES = "Either this user may not publish there, or the message is too large"
_WINDOW = 20  # unacknowledged messages: as many as Mosquitto takes by default
#: A broker that ends this many connections in a row, and acknowledges nothing, refuses a message.
_DISCONNECTIONS = 3
#: Reasons for which connecting again, and sending the same, would only be refused again.
_FINAL_REASONS = (
    "Not authorized",
    "Packet too large",
    "QoS not supported",
    "Retain not supported",
    "Topic name invalid",
    "Payload format invalid",
    "Wildcard subscription not supported",
)


class _OutgoingMessage(NamedTuple):
    topic: str
    text: str
    qos: int
    retain: bool


class BrokerConnection:
    """One MQTT client. It is `up` once the broker has accepted it and its subscriptions."""

    client: paho.Client

    def __init__(self, name: str, selector: selectors.BaseSelector) -> None:
        self.name, self._selector = name, selector
        self.filters: list[str] = []
        self.subscription_qos = 1
        #: The topic and text of its last will.
        self.will: tuple[str, str] | None = None
        self.on_message: Callable[[str, bytes, bool], object] = lambda *message: None
        self.no_delay = True
        self.up = False
        self.times_up = self.sent = 0
        self.window = _WINDOW
        #: The properties of the latest CONNACK.
        self.connack: Any = None
        #: The messages that have not been acknowledged, by their packet's number.
        self.in_flight: dict[int, _OutgoingMessage] = {}
        #: Messages to send again, one at a time. Each stays here until it is acknowledged.
        self._singly: deque[_OutgoingMessage] = deque()
        #: Whether it has sent at QoS 0 since the broker last showed that it has read everything.
        self.unconfirmed = False
        self.denied: list[str] = []
        #: Why the broker cannot be used.
        self.refusal: str | None = None
        #: The topic of a message that was too large for it, and of one that it does not allow.
        self.too_large: str | None = None
        self.forbidden: str | None = None
        self.why_down = "it closed the connection"
        self._subscribing: dict[int | None, str] = {}
        self._receipt: int | None = None
        self._disconnections = 0

    def reset(
        self, access: BrokerAccess, tls: ssl.SSLContext | None, features: BrokerFeatures
    ) -> None:
        """Start again with a new paho client, which has no socket and no messages to resend."""
        self._settings = access, tls, features
        self._singly.clear()
        self._disconnections = 0
        self._replace_client()

    def reconnect(self) -> None:
        """Open a socket. Raises OSError.

        paho sends all unacknowledged messages again in one burst. A broker may refuse the first and
        hang up at the next, as Mosquitto does. Our next write then fails, and paho closes the
        socket with the refusal unread. So before we give up, the messages go one at a time.
        """
        if self._disconnections == _DISCONNECTIONS - 1 and not self._singly:
            self._singly.extend(self.in_flight.values())
            self._replace_client()
        self.client.reconnect()

    def has_room(self) -> bool:
        """Whether a further message can be sent now."""
        busy = len(self.in_flight) >= self.window or self._singly or self.client.want_write()
        return self.up and not busy

    def send(self, topic: str, text: str, qos: int, retain: bool) -> None:
        if not qos:
            self.unconfirmed, self._receipt = True, None
        sent = self.client.publish(topic, text, qos, retain)
        if qos:
            self.in_flight[sent.mid] = _OutgoingMessage(topic, text, qos, retain)
            if len(self.in_flight) == 1:  # not before: at QoS 0 the call would double paho's work
                self.client.on_publish = self._acknowledged

    def read_and_answer(self) -> None:
        """Read the packets that have come, and write any answers to them."""
        client = self.client
        client.loop_read()
        # TLS may hold more than the one packet that paho has taken.
        while getattr(client.socket(), "pending", int)():
            client.loop_read()
        if client.want_write():
            client.loop_write()

    def ask_for_receipt(self) -> None:
        """Find out when the broker has read all messages that were sent at QoS 0.

        This sends an UNSUBSCRIBE, which a broker answers only after all that came before it.
        """
        if self.unconfirmed and self.up and self._receipt is None:
            self._receipt = self.client.unsubscribe("dwellsim/receipt")[1]

    def outstanding(self) -> int:
        """A count of what the broker has not confirmed. It is 0 once that has everything."""
        return len(self._singly or self.in_flight) + self.client.want_write() + self.unconfirmed

    def exchange_filters(self, old: list[str], new: list[str]) -> None:
        self.filters = [*(topic for topic in self.filters if topic not in old), *new]
        if self.up:  # or else it subscribes when it is back
            for topic in new:
                if topic not in old:
                    self.client.subscribe(topic, self.subscription_qos)
            for topic in old:
                if topic not in new:
                    self.client.unsubscribe(topic)

    def set_no_delay(self, no_delay: bool) -> None:
        """Choose whether each message leaves at once. Letting TCP gather them takes less CPU."""
        self.no_delay = no_delay
        self._tune(self.client.socket())

    def acknowledge_at_once(self) -> None:
        """Keep a broker that uses Nagle's algorithm from holding its next packet back."""
        acknowledge_at_once(self.client.socket())

    def push(self) -> None:
        """Send what TCP has gathered, if any of it is to be acknowledged."""
        if self.in_flight and not self.no_delay:
            self.set_no_delay(True)
            self.set_no_delay(False)

    def close(self, politely: bool) -> None:
        """Close the socket. Unless that is done `politely`, the broker sends the last will."""
        if politely and self.up:
            self.client.disconnect()
        self.up = False
        if hasattr(self, "client") and (sock := self.client.socket()):
            if self.client.on_socket_close:
                self._selector.unregister(sock)
            self.client.on_socket_close = None
            sock.close()

    def _replace_client(self) -> None:
        self.close(politely=False)
        access, tls, features = self._settings
        address = access.address
        self.client = client = paho.Client(
            CallbackAPIVersion.VERSION2,
            self.name,
            protocol=paho.MQTTv5 if access.version == "5" else paho.MQTTv311,
            transport="websockets" if address.scheme.startswith("ws") else "tcp",
            reconnect_on_failure=False,
        )
        client.connect_timeout, client.max_inflight_messages = ANSWER_S, 0
        client.ws_set_options(address.path or "/mqtt")
        if address.user:
            client.username_pw_set(address.user, access.password)
        if tls:
            client.tls_set_context(tls)
        if self.will:
            client.will_set(*self.will, min(features.max_qos, 1), features.retain)
        client.on_connect, client.on_disconnect = self._connected, self._disconnected
        client.on_subscribe, client.on_unsubscribe = self._subscribed, self._unsubscribed
        client.on_socket_open, client.on_socket_close = self._opened, self._closed
        client.on_message = self._on_message
        client.connect_async(address.host, address.port, features.keep_alive_s)
        self.in_flight, self.unconfirmed = {}, False

    def _tune(self, sock: Any) -> None:
        with suppress(AttributeError):  # a WebSocket has no options
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, self.no_delay)
            if cork := getattr(socket, "TCP_CORK", None):  # only Linux has it
                sock.setsockopt(socket.IPPROTO_TCP, cork, not self.no_delay)

    def _opened(self, client: paho.Client, _: Any, sock: Any) -> None:
        self._tune(sock)
        self._selector.register(sock, selectors.EVENT_READ, self)

    def _closed(self, client: paho.Client, _: Any, sock: Any) -> None:
        self._selector.unregister(sock)

    def _connected(self, client: paho.Client, _: Any, flags: Any, reason: Any, extra: Any) -> None:
        if reason.is_failure:
            self.why_down = f'it said "{reason}"'
            if reason in ("Not authorized", "Bad user name or password"):
                self.refusal = (
                    f'it refused the user or the password ("{reason}"). Name the user as in '
                    f"mqtt://user@host, and put the password in {PASSWORD_VARIABLE}"
                )
            elif reason == "Unsupported protocol version":
                self.refusal = (
                    f"it does not speak this version of MQTT (leave out {Option.VERSION})"
                )
            elif not self.times_up or str(reason) in _FINAL_REASONS:
                self.refusal = f'it refused the connection ("{reason}")'
            return
        self.connack, self.window = extra, min(_WINDOW, getattr(extra, "ReceiveMaximum", _WINDOW))
        # A packet for each, since all in one could be larger than the broker takes.
        qos = self.subscription_qos
        self._subscribing = {client.subscribe(topic, qos)[1]: topic for topic in self.filters}
        if not self._subscribing:
            self._come_up()

    def _subscribed(self, client: paho.Client, _: Any, mid: int, reasons: Any, extra: Any) -> None:
        if topic := self._subscribing.pop(mid, None):
            if reasons[0].is_failure and not self.times_up:
                self.denied.append(topic)
            if not self._subscribing:
                self._come_up()

    def _unsubscribed(
        self, client: paho.Client, _: Any, mid: int, reasons: Any, extra: Any
    ) -> None:
        if mid == self._receipt:
            self.unconfirmed, self._receipt = False, None

    def _on_message(self, client: paho.Client, _: Any, message: paho.MQTTMessage) -> None:
        self.on_message(message.topic, bytes(message.payload), message.retain)

    def _come_up(self) -> None:
        self.up, self.times_up = True, self.times_up + 1
        self._send_next_singly()

    def _send_next_singly(self) -> None:
        if self._singly and not self.in_flight and not self.refusal:
            self.send(*self._singly[0])

    def _disconnected(
        self, client: paho.Client, _: Any, flags: Any, reason: Any, extra: Any
    ) -> None:
        was_accepted = self.up or bool(self._subscribing)
        self.up, self.unconfirmed, self._receipt, self._subscribing = False, False, None, {}
        oldest = next((each.topic for each in self.in_flight.values()), None)
        if flags.is_disconnect_packet_from_server:
            self.why_down = f'it said "{reason}"'
            if str(reason) in _FINAL_REASONS:
                after = f" after a message on {oldest}" if oldest else ""
                self.refusal = f'it ended the connection{after} ("{reason}")'
                self.too_large = oldest if reason == "Packet too large" else None
                return
        self._disconnections += was_accepted and oldest is not None
        if self._disconnections >= _DISCONNECTIONS:
            self.refusal = f"the connection ends at each message on {oldest}. {TWO_CAUSES}"
            self.too_large = oldest

    def _acknowledged(self, client: paho.Client, _: Any, mid: int, reason: Any, extra: Any) -> None:
        if (message := self.in_flight.pop(mid, None)) is None:
            return
        self._disconnections = 0
        if reason.is_failure and not self.refusal:
            self.refusal = f'it refused a message on {message.topic} ("{reason}")'
            if reason == "Not authorized":
                self.forbidden = message.topic
        if self._singly:
            self._singly.popleft()
            self._send_next_singly()
