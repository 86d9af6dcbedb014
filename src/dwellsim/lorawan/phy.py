"""LoRa's time on the air, and the constants of the band EU868.

Tables by spreading factor begin at SF7. Sensitivities, thresholds and receive windows are those of
the ns-3 module of Magrin and others (signetlabdei/lorawan).
"""

import numpy as np

from dwellsim.compiled import inner
from dwellsim.core.units import SECOND

FASTEST, SLOWEST = 7, 12
FACTORS = SLOWEST - FASTEST + 1
BAND_MHZ, BANDWIDTH_HZ = 868, 125_000
#: The first three, which every network has, share one sub-band. The rest share another.
CHANNELS_MHZ = (868.1, 868.3, 868.5, 867.1, 867.3, 867.5, 867.7, 867.9)
DEFAULT_CHANNELS = 3
#: The sub-band of the second receive window, at 869.525 MHz, has ten times the duty cycle.
SECOND_WINDOW_BAND, SUB_BANDS = 2, 3

#: What LoRaWAN adds to a payload, and the size of an acknowledgement that carries none.
HEADER_BYTES, ACK_BYTES = 13, 12
PAYLOAD_BYTES = (222, 222, 115, 51, 51, 51)
#: From the end of an uplink to the first window, and from that to the second.
WINDOW_DELAY = SECOND
#: A device listens for so many symbols in a window in which nothing comes.
WINDOW_SYMBOLS = 8

POWER_DBM = 14
GATEWAY_DBM = (-130, -132.5, -135, -137.5, -140, -142.5)
DEVICE_DBM = (-124, -127, -130, -133, -135, -137)
#: An SX1272's, while it sends at 14 dBm (from LoRaSim), listens and sleeps.
SENDING_MA, RECEIVING_MA, IDLE_MA = 44.0, 11.2, 0.0015
#: A frame (row) survives if its energy exceeds that of each spreading factor (column) by this.
_CAPTURE_DB = (
    (6, -16, -18, -19, -19, -20),
    (-24, 6, -20, -22, -22, -22),
    (-27, -27, 6, -23, -25, -25),
    (-30, -30, -30, 6, -26, -28),
    (-33, -33, -33, -33, 6, -29),
    (-36, -36, -36, -36, -36, 6),
)
CAPTURE_RATIOS = 10 ** (np.array(_CAPTURE_DB) / 10)
#: The least power that a receiver needs, as a multiple of what it needs at SF12.
GATEWAY_NEEDS = 10 ** ((np.array(GATEWAY_DBM) - GATEWAY_DBM[-1]) / 10)
DEVICE_NEEDS = 10 ** ((np.array(DEVICE_DBM) - DEVICE_DBM[-1]) / 10)


@inner
def symbol_us(factor: int, bandwidth_hz: int) -> int:
    return (SECOND << factor) // bandwidth_hz


@inner
def time_on_air_us(
    size: int,
    factor: int,
    bandwidth_hz: int,
    coding_rate: int,
    preamble: int,
    has_header: bool,
    has_crc: bool,
    low_rate: bool,
) -> int:
    """The formula of Semtech's designer's guide. A `coding_rate` of 1 is 4/5."""
    bits = 8 * size - 4 * factor + 8 + 16 * has_crc + 20 * has_header
    blocks = max(-(-bits // (4 * (factor - 2 * low_rate))), 0)
    symbols = preamble + 8 + blocks * (coding_rate + 4)
    return (4 * symbols + 17) * symbol_us(factor, bandwidth_hz) // 4


@inner
def frame_us(size: int, factor: int, upward: bool) -> int:
    """The time on the air of a LoRaWAN frame, headers included. Only uplinks have a CRC."""
    return time_on_air_us(size, factor, BANDWIDTH_HZ, 1, 8, True, upward, factor >= 11)
