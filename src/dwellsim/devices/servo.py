"""Turns a servo smoothly, and drives an SG90."""

from dwellsim.core.units import SECOND
from dwellsim.core.values import as_number, clamp
from dwellsim.devices.device import Device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dwellsim.devs.models import Bag

MAX_ANGLE = 90  # degrees each way


class ServoControl(Device):
    """A servo's controller. It outputs each degree towards its input, at `speed` a second."""

    def __init__(self, name: str, speed: float = 20, initial: float = 0) -> None:
        super().__init__(name)
        self.input, self.angle = self.input_port("input"), self.output_port("angle")
        self.speed = speed
        self.position = self.target = self.heading = initial
        self.send(self.angle, initial)

    def receive(self, bag: "Bag") -> None:
        target = as_number(bag[self.input][-1])
        if target is not None:
            self.target = clamp(target, -MAX_ANGLE, MAX_ANGLE)
            if self.alarm is None:  # a degree that has begun is completed
                self._start_step()

    def wake(self) -> None:
        self.position = self.heading
        self.send(self.angle, self.position)
        self._start_step()

    def _start_step(self) -> None:
        self.heading = clamp(self.target, self.position - 1, self.position + 1)
        if self.heading != self.position:
            self.alarm = self.now + round(abs(self.heading - self.position) / self.speed * SECOND)


class ServoDriver(Device):
    """An SG90's driver. At 50 Hz, a pulse of 1 ms is -90° and one of 2 ms is +90°."""

    def __init__(self, name: str, board: "Any") -> None:
        super().__init__(name)
        self.input = self.input_port("input")
        self.shaft, self.pulse_us = self.output_port("shaft"), self.output_port("pulse_us")
        self.pin = board.pwm(name, 50)

    def receive(self, bag: "Bag") -> None:
        angle = as_number(bag[self.input][-1])
        if angle is not None:
            angle = clamp(angle, -MAX_ANGLE, MAX_ANGLE)
            pulse_ns = 1_500_000 + round(angle / MAX_ANGLE * 500_000)
            self.pin.duty_ns(pulse_ns)
            self.send(self.shaft, angle)
            self.send(self.pulse_us, pulse_ns / 1_000)
