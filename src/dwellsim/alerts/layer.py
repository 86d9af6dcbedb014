"""The layer of alerts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypedDict

from pydantic import Field

from dwellsim.alerts.forms import AlertsForms
from dwellsim.alerts.results import AlertsResults
from dwellsim.alerts.wording import nobody_reacts
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.deferred import deferred_spec
from dwellsim.messages import topics
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext, Finding
from dwellsim.world.layer import Layer

if TYPE_CHECKING:
    from dwellsim.alerts.sender import AlertSender, AlertSummary
    from dwellsim.alerts.spec import AlertSpec
else:
    AlertSpec = deferred_spec("dwellsim.alerts.spec:AlertSpec")


class AlertsSections(Spec):
    """The alerts' part of a scenario."""

    alerts: dict[Name, AlertSpec] = Field({}, max_length=100, description="Alerts by name.")


class AlertsSummary(TypedDict):
    """The alerts' part of a run's summary."""

    alerts: dict[str, AlertSummary]


class AlertsLayer(Layer[AlertsSections, "list[AlertSender]"]):
    """The messages for people that a reading, a time or an MQTT message sets off."""

    sections = AlertsSections
    forms = AlertsForms
    results = AlertsResults

    def declare(self, context: CheckContext) -> None:
        context.declared.mention(name for spec in self.spec.alerts.values() for name in spec.when)

    def check(self, context: CheckContext) -> None:
        self.declared = declared = context.declared
        if not self.spec.alerts:
            return
        from dwellsim.alerts.checks import check_alert

        self.alerts = [check_alert(name, spec, context) for name, spec in self.spec.alerts.items()]
        for alert in self.alerts:
            declared.messages.add(alert.name)
            declared.alerts[alert.name] = alert.spec.again or alert.spec.in_turn
            declared.events |= {alert.name, "alert"}
            if alert.topic:
                declared.mqtt_filters.add(alert.topic)
            if alert.spec.at is not None:
                path = ("alerts", alert.name, "at")
                context.add_event(path, f"the alert {alert.name}", alert.spec.at)

    def find_impossible(self, context: CheckContext) -> Iterator[Finding]:
        for name, spec in self.spec.alerts.items():
            yield from context.impossible_tests(("alerts", name, "when"), spec.when)

    def warnings(self, seed: int) -> Iterator[str]:
        return map(nobody_reacts, filter(self._is_ignored, self.spec.alerts))

    def _is_ignored(self, name: str) -> bool:
        return bool(self.declared.agents.people) and not self.declared.reacting.get(name)

    def build(self, builder: WorldBuilder) -> list[AlertSender] | None:
        if not self.spec.alerts:
            return None
        from dwellsim.alerts.sender import AlertSender

        senders = [builder.add(AlertSender(alert)) for alert in self.alerts]
        for sender in senders:
            watched = {watch.sensor for watch in sender.alert.watches}
            builder.receive_readings(sender.readings, watched, topics.DELIVERED)
            builder.receive(topics.ARRIVALS, sender.arrivals, [sender.name])
            builder.send(topics.PACKETS, sender.radio_packets)
            builder.send(topics.NOTICES_SENT, sender.notices)
            builder.send(topics.INTERVALS, sender.marks)
            if sender.alert.topic:
                builder.receive(topics.MQTT_PUBLISHED, sender.published)
        return senders

    def summary(self, models: list[AlertSender]) -> AlertsSummary:
        alerts = {sender.alert.name: sender.summary() for sender in models}
        for name in filter(self._is_ignored, alerts):
            alerts[name]["ignored"] = True
        return AlertsSummary(alerts=alerts)
