"""The pins, UARTs and Wi-Fi of an ESP32."""

import time

from dwellsim.devices.drivers import SUPPLY_MV, snap_to_rails

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

machine: "Any" = __import__("machine")
network: "Any" = __import__("network")
_JOINING_S = 20


class Esp32:
    """The hardware of an ESP32. `pins` has the GPIO numbers of each model."""

    def __init__(self, pins: "dict[str, list[int]]") -> None:
        self.pins = pins
        self.uarts = 0  # number 0 is the console

    def analog(self, model: str) -> "_Analog":
        return _Analog(machine.ADC(self._pin(model), atten=machine.ADC.ATTN_11DB))

    def digital_in(self, model: str) -> "Any":
        return self._pin(model, machine.Pin.IN)

    def digital_out(self, model: str) -> "Any":
        return machine.Pin(self.pins[model][0], machine.Pin.OUT, value=0)

    def pwm(self, model: str, frequency: int) -> "Any":
        return machine.PWM(self._pin(model), freq=frequency, duty_u16=0)

    def uart(self, model: str, baud: int) -> "Any":
        self.uarts += 1
        return machine.UART(self.uarts, baud, tx=self.pins[model][0], rx=self.pins[model][1])

    def _pin(self, model: str, *mode: int) -> "Any":
        return machine.Pin(self.pins[model][0], *mode)


class _Analog:
    def __init__(self, converter: "Any") -> None:
        self.converter = converter

    def read(self) -> float:
        """A share of the supply, by the factory calibration. Raw counts are far from linear."""
        return snap_to_rails(self.converter.read_uv() / (1_000 * SUPPLY_MV))


class Wifi:
    """The board's Wi-Fi connection."""

    def __init__(self, name: str, password: "str | None") -> None:
        self.name, self.password = name, password
        self.station = network.WLAN(network.STA_IF)
        self.station.active(True)
        self.asked_at: float | None = None

    def joined(self) -> bool:
        """Whether it is connected. If not, it starts to connect, without blocking."""
        if self.station.isconnected():
            return True
        if self.asked_at is None or abs(time.time() - self.asked_at) > _JOINING_S:
            print("wifi: joining", self.name)
            self.asked_at = time.time()
            self.station.disconnect()  # connect() fails while an attempt is going on
            self.station.connect(self.name, self.password or "")
        return False
