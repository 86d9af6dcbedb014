"""The rows of `entities`: what each place, thing and sensor of a fleet is."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dwellsim.core.specs import format_duration
from dwellsim.fleet.checks import CheckedFleet
from dwellsim.fleet.lifetimes import AppearanceTimes
from dwellsim.fleet.name_templates import NameTemplates, Strings
from dwellsim.fleet.place_index import ANY_SEATS, LEVELS, NONE, PlaceGroup
from dwellsim.fleet.sensor_checks import FleetSensorGroup
from dwellsim.fleet.spec import Described
from dwellsim.fleet.state import FleetReadings
from dwellsim.messages.entities import identifiers
from dwellsim.messages.rows import NEVER, Labels, Rows, Vocabulary
from dwellsim.messages.sharing import shared

_AT_ONCE = 100_000
_OF_PLACES = ("feature_class", "feature_code", "domain")
_OF_SENSORS = ("min", "max", "distribution", "tolerance", "fuses")


@shared
class EntityRegister:
    """The names of a fleet's places, things and sensors, and their rows of `entities`.

    The sensors have rows of `sensors` too.
    """

    def __init__(self, fleet: CheckedFleet, appearances: AppearanceTimes) -> None:
        self.fleet, self.appearances = fleet, appearances
        self.places = Vocabulary(fleet.place_names)
        self.things = Vocabulary(name for group in fleet.things for name in group.names())
        self.sensors = Vocabulary(
            f"{owner}.{group.name}" for group in fleet.sensors for owner in fleet.owners(group)
        )
        self.properties = Vocabulary(fleet.properties)
        #: The gateways, and then the owner of each device.
        self.radios = Vocabulary(each.name for each in fleet.masts)
        for owners, _, _ in fleet.device_groups:
            names = self.things if owners.level == "thing" else self.places
            self.radios += names[owners.members.start : owners.members.stop]

    def reading_rows(self, readings: FleetReadings) -> Iterator[Rows]:
        if len(readings.time):
            columns: dict[str, Any] = readings._asdict() | {"reported": readings.time}
            columns["sensor"] = Labels(readings.sensor, self.sensors)
            columns["property"] = Labels(readings.property, self.properties)
            yield Rows("readings", columns)

    def rows(self) -> Iterator[Rows]:
        fleet = self.fleet
        titles, ids = np.empty((2, len(self.places)), object)
        taken = dict.fromkeys(LEVELS, 0)
        for group in fleet.place_groups:
            own = slice(group.members.start, group.members.stop)
            ids[own] = identifiers(group.level, taken[group.level], len(group.members))
            taken[group.level] += len(group.members)
            if group.members:
                rows, titles[own] = self._place_rows(group, titles, ids)
                yield rows
        for things in fleet.things:
            for part in _parts(things.members):
                common = _common(things.name, "thing", things.spec, {}, len(part))
                texts = self._texts(
                    things.name,
                    things.spec,
                    part.start - things.members.start,
                    np.full(len(part), "", object),
                )
                own_ids = identifiers("thing", part.start, len(part))
                texts["id"], common["entity"] = own_ids, _part_of(self.things, part)
                yield _rows(
                    texts, common | {"appears": self.appearances.things[part.start : part.stop]}
                )
        for sensors in fleet.sensors:
            for part in _parts(sensors.members):
                rows = self._sensor_rows(sensors, part, ids)
                yield rows
                yield _as_sensors(rows)

    def _place_rows(self, group: PlaceGroup, titles: Strings, ids: Strings) -> tuple[Rows, Any]:
        own, spec = slice(group.members.start, group.members.stop), group.spec
        places = self.fleet.rules.places[own]
        above = np.where(places["parent"] == NONE, "", titles[places["parent"]])
        texts = self._texts(group.name, spec, 0, above, spec.address)
        for key in ("name", "address") if group.points else ():
            given = [getattr(point, key) for point in group.points]
            usual = texts.get(key)
            usual = usual if isinstance(usual, list) else [usual] * len(given)
            texts[key] = [found or other for found, other in zip(given, usual, strict=True)]
        parents = np.where(places["parent"] == NONE, None, ids[places["parent"]])
        texts |= {"id": ids[own], "entity": self.places[own], "parent": parents}
        details = {key: getattr(spec, key) for key in _OF_PLACES}
        ways = {things.spec.via for things in self.fleet.things if things.spec.movement == "route"}
        details["route"] = bool(ways & {group.name, *self.places[own]}) or None
        columns = _common(group.name, group.level, spec, details, len(places))
        columns["elevation"] = places["elevation"]
        for key in ("latitude", "longitude"):
            columns[key] = np.where(places["located"], places[key], np.nan)
        columns["seats"] = np.where(places["seats"] >= ANY_SEATS, NEVER, places["seats"])
        return _rows(texts, columns), texts["name"]

    def _sensor_rows(self, group: FleetSensorGroup, part: range, place_ids: Strings) -> Rows:
        spec, first = group.spec, part.start - group.members.start
        owner = group.owners.members.start + first
        on_things = group.owners.level == "thing"
        names = (self.things if on_things else self.places)[owner : owner + len(part)]
        usual = (
            spec
            if spec.name
            else spec.model_copy(update={"name": [f"{group.observes} sensor".replace("{", "(")]})
        )
        texts = self._texts(group.kind, usual, first, np.array(names, object))
        parents = (
            identifiers("thing", owner, len(part))
            if on_things
            else place_ids[owner : owner + len(part)]
        )
        texts |= {"id": identifiers("sensor", part.start, len(part)), "parent": parents}
        texts |= {"property": group.observes, "unit": spec.unit}
        details = {key: getattr(spec, key) for key in _OF_SENSORS} | {
            "period": format_duration(spec.period)
        }
        columns = _common(group.kind, "sensor", spec, details, len(part))
        columns["entity"] = _part_of(self.sensors, part)
        return _rows(texts, columns | {"appears": self.appearances.sensors[part.start : part.stop]})

    def _texts(
        self, group: str, spec: Described, first: int, above: Strings, address: str | None = None
    ) -> dict[str, Any]:
        templates, members = (
            NameTemplates(group, self.fleet.spec.words),
            first + np.arange(len(above)),
        )

        def filled(texts: Sequence[str]) -> str | list[str]:
            is_same_for_all = len(texts) == 1 and "{" not in texts[0]
            return texts[0] if is_same_for_all else templates.fill(texts, members, above)

        plain_name = group.replace("_", " ").replace("{", "(")
        alone = first == 0 and len(above) == 1 and getattr(spec, "count", None) is None
        texts = {"name": filled(spec.name or [plain_name if alone else f"{plain_name} {{n}}"])}
        for key, given in (
            ("description", spec.description),
            ("address", [address] if address else []),
        ):
            texts |= {key: filled(given)} if given else {}
        if spec.keywords:
            texts["keywords"] = filled([", ".join(spec.keywords)])
        if spec.characteristics:
            texts["characteristics"] = templates.fill_json(spec.characteristics, members, above)
        return texts


def _as_sensors(entities: Rows) -> Rows:
    """These rows of `entities` as rows of `sensors`. They have no place in a building."""
    name, kind, appears = (entities.columns[key] for key in ("entity", "category", "appears"))
    never = np.zeros(len(appears), np.bool_)
    return Rows("sensors", {"sensor": name, "type": kind, "on_exit": never, "installed": appears})


def _parts(members: range) -> list[range]:
    return [members[first : first + _AT_ONCE] for first in range(0, len(members), _AT_ONCE)]


def _part_of(names: Vocabulary, part: range) -> Labels:
    return Labels(np.arange(part.start, part.stop), names)


def _json(data: dict[str, Any]) -> str:
    return json.dumps(
        {key: value for key, value in data.items() if value not in (None, [])}, ensure_ascii=False
    )


def _common(
    kind: str, level: str, spec: Described, details: dict[str, Any], count: int
) -> dict[str, Any]:
    contact = spec.contact and spec.contact.model_dump(exclude_none=True)
    same = {"kind": kind, "level": level, "category": spec.category or kind.rpartition(".")[2]}
    same["details"] = _json(details | {"contact": contact})
    columns = {key: Labels(np.zeros(count, np.int32), [text]) for key, text in same.items()}
    return {"appears": np.zeros(count, np.int64), **columns}


def _rows(texts: dict[str, Any], columns: dict[str, Any]) -> Rows:
    count = len(columns["appears"])
    for key, given in texts.items():
        if isinstance(given, str):
            columns[key] = Labels(np.zeros(count, np.int32), [given])
        elif given is not None:
            words, codes = list(given), np.arange(count)
            if not all(words):
                codes[[word is None for word in words]] = NONE
                words = [word or "" for word in words]
            columns[key] = Labels(codes, words)
    return Rows("entities", columns)
