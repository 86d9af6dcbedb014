"""Wires a scenario's nodes, broker, actuators and expectations together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, NotRequired

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import offset_of
from dwellsim.devices.broker import Broker
from dwellsim.devices.replay import Replay
from dwellsim.devs import Coupled, Port
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.actuator_controller import ActuatorController
from dwellsim.nodes.adc_phases import with_own_phase
from dwellsim.nodes.blueprints import Blueprint
from dwellsim.nodes.checked import OUTSIDE, CheckedNodes
from dwellsim.nodes.expectation_checker import ExpectationChecker, ExpectationSummary
from dwellsim.nodes.host import NodeHost
from dwellsim.nodes.outside import OutsideNodes, OutsideNodeSummary
from dwellsim.nodes.radio_uplink import RadioUplink
from dwellsim.nodes.rule_nodes import RuleNodes
from dwellsim.nodes.rule_wiring import plain_rule_nodes
from dwellsim.nodes.zigbee.gateway import ZigbeeGateway
from dwellsim.nodes.zigbee.gateway_model import GatewayModel
from dwellsim.world.ignored_commands import IgnoredSummary
from dwellsim.world.mqtt_topics import MqttTopics
from dwellsim.world.signal_log import SignalLogger
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class NodesSummary(IgnoredSummary):
    """The nodes' part of a run's summary. `ignored` counts the messages that were not obeyed."""

    nodes: list[str]
    ignored: int
    expectations: dict[str, ExpectationSummary]
    outside: NotRequired[dict[str, OutsideNodeSummary]]


class NodeNetwork(Coupled):
    """The coupled model of all nodes, their broker, the actuators and the expectations.

    `inbound` takes a Publish from outside, and `published` carries (client, Publish) for every
    message. Expectations see all `readings`, and nodes only those that are `delivered`. `radios`
    names the radio of each node that has one.
    """

    def __init__(
        self,
        name: str,
        checked: CheckedNodes,
        radios: Mapping[str, str],
        seed: int,
        calendar: Calendar,
    ) -> None:
        super().__init__(name)
        self.readings, self.switches = self.input_port("readings"), self.input_port("switches")
        self.inbound, self.published = self.input_port("inbound"), self.output_port("published")
        self.requests, self.levels = self.output_port("requests"), self.output_port("levels")
        self.commands, self.states = self.output_port("commands"), self.output_port("states")
        self.marks, self.delivered = self.output_port("marks"), self.input_port("delivered")
        self.dimmings, self.links = self.output_port("dimmings"), self.input_port("links")
        self.radio_packets, self.arrivals = (
            self.output_port("radio_packets"),
            self.input_port("arrivals"),
        )
        sensors, expectations = checked.sensors, checked.expectations

        self.broker = self.add(Broker("broker", checked.mqtt.delay, seed))
        self.connect(self.broker.published, self.published)
        self._attach(OUTSIDE, self.inbound, None)
        self.connect(self.inbound, self.add(_SignalRecorder(OUTSIDE)).packets)
        controller = ActuatorController("actuators", checked.commands)
        self.actuator_controller = self.add(controller)
        filters = f"{checked.topics.own('openings')}/+/set", *checked.commands.further_filters
        self._attach("actuators", controller.to_broker, controller.from_broker, *filters)
        self.gateway = checked.gateway and self._add_gateway(deepcopy(checked.gateway))
        self.connect(self.switches, controller.switches)
        for port in ("requests", "levels", "dimmings", "commands", "states"):
            self.connect(getattr(controller, port), getattr(self, port))
        timetable = [
            (
                offset_of(m.at, calendar),
                Publish(checked.topics.given(m.topic), m.payload, m.retain),
            )
            for m in checked.mqtt.send
        ]
        timetable.sort(key=lambda row: row[0])
        self._attach("timetable", self.add(Replay("timetable", timetable)).value, None)

        self.checker = None
        if expectations:
            pulsing = {name for name, each in sensors.items() if each.pulses}
            self.checker = self.add(ExpectationChecker("expectations", expectations, pulsing))
            self.connect(self.readings, self.checker.readings)
            self.connect(controller.states, self.checker.signals)
            self.connect(controller.setting_changes, self.checker.signals)
        self.hosts, uplink = [], self.add(RadioUplink("radio uplink", radios))
        self.connect(uplink.radio_packets, self.radio_packets)
        self.connect(self.arrivals, uplink.arrivals)
        simulated, watched = checked.simulated(), defaultdict(set)
        self.node_names = list(simulated)
        for owner, end in (port for each in expectations for port in each.ports):
            watched[owner].add(end)
        simulated = {name: with_own_phase(each, radios, seed) for name, each in simulated.items()}
        plain = plain_rule_nodes(simulated, {*radios, *watched})
        if plain:
            self._add_rule_nodes(plain.values(), checked)
        hosted = {name: each for name, each in simulated.items() if name not in plain}
        router = self._add_router(hosted.values())
        for node, blueprint in hosted.items():
            host = self.add(NodeHost(blueprint, sensors, sorted(watched[node]), seed, calendar))
            self.hosts.append(host)
            sends, receives = host.to_broker, host.from_broker
            if node in radios:
                self.connect(sends, uplink.ends[node, True][0])
                self.connect(uplink.ends[node, False][1], receives)
                sends, receives = uplink.ends[node, True][1], uplink.ends[node, False][0]
            self._attach(f"node {node}", sends, receives)
            self.connect(host.orders, controller.orders)
            self.connect(host.marks, self.marks)
            for sensor, *_ in blueprint.senses:
                self.connect(router.outlets[sensor], host.readings)
            if self.checker:
                self.connect(host.signals, self.checker.signals)
        real = {n: each for n, each in checked.nodes.items() if n in checked.mqtt.outside}
        self.outside_nodes = self._add_outside_nodes(real, checked.topics) if real else None

    def summary(self) -> NodesSummary:
        summary = NodesSummary(
            nodes=list(self.node_names),
            ignored=self.actuator_controller.ignored.count
            + sum(host.ignored for host in self.hosts),
            expectations=self.checker.summaries() if self.checker else {},
        )
        summary.update(self.actuator_controller.ignored.summary())  # type: ignore[typeddict-item]
        if self.outside_nodes:
            summary["outside"] = self.outside_nodes.summary()
        return summary

    def _add_rule_nodes(self, nodes: Iterable[Blueprint], checked: CheckedNodes) -> None:
        # Zigbee2MQTT answers each order, and each that comes before the installation is counted.
        settled = [name for name, each in checked.actuators.items() if not each.installed]
        once = () if checked.gateway else settled
        model = self.add(RuleNodes("rule nodes", nodes, checked.sensors, once))
        self.connect(self.delivered, model.readings)
        self.connect(model.orders, self.actuator_controller.orders)
        for node, port in model.to_broker.items():
            self._attach(f"node {node}", port, None)

    def _add_router(self, nodes: Iterable[Blueprint]) -> "_ReadingRouter":
        sensors = dict.fromkeys(sensor for node in nodes for sensor, *_ in node.senses)
        router = self.add(_ReadingRouter("reading router", sensors))
        if sensors:
            self.connect(self.delivered, router.readings)
        return router

    def _add_gateway(self, gateway: ZigbeeGateway) -> ZigbeeGateway:
        model, controller = self.add(GatewayModel("zigbee2mqtt", gateway)), self.actuator_controller
        self._attach(model.name, model.to_broker, model.from_broker, *gateway.filters())
        self.connect(self.delivered, model.readings)
        self.connect(self.links, model.links)
        self.connect(controller.reports, model.reports)
        self.connect(controller.refusals, model.refusals)
        self.connect(model.decoded, controller.decoded)
        self.connect(model.published, self.published)
        return gateway

    def _add_outside_nodes(
        self, nodes: Mapping[str, Blueprint], topics: MqttTopics
    ) -> OutsideNodes:
        model = self.add(OutsideNodes("outside nodes", nodes, topics))
        self._attach(model.name, model.to_broker, model.from_broker)
        self.connect(self.inbound, model.inbound)
        self.connect(model.orders, self.actuator_controller.orders)
        self.connect(model.marks, self.marks)
        return model

    def _attach(self, client: str, sends: Port, receives: Port | None, *filters: str) -> None:
        inlet, outlet = self.broker.attach(client, filters)
        self.connect(sends, inlet)
        if receives:
            self.connect(outlet, receives)


class _ReadingRouter(RespondingModel):
    """Sends each reading on by its sensor's own port, so that it wakes no other node."""

    def __init__(self, name: str, sensors: Iterable[str]) -> None:
        super().__init__(name)
        self.readings = self.input_port("readings")
        self.outlets = {sensor: self.output_port(sensor) for sensor in sensors}

    def external(self, elapsed: int, bag: "Bag") -> None:
        outlets = self.outlets
        self.outbox += [(outlets[r.sensor], r) for r in bag[self.readings] if r.sensor in outlets]


class _SignalRecorder(SignalLogger):
    """Writes down each message from outside, so that the run can be repeated.

    Its `port` is the topic, and its `value` is 1 if it was retained.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.packets = self.input_port("packets")

    def external(self, elapsed: int, bag: "Bag") -> None:
        for packet in bag[self.packets]:
            retained = int(packet.retain)
            self.rows.add((self.now, self.name, packet.topic, retained, packet.payload, None))
