"""The broker's state, and the rules by which a message finds its subscribers."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from dwellsim.core.errors import quoted
from dwellsim.live.embedded.packets import (
    NEVER,
    ApplicationMessage,
    ConnectRequest,
    OutgoingMessage,
    SubscriptionOptions,
)
from dwellsim.live.embedded.sessions import ClientSession, SessionConnection
from dwellsim.live.embedded.topic_tree import TopicTree
from dwellsim.live.embedded.wire import ProtocolError, ReasonCode

#: A subscriber is behind once its queue is this full.
_BEHIND = 0.1
_MOST_NOTES = 20


@dataclass(frozen=True)
class BrokerLimits:
    """The limits of the embedded broker. docs/reference/mqtt.md says what happens past each."""

    packet_bytes: int = 16_000_000
    #: Sessions, whether their clients are connected or not.
    sessions: int = 20_000
    subscriptions: int = 1_000_000
    #: The size of all messages that wait for one client.
    queue_bytes: int = 100_000_000
    retained_bytes: int = 1_000_000_000
    #: How long a subscriber that is being waited for may take nothing.
    stall_s: float = 30
    #: How long a client may take to send its CONNECT.
    connect_s: float = 10


class MessageRouter:
    """All sessions, subscriptions and retained messages.

    No message is dropped for a slow subscriber. Instead, a client that publishes into a full
    queue is not read until that queue has room. A client whose own queue is full is always read,
    because its acknowledgements are what empties that queue.
    """

    def __init__(self, limits: BrokerLimits) -> None:
        self.limits = limits
        self.sessions: dict[str, ClientSession] = {}
        self.behind: set[ClientSession] = set()
        #: For each publisher that is not being read, the subscriber that it waits for.
        self.paused: dict[ClientSession, ClientSession] = {}
        #: Sentences for the user, on limits that were reached.
        self.notes: list[str] = []
        #: Is called with each message, once that is in its subscribers' queues.
        self.on_publish: Callable[[ClientSession, ApplicationMessage], object] | None = None
        #: Whether TCP acknowledges all data at once, so that no client holds its next packet back.
        self.acknowledges_at_once = False
        self._subscribers: TopicTree[dict[ClientSession, SubscriptionOptions]] = TopicTree()
        self._retained: TopicTree[ApplicationMessage] = TopicTree()
        self._subscription_count = self._retained_bytes = 0

    def note(self, what: str) -> None:
        sentence = f"The embedded broker {what}."
        if sentence not in self.notes and len(self.notes) < _MOST_NOTES:
            self.notes.append(sentence)

    def connect(
        self, connection: SessionConnection, request: ConnectRequest
    ) -> tuple[ClientSession, bool]:
        """The client's session, and whether it had that one before."""
        name = request.client_id
        if name in self.sessions and (earlier := self.sessions[name].connection):
            earlier.close(ReasonCode.SESSION_TAKEN_OVER)
        if name in self.sessions and request.clean_start:
            self._end(self.sessions[name])
        if not (present := name in self.sessions):
            if len(self.sessions) >= self.limits.sessions:
                self.note(f"refused a client, as it has {self.limits.sessions:,} already")
                raise ProtocolError(ReasonCode.QUOTA_EXCEEDED)
            self.sessions[name] = ClientSession(name)
        self.sessions[name].attach(connection, request)
        return self.sessions[name], present

    def disconnect(self, session: ClientSession) -> None:
        session.connection = None
        self.paused.pop(session, None)
        self.update_flow_control(session)
        if session.expiry_s == 0:
            return self._end(session)
        later = asyncio.get_running_loop().call_later
        if session.expiry_s != NEVER:
            session.timers.append(later(session.expiry_s, self._end, session))
        if session.will_delay_s:
            session.timers.append(later(session.will_delay_s, self._publish_will, session))
        else:
            self._publish_will(session)
        return None

    def subscribe(self, session: ClientSession, wanted: str, options: SubscriptionOptions) -> int:
        """Returns the QoS that is granted, or the reason for refusing."""
        if is_new := wanted not in session.filters:
            if self._subscription_count >= self.limits.subscriptions:
                self.note(f"refused a subscription, as it has {self._subscription_count:,} already")
                return ReasonCode.QUOTA_EXCEEDED
            self._subscription_count += 1
            session.filters.add(wanted)
        subscribers = self._subscribers.get(wanted) or {}
        subscribers[session] = options
        self._subscribers.put(wanted, subscribers)
        if options.retain_handling == 0 or (options.retain_handling == 1 and is_new):
            for message in self._retained.topics_matching(wanted):
                if message.has_expired():
                    self._forget_retained(message)
                else:
                    qos = min(message.qos, options.qos)
                    session.enqueue(OutgoingMessage(message, qos, True, options.ids))
            self.update_flow_control(session)
        return options.qos

    def unsubscribe(self, session: ClientSession, unwanted: str) -> ReasonCode:
        subscribers = self._subscribers.get(unwanted)
        if subscribers is None or session not in subscribers:
            return ReasonCode.NO_SUBSCRIPTION_EXISTED
        del subscribers[session]
        session.filters.remove(unwanted)
        self._subscription_count -= 1
        if not subscribers:
            self._subscribers.remove(unwanted)
        return ReasonCode.SUCCESS

    def publish(self, sender: ClientSession, message: ApplicationMessage) -> ReasonCode:
        if message.topic.startswith("$") and message.topic.split("/")[0] in ("$SYS", "$share"):
            return ReasonCode.NOT_AUTHORIZED
        if message.retain and not self._retain(message):
            megabytes = self.limits.retained_bytes / 1e6
            self.note(f"refused a retained message, as it holds {megabytes:,g} MB of them already")
            return ReasonCode.QUOTA_EXCEEDED
        for session, outgoing in self._copies(sender, message).items():
            session.enqueue(outgoing)
            self.update_flow_control(session)
            if (
                session in self.behind
                and sender.connection
                and session.fullness() >= 1 > sender.fullness()
            ):
                self.paused[sender] = session
            if session.queue_bytes > self.limits.queue_bytes + self._allowance(session):
                self._end_overflowing(session)
        if self.on_publish:
            self.on_publish(sender, message)
        return ReasonCode.SUCCESS

    def update_flow_control(self, session: ClientSession) -> None:
        """Call this when a queue has grown or shrunk, to resume the publishers that may go on."""
        fullness = session.fullness()
        if fullness > _BEHIND:
            self.behind.add(session)
        else:
            self.behind.discard(session)
        if not self.paused:
            return
        if fullness >= 1:
            freed = [session] if session in self.paused else []
        else:
            freed = [sender for sender, awaited in self.paused.items() if awaited is session]
        for sender in freed:
            del self.paused[sender]
            if sender.connection:
                sender.connection.resume()

    def _allowance(self, session: ClientSession) -> int:
        """A new subscriber gets all retained messages at once, which take no further memory."""
        return self._retained_bytes if session.connection else 0

    def _copies(
        self, sender: ClientSession, message: ApplicationMessage
    ) -> dict[ClientSession, OutgoingMessage]:
        """A copy for each subscriber, at the highest QoS of its subscriptions that match."""
        copies: dict[ClientSession, OutgoingMessage] = {}
        for subscribers in self._subscribers.filters_matching(message.topic):
            for session, options in subscribers.items():
                if options.no_local and session is sender:
                    continue
                qos, ids = min(message.qos, options.qos), options.ids
                retain = message.retain and options.retain_as_published
                if other := copies.get(session):
                    qos, retain = max(qos, other.qos), retain or other.retain
                    ids = other.subscription_ids + ids
                copies[session] = OutgoingMessage(message, qos, retain, ids)
        return copies

    def _retain(self, message: ApplicationMessage) -> bool:
        """Keep a retained message. False if there is no room for it."""
        old = self._retained.get(message.topic)
        if not message.payload:
            if old:
                self._forget_retained(old)
            return True
        total = self._retained_bytes + message.memory_bytes - (old.memory_bytes if old else 0)
        if total > self.limits.retained_bytes:
            return False
        self._retained.put(message.topic, message)
        self._retained_bytes = total
        return True

    def _forget_retained(self, message: ApplicationMessage) -> None:
        self._retained.remove(message.topic)
        self._retained_bytes -= message.memory_bytes

    def _publish_will(self, session: ClientSession) -> None:
        will, session.will = session.will, None
        if will:
            self.publish(session, will._replace(published_at=time.monotonic()))

    def _end_overflowing(self, session: ClientSession) -> None:
        self.note(
            f"ended the session of {quoted(session.client_id)} and dropped its messages, as more "
            f"than {self.limits.queue_bytes / 1e6:,g} MB of them were waiting"
        )
        if session.connection:
            session.expiry_s = 0
            session.connection.close(ReasonCode.QUOTA_EXCEEDED)
        else:
            self._end(session)

    def _end(self, session: ClientSession) -> None:
        if self.sessions.get(session.client_id) is session:
            del self.sessions[session.client_id]
            session.cancel_timers()
            for topic_filter in list(session.filters):
                self.unsubscribe(session, topic_filter)
            self._publish_will(session)
