"""Draws the report's maps of a fleet."""

import math
from typing import Any

import numpy as np

from dwellsim.core.drawing.chart import Chart
from dwellsim.core.drawing.colours import ColourRamp
from dwellsim.core.drawing.scales import number_scale

#: About the size of the map, in pixels.
_WIDTH, _HEIGHT = 996, 600
_SHADES = 32


class MapDrawing(Chart):
    """A map that holds these points, with the same scale in metres along both sides."""

    def __init__(self, longitude: Any, latitude: Any) -> None:
        super().__init__()
        sides = np.array([_WIDTH / max(math.cos(math.radians(latitude.mean())), 0.05), _HEIGHT])
        halves = 0.53 * sides * max(*([np.ptp(longitude), np.ptp(latitude)] / sides), 1e-6)
        middles = ((each.min() + each.max()) / 2 for each in (longitude, latitude))
        across, up = (number_scale(m - h, m + h, 8) for m, h in zip(middles, halves, strict=True))
        self.area = self.panel("Degrees north and east", across, up, _HEIGHT)

    def dots(
        self, longitude: Any, latitude: Any, values: Any, ramp: ColourRamp, low_on_top: bool = False
    ) -> None:
        shade = (ramp.scale.share(values).clip(0, 1) * _SHADES).round()
        size = float(np.clip(200 / max(len(values), 1) ** 0.5, 1.5, 12))
        for level in np.unique(shade)[:: -1 if low_on_top else 1]:
            colour = "#" + ramp.at_shares(level / _SHADES)[:3].tobytes().hex()
            x, y = self.area.x(longitude[shade == level]), self.area.y(latitude[shade == level])
            self.path("M# #h0", x, y, stroke=colour, stroke_width=size, stroke_linecap="round")
        self.colour_bar(ramp)
