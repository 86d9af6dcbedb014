"""The compiled loop that takes things through their chain: stationary, moving and offline."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, inlined, inner
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import SECOND
from dwellsim.fleet import agenda
from dwellsim.fleet.clock import WEEK, run_time
from dwellsim.fleet.destinations import any_place, chance, delay, destination, end_of_stay
from dwellsim.fleet.place_index import NONE
from dwellsim.fleet.state import (
    APPEARANCE,
    ARRIVAL,
    DEPARTURE,
    DISCONNECTION,
    MOVING,
    NOT_YET_THERE,
    OFFLINE,
    OPEN,
    OUTAGE,
    RECONNECTION,
    REFUSAL,
    RETIRED,
    RETIREMENT,
    ROUTE,
    STATIONARY,
    STILL,
    FleetRules,
    FleetState,
)
from dwellsim.fleet.streets import trip_length
from dwellsim.messages.records import Records
from dwellsim.messages.rows import NEVER

#: What can be done to a thing from outside. The last is for its sensors.
ACTIONS = ("depart", "disconnect", "reconnect", "retire", "repair")
_DEPART, _DISCONNECT, _RECONNECT, _RETIRE = range(4)


@bare
def advance(
    rules: FleetRules,
    state: FleetState,
    log: Records,
    first: NDArray[np.int64],
    order: tuple[int, int, int],
    until: int,
) -> bool:
    """Log the events before `until`. False if it stopped because the log needs more room.

    Before that, it puts the things in `first` in their places, and applies `order`, which is the
    time, the thing and the number of an action from outside.
    """
    for number in first:
        _seat_at_start(rules, state, log, number)
    if not until:
        agenda.reschedule_all(state)  # with those that are still to appear
    if order[1] != NONE:
        _apply_action(rules, state, log, order[0], order[1], order[2])
    room = len(log) - len(rules.dependents) - 3
    while state.agenda[0]["logged"] < room:
        number = agenda.next_before(state, until)
        if number == NONE:
            _link(state, log)
            return True
        _take_event(rules, state, log, number)
    return False


@inlined
def _take_event(rules: FleetRules, state: FleetState, log: Records, number: int) -> None:
    thing = state.things[number]
    kind, event, time = rules.thing_kinds[thing["kind"]], thing["next"], thing["due"]
    if event == ARRIVAL:
        due = _arrive(rules, state, log, number, time)
    elif event == DEPARTURE:
        due = _depart(rules, state, log, number, time)
    elif event in (DISCONNECTION, RECONNECTION):
        entry = _begin(state, log, number, time, event)
        thing["state"] = OFFLINE if event == DISCONNECTION else MOVING
        back = event == DISCONNECTION and thing["returns"] != NONE
        thing["next"] = RECONNECTION if back else ARRIVAL
        due = thing["returns"] if back else thing["arrives"]
        _end(rules, state, log, entry)
    elif event == OUTAGE:
        _mute(rules, state, log, number, time, not thing["muted"])
        lasts = delay(kind["offline"] if thing["muted"] else kind["uptime"], thing)
        due = _unless_retired(thing, OUTAGE, time + lasts)
    elif event == APPEARANCE:
        entry = _begin(state, log, number, time, APPEARANCE)
        thing["state"], thing["next"], due = MOVING, ARRIVAL, time
        if kind["movement"] == ROUTE:
            thing["at"] = rules.calls[thing["call"]]["place"]
        else:
            thing["at"] = any_place(rules, kind, thing)
        thing["goal"] = entry["place"] = thing["at"]
        entry["via"] = _via(rules, kind, thing)
        _end(rules, state, log, entry)
    else:
        entry, due = _begin(state, log, number, time, RETIREMENT), FOREVER
        state.seated[thing["at"]] -= 1
        thing["state"], thing["retires"], entry["place"] = RETIRED, time, thing["at"]
        _end(rules, state, log, entry)
    agenda.schedule(state, number, due)


@inlined
def _arrive(rules: FleetRules, state: FleetState, log: Records, number: int, time: int) -> int:
    thing = state.things[number]
    kind = rules.thing_kinds[thing["kind"]]
    place = destination(rules, state, kind, thing, time) if thing["goal"] == NONE else thing["goal"]
    full = state.seated[place] >= rules.places[place]["seats"]
    entry = _begin(state, log, number, time, REFUSAL if full else ARRIVAL)
    entry["place"], thing["at"], thing["goal"] = place, place, NONE
    if full:
        due = time + delay(kind["retry"], thing)
        if kind["movement"] == ROUTE:
            thing["goal"] = place
        else:
            thing["arrives"] = due
            goal = destination(rules, state, kind, thing, time if kind["speed"] else due)
            _start_trip(rules, kind, thing, goal, due if kind["speed"] else time)
            due = thing["arrives"]
    else:
        state.seated[place] += 1
        thing["state"] = STATIONARY
        if kind["movement"] == STILL:
            due = time + delay(kind["uptime"], thing) if kind["outages"] else FOREVER
            due = _unless_retired(thing, OUTAGE, due)
        elif kind["timed"]:
            due = _departure(rules, thing["call"], thing["week"])
            due = _unless_retired(thing, DEPARTURE, due)
        else:
            due = _unless_retired(thing, DEPARTURE, end_of_stay(rules, kind, thing, time))
        due = max(due, time + 1)
    _end(rules, state, log, entry)
    return int(due)


@inlined
def _unless_retired(thing: Any, event: int, due: int) -> int:
    thing["next"] = RETIREMENT if thing["retires"] < due else event
    return int(min(due, thing["retires"]))


@inlined
def _depart(rules: FleetRules, state: FleetState, log: Records, number: int, time: int) -> int:
    thing = state.things[number]
    kind, entry = rules.thing_kinds[thing["kind"]], _begin(state, log, number, time, DEPARTURE)
    state.seated[thing["at"]] -= 1
    thing["state"], thing["arrives"] = MOVING, NONE
    if kind["movement"] == ROUTE:
        last = thing["call"] + 1 == rules.first_call[number + 1]
        thing["call"] = rules.first_call[number] if last else thing["call"] + 1
        call = rules.calls[thing["call"]]
        _start_trip(rules, kind, thing, call["place"], time)
        if kind["timed"]:
            thing["week"] += WEEK if last else 0
            local, anchor = thing["week"] + call["arrive"], thing["week"] + call["arrive_anchor"]
            thing["arrives"] = max(run_time(rules.clock, local, anchor), time + 1)
    elif kind["speed"]:
        _start_trip(rules, kind, thing, destination(rules, state, kind, thing, time), time)
    entry["place"], entry["via"] = thing["at"], _via(rules, kind, thing)
    _end(rules, state, log, entry)
    due = _plan_connection(kind, thing, time)
    if thing["goal"] == NONE:
        _start_trip(
            rules, kind, thing, destination(rules, state, kind, thing, thing["arrives"]), time
        )
    return due


@inlined
def _departure(rules: FleetRules, number: int, week: int) -> int:
    """The run's time of a call's departure, in the week that begins at that local time."""
    call = rules.calls[number]
    return run_time(rules.clock, week + call["depart"], week + call["depart_anchor"])


@inlined
def _via(rules: FleetRules, kind: Any, thing: Any) -> Any:
    return rules.calls[thing["call"]]["route"] if kind["movement"] == ROUTE else kind["via"]


@inlined
def _start_trip(rules: FleetRules, kind: Any, thing: Any, goal: int, time: int) -> None:
    thing["goal"], thing["departed"] = goal, time
    if kind["speed"]:
        metres = trip_length(rules.streets, rules.places, thing["at"], goal)[0]
        thing["arrives"] = time + 1 + int(metres / kind["speed"] * SECOND)


@inlined
def _plan_connection(kind: Any, thing: Any, time: int) -> int:
    """Draw whether and when a thing goes offline on its trip. Returns the time of its next event.

    If the trip's length is known, the times are drawn within it. Otherwise its legs are drawn, and
    together give its length.
    """
    cut = chance(thing) < kind["disconnect"]
    back = cut and chance(thing) < kind["reconnect"]
    if thing["arrives"] == NONE:
        lost = time + delay(kind["leg"], thing)
        returns = lost + (delay(kind["offline"], thing) if cut else 0)
        thing["arrives"] = returns + (delay(kind["leg"], thing) if back else 0)
    else:
        lost = time + int((thing["arrives"] - time) * chance(thing))
        returns = lost + int((thing["arrives"] - lost) * chance(thing))
    thing["returns"], thing["next"] = returns if back else NONE, DISCONNECTION if cut else ARRIVAL
    return int(lost if cut else thing["arrives"])


@inner
def _seat_at_start(rules: FleetRules, state: FleetState, log: Records, number: int) -> None:
    """Seat a thing at its `goal` if that has room, and otherwise at another place that has."""
    thing = state.things[number]
    kind = rules.thing_kinds[thing["kind"]]
    if kind["movement"] == ROUTE:
        first, last = rules.first_call[number], rules.first_call[number + 1]
        soonest = FOREVER
        for week in range(-2 * WEEK, 3 * WEEK, WEEK):
            for call in range(first, last if kind["timed"] else first):
                due = _departure(rules, call, week)
                if 0 <= due < soonest:
                    soonest, thing["call"], thing["week"] = due, call, week
        thing["goal"] = rules.calls[thing["call"]]["place"]
    else:
        count = kind["last"] - kind["first"]
        for attempt in range(count + 20):
            goal = thing["goal"]
            if goal != NONE and state.seated[goal] < rules.places[goal]["seats"]:
                break
            in_turn = rules.options[kind["first"] + (number + attempt) % count]
            thing["goal"] = any_place(rules, kind, thing) if attempt < 19 else in_turn
    thing["state"], thing["next"], thing["at"] = MOVING, ARRIVAL, thing["goal"]
    agenda.schedule(state, number, _arrive(rules, state, log, number, 0))


@inner
def _apply_action(
    rules: FleetRules, state: FleetState, log: Records, time: int, number: int, action: int
) -> None:
    thing = state.things[number]
    if thing["state"] in (NOT_YET_THERE, RETIRED):
        return
    if action == _DEPART and thing["next"] == DEPARTURE:
        thing["due"] = time
    elif action in (_DISCONNECT, _RECONNECT) and thing["muted"] != (action == _DISCONNECT):
        _mute(rules, state, log, number, time, action == _DISCONNECT)
    elif action == _RETIRE:
        thing["retires"] = time
        if thing["state"] == STATIONARY:
            thing["due"], thing["next"] = time, RETIREMENT
    agenda.reschedule_all(state)


@inner
def _mute(
    rules: FleetRules, state: FleetState, log: Records, number: int, time: int, muted: bool
) -> None:
    entry = _begin(state, log, number, time, DISCONNECTION if muted else RECONNECTION)
    state.things[number]["muted"] = muted
    _end(rules, state, log, entry)


@inlined
def _begin(state: FleetState, log: Records, number: int, time: int, event: int) -> Any:
    """Start an entry in the log. Call it before the event changes the thing."""
    entry, thing = log[state.agenda[0]["logged"]], state.things[number]
    state.agenda[0]["logged"] += 1
    entry["time"], entry["thing"], entry["kind"] = time, number, event
    entry["sensor"] = entry["place"] = entry["via"] = NONE
    entry["was_at"], entry["was_goal"] = thing["at"], thing["goal"]
    entry["was_online"] = thing["online"]
    entry["was_departed"], entry["was_arrives"] = thing["departed"], thing["arrives"]
    return entry


@inlined
def _end(rules: FleetRules, state: FleetState, log: Records, entry: Any) -> None:
    """Complete an entry. A gateway's change of connection passes on to its dependents."""
    number = entry["thing"]
    _note_state(state, entry)
    if len(rules.dependents) and state.things[number]["online"] != entry["was_online"]:
        for dependent in rules.dependents[
            rules.first_dependent[number] : rules.first_dependent[number + 1]
        ]:
            thing = state.things[dependent]
            if thing["state"] in (STATIONARY, MOVING) and not thing["muted"]:
                event = DISCONNECTION if thing["online"] else RECONNECTION
                _note_state(state, _begin(state, log, dependent, entry["time"], event))


@inlined
def _note_state(state: FleetState, entry: Any) -> None:
    thing = state.things[entry["thing"]]
    linked = thing["gateway"] == NONE or state.things[thing["gateway"]]["online"]
    thing["online"] = thing["state"] in (STATIONARY, MOVING) and linked and not thing["muted"]
    entry["state"] = thing["state"] if thing["online"] or thing["state"] == RETIRED else OFFLINE
    changed = thing["online"] != entry["was_online"] or thing["state"] == RETIRED
    entry["linked"] = changed or thing["tracked"]


@inlined
def _link(state: FleetState, log: Records) -> None:
    """Link each thing's events, and work out from each when the thing is next online."""
    for serial in range(state.agenda[0]["logged"] - 1, -1, -1):
        entry = log[serial]
        thing = state.things[entry["thing"]]
        if entry["state"] != OFFLINE:
            entry["back"] = NEVER if entry["state"] == RETIRED else entry["time"]
        else:
            after = thing["first_event"]
            entry["back"] = OPEN if after == NONE else log[after]["back"]
        if entry["linked"]:
            entry["link"], thing["first_event"] = thing["first_event"], serial
