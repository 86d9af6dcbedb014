"""The colours of drawings: for names, and for the values of a quantity."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.drawing.scales import Scale

INK, FAINT, RULE = "#2d3340", "#6b7280", "#e3e5ea"
# These three are from ColorBrewer (Cynthia Brewer), and from viridis.
HEAT = ("#ffeda0", "#feb24c", "#fd8d3c", "#e31a1c", "#800026")
BLUES = ("#6baed6", "#2171b5", "#08306b")
VIRIDIS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
_FILLS = """#39456b #dfe3ea #1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c564b #e377c2 #bcbd22 #17becf
    #66c2a5 #fc8d62 #8da0cb #f3b6dd #a6d854 #ffd92f #e5c494 #7b4173 #d6616b #843c39 #bd9e39 #b5cf6b
    #637939 #6b6ecf #fbb4ae #b3cde3 #ccebc5 #decbe4 #fed9a6 #000000 #00695c #ad1457 #4a148c #827717
    #006064 #e65100 #00e5ff #c6ff00 #ff4081 #78909c #5d4037"""


def fill_colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name. The first two are muted, so list the largest areas first."""
    return dict(zip(names, cycle(_FILLS.split()), strict=False))


class ColourRamp(NamedTuple):
    """The colours of the values on a scale. `stops` say where each is, from 0 to 1."""

    scale: Scale
    unit: str
    colours: Sequence[str] = HEAT
    stops: Sequence[float] = ()

    def pixels(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        """Red, green, blue and opacity for each value. NaN is clear."""
        return self.at_shares(self.scale.share(values))

    def at_shares(self, shares: NDArray[Any]) -> NDArray[np.uint8]:
        stops = self.stops or np.linspace(0, 1, len(self.colours))
        channels = np.array([list(bytes.fromhex(colour[1:])) for colour in self.colours]).T
        mixed = [np.interp(np.nan_to_num(shares), stops, each) for each in channels]
        return np.stack([*mixed, 255 * ~np.isnan(shares)], axis=-1).astype(np.uint8)
