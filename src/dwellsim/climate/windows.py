"""The heat and daylight that each room gets through its windows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.climate.sky import SOLAR_CONSTANT_W_M2, on_upright, through_glass
from dwellsim.climate.weather import WeatherConditions
from dwellsim.compiled import inner

Floats = NDArray[np.float64]

#: People shade a room more and more as it warms from the first of these °C to the second.
_SHADING_FROM, _FULLY_SHADED = 24.0, 26.0


@inner
def let_in_sun(
    panes: Any,
    outside: WeatherConditions,
    step: int,
    time: int,
    shade: Floats,
    temperature: Floats,
    heat: Floats,
    lux: Floats,
) -> None:
    """Fill in each room's `heat` in W, and its `lux`. `shade` is what each pane's blinds stop."""
    for room in range(len(heat)):
        heat[room] = lux[room] = 0.0
    up, direct = max(outside.up[step], 0.0), outside.direct[step]
    clearness = min(direct / SOLAR_CONSTANT_W_M2, 1.0)
    beam, scattered = on_upright(direct, outside.diffuse[step], up, clearness)
    beam_lux, scattered_lux = on_upright(
        outside.direct_lux[step], outside.diffuse_lux[step], up, clearness
    )
    for number in range(len(panes)):
        pane = panes[number]
        room = pane["room"]
        warmth = (temperature[room] - _SHADING_FROM) / (_FULLY_SHADED - _SHADING_FROM)
        by_hand = pane["shading"] * min(max(warmth, 0.0), 1.0) * (time < pane["blind_from"])
        passed = max(1 - shade[number], 0.0) * (1 - by_hand)
        cosine = pane["east"] * outside.east[step] + pane["north"] * outside.north[step]
        heat[room] += passed * pane["heat"] * through_glass(beam, scattered, cosine)
        lux[room] += passed * pane["daylight"] * through_glass(beam_lux, scattered_lux, cosine)
