"""The arrays of a LoRaWAN network, and what gateways and devices have in common."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import inlined, inner, uniform
from dwellsim.compiled.randomness import draw
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.lorawan.phy import DEFAULT_CHANNELS, FACTORS, SECOND_WINDOW_BAND, SUB_BANDS
from dwellsim.messages.records import Records, record

NONE = -1
UP, DOWN = range(2)
#: What became of an uplink frame. If gateways differ, the last of these counts.
TOO_WEAK, GATEWAY_BUSY, COLLIDED, HEARD = range(4)

#: A gateway or a device.
#: - Its settings are in mW, mA and mA·µs. `least_mw` is its sensitivity at SF12.
#: - It has a queue of packets each way, linked from `head` to `tail`.
#: - It can send from `ready_at` on, and in each sub-band from `free_at` on.
#: - `used` is the charge that it has drawn beyond idling.
#: - It has sent `missed` uplinks in a row while its best gateway was off.
#: - Its latest uplink carried `piece` bytes. It reached `hub`, over a path with the mean `gain`.
LORA_RADIO = record(
    int64=f"ready_at free_at*{SUB_BANDS} off_since flat_at draws",
    uint64="key",
    float64="power_mw least_mw battery sending receiving idle used gain",
    int32="head*2 tail*2 queued*2 queue off hub frame piece missed",
    int8="fixed_factor factor channel phase tries fate",
    bool="confirmed heard answered known_flat",
)
#: A packet, of which `left` bytes are still to be sent. Its `outcome` is NONE until it is known,
#: which is at `ended`. It is `spoilt` if one of its frames was lost.
LORA_PACKET = record(
    int64="time ended",
    float64="rssi",
    int32="station size left next hub tries",
    int8="outcome",
    bool="upward queued spoilt reported",
)
UPLINK = record(int64="end", int32="device", int8="channel factor")
#: A frame that a gateway is receiving, and the `energy` of each spreading factor that overlaps it.
RECEPTION = record(
    int64="start end",
    float64=f"power_mw gain energy*{FACTORS}",
    int32="device",
    int8="channel",
    bool="cut_off",
)
COUNTERS = record(
    int64=f"now offered toggled waiting on_air downlinks overflows factors*{FACTORS} fates*4"
)


class LorawanSettings(NamedTuple):
    """A network's settings, for compiled loops. The `margin` is a factor."""

    channels: int
    duty_cycle: float
    capture: bool
    margin: float
    tries: int
    fading: bool


class LorawanState(NamedTuple):
    """All the arrays that the compiled loops of a LoRaWAN network read and change."""

    settings: LorawanSettings
    radios: Records
    #: The numbers of the radios that are gateways.
    gateways: NDArray[np.int64]
    #: The mean gain of the path to each gateway, from the device that is about to send.
    gains: NDArray[np.float64]
    packets: Records
    toggles: Records
    #: The time of each busy device's next step.
    heap: NDArray[np.int64]
    #: The frames on the air, and the milliwatts of each at each gateway.
    uplinks: Records
    powers: NDArray[np.float32]
    #: A row for each gateway, of which the first `receiving` are in use.
    receptions: Records
    receiving: NDArray[np.int64]
    counters: Records


@inlined
def is_on(radio: Any, time: int) -> bool:
    return bool(radio["off"] == 0 and time < radio["flat_at"])


@inlined
def fresh_key(radio: Any) -> np.uint64:
    radio["draws"] += 1
    return draw(radio["key"], radio["draws"])


@inlined
def fade(settings: LorawanSettings, key: np.uint64, receiver: int) -> float:
    """The factor by which Rayleigh fading changes the power of one frame at one receiver."""
    return -math.log(1 - uniform(key, receiver)) if settings.fading else 1.0


@inlined
def sub_band(channel: int) -> int:
    return 0 if channel < DEFAULT_CHANNELS else 1


@inner
def spend_air_time(settings: LorawanSettings, radio: Any, band: int, time: int, lasts: int) -> None:
    """A radio sends. It must then be silent in that sub-band, to keep to the duty cycle."""
    share = min(settings.duty_cycle * (10 if band == SECOND_WINDOW_BAND else 1), 1.0)
    radio["free_at"][band], radio["ready_at"] = time + round(lasts / share), time + lasts
    draw_current(radio, radio["sending"], lasts, time)


@inner
def draw_current(radio: Any, current: float, lasts: int, time: int) -> None:
    """Draw a current in place of the idle one, and work out when the battery will be flat."""
    if radio["battery"] and is_on(radio, time):
        radio["used"] += max(current - radio["idle"], 0.0) * lasts
        lasts_until = (radio["battery"] - radio["used"]) / max(radio["idle"], 1e-9)
        radio["flat_at"] = max(int(min(max(lasts_until, 0.0), FOREVER)), time + lasts)


@inner
def switch(radio: Any, change: int, time: int) -> None:
    """Add (1) or remove (-1) a reason for a radio to be off. While off, it draws nothing."""
    if time >= radio["flat_at"]:
        return
    radio["off"] += change
    if change > 0 and radio["off"] == 1:
        radio["off_since"], radio["flat_at"] = time, FOREVER
    elif not radio["off"]:
        radio["used"] -= radio["idle"] * (time - radio["off_since"])
        draw_current(radio, 0.0, 0, time)
