"""What is wrong with a mesh as it is planned: radios with no route, and critical routers."""

from collections.abc import Iterable, Iterator

import numpy as np

from dwellsim.core.errors import some
from dwellsim.messages.rows import Labels, Rows
from dwellsim.messages.tables import CRITICAL_ROUTERS
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.mesh.layout import MeshLayout
from dwellsim.radio.routing import END_DEVICE, HUB, NO_ROUTE

_NAMED = 10
_FULL = "Every parent in range is full. Add a router or a hub, or raise children."
_AT_LIMIT = "The mesh is at its limit of routers, hops or cost. Add a hub nearby."
_OUT_OF_RANGE = "No router with a route is in range. Add a router or a hub on the way."


def critical_rows(checked: CheckedRadios, layouts: Iterable[MeshLayout]) -> Iterator[Rows]:
    names = [radio.name for radio in checked.radios]
    for layout in layouts:
        if cuts := layout.graph.cut_off():
            routers = layout.fixed[np.repeat(list(cuts), [len(lost) for lost in cuts.values()])]
            columns = {
                "router": Labels(routers, names),
                "hub": checked.setup.radios["hub"][routers],
                "cuts_off": Labels(layout.fixed[np.concatenate(list(cuts.values()))], names),
            }
            yield Rows(CRITICAL_ROUTERS.name, columns)


def unrouted(checked: CheckedRadios, layouts: Iterable[MeshLayout]) -> Iterator[str]:
    """A sentence for each reason why some fixed radios have no route, though all others work."""
    for standard, fixed, graph, _, has_carried_hub in layouts:
        if has_carried_hub or HUB not in graph.roles:
            continue
        routes, rules = graph.routes(), graph.rules[0]
        hears = graph.costs <= rules["most_parent_cost"]
        parents = routes["relays"] & (routes["hops"] < rules["most_hops"])
        could_route = (routes["hops"] != NO_ROUTE) & (graph.roles != END_DEVICE)
        reasons = {_FULL: parents, _AT_LIMIT: could_route}
        left = routes["hops"] == NO_ROUTE
        found = {}
        for reason, others in reasons.items():
            found[reason] = left & hears[:, others].any(axis=1)
            left &= ~found[reason]
        found[_OUT_OF_RANGE] = left
        for reason, chosen in found.items():
            if names := [checked.radios[number].name for number in fixed[chosen]]:
                verb = "has" if len(names) == 1 else "have"
                yield f"{some(names, _NAMED)} {verb} no {standard.title} route. {reason}"
