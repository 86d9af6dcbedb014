"""The web of things at one moment, built up from a run's rows."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow as pa

from dwellsim.options.defaults import DEFAULT_HISTORY

#: The columns that `WebOfThings.take` needs, in this order. Times are microseconds since 1970.
COLUMNS = {
    "things": ("time", "received", "thing", "sensor", "event", "space", "via", "state"),
    "readings": ("time", "received", "sensor", "seq", "property", "value", "text"),
}


class WebEvent(NamedTuple):
    """Something that happened to a thing or a sensor, such as an arrival."""

    time: int
    type: str
    place: "Entity | None"


class Observation(NamedTuple):
    """One reading of a sensor, with the value of each property."""

    seq: int
    time: int
    received: int
    values: dict[str, float | str | None]


@dataclass(eq=False, slots=True)
class Entity:
    """A place, thing or sensor. The fields down to `details` are its row of `entities`."""

    id: str
    entity: str
    level: str
    kind: str
    name: str
    description: str | None
    keywords: str | None
    category: str
    characteristics: dict[str, str]
    address: str | None
    latitude: float | None
    longitude: float | None
    elevation: float | None
    seats: int | None
    observes: str | None
    unit: str | None
    details: dict[str, Any]
    #: The latest ones, oldest first.
    events: list[WebEvent] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    #: What it belongs to now.
    parent: "Entity | None" = None
    children: dict[str, "Entity"] = field(default_factory=dict)
    #: The latest event of each type, however long ago.
    last_events: dict[str, WebEvent] = field(default_factory=dict)
    #: Of a thing: the subspace where it last was, whether it sits there, and its latest route.
    place: "Entity | None" = None
    seated: bool = False
    route: "Entity | None" = None
    #: Of a building's thing: the person who has it.
    carrier: str | None = None
    state: str = "active"
    appeared: bool = True
    changed: int = 0

    @property
    def exists(self) -> bool:
        gone = not self.appeared or self.state == "retired"
        return not gone and (self.level != "sensor" or bool(self.parent and self.parent.exists))

    @property
    def offline(self) -> bool:
        owner = self.parent if self.level == "sensor" and self.parent else self
        return owner.state == "offline"

    @property
    def located(self) -> "Entity":
        """The place whose position it has."""
        if self.level == "sensor" and self.parent:
            return self.parent.located
        return self.place or self

    @property
    def position(self) -> tuple[float, ...]:
        """Latitude and longitude; or x, y and floor in a building. It is empty if unknown."""
        place = self.located
        if place.latitude is None or place.longitude is None:
            return tuple(place.details.get("centre", ()))
        return place.latitude, place.longitude

    def members(self) -> list["Entity"]:
        """Its children that exist, in the order of their levels and numbers."""
        there = (child for child in self.children.values() if child.exists)
        return sorted(there, key=lambda child: (child.level == "sensor", len(child.id), child.id))

    def ancestors(self) -> Iterator["Entity"]:
        above = self.parent
        while above:
            yield above
            above = above.parent

    def unit_of(self, name: str) -> str:
        """The unit of a property that is a number. A building's sensor has one for each."""
        return self.unit or self.details.get("properties", {}).get(name) or ""

    def free_seats(self) -> int | None:
        if self.seats is None:
            return None
        return max(self.seats - sum(child.seated for child in self.children.values()), 0)

    def latest(self) -> dict[str, float | str | None]:
        """A sensor's latest value of each property. It has none while it is impaired."""
        return self.observations[-1].values if self.observations and self.state == "active" else {}


class WebOfThings:
    """All entities of a run at one moment.

    `on_change` is called with each entity whose document changes, appears or disappears.
    """

    def __init__(self, start: int, history: int = DEFAULT_HISTORY) -> None:
        self.start, self.history = start, history
        self.entities: dict[str, Entity] = {}
        self.on_change: Callable[[Entity], object] = lambda entity: None
        #: By the names in the tables, for things, places and sensors apart.
        self._named: dict[str, dict[str, Entity]] = {"thing": {}, "sensor": {}, "place": {}}

    def __iter__(self) -> Iterator[Entity]:
        return (entity for entity in self.entities.values() if entity.exists)

    def find(self, name: str, family: str) -> Entity | None:
        """A thing, sensor or place, by its id or by its name in the tables."""
        return self._named[family].get(name) or self.entities.get(name)

    def add(self, table: str, rows: pa.Table | pa.RecordBatch) -> None:
        """Add rows of a run's table. Rows that were never received are skipped."""
        if table == "entities":
            self._register(plain_rows(rows, rows.schema.names))
        elif table in COLUMNS:
            listed = plain_rows(rows, COLUMNS[table])
            self.take(table, (row for row in listed if row[1] is not None))

    def take(self, table: str, rows: Iterable[tuple[Any, ...]]) -> None:
        """Add rows as tuples of `COLUMNS`. Each entity's events must come in order."""
        add = self._add_event if table == "things" else self._add_reading
        for row in rows:
            add(*row)

    def _register(self, rows: Iterable[tuple[Any, ...]]) -> None:
        for id, name, level, kind, parent, *texts, appears, details in rows:
            texts[4] = _parsed(texts[4])
            entity = Entity(id, name, level, kind, *texts, _parsed(details))  # type: ignore[call-arg]
            self.entities[id], entity.changed = entity, self.start
            self._named[level if level in self._named else "place"][name] = entity
            # A thing that moves has no parent until its first event puts it somewhere.
            entity.appeared = appears == self.start and (level != "thing" or parent is not None)
            if parent is not None:
                self._move(entity, self.entities[parent], self.start)
                if level == "thing":
                    entity.place, entity.state = entity.parent, "stationary"

    def _add_event(
        self,
        time: int,
        received: int,
        thing: str | None,
        sensor: str | None,
        event: str,
        space: str | None,
        via: str | None,
        state: str,
    ) -> None:
        entity = self._named["sensor"][sensor] if sensor else self._named["thing"][str(thing)]
        places = self._named["place"]
        place, way = places.get(space or ""), places.get(via or "")
        was, entity.state, entity.appeared = (entity.exists, entity.offline), state, True
        located = entity.place
        entity.last_events[event] = latest = WebEvent(time, event, None if sensor else place)
        entity.events.append(latest)
        if len(entity.events) > self.history:
            del entity.events[0]
        if place and not sensor and (event != "refusal" or not entity.parent):
            entity.place, entity.seated = place, event == "arrival"
            entity.route, entity.carrier = way or entity.route, None if way else via
            self._move(entity, way or place, received)
        self._mark_changed(entity, received)
        if was != (entity.exists, entity.offline):
            for other in (*entity.children.values(), *([entity.parent] if entity.parent else [])):
                self._mark_changed(other, received)
        elif entity.place is not located:
            for child in entity.children.values():
                self._mark_changed(child, received)

    def _add_reading(
        self,
        time: int,
        received: int,
        name: str,
        seq: int,
        property: str,
        value: float | None,
        text: str | None,
    ) -> None:
        if sensor := self._named["sensor"].get(name):
            # Those that were held up can come after later ones.
            kept, at = sensor.observations, len(sensor.observations)
            while at and kept[at - 1].seq > seq:
                at -= 1
            if not at or kept[at - 1].seq != seq:
                if len(kept) == self.history:
                    if not at:
                        return
                    del kept[0]
                    at -= 1
                kept.insert(at, Observation(seq, time, received, {}))
                at += 1
            whole = value is not None and value.is_integer()
            kept[at - 1].values[property] = (
                text if value is None else int(value) if whole else value
            )
            self._mark_changed(sensor, received)

    def _move(self, entity: Entity, parent: Entity, time: int) -> None:
        if entity.parent and entity.parent is not parent:
            del entity.parent.children[entity.id]
            self._mark_changed(entity.parent, time)
        entity.parent, parent.children[entity.id] = parent, entity
        self._mark_changed(parent, time)

    def _mark_changed(self, entity: Entity, time: int) -> None:
        if time > entity.changed:
            entity.changed = time
        self.on_change(entity)


def epoch_us(moment: datetime) -> int:
    return round(moment.timestamp() * 1_000_000)


def plain_rows(rows: pa.Table | pa.RecordBatch, names: Iterable[str]) -> Iterator[tuple[Any, ...]]:
    """Those columns, with times as microseconds since 1970."""
    columns = (rows[name] for name in names)
    plain = (c.cast(pa.int64()) if pa.types.is_timestamp(c.type) else c for c in columns)
    return zip(*(column.to_pylist() for column in plain), strict=True)


@lru_cache(maxsize=100_000)
def _parsed(text: str | None) -> dict[str, Any]:
    return json.loads(text) if text else {}
