"""IEEE 802.15.4 at 2.4 GHz, as a star."""

import math

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.radio import IEEE_802_15_4_TYPE
from dwellsim.radio.standards.access_methods import CsmaAccess
from dwellsim.radio.standards.base import DataRate, RadioStandard


class Ieee802154Standard(RadioStandard):
    """IEEE 802.15.4 at 250 kb/s, without beacons."""

    name, protocol_type = "802.15.4", IEEE_802_15_4_TYPE
    hub_noun = "coordinator"

    band_mhz, channel_width_mhz = 2400, 2
    channels_mhz = {number: 2405 + 5 * (number - 11) for number in range(11, 27)}
    preferred_channels = (15, 20, 25, 26)  # between and above Wi-Fi's channels 1, 6 and 11

    access = CsmaAccess(
        backoff_unit_us=320,
        least_exponent=3,
        most_exponent=5,
        backoffs=4,
        assessment_us=128,
        busy_margin_db=10,
        turnaround_us=192,
        tries=4,
        ack_bytes=11,
        ack_wait_us=864,
        gap_us=640,
        failures_to_disconnect=3,
    )
    payload_bytes, header_bytes = 116, 17
    rates, symbol_us, noise_margin_db = (DataRate(0.25),), 16, 0.38

    power_dbm, sensitivity_dbm = 0, -100
    coverage_dbm = -85  # the sensitivity that the standard requires of every receiver
    sending_ma, receiving_ma, idle_ma = 17.4, 18.8, 0.02  # typical of a CC2420

    @classmethod
    def errors_per_byte(cls, rate: DataRate, sinr_db: NDArray[np.float64]) -> NDArray[np.float64]:
        """From the bit error rate of O-QPSK, in annex E of IEEE 802.15.4-2006."""
        sinr, total = 10 ** (sinr_db / 10), np.zeros(len(sinr_db))
        for k in range(2, 17):
            total += (-1) ** k * math.comb(16, k) * np.exp(20 * sinr * (1 / k - 1))
        errors: NDArray[np.float64] = -8 * np.log1p(-(total / 30).clip(0, 0.5))
        return errors
