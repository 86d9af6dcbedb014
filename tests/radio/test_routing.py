"""The routes of a mesh, beside SciPy's shortest paths and the limits of each standard."""

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from dwellsim.radio import ThreadStandard, ZigbeeStandard
from dwellsim.radio.routing import END_DEVICE, HUB, NO_LINK, NO_ROUTE, ROUTER, MeshGraph


def scattered(standard, seed, roles, side):
    points = np.random.default_rng(seed).uniform(0, side, (len(roles), 2))
    metres = np.linalg.norm(points[:, None] - points, axis=2).clip(1)
    return MeshGraph.from_losses(standard, 40 + 35 * np.log10(metres), roles)


def line(standard, count, margin):
    apart = abs(np.arange(count)[:, None] - np.arange(count))
    roles = [HUB] + [ROUTER] * (count - 1)
    return MeshGraph(standard.mesh, np.where(apart == 1, margin, -50.0), roles)


@pytest.mark.parametrize(("margin", "cost"), [(21, 1), (19, 2), (11, 2), (9, 4), (1, NO_LINK)])
def test_threads_links_cost_what_they_do_in_openthread(margin, cost):
    assert line(ThreadStandard, 2, margin).costs[0, 1] == cost


@pytest.mark.parametrize("margin", [0.5, 3.5, 4, 4.5, 6, 8, 12, 40])
def test_a_zigbee_link_costs_the_inverse_fourth_power_of_its_delivery(margin):
    delivery = np.exp(-(10 ** (-margin / 10)))
    assert line(ZigbeeStandard, 2, margin).costs[0, 1] == min(7, round(delivery**-4))


@pytest.mark.parametrize("seed", range(10))
def test_zigbees_routes_and_cuts_are_those_of_scipys_shortest_paths(seed):
    graph = scattered(ZigbeeStandard, seed, [HUB] * 2 + [ROUTER] * 28, 220)
    joined = graph.routes()["joined"]

    def shortest(without=None):
        costs = np.where(graph.costs == NO_LINK, 0, graph.costs)
        if without is not None:
            costs[joined[:, None] != joined] = 0  # each keeps to its coordinator's network
            costs[without] = costs[:, without] = 0
        return dijkstra(costs, indices=[0, 1], min_only=True)

    whole = shortest()
    assert graph.routes()["cost"].tolist() == np.where(whole < np.inf, whole, NO_ROUTE).tolist()
    lost = {n: set(np.flatnonzero((whole < np.inf) & (shortest(n) == np.inf))) for n in range(30)}
    expected = {n: others - {n} for n, others in lost.items() if others - {n}}
    assert {n: set(others) for n, others in graph.cut_off().items()} == expected


@pytest.mark.parametrize("seed", range(5))
def test_a_large_thread_mesh_keeps_to_32_routers_with_32_children_each(seed):
    roles = np.array([HUB] * 2 + [ROUTER] * 150 + [END_DEVICE] * 250)
    graph = scattered(ThreadStandard, seed, roles, 150)
    routes = graph.routes()
    assert 16 <= routes["relays"].sum() <= 32
    assert not routes["relays"][roles == END_DEVICE].any()
    assert (routes["hops"] != NO_ROUTE).all()
    assert np.bincount(routes["next_hop"][~routes["relays"]]).max() <= 32
    above, own = routes[routes["next_hop"][2:]], routes[2:]
    assert above["relays"].all()
    assert (own["hops"] == above["hops"] + 1).all()


@pytest.mark.parametrize(
    ("standard", "margin", "hops"),
    [(ThreadStandard, 30, 16), (ThreadStandard, 5, 4), (ZigbeeStandard, 30, 30)],
)
def test_a_line_ends_at_the_greatest_cost_or_number_of_hops(standard, margin, hops):
    """Thread's routers reach a cost of 15, and the last of them can have a child."""
    assert line(standard, 40, margin).routes()["hops"].max() == hops


def test_a_full_parent_leaves_a_child_out():
    graph = MeshGraph(ZigbeeStandard.mesh, np.full((26, 26), 30.0), [HUB] + [END_DEVICE] * 25)
    assert (graph.routes()["hops"] == 1).sum() == 20
