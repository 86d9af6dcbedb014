"""Polls a sensor."""

from dwellsim.core.units import MILLISECOND, SECOND
from dwellsim.core.values import as_number
from dwellsim.devices.device import Device, next_tick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dwellsim.devs import Stream
    from dwellsim.devs.models import Bag

#: The time from a poll to its sample, if there is no driver.
CONVERSION = MILLISECOND


class Adc(Device):
    """A sampler. In each period it outputs a value from its driver, or else its latest input."""

    def __init__(
        self,
        name: str,
        period: int = SECOND,
        phase: int = 0,
        driver: "str | None" = None,
        value: "float | None" = None,
        noise: float = 0,
        board: "Any" = None,
        stream: "Stream | None" = None,
        warm_up: "int | None" = None,
    ) -> None:
        super().__init__(name)
        self.input, self.sample = self.input_port("input"), self.output_port("sample")
        self.period, self.phase, self.held = period, phase, value
        self.noise, self.stream = noise, stream
        self.driver: Any = None
        if driver:
            from dwellsim.devices.drivers import DRIVERS

            self.driver = DRIVERS[driver](board, name)
        if warm_up is None:
            warm_up = self.driver.warm_up if self.driver else 0
        #: What is left to wait. It counts from the first wake, which is when the node starts.
        self.warm_up: int = warm_up
        self.converting = False
        self.alarm = 0

    def receive(self, bag: "Bag") -> None:
        self.held = as_number(bag[self.input][-1])

    def wake(self) -> None:
        if self.converting:
            self.converting = False
            self._convert()
        self.alarm = next_tick(self.now + self.warm_up, self.period, self.phase)
        self.warm_up = 0
        if self.alarm == self.now:
            self.converting = True
            self.alarm += self.driver.delay if self.driver else CONVERSION
            if self.driver:
                self.driver.start()

    def _convert(self) -> None:
        value = self.driver.read() if self.driver else self.held
        if value is None:
            return
        if self.noise and self.stream:
            self.stream.counter = self.now // self.period * 2  # so that a restart changes no draw
            value = self.stream.normal(value, self.noise)
        self.send(self.sample, value)
