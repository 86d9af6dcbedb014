"""Checks each node's wiring, and writes it down as plain data that a board can read too."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from dwellsim.core import limits
from dwellsim.core.conditions import find_property, parse_value, split_name
from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import offset_of
from dwellsim.core.values import as_number
from dwellsim.devices.device import Device
from dwellsim.devices.node import CLIENT, SIMULATED_BOARD
from dwellsim.devices.simulated_board import SimulatedBoard
from dwellsim.devs import Atomic, Stream
from dwellsim.devs.models import ports_of
from dwellsim.messages.home import SensorInfo
from dwellsim.messages.sharing import shared
from dwellsim.nodes import kinds
from dwellsim.nodes.catalogue import SUPPLIED
from dwellsim.nodes.spec import NodeFault, NodeSpec
from dwellsim.nodes.zones import AgreementZones, input_models
from dwellsim.world.mqtt_topics import MqttTopics
from dwellsim.world.recordings import Series

#: A model's name, and one of its ports'.
PortAddress = tuple[str, str]


class NodeContext(NamedTuple):
    """What a node can refer to in the rest of its scenario."""

    sensors: Mapping[str, SensorInfo]
    actuators: Collection[str]
    topics: MqttTopics
    calendar: Calendar
    #: Reads a column of a file beside the scenario; None if that is at fault, and reported.
    read: Callable[[str, str | None, KeyPath], Series | None]


@shared
class Blueprint(NamedTuple):
    """A checked node, from which it can be built. It is read-only, so copies share it."""

    #: As `devices.node.Node` takes it.
    data: dict[str, Any]
    kinds: dict[str, type[Atomic]]
    #: (sensor, property, port)
    senses: list[tuple[str, str, PortAddress]]
    #: (port, actuator, whether it stops when the node does)
    works: list[tuple[PortAddress, str, bool]]
    pins: dict[str, list[int]]
    outputs: list[PortAddress]
    #: The other nodes that it agrees with.
    peers: set[str]
    faults: list[NodeFault]
    installed: int

    def stopped_actuators(self) -> list[str]:
        """The actuators that go to 0 when the node stops."""
        return list(dict.fromkeys(actuator for _, actuator, stops in self.works if stops))


def check_nodes(
    nodes: Mapping[str, NodeSpec], context: NodeContext, problems: Problems
) -> dict[str, Blueprint]:
    """The blueprint of each node, by its name."""
    if sum(len(node.names(group)) for group, node in nodes.items()) > limits.NODES:
        problems.add(("nodes",), f"there are more than the limit of {limits.NODES:,} nodes.")
        return {}
    zones, blueprints = AgreementZones(nodes, problems), {}
    for group, node in nodes.items():
        for number, fault in enumerate(node.faults):
            if complaint := fault.too_early(context.calendar):
                problems.add(("nodes", group, "faults", number), complaint)
        for name in node.names(group):
            if name in blueprints:
                problems.add(("nodes", group), f"two nodes are named {quoted(name)}. Rename one.")
            blueprints[name] = _BlueprintBuilder(
                group, name, node, zones, context, problems
            ).build()
    return blueprints


@lru_cache(maxsize=100)
def _supplied_to(model: type) -> tuple[str, ...]:
    """The arguments that a node gives a model of this class."""
    return tuple(key for key in SUPPLIED if key in inspect.signature(model).parameters)


class _BlueprintBuilder:
    """Checks one node's models and wires, and fills in its blueprint."""

    def __init__(
        self,
        group: str,
        name: str,
        node: NodeSpec,
        zones: AgreementZones,
        context: NodeContext,
        problems: Problems,
    ) -> None:
        self.group, self.name, self.node = group, name, node
        self.zones, self.context, self.problems = zones, context, problems
        lists = ("models", "wires", "subscribes", "publishes")
        self.data: dict[str, Any] = {"name": name, "parts": {}, "logged": [(CLIENT, "ignored")]}
        self.data |= {key: [] for key in lists}
        installed = offset_of(node.installed or 0, context.calendar)
        self.blueprint = Blueprint(self.data, {}, [], [], {}, [], set(), node.faults, installed)
        #: The names of each valid model's inputs and outputs.
        self.ports: dict[str, tuple[list[str], list[str]]] = {}

    def build(self) -> Blueprint:
        for name, spec in self.node.models.items():
            path = ("nodes", self.group, "models", name)
            if name in (CLIENT, SIMULATED_BOARD):
                self.problems.add(path, f"every node has a model named {name}. Rename this one.")
            elif (settings := self._settings(name, spec, path)) is not None:
                self._add(name, spec, settings, path)
        for name in self.ports:
            path = ("nodes", self.group, "models", name)
            self._wire_inputs(name, self.node.models[name], path)
            self._wire_outputs(name, self.node.models[name], path)
        return self.blueprint

    def _settings(self, name: str, spec: kinds.ModelSpec, path: KeyPath) -> dict[str, Any] | None:
        zone, topics, sources = self.node.zone, self.context.topics, _labels(spec)
        if isinstance(spec, kinds.WrapperSpec | kinds.BaseSpec):
            kind = kinds.AdcSpec if isinstance(spec, kinds.WrapperSpec) else kinds.WrapperSpec
            if not input_models(spec, self.node, kind):
                names = [n for n, each in self.node.models.items() if isinstance(each, kind)]
                listed = f", such as input: [{', '.join(names)}]" if names else ""
                message = f"its input must be models of type {kind.type_name()} in this node"
                self.problems.add((*path, "input"), f"{message}{listed}.")
                return None
        if isinstance(spec, kinds.WrapperSpec):
            return spec.settings() | {"sources": sources}
        if isinstance(spec, kinds.RuleSpec):
            self._check_rule(spec, sources, path)
            pulses = [source for source in sources if self._pulses(source)]
            return spec.settings() | {"sources": sources, "pulses": pulses}
        if isinstance(spec, kinds.ReplaySpec):
            return self._replay_settings(spec, path)
        if isinstance(spec, kinds.ListenerSpec):
            if not (zone := spec.zone or zone):
                self.problems.add(path, "give it, or its node, the zone to listen to.")
                return None
            results = topics.own("zones", zone, spec.quantity)
            self.data["subscribes"].append((results, "object", [], (name, "results")))
            return self.zones.listener_settings(path, zone, spec.quantity)
        if not isinstance(spec, kinds.BaseSpec):
            return spec.settings()
        if (self.group, name) not in self.zones.terms:
            return None
        settings = self.zones.base_settings(self.group, name, self.name, zone)
        if zone is not None:
            results = topics.own("zones", zone, settings["quantity"])
            self.data["publishes"].append(((name, "result"), results, False))
            if len(settings["members"]) > 1:
                rounds = topics.own("zones", zone)
                self.data["publishes"].append(((name, "to_peers"), rounds, False))
                self.data["subscribes"].append((rounds, "object", [], (name, "peers")))
                self.blueprint.peers.update(set(settings["members"]) - {self.name})
        return settings

    def _replay_settings(self, spec: kinds.ReplaySpec, path: KeyPath) -> dict[str, Any] | None:
        given = sorted(((t, parse_value(v)) for t, v in spec.values), key=lambda row: row[0])
        rows = self.context.read(spec.file, spec.column, (*path, "file")) if spec.file else given
        if rows and spec.repeat and spec.repeat <= rows[-1][0]:
            self.problems.add((*path, "repeat"), "repeat must be later than the last row's time.")
        return {"rows": rows, "repeat": spec.repeat} if rows else None

    def _add(
        self, name: str, spec: kinds.ModelSpec, settings: dict[str, Any], path: KeyPath
    ) -> None:
        model_class: type = spec.model
        supplied_keys = list(_supplied_to(model_class))
        if isinstance(spec, kinds.AdcSpec):
            supplied_keys = ["board"] if spec.driver else ["stream"]
            self.data["parts"] |= {name: spec.driver} if spec.driver else {}
        supplied = {
            "board": SimulatedBoard(SIMULATED_BOARD, self.data["parts"]),
            "stream": Stream(0, "", ""),
        }
        try:
            model = spec.model(name, **settings, **{key: supplied[key] for key in supplied_keys})
            ports = ports_of(model)
            if _ignores_input(type(model)) and any(port.is_input for port in ports):
                raise TypeError("it has an input, so it needs a method receive(self, bag)")
        except Exception as error:
            message = f"{spec.model.__name__} cannot be made: {type(error).__name__}: {error}"
            if "_own_ports" in message:
                message = f"{spec.model.__name__}.__init__ must first call super().__init__(name)."
            self.problems.add(path, message)
            return
        self.ports[name] = (
            [port.name for port in ports if port.is_input],
            [port.name for port in ports if not port.is_input],
        )
        self.data["models"].append((name, spec.type, settings, supplied_keys))
        self.blueprint.kinds[spec.type] = spec.model
        if isinstance(spec, kinds.PinnedModelSpec) and "board" in supplied_keys:
            taken = [pin for pins in self.blueprint.pins.values() for pin in pins]
            if len({*taken, *spec.pin}) < len(set(taken)) + len(spec.pin):
                self.problems.add((*path, "pin"), "this node uses that pin twice.")
            self.blueprint.pins[name] = spec.pin

    def _wire_inputs(self, name: str, spec: kinds.ModelSpec, path: KeyPath) -> None:
        inputs = self.ports[name][0]
        port_per_source = isinstance(spec, kinds.WrapperSpec | kinds.RuleSpec)
        wired_by_zone = isinstance(spec, kinds.ListenerSpec)
        if spec.input and (not inputs or wired_by_zone):
            self.problems.add((*path, "input"), f"a {spec.type} takes no input.")
            return
        needs_input = type(spec) in kinds.KINDS and not isinstance(spec, kinds.AdcSpec)
        if needs_input and (inputs or port_per_source) and not wired_by_zone and not spec.input:
            self.problems.add(path, "give it an input: a model, a sensor or {topic: FILTER}.")
        for source in dict.fromkeys(spec.input):
            target = name, _label(source) if port_per_source else inputs[0]
            self._feed(
                source,
                (SIMULATED_BOARD, name) if name in self.data["parts"] else target,
                spec,
                path,
            )
        others = [] if port_per_source or isinstance(spec, kinds.BaseSpec) else inputs[1:]
        for port, sources in spec.inputs.items():
            if port not in others:
                self.problems.unknown((*path, "inputs", port), "further input", port, others)
            for source in sources if port in others else ():
                self._feed(source, (name, port), spec, path)

    def _feed(
        self,
        source: str | kinds.FromTopic,
        target: PortAddress,
        spec: kinds.ModelSpec,
        path: KeyPath,
    ) -> None:
        if isinstance(source, kinds.FromTopic):
            topic = self.context.topics.given(source.topic)
            own = tuple(f"{self.context.topics.own(part)}/" for part in ("sensors", "actuators"))
            if topic.startswith(own) and not topic.endswith("/set"):
                message = (
                    "readings and states go only to a real broker. Name a sensor as its input."
                )
                self.problems.add(path, message)
            self.data["subscribes"].append((topic, spec.takes, [], target))
            return
        sensors, models = self.context.sensors, self.node.models
        # An ADC may be named after the sensor that it reads.
        local_models = {name for name in models if not (name in sensors and name in target)}
        owner, part = split_name(source, {*local_models, *sensors})
        if owner in local_models and owner in self.ports:
            outputs = self.ports[owner][1]
            if part not in outputs and (part is not None or not outputs):
                self.problems.unknown(path, f"output of {quoted(owner)}", part or "output", outputs)
            else:
                self.data["wires"].append(((owner, part or outputs[0]), target))
        elif owner in sensors and owner not in local_models:
            with self.problems.at(path):
                if found := find_property(source, sensors):
                    self.blueprint.senses.append((*found, target))
        elif owner not in local_models:
            self.problems.unknown(
                path, "model in this node or sensor", owner, [*sorted(local_models), *sensors]
            )

    def _wire_outputs(self, name: str, spec: kinds.ModelSpec, path: KeyPath) -> None:
        shown = [(name, port) for port in self.ports[name][1] if port not in spec.unlogged]
        self.blueprint.outputs.extend(shown)
        self.data["logged"] += shown if spec.log else []
        if (spec.publish or spec.works) and not shown:
            self.problems.add(path, f"a {spec.type} has no output to publish or to work with.")
            return
        if spec.publish:
            topic = self.context.topics.given(spec.publish)
            self.data["publishes"].append((shown[0], topic, spec.retain))
        for actuator in spec.works:
            if actuator not in self.context.actuators:
                self.problems.unknown(
                    (*path, "works"), "actuator", actuator, self.context.actuators
                )
            stops = isinstance(spec, kinds.MotorSpec | kinds.RelaySpec)
            self.blueprint.works.append((shown[0], actuator, stops))

    def _check_rule(self, rule: kinds.RuleSpec, sources: list[str], path: KeyPath) -> None:
        for key in ("then", "otherwise") if rule.works else ():
            if as_number(parse_value(getattr(rule, key))) is None:
                said = quoted(getattr(rule, key))
                self.problems.add(
                    (*path, key), f"an actuator takes ON, OFF or a number, not {said}."
                )
        for source in () if rule.comparisons() else sources:
            sensor = None if source in self.node.models else self.context.sensors.get(source)
            if sensor and not (sensor.states or sensor.pulses or sensor.commands):
                self.problems.add(path, f"{quoted(source)} gives numbers. Add above, below or is.")

    def _pulses(self, source: str) -> bool:
        owner, _ = split_name(source, {*self.node.models, *self.context.sensors})
        return owner in self.context.sensors and self.context.sensors[owner].pulses


def _ignores_input(model: type[Any]) -> bool:
    return model.external is Device.external and model.receive is Device.receive


def _label(source: str | kinds.FromTopic) -> str:
    return source if isinstance(source, str) else f"topic {source.topic}"


def _labels(spec: kinds.ModelSpec) -> list[str]:
    return list(dict.fromkeys(map(_label, spec.input)))
