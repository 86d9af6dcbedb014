"""Our own medium: one compiled loop that takes all radios from event to event."""

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, compiled, inner
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import Stream
from dwellsim.messages.movement import AWAY, SEGMENT
from dwellsim.messages.radio import FLAT, REPORT, RadioChanges
from dwellsim.messages.records import Records, joined
from dwellsim.radio import access, links
from dwellsim.radio.checks import CheckedRadios
from dwellsim.radio.medium_state import (
    CLOCK,
    FRAME,
    NONE,
    PACKET,
    TRANSCEIVER,
    MediumState,
    report,
    switch,
)
from dwellsim.radio.standards.tables import tables_of


class BuiltInMedium:
    """A radio that is not `ours` only scans here, and sends through another."""

    def __init__(self, fitted: CheckedRadios, ours: NDArray[np.bool_], seed: int) -> None:
        air, setups, count = fitted.air, fitted.air.radios, len(fitted.radios)
        self.streams = [Stream(seed, radio.name, "radio") for radio in fitted.radios]
        standards = [radio.spec.standard for radio in fitted.radios]
        in_use = list(dict.fromkeys(standards))
        tables = tables_of(in_use)
        radios = np.zeros(count, TRANSCEIVER)
        radios["hub"] = radios["sensed"] = NONE
        radios["standard"] = [in_use.index(standard) for standard in standards]
        radios["channel"] = tables.standards["first_channel"][radios["standard"]] + [
            list(standard.channels_mhz).index(channel)
            for standard, channel in zip(standards, setups["channel"].tolist(), strict=True)
        ]
        associates = np.array([standard.access.associates for standard in standards])
        radios["check_at"] = np.where(ours & associates & ~setups["hub"], 0, FOREVER)
        radios["scan_at"] = np.where(setups["scan"], 0, FOREVER)
        lasts = np.minimum(setups["battery"] / np.maximum(setups["idle"], 1e-9), FOREVER)
        radios["flat_at"] = np.where(setups["battery"], lasts.astype(np.int64), FOREVER)
        moves = np.zeros(len(fitted.carriers), SEGMENT)
        moves["from_floor"] = moves["to_floor"] = AWAY
        #: The most that one event can report.
        self.burst = count + int(setups["queue"].max()) + 4
        self.ether = MediumState(
            air._replace(obstacles=air.obstacles.copy()),  # their losses change
            tables,
            radios,
            moves,
            np.empty(0, PACKET),
            np.zeros(4096 + 16 * count, FRAME),
            np.zeros(count, np.int64),
            np.flatnonzero(setups["hub"]),
            np.empty(self.burst + 20_000, REPORT),
            np.zeros(1, CLOCK),
            np.uint64(shadow_key(seed)),
        )
        self.redraw()

    def redraw(self) -> None:
        self.ether.radios["key"] = [stream.key for stream in self.streams]

    def advance(self, until: int, offers: Records, changes: RadioChanges) -> Records:
        clock = self.ether.clock[0]
        clock["toggled"] = clock["moved"] = clock["altered"] = 0
        self.ether = ether = self.ether._replace(packets=_restock(self.ether, offers))
        batches, reached = [], False
        while not reached:
            clock["reports"] = 0
            reached = _run(ether, changes, until, len(ether.reports) - self.burst)
            batches.append(ether.reports[: clock["reports"]].copy())
        return batches[0] if len(batches) == 1 else joined(batches)

    def charge_left(self, now: int) -> NDArray[np.float64]:
        """As a share of each battery; NaN for a radio that has none."""
        setups, radios = self.ether.air.radios, self.ether.radios
        used = radios["used"] + setups["idle"] * np.where(radios["off"], radios["off_since"], now)
        used[radios["flat_at"] == NONE] = np.inf
        battery = np.where(setups["battery"], setups["battery"], np.nan)
        return np.maximum(1 - used / battery, 0)  # type: ignore[no-any-return]


def shadow_key(seed: int) -> int:
    """Shadows belong to the building, so a copy with a new seed keeps them."""
    return Stream(seed, "", "shadowing").key


@compiled
def _restock(ether: MediumState, offers: Records) -> Records:
    """The packets that are still in a queue, and then the new ones."""
    old, done = ether.packets, 0
    while done < len(old) and old[done]["time"] == NONE:
        done += 1
    ether.clock[0]["first_packet"] += done
    packets = np.zeros(len(old) - done + len(offers), PACKET)
    for number in range(done, len(old)):
        packets[number - done] = old[number]
    for number in range(len(offers)):
        packet, offer = packets[len(old) - done + number], offers[number]
        packet["time"], packet["station"] = offer["time"], offer["station"]
        packet["size"], packet["tag"] = offer["size"], offer["tag"]
        packet["upward"] = offer["upward"]
    return packets


@bare
def _run(ether: MediumState, changes: RadioChanges, until: int, room: int) -> bool:
    """Take the events before `until`. False if it stopped early, to have its reports taken.

    Within an instant come moves, doors, switches, the radios' timers, their phases, and packets.
    """
    clock, (segments, losses, toggles) = ether.clock[0], changes
    while clock["reports"] < room:
        radio, due = _next_radio(ether)
        waiting = clock["offered"] - clock["first_packet"]
        offered = ether.packets[waiting]["time"] if waiting < len(ether.packets) else FOREVER
        toggled = toggles[clock["toggled"]]["time"] if clock["toggled"] < len(toggles) else FOREVER
        altered = losses[clock["altered"]]["time"] if clock["altered"] < len(losses) else FOREVER
        time = min(due, offered, toggled, altered, clock["next_tick"], until)
        while clock["moved"] < len(segments) and segments[clock["moved"]]["start"] <= time:
            ether.moves[segments[clock["moved"]]["agent"]] = segments[clock["moved"]]
            clock["moved"] += 1
        if time == until:
            return True
        if time == altered:
            change = losses[clock["altered"]]
            ether.air.obstacles[change["obstacle"]]["loss"] = change["loss"]
            links.rouse_behind(ether, change["obstacle"], time)
            clock["altered"] += 1
        elif time == toggled:
            toggle = toggles[clock["toggled"]]
            switch(ether, toggle["radio"], toggle["change"], time)
            links.rouse(ether, toggle["radio"], time)
            clock["toggled"] += 1
        elif time == clock["next_tick"]:
            _tick(ether, time, room)
        elif time == due:
            access.proceed(ether, radio)
        else:
            access.offer(ether, clock["offered"])
            clock["offered"] += 1
    return False


@inner
def _next_radio(ether: MediumState) -> tuple[int, int]:
    """The busy radio whose phase ends first, and when. Those that have gone idle are struck off."""
    clock, first, due, kept = ether.clock[0], NONE, FOREVER, 0
    for number in ether.busy[: clock["busy"]]:
        radio = ether.radios[number]
        if radio["phase"] != access.IDLE:
            ether.busy[kept] = number
            kept += 1
            if radio["due"] < due:
                first, due = number, radio["due"]
    clock["busy"] = kept
    return first, due


@inner
def _tick(ether: MediumState, time: int, room: int) -> None:
    """Batteries that are flat, beacons to check and scans to make."""
    clock, next_tick = ether.clock[0], FOREVER
    for number in range(len(ether.radios)):
        radio = ether.radios[number]
        if clock["reports"] >= room:
            return
        if radio["flat_at"] != NONE and radio["flat_at"] <= time:
            radio["flat_at"] = NONE
            radio["off"] += 1
            report(ether, time, FLAT, number, NONE, NONE, 0, np.nan)
            links.rouse(ether, number, time)
            return  # and start again, since that may have moved the others' checks
        if radio["check_at"] <= time:
            links.check(ether, number, time)
        if radio["scan_at"] <= time:
            radio["scan_at"] += ether.air.radios[number]["scan"]
            links.scan(ether, number, time)
        flat_at = FOREVER if radio["flat_at"] == NONE else radio["flat_at"]
        next_tick = min(next_tick, radio["check_at"], radio["scan_at"], flat_at)
    clock["next_tick"] = next_tick
