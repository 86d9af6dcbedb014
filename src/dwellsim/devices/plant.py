"""A second-order system with a dead time, to try a controller on."""

from dwellsim.core.units import SECOND
from dwellsim.core.values import as_number
from dwellsim.devices.device import Device, next_tick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Plant(Device):
    """A plant that solves a y'' + b y' + c y = x(t - delay), and outputs y in each period.

    It starts at rest. The method is semi-implicit Euler, which adds no energy to a lightly damped
    plant.
    """

    def __init__(
        self, name: str, a: float, b: float, c: float, delay: int, period: int, step: int
    ) -> None:
        super().__init__(name)
        self.input, self.response = self.input_port("input"), self.output_port("response")
        self.a, self.b, self.c, self.delay, self.period, self.step = a, b, c, delay, period, step
        self.delayed: list[tuple[int, float]] = []
        self.x = self.y = self.slope = 0.0
        self.reached: int | None = None
        self.alarm = 0

    def receive(self, bag: "Bag") -> None:
        x = as_number(bag[self.input][-1])
        if x is not None:
            self.delayed.append((self.now + self.delay, x))

    def wake(self) -> None:
        now, coming, taken = self.now, self.delayed, 0
        time = now if self.reached is None else self.reached
        while time < now:
            while taken < len(coming) and coming[taken][0] <= time:
                self.x, taken = coming[taken][1], taken + 1
            end = min(time + self.step, now, coming[taken][0] if taken < len(coming) else now)
            seconds, time = (end - time) / SECOND, end
            self.slope += seconds * (self.x - self.b * self.slope - self.c * self.y) / self.a
            self.y += seconds * self.slope
        del coming[:taken]
        self.reached, self.alarm = now, next_tick(now + 1, self.period)
        self.send(self.response, self.y)
