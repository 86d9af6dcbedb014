"""Wi-Fi at 5 GHz."""

from dataclasses import replace

from dwellsim.messages.radio import WIFI_5GHZ_TYPE
from dwellsim.radio.standards.wifi import WIFI_ACCESS, WifiStandard


class Wifi5GhzStandard(WifiStandard):
    """IEEE 802.11a, on Europe's channels of 20 MHz. Its rates and errors are those of 802.11g."""

    name, title, protocol_type = "wifi_5ghz", "5 GHz Wi-Fi", WIFI_5GHZ_TYPE
    aliases = ("wifi-5ghz", "802.11a")

    band_mhz, obstacle_factor = 5180, None
    channels_mhz = {n: 5000 + 5 * n for n in (*range(36, 65, 4), *range(100, 141, 4))}
    preferred_channels = (36, 40, 44, 48)  # they need no detection of radar

    access = replace(WIFI_ACCESS, slot_us=9, turnaround_us=16, difs_us=34, ack_wait_us=45)
    preamble_us = 20
