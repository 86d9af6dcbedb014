"""A plan as shapes in metres: its walls, and a mark for everything that has a place."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from dwellsim.crowds.layer import CrowdsLayer
from dwellsim.people.layer import PeopleLayer
from dwellsim.radio.layer import RadioLayer
from dwellsim.scenario import Scenario
from dwellsim.space import Tiles
from dwellsim.space.footprints import middle
from dwellsim.space.furniture import kind_of
from dwellsim.space.tiles import TileGrid

_MOST_MARKS, _MOST_STANDING = 5_000, 1_000
Mark = dict[str, Any]


def plan(scenario: Scenario) -> dict[str, Any]:
    layout, frame = scenario.plan.layout, scenario.plan.frame
    floor_tiles = np.flatnonzero(layout.is_floor)
    floor_of = frame.address(floor_tiles)[0]
    box = frame.left, frame.top, frame.columns, frame.rows
    return {
        "bounds": [tiles * frame.tile_m for tiles in box],
        "floors": np.unique(floor_of).tolist(),
        "ground": {n: patches(frame, floor_tiles[floor_of == n]) for n in layout.mapped_floors},
        "walls": [wall._asdict() for wall in layout.walls],
        "crowds": _crowds(scenario),
        "marks": list(islice(_marks(scenario), _MOST_MARKS)),
    }


def patches(frame: TileGrid, tiles: Tiles) -> list[list[float]]:
    """Rectangles, [x, y, width, height], that together cover the tiles."""
    if not len(tiles):
        return []
    _, columns, rows = frame.address(tiles)
    first = np.flatnonzero((np.diff(tiles, prepend=-2) != 1) | (columns == frame.left))
    widths = np.diff(first, append=len(tiles))
    found: list[list[int]] = []
    growing: dict[tuple[int, int, int], list[int]] = {}  # by where its next row would be
    for run in zip(columns[first].tolist(), rows[first].tolist(), widths.tolist(), strict=True):
        if (patch := growing.pop(run, None)) is None:
            found.append(patch := [*run, 0])
        patch[3] += 1
        growing[run[0], run[1] + 1, run[2]] = patch
    return (np.array(found) * frame.tile_m).round(4).tolist()  # type: ignore[no-any-return]


def _crowds(scenario: Scenario) -> list[tuple[int, float, float]]:
    """(floor, x, y) of some who stand where the crowds start, to give an idea of them."""
    frame, crowds = scenario.plan.frame, scenario.layer(CrowdsLayer).crowds
    found: list[Any] = []
    for group in crowds.groups[:20] if crowds else ():
        tiles = np.random.default_rng(0).choice(group.tiles, min(group.size, _MOST_STANDING))
        found += zip(
            *(a.tolist() for a in (frame.address(tiles)[0], *frame.centre(tiles))), strict=True
        )
    return found


def _marks(scenario: Scenario) -> Iterator[Mark]:
    spec, layout, frame = scenario.spec, scenario.plan.layout, scenario.plan.frame

    def mark(section: str, name: str, kind: str | None, tiles: Tiles, **more: Any) -> Mark:
        found: Mark = {"section": section, "name": name, "kind": kind, "floor": 0, "at": None}
        if len(tiles):
            tile = middle(layout, tiles)
            found |= {"floor": int(frame.address(tile)[0]), "at": [*map(float, frame.centre(tile))]}
        return found | {key: value for key, value in more.items() if value is not None}

    for name, tiles in layout.rooms.items():
        yield mark("rooms", name, None, tiles, corners=spec.plan.rooms[name].corners())
    for name, flight in layout.stairs.items():
        for end in (flight.first, flight.second):
            yield mark("stairs", name, None, np.array([end]))
    for person in scenario.people:
        entry, given, _ = person.member
        of_group = {} if given.count is None else {"group": entry}
        yield mark("people", person.name, given.routine, np.array([person.start]), **of_group)
    for name, group, start in scenario.layer(PeopleLayer).items:
        yield mark("things", name, spec.things[group].category, np.array([start]), group=group)
    for name, footprint in scenario.objects.items():
        thing = spec.plan.objects[name]
        body = None if thing.corners() else patches(frame, footprint.physical)
        kind = kind_of(name, thing.kind)
        yield mark("objects", name, kind, footprint.physical, corners=thing.corners(), body=body)
    for name, sensor, footprint in scenario.sensors:
        if name in scenario.unlisted_sensors:  # there is no entry to edit
            continue
        if wearer := scenario.site.sensed[name].wearer:
            nowhere = np.empty(0, int)
            yield mark("sensors", name, sensor.type, nowhere, carrier=wearer, glyph=sensor.glyph)
            continue
        tiles = footprint.location if sensor.way() else footprint.location[:0]
        seen = footprint.interact[layout.is_floor[footprint.interact]]
        field = patches(frame, seen) if sensor.watches else None
        opening = spec.plan.doors.get(sensor.door or "") or spec.plan.windows.get(
            getattr(sensor, "window", "")
        )
        at = opening.at if opening else sensor.at
        shown = {"glyph": sensor.glyph, "group": scenario.sensor_entries.get(name)}
        yield mark("sensors", name, sensor.type, tiles, at=at, field=field, **shown)
    for name, actuator in spec.actuators.items():
        room = layout.rooms.get(scenario.nodes.actuators[name].room or "", np.empty(0, int))
        yield mark("actuators", name, actuator.type, room)
    radios = scenario.layer(RadioLayer).radios
    for radio in radios.radios if radios else ():
        where = {"floor": radio.spot.floor, "at": radio.spot[1:]} if radio.spot else {}
        about = {"hub": radio.spec.hub, "carrier": radio.carrier, "group": radio.group}
        yield mark("radios", radio.name, radio.spec.type, np.empty(0, int), **about, **where)
