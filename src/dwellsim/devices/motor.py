"""Drivers of a DC motor and of a relay."""

from dwellsim.core.values import as_number, clamp
from dwellsim.devices.device import Device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dwellsim.devs.models import Bag

FULL_DUTY = 65535


class Motor(Device):
    """A DC motor's driver. Its PWM duty is 0 for an input of 0 or less, and 1 from `full` on."""

    def __init__(self, name: str, board: "Any", full: float = 1, frequency: int = 1_000) -> None:
        super().__init__(name)
        self.input, self.duty = self.input_port("input"), self.output_port("duty")
        self.pin, self.full = board.pwm(name, frequency), full

    def receive(self, bag: "Bag") -> None:
        speed = as_number(bag[self.input][-1])
        if speed is not None:
            steps = round(clamp(speed / self.full, 0, 1) * FULL_DUTY)
            self.pin.duty_u16(steps)
            self.send(self.duty, steps / FULL_DUTY)


class Relay(Device):
    """A relay's driver. It sets a pin high for ON or a number above 0, and otherwise low."""

    def __init__(self, name: str, board: "Any") -> None:
        super().__init__(name)
        self.input, self.state = self.input_port("input"), self.output_port("state")
        self.pin = board.digital_out(name)

    def receive(self, bag: "Bag") -> None:
        level = as_number(bag[self.input][-1])
        if level is not None:
            self.pin.value(int(level > 0))
            self.send(self.state, "ON" if level > 0 else "OFF")
