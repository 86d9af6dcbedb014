"""Drivers of sensors. Each is told to `start`, and is `read` after its `delay`."""

import math

from dwellsim.units import MILLISECOND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Of the Grove temperature sensor 1.2: its thermistor's B constant, and 25 °C.
GROVE_B, GROVE_KELVIN, ZERO_CELSIUS = 4275, 298.15, 273.15
MHZ19_REQUEST = b"\xff\x01\x86\x00\x00\x00\x00\x00\x79"


def grove_celsius(share: float) -> "float | None":
    """From the voltage as a share of the supply. None outside the -40 to 125 °C of the part."""
    if not 0.02 < share < 0.974:  # a loose wire or a short
        return None
    return 1 / (math.log(1 / share - 1) / GROVE_B + 1 / GROVE_KELVIN) - ZERO_CELSIUS


def mhz19_checksum(frame: bytes) -> int:
    return -sum(frame[1:8]) % 256


def mhz19_ppm(received: bytes) -> "int | None":
    """The concentration in the last sound reply among the bytes, if there is one."""
    for start in range(len(received) - 9, -1, -1):
        frame = received[start : start + 9]
        if frame[0] == 0xFF and frame[1] == 0x86 and frame[8] == mhz19_checksum(frame):
            return 256 * frame[2] + frame[3]
    return None


class Analog:
    """A voltage, as a share of the supply."""

    delay = MILLISECOND

    def __init__(self, board: "Any", name: str) -> None:
        self.pin = board.analog(name)

    def start(self) -> None:
        pass

    def read(self) -> "float | None":
        return float(self.pin.read())


class Grove(Analog):
    def read(self) -> "float | None":
        return grove_celsius(self.pin.read())


class Digital(Analog):
    """1 or 0."""

    def __init__(self, board: "Any", name: str) -> None:
        self.pin = board.digital_in(name)

    def read(self) -> "float | None":
        return float(self.pin.value())


class Mhz19:
    delay = 40 * MILLISECOND  # request and reply take 19 ms at 9600 baud

    def __init__(self, board: "Any", name: str) -> None:
        self.uart = board.uart(name, 9600)

    def start(self) -> None:
        self.uart.read()  # a late reply to the previous request is not a fresh sample
        self.uart.write(MHZ19_REQUEST)

    def read(self) -> "float | None":
        return mhz19_ppm(self.uart.read() or b"")


DRIVERS = {"analog": Analog, "digital": Digital, "grove": Grove, "mhz19": Mhz19}
