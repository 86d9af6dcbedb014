"""Forms the meshes at the start of a run, and routes them again whenever the medium asks."""

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, uniform
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.records import Records
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.medium_state import NONE, MediumState
from dwellsim.radio.mesh import parents
from dwellsim.radio.mesh.layout import MeshLayout, mesh_layouts
from dwellsim.radio.routing import HUB, NO_ROUTE, ROUTER, no_routes


class MeshHealer:
    """The part of the medium that works out the routes of all fixed radios, between its loops."""

    def __init__(self, checked: CheckedRadios, state: MediumState) -> None:
        self.layouts = list(mesh_layouts(checked, int(state.shadow_key)))
        #: For each mesh, the usual margin of each link that a door has weakened.
        self.weakened: list[dict[tuple[int, int], float]] = [{} for _ in self.layouts]
        radios, is_hub = state.radios, checked.setup.radios["hub"]
        radios["meshed"] = [bool(radio.spec.standard.mesh) for radio in checked.radios]
        radios["sleepy"] = [radio.mesh_role == "sleepy" for radio in checked.radios]
        radios["poll"] = [radio.poll_us for radio in checked.radios]
        radios["room"] = [radio.spec.most_children for radio in checked.radios]
        radios["next_hop"] = radios["weakened"] = NONE
        radios["cost"] = radios["hops"] = np.where(is_hub, 0, NONE)
        radios["joined"] = np.where(is_hub, np.arange(len(radios)), NONE)
        radios["relays"] = is_hub & radios["meshed"]
        state.clock["reroute_at"] = 0 if self.layouts else FOREVER

    def first_polls(self, radios: Records, installed: NDArray[np.int64]) -> NDArray[np.int64]:
        """A heap with each poller at a random moment of its period, and one that is never due."""
        polling = np.flatnonzero(radios["poll"])
        if len(polling):
            _draw_first_polls(radios)
            radios["poll_at"] += installed
        polls = [*zip(radios["poll_at"][polling], polling, strict=True), (FOREVER, NONE)]
        return np.array(sorted(polls), np.int64)

    def could_relay(self, state: MediumState) -> NDArray[np.bool_]:
        """The routers, and those that would become one if a station needed them."""
        found: NDArray[np.bool_] = state.radios["relays"].copy()
        for layout in self.layouts:
            own = state.radios[layout.fixed]
            if own["relays"].sum() < layout.graph.rules[0]["most_routers"]:
                found[layout.fixed] |= (layout.graph.roles == ROUTER) & (own["hops"] != NONE)
        return found

    def reroute(self, state: MediumState) -> None:
        clock, radios = state.clock[0], state.radios
        time = int(clock["reroute_at"])
        due = radios["rejoin_at"][radios["rejoin_at"] > time].min(initial=FOREVER)
        for layout, weakened in zip(self.layouts, self.weakened, strict=True):
            # Each radio's place in the graph. The last entry is for NONE.
            places = np.full(len(radios) + 1, NO_ROUTE)
            places[layout.fixed] = np.arange(len(layout.fixed))
            own, before = radios[layout.fixed], no_routes(len(layout.fixed))
            before["next_hop"], before["relays"] = places[own["next_hop"]], own["relays"]
            before["joined"] = places[own["joined"]]
            # A carried hub has no place in the graph, so no route there leads to it.
            before["joined"][(own["joined"] != NONE) & (before["joined"] == NO_ROUTE)] = len(own)
            for place in np.flatnonzero(own["weakened"] != NONE).tolist():
                pair = place, int(places[own["weakened"][place]])
                weakened.setdefault(pair, float(layout.graph.margins_db[pair]))
            _measure_again(state, layout, weakened, time)
            if weakened and layout.standard.mesh:
                due = min(due, time + layout.standard.mesh.timeout_us)
            working = (own["off"] == 0) & (own["rejoin_at"] <= time)
            taken = places[radios["next_hop"][layout.carried_stations]]
            routes = layout.graph.routes(working, before, taken[taken != NO_ROUTE])
            routes["next_hop"] = np.append(layout.fixed, NONE)[routes["next_hop"]]
            order = routes["hops"].argsort(kind="stable")
            order = order[layout.graph.roles[order] != HUB]
            parents.take_routes(
                state, layout.fixed[order], routes[order], layout.carried_stations, time
            )
        radios["weakened"], clock["reroute_at"] = NONE, due


def _measure_again(
    state: MediumState, layout: MeshLayout, weakened: dict[tuple[int, int], float], time: int
) -> None:
    for (a, b), usual in list(weakened.items()):
        margin = _margin_db(state, int(layout.fixed[a]), int(layout.fixed[b]), time)
        if margin >= usual - 1e-6:
            margin = weakened.pop((a, b))
        layout.graph.set_margin(a, b, margin)


@compiled
def _margin_db(state: MediumState, number: int, other: int, time: int) -> float:
    return parents.margin_db(state, number, other, time)


@compiled
def _draw_first_polls(radios: Records) -> None:
    for number in range(len(radios)):
        radios[number]["poll_at"] = int(uniform(radios[number]["key"], -3) * radios[number]["poll"])
