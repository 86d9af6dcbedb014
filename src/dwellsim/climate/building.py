"""The thermal model of a building: rooms that hold heat and air, and the paths between them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.climate.sky import DAYLIGHT_FOR_GLAZING
from dwellsim.climate.spec import ClimateSpec, RoomClimate
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER, offset_of
from dwellsim.messages.sharing import shared
from dwellsim.space import Plan, PlanSpec
from dwellsim.space.actuators import ActuatorSpec
from dwellsim.space.fixtures import rooms_beside
from dwellsim.space.furniture import Consumption
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.load_patterns import LOAD_PATTERNS
from dwellsim.space.walls import Wall

ROOM = np.dtype(
    [
        (name, np.float64)
        for name in (
            "volume",  # m³
            "capacity",  # J/K
            "loss",  # W/K through the outer shell
            "ventilation",  # m³/s with everything shut
            "heating",  # W at most
            "setpoint",
        )
    ]
)
#: A window in an outer wall: the unit vector of the way that it faces, the room's W for each W/m²
#: on it and its lx for each lx, and the share of those that people keep out of a hot room
#: until it gets a blind.
PANE = np.dtype(
    [("room", np.int64), ("blind_from", np.int64)]
    + [(name, np.float64) for name in ("east", "north", "heat", "daylight", "shading")]
)
#: Air and heat pass between two rooms, or a room and outdoors; more while `fixture` is open.
LINK = np.dtype(
    [(name, np.int64) for name in ("first", "second", "fixture")]
    + [(name, np.float64) for name in ("shut", "open", "conductance")]  # m³/s, m³/s, W/K
)
#: What each fixture gives off in its room: W when off and on, g/s and lx when on. What follows
#: from a load pattern is not in here, but in ApplianceGains.
SOURCE = np.dtype(
    [("room", np.int64)] + [(n, np.float64) for n in ("standby", "heat", "vapour", "lux")]
)
#: What an actuator gives its room at level 1: W, and m³/s from outdoors. A blind covers `pane`.
#: From the time `governs_from` on, its level is its room's setpoint.
ACTUATOR = np.dtype(
    [(name, np.int64) for name in ("room", "pane", "governs_from")]
    + [(name, np.float64) for name in ("heat", "flow")]
)
NO_FIXTURE = NO_PANE = -1

# Typical figures. Flows are m³ an hour each way, for each metre of width.
_FLOW = {"door": (5, 250), "exit": (0, 250), "balcony_door": (0, 250), "window": (0, 120)}
_OPEN_PLAN_FLOW, _STAIRS_FLOW = 1_000, 200
_INNER_WALL_U = 1.5
_WINDOW_HEIGHT_M = 1.2
_LUX = {"light": 250, "lamp": 80}
_SHOWER_W = 600  # from its hot water


@shared
class ThermalBuilding(NamedTuple):
    """The rooms, air paths, heat sources and actuators of a building. Copies share it."""

    rooms: NDArray[Any]
    links: NDArray[Any]
    sources: NDArray[Any]
    room_of: NDArray[np.int32]
    effects: NDArray[Any]
    panes: NDArray[Any]


def thermal_building(
    spec: ClimateSpec,
    plan_spec: PlanSpec,
    plan: Plan,
    actuators: Sequence[ActuatorSpec],
    calendar: Calendar,
) -> ThermalBuilding:
    layout, number = plan.layout, {name: n for n, name in enumerate(plan_spec.rooms)}
    shell, glazing = np.zeros((2, len(number)))
    inner: dict[tuple[int, int], float] = defaultdict(float)
    windows: dict[str | None, tuple[int, float, Wall]] = {}
    widths: dict[tuple[str, str | None], float] = {}
    for wall in layout.walls:
        length, (outer, room) = math.dist(wall.start, wall.end), sorted(rooms_beside(layout, wall))
        if wall.kind != "wall":
            if (wall.kind, wall.name) in widths:
                continue  # the other face of a thick wall
            widths[wall.kind, wall.name] = length
        if outer != NO_ROOM:
            share = layout.share_of(wall) if wall.kind == "wall" else 1
            inner[outer, room] += share * length * spec.height * _INNER_WALL_U
        elif room != NO_ROOM:
            glass = length * _WINDOW_HEIGHT_M * (wall.kind == "window")
            glazing[room] += glass
            if glass:
                windows[wall.name] = room, glass, wall
            shell[room] += glass * spec.window_u + (length * spec.height - glass) * spec.wall_u

    areas = [max(room.area_m2(), plan_spec.tile**2) for room in plan_spec.rooms.values()]
    panes, installed = [], [offset_of(each.installed or 0, calendar) for each in actuators]
    for name, (room, glass, wall) in windows.items():
        facing = _facing(wall, rooms_beside(layout, wall)[0] == NO_ROOM, plan_spec.north or 0)
        daylight = DAYLIGHT_FOR_GLAZING * glass / max(areas[room], glazing[room])
        blinds = [t for each, t in zip(actuators, installed, strict=True) if each.window == name]
        blind_from = min(blinds, default=FOREVER)
        panes.append((room, blind_from, *facing, glass * spec.window_g, daylight, spec.shading))

    effects, pane_numbers = [], {name: n for n, name in enumerate(windows)}
    for actuator, since in zip(actuators, installed, strict=True):
        room, pane = number.get(actuator.room or "", 0), pane_numbers.get(actuator.window, NO_PANE)
        governs_from = since if actuator.type == "thermostat" else FOREVER
        effects.append((room, pane, governs_from, actuator.heat_w, actuator.flow_m3_h / 3600))
    # One that is installed later comes on top of the heating that the room has had till then.
    heated = {each.room for each in actuators if each.type == "heater" and not each.installed}
    heated -= {each.room for each in actuators if each.type == "thermostat"}

    rooms = []
    for n, name in enumerate(plan_spec.rooms):
        area, own = areas[n], spec.rooms.get(name, RoomClimate())
        changes = spec.air_changes if own.air_changes is None else own.air_changes
        rooms.append(
            (
                area * spec.height,
                area * spec.heat_capacity * 1_000,
                shell[n] if own.loss is None else own.loss,
                area * spec.height * changes / 3600,
                area * spec.heating * (name not in heated) if own.heating is None else own.heating,
                spec.setpoint if own.setpoint is None else own.setpoint,
            )
        )

    links = [(*pair, NO_FIXTURE, 0.0, 0.0, conductance) for pair, conductance in inner.items()]
    open_plan = {
        frozenset((number[a], number[b])) for a, r in plan_spec.rooms.items() for b in r.open_to
    }
    always = [(sorted(pair), _OPEN_PLAN_FLOW) for pair in sorted(open_plan, key=sorted)]
    always += [
        (sorted(layout.room_of[list(flight[:2])]), _STAIRS_FLOW)
        for flight in layout.stairs.values()
    ]
    links += [(pair[0], pair[-1], NO_FIXTURE, flow / 3600, 0.0, 0.0) for pair, flow in always]
    sources = []
    for n, fixture in enumerate(plan.fixtures):
        if fixture.family in ("door", "window"):
            shut, wide = (
                flow * widths[fixture.family, fixture.name] / 3600
                for flow in _FLOW[str(fixture.kind)]
            )
            links.append((min(fixture.rooms), max(fixture.rooms), n, shut, wide, 0.0))
        draws = Consumption() if fixture.kind in LOAD_PATTERNS else fixture.draws
        lux = _LUX.get(fixture.kind or fixture.family, 0)
        heat = draws.power + _SHOWER_W * (fixture.kind == "shower")
        sources.append((max(fixture.rooms), draws.standby, heat, draws.vapour / 3600, lux))
    links = [link for link in links if link[1] != NO_ROOM and link[0] != link[1]]
    parts = np.array(rooms, ROOM), np.array(links, LINK), np.array(sources, SOURCE)
    return ThermalBuilding(
        *parts, layout.room_of, np.array(effects, ACTUATOR), np.array(panes, PANE)
    )


def _facing(wall: Wall, first_side: bool, north_degrees: float) -> tuple[float, float]:
    """The east and north parts of the way that one side faces. Sides are as in `rooms_beside`."""
    (x0, y0), (x1, y1) = wall.start, wall.end
    from_top = math.atan2(y0 - y1, x0 - x1) + math.pi * (not first_side)
    azimuth = from_top - math.radians(north_degrees)
    return math.sin(azimuth), math.cos(azimuth)
