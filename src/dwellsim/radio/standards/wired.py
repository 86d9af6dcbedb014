"""A cable, in place of a radio."""

from dwellsim.messages.radio import WIRED_TYPE
from dwellsim.radio.standards.access_methods import WireAccess
from dwellsim.radio.standards.base import DataRate, RadioStandard


class WiredStandard(RadioStandard):
    """A cable to the backbone, such as Ethernet."""

    name, protocol_type = "wired", WIRED_TYPE
    scan_us, placeable = 0, False

    access, rates = WireAccess(), (DataRate(100),)
    payload_bytes, header_bytes, queue_frames = 1500, 0, 1000

    # Nothing reads these for a cable.
    band_mhz, channel_width_mhz, channels_mhz = 1, 1, {0: 1}
    power_dbm = sensitivity_dbm = noise_margin_db = sending_ma = receiving_ma = idle_ma = 0
