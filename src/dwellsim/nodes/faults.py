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
    def __init__(
        self, faults: Sequence[NodeFault], node: str, seed: int, calendar: Calendar
    ) -> None:
        self.faults, self.node, self.calendar = faults, node, calendar
        self.streams = [Stream(seed, node, f"node fault {n}") for n in range(len(faults))]
        #: When each next starts, or if it is there, ends.
        self.edges = [
            f.first(calendar, s.exponential) for f, s in zip(faults, self.streams, strict=True)
        ]
        self.present: set[int] = set()
        self.next_edge = min(self.edges, default=FOREVER)
        self.last_said: dict[tuple[str, object], dict[str, float]] = {}

    def turn(self, now: int) -> list[IntervalMark]:
        """Start and end those that are due."""
        marks = []
        for number, fault in enumerate(self.faults):
            if self.edges[number] <= now:
                self.present ^= {number}
                starts = number in self.present
                gap = self.streams[number].exponential
                self.edges[number] = now + fault.length() if starts else fault.after(now, gap)
                marks.append(IntervalMark("incidents", self.node, fault.type, now, starts))
        self.next_edge = min(self.edges)
        return marks

    def redraw(self, now: int) -> None:
        for number, fault in enumerate(self.faults):
            if number not in self.present and fault.every:
                gap = self.streams[number].exponential
                self.edges[number] = fault.first(self.calendar, gap, now)
        self.next_edge = min(self.edges, default=FOREVER)

    def has(self, kind: str) -> bool:
        return any(self.faults[number].type == kind for number in self.present)

    def tamper(self, packet: Publish) -> Publish:
        """A payload is a number, or an object of the zone protocol; anything else passes."""
        if not self.faults:
            return packet
        message = decode(packet.payload)
        fields = message if isinstance(message, dict) else {"value": message}
        said = {key: fields[key] for key in _MEASURES if is_number(fields.get(key))}
        subject = packet.topic, str(fields.get("quantity"))
        if said and not (self.has("stick") and subject in self.last_said):
            self.last_said[subject] = said
        if not said or not self.present:
            return packet
        lie = sum(self.faults[number].size or 0 for number in self.present)
        told = {key: value + lie for key, value in self.last_said[subject].items()}
        payload = json.dumps(message | told) if fields is message else encode(told["value"])
        return packet._replace(payload=payload)
