"""Remembers the loss between fixed radios, so that a frame need not be traced through the walls."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import inlined, inner
from dwellsim.messages.radio import RadioSetup
from dwellsim.messages.records import Records, record
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.propagation import (
    deviation_db,
    lies_between,
    loss_of,
    mean_loss,
    place_loss,
    shadow,
)
from dwellsim.radio.standards.base import RadioBand

_MOST_OPENINGS, _MOST_PATHS = 9, 65_537
#: The path from one radio to another. Its `loss_db` leaves out shadowing, and the `crossed` doors
#: and windows in `openings`, whose losses change. `pair` is 0 while the record is not in use.
PATH = record(
    float64="loss_db shadow",
    int32=f"pair openings*{_MOST_OPENINGS}",
    int16="crossed",
    bool="walled",
)


class KnownPaths(NamedTuple):
    """The paths that have been traced. Each has one place, from which another may push it."""

    paths: Records
    #: The obstacles that never change, and the numbers of the others.
    walls: Records
    openings: NDArray[np.int64]


def no_paths(checked: CheckedRadios) -> KnownPaths:
    pieces = sorted(number for each in checked.openings.values() for number, _ in each)
    openings = np.array(pieces, np.int64)
    paths = np.zeros(min(len(checked.radios) ** 2, _MOST_PATHS), PATH)
    return KnownPaths(paths, np.delete(checked.setup.obstacles, openings), openings)


@inlined
def fixed_loss(
    known: KnownPaths,
    setup: RadioSetup,
    band: RadioBand,
    key: np.uint64,
    sender: int,
    receiver: int,
) -> float:
    """The `place_loss` between two fixed radios. `band` is the sender's."""
    pair = sender * len(setup.radios) + receiver
    path = known.paths[pair if pair < len(known.paths) else pair % _MOST_PATHS]
    if path["pair"] != pair + 1:
        path["pair"] = pair + 1
        _trace(known, setup, band, key, path)
    if path["crossed"] > _MOST_OPENINGS:
        return place_loss(setup, band, key, place_of(setup, sender), place_of(setup, receiver))
    shut_db = 0.0
    for nth in range(path["crossed"]):
        shut_db += loss_of(setup.obstacles[path["openings"][nth]], band.ghz_above)
    shadow_db = deviation_db(setup, path["walled"] or shut_db > 0) * path["shadow"]
    return float(path["loss_db"] + shut_db * band.obstacle_factor + shadow_db)


@inlined
def place_of(setup: RadioSetup, number: int) -> tuple[int, float, float]:
    """Where a fixed radio is."""
    settings = setup.radios[number]
    return settings["floor"], settings["x"], settings["y"]


@inner
def _trace(
    known: KnownPaths, setup: RadioSetup, band: RadioBand, key: np.uint64, path: Any
) -> None:
    sender, receiver = divmod(path["pair"] - 1, len(setup.radios))
    a, b = place_of(setup, sender), place_of(setup, receiver)
    only_walls = RadioSetup(setup.radios, known.walls, setup.propagation)
    path["loss_db"], path["walled"] = mean_loss(only_walls, band, a, b)
    path["shadow"], path["crossed"] = shadow(key, a, b), 0
    for number in known.openings:
        if path["crossed"] <= _MOST_OPENINGS and lies_between(setup.obstacles[number], a, b):
            if path["crossed"] < _MOST_OPENINGS:
                path["openings"][path["crossed"]] = number
            path["crossed"] += 1
