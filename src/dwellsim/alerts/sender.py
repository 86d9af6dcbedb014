"""Alerts: raised by a reading, a time or an MQTT message, and sent to people until they arrive."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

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


@dataclass
class _PendingAlert:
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
    """Of one alert. It acts a microsecond after its cause, whichever step of an instant that is."""

    def __init__(self, alert: Alert) -> None:
        super().__init__(f"alert {alert.name}")
        self.readings, self.published = self.input_port("readings"), self.input_port("published")
        self.parcels, self.arrivals = self.output_port("parcels"), self.input_port("arrivals")
        self.notices, self.marks = self.output_port("notices"), self.output_port("marks")
        self.alert, self.timed = alert, alert.at
        #: By cause, those that are still being sent.
        self.calls: dict[str | None, _PendingAlert] = {}
        self.latest: _PendingAlert | None = None

    def time_advance(self) -> int | None:
        due = min([self.timed, *(call.due for call in self.calls.values())])
        return 0 if self.outbox else None if due == FOREVER else due - self.now

    def internal(self) -> None:
        self.outbox = []
        if self.timed == self.now:
            self.timed = FOREVER
            self._raise(None, self.now)
        for call in [call for call in self.calls.values() if call.due == self.now]:
            self._send(call)

    def external(self, elapsed: int, bag: "Bag") -> None:
        alert = self.alert
        for parcel in bag.get(self.arrivals, ()):
            for call in self.calls.values():
                ours = parcel.sender == self.name and parcel.content == call.number
                if ours and parcel.radio in call.unreached:
                    self._tell(call, call.unreached.pop(parcel.radio), parcel.radio)
        readings, published = bag.get(self.readings, ()), bag.get(self.published, ())
        causes = [
            r.sensor for r in readings if any(w.met_by(r.sensor, r.values) for w in alert.watches)
        ]
        causes += [p.topic for _, p in published if topic_matches(str(alert.topic), p.topic)]
        for cause in causes:
            self._raise(cause, self.now + 1)

    def summary(self) -> AlertSummary:
        call = self.latest
        return {
            "times": call.number if call else 0,
            "raised_s": call.raised / SECOND if call else None,
            "cause": call.cause if call else None,
            "in_turn": self.alert.spec.in_turn,
            "radios": len(self.alert.carriers),
            "reached": call.reached if call else 0,
            "unreached": list(call.unreached.values()) if call else [],
        }

    def _raise(self, cause: str | None, time: int) -> None:
        if cause not in self.calls and (self.latest is None or self.alert.spec.again):
            number = self.latest.number + 1 if self.latest else 1
            wearer = self.alert.wearers.get(str(cause))
            others = {radio: who for radio, who in self.alert.carriers.items() if who != wearer}
            self.latest = _PendingAlert(number, cause, time, others, time)
            self.calls[cause] = self.latest

    def _send(self, call: _PendingAlert) -> None:
        name, spec = self.alert.name, self.alert.spec
        if not call.sent:
            self._mark(call, True)
            if not spec.to:
                self._tell(call, None, None)
        if call.unreached and self.now <= call.raised + spec.lasts:
            radios = list(call.unreached)
            for radio in [radios[call.sent % len(radios)]] if spec.in_turn else radios:
                parcel = Packet(self.name, radio, False, _BYTES, name, call.number)
                self.outbox.append((self.parcels, parcel))
            call.sent, call.due = call.sent + 1, self.now + spec.repeat
        else:
            self._mark(call, False)
            del self.calls[call.cause]

    def _tell(self, call: _PendingAlert, person: str | None, radio: str | None) -> None:
        self.outbox.append((self.notices, Notice(self.alert.name, person, radio, call.cause)))
        call.reached += radio is not None
        if self.alert.spec.in_turn:
            call.unreached.clear()

    def _mark(self, call: _PendingAlert, starts: bool) -> None:
        mark = IntervalMark("incidents", self.alert.name, "alert", self.now, starts, call.cause)
        self.outbox.append((self.marks, mark))
