"""Hears what a zone has agreed on, without trusting any one of its nodes."""

from dwellsim.core.values import is_number
from dwellsim.devices.device import Device
from dwellsim.devices.fusion import fuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Listener(Device):
    """A listener to a zone. Once a poll, it outputs the median of the members' results.

    The median is safe only with more than twice `faulty` results. With fewer, more than `faulty` of
    them must agree to within `tolerance` each way.
    """

    def __init__(
        self, name: str, members: "list[str]", faulty: int, tolerance: float, timeout: int
    ) -> None:
        super().__init__(name)
        self.results, self.value = self.input_port("results"), self.output_port("value")
        self.members, self.faulty, self.tolerance = members, faulty, tolerance
        self.timeout = timeout
        self.heard: dict[str, tuple[int, float]] = {}

    def receive(self, bag: "Bag") -> None:
        if self.alarm is None:
            recent = self.now - self.timeout
            self.heard = {node: said for node, said in self.heard.items() if said[0] >= recent}
        for result in bag[self.results]:
            if result.get("node") in self.members and is_number(result.get("value")):
                self.heard[result["node"]] = self.now, result["value"]
        if len(self.heard) == len(self.members):
            self.wake()
        elif len(self.heard) > self.faulty:  # so liars alone cannot start the wait
            self.alarm = self.alarm or self.now + self.timeout

    def wake(self) -> None:
        safe = len(self.heard) > 2 * self.faulty
        reach = 0 if safe else self.tolerance
        intervals = [(value - reach, value + reach) for _, value in self.heard.values()]
        fused = fuse("median" if safe else "marzullo", intervals, self.faulty)
        if fused:
            self.send(self.value, fused[0])
        self.heard, self.alarm = {}, None
