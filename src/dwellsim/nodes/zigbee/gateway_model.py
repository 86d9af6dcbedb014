"""Runs a Zigbee2MQTT bridge as a part of the simulation, so that its timers keep simulated time."""

from typing import TYPE_CHECKING

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devices.device import Device
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.zigbee.gateway import ZigbeeGateway

if TYPE_CHECKING:
    from collections.abc import Iterable

    from dwellsim.devs.models import Bag


class GatewayModel(Device):
    """The model of the bridge. `published` carries (its name, Publish) for each of its messages.

    `decoded` carries what the messages from the broker ask of the actuators' controller.
    """

    def __init__(self, name: str, gateway: ZigbeeGateway) -> None:
        super().__init__(name)
        self.readings, self.links = self.input_port("readings"), self.input_port("links")
        self.reports, self.refusals = self.input_port("reports"), self.input_port("refusals")
        self.from_broker, self.to_broker = self.input_port("packets"), self.output_port("packets")
        self.published, self.decoded = self.output_port("published"), self.output_port("decoded")
        self.gateway, self.alarm = gateway, gateway.next_time

    def receive(self, bag: "Bag") -> None:
        gateway = self.gateway
        for link in bag.get(self.links, ()):
            gateway.take_link(link)
        for reading in bag.get(self.readings, ()):
            if reading.sensor in gateway.of_sensor:  # a fleet's sensors are no devices
                self._pass_on(gateway.take_reading(self.now, reading))
        for report in bag.get(self.reports, ()):
            self._pass_on(gateway.take_report(report))
        for packet in bag.get(self.from_broker, ()):
            self._pass_on(gateway.take_message(self.now, packet))
        self._pass_on(map(gateway.log, bag.get(self.refusals, ())))

    def wake(self) -> None:
        self._pass_on(self.gateway.due(self.now))

    def _pass_on(self, messages: "Iterable[object]") -> None:
        for message in messages:
            if isinstance(message, Publish):
                self.send(self.published, (self.name, message))
            else:
                self.send(self.decoded, message)
        self.alarm = self.gateway.next_time if self.gateway.next_time < FOREVER else None
