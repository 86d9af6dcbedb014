"""Stands in for a board's pins and UARTs, and for the parts that are wired to them."""

import math

from dwellsim.core.values import as_number, clamp
from dwellsim.devices import drivers
from dwellsim.devs import Atomic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.devs import Port
    from dwellsim.devs.models import Bag

_ADC_STEPS = 4095  # an ESP32 converts to 12 bits
_MHZ19_RANGE = 5_000  # ppm, of the usual version of the part


class SimulatedBoard(Atomic):
    """A stand-in for a board, with a simulated part for each model that reads one.

    `parts` gives each such model's driver. The input port with the model's name sets what its part
    measures.
    """

    def __init__(self, name: str, parts: "dict[str, str]") -> None:
        super().__init__(name)
        self.parts = {model: _WiredPart(driver) for model, driver in parts.items()}
        self.exposed: dict[Port, _WiredPart] = {self.input_port(m): self.parts[m] for m in parts}

    def external(self, elapsed: int, bag: "Bag") -> None:
        for port, values in bag.items():
            self.exposed[port].quantity = as_number(values[-1])

    def analog(self, model: str) -> "_WiredPart":
        return self.parts.get(model) or _WiredPart("analog")

    digital_in = analog

    def uart(self, model: str, baud: int) -> "_WiredPart":
        return self.parts.get(model) or _WiredPart("mhz19")

    def pwm(self, model: str, frequency: int) -> "_Output":
        return _Output()

    def digital_out(self, model: str) -> "_Output":
        return _Output()


class _WiredPart:
    """A simulated part that reports `quantity` as the real one would, or acts as unplugged."""

    def __init__(self, driver: str) -> None:
        self.driver = driver
        self.quantity: float | None = None
        self.reply: bytes | None = None

    def value(self) -> int:
        return int((self.quantity or 0) > 0)

    def read(self) -> "float | bytes | None":
        if self.driver == "mhz19":
            reply, self.reply = self.reply, None
            return reply
        share = self.quantity or 0
        if self.driver == "grove" and self.quantity is not None:
            kelvin = max(self.quantity + drivers.ZERO_CELSIUS, 100)
            share = 1 / (1 + math.exp(drivers.GROVE_B * (1 / kelvin - 1 / drivers.GROVE_KELVIN)))
        return drivers.snap_to_rails(round(share * _ADC_STEPS) / _ADC_STEPS)

    def write(self, request: bytes) -> None:
        if request == drivers.MHZ19_REQUEST and self.quantity is not None:
            ppm = round(clamp(self.quantity, 0, _MHZ19_RANGE))
            frame = bytes([0xFF, 0x86, ppm >> 8, ppm & 0xFF, 0, 0, 0, 0])
            self.reply = frame + bytes([drivers.mhz19_checksum(frame)])


class _Output:
    def value(self, level: int) -> None:
        self.level = level

    duty_u16 = duty_ns = value
