"""The state of a fleet's things and sensors, and their rows, window by window."""

from collections import Counter
from collections.abc import Collection, Iterator
from copy import deepcopy
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from dwellsim.devs import DAY, HOUR, Stream
from dwellsim.fleet import lifetimes, moving, python_values, sensing, windows
from dwellsim.fleet.checks import CheckedFleet
from dwellsim.fleet.clock import next_hour
from dwellsim.fleet.place_index import NONE
from dwellsim.fleet.radios import FleetRadios
from dwellsim.fleet.register import EntityRegister
from dwellsim.fleet.state import (
    EVENT,
    EVENTS,
    OPEN,
    REPAIR,
    RETIRED,
    ROUTE,
    STATES,
    FleetEvents,
    FleetReadings,
)
from dwellsim.messages import Reading
from dwellsim.messages.records import Records, joined
from dwellsim.messages.rows import NEVER, Labels, Rows, Vocabulary, readings_in, taken
from dwellsim.world.live_readings import ReadingOutlook

_ROWS_AT_ONCE, _MOST_ROWS = 400_000, 3_000_000
_NO_THINGS, _NO_ORDER = np.empty(0, np.int64), (0, NONE, 0)
_EVENTS, _STATES = Vocabulary(EVENTS), Vocabulary(STATES)


class FleetCounts(TypedDict):
    """How many entities of each level a fleet has by now, and how many events of each kind."""

    zones: int
    spaces: int
    subspaces: int
    things: int
    sensors: int
    events: dict[str, int]
    readings: int


class FleetStepper:
    """The ReadingSource of a fleet, which works out its rows in windows of time.

    The rows of a thing that is offline are held back until it is known when it comes back.
    `peek` runs a copy of the whole fleet ahead, so with a listener everything is worked out twice.
    """

    def __init__(self, fleet: CheckedFleet, seed: int) -> None:
        self.fleet = fleet
        self.appearances = lifetimes.AppearanceTimes(fleet, seed)
        self.register, self.state = (
            EntityRegister(fleet, self.appearances),
            lifetimes.initial_state(fleet, self.appearances),
        )
        self.streams = [Stream(seed, group.name, "things") for group in fleet.things]
        self.streams += [Stream(seed, group.kind, "sensors") for group in fleet.sensors]
        self.reached, self.begun = 0, False
        lifetimes.seed_entities(fleet, self.state, self.streams)
        self.radios = FleetRadios(fleet, self.register, seed) if fleet.masts else None
        self.rates = fleet.thing_rate() + fleet.sample_rate() / 40, fleet.sample_rate() * 1.05
        # Each window looks at every sensor, so it should hold several samples of each.
        count = len(self.state.sensors)
        rows = max(_ROWS_AT_ONCE, min(4 * count, _MOST_ROWS), count)
        #: The numbers of the sensors that are listened to.
        self.heard: list[int] = []
        self.stride = max(int(min(rows / max(sum(self.rates), 1e-12), 30 * DAY)), 1)
        self.computed = np.zeros(
            len(self.state.sensors) if any(g.is_computed for g in fleet.sensors) else 0
        )
        self.held_events: Records = np.empty(0, EVENT)
        self.log = self.held_events.copy()  # working memory
        self.held = windows.blank_readings(0)
        self.samples = np.zeros(len(fleet.sensors), np.int64)
        self.counts = np.zeros(len(EVENTS), np.int64)
        self.orders: list[tuple[int, int, int]] = []

    def listen_to(self, sensors: Collection[str]) -> None:
        self.heard = [n for n, name in enumerate(self.register.sensors) if name in sensors]
        self.stride = min(self.stride, HOUR) if self.heard else self.stride

    def order(self, time: int, thing: str, action: str) -> bool:
        """Note an action from outside. Returns False if there is no such thing or action."""
        if known := action in moving.ACTIONS and thing in self.register.things:
            self.orders.append(
                (time, self.register.things.index(thing), moving.ACTIONS.index(action))
            )
        return known

    def redraw(self) -> None:
        """Use the new seed of a copy. A trip gets a new goal, unless its length depends on it."""
        lifetimes.seed_entities(self.fleet, self.state, self.streams)
        if self.radios:
            self.radios.draw_keys()
            self.radios.outages.redraw(self.reached)
        kinds, things = self.fleet.rules.thing_kinds, self.state.things
        free = ((kinds["movement"] != ROUTE) & (kinds["speed"] == 0))[things["kind"]]
        things["goal"][free & (things["arrives"] > self.reached)] = NONE

    def advance(self, now: int) -> Iterator[Rows]:
        """The rows before `now`. The first call gives those of the start, even if `now` is 0."""
        if not self.begun:
            self.begun = True
            yield from self.register.rows()
            self._compute_in_python(0)
            yield from self._window(0, lifetimes.seating_order(self.fleet), _NO_ORDER)
        while self.reached < now:
            due = self.orders and self.orders[0][0] == self.reached
            order = self.orders.pop(0) if due else _NO_ORDER
            until = min(
                now, self._compute_in_python(self.reached), *(time for time, *_ in self.orders[:1])
            )
            yield from self._window(until, _NO_THINGS, order)

    def peek(self, now: int, until: int) -> ReadingOutlook:
        found: list[tuple[int, Reading]] = []
        for rows in deepcopy(self).advance(until) if self.heard else ():
            if rows.table == "readings":
                columns: Any = rows.columns
                chosen = np.isin(columns["sensor"].codes, self.heard) & (columns["received"] >= now)
                found += readings_in(taken(rows, chosen))
        found.sort(key=lambda each: (each[0], each[1].sensor, each[1].seq))
        return ReadingOutlook(found, until)

    def finish(self) -> Iterator[Rows]:
        """The rows that are still held back, which now count as never received."""
        self.held.received[:], self.held_events["back"] = NEVER, NEVER
        yield from self._reading_rows(self.held)
        yield from self._event_rows(
            windows.split_by_receipt(self.held_events, self.held_events[:0], self.counts)[0]
        )
        self.held, self.held_events = windows.blank_readings(0), self.held_events[:0]
        if self.radios:
            yield from self.radios.finish(self.reached)

    def summary(self) -> FleetCounts:
        places: Counter[str] = Counter()
        for group in self.fleet.place_groups:
            places[group.level] += len(group.members)
        events = dict(zip(EVENTS, self.counts.tolist(), strict=True))
        events["sampling"] = int(self.samples.sum())
        return FleetCounts(
            zones=places["zone"],
            spaces=places["space"],
            subspaces=places["subspace"],
            things=int((self.appearances.things <= self.reached).sum()),
            sensors=int((self.appearances.sensors <= self.reached).sum()),
            events=events,
            readings=int(self.state.sensors["seq"].sum()),
        )

    def _compute_in_python(self, time: int) -> int:
        """Work out fused readings and plug-in models. Returns when they are next due."""
        fleet, due = self.fleet, time + self.stride
        for group in fleet.sensors:
            if group.is_computed:
                if time % group.spec.period == 0 and group.members:
                    values = python_values.computed_values(fleet, self.state, group, time)
                    self.computed[group.members.start : group.members.stop] = values
                due = min(due, time + group.spec.period - time % group.spec.period)
        for kind, things in zip(fleet.rules.thing_kinds, fleet.things, strict=True):
            if things.spec.model:
                if not time or next_hour(fleet.rules.clock, time - 1) == time:
                    table = python_values.choices(fleet, things, time)
                    self.state.tables[kind["table"] : kind["table"] + len(table)] = table
                due = min(due, next_hour(fleet.rules.clock, time))
        return due

    def _window(
        self, until: int, first: NDArray[np.int64], order: tuple[int, int, int]
    ) -> Iterator[Rows]:
        rules, state, agenda = self.fleet.rules, self.state, self.state.agenda[0]
        events, readings = (int(1.1 * rate * (until - self.reached)) + 1_000 for rate in self.rates)
        events += len(first) + 3 * len(rules.dependents)
        log = self.log if len(self.log) >= events else np.empty(events, EVENT)
        agenda["logged"] = agenda["readings"] = agenda["held"] = agenda["sensor"] = 0
        if order[1] != NONE and moving.ACTIONS[order[2]] == "repair":
            broken = (state.sensors["thing"] == order[1]) & (state.sensors["next"] == REPAIR)
            state.sensors["due"][broken] = order[0]
        while not moving.advance(rules, state, log, first, order, until):
            log, first, order = joined([log, log]), _NO_THINGS, _NO_ORDER
        thing_events = int(agenda["logged"])

        held_back, readings = [self.held], min(readings, _ROWS_AT_ONCE)
        done = False
        while not done:
            out, agenda["readings"], agenda["held"] = windows.blank_readings(readings), 0, 0
            done = sensing.advance(rules, state, log, out, self.computed, self.samples, until)
            yield from self._reading_rows(out.part(slice(agenda["readings"])))
            held_back.append(out.part(-1 - np.arange(agenda["held"])))  # a copy, to free `out`
            log = joined([log, log]) if agenda["logged"] == len(log) else log
            readings = min(2 * readings, _ROWS_AT_ONCE)
        if self.radios:
            self.radios.follow_log(state)
        yield from self._release(held_back, log[: agenda["logged"]], thing_events)
        if self.radios:
            yield from self.radios.advance(until, state, log)
        self.reached, self.log = until, log

    def _release(
        self, held_back: list[FleetReadings], log: Records, thing_events: int
    ) -> Iterator[Rows]:
        """The rows of this window's events, and the held rows of things that are online again."""
        held, events = self.held, self.held_events
        owners = np.concatenate([self.state.sensors["thing"][held.sensor], events["thing"]])
        back = windows.close_window(self.state, log, thing_events, owners)
        gateways = self.fleet.gateways[owners]
        orphaned = (gateways != NONE) & (self.state.things["state"][gateways] == RETIRED)
        back[orphaned & (back == OPEN)] = NEVER
        held.received[:], events["back"] = back[: len(held.time)], back[len(held.time) :]
        held = FleetReadings(*map(np.concatenate, zip(*held_back, strict=True)))
        waits = held.received == OPEN
        self.held = held.part(waits)
        yield from self._reading_rows(held.part(~waits))
        columns, self.held_events = windows.split_by_receipt(events, log, self.counts)
        yield from self._event_rows(columns)

    def _reading_rows(self, readings: FleetReadings) -> Iterator[Rows]:
        direct = self.radios.take(readings, self.state) if self.radios else readings
        return self.register.reading_rows(direct)

    def _event_rows(self, events: FleetEvents) -> Iterator[Rows]:
        if len(events.time):
            names, columns = self.register, dict[str, Any](events._asdict())
            words = {"thing": names.things, "space": names.places, "via": names.places}
            words |= {"sensor": names.sensors, "event": _EVENTS, "state": _STATES}
            yield Rows("things", columns | {k: Labels(columns[k], w) for k, w in words.items()})
