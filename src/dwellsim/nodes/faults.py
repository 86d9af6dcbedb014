"""When a node's faults come and go, and what they do to the messages that it sends."""

import json
from collections.abc import Sequence

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.values import decode, encode, is_number
from dwellsim.devs import Stream
from dwellsim.messages.home import IntervalMark
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.spec import NodeFault

_MEASURES = ("value", "low", "high")


class NodeFaults:
    """The faults of one node: which are active, and when each next starts or ends."""

    def __init__(
        self, faults: Sequence[NodeFault], node: str, seed: int, calendar: Calendar
    ) -> None:
        self.faults, self.node, self.calendar = faults, node, calendar
        self.streams = [Stream(seed, node, f"node fault {n}") for n in range(len(faults))]
        #: When each next starts, or if it is there, ends.
        self.next_changes = [
            f.first(calendar, s.exponential) for f, s in zip(faults, self.streams, strict=True)
        ]
        self.active: set[int] = set()
        self.next_change = min(self.next_changes, default=FOREVER)
        self.last_published: dict[tuple[str, object], dict[str, float]] = {}

    def update(self, now: int) -> list[IntervalMark]:
        """Start and end the faults that are due."""
        marks = []
        for number, fault in enumerate(self.faults):
            if self.next_changes[number] <= now:
                self.active ^= {number}
                starts = number in self.active
                gap = self.streams[number].exponential
                self.next_changes[number] = (
                    now + fault.length() if starts else fault.after(now, gap)
                )
                marks.append(IntervalMark("incidents", self.node, fault.type, now, starts))
        self.next_change = min(self.next_changes)
        return marks

    def redraw(self, now: int) -> None:
        for number, fault in enumerate(self.faults):
            if number not in self.active and fault.every:
                gap = self.streams[number].exponential
                self.next_changes[number] = fault.first(self.calendar, gap, now)
        self.next_change = min(self.next_changes, default=FOREVER)

    def has(self, kind: str) -> bool:
        return any(self.faults[number].type == kind for number in self.active)

    def apply_to(self, packet: Publish) -> Publish:
        """The message as `stick` and `lie` leave it. Only its numbers change."""
        if not self.faults:
            return packet
        message = decode(packet.payload)
        fields = message if isinstance(message, dict) else {"value": message}
        numbers = {key: fields[key] for key in _MEASURES if is_number(fields.get(key))}
        subject = packet.topic, str(fields.get("quantity"))
        if numbers and not (self.has("stick") and subject in self.last_published):
            self.last_published[subject] = numbers
        if not numbers or not self.active:
            return packet
        lie = sum(self.faults[number].size or 0 for number in self.active)
        altered = {key: value + lie for key, value in self.last_published[subject].items()}
        payload = json.dumps(message | altered) if fields is message else encode(altered["value"])
        return packet._replace(payload=payload)
