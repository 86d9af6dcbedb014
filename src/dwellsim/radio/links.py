"""Which hub each station belongs to, and what a radio hears when it scans."""

import math

import numpy as np

from dwellsim.compiled import draw, inner, uniform
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.radio import FIXED, JOINED, PARTED, SCANNED
from dwellsim.radio.medium_state import (
    NONE,
    MediumState,
    dbm_of,
    is_on,
    luck,
    mean_dbm,
    milliwatts,
    position,
    report,
    same_standard,
    spend,
    standard_of,
)
from dwellsim.radio.propagation import fade, may_lie_between
from dwellsim.radio.standards.access_methods import ADVERTISING, DCF

_SAFE_DB = 20.0  # this far above the sensitivity, ten beacons in a row are never missed
_RETRY = 4  # beacons until it tries again to associate; calibrated on ns-3


@inner
def best_hub(ether: MediumState, number: int, time: int) -> tuple[int, float]:
    """The strongest working hub of a station's type, or NONE, and its mean power in dBm."""
    best, strongest = NONE, -np.inf
    for hub in ether.hubs:
        if same_standard(ether, hub, number) and is_on(ether, hub, time):
            power = mean_dbm(ether, hub, number, time)
            if power > strongest:
                best, strongest = hub, power
    return best, strongest


@inner
def link(ether: MediumState, number: int, hub: int, time: int, dbm: float) -> None:
    """Leave the hub that a station has, if any, for another or for NONE."""
    radio = ether.radios[number]
    if radio["hub"] not in (hub, NONE):
        report(ether, time, PARTED, number, radio["hub"], NONE, 0, np.nan)
    if hub not in (radio["hub"], NONE):
        report(ether, time, JOINED, number, hub, NONE, 0, dbm)
        radio["channel"] = ether.radios[hub]["channel"]
    radio["hub"] = hub


@inner
def check(ether: MediumState, number: int, time: int) -> None:
    """A DCF station looks at its beacons: only the last few, and only when all may be missed."""
    radio, setup = ether.radios[number], ether.air.radios[number]
    standard, grace = standard_of(ether, number), _grace(ether, number)
    beacon, roam_below_dbm = time // standard["beacon_us"], standard["roam_below_dbm"]
    power, sensitivity = -np.inf, setup["sensitivity"]
    if radio["hub"] != NONE:
        if is_on(ether, radio["hub"], time) and is_on(ether, number, time):
            power = mean_dbm(ether, radio["hub"], number, time)
        for earlier in range(beacon, max(radio["beacon"], beacon - grace), -1):
            # Where it was then is no longer known, so the power is taken to have changed evenly.
            share = (beacon - earlier) / max(beacon - radio["checked"], 1)
            then = (
                power + (radio["checked_dbm"] - power) * min(share, 1) if power > -np.inf else power
            )
            if _hears(ether, number, earlier, then):
                radio["beacon"] = earlier
                break
        if beacon - radio["beacon"] >= grace:
            link(ether, number, NONE, time, np.nan)
    due = radio["beacon"] + grace
    if is_on(ether, number, time) and (radio["hub"] == NONE or power < roam_below_dbm):
        hub, offered = best_hub(ether, number, time)
        better = radio["hub"] == NONE or offered >= power + standard["roam_gain_db"]
        heard = better and _hears(ether, number, beacon, offered)
        if heard and _shakes_hands(ether, number, hub, offered):
            link(ether, number, hub, time, offered)
            radio["beacon"], power, due = beacon - 1, offered, beacon - 1 + grace
        elif radio["hub"] == NONE:
            near = offered > sensitivity - 10
            due = beacon + (_RETRY if heard else 1 if near else standard["beacons_missed"])
    elif radio["hub"] == NONE:
        due = beacon + standard["beacons_missed"]
    radio["check_at"] = due * standard["beacon_us"]
    radio["checked"], radio["checked_dbm"] = beacon, power
    steady = radio["hub"] != NONE and power > max(sensitivity + _SAFE_DB, roam_below_dbm)
    if steady and setup["agent"] == ether.air.radios[radio["hub"]]["agent"] == FIXED:
        radio["check_at"] = FOREVER


@inner
def rouse(ether: MediumState, switched: int, time: int) -> None:
    """A radio has been switched, so the beacons of its links are counted afresh from now."""
    for number in range(len(ether.radios)):
        radio = ether.radios[number]
        follows_beacons = standard_of(ether, number)["access"] == DCF
        if follows_beacons and radio["hub"] != NONE and switched in (number, radio["hub"]):
            _count_beacons_afresh(ether, number, time)
        elif number == switched and not radio["off"] and radio["check_at"] != FOREVER:
            radio["check_at"] = ether.clock[0]["next_tick"] = time  # it looks for a hub at once


@inner
def rouse_behind(ether: MediumState, obstacle: int, time: int) -> None:
    """A door has moved, so the links through it that were too good to check are checked again."""
    for number in range(len(ether.radios)):
        radio = ether.radios[number]
        steady = radio["check_at"] == FOREVER and radio["hub"] != NONE
        if steady and standard_of(ether, number)["access"] == DCF:
            here, there = position(ether, number, time), position(ether, radio["hub"], time)
            if may_lie_between(ether.air.obstacles[obstacle], here, there):
                _count_beacons_afresh(ether, number, time)


@inner
def _count_beacons_afresh(ether: MediumState, number: int, time: int) -> None:
    radio = ether.radios[number]
    interval = standard_of(ether, number)["beacon_us"]
    radio["beacon"] = time // interval
    radio["check_at"] = (radio["beacon"] + _grace(ether, number)) * interval
    ether.clock[0]["next_tick"] = min(ether.clock[0]["next_tick"], radio["check_at"])


@inner
def _grace(ether: MediumState, number: int) -> int:
    """The beacons that can save a link. The station gives up just as the last one is due."""
    return int(standard_of(ether, number)["beacons_missed"] - 1)


@inner
def _hears(ether: MediumState, number: int, beacon: int, dbm: float) -> bool:
    faded = milliwatts(dbm) * fade(ether.air, draw(ether.radios[number]["key"], -1), beacon)
    return faded >= milliwatts(ether.air.radios[number]["sensitivity"])


@inner
def _shakes_hands(ether: MediumState, number: int, hub: int, dbm: float) -> bool:
    """Its request to associate gets through, and so do the answer and its acknowledgement."""
    setup, hub_setup = ether.air.radios[number], ether.air.radios[hub]
    down = _chance(ether, dbm - setup["sensitivity"])
    up = _chance(ether, dbm - hub_setup["power"] + setup["power"] - hub_setup["sensitivity"])
    tries = standard_of(ether, number)["tries"]
    chance = (1 - (1 - up) ** tries) * (1 - (1 - down * up) ** tries)
    return bool(uniform(luck(ether, number), 0) < chance)


@inner
def _chance(ether: MediumState, margin_db: float) -> float:
    return math.exp(-milliwatts(-margin_db)) if ether.air.propagation.fading else margin_db >= 0


@inner
def scan(ether: MediumState, number: int, time: int) -> None:
    """A hub hears the stations of its standard, and a station the hubs. All hear advertisers."""
    setup, standard = ether.air.radios[number], standard_of(ether, number)
    if not is_on(ether, number, time):
        return
    key = draw(draw(ether.radios[number]["key"], -2), time)
    spend(ether, number, setup["receiving"], min(standard["scan_us"], setup["scan"]), time)
    for other in range(len(ether.radios)):
        is_hub = ether.air.radios[other]["hub"]
        wanted = not is_hub if standard["access"] == ADVERTISING else is_hub != setup["hub"]
        wanted = wanted and other != number and same_standard(ether, other, number)
        if wanted and is_on(ether, other, time):
            dbm = mean_dbm(ether, other, number, time) + dbm_of(fade(ether.air, key, other))
            if dbm >= setup["sensitivity"]:
                report(ether, time, SCANNED, number, other, NONE, 0, dbm)
