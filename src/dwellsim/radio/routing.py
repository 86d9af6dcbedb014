"""The routes of a mesh, and who is cut off when one radio fails. Nothing is simulated here."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dwellsim.compiled import compiled, inner
from dwellsim.messages.records import Records, record
from dwellsim.radio.standards.base import RadioStandard
from dwellsim.radio.standards.mesh_rules import MeshRules

#: What a radio can be. A ROUTER that is not needed as one is a child, like an END_DEVICE.
HUB, ROUTER, END_DEVICE = range(3)
#: As a next hop, a cost or a number of hops: there is no route.
NO_ROUTE = -1
#: The cost of a link that is too weak to use.
NO_LINK = 1_000_000
#: A radio's route. `next_hop` is a child's parent. A hub has none, and 0 as its `cost` and `hops`.
#: `relays` is true of the hubs and routers that others can send through. `joined` is the hub
#: that the radio's latest route led to.
ROUTE = record(int64="next_hop cost hops joined", bool="relays")

_Integers = NDArray[np.int64]
_UNSERVED_COST = 1_000  # in the choice of routers, what a radio with no route counts as


class _MeshLinks(NamedTuple):
    """What the loops know of a mesh. `rules` is one MESH_RULES record."""

    rules: Records
    costs: NDArray[np.int32]
    margins_db: NDArray[np.float64]
    roles: _Integers
    #: How many children each can have.
    children: _Integers
    #: The only hub that each may use, or NO_ROUTE if it may use any.
    bound_to: _Integers


class MeshGraph:
    """The fixed radios of one mesh and the links between them, by the radios' numbers.

    `margins_db[a, b]` is how far a's mean signal is above b's sensitivity. A link counts by its
    weaker direction. `roles` holds HUB, ROUTER or END_DEVICE for each radio.
    """

    def __init__(
        self,
        rules: MeshRules,
        margins_db: NDArray[np.float64],
        roles: ArrayLike,
        children: ArrayLike | None = None,
    ) -> None:
        self.rules = rules.as_record()
        self.margins_db = np.ascontiguousarray(np.minimum(margins_db, margins_db.T), np.float64)
        np.fill_diagonal(self.margins_db, -np.inf)
        #: The cost of each link, or NO_LINK.
        self.costs = _link_costs(self.rules, self.margins_db)
        self.roles = np.array(roles, np.int64)
        self.children = np.zeros_like(self.roles)
        self.children[:] = rules.most_children if children is None else children

    @classmethod
    def from_losses(
        cls,
        standard: type[RadioStandard],
        losses_db: NDArray[np.float64],
        roles: ArrayLike,
        power_dbm: ArrayLike | None = None,
        sensitivity_dbm: ArrayLike | None = None,
        children: ArrayLike | None = None,
    ) -> Self:
        """From the mean loss between each pair. The last three default to the standard's."""
        if standard.mesh is None:
            raise ValueError(f"{standard.title} forms no mesh.")
        power = np.reshape(standard.power_dbm if power_dbm is None else power_dbm, (-1, 1))
        least = np.ravel(standard.sensitivity_dbm if sensitivity_dbm is None else sensitivity_dbm)
        return cls(standard.mesh, power - losses_db - least, roles, children)

    def set_margin(self, a: int, b: int, margin_db: float) -> None:
        self.margins_db[a, b] = self.margins_db[b, a] = margin_db
        self.costs[a, b] = self.costs[b, a] = link_cost(self.rules[0], margin_db)

    def routes(
        self,
        working: NDArray[np.bool_] | None = None,
        before: Records | None = None,
        taken: _Integers | None = None,
    ) -> Records:
        """A ROUTE for each radio, with only those that are `working`. By default all are.

        With the routes from `before` a change, routers stay routers and children keep their
        parents where they can. If the rules say so, all keep to the hubs that they have joined.
        `taken` lists the parent of each child that is not in the graph.
        """
        room = self.children - (0 if taken is None else np.bincount(taken, None, len(self.roles)))
        before = no_routes(len(self.roles)) if before is None else before
        bound_to = np.where(self.rules["keeps_to_hub"], before["joined"], NO_ROUTE)
        links = _MeshLinks(self.rules, self.costs, self.margins_db, self.roles, room, bound_to)
        if working is None:
            working = np.ones(len(self.roles), np.bool_)
        return _routes(links, working, before)

    def cut_off(self, working: NDArray[np.bool_] | None = None) -> dict[int, _Integers]:
        """For each hub or router whose loss would leave others with no route: those others."""
        whole, found = self.routes(working), {}
        served = whole["hops"] != NO_ROUTE
        for number in np.unique(whole["next_hop"][whole["next_hop"] != NO_ROUTE]).tolist():
            others = np.ones(len(whole), np.bool_) if working is None else working.copy()
            others[number] = False
            if (lost := served & others & (self.routes(others, whole)["hops"] == NO_ROUTE)).any():
                found[number] = np.flatnonzero(lost)
        return found


def no_routes(count: int) -> Records:
    return np.array([(NO_ROUTE, NO_ROUTE, NO_ROUTE, NO_ROUTE, False)], ROUTE).repeat(count)


@inner
def link_cost(rules: Any, margin_db: float) -> int:
    for level in range(rules["levels"]):
        if margin_db >= rules["level_margins_db"][level]:
            return int(rules["level_costs"][level])
    return NO_LINK


@inner
def parent_rank(rules: Any, parent: Any, cost: int, margin_db: float) -> float:
    """Lower for a better parent: by the link's cost, its route's cost, and then its signal.

    It is infinite for one that cannot be the parent. `parent` has the fields of a ROUTE.
    """
    if cost > rules["most_parent_cost"] or parent["hops"] >= rules["most_hops"]:
        return np.inf
    return float((cost * NO_LINK + parent["cost"]) * 1_000 - margin_db)


@compiled
def _link_costs(rules: Records, margins_db: NDArray[np.float64]) -> NDArray[np.int32]:
    costs = np.empty(margins_db.shape, np.int32)
    for a in range(len(costs)):
        for b in range(len(costs)):
            costs[a, b] = link_cost(rules[0], margins_db[a, b])
    return costs


@compiled
def _routes(links: _MeshLinks, working: NDArray[np.bool_], before: Records) -> Records:
    """Make one more radio a router, and route again, for as long as that is allowed and helps."""
    rules, routes, able = links.rules[0], before.copy(), 0
    for number in range(len(routes)):
        able += working[number] and links.roles[number] != END_DEVICE
    for number in range(len(routes)):
        role, chosen = links.roles[number], before[number]["relays"]
        chosen = role == HUB or (role == ROUTER and (chosen or able <= rules["usual_routers"]))
        routes[number]["relays"] = working[number] and chosen
    for _ in range(len(routes)):  # each turn but the last adds a router
        routers = _route_routers(links, routes)
        _attach_children(links, working, before, routers, routes)
        if len(routers) >= rules["most_routers"]:
            return routes
        best, gain = _best_new_router(links, working, routers, routes)
        if best == NO_ROUTE or (gain == 0 and len(routers) >= rules["usual_routers"]):
            return routes
        routes[best]["relays"] = True
    _attach_children(links, working, before, _route_routers(links, routes), routes)
    return routes


@compiled
def _route_routers(links: _MeshLinks, routes: Records) -> _Integers:
    """Dijkstra's algorithm from all hubs. Returns the hubs and routers that have a route."""
    order, count = np.empty(len(routes), np.int64), 0
    for number in range(len(routes)):
        route = routes[number]
        route["next_hop"] = route["cost"] = route["hops"] = NO_ROUTE
        if route["relays"]:
            order[count], count = number, count + 1
            if links.roles[number] == HUB:
                route["cost"], route["hops"], route["joined"] = 0, 0, number
    for done in range(count):
        nearest, least = done, NO_LINK
        for place in range(done, count):
            if 0 <= routes[order[place]]["cost"] < least:
                nearest, least = place, routes[order[place]]["cost"]
        if least == NO_LINK:
            for number in order[done:count]:
                routes[number]["relays"] = False
            return order[:done]
        via = order[nearest]
        order[nearest], order[done] = order[done], via
        for number in order[done + 1 : count]:
            if _can_extend(links, routes, number, via):
                _take_if_better(links, routes, number, via)
    return order[:count]


@inner
def may_join(bound_to: int, hub: int) -> bool:
    return bound_to < 0 or bound_to == hub


@inner
def _can_extend(links: _MeshLinks, routes: Records, number: int, via: int) -> bool:
    rules, route = links.rules[0], routes[via]
    cost = route["cost"] + links.costs[via, number]
    fits = cost <= rules["most_cost"] and route["hops"] < rules["most_hops"]
    return bool(fits and may_join(links.bound_to[number], route["joined"]))


@inner
def _take_if_better(links: _MeshLinks, routes: Records, number: int, via: int) -> None:
    """Of two routes that cost the same, take that with fewer hops, and then the stronger link."""
    route, margins_db = routes[number], links.margins_db[number]
    offered = routes[via]["cost"] + links.costs[via, number], routes[via]["hops"] + 1
    own = route["cost"], route["hops"]
    stronger = offered == own and margins_db[via] > margins_db[route["next_hop"]]
    if route["cost"] == NO_ROUTE or offered < own or stronger:
        _follow(links, routes, number, via)


@inner
def _follow(links: _MeshLinks, routes: Records, number: int, via: int) -> None:
    route = routes[number]
    route["next_hop"], route["hops"] = via, routes[via]["hops"] + 1
    route["cost"] = routes[via]["cost"] + links.costs[via, number]
    route["joined"] = routes[via]["joined"]


@inner
def _rank(links: _MeshLinks, routes: Records, child: int, parent: int) -> float:
    if not may_join(links.bound_to[child], routes[parent]["joined"]):
        return np.inf
    cost, margin_db = links.costs[child, parent], links.margins_db[child, parent]
    return parent_rank(links.rules[0], routes[parent], cost, margin_db)


@compiled
def _attach_children(
    links: _MeshLinks,
    working: NDArray[np.bool_],
    before: Records,
    routers: _Integers,
    routes: Records,
) -> None:
    """Children keep their parents. Of the rest, those with the fewest in range choose first."""
    room, choices = links.children.copy(), np.zeros(len(routes), np.int64)
    for child in range(len(routes)):
        if working[child] and not routes[child]["relays"]:
            parent = before[child]["next_hop"]
            keeps = parent != NO_ROUTE and routes[parent]["relays"] and room[parent] > 0
            if keeps and _rank(links, routes, child, parent) < np.inf:
                _follow(links, routes, child, parent)
                room[parent] -= 1
            else:
                for parent in routers:
                    choices[child] += links.costs[child, parent] < NO_LINK
    for in_range in range(1, len(routers) + 1):
        for child in range(len(routes)):
            if choices[child] == in_range:
                best, least = NO_ROUTE, np.inf
                for parent in routers:
                    rank = _rank(links, routes, child, parent)
                    if room[parent] > 0 and rank < least:
                        best, least = parent, rank
                if best != NO_ROUTE:
                    _follow(links, routes, child, best)
                    room[best] -= 1


@inner
def _best_new_router(
    links: _MeshLinks, working: NDArray[np.bool_], routers: _Integers, routes: Records
) -> tuple[int, int]:
    """The radio that would lower the others' costs the most as a router, and by how much."""
    rules, best, most = links.rules[0], NO_ROUTE, -1
    for number in range(len(routes)):
        if not working[number] or links.roles[number] != ROUTER or routes[number]["relays"]:
            continue
        own, costs = NO_LINK, links.costs[number]
        for via in routers:
            if _can_extend(links, routes, number, via):
                own = min(own, routes[via]["cost"] + costs[via])
        if own == NO_LINK:
            continue
        gain = _UNSERVED_COST if routes[number]["cost"] == NO_ROUTE else 0
        for other in range(len(routes)):
            if working[other] and costs[other] <= rules["most_parent_cost"]:
                now = routes[other]["cost"]
                gain += max((_UNSERVED_COST if now == NO_ROUTE else now) - own - costs[other], 0)
        if gain > most:
            best, most = number, gain
    return best, most
