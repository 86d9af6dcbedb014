"""The layer of nodes, their MQTT broker, the actuators and the expectations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, cast

import numpy as np
from pydantic import Field

from dwellsim.core import limits
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.deferred import Deferred, deferred_spec
from dwellsim.messages import topics
from dwellsim.messages.air import Switches
from dwellsim.messages.movement import TileEntries
from dwellsim.messages.rows import Rows, interval_rows
from dwellsim.messages.tables import INCIDENTS, SIGNALS
from dwellsim.nodes.checked import CheckedNodes
from dwellsim.nodes.command_topics import CommandTopics
from dwellsim.nodes.dialect_checks import check_dialect
from dwellsim.nodes.events import declare_events
from dwellsim.nodes.forms import NodesForms
from dwellsim.nodes.ignored_commands import find_ignored_commands
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.results import NodesResults
from dwellsim.space.actuators import Actuator, list_actuators
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext, Finding
from dwellsim.world.layer import Layer
from dwellsim.world.sections import CommonSections, Section

if TYPE_CHECKING:
    from dwellsim.nodes.blueprints import Blueprint
    from dwellsim.nodes.catalogue import ModelCatalogue
    from dwellsim.nodes.expectations import Expectation, ExpectationSpec
    from dwellsim.nodes.network import NodeNetwork, NodesSummary
    from dwellsim.nodes.spec import NodeSpec
    from dwellsim.nodes.zigbee.gateway import ZigbeeGateway
    from dwellsim.world.handover import Handover
else:
    ExpectationSpec = deferred_spec("dwellsim.nodes.expectations:ExpectationSpec")
    NodeSpec = deferred_spec("dwellsim.nodes.spec:NodeSpec")


class NodesSections(Spec):
    """The nodes' part of a scenario."""

    nodes: Annotated[dict[Name, NodeSpec], Section.REFERRED_TO, Section.STANDS_ALONE] = Field(
        {}, max_length=limits.NODES, description="Nodes by name."
    )
    mqtt: Deferred[MqttSpec] = Field(
        default_factory=MqttSpec, description="Topics, payloads and messages."
    )
    expect: dict[Name, ExpectationSpec] = Field(
        {}, max_length=1_000, description="What must happen, by name. A miss fails the run."
    )


class NodesLayer(Layer[NodesSections, "NodeNetwork"]):
    """The device logic of a scenario. It runs if it has work, or may get some from outside."""

    sections = NodesSections
    forms = NodesForms
    tables = (SIGNALS, INCIDENTS)
    results = NodesResults

    @classmethod
    def catalogues(cls, plugins: list[ModuleType]) -> dict[str, ModelCatalogue]:
        from dwellsim.nodes.catalogue import ModelCatalogue

        return {"models": ModelCatalogue(plugins)}

    def declare(self, context: CheckContext) -> None:
        spec, declared = self.spec, context.declared
        declared.mqtt_topics = spec.mqtt.topics(context.name)
        names = (name for group, node in spec.nodes.items() for name in node.names(group))
        declared.nodes += [name for name in names if name not in spec.mqtt.outside]
        declared.mention(spec.model_dump(include={"nodes", "expect"}, exclude_unset=True).values())

    def check(self, context: CheckContext) -> None:
        spec, problems, calendar = self.spec, context.problems, context.calendar
        sensors, mqtt_topics = context.declared.sensors, context.declared.mqtt_topics
        actuators = list_actuators(context.spec.actuators, context.site.plan, calendar, problems)
        nodes: dict[str, Blueprint] = {}
        if spec.nodes:
            from dwellsim.nodes.blueprints import NodeContext, check_nodes

            known = NodeContext(sensors, actuators, mqtt_topics, calendar, context.files.read)
            nodes = check_nodes(spec.nodes, known, problems)
        for number, node in enumerate(spec.mqtt.outside):
            if node not in nodes:
                problems.unknown(("mqtt", "outside", number), "node", node, nodes)
        for number, sent in enumerate(spec.mqtt.send):
            if context.time(sent.at) < 0:
                problems.add(("mqtt", "send", number), f"{sent.at} is before the run starts.")
        expectations: list[Expectation] = []
        if spec.expect:
            from dwellsim.nodes.expectations import check_expectations

            expectations = check_expectations(spec.expect, sensors, actuators, nodes, problems)
        for expectation in expectations:
            for node in {node for node, _ in expectation.ports} & set(spec.mqtt.outside):
                problems.add(
                    ("expect", expectation.name),
                    f"the ports of {node} cannot be seen, since it is outside. Test an actuator.",
                )
        fixtures = context.site.plan.fixtures.numbers.items()
        openings = {name: n for (family, name), n in fixtures if family in ("door", "window")}
        active = {name: each.commands for name, each in sensors.items() if each.commands}
        commands = CommandTopics(spec.mqtt, mqtt_topics, actuators, active, openings)
        check_dialect(spec.mqtt, sensors, commands, problems)
        gateway = self._check_gateway(context, actuators) if spec.mqtt.zigbee2mqtt else None
        self.nodes = CheckedNodes(
            spec.mqtt,
            mqtt_topics,
            nodes,
            actuators,
            sensors,
            expectations,
            openings,
            commands,
            gateway,
        )
        self.other_filters = context.declared.mqtt_filters
        declare_events(spec.nodes, self.nodes, context)
        self._context = context if spec.mqtt.home == 0 else None

    def for_home(self, home: int) -> tuple[NodesLayer, CheckContext] | None:
        """This layer checked again with another `mqtt.home`, which takes far less than a load.

        It is None unless `mqtt.home` was given as 0, and no other layer has topics of its own.
        """
        if self._context is None or self.other_filters:
            return None
        context = copy(self._context)
        mqtt = self.spec.mqtt.model_copy(update={"home": home})
        layer = NodesLayer(spec := self.spec.model_copy(update={"mqtt": mqtt}))
        context.spec = cast(CommonSections, spec)
        context.declared = declared = copy(context.declared)
        declared.mqtt_topics, declared.timed_events = mqtt.topics(context.name), []
        layer.check(context)
        declared.timed_events = self._context.declared.timed_events
        return layer, context

    def _check_gateway(
        self, context: CheckContext, actuators: Mapping[str, Actuator]
    ) -> ZigbeeGateway:
        from dwellsim.nodes.zigbee.devices import find_faults
        from dwellsim.nodes.zigbee.gateway import ZigbeeGateway

        spec, sensors = self.spec.mqtt, context.describe_sensors()
        gateway = ZigbeeGateway(spec, context.name, sensors, actuators, context.site.installations)
        for path, message in find_faults(gateway.devices, spec.friendly_names):
            context.problems.add(path, message)
        return gateway

    def find_impossible(self, context: CheckContext) -> Iterable[Finding]:
        if self.spec.nodes or self.spec.expect:
            from dwellsim.nodes.possible_values import impossible_tests

            yield from impossible_tests(self.spec.nodes, self.nodes, context)
        yield from find_ignored_commands(self.nodes, self.other_filters)

    def contents(self) -> dict[str, list[str]]:
        actuators = self.nodes.actuators  # those that the scenario declares come first
        return {
            "actuators": sorted(actuators, key=lambda name: actuators[name].switched),
            "nodes": list(self.nodes.nodes),
            "expects": list(self.spec.expect),
        }

    def build(self, builder: WorldBuilder) -> NodeNetwork | None:
        if self.nodes.idle() and not builder.options.is_open:
            return None
        from dwellsim.nodes.network import NodeNetwork

        radios = {radio.node: radio.name for radio in builder.declared.radios if radio.node}
        network = NodeNetwork("nodes", self.nodes, radios, builder.seed, builder.site.calendar)
        builder.add(network)
        heard = self.nodes.heard()
        builder.receive_readings(network.readings, heard)
        builder.receive_readings(network.delivered, heard, topics.DELIVERED)
        builder.receive(topics.SWITCHES, network.switches)
        builder.receive(topics.ARRIVALS, network.arrivals)
        builder.receive(topics.MQTT_INBOUND, network.inbound)
        builder.send(topics.MQTT_PUBLISHED, network.published)
        builder.send(topics.FIXTURE_REQUESTS, network.requests)
        builder.send(topics.ACTUATOR_LEVELS, network.levels)
        builder.send(topics.LIGHT_LEVELS, network.dimmings)
        if network.gateway:
            builder.receive(topics.LINK_STATES, network.links)
            builder.later(partial(_assume_first_air, builder, network.gateway))
        builder.send(topics.ACTUATOR_STATES, network.states)
        builder.send(topics.COMMANDS, network.commands)
        builder.send(topics.PACKETS, network.radio_packets)
        builder.send(topics.INTERVALS, network.marks)
        return network

    def describe(self) -> dict[str, Any]:
        actuators = self.nodes.actuators
        return {
            "actuators": {name: {"type": a.type, "room": a.room} for name, a in actuators.items()},
            "mqtt": self.spec.mqtt.model_dump(mode="json", exclude={"send", "outside", "delay"}),
            "subscribes": sorted({*self.nodes.subscribes(), *self.other_filters}),
        }

    def going_on(self, models: NodeNetwork, now: int) -> Iterable[Rows]:
        for model in (models.checker, models.outside_nodes):
            if model and (incidents := model.going_on(now)):
                yield interval_rows("incidents", incidents)

    def finish(self, models: NodeNetwork, end: int) -> None:
        for model in (models.checker, models.outside_nodes):
            if model:
                model.finish(end)

    def carry_over(self, models: NodeNetwork, handover: Handover) -> None:
        from dwellsim.nodes.carry_over import carry_over_nodes

        carry_over_nodes(models, handover.old(self).nodes, self.nodes, handover)

    def summary(self, models: NodeNetwork) -> NodesSummary:
        return models.summary()


def _assume_first_air(builder: WorldBuilder, gateway: ZigbeeGateway) -> None:
    """The sensors' model of the air is theirs alone, so this asks another for its first step."""
    if gateway.air_sensors and builder.air:
        nobody = TileEntries._make(np.empty((len(TileEntries._fields), 0), np.int64))
        air = builder.air().advance(nobody, Switches.taken_from([], 1), 1)
        gateway.assume_air(air, list(builder.site.plan.layout.rooms))
