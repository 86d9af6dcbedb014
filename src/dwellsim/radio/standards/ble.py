"""Bluetooth Low Energy."""

from dwellsim.messages.radio import BLE_TYPE
from dwellsim.radio.standards.access_methods import AdvertisingAccess
from dwellsim.radio.standards.base import DataRate, RadioStandard


class BleStandard(RadioStandard):
    """BLE's legacy advertising at 1 Mb/s, without connections."""

    name, title, aliases, protocol_type = "ble", "BLE", ("bluetooth",), BLE_TYPE
    hub_noun = "gateway"

    band_mhz, channel_width_mhz = 2400, 2
    channels_mhz = {0: 2402, 1: 2426, 2: 2480}  # the advertising channels, 37 to 39

    access = AdvertisingAccess(delay_us=10_000, gap_us=150, scan_window_us=100_000)
    payload_bytes, header_bytes = 31, 16
    rates, noise_margin_db = (DataRate(1, half_lost_db=9),), 9

    power_dbm, sensitivity_dbm = 0, -95
    sending_ma, receiving_ma, idle_ma = 4.8, 4.6, 0.003  # typical of an nRF52840
