"""A whole fleet as one atomic model, which works out its past window by window."""

from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from dwellsim.devs import DAY, HOUR, Stream
from dwellsim.fleet import feeding, founding, moving, sensing, windows
from dwellsim.fleet.census import Census
from dwellsim.fleet.gazetteer import NONE
from dwellsim.fleet.register import Register
from dwellsim.fleet.state import EVENT, EVENTS, OPEN, REPAIR, RETIRED, STATES, Events, Readings
from dwellsim.messages.records import Records, joined
from dwellsim.messages.rows import NEVER, Labels, Rows, Vocabulary
from dwellsim.waking import Striding

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_ROWS_AT_ONCE = 400_000
_NOBODY, _NO_ORDER = np.empty(0, np.int64), (0, NONE, 0)
_EVENTS, _STATES = Vocabulary(EVENTS), Vocabulary(STATES)


class Fleet(Striding):
    """`published` takes (client, Publish): an action on the topic PREFIX/THING/set is obeyed.

    What happens to a thing that is offline is held back until it is known when it is online again.
    """

    def __init__(self, name: str, census: Census, prefix: str, seed: int) -> None:
        super().__init__(name)
        self.published = self.input_port("published")
        self.census, self.prefix = census, prefix
        self.births = founding.Births(census, seed)
        self.register, self.state = (
            Register(census, self.births),
            founding.found(census, self.births),
        )
        self.streams = [Stream(seed, group.name, "things") for group in census.things]
        self.streams += [Stream(seed, group.kind, "sensors") for group in census.sensors]
        self.redraw()
        self.rates = census.thing_rate() + census.sample_rate() / 40, census.sample_rate() * 1.05
        # Each window looks at every sensor, so it must not be much shorter than their periods.
        rows = max(_ROWS_AT_ONCE, len(self.state.sensors))
        self.stride = max(int(min(rows / max(sum(self.rates), 1e-12), 30 * DAY)), 1)
        self.fed = np.zeros(len(self.state.sensors) if any(g.is_fed for g in census.sensors) else 0)
        self.held_events: Records = np.empty(0, EVENT)
        self.log = self.held_events.copy()  # working memory
        self.held = windows.blank_readings(0)
        self.samples = np.zeros(len(census.sensors), np.int64)
        self.counts = np.zeros(len(EVENTS), np.int64)
        self.orders: list[tuple[int, int, int]] = []
        self.reached, self.horizon, self.begun = 0, 0, False
        self.ignored = 0

    def external(self, elapsed: int, bag: "Bag") -> None:
        for _, (topic, payload, _) in bag[self.published]:
            if topic.startswith(f"{self.prefix}/") and topic.endswith("/set"):
                name, action = unquote(topic[len(self.prefix) + 1 : -4]), payload.strip().casefold()
                if action in moving.ACTIONS and name in self.register.things:
                    self.orders.append(
                        (self.now, self.register.things.index(name), moving.ACTIONS.index(action))
                    )
                else:
                    self.ignored += 1

    def redraw(self) -> bool:
        founding.give_keys(self.census, self.state, self.streams)
        return False

    def catch_up(self) -> None:
        """The things that are there at the start are in their places even in a run of no length."""
        if not self.begun:
            self.begun = True
            for rows in self.register.rows():
                self.hand_over(rows)
            self._feed(0)
            self._advance(0, founding.seating_order(self.census), _NO_ORDER)
        while self.reached < self.now:
            order = (
                self.orders.pop(0)
                if self.orders and self.orders[0][0] == self.reached
                else _NO_ORDER
            )
            until = min(self.now, self._feed(self.reached), *(time for time, *_ in self.orders[:1]))
            self._advance(until, _NOBODY, order)

    def finish(self, end: int) -> None:
        """What has not been received by now never is."""
        self.held.received[:], self.held_events["back"] = NEVER, NEVER
        self._hand_over_readings(self.held)
        self._hand_over_events(
            windows.sort_out(self.held_events, self.held_events[:0], self.counts)[0]
        )
        self.held, self.held_events = windows.blank_readings(0), self.held_events[:0]

    def summary(self) -> dict[str, Any]:
        levels: dict[str, int] = {}
        for group in self.census.place_groups:
            levels[f"{group.level}s"] = levels.get(f"{group.level}s", 0) + len(group.members)
        born = {
            key: int((getattr(self.births, key) <= self.reached).sum())
            for key in ("things", "sensors")
        }
        events = dict(zip(EVENTS, self.counts.tolist(), strict=True))
        events["sampling"] = int(self.samples.sum())
        return {
            **levels,
            **born,
            "events": events,
            "readings": int(self.state.sensors["seq"].sum()),
        }

    def _feed(self, time: int) -> int:
        """Work out what Python gives at this time. Returns when it next has to."""
        census, due = self.census, time + self.stride
        for group in census.sensors:
            if group.is_fed:
                if time % group.spec.period == 0 and group.members:
                    values = feeding.fed_values(census, self.state, group, time)
                    self.fed[group.members.start : group.members.stop] = values
                due = min(due, time + group.spec.period - time % group.spec.period)
        for kind, things in zip(census.rules.thing_kinds, census.things, strict=True):
            if things.spec.model:
                past_the_hour = (time + census.rules.clock) % HOUR
                if not past_the_hour or not time:
                    table = feeding.choices(census, things, time)
                    self.state.tables[kind["table"] : kind["table"] + len(table)] = table
                due = min(due, time + HOUR - past_the_hour)
        return due

    def _advance(self, until: int, first: NDArray[np.int64], order: tuple[int, int, int]) -> None:
        rules, state, agenda = self.census.rules, self.state, self.state.agenda[0]
        events, readings = (int(1.1 * rate * (until - self.reached)) + 1_000 for rate in self.rates)
        events += len(first) + 3 * len(rules.wards)
        log = self.log if len(self.log) >= events else np.empty(events, EVENT)
        agenda["logged"] = agenda["readings"] = agenda["held"] = agenda["sensor"] = 0
        if order[1] != NONE and moving.ACTIONS[order[2]] == "repair":
            broken = (state.sensors["thing"] == order[1]) & (state.sensors["next"] == REPAIR)
            state.sensors["due"][broken] = order[0]
        while not moving.advance(rules, state, log, first, order, until):
            log, first, order = joined([log, log]), _NOBODY, _NO_ORDER
        thing_events = int(agenda["logged"])

        kept_back = [self.held]
        done = False
        while not done:
            out, agenda["readings"], agenda["held"] = windows.blank_readings(readings), 0, 0
            done = sensing.advance(rules, state, log, out, self.fed, self.samples, until)
            self._hand_over_readings(out.part(slice(agenda["readings"])))
            kept_back.append(out.part(slice(None, -agenda["held"] - 1, -1)))
            log = joined([log, log]) if agenda["logged"] == len(log) else log
            readings = min(2 * readings, max(_ROWS_AT_ONCE, readings))
        self._release(kept_back, log[: agenda["logged"]], thing_events)
        self.reached, self.log = until, log

    def _release(self, kept_back: list[Readings], log: Records, thing_events: int) -> None:
        """Hand over this window's events, and all that was held of things that are back."""
        held, events = self.held, self.held_events
        owners = np.concatenate([self.state.sensors["thing"][held.sensor], events["thing"]])
        back = windows.close_window(self.state, log, thing_events, owners)
        gateways = self.census.gateways[owners]
        orphaned = (gateways != NONE) & (self.state.things["state"][gateways] == RETIRED)
        back[orphaned & (back == OPEN)] = NEVER
        held.received[:], events["back"] = back[: len(held.time)], back[len(held.time) :]
        held = Readings(*map(np.concatenate, zip(*kept_back, strict=True)))
        waits = held.received == OPEN
        self.held = held.part(waits)
        self._hand_over_readings(held.part(~waits))
        columns, self.held_events = windows.sort_out(events, log, self.counts)
        self._hand_over_events(columns)

    def _hand_over_readings(self, readings: Readings) -> None:
        if len(readings.time):
            columns: dict[str, Any] = readings._asdict() | {"reported": readings.time}
            columns["sensor"] = Labels(readings.sensor, self.register.sensors)
            columns["property"] = Labels(readings.property, self.register.properties)
            self.hand_over(Rows("readings", columns))

    def _hand_over_events(self, events: Events) -> None:
        if len(events.time):
            names, columns = self.register, dict[str, Any](events._asdict())
            words = {"thing": names.things, "space": names.places, "via": names.places}
            words |= {"sensor": names.sensors, "event": _EVENTS, "state": _STATES}
            self.hand_over(
                Rows("things", columns | {k: Labels(columns[k], w) for k, w in words.items()})
            )
