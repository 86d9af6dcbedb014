"""Sunlight: how much comes from the sun and from the sky, and how much passes a window."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.climate.sun import SunDirection
from dwellsim.compiled import compiled, inner

Floats = NDArray[np.float64]

LUMENS_PER_WATT = 110.0
SOLAR_CONSTANT_W_M2 = 1_367.0
_GROUND_REFLECTS = 0.2
_LOW_SUN = 0.087  # the sine of 5°; dividing by less would blow up small errors
#: ASHRAE's b0: glass passes 1 - b0 (1 / cos(angle) - 1) of what it passes head on.
_GLANCING = 0.1
#: The daylight in a room is this share of the light on its windows, times glazing over floor area.
#: Under an overcast sky that is a daylight factor of a tenth of glazing over floor area.
DAYLIGHT_FOR_GLAZING = 0.1 * (1 + _GLANCING) / (0.5 + _GROUND_REFLECTS / 2)


class Sunlight(NamedTuple):
    """Sunlight outdoors at a series of times, in W/m² or in lx."""

    #: On a surface that faces the sun.
    direct: Floats
    #: From the rest of the sky, on a level surface.
    diffuse: Floats


def twilight_lux(sun: SunDirection) -> Any:
    """About 700 lx at sunset and whenever the sun is up, and 3 lx when it is 6° below."""
    return 700 * np.exp(0.9 * np.minimum(sun.elevation(), 0))


def clear_sky_lux(sun: SunDirection) -> Any:
    """The light on a level surface under a clear sky."""
    return twilight_lux(sun) + 110_000 * np.maximum(sun.up, 0) ** 1.15


def passing_clouds(cover: Any) -> Any:
    """Kasten and Czeplak's share of sunlight that passes a cloud cover from 0 to 1."""
    return 1 - 0.75 * cover**3.4


@compiled
def split_by_cover(level: Floats, up: Floats, cover: Floats) -> Sunlight:
    """Split the W/m² on a level surface. The sun shines as in Meinel's formula, less the cover."""
    direct, diffuse = np.zeros(len(level)), level.copy()
    for n in range(len(level)):
        if up[n] > 0:
            clear = 1_353 * np.exp(np.log(0.7) * up[n] ** -0.678)
            direct[n] = min(clear * (1 - cover[n]), 0.88 * level[n] / up[n])
            diffuse[n] -= direct[n] * up[n]
    return Sunlight(direct, diffuse)


def diffuse_share(level: Floats, up: Floats) -> Floats:
    """The share of the W/m² on a level surface that is diffuse, by Erbs's correlation."""
    clearness = level / (SOLAR_CONSTANT_W_M2 * np.maximum(up, _LOW_SUN))
    middle = np.polyval([12.336, -16.638, 4.388, -0.1604, 0.9511], clearness)
    return np.select([clearness <= 0.22, clearness <= 0.8], [1 - 0.09 * clearness, middle], 0.165)


def direct_from(level: Floats, diffuse: Floats, up: Floats) -> Floats:
    """The direct sunlight that makes up the difference on a level surface."""
    return np.maximum(level - diffuse, 0) / np.maximum(up, _LOW_SUN)


@inner
def on_upright(direct: float, diffuse: float, up: float, clearness: float) -> tuple[float, float]:
    """What comes from the sun's direction, and what reaches any upright surface from elsewhere.

    This is Hay and Davies's model: the share `clearness` of the diffuse light comes from round the
    sun. An upright surface sees half of the remaining sky, and half of the ground.
    """
    round_sun = diffuse * clearness
    ground = (direct * up + diffuse) * _GROUND_REFLECTS
    return direct + round_sun / max(up, _LOW_SUN), (diffuse - round_sun + ground) / 2


@inner
def through_glass(beam: float, scattered: float, cosine: float) -> float:
    """What passes glass that passes all light head on. `cosine` is of the beam's angle to that."""
    return beam * max((1 + _GLANCING) * cosine - _GLANCING, 0.0) + scattered / (1 + _GLANCING)
