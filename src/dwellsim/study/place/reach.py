"""The places where a hub or router could go, and what it would reach from each."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from dwellsim.messages.radio import RadioSetup
from dwellsim.radio import RadioStandard
from dwellsim.radio.spec import RadioSpec
from dwellsim.space import Layout, Tiles
from dwellsim.space.footprints import middle
from dwellsim.space.site import Spot
from dwellsim.space.tiles import OUTSIDE
from dwellsim.study.arrays import Floats
from dwellsim.study.place.coverage import SamplePoints, losses
from dwellsim.study.place.needs import Bits, Flags, PointGroups
from dwellsim.study.place.sampling import spread

_LATTICE, _LATTICE_FOR_A_ROOM, _MOST_PLACES = 600, 6, 3_000
#: A signal is strong if it is this far above what is needed.
STRONG_DB = 10
#: A room is looked at in full if one of its scouted tiles lacks no more than this.
_SCOUTED, _HOPEFUL_DB = 6, 8


class FixedRadio(NamedTuple):
    """A radio that is there, or that could be."""

    spot: Spot
    spec: RadioSpec


def places_for(layout: Layout, devices: Sequence[Spot]) -> Tiles:
    """A lattice of tiles, with the middle of each room and a tile at each device."""
    lattice = min(max(_LATTICE, _LATTICE_FOR_A_ROOM * len(layout.rooms)), _MOST_PLACES)
    own = [middle(layout, tiles) for tiles in layout.rooms.values() if len(tiles)]
    beside = [tiles[len(tiles) // 4] for tiles in layout.rooms.values() if len(tiles)]
    under = [int(layout.frame.under(*spot)) for spot in devices[:: 1 + len(devices) // _LATTICE]]
    tiles = np.array([*own, *beside, *(tile for tile in under if tile != OUTSIDE)], np.int64)
    tiles = np.union1d(spread(layout, lattice), tiles[layout.is_floor[tiles]])
    # In a doorway through a thick wall, a radio would seem to have half a door on each side.
    in_doorways = np.concatenate([tiles[:0], *layout.doors.values()])
    return np.setdiff1d(tiles, np.setdiff1d(in_doorways, own))


def points_of(spots: Sequence[Spot]) -> SamplePoints:
    floor, x, y = np.array(spots, np.float64).reshape(-1, 3).T
    return SamplePoints(floor.astype(np.int64), x.copy(), y.copy())


class ReachFinder:
    """The mean signals of some radios of one standard, worked out only where they can matter."""

    def __init__(
        self, setup: RadioSetup, standard: type[RadioStandard], radios: Sequence[FixedRadio]
    ) -> None:
        self.standard, self.radios = standard, radios
        self.no_walls = setup._replace(obstacles=setup.obstacles[:0].copy())
        floors = setup.obstacles["floor"]
        self.between = cache(
            lambda a, b: setup._replace(obstacles=setup.obstacles[(floors == a) | (floors == b)])
        )

    def margins_db(self, others: Sequence[FixedRadio], least_db: float) -> Floats:
        """How far each radio and each of the `others` are above one another's sensitivity.

        That is in the weaker direction, unless the standard only sends to hubs. A margin that is
        below `least_db` may be given too high, but stays below it.
        """
        return np.array(list(self._margins(others, least_db)))

    def mutual_margins_db(self, least_db: float) -> Floats:
        """The same between the radios themselves. A radio has none with itself."""
        found = np.full((len(self.radios),) * 2, -np.inf)
        for number, row in enumerate(self._margins(self.radios, least_db, only_earlier=True)):
            found[number, :number] = found[:number, number] = row
        return found

    def _margins(
        self, others: Sequence[FixedRadio], least_db: float, only_earlier: bool = False
    ) -> Iterator[Floats]:
        points = points_of([each.spot for each in others])
        power = np.array([each.spec.power_dbm for each in others])
        sensitivity = np.array([each.spec.sensitivity_dbm for each in others])
        for number, (spot, spec) in enumerate(self.radios):
            allowed, part = power - spec.sensitivity_dbm, slice(number if only_earlier else None)
            if self.standard.access.two_way:
                allowed = np.minimum(allowed, spec.power_dbm - sensitivity)
            yield self._spare_db(spot, _part(points, part), allowed[part] - least_db) + least_db

    def rooms(
        self, layout: Layout, rooms: Mapping[str, Tiles], threshold_dbm: float
    ) -> tuple[Bits, Bits, Floats]:
        """The tiles that each radio covers, those that it covers strongly, and its appeal."""
        groups = PointGroups(np.array([len(tiles) for tiles in rooms.values()]))
        tiles = np.concatenate(list(rooms.values()))
        points = SamplePoints(layout.frame.address(tiles)[0], *layout.frame.centre(tiles))
        firsts = np.cumsum(groups.sizes) - groups.sizes
        shares = np.linspace(0, 1, _SCOUTED) * (groups.sizes[:, None] - 1)
        scouts = _part(points, (firsts[:, None] + shares.astype(np.int64)).ravel())
        covers, strongly = np.zeros((2, len(self.radios), len(groups.everything)), np.uint64)
        appeal = np.zeros(len(self.radios))
        for number, (spot, spec) in enumerate(self.radios):
            allowed_db = spec.power_dbm - threshold_dbm
            scouted = self._spare_db(spot, scouts, allowed_db + _HOPEFUL_DB).reshape(-1, _SCOUTED)
            hopeful = scouted.max(axis=1) >= 0
            hopeful |= np.array(list(rooms)) == layout.room_name(int(layout.frame.under(*spot)))
            chosen, spare_db = np.repeat(hopeful, groups.sizes), np.full(len(tiles), -np.inf)
            spare_db[chosen] = self._spare_db(spot, _part(points, chosen), allowed_db)
            covers[number], strongly[number] = groups.packed(spare_db >= np.c_[[0, STRONG_DB]])
            appeal[number] = appeal_of(spare_db)
        return covers, strongly, appeal

    def _spare_db(self, spot: Spot, points: SamplePoints, allowed_db: Floats | float) -> Floats:
        """How far the loss is below what is allowed. Walls count only where that is 0 or more."""
        allowed_db = np.broadcast_to(allowed_db, len(points.x))
        spare_db = allowed_db - losses(self.no_walls, self.standard, spot, points)
        for floor in np.unique(points.floor[spare_db >= 0]).tolist():
            own, setup = (points.floor == floor) & (spare_db >= 0), self.between(spot.floor, floor)
            spare_db[own] = allowed_db[own] - losses(setup, self.standard, spot, _part(points, own))
        return spare_db


def appeal_of(spare_db: Floats) -> float:
    """From 0 to 1. It is higher where the weaker signals are stronger."""
    return float(np.mean(1 - 0.95 ** np.maximum(spare_db, 0))) if len(spare_db) else 0.0


def _part(points: SamplePoints, chosen: Flags | Tiles | slice) -> SamplePoints:
    return SamplePoints(points.floor[chosen], points.x[chosen], points.y[chosen])
