"""Takes the MQTT messages of nodes that have a radio through that radio."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from dwellsim.messages.mqtt import Publish
from dwellsim.messages.radio import Packet
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_HEADER_BYTES = 44  # of IP, TCP and MQTT


class RadioUplink(RespondingModel):
    """The model that turns nodes' MQTT messages into radio packets, and back.

    A Subscribe skips the radio, since a real client would repeat it until it arrived.
    """

    def __init__(self, name: str, radios: Mapping[str, str]) -> None:
        super().__init__(name)
        self.radio_packets, self.arrivals = (
            self.output_port("radio_packets"),
            self.input_port("arrivals"),
        )
        #: For each node and whether it is upward: where its messages come in, and go on.
        self.ends = {
            (node, up): (self.input_port(f"{node} {up}"), self.output_port(f"{node} {up}"))
            for node in radios
            for up in (True, False)
        }
        self.routes = {self.ends[node, up][0]: (radios[node], node, up) for node, up in self.ends}

    def external(self, elapsed: int, bag: "Bag") -> None:
        for port, values in bag.items():
            for value in values:
                if port is not self.arrivals:
                    self._send(*self.routes[port], value)
                elif value.sender == self.name:
                    node, packet = value.content
                    self.outbox.append((self.ends[node, value.upward][1], packet))

    def _send(self, radio: str, node: str, upward: bool, packet: object) -> None:
        if isinstance(packet, Publish):
            size = _HEADER_BYTES + len(f"{packet.topic}{packet.payload}".encode(errors="replace"))
            radio_packet = Packet(self.name, radio, upward, size, packet.topic, (node, packet))
            self.outbox.append((self.radio_packets, radio_packet))
        else:
            self.outbox.append((self.ends[node, upward][1], packet))
