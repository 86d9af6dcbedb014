"""The meshes of a scenario: which radios each has, and the links between the fixed ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled
from dwellsim.messages.radio import FIXED, RadioSetup
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.paths import place_of
from dwellsim.radio.propagation import place_loss
from dwellsim.radio.routing import END_DEVICE, HUB, ROUTER, MeshGraph
from dwellsim.radio.standards.base import RadioBand, RadioStandard


class MeshLayout(NamedTuple):
    """All the radios of one standard that forms a mesh."""

    standard: type[RadioStandard]
    #: The numbers of the fixed radios, in the order of the graph's.
    fixed: NDArray[np.int64]
    graph: MeshGraph
    carried_stations: NDArray[np.int64]
    has_carried_hub: bool


def mesh_layouts(checked: CheckedRadios, shadow_key: int) -> Iterator[MeshLayout]:
    """The links have this shadowing, and the doors and windows are as at the start."""
    specs, all_settings = [radio.spec for radio in checked.radios], checked.setup.radios
    is_fixed, is_hub = all_settings["agent"] == FIXED, all_settings["hub"]
    for standard in dict.fromkeys(spec.standard for spec in specs if spec.standard.mesh):
        own = np.array([spec.standard is standard for spec in specs])
        fixed = np.flatnonzero(own & is_fixed)
        routes = np.array([radio.mesh_role == "router" for radio in checked.radios])
        roles = np.where(is_hub, HUB, np.where(routes, ROUTER, END_DEVICE))[fixed]
        setup = checked.setup._replace(radios=all_settings[fixed])
        losses = _losses(setup, standard.band(), np.uint64(shadow_key), roles != END_DEVICE)
        graph = MeshGraph.from_losses(
            standard,
            losses,
            roles,
            setup.radios["power"],
            setup.radios["sensitivity"],
            [specs[number].most_children for number in fixed],
        )
        carried = own & ~is_fixed
        stations = np.flatnonzero(carried & ~is_hub)
        yield MeshLayout(standard, fixed, graph, stations, bool((carried & is_hub).any()))


@compiled
def _losses(
    setup: RadioSetup, band: RadioBand, key: np.uint64, may_relay: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """The loss between each pair. It is infinite between two end devices, which have no link."""
    losses = np.full((len(may_relay), len(may_relay)), np.inf)
    for a in range(len(may_relay)):
        for b in range(a):
            if may_relay[a] or may_relay[b]:
                here, there = place_of(setup, a), place_of(setup, b)
                losses[a, b] = losses[b, a] = place_loss(setup, band, key, here, there)
    return losses
