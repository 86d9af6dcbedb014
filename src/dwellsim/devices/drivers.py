"""Drivers of sensors. After its `warm_up`, an ADC calls `start`, and `read` a `delay` later."""

import math

from dwellsim.core.units import MILLISECOND, MINUTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Of the Grove temperature sensor 1.2: its thermistor's B constant, and 25 °C.
GROVE_B, GROVE_KELVIN, ZERO_CELSIUS = 4275, 298.15, 273.15
MHZ19_REQUEST = b"\xff\x01\x86\x00\x00\x00\x00\x00\x79"
#: In ppm. The part comes with a range of 2,000, 5,000 or at the most this.
_MHZ19_WIDEST_RANGE = 10_000
# An ESP32 cannot tell a voltage near a rail from the rail. By the calibration tables of ESP-IDF,
# a grounded pin reads about 142 mV, and one at 3.3 V as little as 3,060 mV. Chips differ a little.
SUPPLY_MV = 3_300
_LOWEST, _HIGHEST = 200 / SUPPLY_MV, 3_000 / SUPPLY_MV


def snap_to_rails(share: float) -> float:
    """A voltage as a share of the supply; exactly 0 or 1 where the pin may be at that rail."""
    return 0.0 if share <= _LOWEST else 1.0 if share >= _HIGHEST else share


def grove_celsius(share: float) -> "float | None":
    """From the voltage as a share of the supply. None at a rail: below -22 or above 81 °C."""
    if not _LOWEST < share < _HIGHEST:  # a loose wire or a short
        return None
    return 1 / (math.log(1 / share - 1) / GROVE_B + 1 / GROVE_KELVIN) - ZERO_CELSIUS


def mhz19_checksum(frame: bytes) -> int:
    return -sum(frame[1:8]) % 256


def mhz19_ppm(received: bytes) -> "int | None":
    """The concentration in the last valid reply among the bytes, if there is one.

    The part says 0 while it starts, also after a dip in its supply. No air has 0 ppm.
    """
    for start in range(len(received) - 9, -1, -1):
        frame = received[start : start + 9]
        if frame[0] == 0xFF and frame[1] == 0x86 and frame[8] == mhz19_checksum(frame):
            ppm = 256 * frame[2] + frame[3]
            return ppm if 0 < ppm <= _MHZ19_WIDEST_RANGE else None
    return None


class Analog:
    """The driver of an analog pin. It reads the voltage as a share of the supply."""

    delay, warm_up = MILLISECOND, 0

    def __init__(self, board: "Any", name: str) -> None:
        self.pin = board.analog(name)

    def start(self) -> None:
        pass

    def read(self) -> "float | None":
        return float(self.pin.read())


class Grove(Analog):
    """The driver of the Grove temperature sensor. It reads °C."""

    def read(self) -> "float | None":
        return grove_celsius(self.pin.read())


class Digital(Analog):
    """The driver of a digital pin. It reads 1 or 0."""

    def __init__(self, board: "Any", name: str) -> None:
        self.pin = board.digital_in(name)

    def read(self) -> "float | None":
        return float(self.pin.value())


class Mhz19:
    """The driver of the MH-Z19 CO2 sensor, on a UART. It reads ppm."""

    delay = 40 * MILLISECOND  # request and reply take 19 ms at 9600 baud
    # The data sheet's preheat time. Until then, its frames are valid and say 410, 500 or the like.
    warm_up = 3 * MINUTE

    def __init__(self, board: "Any", name: str) -> None:
        self.uart = board.uart(name, 9600)

    def start(self) -> None:
        self.uart.read()  # a late reply to the previous request is not a fresh sample
        self.uart.write(MHZ19_REQUEST)

    def read(self) -> "float | None":
        return mhz19_ppm(self.uart.read() or b"")


DRIVERS: "dict[str, Any]" = {"analog": Analog, "digital": Digital, "grove": Grove, "mhz19": Mhz19}
