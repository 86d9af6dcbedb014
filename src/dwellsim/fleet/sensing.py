"""The compiled loop that takes sensors through their chain: active and impaired.

Sensors do not affect one another, so each is taken through a whole window of time in turn, beside
the events that its thing had in it.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, compiled, inlined, inner, normal, uniform
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY, HOUR
from dwellsim.fleet.clock import local_time
from dwellsim.fleet.destinations import chance, delay, next_key
from dwellsim.fleet.place_index import NONE
from dwellsim.fleet.state import (
    ACTIVE,
    APPEARANCE,
    COMPUTED,
    FAILURE,
    GPS,
    IMPAIRED,
    OPEN,
    REPAIR,
    RETIRED,
    RETIREMENT,
    SAMPLING,
    STOCK,
    FleetReadings,
    FleetRules,
    FleetState,
)
from dwellsim.fleet.streets import position_on
from dwellsim.messages.records import Records

GUIDES = 4_096  # entries of the guide table that finds a cell quickly (Chen and Asau 1974)


@bare
def advance(
    rules: FleetRules,
    state: FleetState,
    log: Records,
    out: FleetReadings,
    computed: NDArray[np.float64],
    samples: NDArray[np.int64],
    until: int,
) -> bool:
    """Sample up to `until`, and count in `samples`. False if the log or `out` needs more room."""
    agenda = state.agenda[0]
    for number in range(agenda["sensor"], len(state.sensors)):
        sensor = state.sensors[number]
        if min(sensor["due"], sensor["retires"]) >= until:
            continue
        kind, owner = rules.sensor_kinds[sensor["kind"]], sensor["thing"]
        event, ends, online = NONE, FOREVER, True
        if owner != NONE:
            thing = state.things[owner]
            event, online = thing["first_event"], thing["online"]
            ends = thing["retires"] if thing["state"] == RETIRED else FOREVER
        while min(sensor["due"], sensor["retires"]) < until:
            time = min(sensor["due"], sensor["retires"])
            if time >= ends:
                sensor["due"] = sensor["retires"] = FOREVER
                break
            rows = agenda["readings"] + agenda["held"]
            if rows + 2 > len(out.time) or agenda["logged"] == len(log):
                agenda["sensor"] = number
                return False
            while event != NONE and log[event]["time"] <= time:
                event = log[event]["link"]
            if event == NONE:
                received = time if online else OPEN
            else:
                received = time if log[event]["was_online"] else log[event]["back"]
            if sensor["next"] != SAMPLING or time == sensor["retires"]:
                _change(kind, sensor, number, log[agenda["logged"]], time, received)
                agenda["logged"] += 1
                continue
            samples[sensor["kind"]] += 1
            name = kind["property"]
            if kind["source"] == GPS:
                latitude, longitude = position_of(rules, state, log, sensor, event, time)
                _put(out, agenda, number, sensor, name, round(latitude, 6), time, received)
                _put(out, agenda, number, sensor, name + 1, round(longitude, 6), time, received)
                sensor["seq"] += 1
            else:
                value = (
                    computed[number]
                    if kind["source"] == COMPUTED
                    else _value(rules, kind, sensor, time)
                )
                value = np.rint(value * kind["scale"]) / kind["scale"] + 0.0
                value = min(max(value, kind["least"]), kind["most"])
                sensor["latest"], always = value, kind["tolerance"] < 0
                if not math.isnan(value) and (always or _must_send(kind, sensor, value, time)):
                    _put(out, agenda, number, sensor, name, value, time, received)
                    sensor["seq"] += 1
            if chance(sensor) < kind["failure"]:
                sensor["next"], sensor["due"] = FAILURE, time + delay(kind["fails_after"], sensor)
            else:
                sensor["due"] = time + kind["period"]
    return True


@inlined
def _change(kind: Any, sensor: Any, number: int, entry: Any, time: int, received: int) -> None:
    event = RETIREMENT if time == sensor["retires"] else sensor["next"]
    entry["time"], entry["kind"], entry["sensor"] = time, event, number
    entry["thing"], entry["place"], entry["via"] = sensor["thing"], sensor["place"], NONE
    entry["back"], entry["was_online"] = received, False
    sensor["latest"] = np.nan
    if event == FAILURE:
        entry["state"], sensor["next"] = IMPAIRED, REPAIR
        sensor["due"] = time + delay(kind["repair"], sensor)
    elif event == RETIREMENT:
        entry["state"], sensor["due"], sensor["retires"] = RETIRED, FOREVER, FOREVER
    else:
        due = time + (kind["first_sample"] if event == APPEARANCE else kind["period"])
        entry["state"], sensor["next"] = ACTIVE, SAMPLING
        sensor["due"] = due + -due % kind["period"] if kind["source"] == COMPUTED else due


@inlined
def _put(
    out: FleetReadings,
    agenda: Any,
    number: int,
    sensor: Any,
    name: int,
    value: float,
    time: int,
    received: int,
) -> None:
    if received == OPEN:
        agenda["held"] += 1
        row = len(out.time) - agenda["held"]
    else:
        row = agenda["readings"]
        agenda["readings"] += 1
    out.time[row], out.sensor[row], out.seq[row] = time, number, sensor["seq"]
    out.property[row], out.value[row], out.received[row] = name, value, received


@inlined
def _value(rules: FleetRules, kind: Any, sensor: Any, time: int) -> float:
    if kind["source"] == STOCK:
        if math.isnan(sensor["latent"]):
            sensor["latent"] = chance(sensor)
        span = kind["most"] - kind["least"]
        return kind["most"] - (sensor["latent"] * span + kind["falls"] * time / DAY) % span  # type: ignore[no-any-return]
    share = _correlated(kind, sensor) if kind["memory"] else chance(sensor)
    cell = rules.guides[kind["guide"] + int(share * GUIDES)]
    while rules.below[cell + 1] <= share and cell + 1 < kind["last"]:
        cell += 1
    value: float = rules.edges[cell]
    if not kind["stepped"]:
        part = (share - rules.below[cell]) / (rules.below[cell + 1] - rules.below[cell])
        value += part * (rules.edges[cell + 1] - value)
    if kind["swings"]:
        hour = (local_time(rules.clock, time) - HOUR // 2) % DAY / HOUR
        before, after = kind["hourly"][int(hour)], kind["hourly"][(int(hour) + 1) % 24]
        value += before + (after - before) * (hour - int(hour))
    return value


@inlined
def _correlated(kind: Any, sensor: Any) -> float:
    """A uniform draw that is correlated with the last one: a Gaussian copula of an AR(1) process.

    So the correlation leaves the distribution of the values as it is.
    """
    fresh, memory = normal(next_key(sensor), 0), kind["memory"]
    if not math.isnan(sensor["latent"]):
        fresh = memory * sensor["latent"] + math.sqrt(1 - memory * memory) * fresh
    sensor["latent"] = fresh
    return min((1 + math.erf(fresh / math.sqrt(2))) / 2, 1 - 1e-12)


@inlined
def _must_send(kind: Any, sensor: Any, value: float, time: int) -> bool:
    """Whether a value must be sent, because a receiver could not predict it from earlier ones."""
    gap = time - sensor["sent_at"]
    off_by = abs(value - sensor["sent"] - sensor["slope"] * gap)
    if off_by <= kind["tolerance"] + 1e-12 and gap < kind["heartbeat"]:
        return False
    if kind["trend"] and sensor["seq"]:
        sensor["slope"] = (value - sensor["sent"]) / gap
    sensor["sent"], sensor["sent_at"] = value, time
    return True


@inner
def position_of(
    rules: FleetRules, state: FleetState, log: Records, sensor: Any, event: int, time: int
) -> tuple[float, float]:
    """Where a sensor or a radio is. `event` is its thing's next in the log, or NONE."""
    if sensor["thing"] == NONE:
        return rules.places[sensor["place"]]["latitude"], rules.places[sensor["place"]]["longitude"]
    if event != NONE:
        was = log[event]
        return on_trip(
            rules, was["was_at"], was["was_goal"], was["was_departed"], was["was_arrives"], time
        )
    thing = state.things[sensor["thing"]]
    return on_trip(rules, thing["at"], thing["goal"], thing["departed"], thing["arrives"], time)


@inner
def on_trip(
    rules: FleetRules, at: int, goal: int, departed: int, arrives: int, time: int
) -> tuple[float, float]:
    """A thing's latitude and longitude at a time. With no goal, it is where it last was."""
    if goal == NONE or arrives <= departed:
        return rules.places[at]["latitude"], rules.places[at]["longitude"]
    share = min(max((time - departed) / (arrives - departed), 0.0), 1.0)
    return position_on(rules.streets, rules.places, at, goal, share)


@compiled
def locate(
    rules: FleetRules, state: FleetState, first: int, last: int, time: int
) -> NDArray[np.float64]:
    """Rows of latitude, longitude and a fresh chance, for a range of sensors."""
    found = np.empty((3, last - first))
    for nth in range(last - first):
        sensor = state.sensors[first + nth]
        at, goal, departed, arrives = sensor["place"], NONE, 0, 0
        if sensor["thing"] != NONE:
            thing = state.things[sensor["thing"]]
            at, goal = max(thing["at"], 0), thing["goal"]
            departed, arrives = thing["departed"], thing["arrives"]
        found[0, nth], found[1, nth] = on_trip(rules, at, goal, departed, arrives, time)
        found[2, nth] = uniform(sensor["key"], -time - 2)
    return found
