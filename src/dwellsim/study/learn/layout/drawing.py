"""Writes the cells and rooms that a log shows as the plan and sensors of a scenario."""

from collections import defaultdict
from typing import Any

import numpy as np

from dwellsim.runs.logs.sensor_types import MOTION
from dwellsim.space.furniture import FURNITURE, SEATS, kind_of
from dwellsim.space.room_kinds import room_kind
from dwellsim.study.arrays import Floats
from dwellsim.study.learn.home_log import HomeLog
from dwellsim.study.learn.layout.cells import LinkedCells, linked_cells, with_rooms_joined
from dwellsim.study.learn.layout.placing import best_placed
from dwellsim.study.learn.layout.rooms import kind_for, room_trees, with_usual_sizes
from dwellsim.study.learn.layout.sizes import grown
from dwellsim.study.learn.logged_sensors import LoggedSensor
from dwellsim.study.learn.sensor_map import DENSE
from dwellsim.study.script_writer import fresh_name

_TILE_M = 0.25
#: The side of a cell is an odd number of tiles, so that a tile lies under its sensor.
_SIDES_M = np.array([1.25, 1.75, 2.25])
_WALKING_M_S = 0.8
#: A motion sensor's range in sides of a cell. Neighbouring views overlap a little, as real ones do.
_RANGE = 0.62
#: The range of one that is aimed at a doorway, and at a shower, basin or toilet. They are those
#: that `homes.kits` gives. The second is also for other objects, as it must stay within a cell.
_DOORWAY_M, _AIMED_M = 0.8, 0.6
#: Furniture stays so far from the middle of a door, and from the point under a motion sensor.
_CLEAR_M = 0.6
#: The types that follow a whole room. They are placed if the log tells their room.
_OF_A_ROOM = {"temperature", "humidity", "co2", "illuminance", "light"}
#: The corners of a cell, and then the tiles next to them, as directions and tiles from the corner.
_SLOTS = [(x, y, dx, dy) for dx, dy in ((0, 0), (1, 0), (0, 1)) for x in (-1, 1) for y in (-1, 1)]


def guessed_plan(home_log: HomeLog, sensors: list[LoggedSensor]) -> dict[str, Any]:
    """The sections `plan` and `sensors`. At least one of the sensors must show where people are."""
    sensors = with_rooms_joined(sensors)
    found = linked_cells(home_log, [each for each in sensors if each.shows_people])
    drawing = _PlanDrawing(found, home_log, {each.name for each in sensors})
    for number in range(len(found.cells)):
        drawing.add_sensors(number)
    drawing.enlarge_furniture()
    for each in sensors:
        if each.type in _OF_A_ROOM and (room := drawing.room_for(each)):
            drawing.sensors[each.name] = {"type": each.type, "room": room}
    return {"plan": drawing.plan, "sensors": dict(sorted(drawing.sensors.items()))}


class _PlanDrawing:
    """A plan with its rooms and doors, to which sensors and their objects are added."""

    def __init__(self, found: LinkedCells, home_log: HomeLog, taken: set[str]) -> None:
        self.found, self.home_log = found, home_log
        episodes = [each for own in home_log.episodes().values() for each in own]
        trees = room_trees(found, episodes)
        self.side_m = float(_SIDES_M[np.abs(_SIDES_M - _WALKING_M_S * found.step_s).argmin()])
        if sum(bool(cell.motion) for cell in found.cells) < DENSE:
            # The time from one sensor to the next then says little about the size of a room.
            self.side_m = float(np.median(_SIDES_M))
            trees = [with_usual_sizes(each, self.side_m) for each in trees]
        self.tree, self.placed = best_placed(trees, found.exit_cell)
        tree = self.tree
        self.taken = {*taken}
        self.rooms = [fresh_name(_snake(name), self.taken) for name in tree.names]
        self.plan: dict[str, Any] = {"tile": _TILE_M, "rooms": {}, "doors": {}, "objects": {}}
        self.sensors: dict[str, dict[str, Any]] = {}
        #: The name that we gave to each object that the log names, and to each room's own door.
        self.objects: dict[str, str] = {}
        self.door_of: dict[int, str] = {}
        #: The entries of each room's objects.
        self.objects_in = defaultdict[int, dict[str, dict[str, Any]]](dict)
        for room, name in enumerate(self.rooms):
            low, high = self.side_m * self.placed.boxes[room].reshape(2, 2)
            kind = kind_for(tree.names[room], tree.cells)
            rect = {"rect": _metres(np.append(low, high - low))}
            self.plan["rooms"][name] = rect | ({"kind": kind} if kind else {})
        for outer, inner in self.placed.doors:
            at = {"at": _metres((self._middle(outer) + self._middle(inner)) / 2)}
            if inner == len(tree.cells):
                self.exit = fresh_name("front_door", self.taken)
                self.plan["doors"][self.exit] = at
            else:
                name = fresh_name(f"{self.rooms[tree.room_of[inner]]}_door", self.taken)
                self.door_of.setdefault(int(tree.room_of[inner]), name)
                self.plan["doors"][name] = at | {"open": True}

    def add_sensors(self, number: int) -> None:
        """Add the sensors of that cell."""
        cell = self.tree.cells[number]
        if cell.motion:
            self.sensors[cell.motion.name] = {"type": MOTION} | self._view(number)
        for slot, thing in enumerate(cell.things):
            is_exit = thing == self.found.exit_contact
            door = self.exit if is_exit else self._inner_door(thing, watched=bool(cell.motion))
            where = {"door": door} if door else {"object": self._object(thing, number, slot)}
            self.sensors[thing.name] = {"type": thing.type} | where

    def enlarge_furniture(self) -> None:
        """Grow objects to their usual sizes, clear of doors and of what lies under a sensor."""
        points = [each["at"] for each in self.sensors.values() if "at" in each]
        points += [each["at"] for each in self.plan["doors"].values()]
        kept_free = np.tile(points, 2) + _CLEAR_M * np.array([-1, -1, 1, 1])
        with_mats = {s.get("object") for s in self.sensors.values() if s["type"] == "pressure"}
        for room, objects in self.objects_in.items():
            rects = np.array([each["rect"] for each in objects.values()], np.float64)
            boxes = np.hstack([rects[:, :2], rects[:, :2] + rects[:, 2:]])
            kinds = [kind_of(name, each.get("kind")) for name, each in objects.items()]
            walls = self.side_m * self.placed.boxes[room]
            boxes = grown(boxes, kinds, walls, kept_free, _TILE_M)
            for (name, entry), box in zip(objects.items(), boxes, strict=True):
                small, size = np.array(entry["rect"][2:]), box[2:] - box[:2]
                entry["rect"] = _metres(np.append(box[:2], size))
                if name in with_mats and (size > small).any():
                    # The mat stays small and at the open side, so that one step leads off it.
                    far = box[:2] + box[2:] < walls[:2] + walls[2:]
                    corner = box[:2] + far * (size - small)
                    entry["interact"] = {"rect": _metres(np.append(corner, small))}

    def _view(self, cell: int) -> dict[str, Any]:
        """What a motion sensor sees: a doorway, an object, its whole room, or else its cell."""
        room, at = int(self.tree.room_of[cell]), self._middle(cell)
        beyond = [sum(door) - cell for door in self.placed.doors if cell in door]
        if self.tree.cells[cell].is_doorway and beyond:
            at += (self._middle(beyond[0]) - at) * (0.5 - _TILE_M / 2 / self.side_m)
            return {"at": _metres(at), "range": _DOORWAY_M}
        if self.tree.cells[cell].is_aimed:  # in the corner that is farthest from other cells
            linked = self.placed.places[:-1][self.tree.links[cell] > 0] - self.placed.places[cell]
            at -= np.where(linked.sum(axis=0) > 0, 1, -1) * (self.side_m - 3 * _TILE_M) / 2
            return {"at": _metres(at), "range": _AIMED_M}
        if sum(each == room for each in self.tree.room_of[: len(self.found.cells)]) == 1:
            return {"room": self.rooms[room]}
        return {"at": _metres(self._middle(cell)), "range": round(_RANGE * self.side_m, 1)}

    def room_for(self, sensor: LoggedSensor) -> str | None:
        """The room that the log tells for it, or else the only one of the kind that it tells."""
        pairs = list(zip(self.tree.names, self.rooms, strict=True))
        rooms = [ours for name, ours in pairs if name == sensor.room]
        rooms = rooms or [ours for name, ours in pairs if room_kind(name) == sensor.room_kind]
        return rooms[0] if len(rooms) == 1 else None

    def _inner_door(self, thing: LoggedSensor, watched: bool) -> str | None:
        """The door of the contact's room, if the contact is on a door and no other has taken it.

        A door that is `watched` by a motion sensor is left to people's habits. Any other stands
        open if it mostly does in the log.
        """
        room = self.room_for(thing)
        if thing.type != "contact" or thing.object_kind != "door" or thing.on_exit or not room:
            return None
        stands_open = not watched and self.home_log.rests_active(thing.name, thing.type)
        if (door := self.door_of.pop(self.rooms.index(room), None)) and not stands_open:
            del self.plan["doors"][door]["open"]
        return door

    def _object(self, thing: LoggedSensor, cell: int, slot: int) -> str:
        """Add the object that the sensor is on, in a corner of the cell, unless it is there."""
        if thing.object in self.objects:
            return self.objects[thing.object]
        kind = thing.object_kind if thing.object_kind in FURNITURE else None
        kind = kind or ("chair" if thing.type == "pressure" else None)
        stem = thing.object or kind or f"{thing.name}_object"
        name = fresh_name(_snake(stem), self.taken)
        x, y, dx, dy = _SLOTS[slot % len(_SLOTS)]
        size = _TILE_M * (2 if self.side_m > _SIDES_M[0] and not dx + dy else 1)
        inward = (self.side_m - size) / 2 - 2 * _TILE_M * np.array([dx, dy])
        corner = self._middle(cell) + (x, y) * inward.clip(_TILE_M) - size / 2
        entry: dict[str, Any] = {"rect": _metres(np.append(corner, [size, size]))}
        self.plan["objects"][name] = entry | (
            {"kind": kind} if kind != kind_of(name, None) and kind else {}
        )
        self.objects_in[int(self.tree.room_of[cell])][name] = self.plan["objects"][name]
        if thing.type == "pressure" and kind not in SEATS:
            self.plan["objects"][name]["interact"] = "top"
        if thing.object and thing.object.casefold() != thing.object_kind:
            self.objects[thing.object] = name
        return name

    def _middle(self, cell: int) -> Floats:
        middle: Floats = (self.placed.places[cell] + 0.5) * self.side_m
        return middle


def _metres(values: Floats) -> list[float]:
    return [int(each) if each.is_integer() else each for each in values.round(3).tolist()]


def _snake(name: str) -> str:
    """Such as living_room for LivingRoom."""
    pairs = zip(" " + name, name, strict=False)
    return "".join("_" * (a.islower() and b.isupper()) + b for a, b in pairs).lower()
