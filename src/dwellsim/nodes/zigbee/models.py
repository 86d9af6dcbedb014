"""What Zigbee2MQTT says of each product, and which keys the product reports.

The facts are from Zigbee2MQTT's device pages and converters.
"""

from collections.abc import Mapping
from typing import NamedTuple

from dwellsim.space.actuators import FROST_PROTECTION


class ZigbeeModel(NamedTuple):
    """A make of device. Read-only."""

    vendor: str
    model: str
    description: str
    model_id: str
    has_battery: bool = True
    #: The sensors that it holds beside the one that names it, by type, with their keys.
    parts: Mapping[str, Mapping[str, object]] = {}
    #: Whether it answers `/get`. Aqara's devices sleep.
    answers: bool = True
    #: Whether it reports its battery's `voltage`.
    has_voltage: bool = False
    #: Keys that are not simulated, with the value that they always have.
    fixed: Mapping[str, object] = {}
    #: Keys that get a new value only when it detects motion.
    with_motion: tuple[str, ...] = ()


def plain_model(kind: str, has_battery: bool) -> ZigbeeModel:
    """The model of a sensor or actuator that is no particular product."""
    return ZigbeeModel("dwellsim", kind, f"Simulated {kind}", f"dwellsim.{kind}", has_battery)


_LIGHT_METER = {"illuminance": {"threshold": 10, "period": "1h"}}
_AQARA_DIAGNOSTICS = {"device_temperature": 22, "power_outage_count": 0}
_AQARA = ZigbeeModel("Aqara", "", "", "", answers=False, has_voltage=True)
_AQARA_MOTION = _AQARA._replace(parts=_LIGHT_METER, with_motion=("illuminance",))
_AQARA_CLIMATE = {"product": "aqara_wsdcgq11lm"}

#: The product that every thermostat is.
THERMOSTAT = "sonoff_trvzb"
#: By the value of a sensor's `product`.
MODELS: Mapping[str, ZigbeeModel] = {
    "aqara_rtcgq11lm": _AQARA_MOTION._replace(
        model="RTCGQ11LM",
        description="Motion sensor",
        model_id="lumi.sensor_motion.aq2",
        fixed=_AQARA_DIAGNOSTICS,
    ),
    "aqara_p1": _AQARA_MOTION._replace(
        model="RTCGQ14LM",
        description="Motion sensor P1",
        model_id="lumi.motion.ac02",
        fixed={
            "device_temperature": 22,
            "detection_interval": 30,
            "motion_sensitivity": "medium",
            "trigger_indicator": False,
        },
    ),
    "hue_motion": ZigbeeModel(
        "Philips",
        "9290012607",
        "Hue motion sensor",
        "SML001",
        parts={**_LIGHT_METER, "temperature": {"product": "hue_motion"}},
        fixed={"motion_sensitivity": "high", "led_indication": False, "occupancy_timeout": 0},
    ),
    "ikea_vallhorn": ZigbeeModel(
        "IKEA",
        "E2134",
        "VALLHORN wireless motion sensor",
        "VALLHORN Wireless Motion Sensor",
        parts=_LIGHT_METER,
        has_voltage=True,
    ),
    "aqara_mccgq11lm": _AQARA._replace(
        model="MCCGQ11LM",
        description="Door and window sensor",
        model_id="lumi.sensor_magnet.aq2",
        fixed=_AQARA_DIAGNOSTICS,
    ),
    "aqara_wsdcgq11lm": _AQARA._replace(
        model="WSDCGQ11LM",
        description="Temperature and humidity sensor",
        model_id="lumi.weather",
        parts={"temperature": _AQARA_CLIMATE, "humidity": _AQARA_CLIMATE},
        fixed={"pressure": 1013},
    ),
    "tuya_ts011f": ZigbeeModel(
        "Tuya",
        "TS011F_plug_1",
        "Smart plug (with power monitoring)",
        "TS011F",
        has_battery=False,
        fixed={"voltage": 230, "child_lock": "UNLOCK"},
    ),
    THERMOSTAT: ZigbeeModel(
        "SONOFF",
        "TRVZB",
        "Zigbee thermostatic radiator valve",
        "TRVZB",
        fixed={
            "local_temperature_calibration": 0,
            "frost_protection_temperature": round(FROST_PROTECTION),
            "child_lock": "UNLOCK",
            "open_window": "OFF",
        },
    ),
}
