"""Presets that make a gauge behave like a product on the market.

The figures are those of Zigbee2MQTT's device pages and converters, except for the Kyoto flat's
thermometers, which are from its log. Each `jitter` is an assumed time for a Zigbee device to wake
and send.
"""

from collections.abc import Mapping
from typing import Literal

#: For each product, the keys that it sets.
Presets = Mapping[str, Mapping[str, object]]

_ZIGBEE = {"jitter": "0.2s"}

MotionProduct = Literal["aqara_rtcgq11lm", "aqara_p1", "hue_motion", "ikea_vallhorn"]
MOTION: Presets = {
    "aqara_rtcgq11lm": {"blind": "60s", "hold": "90s", **_ZIGBEE},
    "aqara_p1": {"blind": "30s", "hold": "32s", **_ZIGBEE},
    "hue_motion": {"hold": "10s", **_ZIGBEE},
    "ikea_vallhorn": {"hold": "20s", **_ZIGBEE},
}

ContactProduct = Literal["aqara_mccgq11lm"]
CONTACT: Presets = {"aqara_mccgq11lm": _ZIGBEE}

TemperatureProduct = Literal["aqara_wsdcgq11lm", "hue_motion", "sonoff_trvzb", "casas"]
TEMPERATURE: Presets = {
    "aqara_wsdcgq11lm": {"threshold": 0.5, "period": "1h"},
    "hue_motion": {"threshold": 1, "period": "1h"},
    "sonoff_trvzb": {"threshold": 0.1, "period": "1h"},
    "casas": {"threshold": 0.5, "resolution": 0.5},
}

HumidityProduct = Literal["aqara_wsdcgq11lm"]
HUMIDITY: Presets = {"aqara_wsdcgq11lm": {"threshold": 6, "period": "1h"}}

PowerProduct = Literal["tuya_ts011f"]
POWER: Presets = {"tuya_ts011f": {"threshold": 10, "resolution": 1, "period": "1h", **_ZIGBEE}}
