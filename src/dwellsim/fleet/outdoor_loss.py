"""The loss between a device in a city and each gateway, by the model of Okumura and Hata."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import inlined
from dwellsim.compiled.randomness import draw
from dwellsim.devs import Stream
from dwellsim.fleet.place_index import EARTH_M
from dwellsim.fleet.radio_checks import Gateway
from dwellsim.fleet.radio_spec import FleetLorawanSpec, Terrain
from dwellsim.lorawan.phy import BAND_MHZ
from dwellsim.messages.records import Records, record
from dwellsim.messages.sharing import shared

_DEVICE_HEIGHT_M = 1.5
_PER_DB = math.log(10) / 10
_FREE_SPACE_AT_1_M = -(20 * math.log10(BAND_MHZ) - 27.55) * _PER_DB
_DEGREE_M = math.radians(EARTH_M)
#: Shadowing is fixed for each gateway and each cell of 0.001 degrees, which is about 100 m.
_CELLS_IN_A_DEGREE, _SHADOWS = 1_000, 4_096
#: The logarithm of the gain is `at_1_m` less `slope` times that of the squared distance.
_MAST = record(float64="latitude longitude height_m at_1_m slope", uint64="key")


@shared
class OutdoorPaths(NamedTuple):
    """The gateways' antennas, and the logarithms of equally likely factors of shadowing."""

    masts: Records
    shadows: NDArray[np.float64]


def hata_loss(height_m: float, terrain: Terrain) -> tuple[float, float]:
    """The dB at 1 km from an antenna, and for each tenfold distance. A town is of medium size."""
    mhz, height = math.log10(BAND_MHZ), math.log10(height_m)
    loss = 69.55 + 26.16 * mhz - 13.82 * height
    loss -= (1.1 * mhz - 0.7) * _DEVICE_HEIGHT_M - (1.56 * mhz - 0.8)
    if terrain == "suburban":
        loss -= 2 * math.log10(BAND_MHZ / 28) ** 2 + 5.4
    elif terrain == "open":
        loss -= 4.78 * mhz**2 - 18.33 * mhz + 40.94
    return loss, 44.9 - 6.55 * height


def outdoor_paths(spec: FleetLorawanSpec, gateways: Sequence[Gateway], seed: int) -> OutdoorPaths:
    """Shadowing belongs to the city, so a copy with a new seed keeps it."""
    masts = []
    for each in gateways:
        at_1_km, tenfold = hata_loss(each.spec.height, spec.terrain)
        at_1_m, key = (3 * tenfold - at_1_km) * _PER_DB, Stream(seed, each.name, "shadowing").key
        above = each.spec.height - _DEVICE_HEIGHT_M
        masts.append((each.latitude, each.longitude, above, at_1_m, tenfold / 20, key))
    shadows = [NormalDist().inv_cdf((nth + 0.5) / _SHADOWS) for nth in range(_SHADOWS)]
    return OutdoorPaths(np.array(masts, _MAST), np.array(shadows) * spec.shadowing * _PER_DB)


@inlined
def fill_in_gains(
    paths: OutdoorPaths,
    latitude: float,
    longitude: float,
    loss_db: float,
    gains: NDArray[np.float64],
) -> None:
    """The mean gain to each gateway. Before shadowing, it is at most that of free space."""
    narrowing = math.cos(math.radians(latitude))
    row, column = round(latitude * _CELLS_IN_A_DEGREE), round(longitude * _CELLS_IN_A_DEGREE)
    for nth in range(len(gains)):
        mast = paths.masts[nth]
        east = abs(mast["longitude"] - longitude)
        east, north = min(east, 360 - east) * narrowing, mast["latitude"] - latitude
        squared = math.log((east * east + north * north) * _DEGREE_M**2 + mast["height_m"] ** 2)
        gain = min(mast["at_1_m"] - mast["slope"] * squared, _FREE_SPACE_AT_1_M - squared)
        shadow = paths.shadows[draw(mast["key"], row * 2**20 + column) % np.uint64(_SHADOWS)]
        gains[nth] = math.exp(gain + shadow - loss_db * _PER_DB)
