"""The report's account of the meshes: their routes at the end, and their critical routers."""

from collections.abc import Iterator
from typing import Any

from dwellsim.core.blocks import PageBlock, table
from dwellsim.core.errors import counted, some
from dwellsim.messages.tables import CRITICAL_ROUTERS, ROUTES
from dwellsim.radio.mesh.picture import FinalRoute, draw_routes
from dwellsim.world.results import WORST_ROWS, ReportContext

_NAMED = 3
#: A radio may have several rows at one instant. The one that counts is written last.
_LATEST = """SELECT radio, next_hop, role, hops FROM (SELECT *, row_number() OVER () AS nth
    FROM routes) QUALIFY row_number() OVER (PARTITION BY radio ORDER BY time DESC, nth DESC) = 1"""
_CRITICAL = """SELECT router, hub, list(cuts_off ORDER BY cuts_off) AS others
    FROM critical_routers GROUP BY ALL ORDER BY len(others) DESC, router"""


def concerns(report: ReportContext) -> Iterator[str]:
    routes = _final_routes(report)
    if alone := [name for name, route in routes.items() if not route.next_hop]:
        count = counted(len(alone), "radio")
        yield f"{count} ended the run off or with no route: {some(alone, _NAMED)}."
    if routers := [(name, others) for name, hub, others in _critical(report) if not hub]:
        names = some([name for name, _ in routers], _NAMED)
        yield (
            f"The loss of one router would cut off up to {counted(len(routers[0][1]), 'radio')}. "
            f"There is no way round {names}."
        )


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    critical, routes = _critical(report), _final_routes(report)
    if critical:
        rows = [
            [name, "hub" if hub else "router", len(others), some(others, 2 * _NAMED)]
            for name, hub, others in critical[:WORST_ROWS]
        ]
        about = (
            "If one of these failed, the fixed radios beside it would find no other route. "
            "The table critical_routers names them all."
        )
        yield table("Critical routers", ("Radio", "Is a", "Cuts off", "Which"), rows, about)
    radios = report.run.info.get("radios", {})
    for kind in dict.fromkeys(radios[name]["type"] for name in routes):
        own = {name: radio for name, radio in radios.items() if radio["type"] == kind}
        about = _in_words([route for name, route in routes.items() if name in own])
        if report.site:
            drawing = report.floor_drawing(is_large=True)
            draw_routes(drawing, own, routes, {row[0] for row in critical})
            yield drawing.block(f"Routes of {kind}", about)
        else:
            yield PageBlock(title=f"Routes of {kind}", about=about)


def _in_words(routes: list[FinalRoute]) -> str:
    hops = [route.hops for route in routes if route.hops]
    routers = counted(sum(route.role == "router" for route in routes), "router")
    return (
        f"At the end, {len(hops):,} of {counted(len(routes), 'fixed station')} had a route, of up "
        f"to {counted(max(hops, default=0), 'hop')}, with {routers} among them. The table routes "
        "has every change."
    )


def _critical(report: ReportContext) -> list[tuple[Any, ...]]:
    return list(report.rows(_CRITICAL)) if report.has_rows(CRITICAL_ROUTERS) else []


def _final_routes(report: ReportContext) -> dict[str, FinalRoute]:
    """Those of the fixed stations of all meshes."""
    radios = report.run.info.get("radios", {})
    stations = [name for name, radio in radios.items() if radio.get("mesh") and not radio["hub"]]
    rows = report.rows(_LATEST) if stations and report.has_rows(ROUTES) else ()
    latest = {name: FinalRoute(*route) for name, *route in rows}
    return {name: latest.get(name, FinalRoute()) for name in stations}
