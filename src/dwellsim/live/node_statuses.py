"""Notices an outside node that died while the broker was down, and so left no last will."""

import time

from dwellsim.live.client import BrokerConnection
from dwellsim.nodes.outside import ONLINE, status_in

#: How long a node gets to rejoin a broker that has restarted. A board tries at least every 16 s.
REJOIN_S = 30.0


class NodeStatuses:
    """A record of which nodes have said `online` since our connection last came up.

    If only our connection broke, the broker repeats each retained status at once. If the broker
    restarted, each living node says `online` again when it reconnects.
    """

    def __init__(self, connection: BrokerConnection) -> None:
        self.connection = connection
        #: For each topic, the connection's `times_up` when it last said `online`.
        self._online: dict[str, int] = {}
        self._times_up, self._deadline = 0, 0.0

    def note(self, topic: str, text: str) -> None:
        if status_in(text) == ONLINE:
            # A retained message can come before all subscriptions have been answered.
            self._online[topic] = self.connection.times_up + (not self.connection.up)
        else:
            self._online.pop(topic, None)

    def overdue(self) -> list[str]:
        """The topics of the nodes that have not rejoined in time."""
        if not (self._online and self.connection.up):
            return []
        if self._times_up != self.connection.times_up:
            self._times_up, self._deadline = self.connection.times_up, time.monotonic() + REJOIN_S
        if time.monotonic() < self._deadline:
            return []
        return [topic for topic, times_up in self._online.items() if times_up < self._times_up]
