"""The one model through which input from outside enters a simulation."""

from heapq import heappop, heappush

from dwellsim.devs.models import Atomic
from dwellsim.devs.ports import Port, couple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dwellsim.devs.models import Outputs


class InputQueue(Atomic):
    """The model that sends each outside input at its time.

    It is the first model to join, so its values come first in a bag.
    """

    def __init__(self) -> None:
        super().__init__("outside")
        self.outlets: dict[Port, Port] = {}
        self.times: list[int] = []
        self.inputs: dict[int, list[tuple[Port, Any]]] = {}

    def expect(self, time: int, port: Port, value: object) -> None:
        if port not in self.outlets:
            self.outlets[port] = self.output_port(port.name)
            couple(self.outlets[port], port)
        if time not in self.inputs:
            self.inputs[time] = []
            heappush(self.times, time)
        self.inputs[time].append((self.outlets[port], value))

    def time_advance(self) -> "int | None":
        return self.times[0] - self.now if self.times else None

    def output(self) -> "Outputs":
        return self.inputs[self.times[0]]

    def internal(self) -> None:
        del self.inputs[heappop(self.times)]
