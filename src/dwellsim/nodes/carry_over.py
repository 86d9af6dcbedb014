"""Brings the nodes' models up to date when an edit hands a run over to a new world."""

from dwellsim.nodes.checked import CheckedNodes
from dwellsim.nodes.network import NodeNetwork
from dwellsim.world.handover import Handover
from dwellsim.world.merging import NeedsPast


def carry_over_nodes(
    network: NodeNetwork, old: CheckedNodes, new: CheckedNodes, handover: Handover
) -> None:
    for name, blueprint in old.nodes.items():
        handover.require_same(blueprint, new.nodes[name], f"the node {name}")
    handover.require_same(old.gateway, new.gateway, "the devices that Zigbee2MQTT has listed")
    controller = network.actuator_controller
    if controller.ignored.count:
        known, devices = ([*each.actuators, *each.sensors] for each in (old, new))
        handover.require_same(known, devices, "why commands have been ignored")
    if handover.is_new(network):
        for switch in handover.switches():
            if actuator := controller.by_fixture.get(switch.fixture):
                controller.state[actuator] = "ON" if switch.on else "OFF"
        handover.restart(network)
    for host in filter(handover.is_new, network.hosts):
        if host.blueprint.installed < handover.now + handover.lead or host.blueprint.faults:
            raise NeedsPast(f"the node {host.name} has something to do before the edit")
        host.due = handover.now
        for sensor, name in host.latest:
            if name in (values := handover.latest.delivered(sensor)):
                host.latest[sensor, name] = values[name]
        handover.restart(host)
