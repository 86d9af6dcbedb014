"""The mean signal of some radios over each floor, on a grid that is coarse enough to be quick."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from dwellsim.messages.radio import RADIO, RadioSetup
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.obstacles import obstacles_in
from dwellsim.radio.propagation import mean_losses
from dwellsim.radio.spec import PropagationSpec
from dwellsim.radio.standards.base import RadioBand
from dwellsim.space import Plan, PlanSpec
from dwellsim.space.site import Site, Spot

_MOST_CELLS, _MOST_RADIOS = 20_000, 50
_SILENCE_DBM = -200.0


def setup_without_radios(plan: PlanSpec, site: Site, propagation: PropagationSpec) -> RadioSetup:
    """A building's obstacles and propagation, with no radios."""
    return RadioSetup(np.empty(0, RADIO), obstacles_in(plan, site), propagation.settings())


def strongest(
    plan: Plan,
    setup: RadioSetup,
    sources: Iterable[tuple[Spot, float, RadioBand]],
    floor: int,
    most_cells: int = _MOST_CELLS,
) -> Any:
    """The strongest signal in each cell in dBm, masked where there is no floor.

    Each source is a spot, a power in dBm and a band.
    """
    frame, side = plan.frame, _tiles_to_a_side(plan, most_cells)
    tiles = np.arange(frame.size).reshape(frame.floors, frame.rows, frame.columns)
    cells = tiles[floor - frame.lowest, ::side, ::side]
    dbm, (x, y) = np.full(cells.size, _SILENCE_DBM), frame.centre(cells.ravel())
    for spot, power, band in sources:
        source = int(spot.floor), float(spot.x), float(spot.y)
        dbm = np.maximum(dbm, power - mean_losses(setup, band, source, floor, x, y))
    return np.ma.array(dbm.reshape(cells.shape), mask=~plan.layout.is_floor[cells])


def coverage(
    checked: CheckedRadios | None, plan: Plan, names: Collection[str]
) -> dict[str, Any] | None:
    """For each floor, the strongest signal in each cell, row by row. It is 0 off the floor."""
    frame = plan.frame
    if checked is None:
        return None
    chosen = [
        (radio.spot, radio.spec)
        for radio in checked.radios
        if radio.name in names and radio.spot and radio.spec.standard.access.wireless
    ][:_MOST_RADIOS]
    if not chosen:
        return None
    sources = [(spot, spec.power_dbm, spec.standard.band()) for spot, spec in chosen]
    floors = {
        floor: strongest(plan, checked.setup, sources, floor).round().clip(max=-1).filled(0)
        for floor in range(frame.lowest, frame.lowest + frame.floors)
    }
    return {
        "columns": floors[frame.lowest].shape[1],
        "cell": _tiles_to_a_side(plan, _MOST_CELLS) * frame.tile_m,
        "sensitivity": float(chosen[0][1].sensitivity_dbm),
        "floors": {floor: dbm.astype(int).ravel().tolist() for floor, dbm in floors.items()},
    }


def _tiles_to_a_side(plan: Plan, most_cells: int) -> int:
    return 1 + int((plan.frame.size / most_cells) ** 0.5)
