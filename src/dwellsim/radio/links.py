"""Which hub each station belongs to, and what a radio hears when it scans."""

import math

import numpy as np

from dwellsim.compiled import inlined, inner, uniform
from dwellsim.compiled.randomness import draw
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.movement import AWAY
from dwellsim.messages.radio import FIXED, JOINED, PARTED, SCANNED
from dwellsim.radio.medium_state import (
    NONE,
    MediumState,
    dbm_of,
    draw_current,
    fresh_key,
    is_on,
    mean_dbm,
    milliwatts,
    position,
    report,
    same_standard,
    standard_of,
)
from dwellsim.radio.propagation import fade, may_lie_between
from dwellsim.radio.standards.access_methods import ADVERTISING, DCF

_SAFE_DB = 20.0  # this far above the sensitivity, ten beacons in a row are never missed
_RETRY = 4  # beacons until it tries again to associate; calibrated on ns-3
#: As the time of a station's next check: when its carrier is back in the building.
_ON_RETURN = FOREVER - 1


@inlined
def best_hub(state: MediumState, number: int, time: int) -> tuple[int, float]:
    """The strongest working hub of a station's type, or NONE, and its mean power in dBm."""
    best, strongest = NONE, -np.inf
    for hub in state.hubs:
        if same_standard(state, hub, number) and is_on(state, hub, time):
            power = mean_dbm(state, hub, number, time)
            if power > strongest:
                best, strongest = hub, power
    return best, strongest


@inlined
def link(state: MediumState, number: int, hub: int, time: int, dbm: float) -> None:
    """Leave the hub that a station has, if any, for another or for NONE."""
    radio = state.radios[number]
    if radio["hub"] not in (hub, NONE):
        report(state, time, PARTED, number, radio["hub"], NONE, 0, np.nan)
    if hub not in (radio["hub"], NONE):
        report(state, time, JOINED, number, hub, NONE, 0, dbm)
        radio["channel"] = state.radios[hub]["channel"]
    radio["hub"] = hub


@inlined
def check(state: MediumState, number: int, time: int) -> None:
    """Check a DCF station's beacons, and let it leave, join or change its hub.

    Only the last few beacons are looked at, and only when all of them may have been missed.
    """
    radio, settings = state.radios[number], state.setup.radios[number]
    standard, grace = standard_of(state, number), _grace(state, number)
    beacon, roam_below_dbm = time // standard["beacon_us"], standard["roam_below_dbm"]
    power, sensitivity = -np.inf, settings["sensitivity"]
    here, door_moves = position(state, number, time), state.clock[0]["door_moves"]
    works = radio["off"] == 0 and here[0] != AWAY
    if radio["hub"] != NONE:
        if works and is_on(state, radio["hub"], time):
            before = radio["checked_floor"], radio["checked_x"], radio["checked_y"]
            same = here == before and radio["door_moves"] == door_moves
            if same and state.setup.radios[radio["hub"]]["agent"] == FIXED:
                power = radio["checked_dbm"]
            if power == -np.inf:
                power = mean_dbm(state, radio["hub"], number, time)
        for earlier in range(beacon, max(radio["beacon"], beacon - grace), -1):
            # Where it was then is no longer known, so the power is taken to have changed evenly.
            share = (beacon - earlier) / max(beacon - radio["checked"], 1)
            then = (
                power + (radio["checked_dbm"] - power) * min(share, 1) if power > -np.inf else power
            )
            if _hears(state, number, earlier, then):
                radio["beacon"] = earlier
                break
        if beacon - radio["beacon"] >= grace:
            link(state, number, NONE, time, np.nan)
    due = radio["beacon"] + grace
    if works and (radio["hub"] == NONE or power < roam_below_dbm):
        hub, offered = best_hub(state, number, time)
        better = radio["hub"] == NONE or offered >= power + standard["roam_gain_db"]
        heard = better and _hears(state, number, beacon, offered)
        if heard and _associates(state, number, hub, offered):
            link(state, number, hub, time, offered)
            radio["beacon"], power, due = beacon - 1, offered, beacon - 1 + grace
        elif radio["hub"] == NONE:
            near = offered > sensitivity - 10
            due = beacon + (_RETRY if heard else 1 if near else standard["beacons_missed"])
    elif radio["hub"] == NONE:
        due = beacon + standard["beacons_missed"]
    radio["check_at"] = due * standard["beacon_us"]
    radio["checked"], radio["checked_dbm"] = beacon, power
    radio["checked_floor"], radio["checked_x"], radio["checked_y"] = here
    radio["door_moves"] = door_moves
    is_out = here[0] == AWAY and state.moves[settings["agent"]]["to_floor"] == AWAY
    if is_out and radio["hub"] == NONE:
        radio["check_at"], state.clock[0]["some_away"] = _ON_RETURN, 1
    steady = radio["hub"] != NONE and power > max(sensitivity + _SAFE_DB, roam_below_dbm)
    if steady and settings["agent"] == state.setup.radios[radio["hub"]]["agent"] == FIXED:
        radio["check_at"] = FOREVER


@inner
def recheck_on_return(state: MediumState, agent: int, time: int) -> None:
    """Someone comes in, so their stations check again, as if they had done so all along."""
    clock = state.clock[0]
    clock["some_away"] = 0
    for number in range(len(state.radios)):
        radio = state.radios[number]
        if radio["check_at"] == _ON_RETURN and state.setup.radios[number]["agent"] != agent:
            clock["some_away"] = 1
        elif radio["check_at"] == _ON_RETURN:
            standard = standard_of(state, number)
            gap = standard["beacons_missed"] * standard["beacon_us"]
            first = radio["checked"] * standard["beacon_us"] + gap
            radio["check_at"] = max(first, time + (first - time) % gap)
            clock["next_timer"] = min(clock["next_timer"], radio["check_at"])


@inner
def recheck_after_switch(state: MediumState, switched: int, time: int) -> None:
    """A radio has been switched on or off, so its links count their beacons from now."""
    for number in range(len(state.radios)):
        radio = state.radios[number]
        follows_beacons = standard_of(state, number)["access"] == DCF
        if follows_beacons and radio["hub"] != NONE and switched in (number, radio["hub"]):
            _count_beacons_afresh(state, number, time)
        elif number == switched and not radio["off"] and radio["check_at"] != FOREVER:
            radio["check_at"] = state.clock[0]["next_timer"] = time  # it looks for a hub at once


@inner
def recheck_through(state: MediumState, obstacle: int, time: int) -> None:
    """A door has moved, so the links through it that were too good to check are checked again."""
    state.clock[0]["door_moves"] += 1
    for number in range(len(state.radios)):
        radio = state.radios[number]
        steady = radio["check_at"] == FOREVER and radio["hub"] != NONE
        if steady and standard_of(state, number)["access"] == DCF:
            here, there = position(state, number, time), position(state, radio["hub"], time)
            if may_lie_between(state.setup.obstacles[obstacle], here, there):
                _count_beacons_afresh(state, number, time)


@inner
def _count_beacons_afresh(state: MediumState, number: int, time: int) -> None:
    radio = state.radios[number]
    interval = standard_of(state, number)["beacon_us"]
    radio["beacon"] = time // interval
    radio["check_at"] = (radio["beacon"] + _grace(state, number)) * interval
    state.clock[0]["next_timer"] = min(state.clock[0]["next_timer"], radio["check_at"])


@inlined
def _grace(state: MediumState, number: int) -> int:
    """The beacons that can save a link. The station gives up just as the last one is due."""
    return int(standard_of(state, number)["beacons_missed"] - 1)


@inlined
def _hears(state: MediumState, number: int, beacon: int, dbm: float) -> bool:
    faded = milliwatts(dbm) * fade(state.setup, draw(state.radios[number]["key"], -1), beacon)
    return faded >= milliwatts(state.setup.radios[number]["sensitivity"])


@inner
def _associates(state: MediumState, number: int, hub: int, dbm: float) -> bool:
    """Whether the request to associate, the answer and its acknowledgement all get through."""
    settings, hub_settings = state.setup.radios[number], state.setup.radios[hub]
    down = _chance(state, dbm - settings["sensitivity"])
    up = _chance(
        state, dbm - hub_settings["power"] + settings["power"] - hub_settings["sensitivity"]
    )
    tries = standard_of(state, number)["tries"]
    chance = (1 - (1 - up) ** tries) * (1 - (1 - down * up) ** tries)
    return bool(uniform(fresh_key(state, number), 0) < chance)


@inlined
def _chance(state: MediumState, margin_db: float) -> float:
    """The chance that a frame with this margin survives fading."""
    return math.exp(-milliwatts(-margin_db)) if state.setup.propagation.fading else margin_db >= 0


@inlined
def scan(state: MediumState, number: int, time: int) -> None:
    """A hub hears the stations of its standard, and a station the hubs. All hear advertisers."""
    settings, standard = state.setup.radios[number], standard_of(state, number)
    if not is_on(state, number, time):
        return
    key = draw(draw(state.radios[number]["key"], -2), time)
    draw_current(
        state, number, settings["receiving"], min(standard["scan_us"], settings["scan"]), time
    )
    for other in range(len(state.radios)):
        is_hub = state.setup.radios[other]["hub"]
        wanted = not is_hub if standard["access"] == ADVERTISING else is_hub != settings["hub"]
        wanted = wanted and other != number and same_standard(state, other, number)
        if wanted and is_on(state, other, time):
            dbm = mean_dbm(state, other, number, time) + dbm_of(fade(state.setup, key, other))
            if dbm >= settings["sensitivity"]:
                report(state, time, SCANNED, number, other, NONE, 0, dbm)
