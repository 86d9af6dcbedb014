"""Turns a servo smoothly, and drives an SG90."""

from dwellsim.core.units import SECOND
from dwellsim.core.values import as_number, clamp
from dwellsim.devices.device import Device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dwellsim.devs.models import Bag

REACH = 90  # degrees each way


class ServoControl(Device):
    """Outputs each degree on the way to its input, at `speed` degrees a second."""

    def __init__(self, name: str, speed: float = 20, initial: float = 0) -> None:
        super().__init__(name)
        self.input, self.angle = self.input_port("input"), self.output_port("angle")
        self.speed = speed
        self.position = self.target = self.heading = initial
        self.send(self.angle, initial)

    def receive(self, bag: "Bag") -> None:
        target = as_number(bag[self.input][-1])
        if target is not None:
            self.target = clamp(target, -REACH, REACH)
            if self.alarm is None:  # a degree that has begun is completed
                self._set_off()

    def wake(self) -> None:
        self.position = self.heading
        self.send(self.angle, self.position)
        self._set_off()

    def _set_off(self) -> None:
        self.heading = clamp(self.target, self.position - 1, self.position + 1)
        if self.heading != self.position:
            self.alarm = self.now + round(abs(self.heading - self.position) / self.speed * SECOND)


class ServoDriver(Device):
    """At 50 Hz, a pulse of 1 ms is -90° and one of 2 ms is +90°."""

    def __init__(self, name: str, board: "Any") -> None:
        super().__init__(name)
        self.input = self.input_port("input")
        self.shaft, self.pulse_us = self.output_port("shaft"), self.output_port("pulse_us")
        self.pin = board.pwm(name, 50)

    def receive(self, bag: "Bag") -> None:
        angle = as_number(bag[self.input][-1])
        if angle is not None:
            angle = clamp(angle, -REACH, REACH)
            pulse_ns = 1_500_000 + round(angle / REACH * 500_000)
            self.pin.duty_ns(pulse_ns)
            self.send(self.shaft, angle)
            self.send(self.pulse_us, pulse_ns / 1_000)
