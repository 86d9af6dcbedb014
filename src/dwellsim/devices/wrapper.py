"""Turns samples into intervals."""

from dwellsim.devices.device import Device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Wrapper(Device):
    """A wrapper that turns each sample into (source, low, high). Each source has a port."""

    def __init__(self, name: str, sources: "list[str]", tolerance: float) -> None:
        super().__init__(name)
        self.inputs = [self.input_port(source) for source in sources]
        self.interval = self.output_port("interval")
        self.tolerance = tolerance

    def receive(self, bag: "Bag") -> None:
        for port in self.inputs:
            for value in bag.get(port, ()):
                self.send(
                    self.interval, (port.name, value - self.tolerance, value + self.tolerance)
                )
