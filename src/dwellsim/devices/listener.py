"""Hears what a zone has agreed on, without trusting any one of its nodes."""

from dwellsim.devices.device import Device
from dwellsim.devices.fusion import median
from dwellsim.devices.values import is_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Listener(Device):
    """Outputs the median of the members' results once a poll, if more than `faulty` give one."""

    def __init__(self, name: str, members: "list[str]", faulty: int, timeout: int) -> None:
        super().__init__(name)
        self.results, self.value = self.input_port("results"), self.output_port("value")
        self.members, self.faulty, self.timeout = members, faulty, timeout
        self.heard: dict[str, float] = {}

    def receive(self, bag: "Bag") -> None:
        for result in bag[self.results]:
            if result.get("node") in self.members and is_number(result.get("value")):
                self.heard[result["node"]] = result["value"]
                self.alarm = self.alarm or self.now + self.timeout
        if len(self.heard) == len(self.members):
            self.wake()

    def wake(self) -> None:
        fused = median([(value, value) for value in self.heard.values()], self.faulty)
        if fused and len(self.heard) > self.faulty:
            self.send(self.value, fused[0])
        self.heard, self.alarm = {}, None
