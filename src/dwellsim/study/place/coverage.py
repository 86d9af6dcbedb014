"""Estimates what share of packets some hubs would get, and how much of the floor they cover."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.radio import RadioSetup
from dwellsim.radio import RadioStandard
from dwellsim.radio.propagation import mean_losses
from dwellsim.space.site import Spot
from dwellsim.study.arrays import Floats, Integers

_LEVELS = (np.arange(4) + 0.5) / 4
_LEAST_DEVIATION_DB = 1.5  # smooths the steps between the levels
_LOGISTIC = 1.702  # this logistic curve is within 0.01 of the normal distribution


class SamplePoints(NamedTuple):
    """Points on the plan, in metres."""

    floor: Integers
    x: Floats
    y: Floats


class CoverageEstimate:
    """The benefit of hubs. A point is served unless all hubs, independently, fail to reach it."""

    def __init__(self, fails: NDArray[np.float32], staying: Floats, worth: Floats) -> None:
        """`fails`: each candidate's chance to miss each point. `staying`: that all old hubs do."""
        self.fails, self.staying, self.worth = fails, staying, worth

    def value(self, chosen: Sequence[int]) -> float:
        return float(self.worth.sum() - self._unmet(chosen).sum())

    def gains(self, chosen: Sequence[int]) -> Floats:
        unmet = self._unmet(chosen)
        scale = max(unmet.max(), 1e-300)  # single precision is slow with very small numbers
        weights = np.where(unmet > scale * 1e-12, unmet / scale, 0).astype(np.float32)
        left = np.einsum("cn,n->c", self.fails, weights).astype(np.float64)
        gains: Floats = unmet.sum() - left * scale
        return gains

    def _unmet(self, chosen: Sequence[int]) -> Floats:
        unmet: Floats = self.fails[list(chosen)].prod(axis=0, dtype=np.float64)
        return unmet * self.staying * self.worth


def losses(
    setup: RadioSetup, standard: type[RadioStandard], source: Spot, points: SamplePoints
) -> Floats:
    """The path loss from the source to each point, in dB, without shadowing."""
    found = np.empty(len(points.x))
    start = int(source.floor), float(source.x), float(source.y)
    for floor in np.unique(points.floor).tolist():
        own = points.floor == floor
        found[own] = mean_losses(setup, standard.band(), start, floor, points.x[own], points.y[own])
    return found


def failures(
    setup: RadioSetup,
    standard: type[RadioStandard],
    hub: Spot,
    points: SamplePoints,
    allowed_db: Floats,
) -> Floats:
    """The chance that shadowing takes each point's margin below each of the levels."""
    loss, propagation = losses(setup, standard, hub, points), setup.propagation
    in_the_open = losses(setup._replace(obstacles=setup.obstacles[:0]), standard, hub, points)
    obstructed = (loss > in_the_open) | (points.floor != hub.floor)
    deviation = np.where(obstructed, propagation.obstructed_shadowing_db, propagation.shadowing_db)
    above = (allowed_db - loss) - _margins_db(standard, propagation.fading)[:, None]
    odds = _LOGISTIC * above / np.maximum(deviation, _LEAST_DEVIATION_DB)
    chances: Floats = 1 / (1 + np.exp(odds.clip(-20, 20)))
    return chances


def _margins_db(standard: type[RadioStandard], fading: bool) -> Floats:
    """The margin over the sensitivity that each level of delivery needs, with Rayleigh fading."""
    each_try = 1 - (1 - _LEVELS) ** (1 / standard.access.most_tries())
    if standard.access.associates:  # a station needs its hub's frames too, to stay with it
        each_try **= 0.5
    return np.array([-10 * math.log10(-math.log(chance)) * fading for chance in each_try])
