"""Our own medium: one compiled loop that takes all radios from event to event."""

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, compiled, inlined
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import Stream
from dwellsim.messages.movement import AWAY, SEGMENT, Segments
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
    milliwatts,
    report,
    switch,
)
from dwellsim.radio.mesh import parents, polls
from dwellsim.radio.mesh.healing import MeshHealer
from dwellsim.radio.paths import no_paths
from dwellsim.radio.queues import IDLE
from dwellsim.radio.spec import RadioSpec
from dwellsim.radio.standards.tables import tables_of


class BuiltInMedium:
    """The medium that dwellsim simulates itself.

    A radio that is not `ours` sends through an outside medium, and only scans here.
    """

    def __init__(self, checked: CheckedRadios, ours: NDArray[np.bool_], seed: int) -> None:
        setup, all_settings, count = checked.setup, checked.setup.radios, len(checked.radios)
        self.streams = [Stream(seed, radio.name, "radio") for radio in checked.radios]
        standards = [radio.spec.standard for radio in checked.radios]
        in_use = list(dict.fromkeys(standards))
        tables = tables_of(in_use)
        radios = np.zeros(count, TRANSCEIVER)
        radios["hub"] = radios["sensed"] = NONE
        radios["standard"] = [in_use.index(standard) for standard in standards]
        radios["channel"] = tables.standards["first_channel"][radios["standard"]] + [
            list(standard.channels_mhz).index(channel)
            for standard, channel in zip(standards, all_settings["channel"].tolist(), strict=True)
        ]
        levels = [_levels(radio.spec) for radio in checked.radios]
        radios[["noise_dbm", "noise_mw", "lock_mw", "busy_mw"]] = levels
        associates = np.array([standard.access.associates for standard in standards])
        # No timer of a radio runs before it is installed.
        installed, scan = np.array([r.installed for r in checked.radios]), all_settings["scan"]
        radios["check_at"] = np.where(ours & associates & ~all_settings["hub"], installed, FOREVER)
        radios["scan_at"] = np.where(scan, installed + -installed % np.maximum(scan, 1), FOREVER)
        lasts = np.minimum(
            all_settings["battery"] / np.maximum(all_settings["idle"], 1e-9), FOREVER
        )
        drains = [
            bool(radio.spec.battery) and not radio.spec.standard.access.has_own_medium
            for radio in checked.radios
        ]
        radios["flat_at"] = np.where(drains, lasts.astype(np.int64), FOREVER)
        moves = np.zeros(len(checked.carriers), SEGMENT)
        moves["from_floor"] = moves["to_floor"] = AWAY
        #: The most that one event can report.
        self.burst = 3 * count + 2 * int(all_settings["queue"].max()) + 8
        spares = np.zeros(2 * count * any(standard.mesh for standard in in_use), PACKET)
        spares["time"] = NONE
        self.state = MediumState(
            setup._replace(obstacles=setup.obstacles.copy()),  # their losses change
            tables,
            radios,
            moves,
            np.empty(0, PACKET),
            spares,
            np.empty((0, 2), np.int64),
            np.zeros(1 << (2048 + 16 * count).bit_length(), FRAME),
            np.zeros(count, np.int64),
            np.flatnonzero(all_settings["hub"]),
            np.zeros(self.burst + 20_000, REPORT),
            np.zeros(1, CLOCK),
            np.uint64(shadow_key(seed)),
            no_paths(checked),
        )
        self.redraw()
        self.healer = MeshHealer(checked, self.state)
        self.state = self.state._replace(polls=self.healer.first_polls(radios, installed))

    def redraw(self) -> None:
        self.state.radios["key"] = [stream.key for stream in self.streams]

    def advance(self, until: int, offers: Records, changes: RadioChanges) -> Records:
        clock = self.state.clock[0]
        clock["toggled"] = clock["moved"] = clock["altered"] = 0
        if len(offers):
            packets = _queued_and_new(self.state.packets, self.state.clock, offers)
            self.state = self.state._replace(packets=packets)
        state, batches, reached = self.state, [], False
        while not reached:
            clock["reports"] = 0
            reached = _run(state, changes, until, len(state.reports) - self.burst)
            if clock["rerouting"]:
                clock["rerouting"] = 0
                self.healer.reroute(state)
            batches.append(state.reports[: clock["reports"]].copy())
        return batches[0] if len(batches) == 1 else joined(batches)

    def asleep_until(self) -> int:
        """If every packet under way waits for a poll, when the first of those is due. Else 0."""
        if len(self.state.polls) == 1 or self.state.clock[0]["busy"]:
            return 0
        radios = self.state.radios
        due = np.where(radios["fetching"], 0, radios["poll_at"])[radios["held"] > 0]
        return int(due.min()) if len(due) else 0

    def charge_left(self, now: int) -> NDArray[np.float64]:
        """The share of each battery that is left, or NaN for a radio that has none."""
        all_settings, radios = self.state.setup.radios, self.state.radios
        used = radios["used"] + all_settings["idle"] * np.where(
            radios["off"], radios["off_since"], now
        )
        used[radios["flat_at"] == NONE] = np.inf
        battery = np.where(all_settings["battery"], all_settings["battery"], np.nan)
        return np.maximum(1 - used / battery, 0)  # type: ignore[no-any-return]


def _levels(spec: RadioSpec) -> tuple[float, ...]:
    """A radio's noise floor in dBm and mW, and the mW at which it locks on and senses a signal."""
    standard, sensitivity = spec.standard, spec.sensitivity_dbm
    noise, lock = sensitivity - standard.noise_margin_db, sensitivity - standard.lock_margin_db
    return noise, *map(milliwatts, (noise, lock, standard.access.busy_level_dbm(sensitivity)))


def shadow_key(seed: int) -> int:
    """The key of the shadowing. It belongs to the building, so a copy with a new seed keeps it."""
    return Stream(seed, "", "shadowing").key


@compiled
def _queued_and_new(old: Records, clock: Records, offers: Records) -> Records:
    """The packets that are still in a queue, and then the new ones."""
    done = 0
    while done < len(old) and old[done]["time"] == NONE:
        done += 1
    clock[0]["first_packet"] += done
    packets = np.zeros(len(old) - done + len(offers), PACKET)
    for number in range(done, len(old)):
        packets[number - done] = old[number]
    for number in range(len(offers)):
        packet, offer = packets[len(old) - done + number], offers[number]
        packet["time"], packet["station"] = offer["time"], offer["station"]
        packet["size"], packet["tag"] = offer["size"], offer["tag"]
        packet["upward"], packet["hub"] = offer["upward"], NONE
    return packets


@bare
def _run(state: MediumState, changes: RadioChanges, until: int, room: int) -> bool:
    """Take the events before `until`. Returns False if it stopped early.

    It does so when it has no room to report, and when the meshes need new routes. Within an instant
    come moves, doors, switches, new routes, the radios' timers, their phases, polls and packets.
    """
    clock, (segments, losses, toggles) = state.clock[0], changes
    while clock["reports"] < room:
        radio, due = _next_radio(state)
        waiting = clock["offered"] - clock["first_packet"]
        offered = state.packets[waiting]["time"] if waiting < len(state.packets) else FOREVER
        toggled = toggles[clock["toggled"]]["time"] if clock["toggled"] < len(toggles) else FOREVER
        altered = losses[clock["altered"]]["time"] if clock["altered"] < len(losses) else FOREVER
        timed = min(clock["reroute_at"], clock["next_timer"], state.polls[0, 0])
        time = min(due, offered, toggled, altered, timed, until)
        if _stops_at_a_return(state, segments, time):
            continue
        if time == until:
            return True
        if time == altered:
            change = losses[clock["altered"]]
            state.setup.obstacles[change["obstacle"]]["loss"] = change["loss"]
            links.recheck_through(state, change["obstacle"], time)
            clock["altered"] += 1
        elif time == toggled:
            toggle = toggles[clock["toggled"]]
            switch(state, toggle["radio"], toggle["change"], time)
            links.recheck_after_switch(state, toggle["radio"], time)
            parents.after_switch(state, toggle["radio"], time)
            clock["toggled"] += 1
        elif time == clock["reroute_at"]:
            clock["rerouting"] = 1
            break
        elif time == clock["next_timer"]:
            _run_timers(state, time, room)
        elif time == due:
            access.proceed(state, radio)
        elif time == timed:
            polls.poll_when_due(state, time)
        else:
            access.offer(state, clock["offered"])
            clock["offered"] += 1
    return False


@inlined
def _stops_at_a_return(state: MediumState, segments: Segments, time: int) -> bool:
    """Begin the moves up to `time`. Someone's return may bring an event before then."""
    clock = state.clock[0]
    while clock["moved"] < len(segments) and segments[clock["moved"]]["start"] <= time:
        move = segments[clock["moved"]]
        returns = clock["some_away"] and state.moves[move["agent"]]["to_floor"] == AWAY
        state.moves[move["agent"]] = move
        clock["moved"] += 1
        if returns:
            links.recheck_on_return(state, move["agent"], move["start"])
            return True
    return False


@inlined
def _next_radio(state: MediumState) -> tuple[int, int]:
    """The busy radio whose phase ends first, and when. Idle radios are taken off the list."""
    clock, first, due, kept = state.clock[0], NONE, FOREVER, 0
    for number in state.busy[: clock["busy"]]:
        radio = state.radios[number]
        if radio["phase"] != IDLE:
            state.busy[kept] = number
            kept += 1
            if radio["due"] < due:
                first, due = number, radio["due"]
    clock["busy"] = kept
    return first, due


@inlined
def _run_timers(state: MediumState, time: int, room: int) -> None:
    """Handle what is due: flat batteries, checks of beacons, and scans."""
    clock, next_timer = state.clock[0], FOREVER
    for number in range(len(state.radios)):
        radio = state.radios[number]
        if clock["reports"] >= room:
            return
        if radio["flat_at"] != NONE and radio["flat_at"] <= time:
            radio["flat_at"] = NONE
            radio["off"] += 1
            report(state, time, FLAT, number, NONE, NONE, 0, np.nan)
            links.recheck_after_switch(state, number, time)
            parents.after_switch(state, number, time)
            return  # and start again, since that may have moved the others' checks
        if radio["check_at"] <= time:
            links.check(state, number, time)
        if radio["scan_at"] <= time:
            radio["scan_at"] += state.setup.radios[number]["scan"]
            links.scan(state, number, time)
        flat_at = FOREVER if radio["flat_at"] == NONE else radio["flat_at"]
        next_timer = min(next_timer, radio["check_at"], radio["scan_at"], flat_at)
    clock["next_timer"] = next_timer
