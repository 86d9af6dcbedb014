"""A run's connections to a broker. They have no thread: whoever publishes or waits serves them."""

import secrets
import selectors
import ssl
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from dwellsim.core.errors import RunError
from dwellsim.core.options import Option, spelled
from dwellsim.live.access import ANSWER_S, BrokerAccess
from dwellsim.live.client import TWO_CAUSES, BrokerConnection
from dwellsim.live.features import BrokerFeatures, publish_bytes
from dwellsim.live.rate_limit import RateLimit

if TYPE_CHECKING:
    from dwellsim.live.embedded import EmbeddedBroker

#: How long a broker may be gone, or take nothing, before the run fails.
PATIENCE_S = 60.0
_RETRY_S = 0.25
_STOPPING_WAIT_S = 2.0
_READING_S = 0.004  # the longest time for reading, so that a flood cannot stop the run
#: The user is told of the limit on the rate once it has cost this long.
_NOTICEABLE_S = 2.0


class BrokerConnections:
    """All the clients that one run has on one broker.

    Publishing blocks while the broker is slow or gone, so no message is queued or lost. A message
    goes out with the QoS and the retain flag that are asked for, if the broker supports them.
    """

    def __init__(
        self,
        access: BrokerAccess,
        notify: Callable[[str], object],
        rate: RateLimit,
        embedded: "EmbeddedBroker | None" = None,
    ) -> None:
        self.access, self.notify, self.rate, self.embedded = access, notify, rate, embedded
        self.tls = access.tls() if access.address.secure else None
        self.all: list[BrokerConnection] = []
        self.selector = selectors.DefaultSelector()
        self.stopping: Callable[[], bool] = lambda: False
        self.features = BrokerFeatures()
        #: Is called when `features` are known, and when they turn out to be fewer.
        self.on_features: Callable[[], object] = lambda: None
        #: The options that would shorten the messages on a topic, if there are any.
        self.shortening_advice: Callable[[str], str] = lambda topic: ""
        #: The option that would stop all messages on a topic, if there is one.
        self.omitting_advice: Callable[[str], str] = lambda topic: ""
        #: What the user has been told, and the summary is to repeat.
        self.notes: list[str] = []
        self.sent = 0
        self.abandoned = False
        #: When a session is next to serve them, by the monotonic clock.
        self.serve_at = 0.0
        #: Whether the broker is known to be sound, however long it makes us wait.
        self.is_worth_waiting = self._has_slow_subscriber
        #: The latest error that `failure` has made.
        self.last_failure: RunError | None = None
        #: What to do if the broker takes too few clients.
        self.fewer_clients_advice = f"Leave out {Option.CLIENT_PER_SENSOR}"
        self._next_upkeep = 0.0
        self._was_up, self._trying = True, False
        #: The largest packet and the flags that a broker without MQTT 5 has accepted so far.
        self._taken_bytes, self._taken_qos, self._taken_retain = 0, 0, False

    def add(self, name: str) -> BrokerConnection:
        self.all.append(BrokerConnection(name, self.selector))
        if self.embedded:
            self.embedded.own_clients.add(name)
        return self.all[-1]

    def note(self, sentence: str) -> None:
        """Tell the user once, and keep the sentence for the summary."""
        if sentence not in self.notes:
            self.notes.append(sentence)
            self.notify(sentence)

    def note_lower_qos(self, wanted: int) -> None:
        if (qos := self.features.max_qos) < wanted:
            effect = "come twice" if qos else "be lost"
            self.note(
                f"This broker has no QoS {wanted}, so messages go at QoS {qos}. "
                f"If the connection breaks, some may {effect}."
            )

    def connect(self) -> None:
        self._adopt(self._ask_for_features())
        if self.access.version is None:
            self.access = replace(self.access, version="5" if self.features.announced else "3.1.1")
        for connection in self.all:
            self.connect_client(connection)

    def connect_client(self, connection: BrokerConnection) -> None:
        """Connect one client. `connect` does so for those that were added before it."""
        self._connect_client(connection)
        for topic in connection.denied:
            self.notify(f"The broker does not let us subscribe to {topic}.")

    def check_size(self, topic: str, text: str, qos: int) -> None:
        if most := self.features.packet_bytes:
            size = publish_bytes(topic, text, min(qos, self.features.max_qos), self.access.version)
            if size > most:
                cause = f"it takes packets of up to {most:,} bytes, and one on {topic} has {size:,}"
                raise self.failure(cause, too_large=topic)

    def publish(
        self,
        connection: BrokerConnection,
        topic: str,
        text: str,
        qos: int,
        retain: bool,
        on_the_clock: bool = True,
    ) -> None:
        """Send a message. `on_the_clock` is false for one that has no simulated time."""
        features = self.features
        qos, retain = min(qos, features.max_qos), retain and features.retain
        if features.packet_bytes:
            self.check_size(topic, text, qos)
        if self.rate.is_set and self.rate.delay_s(on_the_clock):
            self._wait_for_rate(on_the_clock)
        if not (self._has_room(connection) or self.wait_for(lambda: self._has_room(connection))):
            return
        if features.announced or self._is_known_to_pass(topic, text, qos, retain):
            connection.send(topic, text, qos, retain)
        else:
            self._send_alone(connection, topic, text, qos, retain)
        self.sent += 1
        connection.sent += 1
        if self.rate.is_set:
            self.rate.count()

    def pump(self, timeout: float = 0) -> None:
        """Read what has come, waiting up to `timeout` for it, and reconnect lost clients."""
        self.all[0].push()
        self._exchange(timeout)
        now = time.monotonic()
        if now < self._next_upkeep:
            return
        self._next_upkeep = now + _RETRY_S
        self.relay_notes()
        is_up = all(connection.up for connection in self.all)
        if is_up != self._was_up and not self._trying:
            self._was_up = is_up
            self.notify("The broker is back." if is_up else "The broker is gone. Waiting for it.")
        for connection in self.all:
            if connection.client.socket() is not None:
                connection.client.loop_misc()
                continue
            try:
                connection.reconnect()
            except OSError as error:
                connection.why_down = _explain(error)
                break

    def relay_notes(self) -> None:
        for sentence in self.embedded.notes if self.embedded else ():
            self.note(sentence)

    def wait_for(self, ready: Callable[[], bool], patient: bool = False) -> bool:
        """Serve the connections until `ready()`. Returns False if the run was stopped first.

        It fails after PATIENCE_S, unless it is `patient` or waits for a subscriber of the embedded
        broker, which ends such a wait itself.
        """
        began = since = time.monotonic()
        while not self.abandoned:
            self.pump(0.002)
            if ready():
                return True
            now = time.monotonic()
            self.abandoned = now - began > _STOPPING_WAIT_S and self.stopping()
            if patient or self.is_worth_waiting():
                since = now
            elif now - since > PATIENCE_S:
                down = [each.why_down for each in self.all if not each.up]
                if down:
                    raise self.failure(f"it has been gone for {PATIENCE_S:g} s, and {down[0]}")
                raise self.failure(f"it has taken no message for {PATIENCE_S:g} s")
        return False

    def drain(self) -> None:
        """Returns once the broker has all that was sent."""

        def left() -> int:
            return sum(each.outstanding() for each in self.all)

        had_no_delay = self.all[0].no_delay
        self.set_no_delay(True)
        for connection in self.all:
            connection.ask_for_receipt()
        while (before := left()) and self.wait_for(lambda: left() < before):
            pass
        self.set_no_delay(had_no_delay)

    def deliver(self) -> None:
        """As `drain`, and then wait until the embedded broker's subscribers have it all too."""
        self.drain()
        if self.embedded:
            self.wait_for(self.embedded.deliver().done, patient=True)
            self.relay_notes()

    def set_no_delay(self, no_delay: bool) -> None:
        if no_delay != self.all[0].no_delay:
            for connection in self.all:
                connection.set_no_delay(no_delay)

    def close(self, politely: bool) -> None:
        """Close all clients. Unless that is done `politely`, the broker sends the last will."""
        for connection in self.all:
            connection.close(politely)
        self.selector.close()

    def failure(self, cause: str, too_large: str | None = None) -> RunError:
        """The error to raise. `too_large` is the topic of a message that may be too large."""
        if too_large:
            cause += ". Raise its limit (in Mosquitto, max_packet_size or message_size_limit)"
            if options := self.shortening_advice(too_large):
                cause += f", or send shorter messages: {options}"
        end = "" if cause.endswith("?") else "."
        self.last_failure = RunError(
            f"Cannot use the broker at {self.access.address}: {cause}{end}"
        )
        return self.last_failure

    def _refusal(self, connection: BrokerConnection) -> RunError:
        cause = str(connection.refusal)
        if topic := connection.forbidden:
            other_way = self.omitting_advice(topic) or "choose other topics"
            cause += f". Let this user publish there, or {other_way}"
        return self.failure(cause, connection.too_large)

    def _adopt(self, features: BrokerFeatures) -> None:
        self.features = features
        self.on_features()

    def _ask_for_features(self) -> BrokerFeatures:
        """Learn the broker's limits from a short MQTT 5 connection, whatever the run will use."""
        if self.embedded:
            return BrokerFeatures(True, packet_bytes=self.embedded.limits.packet_bytes)
        asking = BrokerConnection(f"dwellsim{secrets.token_hex(4)}", self.selector)
        asking.reset(replace(self.access, version="5"), self.tls, self.features)
        self._open(asking)
        deadline = time.monotonic() + ANSWER_S
        while not asking.up and asking.client.socket() and time.monotonic() < deadline:
            self._select(0.05)
            asking.read_and_answer()
        features = BrokerFeatures.from_connack(asking.connack) if asking.up else BrokerFeatures()
        asking.close(politely=True)
        return features

    def _connect_client(self, connection: BrokerConnection) -> None:
        """Connect one client, with a simpler last will if the broker refuses the first.

        Under MQTT 3.1.1, a broker refuses a will by closing the socket.
        """
        features = self.features
        may_lack = connection.will and not features.announced
        for tried in (features, *(features.fallbacks(1, True) if may_lack else ())):
            connection.reset(self.access, self.tls, tried)
            if self._is_accepted(connection):
                return self._adopt(tried) if tried != features else None
        if let_in := self.all.index(connection):
            advice = (
                f"It took {let_in:,} of our {len(self.all):,} clients. "
                f"{self.fewer_clients_advice}, or raise its limit (in Mosquitto, max_connections)"
            )
        elif features.announced:  # so it has just let in a client with no will
            wanted = connection.will[0] if connection.will else ", ".join(connection.filters)
            advice = (
                f"The topic {wanted} may be closed to this user, or too long: see the broker's log"
            )
        elif self.access.address.secure:
            advice = (
                "It may want a client certificate that it trusts "
                f"(in {Option.CERT_FILE} and {Option.KEY_FILE})"
            )
        else:
            advice = "If this port takes TLS, start the URL with mqtts://"
        raise self.failure(f"{connection.why_down}. {advice}")

    def _open(self, connection: BrokerConnection) -> None:
        try:
            connection.reconnect()
        except OSError as error:
            raise self.failure(_explain(error)) from None

    def _is_accepted(self, connection: BrokerConnection) -> bool:
        self._open(connection)
        deadline = time.monotonic() + ANSWER_S
        while not connection.up:
            self._read_ready(0.05)
            if connection.client.socket() is None:
                return False
            if time.monotonic() > deadline:
                raise self.failure(f"it did not answer in {ANSWER_S} s. Is this an MQTT port?")
        return True

    def _is_known_to_pass(self, topic: str, text: str, qos: int, retain: bool) -> bool:
        size = publish_bytes(topic, text, qos, self.access.version)
        return size <= self._taken_bytes and qos <= self._taken_qos and retain <= self._taken_retain

    def _send_alone(
        self, connection: BrokerConnection, topic: str, text: str, qos: int, retain: bool
    ) -> None:
        """Send a message with no other under way, to see whether the broker hangs up at it.

        It is tried twice, since the broker may have restarted, and then with a lower QoS or without
        the retain flag.
        """
        self.drain()
        features, self._trying = self.features, True
        fallbacks = features.fallbacks(
            qos * (qos > self._taken_qos), retain and not self._taken_retain
        )
        for tried in (features, features, *fallbacks):
            qos_now, retain_now = min(qos, tried.max_qos), retain and tried.retain
            size = publish_bytes(topic, text, qos_now, self.access.version)
            if self._is_taken(connection, topic, text, qos_now, retain_now) or self.abandoned:
                self._taken_bytes = max(self._taken_bytes, size)
                self._taken_qos = max(self._taken_qos, qos_now)
                self._taken_retain |= retain_now
                self._trying = False
                return self._adopt(tried) if tried != features else None
            connection.reset(self.access, self.tls, features)
        cause = f"it closes the connection at a packet of {size:,} bytes on {topic}. {TWO_CAUSES}"
        raise self.failure(cause, too_large=topic)

    def _is_taken(
        self, connection: BrokerConnection, topic: str, text: str, qos: int, retain: bool
    ) -> bool:
        if not connection.up and not self.wait_for(lambda: connection.up):
            return False
        connection.send(topic, text, qos, retain)
        connection.ask_for_receipt()
        self.wait_for(lambda: not (connection.up and connection.outstanding()))
        return connection.up

    def _wait_for_rate(self, on_the_clock: bool) -> None:
        """Wait until the rate limit allows a message. A run that is stopping does not wait."""
        rate, began = self.rate, time.monotonic()
        while (delay_s := rate.delay_s(on_the_clock)) and not self.stopping():
            self.pump(min(delay_s, 0.02))
        before = rate.held_back_s
        rate.held_back_s += time.monotonic() - began
        if before < _NOTICEABLE_S <= rate.held_back_s:
            advice = f"({Option.MAX_RATE.set_to(0)} lifts that.)"
            self.notify(
                spelled(f"Sending at most {rate.per_second:,g} messages a second. {advice}")
            )

    def _has_room(self, connection: BrokerConnection) -> bool:
        return connection.has_room() and not self._has_slow_subscriber()

    def _has_slow_subscriber(self) -> bool:
        """Whether a subscriber is behind. Only the embedded broker can tell."""
        return self.embedded is not None and self.embedded.has_slow_subscriber()

    def _exchange(self, timeout: float) -> None:
        self._read_ready(timeout)
        if timeout or time.monotonic() >= self._next_upkeep:
            for connection in self.all:
                if connection.client.want_write():
                    connection.client.loop_write()

    def _select(self, timeout: float) -> list[tuple[selectors.SelectorKey, int]]:
        if self.selector.get_map():
            return self.selector.select(timeout)
        time.sleep(timeout)  # Windows refuses to wait for no socket
        return []

    def _read_ready(self, timeout: float) -> None:
        ready = self._select(timeout)
        enough = time.monotonic() + _READING_S
        while ready:
            for key, _ in ready:
                connection = key.data
                connection.read_and_answer()
                if connection.refusal:
                    raise self._refusal(connection)
            ready = self._select(0) if time.monotonic() < enough else []


def _explain(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not accepted ({error.verify_message.rstrip('.')}). "
            f"An authority of your own is trusted only if it is given (with {Option.CA_FILE})"
        )
    if isinstance(error, ssl.SSLError | ConnectionResetError):
        return f"the handshake failed ({error}). Check mqtt:// or mqtts://, and the certificates"
    if isinstance(error, ConnectionRefusedError):
        embedded = Option.MQTT.set_to("embedded")
        return f"nothing listens there. Start a broker, or use embedded ({embedded})"
    if isinstance(error, TimeoutError):
        return f"it did not answer in {ANSWER_S} s"
    return str(error.strerror or error).lower()
