"""Alerts: raised by a reading, a time or an MQTT message, and sent to people until they arrive."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NotRequired, TypedDict

from dwellsim.alerts.checks import Alert
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devices.topics import topic_matches
from dwellsim.devs import SECOND
from dwellsim.messages.home import IntervalMark, Notice
from dwellsim.messages.radio import Packet
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_BYTES = 100


class AlertSummary(TypedDict):
    """How often an alert was raised, and what came of it the latest time."""

    times: int
    raised_s: float | None
    cause: str | None
    in_turn: bool
    radios: int
    reached: int
    unreached: list[str]
    #: Present if there are people, and none of them has a reaction to it.
    ignored: NotRequired[bool]


@dataclass
class _RaisedAlert:
    """One raising of an alert. It is next sent at `due`."""

    number: int
    cause: str | None
    due: int
    #: The carrier of each radio that has not got it.
    unreached: dict[str, str]
    raised: int
    sent: int = 0
    reached: int = 0


class AlertSender(RespondingModel):
    """The model that raises one alert and sends it.

    It acts a microsecond after the cause, so the order of steps within an instant cannot matter.
    """

    def __init__(self, alert: Alert) -> None:
        super().__init__(f"alert {alert.name}")
        self.readings, self.published = self.input_port("readings"), self.input_port("published")
        self.radio_packets, self.arrivals = (
            self.output_port("radio_packets"),
            self.input_port("arrivals"),
        )
        self.notices, self.marks = self.output_port("notices"), self.output_port("marks")
        self.alert, self.due_at = alert, alert.at
        #: The raisings that are still being sent, by their cause.
        self.pending: dict[str | None, _RaisedAlert] = {}
        self.latest: _RaisedAlert | None = None

    def time_advance(self) -> int | None:
        due = min([self.due_at, *(raising.due for raising in self.pending.values())])
        return 0 if self.outbox else None if due == FOREVER else due - self.now

    def internal(self) -> None:
        self.outbox = []
        if self.due_at == self.now:
            self.due_at = FOREVER
            self._raise(None, self.now)
        for raising in [raising for raising in self.pending.values() if raising.due == self.now]:
            self._send(raising)

    def external(self, elapsed: int, bag: "Bag") -> None:
        alert = self.alert
        for packet in bag.get(self.arrivals, ()):
            for raising in self.pending.values():
                ours = packet.sender == self.name and packet.content == raising.number
                if ours and packet.radio in raising.unreached:
                    self._tell(raising, raising.unreached.pop(packet.radio), packet.radio)
        readings, published = bag.get(self.readings, ()), bag.get(self.published, ())
        causes = [
            r.sensor for r in readings if any(w.met_by(r.sensor, r.values) for w in alert.watches)
        ]
        causes += [p.topic for _, p in published if topic_matches(str(alert.topic), p.topic)]
        for cause in causes:
            self._raise(cause, self.now + 1)

    def summary(self) -> AlertSummary:
        raising = self.latest
        return {
            "times": raising.number if raising else 0,
            "raised_s": raising.raised / SECOND if raising else None,
            "cause": raising.cause if raising else None,
            "in_turn": self.alert.spec.in_turn,
            "radios": len(self.alert.carriers),
            "reached": raising.reached if raising else 0,
            "unreached": list(raising.unreached.values()) if raising else [],
        }

    def _raise(self, cause: str | None, time: int) -> None:
        if cause not in self.pending and (self.latest is None or self.alert.spec.again):
            number = self.latest.number + 1 if self.latest else 1
            wearer = self.alert.wearers.get(str(cause))
            others = {radio: who for radio, who in self.alert.carriers.items() if who != wearer}
            self.latest = _RaisedAlert(number, cause, time, others, time)
            self.pending[cause] = self.latest

    def _send(self, raising: _RaisedAlert) -> None:
        name, spec = self.alert.name, self.alert.spec
        if not raising.sent:
            self._mark(raising, True)
            if not spec.to:
                self._tell(raising, None, None)
        if raising.unreached and self.now <= raising.raised + spec.lasts:
            radios = list(raising.unreached)
            for radio in [radios[raising.sent % len(radios)]] if spec.in_turn else radios:
                packet = Packet(self.name, radio, False, _BYTES, name, raising.number)
                self.outbox.append((self.radio_packets, packet))
            raising.sent, raising.due = raising.sent + 1, self.now + spec.repeat
        else:
            self._mark(raising, False)
            del self.pending[raising.cause]

    def _tell(self, raising: _RaisedAlert, person: str | None, radio: str | None) -> None:
        self.outbox.append((self.notices, Notice(self.alert.name, person, radio, raising.cause)))
        raising.reached += radio is not None
        if self.alert.spec.in_turn:
            raising.unreached.clear()

    def _mark(self, raising: _RaisedAlert, starts: bool) -> None:
        mark = IntervalMark("incidents", self.alert.name, "alert", self.now, starts, raising.cause)
        self.outbox.append((self.marks, mark))
