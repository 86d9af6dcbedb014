"""A building as `entities`: a zone, with floors as spaces, rooms as subspaces, and things."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from dwellsim.messages.entities import area_name, identifiers
from dwellsim.messages.rows import Rows, labels
from dwellsim.space import Footprint
from dwellsim.space.footprints import middle, room_holding
from dwellsim.space.furniture import kind_of
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.site import Site
from dwellsim.world.sections import CommonSections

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


class BuildingEntities:
    """The rows of `entities` for a building. It has the plan's, and the layers add their own.

    `taken` counts the entities of each level that are numbered before these.
    """

    def __init__(
        self, name: str, spec: CommonSections, site: Site, taken: Mapping[str, int]
    ) -> None:
        self.site, self.layout, self.taken = site, site.plan.layout, dict(taken)
        self.rows: list[dict[str, Any]] = []
        frame = site.plan.frame
        self.building = building = self.add("zone", name, "building", None, description=spec.about)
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
        #: The id of each object, by its name.
        self.objects: dict[str, str] = {}
        for name, footprint in site.objects.items():
            kind = kind_of(name, spec.plan.objects[name].kind) or "object"
            self.objects[name] = self.add("thing", name, kind, self.holder(footprint))

    def add(self, level: str, name: str, kind: str, parent: str | None, **more: object) -> str:
        """Add an entity, with `more` columns, and return its id."""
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

    def add_areas(self) -> None:
        """Add a subspace for each floor that is not all in rooms."""
        roomless = np.flatnonzero(self.layout.is_floor & (self.layout.room_of == NO_ROOM))
        for floor in np.unique(self.layout.frame.address(roomless)[0]).tolist():
            self.area(floor)

    def batch(self) -> Rows:
        columns = {key: labels([row.get(key) for row in self.rows]) for key in _TEXTS}
        times = np.array([row.get("appears", 0) for row in self.rows], np.int64)
        return Rows("entities", {"appears": times, **columns})
