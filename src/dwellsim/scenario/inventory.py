"""A building as `entities`: a zone, with floors as spaces, rooms as subspaces, and things."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from dwellsim.core.specs.episodes import offset_of
from dwellsim.messages.entities import identifiers
from dwellsim.messages.rows import Rows, labels
from dwellsim.people.item_tracker import area_name
from dwellsim.scenario.loading import Scenario
from dwellsim.space import Footprint
from dwellsim.space.footprints import middle, room_holding
from dwellsim.space.furniture import kind_of
from dwellsim.space.layout import NO_ROOM

_TEXTS = (
    "id",
    "entity",
    "level",
    "kind",
    "parent",
    "name",
    "description",
    "keywords",
    "category",
    "characteristics",
    "property",
    "details",
)


class _Inventory:
    def __init__(self, scenario: Scenario, taken: Mapping[str, int]) -> None:
        self.layout, self.taken = scenario.plan.layout, dict(taken)
        self.site = scenario.premises.site
        self.rows: list[dict[str, Any]] = []
        spec, frame = scenario.spec, scenario.plan.frame
        self.building = building = self.add(
            "zone", scenario.name, "building", None, description=spec.about
        )
        used = np.flatnonzero(self.layout.is_floor.reshape(frame.floors, -1).any(axis=1))
        self.floors = {
            n: self.add("space", f"floor {n}", "floor", building)
            for n in (used + frame.lowest).tolist()
        }
        self.rooms = [
            self.add("subspace", name, "room", self.floors[room.floor], details=self.centre(name))
            for name, room in spec.plan.rooms.items()
        ]
        self.elsewhere: dict[int, str] = {}

    def add(self, level: str, name: str, kind: str, parent: str | None, **more: object) -> str:
        [number] = identifiers(level, self.taken.get(level, 0), 1)
        self.taken[level] = self.taken.get(level, 0) + 1
        known = {"id": number, "entity": name, "level": level, "kind": kind, "parent": parent}
        self.rows.append({**known, "name": name.replace("_", " "), "category": kind, **more})
        return number

    def centre(self, room: str) -> str | None:
        """As `details`."""
        if not len(tiles := self.layout.rooms[room]):
            return None
        floor, x, y = self.site.spot_on(middle(self.layout, tiles))
        return json.dumps({"centre": [x, y, floor]})

    def holder(self, footprint: Footprint) -> str:
        """Its room; or a subspace for all of its floor that is in none."""
        if (room := room_holding(self.layout, footprint)) != NO_ROOM:
            return self.rooms[room]
        tiles = footprint.location
        floor = int(self.layout.frame.address(tiles[0])[0]) if len(tiles) else None
        return self.area(floor if floor in self.floors else next(iter(self.floors)))

    def area(self, floor: int) -> str:
        if floor not in self.elsewhere:
            self.elsewhere[floor] = self.add(
                "subspace", area_name(floor), "area", self.floors[floor]
            )
        return self.elsewhere[floor]


def building_rows(scenario: Scenario, taken: Mapping[str, int]) -> Rows:
    """`taken` counts the entities of each level that a fleet has numbered."""
    inventory, objects = _Inventory(scenario, taken), {}
    for name, footprint in scenario.objects.items():
        kind = kind_of(name, scenario.spec.plan.objects[name].kind) or "object"
        objects[name] = inventory.add("thing", name, kind, inventory.holder(footprint))
    if things := scenario.premises.things:
        layout = scenario.plan.layout
        roomless = np.flatnonzero(layout.is_floor & (layout.room_of == NO_ROOM))
        for floor in np.unique(layout.frame.address(roomless)[0]).tolist():
            inventory.area(floor)  # a thing may be left there
    for name, group, _ in things:
        spec = scenario.spec.things[group]
        texts = {
            "description": spec.description,
            "keywords": ", ".join(spec.keywords) or None,
            "category": spec.category or group,
            "characteristics": json.dumps(spec.characteristics, ensure_ascii=False),
        }
        inventory.add("thing", name, group, None, **texts)
    for name, sensor, footprint in scenario.sensors:
        about = (type(sensor).__doc__ or "").strip().partition("\n")[0]
        details = json.dumps({"properties": dict(sensor.properties)}, ensure_ascii=False)
        if wearer := scenario.premises.site.sensed[name].wearer:
            parent, about = inventory.building, f"{about} It is worn by {wearer}."
        else:
            parent = objects.get(sensor.object or "") or inventory.holder(footprint)
        first = next(iter(sensor.properties))
        more = {"description": about, "property": first, "details": details}
        appears = offset_of(sensor.installed or 0, scenario.premises.site.calendar)
        inventory.add("sensor", name, sensor.type, parent, appears=appears, **more)
    columns = {key: labels([row.get(key) for row in inventory.rows]) for key in _TEXTS}
    times = np.array([row.get("appears", 0) for row in inventory.rows], np.int64)
    return Rows("entities", {"appears": times, **columns})
