"""The mean signal of some radios over each floor, on a grid that is coarse enough to be quick."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.radio import RADIO, RadioSetup
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.mesh.layout import mesh_layouts
from dwellsim.radio.obstacles import obstacles_in
from dwellsim.radio.propagation import mean_losses
from dwellsim.radio.sections import PropagationSpec
from dwellsim.radio.standards.base import RadioBand
from dwellsim.space import Plan, PlanSpec
from dwellsim.space.site import Site, Spot

Floats = NDArray[np.float64]
#: A spot, a power in dBm and a band.
Source = tuple[Spot, float, RadioBand]

_MOST_CELLS, _MOST_RADIOS = 20_000, 200
_SILENCE_DBM = -200.0


def setup_without_radios(plan: PlanSpec, site: Site, propagation: PropagationSpec) -> RadioSetup:
    """A building's obstacles and propagation, with no radios."""
    return RadioSetup(np.empty(0, RADIO), obstacles_in(plan, site), propagation.settings())


def strongest(
    plan: Plan,
    setup: RadioSetup,
    sources: Iterable[Source],
    floor: int,
    most_cells: int = _MOST_CELLS,
) -> Any:
    """The strongest signal in each cell in dBm, masked where there is no floor."""
    frame, side = plan.frame, tiles_to_a_side(plan, most_cells)
    tiles = np.arange(frame.size).reshape(frame.floors, frame.rows, frame.columns)
    cells = tiles[floor - frame.lowest, ::side, ::side]
    is_floor, dbm = plan.layout.is_floor[cells], np.full(cells.shape, _SILENCE_DBM)
    dbm[is_floor] = strongest_at(setup, sources, floor, *frame.centre(cells[is_floor]))
    return np.ma.array(dbm, mask=~is_floor)


def strongest_at(
    setup: RadioSetup, sources: Iterable[Source], floor: int, x: Floats, y: Floats
) -> Floats:
    """The strongest mean signal at these points of one floor, in dBm.

    Walls are counted only for a source that would be the strongest so far if there were none.
    """
    dbm, obstacles = np.full(len(x), _SILENCE_DBM), _obstacles_by_floor(setup, floor)
    no_walls = setup._replace(obstacles=setup.obstacles[:0].copy())

    def signal(source: Source, within: RadioSetup, chosen: Any) -> Floats:
        spot, power, band = source
        place = int(spot.floor), float(spot.x), float(spot.y)
        return power - mean_losses(within, band, place, floor, x[chosen], y[chosen])

    listed, everywhere = list(sources), np.arange(len(x))
    nearest, best_case = np.zeros(len(x), np.int64), dbm.copy()
    for number, source in enumerate(listed):
        unhindered = signal(source, no_walls, everywhere)
        nearest[unhindered > best_case] = number
        best_case = np.maximum(best_case, unhindered)
    for number in np.unique(nearest).tolist() if listed else ():
        own = nearest == number
        dbm[own] = signal(listed[number], obstacles(listed[number][0].floor), own)
    for number, source in enumerate(listed):
        may_win = (signal(source, no_walls, everywhere) > dbm) & (nearest != number)
        if may_win.any():
            rival = signal(source, obstacles(source[0].floor), may_win)
            dbm[may_win] = np.maximum(dbm[may_win], rival)
    return dbm


def _obstacles_by_floor(setup: RadioSetup, floor: int) -> Callable[[int], RadioSetup]:
    """For another floor, the setup with only the obstacles between that floor and this one."""

    @cache
    def between(other: int) -> RadioSetup:
        floors = setup.obstacles["floor"]
        return setup._replace(obstacles=setup.obstacles[(floors == floor) | (floors == other)])

    return between


def coverage(
    checked: CheckedRadios | None, plan: Plan, names: Collection[str]
) -> dict[str, Any] | None:
    """For each floor, the strongest signal in each cell, row by row. It is 0 off the floor.

    The hubs of a mesh bring their routers with them.
    """
    frame = plan.frame
    if checked is None:
        return None
    names = {*names, *_routers_beside(checked, names)}
    chosen = [
        (radio.spot, radio.spec)
        for radio in checked.radios
        if radio.name in names and radio.spot and radio.spec.standard.access.wireless
    ]
    chosen = sorted(chosen, key=lambda each: not each[1].hub)[:_MOST_RADIOS]
    if not chosen:
        return None
    sources = [(spot, spec.power_dbm, spec.standard.band()) for spot, spec in chosen]
    floors = {
        floor: strongest(plan, checked.setup, sources, floor).round().clip(max=-1).filled(0)
        for floor in range(frame.lowest, frame.lowest + frame.floors)
    }
    return {
        "columns": floors[frame.lowest].shape[1],
        "cell": tiles_to_a_side(plan, _MOST_CELLS) * frame.tile_m,
        "sensitivity": float(chosen[0][1].sensitivity_dbm),
        "floors": {floor: dbm.astype(int).ravel().tolist() for floor, dbm in floors.items()},
    }


def _routers_beside(checked: CheckedRadios, names: Collection[str]) -> Iterator[str]:
    """The routers of these radios' meshes that have a route if there is no shadowing."""
    standards = {radio.spec.standard for radio in checked.radios if radio.name in names}
    if any(standard.mesh for standard in standards):
        even = checked.setup.propagation._replace(shadowing_db=0.0, obstructed_shadowing_db=0.0)
        unshadowed = replace(checked, setup=checked.setup._replace(propagation=even))
        for layout in mesh_layouts(unshadowed, 0):
            if layout.standard in standards:
                routes = layout.graph.routes()
                for number in layout.fixed[routes["relays"] & (routes["hops"] > 0)]:
                    yield checked.radios[number].name


def tiles_to_a_side(plan: Plan, most_cells: int) -> int:
    return 1 + int((plan.frame.size / most_cells) ** 0.5)
