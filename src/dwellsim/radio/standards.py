"""What each technology fixes: channels, timing, frame sizes and error rates."""

import math
from typing import NamedTuple

from dwellsim.compiled import inner
from dwellsim.messages.radio import BLE, IEEE_802_15_4, WIFI


class RadioDefaults(NamedTuple):
    """A type of radio's defaults. Currents are typical of an ESP32, a CC2420 and an nRF52840."""

    power: float
    sensitivity: float
    channels: range
    channel: int
    queue: int
    #: The most bytes of payload in a frame.
    payload: int
    sending: float
    receiving: float
    idle: float


USUAL = {
    "wifi": RadioDefaults(16, -82, range(1, 14), 1, 500, 1500, 200, 85, 0.8),
    "802.15.4": RadioDefaults(0, -100, range(11, 27), 11, 16, 116, 17.4, 18.8, 0.02),
    "ble": RadioDefaults(0, -95, range(0), 0, 16, 31, 4.8, 4.6, 0.003),
    "wired": RadioDefaults(0, 0, range(0), 0, 1000, 1500, 0, 0, 0),
}

# IEEE 802.11g with long slots, in microseconds
SLOT, SIFS, DIFS = 20, 10, 50
PREAMBLE = 4  # the time that it takes to notice a frame
CW_LEAST, CW_MOST, WIFI_TRIES = 15, 1023, 7
LIFETIME = 500_000  # in the queue
BEACON = 102_400
BEACONS_MISSED = 10
ENERGY_DBM = -62.0  # above this, any signal makes the channel busy
RATES = (6.0, 9.0, 12.0, 18.0, 24.0, 36.0, 48.0, 54.0)
#: The SINR in dB at which half of all frames of 1,536 bytes get through, in ns-3's tables.
HALF_LOST_DB = (0.32, 2.26, 3.32, 5.81, 8.95, 12.05, 16.25, 17.56)
_ERRORS_PER_DB = 2.1  # errors fall by e to this power for each dB; fitted to the same tables
_RATE_MARGIN_DB = 8.0  # for fading, when the rate is automatic
DETECTS_DB = 4.0  # the SINR that a preamble needs

# IEEE 802.15.4 at 2.4 GHz, unslotted
BACKOFF_UNIT, CCA, TURNAROUND, ACK_WAIT, LIFS = 320, 128, 192, 864, 640
BE_LEAST, BE_MOST, BACKOFFS, LOW_RATE_TRIES = 3, 5, 4, 4
FAILURES_TO_PART = 3  # frames in a row

# BLE legacy advertising
ADVERTISING_MHZ = (2402.0, 2426.0, 2480.0)
ADVERTISING_DELAY, ADVERTISING_GAP, SCAN_WINDOW = 10_000, 150, 100_000
_BLE_SINR_DB = 9.0


@inner
def band(kind: int, channel: int) -> tuple[float, float]:
    """Its middle and its width in MHz."""
    if kind == WIFI:
        return 2407.0 + 5 * channel, 20.0
    return 2405.0 + 5 * (channel - 11) if kind == IEEE_802_15_4 else ADVERTISING_MHZ[channel], 2.0


@inner
def noise_dbm(kind: int, sensitivity: float) -> float:
    """The noise floor that goes with a sensitivity."""
    return sensitivity - (12.0 if kind == WIFI else 0.38 if kind == IEEE_802_15_4 else _BLE_SINR_DB)


@inner
def frame_bytes(kind: int, payload: int) -> int:
    """With headers. A payload below 0 stands for an acknowledgement."""
    if kind == WIFI:
        return payload + 36 if payload >= 0 else 14
    if kind == IEEE_802_15_4:
        return payload + 17 if payload >= 0 else 11
    return payload + 16


@inner
def airtime(kind: int, size: int, rate: int) -> int:
    """Microseconds. `rate` is a place in RATES."""
    if kind == WIFI:
        return 26 + 4 * math.ceil((22 + 8 * size) / (4 * RATES[rate]))
    return size * (8 if kind == BLE else 32)


@inner
def rate_for(mbps: float, snr_db: float, tries: int) -> int:
    """The rate that was set; or the fastest that is safe, and one slower after each failure."""
    chosen = 0
    for rate in range(len(RATES)):
        if RATES[rate] == mbps or (mbps == 0 and HALF_LOST_DB[rate] + _RATE_MARGIN_DB <= snr_db):
            chosen = rate
    return chosen if mbps else max(chosen - tries, 0)


@inner
def ack_rate(rate: int) -> int:
    """The fastest of 6, 12 and 24 Mb/s that is no faster."""
    return min(rate - rate % 2, 4)


@inner
def errors_per_byte(kind: int, rate: int, sinr: float) -> float:
    """n bytes get through with the chance exp(-n times this)."""
    if kind == IEEE_802_15_4:
        return 0.0 if sinr > 4 else -8 * math.log1p(-bit_error_rate(sinr))
    db = 10 * math.log10(sinr)
    if kind == BLE:
        return math.log(2) / 47 * math.exp(_BLE_SINR_DB - db)
    return math.log(2) / 1536 * math.exp(_ERRORS_PER_DB * (HALF_LOST_DB[rate] - db))


@inner
def bit_error_rate(sinr: float) -> float:
    """Of O-QPSK, from annex E of IEEE 802.15.4-2006."""
    total, choices = 0.0, 16.0
    for k in range(2, 17):
        choices *= (17 - k) / k
        total += (1 - 2 * (k % 2)) * choices * math.exp(20 * sinr * (1 / k - 1))
    return min(max(total / 30, 0.0), 0.5)
