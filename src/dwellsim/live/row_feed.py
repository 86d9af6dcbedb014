"""Publishes the events that a run knows only as rows: those of things, fleets, scans and crowds."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from dwellsim.crowds.layer import CrowdsLayer
from dwellsim.engine.live_run import LiveRun
from dwellsim.fleet.layer import FleetLayer
from dwellsim.live.crowd_activities import ActivityChange, CrowdActivities
from dwellsim.live.publisher import Publisher
from dwellsim.messages import Reading
from dwellsim.radio.layer import RadioLayer
from dwellsim.retrieval.web import epoch_us, plain_rows

#: A fleet works out about so many rows at a time, so that a slow broker holds it back soon.
_ROWS_AT_ONCE = 2_000
_READING = ("received", "sensor", "seq", "time", "cause", "property", "value")
_EVENT = ("received", "thing", "time", "event", "state", "space", "via", "sensor")
_ACTIVITY = ("agent", "activity", "start_time", "end_time")


class RowFeed:
    """A Watcher that collects rows, and at each `send` publishes them in order of arrival."""

    def __init__(self, publisher: Publisher) -> None:
        self.publisher = publisher
        self.start = epoch_us(publisher.payloads.calendar.start)
        #: The sensors whose readings come only as rows: a fleet's, and scanning radios.
        self.sensors: set[str] = set()
        self.readings: list[tuple[Any, ...]] = []
        self.events: list[tuple[Any, ...]] = []
        self.crowd = CrowdActivities()
        self.changes: list[ActivityChange] = []
        #: If it is held, it publishes only at `send_now`.
        self.is_held = False
        self.has_fleet = False

    def begin(self, live: LiveRun) -> None:
        scenario, world = live.scenario, live.world
        radios = scenario.layer(RadioLayer).radios
        self.sensors = {each.name for each in (radios.radios if radios else ()) if each.spec.scan}
        if (crowd := world.models(CrowdsLayer)) and self.publisher.spec.activities:
            self.crowd.follow(crowd)
        if fleet := world.models(FleetLayer):
            self.has_fleet = True
            self.sensors.update(fleet.source.register.sensors)
            rate = max(sum(fleet.source.rates), 1e-12)
            limit = self.publisher.connections.rate
            at_once = min(_ROWS_AT_ONCE, limit.per_second) if limit.applies() else _ROWS_AT_ONCE
            fleet.source.stride = min(fleet.source.stride, int(at_once / rate) + 1)

    def take(self, table: str, rows: pa.RecordBatch) -> None:
        if table == "readings" and self.sensors:
            self.readings += (row for row in _received(rows, _READING) if row[1] in self.sensors)
        elif table == "things":
            self.events += (row for row in _received(rows, _EVENT) if row[-1] is None)
        elif table == "activities" and self.crowd.crowd:
            for person, name, began, end in plain_rows(rows, _ACTIVITY):
                self.changes += self.crowd.of_row(
                    person, name, began - self.start, end - self.start
                )

    def reached(self, now: int) -> None:
        self.changes += self.crowd.under_way()
        self.send()

    def finish(self, end: int) -> None:
        """End the crowd's activities now, since their rows come after the run says `offline`."""
        self.changes += self.crowd.under_way(end)
        self.crowd = CrowdActivities()
        self.send()

    def has_sources(self) -> bool:
        """Whether anything in the run is published from its rows."""
        return bool(self.sensors or self.crowd.crowd or self.has_fleet)

    def send(self) -> None:
        if not self.is_held:
            self.send_now()

    def send_now(self) -> None:
        if not self.readings and not self.events and not self.changes:
            return
        readings, events, self.readings, self.events = self.readings, self.events, [], []
        due: list[tuple[Any, ...]] = [
            (received, self.publisher.thing, (thing, time - self.start, *rest))
            for received, thing, time, *rest, _ in events
        ]
        changes, self.changes = self.changes, []
        if self.is_held:  # they were found at moments of real time
            changes.sort(key=lambda each: (each.person, each.began, not each.starts))
        due += [(self.start + each.time, self.publisher.activity, each) for each in changes]
        readings.sort(key=itemgetter(0, 1, 2))
        for (received, sensor, seq, time, cause), parts in groupby(readings, lambda row: row[:5]):
            time, values = time - self.start, dict(part[5:] for part in parts)
            reading = Reading(time, sensor, seq, values, cause, time)
            due.append((received, self.publisher.reading, (reading,)))
        for _, publish, message in sorted(due, key=itemgetter(0)):
            publish(*message)


def _received(rows: pa.RecordBatch, columns: tuple[str, ...]) -> Iterator[tuple[Any, ...]]:
    return (row for row in plain_rows(rows, columns) if row[0] is not None)
