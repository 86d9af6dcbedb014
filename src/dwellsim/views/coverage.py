"""The mean signal of some radios over each floor, on a grid that is coarse enough to be quick."""

from collections.abc import Collection
from typing import Any

import numpy as np

from dwellsim.radio.propagation import mean_losses
from dwellsim.scenario import Scenario

_MOST_CELLS, _MOST_RADIOS = 20_000, 50


def coverage(scenario: Scenario, names: Collection[str]) -> dict[str, Any] | None:
    """For each floor, the dBm of the strongest in each cell, row by row; 0 where is no floor."""
    fitted, frame = scenario.premises.radios, scenario.plan.frame
    if fitted is None:
        return None
    sources = [
        (radio.spot, setup)
        for radio, setup in zip(fitted.radios, fitted.air.radios, strict=True)
        if radio.name in names and radio.spot and radio.spec.type != "wired"
    ][:_MOST_RADIOS]
    if not sources:
        return None
    every = 1 + int((frame.size / _MOST_CELLS) ** 0.5)
    tiles = np.arange(frame.size).reshape(frame.floors, frame.rows, frame.columns)
    cells, floors = tiles[:, ::every, ::every], {}
    for floor, chosen in enumerate(cells.reshape(frame.floors, -1), frame.lowest):
        x, y = frame.centre(chosen)
        each = [
            setup["power"] - mean_losses(fitted.air, (spot.floor, spot.x, spot.y), floor, x, y)
            for spot, setup in sources
        ]
        dbm = np.max(each, axis=0).round().clip(max=-1) * scenario.plan.layout.is_floor[chosen]
        floors[floor] = dbm.astype(int).tolist()
    return {
        "columns": cells.shape[2],
        "cell": every * frame.tile_m,
        "sensitivity": float(sources[0][1]["sensitivity"]),
        "floors": floors,
    }
