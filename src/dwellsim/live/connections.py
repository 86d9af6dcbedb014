"""Connections to a broker. They have no thread: whoever publishes or waits moves them along."""

import selectors
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion

from dwellsim.errors import RunError
from dwellsim.live.access import ANSWER_S, PASSWORD_VARIABLE, Access

#: How long a broker may be gone, or take nothing, before the run fails.
PATIENCE_S = 60.0
_WINDOW = 20  # unacknowledged messages: as many as Mosquitto takes by default
_KEEP_ALIVE_S = 60
_RETRY_S = 0.25
_PARTING_S = 2.0
_READING_S = 0.004  # at a stretch, so that a flood cannot stop the run


class Connection:
    """One client. It counts as `up` once the broker has answered it and its subscriptions."""

    def __init__(self, access: Access, tls: ssl.SSLContext | None, name: str) -> None:
        address, five = access.address, access.version == "5"
        self.client = client = paho.Client(
            CallbackAPIVersion.VERSION2,
            name,
            protocol=paho.MQTTv5 if five else paho.MQTTv311,
            transport="websockets" if address.scheme.startswith("ws") else "tcp",
            reconnect_on_failure=False,
        )
        client.connect_timeout, client.max_inflight_messages = ANSWER_S, 0
        client.ws_set_options(address.path or "/mqtt")
        if address.user:
            client.username_pw_set(address.user, access.password)
        if tls:
            client.tls_set_context(tls)
        client.on_connect, client.on_disconnect = self._connected, self._disconnected
        client.on_subscribe = self._subscribed
        client.connect_async(address.host, address.port, _KEEP_ALIVE_S)
        self.filters: list[str] = []
        self.up = False
        self.times_up = 0
        self.window = _WINDOW
        #: The topic of each message that has not been acknowledged.
        self.in_flight: dict[int, str] = {}
        self.denied: list[str] = []
        self.refusal: str | None = None
        self.last_word = "it closed the connection"

    def await_acknowledgement(self, mid: int, topic: str) -> None:
        self.in_flight[mid] = topic
        if len(self.in_flight) == 1:  # not before, since at QoS 0 the call would double paho's work
            self.client.on_publish = self._acknowledged

    def exchange_filters(self, old: list[str], new: list[str]) -> None:
        self.filters = [*(topic for topic in self.filters if topic not in old), *new]
        if self.up:  # or else it subscribes when it is back
            if added := [(topic, 1) for topic in new if topic not in old]:
                self.client.subscribe(added)
            if dropped := [topic for topic in old if topic not in new]:
                self.client.unsubscribe(dropped)

    def _connected(self, client: paho.Client, _: Any, flags: Any, reason: Any, told: Any) -> None:
        if reason.is_failure:
            self.last_word = f'it said "{reason}"'
            if reason in ("Not authorized", "Bad user name or password"):
                self.refusal = (
                    f'it refused the user or the password ("{reason}"). Name the user as in '
                    f"mqtt://user@host, and put the password in {PASSWORD_VARIABLE}"
                )
            elif not self.times_up:
                self.refusal = f'it refused the connection ("{reason}")'
            return
        self.window = min(_WINDOW, getattr(told, "ReceiveMaximum", _WINDOW))
        if self.filters:
            client.subscribe([(topic, 1) for topic in self.filters])
        else:
            self._come_up()

    def _subscribed(self, client: paho.Client, _: Any, mid: int, reasons: Any, told: Any) -> None:
        if not self.up:
            self.denied = [f for f, r in zip(self.filters, reasons, strict=False) if r.is_failure]
            self._come_up()

    def _come_up(self) -> None:
        self.up, self.times_up = True, self.times_up + 1

    def _disconnected(
        self, client: paho.Client, _: Any, flags: Any, reason: Any, told: Any
    ) -> None:
        self.up = False
        if flags.is_disconnect_packet_from_server:
            self.last_word = f'it said "{reason}"'

    def _acknowledged(self, client: paho.Client, _: Any, mid: int, reason: Any, told: Any) -> None:
        topic = self.in_flight.pop(mid, None)
        if reason.is_failure:
            self.refusal = f'it refused a message on {topic} ("{reason}")'


class Connections:
    """Publishing blocks while the broker is slow or gone, so nothing queues and nothing is lost."""

    def __init__(self, access: Access, notify: Callable[[str], object]) -> None:
        self.access, self.notify = access, notify
        self.tls = access.tls() if access.address.secure else None
        self.all: list[Connection] = []
        self.selector = selectors.DefaultSelector()  # select() stops at 1,024 sockets
        self.stopping: Callable[[], bool] = lambda: False
        #: Whether the broker has too much in hand, where that can be seen.
        self.congested: Callable[[], bool] = lambda: False
        #: Whether each message leaves at once. Letting TCP gather them is faster at QoS 0.
        self.prompt = True
        self.sent = 0
        self.abandoned = False
        self._chores_at = 0.0
        self._was_up = True

    def add(self, name: str) -> Connection:
        connection = Connection(self.access, self.tls, name)
        connection.client.on_socket_open = lambda client, _, sock: self._watch(connection, sock)
        connection.client.on_socket_close = lambda client, _, sock: self._unwatch(sock)
        self.all.append(connection)
        return connection

    def connect(self) -> None:
        for connection in self.all:
            try:
                connection.client.reconnect()
            except OSError as error:
                raise self._failure(_explain(error)) from None
            deadline = time.monotonic() + ANSWER_S
            while not connection.up:
                self._exchange(0.05)
                if connection.client.socket() is None:
                    raise self._failure(f"{connection.last_word}. {self._why_closed()}")
                if time.monotonic() > deadline:
                    raise self._failure(f"it did not answer in {ANSWER_S} s. Is this an MQTT port?")
            for topic in connection.denied:
                self.notify(f"The broker does not let us subscribe to {topic}.")

    def publish(
        self, connection: Connection, topic: str, text: str, qos: int, retain: bool
    ) -> None:
        if self._has_room(connection) or self.wait_for(lambda: self._has_room(connection)):
            sent = connection.client.publish(topic, text, qos, retain)
            self.sent += 1
            if qos:
                connection.await_acknowledgement(sent.mid, topic)

    def pump(self, timeout: float = 0) -> None:
        """Read what has come, waiting that long for something to, and mend lost connections."""
        self._exchange(timeout)
        now = time.monotonic()
        if now < self._chores_at:
            return
        self._chores_at = now + _RETRY_S
        is_up = all(connection.up for connection in self.all)
        if is_up != self._was_up:
            self._was_up = is_up
            self.notify("The broker is back." if is_up else "The broker is gone. Waiting for it.")
        for connection in self.all:
            if connection.client.socket() is not None:
                connection.client.loop_misc()
                continue
            try:
                connection.client.reconnect()
            except OSError as error:
                connection.last_word = _explain(error)
                break

    def wait_for(self, ready: Callable[[], bool]) -> bool:
        """False if the run is being stopped and the broker keeps it waiting."""
        since = time.monotonic()
        while not self.abandoned:
            self.pump(0.002)
            if ready():
                return True
            waited = time.monotonic() - since
            self.abandoned = waited > _PARTING_S and self.stopping()
            if waited > PATIENCE_S:
                down = [each.last_word for each in self.all if not each.up]
                if down:
                    raise self._failure(f"it has been gone for {PATIENCE_S:g} s, and {down[0]}")
                raise self._failure(f"it has taken no message for {PATIENCE_S:g} s")
        return False

    def drain(self) -> None:
        def left() -> int:
            return sum(len(each.in_flight) + each.client.want_write() for each in self.all)

        self.set_prompt(True)
        while (before := left()) and self.wait_for(lambda: left() < before):
            pass

    def close(self, politely: bool) -> None:
        """Otherwise the broker publishes the last will."""
        for connection in self.all:
            if politely and connection.up:
                connection.client.disconnect()
            if sock := connection.client.socket():
                connection.client.on_socket_close = None
                sock.close()
        self.selector.close()

    def _exchange(self, timeout: float) -> None:
        ready = self.selector.select(timeout)
        enough = time.monotonic() + _READING_S
        while ready:
            for key, _ in ready:
                self._read(key.data)
            ready = self.selector.select(0) if time.monotonic() < enough else []
        if timeout or time.monotonic() >= self._chores_at:
            for connection in self.all:
                if connection.client.want_write():
                    connection.client.loop_write()

    def _read(self, connection: Connection) -> None:
        client = connection.client
        client.loop_read()
        # TLS may hold more than the one packet that paho has taken.
        while getattr(client.socket(), "pending", int)():
            client.loop_read()
        if connection.refusal:
            raise self._failure(connection.refusal)
        if client.want_write():
            client.loop_write()

    def set_prompt(self, prompt: bool) -> None:
        self.prompt = prompt
        for connection in self.all:
            self._tune(connection.client.socket())

    def _has_room(self, connection: Connection) -> bool:
        busy = len(connection.in_flight) >= connection.window or connection.client.want_write()
        return connection.up and not busy and not self.congested()

    def _tune(self, sock: Any) -> None:
        with suppress(AttributeError):  # a WebSocket has no options, and only Linux the second
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, self.prompt)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, not self.prompt)

    def _watch(self, connection: Connection, sock: Any) -> None:
        self._tune(sock)
        self.selector.register(sock, selectors.EVENT_READ, connection)

    def _unwatch(self, sock: Any) -> None:
        self.selector.unregister(sock)

    def _why_closed(self) -> str:
        if self.access.address.secure:
            return "It may want a client certificate that it trusts, in --cert-file and --key-file"
        return "If this port takes TLS, start the URL with mqtts://"

    def _failure(self, cause: str) -> RunError:
        end = "" if cause.endswith("?") else "."
        return RunError(f"Cannot use the broker at {self.access.address}: {cause}{end}")


def _explain(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not accepted ({error.verify_message.rstrip('.')}). "
            "If it is signed by an authority of your own, give that with --ca-file"
        )
    if isinstance(error, ssl.SSLError | ConnectionResetError):
        return f"the handshake failed ({error}). Check mqtt:// or mqtts://, and the certificates"
    if isinstance(error, ConnectionRefusedError):
        return "nothing listens there. Start a broker, or use --mqtt embedded"
    if isinstance(error, TimeoutError):
        return f"it did not answer in {ANSWER_S} s"
    return str(error.strerror or error).lower()
