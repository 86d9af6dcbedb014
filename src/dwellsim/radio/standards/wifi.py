"""Wi-Fi at 2.4 GHz."""

from collections.abc import Sequence

from dwellsim.messages.radio import WIFI_TYPE
from dwellsim.radio.standards.access_methods import DcfAccess
from dwellsim.radio.standards.base import DataRate, RadioStandard

WIFI_ACCESS = DcfAccess(
    slot_us=20,
    turnaround_us=10,
    difs_us=50,
    least_window=15,
    most_window=1023,
    tries=7,
    lifetime_us=500_000,
    ack_bytes=14,
    ack_wait_us=50,
    detection_us=4,
    detection_db=4,
    busy_dbm=-62,
    beacon_us=102_400,
    beacons_missed=10,
    roam_below_dbm=-70,  # as iPhones do
    roam_gain_db=8,
)


class WifiStandard(RadioStandard):
    """IEEE 802.11g with long slots, and no RTS."""

    name, title, protocol_type = "wifi", "Wi-Fi", WIFI_TYPE
    aliases: Sequence[str] = ("wi-fi",)
    hub_noun, hub_stem = "access point", "ap"

    band_mhz, channel_width_mhz = 2400, 20
    channels_mhz = {number: 2407 + 5 * number for number in range(1, 14)}
    preferred_channels: Sequence[int] = (1, 6, 11)  # they do not overlap

    access = WIFI_ACCESS
    payload_bytes, header_bytes = 1500, 36
    preamble_us, symbol_us, padding_bits = 26, 4, 22

    # The SINRs and the slope are fitted to ns-3's tables.
    rates = (
        DataRate(6, 0.32),
        DataRate(9, 2.26, basic=False),
        DataRate(12, 3.32),
        DataRate(18, 5.81, basic=False),
        DataRate(24, 8.95),
        DataRate(36, 12.05, basic=False),
        DataRate(48, 16.25, basic=False),
        DataRate(54, 17.56, basic=False),
    )
    error_slope, noise_margin_db, lock_margin_db = 2.1, 12, 0

    power_dbm, sensitivity_dbm, queue_frames = 16, -82, 500
    coverage_dbm = -67  # the usual target of a site survey
    sending_ma, receiving_ma, idle_ma = 200, 85, 0.8  # typical of an ESP32
