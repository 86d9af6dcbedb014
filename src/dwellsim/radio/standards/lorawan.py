"""LoRaWAN, as a type of radio in a building. The package `lorawan` simulates it."""

from dataclasses import dataclass

from dwellsim.lorawan import phy
from dwellsim.radio.standards.access_methods import ALOHA, AccessMethod
from dwellsim.radio.standards.base import DataRate, RadioStandard


@dataclass(frozen=True, kw_only=True)
class LorawanAccess(AccessMethod):
    """The access of LoRaWAN's class A: send without listening, and then open two windows."""

    code = ALOHA
    has_own_medium = confirms_on_request = True
    station_keys = ("spreading_factor", "confirmed")


class LorawanStandard(RadioStandard):
    """LoRaWAN class A in the band EU868. Its sensitivities are those at SF12."""

    name, title, aliases = "lorawan", "LoRaWAN", ("lora",)
    hub_noun, scan_us = "gateway", 0

    band_mhz, obstacle_factor = phy.BAND_MHZ, None
    channels_mhz, channel_width_mhz = dict(enumerate(phy.CHANNELS_MHZ)), phy.BANDWIDTH_HZ / 1e6

    access = LorawanAccess()
    payload_bytes, header_bytes = max(phy.PAYLOAD_BYTES), phy.HEADER_BYTES
    rates = (DataRate(0.00025),)  # that of SF12, the slowest, by which `place` paces its check
    noise_margin_db = -20  # SF12 is received this far below the noise

    power_dbm = phy.POWER_DBM
    sensitivity_dbm, hub_sensitivity_dbm = phy.DEVICE_DBM[-1], phy.GATEWAY_DBM[-1]
    coverage_dbm = phy.DEVICE_DBM[-1] + 10  # downlinks need it too
    sending_ma, receiving_ma, idle_ma = phy.SENDING_MA, phy.RECEIVING_MA, phy.IDLE_MA
