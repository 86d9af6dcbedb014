"""Declares what nodes, actuators, MQTT messages and expectations do at set times."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from dwellsim.core.errors import quoted
from dwellsim.nodes.checked import CheckedNodes
from dwellsim.world.checking import CheckContext
from dwellsim.world.declarations import TimedEvent

if TYPE_CHECKING:
    from dwellsim.nodes.spec import NodeSpec


def declare_events(
    specs: Mapping[str, NodeSpec], checked: CheckedNodes, context: CheckContext
) -> None:
    declared = context.declared
    declared.late_events.add("unmet_expectation")
    for name, actuator in context.spec.actuators.items():
        context.add_change(("actuators", name, "installed"), "installed", name, actuator.installed)
    for name, node in specs.items():
        from dwellsim.nodes.outside import OFFLINE

        path = ("nodes", name)
        context.add_change((*path, "installed"), "installed", name, node.installed)
        declared.events |= {OFFLINE, *(fault.type for fault in node.faults)}
        for number, fault in enumerate(node.faults):
            if fault.size != 0:
                what = f"the {fault.type} of {name}"
                context.add_fault((*path, "faults", number), what, fault, node.installed)
        declared.timed_events += _first_replayed_values(name, node, checked)
        declared.timed_events += _first_samples(name, node, context.time(node.installed or 0))
    for number, message in enumerate(checked.mqtt.send):
        what = f"the message to {quoted(message.topic)}"
        context.add_event(("mqtt", "send", number), what, message.at)
    for expectation in checked.expectations:
        context.add_event(
            ("expect", expectation.name),
            f"the first check of {quoted(expectation.name)}",
            (expectation.spec.after or 0) + (expectation.spec.held or 0),
            "Shorten its `after` or `for`",
        )


def _first_replayed_values(
    group: str, node: NodeSpec, checked: CheckedNodes
) -> Iterator[TimedEvent]:
    from dwellsim.nodes.kinds import ReplaySpec

    first = checked.nodes.get(next(iter(node.names(group)), ""))
    for name, _, settings, _ in first.data["models"] if first else ():
        if isinstance(model := node.models.get(name), ReplaySpec) and "rows" in settings:
            path = ("nodes", group, "models", name, "file" if model.file else "values")
            what = f"the first value that {group}.{name} replays"
            advice = "Move `start` to its time" if model.file else "Make it earlier"
            yield TimedEvent(path, what, settings["rows"][0][0], advice)


def _first_samples(group: str, node: NodeSpec, installed: int) -> Iterator[TimedEvent]:
    """When each sensor has warmed up. It is no error if the run ends before that."""
    from dwellsim.devices.drivers import DRIVERS
    from dwellsim.nodes.kinds import AdcSpec

    for name, model in node.models.items():
        if isinstance(model, AdcSpec):
            usual = DRIVERS[model.driver].warm_up if model.driver else 0
            if warm_up := (usual if model.warm_up is None else model.warm_up):
                path = ("nodes", group, "models", name)
                what = f"the end of {group}.{name}'s `warm_up`"
                yield TimedEvent(path, what, installed + warm_up, is_planned=False)
