"""Makes the table `coverage`: how much of each room gets a good signal from each type of radio."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import Problems
from dwellsim.messages.rows import Rows
from dwellsim.messages.tables import COVERAGE
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.coverage import strongest_at
from dwellsim.radio.sections import RadioSections
from dwellsim.radio.spec import RadioSpec
from dwellsim.space import Plan, Tiles

#: A room counts as covered if this share of it is.
WELL_COVERED = 0.95
_FADING_MARGIN_DB = 10
#: A larger room is sampled at about this many of its tiles.
_MOST_TILES = 2_000


def thresholds_of(spec: RadioSections, problems: Problems) -> dict[str, float]:
    """The signal from which a place counts as covered, for each type that has a fixed hub."""
    found: dict[str, float] = {}
    for hub in spec.radios.values():
        if hub.hub and hub.at is not None:
            found.setdefault(hub.type, _usual_threshold(hub))
    standards = (radio.standard for radio in spec.radios.values())
    kinds = {name: each.name for each in standards for name in (each.name, *each.aliases)}
    for name, dbm in spec.propagation.coverage.items():
        if kinds.get(name) in found:
            found[kinds[name]] = dbm
        elif name not in kinds:
            problems.unknown(("propagation", "coverage", name), "radio of a type", name, kinds)
    return found


def _usual_threshold(hub: RadioSpec) -> float:
    usual = hub.standard.coverage_dbm
    if usual is None:
        return hub.sensitivity_dbm + _FADING_MARGIN_DB
    return max(usual, hub.sensitivity_dbm)


def coverage_rows(
    checked: CheckedRadios,
    serves: NDArray[np.bool_],
    plan: Plan,
    areas_m2: Mapping[str, float],
    thresholds: Mapping[str, float],
) -> Iterator[Rows]:
    """`serves` says which radios give coverage. `areas_m2` are those of the rooms' outlines."""
    frame, rooms = plan.frame, plan.layout.rooms
    samples: dict[int, dict[str, Tiles]] = {}
    for (name, tiles), floor in zip(rooms.items(), plan.layout.room_floors(), strict=True):
        samples.setdefault(floor, {})[name] = sampled_tiles(plan, tiles)
    for kind, threshold in thresholds.items():
        sources = [
            (radio.spot, radio.spec.power_dbm, radio.spec.standard.band())
            for radio, serving in zip(checked.radios, serves, strict=True)
            if serving and radio.spot and radio.spec.type == kind
        ]
        for floor, own in samples.items():
            points = frame.centre(np.concatenate(list(own.values())))
            signal = strongest_at(checked.setup, sources, floor, *points)
            parts = np.split(signal, np.cumsum([len(tiles) for tiles in own.values()])[:-1])
            rows = [
                (
                    *(kind, name, floor, areas_m2[name]),
                    *(threshold, (dbm >= threshold).mean()),
                    *(np.quantile(dbm, [0, 0.5]).round(1) if sources else (None, None)),
                )
                for name, dbm in zip(own, parts, strict=True)
            ]
            yield COVERAGE.batch(rows)


def sampled_tiles(plan: Plan, tiles: Tiles) -> Tiles:
    side, (_, first, second) = 1 + int((len(tiles) / _MOST_TILES) ** 0.5), plan.frame.address(tiles)
    on_grid: Tiles = tiles[(first % side == side // 2) & (second % side == side // 2)]
    return on_grid if len(on_grid) > _MOST_TILES / 10 else tiles
