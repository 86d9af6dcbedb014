"""The layer of radios, wires and drones. A radio standard of your own needs only these names."""

from typing import TYPE_CHECKING

from dwellsim.core.lazy_names import on_first_use

__all__ = [
    "AdvertisingAccess",
    "BleStandard",
    "CsmaAccess",
    "DataRate",
    "DcfAccess",
    "Ieee802154Standard",
    "MeshRules",
    "RadioStandard",
    "ThreadStandard",
    "Wifi5GhzStandard",
    "WifiStandard",
    "WireAccess",
    "WiredStandard",
    "ZigbeeStandard",
]

if TYPE_CHECKING:
    from dwellsim.radio.standards.access_methods import (
        AdvertisingAccess,
        CsmaAccess,
        DcfAccess,
        WireAccess,
    )
    from dwellsim.radio.standards.base import DataRate, RadioStandard
    from dwellsim.radio.standards.ble import BleStandard
    from dwellsim.radio.standards.ieee_802_15_4 import Ieee802154Standard
    from dwellsim.radio.standards.mesh_rules import MeshRules
    from dwellsim.radio.standards.meshes import ThreadStandard, ZigbeeStandard
    from dwellsim.radio.standards.wifi import WifiStandard
    from dwellsim.radio.standards.wifi_5ghz import Wifi5GhzStandard
    from dwellsim.radio.standards.wired import WiredStandard
else:
    __getattr__ = on_first_use(
        __name__,
        {
            "AdvertisingAccess": "standards.access_methods",
            "BleStandard": "standards.ble",
            "CsmaAccess": "standards.access_methods",
            "DataRate": "standards.base",
            "DcfAccess": "standards.access_methods",
            "Ieee802154Standard": "standards.ieee_802_15_4",
            "MeshRules": "standards.mesh_rules",
            "RadioStandard": "standards.base",
            "ThreadStandard": "standards.meshes",
            "Wifi5GhzStandard": "standards.wifi_5ghz",
            "WifiStandard": "standards.wifi",
            "WireAccess": "standards.access_methods",
            "WiredStandard": "standards.wired",
            "ZigbeeStandard": "standards.meshes",
        },
    )
