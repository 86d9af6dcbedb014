"""The loss between two places: distance, walls, floors, shadowing and fading."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, inlined, inner, normal, uniform
from dwellsim.compiled.randomness import draw
from dwellsim.messages.radio import RadioSetup
from dwellsim.messages.records import Records
from dwellsim.radio.standards.base import RadioBand

#: floor, x, y
Position = tuple[int, float, float]

_STOREY_M = 3.0
_SHADOW_CELL_M = 2.0


@inner
def mean_loss(setup: RadioSetup, band: RadioBand, a: Position, b: Position) -> tuple[float, bool]:
    """The loss in dB by the multi-wall model of COST 231, and whether anything stands between."""
    if b < a:  # so that a ray through the very end of a wall counts alike both ways
        a, b = b, a
    floors = b[0] - a[0]
    squared = (b[1] - a[1]) ** 2 + (b[2] - a[2]) ** 2 + (floors * _STOREY_M) ** 2
    loss = band.loss_at_one_metre_db + 5 * setup.propagation.exponent * math.log10(
        max(squared, 1.0)
    )
    obstacles, ghz = setup.obstacles, band.ghz_above
    if floors == 0:
        between = _through(obstacles, ghz, a[0], a[1], a[2], b[1], b[2])
    else:
        x, y = (a[1] + b[1]) / 2, (a[2] + b[2]) / 2
        between = 18.3 * floors ** ((floors + 2) / (floors + 1) - 0.46) * band.floor_factor
        between += _through(obstacles, ghz, a[0], a[1], a[2], x, y)
        between += _through(obstacles, ghz, b[0], x, y, b[1], b[2])
    return loss + between * band.obstacle_factor, between > 0


@inner
def _through(
    obstacles: Records, ghz_above: float, floor: int, x0: float, y0: float, x1: float, y1: float
) -> float:
    """The loss of the obstacles on a ray."""
    loss = 0.0
    for number in range(len(obstacles)):
        if _crosses(obstacles[number], floor, x0, y0, x1, y1):
            loss += loss_of(obstacles[number], ghz_above)
    return loss


@inlined
def loss_of(wall: Any, ghz_above: float) -> float:
    return float(wall["loss"] * (1 + wall["growth"] * ghz_above))


@inlined
def _crosses(wall: Any, floor: int, x0: float, y0: float, x1: float, y1: float) -> bool:
    """A ray does not cross what it only starts or ends on, and crosses one of two that join."""
    if wall["floor"] != floor:
        return False
    dx, dy = x1 - x0, y1 - y0
    ax, ay, bx, by = wall["x0"] - x0, wall["y0"] - y0, wall["x1"] - x0, wall["y1"] - y0
    if (dx * ay > dy * ax) == (dx * by > dy * bx):
        return False
    at_start = ax * by - ay * bx
    return bool(at_start * (at_start + (bx - ax) * dy - (by - ay) * dx) < -1e-12)


@inner
def lies_between(wall: Any, a: Position, b: Position) -> bool:
    """Whether `mean_loss` counts an obstacle."""
    if b < a:
        a, b = b, a
    if a[0] == b[0]:
        return _crosses(wall, a[0], a[1], a[2], b[1], b[2])
    x, y = (a[1] + b[1]) / 2, (a[2] + b[2]) / 2
    return _crosses(wall, a[0], a[1], a[2], x, y) or _crosses(wall, b[0], x, y, b[1], b[2])


@inner
def may_lie_between(wall: Any, a: Position, b: Position) -> bool:
    """Whether the straight line through two places meets an obstacle, on whichever floor."""
    dx, dy = b[1] - a[1], b[2] - a[2]
    first = dx * (wall["y0"] - a[2]) - dy * (wall["x0"] - a[1])
    second = dx * (wall["y1"] - a[2]) - dy * (wall["x1"] - a[1])
    return bool(first * second <= 1e-9)


@inner
def place_loss(
    setup: RadioSetup, band: RadioBand, key: np.uint64, a: Position, b: Position
) -> float:
    """The loss with shadowing, which is fixed for each pair of cells of the plan."""
    loss, obstructed = mean_loss(setup, band, a, b)
    deviation = deviation_db(setup, obstructed)
    return loss + deviation * shadow(key, a, b) if deviation else loss


@inlined
def deviation_db(setup: RadioSetup, obstructed: bool) -> float:
    propagation = setup.propagation
    return propagation.obstructed_shadowing_db if obstructed else propagation.shadowing_db


@inner
def shadow(key: np.uint64, a: Position, b: Position) -> float:
    """The shadowing between two places, in standard deviations."""
    first, second = _cell(a), _cell(b)
    return normal(draw(draw(key, min(first, second)), max(first, second)), 0)


@inner
def _cell(place: Position) -> int:
    column, row = math.floor(place[1] / _SHADOW_CELL_M), math.floor(place[2] / _SHADOW_CELL_M)
    return (place[0] * 2**20 + row) * 2**20 + column


@inlined
def fade(setup: RadioSetup, key: np.uint64, counter: int) -> float:
    """The factor by which Rayleigh fading changes the power of one frame at one receiver."""
    return 1e-30 - math.log(1 - uniform(key, counter)) if setup.propagation.fading else 1.0


@compiled
def mean_losses(
    setup: RadioSetup,
    band: RadioBand,
    source: Position,
    floor: int,
    x: NDArray[np.float64],
    y: NDArray[np.float64],
) -> NDArray[np.float64]:
    """The mean loss from one source to many points of one floor."""
    losses = np.empty(len(x))
    for number in range(len(x)):
        losses[number] = mean_loss(setup, band, source, (floor, x[number], y[number]))[0]
    return losses
