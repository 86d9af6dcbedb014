"""Each radio's next hop as the mesh runs: taking a route, losing it, and finding a parent."""

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, inlined, inner
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.messages.radio import FIXED, ROUTED
from dwellsim.messages.records import Records
from dwellsim.radio import links
from dwellsim.radio.medium_state import (
    NONE,
    MediumState,
    draw_current,
    is_on,
    mean_dbm,
    report,
    same_standard,
    standard_of,
)
from dwellsim.radio.routing import link_cost, may_join, parent_rank

#: The time between two searches that find no parent doubles, from the first to one of the others.
_FIRST_GAP, _LONGEST_GAP, _LONGEST_CARRIED_GAP = SECOND, 20 * MINUTE, 30 * SECOND


@inner
def set_route(
    state: MediumState, number: int, via: int, relays: bool, link: int, time: int
) -> None:
    """Send through `via` over a link that costs `link`, or have no route if that is NONE."""
    radio, cost, hops, hub, dbm = state.radios[number], NONE, NONE, NONE, np.nan
    if radio["next_hop"] != NONE and not radio["relays"]:
        state.radios[radio["next_hop"]]["room"] += 1
    if via != NONE:
        above = state.radios[via]
        above["room"] -= not relays
        cost, hops = above["cost"] + link, above["hops"] + 1
        hub = via if state.setup.radios[via]["hub"] else above["hub"]
        radio["joined"] = above["joined"]
        radio["channel"], radio["search_at"], radio["search_gap"] = above["channel"], 0, 0
        dbm = mean_dbm(state, via, number, time)
    moved = via != radio["next_hop"] or relays != radio["relays"]
    if moved or cost != radio["cost"] or hops != radio["hops"] or hub != radio["hub"]:
        report(state, time, ROUTED, number, via, cost, int(relays), dbm)
        state.reports[state.clock[0]["reports"] - 1]["hops"] = hops
    radio["next_hop"], radio["relays"], radio["link_cost"] = via, relays, link
    radio["cost"], radio["hops"] = cost, hops
    links.link(state, number, hub, time, dbm)


@inner
def margin_db(state: MediumState, number: int, other: int, time: int) -> float:
    """How far the mean signal is above the sensitivity now, in the weaker direction."""
    own, its = state.setup.radios[number], state.setup.radios[other]
    down = mean_dbm(state, other, number, time)
    up = down - its["power"] + own["power"]
    return float(min(down - own["sensitivity"], up - its["sensitivity"]))


@inlined
def has_route(state: MediumState, number: int, time: int) -> bool:
    """A station that has none looks for a parent first, unless it has just done so."""
    radio = state.radios[number]
    if radio["next_hop"] == NONE and time >= radio["search_at"] and is_on(state, number, time):
        find_parent(state, number, time)
    return bool(radio["next_hop"] != NONE)


@inner
def find_parent(state: MediumState, number: int, time: int) -> None:
    radio, settings = state.radios[number], state.setup.radios[number]
    rules, best, least, link = standard_of(state, number), NONE, np.inf, NONE
    draw_current(state, number, settings["receiving"], rules["search_us"], time)
    bound_to = radio["joined"] if rules["keeps_to_hub"] else NONE
    for other in range(len(state.radios)):
        offers = state.radios[other]["relays"] and same_standard(state, other, number)
        offers = offers and (state.radios[other]["room"] > 0 or other == radio["next_hop"])
        offers = offers and may_join(bound_to, state.radios[other]["joined"])
        if offers and is_on(state, other, time) and _leads_to_hub(state, other, number):
            margin = margin_db(state, number, other, time)
            cost = link_cost(rules, margin)
            rank = parent_rank(rules, state.radios[other], cost, margin)
            if rank < least:
                best, least, link = other, rank, cost
    set_route(state, number, best, False, link, time)
    if best == NONE:
        longest = _LONGEST_GAP if settings["agent"] == FIXED else _LONGEST_CARRIED_GAP
        radio["search_gap"] = min(max(2 * radio["search_gap"], _FIRST_GAP), longest)
        radio["search_at"] = time + radio["search_gap"]


@inlined
def _leads_to_hub(state: MediumState, number: int, without: int) -> bool:
    """Since no route may lead through the radio that takes it, there is never a loop."""
    while number != without and state.radios[number]["next_hop"] != NONE:
        number = state.radios[number]["next_hop"]
    return bool(state.setup.radios[number]["hub"])


@inner
def leave(state: MediumState, number: int, time: int) -> None:
    """A station is off or away. Once it is back, it may look for a parent at once."""
    set_route(state, number, NONE, False, NONE, time)
    state.radios[number]["search_at"] = state.radios[number]["search_gap"] = 0


@inner
def give_up_next_hop(state: MediumState, number: int, time: int) -> None:
    """Too many frames in a row were lost. A child looks for a parent, and a router for a route."""
    radio, rules = state.radios[number], standard_of(state, number)
    via, radio["failures"] = radio["next_hop"], 0
    if not radio["relays"]:
        find_parent(state, number, time)
    elif state.radios[via]["off"]:
        _reroute_by(state, time + rules["search_us"])
    elif link_cost(rules, margin_db(state, number, via, time)) > radio["link_cost"]:
        radio["weakened"] = via  # by a door
        _reroute_by(state, time + rules["search_us"])


@inner
def after_switch(state: MediumState, number: int, time: int) -> None:
    """A radio has gone off or come on. The other radios take a while to notice."""
    radio, settings = state.radios[number], state.setup.radios[number]
    if not radio["meshed"]:
        return
    rules, is_fixed = standard_of(state, number), settings["agent"] == FIXED
    if radio["off"]:
        if radio["relays"] and is_fixed:
            _reroute_by(state, time + rules["timeout_us"])
        if not settings["hub"]:
            leave(state, number, time)
    elif is_fixed and not radio["poll"]:
        radio["rejoin_at"] = time + rules["rejoin_us"]
        _reroute_by(state, radio["rejoin_at"])


@inlined
def _reroute_by(state: MediumState, time: int) -> None:
    state.clock[0]["reroute_at"] = min(state.clock[0]["reroute_at"], time)


@bare
def take_routes(
    state: MediumState,
    numbers: NDArray[np.int64],
    routes: Records,
    carried: NDArray[np.int64],
    time: int,
) -> None:
    """Give fixed stations these routes, which come in order of hops. Carried ones follow suit."""
    for place in range(len(numbers)):
        route, via = routes[place], routes[place]["next_hop"]
        link = NONE if via == NONE else route["cost"] - state.radios[via]["cost"]
        set_route(state, numbers[place], via, route["relays"], link, time)
    for number in carried:
        via = state.radios[number]["next_hop"]
        if via != NONE and state.radios[via]["relays"]:
            set_route(state, number, via, False, state.radios[number]["link_cost"], time)
        elif via != NONE:
            leave(state, number, time)
