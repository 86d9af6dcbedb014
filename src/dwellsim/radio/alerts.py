"""Alerts: raised by a reading, a time or an MQTT message, and sent to people until they arrive."""

from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from dwellsim.conditions import Watch, watch
from dwellsim.devices.topics import topic_matches
from dwellsim.devs import SECOND, Atomic, Port
from dwellsim.errors import Problems, quoted
from dwellsim.messages.home import Mark, Notice
from dwellsim.messages.radio import Parcel
from dwellsim.radio.fitting import Radio
from dwellsim.radio.spec import AlertSpec
from dwellsim.space.site import Site
from dwellsim.specs.episodes import FOREVER

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs

_BYTES = 100


class Alert(NamedTuple):
    name: str
    spec: AlertSpec
    at: int
    watches: list[Watch]
    topic: str | None
    #: The carrier of each radio that it goes to.
    carriers: dict[str, str]


def check_alerts(
    specs: Mapping[str, AlertSpec],
    groups: Collection[str],
    radios: list[Radio],
    site: Site,
    topic_of: Callable[[str], str],
    problems: Problems,
) -> list[Alert]:
    alerts, people = [], set(site.agents)
    for name, spec in specs.items():
        path, topic, at = ("alerts", name), None, FOREVER
        carriers: dict[str, str] = {}
        for group in spec.to:
            chosen = [radio for radio in radios if group in (radio.group, radio.name)]
            if not chosen:
                if group not in groups:
                    problems.unknown((*path, "to"), "radio", group, groups)
            elif chosen[0].carrier not in people or chosen[0].spec.hub:
                problems.add((*path, "to"), f"{quoted(group)} is no station that a person carries.")
            elif chosen[0].spec.type == "ble":
                problems.add((*path, "to"), f"{quoted(group)} is BLE, and so can only advertise.")
            carriers |= {radio.name: str(radio.carrier) for radio in chosen}
        with problems.at((*path, "at")):
            at = FOREVER if spec.at is None else site.time(spec.at)
        if spec.topic is not None:
            with problems.at((*path, "topic")):
                topic = topic_of(spec.topic)
        watches = [
            watch(n, t, site.sensed, (*path, "when", n), problems) for n, t in spec.when.items()
        ]
        alerts.append(Alert(name, spec, at, watches, topic, carriers))
    return alerts


class Dispatcher(Atomic):
    """Of one alert. It acts a microsecond after its cause, whichever step of an instant that is."""

    def __init__(self, alert: Alert) -> None:
        super().__init__(f"alert {alert.name}")
        self.readings, self.published = self.input_port("readings"), self.input_port("published")
        self.parcels, self.arrivals = self.output_port("parcels"), self.input_port("arrivals")
        self.notices, self.marks = self.output_port("notices"), self.output_port("marks")
        self.alert, self.unreached = alert, dict(alert.carriers)
        self.due = alert.at
        self.raised: int | None = None
        self.cause: str | None = None
        self.armed = True
        self.outbox: list[tuple[Port, Any]] = []

    def time_advance(self) -> int | None:
        return 0 if self.outbox else None if self.due == FOREVER else self.due - self.now

    def output(self) -> "Outputs":
        return self.outbox

    def internal(self) -> None:
        alert, now, self.outbox = self.alert, self.now, []
        if now != self.due:
            return
        if self.armed or self.raised is None:
            self.raised, self.armed, self.unreached = now, False, dict(alert.carriers)
            self._mark(True)
            if not alert.spec.to:
                self.outbox.append((self.notices, Notice(alert.name)))
        if self.unreached and now <= self.raised + alert.spec.lasts:
            parcels = (
                Parcel(radio, False, _BYTES, alert.name, self.name) for radio in self.unreached
            )
            self.outbox += [(self.parcels, parcel) for parcel in parcels]
            self.due = now + alert.spec.repeat
        else:
            self._mark(False)
            self.due, self.armed = FOREVER, alert.spec.again

    def external(self, elapsed: int, bag: "Bag") -> None:
        alert = self.alert
        for parcel in bag.get(self.arrivals, ()):
            if parcel.content == self.name and (person := self.unreached.pop(parcel.radio, None)):
                self.outbox.append((self.notices, Notice(alert.name, person, parcel.radio)))
        if self.armed and self.due > self.now + 1:
            readings, published = bag.get(self.readings, ()), bag.get(self.published, ())
            causes = [r.sensor for r in readings if any(w.met_by(r) for w in alert.watches)]
            causes += [p.topic for _, p in published if topic_matches(str(alert.topic), p.topic)]
            if causes:
                self.due, self.cause = self.now + 1, causes[0]

    def summary(self) -> dict[str, Any]:
        radios = len(self.alert.carriers)
        return {
            "raised_s": None if self.raised is None else self.raised / SECOND,
            "cause": self.cause,
            "radios": radios,
            "reached": radios - len(self.unreached),
            "unreached": [] if self.raised is None else list(self.unreached.values()),
        }

    def _mark(self, starts: bool) -> None:
        mark = Mark("incidents", self.alert.name, "alert", self.now, starts, self.cause)
        self.outbox.append((self.marks, mark))
